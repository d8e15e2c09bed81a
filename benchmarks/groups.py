"""Clusters and queries beside all-MiniLM-L6-v2: accuracy, silence on unrelated lists, speed, and scale (on Linux).

python benchmarks/groups.py DATA_FOLDER [accuracy] [silence] [speed] [long] [scale] [--minilm]
"""

import argparse
import random
import resource
import time
import warnings
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import fmean

import numpy as np
from shared import cpu_seconds

from spacy_simtext import Ontology, SimtextWarning, TermList
from spacy_simtext.evaluation import groups as evaluation
from spacy_simtext.evaluation.groups import Reference
from spacy_simtext.evaluation.metrics import precision_recall_f1
from spacy_simtext.grouping import neighbours

N_SEEDS, SMALL_LIST, NCIT_TERMS, NCIT_BRANCHES = 5, 200, 6_000, 60
LONG_LIST = 25_000
TERMS_A_CLUSTER = 8839 / 300
PEER_CUTS = (1 / 8, 1 / 4, 1 / 3, 1 / 2, 1, 1.5, 2.3)  # about 1,800 clusters in all on the FDA terms
PEER_SHARES = np.arange(0.4, 0.85, 0.05)


def fda(data: Path) -> tuple[list[str], list[Reference]]:
    terms = (data / "groups/fda-terms.txt").read_text(encoding="utf-8").splitlines()
    return terms, evaluation.read_references(data / "groups/fda-groups.tsv")


def ctcae(data: Path) -> tuple[list[str], list[Reference]]:
    """Organ classes, without the "Other, specify" terms that repeat their names."""
    classes = evaluation.read_references(data / "groups/ctcae-v5.xlsx", group_column="MedDRA SOC", sheet="1")
    classes = [Reference(c.name, tuple(term for term in c.terms if "Other, specify" not in term)) for c in classes]
    return [term for c in classes for term in c.terms], [c for c in classes if len(c.terms) > N_SEEDS]


def ncit(data: Path) -> tuple[list[str], list[Reference]]:
    """A sample of names, and branches with 15 to 400 of them. NCIt only gives the answers."""
    source, draw = Ontology.load(data / "ontologies/ncit-disease.json.gz"), random.Random(0)
    concepts = sorted(source)
    names = {concept: source.label(concept) for concept in draw.sample(concepts, NCIT_TERMS)}
    under: dict[str, list[str]] = {}
    for concept, name in names.items():
        for ancestor in source.ancestors(concept):
            under.setdefault(ancestor, []).append(name)
    branches = draw.sample(sorted(top for top, members in under.items() if 15 <= len(members) <= 400), NCIT_BRANCHES)
    return list(names.values()), [Reference(source.label(top), tuple(dict.fromkeys(under[top]))) for top in branches]


def best_f1(references: list[Reference], clusters: list) -> str:
    matches = evaluation.best_clusters([reference.terms for reference in references], clusters)
    return f"{fmean(match[3] for match in matches):.3f} ({len(clusters):,})"


def accuracy(data: Path, with_minilm: bool) -> None:
    print("list | method | MAP | MAP, seeded | F1 proposed | exclusive F1 | overlapping F1 | dupuch F1")
    for load in (fda, ctcae, ncit):
        names, references = load(data)
        terms = TermList(names)
        n_groups = round(len(terms) / TERMS_A_CLUSTER)
        mean = evaluation.mean_score(list(evaluation.evaluate_groups(terms, references, [], n_seeds=N_SEEDS)))
        ranking = [mean.average_precision, mean.seeded_average_precision, mean.proposed_f1]
        clusterings = [terms.cluster(n_groups=n_groups), terms.cluster(), terms.cluster("dupuch")]
        clustering = [best_f1(references, [group.terms for group in groups]) for groups in clusterings]
        print(load.__name__, "simtext", *(f"{value:.3f}" for value in ranking), *clustering, sep=" | ", flush=True)
        if with_minilm:
            print(
                load.__name__,
                "MiniLM",
                *minilm_accuracy(np.array(terms.terms, object), references, n_groups),
                sep=" | ",
            )


def minilm_accuracy(terms: np.ndarray, references: list[Reference], n_groups: int) -> Iterator[str]:
    """The peer proposes the terms above a share of its top score, and gets the best share for each list."""
    from minilm import MiniLM
    from scipy.cluster import hierarchy

    model, plain, seeded, proposed = MiniLM(), [], [], []
    vectors = model.embed(list(terms))
    for reference, query in zip(references, model.embed([reference.name for reference in references]), strict=True):
        members, seeds, scores = set(reference.terms), evaluation.draw_seeds(reference, N_SEEDS), vectors @ query
        plain.append(evaluation.average_precision(terms[np.argsort(-scores)], members))
        ranked = terms[np.argsort(-vectors @ (query + model.embed(seeds).sum(axis=0)))]
        seeded.append(evaluation.average_precision([t for t in ranked if t not in seeds], members.difference(seeds)))
        above = [set(terms[scores >= share * scores.max()]) for share in PEER_SHARES]
        proposed.append([precision_recall_f1(len(found & members), len(found), len(members))[2] for found in above])
    yield from (f"{value:.3f}" for value in (fmean(plain), fmean(seeded), np.mean(proposed, axis=0).max()))
    tree = hierarchy.linkage(vectors, "average", "cosine")
    for cuts in ((1,), PEER_CUTS):
        labellings = [hierarchy.fcluster(tree, round(n_groups * cut), "maxclust") for cut in cuts]
        yield best_f1(references, [list(terms[labels == label]) for labels in labellings for label in set(labels)])


