"""A user's study from its file to its first screen, its tables and its predictions."""

import html
import io
import json
import os
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from made_up_runs import stored_results
from sklearn.pipeline import make_pipeline
from studies import SPLIT, X, Y, run
from subjects import subjects

from eigenmetric import KNN, SVM, pairwise_distances, save
from eigenmetric.cli import main
from eigenmetric.datasets import adhd200
from eigenmetric.datasets.locate import find
from eigenmetric.errors import InputError
from eigenmetric.estimators.calibration import calibrate
from eigenmetric.estimators.preprocessing.remove_covariates import RemoveCovariates
from eigenmetric.evaluation.candidates import Candidate
from eigenmetric.evaluation.scoreboard import MAJORITY
from eigenmetric.features.describe import describe
from eigenmetric.features.descriptor import Descriptor
from eigenmetric.model.predict import predict
from eigenmetric.report.study import headline
from eigenmetric.report.study.references import REFERENCES
from eigenmetric.report.tasks import ReportedStudy

pytestmark = pytest.mark.slow

QUICK = {"log-euclidean": {"classifiers": ["knn1", "svm"]}, "tangent": {}}
SITES = np.arange(120) // 30
BY_SITE = np.where((np.arange(120) % 6 == 0) ^ (SITES < 2), "patient", "control")


def of_sites(seed=0):
    """25:5 or 5:25 from four sites, and nothing but the site in the matrices."""
    series = np.random.default_rng(seed).normal(size=(120, 5, 60))
    series *= np.exp(0.4 * np.random.default_rng(9).normal(size=(4, 5, 1)))[SITES]
    return series @ series.mT / 60


def page(folder):
    text = (folder / "report.html").read_text("utf-8").partition("<main>")[2]
    return [html.unescape(re.sub(r"<[^>]+>", " ", part)) for part in text.split("</section>")[:-1]]


def summary(folder):
    return stored_results(folder).summaries["own"]


def closing(folder):
    return next(folder.glob(".state/report.*.txt")).read_text("utf-8")


def table(model, data, **options):
    return pd.read_csv(io.StringIO(predict(model, data, **options)))


@pytest.mark.parametrize("column", ["sites", "groups", "<b>scanner"])
def test_a_site_that_tells_the_classes_apart_is_no_effect(tmp_path, column):
    run(tmp_path, QUICK, {"kind": "folds"}, report=True, X=of_sites(), y=BY_SITE, **{column: SITES})
    name = column.removesuffix("s")
    study = summary(tmp_path).study
    assert (study.finding.effect, study.finding.confounds) == ("not shown", [name])
    within = study.finding.score
    assert 0.35 < within < 0.62
    for text in page(tmp_path)[0], closing(tmp_path):
        assert all(word in text for word in (name, "83.3%", f"{within:.1%}"))
    (test,) = pd.read_csv(tmp_path / "own/chance.csv").to_dict("records")
    assert list(test) == ["measure", "observed", "null_mean", "p", "permutations", "scheme"]
    assert test["p"] > 0.05 and test["scheme"].endswith(f", within {name}")
    assert pd.read_csv(tmp_path / "own/connections.csv")["p_adjusted"].min() > 0.05
    assert "<b>" not in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.skipif("EIGENMETRIC_TEST_DATA" not in os.environ, reason="needs the real data")
def test_real_adhd_subjects_drawn_unevenly_from_four_sites_give_a_warning_and_no_claim(tmp_path):
    raw = adhd200.read(find("adhd200", Path(os.environ["EIGENMETRIC_TEST_DATA"])))
    sizes = {"NYU": (25, 5), "Peking_2": (25, 5), "OHSU": (5, 25), "Peking_1": (5, 25)}
    rows = np.concatenate(
        [
            np.flatnonzero((raw.groups == site) & (raw.labels == label))[:size]
            for site, pair in sizes.items()
            for label, size in zip(("ADHD", "control"), pair, strict=True)
        ]
    )
    chosen = raw.take(rows)
    matrices = np.stack(describe(chosen, Descriptor(representation="correlation")).samples)
    # The true diagnoses do go with the matrices, so they are shuffled within each site.
    labels = np.random.default_rng(0).permuted(raw.labels[rows].reshape(len(sizes), -1), axis=1).ravel()
    run(tmp_path, QUICK, report=True, X=matrices, y=labels, sites=raw.groups[rows])
    finding = summary(tmp_path).study.finding
    assert finding.effect == "not shown" and "site" in finding.confounds
    connections = pd.read_csv(tmp_path / "own/connections.csv")
    assert len(connections) == 4005 and connections["p_adjusted"].min() >= 0.05


