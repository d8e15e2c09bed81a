import datetime
import gzip
import io
import json
import sys

import openpyxl
import polars as pl
import pytest

from spacy_simtext.errors import SimtextError, SimtextWarning
from spacy_simtext.files import text, workbook
from spacy_simtext.files.columns import TERM, TEXT, TEXT_PAIR
from spacy_simtext.files.tables import open_table, read_table

pytestmark = pytest.mark.filterwarnings("error::spacy_simtext.errors.SimtextWarning")

PAIRS = [("gout", "joint pain"), ("asthma", "wheeze")]


@pytest.fixture
def save(tmp_path):
    def save(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def save_workbook(tmp_path):
    def save_workbook(**sheets):
        book = openpyxl.Workbook()
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save_workbook


def terms_of(path, **options):
    return read_table(path, TERM, **options).texts()


def pairs_of(path, **options):
    table = read_table(path, *TEXT_PAIR, **options)
    return list(zip(*map(table.texts, table.selected), strict=True))


@pytest.mark.parametrize(
    "content",
    [
        "text1,text2\ngout,joint pain\nasthma,wheeze",
        "\ufefftext1;text2\r\ngout;joint pain\r\nasthma;wheeze\r\n",
        "text1\ttext2\rgout\tjoint pain\rasthma\twheeze\r",
        "text1|text2\ngout|joint pain\nasthma|wheeze\n",
        '"Text 1","TEXT_2 "\n"gout","joint pain"\n"",""\n"asthma","wheeze"\n',
        'text1, text2\ngout, "joint pain"\nasthma, wheeze\n',
        "sep=;\ntext1;text2\ngout;joint pain\nasthma;wheeze\n",
        "\n\ntext1,text2,\ngout,joint pain,\n   \n,,\nasthma,wheeze,\n,,\n",
        "n,text2,text1\n1,joint pain,gout\n2,wheeze,asthma\n",
        ",sentence_a,sentence_b\n0,gout,joint pain\n1,asthma,wheeze\n",
    ],
)
@pytest.mark.parametrize("name", ["pairs.csv", "pairs.TSV", "pairs.txt"])
def test_tables_as_people_save_them(save, content, name):
    assert pairs_of(save(content, name)) == PAIRS


@pytest.mark.parametrize(
    "above", ["Pairs to check\n\n", "Pairs, by site,\n", "Exported,2024-05-01\nBy,someone\n\n", "Left,Right\n"]
)
def test_text_above_the_header_is_left_out_aloud(save, above):
    with pytest.warns(SimtextWarning, match="text above it is left out"):
        assert pairs_of(save(above + "text1,text2\ngout,joint pain\nasthma,wheeze\n")) == PAIRS


def test_a_cell_that_reads_like_a_column_name_is_no_header(save):
    with pytest.warns(SimtextWarning, match="took this row"):
        assert terms_of(save("Event\ngout\nasthma\nname\ncough\n")) == ["gout", "asthma", "name", "cough"]


def test_comments_totals_and_code_fences_are_no_terms(save):
    with pytest.warns(SimtextWarning, match=":4: this is the header"):
        assert terms_of(save("# Exported: today\n# Site: 4\n# Rows: 1\nterm\ngout\n")) == ["gout"]
    with pytest.warns(SimtextWarning, match=":4: this row of totals is left out"):
        assert terms_of(save("term,n\nTotal,1\ngout,2\nGrand Total,3\n")) == ["Total", "gout"]
    assert terms_of(save("```csv\nterm\ngout\n```\n")) == ["gout"]


def test_byte_order_mark_and_semicolons(save):
    table = read_table(save("\ufeffterm;n\r\nGout;2\r\n"), TERM)
    assert (table.selected, table.rows) == (("term",), [{"term": "Gout", "n": "2"}])


def test_codes_stay_as_typed(save):
    table = read_table(save("code,term\n003.0,a\n0042,NA\n,c\n123456789012345678,d\n"), TERM)
    assert table.texts("code") == ["003.0", "0042", "", "123456789012345678"]
    assert table.texts() == ["a", "NA", "c", "d"]


def test_columns_of_one_name_are_numbered_however_many(save):
    columns = read_table(save("text,n (2)," + "n," * 50_000 + "\ngout\n"), TEXT).columns
    assert (len(columns), columns[1:4], columns[-1]) == (50_002, ("n (2)", "n", "n (3)"), "n (50001)")


def test_rows_know_their_lines(save):
    table = read_table(save('text,n\n"two\nlines",1\n\nlast,2\n'), TEXT)
    assert (table.texts(), table.lines) == (["two\nlines", "last"], [2, 5])
    assert str(table.error(1, "bad.")).endswith("table.csv:5: bad.")


def test_stray_quote_marks_in_tsv_are_text(save):
    rows = [('"open', "a"), ("b", 'shut"'), ('"so" it is', "c"), ('"across', 'cells"'), ("d", '"last'), ("e", 'f"')]
    assert pairs_of(save("text1\ttext2\n" + "".join(f"{a}\t{b}\n" for a, b in rows), "pairs.tsv")) == rows


def test_quoted_cells_are_read_after_a_stray_quote_mark(save):
    content = 'text1\ttext2\n"a"\t"b"\n"open\tc\nd\te\n"f""g"\t"two\nlines"\n"h"\ti\n'
    table = read_table(save(content, "pairs.tsv"), *TEXT_PAIR)
    assert (table.texts(), table.lines) == (["a", '"open', "d", 'f"g', "h"], [2, 3, 4, 5, 7])


def test_a_json_line_holds_one_object_with_any_space_around_it(save):
    content = '{"text": "a"} \r\n  {"text": "b"}\n'
    assert read_table(save(content, "t.jsonl"), TEXT).texts() == ["a", "b"]
    with pytest.raises(SimtextError, match=r"t.jsonl:3: .*Extra data, at character 15"):
        read_table(save(content + '{"text": "c"} {"text": "d"}\n', "t.jsonl"), TEXT)


def test_tsv_quoted_by_a_spreadsheet(save):
    content = 'text1\ttext2\n"a ""b"""\t"two\nlines"\n"c\nd"\t"tab\there"\n'
    assert pairs_of(save(content, "pairs.tsv")) == [('a "b"', "two\nlines"), ("c\nd", "tab\there")]


@pytest.mark.parametrize("name", ["terms.txt", "terms.csv"])
def test_commas_within_the_terms_of_a_list(save, name):
    assert terms_of(save("Term\nPain, chest\nPain, back\n\n gout \n", name)) == ["Pain, chest", "Pain, back", "gout"]


def test_a_plain_list_has_no_header(save):
    assert terms_of(save('Pain, chest\n"Pain, back\n', "terms.txt")) == ["Pain, chest", '"Pain, back']


def test_columns_by_count_name_or_number(save):
    path = save("gout,joint pain\nasthma,wheeze\n")
    assert pairs_of(path, header=False) == PAIRS
    with pytest.warns(SimtextWarning, match="--no-header"):
        assert pairs_of(path) == PAIRS[1:]
    path = save("n,Reported,Coded\n1,gout,joint pain\n2,asthma,wheeze\n")
    for columns in (["reported", "coded"], ["Reported,Coded"], ["reported", "3"]):
        assert pairs_of(path, columns=columns) == PAIRS


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("n,txet1,text2\n1,a,b\n", "t.csv", r't.csv:1: no column named "text1". Did you mean "txet1"\?'),
        ("text1,score\na,1\n", "t.csv", 'no column named "text2"'),
        ("text1,text2\na,b\na,b,c\n", "t.csv", "t.csv:3: this row has 3 cells and the header 2"),
        ('text1,text2\na,b\n"a,b\nc,d\n', "t.csv", "t.csv:3: a quoted cell is not closed"),
        ("text1,text2,text1\na,b,c\n", "t.csv", 'two columns are named "text1"'),
        (b"text1,text2\na,b\nM\xe9ni\xe8re,b\n", "t.csv", "t.csv:3: this is not UTF-8"),
        (gzip.compress(b"text1,text2\na,b\n" * 99)[:-9], "t.csv.gz", "damaged or cut short"),
        ("\n", "t.csv", "is empty"),
        ("", "t.xlsx", "is empty"),
        ('{"text1": "a", "text2": "b"}\n{"text1": \n', "t.jsonl", "t.jsonl:2: this is not valid JSON"),
        ('{"text1": "a", "text2": "b"}\n{"text1": "a"}\n', "t.jsonl", 't.jsonl:2: this record has no "text2"'),
        ('{"text1": "a", "text2": ["b"]}\n', "t.jsonl", 't.jsonl:1: "text2" holds a list'),
        ('"a"\n', "t.jsonl", "must be a JSON object"),
        pytest.param("[" * 100_000, "t.json", "nested too deeply", id="nested"),
        ("text1,text2\n", "t.xlsx", "no workbook"),
        ("text1,text2\n", "t.parquet", "no Parquet file"),
    ],
)
def test_errors_name_file_line_and_cause(save, content, name, message):
    with pytest.raises(SimtextError, match=message):
        pairs_of(save(content, name))


