from dataclasses import replace

import pytest
from made_up_runs import experiment, results, scores_of
from sklearn.metrics import accuracy_score, balanced_accuracy_score

from eigenmetric.evaluation.results import ROW_KEYS
from eigenmetric.evaluation.scoring.scores import score_table

COLUMNS = [
    "experiment",
    "task",
    "split",
    "method",
    "variant",
    "classifier",
    "n_test",
    "accuracy",
    "balanced_accuracy",
    "precision_at_5",
    "mean_average_precision",
    "roc_auc",
    "mean_absolute_error",
    "r2",
]


@pytest.mark.slow
def test_each_score_is_scikit_learns():
    whole = experiment("demo", {"log-euclidean": 0.6, "auto/svm": 0.8, "auto/svm/other": 0.7}, n=40)
    unequal = whole.predictions.query("label != 'c0' or sample < 's2'")
    table = score_table(results(replace(whole, scores=scores_of(unequal))))
    assert list(table) == COLUMNS
    assert len(table) == 3 * 5 + 1
    assert table[COLUMNS[9:]].isna().all(axis=None)
    for key, rows in unequal.groupby(ROW_KEYS):
        found, answers = table.set_index(ROW_KEYS).loc[key], (rows["label"], rows["predicted"])
        assert found["n_test"] == len(rows)
        assert found["accuracy"] == pytest.approx(accuracy_score(*answers))
        assert found["balanced_accuracy"] == pytest.approx(balanced_accuracy_score(*answers))


def test_retrieval_is_averaged_over_the_queries():
    table = score_table(results(experiment("osr", {"lmnn/knn3": 0.6}, n_splits=1, gallery=None)))
    assert table[COLUMNS[9:11]].to_numpy().tolist() == [pytest.approx([0.6, 0.3])]


def test_a_run_without_experiments_keeps_the_columns():
    assert list(score_table(results())) == COLUMNS
