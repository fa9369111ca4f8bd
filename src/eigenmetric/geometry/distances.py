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
    "euclidean",
    "harmonic",
]
MetricAlias = Literal["logeuclid", "riemann", "logdet", "chol", "logchol", "wasserstein", "euclid"]
"""pyRiemann's names, where they differ from ours."""
MetricName = Literal[Metric, MetricAlias]

_ALIASES: dict[str, Metric] = {
    "logeuclid": "log-euclidean",
    "riemann": "affine-invariant",
    "logdet": "stein",
    "chol": "cholesky",
    "logchol": "log-cholesky",
    "wasserstein": "bures-wasserstein",
    "euclid": "euclidean",
}
_FIXED_POWERS = {"euclidean": 1.0, "harmonic": -1.0}
"""The power-Euclidean distances that have names of their own."""

FLAT_METRICS = ("log-euclidean", "cholesky", "log-cholesky", "power-euclidean", *_FIXED_POWERS)
"""The metrics that are Euclidean distances between the vectors of ``embed``."""


def canonical_metric(name: str) -> str:
    """Our name for one of pyRiemann's metrics. Any other name is returned as it is."""
    return _ALIASES.get(name, name)


@serial_blas()
def pairwise_distances(
    X: Any, Y: Any = None, metric: MetricName = "log-euclidean", *, input: Form = "spd", power: float = 0.5
) -> Array:
    """Compute the distances between two sets of SPD matrices.

    The available metrics are listed below. Where there are two names, the second is pyRiemann's, and you can
    use either. L is the Cholesky factor of a matrix, and ‖·‖ is the Frobenius norm.

    - "log-euclidean", "logeuclid": ‖log X − log Y‖ [1]_
    - "affine-invariant", "riemann": ‖log(X^(−½) Y X^(−½))‖ [2]_
    - "stein", "logdet": √(log det((X + Y)/2) − ½ log det XY) [3]_
    - "cholesky", "chol": ‖L_X − L_Y‖ [4]_
    - "log-cholesky", "logchol": the same, with the logarithm of each diagonal entry of L [5]_
    - "bures-wasserstein", "wasserstein": √(tr X + tr Y − 2 tr (X^½ Y X^½)^½) [6]_
    - "power-euclidean": ‖Xᵖ − Yᵖ‖ / abs(p), with p = ``power`` [4]_
    - "euclidean", "euclid": ‖X − Y‖
    - "harmonic": ‖X⁻¹ − Y⁻¹‖

    Parameters
    ----------
    X : array-like of shape (n_samples_X, n_channels, n_channels)
        SPD matrices.
    Y : array-like of shape (n_samples_Y, n_channels, n_channels), default=None
        Other SPD matrices. None compares ``X`` with itself.
    metric : str, default="log-euclidean"
        One of the names above.
    input : {"spd", "log"}, default="spd"
        Whether ``X`` and ``Y`` hold SPD matrices or their logarithms.
    power : float, default=0.5
        The exponent p of "power-euclidean".

    Returns
    -------
    distances : ndarray of shape (n_samples_X, n_samples_Y)
        The distance from each matrix of ``X`` to each matrix of ``Y``. The distance between identical
        matrices is exactly 0, however ill-conditioned they are, as long as float64 can store them.

    See Also
    --------
    KNN : Classify under any of these metrics.

    References
    ----------
    .. [1] V. Arsigny, P. Fillard, X. Pennec and N. Ayache, "Geometric means in a novel vector space structure
       on symmetric positive-definite matrices", SIAM Journal on Matrix Analysis and Applications 29(1),
       328–347, 2007.
    .. [2] X. Pennec, P. Fillard and N. Ayache, "A Riemannian framework for tensor computing", International
       Journal of Computer Vision 66(1), 41–66, 2006.
    .. [3] S. Sra, "Positive definite matrices and the S-divergence", arXiv:1110.1773, 2011.
    .. [4] I. Dryden, A. Koloydenko and D. Zhou, "Non-Euclidean statistics for covariance matrices, with
       applications to diffusion tensor imaging", Annals of Applied Statistics 3(3), 1102–1123, 2009.
    .. [5] Z. Lin, "Riemannian geometry of symmetric positive definite matrices via Cholesky decomposition",
       SIAM Journal on Matrix Analysis and Applications 40(4), 1353–1370, 2019.
    .. [6] R. Bhatia, T. Jain and Y. Lim, "On the Bures-Wasserstein distance between positive definite
       matrices", Expositiones Mathematicae 37(2), 165–191, 2019.

    Examples
    --------
    >>> import numpy as np
    >>> from eigenmetric import pairwise_distances
    >>> X = np.array([np.eye(2), np.diag([np.e**3, np.e**-4])])
    >>> pairwise_distances(X, metric="affine-invariant").round(6)
    array([[0., 5.],
           [5., 0.]])
    """
    for name, value, known in (("metric", metric, get_args(MetricName)), ("input", input, get_args(Form))):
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
    if canonical_metric(metric) in FLAT_METRICS:
        A = embed(X, metric, input, power)
        squared = squared_distances(A, None if Y is None else embed(Y, metric, input, power, "Y"))
    else:
        # Numba takes a third of a second to import, which the flat metrics need not pay.
        from eigenmetric.geometry.curved import squared_curved_distances

        first, second = as_spectra(X, input), None if Y is None else as_spectra(Y, input, "Y")
        squared = squared_curved_distances(first, second, canonical_metric(metric))
    return np.sqrt(squared, out=squared)


def embed(X: Any, metric: str, form: Form = "spd", power: float = 0.5, name: str = "X") -> Array:
    """(n, d(d+1)/2): vectors whose Euclidean distances are those of one of the ``FLAT_METRICS``."""
    metric = canonical_metric(metric)
    if metric == "log-euclidean" and len(sample_shape(X, name)) == 2:
        return as_points(X, form, name)
    spectra = as_spectra(X, form, name)
    if metric == "power-euclidean" or metric in _FIXED_POWERS:
        power = _FIXED_POWERS.get(metric, power)
        return spectra.embed(np.exp(power * spectra.log_values) / abs(power))
    rows, columns = np.tril_indices(spectra.d)
    points = cholesky_factors(spectra.vectors, spectra.log_values)[:, rows, columns]
    if metric == "log-cholesky":
        points[:, rows == columns] = np.log(points[:, rows == columns])
    return points
