"""An event, and the continuous stretches into which seams divide a recording."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from math import floor

import numpy as np

from eigenmetric.arrays import Array

SEAM, GAP = "edge", "BAD_ACQ_SKIP"
"""MNE's names: for where two stretches meet, and for time points that hold no signal."""
_SEAMS = re.compile(r"(edge|boundary|bad[ _]boundary|new segment|dc correction)(?![a-z])", re.IGNORECASE)

Annotation = tuple[float, float, str]
"""An onset and a duration in seconds, and a name."""


@dataclass(frozen=True)
class Event:
    """Something that began at a time point, counted from 0, and lasted ``length`` of them."""

    start: int
    name: str
    length: int = 0
    began_in_pause: bool = False
    """If so, ``start`` is where the recording went on."""

    @property
    def is_bad(self) -> bool:
        """Whether it marks a span as bad, or a seam."""
        return self.name.lower().startswith("bad") or is_seam(self.name)

    @property
    def stop(self) -> int:
        """The length of a seam is that of signal which is gone already."""
        return self.start + (0 if is_seam(self.name) else self.length)


def is_seam(name: str) -> bool:
    return _SEAMS.match(name) is not None


@dataclass(frozen=True)
class RecordClock:
    """The clock of a recording with pauses, which is stored in records of ``size`` time points."""

    starts: Array
    """The second at which each record began, from the first."""
    size: int
    resumed: Array
    """The records that follow a pause."""

    @property
    def seams(self) -> list[Event]:
        return [Event(int(record) * self.size, SEAM) for record in self.resumed]

    def point(self, seconds: float, rate: float) -> tuple[int, bool]:
        """The time point of a moment, and whether it lies in a pause."""
        record = max(int(np.searchsorted(self.starts, seconds + 0.5 / rate, "right")) - 1, 0)
        within = round((seconds - self.starts[record]) * rate)
        is_paused = within >= self.size and record + 1 in self.resumed
        return record * self.size + (self.size if is_paused else within), is_paused


def placed(annotations: Iterable[Annotation], rate: float, clock: RecordClock | None = None) -> list[Event]:
    """The events at their time points. A seam lies between two, and so gets the later."""
    events = []
    for onset, duration, name in annotations:
        if clock:
            (start, is_paused), (stop, _) = (clock.point(one, rate) for one in (onset, onset + duration))
            events.append(Event(start, name, stop - start, is_paused))
        else:
            start = floor(onset * rate + 0.501) if is_seam(name) else round(onset * rate)
            events.append(Event(start, name, round(duration * rate)))
    return events


def runs(values: Array) -> tuple[Array, Array]:
    """Where each run of equal values starts, and its length."""
    starts = np.flatnonzero(np.append(True, values[1:] != values[:-1]))[: len(values)]
    return starts, np.diff(starts, append=len(values))


def good_points(events: list[Event], length: int) -> Array:
    """(length,): whether each time point lies outside the spans that are marked as bad."""
    good = np.full(length, True)
    for event in events:
        if event.is_bad:
            good[max(event.start, 0) : max(event.stop, 0)] = False
    return good


def stretches(events: list[Event], length: int) -> list[slice]:
    """The parts of a recording that no seam divides. Each gap is a part too."""
    ends = {
        end for one in events if is_seam(one.name) or one.name.upper() == GAP for end in (one.start, one.stop)
    }
    return [slice(*pair) for pair in pairwise([0, *sorted(end for end in ends if 0 < end < length), length])]
