from dataclasses import replace

import pytest
from made_up_runs import experiment, pairs

from eigenmetric.evaluation.outcomes import MAJORITY, Outcomes, Run

PLAIN, AUTO = Run("log-euclidean"), Run("auto")
ACCURACIES = {"log-euclidean/knn1": 0.6, "auto/knn1": 0.7}


@pytest.mark.parametrize(
    ("protocol", "n_splits", "dataset", "unit", "n_units"),
    [
        ("random", 3, "x", "split", 3),
        ("random", 1, "x", "sample", 200),
        ("folds", 3, "x", "sample", 600),
        ("train-groups", 1, "x", "group", 5),
        ("given", 1, "x", "group", 5),
        ("given", 1, "adhd200", "sample", 200),
    ],
)
def test_the_protocol_decides_the_independent_unit(protocol, n_splits, dataset, unit, n_units):
    found = experiment("x", ACCURACIES, protocol, n_splits=n_splits, n_groups=5, dataset=dataset)
    gain = Outcomes(found).gain(AUTO, PLAIN, "all")
    assert (gain.unit, gain.n_units, gain.estimate.value) == (unit, n_units, pytest.approx(0.1))


def test_a_gain_is_paired_by_sample_whatever_the_order_of_the_rows():
    found = experiment("x", ACCURACIES, "given", n_splits=1)
    shuffled = Outcomes(replace(found, predictions=found.predictions.sample(frac=1, random_state=0)))
    gain, score = shuffled.gain(AUTO, PLAIN, "all").estimate, shuffled.score(AUTO, "all").estimate
    assert gain == Outcomes(found).gain(AUTO, PLAIN, "all").estimate
    assert gain.high - gain.low < score.high - score.low


def test_a_variant_is_compared_on_the_splits_that_it_has():
    accuracies = {"log-euclidean": lambda _, split: 0.5 if split == "0" else 0.9, "auto/knn1/other": 0.6}
    gain = Outcomes(experiment("x", accuracies)).gain(Run("auto", "knn1", "other"), PLAIN, "all")
    assert (gain.estimate.value, gain.partial, gain.n_rows) == (pytest.approx(0.1), True, 200)


def test_what_did_not_run_has_no_score():
    outcomes = Outcomes(experiment("x", ACCURACIES))
    assert outcomes.score(Run("leml"), "all") is None
    assert outcomes.gain(AUTO, Run("leml"), "all") is None
    assert outcomes.score(AUTO, "other task") is None
    assert outcomes.score(AUTO, "all", "precision_at_5") is None


def test_under_leave_one_out_the_majority_of_equal_classes_scores_a_half():
    found = pairs(2)
    other = found.baselines.groupby("task")["label"].transform(lambda labels: labels.to_numpy()[::-1])
    outcomes = Outcomes(replace(found, baselines=found.baselines.assign(majority=other)))
    assert outcomes.score(MAJORITY, None).estimate.value == 0.5


@pytest.mark.parametrize("pooled", [False, True])
def test_the_classifier_is_chosen_by_the_validation_score_of_its_own_fold(pooled):
    found = experiment("x", {"auto/knn1": 0.6, "auto/svm": 0.9}, "folds", n_splits=2)
    fits = [
        replace(fit, classifiers={"knn1": {"validation_score": knn}, "svm": {"validation_score": 0.5}})
        for fit, knn in zip(found.fits[::2], [0.6, 0.1], strict=True)
    ]
    found = replace(found, fits=fits)
    if pooled:
        tables = {name: getattr(found, name).assign(split="pooled") for name in ("predictions", "baselines")}
        found = replace(found, fits=[replace(fit, split="pooled") for fit in fits], **tables)
    outcomes = Outcomes(found)
    assert outcomes.score(outcomes.best_validated("auto"), "all").estimate.value == pytest.approx(0.75)
