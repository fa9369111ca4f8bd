"""EEG, MEG and EMG: formats, epochs and windows."""

import tarfile
import tracemalloc

import mne
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sheets import read, write_table

from eigenmetric import extras, read_study
from eigenmetric.errors import InputError
from eigenmetric.io import limits
from eigenmetric.io.settings import Reading
from eigenmetric.io.survey import survey

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
mne.set_log_level("error")

RATE, NAMES = 100.0, ["C3", "Cz", "C4"]
ONSETS, CUES = np.arange(1.0, 17.0, 2), ["left", "right"] * 4
EPOCHS = {"events": ["left", "right"], "epoch": [-0.2, 0.5]}


def recording(seed=0, seconds=20, first_samp=0, names=NAMES, types="eeg"):
    volts = 1e-5 * np.random.default_rng(seed).normal(size=(len(names), int(seconds * RATE)))
    raw = mne.io.RawArray(volts, mne.create_info(names, RATE, types), first_samp)
    return raw.set_annotations(mne.Annotations(ONSETS, 0, CUES))


def saved(raw, path):
    raw.save(path) if path.suffix in (".fif", ".gz") else raw.export(path)
    return path


def sheet(folder, files, **columns):
    pd.DataFrame({"path": [file.name for file in files], **columns}).to_csv(folder / "sheet.csv", index=False)
    return folder / "sheet.csv"


def mnes_epochs(raw, events=None, wanted=None, span=EPOCHS["epoch"]):
    if events is None:
        events, codes = mne.events_from_annotations(raw)
        wanted = {name: code for name, code in codes.items() if name.endswith(tuple(wanted or CUES))}
    return mne.Epochs(raw, events, wanted, *span, baseline=None, preload=True)


@pytest.mark.parametrize("name", ["a.edf", "a.bdf", "a_raw.fif", "a_raw.fif.gz", "a.vhdr", "a.set"])
def test_epochs_equal_mnes_in_every_format(tmp_path, name):
    path = saved(recording(), tmp_path / name)
    samples = read(path, Reading(**EPOCHS))
    assert_allclose(
        np.array(samples.samples).mT, mnes_epochs(mne.io.read_raw(path)).get_data(), rtol=0, atol=0
    )
    assert (samples.labels.tolist(), samples.channels, samples.sampling_rate) == (CUES, NAMES, RATE)
    assert set(survey(path, Reading(**EPOCHS)).files) == set(tmp_path.iterdir())


@pytest.mark.parametrize("date", [None, 1e9])
def test_a_recording_that_starts_late_keeps_its_events_in_place(tmp_path, date):
    raw = recording(first_samp=333).set_annotations(None).set_meas_date(date)
    raw.set_annotations(mne.Annotations([*ONSETS, 3.2], [0] * 8 + [0.1], [*CUES, "BAD_blink"]))
    samples = read(saved(raw, tmp_path / "a_raw.fif"), Reading(**EPOCHS))
    assert_allclose(np.array(samples.samples).mT, mnes_epochs(raw).get_data(), rtol=1e-6)
    assert len(samples.samples) == 7
    assert "(1): a_raw.fif" in samples.notes[-1]


@pytest.mark.parametrize("place", ["channel", "file of events", "BIDS table"])
def test_events_are_found_wherever_they_are_kept(tmp_path, place):
    raw = recording(first_samp=50, names=[*NAMES, "STI 014"], types=["eeg"] * 3 + ["stim"]).set_annotations(
        None
    )
    events = np.c_[(ONSETS * RATE).astype(int) + 50, [0] * 8, [1, 2] * 4]
    raw._data[-1] = 0
    if place == "channel":
        raw.add_events(events)
    elif place == "file of events":
        mne.write_events(tmp_path / "sub-1_task-a_eeg-eve.fif", events)
    else:
        table = pd.DataFrame({"onset": ONSETS, "duration": "n/a", "trial_type": events[:, 2]})
        table.to_csv(tmp_path / "sub-1_task-a_events.tsv", sep="\t", index=False)
    path = saved(raw, tmp_path / "sub-1_task-a_eeg.fif")
    samples = read(path, Reading(events={1: "left", 2: "right"}, epoch=EPOCHS["epoch"]))
    assert_allclose(np.array(samples.samples).mT, mnes_epochs(raw, events).get_data("eeg"), rtol=1e-6)
    assert samples.labels.tolist() == CUES
    assert any("STI 014" in note and path.name in note for note in samples.notes)


