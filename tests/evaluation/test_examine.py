from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from made_up_studies import study_of
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import roc_auc_score

from eigenmetric.evaluation.design.protocol import Protocol
from eigenmetric.evaluation.statistics import chance
from eigenmetric.evaluation.statistics.estimates import area_under_roc, optimism, within_levels
from eigenmetric.io.metadata.covariates import with_covariates

N = 120
LABELS = np.resize(["control", "patient"], N)
SICK = (LABELS == "patient")[:, None]
PLAIN = study_of("matrix", [], np.arange(N).astype(str), LABELS, channels=list("ABCDEFGH"))


@pytest.fixture
def nulls(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2])
    return import_module("benchmarks.false_findings")


def noise(seed=0, length=100):
    return np.random.default_rng(seed).normal(size=(N, 8, length))


def covariances(series):
    return series @ series.mT / series.shape[2]


def test_planted_connections_head_the_table_with_their_signs(nulls):
    series = noise()
    for first, second, r in (0, 1, 0.25), (3, 6, -0.2):
        series[:, second] = np.sqrt(1 - SICK * r**2) * series[:, second] + SICK * r * series[:, first]
    found = nulls.examined(covariances(series), PLAIN)
    table = found.connection_table()
    assert table.iloc[:2, :3].to_numpy().tolist() == [
        ["A", "B", "patient vs control"],
        ["D", "G", "patient vs control"],
    ]
    assert np.sign(table["effect"][:2]).tolist() == [1, -1]
    assert (table["p_adjusted"] < 0.05).sum() == 2 and len(table) == 36
    assert found.chance.p_value == pytest.approx(1 / 1001)


def test_a_channel_that_only_cancels_noise_is_not_named(nulls):
    """B repeats the noise in A, so a classifier weighs it as heavily as A."""
    series = noise(length=300)
    series[:, 0] = (0.3 + 0.5 * SICK) * series[:, 0] + series[:, 1]
    table = nulls.examined(covariances(series), PLAIN).connection_table()
    assert table.query("p_adjusted < 0.05")[["channel_a", "channel_b"]].to_numpy().tolist() == [["A", "A"]]


def test_neither_units_nor_repeats_change_the_connections(nulls):
    X = covariances(noise())
    plain = nulls.examined(X, PLAIN, permutations=20).connections
    units = np.diag(10.0 ** np.arange(-4, 4))
    np.testing.assert_allclose(
        nulls.examined(units @ X @ units, PLAIN, permutations=20).connections.effects,
        plain.effects,
        atol=0.01,
    )
    twice = PLAIN.take(np.arange(N).repeat(2)).with_columns(id=np.arange(2 * N).astype(str))
    again = X.repeat(2, axis=0) * np.resize([1.01, 1 / 1.01], 2 * N)[:, None, None]
    repeated = nulls.examined(
        again, twice.with_columns(group=PLAIN.ids.repeat(2)), permutations=500
    ).connections
    np.testing.assert_allclose(repeated.effects, plain.effects, atol=1e-4)
    assert repeated.p_adjusted.min() > 0.05


def test_entries_that_never_vary_are_left_out(nulls):
    X = np.array([np.corrcoef(one) for one in noise()])
    X[:, :4, 4:] = X[:, 4:, :4] = 0
    assert len(nulls.examined(X, PLAIN, permutations=20).connection_table()) == 12


def test_a_spare_column_that_gives_the_label_away_is_held_fixed_unless_excused(nulls):
    scanner = np.where(SICK[:, 0] ^ (np.arange(N) < 20), "new", "old")
    series = noise()
    series[scanner == "new", 0] *= 1.5
    columns = {"scanner": scanner, "sex": np.resize(list("ffmm"), N), "note": np.full(N, "")}
    found = nulls.examined(covariances(series), with_covariates(PLAIN, columns))
    assert [(one.name, one.is_confound) for one in found.covariate_checks] == [
        ("scanner", True),
        ("sex", False),
    ]
    assert found.covariate_checks[0].alone == pytest.approx(100 / 120)
    assert not found.chance.is_passed and found.chance.scheme == "samples, within scanner"
    assert found.connections.p_adjusted.min() > 0.05
    assert nulls.examined(
        covariances(series), with_covariates(PLAIN, columns), not_confounds=["scanner"]
    ).chance.is_passed


def test_a_site_for_each_class_leaves_nothing_to_test(nulls):
    found = nulls.examined(covariances(noise() * (1 + SICK[..., None])), PLAIN.with_columns(site=LABELS))
    assert (found.obstacle, found.inseparable, found.connections) == ("inseparable", ["site"], None)


