"""Effects in the waveform: responses that are locked in time to the start of the epoch."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
from scipy.fft import dct, idct

from eigenmetric.arrays import Array
from eigenmetric.decoder.representation import DAMPED_MEAN, NEAREST_MEAN, Features
from eigenmetric.decoder.rhythms import shrunk_views
from eigenmetric.decoder.signals import Signals, inverse_roots, moving_mean
from eigenmetric.estimators.ensemble import metrics
from eigenmetric.estimators.ensemble.members import Member, MemberSpec
from eigenmetric.estimators.ensemble.metrics import NOISE, MemberMetric, OneView, class_means
from eigenmetric.estimators.preprocessing.recentring import mean_whitener
from eigenmetric.geometry.validation import as_spectra

_HIGHEST, _LONGEST = 48.0, 10.5
"""In Hz, and in seconds."""
_MOST_COMPONENTS, _FEWEST_PROTOTYPES, _MOST_PROTOTYPES, _WITH_SLOPE = 32, 7, 32, 3
_FLOOR = 0.05
"""Of the median power over the frequencies, so that what a filter has removed is not brought back."""
_SHRINKAGE = 0.03
_SMOOTHING = 0.04
"""In seconds, to either side."""


@dataclass(frozen=True)
class Waves(Features):
    """Both arrays are cosine transforms, of the shape (n, components, frequencies)."""

    whitened: Array
    """The background is the same at all frequencies, and uncorrelated between the components."""
    evened: Array
    """Only the spectrum's slope is halved."""
    seconds: tuple[float]


@dataclass(frozen=True)
class MatchedFilters:
    """How much an epoch holds of what sets each class's mean response apart."""

    filters: Array
    """(components · frequencies, at most classes - 1)"""
    peak: float
    """In seconds from the start: when the classes differ most."""

    def embed(self, waves: Waves) -> Array:
        return waves.whitened.reshape(len(waves.whitened), -1) @ self.filters


@dataclass(frozen=True)
class PrototypeCovariances:
    """The covariance of an epoch with the classes' responses (Barachant and Congedo, 2014)."""

    prototypes: Array
    whitener: Array
    metric: MemberMetric

    def embed(self, waves: Waves) -> Array:
        return self.metric.embed(shrunk_views(_together(self.prototypes, waves), self.whitener, 0.0))


def matched_filters(waves: Waves, codes: Array) -> MatchedFilters:
    """The responses are damped wherever they are mostly noise: in frequency, in space and then in time."""
    plain, damped = _responses(waves.whitened, codes)
    values, vectors = np.linalg.eigh(np.einsum("kct,kdt->cd", damped, damped))
    damped = vectors * (np.maximum(values, NOISE) / max(values[-1], NOISE)) ** 0.25 @ vectors.T @ damped
    courses, step = idct(damped, norm="ortho"), waves.seconds[0] / plain.shape[2]
    energy = moving_mean(np.square(courses).mean(axis=(0, 1)), max(1, round(_SMOOTHING / step))) + NOISE
    damped = dct(courses * (energy / energy.max()) ** 0.25, norm="ortho").reshape(len(plain), -1)
    # In these coordinates, the nearest mean is the class whose filter matches best.
    values, vectors = np.linalg.eigh(damped @ plain.reshape(len(plain), -1).T)
    filters = damped.T @ (vectors[:, 1:] / np.sqrt(np.maximum(values[1:], NOISE)))
    return MatchedFilters(filters, float((energy.argmax() + 0.5) * step))


def prototype_covariances(waves: Waves, codes: Array) -> PrototypeCovariances:
    damped = _responses(waves.evened, codes)[1]
    count = np.clip(2 * len(damped), _FEWEST_PROTOTYPES, _MOST_PROTOTYPES)
    courses = _span(damped.reshape(-1, damped.shape[2]))[:count]
    # With their slopes, the leading ones also fit a response that comes a little early or late.
    slopes = dct(np.gradient(idct(courses[:_WITH_SLOPE], norm="ortho"), axis=1), norm="ortho")
    added = _span(slopes - slopes @ courses.T @ courses)
    prototypes = np.vstack([courses, added]) * np.sqrt(damped.shape[2])
    covariances = _together(prototypes, waves)
    whitener = mean_whitener(as_spectra(covariances))
    metric = metrics.discriminant_axes(shrunk_views(covariances, whitener, 0.0), codes)
    return PrototypeCovariances(prototypes, whitener, metric)


