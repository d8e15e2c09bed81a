"""The linker's accuracy, and its speed beside spaCy's PhraseMatcher.

python benchmarks/linking.py DATA_FOLDER [accuracy] [phenotypes] [speed]
"""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from pipeline import phrase_matcher
from shared import abstracts, cpu_seconds

from spacy_simtext import Linker, Ontology
from spacy_simtext.evaluation.metrics import precision_recall_f1
from spacy_simtext.evaluation.pubtator import Abstract, read_pubtator

PHENOTYPES = "HP:0000118"


def report(name: str, found: Iterable[set[str]], gold: Iterable[set[str]]) -> None:
    counts = [(len(ours & theirs), len(ours), len(theirs)) for ours, theirs in zip(found, gold, strict=True)]
    print(
        f"{name:52}", "P {:.3f}  R {:.3f}  F1 {:.3f}".format(*precision_recall_f1(*map(sum, zip(*counts, strict=True))))
    )


def linked(linker: Linker, corpus: Sequence[Abstract]) -> list[set[str]]:
    return [{mention.concept for mention in mentions} for mentions in linker.link_many(a.text for a in corpus)]


def accuracy(data: Path) -> None:
    """Only MeSH ids count, on both sides. A gold id that MeSH has since retired counts as missed."""
    ontology = Ontology.load()
    for file, kinds in (
        ("bc5cdr-dev", ("disease", "chemical")),
        ("bc5cdr-train", ("disease", "chemical")),
        ("ncbi-disease-dev", ("disease",)),
    ):
        corpus = read_pubtator(data / "linking" / f"{file}.pubtator")
        for setting, linker in (("default", Linker()), ("sources=MESH", Linker(sources=["MESH"]))):
            concepts = linked(linker, corpus)
            for kind in kinds:
                found = [
                    {c for c in ids if c.startswith("MESH:") and kind in ontology.semantic_types(c)} for ids in concepts
                ]
                wanted = [[m for m in a.mentions if len(kinds) == 1 or m.type.lower() == kind] for a in corpus]
                gold = [
                    {f"MESH:{code}" for m in mentions for code in m.codes if ":" not in code} for mentions in wanted
                ]
                report(f"{file} {kind}, {setting}", found, gold)


def phenotypes(data: Path) -> None:
    source = data / "ontologies" / "hp.obo.gz"
    ontology, corpus = Ontology.load(source), read_pubtator(data / "linking" / "gsc-plus-dev.pubtator")
    gold = [{ontology.resolve(code) for mention in a.mentions for code in mention.codes} for a in corpus]
    for nested in (False, True):
        report(f"GSC+ dev, nested={nested}", linked(Linker(ontology, under=[PHENOTYPES], nested=nested), corpus), gold)


def speed(data: Path) -> None:
    """Both meet the abstracts for the first time, and both have their results read."""
    texts, linker, peer = abstracts(data), Linker(), phrase_matcher()
    linker.link("No breast or ovarian cancer (OC) after aspirin.")
    ours = cpu_seconds(lambda: sum(m.end - m.start + len(m.concept) for ms in linker.link_many(texts) for m in ms))
    theirs, singly = cpu_seconds(lambda: peer(texts)), cpu_seconds(lambda: sum(len(linker.link(t)) for t in texts))
    for name, seconds in (("PhraseMatcher", theirs), ("link_many", ours), ("link in a loop", singly)):
        print(f"{name:16}{len(texts) / seconds:8,.0f} abstracts/s {theirs / seconds:5.1f}x")
    joined = " ".join(texts)[:10_000_000]
    print(f"one text of {len(joined):,} characters: {cpu_seconds(lambda: linker.link(joined)):.1f} s")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (accuracy, phenotypes, speed)}
    for name in sys.argv[2:] or parts:
        parts[name](Path(sys.argv[1]))
