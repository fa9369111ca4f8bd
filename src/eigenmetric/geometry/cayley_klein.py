"""Cayley-Klein metrics (Bi, Fan and Wu, CVPR 2015): elliptic, hyperbolic, and their flat limit.

A symmetric invertible Ψ gives ψ(x, y) = (x, 1)ᵀ Ψ (y, 1). With a = ψ(x, x), b = ψ(y, y), c = ψ(x, y):

    elliptic      cos(d/k)  =  c / √(ab)      Ψ positive definite
    hyperbolic    cosh(d/k) = −c / √(ab)      one negative eigenvalue, on the domain ψ(x, x) < 0

An affine map z = A(x − m) + t brings ψ to z·z' ± k², so one number, the curvature κ = ±1/k², names the
geometry. The two forms above lose every digit as k grows. So the points are lifted to the sphere or the
hyperboloid of radius k, and the distance is the arc over the chord between them.
"""

import warnings
from dataclasses import dataclass

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.geometry.euclidean import squared_distances
from eigenmetric.geometry.validation import as_vectors

_RIM = 1e-8
"""The least 1 + κ|z|² inside the hyperbolic domain. A chord there keeps half of its digits."""


class OutsideDomainWarning(UserWarning):
    """Points beyond the hyperbolic domain were moved to its rim."""


@dataclass(frozen=True)
class Chart:
    """A Cayley-Klein metric, as the map z = A(x − m) + t to a space of constant curvature."""

    centre: Array
    """(p,): m."""
    matrix: Array
    """(p, p): A."""
    offset: Array
    """(p,): t."""
    curvature: float
    """+1/k², 0 or −1/k²."""

    def coordinates(self, X: Array) -> Array:
        """(n, p): z for each row of ``X``."""
        return (X - self.centre) @ self.matrix.T + self.offset


def distance(Z: Array, Z2: Array, curvature: float) -> Array:
    """(n, m): distances between the rows of ``Z`` and ``Z2``, under ψ = z·z' + 1/κ.

    ``curvature`` κ is +1/k² (elliptic), 0 (Euclidean) or −1/k² (hyperbolic). Points outside the
    hyperbolic domain |z| < k are moved to its rim, with a warning.
    """
    first = lift(clip_to_domain(as_vectors(Z, "Z"), curvature), curvature)
    second = None if Z2 is Z else lift(clip_to_domain(as_vectors(Z2, "Z2"), curvature), curvature)
    return arcs(squared_chords(first, second, curvature), curvature)


def generalised_mahalanobis(X: Array, Y: Array, mean: Array, precision: Array, curvature: float) -> Array:
    """(n, m): distances under ψ = (x − m)ᵀ Σ (y − m) + 1/κ, with Σ the positive definite ``precision``.

    They tend to the Mahalanobis distance as κ tends to 0, at rate κ (Proposition 3).
    """
    root = _cholesky(precision, "precision is not positive definite.")
    return distance((X - mean) @ root, (Y - mean) @ root, curvature)


def form_distance(X: Array, Y: Array, form: Array, k: float) -> Array:
    """(n, m): distances of radius ``k`` under the (p + 1, p + 1) matrix Ψ, whose signs name the geometry."""
    error = "form must be invertible, and positive definite but for its last row and column."
    precision, edge = form[:-1, :-1], form[:-1, -1]
    _cholesky(precision, error)
    mean = -np.linalg.solve(precision, edge)
    rest = form[-1, -1] + edge @ mean
    if rest == 0:
        raise InputError(error)
    return generalised_mahalanobis(X, Y, mean, precision * (k**2 / abs(rest)), np.sign(rest) / k**2)


def cross_ratio(x: Array, y: Array, form: Array) -> complex:
    """The cross-ratio r of x, y and the two points where their line meets ψ(z, z) = 0.

    r = (c + √(c² − ab)) / (c − √(c² − ab)), and d = (k/2)·|log r| (Proposition 1). In the elliptic
    case that holds for c ≥ 0 only; for c < 0 it gives kπ − d.
    """
    u, v = np.append(x, 1.0), np.append(y, 1.0)
    a, b, c = u @ form @ u, v @ form @ v, u @ form @ v
    root = np.sqrt(complex(c * c - a * b))
    return complex((c + root) / (c - root))


def isometry(form: Array, antisymmetric: Array) -> Array:
    """G = (Ψ + W)⁻¹(Ψ − W), which keeps ψ: GᵀΨG = Ψ (Proposition 2).

    Every isometry without the eigenvalue −1 has this form. Reflections do not.
    """
    if not np.allclose(antisymmetric, -antisymmetric.T):
        raise InputError("W is not antisymmetric. Pass (W - W.T) / 2.")
    return np.linalg.solve(form + antisymmetric, form - antisymmetric)


