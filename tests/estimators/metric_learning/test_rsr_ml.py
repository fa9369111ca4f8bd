import numpy as np
import pytest
from planted import hidden_classes
from scipy.linalg import subspace_angles
from synthetic import wishart_classes

from eigenmetric import RSRML, pairwise_distances
from eigenmetric.estimators.metric_learning.rsr_ml import affinity_graph, objective

METRICS = ["stein", "affine-invariant"]


@pytest.mark.parametrize("metric", METRICS)
def test_the_gradient_matches_finite_differences_and_lies_on_the_grassmannian(metric):
    X, y = wishart_classes(6)
    graph = pairs, affinities = affinity_graph(X.reshape(len(X), -1), y, 3, 2)
    W, direction = np.random.default_rng(0).normal(size=(2, 5, 3))

    def plain(W):
        return pairwise_distances(W.T @ X @ W, metric=metric)[*pairs.T] ** 2 @ affinities

    value, gradient = objective(W, X, graph, metric)
    assert value == pytest.approx(plain(W))
    slope = (plain(W + 1e-6 * direction) - plain(W - 1e-6 * direction)) / 2e-6
    assert np.vdot(gradient, direction) == pytest.approx(slope, rel=1e-5)
    np.testing.assert_allclose(W.T @ gradient, 0, atol=1e-9)


def test_the_graph_joins_nearest_neighbours_once_and_bears_a_class_of_one():
    pairs, affinities = affinity_graph(
        np.array([[0.0], [1], [5], [7], [20]]), np.array([0, 0, 0, 1, 2]), 1, 1
    )
    found = dict(zip(map(tuple, pairs.tolist()), affinities, strict=True))
    assert found == {(0, 1): 1, (1, 2): 1, (0, 3): -1, (1, 3): -1, (2, 3): -1, (3, 4): -1}


@pytest.mark.parametrize("metric", METRICS)
def test_it_descends_to_the_planted_subspace(metric):
    X, y, directions = hidden_classes(90)
    model = RSRML(2, n_between=2, metric=metric).fit(X, y)
    W = model.components_
    assert subspace_angles(W, directions).max() < 0.1
    assert len(model.history_) > 1
    assert (np.diff(model.history_) < 0).all()
    np.testing.assert_allclose(W.T @ W, np.eye(2), atol=1e-12)
    np.testing.assert_allclose(model.transform(X), W.T @ X @ W, atol=1e-12)


def test_a_size_is_a_count_or_a_share_and_at_most_d():
    X, y = wishart_classes(4)
    assert [RSRML(size, n_between=2).fit_transform(X, y).shape[1] for size in (1, 1.0, 0.5)] == [1, 5, 3]
    with pytest.raises(ValueError, match=r"n_components=6 .*5"):
        RSRML(6).fit(X, y)
