"""How often made-up labels on real data give a finding.

python -m benchmarks.sham_labels RECORDINGS ADHD [DRAWS]

RECORDINGS has the folders ssvep and edf. ADHD is the unpacked folder of ADHD-200's sites.
"""

import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.false_findings import outcome_of
from eigenmetric import read_study
from eigenmetric.arrays import Array
from eigenmetric.study import Study

_SECONDS = 2


def blocks(files: list[Path], folder: Path, random: np.random.Generator) -> Study:
    """One recording or all, with 4 to 16 blocks of two made-up labels in turn, from a random start."""
    names, n_blocks = [], 2 * random.integers(2, 9)
    for number, file in enumerate(files if random.random() < 0.5 else [files[random.integers(len(files))]]):
        raw = _recording(file).copy()
        onsets = np.arange(random.uniform(0, 10), raw.times[-1] - _SECONDS - 1, _SECONDS + 0.1)
        labels = np.where(np.arange(len(onsets)) * n_blocks // len(onsets) % 2, "task", "rest")
        raw.set_annotations(type(raw.annotations)(onsets, 0, labels))
        names.append(f"{number}_raw.fif")
        raw.save(folder / names[-1], verbose="error")
    pd.DataFrame({"path": names}).to_csv(folder / "study.csv", index=False)
    return read_study(folder / "study.csv", {"events": ["rest", "task"], "epoch": [0, _SECONDS]})


def scrubbing(adhd: Path, lost: tuple[float, float], folder: Path, random: np.random.Generator) -> Study:
    """Of 80 controls, half lose a share of their volumes between the ends of ``lost``, and half up to 12%."""
    table = pd.read_csv(adhd / "NYU/NYU_phenotypic.csv")
    runs = [sorted(adhd.glob(f"NYU/{name:07}/*.1D")) for name in table.query("DX == 0")["ScanDir ID"]]
    files, rows = [some[0] for some in runs if some], []
    for number, place in enumerate(random.permutation(len(files))[:80]):
        series = _series(files[place])
        moved = random.random(len(series)) < random.uniform(*(lost if number % 2 else (0, 0.12)))
        steps = np.where(moved, 0.8, 0.1) * random.uniform(0.7, 1.3, len(series))
        pd.DataFrame({"framewise_displacement": steps}).to_csv(folder / f"{number}.tsv", index=False)
        np.save(folder / f"{number}.npy", series)
        rows.append((f"{number}.npy", "patient" if number % 2 else "control", f"{number}.tsv"))
    pd.DataFrame(rows, columns=["path", "label", "confounds"]).to_csv(folder / "study.csv", index=False)
    return read_study(folder / "study.csv", {"scrub": 0.5}, {"representation": "correlation"})


def repeated_scans(adhd: Path, form: str, folder: Path, random: np.random.Generator) -> Study:
    """Thirty people with two scans each, in a sheet without subjects. ``form`` names the files."""
    people = [files for one in sorted(adhd.glob("NYU/0*")) if len(files := sorted(one.glob("*.1D"))) == 2]
    rows = []
    for number, place in enumerate(random.permutation(len(people))[:30]):
        for run, file in enumerate(people[place]):
            rows.append(
                (form.format(stem=file.stem, person=place, run=run), "patient" if number % 2 else "control")
            )
            np.save(folder / rows[-1][0], _series(file))
    pd.DataFrame(rows, columns=["path", "label"]).to_csv(folder / "study.csv", index=False)
    return read_study(folder / "study.csv", descriptor={"representation": "correlation"})


@cache
def _recording(file: Path) -> Any:
    import mne

    return mne.io.read_raw(file, preload=True, verbose="error").pick("eeg")


@cache
def _series(file: Path) -> Array:
    """The 90 cerebral regions."""
    return np.loadtxt(file, skiprows=1, usecols=range(2, 92))


def main(recordings: Path, adhd: Path, n_draws: int) -> None:
    kinds: dict[str, Callable[[Path, np.random.Generator], Study]] = {
        "blocks in the SSVEP recordings": partial(blocks, sorted(recordings.glob("ssvep/*_raw.fif"))),
        "blocks in the EDF recordings": partial(blocks, sorted(recordings.glob("edf/*.edf"))),
        "patients lose 15 to 35% of their volumes": partial(scrubbing, adhd, (0.15, 0.35)),
        "patients lose 0 to 25% of their volumes": partial(scrubbing, adhd, (0, 0.25)),
        "two scans each, under their own names": partial(repeated_scans, adhd, "{stem}.npy"),
        "two scans each, named 7_0 and 7_1": partial(repeated_scans, adhd, "{person}_{run}.npy"),
    }
    for name, make in kinds.items():
        outcomes = []
        for seed in range(n_draws):
            with TemporaryDirectory() as folder:
                outcomes.append(outcome_of(make(Path(folder), np.random.default_rng(seed)), seed))
        print(
            f"{name:<45}",
            *(f"{key} {share:5.1%}  " for key, share in pd.DataFrame(outcomes).mean().items()),
            flush=True,
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]) if sys.argv[3:] else 50)