@pytest.mark.parametrize("name", ["a-epo.fif", "a.set"])
def test_a_file_of_epochs_needs_no_setting_and_can_be_cropped(tmp_path, name):
    epochs = mnes_epochs(recording())
    samples = read(saved(epochs, tmp_path / name), Reading())
    assert_allclose(np.array(samples.samples).mT, epochs.get_data(), rtol=1e-6)
    assert samples.labels.tolist() == CUES
    cropped = read(tmp_path / name, Reading(epoch=[0, 0.3]))
    assert_allclose(np.array(cropped.samples).mT, epochs.crop(0, 0.3).get_data(), rtol=1e-6)
    with pytest.raises(InputError, match=r"-0\.2 to 0\.5 s"):
        read(tmp_path / name, Reading(epoch=[0, 1]))


def test_a_bad_channel_is_never_used_in_silence(tmp_path):
    raws = [recording(seed) for seed in range(2)]
    raws[1].info["bads"] = ["Cz"]
    data = sheet(tmp_path, [saved(raw, tmp_path / f"{i}_raw.fif") for i, raw in enumerate(raws)])
    with pytest.raises(InputError, match=r"Cz.*1_raw.fif.*exclude_regions=\[Cz\]"):
        read_study(data, EPOCHS | {"flat_regions": "refuse"})
    assert any("Cz" in note and "bad" in note for note in read_study(data, EPOCHS).notes)
    assert read_study(data, EPOCHS | {"channels": ["C4", "C3"]}).channels == ["C4", "C3"]


def test_the_subjects_that_recordings_name_are_the_groups(tmp_path):
    raws = [recording(seed) for seed in range(3)]
    for raw, subject in zip(raws, "ppq", strict=True):
        raw.info["subject_info"] = {"his_id": subject}
    data = sheet(tmp_path, [saved(raw, tmp_path / f"{i}_raw.fif") for i, raw in enumerate(raws)])
    assert read_study(data, EPOCHS).groups.tolist() == ["p"] * 16 + ["q"] * 8


def test_the_windows_of_a_table_stay_with_their_recording(tmp_path):
    series = np.random.default_rng(0).normal(size=(4, 50, 3))
    files = [write_table(tmp_path / f"{i}.csv", values, NAMES) for i, values in enumerate(series)]
    data, windows = sheet(tmp_path, files, label=list("abab")), {"window": 2, "window_step": 1.5}
    with pytest.raises(InputError, match=r"reading\.sampling_rate"):
        read_study(data, windows)
    samples = read(data, Reading(**windows, sampling_rate=10))
    assert_allclose(samples.samples[:3], [series[0, start : start + 20] for start in (0, 15, 30)])
    assert samples.groups.tolist() == [file.name for file in files for _ in range(3)]


@pytest.mark.parametrize(
    ("settings", "columns", "message"),
    [
        ({}, {}, r"reading.events.*reading.epoch.*left \(4×\), right \(4×\)"),
        ({"events": ["left", "right"]}, {}, "reading.events.*reading.epoch"),
        (EPOCHS | {"events": ["left", "right", "feet"]}, {}, r"feet.*reading\.events"),
        (EPOCHS, {"label": ["a", "b"]}, "reading.label_column.*reading.events"),
        (EPOCHS | {"epoch": [0, 30]}, {}, r"0_raw\.fif.*reading\.epoch"),
    ],
)
def test_what_is_left_open_is_refused_with_its_setting(tmp_path, settings, columns, message):
    files = [saved(recording(i), tmp_path / f"{i}_raw.fif") for i in range(2)]
    with pytest.raises(InputError, match=message):
        read_study(sheet(tmp_path, files, **columns), settings)


