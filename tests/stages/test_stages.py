"""The stages, run in turn in this process, against plain use of the estimators."""

import json

import numpy as np
import pandas as pd
import pytest
from by_hand import run_here
from scipy.spatial.distance import cdist
from sheets import write_sheet, write_table
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from studies import SPLIT, TRAIN, X, Y, commands, predicted, run
from synthetic import random_spd

from eigenmetric import KNN, LEML, SVM, AlphaCML, load
from eigenmetric.errors import InputError
from eigenmetric.evaluation.problems import PROBLEMS, Problem
from eigenmetric.evaluation.scoring.scorers import SCORERS, Scorer
from eigenmetric.geometry.validation import as_points
from eigenmetric.io.for_run import read_for_run
from eigenmetric.model.predict import predict
from eigenmetric.storage.objects import read_object
from eigenmetric.workflow.stages import split

pytestmark = pytest.mark.slow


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
    written = pd.read_csv(
        tmp_path / "own/predictions.csv", dtype={"sample": str, "label": str, "predicted": str}
    )
    svm = written.query("method == 'stein' and classifier == 'svm'")
    scores = model.decision_function(X[~TRAIN])
    np.testing.assert_allclose(svm[["score_0", "score_1", "score_2"]], scores, atol=1e-6)
    np.testing.assert_allclose(svm["score"], scores.max(axis=1), atol=1e-6)
    assert str(tmp_path) not in json.dumps(json.loads((tmp_path / "provenance.json").read_text()))


def test_the_test_part_steers_neither_the_models_nor_the_choice(tmp_path):
    methods = {"log-euclidean": {}, "alpha-cml": {}}
    other = np.concatenate([X[TRAIN], random_spd(18, 4, seed=5)])
    one = run(tmp_path / "one", methods, split=SPLIT)
    two = run(tmp_path / "two", methods, split=SPLIT, X=other, y=np.where(TRAIN, Y, (Y + 1) % 3))
    assert (one.selection.saved, one.selection.reason) == (two.selection.saved, two.selection.reason)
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
        SVM, "fit", lambda *given, groups=None: told.add(groups is not None) or fit(*given, groups)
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
    def read_with(names, **arrays):
        np.savez(tmp_path / "own.npz", X=X, y=Y, **arrays)
        read_for_run(tmp_path / "own.npz", reading={}, descriptor=None, train_groups=names, keeps="epochs")

    sites = np.where(TRAIN, "north", "south")
    read_with(["north"], groups=sites)
    with pytest.raises(InputError, match=r"'suoth'.*train_groups.*'south'"):
        read_with(["north", "suoth"], groups=sites)
    with pytest.raises(InputError, match=r"north.*train_groups"):
        read_with(["north"])


def test_no_stage_after_reading_opens_a_raw_file(tmp_path, monkeypatch):
    names = ["Fz", "Cz", "Pz", "Oz"]
    series = np.random.default_rng(0).normal(size=(12, 40, 4))
    series[::2, :, 0] *= 5
    (tmp_path / "raw").mkdir()
    files = [write_table(tmp_path / f"raw/{i}.csv", one, names) for i, one in enumerate(series)]
    sheet = write_sheet(tmp_path / "raw", files)
    planned = commands(tmp_path, {"log-euclidean": {"classifiers": ["knn1"]}}, keys={"data": str(sheet)})
    monkeypatch.chdir(tmp_path)
    run_here(planned[:1])
    (tmp_path / "raw").rename(tmp_path / "away")
    run_here(planned[1:])
    (tmp_path / "away").rename(tmp_path / "raw")
    write_table(files[0], series[0][:, ::-1], names[::-1])
    labels = [row.split(",")[1] for row in predict(tmp_path / "model.npz", sheet).splitlines()[1:]]
    assert labels == pd.read_csv(sheet, dtype=str)["label"].tolist()


@pytest.mark.parametrize("limit", [{"max_splits": 1}, {"max_test_samples": 1}])
def test_a_method_cannot_win_on_other_samples_than_its_rivals(tmp_path, limit):
    """The two are one method, so on the same samples they tie, and the first is taken."""
    keys = {"estimators": {"twin": ["eigenmetric:KNN"]}}
    methods = {"log-euclidean": {"classifiers": ["knn1"]}, "twin": limit}
    easy = X * np.where(np.arange(60) < 20, 50.0**Y, 1)[:, None, None]
    y = np.where(np.arange(60) < 30, Y, np.random.default_rng(0).permutation(Y))
    groups = np.arange(60) // 10
    experiment = run(tmp_path, methods, {"kind": "leave-group-out"}, keys, X=easy, y=y, groups=groups)
    mean = experiment.scores.query("variant == 'default'").groupby("method")["accuracy"].mean()
    assert mean["twin"] > mean["log-euclidean"]
    assert experiment.selection.saved.method == "log-euclidean"
    n_shared = experiment.scores.query("method == 'twin' and variant == 'default'")["n_test"].sum()
    assert f"{n_shared} of 60" in experiment.selection.reason


