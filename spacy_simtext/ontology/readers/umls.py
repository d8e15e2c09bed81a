"""The UMLS Metathesaurus in Rich Release Format. Only MRCONSO is needed."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

import polars as pl

from spacy_simtext.errors import file_error, unknown_choice, warn
from spacy_simtext.ontology.frames import (
    among,
    definitions_from_relations,
    distinct,
    kept,
    labelled,
    run_numbers,
    with_prefix,
    without,
)
from spacy_simtext.ontology.model import Source
from spacy_simtext.ontology.readers.codes import vocabulary
from spacy_simtext.ontology.readers.delimited import Layout
from spacy_simtext.ontology.readers.formats import ontology_reader
from spacy_simtext.ontology.readers.release import Release
from spacy_simtext.ontology.records import Records

RRF = Layout("|")
ATOMS = {"id": 0, "lat": 1, "ts": 2, "stt": 4, "ispref": 6, "sab": 11, "code": 13, "name": 14, "suppress": 16}
LINKS = {"first": 0, "rel": 3, "second": 4, "rela": 7, "sab": 10, "group": 12, "suppress": 14}
LANGUAGES = {
    "EN": "ENG", "DE": "GER", "ES": "SPA", "FR": "FRE", "IT": "ITA", "JA": "JPN", "NL": "DUT", "PT": "POR",
    "RU": "RUS", "SV": "SWE", "ZH": "CHI",
}  # fmt: skip
# Unless a hierarchy is chosen, these come first, for parents and for definitions alike.
BEST_SOURCES = ("SNOMEDCT_US", "MSH", "NCI", "HPO")
# SNOMED CT's attributes are the relations named "has_...", less some inverses and links of upkeep, and these.
OTHER_ATTRIBUTES = ("due_to", "occurs_after", "occurs_before", "occurs_in", "during", "associated_with", "interprets")
NOT_ATTRIBUTES = ("has_member", "has_part", "has_modification", "has_alternative")

_IN_USE = pl.col("suppress").fill_null("N") == "N"


@ontology_reader("umls", recognises=lambda release: release.find(r"MR[A-Z]+\.RRF|.*-meta\.nlm"))
def read_umls(
    release: Release, *, sources: Sequence[str] = (), language: str = "ENG", hierarchy: Sequence[str] = ()
) -> Records:
    """`sources` give the names. A concept has the parents of the first source in `hierarchy` that gives it any."""
    if release.find(r".*-meta\.nlm") and not release.find(r"MRCONSO\.RRF"):
        cause = "these .nlm files are for MetamorphoSys. Run it, or download the Metathesaurus subset, which is RRF."
        raise file_error(release.path, cause)
    language = language.upper().partition("-")[0]
    reader = _Reader(release, sources, LANGUAGES.get(language, language), hierarchy)
    return Records((Source("UMLS", _version(release), "UMLS licence", restricted=True),), reader.tables, reader.skipped)


class _Reader:
    def __init__(self, release: Release, sources: Sequence[str], language: str, hierarchy: Sequence[str]) -> None:
        self.release, self.language, self.skipped = release, language, Counter[str]()
        self.sources, self.hierarchy = _vocabularies(sources), _vocabularies(hierarchy or sources)
        self.prefixes: dict[str, str] = {}  # by SAB
        release.required("MRCONSO.RRF")
        atoms = self._read_atoms()
        withdrawn = without(atoms["suppressed"], atoms["live"]["id"])
        parents, relations = self._read_links(withdrawn["id"])
        # A concept with no name in the chosen sources and language stays only to hold the hierarchy together.
        named = distinct(run_numbers(atoms["names"]["id"])[0].to_frame())
        parents = self._above(named, parents, relations)
        relations = among(relations, named["id"])
        unnamed = pl.concat([parents.select(id="parent"), relations.select(id="target")]).unique()
        unnamed = among(without(unnamed, named["id"]), atoms["live"]["id"]).sort("id")
        concepts = pl.concat([named.with_columns(linkable=True), unnamed.with_columns(linkable=False)])
        self.skipped["concepts with no name in the chosen sources and language"] = len(atoms["live"]) - len(concepts)
        tables = {
            "concepts": concepts.join(self._read_definitions(), on="id", how="left", maintain_order="left"),
            "names": labelled(pl.concat([atoms.pop("names"), among(atoms.pop("labels"), unnamed["id"])])),
            "parents": parents,
            "relations": relations,
            "definition_parts": definitions_from_relations(parents, relations),
            "types": among(self._read_types(), concepts["id"]),
            "xrefs": among(atoms.pop("xrefs"), concepts["id"]),
            "retired": self._read_retired(withdrawn),
        }
        self.tables = {name: with_prefix("UMLS", table) for name, table in tables.items()}

    def _blocks(self, name: str, columns: Mapping[str, int]) -> Iterator[pl.DataFrame]:
        if file := self.release.optional(rf"{name}\.RRF"):
            n_rows = 0
            for block in RRF.blocks(file, columns):
                n_rows += len(block)
                yield block
            self._check_length(name, n_rows)
        else:
            yield pl.DataFrame(schema=dict.fromkeys(columns, pl.String))

    def _check_length(self, name: str, n_rows: int) -> None:
        """Only MRFILES can tell of a file that ends early between two lines. People also filter these files."""
        if listing := self.release.optional(r"MRFILES\.RRF"):
            listed = dict(RRF.read(listing, {"file": 0, "rows": 4}).rows()).get(f"{name}.RRF") or ""
            if listed.isdigit() and n_rows < int(listed):
                message = (
                    f"{name}.RRF has {n_rows:,} rows, but MRFILES.RRF lists {int(listed):,}: it is cut off or filtered."
                )
                warn(message)

    def _from(self, vocabularies: Collection[str]) -> pl.Expr:
        """Whether a row is from one of these, or from any source if none is given."""
        sabs = [sab for sab in self.prefixes if _is_chosen(sab, vocabularies)]
        return pl.col("sab").is_in(sabs) if vocabularies else pl.col("sab").is_not_null()

    def _read_atoms(self) -> dict[str, pl.DataFrame]:
        parts, languages = defaultdict(list), set[str]()
        flags = [
            pl.col(flag).ne_missing(best).cast(pl.UInt8) for flag, best in (("ts", "P"), ("stt", "PF"), ("ispref", "Y"))
        ]
        rank = 4 * flags[0] + 2 * flags[1] + flags[2]
        for block in self._blocks("MRCONSO", ATOMS):
            self.prefixes |= {sab: vocabulary(sab) for sab in block["sab"].drop_nulls().unique()}
            languages.update(block["lat"].drop_nulls().unique())
            parts["suppressed"].append(block.filter(~_IN_USE).select("id").unique(maintain_order=True))
            block = kept(block.with_columns(rank=rank), self.skipped, {"suppressed or obsolete names": _IN_USE})
            parts["live"].append(run_numbers(block["id"])[0].to_frame())
            wanted = {"names in other languages": pl.col("lat") == self.language}
            wanted["names from other sources"] = self._from(self.sources)
            parts["names"].append(kept(block, self.skipped, wanted).select("id", "name", "rank"))
            block = block.filter(pl.col("lat").is_in(["ENG", self.language]))
            block = block.filter(self._from([*self.sources, *self.hierarchy] if self.sources else []))
            labels = block.filter(~pl.all_horizontal(wanted.values())).select("id", "name", "rank")
            parts["labels"].append(labels)
            parts["xrefs"].append(self._codes(block))
        for name in {*self.sources, *self.hierarchy}:
            if not any(_is_chosen(sab, [name]) for sab in self.prefixes):
                raise unknown_choice("UMLS source", name, self.prefixes)
        if languages and self.language not in languages:
            raise unknown_choice("language", self.language, languages)
        tables = {name: pl.concat(blocks) for name, blocks in parts.items()}
        return tables | {"live": distinct(tables["live"])}

    def _codes(self, atoms: pl.DataFrame) -> pl.DataFrame:
        atoms = distinct(atoms.select("id", "sab", "code").filter(pl.col("code") != "NOCODE"))
        prefix = pl.col("sab").replace_strict(self.prefixes, default=None, return_dtype=pl.String) + ":"
        # The codes of HPO, GO and HGNC come with their prefix.
        return atoms.select("id", xref=prefix + pl.col("code").str.strip_prefix(prefix))

    def _read_links(self, withdrawn: pl.Series) -> tuple[pl.DataFrame, pl.DataFrame]:
        """A row says what its second concept is to its first. Each link is listed in both directions."""
        if not self.release.find(r"MRREL\.RRF"):
            advice = " Name the folder that holds it." if self.release.is_one_file else ""
            warn(f"Without MRREL.RRF there is no hierarchy.{advice}")
        rela, is_parent = pl.col("rela"), pl.col("rel") == "PAR"
        is_attribute = (rela.str.starts_with("has_") & ~rela.is_in(NOT_ATTRIBUTES)) | rela.is_in(OTHER_ATTRIBUTES)
        is_attribute &= (pl.col("rel") == "RO") & self._from(["SNOMEDCT"]) & self._from(self.hierarchy) & _IN_USE
        parents, relations = [], []
        for block in self._blocks("MRREL", LINKS):
            self.prefixes |= {sab: vocabulary(sab) for sab in block["sab"].drop_nulls().unique()}
            upward = block.select(
                id=pl.when(is_parent).then("first").otherwise("second"),
                parent=pl.when(is_parent).then("second").otherwise("first"),
                rel="rel", sab="sab", suppress="suppress",
            ).filter(pl.col("rel").is_in(["PAR", "CHD"]))  # fmt: skip
            wanted = {
                "hierarchy rows that are suppressed": _IN_USE,
                "hierarchy rows of other sources": self._from(self.hierarchy),
            }
            wanted["hierarchy rows from a concept to itself"] = pl.col("id") != pl.col("parent")
            parents.append(kept(upward, self.skipped, wanted).select("id", "parent", "sab"))
            attributes = block.filter(is_attribute).select(
                id="second",
                relation=rela.str.strip_prefix("has_"),
                target="first",
                group=pl.col("group").cast(pl.Int32, strict=False).fill_null(0),
            )
            self.skipped["relation rows that are neither hierarchy nor SNOMED CT attributes"] += (
                len(block) - len(upward) - len(attributes)
            )
            relations.append(attributes)
        is_current = ~pl.col("parent").is_in(withdrawn.implode())
        links = kept(distinct(pl.concat(parents)), self.skipped, {"parent links to suppressed concepts": is_current})
        return self._from_best_source(links, self.hierarchy), pl.concat(relations)

    def _from_best_source(self, table: pl.DataFrame, chosen: Sequence[str]) -> pl.DataFrame:
        """Each concept's rows of one source: the first of those chosen, else of BEST_SOURCES, else by name."""
        order = [*chosen, *BEST_SOURCES]
        sabs = sorted(table["sab"].unique(), key=lambda sab: ([not _is_chosen(sab, [name]) for name in order], sab))
        rank = pl.col("sab").cast(pl.Enum(sabs)).to_physical()
        return table.with_columns(sab=rank).filter(pl.col("sab") == pl.col("sab").min().over("id")).drop("sab")

    def _above(self, named: pl.DataFrame, parents: pl.DataFrame, relations: pl.DataFrame) -> pl.DataFrame:
        """The links on the way up from the named concepts and from the targets of their relations."""
        frontier = pl.concat([named, among(relations, named["id"]).select(id="target")])
        found = [parents.clear()]
        while len(frontier) and len(parents):
            is_reached = parents["id"].is_in(frontier["id"].implode())
            found.append(parents.filter(is_reached))
            parents, frontier = parents.filter(~is_reached), found[-1].select(id="parent")
        return pl.concat(found)

    def _read_definitions(self) -> pl.DataFrame:
        blocks = self._blocks("MRDEF", {"id": 0, "sab": 4, "definition": 5, "suppress": 6})
        definitions = pl.concat(block.filter(_IN_USE, self._from(self.sources)).drop("suppress") for block in blocks)
        return self._from_best_source(definitions, self.sources).unique("id", keep="first")

    def _read_types(self) -> pl.DataFrame:
        """A type is known both by its TUI and by its name."""
        types = pl.concat(self._blocks("MRSTY", {"id": 0, "tui": 1, "name": 3}))
        return pl.concat([types.select("id", type="tui"), types.select("id", type="name")])

    def _read_retired(self, suppressed: pl.DataFrame) -> pl.DataFrame:
        history = pl.concat(self._blocks("MRCUI", {"id": 0, "rel": 2, "replacement": 5}))
        # Only "SY" is a merge. The other rows point to related concepts, which mean something else.
        merged = history.select("id", replacement=pl.when(pl.col("rel") == "SY").then("replacement"))
        return pl.concat([merged, suppressed.with_columns(replacement=pl.lit(None, pl.String))])


def _vocabularies(names: Sequence[str]) -> list[str]:
    return [name.upper() for name in ([names] if isinstance(names, str) else names)]


def _is_chosen(sab: str, names: Collection[str]) -> bool:
    """A source goes by its abbreviation in UMLS, and by the prefix of its codes: MSH or MESH."""
    return sab.upper() in names or vocabulary(sab) in names


def _version(release: Release) -> str:
    for file in release.find(r"release\.dat"):
        if stated := re.search(rb"umls\.release\.name=(\w+)", file.head):
            return stated[1].decode()
    in_path = re.findall(r"\d{4}A[A-D]", str(release.required("MRCONSO.RRF").path.resolve()))
    return in_path[-1] if in_path else ""
