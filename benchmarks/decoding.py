"""AutoDecoder, told nothing, beside pipelines that are told the paradigm.

python -m benchmarks.decoding FILE.npz=PARADIGM ...

A file has series (n × channel × time), y, groups, split and rate. Each group trains on its own training part.
PARADIGM is evoked, imagery, emg, or ssvep with the frequencies, as in ssvep,13,17,21.
"""

import sys
import time
import warnings
from pathlib import Path
from typing import Any

import mne
import numpy as np
import pandas as pd
from sklearn.metrics import balanced_accuracy_score

from benchmarks.fields import Field, within_groups
from benchmarks.told_pipelines import told
from eigenmetric import AutoDecoder

OURS = "AutoDecoder", "AutoClassifier"


def scores_of(file: Path, paradigm: str, lines: list[float]) -> pd.DataFrame:
    """Each method's mean score, and the mean processor time of its fit."""
    with np.load(file) as arrays:
        field = Field(
            file.stem, arrays["series"].astype(float), arrays["y"], arrays["groups"], arrays["split"]
        )
        rate, rows = float(arrays["rate"]), []
    for fold in within_groups(field, 0):
        methods: dict[str, Any] = {"AutoDecoder": AutoDecoder(rate)}
        methods |= told(paradigm, field.X.shape[1:], rate, len(set(field.y)), lines)
        for name, model in methods.items():
            start = time.process_time()
            model.fit(field.X[fold.train], field.y[fold.train])
            seconds = time.process_time() - start
            score = balanced_accuracy_score(field.y[fold.test], model.predict(field.X[fold.test]))
            rows.append({"method": name, "score": 100 * score, "seconds": seconds})
    return pd.DataFrame(rows).groupby("method", sort=False).mean()


def main(sets: list[str]) -> None:
    mne.set_log_level("error")
    warnings.simplefilter("ignore", UserWarning)
    print("| Set | AutoDecoder | AutoClassifier | The best standard pipeline | Which is | Time of the fit |")
    print("| --- | ---: | ---: | ---: | --- | ---: |")
    for file, _, about in (one.rpartition("=") for one in sets):
        paradigm, *lines = about.split(",")
        table = scores_of(Path(file), paradigm, list(map(float, lines)))
        (ours, usual), peers = (table.loc[name] for name in OURS), table["score"].drop(list(OURS))
        cells = f"{ours['score']:.1f} | {usual['score']:.1f} | {peers.max():.1f} | {peers.idxmax()}"
        print(f"| {Path(file).stem} | {cells} | {ours['seconds'] / usual['seconds']:.1f}× |", flush=True)
        print(table.round(3), file=sys.stderr)


if __name__ == "__main__":
    main(sys.argv[1:])
