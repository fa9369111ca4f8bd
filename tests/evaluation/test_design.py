"""Folds, inner folds, shuffles and intervals agree, since one design gives them all."""

from dataclasses import replace

import numpy as np
import pytest
from made_up_studies import study_of

from eigenmetric.errors import InputError
from eigenmetric.estimators.tuning.folds import inner_folds
from eigenmetric.evaluation.design.design import design_of
from eigenmetric.evaluation.design.protocol import Protocol
from eigenmetric.storage.objects import read_object, write_object

ROWS = np.arange(96)
SUBJECT = (ROWS // 4).astype(str)
DIAGNOSIS = np.where(ROWS // 4 % 2, "patient", "control")
SPLIT = np.where(ROWS < 72, "train", "test")


def design(labels=DIAGNOSIS, protocol=None, remove=(), **columns):
    study = study_of("matrix", [], ROWS, labels, **{"subject": SUBJECT, "group": SUBJECT} | columns)
    return design_of(study, Protocol(**protocol or {}), remove)


def random():
    return np.random.default_rng(0)


def parted(folds, names=SUBJECT):
    """The names that some fold has on both sides."""
    assert folds
    return {name for train, test in folds for name in set(names[train]) & set(names[test])}


def test_a_subject_stays_whole_in_every_fold_every_shuffle_and_every_interval():
    found = design()
    outer = [fold for (fold,) in found.splits(random())[0].values()]
    assert parted(outer) == set()
    for train, _ in outer:
        codes = np.unique(DIAGNOSIS[train], return_inverse=True)[1]
        assert parted(list(inner_folds(codes, found.inner_groups[train], 3)), SUBJECT[train]) == set()
    exchangeability = found.exchangeability
    assert parted(found.null_folds(exchangeability, random())) == set()
    shuffles = np.concatenate(list(exchangeability.dealt(DIAGNOSIS, 50, random())))
    assert len(np.unique(shuffles, axis=0)) > 40
    assert not np.ptp(shuffles.reshape(len(shuffles), -1, 4), axis=2).any()
    assert found.groups_are_independent


def test_the_folds_that_choose_the_model_never_see_a_given_test_part():
    found = design(split=SPLIT)
    splits, _ = found.splits(random())
    inner = found.selection_folds(splits, random())
    assert parted(inner) == set()
    assert sorted(np.concatenate([test for _, test in inner])) == list(range(72))
    assert max(train.max() for train, _ in inner) < 72
    assert design().selection_folds(design().splits(random())[0], random()) is None


def test_a_covariate_that_is_held_fixed_keeps_its_mix_of_labels_in_every_shuffle():
    site = np.where(ROWS // 4 % 8 < 3, "north", "south")
    shuffles = np.concatenate(
        list(design().exchangeability.within("site", site).dealt(DIAGNOSIS, 50, random()))
    )
    assert set(shuffles[:, site == "north"].sum(axis=1)) == {np.sum(DIAGNOSIS[site == "north"] == "patient")}


def test_numbers_are_spread_over_the_folds_by_their_ranges():
    ages = random().permutation(96).astype(float)
    found = design(ages, subject=None, group=None)
    assert not found.problem.has_classes
    for ((_, test),) in found.splits(random())[0].values():
        assert np.ptp(np.bincount(found.strata[test], minlength=5)) <= 1


@pytest.mark.parametrize(
    ("site", "subject", "by_group"),
    [(ROWS % 4, ROWS, False), (ROWS // 24, ROWS, True), (ROWS % 4, ROWS % 48, True)],
    ids=["sites on both sides", "a site held out", "subjects repeat"],
)
def test_a_given_split_counts_samples_only_where_they_are_independent(site, subject, by_group):
    site = site.astype(str)
    found = design(site=site, group=site, subject=subject.astype(str), split=SPLIT)
    assert found.groups_are_independent == by_group


def test_only_a_papers_folds_deal_out_a_site_that_has_one_label():
    site = (ROWS // 24).astype(str)
    labels = np.where((site != "0") & (ROWS % 2 == 1), "patient", "control")
    own = design(labels, {"kind": "folds", "n_splits": 4}, site=site, group=site, subject=ROWS.astype(str))
    ours, theirs = (
        [site[test] for ((_, test),) in one.splits(random())[0].values()]
        for one in (own, replace(own, is_published=True))
    )
    assert sorted((sites == "0").sum() for sites in ours) == [0, 0, 0, 24]
    assert all(len(sites) == 24 and "0" in sites for sites in theirs)


def test_codes_are_removed_as_levels_and_measurements_as_numbers():
    covariates = {"sex": ["1.0", "2", "1"] * 32, "age": [f"{20 + row},5" for row in ROWS]}
    found = design(remove=["sex", "age"], covariates=covariates)
    table = found.fit_params(found.alignment([(ROWS[:48], ROWS[48:])]))["covariates"]
    assert table[:3].tolist() == [["1", 20.5], ["2", 21.5], ["1", 22.5]]
    with pytest.raises(InputError, match=r"weight.*age"):
        design(remove=["weight"], covariates=covariates)


def test_a_stored_design_gives_the_same_folds(tmp_path):
    found = design(protocol={"n_splits": 3}, covariates={"hand": ["left", "", "right"] * 32})
    write_object(tmp_path / "design.npz", "design", found)
    again = read_object(tmp_path / "design.npz", "design")
    np.testing.assert_equal(again.splits(random()), found.splits(random()))
    assert again.study.metadata.equals(found.study.metadata)
