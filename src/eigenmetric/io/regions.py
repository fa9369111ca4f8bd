"""Series and matrices with named columns, and the columns that a study or a model has settled on."""

from dataclasses import dataclass, field

from eigenmetric.arrays import Array
from eigenmetric.io.events.event import Event
from eigenmetric.notes import Note


@dataclass(frozen=True)
class Regions:
    """One sample: the regions of a scan, the channels of a recording, or the columns of a table."""

    series: Array
    """(time, r), or an (r, r) matrix. A flat region is a column of zeros, so the others keep their places.

    A picture, a skeleton or a vector is carried as it is.
    """
    names: list[str] | None
    """Atlas codes or column titles. None for a table with no header."""
    flat: dict[int, str] = field(default_factory=dict)
    """For each column without a signal, the cause."""
    notes: list[Note] = field(default_factory=list)
    confounded: bool = False
    """Whether confounds were regressed out."""
    parts: list[str] = field(default_factory=list)
    """If every region comes several times, as in several bands: what each round of columns is."""
    rate: float | None = None
    units: list[str] | None = None
    kept: Array | None = None
    """For each time point that was recorded, whether it is in the series. None if all are."""
    quality: dict[str, float] = field(default_factory=dict)
    """Those of the study's ``QUALITY_COLUMNS`` that its file and its confounds tell."""
    numbers: list[str] | None = None
    """Without names, the number of each column in its file."""
    types: list[str] | None = None
    can_interpolate: bool = False
    """Whether the flat channels could be interpolated."""
    events: list[Event] = field(default_factory=list)
    """At the time points of ``series``."""

    @property
    def count(self) -> int:
        """The number of regions."""
        return self.series.shape[1] // (len(self.parts) or 1)


@dataclass(frozen=True)
class Layout:
    """The columns of the training data, which later samples must match."""

    names: list[str]
    kept: list[int]
    named: bool
    """Whether the names come from a header or an atlas, and not from positions."""
    confounded: bool = False
    parts: list[str] = field(default_factory=list)
    units: list[str] | None = None
    rate: float | None = None
    saved_shape: list[int] | None = None
    """That of the first matrix in its file."""
    edges: list[str] | None = None
    """The titles of the columns, if the matrices came as triangles in a table."""
    types: list[str] | None = None
    span: list[float] | None = None
    """If the samples came as epochs of one span: its start and end, in seconds from the event."""
    scales: list[float] | None = None
    """For each column that is kept, the factor that brings it near the others' size."""

    def channels(self, titles: dict[str, str]) -> list[str]:
        """The name of each column that is kept. ``titles`` has the names of an atlas's codes."""
        names = [titles.get(self.names[i], self.names[i]) for i in self.kept]
        return [f"{name} ({part})" for part in self.parts for name in names] or names
