"""The common flaws of a study give no finding, and do not hide a real one."""

from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from made_up_studies import study_of

from eigenmetric import read_study
from eigenmetric.errors import InputError
from eigenmetric.evaluation.design.design import design_of
from eigenmetric.evaluation.design.protocol import Protocol
from eigenmetric.evaluation.scoring.scorers import SCORERS
from eigenmetric.evaluation.statistics.estimates import within_levels

ROWS = np.arange(80)


@pytest.fixture
def bench(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2])
    return import_module("benchmarks.false_findings")


def noise(n=80, d=5, seed=0, scale=1.0):
    series = np.random.default_rng(seed).normal(size=(n, d, 80))
    series[:, 0] *= np.broadcast_to(scale, n)[:, None]
    return series @ series.mT / 80


def plain(labels, **more):
    return study_of("matrix", [], np.arange(len(labels)), np.asarray(labels), **more)


def epochs(labels, step=3.0, duration=2.0, recording="one", **more):
    n = len(labels)
    recordings = np.broadcast_to(recording, n)
    onsets = step * pd.Series(recordings).groupby(recordings).cumcount().to_numpy()
    return plain(labels, recording=recordings, onset=onsets, duration=np.full(n, duration), **more)


def folds_of(study, **protocol):
    splits, _ = design_of(study, Protocol(**protocol)).splits(np.random.default_rng(0))
    return [fold for folds in splits.values() for fold in folds]


def is_parted(codes, folds):
    return any(set(codes[train]) & set(codes[test]) for train, test in folds)


@pytest.mark.slow
def test_flawed_studies_seldom_give_a_finding(bench):
    """At a true rate of 5%, more than 8 of 58 has a chance of 0.2%."""
    found = pd.DataFrame([bench.outcome(name, seed) for name in bench.KINDS for seed in range(2)])
    assert len(found) == 58 and (found[["test", "connections"]].sum() <= 8).all()


@pytest.mark.slow
def test_their_twins_mostly_do(bench):
    found = [
        bench.outcome(name, 0, is_planted=True)["effect"] for name, one in bench.KINDS.items() if one.effect
    ]
    assert np.mean(found) >= 0.65


