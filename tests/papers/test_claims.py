from collections import Counter

import numpy as np
import pytest
from made_up_runs import analysed, experiment, pairs
from scipy.stats import ttest_1samp

from eigenmetric.evaluation.statistics.intervals import typical
from eigenmetric.model.methods import METHODS
from eigenmetric.papers.published import CLAIMS

ACTIONS = {"log-euclidean/knn1": 0.88, "alpha-cml/knn1": 0.8}


def claims(*experiments, gaps=None):
    return analysed(*experiments, gaps=gaps).claim_table().set_index("claim")


def test_every_figure_of_the_papers_tables_has_one_row():
    table = analysed(pairs(2)).claim_table()
    assert list(table)[:8] == [
        "claim",
        "experiment",
        "published",
        "measured",
        "low",
        "high",
        "verdict",
        "note",
    ]
    assert table["claim"].is_unique
    sources = Counter(name.split(".")[0] for name in table["claim"] if name.startswith("table"))
    # The printed cells, and the gains that the text claims: two for Table 3 and six for Table 6.
    assert sources == {"table1": 12, "table2": 12, "table3": 14, "table4": 9, "table5": 30, "table6": 24}


def test_published_gains_are_the_differences_of_the_published_accuracies():
    figures = {claim.id: claim.published for claim in CLAIMS}
    for table in "table3", "table4":
        for rule in "knn", "svm":
            gain = figures[f"{table}.alpha-cml-{rule}"] - figures[f"{table}.{rule}"]
            assert gain == pytest.approx(figures[f"{table}.{rule}.gain"])


def test_every_claim_asks_for_a_method_and_classifier_that_the_pipeline_has():
    for candidate in {
        candidate for claim in CLAIMS for candidate in (claim.candidate, claim.over) if candidate
    }:
        assert candidate.classifier in METHODS[candidate.method].classifiers


@pytest.mark.slow
def test_the_gain_on_the_pairs_is_their_typical_gain():
    table, expected = claims(pairs()), typical(np.arange(15.0))
    gain = table.loc["table1.k3.gain"]
    assert gain[["measured", "low", "high"]].tolist() == pytest.approx([7, expected.low, expected.high])
    assert gain["verdict"] == "reproduced"
    assert table.loc["table1.k3.p", "measured"] == pytest.approx(expected.p_value)
    assert table.loc["table1.k3.sd", "measured"] == pytest.approx(np.std(np.arange(15), ddof=1))
    counts = table.loc[["figure2.improved", "figure2.above-5", "figure2.above-10"], "measured"]
    assert counts.tolist() == [14, 9, 4]
    assert set(table.filter(like="table5", axis=0)["verdict"]) == {"not-testable"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("gains", "verdicts"),
    [
        ([-40, -1, -1, 0, 0, 0, 0, 1, 1, 1], ["inconclusive", "not-reproduced", "inconclusive"]),
        ([0, 1, 1, 1, 1, 1, 2, 2, 3, 28], ["inconclusive", "reproduced", "inconclusive"]),
        ([-2, -1, -1, 0, 0, 0, 0, 1, 1, 1], ["not-reproduced"] * 3),
        ([1, 2, 2, 2, 2, 3, 3, 3, 3, 4], ["reproduced"] * 3),
    ],
)
def test_a_verdict_needs_the_mean_and_the_typical_value_to_agree(gains, verdicts):
    accuracies = {"log-euclidean": 0.7, "alpha-cml": lambda _, split: 0.7 + gains[int(split)] / 100}
    table = claims(experiment("brodatz-all", accuracies, n_splits=10, n_classes=112))
    assert (
        table.loc["table2.k1.gain", ["verdict_by_mean", "verdict_by_typical", "verdict"]].tolist() == verdicts
    )
    theirs = ttest_1samp(gains, 0)
    assert table.loc["table2.k1.p", "mean"] == pytest.approx(theirs.pvalue)
    assert table.loc["table2.k1.gain", ["mean_low", "mean_high"]].tolist() == pytest.approx(
        theirs.confidence_interval()
    )


