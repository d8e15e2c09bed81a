"""The OMOP vocabularies as Athena delivers them: tab-separated files named .csv."""

from collections import Counter
from collections.abc import Sequence

import polars as pl

from spacy_simtext.errors import unknown_choice
from spacy_simtext.ontology.frames import among, definitions_from_relations, kept, with_prefix
from spacy_simtext.ontology.model import Source
from spacy_simtext.ontology.readers.codes import vocabulary
from spacy_simtext.ontology.readers.delimited import Layout
from spacy_simtext.ontology.readers.formats import ontology_reader
from spacy_simtext.ontology.readers.release import Release
from spacy_simtext.ontology.records import Records

ATHENA = Layout("\t", header=True, numbers=r"concept_id.*")
CONCEPTS = {
    "id": "concept_id", "name": "concept_name", "domain": "domain_id", "vocabulary": "vocabulary_id",
    "class": "concept_class_id", "standard": "standard_concept", "code": "concept_code", "invalid": "invalid_reason",
}  # fmt: skip
LINKS = {"id": "concept_id_1", "target": "concept_id_2", "relation": "relationship_id", "invalid": "invalid_reason"}
ENGLISH = "4180186"
IS_A, SUBSUMES, MAPS_TO = "Is a", "Subsumes", "Maps to"
SUCCESSORS = ("Concept replaced by", "Concept same_as to")
ATTRIBUTES = {
    "Has finding site": "finding_site", "Has asso morph": "associated_morphology",
    "Has causative agent": "causative_agent", "Has due to": "due_to", "Has pathology": "pathological_process",
    "Has method": "method", "Has proc site": "procedure_site", "Has interprets": "interprets",
}  # fmt: skip
UNLINKED_CLASSES = ("Attribute", "Qualifier Value", "Model Comp", "Linkage Concept", "Namespace Concept")
UNLINKED_DOMAINS = ("Metadata", "Type Concept")

_VALID = pl.col("invalid").is_null()


def _is_athena(release: Release) -> bool:
    """A user's own table may well be called concept.csv."""
    return bool(
        release.find(r"CONCEPT\.csv", holding=b"(?i)vocabulary_id") or release.find(r"CONCEPT_RELATIONSHIP\.csv")
    )


@ontology_reader("athena", recognises=_is_athena)
def read_athena(release: Release, *, sources: Sequence[str] = ()) -> Records:
    """`sources` are the vocabulary ids to keep, by default all."""
    skipped = Counter[str]()
    listed = ATHENA.read(release.required("CONCEPT.csv"), CONCEPTS)
    known = listed["id"]
    prefixes = {name: vocabulary(name).replace(" ", "_") for name in listed["vocabulary"].drop_nulls().unique()}
    if sources:
        chosen = _chosen([sources] if isinstance(sources, str) else sources, prefixes)
        listed = kept(listed, skipped, {"concepts of other vocabularies": pl.col("vocabulary").is_in(chosen)})
    concepts = kept(listed, skipped, {"invalid concepts": _VALID})
    links = among(_links(release, skipped), listed["id"])
    is_left_out = pl.col("target").is_in(known.filter(~known.is_in(concepts["id"].implode())).implode())
    current = kept(among(links, concepts["id"]), skipped, {"relationships to concepts left out": ~is_left_out})
    parents = current.filter(relation=IS_A).select("id", parent="target")
    relations = current.filter(pl.col("relation").is_in(list(ATTRIBUTES)))
    relations = relations.with_columns(pl.col("relation").replace(ATTRIBUTES), group=0)
    successors = links.filter(pl.col("relation").is_in(SUCCESSORS)).select("id", replacement="target")
    maps_to = current.filter(relation=MAPS_TO).group_by("id", maintain_order=True)
    prefix = pl.col("vocabulary").replace_strict(prefixes, default=None, return_dtype=pl.String)
    is_unlinked = pl.col("class").is_in(UNLINKED_CLASSES) | pl.col("domain").is_in(UNLINKED_DOMAINS)
    standing = concepts.select("id", key=pl.lit("standard"), value="standard").drop_nulls()
    mapped = maps_to.agg(key=pl.lit("maps_to"), value=("OMOP:" + pl.col("target")).str.join(" "))
    synonyms = among(_synonyms(release, skipped), concepts["id"]).with_columns(kind=pl.lit("exact"))
    tables = {
        "concepts": concepts.select("id", definition=pl.lit(None, pl.String), linkable=~is_unlinked.fill_null(False)),
        "names": pl.concat([concepts.select("id", "name", kind=pl.lit("preferred")), synonyms]),
        "parents": parents,
        "relations": relations,
        "definition_parts": definitions_from_relations(parents, relations),
        "types": concepts.select("id", type="domain").drop_nulls(),
        "xrefs": concepts.select("id", xref=prefix + ":" + pl.col("code")).drop_nulls(),
        "retired": listed.filter(~_VALID)
        .select("id")
        .join(successors, on="id", how="left", maintain_order="left_right"),
        "attributes": pl.concat([standing, mapped]),
    }
    source = Source("OMOP Athena", _version(release), "those of its vocabularies", restricted=True)
    return Records((source,), {name: with_prefix("OMOP", table) for name, table in tables.items()}, skipped)


def _chosen(sources: Sequence[str], prefixes: dict[str, str]) -> list[str]:
    chosen = []
    for source in sources:
        found = [name for name, prefix in prefixes.items() if source.upper() in (name.upper(), prefix)]
        if not found:
            raise unknown_choice("vocabulary", source, prefixes)
        chosen += found
    return chosen


def _links(release: Release, skipped: Counter[str]) -> pl.DataFrame:
    """The relationships that are used, with "Subsumes" turned round."""
    parts = [pl.DataFrame(schema=dict.fromkeys(("id", "target", "relation"), pl.String))]
    is_used = pl.col("relation").is_in([IS_A, SUBSUMES, MAPS_TO, *SUCCESSORS, *ATTRIBUTES])
    maps_to_itself = (pl.col("relation") == MAPS_TO) & (pl.col("id") == pl.col("target"))
    wanted = {"invalid relationships": _VALID, "other relationships": is_used & ~maps_to_itself}
    if file := release.optional(r"CONCEPT_RELATIONSHIP\.csv"):
        for block in ATHENA.blocks(file, LINKS):
            block = kept(block, skipped, wanted)
            parts.append(block.filter(pl.col("relation") != SUBSUMES).select("id", "target", "relation"))
            parts.append(block.filter(relation=SUBSUMES).select(id="target", target="id", relation=pl.lit(IS_A)))
    return pl.concat(parts)


def _synonyms(release: Release, skipped: Counter[str]) -> pl.DataFrame:
    if not (file := release.optional(r"CONCEPT_SYNONYM\.csv")):
        return pl.DataFrame(schema={"id": pl.String, "name": pl.String})
    rows = ATHENA.read(file, {"id": "concept_id", "name": "concept_synonym_name", "language": "language_concept_id"})
    return kept(rows, skipped, {"synonyms in other languages": pl.col("language") == ENGLISH}).select("id", "name")


def _version(release: Release) -> str:
    """The row of the vocabulary "None" has the version of the whole download."""
    file = release.optional(r"VOCABULARY\.csv")
    versions = dict(ATHENA.read(file, {"id": "vocabulary_id", "version": "vocabulary_version"}).rows()) if file else {}
    return versions.get("None") or ""
