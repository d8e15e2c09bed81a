"""Against sentence-transformers itself, with all-MiniLM-L6-v2, which the first run downloads."""

import json
import multiprocessing
import pickle
import random
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from simtext_plugins import encoders
from spacy_simtext import Index, Similarity, SimtextError, TermList
from spacy_simtext.cli import main

library = pytest.importorskip("sentence_transformers", reason="needs the embeddings extra")

HUB = "sentence-transformers/all-MiniLM-L6-v2"
EXAMPLES = Path(__file__).parents[2] / "examples"
RAISED = "Serum creatinine increased in elderly patients on lithium"
LOWERED = RAISED.replace("increased", "decreased")
PARAPHRASE = "Old people taking lithium showed worsening kidney function"
TEXTS = ["", " \n", "gout", "podagra \ud800", RAISED, LOWERED, PARAPHRASE]


@pytest.fixture(scope="module")
def reference():
    encoders.open_encoder(HUB)
    return library.SentenceTransformer(HUB, device="cpu", local_files_only=True)


@pytest.fixture(scope="module")
def folder(reference, tmp_path_factory):
    reference.save(saved := str(tmp_path_factory.mktemp("model")), create_model_card=False)
    return saved


@pytest.fixture
def unloaded(monkeypatch):
    monkeypatch.setattr(encoders, "DEFAULT_ENCODER", HUB)
    encoders._load.cache_clear()


def test_embedding_is_the_librarys_cosine(reference):
    first, second = reference.encode([RAISED, PARAPHRASE], normalize_embeddings=True)
    assert Similarity(f"embedding:{HUB}").score(RAISED, PARAPHRASE) == pytest.approx(first @ second, abs=1e-5)


def test_a_folder_and_a_downloaded_model_need_no_network(folder, unloaded, offline):
    named = [Similarity(f"embedding:{folder}"), Similarity("embedding", encoder=Path(folder))]
    named += [Similarity("embedding", encoder=HUB), Similarity("embedding")]
    assert np.ptp([similarity.score(RAISED, PARAPHRASE) for similarity in named]) < 1e-6


def test_loading_prints_nothing_and_leaves_others_their_progress_bars(folder, unloaded, capfd):
    from transformers.utils import logging

    logging.enable_progress_bar()
    encoders.open_encoder(folder)
    assert capfd.readouterr() == ("", "")
    assert logging.is_progress_bar_enabled()


def test_what_is_no_model_is_refused_offline(tmp_path, monkeypatch, unloaded, offline):
    with pytest.raises(SimtextError, match="did not load as a sentence-transformers model"):
        Similarity("embedding", encoder=tmp_path).score("a", "b")
    monkeypatch.setenv("SENTENCE_TRANSFORMERS_HOME", str(tmp_path))
    with pytest.raises(SimtextError, match=f"not on this machine.*embedding:{HUB}"):
        Similarity("blend").score("a", "b")


@pytest.mark.parametrize("measure", ["embedding", "blend"])
def test_what_holds_for_every_measure(measure, folder):
    similarity = pickle.loads(pickle.dumps(Similarity(f"{measure}:{folder}")))
    matrix = similarity.matrix(TEXTS)
    assert ((matrix >= 0) & (matrix <= 1)).all()
    assert matrix.diagonal().tolist() == [0, 0, 1, 1, 1, 1, 1]
    np.testing.assert_allclose(matrix, matrix.T, atol=1e-6)
    np.testing.assert_allclose(similarity.pairs(*zip(*product(TEXTS, TEXTS), strict=True)), matrix.ravel(), atol=1e-5)
    for first, second in product(TEXTS, TEXTS[4:]):
        # What the parts leave of the score would show as "overall".
        assert "overall" not in {match.relation for match in similarity.explain(first, second).matches}
    assert similarity.matrix(["gout"], []).shape == (1, 0)


def test_the_blend_trusts_hybrid_with_terms_and_opposites(folder):
    hybrid, model, blend = (Similarity(name).score for name in ("hybrid", f"embedding:{folder}", f"blend:{folder}"))
    assert blend("heart attack", "angina") == pytest.approx(hybrid("heart attack", "angina"))
    low, high = sorted(score(RAISED, PARAPHRASE) for score in (hybrid, model))
    assert low < blend(RAISED, PARAPHRASE) < high
    assert blend(RAISED, LOWERED) < 0.6 < 0.9 < model(RAISED, LOWERED)
    halves = Similarity("blend", encoder=folder, share=0.5).score("gout", "arthritis")
    assert halves == pytest.approx((hybrid("gout", "arthritis") + model("gout", "arthritis")) / 2)