def test_a_metric_without_vectors_is_saved_as_it_was_scored(tmp_path):
    settings = {"geometry": "hyperbolic", "curvature": 1.0, "penalty": 0.1, "whitening": 0.0}
    experiment = run(tmp_path, {"ck-log": {"classifiers": ["knn3"], "settings": settings}}, split=SPLIT)
    scored = predicted(experiment, "ck-log", "knn3")
    model = load(tmp_path / "model.npz").fit(X[TRAIN], Y[TRAIN].astype(str))
    assert model.predict(X[~TRAIN]).tolist() == scored


def test_a_new_measure_is_one_function_of_the_rows(tmp_path, monkeypatch):
    auc = Scorer("area under the curve", lambda rows: roc_auc_score(rows["label"] == "1", rows["score_1"]))
    monkeypatch.setitem(SCORERS, "auc", auc)
    run(tmp_path, {"log-euclidean": {"classifiers": ["svm"]}}, y=Y % 2, split=SPLIT)
    margins = SVM().fit(X[TRAIN], Y[TRAIN] % 2).decision_function(X[~TRAIN])
    expected = roc_auc_score(Y[~TRAIN] % 2, margins)
    assert pd.read_csv(tmp_path / "scores.csv")["auc"].tolist() == [pytest.approx(expected)]


def test_a_problem_gives_the_strata_the_dummy_and_the_measure(tmp_path, monkeypatch):
    problem = Problem(
        lambda targets: np.where(np.arange(len(targets)) < 2, "first", "rest"),
        lambda _: "2",
        lambda _: "balanced_accuracy",
        "accuracy",
    )
    monkeypatch.setitem(PROBLEMS, "classification", problem)
    experiment = run(tmp_path, {"log-euclidean": {"classifiers": ["knn1"]}}, {"n_splits": 2})
    tests = experiment.baselines.set_index("sample")
    assert tests.loc["0", "split"] != tests.loc["1", "split"]
    assert set(tests["majority"]) == {"2"} and experiment.measure == "balanced_accuracy"
    assert "the best accuracy" in experiment.selection.reason


def test_the_samples_that_pick_the_pairs_are_neither_trained_on_nor_scored(tmp_path, monkeypatch):
    seen = []
    monkeypatch.setattr(split, "hardest_pairs", lambda points, *_: seen.extend(points) or [("0", "1")])
    protocol = {"kind": "folds", "n_splits": 2, "hardest_pairs": 1, "picking_share": 0.5}
    experiment = run(tmp_path, {"log-euclidean": {"classifiers": ["knn1"]}}, protocol)
    (task,) = read_object(next(tmp_path.glob("own/splits/*.npz")), "splits").tasks
    assert (len(seen), len(task.rows), len(experiment.predictions)) == (30, 20, 20)
    assert cdist(as_points(X[task.rows]), seen).min() > 1e-6


@pytest.mark.parametrize(("signal", "low", "high"), [(0.0, 0.25, 0.7), (1.0, 0.9, 1.0)])
def test_prototypes_are_fitted_inside_the_folds_and_saved_with_the_model(tmp_path, signal, low, high):
    """Prototypes of all the samples would tell the labels of pure noise."""
    y = np.arange(60) % 2
    epochs = np.random.default_rng(0).normal(size=(60, 200, 3))
    epochs[:, :, 0] += signal * (2 * y[:, None] - 1) * np.sin(np.arange(200) / 5)
    methods = {name: {"classifiers": ["knn1"]} for name in ("log-euclidean", "alpha-cml", "stein")}
    keys = {"descriptor": {"representation": "prototypes"}}
    experiment = run(tmp_path, methods, keys=keys, report=True, X=epochs, y=y)
    assert experiment.scores.groupby("method")["accuracy"].mean().between(low, high).all()
    assert predict(tmp_path / "model.npz", tmp_path / "own.npz").splitlines()[1:3] == ["0,0", "1,1"]
