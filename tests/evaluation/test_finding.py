"""The rules behind a study's finding, and behind the answer on metric learning."""

import numpy as np
import pytest
from made_up_runs import experiment, results

from eigenmetric.evaluation.analysis import analyse
from eigenmetric.evaluation.candidates import Candidate
from eigenmetric.evaluation.estimate import Estimate, WithinLevels
from eigenmetric.evaluation.statistics.chance import ChanceTest
from eigenmetric.evaluation.statistics.finding import decide


def permutation_test(p_value, n_arrangements=1e9):
    return ChanceTest("balanced_accuracy", 0.7, np.full(99, 0.5), p_value, "samples", 60, n_arrangements)


@pytest.mark.parametrize(
    ("test", "low_within_confound", "expected"),
    [
        (None, None, ("not testable", "no test")),
        (permutation_test(0.01, n_arrangements=20), None, ("not testable", "too few permutations")),
        (permutation_test(0.05), 0.6, ("not shown", "test failed")),
        (permutation_test(0.01), 0.5, ("not shown", "at chance within confound")),
        (permutation_test(0.01), np.nan, ("not shown", "at chance within confound")),
        (permutation_test(0.01), 0.6, ("shown", "test passed")),
        (permutation_test(0.01), None, ("shown", "test passed")),
    ],
)
def test_an_effect_needs_the_test_and_a_score_within_the_confound(test, low_within_confound, expected):
    within = low_within_confound and WithinLevels(Estimate(0.7, low_within_confound, 0.8), chance=0.5)
    assert decide(test, within) == expected


def learning(accuracies):
    found = experiment("demo", accuracies, "given", n_splits=1)
    return analyse(results(found)).summaries["demo"].tasks["all"].learning


@pytest.mark.parametrize(
    ("learned", "verdict"),
    [
        ({"auto/knn1": 0.8}, "yes"),
        ({"auto/knn1": 0.73, "leml/knn1": 0.7, "cdl/knn1": 0.7, "alpha-cml/knn1": 0.7}, "perhaps"),
        ({"auto/knn1": 0.71}, "not measurably"),
        ({"auto/knn1": 0.7}, "no change"),
        ({"auto/knn1": 0.5}, "no"),
    ],
)
def test_whether_learning_helps_follows_the_gains(learned, verdict):
    found = learning({"log-euclidean/knn1": 0.7, **learned})
    assert (found.verdict, found.candidate, found.n_comparisons) == (verdict, Candidate("auto"), len(learned))


def test_a_better_classifier_is_not_credited_to_the_learner():
    found = learning({"log-euclidean/knn1": 0.6, "auto/svm": 0.9})
    assert (found.verdict, found.candidate) == ("not testable", None)


def test_the_best_method_without_learning_is_named():
    found = learning({"log-euclidean/knn1": 0.6, "auto/knn1": 0.7, "log-euclidean/svm": 0.9})
    assert (found.verdict, found.best_unlearned) == ("yes", Candidate("log-euclidean", "svm"))


@pytest.mark.parametrize(("best", "is_at_chance"), [(0.25, True), (0.5, False)])
def test_scores_at_chance_are_called_so(best, is_at_chance):
    assert learning({"log-euclidean/knn1": 0.2, "auto/knn1": best}).is_at_chance == is_at_chance
