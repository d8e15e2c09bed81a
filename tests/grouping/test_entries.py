import pytest

from spacy_simtext import SimtextError, TermList


def read(tmp_path, text, **options):
    (tmp_path / "terms.csv").write_text(text)
    return TermList.read(tmp_path / "terms.csv", **options)


def test_a_listing_collapses_to_terms_with_only_their_own_columns(tmp_path):
    rows = "S1,Nausea,0042,Gut,felt sick\nS2, NAUSEA ,0042,General,queasy\nS3,Rash,7,Skin,red\n"
    terms = read(tmp_path, f"USUBJID,AEDECOD,AEPTCD,AEBODSYS,AETERM\n{rows}")
    assert [(entry.term, entry.count, entry.code) for entry in terms.entries] == [
        ("Nausea", 2, "0042"),
        ("Rash", 1, "7"),
    ]
    assert terms.entries[0].details == {"AEBODSYS": "Gut; General", "also spelled": "NAUSEA"}
    assert terms.left_out == ("USUBJID", "AETERM")


def test_a_subject_stays_out_even_if_no_term_repeats(tmp_path):
    assert "S1" not in repr(read(tmp_path, "id,term\nS1,Nausea\nS2,Rash\n").entries)


@pytest.mark.parametrize("rows", ["S1,Nausea\nS2,Nausea\n", "S1,Nausea\nS1,Rash\n"])
def test_a_code_that_is_not_the_terms_own_is_left_out(tmp_path, rows):
    terms = read(tmp_path, f"code,term\n{rows}")
    assert terms.left_out == ("code",) and "S1" not in repr(terms.entries)


def test_counts_are_summed(tmp_path):
    assert read(tmp_path, "term;n\nGout;2\ngout;3\n").entries[0].count == 5
    with pytest.raises(SimtextError, match=r"terms.csv:2: .*whole number"):
        read(tmp_path, "term;n\nGout;2 (3%)\n")


def test_a_frequency_in_words_is_no_count(tmp_path):
    assert read(tmp_path, "term,frequency\nGout,rare\n").left_out == ("frequency",)


def test_only_a_column_that_describes_the_term_can_be_kept(tmp_path):
    text = "term,listed,age\nGout,yes,60\nGout,yes,71\n"
    assert read(tmp_path, text, keep=["Listed"]).entries[0].details == {"listed": "yes"}
    with pytest.raises(SimtextError, match='"age" differs between the rows of "Gout"'):
        read(tmp_path, text, keep=["age"])


def test_an_empty_file_is_an_empty_list(tmp_path):
    assert len(read(tmp_path, "term\n")) == len(read(tmp_path, "")) == len(read(tmp_path, "\n \n")) == 0


def test_a_text_is_no_term(tmp_path):
    with pytest.raises(SimtextError, match=r"terms.csv:3: "):
        read(tmp_path, "term\nGout\n" + "word " * 200)


@pytest.mark.parametrize(("terms", "message"), [("gout", "one string"), (["gout", None], "Term 2 is None")])
def test_terms_are_strings(terms, message):
    with pytest.raises(SimtextError, match=message):
        TermList(terms)


def test_a_term_is_one_however_unicode_encodes_it(tmp_path):
    (path := tmp_path / "terms.txt").write_text("M\u00e9ni\u00e8re\nMe\u0301nie\u0300re\nRash\n\uff32ash\n", "utf-8")
    assert [entry.count for entry in TermList.read(path).entries] == [2, 2]


def test_an_endless_count_is_refused(tmp_path):
    (path := tmp_path / "terms.csv").write_text(f"term,count\nRash,{'9' * 5000}\n")
    with pytest.raises(SimtextError, match=r"terms.csv:2.*whole number"):
        TermList.read(path)
