from dataclasses import astuple, replace

import pandas as pd
import pytest
from made_up_runs import experiment, pairs

from eigenmetric.evaluation.candidates import Candidate
from eigenmetric.evaluation.scoreboard import MAJORITY
from eigenmetric.evaluation.statistics.paired import PairedPredictions

PLAIN, AUTO = Candidate("log-euclidean"), Candidate("auto")
ACCURACIES = {"log-euclidean/knn1": 0.6, "auto/knn1": 0.7}


def paired(found):
    return PairedPredictions(found, {"knn1": 1})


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
    gain = paired(found).gain(AUTO, PLAIN, "all")
    assert (gain.unit, gain.n_units, gain.estimate.value) == (unit, n_units, pytest.approx(0.1))


def test_a_gain_is_paired_by_sample_whatever_the_order_of_the_rows():
    found = experiment("x", ACCURACIES, "given", n_splits=1)
    shuffled = paired(replace(found, predictions=found.predictions.sample(frac=1, random_state=0)))
    gain, score = shuffled.gain(AUTO, PLAIN, "all").estimate, shuffled.score(AUTO, "all").estimate
    assert gain == paired(found).gain(AUTO, PLAIN, "all").estimate
    assert gain.high - gain.low < score.high - score.low


def test_a_variant_is_compared_on_the_splits_that_it_has():
    accuracies = {"log-euclidean": lambda _, split: 0.5 if split == "0" else 0.9, "auto/knn1/other": 0.6}
    gain = paired(experiment("x", accuracies)).gain(Candidate("auto", "knn1", "other"), PLAIN, "all")
    assert (gain.estimate.value, gain.partial, gain.n_rows) == (pytest.approx(0.1), True, 200)


def test_what_did_not_run_has_no_score():
    scores = paired(experiment("x", ACCURACIES))
    assert scores.score(Candidate("leml"), "all") is None
    assert scores.gain(AUTO, Candidate("leml"), "all") is None
    assert scores.score(AUTO, "other task") is None
    assert scores.score(AUTO, "all", "precision_at_5") is None


def test_a_scoreboard_has_what_was_asked_for_and_computes_nothing_else():
    scores = paired(experiment("x", ACCURACIES))
    gain = scores.gain(AUTO, PLAIN, "all")
    board = scores.scoreboard()
    assert board.gain(AUTO, PLAIN, None) is gain
    with pytest.raises(KeyError):
        board.gain(PLAIN, AUTO, "all")


def test_under_leave_one_out_the_majority_of_equal_classes_scores_a_half():
    found = pairs(2)
    other = found.baselines.groupby("task")["label"].transform(lambda labels: labels.to_numpy()[::-1])
    scores = paired(replace(found, baselines=found.baselines.assign(majority=other)))
    assert scores.score(MAJORITY, None).estimate.value == 0.5


@pytest.mark.parametrize(("protocol", "n_splits"), [("given", 1), ("group-combinations", 3)])
def test_repeating_the_same_splits_under_more_seeds_narrows_no_interval(protocol, n_splits):
    once = experiment("x", ACCURACIES, protocol, n_splits=n_splits, n_groups=5)

    def repeated(table):
        copies = [table.assign(split=table["split"] + f" (seed {seed})", seed=seed) for seed in range(4)]
        return pd.concat(copies, ignore_index=True)

    often = replace(once, predictions=repeated(once.predictions), baselines=repeated(once.baselines))
    for measure in (lambda found: found.score(AUTO, "all")), (lambda found: found.gain(AUTO, PLAIN, "all")):
        assert astuple(measure(paired(often)).estimate) == pytest.approx(
            astuple(measure(paired(once)).estimate), nan_ok=True
        )
