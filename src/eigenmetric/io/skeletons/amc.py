"""Acclaim motion capture: a skeleton (ASF) and its joint angles (AMC) to joint positions."""

import re

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import FileError
from eigenmetric.io.skeletons.asf import CHANNELS, Skeleton, numbered_words, read_asf, rotation
from eigenmetric.io.tables.text import decode

_Frames = tuple[dict[str, Array], int, bool]
"""Each moving bone's (frames, channels) values, the number of frames, and whether angles are degrees."""


def read_motion(asf: bytes, amc: bytes, name: str) -> Array:
    """(frames, joints, 3) in centimetres: the root, then the far end of each bone in the skeleton's order.

    With R the rotation by a bone's angles, applied in the order of its `dof` line:

        M_b = M_parent · C · R · Cᵀ        p_b = p_parent + M_b · (length · direction)
    """
    with np.errstate(all="ignore"):
        try:
            skeleton = read_asf(decode(asf, "its ASF skeleton"))
        except KeyError as error:
            raise FileError(
                name, f"has an ASF skeleton that lacks {error}.", "Check that the file is whole."
            ) from None
        except (ValueError, IndexError) as error:
            raise FileError(name, f"has a malformed ASF skeleton: {error}.") from None
        text = decode(amc, "it")
        frames = _regular_frames(text, skeleton) or _read_frames(text, skeleton, name)
        positions = _pose(skeleton, *frames)
    if not np.isfinite(positions).all():
        frame = (~np.isfinite(positions)).any(axis=(1, 2)).argmax() + 1
        raise FileError(
            name, f"has NaN or infinity in frame {frame} or in its skeleton.", "Mend those values."
        )
    return positions


def _regular_frames(text: str, skeleton: Skeleton) -> _Frames | None:
    """Read by columns of words, if all frames are whole and list their bones in one order; else None.

    Nearly every file is like that, and this is several times faster than ``_read_frames``.
    """
    sizes = {key: len(bone.channels) for key, bone in skeleton.bones.items() if bone.channels}
    first = re.search(r"^[ \t]*\d+[ \t]*$", text, re.MULTILINE)
    if not first:
        return None
    header = [words[0] for _, words in numbered_words(text[: first.start()])]
    words, period = text[first.start() :].split(), 1 + len(sizes) + sum(sizes.values())
    if len(words) % period or set(header) - {":fully-specified", ":degrees"}:
        return None
    columns = (words[start::period] for start in range(period))
    if not "".join(next(columns)).isdigit():
        return None
    values = {}
    for names in columns:
        key = names[0].lower()
        if key not in sizes or key in values or len(set(names)) > 1:
            return None
        try:
            values[key] = np.array([next(columns) for _ in range(sizes[key])], dtype=np.float64).T
        except ValueError:
            return None
    return values, len(words) // period, skeleton.degrees or ":degrees" in header


def _read_frames(text: str, skeleton: Skeleton, name: str) -> _Frames:
    sizes = {key: len(bone.channels) for key, bone in skeleton.bones.items() if bone.channels}
    rows: dict[str, list[list[float]]] = {key: [] for key in sizes}
    frames, degrees = 0, skeleton.degrees

    def check_frame() -> None:
        if missing := [key for key in rows if len(rows[key]) < frames]:
            raise FileError(
                name,
                f"has no line for {missing[0]!r} in frame {frames}.",
                "If the file is truncated, get it again or remove that frame.",
            )

    for number, (key, *words) in numbered_words(text):
        if key in sizes:
            try:
                values = list(map(float, words))
            except ValueError:
                values = []
            if len(values) != sizes[key] or len(rows[key]) != frames - 1:
                raise FileError(
                    name,
                    f"needs {sizes[key]} numbers for {key!r}, once in each frame, but frame {frames} has "
                    f"{' '.join(words)[:60]!r}.",
                    "Check that the file is whole.",
                    place=f"line {number}",
                )
            rows[key].append(values)
        elif key.isdigit() and not words:
            check_frame()
            frames += 1
        elif key.startswith(":"):
            degrees = {":degrees": True, ":radians": False}.get(key, degrees)
        elif words or key not in skeleton.bones:
            raise FileError(
                name,
                f"has {key[:30]!r}, which is no moving bone of the skeleton.",
                "Check that this is an AMC file, and that the ASF file belongs to it.",
                place=f"line {number}",
            )
    check_frame()
    if not frames:
        raise FileError(name, "holds no frames.", "Check that it is an AMC file.")
    return {key: np.array(values) for key, values in rows.items()}, frames, degrees


def _pose(skeleton: Skeleton, values: dict[str, Array], frames: int, degrees: bool) -> Array:
    turned, placed = {}, {}
    for key in ["root", *skeleton.parents]:
        bone = skeleton.bones[key]
        channels = {channel: values[key][:, i] for i, channel in enumerate(bone.channels)}
        angles = [(channel[1], column) for channel, column in channels.items() if channel[0] == "r"]
        local = bone.axes @ rotation(angles, degrees) @ bone.axes.T
        if key == "root":
            shift = np.column_stack([channels.get(channel, np.zeros(frames)) for channel in CHANNELS[:3]])
            turned[key], placed[key] = local, bone.offset + shift
        else:
            parent = skeleton.parents[key]
            turned[key] = turned[parent] @ local
            placed[key] = placed[parent] + turned[key] @ bone.offset
    return np.stack([placed[key] for key in skeleton.bones], axis=1) * skeleton.centimetres
