"""How far a new sample lies outside all that a model was trained on, and the likely cause."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.geometry.spectra import Spectra
from eigenmetric.notes import listing

_SIZE, _DISTANCE, _PATTERN, _STRENGTH, _CHANNELS = range(5)
"""The places of the measures."""
_EDGES = (0.01, 0.99)
_POWER, _CHANNEL, _FACTOR = np.log(30), np.log(300), np.log(1.6)
"""How far past the training data's edges a sample is far: in its power, in a channel's, and otherwise."""
_LEAST_MARGIN, _FEWEST_CHANNELS = 0.2, 4
_FEWEST_FOR_A_BATCH = 4
_OTHER_UNIT = 2.5
"""An excess in power that no artefact reaches: 70 times the amplitude."""
_MOST_MEASURED, _MOST_ENTRIES, _FEWEST_MEASURED = 2000, 40_000_000, 200
_TRUSTED, _DOUBTED = 0.25, 0.75
"""Between these shares of the way to far, a sample's probabilities fade to equal ones."""


@dataclass(frozen=True)
class TrainingRange:
    """Means and quantiles of the training data. The measures of a sample are those of ``_measures``."""

    whitener: Array
    pattern: Array
    """The mean of the correlations between the channels."""
    low: Array
    high: Array

    def excess(self, X: Any, shape: tuple[int, ...]) -> Array | None:
        """(n, measures): how far each lies outside the range, where 1 is far.

        None unless all are finite, and have the ``shape`` of the training samples.
        """
        if not isinstance(X, Spectra):
            is_stack = isinstance(X, list | tuple | np.ndarray) and {np.shape(one) for one in X} == {shape}
            if not is_stack or np.asarray(X).dtype.kind not in "iuf" or not np.isfinite(X).all():
                return None
        measures = _measures(_matrices(X), self.whitener, self.pattern)
        margins = np.append(
            [_POWER, _FACTOR, max(self.low[_PATTERN] / 2, _LEAST_MARGIN), _FACTOR],
            [_CHANNEL] * len(self.whitener),
        )
        return np.nan_to_num(np.maximum(self.low - measures, measures - self.high) / margins).clip(0)

    @property
    def mean(self) -> Array:
        return np.linalg.inv(self.whitener @ self.whitener)

    def as_wide_as(self, other: "TrainingRange") -> "TrainingRange":
        """Around its own means, with edges no closer than those of the ``other``."""
        return replace(self, low=np.minimum(self.low, other.low), high=np.maximum(self.high, other.high))

    def trust(self, excess: Array) -> Array:
        """(n,): the share of its probabilities that a sample keeps.

        A little always stays, to keep their order.
        """
        return np.clip((_DOUBTED - excess.max(axis=1)) / (_DOUBTED - _TRUSTED), 1e-3, 1)

    def refuse_unlike(
        self, X: Any, excess: Array, channels: list[str], has_atlas: bool, adapting: bool = False
    ) -> None:
        """Raise if most samples are far. Of very few, one may be an artefact, so only their unit counts.

        When ``adapting``, only the pattern counts, since that is all that alignment cannot be trusted with.
        """
        is_far = (excess >= 1).mean(axis=0) > 0.5
        if len(excess) < _FEWEST_FOR_A_BATCH:
            is_far &= (np.arange(len(is_far)) == _SIZE) & (excess[:, _SIZE].min() >= _OTHER_UNIT)
        if adapting:
            is_far &= np.arange(len(is_far)) == _PATTERN
        if is_far.any():
            # One channel that is well on its way explains the other measures.
            strays = np.median(excess[:, _CHANNELS:], axis=0) > 0.5
            is_far[_CHANNELS:] |= strays & (strays.sum() == 1)
            cause = self._cause(X, is_far, channels, has_atlas)
            is_new = not (adapting or is_far[_SIZE] or is_far[_CHANNELS:].any())
            advice = " For a new subject, session or site, use `eigenmetric adapt`." if is_new else ""
            raise InputError(f"The samples are unlike the training data: {cause}{advice}")

    def _cause(self, X: Any, is_far: Array, channels: list[str], has_atlas: bool) -> str:
        matrices = _matrices(X)
        if is_far[_SIZE]:
            ratio = np.exp(np.nanmedian(_measures(matrices, self.whitener, self.pattern)[:, _SIZE]) / 2)
            return f"their amplitudes are {ratio:.2g} times as large. Give them in the training data's units."
        if is_far[_CHANNELS:].any():
            names = channels if len(channels) == len(self.whitener) else range(1, len(self.whitener) + 1)
            named = listing(name for name, far in zip(names, is_far[_CHANNELS:], strict=True) if far)
            return f"the size of channel {named} is far off. Check its unit, and mark it as bad if it is."
        place = (
            "that the scans are in the template space of the atlas"
            if has_atlas
            else "the channels' order and reference"
        )
        if is_far[_PATTERN] or is_far[_STRENGTH]:
            return (
                f"their channels correlate in another pattern. Check {place}, and that they hold signal and "
                "not noise. A bad channel that is filled in from the others can cause this too."
            )
        return (
            f"they lie far from its mean. Check {place}, and that they were cleaned and made into matrices "
            "in the same way."
        )


