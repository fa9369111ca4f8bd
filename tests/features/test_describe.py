import numpy as np
import pytest
from made_up_studies import study_of
from numpy.testing import assert_allclose, assert_array_equal
from pydantic import ValidationError
from sklearn.covariance import graphical_lasso, ledoit_wolf_shrinkage

from eigenmetric.errors import InputError
from eigenmetric.features.describe import describe
from eigenmetric.features.descriptor import Descriptor

MATRICES = ["covariance", "correlation", "kernel", "inverse-covariance"]


def noise(*shape):
    return np.random.default_rng(0).normal(size=shape)


def described(kind, items, **settings):
    ids = np.array([f"s{i}" for i in range(len(items))])
    return describe(study_of(kind, list(items), ids, ids), Descriptor(**settings))


def one(kind, item, **settings):
    return described(kind, [item], **settings).samples[0]


def test_representations_equal_their_formulas():
    series = noise(40, 5) @ noise(5, 5)
    D = np.linalg.norm(series[:, :, None] - series[:, None], axis=0)
    kernel = np.exp(-(D**2) / (2 * (2.6 * D.mean()) ** 2))
    ridged = np.cov(series.T) + 0.1 * np.eye(5)
    expected = [
        ridged,
        np.corrcoef(series.T) + 0.1 * np.eye(5),
        kernel + 0.1 * np.eye(5),
        np.linalg.inv(ridged),
    ]
    for name, matrix in zip(MATRICES, expected, strict=True):
        assert_allclose(one("series", series, representation=name, shrinkage="none", ridge=0.1), matrix)


def test_frame_features_equal_their_formulas():
    skeleton = noise(7, 2, 3)
    P = skeleton.reshape(7, 6)
    for features, row in (
        ("positions", P[2]),
        ("motion", [*P[3], *(P[4] - P[2])]),
        ("differences", [*(P[3] - P[2]), *(P[4] - P[3])]),
    ):
        assert_array_equal(one("skeleton", skeleton, features=features, representation="frames")[2], row)
    centred = P - P.mean(axis=1, keepdims=True)
    table = one("skeleton", skeleton, features="positions", representation="frames", normalise=True)
    assert_allclose(table, centred / np.linalg.norm(centred, axis=0))


def test_shrinkage_agrees_with_scikit_learn():
    series = noise(60, 6) @ (np.eye(6) + 0.4 * noise(6, 6))
    S, share = np.cov(series.T), ledoit_wolf_shrinkage(series)
    assert_allclose(
        one("series", series, shrinkage="ledoit-wolf"), (1 - share) * S + share * np.trace(S) / 6 * np.eye(6)
    )
    _, precision = graphical_lasso(np.corrcoef(series.T), 0.1, tol=1e-8, enet_tol=1e-10)
    ours = one("series", series, representation="correlation", shrinkage="graphical-lasso")
    assert_allclose(np.linalg.inv(ours), precision, atol=1e-3)


@pytest.mark.parametrize("shrinkage", ["auto", "ledoit-wolf", "graphical-lasso", 0.05])
@pytest.mark.parametrize("representation", MATRICES)
@pytest.mark.parametrize("features", ["none", "motion", "differences"])
def test_shrinkage_makes_5_frames_of_12_channels_work(features, representation, shrinkage):
    settings = {"features": features, "representation": representation, "shrinkage": shrinkage}
    values = np.linalg.eigvalsh(one("series", noise(5, 12), **settings))
    assert values[0] > 1e-9 * values[-1]


@pytest.mark.parametrize("shrinkage", ["ledoit-wolf", "graphical-lasso", 0.05])
def test_the_unit_of_a_series_only_scales_its_covariance(shrinkage):
    volts = one("series", 1e-6 * noise(9, 4), shrinkage=shrinkage)
    assert_allclose(volts * 1e12, one("series", noise(9, 4), shrinkage=shrinkage), atol=1e-9)


def test_single_precision_and_integers_are_computed_in_double():
    counts = (9000 * noise(30, 3)).astype(np.int16)
    for series in (counts, counts.astype(np.float32)):
        assert_array_equal(
            one("series", series, features="motion"), one("series", 1.0 * counts, features="motion")
        )


def test_given_matrices_change_only_when_asked():
    series = noise(30, 8)
    singular = np.cov((series - series.mean(axis=1, keepdims=True)).T).astype(np.float32)
    assert one("matrix", singular).dtype == np.float32
    assert np.linalg.eigvalsh(one("matrix", singular, shrinkage=0.01))[0] > 1e-3
    with pytest.raises(InputError, match=r"s0.*singular.*`shrinkage`"):
        one("matrix", singular, representation="inverse-covariance")
    with pytest.raises(InputError, match=r"s0.*not symmetric"):
        one("matrix", noise(3, 3), shrinkage=0.01)


def test_all_faulty_samples_are_listed_at_once():
    good = noise(9, 3)
    items = [good, good * [1, 0, 1], good * np.nan, good[:, :2], good[:1], good[0], good]
    with pytest.raises(InputError, match="5 errors") as caught:
        described("series", items)
    for text in (
        "`drop_channels: [2]`",
        "(s1)",
        "(s2): NaN",
        "(s3): 2 channels",
        "(s4)",
        "(s5)",
    ):
        assert text in str(caught.value)


def test_a_flat_channel_can_be_dropped_from_all():
    assert_allclose(
        one("series", noise(9, 3) * [1, 0, 1], drop_channels=[2]), one("series", noise(9, 3)[:, ::2])
    )


def test_a_still_joint_is_kept_and_noted():
    skeleton = noise(9, 2, 3)
    skeleton[:, 0] = 1
    result = described("skeleton", [skeleton], features="positions")
    assert np.linalg.eigvalsh(result.samples[0])[0] > 0 and "(1, 2, 3)" in result.notes[0]


def test_no_sample_affects_another():
    items = noise(20, 9, 3)
    assert_array_equal(described("series", items).samples[17], one("series", items[17]))


@pytest.mark.parametrize("kind", ["matrix", "vector", "series", "picture", "skeleton"])
def test_resolved_settings_are_complete_and_can_be_stored(kind):
    resolved = Descriptor().resolved(kind)
    assert "auto" not in resolved.model_dump().values() and resolved.sentence().endswith(".")
    assert Descriptor.model_validate_json(resolved.model_dump_json()).resolved(kind) == resolved


@pytest.mark.parametrize(
    ("kind", "settings", "message"),
    [
        ("series", {"features": "gabor"}, "features: gabor.*differences"),
        ("series", {"tile_size": 8}, "`tile_size`"),
        ("matrix", {"shrinkage": "ledoit-wolf"}, "ledoit-wolf.*shrinkage"),
        ("picture", {"features": "gist", "picture_size": 100}, "picture_size.*8.*100"),
        ("picture", {"tile_size": 64, "picture_size": 32}, "tile_size.*64.*picture_size.*32"),
        ("vector", {"ridge": 1}, "`ridge`"),
    ],
)
def test_settings_that_cannot_apply_are_refused(kind, settings, message):
    with pytest.raises(InputError, match=message):
        Descriptor(**settings).resolved(kind)


@pytest.mark.parametrize("shrinkage", [1, -0.1, "ledoit", float("nan")])
def test_an_unknown_shrinkage_gets_one_message(shrinkage):
    with pytest.raises(ValidationError) as caught:
        Descriptor(shrinkage=shrinkage)
    assert [error["loc"] for error in caught.value.errors()] == [("shrinkage",)]
