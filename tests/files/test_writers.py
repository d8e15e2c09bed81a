import datetime
import json
import math
import re

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_simtext.errors import SimtextError, SimtextWarning
from spacy_simtext.files import writers
from spacy_simtext.files.columns import TEXT, TEXT_PAIR
from spacy_simtext.files.formats import Block, format_block
from spacy_simtext.files.tables import read_table
from spacy_simtext.files.writers import write_table

AWKWARD = st.text(alphabet='ab é,;|"\t\n\r\u2028', max_size=8)


@pytest.mark.parametrize("name", ["t.csv", "t.tsv", "t.jsonl", "t.tsv.gz"])
@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(cells=st.lists(st.tuples(AWKWARD, AWKWARD), min_size=1, max_size=6))
def test_what_is_written_reads_back(tmp_path_factory, name, cells):
    path = tmp_path_factory.getbasetemp() / name
    if ".tsv" in name:  # a cell that holds whole rows cannot be told from rows with stray quote marks
        cells = [[re.sub("[\r\n]", " ", cell) if "\t" in "".join(row) else cell for cell in row] for row in cells]
    rows = [{"text1": a, "n": "007", "text2": b} for a, b in cells]
    write_table(path, ["text1", "n", "text2"], rows)
    assert read_table(path, *TEXT_PAIR).rows == rows


@pytest.mark.filterwarnings("ignore::spacy_simtext.errors.SimtextWarning")
@pytest.mark.parametrize("name", ["f.csv", "f.tsv", "f.jsonl", "f.txt"])
@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(parts=st.lists(st.sampled_from([*'a1,;"\t\n\r{}[]: \0', "text", "sep=", '"text"']), max_size=25))
def test_any_content_gives_even_rows_or_a_message(tmp_path_factory, name, parts):
    path = tmp_path_factory.getbasetemp() / name
    path.write_text("".join(parts), newline="")
    try:
        table = read_table(path, TEXT)
        assert len(table.texts()) == len(table.lines)
    except SimtextError as error:
        assert name in str(error)


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".jsonl"])
@pytest.mark.parametrize("own", [{}, {"n": 1}])
def test_added_columns_print_as_their_rows_would(suffix, own):
    added = {"mixed": [1, True, 1.0], "text": ['"a"', None, "=b,c"], "score": [0.5, math.inf, 0.5]}
    block, columns = Block([own, own, own], added, [2, 0, 1]), [*own, *added]
    assert format_block(suffix, columns, block) == "".join(format_block(suffix, columns, Block([r])) for r in block)


def test_json_has_no_infinity(tmp_path):
    write_table(tmp_path / "t.jsonl", [], [{"a": math.inf, "b": [np.float32("inf"), np.int64(2)], "c": True}])
    assert json.loads((tmp_path / "t.jsonl").read_text()) == {"a": None, "b": [None, 2], "c": True}


def test_extreme_values_from_json_are_written(tmp_path):
    (tmp_path / "a.jsonl").write_text(f'{{"deep": {"[" * 600}NaN{"]" * 600}, "long": {"9" * 400}}}')
    table = read_table(tmp_path / "a.jsonl")
    write_table(tmp_path / "a.xlsx", table.columns, table.rows)
    assert read_table(tmp_path / "a.xlsx").rows == [{"deep": f"{'[' * 600}null{']' * 600}", "long": "9" * 400}]


def test_text_stays_text_in_a_workbook(tmp_path):
    texts = ["=1+1", "{=A1}", "https://example.org", "0042", "<r><t>x</t></r>", "@SUM(1)"]
    write_table(tmp_path / "t.xlsx", ["=x"], ({"=x": value} for value in [*texts, 10**18, math.inf, 0.5]))
    cells = [row[0] for row in openpyxl.load_workbook(tmp_path / "t.xlsx").active]
    assert [cell.value for cell in cells] == ["=x", *texts, str(10**18), "inf", 0.5]
    assert {cell.data_type for cell in cells[:-1]} == {"s"}


def test_a_workbooks_numbers_and_dates_survive(tmp_path):
    row = {"text": "gout", "code": 90000001, "onset": datetime.datetime(2024, 5, 1, 8, 30)}
    write_table(tmp_path / "in.xlsx", list(row), [row])
    table = read_table(tmp_path / "in.xlsx", TEXT)
    write_table(tmp_path / "out.xlsx", table.columns, table.rows)
    assert list(openpyxl.load_workbook(tmp_path / "out.xlsx").active.values)[1] == tuple(row.values())


def test_csv_runs_no_formula(tmp_path):
    write_table(tmp_path / "t.csv", ["text"], ({"text": text} for text in ["=A1", "+cmd|x", "@SUM(1)", "-3", "-ve"]))
    assert (tmp_path / "t.csv").read_text().split() == ["text", "'=A1", "'+cmd|x", "'@SUM(1)", "-3", "-ve"]


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
def test_a_failed_write_leaves_the_old_file(tmp_path, name):
    def rows():
        yield {"text": "gout"}
        raise KeyboardInterrupt

    (tmp_path / name).write_text("before")
    with pytest.raises(KeyboardInterrupt):
        write_table(tmp_path / name, ["text"], rows())
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "before")]


def test_refusals(tmp_path):
    source = tmp_path / "in.csv"
    source.write_text("before")
    (tmp_path / "same.csv").hardlink_to(source)
    for name, message in [("same.csv", "is an input"), ("t.cvs", 'mean ".csv"'), ("no/t.csv", "does not exist")]:
        with pytest.raises(SimtextError, match=message):
            write_table(tmp_path / name, ["text"], [], inputs=[source])
    with pytest.raises(SimtextError, match="Row 2 has a text longer"):
        write_table(tmp_path / "t.xlsx", ["text"], [{"text": "a" * 40_000}])
    assert source.read_text() == "before"


def test_a_locked_file_is_saved_under_another_name(tmp_path, monkeypatch):
    (tmp_path / "t.csv").write_text("open in a spreadsheet")
    monkeypatch.setattr(writers, "_is_locked", lambda path: True)
    with pytest.warns(SimtextWarning, match=r"t \(2\).csv"):
        write_table(tmp_path / "t.csv", ["text"], [])
    assert (tmp_path / "t (2).csv").read_text() == "text\n"


def test_a_key_that_the_header_lacks_is_reported(tmp_path):
    with pytest.warns(SimtextWarning, match='"late"'):
        write_table(tmp_path / "t.tsv", ["text"], [{"text": "a"}, {"text": "b", "late": 1}])


def test_a_value_that_is_nested_too_deeply_is_refused():
    value = []
    for _ in range(200_000):
        value = [value]
    with pytest.raises(SimtextError, match="nested too deeply"):
        format_block(".jsonl", ["deep"], Block([{"deep": value}]))
