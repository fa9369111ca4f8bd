"""HDM05: motion capture cuts of five actors, in the 14 classes of Harandi et al. (ECCV 2014)."""

from pathlib import Path

import numpy as np

from eigenmetric.datasets.files import CheckedFiles, Files
from eigenmetric.errors import InputError
from eigenmetric.io.skeletons.amc import read_motion
from eigenmetric.notes import named_count
from eigenmetric.study import Study, metadata_table

CLASSES = (
    "clapAboveHead1Reps",
    "depositFloorR",
    "elbowToKnee1RepsLelbowStart",
    "grabHighR",
    "hopBothLegs1hops",
    "jogLeftCircle4StepsRstart",
    "kickLFront1Reps",
    "lieDownFloor",
    "rotateArmsBothBackward1Reps",
    "sitDownChair",
    "sneak2StepsLStart",
    "squat1Reps",
    "standUpLieFloor",
    "throwBasketball",
)

_RATE = 120.0
"""Frames a second, as the names of the files say."""

FILES = Files(
    rf"HDM_[a-z]+(\.asf|_({'|'.join(CLASSES)})_\d+_120\.amc)",
    "HDM_bd_depositFloorR_001_120.amc",
    {
        "f7b74f3a688286a4b18a21ad699fee0efded24759b026053835065218b1b9319": "the pinned public copy",
        "70f99b55b035bd296856c68af444509641ea76a70ad69eaf0fedfa067bd32b17": (
            "the pinned public copy, with the one cut that the download leaves out"
        ),
    },
)


def read(path: Path | None) -> Study:
    """(frames, 31, 3) positions in centimetres. A file's name gives its class and its group, the actor."""
    checked, skeletons, cuts = CheckedFiles(FILES, path), {}, {}
    for file, data in checked:
        if file.suffix.lower() == ".asf":
            skeletons[file.stem[4:].lower()] = data
        else:
            cuts[file.stem[:-4]] = data
    classes = {name.lower(): name for name in CLASSES}
    notes, rows = [checked.note()], []
    for name in sorted(cuts):
        _, actor, label, _ = name.lower().split("_")
        try:
            if actor not in skeletons:
                raise InputError(f"{name} lacks its skeleton, HDM_{actor}.asf.")
            rows.append((read_motion(skeletons[actor], cuts[name], name), name, classes[label], actor))
        except InputError as error:
            notes.append(f"Left out: {error}")
    if not rows:
        raise InputError(" ".join([f"{path} holds no usable cut, such as {FILES.example}.", *notes[1:4]]))
    motions, ids, labels, actors = zip(*rows, strict=True)
    if absent := [name for name in CLASSES if name not in labels]:
        notes.append(f"Absent, of the {len(CLASSES)} classes: {named_count(absent, 'motion')}.")
    frames = np.array([len(motion) for motion in motions])
    return Study(
        "skeleton",
        list(motions),
        metadata_table(
            id=ids, label=labels, n_times=frames, subject=actors, duration=frames / _RATE, group=actors
        ),
        sampling_rate=_RATE,
        notes=notes,
        checksum=checked.checksum(),
    )
