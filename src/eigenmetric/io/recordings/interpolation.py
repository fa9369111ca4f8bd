"""MNE's interpolation of bad channels, as weights: spherical splines for EEG, and field mapping for MEG."""

from typing import Any
from warnings import catch_warnings

import mne
import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.io.channel_names import electrode
from eigenmetric.io.recordings.positions import standard_positions

_FEWEST_GOOD = 3
_FAMILIES = {"eeg": "eeg", "mag": "meg", "grad": "meg"}


def interpolation_weights(info: Any, types: dict[str, str], bad: list[str], good: list[str]) -> Array | None:
    """(bad, good), or None if the position of a bad channel, or of too many good ones, is unknown."""
    weights = np.zeros((len(bad), len(good)))
    for family in {_FAMILIES.get(types[name]) for name in bad}:
        own_bad, own_good = (
            [name for name in names if _FAMILIES.get(types[name]) == family] for names in (bad, good)
        )
        with mne.use_log_level("error"), catch_warnings(action="ignore"):
            placed = _with_positions(info, [*own_bad, *own_good], family) if family else None
            known = placed.ch_names if placed else []
            if known[: len(own_bad)] != own_bad or len(known) < len(own_bad) + _FEWEST_GOOD:
                return None
            unit = mne.EvokedArray(np.eye(len(known)), placed)
            unit.info["bads"] = own_bad
            found = unit.interpolate_bads(origin=_centre(placed, family)).data[: len(own_bad), len(own_bad) :]
        weights[np.ix_(list(map(bad.index, own_bad)), list(map(good.index, known[len(own_bad) :])))] = found
    return weights


def _with_positions(info: Any, names: list[str], family: str) -> Any:
    """Those channels that have one: in the file or, failing that, by their names in the 10-05 system."""
    own = mne.pick_info(info, [info.ch_names.index(name) for name in names])
    if family == "meg":
        return own
    positions = {one["ch_name"]: one["loc"][:3] for one in own["chs"] if np.nan_to_num(one["loc"][:3]).any()}
    positions = positions or {
        name: standard_positions()[electrode(name)]
        for name in names
        if electrode(name) in standard_positions()
    }
    if not positions:
        return None
    montage = mne.channels.make_dig_montage(positions, coord_frame="head")
    return mne.create_info(list(positions), info["sfreq"], "eeg").set_montage(montage)


def _centre(info: Any, family: str | None) -> Any:
    """That of the head. A sphere cannot be fitted to a few electrodes."""
    return "auto" if family == "eeg" and len(info.ch_names) >= 16 else (0.0, 0.0, 0.04)
