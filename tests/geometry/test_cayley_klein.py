import numpy as np
import pytest
from scipy.spatial.distance import cdist

from eigenmetric.errors import InputError
from eigenmetric.geometry import cayley_klein as ck

SEEDS = range(5)
CURVATURES = [2.0, 0.1, 0.0, -0.1, -0.9]
SIGNS = pytest.mark.parametrize("sign", [1, -1], ids=["elliptic", "hyperbolic"])


def ball(rng, n=12, p=4):
    Z = rng.normal(size=(n, p))
    return Z / np.linalg.norm(Z, axis=1, keepdims=True) * rng.uniform(0.05, 0.95, (n, 1))


def form_and_points(rng, sign, p=4):
    """A general Ψ, and points inside its domain."""
    affine = np.eye(p + 1)
    affine[:p] += 0.3 * rng.normal(size=(p, p + 1))
    form = rng.uniform(0.5, 3) * affine.T @ np.diag([*[1.0] * p, sign]) @ affine
    return form, ck.move(ball(rng, p=p), np.linalg.inv(affine))


def psi(X, form):
    homogeneous = np.column_stack([X, np.ones(len(X))])
    return homogeneous @ form @ homogeneous.T


@SIGNS
@pytest.mark.parametrize("seed", SEEDS)
def test_stable_form_equals_the_definition(seed, sign):
    form, X = form_and_points(np.random.default_rng(seed), sign)
    c = psi(X, form)
    ratio = c / np.sqrt(np.outer(c.diagonal(), c.diagonal()))
    angle = np.arccos(ratio.clip(-1, 1)) if sign > 0 else np.arccosh((-ratio).clip(1))
    np.testing.assert_allclose(ck.form_distance(X, X, form, k=2.5), 2.5 * angle, atol=1e-6)


@SIGNS
@pytest.mark.parametrize("seed", SEEDS)
def test_proposition_1_distance_is_the_logarithm_of_the_cross_ratio(seed, sign):
    form, X = form_and_points(np.random.default_rng(seed), sign)
    d = ck.form_distance(X[:1], X[1:], form, k=3.0)[0]
    ratios = [ck.cross_ratio(X[0], y, form) for y in X[1:]]
    np.testing.assert_allclose(1.5 * np.abs(np.log(ratios)), d, rtol=1e-8)


def test_cross_ratio_is_that_of_the_two_points_on_the_quadric():
    x, y, plus, minus = 0.2, 0.7, 1.0, -1.0
    expected = (x - minus) * (y - plus) / ((x - plus) * (y - minus))
    assert ck.cross_ratio(np.array([x]), np.array([y]), np.diag([1.0, -1.0])) == pytest.approx(expected)


def test_proposition_1_gives_the_other_arc_beyond_a_right_angle():
    x, y = np.array([3.0, 0.0]), np.array([-2.0, 1.0])
    d = ck.distance(x[None], y[None], 1.0)[0, 0]
    assert d > np.pi / 2
    assert abs(np.log(ck.cross_ratio(x, y, np.eye(3)))) / 2 == pytest.approx(np.pi - d)


