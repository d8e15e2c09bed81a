import gzip
import random

import pytest

from spacy_simtext import SimtextError, SimtextWarning
from spacy_simtext.files.citations.fields import row_of, tags_of, with_rank
from spacy_simtext.files.citations.tagged import write_ris
from spacy_simtext.files.collections import open_collection

RIS = """TY  - JOUR
T1  - Gout in
  rowers
A1  - Author, A
A1  - Writer, B
Y1  - 2020/03//
JF  - Invented Medicine
VL  - 3
SP  - 10
EP  - 17
DB  - Embase
C5  - 900000001
DO  - 10.1000/a
N2  - Sore toes.
ER  -
"""
NBIB = """PMID- 900000001
TI  - Gout in
      rowers
FAU - Author, A
AU  - Author A
FAU - Writer, B
DP  - 2020 Mar
JT  - Invented Medicine
VI  - 3
PG  - 10-17
LID - S1 [pii]
AID - 10.1000/a [doi]
AB  - Sore toes.
GR  - odd field
"""
PUBMED = """<?xml version="1.0"?><!DOCTYPE PubmedArticleSet SYSTEM "absent.dtd"><PubmedArticleSet><PubmedArticle>
<MedlineCitation><PMID>900000001</PMID><Article><Journal><JournalIssue><Volume>3</Volume><PubDate>
<MedlineDate>2020 Mar-Apr</MedlineDate></PubDate></JournalIssue><Title>Invented Medicine</Title></Journal>
<ArticleTitle>Gout in <i>rowers</i></ArticleTitle><Pagination><MedlinePgn>10-17</MedlinePgn></Pagination>
<Abstract><AbstractText>Sore <b>toes</b>.</AbstractText></Abstract><AuthorList>
<Author><LastName>Author</LastName><ForeName>A</ForeName></Author>
<Author><LastName>Writer</LastName><ForeName>B</ForeName></Author></AuthorList>
<GrantList>odd field</GrantList></Article>
<CommentsCorrectionsList><CommentsCorrections><PMID>5</PMID></CommentsCorrections></CommentsCorrectionsList>
</MedlineCitation><PubmedData><ReferenceList><ArticleIdList><ArticleId IdType="doi">10.1000/z</ArticleId>
</ArticleIdList></ReferenceList><ArticleIdList><ArticleId IdType="doi">10.1000/a</ArticleId></ArticleIdList>
</PubmedData></PubmedArticle></PubmedArticleSet>"""
ENDNOTE = """<xml><records><record><ref-type name="Journal Article">17</ref-type><contributors><authors>
<author><style>Author, A</style></author><author>Writer, B</author></authors></contributors><titles>
<title><style>Gout in </style><style face="italic">rowers</style></title>
<secondary-title>Invented Medicine</secondary-title></titles><pages>10-17</pages><volume>3</volume>
<dates><year>2020</year></dates><accession-num>900000001</accession-num><abstract>Sore toes.</abstract>
<remote-database-provider>NLM</remote-database-provider><electronic-resource-num>10.1000/a</electronic-resource-num>
<reviewed-item>odd field</reviewed-item></record></records></xml>"""
ROW = {
    "title": "Gout in rowers",
    "author": "Author, A; Writer, B",
    "year": "2020",
    "journal": "Invented Medicine",
    "volume": "3",
    "pages": "10-17",
    "doi": "10.1000/a",
    "pmid": "900000001",
    "abstract": "Sore toes.",
}


@pytest.fixture
def read(tmp_path):
    def read(name, text=None, **options):
        if text is not None:
            (tmp_path / name).write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
        with open_collection(tmp_path / name, **options) as opened:
            return list(opened)

    return read


def filled(row):
    return {column: cell for column, cell in row.items() if cell}


@pytest.mark.parametrize("name", ["export.txt", "export.ris", "export.gz"])
@pytest.mark.parametrize("text", [RIS, NBIB, PUBMED, ENDNOTE, "\ufeff" + RIS.replace("\n", "\r\n")], ids=range(5))
def test_every_format_gives_the_same_row_and_keeps_its_fields_as_ris(read, tmp_path, name, text):
    (document,) = read(name, text)
    assert (document.id, document.text, filled(document.fields)) == ("900000001", "Gout in rowers\nSore toes.", ROW)
    write_ris(tmp_path / "again.ris", [document.tags])
    assert read("again.ris")[0].tags == document.tags
    assert ("odd field" in text) == ("odd field" in (tmp_path / "again.ris").read_text())


