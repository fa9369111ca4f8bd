"""Three sets of raw epochs for ``benchmarks.decoding``: python -m benchmarks.decoding_sets CLONES OUT

CLONES holds a git clone of each repository of ``SETS`` under the name ``owner+name``.
"""

import argparse
import io
from itertools import product
from pathlib import Path
from typing import Any

import edfio
import numpy as np
from scipy.io import loadmat
from scipy.signal import butter, resample_poly, sosfiltfilt

from benchmarks.accuracy.fresh_sets import Samples, Snapshot

_RUNS = "data/physionet.org/files/eegmmidb/1.0.0/MNE-eegbci-data/files/eegmmidb/1.0.0"


def imagined_hands(source: Snapshot, subject: int, run: int) -> Samples:
    """The 15 trials of a run: above 1 Hz, at 128 Hz, from 0.5 to 3.5 s after the cue."""
    recording = edfio.read_edf(source.read(f"{_RUNS}/S{subject:03}/S{subject:03}R{run:02}.edf"))
    high_pass = butter(4, 1, "highpass", fs=160, output="sos")
    eeg = resample_poly(sosfiltfilt(high_pass, [one.data for one in recording.signals]), 128, 160, axis=1)
    for cue in recording.annotations:
        if cue.text != "T0":  # rest
            start = round((cue.onset + 0.5) * 128)
            yield {"series": eeg[:, start : start + 3 * 128], "y": cue.text}


def mi_physionet(source: Snapshot) -> Samples:
    for subject in range(1, 11):
        trials = [trial for run in (4, 8, 12) for trial in imagined_hands(source, subject, run)]
        for place, trial in enumerate(trials):
            yield trial | {"groups": subject, "split": "train" if place < 23 else "test"}


def edf_runs(source: Snapshot) -> Samples:
    for trained, run in product((4, 8), repeat=2):
        for trial in imagined_hands(source, 1, run):
            yield trial | {"groups": trained, "split": "train" if run == trained else "test"}


def ssvep_kolodziej(source: Snapshot) -> Samples:
    for subject, hertz, split in product(range(1, 6), range(5, 9), ("train", "test")):
        file = source.read(f"Subject_{subject}/session_{hertz}Hz_{split}_3_electrodes.mat")
        for window in loadmat(io.BytesIO(file))[f"X_{split}"].reshape(-1, 2 * 256, 3):
            yield {"series": window.T, "y": hertz, "groups": subject, "split": split}


_PHYSIONET = "LeVraiDwi+total-perspective-vortex", "0096580fbcd7948df0f198f5cbd2c7bb5eddaba8"
_KOLODZIEJ = "kolodzima+CNN_limited_SSVEP_dataset", "3dcc6f17055a2bb5e075a4136f8a42ac82093343"
SETS = (mi_physionet, _PHYSIONET, 128), (edf_runs, _PHYSIONET, 128), (ssvep_kolodziej, _KOLODZIEJ, 256)
"""Each recipe, with its clone and commit, and the sampling rate of its epochs."""


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.decoding_sets", description=__doc__)
    parser.add_argument("clones", type=Path, metavar="CLONES")
    parser.add_argument("out", type=Path, metavar="OUT", help="folder for NAME.npz")
    asked = parser.parse_args()
    asked.out.mkdir(parents=True, exist_ok=True)
    for recipe, (clone, commit), rate in SETS:
        samples = list(recipe(Snapshot(asked.clones / clone, commit)))
        arrays: dict[str, Any] = {key: np.array([sample[key] for sample in samples]) for key in samples[0]}
        np.savez(asked.out / f"{recipe.__name__}.npz", rate=rate, **arrays)
        print(recipe.__name__, arrays["series"].shape)


if __name__ == "__main__":
    main()
