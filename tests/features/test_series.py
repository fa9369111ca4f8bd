"""Features of series: units, filter banks and class prototypes."""

import numpy as np
import pytest
from made_up_studies import study_of
from numpy.testing import assert_allclose
from sklearn.pipeline import make_pipeline

from eigenmetric import KNN
from eigenmetric.errors import InputError
from eigenmetric.features.describe import describe
from eigenmetric.features.descriptor import Descriptor
from eigenmetric.features.prototypes import Prototypes

TIME = np.arange(256) / 128


def described(items, rate=128.0, **settings):
    ids = np.arange(len(items)).astype(str)
    return describe(
        study_of("series", list(items), ids, ids, channels=list("abcd"), sampling_rate=rate),
        Descriptor(**settings),
    )


def test_the_default_shrinkage_is_the_same_in_any_units():
    series = np.random.default_rng(0).normal(size=(1, 60, 4)) @ np.triu(np.ones((4, 4)))
    units = np.array([1e-12, 1e-12, 1e-14, 1e3])
    assert_allclose(
        described(series * units).samples[0], described(series).samples[0] * np.outer(units, units)
    )
    assert "scaled-ledoit-wolf" in described(series * units, shrinkage="ledoit-wolf").notes[0]


def test_a_filter_bank_gives_a_block_for_each_band():
    noise = 0.01 * np.random.default_rng(0).normal(size=(1, len(TIME), 4))
    waves = np.sin(2 * np.pi * TIME[:, None] * [13, 13, 21, 40]) + noise
    found = described(waves, bands=[[11, 15], [19, 23]], shrinkage="none")
    assert_allclose(found.samples[0].diagonal(), [0.5, 0.5, 0, 0, 0, 0, 0.5, 0], atol=0.06)
    assert not found.samples[0][:4, 4:].any()
    assert found.channels[6] == "c (19 to 23 Hz)"


@pytest.mark.parametrize(("rate", "message"), [(None, r"reading\.sampling_rate"), (40.0, "bands.*20 Hz")])
def test_a_filter_bank_needs_a_rate_that_carries_it(rate, message):
    with pytest.raises(InputError, match=message):
        described(np.random.default_rng(0).normal(size=(1, 99, 4)), rate, bands=[[19, 23]])


def test_prototypes_tell_waveforms_of_equal_power_apart():
    y = np.arange(80) % 2
    epochs = np.random.default_rng(0).normal(size=(80, len(TIME), 4))
    epochs[:, :, 0] += (2 * y[:, None] - 1) * np.sin(2 * np.pi * 3 * TIME)
    plain = np.stack(described(epochs).samples)
    assert KNN().fit(plain[:40], y[:40]).score(plain[40:], y[40:]) < 0.7
    assert make_pipeline(Prototypes(), KNN()).fit(epochs[:40], y[:40]).score(epochs[40:], y[40:]) > 0.9
