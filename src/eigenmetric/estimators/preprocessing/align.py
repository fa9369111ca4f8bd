"""Bring each subject, session or site to a common reference, without labels (Zanini et al., 2018)."""

import warnings
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.utils.metadata_routing import UNUSED

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.estimators.base import Estimator, encode
from eigenmetric.geometry.factors import congruence
from eigenmetric.geometry.means import affine_invariant_mean, inverse_root
from eigenmetric.geometry.parallel import map_blocks, serial_blas
from eigenmetric.geometry.spectra import Spectra, concatenate, from_logarithms
from eigenmetric.geometry.validation import Form, as_spectra, storable_matrices
from eigenmetric.notes import listing

T = TypeVar("T")

TRUSTED = 20
"""From this many samples on, a domain's own mean and spread are taken as they are."""
_MOST_STRETCH = 3.0
_UNNAMED = ""
"""The name of the domain where the caller gives no domains."""
_HOW_TO_PASS = (
    "Pass domains=...; a Pipeline passes them on under sklearn.set_config(enable_metadata_routing=True)."
)


@dataclass(frozen=True)
class Moments:
    """What is kept of a domain's samples, after whitening by the training mean."""

    count: int
    mean: Spectra
    scatter: float
    """The sum of their squared affine-invariant distances from ``mean``."""


