"""Several studies in one run, through the command."""

import os
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import yaml
from checkout import Outcome
from subjects import subjects

from eigenmetric import load
from eigenmetric.cli import main
from eigenmetric.errors import InputError
from eigenmetric.workflow.cache.state import State
from eigenmetric.workflow.config.resolve import anchored, resolve

GUESS = """
import numpy as np

class Guess:
    def fit(self, X, y):
        self.label = y.min() if y.dtype.kind == "f" else sorted(y)[0]
        self.n = len(y)

    def predict(self, X):
        assert self.n in (4, 12) or self.n > 100
        return np.full(len(X), self.label)
"""
CONFIG = {
    "estimators": {"guess": ["guess.py:Guess"]},
    "comparison": {"methods": ["tangent", "guess"], "permutations": 0, "align": False},
    "studies": {"a": "a/data.npz", "b": {"data": "b/data.npz", "protocol": {"train_sizes": [2, 6, 999]}}},
}


def run(folder, *settings):
    words = [word for setting in settings for word in ("--set", setting)]
    command = [sys.executable, "-m", "eigenmetric", "run", "config.yaml", *words]
    done = subprocess.run(command, cwd=folder, env=os.environ, capture_output=True, text=True)
    return Outcome(done.returncode, done.stdout + done.stderr)


@pytest.fixture(scope="module")
def folder(tmp_path_factory, one_warm_server):
    folder = tmp_path_factory.mktemp("studies")
    for number, name in enumerate("abc"):
        X, y, groups = subjects(6 + number, 30, effect=2.0)
        (folder / name).mkdir()
        np.savez(
            folder / name / "data.npz", X=X, y=np.array([f"{name}0", f"{name}1"])[y % 2], subjects=groups
        )
    X[40] = np.nan
    np.savez(folder / "broken.npz", X=X, y=y)
    (folder / "guess.py").write_text(GUESS)
    (folder / "config.yaml").write_text(yaml.safe_dump(CONFIG))
    outcome = run(folder)
    assert outcome.status == 0, outcome.text
    return folder


@pytest.mark.slow
def test_the_difference_is_that_of_the_scores_and_each_study_has_its_model(folder):
    out = folder / "results"
    means = pd.read_csv(out / "scores.csv").pivot_table("balanced_accuracy", "experiment", "method")
    (row,) = pd.read_csv(out / "benchmark.csv").itertuples()
    assert (row.method_a, row.method_b, row.studies) == ("tangent", "guess", 2)
    assert row.difference == pytest.approx(means["tangent"].mean() - 0.5) and row.p_adjusted < 0.05
    assert [load(out / name / "model.npz").classes_[0] for name in "ab"] == ["a0", "b0"]
    assert "$\\pm$" in (out / "tables/benchmark.tex").read_text() and (out / "figures/forest.svg").exists()
    assert str(folder) not in (out / "provenance.json").read_text()


@pytest.mark.slow
def test_the_learning_curve_has_the_sizes_that_can_be_had(folder):
    curve = pd.read_csv(folder / "results/b/learning-curve.csv")
    assert list(curve) == ["method", "train_size", "balanced_accuracy", "low", "high"]
    assert curve.query("method == 'tangent'")["train_size"].tolist() == [2, 6, 84]
    assert "curve lacks 999" in (folder / "results/report.html").read_text("utf-8")


@pytest.mark.slow
def test_new_studies_run_only_their_own_jobs_and_failed_ones_are_named(folder):
    outcome = run(folder, "studies.c=c/data.npz", "studies.broken=broken.npz", "studies.typo=none.npz")
    assert outcome.status == 1
    assert {label.split()[1] for label in outcome.done - {"summarise", "report"}} == {"broken", "c"}
    page = (folder / "results/report.html").read_text("utf-8")
    assert set(re.findall(r"The study (\w+) failed", page)) == {"broken", "typo"}
    assert pd.read_csv(folder / "results/benchmark.csv")["studies"].tolist() == [3]
    assert not (folder / "results/set-aside").exists()


