import random
from functools import partial
from itertools import islice

import pytest

from spacy_simtext import Index
from spacy_simtext.search import hits, reasons
from spacy_simtext.search.hits import reasons_of

WORDS = "gout Podagra asthma wheezy chest lung diseases pneumonia illness rowers Rower winter of the".split()


def random_texts(n, seed):
    rng = random.Random(seed)
    return [" ".join(rng.choices(WORDS, k=rng.randrange(6))) for _ in range(n)]


@pytest.fixture
def index(airways):
    return Index.build(random_texts(40, 0), ontology=airways)


@pytest.mark.parametrize("k", [15, None])
@pytest.mark.parametrize(("run_bytes", "characters"), [(1, 1000), (20_000, 1), (20_000, 60), (10**9, 10**6)])
def test_reasons_do_not_depend_on_what_is_explained_with_them(index, monkeypatch, k, run_bytes, characters):
    found = [hit for own in index.search_many(random_texts(25, 1), k) for hit in own]
    expected = [hit.why for hit in found]
    assert {reason.kind for why in expected for reason in why} >= {"word", "synonym", "narrower"}
    monkeypatch.setattr(hits, "FIRST_RUN_BYTES", run_bytes)
    monkeypatch.setattr(hits, "RUN_BYTES", run_bytes)
    monkeypatch.setattr(reasons, "batches", partial(reasons.batches, characters=characters))
    assert list(reasons_of(found)) == expected


def test_queries_that_share_a_document_get_their_own_reasons(airways):
    index = Index.build(["Rowers with podagra, a rower with asthma"], ontology=airways)
    found = [own[0] for own in index.search_many(["lung disease", "asthma in a rower", "gout"])]
    assert [list(map(str, why)) for why in reasons_of(found)] == [
        ["lung disease > asthma"],
        ["asthma", "Rowers"],
        ["gout = podagra"],
    ]


def test_a_document_that_many_queries_find_is_read_once(index, monkeypatch):
    found = [hit for own in index.search_many(["gout"] * 20, 3) for hit in own]
    read, text = [], index.contents.text
    monkeypatch.setattr(index.contents, "text", lambda position: read.append(position) or text(position))
    assert len(list(reasons_of(found))) == 60
    assert read == [hit.position for hit in found[:3]]


def test_only_a_bounded_run_of_hits_is_read_ahead(index):
    found = iter(index.search("gout", 3) * 10_000)
    assert all(islice(reasons_of(found), 5))
    assert len(list(found)) > 25_000
    assert list(reasons_of([])) == []
