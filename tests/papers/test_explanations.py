"""What explains the verdicts follows from the measurements."""

from dataclasses import replace

import pytest
from made_up_runs import analysed, experiment

from eigenmetric.evaluation.candidates import Candidate
from eigenmetric.features.descriptor import Descriptor
from eigenmetric.papers.published import DIRECT, GUARDED, REPAIRED
from eigenmetric.papers.sections import objective, our_learners
from eigenmetric.report.blocks import Text, pruned, walk
from eigenmetric.report.tasks import ReportedTask


def with_accounts(found, method, account_of):
    fits = [
        replace(fit, steps={"AlphaCML": account_of(fit)}) if fit.method == method else fit
        for fit in found.fits
    ]
    return replace(found, fits=fits)


def textures(last_accuracy):
    """Algorithm 1 stalls, and a direct solver halves P3."""
    scores = {"log-euclidean": 0.7, "alpha-cml": 0.7, "alpha-guarded/knn1": 0.7, "alpha-nn": 0.73}
    found = experiment(
        "brodatz-all", scores | {"alpha-direct/knn1": last_accuracy}, n_splits=6, n_classes=112
    )
    found = with_accounts(
        found, "alpha-guarded", lambda _: {"triplet_loss": [8, 7.92], "accuracy": [0.7, 0.71]}
    )
    moved = {"triplet_loss": [8, 7, 4], "accuracy": [0.7, 0.7, last_accuracy]}
    return analysed(with_accounts(found, "alpha-direct", lambda _: moved))


@pytest.mark.slow
def test_the_objective_is_blamed_where_lowering_it_does_harm():
    results = textures(0.3)
    for solver, ends in (GUARDED, (99, 1)), (DIRECT, (50, -40)):
        assert [(one.p3[-1], one.gain[-1]) for one in results.courses[solver]] == [pytest.approx(ends)] * 6
    assert results.harmful_fall == pytest.approx(50)
    assert results.typical_gains["brodatz-all", None][REPAIRED].value == pytest.approx(3)
    assert all(figure in objective.finding(results) for figure in ("50%", "40", "3.0"))


@pytest.mark.slow
def test_the_objective_is_not_blamed_where_lowering_it_helps():
    results = textures(0.8)
    assert results.harmful_fall is None and not objective.finding(results)


@pytest.mark.parametrize(("gain", "has_papers_gain"), [(-0.04, False), (0.05, True)])
def test_each_recipe_is_set_against_the_papers_baseline_and_gain(gain, has_papers_gain):
    def grid(name, gains):
        plain = {"near": 0.88, "far": 0.5}
        scores = {
            "log-euclidean/knn1": lambda task, _: plain[task],
            "alpha-cml/knn1": lambda task, _: plain[task] + gains[task],
        }
        recipe = Descriptor(features="motion", ridge=1e-3, kernel_width=1.0)
        return replace(experiment(name, scores, tasks=list(plain)), descriptors=dict.fromkeys(plain, recipe))

    recipes = analysed(grid("msr-recipes", {"near": gain, "far": 0.2})).recipes["msr-recipes"]
    found = {task: (one.has_papers_baseline, one.has_papers_gain) for task, one in recipes.items()}
    assert found == {"near": (True, has_papers_gain), "far": (False, True)}
    assert (recipes["near"].baseline, recipes["near"].gain.value) == pytest.approx((88, 100 * gain))


@pytest.mark.parametrize(("n_at_edge", "is_marked"), [(1, False), (2, True)])
def test_a_search_that_keeps_ending_at_an_edge_marks_the_figure(n_at_edge, is_marked):
    found = experiment("msr", {"log-euclidean": 0.7, "leml": 0.8})
    found = with_accounts(
        found, "leml", lambda fit: {"edges": ["highest eta"] if int(fit.split) < n_at_edge else []}
    )
    title = ReportedTask(analysed(found), "msr", "all").row_title(Candidate("leml"))
    assert ("highest eta" in title.detail) == is_marked


@pytest.mark.slow
def test_a_gain_from_recognising_the_site_is_not_counted_and_is_warned_of():
    scans = experiment(
        "adhd", {"log-euclidean": 0.5, "auto": 0.9}, "folds", n_classes=2, n_groups=4, dataset="adhd200"
    )
    actions = experiment("msr", {"log-euclidean": 0.7, "auto": 0.7})
    assert our_learners.finding(analysed(scans)) == ""
    results = analysed(scans, actions)
    assert "MSR-Action3D" in our_learners.finding(results) and "ADHD" not in our_learners.finding(results)
    blocks = walk(pruned([our_learners.section(results)]))
    (warning,) = [block.text for block in blocks if isinstance(block, Text) and block.tone == "warning"]
    assert "ADHD-200" in warning
