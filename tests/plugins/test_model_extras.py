"""What holds whether or not the libraries for models are installed. tests/bridges runs the libraries."""

import subprocess
import sys

import pytest
import spacy

from simtext_plugins import encoders
from spacy_simtext import Similarity, SimtextError, TermList, registry, text_measure


def test_a_missing_extra_names_its_command(monkeypatch, chest):
    encoders._load.cache_clear()
    for module in ("sentence_transformers", "stanza"):
        monkeypatch.setitem(sys.modules, module, None)
    for measure in ("embedding", "blend:owner/model"):
        with pytest.raises(SimtextError, match=r'pip install "spacy-simtext\[embeddings\]"'):
            Similarity(measure, chest).score("gout", "asthma")
    with pytest.raises(SimtextError, match=r'pip install "spacy-simtext\[stanza\]"'):
        spacy.blank("en").add_pipe("simtext_stanza")


@pytest.mark.parametrize("name", ["./gone/model", "gone", "models/mistyped", "/no/such", "C:\\models\\mine"])
def test_a_mistyped_folder_is_not_taken_for_a_hub_model(name, tmp_path, monkeypatch, chest):
    (tmp_path / "models").mkdir()
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SimtextError, match="no such folder"):
        Similarity(f"embedding:{name}", chest).score("gout", "asthma")


def test_a_share_is_checked(chest):
    with pytest.raises(SimtextError, match="from 0 to 1, and not 50"):
        Similarity("blend", chest, share=50).score("gout", "asthma")


def test_a_model_follows_a_colon_wherever_a_measure_is_named(monkeypatch, chest):
    monkeypatch.setattr(registry, "_measures", registry.measures())

    @text_measure("sharing", model_option="letter")
    def sharing(pairs, *, letter="?"):
        return pairs.each(lambda ours, theirs: letter in ours and letter in theirs)

    assert [Similarity(f"sharing:{letter}", chest).score("gout", "asthma") for letter in "tg"] == [1, 0]
    terms = TermList(["gout", "asthma", "pneumonia"], chest)
    plain, lifted = ({c.term: c.score for c in terms.expand("asthma", measure=f"sharing:{x}")} for x in "zt")
    assert lifted["gout"] > plain["gout"]
    with pytest.raises(SimtextError, match='"wup" takes no model'):
        Similarity("wup:x")
    with pytest.raises(SimtextError, match="needs a model after the colon"):
        Similarity("sharing:")


def test_listing_and_comparing_import_no_optional_library():
    script = """if True:
        import contextlib, sys
        from spacy_simtext.cli import main
        for arguments in (["measures"], ["compare", "gout", "podagra"]):
            with contextlib.suppress(SystemExit):
                main(arguments)
        optional = "dask matplotlib nltk owlready2 pandas scispacy sentence_transformers stanza torch transformers"
        print({"spacy", *optional.split()} & sys.modules.keys())
    """
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert "blend" in printed
    assert "podagra" in printed
    assert printed.splitlines()[-1] == "set()"
