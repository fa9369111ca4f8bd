"""The rules behind a study's finding, and behind the answer on metric learning."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from made_up_runs import experiment, results
from made_up_studies import study_of
from synthetic import random_spd

from eigenmetric.evaluation.analysis import analyse
from eigenmetric.evaluation.candidates import Candidate
from eigenmetric.evaluation.design.design import design_of
from eigenmetric.evaluation.design.protocol import Protocol
from eigenmetric.evaluation.estimate import Estimate
from eigenmetric.evaluation.statistics.examine import Questions, examine
from eigenmetric.evaluation.statistics.finding import conclude
from eigenmetric.geometry.validation import as_spectra

LABELS = np.resize(["control", "patient"], 60)
SITES = np.where((LABELS == "patient") ^ (np.arange(60) < 12), "north", "south")


def concluded(p, score, optimism=0.0, predicted=LABELS, study=None, **changes):
    """Of a study whose permutation test gave ``p``, and whose model has this overall ``score``."""
    study = study_of("matrix", [], np.arange(60), LABELS, **study or {})
    folds = [(np.arange(30), np.arange(30, 60))]
    found = examine(
        as_spectra(random_spd(60, 3)), design_of(study, Protocol()), Questions(folds, permutations=20)
    )
    found = replace(found, chance=replace(found.chance, p_value=p), **changes)
    rows = pd.DataFrame({"sample": study.ids, "label": LABELS, "predicted": predicted, "fold": 0})
    return conclude(found, rows, np.arange(60), "balanced_accuracy", Estimate(*score), 0.5, optimism)


@pytest.mark.parametrize(
    ("p", "score", "effect"),
    [
        (0.01, (0.76, 0.61, 0.9), "shown"),
        (0.33, (0.76, 0.61, 0.9), "not shown"),
        (0.01, (0.6, 0.45, 0.75), "not shown"),
    ],
)
def test_the_verdict_the_p_value_and_the_interval_agree(p, score, effect):
    found = concluded(p, score)
    assert (found.effect, found.score) == (effect, score[0])
    assert (found.p < 0.05) == (found.low > found.chance) == (effect == "shown")


def test_a_corrected_score_lies_inside_its_interval_which_can_still_reach_perfection():
    found = concluded(0.001, (1.0, 0.86, 1.0), optimism=0.04)
    assert (found.low, found.score, found.high) == pytest.approx((0.82, 0.96, 1.0))


@pytest.mark.parametrize("obstacle", ["not held out", "too few units", "inseparable", "one class tested"])
def test_a_study_that_cannot_be_tested_has_no_score(obstacle):
    written = json.loads(concluded(0.001, (0.9, 0.8, 1.0), obstacle=obstacle).as_json())
    assert [written[key] for key in ("effect", "p", "score", "low", "high")] == ["not testable", *[None] * 4]


def test_a_model_that_only_recognises_the_site_scores_chance():
    by_site = np.where(SITES == "north", "patient", "control")
    found = concluded(0.4, (0.8, 0.7, 0.9), predicted=by_site, study={"site": SITES})
    assert (found.effect, found.within, found.score) == ("not shown", ["site"], pytest.approx(0.5))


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