@pytest.mark.parametrize(
    ("more", "verdict", "why"),
    [
        ({"alpha-cml/knn1/perturbed-1": 0.79}, "not-reproduced", ""),
        ({"alpha-cml/knn1/perturbed-1": 0.94}, "inconclusive", "the draws disagree"),
        ({}, "inconclusive", "one draw"),
    ],
)
def test_no_verdict_on_alpha_cml_rests_on_one_draw(more, verdict, why):
    table = claims(experiment("msr", ACTIONS | more, "given", ["ker-rp"], 1, 20, is_perturbed=False))
    gain = table.loc["table3.knn.gain"]
    assert gain["verdict"] == verdict and why in gain["note"]
    draws = [-8, *(100 * accuracy - 88 for accuracy in more.values())]
    assert gain[["lowest_draw", "highest_draw"]].tolist() == pytest.approx([min(draws), max(draws)])
    assert (
        table.loc["table3.knn", "verdict"] == "reproduced" and "94 recipes" in table.loc["table3.knn", "note"]
    )


def test_the_gain_on_the_pairs_is_also_given_without_the_largest():
    found = analysed(pairs(7)).pairs.concentration
    assert found.largest == ["D12-D13", "D10-D11", "D8-D9"]
    assert (found.median, found.mean_without_largest) == pytest.approx((3, 1.5))


def test_a_loss_is_not_reproduced():
    table = claims(experiment("msr", ACTIONS, "train-groups", ["ker-rp"], 1, 20, n_groups=5))
    assert table.loc["table3.knn.gain", ["measured", "verdict"]].tolist() == [
        pytest.approx(-8),
        "not-reproduced",
    ]
    assert table.loc["table3.knn", "verdict"] == "reproduced"
    assert table.loc["table3.svm", "verdict"] == table.loc["table3.snv", "verdict"] == "not-testable"


@pytest.mark.parametrize(
    ("found", "claim", "reason"),
    [
        (pairs(3), "table1.k1.gain", "15 pairs"),
        (experiment("adhd", ACTIONS, "folds", n_classes=2), "table4.knn", "NITRC"),
        (
            experiment("hdm05", ACTIONS, "train-groups", ["cov"], 1, 11),
            "table6.hdm05-cov.alpha-cml",
            "11 classes",
        ),
    ],
)
def test_on_other_data_a_figure_is_measured_but_not_judged(found, claim, reason):
    row = claims(found).loc[claim]
    assert row["verdict"] == "not-testable"
    assert reason in row["note"]
    assert row["low"] < row["measured"] < row["high"]


def test_the_papers_split_of_adhd_is_judged():
    table = claims(experiment("adhd", ACTIONS, "given", n_splits=1, n_classes=2))
    assert table.loc["table4.knn.gain", "verdict"] == "not-reproduced"


@pytest.mark.parametrize(
    ("nearest", "svm", "answer"),
    [
        (0.85, None, "yes where tested"),
        (0.85, 0.65, "in part"),
        (0.65, None, "no"),
        (0.77, None, "inconclusive"),
        (None, None, "not tested"),
    ],
)
def test_the_answer_on_the_paper_follows_the_main_gains(nearest, svm, answer):
    learned = {"alpha-cml/knn1": nearest, "alpha-cml/svm": svm}
    scores = {"log-euclidean/knn1": 0.75, "log-euclidean/svm": 0.75}
    scores |= {name: accuracy for name, accuracy in learned.items() if accuracy}
    assert analysed(experiment("msr", scores, "given", ["ker-rp"], 1, 20, n=100)).answer == answer


def test_a_gap_is_named():
    table = claims(gaps={"msr": "No data."})
    assert "No data." in table.loc["table3.knn", "note"]
    assert table["measured"].isna().all()


def test_the_demo_and_a_users_file_named_like_an_experiment_make_no_claim():
    assert claims(experiment("demo", ACTIONS), experiment("msr", ACTIONS, is_examined=True)).empty
