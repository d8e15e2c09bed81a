"""PubMed XML and EndNote XML, read a record at a time."""

from collections.abc import Iterator, Mapping
from xml.etree.ElementTree import Element

from spacy_simtext.errors import file_error
from spacy_simtext.files.citations.fields import YEAR, Tags, note
from spacy_simtext.files.text import InputFile
from spacy_simtext.files.xml import elements

ENDNOTE_TAGS = {
    "rec-number": "ID",
    "contributors/authors/author": "AU",
    "contributors/secondary-authors/author": "A2",
    "contributors/tertiary-authors/author": "A3",
    "auth-address": "AD",
    "titles/title": "TI",
    "titles/secondary-title": "T2",
    "titles/tertiary-title": "T3",
    "titles/alt-title": "J2",
    "titles/short-title": "ST",
    "titles/translated-title": "TT",
    "periodical/full-title": "JF",
    "periodical/abbr-1": "JA",
    "pages": "SP",
    "volume": "VL",
    "number": "IS",
    "edition": "ET",
    "section": "SE",
    "keywords/keyword": "KW",
    "dates/year": "PY",
    "dates/pub-dates/date": "DA",
    "pub-location": "CY",
    "publisher": "PB",
    "isbn": "SN",
    "accession-num": "AN",
    "call-num": "CN",
    "abstract": "AB",
    "label": "LB",
    "caption": "CA",
    "notes": "N1",
    "research-notes": "RN",
    "work-type": "M3",
    "urls/related-urls/url": "UR",
    "urls/web-urls/url": "UR",
    "urls/pdf-urls/url": "L1",
    "electronic-resource-num": "DO",
    "remote-database-name": "DB",
    "remote-database-provider": "DP",
    "language": "LA",
} | {f"custom{number}": f"C{number}" for number in range(1, 9)}
# These describe the library that was exported, not the citation.
ENDNOTE_OWN = ("database", "source-app", "foreign-keys", "ref-type")
ENDNOTE_TYPES = {
    "Journal Article": "JOUR",
    "Electronic Article": "EJOUR",
    "Book": "BOOK",
    "Book Section": "CHAP",
    "Conference Paper": "CPAPER",
    "Conference Proceedings": "CONF",
    "Report": "RPRT",
    "Thesis": "THES",
    "Web Page": "ELEC",
}

# Whole paths, since the articles that one cites have PMIDs and DOIs too.
PUBMED_TAGS = {
    "MedlineCitation/PMID": "AN",
    "MedlineCitation/Article/ArticleTitle": "TI",
    "MedlineCitation/Article/VernacularTitle": "TT",
    "MedlineCitation/Article/Abstract/AbstractText": "AB",
    "MedlineCitation/Article/AuthorList/Author": "AU",
    "MedlineCitation/Article/Journal/Title": "T2",
    "MedlineCitation/Article/Journal/ISOAbbreviation": "J2",
    "MedlineCitation/Article/Journal/ISSN": "SN",
    "MedlineCitation/Article/Journal/JournalIssue/Volume": "VL",
    "MedlineCitation/Article/Journal/JournalIssue/Issue": "IS",
    "MedlineCitation/Article/Journal/JournalIssue/PubDate": "DA",
    "MedlineCitation/Article/Pagination/MedlinePgn": "SP",
    "MedlineCitation/Article/ELocationID": "DO",
    "MedlineCitation/Article/Language": "LA",
    "MedlineCitation/Article/PublicationTypeList/PublicationType": "M3",
    "MedlineCitation/MeshHeadingList/MeshHeading": "KW",
    "MedlineCitation/KeywordList/Keyword": "KW",
    "PubmedData/ArticleIdList/ArticleId": "DO",
    "BookDocument/PMID": "AN",
    "BookDocument/ArticleTitle": "TI",
    "BookDocument/Abstract/AbstractText": "AB",
    "BookDocument/AuthorList/Author": "AU",
    "BookDocument/Book/BookTitle": "BT",
    "BookDocument/Book/PubDate": "DA",
}
PUBMED_RECORDS = {"PubmedArticle": "JOUR", "PubmedBookArticle": "CHAP"}


def _branches(paths: Mapping[str, str]) -> frozenset[str]:
    return frozenset(path[:at] for path in paths for at, character in enumerate(path) if character == "/")


_ENDNOTE_BRANCHES, _PUBMED_BRANCHES = _branches(ENDNOTE_TAGS), _branches(PUBMED_TAGS)


def read_xml(file: InputFile) -> Iterator[tuple[int, Tags]]:
    """Each record with its number, from 1: these files often have just one line."""
    number, element = 0, None
    for element in elements(file):
        if element.tag == "record" or element.tag in PUBMED_RECORDS:
            number += 1
            yield number, _endnote(element) if element.tag == "record" else _pubmed(element)
            element.clear()
    if not number and element is not None and element.tag not in ("PubmedArticleSet", "xml"):
        raise file_error(file.name, "this is neither PubMed XML nor EndNote XML. Export it as RIS.")


def _fields(parent: Element, branches: frozenset[str], above: str = "") -> Iterator[tuple[str, Element]]:
    """The elements just under the known branches, each with its path."""
    for element in parent:
        path = above + element.tag
        if path in branches:
            yield from _fields(element, branches, f"{path}/")
        else:
            yield path, element


def _text(element: Element) -> str:
    return "".join(element.itertext()).strip()


def _parts(element: Element, separator: str = " ") -> str:
    return separator.join(part for text in element.itertext() if (part := text.strip()))


def _endnote(record: Element) -> Tags:
    kind = record.find("ref-type")
    tags = [("TY", ENDNOTE_TYPES.get("" if kind is None else kind.get("name", "Journal Article"), "GEN"))]
    for path, element in _fields(record, _ENDNOTE_BRANCHES):
        if path in ENDNOTE_OWN or not (value := _text(element)):
            continue
        if path in ENDNOTE_TAGS:
            tags.append((ENDNOTE_TAGS[path], value.replace("\r", "\n")))
        else:
            tags.append(note(path, _parts(element)))
    return tags


def _pubmed(record: Element) -> Tags:
    tags, abstract = [("TY", PUBMED_RECORDS[record.tag]), ("DB", "PubMed")], []
    for path, element in _fields(record, _PUBMED_BRANCHES):
        tag, value = PUBMED_TAGS.get(path), " ".join(_text(element).split())
        if not value:
            continue
        if tag is None:
            tags.append(note(element.tag, _parts(element)))
        elif tag == "AB":
            abstract.append(f"{label}: {value}" if (label := element.get("Label")) else value)
        elif tag == "AU":
            names = (element.find(part) for part in ("LastName", "ForeName", "Suffix", "CollectiveName"))
            tags.append(("AU", ", ".join(_text(name) for name in names if name is not None)))
            tags += [("AD", _text(place)) for place in element.iter("Affiliation")]
            tags += [note("Author identifier", _text(code)) for code in element.findall("Identifier")]
        elif tag == "DA":
            tags += [*(("PY", year) for year in YEAR.findall(_parts(element))[:1]), ("DA", _parts(element))]
        elif tag == "DO":
            kind = element.get("IdType") or element.get("EIdType") or "id"
            if (entry := ("DO", value) if kind == "doi" else note(kind, value)) not in tags:
                tags.append(entry)
        else:
            tags.append((tag, _parts(element, "/") if element.tag == "MeshHeading" else value))
    return [*tags, ("AB", "\n".join(abstract))] if abstract else tags
