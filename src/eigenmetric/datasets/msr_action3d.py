"""MSR-Action3D: 20 actions by 10 subjects, as Kinect skeletons."""

import re
from pathlib import Path

from eigenmetric.datasets.files import CheckedFiles, Files
from eigenmetric.errors import InputError
from eigenmetric.io.skeletons.kinect import read_skeleton
from eigenmetric.io.tables.text import decode
from eigenmetric.notes import named_count
from eigenmetric.study import Study, metadata_table

_NAME = r"a\d\d_s\d\d_e\d\d"

FILES = Files(
    rf"{_NAME}_skeleton3D\.txt",
    "a01_s01_e01_skeleton3D.txt",
    {"bf9c8199f4d6eea901ec8fb7d7df725af96da49092fa14b26071c1f6dedb1893": "the pinned public copy"},
    extras=r"544\.txt",
)

_UNLISTED = """
    a02_s03_e02 a04_s03_e01 a07_s04_e01 a13_s02_e02 a13_s02_e03 a13_s06_e01 a13_s06_e02 a13_s06_e03
    a13_s08_e02 a13_s09_e01 a13_s09_e02 a13_s09_e03 a13_s10_e02 a14_s03_e01 a20_s02_e01 a20_s02_e02
    a20_s02_e03 a20_s06_e01 a20_s07_e01 a20_s07_e03 a20_s08_e02 a20_s08_e03 a20_s10_e03
"""
"""The 23 of the 567 sequences that the usual list of 544 leaves out."""

_FEWEST_FRAMES = 4


def read(path: Path | None) -> Study:
    """The sequences named in 544.txt, or else the usual 544. Groups are subjects, "1" to "10"."""
    checked, texts, listed = CheckedFiles(FILES, path), {}, None
    for file, data in checked:
        if FILES.counts(file.name):
            texts[file.name[:11].lower()] = data
        else:
            listed = set(re.findall(_NAME, decode(data, file).lower()))
    if listed is None:
        listed = texts.keys() - _UNLISTED.split()
    notes, skeletons = [checked.note()], {}
    if unlisted := sorted(texts.keys() - listed):
        notes.append(f"Left out, as not in the list of 544: {named_count(unlisted, 'sequence')}.")
    if absent := sorted(listed - texts.keys()):
        notes.append(f"Listed but absent: {named_count(absent, 'sequence')}.")
    for name in sorted(listed & texts.keys()):
        try:
            frames, remarks = read_skeleton(texts[name], name)
            notes += map(str, remarks)
            if len(frames) < _FEWEST_FRAMES:
                raise InputError(f"{name} has fewer than {_FEWEST_FRAMES} usable frames.")
            skeletons[name] = frames
        except InputError as error:
            notes.append(f"Left out: {error}")
    if not skeletons:
        raise InputError(" ".join([f"{path} holds no usable sequence.", *notes[1:4]]))
    actors = [str(int(name[5:7])) for name in skeletons]
    return Study(
        "skeleton",
        list(skeletons.values()),
        metadata_table(
            id=list(skeletons),
            label=[name[:3] for name in skeletons],
            n_times=[*map(len, skeletons.values())],
            subject=actors,
            group=actors,
        ),
        notes=notes,
        checksum=checked.checksum(),
    )
