"""Effects in the power of sources: the covariance of an epoch, whole or in a frequency band."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
from scipy.fft import idct

from eigenmetric.arrays import Array
from eigenmetric.decoder.representation import DAMPED_MEAN, LDA
from eigenmetric.decoder.signals import Signals, centred, inverse_roots, robust_mean
from eigenmetric.estimators.ensemble import metrics
from eigenmetric.estimators.ensemble.classifier import MEMBERS
from eigenmetric.estimators.ensemble.members import Member, MemberSpec
from eigenmetric.estimators.ensemble.metrics import MemberMetric, OneView
from eigenmetric.estimators.ensemble.views import Views, views_of
from eigenmetric.estimators.preprocessing.recentring import mean_whitener
from eigenmetric.features.shrinkage import scaled_ledoit_wolf
from eigenmetric.geometry.eigen import eigh_descending
from eigenmetric.geometry.spectra import Spectra, from_eigenvalues, symmetrize

_STEEPNESS, _SKIRT = 16, 1.5
"""A band falls off like a Butterworth filter of order 4 both ways, and ends this factor past its edges."""
_FEWEST_CYCLES = 2
"""The least product of a band's width and an epoch's length."""
_MOST_LAGGED = 24
"""The components that are stacked with delayed copies of themselves."""


@dataclass(frozen=True)
class WholeCovariance:
    """The matrices that a run makes by default, with the members of ``AutoClassifier``."""

    whitener: Array | None = None
    name: ClassVar[str] = "the covariance of the whole signal"
    plain: ClassVar[MemberMetric] = OneView("tangent")
    members: ClassVar[Sequence[MemberSpec]] = sorted(
        MEMBERS, key=lambda one: one.metric is not metrics.discriminant_axes
    )
    head_start: ClassVar[float] = 1.0

    def suits(self, signals: Signals) -> bool:
        return True

    def referenced(self, signals: Signals) -> tuple[Self, Views]:
        spectra = self.spectra(signals)
        whitener = mean_whitener(spectra)
        return replace(self, whitener=whitener), views_of(spectra, whitener)

    def features(self, signals: Signals) -> Views:
        assert self.whitener is not None
        return views_of(self.spectra(signals), self.whitener)

    def found(self, members: Sequence[Member]) -> str:
        return self.name

    def spectra(self, signals: Signals) -> Spectra:
        """The channels' units are divided out, and those that were always flat are left out."""
        live = signals.sizes > 0
        epochs = (centred(one[None, live])[0] / signals.sizes[live, None] for one in signals.epochs)
        return spectra_of(np.stack([scaled_ledoit_wolf(epoch.T)[0] for epoch in epochs]))


@dataclass(frozen=True)
class Band:
    """The covariance in a band. With ``delays``, in seconds, it also has the spectrum's shape and phases."""

    low: float
    high: float
    delays: tuple[float, ...] = ()
    head_start: float = 0.0
    whitener: Array | None = None
    plain: ClassVar[MemberMetric] = OneView("tangent")
    members: ClassVar[Sequence[MemberSpec]] = (
        MemberSpec("discriminant axes", metrics.discriminant_axes, DAMPED_MEAN),
        MemberSpec("spatial filters", metrics.spatial_filters, LDA),
        MemberSpec("tangent space", metrics.tangent, LDA),
    )

    @property
    def name(self) -> str:
        return f"power from {self.low:g} to {self.high:g} Hz{', with time lags' if self.delays else ''}"

    def suits(self, signals: Signals) -> bool:
        width = min(self.high, signals.rate / 2) - self.low
        return width * signals.seconds >= _FEWEST_CYCLES and 2 * width >= self.high - self.low

    def referenced(self, signals: Signals) -> tuple[Self, Views]:
        covariances = self._covariances(signals)
        own = replace(self, whitener=whitener_of(covariances))
        return own, own._views(covariances, signals)

    def features(self, signals: Signals) -> Views:
        return self._views(self._covariances(signals), signals)

    def found(self, members: Sequence[Member]) -> str:
        return self.name

    def _views(self, covariances: Array, signals: Signals) -> Views:
        assert self.whitener is not None
        n_values = 2 * (self.high - self.low) * signals.seconds
        return shrunk_views(
            covariances, self.whitener, np.clip(0.1 * len(self.whitener) / n_values, 0.01, 0.5)
        )

    def _covariances(self, signals: Signals) -> Array:
        start, end = np.searchsorted(signals.frequencies, [self.low / _SKIRT, self.high * _SKIRT])
        frequencies = signals.frequencies[start:end]
        gains = (1 + (self.low / frequencies) ** _STEEPNESS) * (1 + (frequencies / self.high) ** _STEEPNESS)
        values = signals.cosines[:, : _MOST_LAGGED if self.delays else None, start:end] / np.sqrt(gains)
        if self.delays:
            # Back in time, at the lowest rate that holds the band.
            series = idct(np.pad(values, ((0, 0), (0, 0), (start, 0))), norm="ortho")
            steps = [0, *(max(1, round(delay * end / signals.seconds)) for delay in self.delays)]
            values = np.concatenate([series[:, :, step : end - max(steps) + step] for step in steps], axis=1)
        return values @ values.mT


SENSORIMOTOR = Band(8, 30, head_start=5.0)
LAGGED = Band(8, 30, delays=(0.012,))
BANDS = tuple(Band(*edges) for edges in ((1, 4), (4, 8), (8, 13), (13, 30), (30, 60), (60, 120), (120, 250)))


def whitener_of(covariances: Array) -> Array:
    mean = robust_mean(covariances)
    return inverse_roots(mean + (1e-6 * np.trace(mean) / len(mean) + 1e-100) * np.eye(len(mean)))


def shrunk_views(covariances: Array, whitener: Array, share: float) -> Views:
    """Those of the whitened matrices, each shrunk towards a multiple of the identity by this ``share``."""
    whitened, d = whitener @ covariances @ whitener, len(whitener)
    sizes = np.einsum("nii->n", whitened)[:, None, None] / d + 1e-12
    return views_of(spectra_of((1 - share) * whitened + share * sizes * np.eye(d)), None)


def spectra_of(matrices: Array) -> Spectra:
    values, vectors = eigh_descending(symmetrize(matrices))
    return from_eigenvalues(np.maximum(values, 1e-14 * values[:, :1]), vectors)
