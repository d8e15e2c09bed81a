"""Time the spaCy components beside their peers, in CPU time on one core.

python benchmarks/pipeline.py DATA_FOLDER [pipe] [similarity] [startup]
"""

import csv
import multiprocessing
import resource
import statistics
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import spacy
from command_line import Cost, run
from shared import abstracts, cpu_seconds
from spacy.matcher import PhraseMatcher

import spacy_simtext
from spacy_simtext.pipeline.tokenizing import enlarge_cache

ROUNDS = 3

Work = Callable[[list[str]], int]


def phrase_matcher(*, large_cache: bool = False) -> Work:
    """spaCy's tokenizer and a PhraseMatcher of the MeSH descriptors' names, set up as spaCy's manual shows."""
    nlp, ontology = spacy.blank("en"), spacy_simtext.Ontology.load()
    if large_cache:
        enlarge_cache(nlp.tokenizer)
    matcher = PhraseMatcher(nlp.vocab, attr="LOWER")
    for concept in ontology:
        if concept.startswith("MESH:D"):
            matcher.add(concept, list(nlp.tokenizer.pipe(ontology.names(concept))))
    return lambda texts: sum(len(matcher(doc)) for doc in nlp.pipe(texts))


def tokenizer_alone() -> Work:
    nlp = spacy.blank("en")
    return lambda texts: sum(map(len, nlp.pipe(texts)))


def both_components() -> Work:
    nlp = spacy_simtext.load()
    return lambda texts: sum(len(doc._.mentions) for doc in nlp.pipe(texts))


def time_pipe(make: Callable[[], Work], data: Path) -> tuple[float, float]:
    """Abstracts a second, and the peak megabytes of the process."""
    texts = abstracts(data)
    work = make()
    work(["No breast or ovarian cancer (OC)."])
    return len(texts) / cpu_seconds(lambda: work(texts)), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def pipe(data: Path) -> None:
    """Each run has a new process, so that no word has been seen before."""
    contenders = {
        "tokenizer + PhraseMatcher": phrase_matcher,
        "the same, with our tokenizer cache": partial(phrase_matcher, large_cache=True),
        "tokenizer alone": tokenizer_alone,
        "nlp.pipe, both components": both_components,
    }
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        rounds = [[pool.submit(time_pipe, make, data).result() for make in contenders.values()] for _ in range(ROUNDS)]
    for name, results in zip(contenders, zip(*rounds, strict=True), strict=True):
        speed, megabytes = map(statistics.median, zip(*results, strict=True))
        print(f"{name:40}{speed:8,.0f} abstracts/s {megabytes:6.0f} MB")


def microseconds_each(function: Callable[..., Any], arguments: list[tuple[Any, ...]]) -> float:
    return cpu_seconds(lambda: [function(*given) for given in arguments]) / len(arguments) * 1e6


def similarity(data: Path) -> None:
    """The first pass meets each word and concept for the first time."""
    from minilm import MiniLM

    with (data / "pairs" / "biosses.tsv").open(encoding="utf-8") as file:
        pairs = [(row["text1"], row["text2"]) for row in csv.DictReader(file, delimiter="\t")]
    nlp, embed = spacy_simtext.load(), MiniLM().embed
    nlp("No heart attack").similarity(nlp("gout increased"))
    embed(["heart attack"])
    docs = [(nlp(first), nlp(second)) for first, second in pairs]
    calls = {
        "MiniLM, one sentence": (embed, [([first],) for first, _ in pairs]),
        "doc.similarity": (spacy.tokens.Doc.similarity, docs),
        "nlp(sentence)": (nlp, [(first,) for first, _ in pairs]),
    }
    rounds = [[microseconds_each(*call) for call in calls.values()] for _ in range(8)]
    for name, (first, *later) in zip(calls, zip(*rounds, strict=True), strict=True):
        print(f"{name:40}{statistics.median(later):8,.0f} µs, first pass {first:,.0f}")


def startup(_: Path) -> None:
    scripts = {
        "spacy.blank": "import spacy; spacy.blank('en')('gout')",
        "load and one similarity": "import spacy_simtext as s; n = s.load(); n('gout').similarity(n('asthma'))",
    }
    rounds = [[run("-c", script) for script in scripts.values()] for _ in range(ROUNDS + 1)][1:]
    for name, costs in zip(scripts, zip(*rounds, strict=True), strict=True):
        print(f"{name:40}", Cost(*map(statistics.median, zip(*costs, strict=True))))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (startup, pipe, similarity)}  # a child inherits our peak memory
    for name in sys.argv[2:] or parts:
        parts[name](Path(sys.argv[1]))