def test_the_shared_fit_is_a_ridge_on_what_the_training_part_leaves_of_the_points():
    random = np.random.default_rng(0)
    points, nuisance, y = random.normal(size=(40, 5)), random.normal(size=(40, 1)), random.normal(size=30)
    terms = np.c_[np.ones(40), nuisance]
    left = points - terms @ np.linalg.lstsq(terms[:30], points[:30])[0]
    left /= np.sqrt(np.square(left[:30]).sum(axis=1).mean())
    hats = chance._hats(points @ points.T, [], nuisance, np.arange(30), np.arange(30, 40))
    np.testing.assert_allclose(hats[0] @ y, KernelRidge(1.0).fit(left[:30], y).predict(left[30:]), atol=1e-5)


def test_the_best_of_many_guesses_is_corrected_to_chance_and_a_real_winner_is_not():
    random, rows, raw, corrected = np.random.default_rng(0), np.arange(100), [], []
    for _ in range(40):
        hits = random.integers(2, size=(12, 100)).astype(float)
        raw.append(hits.mean(axis=1).max())
        corrected.append(raw[-1] - optimism(hits, rows % 2, rows, hits.mean(axis=1).argmax()))
    assert np.mean(raw) > 0.57 and np.mean(corrected) == pytest.approx(0.5, abs=0.02)
    hits[0] = rows < 95
    assert optimism(hits, rows % 2, rows, 0) == 0


def test_naming_each_sites_usual_class_scores_chance_within_the_sites():
    site = np.arange(60) // 30
    label = np.where((np.arange(60) % 6 == 0) ^ site, "a", "b")
    rows = pd.DataFrame({"sample": range(60), "label": label, "predicted": np.where(site, "a", "b")})
    found = within_levels(rows, site, np.arange(60))
    assert (found.estimate.value, found.chance) == pytest.approx((0.5, 0.5))
    assert within_levels(rows, label, np.arange(60)) is None


def test_the_area_is_scikit_learns_with_ties():
    random, rows = np.random.default_rng(0), np.arange(200)
    positive = random.random(200) < 0.3
    scores = (positive + random.normal(size=200)).round()
    found = area_under_roc(scores, positive, rows, rows)
    assert found.value == pytest.approx(roc_auc_score(positive, scores))
    assert 0.1 < found.high - found.low < 0.2


def test_a_word_among_numbers_does_not_hide_a_confound(nulls):
    age = (30 + 20 * SICK[:, 0] + np.arange(N) / 10).astype(str)
    age[5] = ">89"
    found = nulls.examined(covariances(noise()), with_covariates(PLAIN, {"age": age}), permutations=0)
    assert found.confounds[0].is_numeric and found.strays == {"age": [">89"]}


def test_a_measurement_that_gives_the_label_away_only_within_subjects_is_a_confound(nulls):
    subject, time = np.divmod(np.arange(N), 20)
    labels = np.where((time < 10) ^ (subject % 2), "rest", "task")
    series = noise()
    series[:, 0] *= np.exp((time - 10) * np.cos(subject) / 15)[:, None]
    order = np.random.default_rng(0).permutation(N)
    series, time = series[order], time[order]
    samples = PLAIN.with_columns(label=labels[order], group=subject[order].astype(str))
    asked = {"protocol": Protocol(kind="within-subject"), "permutations": 99}
    assert nulls.examined(covariances(series), samples, **asked).chance.is_passed
    for clock in time, order:
        timed = with_covariates(samples, {"dose": clock.astype(str)})
        found = nulls.examined(covariances(series), timed, **asked)
        assert [(one.name, one.given) for one in found.confounds] == [("dose", ["group"])]
        assert not (found.chance and found.chance.is_passed)


def test_an_age_that_grows_a_little_between_scans_belongs_to_the_subject(nulls):
    subject = np.arange(N) // 2
    age = 20 + subject + np.arange(N) % 2 * 0.5
    series = noise()
    series[:, 0] *= np.exp(age / 50)[:, None]
    samples = PLAIN.with_columns(label=age, group=subject.astype(str))
    found = nulls.examined(covariances(series), samples, permutations=99)
    assert found.chance.is_passed and found.chance.scheme == "whole groups" and not found.confounds


def test_a_column_that_narrowly_misses_is_held_fixed_without_a_warning(nulls):
    sex = np.where(SICK[:, 0] ^ (np.arange(N) < 48), "f", "m")
    found = nulls.examined(covariances(noise()), with_covariates(PLAIN, {"sex": sex}), permutations=20)
    assert not found.confounds and found.chance.scheme == "samples, within sex"
