"""What the sweep times: each feature through each interface, and its peer.

A door is a function from a Job to the work that is timed, or to the arguments of `simtext`.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any

import spacy_simtext as simtext

Work = Callable[[], object]
TERM_PIPES = ("simtext_inclusion", "simtext_variants", "simtext_synonyms")
QUERY = "Acute kidney injury"


@dataclass(frozen=True)
class Job:
    data: Path
    input: Path
    collection: Path  # abstracts to search, with their index beside them

    def rows(self) -> list[dict]:
        return list(map(json.loads, self.input.read_text("utf-8").splitlines()))

    def column(self, name: str = "text") -> list[str]:
        return [row[name] for row in self.rows()]

    def columns(self, *names: str) -> list[list[str]]:
        return list(map(self.column, names or ("text1", "text2")))

    @property
    def hpo(self) -> Path:
        return self.data / "ontologies" / "hp.obo.gz"

    @property
    def index(self) -> Path:
        return self.collection.with_suffix(".index")

    @property
    def output(self) -> Path:
        return self.input.with_suffix(".out")


@dataclass(frozen=True)
class Feature:
    """`sizes` are tiny, usual and ten times the work of that. A `slow_peer` is spared the last."""

    kind: str
    sizes: tuple[int, int, int]
    doors: dict[str, Callable[[Job], Work | tuple]]
    peer: dict[str, Callable[[Job], Work]] = field(default_factory=dict)
    slow_peer: bool = False


nlp, linker, similarity = (
    cache(lambda: simtext.load()),
    cache(lambda: simtext.Linker()),
    cache(lambda m="hybrid": simtext.Similarity(m)),
)
ontology = cache(lambda path: simtext.Ontology.load(path))


def each(function: Callable, *columns: list) -> Work:
    return lambda: sum(1 for _ in map(function, *columns))


def each_in_spacy(function: Callable, job: Job) -> Work:
    """From the texts, so linking counts."""
    pipe, (left, right) = nlp().pipe, job.columns()
    return lambda: sum(1 for _ in map(function, pipe(left), pipe(right)))


def link_many(job: Job) -> Work:
    texts = job.column()
    return lambda: sum(mention.end for mentions in linker().link_many(texts) for mention in mentions)


def link_in_spacy(job: Job) -> Work:
    texts, pipe = job.column(), nlp().pipe
    return lambda: sum(len(doc._.mentions) for doc in pipe(texts))


def relate_in_spacy(job: Job) -> Work:
    import spacy

    terms, related = job.column("term"), spacy.blank("en")

    def work() -> int:
        related.add_pipe("simtext_term_parser", config={"terms": terms})
        for name in TERM_PIPES:
            related.add_pipe(name)
        return sum(len(doc._.term_relations) for doc in related.pipe(terms))

    return work


def on_terms(method: Callable) -> Callable[[Job], Work]:
    return lambda job: partial(lambda terms: method(simtext.TermList(terms)), job.column("term"))


def id_sets(job: Job) -> tuple[list[list[str]], list[list[str]]]:
    ids = job.column("id1")
    sets = [ids[first : first + 20] for first in range(0, len(ids), 20)]
    return sets[:5], sets


@cache
def phrase_matcher() -> Any:
    import pipeline

    return pipeline.phrase_matcher()


@cache
def embed() -> Callable:
    from minilm import MiniLM

    return MiniLM().embed


def by_minilm(combine: Callable, *names: str) -> dict[str, Callable[[Job], Work]]:
    def door(job: Job) -> Work:
        model, columns = embed(), job.columns(*names)
        return lambda: combine(*map(model, columns))

    return {"MiniLM": door}


def agglomerate(vectors: Any) -> object:
    from sklearn.cluster import AgglomerativeClustering

    return AgglomerativeClustering(len(vectors) // 30 + 1, metric="cosine", linkage="average").fit(vectors)


def bm25s(texts: list[str]) -> Any:
    from search import Bm25s

    return Bm25s(texts)


@cache
def bm25s_of(collection: Path) -> Any:
    return bm25s(Job(collection, collection, collection).column())


@cache
def hpo3() -> Any:
    from concept_measures import Hpo3

    return Hpo3()


def parser(job: Job) -> Work:
    import spacy

    terms, model = job.column("term"), spacy.load("en_core_web_sm", enable=["tok2vec", "parser"])
    return lambda: sum(map(len, model.pipe(terms)))


def pronto(job: Job) -> Work:
    import pronto

    return partial(pronto.Ontology, str(job.input), import_depth=0, encoding="utf-8", threads=1)


FEATURES = {
    "link": Feature(
        "abstracts",
        (1, 2_000, 20_000),
        {"spaCy": link_in_spacy, "Python": link_many, "CLI": lambda job: ("link", "--input", job.input, "--jobs", 1)},
        {"PhraseMatcher": lambda job: partial(phrase_matcher(), job.column())},
    ),
    "link-singly": Feature(
        "sentences",
        (1, 1_000, 10_000),
        {
            "spaCy": lambda job: each(lambda text: nlp()(text)._.mentions, job.column()),
            "Python": lambda job: each(linker().link, job.column()),
        },
        {"PhraseMatcher": lambda job: each(phrase_matcher(), [[text] for text in job.column()])},
    ),
    "score": Feature(
        "pairs",
        (1, 1_000, 10_000),
        {
            "spaCy": partial(each_in_spacy, lambda one, other: one.similarity(other)),
            "Python": lambda job: partial(similarity().pairs, *job.columns()),
            "CLI": lambda job: ("score", job.input, "--jobs", 1),
        },
        by_minilm(lambda left, right: (left * right).sum(axis=1)),
        slow_peer=True,
    ),
    "matrix": Feature(
        "pairs",
        (2, 1_000, 3_162),
        {"Python": lambda job: partial(similarity().matrix, *job.columns())},
        by_minilm(lambda left, right: left @ right.T),
        slow_peer=True,
    ),
    "explain": Feature(
        "long_pair",
        (1, 30, 300),
        {
            "spaCy": partial(each_in_spacy, lambda one, other: one._.explain(other)),
            "Python": lambda job: each(similarity().explain, *job.columns()),
            "CLI": lambda job: ("compare", *job.rows()[0].values()),
        },
    ),
    "fit": Feature(
        "abstracts",
        (20, 2_000, 20_000),
        {
            "spaCy": lambda job: partial(nlp().get_pipe("simtext_similarity").fit, job.column()),
            "Python": lambda job: partial(similarity().fit, job.column()),
            "CLI": lambda job: ("compare", "gout", "asthma", "--fit", job.input),
        },
    ),
    "fit-lsa": Feature(
        "abstracts", (20, 2_000, 20_000), {"Python": lambda job: partial(similarity("lsa").fit, job.column())}
    ),
    "evaluate": Feature("pairs", (10, 1_000, 10_000), {"CLI": lambda job: ("evaluate", "pairs", job.input)}),
    "concept-pairs": Feature(
        "ids",
        (1, 100_000, 1_000_000),
        {
            "Python": lambda job: partial(ontology(job.hpo).similarities, *job.columns("id1", "id2"), "lin"),
            "CLI": lambda job: ("score", job.input, "--ids", "--ontology", job.hpo, "-m", "lin", "--jobs", 1),
        },
        {"hpo3": lambda job: partial(hpo3().pairs, *job.columns("id1", "id2"))},
    ),
    "concept-matrix": Feature(
        "ids",
        (2, 1_000, 3_162),
        {"Python": lambda job: partial(ontology(job.hpo).similarity_matrix, *job.columns("id1", "id2"), "lin")},
        {"hpo3": lambda job: partial(hpo3().matrix, *job.columns("id1", "id2"))},
    ),
    "concept-sets": Feature(
        "ids",
        (20, 10_000, 100_000),
        {"Python": lambda job: partial(ontology(job.hpo).set_similarity_matrix, *id_sets(job), "lin")},
        {"hpo3": lambda job: partial(hpo3().sets, *id_sets(job))},
    ),
    "index": Feature(
        "abstracts",
        (10, 10_000, 100_000),
        {
            "Python": lambda job: partial(simtext.Index.build, job.column()),
            "CLI": lambda job: ("index", job.input, "-o", job.output, "--jobs", 1),
        },
        {"bm25s": lambda job: partial(bm25s, job.column())},
    ),
    "search": Feature(
        "sentences",
        (1, 1_000, 10_000),
        {
            "Python": lambda job: partial(simtext.Index.load(job.index).search_many, job.column()),
            "CLI": lambda job: ("search", job.index, "--queries", job.input),
        },
        {"bm25s": lambda job: partial(bm25s_of(job.collection).search_many, job.column())},
    ),
    "search-singly": Feature(
        "sentences",
        (1, 1_000, 10_000),
        {"Python": lambda job: each(simtext.Index.load(job.index).search, job.column())},
        {"bm25s": lambda job: each(bm25s_of(job.collection).search_many, [[text] for text in job.column()])},
    ),
    "dedupe": Feature(
        "citations",
        (12, 5_000, 50_000),
        {"Python": lambda job: partial(simtext.find_duplicates, job.rows()), "CLI": lambda job: ("dedupe", job.input)},
    ),
    "relate": Feature(
        "terms",
        (10, 5_000, 50_000),
        {
            "spaCy": relate_in_spacy,
            "Python": on_terms(lambda terms: terms.relations()),
            "CLI": lambda job: ("relate", job.input),
        },
        {"spaCy's parser": parser},
    ),
    "cluster": Feature(
        "terms",
        (10, 5_000, 50_000),
        {"Python": on_terms(lambda terms: terms.cluster()), "CLI": lambda job: ("cluster", job.input)},
        by_minilm(agglomerate, "term"),
        slow_peer=True,
    ),
    "expand": Feature(
        "terms",
        (10, 5_000, 50_000),
        {
            "Python": on_terms(lambda terms: terms.expand(name=QUERY)),
            "CLI": lambda job: ("expand", job.input, "--name", QUERY),
        },
        by_minilm(lambda terms: (terms @ embed()([QUERY])[0]).argsort(), "term"),
        slow_peer=True,
    ),
    "ontology": Feature(
        "obo",
        (10, 5_000, 50_000),
        {
            "Python": lambda job: job.input.touch() or partial(simtext.Ontology.load, job.input),
            "CLI": lambda job: ("ontology", "build", job.input, "-o", job.output),
        },
        {"pronto": pronto},
    ),
}
