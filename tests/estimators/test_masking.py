"""The training samples cannot be rebuilt from the coefficients of the random features."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from eigenmetric.estimators.ensemble import masking
from eigenmetric.estimators.ensemble.exact_kernel import RidgeProblem
from eigenmetric.estimators.ensemble.fourier_ridge import Draw
from eigenmetric.estimators.ensemble.last_steps import class_targets, kernel_ridge


def errors_of_rebuilding(scorer, points):
    """Fit points to the coefficients, from a start near the truth. The training mean has an error of 1."""
    frequencies = scorer.features._frequencies[:, :2048]
    cosines, sines = scorer.coefficients[:, 0].reshape(2, -1)[:, :2048]
    wanted = (cosines + 1j * sines) / cosines.std()

    def misfit(flat):
        waves = np.exp(1j * (flat.reshape(points.shape) @ frequencies))
        duals = np.linalg.solve((waves.conj() @ waves.T).real, (waves.conj() @ wanted).real)
        residual = duals @ waves - wanted
        slope = -2 * (duals[:, None] * (waves * residual.conj()).imag) @ frequencies.T
        return np.vdot(residual, residual).real, slope.ravel()

    centred = points - points.mean(axis=0)
    start = centred + 0.3 * np.random.default_rng(1).normal(size=points.shape)
    found = minimize(misfit, start.ravel(), jac=True, method="L-BFGS-B", options={"maxiter": 150}).x
    return cdist(centred, found.reshape(points.shape)).min(axis=1) / np.linalg.norm(centred, axis=1)


@pytest.mark.parametrize("settings", [(3.0, 0.3, 1.0), (1.0, 0.1, 0.5)], ids=["local", "sharp"])
@pytest.mark.parametrize("n_rare", [8, 2])
def test_the_mask_defeats_a_fit_that_finds_the_samples_without_it(settings, n_rare, monkeypatch):
    points, targets = np.random.default_rng(0).normal(size=(16, 21)), class_targets(np.arange(16) < n_rare)
    masked = kernel_ridge(points, targets, Draw(0), *settings)
    monkeypatch.setattr(masking, "LEAST_ERROR", 1e-4)
    bare = kernel_ridge(points, targets, Draw(0), *settings)
    assert np.median(errors_of_rebuilding(bare, points)[:n_rare]) < 0.05
    assert np.median(errors_of_rebuilding(masked, points)[:n_rare]) > 0.5


def test_the_noise_depends_on_every_sample_but_not_on_units_or_rounding():
    def noise(points):
        problem = RidgeProblem(np.zeros(21), points, np.ones((16, 1)), np.ones(16), 1.0, 1.0, 1.0)
        return masking.secret_generator(problem, 0).normal(size=1000)

    points, others = np.random.default_rng(0).normal(size=(2, 16, 21))
    np.testing.assert_array_equal(noise(1e-6 * points.astype(np.float32)), noise(points))
    for row in range(16):
        changed = np.where(np.arange(16)[:, None] == row, others, points)
        assert abs(np.corrcoef(noise(changed), noise(points))[0, 1]) < 0.15


def test_the_noise_is_as_strong_at_the_training_samples_as_elsewhere():
    """The targets sum to 0 over the classes, so the sum of the scores is the noise alone."""
    points, others = np.random.default_rng(0).normal(size=(2, 60, 6))
    scorer = kernel_ridge(points, class_targets(np.arange(60) % 6), Draw(0), 1.0, 0.01)
    at_samples, elsewhere = (np.median(np.abs(scorer.scores(some).sum(axis=1))) for some in (points, others))
    assert at_samples > 0.4 * elsewhere > 0.01


def test_the_mask_costs_no_accuracy_with_five_samples_of_each_of_ten_classes():
    random, y, losses = np.random.default_rng(0), np.arange(1050) % 10, []
    for seed in range(5):
        points = 0.5 * random.normal(size=(10, 36))[y] + random.normal(size=(1050, 36))
        exact, drawn = (
            kernel_ridge(points[:50], class_targets(y[:50]), draw, 1.0, 1.0).scores(points[50:])
            for draw in (None, Draw(seed))
        )
        losses.append(np.mean(exact.argmax(axis=1) == y[50:]) - np.mean(drawn.argmax(axis=1) == y[50:]))
    assert np.mean(losses) < 0.02
