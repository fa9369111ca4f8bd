"""``AlphaCML`` with ``stop="accuracy"`` and with ``objective="neighbours"``."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from synthetic import rotations, wishart_classes

from eigenmetric import KNN, AlphaCML
from eigenmetric.estimators.base import NothingToLearnWarning
from eigenmetric.estimators.metric_learning.alpha_cml.direct import DirectP3
from eigenmetric.geometry.validation import as_points, as_spectra


def told_by_the_smallest(n=200, seed=0):
    """The largest eigenvalue is noise, and the smallest tells the class."""
    random, y = np.random.default_rng(seed), np.arange(n) % 2
    frames = random.normal(size=(n, 4, 400))
    frames[:, 0] *= np.exp(random.uniform(1, 40, size=(n, 1)) / 5)
    frames[:, 1:3] *= np.exp(random.uniform(0, 1, size=(n, 2, 1)))
    frames[:, 3] *= np.where(y, 0.2, 0.25)[:, None]
    return frames @ frames.mT / 400, y


def left_out_accuracy(logs, y, owners):
    points = as_points(logs, "log")
    distances = np.where(owners[:, None] == owners, np.inf, cdist(points, points))
    return np.mean(y[distances.argmin(axis=1)] == y)


@pytest.mark.parametrize("objective", ["triplets", "neighbours"])
@pytest.mark.parametrize("grouped", [False, True])
def test_the_kept_step_is_the_most_accurate_on_the_training_data(objective, grouped):
    X, y = told_by_the_smallest(80)
    owners = np.arange(80) // 20 if grouped else np.arange(80)
    model = AlphaCML(objective=objective, stop="accuracy", output="log").fit(
        X, y, owners if grouped else None
    )
    assert len(model.accuracy_) == model.n_iter_ + 1 > 1
    assert model.accuracy_[0] == left_out_accuracy(as_spectra(X).compose(as_spectra(X).log_values), y, owners)
    assert left_out_accuracy(model.transform(X), y, owners) == max(model.accuracy_)


def test_the_guard_takes_the_steps_of_algorithm_1_and_measures_its_objective():
    X, y = wishart_classes(40, separation=0.1)
    plain, guarded = (AlphaCML(penalty=2.0, stop=stop).fit(X, y) for stop in ("objective", "accuracy"))
    assert guarded.objective_ == plain.objective_
    assert 2 * np.array(guarded.triplet_loss_) == pytest.approx(plain.objective_)


def test_the_guard_undoes_a_collapse():
    """The eigenvectors tell the classes apart, and equal powers serve them well."""
    random, y = np.random.default_rng(2), np.arange(300) % 30
    turns = np.linalg.qr(rotations(30, 16, 0)[y] + 0.2 * random.normal(size=(300, 16, 16)))[0]
    logs = np.linspace(4, -4, 16) + 0.3 * random.normal(size=(300, 16))
    X = (turns * np.exp(logs)[:, None]) @ turns.mT

    def score(**settings):
        mapped = AlphaCML(output="log", **settings).fit(X[:150], y[:150]).transform(X)
        return KNN(input="log").fit(mapped[:150], y[:150]).score(mapped[150:], y[150:])

    unlearned = KNN().fit(X[:150], y[:150]).score(X[150:], y[150:])
    assert score() < unlearned - 0.05
    assert score(stop="accuracy") >= unlearned - 0.02


def test_the_neighbour_loss_finds_the_eigenvalue_that_tells_the_class():
    (X, y), (new, truth) = told_by_the_smallest(), told_by_the_smallest(seed=1)
    model = AlphaCML(objective="neighbours", output="log").fit(X, y)
    assert model.alpha_.argmax() == 3
    assert np.mean(model.alpha_**2) == pytest.approx(1)
    learned = KNN(input="log").fit(model.transform(X), y).score(model.transform(new), truth)
    assert learned > KNN().fit(X, y).score(new, truth) + 0.05


def test_the_neighbour_loss_learns_the_papers_map_whatever_the_units_under_auto():
    X, y = told_by_the_smallest(60)
    model, other = (
        AlphaCML(objective="neighbours", scale="auto", output="log").fit(c * X, y) for c in (1, 1e4)
    )
    assert other.alpha_ == pytest.approx(model.alpha_, abs=1e-5)
    values, U = np.linalg.eigh(X)
    powered = model.alpha_[::-1] * (np.log(values) + model.log_scale_)
    assert model.transform(X) == pytest.approx((U * powered[:, None]) @ U.mT, abs=1e-6)


@pytest.mark.parametrize("settings", [{"objective": "neighbours"}, {"stop": "accuracy"}])
def test_shared_folds_learn_what_plain_fits_do(settings):
    X, y = told_by_the_smallest(60)
    folds, groups = [np.delete(np.arange(60), row) for row in range(4)], np.arange(60) // 12
    for model, fold in zip(
        AlphaCML(**settings).fit_folds(as_spectra(X), y, groups, folds), folds, strict=True
    ):
        assert model.alpha_ == pytest.approx(
            AlphaCML(**settings).fit(X[fold], y[fold], groups[fold]).alpha_, abs=1e-6
        )


def test_classes_of_one_leave_the_metric_as_it_is():
    X, _ = told_by_the_smallest(4)
    with pytest.warns(NothingToLearnWarning):
        assert (
            AlphaCML(objective="neighbours", stop="accuracy").fit(X, np.arange(4)).alpha_.tolist() == [1] * 4
        )


def test_the_direct_solver_lowers_the_same_objective_further_and_keeps_its_last_step():
    X, y = wishart_classes(40, separation=0.1)
    direct, paper = DirectP3(stop="accuracy", max_iter=30).fit(X, y), AlphaCML().fit(X, y)
    assert direct.objective_ == pytest.approx(direct.triplet_loss_)
    assert direct.objective_[0] == pytest.approx(paper.objective_[0])
    assert direct.objective_[-1] < min(paper.objective_[-1] * 1.001, direct.objective_[0])
    assert direct.alpha_ == pytest.approx(DirectP3(max_iter=30).fit(X, y).alpha_)


@pytest.mark.parametrize("scale", [1.0, 30.0])
@pytest.mark.slow
def test_many_folds_in_lockstep_equal_plain_fits_and_see_no_test_sample(scale):
    X, y = told_by_the_smallest(40)
    X[5] = X[3]
    folds, learner = (
        [np.delete(np.arange(40), row) for row in range(20)],
        AlphaCML(objective="neighbours", scale=scale),
    )
    models = learner.fit_folds(as_spectra(X), y, None, folds)
    for model, fold in zip(models, folds, strict=True):
        assert model.alpha_ == pytest.approx(learner.fit(X[fold], y[fold]).alpha_, abs=1e-5)
    X[0], y[0] = 2 * X[7], y[1]
    assert learner.fit_folds(as_spectra(X), y, None, folds)[0].alpha_ == pytest.approx(
        models[0].alpha_, abs=1e-9
    )


def test_equal_samples_teach_nothing_to_folds_in_lockstep():
    X, y = told_by_the_smallest(20)
    folds = [np.delete(np.arange(20), row) for row in range(20)]
    with pytest.warns(NothingToLearnWarning):
        models = AlphaCML(objective="neighbours").fit_folds(as_spectra(X[[0] * 20]), y, None, folds)
    assert {model.stop_reason_ for model in models} == {"nothing to learn"}
