"""Six data sets on which nothing was tuned: python -m benchmarks.accuracy.fresh_sets CLONES OUT

The list and the recipes were fixed before any classifier was scored on them. CLONES holds a git clone of each
repository of ``SETS`` under the name ``owner+name``. OUT/NAME.npz gets the SPD matrices ``X``, the labels
``y`` and, where they exist, ``subjects`` and ``split``.
"""

import argparse
import io
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path, PurePosixPath
from typing import Any

import edfio
import numpy as np
import pandas as pd
from scipy.io import loadmat
from scipy.signal import butter, sosfiltfilt
from sklearn.covariance import ledoit_wolf

SHRINKAGE = 0.01

Samples = Iterator[dict[str, Any]]


@dataclass(frozen=True)
class Snapshot:
    """The files of a clone at one commit."""

    clone: Path
    commit: str

    def git(self, *arguments: str) -> bytes:
        return subprocess.check_output(["git", "-C", str(self.clone), *arguments])

    def read(self, path: str) -> bytes:
        return self.git("show", f"{self.commit}:{path}")

    def files(self, folder: str) -> list[str]:
        return sorted(self.git("ls-tree", "-r", "--name-only", self.commit, folder).decode().splitlines())

    def numbers(self, path: str) -> np.ndarray:
        return np.loadtxt(io.BytesIO(self.read(path)), delimiter=",")


def band_pass(signal: np.ndarray, low: float, high: float, rate: int) -> np.ndarray:
    """Filter time × channels forwards and backwards with a Butterworth filter of order 4."""
    return sosfiltfilt(butter(4, (low, high), "bandpass", fs=rate, output="sos"), signal, axis=0)


def covariance(window: np.ndarray) -> np.ndarray:
    """The covariance C of time × channels, shrunk to (1 − s) C + s tr(C)/d I with s = ``SHRINKAGE``."""
    plain = np.cov(window, rowvar=False)
    return (1 - SHRINKAGE) * plain + SHRINKAGE * np.trace(plain) / len(plain) * np.eye(len(plain))


def first_minute(eeg: np.ndarray, rate: int) -> list[np.ndarray]:
    """The covariances of the 15 windows of 4 s in the first minute of time × channels, at 1 to 40 Hz."""
    minute = band_pass(eeg[: 60 * rate], 1, 40, rate)
    return [covariance(window) for window in minute.reshape(15, 4 * rate, eeg.shape[1])]


def eeg_arithmetic(source: Snapshot) -> Samples:
    """Rest or mental arithmetic (PhysioNet's eegmat): 36 people, one recording of each state.

    The 19 scalp channels; 1 to 40 Hz; the first minute in 15 windows of 4 s; shrunk covariance.
    Protocol: folds of whole subjects.
    """
    for person, (number, state) in product(range(36), enumerate(("rest", "arithmetic"), 1)):
        subject = f"Subject{person:02}"
        scalp = edfio.read_edf(source.read(f"data/{subject}_{number}.edf")).signals[:19]
        for matrix in first_minute(np.column_stack([channel.data for channel in scalp]), 500):
            yield {"X": matrix, "y": state, "subjects": subject}


def eeg_attention(source: Snapshot) -> Samples:
    """61 children with ADHD and 60 without, who count figures in pictures (IEEE DataPort).

    19 channels; 1 to 40 Hz; the first minute in 15 windows of 4 s; shrunk covariance.
    Protocol: folds of whole subjects.
    """
    for path in map(PurePosixPath, source.files("Dataset/Matlab")):
        eeg = loadmat(io.BytesIO(source.read(str(path))))[path.stem].astype(float)
        for matrix in first_minute(eeg, 128):
            yield {"X": matrix, "y": path.parent.name.split("_")[0], "subjects": path.stem}


