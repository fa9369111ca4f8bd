"""Effects at single frequencies, as a flickering light or a modulated tone evokes them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
from scipy.fft import rfft

from eigenmetric.arrays import Array
from eigenmetric.decoder.representation import NEAREST_MEAN, Features
from eigenmetric.decoder.signals import Signals, inverse_roots, moving_mean
from eigenmetric.estimators.ensemble.members import Member, MemberSpec
from eigenmetric.estimators.ensemble.metrics import NOISE, MemberMetric, OneView, class_means
from eigenmetric.geometry.spectra import unvectorize, vectorize

_LOWEST, _HIGHEST, _NEIGHBOURHOOD = 3.0, 62.0, 4.0
"""In Hz. A frequency's background is the mean of its neighbourhood, to either side."""
_STEPS = 2
"""The frequencies for each step of the epoch's own resolution, since a line may fall between two."""
_SHORTEST, _LONGEST = 0.45, 10.5
_MOST_COMPONENTS, _FEWEST_LINES = 16, 20


@dataclass(frozen=True)
class Peaks(Features):
    amplitudes: Array
    """(n, frequencies, components): complex, in units of the epoch's own background at that frequency."""
    powers: Array
    """(n, frequencies): the logarithm of their mean square."""
    frequencies: tuple[float, ...]


@dataclass(frozen=True)
class LinePowers:
    """The power at every frequency, weighted by how far the classes differ in it."""

    weights: Array

    def embed(self, peaks: Peaks) -> Array:
        return peaks.powers * self.weights


@dataclass(frozen=True)
class LineSources:
    """The power of the best source at each of the best frequencies."""

    places: Array
    filters: Array
    """(lines, components, sources)"""
    weights: Array
    clear: list[float]
    """In Hz: the lines that stand out."""

    def embed(self, peaks: Peaks) -> Array:
        sources = np.einsum("nlc,lcs->nls", peaks.amplitudes[:, self.places], self.filters)
        return np.log1p(np.square(np.abs(sources)).sum(axis=2)) * self.weights


@dataclass(frozen=True)
class LineMatrices:
    """The tangent matrix at each of the best frequencies, along axes in which the classes differ."""

    places: Array
    axes: Array
    """(lines, components, components)"""

    def embed(self, peaks: Peaks) -> Array:
        matrices = self.axes.mT @ _logarithms(peaks.amplitudes[:, self.places]) @ self.axes
        return vectorize(matrices).reshape(len(matrices), -1)


def line_powers(peaks: Peaks, codes: Array) -> LinePowers:
    return LinePowers(_fisher_ratios(peaks.powers, codes))


def line_sources(peaks: Peaks, codes: Array) -> LineSources:
    places, ratios, contrasts = _best_lines(peaks, codes)
    values, vectors = np.linalg.eigh(contrasts)
    filters = vectors[values[:, :, -1].argmax(axis=0), np.arange(len(places)), :, -1:]
    # Without an effect, a Fisher ratio is about (classes - 1) / n.
    is_clear = ratios > max(ratios[0] / 4, (len(contrasts) + 10) / len(codes))
    clear = sorted(peaks.frequencies[place] for place in places[is_clear])
    return LineSources(places, filters, np.sqrt(ratios), clear)


def line_matrices(peaks: Peaks, codes: Array) -> LineMatrices:
    places, ratios, contrasts = _best_lines(peaks, codes)
    values, vectors = np.linalg.eigh((contrasts @ contrasts).sum(axis=0))
    values = np.maximum(values, NOISE)
    return LineMatrices(places, vectors * (ratios[:, None] * values / values[:, -1:])[:, None] ** 0.25)


@dataclass(frozen=True)
class Lines:
    whiteners: Array | None = None
    """(frequencies, components, components): for the background at each frequency."""
    name: ClassVar[str] = "spectral lines"
    head_start: ClassVar[float] = 0.0
    plain: ClassVar[MemberMetric] = OneView("powers")
    members: ClassVar[Sequence[MemberSpec]] = (
        MemberSpec("sources", line_sources, NEAREST_MEAN),
        MemberSpec("powers", line_powers, NEAREST_MEAN),
        MemberSpec("matrices", line_matrices, NEAREST_MEAN),
    )

    def suits(self, signals: Signals) -> bool:
        return _SHORTEST <= signals.seconds <= _LONGEST and signals.rate / 2 > _LOWEST + 2 * _NEIGHBOURHOOD

    def referenced(self, signals: Signals) -> tuple[Self, Peaks]:
        spectra, reach = _spectra(signals)[0], _reach(signals)
        # An epoch with an artefact counts no more than any other.
        powers = moving_mean(np.square(np.abs(spectra)).mean(axis=2), reach) + 1e-30
        even = spectra * np.sqrt(np.median(powers, axis=1, keepdims=True) / powers)[:, :, None]
        background = moving_mean((even.mT @ even.conj()).real, reach) / len(signals)
        d = background.shape[1]
        floors = 1e-3 * np.einsum("fii->f", background)[:, None, None] / d + 1e-30
        own = replace(self, whiteners=inverse_roots(background + floors * np.eye(d)))
        return own, own.features(signals)

    def features(self, signals: Signals) -> Peaks:
        spectra, frequencies = _spectra(signals)
        whitened = spectra @ self.whiteners
        powers = np.square(np.abs(whitened)).mean(axis=2) + 1e-30
        background = moving_mean(powers, _reach(signals))
        amplitudes = (whitened / np.sqrt(background)[:, :, None]).swapaxes(0, 1)
        return Peaks(amplitudes, np.log(powers / background).T, tuple(frequencies.tolist()))

    def found(self, members: Sequence[Member]) -> str:
        clear = next((one.metric.clear for one in members if isinstance(one.metric, LineSources)), [])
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


def _best_lines(peaks: Peaks, codes: Array) -> tuple[Array, Array, Array]:
    """Their places and Fisher ratios, best first; and each class's contrast, as (classes, lines, d, d)."""
    ratios = _fisher_ratios(peaks.powers, codes)
    beside = np.pad(ratios, 1)
    tops = np.flatnonzero((ratios >= beside[:-2]) & (ratios >= beside[2:]))
    places = tops[np.argsort(-ratios[tops], kind="stable")][: max(_FEWEST_LINES, 3 * (codes.max() + 1))]
    means = class_means(vectorize(_logarithms(peaks.amplitudes[:, places])).reshape(len(codes), -1), codes)
    return (
        places,
        ratios[places],
        unvectorize((means - means.mean(axis=0)).reshape(len(means), len(places), -1)),
    )


def _logarithms(amplitudes: Array) -> Array:
    """log(I + Re uuᴴ) for each vector u. Turned to its principal phase, u has orthogonal parts."""
    turned = amplitudes * np.exp(-0.5j * np.angle(np.square(amplitudes).sum(axis=-1, keepdims=True)))
    parts = np.stack([turned.real, turned.imag], axis=-1)
    lengths = np.square(parts).sum(axis=-2, keepdims=True) + 1e-30
    return parts * (np.log1p(lengths) / lengths) @ parts.mT
