"""Numbers as targets, from the file to the prediction."""

import io

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mean_absolute_error, r2_score
from studies import SPLIT, TRAIN, X, commands, predicted, run

from eigenmetric import AutoRegressor, load, read_study
from eigenmetric.errors import InputError
from eigenmetric.model.predict import predict

AGES = (40 + 3 * np.linalg.slogdet(X)[1]).round(2)
BOTH = {"tangent-ridge": {}, "auto-regressor": {}}


@pytest.mark.slow
def test_a_run_scores_reports_saves_and_predicts_numbers(tmp_path):
    experiment = run(tmp_path, BOTH | {"log-euclidean": {}}, report=True, y=AGES, split=SPLIT)
    expected = AutoRegressor().fit(X[TRAIN], AGES[TRAIN]).predict(X[~TRAIN])
    np.testing.assert_allclose(predicted(experiment, "auto-regressor", "auto-regressor"), expected, atol=1e-6)
    scores = pd.read_csv(tmp_path / "scores.csv").set_index("method")
    assert scores.columns[-3:].tolist() == ["roc_auc", "mean_absolute_error", "r2"]
    assert scores.index.tolist() == list(BOTH) and scores[["accuracy", "roc_auc"]].isna().all(axis=None)
    assert scores.loc["auto-regressor", ["mean_absolute_error", "r2"]].tolist() == pytest.approx(
        [mean_absolute_error(AGES[~TRAIN], expected), r2_score(AGES[~TRAIN], expected)], abs=1e-5
    )
    assert experiment.selection.saved.method == "tangent-ridge"  # the ages are linear in the tangent space
    guess = (
        pd.read_csv(tmp_path / "own/tables/answer.csv").set_index("Method").loc["Always the training median"]
    )
    assert guess["Mean absolute error"] == pytest.approx(
        np.abs(AGES[~TRAIN] - np.median(AGES[TRAIN])).mean(), rel=1e-4
    )
    printed = pd.read_csv(io.StringIO(predict(tmp_path / "model.npz", tmp_path / "own.npz")))["label"]
    np.testing.assert_allclose(printed, load(tmp_path / "model.npz").predict(X))
    np.testing.assert_allclose(printed, AGES, atol=0.05)


@pytest.mark.slow
def test_external_regressors_sweeps_and_seeds_work_on_numbers(tmp_path):
    tangent = "pyriemann.tangentspace:TangentSpace"
    keys = {"estimators": {"svr": [tangent, "sklearn.svm:SVR"], "vectors": [tangent]}, "seed": [0, 1]}
    methods = {"svr": {"sweep": {"C": [1.0, 10.0]}}, "vectors": {}, "tangent-ridge": {}}
    scores = run(tmp_path, methods, {"n_splits": 3}, keys, report=True, y=AGES).scores
    assert set(scores["classifier"]) == {"svr", "ridge"} and scores["r2"].min() > 0.3
    seeds = pd.read_csv(tmp_path / "own/tables/seeds.csv")
    assert seeds["Highest"].max() < AGES.std()


@pytest.mark.slow
def test_a_method_for_the_other_kind_of_target_is_refused(tmp_path):
    with pytest.raises(Exception, match=r"regression.*leml"):
        commands(tmp_path, BOTH | {"leml": {}}, y=AGES)


@pytest.mark.parametrize(
    ("labels", "reading", "expected"),
    [
        (AGES, {}, AGES),
        (np.char.replace(AGES.astype(str), ".", ","), {}, AGES),
        (np.arange(60) % 5, {"target": "numbers"}, np.arange(60) % 5.0),
        (np.arange(60) % 20, {}, np.arange(60) % 20),
    ],
)
def test_labels_are_numbers_where_they_look_like_measurements_or_are_said_to_be(
    tmp_path, labels, reading, expected
):
    np.savez(tmp_path / "study.npz", X=X, y=labels)
    y = read_study(tmp_path / "study.npz", reading).y
    assert y.dtype == expected.dtype and y.tolist() == expected.tolist()


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        (["unknown", *AGES[1:].astype(str)], r"0 \('unknown'\)"),
        (np.arange(60), "ids"),
    ],
)
def test_words_among_numbers_and_ids_as_labels_are_refused(tmp_path, labels, cause):
    np.savez(tmp_path / "study.npz", X=X, y=labels)
    with pytest.raises(InputError, match=cause):
        read_study(tmp_path / "study.npz")
