"""The pair constraints, and the two solvers that project onto them."""

import numpy as np
import pytest
from synthetic import wishart_classes

from eigenmetric import LEITML, LEML, pairwise_distances
from eigenmetric.estimators.metric_learning.constraints import Constraints, draw_pairs
from eigenmetric.estimators.metric_learning.le_itml import solve_itml
from eigenmetric.estimators.metric_learning.leml import solve_leml
from eigenmetric.geometry.validation import as_logs, as_points


def test_each_sample_is_paired_within_and_across_classes_but_never_with_its_copy():
    points, codes = np.random.default_rng(0).normal(size=(31, 3)), np.array([0, 1, 2] * 10 + [3])
    points[3] = points[0]
    pairs, signs, squared = draw_pairs(points, codes, 3, 0)
    assert len(np.unique(pairs, axis=0)) == len(pairs) <= 6 * 31
    np.testing.assert_array_equal(signs > 0, codes[pairs[:, 0]] == codes[pairs[:, 1]])
    assert (set(pairs[signs > 0].ravel()), set(pairs[signs < 0].ravel())) == (set(range(30)), set(range(31)))
    np.testing.assert_allclose(squared, np.square(points[pairs[:, 0]] - points[pairs[:, 1]]).sum(axis=1))
    assert squared.min() > 0


@pytest.mark.parametrize("solver", ["itml", "leml"])
@pytest.mark.parametrize("eta", [0.3, 3.0])
def test_the_projections_end_at_the_optimum(solver, eta):
    """The conditions of Karush, Kuhn and Tucker, where each difference has rank one."""
    V = np.random.default_rng(0).normal(size=(12, 4))
    signs, pairs = np.tile([1.0, -1.0], 6), np.column_stack([np.arange(12), np.full(12, -1)])
    constraints = Constraints(signs, 2.0, 5.0, eta)
    if solver == "itml":
        Q = solve_itml(np.vstack([V, np.zeros(4)]), pairs, constraints, 200)
    else:
        logs = V[:, :, None] * V[:, None, :] / np.linalg.norm(V, axis=1)[:, None, None]
        Q = solve_leml(np.vstack([logs, np.zeros((1, 4, 4))]), pairs, constraints, 200)
    duals, bounds = np.array(constraints.duals), np.array(constraints.bounds)
    room = signs * (bounds - (V @ Q * V).sum(axis=1))
    np.testing.assert_allclose(np.linalg.inv(Q), np.eye(4) + (V.T * signs * duals) @ V, atol=1e-8)
    np.testing.assert_allclose(1 / bounds, 1 / np.where(signs > 0, 2.0, 5.0) - signs * duals / eta)
    assert duals.min() == 0 < duals.max()
    assert room.min() > -1e-6
    np.testing.assert_allclose(duals * room, 0, atol=1e-6)


def plain_projections(forms, signs, near, far, eta, n_sweeps):
    Q, bounds, duals = np.eye(len(forms[0])), np.where(signs > 0, near, far), np.zeros(len(signs))
    for k in list(range(len(signs))) * n_sweeps:
        p, delta = np.trace(Q @ forms[k]), signs[k]
        a = min(duals[k], delta * eta / (eta + 1) * (1 / p - 1 / bounds[k]))
        duals[k] -= a
        bounds[k] = eta * bounds[k] / (eta + delta * a * bounds[k])
        Q = Q + delta * a / (1 - delta * a * p) * Q @ forms[k] @ Q
    return Q


@pytest.mark.parametrize("d", [3, 9])
def test_itml_in_the_span_equals_plain_itml_even_for_new_samples(d):
    X, y = wishart_classes(12, d)
    z = as_points(X)
    pairs, signs, squared = draw_pairs(z[:24], y[:24], 3, 0)
    assert len(pairs) > 64
    forms = [np.outer(z[i] - z[j], z[i] - z[j]) for i, j in pairs]
    values, U = np.linalg.eigh(plain_projections(forms, signs, *np.percentile(squared, [5, 95]), 1.0, 3))
    found = LEITML(1.0, 5.0, n_partners=3, n_sweeps=3).fit(X[:24], y[:24]).transform(X)
    np.testing.assert_allclose(found, z @ (U * np.sqrt(values)) @ U.T, atol=1e-8)


def test_leml_equals_the_plain_projections():
    X, y = wishart_classes(8)
    L = as_logs(X)
    pairs, signs, squared = draw_pairs(as_points(X), y, 2, 0)
    forms = [(L[i] - L[j]) @ (L[i] - L[j]) for i, j in pairs]
    near, far = squared.mean() + np.array([-0.3, 0.3]) * squared.std()
    values, U = np.linalg.eigh(plain_projections(forms, signs, near, far, 1.0, 2))
    W = (U * (values / values[-1]) ** 0.25) @ U.T
    found = pairwise_distances(LEML(1.0, 0.3, n_partners=2, n_sweeps=2).fit_transform(X, y))
    np.testing.assert_allclose(found, pairwise_distances(W @ L @ W, input="log"), atol=1e-9)
