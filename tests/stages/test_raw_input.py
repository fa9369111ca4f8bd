"""Methods and descriptors that take series or pictures, through the stages."""

import io
import json

import mne
import numpy as np
import pandas as pd
import pytest
from made_up_runs import stored_results
from nilearn.connectome import ConnectivityMeasure
from PIL import Image
from pyriemann.classification import MDM
from pyriemann.estimation import XdawnCovariances
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.pipeline import make_pipeline
from studies import predicted, run

import eigenmetric
from eigenmetric.cli import main
from eigenmetric.errors import InputError
from eigenmetric.model.predict import predict

pytestmark = pytest.mark.slow

RATE, N, CHANNELS = 64, 96, ["Fz", "C3", "C4", "Pz", "O1", "O2"]
Y = np.random.default_rng(0).permutation(N) % 2
LABELS, TRAIN = Y.astype(str), np.arange(N) < 60
SPLIT, SECONDS = np.where(TRAIN, "train", "test"), np.arange(RATE) / RATE
LDA = "sklearn.discriminant_analysis:LinearDiscriminantAnalysis"
QUICK = {"comparison": {"permutations": 0}}
OWN = """
import numpy as np

class Brightness:
    def fit(self, X, y):
        return self

    def transform(self, X):
        return np.array([[picture.mean()] for picture in X])

class Rows:
    def fit(self, X, y=None):
        assert y is None and len(X) == 1
        return self

    def transform(self, X):
        return X[:, :3] @ X[:, :3].mT
"""


def epochs(seed=0):
    """The classes have opposite responses at Pz, so their covariances are the same."""
    X = np.random.default_rng(seed).normal(size=(N, 6, RATE))
    X[:, 3] += 1.5 * (2 * Y[:, None] - 1) * np.exp(-(((SECONDS - 0.3) / 0.08) ** 2))
    return X


def arrays(X):
    return {"X": X.mT, "y": Y, "sampling_rate": RATE, "channels": CHANNELS}


def test_each_library_gives_what_its_own_pipeline_gives(tmp_path):
    X = epochs()
    measure = {"kind": "correlation", "vectorize": True, "discard_diagonal": True}
    steps = {
        "csp": ["mne.decoding:CSP", LDA],
        "xdawn": [
            {"class": "pyriemann.estimation:XdawnCovariances", "settings": {"nfilter": 2}},
            "pyriemann.classification:MDM",
        ],
        "nilearn": [{"class": "nilearn.connectome:ConnectivityMeasure", "settings": measure}, LDA],
    }
    plain = {
        "csp": (X, mne.decoding.CSP(), LinearDiscriminantAnalysis()),
        "xdawn": (X, XdawnCovariances(2), MDM()),
        "nilearn": (X.mT, ConnectivityMeasure(**measure), LinearDiscriminantAnalysis()),
    }
    keys = QUICK | {"estimators": {name: {"input": "series", "steps": one} for name, one in steps.items()}}
    experiment = run(tmp_path, {name: {} for name in steps}, keys=keys, split=SPLIT, **arrays(X))
    for name, (given, *own) in plain.items():
        model = make_pipeline(*own).fit(given[TRAIN], LABELS[TRAIN])
        assert predicted(experiment, name, name) == model.predict(given[~TRAIN]).tolist()


def pictures(folder):
    random = np.random.default_rng(0)
    for number, label in enumerate(Y):
        Image.fromarray(random.integers(0, 100 + 100 * label, (12, 12), "uint8")).save(
            folder / f"{number}.png"
        )
    sheet = pd.DataFrame({"path": [f"{number}.png" for number in range(N)], "label": Y, "split": SPLIT})
    sheet.to_csv(folder / "own.csv", index=False)
    (folder / "own.py").write_text(OWN)
    return QUICK | {"data": "own.csv"}


def test_a_method_and_a_descriptor_of_ones_own_take_pictures(tmp_path):
    keys = pictures(tmp_path) | {
        "estimators": {"light": {"input": "pictures", "steps": ["own.py:Brightness", LDA]}},
        "descriptor": {"steps": ["own.py:Rows"]},
    }
    experiment = run(tmp_path, {"light": {}, "mdm": {}}, keys=keys)
    assert predicted(experiment, "light", "light") == LABELS[~TRAIN].tolist()
    assert np.mean(predicted(experiment, "mdm", "mdm") == LABELS[~TRAIN]) > 0.9