class Align(TransformerMixin, Estimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Remove differences between subjects, sessions or sites, without using labels.

    A domain is a subject, a session or a site. ``Align`` whitens the matrices of each domain by their own
    affine-invariant mean, which moves that mean to the identity matrix. It then gives all domains the same
    spread.

    Every domain must have about the same mix of classes. If a domain contains only one class, its mean
    carries the class signal, and alignment erases that signal.

    ``transform`` aligns a known domain by its stored mean and spread, so its samples can arrive one at a
    time. For a new domain, it estimates the mean and spread from the samples in that call. A domain with
    fewer than 20 samples is only partly aligned. Use ``partial_fit`` to store a new domain, or to add samples
    to a known one.

    Parameters
    ----------
    rescale : bool, default=True
        Whether to match each domain's spread to that of the training domains, by raising its matrices to a
        power [2]_.
    input : {"spd", "log"}, default="spd"
        Whether ``X`` holds SPD matrices or their logarithms.
    output : {"spd", "log"}, default="spd"
        Whether ``transform`` returns SPD matrices or their logarithms. Logarithms work even if the matrices
        are too ill-conditioned for float64.

    Attributes
    ----------
    domains_ : list of str
        The names of the known domains.
    whitener_ : ndarray of shape (n_channels, n_channels)
        The inverse square root of the training mean.
    n_features_in_ : int
        The number of channels seen in ``fit``.

    See Also
    --------
    AdaptiveClassifier : Align and classify in one model, which can adapt to a new subject.

    References
    ----------
    .. [1] P. Zanini, M. Congedo, C. Jutten, S. Said and Y. Berthoumieu, "Transfer learning: a Riemannian
       geometry framework with applications to brain-computer interfaces", IEEE Transactions on Biomedical
       Engineering 65(5), 1107–1116, 2018.
    .. [2] P. L. C. Rodrigues, C. Jutten and M. Congedo, "Riemannian Procrustes analysis: transfer learning
       for brain-computer interfaces", IEEE Transactions on Biomedical Engineering 66(8), 2390–2401, 2019.

    Examples
    --------
    >>> import numpy as np
    >>> from eigenmetric import Align, Covariances
    >>> X = Covariances().fit_transform(np.random.default_rng(0).normal(size=(30, 4, 100)))
    >>> both = np.concatenate([X, 100 * X])  # The same signals, through another amplifier.
    >>> aligned = Align().fit_transform(both, domains=["ann"] * 30 + ["bob"] * 30)
    >>> np.allclose(aligned[:30], aligned[30:])
    True
    """

    __metadata_request__fit: ClassVar[dict[str, Any]] = {"domains": True, "groups": UNUSED}
    __metadata_request__partial_fit: ClassVar[dict[str, bool]] = {"domains": True}
    __metadata_request__transform: ClassVar[dict[str, bool]] = {"domains": True}

    _input_ndim = (3,)
    _requires_y = False

    def __init__(self, *, rescale: bool = True, input: Form = "spd", output: Form = "spd") -> None:
        self.rescale = rescale
        self.input = input
        self.output = output

    @property
    def domains_(self) -> list[str]:
        return list(self.moments_)

    @serial_blas()
    def fit(self, X: Any, y: Any = None, domains: Any = None) -> Self:
        """Find the mean and the spread of each domain.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_channels, n_channels)
            SPD matrices.
        y : None
            Ignored.
        domains : array-like of shape (n_samples,), default=None
            The subject, session or site of each matrix. If None, all the matrices form one domain.

        Returns
        -------
        self : object
            The fitted transformer.
        """
        self._check_settings()
        self._fit(as_spectra(X, self.input), domains)
        return self

    def _fit(self, spectra: Spectra, domains: Any) -> dict[str, Spectra]:
        """Fit, and return each domain's samples whitened by their own mean."""
        if domains is None:
            told = "No domains arrived at Align, so it takes all samples for one subject and aligns nothing."
            warnings.warn(f"{told} {_HOW_TO_PASS}", stacklevel=4)
        members = _members(domains, len(spectra))
        self._note_shape(spectra)
        parts = list(members.values())
        means = _for_each(lambda place: affine_invariant_mean(spectra[parts[place]]), len(parts))
        # Whitening by the common mean first makes the result independent of the channels' basis.
        common = means[0]
        if len(means) > 1:
            common = affine_invariant_mean(spectra, start=affine_invariant_mean(concatenate(means)))
        self.whitener_ = inverse_root(common)
        found = _for_each(lambda place: self._moments(spectra[parts[place]], means[place]), len(parts))
        self.moments_: dict[str, Moments] = {name: one[0] for name, one in zip(members, found, strict=True)}

        known = list(self.moments_.values())
        self.variance_ = sum(one.scatter for one in known) / max(len(spectra) - len(known), 1)
        shift = sum(_squared_length(one.mean) for one in known) / max(len(known) - 1, 1)
        # The training mean counts as so many samples of a domain: few, if domains lie far apart.
        self.prior_count_ = self.variance_ / shift if len(known) > 1 and shift > 0 else 1.0
        return {name: one[1] for name, one in zip(members, found, strict=True)}

    @serial_blas()
    def partial_fit(self, X: Any, y: Any = None, domains: Any = None) -> Self:
        """Update the stored mean and spread of the given domains with new samples.

        You can add as little as one sample at a time. The other domains do not change.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_channels, n_channels)
            SPD matrices.
        y : None
            Ignored.
        domains : array-like of shape (n_samples,), default=None
            The subject, session or site of each matrix. If None, all the matrices form one domain.

        Returns
        -------
        self : object
            The fitted transformer.
        """
        if not hasattr(self, "moments_"):
            return self.fit(X, y, domains)
        self._check_fitted_on(X)
        spectra = as_spectra(X, self.input)
        for name, rows in _members(domains, len(spectra)).items():
            added = self._moments(spectra[rows])[0]
            self.moments_[name] = _pooled(self.moments_[name], added) if name in self.moments_ else added
        return self

    @serial_blas()
    def transform(self, X: Any, domains: Any = None) -> Array:
        """Align a known domain by its stored mean and spread, and a new one by its samples in ``X``.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_channels, n_channels)
            SPD matrices.
        domains : array-like of shape (n_samples,), default=None
            The subject, session or site of each matrix. If None, all the matrices form one domain.

        Returns
        -------
        X_new : ndarray of shape (n_samples, n_channels, n_channels)
            The aligned matrices, whose mean in each domain is the identity.
        """
        self._check_fitted_on(X)
        return self._output(self.spectra(as_spectra(X, self.input), domains))

    def spectra(self, given: Spectra, domains: Any = None) -> Spectra:
        """Like ``transform``, but take and return eigendecompositions. For internal use."""
        members = _members(domains, len(given))
        self._check_new(members)
        return self._aligned(given, members, {})

    def unscaled_points(self, aligned: Spectra, domains: Any = None) -> Array:
        """Map aligned samples to tangent vectors, and restore each domain's original spread.

        The domains must be known from ``fit`` or ``partial_fit``. This method is for internal use.
        """
        points = aligned.embed(aligned.log_values)
        for name, rows in _members(domains, len(aligned)).items():
            points[rows] /= self._move(self.moments_[name])[1]
        return points

    @serial_blas()
    def for_batch(self, X: Any) -> Self:
        """Return a copy that aligns every sample by the mean and spread of one batch.

        You can call the copy's ``transform`` without ``domains``.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_channels, n_channels) or None
            The batch: SPD matrices from one domain. If None, the domain's mean is taken to be the training
            mean.

        Returns
        -------
        align : Align
            The copy. It does not store the name or the mean of any other domain.
        """
        frozen = copy(self)
        at_the_mean = Moments(1, from_logarithms(np.zeros((1, *self.whitener_.shape))), 0.0)
        frozen.moments_ = {
            _UNNAMED: at_the_mean if X is None else self._moments(as_spectra(X, self.input))[0]
        }
        return frozen

    @serial_blas()
    def fit_transform(self, X: Any, y: Any = None, domains: Any = None) -> Array:
        """Fit to the matrices and align them.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_channels, n_channels)
            SPD matrices.
        y : None
            Ignored.
        domains : array-like of shape (n_samples,), default=None
            The subject, session or site of each matrix. If None, all the matrices form one domain.

        Returns
        -------
        X_new : ndarray of shape (n_samples, n_channels, n_channels)
            The aligned matrices, whose mean in each domain is the identity.
        """
        self._check_settings()
        spectra = as_spectra(X, self.input)
        centred = self._fit(spectra, domains)
        return self._output(self._aligned(spectra, _members(domains, len(spectra)), centred))

    def _output(self, aligned: Spectra) -> Array:
        return aligned.compose(aligned.log_values) if self.output == "log" else storable_matrices(aligned)

    def _moments(self, spectra: Spectra, own_mean: Spectra | None = None) -> tuple[Moments, Spectra]:
        """The moments of one domain, and its samples whitened by their mean."""
        mean = congruence(own_mean or affine_invariant_mean(spectra), self.whitener_)
        centred = congruence(spectra, self.whitener_ @ inverse_root(mean))
        return Moments(len(spectra), mean, _squared_length(centred)), centred

    def _aligned(self, spectra: Spectra, members: dict[str, Array], centred: dict[str, Spectra]) -> Spectra:
        """``centred`` holds the domains that ``_fit`` has just whitened, to spare that work."""
        out = Spectra(np.empty(spectra.shape[:2]), np.empty(spectra.shape), np.empty(spectra.shape[:2], bool))
        for name, rows in members.items():
            if name in self.moments_:
                moments, moved = self.moments_[name], centred.pop(name, None)
            else:
                moments, moved = self._moments(spectra[rows])
            share, power = self._move(moments)
            if moved is None or share < 1:
                moved = congruence(spectra[rows], self.whitener_ @ _power(moments.mean, -share / 2))
            out.log_values[rows], out.vectors[rows] = power * moved.log_values, moved.vectors
            out.tied[rows] = moved.tied
        return out

    def _move(self, moments: Moments) -> tuple[float, float]:
        """What share of a domain's mean is removed, and the power to which it is then raised."""
        others = moments.count - 1
        if not others:
            return 0.0, 1.0
        trust = min(others / (TRUSTED - 1), 1.0)
        share = others / (others + (1 - trust) * self.prior_count_)
        if not (self.rescale and moments.scatter > 1e-12 * others and self.variance_ > 1e-12):
            return share, 1.0
        stretch = np.sqrt(self.variance_ / (moments.scatter / others))
        return share, float(np.clip(stretch, 1 / _MOST_STRETCH, _MOST_STRETCH) ** trust)

    def _check_new(self, members: dict[str, Array]) -> None:
        new = {name: rows for name, rows in members.items() if name not in self.moments_}
        if _UNNAMED in new:
            raise InputError(f"Align was fitted with domains, but now no domains arrived. {_HOW_TO_PASS}")
        if alone := [name for name, rows in new.items() if len(rows) == 1]:
            warnings.warn(
                f"One sample says nothing of its domain, so these are not aligned: {listing(alone)}. "
                "Give more samples at once, or gather them with partial_fit.",
                stacklevel=4,
            )