@pytest.mark.parametrize("name", ["a.edf", "a_raw.fif", "a.set"])
@pytest.mark.parametrize("share", [0.01, 0.6])
def test_a_recording_that_is_cut_short_is_refused(tmp_path, name, share):
    path = saved(recording(), tmp_path / name)
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(InputError, match=name):
        read(path, Reading(**EPOCHS))


def test_the_limits_on_size_hold(tmp_path, monkeypatch):
    path = saved(recording(), tmp_path / "a.edf")
    with monkeypatch.context() as patch:
        patch.setattr(limits, "MOST_SAMPLES", 7)
        with pytest.raises(InputError, match=r"8 .* 3 × 3"):
            survey(path, Reading(**EPOCHS))
    monkeypatch.setattr(limits, "MOST_ARRAY_BYTES", 40_000)
    with pytest.raises(InputError, match=r"a\.edf.* 48 kB"):
        read(path, Reading(**EPOCHS))


@pytest.mark.slow
def test_memory_is_flat_in_the_number_of_recordings(tmp_path):
    files = [saved(recording(i, seconds=1000), tmp_path / f"{i}_raw.fif") for i in range(12)]
    peaks = []
    for count in 4, 4, 12:
        data = sheet(tmp_path, files[:count], label=list("ab" * (count // 2)))
        tracemalloc.start()
        assert len(read_study(data, {"window": 100}).X) == 10 * count
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.15 * peaks[1]


def test_a_missing_library_gives_its_command_and_the_checkout_installs_it(tmp_path, monkeypatch):
    monkeypatch.setitem(extras.MODULES, "eeg", ("not_yet_there",))
    with pytest.raises(InputError, match=r"a\.edf .*'eeg'.*pip install not_yet_there"):
        read(saved(recording(), tmp_path / "a.edf"), Reading(**EPOCHS))
    installer = tmp_path / "setup"
    installer.write_text(f'#!/bin/sh\n[ "$1" = eeg ] && touch "{tmp_path}/not_yet_there.py"\n')
    installer.chmod(0o755)
    monkeypatch.setenv(extras.INSTALLER, str(installer))
    monkeypatch.syspath_prepend(tmp_path)
    assert len(read(tmp_path / "a.edf", Reading(**EPOCHS)).samples) == 8


@pytest.fixture(scope="module")
def real(shared_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("real")
    with tarfile.open(shared_data / "recordings.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder / "recordings"


@pytest.mark.slow
def test_real_epochs_equal_mnes(real):
    for path in real.glob("edf/*.edf"):
        expected = mnes_epochs(mne.io.read_raw(path), wanted=["T1", "T2"], span=[0.5, 2.5]).get_data()
        assert np.array_equal(
            np.array(read(path, Reading(events=["T1", "T2"], epoch=[0.5, 2.5])).samples).mT, expected
        )
    for path in real.glob("ssvep/*_raw.fif"):
        events = mne.read_events(str(path).replace("_raw", "-eve"))
        expected = mnes_epochs(mne.io.read_raw(path), events, span=[2, 4]).get_data()
        assert np.array_equal(
            np.array(read(path, Reading(events=[1, 2, 3, 4], epoch=[2, 4])).samples).mT, expected
        )
        assert len(expected) == 32


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "shape", "first"),
    [
        ("openbci/v5.txt", (2000, 8), 61379.36),
        ("openbci/v6.txt", (2000, 8), 61379.36),
        ("muse/n170.csv", (6000, 5), 34.668),
        ("abide/Caltech_0051456_rois_aal.1D", (145, 116), 7014.17041015625),
    ],
)
def test_real_exports_give_their_channels_and_nothing_else(real, name, shape, first):
    (series,) = read(real / name, Reading(), labelled=False).samples
    assert (series.shape, series[0, 0]) == (shape, first)
