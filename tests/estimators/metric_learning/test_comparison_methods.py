"""What all the comparison methods promise."""

import json

import numpy as np
import pytest
from planted import hidden_classes
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from synthetic import from_spectrum, random_spd, rotations, wishart_classes
from threadpoolctl import threadpool_limits

from eigenmetric import CDL, KNN, LEITML, LEML, RSRML, load, save
from eigenmetric.estimators.base import NothingToLearnWarning
from eigenmetric.estimators.classifiers.largest_score import LargestScore
from eigenmetric.estimators.classifiers.logistic import Logistic
from eigenmetric.estimators.classifiers.mdm import MDM
from eigenmetric.estimators.classifiers.sparse_coding import SparseCoding
from eigenmetric.estimators.preprocessing.tangent_space import TangentSpace
from eigenmetric.geometry.validation import as_logs

LEARNERS = {
    "leml": make_pipeline(LEML(), KNN()),
    "le-itml": make_pipeline(LEITML(), KNN()),
    "rsr-ml": make_pipeline(RSRML(), KNN(metric="stein")),
    "rsr-ml-airm": make_pipeline(
        RSRML(0.3, n_between=3, metric="affine-invariant"), KNN(metric="affine-invariant")
    ),
    "cdl": make_pipeline(CDL(), KNN()),
    "cdl-pls": make_pipeline(CDL("pls"), LargestScore()),
    "tangent": make_pipeline(TangentSpace(), Logistic()),
}
METHODS = LEARNERS | {"mdm": make_pipeline(MDM()), "sparse": make_pipeline(SparseCoding())}


@pytest.mark.parametrize("name", LEARNERS)
def test_planted_structure_is_found(name):
    X, y, _ = hidden_classes()
    assert KNN().fit(X[:120], y[:120]).score(X[120:], y[120:]) < 0.6
    assert clone(LEARNERS[name]).fit(X[:120], y[:120]).score(X[120:], y[120:]) > 0.85


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.slow
def test_neither_threads_units_logarithms_nor_saving_change_a_prediction(name, tmp_path):
    X, y = wishart_classes(15, 4)
    model = clone(METHODS[name])
    with threadpool_limits(1):
        expected = model.fit(X[:24], y[:24]).predict(X[24:])
    json.dumps([step.fit_summary() for step in model], allow_nan=False)
    save(model, tmp_path / "model.npz")
    np.testing.assert_array_equal(load(tmp_path / "model.npz").predict(X[24:]), expected)
    logs = as_logs(1e-12 * X)
    model[0].set_params(input="log")
    with threadpool_limits(2):
        np.testing.assert_array_equal(model.fit(logs[:24], y[:24]).predict(logs[24:]), expected)


AWKWARD = {
    "two samples": (random_spd(2, 3), [0, 1]),
    "a class of one": (random_spd(7, 3), [0, 0, 0, 1, 1, 1, 2]),
    "size one": (random_spd(6, 1), [0, 1] * 3),
    "copies": (random_spd(2, 3)[[0, 1] * 3], [0, 1] * 3),
    "one odd sample": (random_spd(2, 3)[[0, 0, 0, 0, 0, 1]], [0, 1] * 3),
    "condition 1e10": (from_spectrum(np.tile([0, -8, -15, -23.0], (8, 1)), rotations(8, 4)), [0, 1] * 4),
}


@pytest.mark.filterwarnings("error", "ignore::eigenmetric.estimators.base.NothingToLearnWarning")
@pytest.mark.parametrize("case", AWKWARD)
@pytest.mark.parametrize("name", METHODS)
@pytest.mark.slow
def test_the_defaults_bear_awkward_data(name, case):
    X, y = AWKWARD[case]
    predicted = clone(METHODS[name]).fit(X, y).predict(X)
    if case in ("two samples", "copies"):
        np.testing.assert_array_equal(predicted, y)


@pytest.mark.parametrize("learner", [LEML(), LEITML()])
def test_equal_samples_leave_the_metric_unlearned(learner):
    with pytest.warns(NothingToLearnWarning):
        learner.fit(random_spd(1, 3)[[0] * 6], [0, 1] * 3)