def test_the_blend_spares_the_model_the_pairs_that_it_has_no_share_in(folder, monkeypatch):
    encoder, read = encoders.open_encoder(folder), []
    embed = encoder.embed
    monkeypatch.setattr(encoder, "embed", lambda texts: read.extend(texts) or embed(texts))
    Similarity(f"blend:{folder}").pairs(["gout", RAISED], ["podagra", "asthma"])
    assert set(read) - {""} == {RAISED, "asthma"}


def test_the_end_of_a_long_text_counts(folder):
    opening = "The committee met and approved the minutes. " * 40
    gout, asthma = (opening + f"The patient has {disease}. " * 40 for disease in ("gout", "asthma"))
    scores = Similarity(f"embedding:{folder}").matrix([gout, asthma], ["gout", "asthma"])
    assert (scores.diagonal() > scores[::-1].diagonal() + 0.1).all()


@pytest.mark.parametrize("seed", range(20))
def test_pieces_hold_the_whole_text_and_fit_the_window(seed, folder, reference):
    choose = random.Random(seed)
    words = choose.sample(["gout ", "thrombocytopenia ", "Done. ", "\n", "肝炎", "x-y,", "é", " " * 30, "1.5/"], 3)
    text = "".join(choose.choices(words, k=choose.randrange(200, 1500)))
    pieces = [piece.text for piece in encoders.open_encoder(folder).pieces(text)]
    assert "".join(pieces) == text
    assert max(map(len, reference.tokenizer(pieces)["input_ids"])) <= reference.max_seq_length


def test_batches_give_each_text_its_own_vector(folder, reference, monkeypatch, unloaded):
    monkeypatch.setattr(encoders, "TOKENS_AT_ONCE", 20)
    texts = [PARAPHRASE, "gout", RAISED, "acute renal failure", "gout", "fever " * 30]
    expected = reference.encode(texts, normalize_embeddings=True)
    np.testing.assert_allclose(encoders.open_encoder(folder).embed(texts), expected, atol=1e-5)


def test_pieces_end_with_sentences(folder):
    pieces = encoders.open_encoder(folder).pieces("The patient has had gout for years. " * 100)
    assert len(pieces) > 1
    assert all(piece.text.endswith("years. ") for piece in pieces)


def test_threads_and_forgetting_change_nothing(folder, monkeypatch, unloaded):
    monkeypatch.setattr(encoders, "MAX_REMEMBERED", 2)
    similarity = Similarity(f"embedding:{folder}")
    with ThreadPoolExecutor(4) as pool:
        rows = list(pool.map(lambda text: similarity.matrix([text], TEXTS)[0], TEXTS))
    np.testing.assert_allclose(rows, similarity.matrix(TEXTS), atol=1e-5)
    assert len(encoders.open_encoder(folder)._remembered) == 2


@pytest.mark.parametrize("measure", ["embedding", "blend"])
def test_the_commands_give_the_librarys_results(measure, folder, capsys):
    name, terms, corpus = f"{measure}:{folder}", EXAMPLES / "terms.txt", EXAMPLES / "collection" / "corpus.jsonl"

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([*map(str, arguments), "--measure", name, "--json"])
        assert not stop.value.code
        return [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    similarity, listed = Similarity(name), TermList.read(terms)
    first = run("score", EXAMPLES / "pairs.csv")[0]
    assert first["similarity"] == pytest.approx(similarity.score(first["text1"], first["text2"]), abs=1e-5)
    best = Index.read(corpus).search("heart attack", measure=similarity)[0]
    assert run("search", corpus, "heart attack")[0]["score"] == pytest.approx(
        similarity.score("heart attack", best.text)
    )
    groups = [group["terms"] for group in run("cluster", terms, "--n-groups", 3)]
    assert groups == [list(group.terms) for group in listed.cluster(n_groups=3, measure=name)]
    assert any({"Muscle pain", "Muscle ache"} <= set(group) for group in groups)
    scores = [row["score"] for row in run("expand", terms, "--name", "muscle soreness")]
    assert scores == pytest.approx([found.score for found in listed.expand("muscle soreness", measure=name)])
    assert scores != pytest.approx([found.score for found in listed.expand("muscle soreness")])


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_a_forked_worker_can_use_its_parents_model(folder):
    import torch

    similarity, n_threads = Similarity("embedding", encoder=folder), torch.get_num_threads()
    torch.set_num_threads(2)
    similarity.score("gout " * 99, "asthma")
    with multiprocessing.get_context("fork").Pool(1) as pool:
        score = pool.apply_async(similarity.score, ("fever " * 99, "rash")).get(timeout=60)
    torch.set_num_threads(n_threads)
    assert score == pytest.approx(similarity.score("fever " * 99, "rash"), abs=1e-5)


def test_the_config_names_its_model(folder, assemble):
    nlp = assemble("blend.cfg", "--vars.encoder", folder)
    expected = Similarity("blend", encoder=folder).score(RAISED, PARAPHRASE)
    assert nlp(RAISED).similarity(nlp(PARAPHRASE)) == pytest.approx(expected)
