"""Releases and tables that a spreadsheet, a script or a failed download has changed."""

import gzip
import shutil
from pathlib import Path

import polars as pl
import pytest

from spacy_simtext import SimtextError

RELEASES = Path(__file__).parents[3] / "examples" / "releases"


def warnings_of(ontology):
    return " ".join(ontology.folder.manifest["warnings"])


def test_a_code_that_a_spreadsheet_rounded_is_refused_with_its_line(build, tmp_path):
    file = next(shutil.copytree(RELEASES / "snomed", tmp_path / "snomed").rglob("sct2_Relationship_*"))
    header, first, rest = file.read_text().split("\n", 2)
    file.write_text("\n".join([header, first, "", rest.replace("900000000000011006", "9E+17")]))
    with pytest.raises(SimtextError, match=r'txt:4: "characteristicTypeId" must be a whole number, not "9E\+17"'):
        build(tmp_path / "snomed")


def test_an_empty_file_of_a_release_is_named(build, tmp_path):
    (shutil.copytree(RELEASES / "umls", tmp_path / "umls") / "META" / "MRREL.RRF").write_text("")
    assert "MRREL.RRF has no rows" in warnings_of(build(tmp_path / "umls"))


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("x.owl", "", "this file is empty"),
        ("x.obo", "format-version: 1.4\n", "read as obo, this holds no concepts"),
        ("x.jsonl", '{"id": 1, "name": "gout \\ud83d"}', "the text .* holds a broken character"),
        ("x.json", '{"graphs": [{"nodes": [{"id": "X:1", "lbl": [null]}]}]}', "this is not OBO Graphs"),
    ],
)
def test_refusals_name_the_file(build, write, name, text, cause):
    with pytest.raises(SimtextError, match=f"{name}: {cause}"):
        build(write(name, text))


def test_parents_that_pandas_wrote_as_decimals(build, write):
    assert build(write("x.csv", "id,name,parent\n1,illness,\n2,gout,1.0\n")).parents("2") == ("1",)


def test_concepts_without_a_name_are_reported(build, write):
    ontology = build(write("x.csv", "id,name,synonyms\n1,,podagra\n2,,\n"))
    assert '1 concepts, such as "2", have no name' in warnings_of(ontology)


def test_parquet_that_is_gzipped_or_in_a_zip(build, tmp_path):
    pl.DataFrame({"id": ["1"], "name": ["gout"]}).write_parquet(tmp_path / "x.parquet")
    archive = shutil.make_archive(tmp_path / "x", "zip", tmp_path, "x.parquet")
    (tmp_path / "x.parquet.gz").write_bytes(gzip.compress((tmp_path / "x.parquet").read_bytes()))
    assert build(archive).label("1") == build(tmp_path / "x.parquet.gz").label("1") == "gout"
