"""Effects at single frequencies, as a flickering light or a modulated tone evokes them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
from scipy.fft import rfft
from scipy.ndimage import uniform_filter1d
from scipy.special import softmax

from eigenmetric.arrays import Array
from eigenmetric.decoder.representation import NEAREST_MEAN, Features
from eigenmetric.decoder.signals import Signals, inverse_roots, moving_mean
from eigenmetric.estimators.ensemble.members import Member, MemberSpec
from eigenmetric.estimators.ensemble.metrics import NOISE, MemberMetric, OneView, class_means
from eigenmetric.geometry.parallel import map_blocks
from eigenmetric.geometry.spectra import unvectorize, vectorize

_LOWEST, _HIGHEST, _NEIGHBOURHOOD = 3.0, 62.0, 4.0
"""In Hz. A frequency's background is the mean of its neighbourhood, to either side."""
_STEPS = 2
"""The frequencies for each step of the epoch's own resolution, since a line may fall between two."""
_HARMONICS = (1.0, 1.0, 0.5)
"""The weights of a comb's fundamental and of its multiples."""
_CLEAR = 4.5
"""In standard errors: a comb that rises so far is hardly ever noise."""
_SHORTEST, _LONGEST = 0.45, 10.5
_MOST_COMPONENTS, _FEWEST_LINES, _MOST_SOURCES = 16, 20, 4


@dataclass(frozen=True)
class Peaks(Features):
    amplitudes: Array
    """(n, frequencies, components): complex, in units of the epoch's own background at that frequency."""
    powers: Array
    """(n, frequencies): the logarithm of their mean square."""
    heights: Array
    """(n, frequencies): the amplitude of the best source, found in that epoch alone."""
    frequencies: tuple[float, ...]


@dataclass(frozen=True)
class Combs:
    """For each class, the heights at its likeliest frequencies and their harmonics."""

    weights: Array
    """(frequencies, classes)"""
    clear: list[float]
    """In Hz: the first line of each comb that stands out."""

    def embed(self, peaks: Peaks) -> Array:
        return peaks.heights @ self.weights


@dataclass(frozen=True)
class CombSources:
    """The same, in the sources that carry all the lines in the training data."""

    weights: Array
    filters: Array
    """(components, sources)"""

    def embed(self, peaks: Peaks) -> Array:
        return np.linalg.norm(peaks.amplitudes @ self.filters, axis=2) @ self.weights


@dataclass(frozen=True)
class LineSources:
    """The power of the best source at each of the best frequencies."""

    places: Array
    filters: Array
    """(lines, components, sources)"""
    weights: Array

    def embed(self, peaks: Peaks) -> Array:
        sources = np.einsum("nlc,lcs->nls", peaks.amplitudes[:, self.places], self.filters)
        return np.log1p(np.square(np.abs(sources)).sum(axis=2)) * self.weights


def combs(peaks: Peaks, codes: Array) -> Combs:
    """Each fundamental counts by the likelihood that its comb stands out in the class."""
    ratios = np.divide.outer(peaks.frequencies, peaks.frequencies)
    teeth = sum(weight * np.isclose(ratios, number) for number, weight in enumerate(_HARMONICS, 1))
    teeth /= np.linalg.norm(teeth, axis=0)
    means, sizes = class_means(peaks.heights, codes), np.bincount(codes)[:, None]
    errors = ((peaks.heights - means[codes]).std() + NOISE) * np.sqrt((1 - 1 / len(means)) / sizes) + NOISE
    lines = (means - means.mean(axis=0)) / errors
    rises = np.maximum(lines @ teeth, 0)
    # A strong line lowers the heights around it, which lifts all others a little.
    own = np.minimum(lines, (means - np.median(means, axis=1, keepdims=True)) / errors)
    is_line = own > np.maximum(_CLEAR / 2, own.max(axis=1, keepdims=True) / 4)
    best = teeth[:, rises.argmax(axis=1)].T * is_line
    firsts = (best > 0).argmax(axis=1)[(rises.max(axis=1) > _CLEAR) & best.any(axis=1)]
    return Combs(teeth @ softmax(rises**2 / 2, axis=1).T, sorted({peaks.frequencies[at] for at in firsts}))


def comb_sources(peaks: Peaks, codes: Array) -> CombSources:
    weights = combs(peaks, codes).weights
    places = _best(np.arange(len(weights)), weights.max(axis=1), codes)
    contrast = np.einsum("lk,klcd->cd", weights[places], _contrasts(peaks, places, codes))
    values, vectors = np.linalg.eigh(contrast)
    strengths = np.sqrt(np.maximum(values, NOISE) / max(values[-1], NOISE))
    return CombSources(weights, (vectors * strengths)[:, -_MOST_SOURCES:])


def line_sources(peaks: Peaks, codes: Array) -> LineSources:
    """For lines that have no harmonics, or sources of their own."""
    ratios = _fisher_ratios(peaks.powers, codes)
    beside = np.pad(ratios, 1)
    tops = np.flatnonzero((ratios >= beside[:-2]) & (ratios >= beside[2:]))
    places = _best(tops, ratios[tops], codes)
    values, vectors = np.linalg.eigh(_contrasts(peaks, places, codes))
    filters = vectors[values[:, :, -1].argmax(axis=0), np.arange(len(places)), :, -1:]
    return LineSources(places, filters, np.sqrt(ratios[places]))