def test_a_missing_file_gets_the_nearest_name(save):
    with pytest.raises(SimtextError, match=r'no such file. Did you mean ".*pairs.csv"'):
        read_table(save("", "pairs.csv").with_name("pair.csv"))


def test_the_longest_texts_and_lists_that_users_bring(save):
    long, terms = "gout, " * 2_000_000 + "x", [f"term {number}" for number in range(100_000)]
    assert pairs_of(save(f'text1,text2\n"{long}",b\n')) == [(long, "b")]
    assert terms_of(save("\n".join(terms), "terms.txt")) == terms


def test_limits(save, save_workbook, monkeypatch):
    monkeypatch.setattr(text, "MAX_TEXT_LENGTH", 10)
    with pytest.raises(SimtextError, match=":2: a text may hold at most 10 characters"):
        terms_of(save("short\nrather too long\n", "terms.txt"))
    with pytest.raises(SimtextError, match="at most 10 characters"):
        text.read_text(save("short\nshort\n", "note.txt"))
    monkeypatch.setattr(workbook, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(SimtextError, match="may unpack to 100 bytes"):
        terms_of(save_workbook(Terms=[["term"]]))
    with pytest.raises(SimtextError, match="may unpack to 100 bytes"):
        terms_of(save(gzip.compress(bytes(101)), "terms.xls.gz"))


def test_json_and_parquet_keep_types(save, tmp_path):
    rows = [{"id": 7, "text": "gout", "tags": ["a"]}, {"id": 8, "text": None, "tags": []}]
    pl.DataFrame(rows).write_parquet(tmp_path / "t.parquet")
    lines = gzip.compress("\n\n".join(map(json.dumps, rows)).encode())
    for path in (save(lines, "t.jsonl.gz"), save(json.dumps(rows, indent=1), "t.json"), tmp_path / "t.parquet"):
        table = read_table(path, TEXT)
        assert (table.rows, table.texts(), table.texts("id")) == (rows, ["gout", ""], ["7", "8"])


@pytest.mark.parametrize(
    "content", [b"gout\n", b"n,text\n1,gout\n", b'{"text": "gout"}\n', gzip.compress(b"text\tn\ngout\t1\n")]
)
def test_standard_input(monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(content))))
    assert read_table("-", TEXT).texts() == ["gout"]


