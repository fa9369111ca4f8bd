"""Processor time beside another checkout: python -m benchmarks.other_version CHECKOUT STUDY [--data-dir DIR]

It prints each ratio and how far the answers differ, and writes nothing.
"""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks import runs, simulated

_FIT = """
import json, sys, time
import numpy as np
from eigenmetric import AutoClassifier
file, n = sys.argv[1], int(sys.argv[2])
X, y = np.load(file)["X"], np.load(file)["y"]
model, start = AutoClassifier(), time.process_time()
model.fit(X[:n], y[:n])
json.dump([time.process_time() - start, model.score(X[n:], y[n:])], open(file + ".json", "w"))
"""


def compare_runs(title: str, words: list[str | Path], other: Path, work: Path) -> str:
    theirs, ours = (runs.run(work, words, checkout) for checkout in (other, None))
    changes = 100 * (ours.scores - theirs.scores).reindex(theirs.scores.index)
    return (
        f"{_ratio(title, ours.seconds, theirs.seconds)} Of its {len(changes)} scores, "
        f"{changes.isna().sum()} are missing. The others change by {changes.min():+.1f} to "
        f"{changes.max():+.1f} points, and by {changes.mean():+.2f} on average."
    )


def compare_fits(arrays: simulated.Arrays, n: int, other: Path, work: Path) -> str:
    np.savez(file := work / "fit.npz", allow_pickle=False, **arrays)
    found = []
    for checkout in other, None:
        runs.processor_time([sys.executable, "-P", "-c", _FIT, file, str(n)], checkout)
        found.append(json.loads(Path(f"{file}.json").read_text()))
    (before, their_score), (now, our_score) = found
    title = f"AutoClassifier.fit, {n:,} matrices"
    return f"{_ratio(title, now, before)} It scores {our_score:.1%} against {their_score:.1%}."


def _ratio(title: str, ours: float, theirs: float) -> str:
    return f"{title}: {ours:.1f} s against {theirs:.1f} s, {ours / theirs:.2f}×."


def comparisons(other: Path, study: Path, data_dir: Path | None, work: Path) -> Iterator[str]:
    with np.load(study) as given:
        order = np.random.default_rng(0).permutation(len(given["y"]))
        arrays = {name: given[name][order] for name in ("X", "y", "groups")}
    for n in 250, 250, 2500:
        np.savez(work / "study.npz", allow_pickle=False, **{name: one[:n] for name, one in arrays.items()})
        yield compare_runs(f"The default study, {n:,} samples", ["--data", work / "study.npz"], other, work)
    yield compare_fits(arrays, 6000, other, work)
    yield compare_fits(simulated.gestures(25_000), 20_000, other, work)
    if data_dir:
        yield compare_runs("paper", ["paper", "--data-dir", data_dir], other, work)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.other_version", description=__doc__)
    parser.add_argument("checkout", type=Path, metavar="CHECKOUT", help="with its C kernel compiled")
    parser.add_argument(
        "study", type=Path, metavar="STUDY", help="an .npz file with over 6,000 X, y and groups"
    )
    parser.add_argument("--data-dir", type=Path, metavar="DIR", help="with the data sets, `paper` runs too")
    asked = parser.parse_args()
    with TemporaryDirectory() as work:
        lines = list(comparisons(asked.checkout, asked.study, asked.data_dir, Path(work)))
    # The first study only lets both compile their kernels.
    print("", *lines[1:], sep="\n")


if __name__ == "__main__":
    main()
