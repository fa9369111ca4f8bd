"""Distances between SPD matrices."""

from numbers import Real
from typing import Any, Literal, get_args

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError, suggest
from eigenmetric.geometry.euclidean import squared_distances
from eigenmetric.geometry.factors import cholesky_factors
from eigenmetric.geometry.parallel import serial_blas
from eigenmetric.geometry.validation import Form, as_points, as_spectra, sample_shape

Metric = Literal[
    "log-euclidean",
    "affine-invariant",
    "stein",
    "cholesky",
    "log-cholesky",
    "power-euclidean",
    "bures-wasserstein",
]

FLAT_METRICS = ("log-euclidean", "cholesky", "log-cholesky", "power-euclidean")
"""The metrics that are Euclidean distances between the vectors of ``embed``."""


@serial_blas()
def pairwise_distances(
    X: Any, Y: Any = None, metric: Metric = "log-euclidean", *, input: Form = "spd", power: float = 0.5
) -> Array:
    """(n, m): the distance from each of the (n, d, d) matrices ``X`` to each of the (m, d, d) ``Y``.

    With L the Cholesky factor and ‖·‖ the Frobenius norm, ``metric`` is one of:

    - ``log-euclidean``: ‖log X − log Y‖ (Arsigny et al. 2007)
    - ``affine-invariant``: ‖log(X^(−½) Y X^(−½))‖ (Pennec et al. 2006)
    - ``stein``: √(log det((X + Y)/2) − ½ log det XY) (Sra 2012)
    - ``cholesky``: ‖L_X − L_Y‖ (Dryden et al. 2009)
    - ``log-cholesky``: the same, with the logarithm of each diagonal entry of L (Lin 2019)
    - ``power-euclidean``: ‖Xᵖ − Yᵖ‖ / |p|, with p = ``power`` (Dryden et al. 2009)
    - ``bures-wasserstein``: √(tr X + tr Y − 2 tr (X^½ Y X^½)^½) (Bhatia et al. 2019)

    ``Y=None`` compares ``X`` with itself. With ``input="log"`` both hold matrix logarithms.
    Identical matrices are at distance exactly 0, at any condition number that float64 can store.
    """
    for name, value, known in (("metric", metric, get_args(Metric)), ("input", input, get_args(Form))):
        if value not in known:
            raise InputError(f"{name}={value!r} is unknown. {suggest(value, known)}")
    if not isinstance(power, Real) or not np.isfinite(power) or power == 0:
        raise InputError(f"power={power!r} should be a finite number other than 0.")
    if Y is X:
        Y = None
    if Y is not None and sample_shape(X) != sample_shape(Y, "Y"):
        raise InputError(
            f"X holds samples of shape {sample_shape(X)}, but Y of shape {sample_shape(Y, 'Y')}. "
            "Pass two stacks (n, d, d) and (m, d, d) with the same d."
        )
    if metric in FLAT_METRICS:
        A = embed(X, metric, input, power)
        squared = squared_distances(A, None if Y is None else embed(Y, metric, input, power, "Y"))
    else:
        # Numba takes a third of a second to import, which the flat metrics need not pay.
        from eigenmetric.geometry.curved import squared_curved_distances

        spectra = as_spectra(X, input)
        squared = squared_curved_distances(spectra, None if Y is None else as_spectra(Y, input, "Y"), metric)
    return np.sqrt(squared, out=squared)


def embed(X: Any, metric: Metric, form: Form = "spd", power: float = 0.5, name: str = "X") -> Array:
    """(n, d(d+1)/2): vectors whose Euclidean distances are those of one of the ``FLAT_METRICS``."""
    if metric == "log-euclidean" and len(sample_shape(X, name)) == 2:
        return as_points(X, form, name)
    spectra = as_spectra(X, form, name)
    if metric == "power-euclidean":
        return spectra.embed(np.exp(power * spectra.log_values) / abs(power))
    rows, columns = np.tril_indices(spectra.d)
    points = cholesky_factors(spectra.vectors, spectra.log_values)[:, rows, columns]
    if metric == "log-cholesky":
        points[:, rows == columns] = np.log(points[:, rows == columns])
    return points