def test_workbook_cells_read_as_shown(save_workbook):
    cells = [90000001, 0.1 + 0.2, datetime.date(2024, 5, 1), True, "0042", None]
    rows = [[], [None, "Events"], [], [None, "term", "code"], *([None, "gout", cell] for cell in cells)]
    with pytest.warns(SimtextWarning, match="book.xlsx:4: this is the header"):
        table = read_table(save_workbook(Notes=[["Read me"]], Events=rows), TERM)
    assert table.texts("code") == ["90000001", "0.3", "2024-05-01", "TRUE", "0042", ""]
    assert table.lines[0] == 5


def test_choice_of_sheet(save_workbook):
    path = save_workbook(Spring=[["term"], ["gout"]], Autumn=[["term"], ["asthma"]])
    assert terms_of(path, sheet="autumn") == ["asthma"]
    with pytest.warns(SimtextWarning, match='read the sheet "Spring", not "Autumn"'):
        assert terms_of(path) == ["gout"]
    with pytest.raises(SimtextError, match='Did you mean "Autumn"'):
        terms_of(path, sheet="Autum")


def test_numbers(save):
    assert read_table(save("n;x\n1,5;a\n2,125;b\n3;c\n")).numbers("n") == [1.5, 2.125, 3]
    for cell in ("1,250", "n/a", "NaN", ""):
        with pytest.raises(SimtextError, match=f':3: "n" must be a number, not "{cell}"'):
            read_table(save(f"n;x\n2;a\n{cell};b\n")).numbers("n")


def test_batches_are_bounded_by_rows_and_by_size(save):
    path = save("text\n" + "gout\n" * 500)
    with open_table(path, TEXT) as stream:
        assert [len(batch) for batch in stream.batches(max_rows=300)] == [300, 200]
    with open_table(path, TEXT) as stream:
        assert [batch.lines[0] for batch in stream.batches(max_characters=1000)] == [2, 252]