@SIGNS
@pytest.mark.parametrize("seed", SEEDS)
def test_proposition_2_cayley_transforms_keep_form_and_distances(seed, sign):
    rng = np.random.default_rng(seed)
    form, X = form_and_points(rng, sign)
    W = 0.02 * rng.normal(size=form.shape)
    G = ck.isometry(form, W - W.T)
    moved = ck.move(X, G)
    assert np.abs(moved - X).max() > 0.01
    np.testing.assert_allclose(G.T @ form @ G, form, atol=1e-10)
    np.testing.assert_allclose(
        ck.form_distance(moved, moved, form, 1.0), ck.form_distance(X, X, form, 1.0), atol=1e-9
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_proposition_2_reaches_rotations_but_no_reflection(seed):
    rng = np.random.default_rng(seed)
    rotation = np.linalg.qr(rng.normal(size=(3, 3)))[0]
    rotation *= np.linalg.det(rotation)
    W = (np.eye(3) - rotation) @ np.linalg.inv(np.eye(3) + rotation)
    np.testing.assert_allclose(ck.isometry(np.eye(3), (W - W.T) / 2), rotation, atol=1e-8)
    W = 10 * rng.normal(size=(3, 3))
    assert np.linalg.det(ck.isometry(np.eye(3), W - W.T)) == pytest.approx(1)


@SIGNS
@pytest.mark.parametrize("seed", SEEDS)
def test_proposition_3_limit_is_mahalanobis_at_rate_one_over_k_squared(seed, sign):
    rng = np.random.default_rng(seed)
    X, Y, mean, root = ball(rng), ball(rng), ball(rng)[0], rng.normal(size=(4, 4))
    precision = root @ root.T + np.eye(4)
    flat = cdist(X, Y, "mahalanobis", VI=precision)

    def error(k):
        return np.abs(ck.generalised_mahalanobis(X, Y, mean, precision, sign / k**2) / flat - 1).max()

    assert error(1e2) / error(1e3) == pytest.approx(100, rel=0.01)
    assert error(1e8) < 1e-12


@pytest.mark.parametrize("curvature", CURVATURES)
@pytest.mark.parametrize("seed", SEEDS)
def test_metric_axioms(seed, curvature):
    Z = ball(np.random.default_rng(seed), n=25) * (1 if curvature < 0 else 20)
    d = ck.distance(Z, Z, curvature)
    assert np.array_equal(d, d.T)
    assert np.array_equal(d == 0, np.eye(25, dtype=bool))
    assert (d[:, None, :] <= d[:, :, None] + d[None] + 1e-10).all()


@pytest.mark.parametrize("curvature", CURVATURES)
def test_equal_points_are_at_zero_and_close_ones_keep_their_digits(curvature):
    Z = ball(np.random.default_rng(0))
    assert not ck.distance(Z, Z.copy(), curvature).diagonal().any()
    near, nearer = (ck.distance(Z, Z + step, curvature).diagonal() / step for step in (1e-6, 1e-10))
    np.testing.assert_allclose(nearer, near, rtol=1e-3)


def test_points_outside_the_hyperbolic_domain_are_named_and_finite():
    Z = np.array([[0.1, 0.0], [1.0, 0.0], [5.0, 5.0], [-1e12, 0.0]])
    with pytest.warns(ck.OutsideDomainWarning, match=r"3 of 4 samples \(first: sample 1\)"):
        d = ck.distance(Z, Z, -1.0)
    assert np.isfinite(d).all()
    assert (d[0, 1:] > 5).all()


def test_opposite_elliptic_points_are_half_a_circle_apart():
    assert ck.distance(np.array([[1e12]]), np.array([[-1e12]]), 4.0)[0, 0] == pytest.approx(np.pi / 2)


@pytest.mark.parametrize("curvature", CURVATURES)
def test_derivatives_of_lift_and_arc_match_finite_differences(curvature):
    rng = np.random.default_rng(0)
    Z, step, outer = ball(rng), 1e-6 * rng.normal(size=(12, 4)), rng.normal(size=(12, 5))
    change = np.vdot(outer, ck.lift(Z + step, curvature) - ck.lift(Z - step, curvature)) / 2
    assert np.vdot(ck.lift_gradient(Z, curvature, outer), step) == pytest.approx(change, rel=1e-6)
    q = rng.uniform(0.1, 1.5, 10)
    slopes = (ck.arcs(q + 1e-6, curvature) - ck.arcs(q - 1e-6, curvature)) / 2e-6
    np.testing.assert_allclose(ck.arc_slopes(q, curvature), slopes, rtol=1e-6)
    np.testing.assert_allclose(ck.squared_chord_of(ck.arcs(q, curvature), curvature), q)
    assert ck.arc_slopes(np.zeros(1), curvature) == 0


def test_bad_arguments_are_refused():
    X = np.zeros((1, 2))
    with pytest.raises(InputError, match="invertible"):
        ck.form_distance(X, X, np.diag([1.0, 1.0, 0.0]), 1.0)
    with pytest.raises(InputError, match="positive definite"):
        ck.form_distance(X, X, np.diag([1.0, -1.0, 1.0]), 1.0)
    with pytest.raises(InputError, match="antisymmetric"):
        ck.isometry(np.eye(3), np.eye(3))
    with pytest.raises(InputError, match="NaN"):
        ck.distance(X, X + np.nan, 1.0)
