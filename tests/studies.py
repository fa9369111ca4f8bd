"""A small study of made-up matrices, taken through the stages in this process."""

import json
from contextlib import chdir
from dataclasses import replace

import numpy as np
import pandas as pd
from by_hand import printed_commands, run_here
from synthetic import wishart_classes

from eigenmetric.storage.objects import read_object
from eigenmetric.workflow.config.resolve import defaults
from eigenmetric.workflow.locations import WORKFLOW

X, Y = wishart_classes(n_per_class=20, d=4, separation=0.4)
TRAIN = np.arange(60) < 42
SPLIT = np.where(TRAIN, "train", "test")


def commands(folder, methods, protocol=None, keys=None, **arrays):
    """Of a run into ``folder``, with just these methods.

    Any may be saved, as nearest neighbours are quick.
    """
    folder.mkdir(exist_ok=True)
    np.savez(folder / "own.npz", **{"X": X, "y": Y} | arrays)
    others = dict.fromkeys(defaults()["comparison"]["methods"], False)
    comparison = {"methods": others | methods, "protocol": protocol or {}, "keep_samples": True}
    config = {"data": "own.npz", "out": "."} | (keys or {})
    config["comparison"] = comparison | config.get("comparison", {})
    (folder / "config.json").write_text(json.dumps(config))
    return printed_commands("-s", WORKFLOW / "Snakefile", "--configfile", "config.json", cwd=folder)


def run(folder, methods, protocol=None, keys=None, report=False, **arrays):
    planned = commands(folder, methods, protocol, keys, **arrays)
    with chdir(folder):
        run_here(planned, leave_out=() if report else ("report",))
    experiment = read_object(next(folder.glob(".state/summary.*")), "summary").experiments["own"]
    # The summary keeps only the predictions that the report shows.
    texts = {name: object for name, column in experiment.predictions.items() if column.dtype.kind == "O"}
    return replace(experiment, predictions=pd.read_csv(folder / "own/predictions.csv", dtype=texts))


def predicted(experiment, method, classifier, variant="default"):
    table = experiment.predictions
    rows = (table["method"] == method) & (table["classifier"] == classifier) & (table["variant"] == variant)
    return table[rows]["predicted"].tolist()
