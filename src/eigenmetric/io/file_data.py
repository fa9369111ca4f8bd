"""What the reader of a format takes, and what it gives."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import FileError
from eigenmetric.io.limits import check_text
from eigenmetric.notes import Note
from eigenmetric.study import Kind

if TYPE_CHECKING:
    from eigenmetric.io.tables.cells import Cells


@dataclass(frozen=True)
class SampleFile:
    """The file of one sample or recording, with the files that a sheet lists beside it."""

    path: Path
    confounds: Path | None = None
    skeleton: Path | None = None
    """The ASF file of an AMC motion."""
    cells: "Cells | None" = None
    """The content of a table that was already read, to see whether it is a sheet."""


@dataclass(frozen=True)
class Event:
    """Something that happened, at a time point counted from 0."""

    start: int
    name: str
    length: int = 0

    @property
    def is_bad(self) -> bool:
        """Whether it marks a span as bad, or the seam of two recordings."""
        return self.name.lower().startswith("bad") or self.is_seam

    @property
    def is_seam(self) -> bool:
        """The length of a seam is that of signal which is gone already."""
        return self.name.lower().startswith(("edge", "boundary"))


@dataclass(frozen=True)
class FileData:
    """The numbers of one file, and what it says about them."""

    values: Array
    kind: Kind | None = None
    """None where the format leaves it open."""
    names: list[str] | None = None
    notes: list[Note] = field(default_factory=list)
    time_first: bool = False
    """Whether a series is known to have a row for each time point."""
    lines: list[int] | None = None
    """The line of the file on which each row stands."""
    units: list[str] | None = None
    rate: float | None = None
    """The sampling rate in Hz."""
    subject: str | None = None
    start: float | None = None
    """When the recording began, in seconds since 1970."""
    bads: list[str] = field(default_factory=list)
    """The channels that are marked as bad."""
    events: list[Event] = field(default_factory=list)
    unread_triggers: bool = False
    """Whether only the header was read, and there are further events in a trigger channel."""
    tmin: float | None = None
    """For a file of epochs, the seconds from its event at which each starts. ``values`` is then (epoch, time,
    channel), with one of the ``events`` for each epoch."""
    n_dropped: int = 0
    """For a file of epochs, how many more were rejected before it was saved."""


def good_points(events: list[Event], length: int) -> Array:
    """(length,): whether each time point lies outside the spans that are marked as bad."""
    good = np.full(length, True)
    for event in events:
        if event.is_bad and not event.is_seam:
            good[max(event.start, 0) : max(event.start + event.length, 0)] = False
    return good


def placeholder(shape: tuple[int, ...]) -> Array:
    """Stands for the values of a file whose header alone was read. It takes no memory."""
    return np.broadcast_to(0.5, shape)


def read_bytes(path: Path) -> bytes:
    """A whole file, if it is within the limit on size."""
    try:
        check_text(path, path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise FileError(path, f"cannot be read: {error.strerror}.") from None