def test_removal_is_fitted_in_the_folds_and_the_saved_model_does_the_same(tmp_path):
    age = np.random.default_rng(1).uniform(20, 60, 120)
    keys = {"comparison": {"remove": ["Site", "age"]}}
    found = run(tmp_path, QUICK, keys=keys, X=of_sites(), y=BY_SITE, sites=SITES, age=age)
    assert found.scores.groupby("classifier")["balanced_accuracy"].mean().between(0.38, 0.62).all()
    assert found.design.removed == {"site": False, "age": True}

    nearest = table(tmp_path / "model.npz", tmp_path / "own.npz", n_neighbours=1)
    assert nearest["neighbour_1"].tolist() == list(range(120)) and nearest["distance_1"].max() < 1e-6
    np.savez(tmp_path / "moved.npz", X=of_sites(), sites=SITES[::-1], age=age)
    assert table(tmp_path / "model.npz", tmp_path / "moved.npz", n_neighbours=1)["distance_1"].min() > 0.1
    np.savez(tmp_path / "bare.npz", X=of_sites(), sites=SITES)
    with pytest.raises(InputError, match=r"\bage\b"):
        predict(tmp_path / "model.npz", tmp_path / "bare.npz")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"remove": "agee"}, "'age'"),
        ({"remove": ["age"]}, "age.*7"),
        ({"not_confounds": ["sex"]}, "not_confounds.*'sex'"),
    ],
)
def test_a_covariate_that_is_unknown_or_has_a_gap_is_refused(tmp_path, keys, message):
    with pytest.raises(InputError, match=message):
        run(
            tmp_path,
            QUICK,
            keys={"comparison": keys},
            age=np.where(np.arange(60) == 7, np.nan, np.arange(60)),
        )


def test_removal_takes_out_just_what_the_covariates_explain():
    random = np.random.default_rng(0)
    covariates = np.array([["ab"[row % 2], 1e9 + row] for row in range(40)], dtype=object)
    logs = np.diag([1.0, 2.0]) + np.outer(np.arange(40) % 2 + np.arange(40) / 9, [1, 3, 3, 0]).reshape(
        40, 2, 2
    )
    step = RemoveCovariates(input="log", output="log").fit(logs[:30], random.random(30), covariates[:30])
    np.testing.assert_allclose(
        step.transform(logs[30:], covariates[30:]) - logs[:30].mean(axis=0), 0, atol=1e-6
    )
    with pytest.warns(UserWarning, match=r"\bc\b"):
        step.transform(logs[:1], [["c", 1e9]])


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    matrices, labels, groups = subjects(6, 20, effect=1.6)
    methods = QUICK | {"alpha-cml": {"classifiers": ["knn1"]}, "auto-classifier": {}}
    ids = [f"=trial{row}" for row in range(120)]
    run(folder, methods, report=True, X=matrices, y=labels, subjects=groups, ids=ids)
    return folder


def test_a_report_opens_with_the_score_and_ends_with_its_methods(study):
    results, parts = stored_results(study), page(study)
    found = results.summaries["own"]
    finding, test = found.study.finding, results.experiments["own"].examination.chance
    assert (finding.effect, finding.p, finding.measure) == ("shown", test.p_value, "balanced_accuracy")
    assert finding.low < finding.score < finding.high and finding.chance == 0.5 < finding.adapted_score
    assert finding.score <= found.scoreboard.score(found.study.model, "all").estimate.value
    for text in parts[0], closing(study):
        assert headline.statement(ReportedStudy(results, "own")) in text and "model.npz" in text
        assert all(f"{100 * one:.1f}" in text for one in (finding.score, finding.low, finding.high, 0.5))
    written = json.loads((study / "own/finding.json").read_bytes())
    assert [written[key] for key in ("effect", "score", "held_out", "holds_for")] == [
        *("shown", finding.score, "whole subjects", "new subjects")
    ]
    assert found.scoreboard.baselines == [Candidate("log-euclidean", "svm")]
    assert "1,000" in parts[-1] and test.scheme in parts[-1]
    cited = {key for key, (_, in_full) in REFERENCES.items() if in_full in parts[-1]}
    assert {"zhou", "zanini"} <= cited and "ledoit" not in cited
    figures = {path.stem for path in study.glob("own/figures/*.svg")}
    assert {"chance", "quality", "roc-calibration", "confusion", "before-after", "connections"} <= figures
    assert len(pd.read_csv(study / "own/tables/by-group.csv")) == 6


