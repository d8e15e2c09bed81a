import multiprocessing
import pickle
import shutil
import warnings

import pytest
import spacy
from spacy.tokens import Doc, DocBin

import spacy_simtext
from spacy_simtext import SimtextError

TEXTS = ["No gout.", "Asthma.", "", "Heart failure (HF), then HF"]


@pytest.fixture
def nlp(toy):
    return spacy_simtext.load(toy, measure="wup")


def through_docbin(docs, *, store_user_data=True):
    data = DocBin(docs=docs, store_user_data=store_user_data).to_bytes()
    return list(DocBin().from_bytes(data).get_docs(spacy.blank("en").vocab))


def scores(docs):
    return [docs[0].similarity(docs[1]), docs[0][:2].similarity(docs[3]), docs[0][1].similarity(docs[1][0])]


@pytest.mark.parametrize("method", sorted({"fork", "spawn"}.intersection(multiprocessing.get_all_start_methods())))
def test_worker_processes(python, toy, method):
    script = f"""
        import multiprocessing, spacy, spacy_simtext, warnings

        warnings.simplefilter("error", UserWarning)

        def read(docs):
            scores = [docs[0].similarity(docs[1]), docs[0][:2].similarity(docs[3]), docs[0][1].similarity(docs[1][0])]
            return [doc._.mentions for doc in docs], docs[3][:2].as_doc()._.concepts, scores

        if __name__ == "__main__":
            multiprocessing.set_start_method({method!r})
            texts, nlp, borrower = {TEXTS!r}, spacy_simtext.load({toy!r}, measure="wup"), spacy.blank("en")
            nlp.get_pipe("simtext_similarity").fit(texts)
            for name in nlp.pipe_names:
                borrower.add_pipe(name, source=nlp)
            expected = read([nlp(text) for text in texts])
            assert expected[0][0][0].negated and all(expected[2])
            print(read(list(nlp.pipe(texts, n_process=2, batch_size=1))) == expected)
            print(read([doc for doc, _ in borrower.pipe(zip(texts, texts), as_tuples=True, n_process=2)]) == expected)
    """
    assert python(script) == "True\nTrue"


@pytest.mark.parametrize("store_user_data", [True, False])
def test_docbin(nlp, store_user_data):
    docs = list(nlp.pipe(TEXTS))
    stored = through_docbin(docs, store_user_data=store_user_data)
    assert [doc._.mentions for doc in stored] == [doc._.mentions for doc in docs]
    assert stored[0]._.similarity(stored[1]) == docs[0].similarity(docs[1])
    assert scores(spacy_simtext.attach(iter(stored), nlp)) == scores(docs)


def test_attach_links_docs_that_never_were(nlp):
    doc = spacy_simtext.attach(nlp.make_doc("gout"), nlp)
    assert (doc._.concepts, doc.similarity("podagra")) == (("T:5",), nlp("gout").similarity("podagra"))
    with pytest.raises(SimtextError, match="no simtext component"):
        spacy_simtext.attach(doc, spacy.blank("en"))


def test_a_stored_doc_keeps_its_measure(toy):
    first, second = through_docbin(spacy_simtext.load(toy, measure="path").pipe(["gout", "asthma"]))
    assert first._.similarity(second) == pytest.approx(1 / 3)


def test_pickled_and_copied_docs(nlp):
    docs = list(nlp.pipe(TEXTS))
    assert scores(pickle.loads(pickle.dumps(docs))) == scores([doc.copy() for doc in docs]) == scores(docs)
    assert len(pickle.dumps(docs[0].user_span_hooks)) < 1000


def test_joined_docs(toy):
    nlp = spacy_simtext.load(toy, under=["T:5", "T:3"], measure="wup")
    with warnings.catch_warnings(action="error"):
        joined = Doc.from_docs(list(nlp.pipe(["Heart failure (HF).", "No asthma, gout or HF."])))
    whole = nlp(joined.text)
    assert joined._.mentions == whole._.mentions
    assert [mention.concept for mention in joined._.mentions] == ["T:3", "T:3", "T:5", "T:3"]
    assert (
        joined._.similarity("gout") == spacy_simtext.attach(joined, nlp).similarity("gout") == whole.similarity("gout")
    )
    assert len(nlp(joined).user_data) == len(whole.user_data)


def test_docs_joined_from_different_linkers_are_refused(nlp, toy):
    other = spacy_simtext.load(toy, under=["T:5"])
    joined = Doc.from_docs([nlp("gout"), other(nlp.make_doc("asthma"))])
    with pytest.raises(SimtextError, match="linked in different ways"):
        _ = joined._.mentions
    assert nlp(joined)._.concepts == ("T:5", "T:6")


@pytest.mark.parametrize("copy_user_data", [True, False])
def test_a_span_as_a_doc(nlp, copy_user_data):
    part = nlp("Asthma and then gout")[2:].as_doc(copy_user_data=copy_user_data)
    assert part._.mentions == nlp("then gout")._.mentions
    assert part.similarity("podagra") == nlp("then gout").similarity("podagra")


def test_a_changed_ontology_links_again_and_a_missing_one_is_named(tmp_path, make_toy, forget_ontologies):
    path = make_toy(tmp_path / "mine", {"A:1": (["Gout"], None, None)})
    docs = [spacy_simtext.load(path)("gout and asthma")]
    make_toy(tmp_path / "mine", {"A:1": (["Gout"], None, None), "A:2": (["Asthma"], None, None)})
    assert through_docbin(docs)[0]._.concepts == ("A:1",)
    forget_ontologies()
    assert through_docbin(docs)[0]._.concepts == ("A:1", "A:2")
    forget_ontologies()
    shutil.move(path, tmp_path / "elsewhere")
    with pytest.raises(SimtextError, match='needs the ontology "mine"'):
        through_docbin(docs)[0]._.similarity("gout")


def test_an_upgrade_of_the_bundled_ontology_leaves_stored_mentions_as_they_are():
    nlp = spacy_simtext.load()
    doc = nlp("gout and asthma")
    record = doc.user_data["._.", "simtext.linker.simtext_linker", 0, None]
    record["ontology"] = record["ontology"] | {"fingerprint": "earlier"}
    record["mentions"] = {field: column[:1] for field, column in record["mentions"].items()}
    (stored,) = through_docbin([doc])
    assert [mention.label for mention in stored._.mentions] == ["Gout"]
    assert [mention.label for mention in nlp(stored)._.mentions] == ["Gout", "Asthma"]


def test_a_newer_format_is_refused(nlp):
    (doc,) = through_docbin([nlp("gout")])
    doc.user_data["._.", "simtext.linker.simtext_linker", 0, None]["version"] += 1
    with pytest.raises(SimtextError, match="newer release"):
        _ = doc._.mentions