def test_a_mark_and_text_between_records_lose_nothing(read):
    text = "\ufeffTY  - JOUR\nTI  - One\nER  -\n\nItem 2\nN1  - stray\nTY  - BOOK\nTI  - Two\nER  - \n\ufeff" + RIS
    with pytest.warns(SimtextWarning, match="a.ris:6: tags outside any record"):
        documents = read("a.ris", text)
    assert [one.tags for one in documents[:2]] == [[("TY", "JOUR"), ("TI", "One")], [("TY", "BOOK"), ("TI", "Two")]]
    assert len(documents) == 3


def test_records_without_an_end_or_a_type_or_a_text_are_kept(read):
    with pytest.warns(SimtextWarning) as caught:
        documents = read("a.ris", "TI  - One\nER  - \nTY  - JOUR\nPY  - 2020\nTY  - JOUR\nTI  - Three")
    assert [one.text for one in documents] == ["One", "", "Three"]
    assert "cut short" in str(caught[0].message) and "a.ris:3: no title or abstract in 1 of 3" in str(caught[1].message)


def test_a_number_is_a_pmid_only_where_its_database_keeps_those():
    assert row_of([("DB", "CINAHL"), ("AN", "123"), ("C5", "4")])["pmid"] == ""
    assert row_of([("DB", "Scopus"), ("C2", "123")])["pmid"] == row_of([("C3", "PUBMED 123,EMBASE 4")])["pmid"] == "123"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.xml", PUBMED[:400], r"a.xml:\d: this XML is cut off"),
        ("a.xml", "<html/>", "neither PubMed XML nor EndNote XML"),
        ("a.xml", '<?xml version="1.0" encoding="odd"?><xml/>', "Save it as UTF-8"),
        ("a.ris", "nothing", "no citation here"),
        ("a.bib", "@article{a}", "as RIS"),
    ],
    ids=range(5),
)
def test_bad_exports(read, name, text, message):
    with pytest.raises(SimtextError, match=message):
        read(name, text)


def test_no_value_can_pass_for_a_tag(read, tmp_path):
    draw = random.Random(0)
    values = ["\n".join(draw.choices(["ER  -", "TY  - JOUR", "x", "TI  - y"], k=3)) for _ in range(30)]
    write_ris(tmp_path / "a.ris", ([("TY", "JOUR"), ("AB", value)] for value in values))
    assert [one.fields["abstract"] for one in read("a.ris")] == values


def test_a_row_of_a_table_as_a_citation():
    tags = with_rank(with_rank(tags_of(ROW | {"Screened by": "me"}), 1, 9), 7, 120)
    assert (filled(row_of(tags)), tags[-2:]) == (ROW, [("N1", "Screened by: me"), ("C8", "rank 007")])


def test_tables(read):
    table = "ID;Article Title;Abstract;Note\n007;Gout;Sore toes.;x\n;Asthma;;y\n"
    assert [one[:2] for one in read("a.csv", table)] == [("007", "Gout\nSore toes."), ("2", "Asthma")]
    assert [one.text for one in read("a.csv", columns=["note", "2"])] == ["x\nGout", "y\nAsthma"]


def test_a_folder_of_texts_reports_what_it_leaves_out(read, tmp_path):
    (tmp_path / "notes/old").mkdir(parents=True)
    for name, data in {"a.txt": b"gout", "old/b.md": b"asthma", "c.pdf": b"", "d.txt": b"\xff", ".e.txt": b"x"}.items():
        (tmp_path / "notes" / name).write_bytes(data)
    with pytest.warns(SimtextWarning) as caught:
        assert [one[:2] for one in read("notes")] == [("a.txt", "gout"), ("old/b.md", "asthma")]
    assert '"c.pdf"' in str(caught[0].message) and "d.txt:1: this is not UTF-8" in str(caught[1].message)


@pytest.mark.parametrize(("name", "text", "tag"), [("a.ris", RIS, "T1  - "), ("a.nbib", NBIB, "TI  - ")])
@pytest.mark.parametrize("change", [(" ", "\xa0"), ("-", "–")])
def test_a_tag_may_have_no_break_spaces_or_a_dash(read, name, text, tag, change):
    assert read(name, text.replace(tag, tag.replace(*change)))[0].fields["title"] == "Gout in rowers"
