"""What a reader takes and gives."""

from dataclasses import dataclass, field
from pathlib import Path

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.io.limits import check_text
from eigenmetric.study import Kind


@dataclass(frozen=True)
class Options:
    """What the user has settled that a file may leave open. ``Reading`` describes each."""

    header: bool | None = None
    transposed: bool = False
    variable: str | None = None
    channels: tuple[str, ...] = ()
    only_channels: bool = True
    """False for a table of confounds, in which a trend or a flag is a column like any other."""

    def asks_for(self, name: str) -> bool:
        """Whether the user wants a channel by its very name, whatever it seems to be."""
        return name in self.channels


@dataclass(frozen=True)
class Entry:
    """The files of one row of a sheet."""

    path: Path
    confounds: Path | None = None
    skeleton: Path | None = None
    """The ASF file of an AMC motion."""
    options: Options = Options()


@dataclass(frozen=True)
class Event:
    """Something that happened, at a time point counted from 0."""

    start: int
    name: str
    length: int = 0

    @property
    def spoils(self) -> bool:
        """Whether it marks a span as bad, or the seam of two recordings."""
        return self.name.lower().startswith(("bad", "edge", "boundary"))


@dataclass(frozen=True)
class Content:
    """The numbers of one file, and what it says about them."""

    values: Array
    kind: Kind | None = None
    """None where the format leaves it open."""
    names: list[str] | None = None
    notes: list[str] = field(default_factory=list)
    upright: bool = False
    """Whether a series is known to have a row for each time point."""
    lines: list[int] | None = None
    """The line of the file on which each row stands."""
    units: list[str] | None = None
    rate: float | None = None
    """Time points a second."""
    subject: str | None = None
    bad: list[str] = field(default_factory=list)
    """The channels that are marked as bad."""
    events: list[Event] = field(default_factory=list)
    first_time: float | None = None
    """For a file of epochs, the seconds from its event at which each starts. ``values`` is then (epoch, time,
    channel), with one of the ``events`` for each epoch."""


def read_bytes(path: Path) -> bytes:
    """A whole file, if it is within the limit on size."""
    try:
        check_text(path, path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
