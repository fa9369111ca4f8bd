"""The events in a trigger channel, or in a column of markers."""

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.io.events.event import Event, runs


def events_of_codes(channel: Array, with_zero: bool = False) -> list[Event]:
    """An event for each run of one code, which lasts as long as that run. 0 stands for none, as a rule."""
    values = np.nan_to_num(channel).round().astype(np.int64)
    starts, lengths = runs(values)
    codes = values[starts]
    before, after = np.append(0, codes[:-1]), np.append(codes[1:], 0)
    held = np.pad(np.where(codes != 0, lengths, 0), 1)
    # The bits of a port do not all switch at once, so a code can pass through another for one time point.
    lies_between = (before != after) & (codes & ~(before | after) == 0) & (before & after & ~codes == 0)
    passing = (lengths == 1) & lies_between & (np.maximum(held[:-2], held[2:]) > 1)
    starts, codes = starts[~passing], codes[~passing]
    lengths, is_new = np.diff(starts, append=len(values)), (codes != 0) | with_zero
    if np.mean(values == 0) > 0.5:
        # Among pulses, a code that shows again when a second pulse ends above it has not been sent again.
        is_new[2:] &= ~((codes[2:] == codes[:-2]) & (codes[2:] & ~codes[1:-1] == 0) & (codes[2:] != 0))
    found = zip(*(one[is_new].tolist() for one in (starts, codes, lengths)), strict=True)
    return [Event(start, str(code), length) for start, code, length in found]


def events_of_words(cells: Array) -> list[Event]:
    """An event for each run of one text."""
    starts, lengths = runs(cells)
    return [
        Event(int(at), str(cells[at]), int(n)) for at, n in zip(starts, lengths, strict=True) if cells[at]
    ]