def silence(data: Path, with_minilm: bool) -> None:
    """On short lists without a query's terms, and then with five of them."""
    (names, references), draw, absent, present = fda(data), random.Random(0), [], []
    for reference in references:
        others = draw.sample(sorted(set(names).difference(reference.terms)), SMALL_LIST)
        members = evaluation.draw_seeds(reference, N_SEEDS)
        absent.append(sum(bool(found.scope) for found in TermList(others).expand(reference.name)))
        proposed = {found.term for found in TermList(others + members).expand(reference.name) if found.scope}
        present.append(precision_recall_f1(len(proposed.intersection(members)), len(proposed), len(members))[2])
    print(f"nothing proposed on {absent.count(0)} of {len(absent)} lists; {sum(absent)} terms proposed on the rest")
    print(f"F1 with five of the query's terms added: {fmean(present):.3f}")


def speed(data: Path, with_minilm: bool) -> None:
    names, references = fda(data)
    TermList(names[:50]).expand("Pain")  # loads the kernels
    for label, options in (("300 groups", {"n_groups": 300}), ("default", {})):
        print(f"cluster, {label}: {cpu_seconds(lambda options=options: TermList(names).cluster(**options), 2):.2f} s")
    if with_minilm:
        from minilm import MiniLM
        from sklearn.cluster import AgglomerativeClustering

        model, peer = MiniLM(), AgglomerativeClustering(300, metric="cosine", linkage="average")
        print(f"MiniLM and scikit-learn: {cpu_seconds(lambda: peer.fit(model.embed(names))):.2f} s")
    terms = TermList(names)
    first = cpu_seconds(lambda: terms.expand("Liver injury"))
    later = [cpu_seconds(lambda name=reference.name: terms.expand(name)) for reference in references]
    print(f"expand: first {first:.2f} s; later, median {np.median(later):.3f} s and slowest {max(later):.3f} s")


def ontology_names(n_terms: int) -> list[str]:
    ontology = Ontology.load()
    kinds = {"disease", "anatomy", "procedure", "chemical"}
    chosen = (concept for concept in ontology if kinds.intersection(ontology.semantic_types(concept)))
    names = sorted({name for concept in chosen for name in ontology.names(concept) if len(name) < 100})
    return random.Random(0).sample(names, n_terms)


def long(data: Path, with_minilm: bool) -> None:
    """The short cuts for long lists beside the exact way, on reference lists filled up with other names."""
    print("list | way | MAP | exclusive F1 | overlapping F1 | seconds to cluster")
    others, usual = ontology_names(LONG_LIST), neighbours.MAX_EXACT
    for load in (fda, ncit):
        names, references = load(data)
        for way, neighbours.MAX_EXACT in (("exact", LONG_LIST), ("short cuts", usual)):
            terms, start = TermList([*names, *others][:LONG_LIST]), time.process_time()
            overlapping, seconds = terms.cluster(), time.process_time() - start
            # The other names may well belong, so only the list's own count.
            own, precisions = set(names), []
            for reference in references:
                ranked = [found.term for found in terms.expand(reference.name) if found.term in own]
                precisions.append(evaluation.average_precision(ranked, set(reference.terms)))
            clusterings = terms.cluster(n_groups=round(len(terms) / TERMS_A_CLUSTER)), overlapping
            f1 = [best_f1(references, [[t for t in g.terms if t in own] for g in groups]) for groups in clusterings]
            print(load.__name__, way, f"{fmean(precisions):.3f}", *f1, f"{seconds:.0f}", sep=" | ", flush=True)


def _time_names(n_terms: int) -> str:
    terms = TermList(ontology_names(n_terms))
    first, later = (cpu_seconds(lambda name=name: terms.expand(name)) for name in ("Liver injury", "Hepatitis"))
    terms = TermList(terms.terms)
    clustering, peak = cpu_seconds(terms.cluster), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    return f"{n_terms:,} terms: expand {first:.1f} s, then {later:.2f} s; cluster {clustering:.0f} s; {peak:.2f} GB"


def scale(data: Path, with_minilm: bool) -> None:
    """Names from the bundled ontology, each size in a process of its own."""
    for n_terms in (25_000, 100_000):
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            print(pool.submit(_time_names, n_terms).result(), flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (accuracy, silence, speed, long, scale)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=["accuracy", "silence", "speed"])
    parser.add_argument("--minilm", action="store_true")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", SimtextWarning)
    for name in arguments.parts:
        parts[name](arguments.data, arguments.minilm)
