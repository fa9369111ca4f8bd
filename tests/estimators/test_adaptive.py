"""Adapting to a new subject, whose true labels are known."""

import numpy as np
import pytest
from sklearn.pipeline import make_pipeline
from subjects import subjects

from eigenmetric import MDM, AdaptiveClassifier, Align, load, save

X, Y, GROUPS = subjects(6, n_each=90, n_classes=3, effect=2.0, shift=0.4)
SEEN = GROUPS < 5
BATCH, LATER = np.arange(450, 495), np.arange(495, 540)
UNEVEN = np.concatenate([BATCH[Y[BATCH] == 0], BATCH[Y[BATCH] > 0][:4]])


@pytest.fixture(scope="module")
def model():
    return AdaptiveClassifier().fit(X[SEEN], Y[SEEN], GROUPS[SEEN])


def first(labels, n):
    return np.where(np.arange(len(labels)) < n, labels, None)


def test_an_unlabelled_batch_teaches_it_the_later_samples_and_leaves_it_as_it_was(model):
    before = model.predict_proba(X[LATER])
    assert (
        model.adapt(X[BATCH], balanced=True).score(X[LATER], Y[LATER])
        > 0.95
        > model.score(X[LATER], Y[LATER])
    )
    np.testing.assert_array_equal(model.predict_proba(X[LATER]), before)


@pytest.mark.parametrize("balanced", [False, True])
def test_labels_overrule_the_others_where_a_subject_does_the_classes_in_another_way(model, balanced):
    swapped = (Y + 1) % 3
    adapted = model.adapt(X[BATCH], first(swapped[BATCH], 30), balanced=balanced)
    assert adapted.score(X[LATER], swapped[LATER]) > 0.9


def test_labels_make_up_for_a_batch_in_other_shares(model):
    assert model.adapt(X[UNEVEN], Y[UNEVEN]).score(X[LATER], Y[LATER]) > 0.9


def test_the_result_is_frozen_and_can_be_saved(model, tmp_path):
    adapted = model.adapt(X[BATCH], first(Y[BATCH], 6), balanced=True)
    save(adapted, tmp_path / "zoe.npz")
    alone = np.concatenate([load(tmp_path / "zoe.npz").predict_proba(one[None]) for one in X[LATER]])
    np.testing.assert_allclose(alone, adapted.predict_proba(X[LATER]), atol=1e-5)
    with pytest.raises(ValueError, match="frozen"):
        adapted.fit(X, Y)


@pytest.mark.parametrize(
    ("rows", "labels", "balanced", "cause"),
    [
        (BATCH[Y[BATCH] == 0], None, True, "lacks classes"),
        (BATCH[Y[BATCH] < 2], Y[BATCH][Y[BATCH] < 2], True, "lacks classes"),
        (BATCH[Y[BATCH] < 2], Y[BATCH][Y[BATCH] < 2], False, "too few labels of 2"),
        (BATCH[:5], Y[BATCH[:5]], False, "too few labels of 2"),
        (BATCH[Y[BATCH] < 2], None, True, "lacks classes"),
        (UNEVEN, Y[UNEVEN], True, "labels show"),
        (BATCH, None, False, "no labels"),
        (BATCH[:6], None, True, "at least 10"),
        (BATCH, Y[BATCH] + 1, True, "holds 3"),
    ],
)
def test_a_batch_that_would_mislead_is_refused(model, rows, labels, balanced, cause):
    with pytest.raises(ValueError, match=cause):
        model.adapt(X[rows], labels, balanced=balanced)


def test_groups_of_one_class_are_refused():
    with pytest.raises(ValueError, match="single class"):
        AdaptiveClassifier().fit(X, GROUPS % 2, GROUPS)


def test_a_pipeline_that_aligns_says_when_no_domains_arrive():
    with pytest.warns(UserWarning, match="No domains arrived"):
        make_pipeline(Align(), MDM()).fit(X, Y)


@pytest.mark.parametrize(("n_labels", "n_models"), [(3, 1), (5, 1), (6, 2)])
def test_no_model_is_fitted_on_a_class_of_one_sample(model, n_labels, n_models):
    assert Y[BATCH[:6]].tolist() == [0, 1, 2, 0, 1, 2]
    adapted = model.adapt(X[BATCH], first(Y[BATCH], n_labels), balanced=True)
    assert len(adapted.voters_) == n_models and adapted.score(X[LATER], Y[LATER]) > 0.9
