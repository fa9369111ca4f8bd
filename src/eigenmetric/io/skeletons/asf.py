"""The skeleton file (ASF) of Acclaim motion capture."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from eigenmetric.arrays import Array

_CENTIMETRES_PER_INCH = 2.54
CHANNELS = ("tx", "ty", "tz", "rx", "ry", "rz")


@dataclass(frozen=True)
class Bone:
    offset: Array
    """Length times direction; for the root, its position."""
    axes: Array
    """C, the rotation from the bone's axes to the world's."""
    channels: list[str]


@dataclass(frozen=True)
class Skeleton:
    bones: dict[str, Bone]
    """The root first, then as in the file."""
    parents: dict[str, str]
    """Parents before their children."""
    degrees: bool
    centimetres: float


def numbered_words(text: str) -> list[tuple[int, list[str]]]:
    """The number and the words of each line that is more than a comment."""
    split = (line.partition("#")[0].split() for line in text.lower().split("\n"))
    return [(number, words) for number, words in enumerate(split, 1) if words]


def read_asf(text: str) -> Skeleton:
    """Raises KeyError for what the file lacks, and ValueError or IndexError for what is malformed."""
    sections: dict[str, list[list[str]]] = {"": []}
    section = ""
    for _, words in numbered_words(text):
        if words[0].startswith(":"):
            section = words[0]
            sections[section] = []
        else:
            sections[section].append(words)
    units = {words[0]: words[1] for words in sections.get(":units", [])}
    degrees, length = units.get("angle", "deg").startswith("deg"), float(units.get("length", 1))
    if not 0 < length < np.inf:
        raise ValueError(f"the unit of length is {length}")

    def bone(
        offset: Array, angles: list[str], order: str, channels: list[str], known: tuple[str, ...]
    ) -> Bone:
        if sorted(order) != ["x", "y", "z"]:
            raise ValueError(f"the axis order is {order!r}")
        if not set(channels) <= set(known):
            raise ValueError(
                f"the degrees of freedom {' '.join(channels)!r} are not among {' '.join(known)!r}"
            )
        turns = dict(zip("xyz", _triple(angles)[:, None], strict=True))
        return Bone(offset, rotation([(axis, turns[axis]) for axis in order], degrees)[0], channels)

    root = {words[0]: words[1:] for words in sections[":root"]}
    position = _triple(root["position"])
    bones = {"root": bone(position, root["orientation"], root["axis"][0], root["order"], CHANNELS)}
    entry: dict[str, list[str]] = {}
    for words in sections[":bonedata"]:
        entry[words[0]] = words[1:]
        if words[0] == "end":
            offset, axis = float(entry["length"][0]) * _triple(entry["direction"]), entry["axis"]
            if entry["name"][0] in bones:
                raise ValueError(f"two bones are named {entry['name'][0]!r}")
            bones[entry["name"][0]] = bone(offset, axis[:3], axis[3], entry.get("dof", []), CHANNELS[3:])
            entry = {}
    return Skeleton(bones, _parents(sections[":hierarchy"], bones), degrees, _CENTIMETRES_PER_INCH / length)


def _triple(words: list[str]) -> Array:
    if len(words) != 3:
        raise ValueError(f"{' '.join(words)!r} is not three numbers")
    return np.array([float(word) for word in words])


def _parents(hierarchy: list[list[str]], bones: dict[str, Bone]) -> dict[str, str]:
    children: dict[str, list[str]] = defaultdict(list)
    for parent, *names in hierarchy:
        children[parent] += names
    parents, queue = {}, ["root"]
    for parent in queue:
        for child in children[parent]:
            if child in queue or child not in bones:
                raise ValueError(f"the hierarchy names {child!r} twice, or there is no such bone")
            parents[child] = parent
            queue.append(child)
    if loose := [name for name in bones if name not in queue]:
        raise ValueError(f"the hierarchy does not join {loose[0]!r} to the root")
    return parents


def rotation(turns: list[tuple[str, Array]], degrees: bool) -> Array:
    """(frames, 3, 3): turns about the fixed axes, the first applied first. x, y, z gives Rz·Ry·Rx."""
    total = np.eye(3)[None]
    for axis, angles in turns:
        radians = np.deg2rad(angles) if degrees else angles
        i, j, k = (("xyz".index(axis) + step) % 3 for step in range(3))
        turn = np.zeros((len(angles), 3, 3))
        turn[:, i, i] = 1
        turn[:, j, j] = turn[:, k, k] = np.cos(radians)
        turn[:, k, j], turn[:, j, k] = np.sin(radians), -np.sin(radians)
        total = turn @ total
    return total
