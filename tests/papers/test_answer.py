"""The summary says no more than the verdicts do."""

import numpy as np
import pytest
from made_up_runs import analysed, experiment, pairs

from eigenmetric.evaluation.estimate import Estimate
from eigenmetric.papers.sections import answer, our_learners, stability
from eigenmetric.report.blocks import Figure, pruned, walk
from eigenmetric.report.export import to_markdown
from eigenmetric.report.wording import interval

pytestmark = pytest.mark.slow


def actions(**draws):
    scores = {"log-euclidean/knn1": 0.88, "alpha-cml/knn1": 0.8, "auto/knn1": 0.9}
    scores |= {f"alpha-cml/knn1/{name.replace('_', '-')}": one for name, one in draws.items()}
    return analysed(experiment("msr", scores, "given", ["ker-rp"], 1, 20, is_perturbed=False))


def test_a_gain_that_is_only_smaller_is_no_reproduction_in_part():
    scores = {"log-euclidean": 0.7, "alpha-cml": lambda _, split: 0.71 + 0.01 * (int(split) == 0)}
    results = analysed(experiment("brodatz-all", scores, n_splits=10, n_classes=112))
    assert results.claims["table2.k1.gain"].verdict == "smaller"
    assert "No main gain reproduces" in to_markdown(pruned(answer.in_brief(results)))


def test_the_other_papers_claims_are_not_counted_as_this_ones():
    # Figure 2 has 3 counts; Tables 1 and 2 have 12 figures each, and Tables 3, 4 and 6 have 8, 9 and 24.
    assert "Of its 68 figures" in to_markdown(pruned([answer.section(actions())]))


def test_picked_features_are_named_wherever_the_gain_is():
    results = actions(perturbed_1=0.8)
    for blocks in answer.in_brief(results), [answer.section(results)]:
        assert "with the test scores in view" in to_markdown(pruned(blocks))
    assert "94 recipes" in results.claims["table3.knn.gain"].note


@pytest.mark.parametrize(("draw", "is_firm"), [(0.7, True), (0.94, False)])
def test_a_range_of_draws_is_drawn_and_called_harmless_only_if_no_verdict_turns(draw, is_firm):
    results = actions(perturbed_1=draw)
    assert ("none of our verdicts" in stability.finding(results)) == is_firm
    (figure,) = [one for one in walk([our_learners.section(results)]) if isinstance(one, Figure)]
    assert "under rounding errors" in figure.svg


def test_the_figure_and_table_5_take_the_means_that_the_text_gives():
    results = analysed(pairs())
    gain = results.claims["table1.k1.gain"]
    assert results.mean_gains["brodatz-pairs", None][gain.claim.candidate] == gain.by_mean.figure
    for draws, mean in zip(results.pairs.draws, results.pairs.means["alpha-cml"], strict=True):
        np.testing.assert_allclose(draws, [mean.value] * 2)


def test_an_end_of_an_interval_shows_its_side_of_zero():
    assert interval(Estimate(0.4, 0.012, 0.8), signed=True) == "+0.01 to +0.8"
    assert interval(Estimate(-0.4, -0.8, 0.0), signed=True) == "−0.8 to 0.0"
