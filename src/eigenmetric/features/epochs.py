"""The raw samples of a study as a method takes them, and whether they are epochs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.study import MOST_EPOCH_VALUES, SLOWEST_EPOCHS, Study

_SHORTEST = 8


@dataclass(frozen=True)
class SignalFacts:
    """What the steps of a method may need to know of the series."""

    sampling_rate: float | None = None
    n_channels: int | None = None


@dataclass(frozen=True)
class Epochs:
    values: Array
    """(n, channels, time)"""
    rate: float
    channels: list[str]
    start: float | None = 0.0
    """In seconds from the event. None for windows, which have none."""


@dataclass(frozen=True)
class RawSamples:
    values: Array | list[Array] | None
    """Pictures, or series of (channel, time): one array if they have one shape. None if too many to keep."""
    sampling_rate: float | None = None
    channels: list[str] | None = None
    start: float | None = 0.0

    @property
    def obstacle(self) -> str | None:
        """Why the series are no epochs, with the remedy."""
        if self.values is None or sum(one.size for one in self.values) > MOST_EPOCH_VALUES:
            return (
                f"the series hold over {MOST_EPOCH_VALUES:,} values. Lower reading.resample, or take fewer "
                "channels."
            )
        if self.sampling_rate is None:
            return "the series have no common sampling rate. Set reading.sampling_rate or reading.resample."
        if isinstance(self.values, list):
            return "the series differ in length. Set reading.epoch, reading.window or reading.crop."
        if self.values.shape[2] < _SHORTEST:
            return f"the series have fewer than {_SHORTEST} time points. Make them longer."
        return None

    @property
    def known(self) -> SignalFacts:
        count = len(self.values[0]) if self.values is not None and np.ndim(self.values[0]) == 2 else None
        return SignalFacts(self.sampling_rate, count)

    def epochs(self, rows: Array) -> Epochs | None:
        """Those of ``rows``, if the series are epochs."""
        if self.obstacle or not self.sampling_rate or self.sampling_rate < SLOWEST_EPOCHS:
            return None
        values = np.asarray(self.values)
        names = self.channels or [str(number + 1) for number in range(values.shape[1])]
        is_all = np.array_equal(rows, np.arange(len(values)))
        return Epochs(values if is_all else values[rows], self.sampling_rate, names, self.start)


def raw_samples(study: Study, drop_channels: Sequence[int] = ()) -> RawSamples:
    """Of a study as it was read. A skeleton is the series of its coordinates."""
    samples, kind = study.raw_series if study.raw_kind else study.samples, study.raw_kind or study.kind
    if samples is None:
        return RawSamples(None, study.sampling_rate)
    if kind == "picture":
        # Whole numbers would overflow in a product, without a word.
        return RawSamples(stacked([one.astype(np.float32) for one in samples]))
    names = study.raw_channels if study.raw_kind else study.channels
    names = names and [name for number, name in enumerate(names, 1) if number not in drop_channels]
    return RawSamples(channels_first(samples, drop_channels), study.sampling_rate, names, _start(study))


def _start(study: Study) -> float | None:
    reading, layout = (
        (study.file_format.reading, study.file_format.layout) if study.file_format else ({}, None)
    )
    return None if reading.get("window") else (reading.get("epoch") or (layout or {}).get("span") or [0.0])[0]


def channels_first(series: list[Array], drop_channels: Sequence[int]) -> Array | list[Array]:
    """From (time, channel), and without those channels, which are counted from 1."""
    dropped = np.array(drop_channels, int) - 1
    return stacked([np.delete(one.reshape(len(one), -1), dropped, axis=1).T.astype(float) for one in series])


def stacked(samples: list[Array]) -> Array | list[Array]:
    return np.stack(samples) if len({one.shape for one in samples}) == 1 else list(samples)
