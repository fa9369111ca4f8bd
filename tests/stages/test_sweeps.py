"""Sweeps and seeds, from the config to the page."""

import numpy as np
import pandas as pd
import pytest
from made_up_runs import stored_results
from sklearn.metrics import balanced_accuracy_score
from sklearn.pipeline import make_pipeline
from studies import SPLIT, TRAIN, X, Y, commands, predicted, run

from eigenmetric import KNN, LEML
from eigenmetric.errors import InputError
from eigenmetric.evaluation.candidates import Candidate
from eigenmetric.workflow.config.resolve import resolve

pytestmark = pytest.mark.slow


def test_each_point_of_a_sweep_is_that_setting_and_is_shown(tmp_path):
    sweep = {"eta": [0.01, 1, 100], "knn1__n_neighbors": [1, 9]}
    methods = {"log-euclidean": {"classifiers": ["knn1"]}, "leml": {"classifiers": ["knn1"], "sweep": sweep}}
    experiment = run(tmp_path, methods, report=True, split=SPLIT)
    table = pd.read_csv(tmp_path / "own/tables/sweep-leml.csv").set_index("Variant")
    assert len(table) == 6 and table["Balanced accuracy"].nunique() > 1
    for eta in sweep["eta"]:
        for k in sweep["knn1__n_neighbors"]:
            model = make_pipeline(LEML(eta=eta), KNN(k)).fit(X[TRAIN], Y[TRAIN].astype(str))
            variant = f"eta={eta}, knn1__n_neighbors={k}"
            assert predicted(experiment, "leml", "knn1", variant) == model.predict(X[~TRAIN]).tolist()
            assert np.isclose(
                table.loc[variant, "Balanced accuracy"],
                100 * balanced_accuracy_score(Y[~TRAIN].astype(str), model.predict(X[~TRAIN])),
            )
    assert "knn1__n_neighbors = 9" in (tmp_path / "own/figures/sweep-leml.svg").read_text("utf-8")
    assert "own/figures/sweep-leml.svg" in (tmp_path / "report.html").read_text("utf-8")


def test_a_sweep_of_a_classifier_shares_the_learners(tmp_path):
    planned = commands(tmp_path, {"leml": {"sweep": {"svm__C": [1, 10]}, "classifiers": ["svm"]}})
    stages = [stage for stage, _ in planned]
    assert (stages.count("learn"), stages.count("evaluate")) == (1, 3)


def test_each_seed_gives_what_a_run_with_it_alone_gives(tmp_path):
    methods = {"log-euclidean": {"classifiers": ["knn1"]}, "leml": {"classifiers": ["knn1"]}}
    both = run(tmp_path / "both", methods, {"n_splits": 2}, {"seed": [7, 1]}, report=True)
    shown = pd.read_csv(tmp_path / "both/own/tables/seeds.csv").set_index("Method")
    alone = run(tmp_path / "alone", methods, {"n_splits": 2}, {"seed": 7})
    of_seed = both.scores[both.scores["split"].str.endswith("(seed 7)")]
    assert of_seed["accuracy"].tolist() == alone.scores["accuracy"].tolist()
    assert of_seed["accuracy"].tolist() != both.scores.drop(of_seed.index)["accuracy"].tolist()
    expected = 100 * alone.scores.query("method == 'leml'")["accuracy"].mean()
    assert np.isclose(shown.loc["LEML, 1-NN", "Seed 7"], expected)
    board = stored_results(tmp_path / "both").summaries["own"].scoreboard
    score = board.score(Candidate("leml"), "all")
    assert (len(board.seeds), len(board.splits), score.n_units, score.unit) == (2, 4, 60, "sample")


def test_a_sweep_of_a_classifier_that_tables_leave_out_is_shown(tmp_path):
    use = {"classifiers": ["knn1", "knn3"], "sweep": {"knn3__n_neighbors": [15]}}
    run(tmp_path, {"log-euclidean": use}, report=True, split=SPLIT)
    table = pd.read_csv(tmp_path / "own/tables/sweep-log-euclidean.csv").set_index("Method")
    expected = 100 * balanced_accuracy_score(Y[~TRAIN], KNN(15).fit(X[TRAIN], Y[TRAIN]).predict(X[~TRAIN]))
    assert np.isclose(table.loc["Log-Euclidean, 3-NN", "Balanced accuracy"], expected)


def test_a_variant_cannot_take_the_name_of_the_default():
    layer = {
        "variants": {"leml": {"default": {}}},
        "comparison": {"methods": {"leml": {"variants": ["default"]}}},
    }
    with pytest.raises(InputError, match="default"):
        resolve([layer])
