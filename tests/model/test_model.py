"""The model that a run saves is the pipeline that it scored, with the descriptor before it."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from studies import predicted, run

from eigenmetric import load, read_study, save
from eigenmetric.errors import InputError
from eigenmetric.model.predict import predict

pytestmark = pytest.mark.slow

Y = np.arange(60) % 2
SERIES = np.random.default_rng(0).normal(size=(60, 128, 4)) * [1, 10, 100, 1]
SERIES[Y == 1, :, 0] *= 1.15
TRAIN = np.arange(60) < 40
KEYS = {"reading": {"sampling_rate": 64}, "descriptor": {"bands": [[4, 12], [12, 24]], "drop_channels": [4]}}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """The folder of a run with a given split, and its experiment."""
    folder = tmp_path_factory.mktemp("run")
    keys = KEYS | {"comparison": {"permutations": 0}}
    return folder, run(
        folder, {"tangent": {}}, keys=keys, X=SERIES, y=Y, split=np.where(TRAIN, "train", "test")
    )


def test_series_in_any_form_get_the_answers_of_their_matrices_and_of_the_command(trained):
    folder, _ = trained
    model, X = load(folder / "model.npz"), read_study(folder / "own.npz", **KEYS).X
    assert isinstance(model, Pipeline) and X.shape == (60, 6, 6)
    for series in SERIES, SERIES.mT, list(SERIES.mT):
        np.testing.assert_allclose(model.predict_proba(series), model.predict_proba(X), atol=1e-9)
    printed = [
        row.split(",")[1] for row in predict(folder / "model.npz", folder / "own.npz").splitlines()[1:]
    ]
    assert model.predict(SERIES.mT).astype(str).tolist() == printed


def test_refitted_on_the_training_part_it_gives_the_predictions_that_were_scored(trained):
    folder, experiment = trained
    model = clone(load(folder / "model.npz")).fit(SERIES.mT[TRAIN], Y[TRAIN].astype(str))
    assert model.predict(SERIES.mT[~TRAIN]).tolist() == predicted(experiment, "tangent", "logistic")
    scored = experiment.predictions[["score_0", "score_1"]]
    np.testing.assert_allclose(model.predict_proba(SERIES.mT[~TRAIN]), scored, atol=1e-6)


def test_a_new_fit_drops_the_calibration_of_the_old_one(trained):
    model = load(trained[0] / "model.npz")
    assert model.calibration_.sharpness > 0
    assert model.fit(SERIES, 1 - Y).calibration_ is None


def test_series_with_other_channels_are_refused(trained):
    with pytest.raises(InputError, match=r"\(3, 128\).*4 channels"):
        load(trained[0] / "model.npz").predict(SERIES.mT[:, :3])


def test_saved_again_it_keeps_its_descriptor(trained, tmp_path):
    model = load(trained[0] / "model.npz")
    save(model, tmp_path / "again.npz")
    np.testing.assert_array_equal(
        load(tmp_path / "again.npz").predict_proba(SERIES), model.predict_proba(SERIES)
    )


def test_a_slice_gives_what_the_next_step_gets(trained):
    model, X = load(trained[0] / "model.npz"), read_study(trained[0] / "own.npz", **KEYS).X
    np.testing.assert_array_equal(model[-1].predict(model[:-1].transform(X)), model.predict(X))