def move(X: Array, projective: Array) -> Array:
    """(n, p): the images of the rows of ``X`` under a (p + 1, p + 1) map such as an ``isometry``."""
    images = X @ projective[:, :-1].T + projective[:, -1]
    return images[:, :-1] / images[:, -1:]


def outside_domain(Z: Array, curvature: float) -> Array:
    """(n,): which points have no hyperbolic distance. In the other geometries every point has one."""
    return 1 + curvature * np.einsum("ij,ij->i", Z, Z) < _RIM


def clip_to_domain(Z: Array, curvature: float, warn: bool = True) -> Array:
    """``Z``, with each point outside the hyperbolic domain moved along its ray to the rim."""
    outside = outside_domain(Z, curvature)
    if not outside.any():
        return Z
    if warn:
        warnings.warn(
            f"{outside.sum()} of {len(Z)} samples (first: sample {outside.argmax()}) lie outside the "
            "hyperbolic domain, and were moved to its rim. A weaker curvature widens the domain, "
            "and the elliptic geometry has no rim.",
            OutsideDomainWarning,
            stacklevel=3,
        )
    clipped = Z.copy()
    clipped[outside] *= np.sqrt((2 * _RIM - 1) / curvature) / np.linalg.norm(
        Z[outside], axis=1, keepdims=True
    )
    return clipped


def lift(Z: Array, curvature: float) -> Array:
    """(n, p + 1): the points (w, s) on the sphere or hyperboloid that touches the chart at z = 0.

    With h = √(1 + κ|z|²): w = z/h and s = √|κ|·|z|² / (h(1 + h)).
    """
    squared = np.einsum("ij,ij->i", Z, Z)[:, None]
    h = np.sqrt(1 + curvature * squared)
    return np.hstack([Z / h, np.sqrt(abs(curvature)) * squared / (h * (1 + h))])


def lift_gradient(Z: Array, curvature: float, gradient: Array) -> Array:
    """(n, p): the gradient for z, given the one for ``lift(Z)``: g_w/h + z·(√|κ|·g_s − κ·g_w·z)/h³."""
    g_w, g_s = gradient[:, :-1], gradient[:, -1]
    h = np.sqrt(1 + curvature * np.einsum("ij,ij->i", Z, Z))
    radial = (np.sqrt(abs(curvature)) * g_s - curvature * np.einsum("ij,ij->i", g_w, Z)) / h**3
    return g_w / h[:, None] + Z * radial[:, None]


def squared_chords(lifted: Array, other: Array | None, curvature: float) -> Array:
    """(n, m): q = |w − w'|² + sign(κ)·(s − s')², which ranks as the distance does."""
    if curvature >= 0:
        return squared_distances(lifted, other)
    q = squared_distances(lifted[:, :-1], None if other is None else other[:, :-1])
    q -= np.subtract.outer(lifted[:, -1], (lifted if other is None else other)[:, -1]) ** 2
    return np.maximum(q, 0, out=q)


def arcs(q: Array, curvature: float) -> Array:
    """The distances over squared chords q: 2k·asin(√q/2k), √q or 2k·asinh(√q/2k)."""
    d = np.sqrt(q)
    if curvature == 0:
        return d
    diameter = 2 / np.sqrt(abs(curvature))
    d /= diameter
    if curvature > 0:
        np.arcsin(np.minimum(d, 1, out=d), out=d)
    else:
        np.arcsinh(d, out=d)
    d *= diameter
    return d


def arc_slopes(q: Array, curvature: float) -> Array:
    """∂d/∂q = 1 / √(q(4 − κq)), and 0 where d has a corner: at equal and at opposite points."""
    root = np.sqrt(np.maximum(q * (4 - curvature * q), 0))
    return np.divide(1, root, out=root, where=root > 0)


def squared_chord_of(d: Array, curvature: float) -> Array:
    """The inverse of ``arcs``. An arc longer than half a great circle has the diameter as its chord."""
    if curvature == 0:
        return d * d
    diameter = 2 / np.sqrt(abs(curvature))
    # The cap on the hyperbolic side only keeps the square within float64.
    half = np.minimum(d / diameter, np.pi / 2 if curvature > 0 else 100.0)
    return (diameter * (np.sin(half) if curvature > 0 else np.sinh(half))) ** 2


def _cholesky(matrix: Array, error: str) -> Array:
    try:
        return np.linalg.cholesky(matrix)
    except np.linalg.LinAlgError:
        raise InputError(error) from None
