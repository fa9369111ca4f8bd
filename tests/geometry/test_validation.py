import numpy as np
import pytest
from synthetic import from_spectrum, random_spd, rotations

from eigenmetric.geometry.validation import as_points, as_spectra, exponentiate


def average_referenced(dtype):
    frames = np.random.default_rng(0).normal(size=(30, 8, 200))
    frames -= frames.mean(axis=1, keepdims=True)
    return (frames @ frames.mT / 200).astype(dtype)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_singular_matrices_are_counted_and_the_remedy_is_named(dtype):
    with pytest.raises(ValueError, match=r"30 of 30 .*sample 0\) are singular.*shrinkage"):
        as_spectra(average_referenced(dtype))


def test_all_errors_are_listed_at_once_each_with_its_true_cause():
    X = random_spd(6, 3)
    X[1, 0, 0] = np.nan
    X[2, 0, 1] += 0.1
    X[3] = np.diag([1.0, 1.0, -0.5])
    X[4] = 0
    with pytest.raises(ValueError, match="4 errors") as raised:
        as_spectra(X, samples=list("abcdef"))
    for error in ("b) hold NaN", "c) are not symmetric", "d) are indefinite", "e) are singular"):
        assert error in str(raised.value)


def test_other_containers_and_rounding_give_the_clean_result():
    X = np.array([[[4, 1], [1, 3]], [[2, 0], [0, 5]]])
    clean = as_points(X.astype(float))
    skewed = X + np.array([[0, 1e-15], [0, 0]])
    for form in (X, X.tolist(), list(X), X.astype(np.float32), skewed):
        np.testing.assert_allclose(as_points(form), clean, atol=1e-14)


def test_tiny_units_and_a_condition_number_of_1e10_are_accepted():
    log_values = np.log(np.geomspace(1e-12, 1e-22, 6))[None]
    spectra = as_spectra(from_spectrum(log_values, rotations(1, 6)))
    np.testing.assert_allclose(spectra.log_values, log_values, atol=1e-4)


def test_wrong_shapes_get_a_hint():
    with pytest.raises(ValueError, match="moveaxis"):
        as_spectra(np.moveaxis(random_spd(5, 3), 0, -1))
    with pytest.raises(ValueError, match=r"sample 1 .*\(3, 3\)"):
        as_spectra([np.eye(2), np.eye(3)])


def test_a_matrix_that_float64_cannot_hold_is_refused():
    np.testing.assert_allclose(exponentiate(np.diag([1.0, 0.0])[None])[0], np.diag([np.e, 1]))
    with pytest.raises(ValueError, match='output="log"'):
        exponentiate(np.diag([25.0, -25.0])[None])
