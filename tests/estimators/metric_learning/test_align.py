import numpy as np
import pytest
import sklearn
from pyriemann.preprocessing import Whitening
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from subjects import subjects

from eigenmetric import KNN, Align, load, pairwise_distances, save
from eigenmetric.estimators.classifiers.mdm import MDM

X, Y, GROUPS = subjects()
SEEN, NEW = GROUPS < 5, GROUPS == 5


def fitted(**settings):
    return Align(**settings).fit(X[SEEN], domains=GROUPS[SEEN])


def test_without_rescaling_it_is_the_whitening_of_pyriemann_up_to_a_rotation():
    ours = fitted(rescale=False).transform(X[NEW], GROUPS[NEW])
    theirs = Whitening(metric="riemann").fit_transform(X[NEW])
    np.testing.assert_allclose(np.linalg.eigvalsh(ours), np.linalg.eigvalsh(theirs), rtol=1e-3)


def test_every_domain_gets_the_identity_as_its_mean_and_one_spread():
    wide = np.where((GROUPS == 0)[:, None, None], X @ X, X)
    logs = Align(output="log").fit_transform(wide, domains=GROUPS).reshape(6, 40, -1)
    np.testing.assert_allclose(logs.mean(axis=1), 0, atol=2e-3)
    spreads = np.linalg.norm(logs, axis=(1, 2))
    np.testing.assert_allclose(spreads, spreads[0], rtol=1e-6)


def test_a_mixing_of_the_channels_that_all_share_changes_no_distance():
    A = np.random.default_rng(1).normal(size=(6, 6))
    one, other = (pairwise_distances(Align().fit_transform(Z, domains=GROUPS)) for Z in (X, A @ X @ A.T))
    np.testing.assert_allclose(one, other, atol=5e-3)


def test_in_a_pipeline_it_gains_on_new_subjects_and_is_saved(tmp_path):
    folds = list(GroupKFold(3).split(X, Y, GROUPS))
    with sklearn.config_context(enable_metadata_routing=True):
        model = make_pipeline(Align(), MDM())
        aligned = cross_val_score(model, X, Y, cv=folds, params={"domains": GROUPS}, error_score="raise")
        save(model.fit(X[SEEN], Y[SEEN], domains=GROUPS[SEEN]), tmp_path / "model.npz")
        loaded = load(tmp_path / "model.npz").decision_function(X, domains=GROUPS)
        np.testing.assert_array_equal(loaded, model.decision_function(X, domains=GROUPS))
    assert aligned.mean() > 0.95 > 0.8 > cross_val_score(KNN(), X, Y, cv=folds).mean()


def test_labels_are_not_read():
    np.testing.assert_array_equal(Align().fit_transform(X, Y, GROUPS), Align().fit_transform(X, None, GROUPS))


@pytest.mark.parametrize("name", [3, 3.0, "3"])
def test_a_sample_of_a_known_domain_can_come_alone(name):
    whole = Align().fit_transform(X[SEEN], domains=GROUPS[SEEN])
    np.testing.assert_allclose(fitted().transform(X[[125]], [name]), whole[[125]], atol=1e-10)


def test_samples_one_by_one_end_where_all_at_once_do():
    align, before = fitted(output="log"), fitted(output="log").transform(X[:3], GROUPS[:3])
    at_once = align.transform(X[NEW], GROUPS[NEW])
    for sample in X[NEW]:
        align.partial_fit(sample[None], domains=[5])
    assert align.domains_ == list("012345")
    assert np.linalg.norm(align.transform(X[NEW], GROUPS[NEW]) - at_once) < 0.03 * np.linalg.norm(at_once)
    np.testing.assert_array_equal(align.transform(X[:3], GROUPS[:3]), before)


def test_four_samples_remove_most_of_a_new_subjects_shift():
    align = fitted(output="log").partial_fit(X[NEW][:4], domains=GROUPS[NEW][:4])
    with pytest.warns(UserWarning, match="100, 101"):
        unaligned = align.transform(X[NEW], np.arange(100, 140))
    shift = np.linalg.norm(align.transform(X[NEW], GROUPS[NEW]).mean(axis=0))
    assert shift < 0.25 * np.linalg.norm(unaligned.mean(axis=0))


def test_domains_that_are_forgotten_or_faulty_are_pointed_out():
    with pytest.raises(ValueError, match="domains="):
        fitted().transform(X[NEW])
    with pytest.raises(ValueError, match=r"^domains .*3.*40"):
        fitted().transform(X[NEW], [1, 2, 3])
    with pytest.raises(ValueError, match=r"^domains .*sample 1"):
        fitted().transform(X[:2], [1, np.nan])
    with pytest.raises(ValueError, match=r"sample 1\).*singular"):
        fitted().transform([X[0], np.ones((6, 6))], [0, 0])


@pytest.mark.filterwarnings("ignore:One sample")
def test_domains_of_one_sample_and_of_equal_samples_stay_finite():
    assert np.isfinite(Align().fit_transform(X[[0, 0, 0, 1, 2]], domains=list("aaabc"))).all()
    assert np.isfinite(Align().fit_transform(X[:5], domains=list("abcde"))).all()
