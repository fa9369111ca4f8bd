"""The sentences that explain the verdicts say what the measurements say."""

from dataclasses import replace

import pytest
from made_up_runs import experiment, results

from eigenmetric.evaluation.candidates import Candidate
from eigenmetric.features.descriptor import Descriptor
from eigenmetric.papers.evidence import PaperEvidence
from eigenmetric.papers.sections import answer, beyond, cause, recipes
from eigenmetric.report.blocks import pruned
from eigenmetric.report.export import to_markdown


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
    return PaperEvidence(results(with_accounts(found, "alpha-direct", lambda _: moved)))


def test_the_cause_is_told_from_the_steps():
    evidence = textures(0.3)
    text = to_markdown(cause.sections(evidence))
    assert "P3 ends at 99.0% of its start, and accuracy changes by +1.0 points" in text
    assert "P3 ends at 50.0% of its start, and accuracy changes by −40.0 points" in text
    headline = answer.headline(evidence)
    assert "not reproduced on Brodatz 112 classes (0.0 points, mean 0.0; the paper has +2.5)" in headline
    assert "lowering that by 50% costs 40 points" in headline
    assert "the same powers gain 3.0 under" in headline


def test_the_objective_is_not_blamed_where_lowering_it_helps():
    assert "cause" not in answer.headline(textures(0.8))


def test_figures_that_nobody_could_test_are_counted_apart():
    text = to_markdown(answer.sections(textures(0.3)))
    assert "Of 72," in text
    assert "Nobody could test another 38" in text


@pytest.mark.parametrize(
    ("gain", "expected"),
    [
        (-0.04, "none of 2 recipes gives both. Of the 1 with the paper's baseline, the best gains −4.0."),
        (0.05, "The recipe near fits the paper with a gain of +5.0; on other subjects it gains −2.0"),
    ],
)
def test_the_grid_says_whether_a_recipe_gives_both_figures(gain, expected):
    def grid(name, gains):
        plain = {"near": 0.88, "far": 0.5}
        scores = {
            "log-euclidean/knn1": lambda task, _: plain[task],
            "alpha-cml/knn1": lambda task, _: plain[task] + gains[task],
        }
        recipe = Descriptor(features="motion", ridge=1e-3, kernel_width=1.0)
        return replace(experiment(name, scores, tasks=list(plain)), descriptors=dict.fromkeys(plain, recipe))

    run = results(
        grid("msr-recipes", {"near": gain, "far": 0.2}),
        grid("msr-recipes-subjects", {"near": -0.02, "far": 0.1}),
    )
    assert expected in to_markdown(recipes.sections(PaperEvidence(run)))


@pytest.mark.parametrize(("n_at_edge", "note"), [(1, ""), (2, "search ends at its highest eta")])
def test_a_search_that_keeps_ending_at_an_edge_marks_the_figure(n_at_edge, note):
    found = experiment("msr", {"log-euclidean": 0.7, "leml": 0.8})
    found = with_accounts(
        found, "leml", lambda fit: {"edges": ["highest eta"] if int(fit.split) < n_at_edge else []}
    )
    assert PaperEvidence(results(found)).row_title("msr", "all", Candidate("leml")).detail == note


def test_a_gain_from_recognising_the_site_is_not_counted_and_is_warned_of():
    scans = experiment(
        "adhd", {"log-euclidean": 0.5, "auto": 0.9}, "folds", n_classes=2, n_groups=4, dataset="adhd200"
    )
    actions = experiment("msr", {"log-euclidean": 0.7, "auto": 0.7})
    assert beyond.finding(PaperEvidence(results(scans))) == ""
    evidence = PaperEvidence(results(scans, actions))
    assert "on MSR-Action3D. That leaves out 1 comparison on scans" in beyond.finding(evidence)
    page = to_markdown(pruned(beyond.sections(evidence)))
    assert page.count("these gains may come from recognising the site. Within the sites") == 1