def test_sensitivity_and_specificity_are_those_of_the_predictions(tmp_path):
    found = run(tmp_path, {"tangent": {}}, report=True, split=SPLIT)
    shown = pd.read_csv(tmp_path / "own/tables/classes.csv", dtype={"Class": str}).set_index("Class")
    own, named = (found.predictions[column] == "1" for column in ("label", "predicted"))
    assert shown.loc["1", ["Sensitivity", "Specificity"]].tolist() == pytest.approx(
        [100 * named[own].mean(), 100 * (~named[~own]).mean()], abs=1e-3
    )
    study = summary(tmp_path).study
    assert study.n_candidates == 1
    assert study.finding.score == pytest.approx(found.scores["balanced_accuracy"].item())


def test_new_subjects_get_probabilities_and_neighbours_from_either_model(study, tmp_path):
    matrices, labels, _ = subjects(7, 20, effect=1.6)
    np.savez(tmp_path / "new.npz", X=matrices[-21:], subjects=["alone", *["new"] * 20])
    found = table(study / "model.npz", tmp_path / "new.npz", proba=True, n_neighbours=2)
    assert list(found) == [
        "sample",
        "label",
        "proba_0",
        "proba_1",
        "neighbour_1",
        "distance_1",
        "neighbour_2",
        "distance_2",
    ]
    assert found["sample"].tolist() == list(range(21)) and (found["label"] == labels[-21:]).mean() > 0.7
    np.testing.assert_allclose(found["proba_0"] + found["proba_1"], 1)
    assert ((found["proba_1"] > 0.5) == found["label"]).all() and (
        found["distance_1"] <= found["distance_2"]
    ).all()
    assert found["neighbour_1"].str.startswith("'=trial").all()


@pytest.mark.parametrize(
    ("method", "classifier", "metric"),
    [
        ("log-euclidean", "svm", "log-euclidean"),
        ("stein", "knn1", "stein"),
        ("rsr-ml", "sparse", None),
        ("mdm", "mdm", "log-euclidean"),
        ("lmnn-log", "knn3", None),
        ("ck-log", "knn1", None),
        ("auto-classifier", "auto-classifier", None),
    ],
)
def test_whichever_classifier_won_gives_probabilities_and_neighbours(tmp_path, method, classifier, metric):
    quick = {"geometry": "hyperbolic", "curvature": 1.0, "penalty": 0.1} if method == "ck-log" else {}
    run(tmp_path, {method: {"classifiers": [classifier], "settings": quick}}, {"n_splits": 2})
    found = table(tmp_path / "model.npz", tmp_path / "own.npz", proba=True, n_neighbours=3)
    shares = found.filter(like="proba_").to_numpy()
    assert (shares.argmax(axis=1) == found["label"]).all() and shares.min() > 0
    np.testing.assert_allclose(shares.sum(axis=1), 1)
    assert found["neighbour_1"].tolist() == list(range(60))
    if metric:
        np.testing.assert_allclose(found["distance_3"], np.sort(pairwise_distances(X, metric=metric))[:, 2])


def test_a_model_from_python_gives_what_it_has_and_refuses_the_rest(tmp_path, capsys):
    np.savez(tmp_path / "new.npz", X=X[:2])
    save(make_pipeline(KNN(3)).fit(X, Y), tmp_path / "knn.npz")
    found = table(tmp_path / "knn.npz", tmp_path / "new.npz", proba=True, n_neighbours=5)
    assert found["neighbour_1"].tolist() == [0, 1] and found.filter(like="proba_").shape == (2, 3)
    save(SVM(1.0, 1.0).fit(X, Y), tmp_path / "svm.npz")
    for model, flags, message in [
        ("svm", ["--proba"], "probabilities"),
        ("svm", ["--neighbours", "1"], "training samples"),
        ("knn", ["--neighbours", "61"], "60"),
        ("knn", ["--neighbours", "0"], "neighbours"),
    ]:
        assert main(["predict", str(tmp_path / f"{model}.npz"), str(tmp_path / "new.npz"), *flags]) == 2
        assert message in capsys.readouterr().err


def test_the_votes_of_one_neighbour_become_its_rate_of_success():
    codes = np.arange(1000) % 2
    votes = np.eye(2)[np.where(np.arange(1000) < 700, codes, 1 - codes)]
    assert calibrate(votes, codes).probabilities(votes).max(axis=1) == pytest.approx(0.7, abs=0.005)


