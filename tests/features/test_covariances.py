import numpy as np
import pytest
from made_up_studies import study_of
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from eigenmetric import KNN, Covariances, load, read_study, save
from eigenmetric.features.describe import describe
from eigenmetric.features.descriptor import Descriptor

SERIES = np.random.default_rng(0).normal(size=(12, 4, 96))
RAGGED = [one[:, : 50 + index] for index, one in enumerate(SERIES)]


@pytest.mark.parametrize("series", [SERIES, SERIES.astype(np.float32), RAGGED], ids=["64", "32", "ragged"])
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"representation": "correlation", "drop_channels": [2]},
        {"representation": "kernel", "kernel_width": 1, "normalise": True},
        {"representation": "inverse-covariance", "shrinkage": "graphical-lasso", "lasso_penalty": 0.3},
        {"features": "motion", "shrinkage": 0.1, "ridge": 0.5},
        {"bands": [[8, 13], [13, 30]], "shrinkage": None},
    ],
    ids=str,
)
def test_the_matrices_are_those_of_a_run_to_the_last_bit(series, settings):
    ids = np.arange(len(series)).astype(str)
    study = study_of("series", [one.T.copy() for one in series], ids, ids, sampling_rate=128.0)
    found = Covariances(**settings, sampling_rate=128).fit_transform(series)
    assert_array_equal(found, describe(study, Descriptor(**settings)).X)


def test_the_defaults_give_the_matrices_of_read_study(tmp_path):
    np.savez(tmp_path / "study.npz", X=SERIES.mT, y=np.arange(12) % 2)
    assert_array_equal(Covariances().fit_transform(SERIES), read_study(tmp_path / "study.npz").X)


def test_it_has_each_setting_of_the_descriptor_but_those_of_pictures_with_the_same_default():
    expected = Descriptor().model_dump(exclude={"picture_size", "tile_size", "crop_first"})
    assert Covariances().get_params() == expected | {"sampling_rate": None, "n_bands": 1}


def test_without_shrinkage_it_is_the_sample_covariance_and_needs_no_fit():
    assert_allclose(Covariances(shrinkage="none").transform(RAGGED), [np.cov(one) for one in RAGGED])


def test_a_grid_search_finds_the_band_and_its_model_can_be_saved(tmp_path):
    y, time = np.arange(24) % 2, np.arange(128) / 128
    series = np.random.default_rng(0).normal(size=(24, 3, 128))
    series[:, 0] += 3 * (y[:, None] * np.sin(2 * np.pi * 40 * time))
    model = make_pipeline(Covariances(sampling_rate=128), KNN())
    search = GridSearchCV(model, {"covariances__bands": [((5, 10),), ((35, 45),)]}, cv=2).fit(series, y)
    assert (search.best_params_, search.best_score_) == ({"covariances__bands": ((35, 45),)}, 1.0)
    save(search.best_estimator_, tmp_path / "model.npz")
    loaded = load(tmp_path / "model.npz")
    assert clone(loaded)[0].get_params() == search.best_estimator_[0].get_params()
    assert_array_equal(loaded.predict(series), y)


@pytest.mark.parametrize(
    ("settings", "X", "named"),
    [
        ({"bands": ((8, 13),)}, SERIES, "sampling_rate"),
        ({"bands": ((8, 70),), "sampling_rate": 128}, SERIES, "64 Hz"),
        ({"representation": "frames"}, SERIES, "representation='frames'"),
        ({"shrinkage": 1.5}, SERIES, "shrinkage=1.5"),
        ({"drop_channels": (5,)}, SERIES, "drop_channels"),
        ({}, SERIES[0], r"sample 0 .*\(96,\)"),
        ({}, [], "n_times"),
        ({}, [SERIES[0], SERIES[1, :3]], "sample 1 .*3"),
        ({}, [SERIES[0], SERIES[1] * np.nan], r"\(1\).*NaN"),
        ({}, [SERIES[0], np.ma.masked_greater(SERIES[1], 1)], "masked.*sample 1"),
    ],
)
def test_bad_input_is_named(settings, X, named):
    with pytest.raises(ValueError, match=named):
        Covariances(**settings).fit_transform(X)


def test_other_channels_than_those_of_fit_are_refused():
    with pytest.raises(ValueError, match=r"96 .*4"):
        Covariances().fit(SERIES).transform(SERIES.mT)


def test_a_shrinkage_that_would_erase_a_channel_warns():
    with pytest.warns(UserWarning, match="scaled-ledoit-wolf"):
        Covariances(shrinkage="ledoit-wolf").fit_transform(SERIES * np.c_[[1e-6, 1, 1, 1]])