def _members(domains: Any, n: int) -> dict[str, Array]:
    """The rows of each domain, by its name as text. 7, 7.0 and "7" are one name."""
    if domains is None:
        return {_UNNAMED: np.arange(n)}
    names, codes = encode(domains, n, "domains")
    whole = [int(name) if isinstance(name, float) and name.is_integer() else name for name in names.tolist()]
    return {str(name): np.flatnonzero(codes == code) for code, name in enumerate(whole)}


def _for_each(work: Callable[[int], T], n_domains: int) -> list[T]:
    """``work`` for each domain in parallel, which keeps the threads busier than the blocks of one do."""
    return map_blocks(lambda places: work(places.start), n_domains, 1)


def _pooled(first: Moments, second: Moments) -> Moments:
    """The moments of both together: the mean moves along the geodesic, by the second's share of the count."""
    count = first.count + second.count
    gap = congruence(second.mean, inverse_root(first.mean))
    step = from_logarithms(gap.compose(gap.log_values * second.count / count))
    between = _squared_length(gap) * first.count * second.count / count
    return Moments(count, congruence(step, _power(first.mean, 0.5)), first.scatter + second.scatter + between)


def _power(matrix: Spectra, exponent: float) -> Array:
    return matrix.compose(np.exp(exponent * matrix.log_values))[0]


def _squared_length(spectra: Spectra) -> float:
    """The sum of the squared distances from the identity."""
    return float(np.square(spectra.log_values).sum())
