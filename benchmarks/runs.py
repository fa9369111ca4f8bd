"""Whole runs of the command from nothing, as a user waits for them."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp
from time import perf_counter

import numpy as np

from benchmarks.data import Data
from benchmarks.timing import THREADS, Measurement


@dataclass(frozen=True)
class Cost:
    seconds: float
    out: Path

    @property
    def gigabytes(self) -> float:
        """Of the largest job."""
        receipts = (self.out / ".state/finished").glob("[!.]*")
        return max(json.loads(receipt.read_text())["peak_mb"] for receipt in receipts) * 2**20 / 1e9


def many_classes(data: Data) -> Measurement:
    X, pictures = data.load("tiles")
    # A class is three neighbouring tiles. Each picture gives several such, from rows that lie apart.
    n_classes, place = data.pick(500, 20), np.arange(len(X)) % 64
    rows = np.flatnonzero((place % 8 < 3) & np.isin(place // 8, [0, 2, 4, 6, 7]))[: 3 * n_classes]
    labels = {"many": np.arange(len(rows)) // 3, "few": pictures[rows] % 5}
    costs = {}
    for name, y in labels.items():
        np.savez(data.work / f"{name}.npz", X=X[rows], y=y)
        costs[name] = _run(data, "--data", data.work / f"{name}.npz")
    method = (
        f"The whole command, with its report, on {len(rows):,} tiles. The memory is that of the largest job."
    )
    return Measurement(costs["many"].seconds, costs["many"].gigabytes, method, costs["few"].seconds)


def _run(data: Data, *words: str | Path) -> Cost:
    out = Path(mkdtemp(dir=data.work))
    command = [sys.executable, "-P", "-m", "eigenmetric", "run", *words, "--offline", "--out", out]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(data.work / "numba")}
    start = perf_counter()
    subprocess.run([*command, "--", f"--cores={THREADS}"], env=environment, check=True)
    return Cost(perf_counter() - start, out)
