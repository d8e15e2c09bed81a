"""SNOMED CT in Release Format 2: an edition, with any extensions. Definitions come from the inferred relationships."""

from collections import Counter

import polars as pl

from spacy_simtext.errors import file_error, unknown_choice
from spacy_simtext.ontology.frames import among, definitions_from_relations, kept, labelled, with_prefix
from spacy_simtext.ontology.model import Source
from spacy_simtext.ontology.readers.codes import relation_name
from spacy_simtext.ontology.readers.delimited import Layout
from spacy_simtext.ontology.readers.formats import ontology_reader
from spacy_simtext.ontology.readers.release import Release, ReleaseFile
from spacy_simtext.ontology.records import Records

RF2 = Layout("\t", header=True, numbers=r"id|active|.+Id")
# A member of a reference set has a UUID, and so may the component that it refers to.
REFERENCE_SET = Layout("\t", header=True, numbers=r"active|refsetId|acceptabilityId")
CONCEPTS, DESCRIPTIONS, RELATIONSHIPS = "sct2_Concept_", "sct2_Description_", "sct2_Relationship_"
DEFINITIONS, LANGUAGE, ASSOCIATIONS = "sct2_TextDefinition_", "der2_cRefset_.*Language", "der2_cRefset_.*Association"

ROOT, IS_A, INFERRED = "138875005", "116680003", "900000000000011006"
FULL_NAME, PREFERRED = "900000000000003001", "900000000000548007"
DIALECTS = {"us": "900000000000509007", "gb": "900000000000508004"}
SAME_AS, REPLACED_BY = "900000000000527005", "900000000000526001"
# Named here, so that the axes have the same names in every language.
ATTRIBUTES = {"363698007": "finding_site", "116676008": "associated_morphology"}
# Concepts with these tags have names such as "Is a", "Some" and "Limited".
UNLINKED_TAGS = r"metadata|^(attribute|qualifier value|linkage concept|link assertion|(namespace|special) concept)$"
TAG = r"\s*\(([^()]+)\)$"

_ACTIVE = pl.col("active") == "1"


@ontology_reader("snomed", recognises=lambda release: release.find(r"[xz]?sct2_.*\.txt"), in_parts=True)
def read_snomed(release: Release, *, language: str = "en-US") -> Records:
    """`language` picks the descriptions, and its part "US" or "GB" the preferred ones."""
    files, skipped = _Files(release), Counter[str]()
    listed = files.read(CONCEPTS, required=True)
    concepts = kept(listed, skipped, {"inactive concepts": _ACTIVE}).select(id="key")
    columns = {"id": "conceptId", "language": "languageCode", "type": "typeId", "name": "term"}
    descriptions = files.read(DESCRIPTIONS, required=True, **columns)
    descriptions = among(kept(descriptions, skipped, {"inactive descriptions": _ACTIVE}), concepts["id"])
    code, _, dialect = language.lower().replace("_", "-").partition("-")
    if len(descriptions) and code not in descriptions["language"]:
        raise unknown_choice("language", language, descriptions["language"].drop_nulls().unique())

    is_full_name = pl.col("type") == FULL_NAME
    full_names = descriptions.filter(is_full_name).sort(pl.col("language") != "en", maintain_order=True)
    full_names = full_names.unique("id", keep="first", maintain_order=True).select(
        "id", name=pl.col("name").str.replace(TAG, ""), type=pl.col("name").str.extract(TAG)
    )
    descriptions = kept(descriptions, skipped, {"descriptions in other languages": pl.col("language") == code})
    names = descriptions.join(_preferences(files, dialect), on="key", how="left", maintain_order="left").select(
        "id",
        name=pl.when(is_full_name).then(pl.col("name").str.replace(TAG, "")).otherwise("name"),
        rank=pl.when(is_full_name).then(3).otherwise(pl.col("rank").fill_null(4)),
    )
    untranslated = full_names.join(names, on="id", how="anti", maintain_order="left")
    names = pl.concat([names, untranslated.select("id", "name", rank=0)])

    parents, relations = _relationships(files, skipped, concepts["id"], full_names)
    definitions = files.read(DEFINITIONS, id="conceptId", language="languageCode", definition="term")
    definitions = definitions.filter(_ACTIVE, language=code).select("id", "definition").unique("id", keep="first")
    is_linkable = ~pl.col("type").fill_null("").str.contains(UNLINKED_TAGS) & (pl.col("id") != ROOT)
    for table in (definitions, full_names):
        concepts = concepts.join(table, on="id", how="left", maintain_order="left")
    tables = {
        "concepts": concepts.select("id", "definition", linkable=is_linkable),
        "names": labelled(names),
        "parents": parents,
        "relations": relations,
        "definition_parts": definitions_from_relations(parents, relations),
        "types": full_names.select("id", "type").drop_nulls(),
        "retired": _retired(files, listed.filter(~_ACTIVE).select(id="key")),
    }
    source = Source("SNOMED CT", str(listed["time"].max() or ""), "SNOMED CT affiliate licence", restricted=True)
    return Records((source,), {name: with_prefix("SNOMEDCT", table) for name, table in tables.items()}, skipped)


