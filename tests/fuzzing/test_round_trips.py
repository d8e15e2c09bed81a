"""What another writer puts into a format, however awkward, comes back from our parser as it went in."""

import csv
import re
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_simtext.evaluation.pubtator import read_pubtator
from spacy_simtext.files.collections import open_collection
from spacy_simtext.files.columns import TEXT_PAIR
from spacy_simtext.files.tables import read_table
from spacy_simtext.ontology.readers import Release, delimited
from spacy_simtext.ontology.readers.obo import read_obo

quick = settings(max_examples=30)
LINE_ENDS = st.sampled_from(["\n", "\r\n"])
# U+0085 and U+2028 end a line for `str.splitlines`, and in none of these formats.
PIECES = ["a", "NA", "0042", "é", "🙂", " ", "\x85", "\u2028", *"\"',;:!{}=[]\\#-"]


def texts(*more):
    """Texts that neither start nor end with white space."""
    return st.lists(st.sampled_from([*PIECES, *more]), max_size=8).map(lambda pieces: f"{''.join(pieces)}z".strip())


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    folder = tmp_path_factory.mktemp("round")

    def save(name, lines, end):
        (folder / name).write_bytes("".join(line + end for line in lines).encode())
        return folder / name

    return save


@quick
@given(
    pairs=st.lists(st.tuples(*[texts("|", "\t", "\n", "\r\n")] * 2), min_size=1, max_size=5),
    separator=st.sampled_from(",;|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig"]),
)
def test_csv_in_any_dialect(save, pairs, separator, quoting, encoding):
    with (path := save("a.csv", [], "")).open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator, quoting=quoting).writerows([("text1", "text2"), *pairs])
    assert [tuple(row.values()) for row in read_table(path, *TEXT_PAIR).rows] == pairs


@quick
@given(
    name=texts("\n", "\t"), synonym=texts("\n"), trailer=st.sampled_from(["", " ! a", ' {a="b"} ! c']), end=LINE_ENDS
)
def test_obo_escapes(save, name, synonym, trailer, end):
    def escaped(text, marks):
        return re.sub(marks, r"\\\g<0>", text).replace("\n", r"\n")

    plain, quoted = escaped(name, r"[\\!{]"), escaped(synonym, r'[\\"]')
    lines = ["[Term]", "id: X:1", f"name: {plain}{trailer}", f'synonym: "{quoted}" EXACT []{trailer}']
    records = read_obo(Release(save("a.obo", lines, end)))
    assert records["names"].rows() == [("X:1", name, "preferred"), ("X:1", synonym, "exact")]


@quick
@given(names=st.lists(texts(), min_size=1, max_size=12), size=st.integers(40, 90), end=LINE_ENDS)
def test_release_rows_wherever_a_block_ends(save, names, size, end):
    (file,) = Release(save("a.rrf", [f"{number}|{name}|" for number, name in enumerate(names)], end)).files
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "BLOCK_BYTES", size)
        assert delimited.Layout("|").read(file, {"name": 1})["name"].to_list() == names


@quick
@given(words=st.lists(st.sampled_from(["gout", "TI", "PMID-", "-", "é"]), min_size=1, max_size=20), end=LINE_ENDS)
def test_nbib_wherever_a_line_wraps(save, words, end):
    title = " ".join(words)
    lines = textwrap.wrap(title, 16, initial_indent="TI  - ", subsequent_indent=" " * 6)
    with open_collection(save("a.nbib", ["PMID- 1", *lines, "", "PMID- 2", *lines], end)) as opened:
        assert [(document.id, document.text) for document in opened] == [("1", title), ("2", title)]


@quick
@given(title=texts("|t|"), abstract=texts("|a|", "\t"), end=LINE_ENDS)
def test_pubtator_offsets(save, title, abstract, end):
    lines = [f"7|t|{title}", f"7|a|{abstract}", f"7\t0\t{len(title)}\t{title}\tDisease\tD1"]
    (found,) = read_pubtator(save("a.txt", lines, end))
    assert (found.text, [mention.text for mention in found.mentions]) == (f"{title} {abstract}", [title])
