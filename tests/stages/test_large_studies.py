"""Studies that a method cannot take whole, or that the machine cannot hold."""

import numpy as np
import pytest
from studies import SPLIT, TRAIN, X, Y, predicted, run

from eigenmetric import KNN, MDM, load
from eigenmetric.cli import main
from eigenmetric.evaluation.design.train_sizes import limited_to
from eigenmetric.storage.objects import read_object
from eigenmetric.workflow import memory
from eigenmetric.workflow.plan import compared


def test_a_limit_thins_the_largest_classes_and_keeps_to_the_training_part():
    labels, train = np.repeat(["common", "rare", "usual"], [900, 10, 90]), np.arange(1, 1000, 2)
    rows = limited_to(65, labels, train, 0)
    assert np.unique(labels[rows], return_counts=True)[1].tolist() == [30, 5, 30]
    assert set(rows) < set(train) and rows[:30].max() > 450
    assert limited_to(500, labels, train, 0) is limited_to(None, labels, train, 0) is train


@pytest.mark.slow
def test_only_methods_on_all_pairs_train_on_a_share_and_the_report_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(compared, "MOST_FOR_ALL_PAIRS", 12)
    own = {"estimators": {"means": ["eigenmetric:MDM"], "flat": ["eigenmetric:TangentSpace"]}}
    nearest = {"classifiers": ["knn1"]}
    methods = {"log-euclidean": nearest, "alpha-cml": nearest, "auto-classifier": {}, "means": {}}
    experiment = run(tmp_path, methods | {"flat": nearest}, keys=own, report=True, split=SPLIT)
    assert experiment.training_limits == {"log-euclidean": 12, "alpha-cml": 12, "flat": 12}
    labels = Y.astype(str)
    rows = limited_to(12, labels, np.flatnonzero(TRAIN), 0)
    for method, classifier, model in (
        ("log-euclidean", "knn1", KNN().fit(X[rows], labels[rows])),
        ("means", "means", MDM().fit(X[TRAIN], labels[TRAIN])),
    ):
        assert predicted(experiment, method, classifier) == model.predict(X[~TRAIN]).tolist()
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "Log-Euclidean, α-CML and flat trained on a random subset of 12 samples" in page
    # AutoClassifier had more samples than the baseline, so its gain says nothing of metric learning.
    summary = read_object(next(tmp_path.glob(".state/summary.*")), "summary").summaries["own"]
    assert summary.tasks["all"].learning.n_comparisons == 2


@pytest.mark.slow
def test_the_saved_model_keeps_to_its_limit(tmp_path):
    experiment = run(
        tmp_path, {"log-euclidean": {"classifiers": ["knn1"], "max_train_samples": 50}}, report=True
    )
    assert not experiment.training_limits
    assert "refitted on a random subset of 50 samples" in (tmp_path / "report.html").read_text("utf-8")
    assert len(load(tmp_path / "model.npz")[-1].codes_) == 50


@pytest.mark.slow
def test_a_study_past_the_memory_is_refused_before_any_job(tmp_path, monkeypatch, capfd):
    np.savez(tmp_path / "big.npz", X=np.tile(np.eye(2), (12_000, 1, 1)), y=np.arange(12_000) % 2)
    (tmp_path / "limit").write_text("900000000\n")
    monkeypatch.setattr(memory, "_CONTAINER_LIMIT", tmp_path / "limit")
    monkeypatch.chdir(tmp_path)
    assert main(["run", "--data", "big.npz"]) == 2
    assert "about 1.1 GB of memory, but only 0.9 GB" in capfd.readouterr().err
    assert not list((tmp_path / "results").glob("big/*"))
