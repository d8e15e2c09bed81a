import zipfile

import openpyxl
import pytest

from spacy_simtext import SimtextError, SimtextWarning
from spacy_simtext.reports.workbook import Form, earlier_review, read_review, write_review

FORM = Form("fruit review", 1, ("keep", "drop"), ("fruit",), lambda row: row["fruit"].strip().lower())
COLUMNS = ["fruit", "decision", "comment", "weight"]
FRUITS = ["apple", "=1+1", "<b>pear</b>"]


@pytest.fixture
def path(tmp_path):
    rows = [{"fruit": fruit, "weight": weight} for weight, fruit in enumerate(FRUITS)]
    write_review(tmp_path / "review.xlsx", FORM, COLUMNS, rows, {"baskets": ["a", "b"]})
    return tmp_path / "review.xlsx"


def edit(path, change=None, **cells):
    book = openpyxl.load_workbook(path)
    for cell, value in cells.items():
        book["Review"][cell] = value
    if change:
        change(book)
    book.save(path)


def test_the_sheet_has_filters_and_a_drop_down_and_text_stays_text(path):
    sheet = openpyxl.load_workbook(path)["Review"]
    (choices,) = sheet.data_validations.dataValidation
    assert (sheet.auto_filter.ref, str(choices.sqref), choices.formula1) == ("A1:D4", "B2:B4", '"keep,drop"')
    assert [(cell.value, cell.data_type) for cell in sheet["A"][1:]] == [(fruit, "s") for fruit in FRUITS]
    assert read_review(path, FORM).provenance["baskets"] == "a\nb"


def test_a_sorted_filtered_and_extended_sheet_reads_the_same(path):
    def rearrange(book):
        sheet = book["Review"]
        sheet.move_range("A2:D2", rows=5)
        sheet.row_dimensions[7].hidden = True
        sheet.insert_cols(1)
        sheet["A1"], sheet["A7"], sheet["C1"] = "second look", "yes", "Decision"

    edit(path, rearrange, B2=" Keep ", C2="ripe")
    review = read_review(path, FORM)
    apple = review.rows["apple"]
    assert (apple.decision, apple.comment, apple.notes) == ("keep", "ripe", {"second look": "yes"})
    assert review.added_columns == ("second look",)
    assert not review.rows["<b>pear</b>"].is_worked_on


def test_an_unknown_decision_is_refused_with_its_cell(path):
    edit(path, lambda book: book["Review"].insert_cols(1), B4="kep")
    with pytest.raises(SimtextError, match=r'review.xlsx:4: cell C4: Unknown decision "kep". Did you mean "keep"'):
        read_review(path, FORM)


def test_repeated_rows_are_joined_unless_they_disagree(path):
    edit(path, B2="keep", C2="red", A5="Apple", C5="sweet")
    assert read_review(path, FORM).rows["apple"].comment == "red; sweet"
    edit(path, B5="drop")
    with pytest.raises(SimtextError, match="cells B2 and B5"):
        read_review(path, FORM)


def test_a_decision_on_nothing_is_refused(path):
    edit(path, B9="keep")
    with pytest.raises(SimtextError, match=r"review.xlsx:9: .*is empty"):
        read_review(path, FORM)


@pytest.mark.parametrize(
    ("cell", "value", "message"), [("B1", "nut review", "not a fruit"), ("B2", 2, "later release")]
)
def test_another_kind_or_a_later_version_is_refused(path, cell, value, message):
    edit(path, lambda book: book["Provenance"].__setitem__(cell, value))
    with pytest.raises(SimtextError, match=message):
        read_review(path, FORM)


def test_work_in_the_output_is_carried_on_or_protected(path, tmp_path):
    other = tmp_path / "other.csv"
    other.write_text("fruit,decision\napple,drop\n")
    assert earlier_review(tmp_path / "new.xlsx", None, FORM) is None
    assert earlier_review(path, other, FORM).rows["apple"].decision == "drop"
    edit(path, B2="keep")
    assert earlier_review(path, None, FORM).rows["apple"].decision == "keep"
    with pytest.raises(SimtextError, match="lacks"):
        earlier_review(path, other, FORM)


def test_a_workbook_with_sheets_of_its_own_is_kept(path):
    edit(path, lambda book: book.create_sheet("Sums"))
    with pytest.warns(SimtextWarning, match="Sums"):
        write_review(path, FORM, COLUMNS, [], {})
    assert "Sums" in openpyxl.load_workbook(path.with_name("review (earlier 1).xlsx")).sheetnames


def test_a_very_wide_table_is_read(tmp_path):
    extra = ",".join(f"note {number}" for number in range(30_000))
    (tmp_path / "wide.csv").write_text(f"Fruit,Decision,Comment,{extra}\napple,keep,crisp\n")
    row = read_review(tmp_path / "wide.csv", FORM).rows["apple"]
    assert (row.decision, row.comment) == ("keep", "crisp")


def test_two_columns_are_the_review_whatever_their_names(tmp_path):
    (path := tmp_path / "review.csv").write_text("item,verdict\napple,keep\n")
    with pytest.warns(SimtextWarning, match="as the header"):
        assert read_review(path, FORM).rows["apple"].decision == "keep"


@pytest.mark.parametrize("damaged", ["sheet1.xml", "sheet2.xml"])
def test_a_damaged_sheet_is_refused(path, damaged):
    with zipfile.ZipFile(path) as book, zipfile.ZipFile(copy := path.with_stem("damaged"), "w") as broken:
        for name in book.namelist():
            broken.writestr(name, book.read(name).replace(b"</row>", b"<row <") if damaged in name else book.read(name))
    with pytest.raises(SimtextError, match="no workbook that can be read"):
        read_review(copy, FORM)