class _Files:
    def __init__(self, release: Release) -> None:
        self.release = release
        # A Full release has every version of each row, so its latest rows are the snapshot.
        self.kind = next((kind for kind in ("Snapshot", "Full") if self._find("sct2_", kind)), "Snapshot")
        if not self._find("sct2_", self.kind) and (changes := self._find("sct2_", "Delta")):
            cause = "this is a Delta release, which holds only the changes since the last one. Name a Snapshot release."
            raise file_error(changes[0].path, cause)

    def _find(self, stem: str, kind: str) -> list[ReleaseFile]:
        return self.release.find(rf"[xz]?{stem}.*{kind}.*\.txt")

    def read(self, stem: str, *, required: bool = False, **columns: str) -> pl.DataFrame:
        """The latest version of each row, active or not, with its own id as `key`."""
        columns |= {"key": "id", "time": "effectiveTime", "active": "active"}
        files = self._find(stem, self.kind)
        if not files and required:
            advice = "Name the release's folder or zip."
            raise file_error(self.release.path, f"the release's {stem}{self.kind} file is missing. {advice}")
        if not files:
            return pl.DataFrame(schema=dict.fromkeys(columns, pl.String))
        layout = RF2 if stem.startswith("sct2") else REFERENCE_SET
        table = pl.concat(layout.read(file, columns) for file in files)
        if table["key"].n_unique() == len(table):
            return table
        # A row that is not yet published has no date, and is the newest.
        return table.sort("time", nulls_last=True, maintain_order=True).unique("key", keep="last", maintain_order=True)


def _preferences(files: _Files, dialect: str) -> pl.DataFrame:
    """Ranks of the descriptions that some dialect prefers: the one asked for, then US English, then any."""
    rows = files.read(LANGUAGE, refset="refsetId", description="referencedComponentId", choice="acceptabilityId")
    ranks = {DIALECTS["us"]: 1, DIALECTS.get(dialect, dialect): 0}
    rank = pl.col("refset").replace_strict(ranks, default=2, return_dtype=pl.Int32)
    return rows.filter(_ACTIVE, choice=PREFERRED).select(key="description", rank=rank).group_by("key").min()


def _relationships(
    files: _Files, skipped: Counter[str], ids: pl.Series, full_names: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    columns = {"id": "sourceId", "target": "destinationId", "group": "relationshipGroup", "type": "typeId"}
    rows = files.read(RELATIONSHIPS, required=True, origin="characteristicTypeId", **columns)
    wanted = {"inactive relationships": _ACTIVE, "relationships that are not inferred": pl.col("origin") == INFERRED}
    rows = among(kept(rows, skipped, wanted), ids)
    attributes = rows.filter(pl.col("type") != IS_A)
    used = among(full_names, attributes["type"].unique()).select("id", "name").rows()
    names = {id_: relation_name(name).removeprefix("has_") for id_, name in used} | ATTRIBUTES
    relations = attributes.select(
        "id", "target", relation=pl.col("type").replace(names), group=pl.col("group").cast(pl.Int32, strict=False)
    )
    return rows.filter(type=IS_A).select("id", parent="target"), relations


def _retired(files: _Files, inactive: pl.DataFrame) -> pl.DataFrame:
    rows = files.read(ASSOCIATIONS, refset="refsetId", id="referencedComponentId", replacement="targetComponentId")
    successors = rows.filter(_ACTIVE, pl.col("refset").is_in([SAME_AS, REPLACED_BY])).select("id", "replacement")
    return inactive.join(successors, on="id", how="left", maintain_order="left_right")
