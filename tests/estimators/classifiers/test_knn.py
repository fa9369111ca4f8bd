import numpy as np
import pytest
from scipy.linalg import logm
from sklearn.exceptions import NotFittedError
from sklearn.neighbors import KNeighborsClassifier
from synthetic import wishart_classes

from eigenmetric import KNN, pairwise_distances

X, y = wishart_classes()


def test_neighbours_are_those_of_the_matrix_logarithms():
    logs = np.array([logm(matrix) for matrix in X])
    plain = np.linalg.norm(logs[40:, None] - logs[:40], axis=(2, 3))
    distances, indices = KNN(3).fit(X[:40], y[:40]).kneighbors(X[40:])
    np.testing.assert_array_equal(indices, plain.argsort(axis=1)[:, :3])
    np.testing.assert_allclose(distances, np.sort(plain, axis=1)[:, :3], rtol=1e-9)
    from_logs = KNN(3, input="log").fit(logs[:40], y[:40]).kneighbors(logs[40:])[1]
    np.testing.assert_array_equal(from_logs, indices)


@pytest.mark.parametrize("metric", ["affine-invariant", "stein", "cholesky", "bures-wasserstein"])
def test_other_metrics_equal_their_precomputed_distances(metric):
    distances = pairwise_distances(X, X[:40], metric=metric)
    expected = y[distances[40:].argmin(axis=1)]
    np.testing.assert_array_equal(KNN(metric=metric).fit(X[:40], y[:40]).predict(X[40:]), expected)
    precomputed = KNN(metric="precomputed").fit(distances[:40], y[:40])
    np.testing.assert_array_equal(precomputed.predict(distances[40:]), expected)


@pytest.mark.parametrize("own", [False, True])
@pytest.mark.parametrize("n_neighbors", [None, 1, np.int64(39)])
@pytest.mark.parametrize("metric", ["logeuclid", "riemann", "euclid"])
def test_kneighbors_takes_the_arguments_of_scikit_learn(metric, n_neighbors, own):
    distances = pairwise_distances(X, X[:40], metric)
    theirs = KNeighborsClassifier(3, metric="precomputed").fit(distances[:40], y[:40])
    expected = theirs.kneighbors(None if own else distances[40:], n_neighbors)
    ours, queries = KNN(3, metric=metric).fit(X[:40], y[:40]), None if own else X[40:]
    np.testing.assert_allclose(ours.kneighbors(queries, n_neighbors), expected)
    np.testing.assert_array_equal(ours.kneighbors(queries, n_neighbors, return_distance=False), expected[1])


def test_a_training_sample_is_not_its_own_neighbour_even_among_its_copies():
    distances, indices = KNN(metric="euclidean").fit([[0.0], [0.0], [0.0], [2.0]], [0, 0, 1, 1]).kneighbors()
    assert (indices.ravel().tolist(), distances.ravel().tolist()) == ([1, 0, 0, 0], [0, 0, 0, 2])


@pytest.mark.parametrize(("queries", "n_neighbors"), [(X, 0), (X, 61), (None, 60), (X, 2.0)])
def test_kneighbors_refuses_a_number_that_it_cannot_give(queries, n_neighbors):
    with pytest.raises(ValueError, match=f"n_neighbors={n_neighbors}"):
        KNN().fit(X, y).kneighbors(queries, n_neighbors)


def test_precomputed_distances_must_be_given_again():
    with pytest.raises(ValueError, match="precomputed"):
        KNN(metric="precomputed").fit(pairwise_distances(X), y).kneighbors()


def test_a_tied_vote_goes_to_the_nearest_class_in_predict_and_predict_proba():
    model = KNN(4).fit([[0.0], [1.0], [2.0], [3.0]], ["b", "a", "a", "b"])
    assert list(model.predict([[-0.1], [1.1]])) == ["b", "a"]
    shares = model.predict_proba([[-0.1], [1.1]])
    assert list(shares.argmax(axis=1)) == [1, 0]
    np.testing.assert_allclose(shares, 0.5, atol=1e-8)


def test_each_misuse_has_its_own_error():
    with pytest.raises(ValueError, match=r"n_neighbors=61 .*60"):
        KNN(61).fit(X, y)
    with pytest.raises(ValueError, match=r"^y .*59.*60"):
        KNN().fit(X, y[1:])
    with pytest.raises(ValueError, match=r"^y .*\(0.0\)"):
        KNN().fit(X, np.zeros(60))
    with pytest.raises(ValueError, match="n_neighbors=0"):
        KNN(0).fit(X, y)
    with pytest.raises(NotFittedError):
        KNN().predict(X)
    with pytest.raises(ValueError, match=r"\(4, 4\).*\(5, 5\)"):
        KNN().fit(X, y).predict(X[:, :4, :4])
