"""AutoDecoder on made-up epochs, in which the kind of effect is known."""

import numpy as np
import pytest
from scipy.signal import butter, sosfilt

from eigenmetric import AutoDecoder, load, save

RATE, N = 128, 120
Y, SECONDS = np.arange(N) % 2, np.arange(256) / RATE
MIXING = np.eye(6) + 0.5 * np.eye(6, k=1)


def epochs(kind, seed=0):
    random = np.random.default_rng(seed)
    sources = random.normal(size=(N, 6, 256))
    phases = 2 * np.pi * (np.where(Y, 15, 11)[:, None] * SECONDS + random.random((N, 1)))
    rhythm = sosfilt(butter(4, (35, 55), "bandpass", fs=RATE, output="sos"), random.normal(size=(N, 256)))
    sources[:, 2] += {
        "lines": 0.3 * np.sin(phases) + 0.2 * np.sin(2 * phases),
        "evoked": 1.5 * Y[:, None] * np.exp(-(((SECONDS - 0.6) / 0.05) ** 2)),
        "rhythm": 1.3 * Y[:, None] * rhythm,
        "nothing": 0,
    }[kind]
    return MIXING @ sources


@pytest.mark.parametrize(
    ("kind", "found"),
    [
        ("lines", "lines at 11 and 15 Hz"),
        ("evoked", "the evoked response, clearest 0.6"),
        ("rhythm", "power from 30 to 60 Hz"),
    ],
)
def test_it_finds_and_names_the_planted_effect(kind, found, tmp_path):
    model = AutoDecoder(RATE).fit(epochs(kind), Y)
    assert model.found_.startswith(found)
    assert model.score(epochs(kind, 1), Y) > 0.9
    for one in model, model.adapt(epochs(kind, 2), Y):
        save(one, tmp_path / "model.npz")
        assert load(tmp_path / "model.npz").score(epochs(kind, 1), Y) == one.score(epochs(kind, 1), Y)


@pytest.mark.parametrize("seed", range(4))
def test_no_subharmonic_is_named(seed):
    random = np.random.default_rng(seed)
    phases = 2 * np.pi * (np.where(Y, 12, 8.57)[:, None] * SECONDS + random.random((N, 1)))
    model = AutoDecoder(RATE).fit(random.normal(size=(N, 6, 256)) + np.sin(phases)[:, None], Y)
    assert "lines at 8.5 and 12 Hz" in model.found_


def test_in_noise_it_claims_nothing_and_is_unsure():
    model = AutoDecoder(RATE).fit(epochs("nothing"), Y)
    assert model.found_.startswith("nothing")
    assert np.median(model.predict_proba(epochs("nothing", 1)).max(axis=1)) < 0.7


@pytest.mark.parametrize("kind", ["lines", "evoked", "rhythm"])
def test_units_and_offsets_change_nothing(kind):
    def recorded(X):
        return (X + 50) * np.array([1e-6, 1e-6, 1e-13, 1, 1e3, 1])[:, None]

    train, test = epochs(kind), epochs(kind, 1)
    np.testing.assert_allclose(
        AutoDecoder(RATE).fit(recorded(train), Y).predict_proba(recorded(test)),
        AutoDecoder(RATE).fit(train, Y).predict_proba(test),
        atol=0.02,
    )


def test_an_average_reference_and_a_dead_channel_do_no_harm():
    def recorded(X):
        return np.concatenate([X - X.mean(axis=1, keepdims=True), 0 * X[:, :1]], axis=1)

    model = AutoDecoder(RATE).fit(recorded(epochs("lines")), Y)
    assert model.score(recorded(epochs("lines", 1)), Y) > 0.9


def test_adapting_undoes_other_gains_of_the_channels():
    model = AutoDecoder(RATE).fit(epochs("rhythm"), Y)
    new = epochs("rhythm", 1) * np.array([1, 0.7, 1.6, 1, 1.2, 1])[:, None]
    assert model.score(new, Y) < 0.7
    assert model.adapt(new[:60], balanced=True).score(new[60:], Y[60:]) > 0.9


def test_wrong_input_is_named():
    X = epochs("lines")
    with pytest.raises(ValueError, match="sampling_rate="):
        AutoDecoder().fit(X, Y)
    with pytest.raises(ValueError, match="Use AutoClassifier"):
        AutoDecoder(RATE).fit(X @ X.mT, Y)
    with pytest.raises(ValueError, match=r"128.*256"):
        AutoDecoder(RATE).fit(X, Y).predict(X[:, :, :128])
    X[7, 0, 0] = np.nan
    with pytest.raises(ValueError, match="NaN or infinity in sample 7"):
        AutoDecoder(RATE).fit(X, Y)
