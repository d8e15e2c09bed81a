"""Compiles a reader's records into the arrays of the store."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from spacy_simtext.errors import SimtextError, warn
from spacy_simtext.ontology import hierarchy, store
from spacy_simtext.ontology.frames import distinct, run_numbers
from spacy_simtext.ontology.model import NAME_KINDS
from spacy_simtext.ontology.records import Records
from spacy_simtext.ontology.sets import Sets, starts_of
from spacy_simtext.storage import ArrayFolder

if TYPE_CHECKING:
    from spacy_simtext.kernel import Array

N_LINKS_NAMED = 5
STRINGS_AT_ONCE = 100_000


def compile_ontology(
    records: Records, path: Path, *, name: str, vectors: "Mapping[str, Array] | None" = None
) -> ArrayFolder:
    """Write the compiled folder. The manifest's "skipped" counts what was left out, by reason."""
    compiled = compile_records(replace(records, tables=dict(records.tables)), name=name)
    compiled.add_vectors(vectors or {})
    return compiled.write(path)


@dataclass(frozen=True, slots=True)
class Compiled:
    """An ontology's arrays, still in memory, and the details for its manifest."""

    arrays: "dict[str, Array]"
    details: dict[str, Any]

    def add_vectors(self, vectors: "Mapping[str, Array]") -> None:
        self.arrays.update({f"vectors_{key}": array for key, array in vectors.items()})

    def manifest(self) -> dict[str, Any]:
        digest = hashlib.blake2b(digest_size=8)
        for key in sorted(self.arrays):
            digest.update(key.encode())
            digest.update(np.ascontiguousarray(self.arrays[key]).data)
        return {"name": self.details["name"], "fingerprint": digest.hexdigest()} | self.details

    def write(self, path: Path) -> ArrayFolder:
        return ArrayFolder.write(
            path, self.arrays, kind="ontology", version=store.FORMAT_VERSION, details=self.manifest()
        )


def compile_records(records: Records, *, name: str) -> Compiled:
    """The large tables are taken out of `records` as they are used, so that their memory is free for the arrays."""
    compiler = _Compiler(records)
    skipped = {reason: count for reason, count in compiler.skipped.items() if count}
    return Compiled(compiler.arrays, {"name": name, "sources": list(map(asdict, records.sources)), "skipped": skipped})


