"""`embedding` and `blend` beside `hybrid`: rated pairs, reranking, grouping, and speed. It downloads the models named.

python benchmarks/embeddings.py DATA_FOLDER [pairs] [search] [groups] [speed] [--encoder MODEL ...] [--documents N]
"""

import argparse
import random
import warnings
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean

import numpy as np
from groups import TERMS_A_CLUSTER, best_f1, fda
from rated import RATED, rated_pairs
from scipy import stats
from shared import abstracts, cpu_seconds

from simtext_plugins.encoders import DEFAULT_ENCODER
from spacy_simtext import Ontology, Similarity, SimtextWarning, TermList
from spacy_simtext.evaluation.beir import Collection, read_beir
from spacy_simtext.evaluation.groups import average_precision
from spacy_simtext.evaluation.retrieval import score_run, search_collection

N_SENTENCES = 500


def pairs(data: Path, measures: list[str]) -> None:
    print(*RATED)
    sets = {name: rated_pairs(data, name) for name in RATED}
    for measure in measures:
        score = Similarity(measure).pairs
        print(*(f"{RATED[name](score(a, b), gold)[0]:.3f}" for name, (a, b, gold) in sets.items()), measure, flush=True)


def shrunk(collection: Collection, n_documents: int | None) -> Collection:
    """A seeded sample that takes the relevant documents first, with the queries that it can answer."""
    relevant = {id for grades in collection.judgements.values() for id, grade in grades.items() if grade > 0}
    shuffled = random.Random(0).sample(sorted(collection.documents), len(collection.documents))
    kept = set(sorted(shuffled, key=lambda id: id not in relevant)[:n_documents])
    judgements = {
        query: {id: grade for id, grade in grades.items() if id in kept}
        for query, grades in collection.judgements.items()
    }
    documents = {id: text for id, text in collection.documents.items() if id in kept}
    answerable = [query for query, grades in judgements.items() if any(grades.values())]
    return replace(collection, documents=documents, judgements=judgements).with_queries(answerable)


def search(data: Path, measures: list[str], *, n_documents: int | None) -> None:
    """nDCG@10 after reranking the best 100 hits. Each gain over the first measure has its standard error."""
    for folder in sorted((data / "retrieval").iterdir()):
        collection, baseline = shrunk(read_beir(folder), n_documents), None
        print(f"{folder.name}: {len(collection.documents):,} documents, {len(collection.queries):,} queries")
        for measure in (*measures, None):
            run = search_collection(collection, Ontology.load(), measure=measure and Similarity(measure))
            ndcg = np.array([scores.ndcg_10 for scores in score_run(run, collection).values()])
            baseline = ndcg if baseline is None else baseline
            gain = f"{np.mean(ndcg - baseline):+.3f} ± {stats.sem(ndcg - baseline):.3f}"
            print(f"{ndcg.mean():.3f} ({gain})", measure or "no reranking", flush=True)


def groups(data: Path, measures: list[str]) -> None:
    """The FDA queries: MAP of `expand` from the name, and the best F1 of 300 exclusive clusters."""
    warnings.simplefilter("ignore", SimtextWarning)
    names, references = fda(data)
    terms = TermList(names)
    for measure in (None, *measures):
        precisions = (
            average_precision([found.term for found in terms.expand(group.name, measure=measure)], set(group.terms))
            for group in references
        )
        clusters = terms.cluster(n_groups=round(len(terms) / TERMS_A_CLUSTER), measure=measure)
        f1 = best_f1(references, [group.terms for group in clusters])
        print(f"MAP {fmean(precisions):.3f}  F1 {f1}", measure or "no measure", flush=True)


def speed(data: Path, measures: list[str]) -> None:
    """Each measure gets sentences of its own, since vectors are remembered."""
    sentences = [s for text in abstracts(data) for s in text.split(". ") if len(s.split()) >= 8]
    for seed, measure in enumerate(measures):
        drawn, similarity = random.Random(seed).sample(sentences, 2 * N_SENTENCES), Similarity(measure)
        similarity.score("No breast or ovarian cancer (OC).", "Gout after aspirin.")
        seconds = cpu_seconds(lambda: similarity.pairs(drawn[::2], drawn[1::2]))  # noqa: B023
        print(f"{N_SENTENCES / seconds:,.0f} pairs of sentences a second", measure, flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=["pairs", "search", "groups", "speed"])
    parser.add_argument("--encoder", action="append")
    parser.add_argument("--documents", type=int, help="to search among, in each collection")
    given = parser.parse_args()
    named = [f"{kind}:{model}" for model in given.encoder or [DEFAULT_ENCODER] for kind in ("embedding", "blend")]
    parts = {"pairs": pairs, "search": partial(search, n_documents=given.documents), "groups": groups, "speed": speed}
    for name in given.parts:
        parts[name](given.data, ["hybrid", *named])
