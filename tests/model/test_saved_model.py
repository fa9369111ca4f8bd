"""What holds for the model of every run with the default settings."""

import io
import itertools

import mne
import numpy as np
import pandas as pd
import pytest
from made_up_runs import stored_results
from sklearn.metrics import roc_auc_score
from studies import run

from eigenmetric import load, read_study
from eigenmetric.cli import main
from eigenmetric.errors import InputError
from eigenmetric.model.files import read_models
from eigenmetric.model.predict import predict

pytestmark = pytest.mark.slow

RATE, CHANNELS, CLASSES = 100, [f"E{n}" for n in range(1, 9)], ["fist", "open", "pinch"]
MIXING = np.eye(8) + 0.7 * np.eye(8, k=1) + 0.4 * np.eye(8, k=2)
METHODS = {"log-euclidean": {"classifiers": ["knn1"]}, "auto-classifier": {}}
DEFAULTS = {"comparison": {"keep_samples": False, "permutations": 0}}


def recording(seed, n_trials=30):
    """Of one person: trials of a second, in random order. In class c, source c is twice as strong."""
    random = np.random.default_rng(seed)
    codes = random.permutation(n_trials) % 3
    sources = random.normal(size=(n_trials, 8, RATE))
    sources[np.arange(n_trials), codes] *= 2
    signal = 1e-5 * np.exp(0.2 * random.normal(size=(8, 1))) * (MIXING @ np.hstack(sources))
    raw = mne.io.RawArray(signal, mne.create_info(CHANNELS, RATE, "eeg"), verbose="error")
    return raw.set_annotations(mne.Annotations(np.arange(n_trials), 1, np.array(CLASSES)[codes]))


def saved(raw, folder, name="new"):
    raw.save(folder / f"{name}_raw.fif", overwrite=True, verbose="error")
    return folder / f"{name}_raw.fif"


def table(model, data, **options):
    return pd.read_csv(io.StringIO(predict(model, data, proba=True, **options)))


def shares(found):
    return found.filter(like="proba_").to_numpy()


def arrays_of(value):
    """All that a loaded file holds."""
    if isinstance(value, np.ndarray):
        yield value
    elif isinstance(value, dict | list | tuple):
        for one in value.values() if isinstance(value, dict) else value:
            yield from arrays_of(one)
    elif hasattr(value, "__dict__") and not isinstance(value, type):
        yield from arrays_of(vars(value))


NEW = recording(99)
TRUTH = NEW.annotations.description.tolist()
SERIES = NEW.get_data().reshape(8, -1, RATE).swapaxes(0, 1)
READING = {"events": {name: name for name in CLASSES}, "epoch": [0, 0.99]}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder, names = tmp_path_factory.mktemp("Clinic"), [f"Surname{letter}" for letter in "ABCDEFG"]
    paths = [saved(recording(seed, 33), folder, name).name for seed, name in enumerate(names)]
    pd.DataFrame({"path": paths, "subject": names}).to_csv(folder / "own.csv", index=False)
    run(folder, METHODS, {"n_splits": 2}, DEFAULTS | {"data": "own.csv", "reading": READING})
    return folder / "model.npz"


def test_an_answer_does_not_depend_on_the_other_samples(model):
    loaded = load(model)
    whole, random = loaded.predict_proba(SERIES), np.random.default_rng(0)
    of_one_class = [np.flatnonzero(np.array(TRUTH) == name) for name in CLASSES]
    for rows in [*of_one_class, *(random.choice(30, size) for size in (1, 2, 7, 100))]:
        np.testing.assert_allclose(loaded.predict_proba(SERIES[rows]), whole[rows], atol=1e-5)


def test_load_agrees_with_the_command_on_series_epochs_and_matrices(model, tmp_path):
    found, loaded = table(model, saved(NEW, tmp_path)), load(model)
    assert np.mean(found["label"] == TRUTH) > 0.8
    epochs = mne.make_fixed_length_epochs(NEW, 1, preload=True, verbose="error")
    matrices = read_study(saved(NEW, tmp_path), reading=READING).X
    for given in SERIES, SERIES.mT, epochs.reorder_channels(CHANNELS[::-1]), matrices:
        assert loaded.predict(given).tolist() == found["label"].tolist()
        np.testing.assert_allclose(loaded.predict_proba(given), shares(found), atol=1e-4)


