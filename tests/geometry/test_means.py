import numpy as np
import pytest
from planted import texture_covariances
from pyriemann.geometry.mean import mean_logeuclid, mean_riemann
from synthetic import from_spectrum, random_spd, rotations

from eigenmetric import pairwise_distances
from eigenmetric.geometry.factors import congruence
from eigenmetric.geometry.means import affine_invariant_mean, inverse_root, log_euclidean_mean
from eigenmetric.geometry.validation import as_spectra

pytestmark = pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")


@pytest.mark.parametrize(
    ("ours", "theirs"), [(affine_invariant_mean, mean_riemann), (log_euclidean_mean, mean_logeuclid)]
)
def test_means_agree_with_pyriemann_on_real_matrices(ours, theirs):
    X, _ = texture_covariances()
    assert pairwise_distances(ours(as_spectra(X)), theirs(X)[None], "affine-invariant") < 1e-4


@pytest.mark.parametrize("condition", [10, 1e5, 1e10])
@pytest.mark.parametrize("n", [1, 2, 12])
def test_the_logarithms_seen_from_the_mean_cancel(condition, n):
    e = np.tile(np.linspace(0, -np.log(condition), 5), (n, 1))
    X = as_spectra(from_spectrum(e, rotations(n, 5)))
    whitened = congruence(X, inverse_root(affine_invariant_mean(X, tol=1e-4)))
    assert np.linalg.norm(whitened.compose(whitened.log_values).mean(axis=0)) < 1e-4


def test_the_mean_follows_a_congruence_and_a_change_of_units():
    X, A = random_spd(9, 4), 1e-6 * rotations(1, 4)[0] * [1, 3, 10, 30]
    mean = affine_invariant_mean(as_spectra(X)).matrices()
    moved = affine_invariant_mean(as_spectra(A @ X @ A.T))
    assert pairwise_distances(moved, A @ mean @ A.T, "affine-invariant") < 1e-4
