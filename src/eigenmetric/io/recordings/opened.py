"""A recording in any format, once it is opened."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from eigenmetric.io.events.event import Annotation, RecordClock
from eigenmetric.notes import Note


@dataclass(frozen=True)
class Opened:
    recording: Any
    """MNE's ``Raw`` or ``Epochs``."""
    annotations: list[Annotation] | None = None
    """If those that MNE has read are not to be used."""
    clock: RecordClock | None = None
    units: dict[str, tuple[str, float]] | None = None
    """In a format without types: each channel's unit as it is spelled, and the factor that MNE has
    applied."""
    rates: dict[str, float] = field(default_factory=dict)
    """Of the channels that were sampled more slowly than the others."""
    at_rate: "Callable[[float], Opened] | None" = None
    """Opens it again without the channels that were sampled faster than this."""
    epoch_names: list[str] | None = None
    is_open_ended: bool = False
    """Whether the file leaves its length unsaid."""
    notes: list[Note] = field(default_factory=list)