def range_of(X: Any) -> TrainingRange:
    """``X`` holds SPD matrices, as spectra or not, or epochs of (time, channel)."""
    d = X.d if isinstance(X, Spectra) else np.shape(X[0])[-1]
    matrices = _matrices(X, int(np.clip(_MOST_ENTRIES // d**2, _FEWEST_MEASURED, _MOST_MEASURED)))
    sizes = np.exp(np.log(np.einsum("nii->ni", matrices)).mean(axis=1))
    values, vectors = np.linalg.eigh(
        (matrices / sizes[:, None, None]).mean(axis=0) * np.exp(np.log(sizes).mean())
    )
    whitener = vectors / np.sqrt(np.maximum(values, 1e-15 * values[-1])) @ vectors.T
    correlations = _correlations(matrices)
    # A sample's own part of the mean would flatter it.
    of_others = correlations.sum(axis=0) - correlations
    low, high = np.nanquantile(_measures(matrices, whitener, of_others), _EDGES, axis=0)
    low[_DISTANCE], high[[_PATTERN, _STRENGTH]] = -np.inf, np.inf
    return TrainingRange(whitener, correlations.mean(axis=0), low, high)


def _matrices(X: Any, most: int | None = None) -> Array:
    rows = np.arange(len(X)) if most is None or len(X) <= most else np.arange(most) * len(X) // most
    if isinstance(X, Spectra):
        return X[rows].matrices()
    values = np.asarray(X, dtype=float)[rows]
    if values.shape[1] == values.shape[2]:
        return values
    values = values - values.mean(axis=1, keepdims=True)
    covariances = values.mT @ values
    # Epochs may be singular, as under an average reference.
    return covariances * (1 + 0.01 * np.eye(values.shape[2]))


def _correlations(matrices: Array) -> Array:
    deviations, (first, second) = (
        np.sqrt(np.einsum("nii->ni", matrices)),
        np.nonzero(~np.tri(matrices.shape[1], dtype=bool)),
    )
    return matrices[:, first, second] / deviations[:, first] / deviations[:, second]


@np.errstate(all="ignore")
def _measures(matrices: Array, whitener: Array, pattern: Array) -> Array:
    """(n, 4 + d): each sample's power, its distance at that power, how well its correlations follow the
    ``pattern``, their strength, and each channel's power beside the others'. All but the third are
    logarithms.
    """
    values = np.linalg.eigvalsh(whitener @ matrices @ whitener)
    logs = np.log(np.maximum(values, 1e-15 * values[:, -1:]))
    distances = np.log(np.linalg.norm(logs - logs.mean(axis=1, keepdims=True), axis=1) + 1e-9)
    variances = np.log(np.einsum("nii->ni", matrices) / np.square(np.linalg.inv(whitener)).sum(axis=0))
    sizes, (likeness, strength) = np.median(variances, axis=1), np.zeros((2, len(matrices)))
    if len(whitener) >= _FEWEST_CHANNELS:
        correlations = _correlations(matrices)
        strength = np.log(np.sqrt(np.square(correlations).mean(axis=1)) + 0.01)
        own, usual = (one - one.mean(axis=-1, keepdims=True) for one in (correlations, pattern))
        likeness = np.nan_to_num(
            (own * usual).sum(axis=1) / np.linalg.norm(own, axis=1) / np.linalg.norm(usual, axis=-1)
        )
    return np.column_stack([sizes, distances, likeness, strength, variances - sizes[:, None]])
