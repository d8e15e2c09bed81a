import numpy as np
import pytest
from scipy import sparse
from scipy.cluster import hierarchy

from spacy_simtext.grouping import neighbours
from spacy_simtext.grouping.neighbours import nearest_neighbours, unit
from spacy_simtext.grouping.tree import average_linkage


def vectors(seed, n):
    return unit(np.random.default_rng(seed).normal(size=(n, 8)))


@pytest.mark.parametrize(("seed", "n"), list(enumerate([0, 1, 2, 16, 17, 90])))
def test_neighbours_are_those_of_a_plain_sort(seed, n, monkeypatch):
    monkeypatch.setattr(neighbours, "TILE", 16)
    points, expected = vectors(seed, n), np.zeros((n, n))
    for row in range(n):
        cosines = {other: points[row] @ points[other] for other in range(n) if other != row}
        for other in sorted(cosines, key=cosines.get, reverse=True)[:5]:
            expected[row, other] = max(cosines[other] - 0.3, 0)
    assert nearest_neighbours(points, 5, 0.3).toarray() == pytest.approx(expected, abs=1e-5)


def test_tied_neighbours_are_counted_once():
    graph = nearest_neighbours(np.ones((6, 1), np.float32), 3, 0.0).toarray()
    assert graph.sum(axis=1).tolist() == [3] * 6
    assert graph.max() == 1 and not graph.diagonal().any()


@pytest.mark.parametrize("seed", range(5))
def test_the_tree_is_scipys(seed):
    points = vectors(seed, 120)
    points[100:] = points[:20]
    tree, expected = average_linkage(points), hierarchy.linkage(points, "average", "cosine")
    assert tree.distances == pytest.approx(expected[:, 2], abs=1e-5)
    for n_groups in (1, 2, 7, 60):
        labels = hierarchy.fcluster(expected, n_groups, "maxclust")
        assert {frozenset(group) for group in tree.cut(n_groups)} == {
            frozenset(np.flatnonzero(labels == label)) for label in labels
        }


@pytest.mark.parametrize("points", [np.eye(1), np.eye(2), np.eye(9), np.zeros((9, 3))])
def test_ties_still_cut_into_any_number_of_groups(points):
    tree = average_linkage(points.astype(np.float32))
    for n_groups in range(1, len(points) + 2):
        groups = tree.cut(n_groups)
        assert len(groups) == min(n_groups, len(points))
        assert sorted(np.concatenate(groups)) == list(range(len(points)))


def blobs(n):
    draw = np.random.default_rng(0)
    return unit(draw.normal(size=(40, 16))[np.arange(n) % 40] + 0.3 * draw.normal(size=(n, 16)))


def test_a_long_list_finds_nearly_all_neighbours_whatever_its_order(monkeypatch):
    points, order = blobs(1200), np.random.default_rng(1).permutation(1200)
    exact = nearest_neighbours(points, 10, 0.2).toarray()
    monkeypatch.setattr(neighbours, "MAX_EXACT", 100)
    monkeypatch.setattr(neighbours, "N_PROBES", 3)
    found = nearest_neighbours(points, 10, 0.2).toarray()
    assert found[found > 0] == pytest.approx((points @ points.T - 0.2)[found > 0], abs=1e-5)
    assert (found > 0).sum(axis=1).tolist() == [10] * 1200
    assert (found[exact > 0] > 0).mean() > 0.98
    assert np.allclose(nearest_neighbours(points[order], 10, 0.2).toarray(), found[order][:, order], atol=1e-5)


def test_a_long_list_is_not_compared_all_against_all():
    for n, most in ((2_500, 0.45), (40_000, 0.12)):
        assert sum(len(rows) * len(columns) for rows, columns in neighbours._close_tiles(blobs(n))) < most * n * n


@pytest.mark.parametrize("graph", [np.ones((120, 120)), np.eye(120)], ids=["all neighbours", "none"])
def test_a_long_lists_tree_is_exact_where_the_graph_hides_nothing(graph, monkeypatch):
    points = vectors(0, 120)
    points[100:] = points[:20]
    exact = average_linkage(points)
    monkeypatch.setattr(neighbours, "MAX_EXACT", 10)
    tree = average_linkage(points, sparse.csr_array(graph))
    assert tree.distances == pytest.approx(exact.distances, abs=1e-5)
    assert set(map(frozenset, tree.cut(30))) == set(map(frozenset, exact.cut(30)))


def test_a_long_lists_groups_first_join_their_neighbours(monkeypatch):
    monkeypatch.setattr(neighbours, "MAX_EXACT", 2)
    points = unit(np.array([[1, 0], [1, 0.1], [1, 1], [0.1, 1]]))
    graph = sparse.csr_array(np.eye(4)[[2, 3, 0, 1]])
    assert set(map(frozenset, average_linkage(points, graph).joins[:2].tolist())) == {
        frozenset({0, 2}),
        frozenset({1, 3}),
    }
