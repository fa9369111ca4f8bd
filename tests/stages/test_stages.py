"""The stages, run in turn in this process, against plain use of the estimators."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline
from synthetic import random_spd, wishart_classes

from eigenmetric import KNN, LEML, SVM, AlphaCML, load
from eigenmetric.errors import InputError
from eigenmetric.intake.deploy import predict
from eigenmetric.pipeline.config import resolve
from eigenmetric.pipeline.digests import Digests
from eigenmetric.pipeline.jobs import JobList
from eigenmetric.pipeline.plan import add_jobs
from eigenmetric.stages.collect import collect
from eigenmetric.stages.job import Job, load_named

X, Y = wishart_classes(n_per_class=20, d=4, separation=0.4)
TRAIN = np.arange(60) < 42
SPLIT = np.where(TRAIN, "train", "test")


def run(folder, methods, protocol=None, **arrays):
    folder.mkdir(exist_ok=True)
    np.savez(folder / "own.npz", **{"X": X, "y": Y} | arrays)
    listed = {
        "data": folder / "own.npz",
        "comparison": {"methods": list(methods), "protocol": protocol or {}},
    }
    jobs = JobList(Digests(folder / "none"), None)
    add_jobs(jobs, resolve([listed, {"comparison": {"methods": methods}}]), download=False)
    *_, summary = placed = [replace(job, folder=str(folder)) for job in jobs.jobs.values()][:-1]
    for job in placed:
        load_named(f"stages.{job.stage}:run")(job)
    return collect(summary, {}).experiments["own"]


def predicted(experiment, method, classifier):
    table = experiment.predictions
    return table[(table["method"] == method) & (table["classifier"] == classifier)]["predicted"].tolist()


def test_predictions_are_those_of_the_estimators_used_plainly(tmp_path):
    both = {"classifiers": ["knn1", "knn5", "svm"]}
    experiment = run(tmp_path, {"alpha-cml": both, "alpha-cml+leml": both, "stein": both}, split=SPLIT)
    plain = {
        "alpha-cml": ([AlphaCML()], {}),
        "alpha-cml+leml": ([AlphaCML(), LEML()], {}),
        "stein": ([], {"metric": "stein"}),
    }
    for method, (learners, keys) in plain.items():
        for name, last in {"knn1": KNN(1, **keys), "knn5": KNN(5, **keys), "svm": SVM(**keys)}.items():
            model = make_pipeline(*learners, last).fit(X[TRAIN], Y[TRAIN].astype(str))
            assert predicted(experiment, method, name) == model.predict(X[~TRAIN]).tolist()
    written = pd.read_csv(tmp_path / "own/predictions.csv", dtype=str, keep_default_na=False)
    assert written.to_numpy().tolist() == experiment.predictions.to_numpy().tolist()
    assert str(tmp_path) not in json.dumps(json.loads((tmp_path / "provenance.json").read_text()))


def test_the_test_part_steers_neither_the_models_nor_the_choice(tmp_path):
    methods = {"log-euclidean": {}, "alpha-cml": {}}
    other = np.concatenate([X[TRAIN], random_spd(18, 4, seed=5)])
    one = run(tmp_path / "one", methods, split=SPLIT)
    two = run(tmp_path / "two", methods, split=SPLIT, X=other, y=np.where(TRAIN, Y, (Y + 1) % 3))
    assert one.choice == two.choice
    for a, b in zip(one.fits, two.fits, strict=True):
        assert (a.steps, a.classifiers["svm"]["chosen"]) == (b.steps, b.classifiers["svm"]["chosen"])
    assert set(one.predictions["split"]) == {"0"}
    assert len(load(tmp_path / "one/model.npz").predict(X)) == 60


def test_leave_one_out_relearns_in_every_fold_and_is_one_score(tmp_path):
    methods = {"alpha-cml": {"classifiers": ["knn1"]}}
    experiment = run(tmp_path, methods, {"kind": "leave-one-out"}, X=X[:21], y=Y[:21])
    rows = np.arange(21)
    model = make_pipeline(AlphaCML(), KNN())
    expected = [str(model.fit(X[:21][rows != i], Y[:21][rows != i]).predict(X[[i]])[0]) for i in rows]
    assert predicted(experiment, "alpha-cml", "knn1") == expected
    scores = pd.read_csv(tmp_path / "scores.csv")
    assert scores["accuracy"].tolist() == [pytest.approx(np.mean(expected == Y[:21].astype(str)))]


def test_baselines_know_the_training_labels_only(tmp_path):
    groups = np.where(np.arange(60) % 2, "odd", np.where(np.arange(60) < 50, "even", "new"))
    y = np.where(TRAIN, np.where((groups == "odd") & (np.arange(60) > 4), "b", "a"), "b")
    experiment = run(tmp_path, {"log-euclidean": {"classifiers": ["knn1"]}}, y=y, groups=groups, split=SPLIT)
    assert set(experiment.baselines["majority"]) == {"a"}
    by_group = experiment.baselines.set_index("group")["group_majority"].to_dict()
    assert by_group == {"odd": "b", "even": "a", "new": "a"}


@pytest.mark.parametrize("by_group", [True, False])
def test_groups_reach_the_estimators_unless_withheld(by_group, tmp_path, monkeypatch):
    told, fit = set(), SVM.fit
    monkeypatch.setattr(
        SVM, "fit", lambda *given, groups: told.add(groups is not None) or fit(*given, groups)
    )
    methods = {"log-euclidean": {"classifiers": ["svm"]}}
    run(tmp_path, methods, {"n_splits": 2, "tune_by_group": by_group}, groups=np.arange(60) // 15)
    assert told == {by_group}


def test_the_saved_model_gives_integers_for_integer_labels(tmp_path):
    y, printed = np.array([2, 10, -1])[Y], []
    for name, given in {"numbers": y, "text": y.astype(str)}.items():
        run(tmp_path / name, {"alpha-cml": {"classifiers": ["knn1"]}}, y=given, split=SPLIT)
        assert load(tmp_path / name / "model.npz").score(X, given) == 1
        printed.append(predict(tmp_path / name / "model.npz", tmp_path / name / "own.npz"))
    assert printed[0] == printed[1]


def test_unknown_training_groups_are_refused(tmp_path):
    def read(names, **arrays):
        np.savez(tmp_path / "own.npz", X=X, y=Y, **arrays)
        context = {"source": str(tmp_path / "own.npz"), "reading": {}}
        recipe = {"settings": {"train_groups": names}}
        load_named("stages.read:run")(
            Job("read", "", "", "", recipe, {}, ["out.npz"], context, str(tmp_path))
        )

    sites = np.where(TRAIN, "north", "south")
    read(["north"], groups=sites)
    with pytest.raises(InputError, match=r"'suoth' in comparison.protocol.train_groups .* mean 'south'"):
        read(["north", "suoth"], groups=sites)
    with pytest.raises(InputError, match="Give each sample its group"):
        read(["north"])