def test_the_chance_line_is_a_half_where_folds_hold_out_one_class_each(tmp_path):
    groups = np.arange(60) // 10
    methods = {"log-euclidean": {"classifiers": ["knn1"]}}
    run(tmp_path, methods, {"kind": "leave-group-out"}, y=groups % 2, groups=groups)
    for measure in "accuracy", "balanced_accuracy":
        assert summary(tmp_path).scoreboard.score(MAJORITY, "all", measure).estimate.value == 0.5


def test_the_chance_line_is_a_half_where_a_split_tests_one_class(tmp_path):
    groups, methods = np.arange(60) // 10, {"log-euclidean": {"classifiers": ["knn1"]}}
    protocol = {"kind": "random-groups", "train_size": 4}
    run(tmp_path / "drawn", methods, protocol, y=groups % 2, groups=groups)
    assert (
        summary(tmp_path / "drawn").scoreboard.score(MAJORITY, "all", "balanced_accuracy").estimate.value
        == 0.5
    )
    run(tmp_path, methods, report=True, y=groups % 2, split=np.where(groups == 5, "test", "train"))
    study = ReportedStudy(stored_results(tmp_path), "own")
    assert (study.statistics.finding.chance, list(study.statistics.by_class)) == (0.5, ["1"])
    assert study.statistics.finding.reason == "one class tested"


def test_many_classes_get_a_list_of_confusions(tmp_path):
    labels = np.arange(160) // 4
    series = np.random.default_rng(0).normal(size=(160, 5, 60))
    series *= np.exp(0.3 * np.random.default_rng(1).normal(size=(40, 5, 1)))[labels]
    methods = {"log-euclidean": {"classifiers": ["knn1"]}}
    run(tmp_path, methods, {"n_splits": 2}, report=True, X=series @ series.mT, y=labels)
    confused = pd.read_csv(tmp_path / "own/tables/confusion.csv")
    assert len(confused) and (confused["True"] != confused["Predicted"]).all()


def test_a_word_in_a_measurement_that_is_to_be_removed_is_refused(tmp_path):
    age = np.where(np.arange(60) == 7, ">89", np.arange(60).astype(str))
    with pytest.raises(InputError, match=r"age.*sample 7.*>89"):
        run(tmp_path, QUICK, keys={"comparison": {"remove": ["age"]}}, age=age)


def test_a_dressed_measurement_is_removed_as_a_number_from_a_single_new_sample_too(tmp_path):
    volume = [f"{1_500_000 + 1000 * i:,} mm3" for i in range(60)]
    found = run(tmp_path, QUICK, keys={"comparison": {"remove": ["volume"]}}, volume=volume)
    assert found.design.removed == {"volume": True}
    np.savez(tmp_path / "new.npz", X=X[7:8], volume=volume[7:8])
    assert table(tmp_path / "model.npz", tmp_path / "new.npz", n_neighbours=1)["distance_1"].item() < 1e-6


def test_copies_are_neither_scored_nor_trained_on_and_subjects_stay_whole(tmp_path):
    keys = {"reading": {"group_column": "none"}, "comparison": {"permutations": 0}}
    copied = np.concatenate([X[:54], X[:6]])
    found = run(tmp_path, QUICK, keys=keys, report=True, X=copied, subjects=np.arange(60) % 30)
    assert set(found.predictions["sample"]) == set(map(str, range(54))) and "0 = 54" in closing(tmp_path)
    assert (
        found.predictions.groupby(found.predictions["sample"].astype(int) % 30)["split"].nunique().max() == 1
    )
    finding = summary(tmp_path).study.finding
    assert (finding.effect, finding.reason, finding.held_out) == ("not testable", "no test", "whole subjects")
    assert pd.read_csv(tmp_path / "own/chance.csv").empty


def test_a_site_that_is_held_out_is_not_advised_to_be_removed(tmp_path):
    run(tmp_path, QUICK, report=True, X=of_sites(), y=BY_SITE, sites=SITES, groups=SITES)
    assert "site" in summary(tmp_path).study.finding.confounds and "comparison.remove" not in closing(
        tmp_path
    )


def test_networks_get_a_table_and_a_figure(tmp_path):
    run(tmp_path, QUICK, keys={"reading": {"networks": list("abab")}}, report=True)
    pairs = pd.read_csv(tmp_path / "own/networks.csv")
    assert set(pairs["network_a"] + pairs["network_b"]) == {"aa", "ab", "bb"} and len(pairs) == 9
    assert (tmp_path / "own/figures/networks.svg").is_file()
