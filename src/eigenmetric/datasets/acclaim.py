"""Acclaim motion capture: a skeleton (ASF) and its joint angles (AMC) to joint positions."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.datasets.text import decode
from eigenmetric.errors import InputError

_CENTIMETRES_PER_INCH = 2.54
_CHANNELS = ("tx", "ty", "tz", "rx", "ry", "rz")


@dataclass(frozen=True)
class _Bone:
    offset: Array
    """Length times direction; for the root, its position."""
    axes: Array
    """C, the rotation from the bone's axes to the world's."""
    channels: list[str]


@dataclass(frozen=True)
class _Skeleton:
    bones: dict[str, _Bone]
    """The root first, then as in the file."""
    parents: dict[str, str]
    """Parents before their children."""
    degrees: bool
    centimetres: float


def read_motion(asf: bytes, amc: bytes, name: str) -> Array:
    """(frames, joints, 3) in centimetres: the root, then the far end of each bone in the skeleton's order.

    With R the rotation by a bone's angles, applied in the order of its `dof` line:

        M_b = M_parent · C · R · Cᵀ        p_b = p_parent + M_b · (length · direction)
    """
    with np.errstate(all="ignore"):
        try:
            skeleton = _read_skeleton(_lines(asf))
        except KeyError as error:
            raise InputError(
                f"{name}: its ASF skeleton lacks {error}. Check that the file is whole."
            ) from None
        except (ValueError, IndexError) as error:
            raise InputError(f"{name}: its ASF skeleton is malformed: {error}.") from None
        positions = _pose(skeleton, *_read_frames(_lines(amc), skeleton, name))
    if not np.isfinite(positions).all():
        frame = (~np.isfinite(positions)).any(axis=(1, 2)).argmax() + 1
        raise InputError(f"{name}: frame {frame} or the skeleton holds NaN or infinity. Mend those values.")
    return positions


def _lines(data: bytes) -> list[tuple[int, list[str]]]:
    """The number and the words of each line that is more than a comment."""
    split = (line.partition("#")[0].split() for line in decode(data).lower().split("\n"))
    return [(number, words) for number, words in enumerate(split, 1) if words]


def _read_skeleton(lines: list[tuple[int, list[str]]]) -> _Skeleton:
    sections: dict[str, list[list[str]]] = {"": []}
    section = ""
    for _, words in lines:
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
    ) -> _Bone:
        if sorted(order) != ["x", "y", "z"]:
            raise ValueError(f"the axis order is {order!r}")
        if not set(channels) <= set(known):
            raise ValueError(
                f"the degrees of freedom {' '.join(channels)!r} are not among {' '.join(known)!r}"
            )
        turns = dict(zip("xyz", _triple(angles)[:, None], strict=True))
        return _Bone(offset, _rotation([(axis, turns[axis]) for axis in order], degrees)[0], channels)

    root = {words[0]: words[1:] for words in sections[":root"]}
    position = _triple(root["position"])
    bones = {"root": bone(position, root["orientation"], root["axis"][0], root["order"], _CHANNELS)}
    entry: dict[str, list[str]] = {}
    for words in sections[":bonedata"]:
        entry[words[0]] = words[1:]
        if words[0] == "end":
            offset, axis = float(entry["length"][0]) * _triple(entry["direction"]), entry["axis"]
            if entry["name"][0] in bones:
                raise ValueError(f"two bones are named {entry['name'][0]!r}")
            bones[entry["name"][0]] = bone(offset, axis[:3], axis[3], entry.get("dof", []), _CHANNELS[3:])
            entry = {}
    return _Skeleton(bones, _parents(sections[":hierarchy"], bones), degrees, _CENTIMETRES_PER_INCH / length)


def _triple(words: list[str]) -> Array:
    if len(words) != 3:
        raise ValueError(f"{' '.join(words)!r} is not three numbers")
    return np.array([float(word) for word in words])


def _parents(hierarchy: list[list[str]], bones: dict[str, _Bone]) -> dict[str, str]:
    children = defaultdict(list)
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


def _read_frames(
    lines: list[tuple[int, list[str]]], skeleton: _Skeleton, name: str
) -> tuple[dict[str, Array], int, bool]:
    """Each moving bone's (frames, channels) values, the number of frames, and whether angles are degrees."""
    sizes = {key: len(bone.channels) for key, bone in skeleton.bones.items() if bone.channels}
    rows: dict[str, list[list[float]]] = {key: [] for key in sizes}
    frames, degrees = 0, skeleton.degrees

    def check_frame() -> None:
        if missing := [key for key in rows if len(rows[key]) < frames]:
            raise InputError(
                f"{name}: frame {frames} has no line for {missing[0]!r}. If the file is truncated, get it "
                "again or remove that frame."
            )

    for number, (key, *words) in lines:
        if key in sizes:
            try:
                values = list(map(float, words))
            except ValueError:
                values = []
            if len(values) != sizes[key] or len(rows[key]) != frames - 1:
                raise InputError(
                    f"{name}, line {number}: {key!r} needs {sizes[key]} numbers, once in each numbered frame, "
                    f"but frame {frames} has {' '.join(words)[:60]!r}. Check that the file is whole."
                )
            rows[key].append(values)
        elif key.isdigit() and not words:
            check_frame()
            frames += 1
        elif key.startswith(":"):
            degrees = {":degrees": True, ":radians": False}.get(key, degrees)
        elif words or key not in skeleton.bones:
            raise InputError(
                f"{name}, line {number}: {key[:30]!r} is no moving bone of the skeleton. Check that this is "
                "an AMC file, and that the ASF file belongs to it."
            )
    check_frame()
    if not frames:
        raise InputError(f"{name} holds no frames. Check that it is an AMC file.")
    return {key: np.array(values) for key, values in rows.items()}, frames, degrees


def _pose(skeleton: _Skeleton, values: dict[str, Array], frames: int, degrees: bool) -> Array:
    turned, placed = {}, {}
    for key in ["root", *skeleton.parents]:
        bone = skeleton.bones[key]
        channels = {channel: values[key][:, i] for i, channel in enumerate(bone.channels)}
        angles = [(channel[1], column) for channel, column in channels.items() if channel[0] == "r"]
        local = bone.axes @ _rotation(angles, degrees) @ bone.axes.T
        if key == "root":
            shift = np.column_stack([channels.get(channel, np.zeros(frames)) for channel in _CHANNELS[:3]])
            turned[key], placed[key] = local, bone.offset + shift
        else:
            parent = skeleton.parents[key]
            turned[key] = turned[parent] @ local
            placed[key] = placed[parent] + turned[key] @ bone.offset
    return np.stack([placed[key] for key in skeleton.bones], axis=1) * skeleton.centimetres


def _rotation(turns: list[tuple[str, Array]], degrees: bool) -> Array:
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
