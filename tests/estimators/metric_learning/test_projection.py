import numpy as np
import pytest
from scipy.linalg import eigh
from scipy.spatial.distance import pdist
from sklearn.covariance import ledoit_wolf
from sklearn.decomposition import PCA
from sklearn.utils.estimator_checks import check_estimator

from eigenmetric.errors import InputError
from eigenmetric.estimators.base import NothingToLearnWarning
from eigenmetric.estimators.metric_learning.projection import PrincipalComponents, ShrinkageLDA
from eigenmetric.geometry.validation import as_logs, as_points, as_spectra

SHAPES = pytest.mark.parametrize(("n", "p"), [(60, 8), (21, 50)], ids=["tall", "wide"])
BOTH = pytest.mark.parametrize("projection", [PrincipalComponents, ShrinkageLDA])


def vectors(n, p):
    rng = np.random.default_rng(0)
    y = np.arange(n) % 4
    return rng.normal(size=(n, p)) * np.geomspace(3, 0.3, p) + rng.normal(size=(4, p))[y] + 5, y


@SHAPES
def test_components_are_those_of_scikit_learn(n, p):
    X, _ = vectors(n + 9, p)
    ours, theirs = (model.fit(X[:n]).transform(X[n:]) for model in (PrincipalComponents(5), PCA(5)))
    np.testing.assert_allclose(ours, theirs, atol=1e-8)


@pytest.mark.parametrize(("asked", "kept"), [(1, 1), (500, 20), (0.5, 10), (0.01, 1), (1.0, 20)])
def test_size_is_a_count_or_a_share_of_the_rank(asked, kept):
    assert PrincipalComponents(asked).fit_transform(vectors(21, 50)[0]).shape == (21, kept)


@SHAPES
def test_discriminants_solve_the_shrunk_eigenproblem(n, p):
    X, y = vectors(n, p)
    means = np.stack([X[y == label].mean(axis=0) for label in range(4)])[y]
    within, share = ledoit_wolf(X - means, assume_centered=True)
    directions = eigh(np.cov(means.T), within)[1][:, :-4:-1]
    model = ShrinkageLDA().fit(X, y)
    assert model.shrinkage_ == pytest.approx(share)
    np.testing.assert_allclose(np.abs(model.transform(X)), np.abs((X - X.mean(0)) @ directions), atol=1e-7)


@BOTH
def test_matrices_spectra_and_logarithms_give_the_result_of_their_log_vectors(projection):
    roots, y = np.random.default_rng(0).normal(size=(20, 3, 9)), np.arange(20) % 3
    X = roots @ roots.mT
    expected = projection().fit_transform(as_points(X), y)
    for given, form in ((X, "spd"), (as_spectra(X), "spd"), (as_logs(X), "log")):
        np.testing.assert_allclose(projection(input=form).fit(given, y).transform(given), expected, atol=1e-8)
    with pytest.raises(InputError, match=r"\(2, 2\).*\(3, 3\)"):
        projection().fit(X, y).transform(X[:, :2, :2])


def test_classes_of_one_keep_their_euclidean_distances():
    X, y = vectors(4, 6)
    with pytest.warns(NothingToLearnWarning):
        np.testing.assert_allclose(pdist(ShrinkageLDA().fit_transform(X, y)), pdist(X))


def test_data_without_a_direction_is_refused():
    with pytest.raises(InputError, match=r"^X .*6"):
        PrincipalComponents().fit(np.full((6, 3), 0.1))
    with pytest.raises(InputError):
        ShrinkageLDA().fit([[1.0], [-1.0], [2.0], [-2.0]], [0, 0, 1, 1])


@BOTH
@pytest.mark.filterwarnings("ignore")
def test_scikit_learn_checks(projection):
    check_estimator(projection())
