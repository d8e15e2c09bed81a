"""The index beside stemmed bm25s and all-MiniLM-L6-v2: accuracy, speed, and a million abstracts (which needs Linux).

python benchmarks/search.py DATA_FOLDER [accuracy] [speed] [million] [--minilm]
"""

import argparse
import json
import random
import statistics
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import bm25s
import numpy as np
import Stemmer
from command_line import SIMTEXT, Cost, run
from minilm import MiniLM
from shared import abstracts, cpu_seconds

from spacy_simtext import Index, Ontology
from spacy_simtext.evaluation.beir import Collection, read_beir
from spacy_simtext.evaluation.retrieval import DEPTH, Run, mean_scores, score_run, search_collection

N_QUERIES, MINILM_SAMPLE, ROUNDS = 1_000, 100, 3
CAP = 1_000_000_000  # bytes of memory, fewer than a million abstracts have


class Bm25s:
    def __init__(self, texts: Sequence[str]) -> None:
        self._stemmer, self._model = Stemmer.Stemmer("english"), bm25s.BM25()
        self._model.index(self._tokens(texts), show_progress=False)

    def _tokens(self, texts: Sequence[str]) -> object:
        return bm25s.tokenize(texts, stopwords="en", stemmer=self._stemmer, show_progress=False)

    def search_many(self, queries: Sequence[str], k: int = 10) -> np.ndarray:
        return self._model.retrieve(self._tokens(queries), k=k, show_progress=False)[0]


def as_run(collection: Collection, positions: np.ndarray) -> Run:
    ids = list(collection.documents)
    return {query: [ids[at] for at in row] for query, row in zip(collection.queries, positions, strict=True)}


def accuracy(data: Path, with_minilm: bool) -> None:
    for folder in sorted((data / "retrieval").iterdir()):
        collection = read_beir(folder)
        texts, queries = list(collection.documents.values()), list(collection.queries.values())
        runs = {
            "simtext": search_collection(collection, Ontology.load()),
            "bm25s": as_run(collection, Bm25s(texts).search_many(queries, DEPTH)),
        }
        if with_minilm:
            model = MiniLM()
            runs["MiniLM"] = as_run(collection, np.argsort(-model.embed(queries) @ model.embed(texts).T)[:, :DEPTH])
        for name, ranked in runs.items():
            means = mean_scores(score_run(ranked, collection))
            print(f"{folder.name:16}{name:10}nDCG@10 {means.ndcg_10:.3f}  recall@100 {means.recall_100:.3f}")


def seconds_to_index(build: Callable, data: Path) -> float:
    texts = abstracts(data)
    build(texts[:50])  # loads the compiled kernels
    return cpu_seconds(lambda: build(texts))


def in_new_process(build: Callable, data: Path) -> float:
    """What is known of a word is remembered, so a second index in one process is built faster than the first."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(seconds_to_index, build, data).result()


def compare(task: str, n_items: int, ours: Callable, theirs: Callable, clock: Callable = cpu_seconds) -> float:
    rounds = [(clock(ours), clock(theirs)) for _ in range(ROUNDS)]
    our_rate, their_rate = (n_items / min(times) for times in zip(*rounds, strict=True))
    print(f"{task:28}simtext {our_rate:7,.0f}/s  bm25s {their_rate:7,.0f}/s  {our_rate / their_rate:.2f}x")
    return our_rate


def speed(data: Path) -> None:
    texts = abstracts(data)
    rate = compare("indexing", len(texts), Index.build, Bm25s, lambda build: in_new_process(build, data))
    model, sample = MiniLM(), random.Random(0).sample(texts, MINILM_SAMPLE)
    minilm_rate = MINILM_SAMPLE / cpu_seconds(lambda: model.embed(sample))
    print(f"{'':28}MiniLM {minilm_rate:.1f}/s on {MINILM_SAMPLE} abstracts  {rate / minilm_rate:.0f}x")

    index, peer, whole = Index.build(texts), Bm25s(texts), texts[:N_QUERIES]
    titles = [text.partition(". ")[0] for text in whole]
    compare("titles as queries", N_QUERIES, lambda: index.search_many(titles), lambda: peer.search_many(titles))
    compare("abstracts as queries", N_QUERIES, lambda: index.search_many(whole), lambda: peer.search_many(whole))
    compare(
        "titles, one call each",
        N_QUERIES,
        lambda: [index.search(title) for title in titles],
        lambda: [peer.search_many([title]) for title in titles],
    )


def write_generated(path: Path, texts: Sequence[str], n_abstracts: int) -> None:
    """Real sentences in new company, and an invented word each, so that the vocabulary grows as a real one does."""
    draw, sentences = random.Random(0), [sentence for text in texts for sentence in text.split(". ")]
    n_sentences = round(len(sentences) / len(texts))
    with path.open("w", encoding="utf-8") as file:
        for number in range(n_abstracts):
            title, *body = draw.choices(sentences, k=n_sentences)
            body.append("".join(draw.choices("abcdefghiklmnoprstuvy", k=9)))
            file.write(json.dumps({"id": number, "title": title, "abstract": ". ".join(body)}) + "\n")


def million(data: Path, n_abstracts: int = 1_000_000) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        corpus, folder = Path(scratch) / "corpus.jsonl", Path(scratch) / "index"
        write_generated(corpus, abstracts(data), n_abstracts)
        print(f"index {n_abstracts:,} abstracts ", run(*SIMTEXT, "index", corpus, "-o", folder, "--jobs", 1, cap=CAP))
        size = sum(file.stat().st_size for file in folder.rglob("*.npy"))
        print(f"corpus {corpus.stat().st_size / 1e9:.2f} GB, index {size / 1e9:.2f} GB")
        commands = {
            "search": ("search", folder, "aspirin after a heart attack"),
            "compare": ("compare", "heart attack", "acute myocardial infarction"),
        }
        rounds = [[run(*SIMTEXT, *command) for command in commands.values()] for _ in range(6)][1:]
        for name, costs in zip(commands, zip(*rounds, strict=True), strict=True):
            print(f"{name:10}", Cost(*map(statistics.median, zip(*costs, strict=True))))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=["accuracy", "speed"])
    parser.add_argument("--minilm", action="store_true", help="also MiniLM's accuracy, which is slow")
    arguments = parser.parse_args()
    if "accuracy" in arguments.parts:
        accuracy(arguments.data, arguments.minilm)
    if "speed" in arguments.parts:
        speed(arguments.data)
    if "million" in arguments.parts:
        million(arguments.data)