@pytest.mark.slow
def test_clean_frees_what_is_no_longer_needed_and_nothing_else(folder, capsys):
    out = folder / "results"
    assert run(folder, "studies.b=false").status == 0
    (edited,), (stale,) = out.glob("b/splits/*.npz"), out.glob("b/matrices/*.npz")
    edited.write_bytes(b"mine now")
    (log,), (other_log,) = out.glob("b/logs/read.*"), out.glob("b/logs/split.*")
    log.write_text("my notes")
    copy = stale.with_name(f"copy of {stale.name}")
    copy.write_bytes(stale.read_bytes())
    before = {path for path in out.rglob("*") if path.is_file()}
    assert main(["clean", "--out", str(out), "--dry-run"]) == 0
    listed = {Path(line) for line in capsys.readouterr().out.splitlines()} & before
    assert stale in listed and all(path.exists() for path in before)
    assert main(["clean", "--out", str(out)]) == 0
    assert {path for path in before if not path.exists() and "receipts" not in path.parts} == listed
    assert set(out.glob("b/*/*.npz")) == {edited, copy} and list(out.glob("set-aside/*/b/model.npz"))
    assert log.exists() and not other_log.exists()
    assert "Nothing to be done" in run(folder, "studies.b=false").text
    assert main(["clean", "--out", str(out), "--all"]) == 0
    assert not list(out.glob("a/*/*.npz")) and load(out / "a/model.npz") and (out / "report.html").exists()
    assert main(["clean", "--out", str(folder / "a")]) == 2 and not (folder / "a/.state").exists()


def test_clean_finds_the_files_of_an_earlier_job_that_had_other_outputs(tmp_path):
    state, usage = State(tmp_path), SimpleNamespace()
    for key, name in ("a" * 16, "samples"), ("b" * 16, "matrices"):
        job, file = (
            SimpleNamespace(key=key, label="read", upstream=[], recipe={}),
            tmp_path / f"{name}.{key}.npz",
        )
        file.write_text(name)
        state.note_success(job, [file], tmp_path / "no.log", usage)
        state.retire_predecessor(job, [file], {})
    assert main(["clean", "--out", str(tmp_path), "--all"]) == 0
    assert not list(tmp_path.glob("*.npz"))


def test_a_study_inherits_what_it_does_not_set():
    own = {"data": "b.npz", "reading": {"high_pass": 2}, "protocol": {"kind": "folds"}}
    top = {"reading": {"detrend": True, "high_pass": 1}, "comparison": {"protocol": {"n_splits": 3}}}
    layer = top | {"studies": {"a": "moabb:Name", "b": own, "c": "c.npz"}}
    a, b = resolve([anchored(layer, Path("/here")), {"studies": {"c": False}}]).studies.values()
    assert (a.data, a.reading.high_pass, a.comparison.protocol.kind) == (Path("moabb:Name"), 1, "auto")
    assert (b.data, b.reading.detrend, b.reading.high_pass) == (Path("/here/b.npz"), True, 2)
    assert (b.comparison.protocol.kind, b.comparison.protocol.n_splits) == ("folds", 3)


def test_a_list_of_files_names_its_studies():
    config = resolve([{"data": ["x/data.npz", "y/data.csv", "logs.npz", "moabb:Name"]}])
    assert list(config.studies) == ["x-data", "y-data", "logs-data", "Name"] and not config.chosen


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"data": ["a.npz", "a.npz"]}, "is taken"),
        ({"studies": {"a": {"data": "a.npz"}, "A": {"data": "b.npz"}}}, "A is taken"),
        ({"run": ["msr"], "studies": {"msr": {"data": "a.npz"}}}, "msr is taken"),
        ({"studies": {"a": {"data": "a.npz", "readin": {}}}}, "readin is unknown.*reading"),
        ({"studies": {"a": {"data": "a.npz", "comparison": {"methods": ["tangnet"]}}}}, "tangnet"),
    ],
)
def test_a_wrong_study_is_refused(keys, cause):
    with pytest.raises(InputError, match=cause):
        resolve([keys])
