import os
import time

from spacy_simtext import Linker
from spacy_simtext.linking import lexicon


def test_a_new_index_of_names_removes_the_old_ones_of_its_own_ontology(chest, tmp_path, monkeypatch):
    monkeypatch.setenv("SIMTEXT_CACHE", str(tmp_path))
    long_ago = time.time() - 2 * lexicon.STALE_AFTER_SECONDS
    old, recent, others = f"{chest.fingerprint}-old", f"{chest.fingerprint}-recent", "other-old"
    for name, built in ((old, long_ago), (recent, time.time()), (others, long_ago)):
        (tmp_path / "lexicon" / name).mkdir(parents=True)
        os.utime(tmp_path / "lexicon" / name, (built, built))
    Linker(chest).link("asthma")
    left = {folder.name for folder in (tmp_path / "lexicon").iterdir()}
    assert left == {recent, others, f"{chest.fingerprint}-{lexicon.RULES_DIGEST}"}
