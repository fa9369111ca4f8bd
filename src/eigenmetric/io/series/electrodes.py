"""The steps that mix the channels of a recording: interpolating the bad ones, and a new reference."""

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import FileError
from eigenmetric.io.channel_names import place_of, places_of
from eigenmetric.io.file_data import FileData
from eigenmetric.io.settings import Reading
from eigenmetric.notes import listing

MOST_BAD = 0.25
"""The share of the channels that may be made up or left out for being bad."""
REFERENCED = ("eeg", "ecog", "seeg", "dbs")


def interpolation(data: FileData, own_names: list[str], bad: list[int], good: list[int]) -> Array | None:
    """(bad, good) weights, if the file allows it. ``own_names`` are those in the file."""
    if not (bad and data.interpolation) or len(bad) > max(1, MOST_BAD * (len(bad) + len(good))):
        return None
    return data.interpolation([own_names[i] for i in bad], [own_names[i] for i in good])


def rereference(
    name: str,
    values: Array,
    titles: list[str],
    types: list[str] | None,
    used: list[int],
    averaged: list[int],
    bad: set[int],
    reading: Reading,
) -> None:
    """Change the ``used`` channels of ``values``, along its last axis."""
    electrodes, averaged = (
        [i for i in some if i not in bad and (types is None or types[i] in REFERENCED)]
        for some in (used, averaged)
    )
    if not electrodes:
        raise FileError(name, "has no EEG channel, so reading.reference does not apply.", "Leave it out.")
    if reading.reference == ("average",):
        values[..., electrodes] -= values[..., averaged or electrodes].mean(axis=-1, keepdims=True)
        return
    if absent := [one for one in reading.reference if place_of(one, titles) is None]:
        raise FileError(
            name,
            f"has no channel {listing(absent)}, which reading.reference names. It has {listing(titles, 70)}.",
        )
    places = places_of(reading.reference, titles)
    if unusable := [titles[i] for i in places if i in bad or not np.isfinite(values[..., i]).all()]:
        raise FileError(name, f"has no good signal in the reference {listing(unusable)}.", "Choose another.")
    values[..., electrodes] -= values[..., places].mean(axis=-1, keepdims=True)
