import pytest
from made_up_runs import experiment, results

from eigenmetric.evaluation.outcomes import index_outcomes
from eigenmetric.evaluation.targets import attainments


def attained(found):
    rows = attainments(index_outcomes(results(found)))
    return {(one.target.run.classifier, one.target.test, one.target.least): one.met for one in rows}


def test_a_target_is_met_or_missed_by_the_measured_gain():
    scores = {"log-euclidean/knn1": 0.7, "auto/knn1": 0.75, "tangent/logistic": 0.76}
    expected = {("knn1", "mean", 5): True, ("knn1", "mean", 10): False, ("validated", "mean", 0): False}
    assert attained(experiment("brodatz-all", scores)) == expected


def test_one_bad_pair_misses_its_target_whatever_the_mean():
    scores = {"log-euclidean/knn1": 0.6, "auto/knn1": lambda task, _: 0.55 if task == "D1-D2" else 0.9}
    found = attained(experiment("brodatz-pairs-cv", scores, "folds", ["D1-D2", "D3-D4", "D5-D6"]))
    assert [found["knn1", *aim] for aim in [("mean", 12), ("median", 4), ("worst", -4)]] == [
        True,
        True,
        False,
    ]


@pytest.mark.parametrize(("accuracy", "met"), [(0.79, True), (0.6, False)])
def test_no_worse_is_judged_by_the_paired_interval(accuracy, met):
    found = experiment("msr", {"log-euclidean/knn1": 0.8, "auto/knn1": accuracy}, "given", ["ker-rp"], 1)
    assert attained(found)["knn1", "no worse", 0] is met
