"""A study → its series or pictures, as a method takes them."""

from pathlib import Path

from eigenmetric.features.epochs import raw_samples
from eigenmetric.storage.objects import read_object, write_object


def run(study: Path, samples: Path, *, drop_channels: list[int]) -> None:
    """The channels are counted from 1."""
    write_object(samples, "raw samples", raw_samples(read_object(study, "study"), drop_channels))
