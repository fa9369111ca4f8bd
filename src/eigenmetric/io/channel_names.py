"""What a channel's name says: the electrode, its reference, and whether it holds a signal at all."""

import re
from collections.abc import Iterable
from functools import lru_cache

_ELECTRODE = re.compile(r"(?:eeg[ ._-]+)?(.+?)\.*(?:-(ref|le|ar|avg|av))?", re.IGNORECASE)
_OLD_NAMES = {"t3": "t7", "t4": "t8", "t5": "p7", "t6": "p8"}
_OF_THE_SCALP = re.compile(r"(fp|af|fc|cp|po|tp|ft|[fcpot])(z|\d\d?)")
_NUMBERED = re.compile(r"([a-h]|eeg)\d{1,3}|0\d\d")
_MARKER = re.compile(
    r"(markers?|triggers?|stim|events?|status|label|class)([\W_]?(channel|value(int)?|code))?[\W_]?\d*", re.I
)
_BOOKKEEPING = re.compile(
    r"(eeg\.)?(counter|interpolated|raw_?cq|battery(_?percent)?|time_?stamp_?m?s?|marker_?(index|type|hardware))"
    r"|(cq|eq|hsi)[._].+|sync",
    re.IGNORECASE,
)
_MOTION = re.compile(r"(gyro(scope)?|acc(el(erometer)?)?)[ ._]?[xyz]|mot\..+", re.IGNORECASE)
_OF_THE_BODY = re.compile(
    r"[hv]?(eog|ecg|ekg|emg|resp|temp|sao2|spo2|gsr|plet|event|marker)(?![a-z]{2})", re.IGNORECASE
)
_WITHOUT_TYPE = {
    "eog": r"(eeg )?([lr]oc([ -].*)?|e[12][-:][ma][12])",
    "stimulus": r"(eeg )?photic([ -].*)?|erg[12]",
}
"""The usual names of some channels of sleep laboratories, clinics and BioSemi."""


@lru_cache(maxsize=4096)
def electrode(name: str) -> str:
    """What names are compared by: "EEG C3-REF", "C3.." and "c3" give the same."""
    found = _ELECTRODE.fullmatch(name)
    key = (found[1] if found else name).casefold()
    return _OLD_NAMES.get(key, key)


def reference_of(name: str) -> str:
    """Such as "le" for "EEG C3-LE"; empty if the name has none."""
    found = _ELECTRODE.fullmatch(name)
    return (found[2] or "").casefold() if found else ""


def place_of(wanted: str, names: list[str]) -> int | None:
    """That of the name itself, or else of the only one for the same electrode."""
    if wanted in names:
        return names.index(wanted)
    key = electrode(wanted)
    alike = [place for place, name in enumerate(names) if electrode(name) == key]
    return alike[0] if len(alike) == 1 else None


def places_of(wanted: Iterable[str], names: list[str]) -> list[int]:
    """Of those that are there."""
    return [place for one in wanted if (place := place_of(one, names)) is not None]


def is_marker_name(name: str) -> bool:
    return _MARKER.fullmatch(name) is not None


def is_of_scalp(name: str) -> bool:
    return _OF_THE_SCALP.fullmatch(electrode(name).removeprefix("raw_")) is not None


def of_same_cap(names: list[str], used: list[int]) -> list[int]:
    """The other channels that are named as the ``used`` ones are: by their place, or by a number."""
    for scheme in _OF_THE_SCALP, _NUMBERED:
        fits = [i for i, name in enumerate(names) if scheme.fullmatch(electrode(name))]
        if 2 * len(set(fits) & set(used)) > len(used):
            return [i for i in fits if i not in used]
    return []


def device_channels(names: list[str]) -> dict[str, str]:
    """Those that a headset writes beside its signals, each with what it is. Motion counts only beside EEG."""
    has_eeg = any(map(is_of_scalp, names))
    found = {name: "motion" for name in names if has_eeg and _MOTION.fullmatch(name)}
    return found | {name: "state of the device" for name in names if _BOOKKEEPING.fullmatch(name)}


def stated_type(name: str) -> str | None:
    """EDF has no types, but its labels may start with one, as in "EOG left"."""
    if kind := next((kind for kind, names in _WITHOUT_TYPE.items() if re.fullmatch(names, name, re.I)), None):
        return kind
    found = _OF_THE_BODY.match(name)
    return found[1].lower() if found else None
