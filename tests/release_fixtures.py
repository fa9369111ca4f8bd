"""Files as a release stores them, which every later release must open.

``python tests/release_fixtures.py FOLDER`` writes them with the eigenmetric that is installed, through its
public interface alone. A fixture that fails its test calls for a change of the code, never of the fixture.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from subjects import subjects
from synthetic import wishart_classes

import eigenmetric

N_TRAIN, N_NEW = 48, 12
RUNS = {
    "aligned": {"comparison": {"methods": ["alpha-cml", "stein", "tangent"]}},
    "covariates": {
        "comparison": {
            "methods": ["log-euclidean"],
            "remove": ["age", "sex"],
            "align": False,
            "keep_samples": True,
        }
    },
    "numbers": {"comparison": {"methods": ["auto-regressor"]}, "reading": {"target": "numbers"}},
    "prototypes": {"comparison": {"methods": ["tangent"]}, "descriptor": {"representation": "prototypes"}},
    "bands": {
        "comparison": {"methods": ["mdm"], "align": False},
        "reading": {"sampling_rate": 64, "exclude_regions": ["b"]},
        "descriptor": {"bands": [[4, 12], [12, 24]]},
    },
}
WHOLE_RUN = "aligned"


def estimator_output(model, X):
    """The most detailed answer that the estimator gives."""
    if hasattr(model, "pairwise_distances"):
        return model.pairwise_distances(X, X)
    methods = ("transform", "decision_function", "predict_proba", "predict")
    return next(getattr(model, method) for method in methods if hasattr(model, method))(X)


def predict_flags(run):
    return ["--neighbours", "1", *([] if run == "numbers" else ["--proba"])]


def _write_estimator(name, folder):
    model = getattr(eigenmetric, name)()
    if "sampling_rate" in model.get_params():
        model.set_params(sampling_rate=64.0)
    X, y = wishart_classes(8, d=3)
    X = X[:, 0] if hasattr(model, "pairwise_distances") else X
    X = np.tile(X, 24) if getattr(model, "input", None) == "series" else X
    eigenmetric.save(model.fit(X[:18], y[:18]), folder / f"{name}.npz")
    np.savez(folder / f"{name}.expected.npz", X=X[18:], output=estimator_output(model, X[18:]))


def _study(run):
    n, random = N_TRAIN + N_NEW, np.random.default_rng(0)
    X, y, groups = subjects(n // N_NEW, N_NEW, d=3, shift=1.5, effect=1.4)
    arrays = {"X": X, "y": 8 + 2 * y, "subjects": groups, "age": random.uniform(20, 60, n).round(1)}
    arrays["sex"] = random.integers(1, 3, n)
    if run == "numbers":
        arrays["y"] = np.log(X[:, 0, 0]).round(3)
    if run in ("prototypes", "bands"):
        waves = np.sin(np.arange(64))[:, None] * y[:, None, None]
        arrays["X"] = (random.normal(size=(n, 64, 3)) + 0.4 * waves).astype(np.float32)
    return arrays


def _command(scratch, *words):
    call = [sys.executable, "-m", "eigenmetric", *words]
    return subprocess.run(call, cwd=scratch, check=True, stdout=subprocess.PIPE, text=True).stdout


def _write_recordings(folder, scratch):
    """A model with a filter bank, on recordings that are cut into windows."""
    random, rows = np.random.default_rng(0), ["path,label"]
    for number in range(9):
        series = random.normal(size=(128, 3)) * [1 + number % 2 / 4, 1, 1]
        np.savetxt(scratch / f"{number}.csv", series, "%.3f", ",", header="a,b,c", comments="")
        rows.append(f"{number}.csv,{number % 2}")
    (scratch / "sheet.csv").write_text("\n".join(rows[:-1]))
    config = {
        "data": "sheet.csv",
        "comparison": {"methods": ["mdm"], "align": False},
        "reading": {"sampling_rate": 32, "window": 1.0},
        "descriptor": {"bands": [[2, 6], [6, 12]]},
    }
    (scratch / "study.yaml").write_text(json.dumps(config))
    _command(scratch, "run", "study.yaml", "--offline")
    folder.mkdir()
    model, new = shutil.copy(scratch / "results/model.npz", folder), shutil.copy(scratch / "8.csv", folder)
    (folder / "expected.csv").write_text(_command(scratch, "predict", model, new, "--proba"))


def _write_run(run, folder, scratch):
    command = partial(_command, scratch)
    arrays, channels = _study(run), ["a", "b", "c"]
    new = {name: cells[N_TRAIN:] for name, cells in arrays.items() if name != "y"}
    np.savez(scratch / "study.npz", channels=channels, **{k: v[:N_TRAIN] for k, v in arrays.items()})
    np.savez(folder / f"{run}.new.npz", channels=channels, **new)
    (scratch / "study.yaml").write_text(json.dumps({"data": "study.npz"} | RUNS[run]))
    command("run", "study.yaml", "--offline")
    model = shutil.copy(scratch / "results/model.npz", folder / f"{run}.npz")
    for private in scratch.glob("results/model.private.npz"):
        shutil.copyfile(private, folder / f"{run}.private.npz")
    printed = command("predict", model, folder / f"{run}.new.npz", *predict_flags(run))
    (folder / f"{run}.expected.csv").write_text(printed)
    if run == WHOLE_RUN:
        unwanted = shutil.ignore_patterns(".*", "logs", "figures", "tables", "report.html")
        shutil.copytree(scratch / "results", folder.with_name("whole-run") / "results", ignore=unwanted)
        for name in "study.npz", "study.yaml":
            shutil.copy(scratch / name, folder.with_name("whole-run"))


if __name__ == "__main__":
    estimators, runs = (Path(sys.argv[1], name).absolute() for name in ("estimators", "runs"))
    estimators.mkdir(parents=True)
    runs.mkdir()
    for name in eigenmetric.__all__:
        if hasattr(getattr(eigenmetric, name), "fit"):
            _write_estimator(name, estimators)
    for run in RUNS:
        with tempfile.TemporaryDirectory() as scratch:
            _write_run(run, runs, Path(scratch))
    with tempfile.TemporaryDirectory() as scratch:
        _write_recordings(runs.with_name("recordings"), Path(scratch))