def test_the_file_holds_no_name_and_nothing_for_each_sample(model):
    for word, encoding in itertools.product(["Surname", "Clinic", "_raw"], ["utf-8", "utf-32le"]):
        assert word.encode(encoding) not in model.read_bytes()
    n = 7 * 33
    shapes = [one.shape for one in arrays_of(tuple(read_models(model)))]
    assert len(shapes) > 20 and not [shape for shape in shapes if n in shape]


def test_neighbours_come_from_the_private_file_alone(model, tmp_path):
    data, private = saved(NEW, tmp_path), model.with_suffix(".private.npz")
    assert table(model, data, n_neighbours=1)["neighbour_1"].str.contains("Surname").all()
    assert private.stat().st_mode & 0o077 == 0
    (tmp_path / "model.npz").write_bytes(model.read_bytes())
    with pytest.raises(InputError, match=r"model\.private\.npz"):
        predict(tmp_path / "model.npz", data, n_neighbours=1)


def test_a_method_that_needs_its_samples_is_passed_over_and_the_run_says_what_that_costs(tmp_path):
    """Each class is two clouds, which a linear rule cannot part."""
    random, y = np.random.default_rng(0), np.arange(80) % 2
    signs = random.choice([-1, 1], 80)
    logs = np.column_stack([signs, signs * (2 * y - 1)]) + 0.2 * random.normal(size=(80, 2))
    methods = {"log-euclidean": {"classifiers": ["knn1"]}, "tangent": {}}
    selection = run(tmp_path, methods, keys=DEFAULTS, X=np.exp(logs)[:, None] * np.eye(2), y=y).selection
    assert selection.saved.method == "tangent"
    assert "100.0%" in selection.reason and "keep_samples" in selection.reason


def test_a_method_that_only_ties_is_not_said_to_be_passed_over(tmp_path):
    y = np.arange(60) % 2
    logs = 3 * y[:, None] + 0.1 * np.random.default_rng(0).normal(size=(60, 2))
    methods = {"log-euclidean": {"classifiers": ["knn1"]}, "tangent": {}}
    selection = run(tmp_path, methods, keys=DEFAULTS, X=np.exp(logs)[:, None] * np.eye(2), y=y).selection
    assert (selection.saved.method, selection.passed_over) == ("tangent", [])


@pytest.mark.parametrize(
    ("changed", "cause"),
    [
        (1e6 * SERIES, "units"),
        (SERIES * np.where(np.arange(8) == 4, 1e3, 1)[:, None], "channel E5"),
        (SERIES[:, [0, 3, 6, 1, 4, 7, 2, 5]], "order"),
        (1.5e-5 * np.random.default_rng(0).normal(size=SERIES.shape), "noise"),
    ],
    ids=["unit", "one channel's unit", "order", "noise"],
)
def test_a_batch_unlike_the_training_data_is_refused_with_the_cause(model, changed, cause):
    for method in "predict", "predict_proba":
        with pytest.raises(ValueError, match=cause):
            getattr(load(model), method)(changed)


def test_no_ordinary_subject_is_refused_and_a_lone_far_sample_gets_no_confidence(model):
    loaded = load(model)
    for seed in range(100, 120):
        series = recording(seed).get_data().reshape(8, -1, RATE).swapaxes(0, 1)
        assert np.median(loaded.predict_proba(series).max(axis=1)) > 0.6
    series[3, 0] *= 1000
    with pytest.warns(UserWarning, match="counted from 1: 4"):
        np.testing.assert_allclose(loaded.predict_proba(series)[3], 1 / 3, atol=0.01)


def test_a_recording_with_a_neutral_cue_or_a_bad_channel_is_labelled(model, tmp_path, capsys):
    raw = NEW.copy().set_annotations(mne.Annotations(np.arange(30), 1, "cue"))
    raw.apply_function(lambda signal: 1e4 * signal, "E7").info["bads"] = ["E7"]
    assert main(["predict", str(model), str(saved(raw, tmp_path)), "--set", "reading.events=[cue]"]) == 0
    assert np.mean(pd.read_csv(io.StringIO(capsys.readouterr().out))["label"] == TRUTH) > 0.8


def test_the_command_adapts_to_a_recordings_labels_and_replaces_no_file(model, tmp_path, capsys):
    command = ["adapt", str(model), str(saved(recording(99, 60).crop(0, 29.99), tmp_path)), "--out"]
    assert main([*command, str(tmp_path / "zoe.npz")]) == 0
    assert "30 labels" in capsys.readouterr().out
    later = recording(99, 60).crop(30)
    found = table(tmp_path / "zoe.npz", saved(later, tmp_path, "later"))
    assert np.mean(found["label"] == later.annotations.description[-30:]) > 0.9
    before = model.read_bytes()
    assert main([*command, str(model)]) == 2 and model.read_bytes() == before


