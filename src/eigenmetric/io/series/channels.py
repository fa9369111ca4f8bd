"""Choose among the channels of one sample, and find the gaps in those that count."""

from dataclasses import replace
from fnmatch import fnmatchcase

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import FileError
from eigenmetric.io.channel_names import places_of
from eigenmetric.io.regions import Regions
from eigenmetric.io.settings import Reading
from eigenmetric.notes import Note, listing


def numbered(count: int) -> list[str]:
    """Names for columns that have none: their numbers from 1."""
    return [str(column + 1) for column in range(count)]


def checked_names(names: list[str] | None, count: int, notes: list[Note]) -> list[str] | None:
    """The names that a file lists apart from its numbers, if there is one for each channel."""
    if names is None or len(set(names)) == len(names) == count:
        return names
    notes.append(Note(f"The {len(set(names))} distinct names are not used, since there are {count} channels"))
    return None


def kept_channels(name: object, names: list[str], reading: Reading) -> list[int]:
    """The places of those in ``reading.channels``, in its order; or of all."""
    places: list[int] = []
    for wanted in reading.channels:
        found = places_of([wanted], names) or [
            i for i, one in enumerate(names) if "*" in wanted and fnmatchcase(one, wanted)
        ]
        if not found:
            raise FileError(
                name, f"has no channel {wanted}, which reading.channels names. It has {listing(names, 70)}."
            )
        places += found
    return list(dict.fromkeys(places)) or list(range(len(names)))


def check_finite(name: object, values: Array, names: list[str] | None, lines: list[int] | None) -> None:
    """Refuse a table that has a gap, and say where."""
    bad = np.argwhere(~np.isfinite(values))
    if len(bad):
        row, column = bad[0][:2]
        line = f"line {lines[row]}" if lines else f"row {row + 1}"
        raise FileError(
            name,
            f"has {len(bad)} empty, NaN or infinite value(s), first at {line}, column "
            f"{names[column] if names else column + 1}.",
            "Fill them, or leave out the sample or the channel.",
        )


def flat_columns(series: Array) -> dict[int, str]:
    """The columns that are constant up to rounding."""
    size = np.abs(series).max(axis=0)
    constant = series.max(axis=0) / 2 - series.min(axis=0) / 2 <= 1e-14 * size
    return {int(i): "flat" if size[i] else "all zero" for i in np.flatnonzero(constant)}


def kept_regions(regions: Regions, reading: Reading) -> Regions:
    """The regions of a scan that ``reading.channels`` keeps."""
    if not reading.channels or regions.names is None:
        return regions
    kept = kept_channels("The atlas", regions.names, reading)
    flat = {place: regions.flat[i] for place, i in enumerate(kept) if i in regions.flat}
    return replace(regions, series=regions.series[:, kept], names=[regions.names[i] for i in kept], flat=flat)