def test_a_descriptor_of_ones_own_gives_the_matrices(tmp_path):
    (tmp_path / "own.py").write_text(OWN)
    X, keys = epochs(), QUICK | {"descriptor": {"steps": ["own.py:Rows"]}}
    experiment = run(tmp_path, {"mdm": {}}, keys=keys, split=SPLIT, **arrays(X))
    matrices = X[:, :3] @ X[:, :3].mT
    expected = eigenmetric.MDM().fit(matrices[TRAIN], LABELS[TRAIN]).predict(matrices[~TRAIN])
    assert predicted(experiment, "mdm", "mdm") == expected.tolist()
    with pytest.raises(InputError, match="matri"):
        predict(tmp_path / "model.npz", tmp_path / "own.npz")


@pytest.fixture(scope="module")
def decoded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("decoded")
    keys = {"comparison": {"keep_samples": False, "permutations": 100}}
    run(folder, {"auto-decoder": {}, "tangent": {}}, keys=keys, report=True, **arrays(epochs()))
    np.savez(folder / "new.npz", **arrays(epochs(1)))
    return folder


def test_an_effect_that_no_covariance_holds_is_shown_and_drawn(decoded):
    finding = json.loads((decoded / "own/finding.json").read_text())
    assert finding["effect"] == "shown" and finding["score"] > 0.9
    assert "the evoked response" in (decoded / "report.html").read_text("utf-8")
    (figure,) = decoded.glob("**/*evoked.svg")
    assert "Pz" in figure.read_text("utf-8")


def test_the_pattern_and_the_spectrum_are_the_planted_ones(decoded):
    experiment = stored_results(decoded).experiments["own"]
    (pattern,) = experiment.selection.patterns
    assert CHANNELS[pattern.values.argmax()] == "Pz"
    assert float(pattern.what.removeprefix("amplitude at ").removesuffix(" s")) == pytest.approx(
        0.3, abs=0.05
    )
    (spectrum,) = (one for one in experiment.examination.courses if one.kind == "spectrum")
    assert spectrum.means[:, 0, 2:].mean() == pytest.approx(10 * np.log10(2 / RATE), abs=0.3)


def test_a_winner_that_cannot_be_saved_still_bears_the_effect_out(tmp_path):
    waveform = {"input": "series", "steps": ["mne.decoding:Vectorizer", "sklearn.naive_bayes:GaussianNB"]}
    keys = {"estimators": {"waveform": waveform}, "comparison": {"permutations": 100}}
    run(tmp_path, {"waveform": {}, "mdm": {}}, keys=keys, report=True, **arrays(epochs()))
    finding = json.loads((tmp_path / "own/finding.json").read_text())
    assert finding["effect"] == "shown" and finding["low"] < 0.5
    assert "waveform clearly beats chance" in (tmp_path / "report.html").read_text("utf-8")


def test_the_saved_decoder_answers_as_the_command_does(decoded):
    printed = predict(decoded / "model.npz", decoded / "new.npz", proba=True, n_neighbours=1)
    found, model = pd.read_csv(io.StringIO(printed)), eigenmetric.load(decoded / "model.npz")
    assert np.mean(found["label"] == Y) > 0.9
    assert np.mean(Y[found["neighbour_1"]] == Y) > 0.8
    np.testing.assert_allclose(model.predict_proba(epochs(1)), found.filter(like="proba_"), atol=1e-4)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"sampling_rate": 128}, "128 Hz"),
        ({"X": epochs(1).mT[:, :50]}, "50"),
        ({"X": 1e6 * epochs(1).mT}, "unit"),
    ],
)
def test_the_saved_decoder_refuses_other_epochs(decoded, tmp_path, change, cause):
    np.savez(tmp_path / "new.npz", **arrays(epochs(1)) | change)
    with pytest.raises(InputError, match=cause):
        predict(decoded / "model.npz", tmp_path / "new.npz")


def test_the_saved_decoder_adapts(decoded, tmp_path):
    main(["adapt", str(decoded / "model.npz"), str(decoded / "new.npz"), "--out", str(tmp_path / "own.npz")])
    assert eigenmetric.load(tmp_path / "own.npz").score(epochs(2), Y) > 0.9
