"""What ``read_study`` knows of each sample: its row of the table, and its series."""

import doctest
import pickle

import mne
import numpy as np
import pytest
from numpy.testing import assert_allclose
from sheets import write_image, write_recording, write_sheet, write_table
from synthetic import random_spd

from eigenmetric import Covariances, read_study
from eigenmetric.errors import FileError
from eigenmetric.features.describe import describe
from eigenmetric.features.descriptor import Descriptor
from eigenmetric.study import Study

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

EPOCHS = {"events": ["left", "right"], "epoch": [0.5, 1.49]}
SERIES = np.random.default_rng(0).normal(size=(4, 60, 3))


def matrices_of(study):
    series = [one.T for one in study.series]
    return describe(Study("series", series, study.metadata), Descriptor()).X


def recordings(folder, **columns):
    files = [write_recording(folder / f"{i}_raw.fif", seed=i) for i in range(2)]
    return write_sheet(folder, files, label=None, **columns)


def test_epochs_know_their_recording_and_their_time(tmp_path):
    study = read_study(recordings(tmp_path, subject=["p", "q"], age=[31, 45]), EPOCHS)
    table = study.metadata
    assert table["recording"].tolist() == ["0_raw.fif"] * 4 + ["1_raw.fif"] * 4
    assert table["onset"].tolist() == [1.5, 3.5, 5.5, 7.5] * 2
    assert (set(table["duration"]), set(table["n_times"]), study.sampling_rate) == ({1}, {100}, 100)
    assert table.loc[5, ["label", "subject", "age"]].tolist() == ["right", "q", 45]
    raw = mne.io.read_raw(tmp_path / "1_raw.fif", verbose="error")
    assert_allclose(study.series[5], raw.get_data(start=350, stop=450))


def test_windows_of_a_table_know_their_time(tmp_path):
    files = [write_table(tmp_path / f"{i}.csv", one, list("xyz")) for i, one in enumerate(SERIES)]
    study = read_study(write_sheet(tmp_path, files), {"window": 2, "window_step": 3, "sampling_rate": 10})
    assert study.metadata.loc[3, ["recording", "onset", "duration"]].tolist() == ["1.csv", 3, 2]
    assert_allclose(study.series[3], SERIES[1, 30:50].T)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("decimation", [1, 2])
def test_stored_epochs_keep_their_time_in_the_recording(tmp_path, decimation):
    raw = mne.io.read_raw(write_recording(tmp_path / "a_raw.fif"))
    epochs = mne.Epochs(raw, *mne.events_from_annotations(raw), -0.2, 0.6, baseline=None, decim=decimation)
    epochs.save(tmp_path / "a-epo.fif")
    assert_allclose(read_study(tmp_path / "a-epo.fif").metadata["onset"], [0.8, 2.8, 4.8, 6.8])


@pytest.mark.parametrize(("name", "header", "subject"), [("a", "p7", "p7"), ("sub-03", None, "sub-03")])
def test_the_subject_of_a_single_recording_is_kept_and_is_no_group(tmp_path, name, header, subject):
    study = read_study(write_recording(tmp_path / f"{name}_raw.fif", subject=header), EPOCHS)
    assert set(study.metadata["subject"]) == {subject} and study.groups is None


def test_the_series_of_recordings_are_cleaned_and_survive_a_pickle_and_a_move(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    study = read_study(recordings(tmp_path).name, EPOCHS | {"exclude_regions": "Cz", "detrend": True})
    monkeypatch.chdir(tmp_path.parent)
    study = pickle.loads(pickle.dumps(study))
    assert study.series.shape == (8, 2, 100)
    assert_allclose(matrices_of(study), study.X, rtol=1e-12)


def test_series_are_not_read_from_a_file_that_has_changed(tmp_path):
    study = read_study(recordings(tmp_path), EPOCHS)
    (tmp_path / "1_raw.fif").unlink()
    write_recording(tmp_path / "1_raw.fif", seconds=11)
    with pytest.raises(FileError, match="read_study"):
        study.series  # noqa: B018


def test_nor_at_the_events_of_a_file_that_has_been_added(tmp_path):
    study = read_study(recordings(tmp_path), EPOCHS)
    first, second = EPOCHS["events"]
    (tmp_path / "1_events.tsv").write_text(f"onset\tduration\ttrial_type\n2\t0\t{second}\n4\t0\t{first}\n")
    with pytest.raises(FileError, match="read_study"):
        study.series  # noqa: B018


def test_covariances_gives_the_matrices_of_series_that_come_in_bands(tmp_path):
    np.savez(tmp_path / "a.npz", X=np.random.default_rng(0).normal(size=(6, 100, 4, 2)), y=[0, 1] * 3)
    study = read_study(tmp_path / "a.npz", {"axes": ["time", "channel", "band"]})
    assert_allclose(Covariances(n_bands=study.n_bands).fit_transform(study.series), study.X)


def test_scrubbed_scans_give_a_list_and_count_the_time_points_that_are_left(tmp_path):
    scans = [write_image(tmp_path / f"{i}.nii", one.T[:, None, None]) for i, one in enumerate(SERIES)]
    for i in range(4):
        motion = np.c_[np.isin(np.arange(60), [7, 20, 41][:i]), SERIES[i, ::-1, 0]]
        write_table(tmp_path / f"{i}.csv", motion, ["framewise_displacement", "csf"])
    sheet = write_sheet(tmp_path, scans, confounds=[f"{i}.csv" for i in range(4)])
    atlas = write_image(tmp_path / "atlas.nii", np.int16([1, 2, 3]).reshape(3, 1, 1))
    study = pickle.loads(
        pickle.dumps(read_study(sheet, {"atlas": atlas, "scrub": 0.5, "confound_columns": "csf"}))
    )
    assert study.metadata["n_times"].tolist() == [one.shape[1] for one in study.series] == [60, 59, 58, 57]
    assert study.sampling_rate == 0.5
    assert_allclose(matrices_of(study), study.X, rtol=1e-12)


def test_matrices_have_no_series(tmp_path):
    np.savez(tmp_path / "a.npz", X=random_spd(4, 3), y=[0, 1] * 2, duration=[3, 4, 5, 6])
    study = read_study(tmp_path / "a.npz")
    assert study.series is None and study.sampling_rate is None and study.metadata["n_times"].isna().all()
    assert list(study.metadata) == ["id", "label", "n_times", "duration"]


def test_the_example_of_the_docstring_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (example,) = doctest.DocTestFinder().find(read_study)
    assert doctest.DocTestRunner().run(example) == (0, 7)