@dataclass(frozen=True)
class Lines:
    whiteners: Array | None = None
    """(frequencies, components, components): for the background at each frequency."""
    name: ClassVar[str] = "spectral lines"
    head_start: ClassVar[float] = 0.0
    plain: ClassVar[MemberMetric] = OneView("powers")
    members: ClassVar[Sequence[MemberSpec]] = (
        MemberSpec("combs", combs, NEAREST_MEAN),
        MemberSpec("comb sources", comb_sources, NEAREST_MEAN),
        MemberSpec("sources", line_sources, NEAREST_MEAN),
    )

    def suits(self, signals: Signals) -> bool:
        return _SHORTEST <= signals.seconds <= _LONGEST and signals.rate / 2 > _LOWEST + 2 * _NEIGHBOURHOOD

    def referenced(self, signals: Signals) -> tuple[Self, Peaks]:
        (spectra, frequencies), reach = _spectra(signals), _reach(signals)
        # An epoch with an artefact counts no more than any other.
        powers = moving_mean(np.square(np.abs(spectra)).mean(axis=2), reach) + 1e-30
        even = spectra * np.sqrt(np.median(powers, axis=1, keepdims=True) / powers)[:, :, None]
        background = moving_mean((even.mT @ even.conj()).real, reach) / len(signals)
        d = background.shape[1]
        floors = 1e-3 * np.einsum("fii->f", background)[:, None, None] / d + 1e-30
        own = replace(self, whiteners=inverse_roots(background + floors * np.eye(d)))
        return own, own._peaks(spectra, frequencies, reach)

    def features(self, signals: Signals) -> Peaks:
        return self._peaks(*_spectra(signals), _reach(signals))

    def _peaks(self, spectra: Array, frequencies: Array, reach: int) -> Peaks:
        whitened = spectra @ self.whiteners
        powers = np.square(np.abs(whitened)).mean(axis=2) + 1e-30
        background = moving_mean(powers, reach)
        amplitudes = (whitened / np.sqrt(background)[:, :, None]).swapaxes(0, 1)
        heights = _heights(spectra, reach)
        return Peaks(amplitudes, np.log(powers / background).T, heights, tuple(frequencies.tolist()))

    def found(self, members: Sequence[Member]) -> str:
        clear = next((one.metric.clear for one in members if isinstance(one.metric, Combs)), [])
        if not clear:
            return "weak spectral lines"
        *others, last = (f"{round(frequency, 2):g}" for frequency in clear)
        return f"lines at {', '.join(others)} and {last} Hz" if others else f"a line at {last} Hz"


def _spectra(signals: Signals) -> tuple[Array, Array]:
    """(frequencies, n, components): the Fourier transform without each epoch's trend; and the frequencies."""
    series, n_times = signals.unmixing[:_MOST_COMPONENTS] @ signals.epochs, signals.epochs.shape[2]
    trends = np.linalg.qr(np.vander(np.linspace(-1, 1, n_times), 2))[0]
    spectra = rfft(series - series @ trends @ trends.T, _STEPS * n_times)
    frequencies = np.arange(spectra.shape[2]) / (_STEPS * signals.seconds)
    kept = (frequencies >= _LOWEST) & (frequencies <= min(_HIGHEST, signals.rate / 2 - 1))
    return np.ascontiguousarray(spectra[:, :, kept].transpose(2, 0, 1)), frequencies[kept]


def _reach(signals: Signals) -> int:
    return max(3 * _STEPS, round(_NEIGHBOURHOOD * _STEPS * signals.seconds))


def _fisher_ratios(values: Array, codes: Array) -> Array:
    means = class_means(values, codes)
    return means.var(axis=0) / ((values - means[codes]).var(axis=0) + NOISE) + NOISE


def _best(places: Array, merits: Array, codes: Array) -> Array:
    return places[np.argsort(-merits, kind="stable")][: max(_FEWEST_LINES, 3 * (codes.max() + 1))]


def _contrasts(peaks: Peaks, places: Array, codes: Array) -> Array:
    """(classes, lines, d, d): how each class's mean matrix departs from that of all."""
    means = class_means(vectorize(_logarithms(peaks.amplitudes[:, places])).reshape(len(codes), -1), codes)
    return unvectorize((means - means.mean(axis=0)).reshape(len(means), len(places), -1))


def _heights(spectra: Array, reach: int) -> Array:
    """Like a canonical correlation with a sine, but against the background at the frequencies nearby."""
    d = spectra.shape[2]

    def of_block(rows: slice) -> Array:
        own = spectra[:, rows]
        own = own / np.sqrt(moving_mean(np.square(np.abs(own)).mean(axis=2), reach) + 1e-30)[:, :, None]
        parts = np.stack([own.real, own.imag], axis=-1)
        width = max(5 * reach, 4 * _STEPS * d) | 1
        background = uniform_filter1d(parts @ parts.mT, width, axis=0) + 0.01 * np.eye(d)
        powers = np.linalg.eigvalsh(parts.mT @ np.linalg.solve(background, parts))[:, :, 1] + 1e-30
        return np.sqrt(powers / moving_mean(powers, reach)).T

    return np.concatenate(map_blocks(of_block, spectra.shape[1], 16))


def _logarithms(amplitudes: Array) -> Array:
    """log(I + Re uuᴴ) for each vector u. Turned to its principal phase, u has orthogonal parts."""
    turned = amplitudes * np.exp(-0.5j * np.angle(np.square(amplitudes).sum(axis=-1, keepdims=True)))
    parts = np.stack([turned.real, turned.imag], axis=-1)
    lengths = np.square(parts).sum(axis=-2, keepdims=True) + 1e-30
    return parts * (np.log1p(lengths) / lengths) @ parts.mT