def test_numbers_as_classes_are_in_scikit_learns_order(tmp_path):
    y = np.where(np.arange(60) % 2, 10, 8)
    series = np.random.default_rng(0).normal(size=(60, 100, 4))
    series[y == 10, :, 0] *= 2
    run(tmp_path, {"log-euclidean": {"classifiers": ["svm"]}}, X=series, y=y)
    loaded = load(tmp_path / "model.npz")
    assert loaded.classes_.tolist() == [8, 10]
    for scores in loaded.predict_proba(series)[:, 1], loaded.decision_function(series):
        assert roc_auc_score(y, scores) > 0.99


def test_each_subject_gets_the_model_that_was_scored_for_it(tmp_path):
    """The two do the classes the other way round, so a pooled model is at chance."""
    y, names = np.random.default_rng(0).permutation(80) % 2, np.repeat(["Ada", "Bob"], 40)
    series = np.random.default_rng(0).normal(size=(2, 80, 100, 4))
    series[:, (y == 1) ^ (names == "Bob"), :, 0] *= 2
    run(tmp_path, {"tangent": {}}, {"kind": "within-subject"}, DEFAULTS, X=series[0], y=y, subjects=names)
    assert stored_results(tmp_path).summaries["own"].study.finding.score > 0.95
    np.savez(tmp_path / "later.npz", X=series[1], subjects=np.char.lower(names))
    assert np.mean(table(tmp_path / "model.npz", tmp_path / "later.npz")["label"] == y) > 0.95
    assert load(tmp_path / "model.npz", subject="Bob").score(series[1, 40:], y[40:]) > 0.95
    assert b"Bob" not in (tmp_path / "model.npz").read_bytes()
    with pytest.raises(ValueError, match="none was trained for 'Eve'"):
        load(tmp_path / "model.npz", subject="Eve")


@pytest.mark.parametrize("step", ["pyriemann.estimation:XdawnCovariances", "mne.decoding:CSP"])
def test_a_step_that_takes_series_is_never_fed_matrices(tmp_path, step):
    with pytest.raises((InputError, AssertionError), match="series"):
        run(tmp_path, {"theirs": {}}, keys={"estimators": {"theirs": [step, "eigenmetric:MDM"]}})


def test_epochs_in_memory_get_the_answers_of_their_file_and_the_cleaning_of_the_run(tmp_path):
    cleaning = {"reference": "average", "notch": 30, "resample": 80, "high_pass": 2, "reject": 1e-3}
    random, names = np.random.default_rng(0), {name: code for code, name in enumerate(CLASSES)}

    def epochs(raw, tmin=-0.1):
        events = mne.events_from_annotations(raw, names, verbose="error")[0]
        return mne.Epochs(raw, events, names, tmin, 0.9, baseline=None, preload=True, verbose="error")

    epochs(recording(random, 90)).save(tmp_path / "own-epo.fif", verbose="error")
    (tmp_path / "own.csv").write_text("path\nown-epo.fif\n")
    keys = DEFAULTS | {"data": "own.csv", "reading": cleaning, "descriptor": {"bands": [[4, 15], [15, 35]]}}
    run(tmp_path, {"tangent": {}}, keys=keys, report=True)
    methods = (tmp_path / "report.html").read_text("utf-8").rpartition("The analysis used")[2]
    assert all(
        words in methods for words in ("8 EEG channels (E1, E2", "80 Hz", "common average", "30 Hz", "0.001")
    )
    later = epochs(recording(np.random.default_rng(0), 90), tmin=-0.5)
    later.info["bads"] = ["E8"]
    later.save(tmp_path / "later-epo.fif", fmt="double", verbose="error")
    found, loaded = table(tmp_path / "model.npz", tmp_path / "later-epo.fif"), load(tmp_path / "model.npz")
    np.testing.assert_allclose(loaded.predict_proba(later), shares(found), atol=1e-6)
    assert np.mean(found["label"] == np.array(CLASSES)[later.events[:, 2]]) > 0.9
    with pytest.raises(ValueError, match="epochs that run from"):
        loaded.predict(later.crop(0.3))