@dataclass(frozen=True)
class Evoked:
    whiteners: Array | None = None
    """(frequencies, components, components)"""
    evener: Array | None = None
    gains: Array | None = None
    name: ClassVar[str] = "the evoked response"
    head_start: ClassVar[float] = 0.0
    plain: ClassVar[MemberMetric] = OneView("whitened")
    members: ClassVar[Sequence[MemberSpec]] = (
        MemberSpec("matched filters", matched_filters, NEAREST_MEAN),
        MemberSpec("prototypes", prototype_covariances, DAMPED_MEAN),
    )

    def suits(self, signals: Signals) -> bool:
        return 2 / _HIGHEST <= signals.seconds <= _LONGEST

    def referenced(self, signals: Signals) -> tuple[Self, Waves]:
        cosines = _cosines(signals)
        sizes = np.square(cosines).mean(axis=(1, 2)) + 1e-30
        even = (cosines / np.sqrt(np.maximum(sizes / np.median(sizes), 1))[:, None, None]).transpose(2, 0, 1)
        background, d = moving_mean(even.mT @ even, 1) / len(cosines), cosines.shape[1]
        powers = np.einsum("fii->f", background) / d
        floor = _FLOOR * np.median(powers[signals.frequencies[: len(powers)] <= 20]) + 1e-30
        gains = (powers + floor) ** -0.25
        mean = np.tensordot(gains**2, background, 1) / len(gains)
        evener = inverse_roots(mean + 1e-6 * np.trace(mean) * np.eye(d))
        # Few epochs say little of the background at one frequency, so it is drawn to that of all.
        share = d / (d + 3 * len(cosines))
        background = (1 - share) * background + share * powers[:, None, None] * mean * d / np.trace(mean)
        own = replace(
            self, whiteners=inverse_roots(background + floor * np.eye(d)), evener=evener, gains=gains
        )
        return own, own.features(signals)

    def features(self, signals: Signals) -> Waves:
        cosines = _cosines(signals)
        whitened = (cosines.transpose(2, 0, 1) @ self.whiteners).transpose(1, 2, 0)
        return Waves(np.ascontiguousarray(whitened), self.evener @ cosines * self.gains, (signals.seconds,))

    def found(self, members: Sequence[Member]) -> str:
        peaks = [one.metric.peak for one in members if isinstance(one.metric, MatchedFilters)]
        return self.name + "".join(f", clearest {peak:.2f} s after the epoch's start" for peak in peaks)


def _cosines(signals: Signals) -> Array:
    return signals.cosines[:, :_MOST_COMPONENTS, signals.frequencies <= _HIGHEST].astype(float)


def _responses(cosines: Array, codes: Array) -> tuple[Array, Array]:
    """How each class's mean departs from the mean of all; and the same after a Wiener filter.

    A noisy epoch counts for less.
    """
    flat = cosines.reshape(len(cosines), -1)
    powers = np.square(flat).mean(axis=1, keepdims=True)
    weights = 1 / (powers + 0.01 * np.median(powers) + 1e-100)
    means = (class_means(flat * weights, codes) / class_means(weights, codes)).reshape(-1, *cosines.shape[1:])
    means -= means.mean(axis=0)
    noise = np.mean(1 / np.bincount(codes)) * (1 - 1 / len(means)) * cosines.var(axis=0).mean(axis=0)
    energy = moving_mean(np.square(means).mean(axis=(0, 1)), 1) + NOISE
    return means, means * np.clip(1 - moving_mean(noise, 1) / energy, 0.02, 1)


def _span(rows: Array) -> Array:
    """Orthonormal rows for the same space, the strongest direction first."""
    _, strengths, directions = np.linalg.svd(rows, full_matrices=False)
    return directions[strengths >= max(1e-6 * strengths[0], 1e-9)] if strengths[0] > 1e-9 else directions[:1]


def _together(prototypes: Array, waves: Waves) -> Array:
    rows = np.concatenate(
        [np.broadcast_to(prototypes, (len(waves.evened), *prototypes.shape)), waves.evened], 1
    )
    covariances, d = rows @ rows.mT, rows.shape[1]
    return covariances + _SHRINKAGE * np.einsum("nii->n", covariances)[:, None, None] / d * np.eye(d)
