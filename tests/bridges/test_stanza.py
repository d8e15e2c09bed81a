"""Against Stanza itself, with a tagger and a parser that learn a few sentences by heart."""

import json
import pickle

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_simtext import SimtextError

pytest.importorskip("stanza", reason="needs the stanza extra")

# Word, tag, head and label.
SENTENCES = [
    "acute ADJ 3 amod|muscle NOUN 3 compound|pain NOUN 0 root",
    "pain NOUN 0 root|galore ADV 1 advmod",
    "Aspirin NOUN 2 nsubj|eased VERB 0 root|the DET 5 det|muscle NOUN 5 compound|pain NOUN 2 obj|. PUNCT 2 punct",
]
TAGS = {"ADJ": "JJ", "NOUN": "NN", "ADV": "RB", "VERB": "VBD", "DET": "DT", "PUNCT": "."}
SETTINGS = (
    "--lang en --shorthand en_tiny --no_pretrain --no_char --hidden_dim 32 --deep_biaff_hidden_dim 32 --num_layers 1 "
    "--word_emb_dim 16 --tag_emb_dim 16 --dropout 0 --word_dropout 0 --lr 0.02 --max_steps 60 "
    "--optim adam --eval_interval 20 --augment_nopunct 0 --seed 1 --device cpu --save_name tiny.pt"
)


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    """A folder as stanza.download leaves it, with the package "tiny"."""
    from stanza.models import parser, tagger

    folder, lines = tmp_path_factory.mktemp("stanza"), []
    for sentence in SENTENCES * 8:  # a rarer word would get no vector
        for number, (word, tag, head, label) in enumerate(map(str.split, sentence.split("|")), 1):
            features = "Number=Sing" if tag == "NOUN" else "_"
            lines.append(f"{number}\t{word}\t{word}\t{tag}\t{TAGS[tag]}\t{features}\t{head}\t{label}\t_\t_")
        lines.append("")
    (data := folder / "train.conllu").write_text("\n".join(lines) + "\n")
    for name, trainer in (("pos", tagger), ("depparse", parser)):
        files = ["--train_file", data, "--eval_file", data, "--save_dir", folder / "en" / name]
        files += ["--output_file", folder / "parsed.conllu"]
        trainer.main([*SETTINGS.split(), *map(str, files)])
    package = {"tokenize": "tiny", "pos": "tiny", "lemma": "identity", "depparse": "tiny"}
    listed = {"packages": {"tiny": package}, **{name: {model: {}} for name, model in package.items()}}
    (folder / "resources.json").write_text(json.dumps({"en": listed}))
    return str(folder)


def pipeline(models, package="tiny"):
    nlp = spacy.blank("en")
    nlp.add_pipe("simtext_stanza", config={"package": package, "model_dir": models})
    return nlp


def parse(doc):
    return [(token.text, token.pos_, token.tag_, token.head.i, token.dep_) for token in doc]


def test_tags_and_dependencies_reach_the_doc_without_the_network(models, offline):
    doc = pipeline(models)("acute muscle pain")
    assert parse(doc) == [
        ("acute", "ADJ", "JJ", 2, "amod"),
        ("muscle", "NOUN", "NN", 2, "compound"),
        ("pain", "NOUN", "NN", 2, "ROOT"),
    ]
    assert (str(doc[2].morph), doc[2].lemma_) == ("Number=Sing", "pain")


def test_sentences_and_white_space_keep_their_places(models):
    text = "\nAspirin eased  the muscle pain.\n\nacute muscle pain"
    empty, blank, doc = pipeline(models).pipe(["", " \n", text])
    assert (len(empty), len(blank.spans["noun_phrases"]), doc.text) == (0, 0, text)
    assert [sentence.root.text for sentence in doc.sents] == ["eased", "pain"]
    assert [token.head.text for token in doc if token.is_space] == ["Aspirin", "eased", "."]
    assert [span.text for span in doc.spans["noun_phrases"]] == ["Aspirin", "muscle pain", "acute muscle pain"]


def test_a_text_without_punctuation_is_parsed_in_parts(models):
    assert [len(sentence) for sentence in pipeline(models)("muscle pain " * 200).sents] == [300, 100]


@pytest.mark.parametrize(("use_parser", "head"), [(True, "pain"), (False, "galore")])
def test_the_parse_decides_a_terms_head(models, use_parser, head):
    nlp = pipeline(models)
    nlp.add_pipe("simtext_term_parser", config={"use_parser": use_parser})
    assert nlp("pain galore")._.head.text == head


def test_workers_pickles_and_stored_docs_agree(models):
    nlp, texts = pipeline(models), ["acute muscle pain", "Aspirin eased the muscle pain."]
    expected = [parse(nlp(text)) for text in texts]
    assert list(map(parse, nlp.pipe(texts, n_process=2, batch_size=1))) == expected
    assert list(map(parse, pickle.loads(pickle.dumps(nlp)).pipe(texts))) == expected
    stored = DocBin().from_bytes(DocBin(docs=nlp.pipe(texts)).to_bytes())
    assert list(map(parse, stored.get_docs(nlp.vocab))) == expected


def test_missing_models_name_the_download(models, tmp_path, offline):
    for folder in (models, str(tmp_path)):
        with pytest.raises(SimtextError, match=r"stanza.download\('en', package='genia'"):
            pipeline(folder, "genia")("pain")


def test_the_config_relates_noun_phrases_to_a_list(models, assemble, tmp_path):
    (terms := tmp_path / "terms.txt").write_text("pain\nrash\n")
    nlp = assemble("stanza.cfg", "--paths.terms", terms, "--paths.stanza", models, "--vars.package", "tiny")
    relations = nlp("Aspirin eased the muscle pain.")._.term_relations
    assert [(found.source, found.kind, found.target) for found in relations] == [("muscle pain", "is_a", "pain")]
    assert any(requirement.startswith("spacy-simtext[stanza]>=") for requirement in nlp.meta["requirements"])
