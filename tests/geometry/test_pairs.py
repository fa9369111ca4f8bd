import numpy as np
import pytest
from scipy.linalg import logm
from synthetic import from_spectrum, random_spd, rotations

from eigenmetric.geometry.pairs import PairForms, StoredPairForms, distinct_pairs
from eigenmetric.geometry.validation import as_spectra

PAIRS = np.array([[0, 1], [0, 2], [1, 2], [2, 3]])
BOTH = pytest.mark.parametrize("Forms", [PairForms, StoredPairForms])


def powered_log(X, alpha):
    values, vectors = np.linalg.eigh(X)
    return logm(vectors @ np.diag(values ** alpha[::-1]) @ vectors.T)


@BOTH
def test_a_form_gives_the_squared_distance_between_matrix_logarithms(Forms):
    X, alpha = random_spd(4, 6), np.random.default_rng(1).normal(size=6)
    forms = Forms(as_spectra(X), PAIRS)
    for place, (i, j) in enumerate(PAIRS):
        M = forms.total(np.array([place]), np.ones(1))
        expected = np.sum((powered_log(X[i], alpha) - powered_log(X[j], alpha)) ** 2)
        assert alpha @ M @ alpha == pytest.approx(expected, rel=1e-9)
        assert M.sum() == pytest.approx(np.sum((logm(X[i]) - logm(X[j])) ** 2), rel=1e-9)


@BOTH
def test_sums_of_forms_agree_with_their_values_at_tied_eigenvalues(Forms):
    e = np.array([[3, 2, 1, 0.5, -1], [2, 2, 1, -1, -1], [3, 1, 1, 1, -2], [2, 1, 0.5, -3, -3]])
    forms = Forms(as_spectra(from_spectrum(e, rotations(4, 5))), PAIRS)
    alpha, v = np.random.default_rng(1).normal(size=(2, 5))
    weights = np.array([2.0, -1.0, 0.5, 3.0])
    M = forms.total(np.arange(4), weights)
    expected = PairForms(forms.spectra, PAIRS).evaluate(alpha[None], v[None])
    np.testing.assert_allclose([alpha @ M @ alpha, alpha @ M @ v, v @ M @ v], expected[0] @ weights)
    np.testing.assert_allclose(forms.evaluate(alpha[None], v[None]), expected)


@pytest.mark.parametrize("m", [30, 5000])
def test_distinct_pairs_name_each_pair_once(m):
    first, second = np.random.default_rng(0).integers(100, size=(2, m), dtype=np.int32)
    pairs, places = distinct_pairs(first, second, 100)
    np.testing.assert_array_equal(pairs[places], np.sort([first, second], axis=0).T)
    assert len(np.unique(pairs, axis=0)) == len(pairs) == len(set(places))
