import numpy as np
import pytest
from synthetic import from_spectrum, rotations

from eigenmetric.geometry.pairs import PairForms, distinct_pairs
from eigenmetric.geometry.swept_forms import SweptForms
from eigenmetric.geometry.validation import as_spectra


@pytest.mark.parametrize(("n", "d"), [(12, 1), (12, 8), (700, 5), (30, 50)])
def test_the_layout_for_the_cache_changes_no_form(n, d):
    random = np.random.default_rng(0)
    e = random.normal(size=(n, d))
    e[::3, :2] = 1.5
    spectra = as_spectra(from_spectrum(e, rotations(n, d)))
    rows = random.permutation(n)[2:]
    first, second = random.integers(len(rows), size=(2, 5 * n))
    pairs, _ = distinct_pairs(first[first != second], second[first != second], len(rows))
    fast, plain = SweptForms(spectra, rows, pairs), PairForms(spectra, rows[pairs])
    alphas, directions = random.normal(size=(2, 2, d))
    np.testing.assert_allclose(
        fast.evaluate(alphas, directions), plain.evaluate(alphas, directions), atol=1e-10
    )
    for places in (np.arange(0, len(pairs), 2), np.arange(0)):
        weights = random.normal(size=len(places))
        np.testing.assert_allclose(fast.total(places, weights), plain.total(places, weights), atol=1e-9)
