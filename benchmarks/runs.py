"""Whole runs of the command from nothing. Their time is processor time, with one job at a time."""

import json
import os
import resource
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp

import numpy as np
import pandas as pd

from benchmarks import simulated
from benchmarks.data import Data
from benchmarks.timing import Measurement

_GESTURES = "7 gestures of 20 subjects"
_WHOLE = "The whole command, with its report, in processor time. The memory is that of the largest job."


@dataclass(frozen=True)
class Cost:
    seconds: float
    out: Path

    @property
    def gigabytes(self) -> float:
        """Of the largest job."""
        receipts = (self.out / ".state/finished").glob("[!.]*")
        return max(json.loads(receipt.read_text())["peak_mb"] for receipt in receipts) * 2**20 / 1e9

    @property
    def scores(self) -> pd.Series:
        """Each candidate's mean balanced accuracy."""
        table = pd.read_csv(self.out / "scores.csv")
        return table.groupby(["experiment", "method", "variant", "classifier"])["balanced_accuracy"].mean()


def many_classes(data: Data) -> Measurement:
    X, pictures = data.load("tiles")
    # A class is three neighbouring tiles. Each picture gives several such, from rows that lie apart.
    n_classes, place = data.pick(500, 20), np.arange(len(X)) % 64
    rows = np.flatnonzero((place % 8 < 3) & np.isin(place // 8, [0, 2, 4, 6, 7]))[: 3 * n_classes]
    many, few = (
        _study(data, {"X": X[rows], "y": y}) for y in (np.arange(len(rows)) // 3, pictures[rows] % 5)
    )
    return Measurement(many.seconds, many.gigabytes, f"On {len(rows):,} tiles. {_WHOLE}", few.seconds)


def study(data: Data) -> Measurement:
    cost = _study(data, simulated.gestures(data.pick(2500, 300)))
    method = f"Simulated {_GESTURES}: {len(cost.scores)} candidates on five folds. {_WHOLE}"
    return Measurement(cost.seconds, cost.gigabytes, method)


def large_study(data: Data) -> Measurement:
    n = data.pick(500_000, 2000)
    tenth, whole = (_study(data, simulated.gestures(size)) for size in (n // 10, n))
    return _tenfold(tenth, whole, _GESTURES)


def wide_study(data: Data) -> Measurement:
    n, d = data.pick((1000, 400), (400, 102))
    tenth, whole = (_study(data, simulated.connectomes(size, d)) for size in (n // 10, n))
    return _tenfold(tenth, whole, "patients and controls")


def _tenfold(tenth: Cost, whole: Cost, what: str) -> Measurement:
    before, after = (
        cost.scores.xs(("auto-classifier", "default"), level=[1, 2]).item() for cost in (tenth, whole)
    )
    method = (
        f"Simulated {what}. {_WHOLE} Both runs must score the same {len(whole.scores)} candidates, and "
        f"`AutoClassifier`'s {after:.1%} must not be two points below the {before:.1%} on a tenth."
    )
    agrees = whole.scores.index.equals(tenth.scores.index) and bool(after > before - 0.02)
    return Measurement(whole.seconds, whole.gigabytes, method, tenth.seconds, agrees)


def _study(data: Data, arrays: simulated.Arrays) -> Cost:
    file = Path(mkdtemp(dir=data.work), "study.npz")
    np.savez(file, allow_pickle=False, **arrays)
    arrays.clear()
    return run(data.work, ["--data", file])


def run(work: Path, words: list[str | Path], checkout: Path | None = None) -> Cost:
    """``eigenmetric run`` into a new folder within ``work``: that of another ``checkout``, or else ours."""
    out = Path(mkdtemp(dir=work))
    command = [sys.executable, "-P", "-m", "eigenmetric", "run", *words, "--offline", "--out", out]
    return Cost(processor_time([*command, "--", "--cores=1"], checkout), out)


def processor_time(command: list[str | Path], checkout: Path | None = None) -> float:
    """Of the command and all that it waits for."""
    environment = os.environ | ({"PYTHONPATH": str(checkout.absolute() / "src")} if checkout else {})
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, env=environment, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