def emg_3dc(source: Snapshot) -> Samples:
    """11 hand gestures under the 3DC armband: 19 people, 4 cycles to train and, after a break, 4 to test.

    10 channels; 20 to 450 Hz; the two windows of 250 ms that start at one and at two thirds of each hold of
    about 5 s (two holds shorter than 1 s are left out); shrunk covariance. Three of the 22 participants are
    left out: the files of 21 are copies of those of 19, and 13 and 14 have 13 test files in common.
    Protocol: a model for each subject on its given split.
    """
    people = [person for person in range(1, 23) if person not in (13, 14, 21)]
    for person, split, cycle, gesture in product(people, ("train", "test"), range(4), range(11)):
        subject = f"Participant{person}"
        hold = source.numbers(f"{subject}/{split}/EMG/3dc_EMG_gesture_{cycle}_{gesture}.txt")
        if len(hold) < 1000:
            continue
        emg = band_pass(hold, 20, 450, 1000)
        for start in (len(emg) // 3, 2 * len(emg) // 3):
            matrix = covariance(emg[start : start + 250])
            yield {"X": matrix, "y": f"gesture{gesture:02}", "subjects": subject, "split": split}


def daily_sports(source: Snapshot) -> Samples:
    """19 daily and sports activities (UCI): 8 people who wear 5 inertial units of 9 axes.

    Every third of the 60 segments of 5 s of each activity; no filter; accelerations in g, so that the three
    kinds of sensor have like sizes; shrunk covariance. Protocol: folds of whole subjects.
    """
    units = np.tile(np.repeat([9.81, 1, 1], 3), 5)
    for person, activity, segment in product(range(1, 9), range(1, 20), range(1, 61, 3)):
        motion = source.numbers(f"data/a{activity:02}/p{person}/s{segment:02}.txt") / units
        yield {"X": covariance(motion), "y": f"a{activity:02}", "subjects": f"p{person}"}


def fmri_development(source: Snapshot) -> Samples:
    """122 children and 33 adults who watch a short film (OpenNeuro ds000228), one matrix for each.

    The source's own Ledoit-Wolf correlations of 64 BASC regions, stored as lower triangles; as in the source,
    the rows are the participants in the order of their names. Protocol: folds of samples.
    """
    folder = "lectures/2021-06-29/13-15"
    triangles = np.load(io.BytesIO(source.read(f"{folder}/MAIN_BASC064_subsamp_features.npz")))["a"]
    people = pd.read_table(io.BytesIO(source.read(f"{folder}/participants.tsv")))
    for triangle, person in zip(triangles, people.sort_values("participant_id").itertuples(), strict=True):
        lower = np.zeros((64, 64))
        lower[np.tril_indices(64, -1)] = triangle
        yield {"X": lower + lower.T + np.eye(64), "y": person.Child_Adult, "subjects": person.participant_id}


def japanese_vowels(source: Snapshot) -> Samples:
    """Which of 9 men says /ae/ (UCI): 270 utterances to train and 370 to test, stored speaker by speaker.

    Ledoit-Wolf covariance of the 12 cepstral coefficients over the 7 to 29 frames of an utterance.
    Protocol: given split.
    """
    for split, counts in {"train": [30] * 9, "test": [31, 35, 88, 44, 29, 24, 40, 50, 29]}.items():
        frames = np.loadtxt(io.BytesIO(source.read(f"ae.{split}")))
        ends = np.flatnonzero((frames == 1).all(axis=1))  # a row of ones closes each utterance
        utterances = np.split(frames, ends + 1)[:-1]
        for utterance, speaker in zip(utterances, np.repeat(range(1, 10), counts), strict=True):
            matrix, _ = ledoit_wolf(utterance[:-1])
            yield {"X": matrix, "y": f"speaker{speaker}", "split": split}


@dataclass(frozen=True)
class FreshSet:
    """A recipe, the GitHub repository with a copy of its data, who recorded them, and the copy's licence."""

    recipe: Callable[[Snapshot], Samples]
    repository: str
    commit: str
    credit: str
    licence: str


SETS = {
    "eeg_arithmetic": FreshSet(
        eeg_arithmetic,
        "manel79/EEG-arithmetic-task-Manel-Mestre",
        "4707c0b46c96d3a3cfc71363fb3ced6dc3cbc2da",
        "Zyma, Tukaev, Seleznov, Kiyono, Popov, Chernykh and Shpenkov, 2019",
        "none stated",
    ),
    "eeg_attention": FreshSet(
        eeg_attention,
        "Bishara10/EEG-Classification",
        "0ed041bc4798d16413f9fc98d8afb13503cd2e39",
        "Motie Nasrabadi, Allahverdy, Samavati and Mohammadi, 2020",
        "none stated",
    ),
    "emg_3dc": FreshSet(
        emg_3dc,
        "LibEMG/3DCDataset",
        "1af9058237a5d79a883feb2ce61f4d59090288ac",
        "Côté-Allard et al., 2019",
        "none stated",
    ),
    "daily_sports": FreshSet(
        daily_sports,
        "faris0007/Daily-and-Sports-Activity-Detection",
        "a224f057b1c4f232c1c66e48df1311e6b5444b6b",
        "Altun, Barshan and Tunçel, 2010",
        "none stated",
    ),
    "fmri_development": FreshSet(
        fmri_development,
        "netneurolab/ipn-summer-school",
        "d40572d5795108ceff8920bc8f2ffd3faabb66d9",
        "Richardson, Lisandrelli, Riobueno-Naylor and Saxe, 2018",
        "none stated",
    ),
    "japanese_vowels": FreshSet(
        japanese_vowels,
        "littleowen/Conceptor",
        "fa98a949a24af7666dd5395df15b8d52a6f33b4f",
        "Kudo, Toyama and Shimbo, 1999",
        "GPL-3.0 for the repository; none stated for the data",
    ),
}


def main() -> None:
    parser = argparse.ArgumentParser(
        "python -m benchmarks.accuracy.fresh_sets", description="Build the six untuned data sets."
    )
    parser.add_argument("clones", type=Path, help="folder with a clone named owner+name of each repository")
    parser.add_argument("out", type=Path, help="folder for NAME.npz")
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    for name, fresh in SETS.items():
        source = Snapshot(arguments.clones / fresh.repository.replace("/", "+"), fresh.commit)
        samples = list(fresh.recipe(source))
        arrays: dict[str, Any] = {key: np.array([sample[key] for sample in samples]) for key in samples[0]}
        np.linalg.cholesky(np.asarray_chkfinite(arrays["X"]))  # raises unless all are positive definite
        np.savez(arguments.out / f"{name}.npz", **arrays)
        print(name, arrays["X"].shape)


if __name__ == "__main__":
    main()
