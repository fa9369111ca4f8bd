"""What the reader of a format takes, and what it gives."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import FileError
from eigenmetric.io.events.event import Event, RecordClock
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
    events: Path | None = None
    cells: "Cells | None" = None
    """The content of a table that was already read, to see whether it is a sheet."""
    epochs: Any = None
    """MNE's ``Epochs``, where they are in memory and ``path`` only names them."""


@dataclass(frozen=True)
class FileData:
    """The numbers of one file, and what it says about them."""

    values: Array
    kind: Kind | None = None
    """None where the format leaves it open."""
    names: list[str] | None = None
    numbers: list[str] | None = None
    """For a table without names, the number of each channel's column, from 1."""
    types: list[str] | None = None
    """Of the channels, such as "eeg" or "mag"."""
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
    positions: dict[str, list[float]] = field(default_factory=dict)
    """Of the sensors of one type, in metres."""
    interpolation: Callable[[list[str], list[str]], Array | None] | None = None
    """From the names of bad channels and of good ones, (bad, good) weights; None where the positions are
    unknown."""
    to_interpolate: tuple[str, ...] = ()
    """The channels that the study interpolates where they are bad."""
    averages_used_only: bool = False
    """In new data for a model: whether its average reference was taken over no other channels."""
    events: list[Event] = field(default_factory=list)
    clock_start: float = 0.0
    """In a table with a column of times, the first of them in seconds."""
    clock: RecordClock | None = None
    """Where the recording was paused."""
    first_point: int = 0
    """The time points of the acquisition that came before the file, which MNE's files of events count."""
    unread_triggers: bool = False
    """Whether only the header was read, and there are further events in a trigger channel."""
    tmin: float | None = None
    """For a file of epochs, the seconds from its event at which each starts. ``values`` is then (epoch, time,
    channel), with one of the ``events`` for each epoch."""
    n_dropped: int = 0
    """For a file of epochs, how many more were rejected before it was saved."""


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
