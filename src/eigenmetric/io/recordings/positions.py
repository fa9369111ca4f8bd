"""Where the electrodes of the 10-05 system lie."""

from functools import cache

import mne

from eigenmetric.arrays import Array
from eigenmetric.io.channel_names import electrode


@cache
def standard_positions() -> dict[str, Array]:
    """In metres, by what ``electrode`` makes of each name."""
    montage = mne.channels.make_standard_montage("colin27_1005")
    info = mne.create_info(montage.ch_names, 1, "eeg").set_montage(montage)
    return {electrode(one["ch_name"]): one["loc"][:3] for one in info["chs"]}