@pytest.mark.parametrize("kind", ["auto", "folds", "leave-one-out", "random", "within-subject"])
def test_no_protocol_parts_a_block(kind):
    labels = np.where(ROWS // 10 % 2, "task", "rest")
    assert not is_parted(ROWS // 10, folds_of(epochs(labels), kind=kind))


def test_trials_in_a_random_order_are_no_blocks():
    orders = [np.random.default_rng(seed).permutation(ROWS % 2).astype(str) for seed in range(60)]
    found = [design_of(epochs(labels), Protocol()).study.column("block") is not None for labels in orders]
    assert sum(found) <= 6


def test_one_class_that_comes_as_a_block_among_random_others_is_kept_whole():
    labels = np.append(["rest"] * 8, np.resize(["13", "21", "17", "21", "13", "17"], 24))
    assert not is_parted(np.where(labels == "rest", -1, np.arange(32)), folds_of(epochs(labels)))


def test_a_column_of_times_or_of_blocks_serves_as_well():
    order, block = np.random.default_rng(0).permutation(80), ROWS // 10
    for column in {"Time": order.astype(str)}, {"block": block[order].astype(str)}:
        study = plain((block[order] % 2).astype(str), covariates=column)
        assert not is_parted(block[order], folds_of(study))


def test_no_training_epoch_overlaps_a_test_epoch_and_no_other_is_dropped():
    study = epochs(np.random.default_rng(1).permutation(ROWS % 2).astype(str), step=1.0, duration=4.0)
    for train, test in folds_of(study):
        assert train.tolist() == [row for row in ROWS if np.abs(row - test).min() >= 4]


@pytest.mark.parametrize(("n_blocks", "obstacle"), [(2, "not held out"), (4, "too few units"), (8, None)])
def test_a_few_blocks_cannot_be_tested(bench, n_blocks, obstacle):
    labels = (ROWS * n_blocks // 80 % 2).astype(str)
    assert bench.examined(noise(), epochs(labels), permutations=20).obstacle == obstacle


@pytest.mark.parametrize("n_classes", [2, 4])
def test_one_order_for_all_cannot_be_told_from_the_time_unless_the_user_excuses_it(bench, n_classes):
    subjects, place = np.divmod(np.arange(160), 20)
    names, labels = subjects.astype(str), place * n_classes // 20
    fixed, turned = (
        epochs(one.astype(str), recording=names, subject=names, group=names)
        for one in (labels, (labels + subjects) % n_classes)
    )
    assert bench.examined(noise(160), fixed, permutations=20).inseparable == ["onset"]
    assert bench.examined(noise(160), fixed, permutations=20, not_confounds=["onset"]).chance
    assert bench.examined(noise(160), turned, permutations=20).chance


@pytest.mark.parametrize("kind", ["folds", "leave-one-out", "random", "per-class"])
def test_a_subject_with_one_label_stays_whole_whatever_the_protocol(kind):
    study = plain((ROWS // 4 % 2).astype(str), subject=(ROWS // 4).astype(str))
    assert not is_parted(ROWS // 4, folds_of(study, kind=kind))


def test_a_given_split_loses_the_training_scans_of_its_test_subjects():
    study = plain((ROWS // 4 % 2).astype(str), subject=(ROWS // 4).astype(str))
    ((train, test),) = folds_of(study.with_columns(split=np.where(ROWS < 62, "train", "test")))
    assert (train.max(), test.min()) == (59, 62)
    with pytest.raises(InputError, match="split"):
        folds_of(study.with_columns(split=np.where(ROWS % 2, "train", "test")))
    with pytest.raises(InputError, match=r"reading\.group_column"):
        folds_of(study.with_columns(group=(ROWS % 2).astype(str)))


@pytest.mark.parametrize("kind", ["within-subject", "across-sessions"])
def test_the_recordings_of_one_subject_are_held_out_in_turn(kind):
    runs = (np.arange(36) // 12).astype(str)
    study = epochs(np.resize(list("abba"), 36), recording=runs, group=runs)
    splits, _ = design_of(study, Protocol(kind=kind)).splits(np.random.default_rng(0))
    assert [set(runs[test]) for _, test in splits.pop("all")] == [{"0"}, {"1"}, {"2"}] and not splits


@pytest.mark.parametrize("told", ["spelling", "files", "nothing"])
@pytest.mark.parametrize("seed", range(4))
def test_two_scans_of_a_person_are_found_and_kept_together(bench, tmp_path, told, seed):
    made = import_module("benchmarks.flawed_studies").repeated_scans(
        told, tmp_path, np.random.default_rng(seed), 0
    )
    study = read_study(made.path)
    _, design, folds = bench.designed(study.X, study)
    assert not is_parted(made.truth.units, folds) and design.scope(folds).holds_for == "new subjects"
    assert len(design.exchangeability.pools) == 30


def test_names_that_merely_begin_alike_make_no_relatives(bench):
    labels = (ROWS // 40).astype(str)
    study = plain(labels).with_columns(id=[f"batch{row // 4}_{row % 4}" for row in ROWS])
    assert len(bench.designed(noise(scale=1 + ROWS // 40), study)[1].exchangeability.pools) == 80


def test_rows_in_blocks_are_found_without_a_time(bench):
    state = np.exp(0.3 * np.random.default_rng(0).normal(size=(10, 5, 1)))[ROWS // 8]
    _, _, folds = bench.designed(state * noise() * state.mT, plain((ROWS // 8 % 2).astype(str)))
    assert not is_parted(ROWS // 8, folds)


def test_one_copy_is_used_and_none_whose_label_is_in_dispute(bench):
    X = noise()
    X[7], X[10], X[20:24] = X[3].round(7), X[9], np.eye(5)
    _, design, _ = bench.designed(X, plain((ROWS % 2).astype(str)))
    assert set(ROWS.astype(str)) - set(design.study.ids) == {"7", "9", "10"}


@pytest.mark.parametrize(("n_subjects", "holds_for"), [(4, "these subjects"), (8, "new subjects")])
def test_opposite_effects_hold_for_these_subjects_at_most(bench, n_subjects, holds_for):
    subjects = np.arange(160) % n_subjects
    is_task = np.random.default_rng(0).random(160) < 0.5
    X = noise(160, scale=np.exp(is_task * np.where(subjects % 4 == 0, -0.6, 0.4)))
    study = plain(is_task.astype(str), subject=subjects.astype(str), group=subjects.astype(str))
    found = bench.examined(X, study, permutations=199)
    assert found.scope.holds_for == holds_for
    assert (found.connections.p_adjusted.min() < 0.05) == (holds_for == "these subjects")


@pytest.mark.slow
def test_a_rare_class_is_not_thinned(bench):
    is_rare = np.random.default_rng(0).permutation(6000) < 30
    found = bench.examined(
        noise(6000, 3, scale=1 + 0.12 * is_rare), plain(is_rare.astype(str)), permutations=99
    )
    assert found.chance.is_passed and found.chance.n_samples == 2000


def test_anomalous_matrices_are_named_and_make_no_connection(bench):
    X = noise()
    X /= np.sqrt(np.einsum("nii,njj->nij", X, X))
    X[-3:] *= 0.9
    X[5, 0, 1] = X[5, 1, 0] = 0.9
    found = bench.examined(X, plain(np.exp(ROWS / 20)), permutations=99)
    assert np.flatnonzero(found.anomalies.is_anomalous).tolist() == [5, 77, 78, 79]
    assert len(found.connection_table()) == 10 and found.connections.p_adjusted.min() > 0.05


def test_a_small_class_that_lies_far_out_is_no_anomaly(bench):
    found = bench.examined(
        noise(scale=np.where(ROWS < 6, 9, 1)), plain((ROWS < 6).astype(str)), permutations=99
    )
    assert found.chance.is_passed and not found.anomalies.is_anomalous.any()


def test_a_weak_effect_in_a_whole_network_is_found_there(bench):
    random, is_patient = np.random.default_rng(0), np.arange(30) % 2
    series = random.normal(size=(30, 60, 100))
    series[:, ::3] += 0.17 * is_patient[:, None, None] * random.normal(size=(30, 1, 100))
    channels = [f"r{number}" for number in range(60)]
    networks = {name: "abc"[number % 3] for number, name in enumerate(channels)}
    study = plain(is_patient.astype(str), channels=channels)
    found = bench.examined(series @ series.mT, study, networks=networks, permutations=199)
    table = found.network_table()
    assert list(table) == ["network_a", "network_b", "contrast", "effect", "p_adjusted"] and len(table) == 6
    assert table.query("p_adjusted < 0.05 and effect > 0").iloc[:, :2].to_numpy().tolist() == [["a", "a"]]
    assert np.mean(found.connections.p_adjusted < 0.05) < 0.002


def test_guessing_each_sites_training_mean_has_no_correlation_within_the_sites():
    random, site, fold = np.random.default_rng(0), ROWS % 4, ROWS // 16
    age = 10 * site + random.normal(size=80)
    guess = [age[(site == site[row]) & (fold != fold[row])].mean() for row in ROWS] + 1e-3 * random.normal(
        size=80
    )
    rows = pd.DataFrame({"sample": ROWS, "label": age, "predicted": guess})
    assert within_levels(rows, site, ROWS).estimate.value < -0.3
    assert within_levels(rows, site, ROWS, fold).estimate.sign == 0


def test_distances_are_ranked_by_each_class_lead_and_not_by_how_far_out_a_sample_lies():
    labels, far = np.resize(list("abc"), 60), 50 * np.random.default_rng(0).random(60)
    scores = {f"score_{name}": -(far + (labels != name)) for name in "abc"}
    assert SCORERS["roc_auc"].function(pd.DataFrame({"label": labels, **scores})) == 1


@pytest.mark.parametrize("gap", ["", "-999"])
def test_samples_without_the_value_of_a_confound_are_not_tested(bench, gap):
    is_patient = np.arange(160) % 2
    age = 40 + 15 * is_patient + 8 * np.random.default_rng(0).normal(size=160)
    cells = np.where(np.arange(160) % 10 < 4, gap, age.round(1).astype(str))
    found = bench.examined(
        noise(160, scale=age / 40), plain(is_patient.astype(str), covariates={"age": cells})
    )
    assert found.chance.n_samples == 96 and not found.chance.is_passed


def test_two_columns_that_give_the_label_away_together_are_a_confound_and_a_row_counter_is_none(bench):
    site, sex = ROWS // 20 % 2, np.where(ROWS < 40, ROWS // 20 % 2, 1 - ROWS // 20 % 2) ^ (ROWS % 10 == 0)
    columns = {"sex": sex.astype(str), "No": (ROWS + 1).astype(str)}
    study = plain((ROWS // 40).astype(str), site=site.astype(str), covariates=columns)
    assert [one.name for one in bench.examined(noise(), study, permutations=0).confounds] == ["site with sex"]


@pytest.mark.parametrize("slope", [0, 0.3])
def test_a_number_that_changes_slowly_is_found_just_where_the_matrices_follow_it(bench, slope):
    drowsiness = np.sin(np.arange(200) / 14) + np.sin(np.arange(200) / 5) / 2
    found = bench.examined(noise(200, scale=np.exp(slope * drowsiness)), epochs(drowsiness), permutations=99)
    assert found.chance.is_passed == (found.connections.p_adjusted.min() < 0.05) == bool(slope)
