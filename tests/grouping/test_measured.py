import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from spacy_simtext import Similarity, SimtextError, TermList, registry, text_measure


@pytest.fixture(autouse=True)
def plugins(monkeypatch):
    monkeypatch.setattr(registry, "_measures", registry.measures())
    text_measure("clueless")(lambda pairs: np.zeros(pairs.shape))
    text_measure("initial")(lambda pairs: pairs.each(lambda ours, theirs: ours[0] == theirs[0]))


def sets(groups):
    return {frozenset(group.terms) for group in groups}


def test_the_lists_own_similarity_decides_what_a_text_measure_leaves_open(events):
    assert sets(events.cluster(n_groups=12, measure="clueless")) == sets(events.cluster(n_groups=12))


def test_a_text_measure_that_is_sure_has_its_way():
    groups = TermList(["nausea", "vomiting", "neck pain", "vertebral pain"]).cluster(n_groups=2, measure="initial")
    assert sets(groups) == {frozenset({"nausea", "neck pain"}), frozenset({"vomiting", "vertebral pain"})}


def test_with_the_whole_share_a_text_measure_stands_alone(events):
    distances = squareform(1 - Similarity().matrix(events.terms), checks=False)
    labels = hierarchy.cut_tree(hierarchy.linkage(distances, "average"), 12).ravel()
    expected = {frozenset(np.array(events.terms)[labels == label].tolist()) for label in range(12)}
    assert sets(events.cluster(n_groups=12, measure="hybrid", measure_share=1)) == expected
    with pytest.raises(SimtextError, match="from 0 to 1, not 50"):
        events.cluster(n_groups=12, measure="hybrid", measure_share=50)