class _Compiler:
    def __init__(self, records: Records) -> None:
        self.records, self.skipped = records, Counter(records.skipped)
        self.arrays: dict[str, Array] = {}
        concepts = distinct(records["concepts"].drop_nulls("id"), "id")
        if concepts.is_empty():
            raise SimtextError(f"{' + '.join(source.name for source in records.sources)} holds no concepts.")
        self.n_concepts = len(concepts)
        self.codes = self._ids_with_rows(concepts)
        order = self._add_hierarchy()
        concepts = concepts[order]
        self.arrays["linkable"] = concepts["linkable"].fill_null(True).to_numpy()
        self._add_strings("definition", concepts["definition"])
        self._add_codes()
        self._add_names(concepts["id"])
        self._add_facts()
        self._add_groups()

    def _ids_with_rows(self, concepts: pl.DataFrame) -> pl.DataFrame:
        """Every id that leads to a concept, as code, kind and row."""
        known = concepts.select(code="id", kind=pl.lit(store.OWN_ID), row=pl.int_range(pl.len(), dtype=pl.Int32))
        waiting = pl.concat(
            [
                self.records["aliases"].select(code="alias", kind=pl.lit(store.ALIAS), target="id"),
                self.records["retired"].select(code="id", kind=pl.lit(store.RETIRED), target="replacement"),
            ]
        ).drop_nulls()
        while True:  # a replacement may be retired in its turn
            waiting = waiting.join(known, on="code", how="anti", maintain_order="left")
            found = waiting.join(known.select("row", target="code"), on="target", maintain_order="left")
            if found.is_empty():
                return known
            known = pl.concat([known, found.drop("target").unique("code", keep="first", maintain_order=True)])

    def _take(self, name: str) -> pl.DataFrame:
        table = self.records[name]
        self.records.tables.pop(name, None)
        return table

    def _with_row(self, table: pl.DataFrame, column: str, row: str) -> pl.DataFrame:
        ids, runs = run_numbers(table[column])
        known = self.codes.select("code", "row")
        rows = ids.to_frame("code").join(
            known if len(table) else known.clear(), on="code", how="left", maintain_order="left"
        )
        return table.with_columns(rows["row"].gather(runs).alias(row))

    def _resolved(self, name: str, target: str | None = None) -> pl.DataFrame:
        """The table with rows in place of its ids, in row order, without repeats."""
        return distinct(self._known(name, target)).sort("row", maintain_order=True)

    def _known(self, name: str, target: str | None = None) -> pl.DataFrame:
        """The table with rows in place of its ids, less what names an undeclared concept."""
        table = self._with_row(self._take(name), "id", "row").drop("id")
        if target:
            table = self._with_row(table, target, "target_row").drop(target)
        known = table.drop_nulls(["row", "target_row"] if target else "row")
        self.skipped[f"{name.replace('_', ' ')} with an undeclared concept"] += len(table) - len(known)
        return known

    def _add_hierarchy(self) -> "Array":
        """Renumber the concepts by depth, and return their old rows in the new order."""
        n_concepts = self.n_concepts
        links = self._with_row(self._with_row(self._take("parents"), "id", "row"), "parent", "parent_row")
        self._drop_links(
            links.filter(pl.col("row").is_not_null(), pl.col("parent_row").is_null()), "to an undeclared id"
        )
        links = distinct(links.drop_nulls(), "row", "parent_row")
        children, parents = links["row"].to_numpy(), links["parent_row"].to_numpy()
        depth = hierarchy.depths(children, parents, n_concepts)
        if not depth.all():
            closers = hierarchy.cycle_closers(children, parents, n_concepts)
            self._drop_links(links.filter(closers), "that close a cycle")
            children, parents = children[~closers], parents[~closers]
            depth = hierarchy.depths(children, parents, n_concepts)
        order = np.argsort(depth, kind="stable")
        new_row = np.argsort(order).astype(np.int32)
        self.codes = self.codes.with_columns(row=new_row[self.codes["row"].to_numpy()])
        children, parents, self.arrays["depth"] = new_row[children], new_row[parents], depth[order]
        above = hierarchy.linked(children, parents, n_concepts)
        ancestors, self.arrays["ancestor_steps"] = hierarchy.ancestor_lists(above, depth[order])
        self._add_sets("parent", above)
        self._add_sets("child", hierarchy.linked(parents, children, n_concepts))
        self._add_sets("ancestor", ancestors)
        self.arrays["n_descendants"] = np.bincount(ancestors.items, minlength=n_concepts).astype(np.int32)
        return order

    def _drop_links(self, links: pl.DataFrame, fault: str) -> None:
        if len(links):
            self.skipped[f"parent links {fault}"] += len(links)
            named = ", ".join(f"{a} is_a {b}" for a, b in links.select("id", "parent").head(N_LINKS_NAMED).rows())
            more = f" and {len(links) - N_LINKS_NAMED:,} more" if len(links) > N_LINKS_NAMED else ""
            warn(f"Left out parent links {fault}: {named}{more}.")

    def _add_codes(self) -> None:
        xrefs = self._known("xrefs").select(code="xref", kind=pl.lit(store.XREF), row="row")
        dead = self.records["retired"].select(code="id", kind=pl.lit(store.RETIRED), row=pl.lit(self.n_concepts))
        dead = dead.join(self.codes, on="code", how="anti", maintain_order="left")
        codes = distinct(pl.concat([self.codes, xrefs, dead]).drop_nulls(), "row", "code")
        codes = codes.sort("row", maintain_order=True)
        self._add_starts("code", codes["row"], self.n_concepts + 1)
        self._add_strings("code", codes["code"])
        self._add_labels("code_prefix", codes["code"].str.extract("^([^:]*):").fill_null(""))
        self.arrays["code_kind"] = codes["kind"].cast(pl.UInt8).to_numpy()
        local_parts = pl.col("code").str.split(":").list.last().str.to_uppercase()  # as store.local_part gives them
        slices = codes.select("code").iter_slices(STRINGS_AT_ONCE)
        hashes = np.concatenate([store.code_hashes(part.select(local_parts)["code"].to_list()) for part in slices])
        packed = np.sort(hashes.astype(np.uint64) << np.uint64(32) | np.arange(len(hashes), dtype=np.uint64))
        self.arrays["code_by_hash"] = packed.astype(np.int32)
        self.arrays["code_hash"] = (packed >> np.uint64(32)).astype(np.uint32)

    def _add_names(self, ids: pl.Series) -> None:
        kinds = pl.col("kind").cast(pl.Enum(NAME_KINDS)).to_physical().cast(pl.UInt8)
        names = self._known("names").with_columns(kinds, pl.col("name").str.strip_chars()).filter(pl.col("name") != "")
        # A concept with no name is labelled with its id.
        nameless = pl.DataFrame({"name": ids}).with_columns(
            kind=pl.lit(NAME_KINDS.index("related"), pl.UInt8), row=pl.int_range(pl.len(), dtype=pl.Int32)
        )
        names = pl.concat([names, nameless.filter(np.bincount(names["row"].to_numpy(), minlength=len(ids)) == 0)])
        place = names["row"].to_numpy().astype(np.int64) * len(NAME_KINDS) + names["kind"].to_numpy()
        names = distinct(names[np.argsort(place, kind="stable")], "row", "name")
        self._add_starts("name", names["row"], self.n_concepts)
        self._add_strings("name", names["name"])
        self.arrays["name_kind"] = names["kind"].to_numpy()

    def _add_facts(self) -> None:
        relations, parts = self._resolved("relations", "target"), self._resolved("definition_parts", "part")
        types, attributes = self._resolved("types"), self._resolved("attributes")
        for name, table in (("relation", relations), ("part", parts), ("type", types), ("attribute", attributes)):
            self._add_starts(name, table["row"], self.n_concepts)
        self._add_labels("relation", relations["relation"])
        self.arrays["relation_target"] = relations["target_row"].to_numpy()
        self.arrays["relation_group"] = relations["group"].fill_null(0).to_numpy()
        self.arrays["part"] = parts["target_row"].to_numpy()
        self._add_labels("type", types["type"])
        self._add_labels("attribute", attributes["key"])
        self._add_strings("attribute_value", attributes["value"])

    def _add_groups(self) -> None:
        groups = self.records["groups"].unique("group", keep="first", maintain_order=True).with_row_index("number")
        members = self._resolved("members").join(groups.select("group", "number"), on="group", maintain_order="left")
        members = members.sort("number", maintain_order=True)
        for column in ("group", "name", "algorithm"):
            self._add_strings(f"group_{column}", groups[column])
        self._add_starts("member", members["number"], len(groups))
        self.arrays["member"] = members["row"].to_numpy()
        self._add_labels("member_scope", members["scope"])
        self._add_labels("member_category", members["category"])

    def _add_sets(self, table: str, sets: Sets) -> None:
        self.arrays[f"{table}_starts"], self.arrays[table] = sets.starts.astype(np.int32), sets.items.astype(np.int32)

    def _add_starts(self, table: str, owners: pl.Series, n_owners: int) -> None:
        self.arrays[f"{table}_starts"] = starts_of(np.bincount(owners.to_numpy(), minlength=n_owners)).astype(np.int32)

    def _add_strings(self, column: str, strings: pl.Series) -> None:
        strings = strings.fill_null("")
        offsets = starts_of(strings.str.len_bytes().to_numpy())
        text = np.empty(offsets[-1], np.uint8)
        for first in range(0, len(strings), STRINGS_AT_ONCE):
            joined = strings.slice(first, STRINGS_AT_ONCE).str.join("").cast(pl.Binary).item()
            text[offsets[first] : offsets[first] + len(joined)] = np.frombuffer(joined, np.uint8)
        self.arrays[f"{column}_text"] = text
        self.arrays[f"{column}_offsets"] = offsets.astype(np.uint32) if len(text) < 2**32 else offsets

    def _add_labels(self, column: str, strings: pl.Series) -> None:
        """A column with few distinct values, as numbers into the Strings "<column>_label"."""
        strings = strings.fill_null("")
        labels = strings.unique().sort()
        self._add_strings(f"{column}_label", labels)
        self.arrays[column] = (
            strings.cast(pl.Enum(labels)).to_physical().to_numpy().astype(np.min_scalar_type(len(labels)))
        )
