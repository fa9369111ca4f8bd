"""Recordings as devices write them. Each holds the same made-up session."""

import edfio
import numpy as np
import pandas as pd
import pybv
import pytest
from signals import (
    CUES,
    EPOCHS,
    EXACT,
    NAMES,
    ONSETS,
    RATE,
    assert_right,
    edf,
    gdf,
    patched,
    raw_of,
    session,
    xdf,
)

from eigenmetric import read_study
from eigenmetric.errors import InputError

CODES = {"events": {1: "left", 2: "right"}, "epoch": EPOCHS["epoch"]}
MARKER = np.zeros(28 * RATE)
MARKER[ONSETS * RATE] = [1, 2] * 4


@pytest.mark.parametrize(
    ("unit", "size"),
    [("uV", 1), ("uv", 1), ("UV", 1), ("microV", 1), ("", 1), ("nV", 1e3), ("mv", 1e-3), ("V", 1e-6)],
)
def test_any_spelling_of_a_unit_gives_volts(tmp_path, unit, size):
    assert_right(read_study(edf(tmp_path / "a.edf", size * session(), unit=unit), EPOCHS, EXACT))


def test_what_a_headset_writes_beside_its_signals_is_no_channel_and_its_marker_gives_the_events(tmp_path):
    noise = session(1)[0]
    others = [
        ("COUNTER", "uV", np.arange(2800.0) % 129),
        ("GYROX", "uV", noise),
        ("CQ_C3", "uV", noise),
        ("Erg1", "Ohm", noise),
        ("MARKER", "uV", MARKER),
    ]
    further = [
        edfio.EdfSignal(values, RATE, label=name, physical_dimension=unit) for name, unit, values in others
    ]
    assert_right(read_study(edf(tmp_path / "a.edf", session(), notes=[], further=further), CODES, EXACT))


def test_a_slow_channel_is_noted(tmp_path):
    slow = edfio.EdfSignal(np.arange(28.0) % 5, 1, label="EMG chin", physical_dimension="uV")
    assert any(
        "EMG chin was sampled at 1 Hz" in note
        for note in read_study(edf(tmp_path / "a.edf", session(), further=[slow]), EPOCHS).notes
    )


def test_an_unknown_length_and_a_note_in_latin_1_are_read(tmp_path):
    notes = [(0, None, "Augen_ge_ffnet"), *zip(ONSETS, [None] * 8, CUES, strict=True)]
    path = patched(edf(tmp_path / "a.edf", session(), notes=notes), b"ge_ff", "geöff".encode("latin-1"))
    study = read_study(patched(path, b"28      1       ", b"-1      1       "), EPOCHS, EXACT)
    assert_right(study)
    assert any("geöffnet" in note for note in study.notes)


def test_events_after_a_pause_of_an_edf_file_keep_their_signal(tmp_path):
    """The pause of 40 s follows second 10, and an event falls into it."""
    onsets = [*(ONSETS + 40 * (ONSETS > 10)), 30]
    path = edf(
        tmp_path / "a.edf", session(), notes=list(zip(onsets, [None] * 9, [*CUES, "left"], strict=True))
    )
    for second in range(10, 28):
        patched(path, f"+{second}\x14\x14".encode(), f"+{second + 40}\x14\x14".encode())
    study = read_study(patched(path, b"EDF+C", b"EDF+D"), EPOCHS, EXACT)
    assert_right(study)
    assert any("in a pause" in note for note in study.notes)
    assert len(read_study(path, EPOCHS | {"epoch": [0, 2.5]})) == 7


@pytest.mark.parametrize(("unit", "size"), [(b"uV", 1e-6), (b"mV", 1e-3)])
def test_gdf(tmp_path, unit, size):
    events = [*zip(ONSETS * RATE, [769, 770] * 4, strict=True), (2350, 32766)]
    study = read_study(
        gdf(tmp_path / "a.gdf", session(), unit, events),
        EPOCHS | {"events": {769: "left", 770: "right"}},
        EXACT,
    )
    assert_right(study, size, CUES[:-1])


def test_xdf_places_markers_by_its_clock_through_drift_jitter_and_a_pause(tmp_path):
    points = np.arange(28 * RATE)
    times = 5000 + 1.02 * points / RATE + 0.7 * (points >= 10 * RATE)
    jitter = 0.003 * np.random.default_rng(0).normal(size=len(times))
    path = xdf(
        tmp_path / "a.xdf", session(), times + jitter, list(zip(times[ONSETS * RATE], CUES, strict=True))
    )
    study = read_study(path, EPOCHS, EXACT)
    assert_right(study)
    assert study.metadata["onset"].tolist() == ONSETS.tolist() and study.channels == NAMES


def test_a_renamed_brainvision_file_is_refused_with_the_line_to_mend(tmp_path):
    pybv.write_brainvision(
        data=1e-6 * session(), sfreq=RATE, ch_names=NAMES, fname_base="old", folder_out=tmp_path
    )
    for file in list(tmp_path.iterdir()):
        file.rename(file.with_stem("new"))
    with pytest.raises(InputError, match=r"new\.eeg lies beside it.*DataFile="):
        read_study(tmp_path / "new.vhdr", CODES)


def table(path, columns, above="", header=True):
    path.write_text(above + pd.DataFrame(columns).to_csv(index=False, header=header))
    return path


SIGNALS = dict(zip(NAMES, session(), strict=True))


@pytest.mark.parametrize(("title", "clock"), [("time (s)", 1), ("X[s]", 1), ("time_ms", 1000)])
def test_a_clock_with_a_unit_gives_the_rate_and_the_pauses(tmp_path, title, clock):
    seconds = np.arange(2800) / RATE + 60 * (np.arange(2800) >= 2350)
    path = table(tmp_path / "a.csv", {title: clock * seconds, **SIGNALS, "Marker": MARKER})
    assert_right(read_study(path, CODES, EXACT), 1, CUES[:-1])


def test_the_exports_of_emotiv(tmp_path):
    quality, gaps = np.random.default_rng(0).integers(2, 5, 2800), np.where(MARKER, 1, np.nan)
    columns = {
        **SIGNALS,
        "MarkerIndex": gaps * np.cumsum(MARKER > 0),
        "MarkerValueInt": gaps * MARKER,
        "CQ.C3": quality,
    }
    assert_right(
        read_study(
            table(tmp_path / "a.csv", columns, "title:a, sampling rate:eeg_100;mot_64\n"), CODES, EXACT
        ),
        1,
    )
    first = "title:a, sampling:100, labels:C3 Cz C4 Pz GYROX MARKER, chan:6\n"
    older = table(tmp_path / "b.csv", {**SIGNALS, "a": session(1)[0], "b": MARKER}, first, header=False)
    assert_right(read_study(older, CODES, EXACT), 1)


def test_without_titles_a_number_is_that_of_the_column_in_the_file(tmp_path):
    columns = {
        "count": np.arange(2800) % 256,
        **SIGNALS,
        "other": session(1)[0],
        "date": 1.7e9 + np.arange(2800) / RATE,
        "marker": MARKER,
    }
    path = table(tmp_path / "a.csv", columns, header=False)
    for choice in (
        {"channels": [2, 3, 4, 5]},
        {"exclude_regions": [6]},
        {"exclude_regions": [5], "column_numbers": "channels"},
    ):
        assert_right(read_study(path, CODES | choice, EXACT), 1)


def test_feature_maps_give_the_covariance_of_their_channels_over_the_positions(tmp_path):
    maps = np.maximum(np.random.default_rng(0).normal(size=(6, 16, 7, 7)), 0)
    maps[0, 3] = 0
    np.savez(tmp_path / "a.npz", X=maps, y=[0, 1] * 3)
    expected = [np.cov(one.reshape(16, -1)) + 0.01 * np.eye(16) for one in maps]
    np.testing.assert_allclose(
        read_study(tmp_path / "a.npz", descriptor=EXACT | {"ridge": 0.01}).X, expected, atol=1e-12
    )
    np.savez(tmp_path / "b.npz", X=maps[:, :5, :6], y=[0, 1] * 3)
    assert read_study(tmp_path / "b.npz", {"kind": "feature-map"}).X.shape == (6, 5, 5)


@pytest.mark.parametrize("jitter", [0, 0.02])
@pytest.mark.parametrize("lost", [0.1, 0.2])
def test_samples_lost_from_a_stream_move_no_marker(tmp_path, jitter, lost):
    values, times = session(), 1000 + np.arange(28 * RATE) / RATE
    values[1, ONSETS * RATE + 50] = 300
    for second in 4, 7, 13:
        times[second * RATE :] += lost
    late = times + jitter * np.random.default_rng(0).random(len(times)) ** 4
    path = xdf(tmp_path / "a.xdf", values, late, list(zip(times[ONSETS * RATE], CUES, strict=True)))
    assert np.abs(read_study(path, EPOCHS).series[:, 1].argmax(axis=1) - 50).max() <= 1


def test_an_unused_channel_sets_neither_the_rate_nor_a_row(tmp_path):
    noise = np.random.default_rng(0).normal(size=28 * 500)
    further = [edfio.EdfSignal(noise, 500, label="ECG", physical_dimension="uV")]
    further += [
        edfio.EdfSignal(noise[::5], RATE, label=name, physical_dimension="uV")
        for name in ("LOC", "E1-M2", "Photic")
    ]
    study = read_study(edf(tmp_path / "a.edf", session(), further=further), EPOCHS, EXACT)
    assert_right(study)
    assert study.sampling_rate == RATE


def test_a_numeric_boundary_of_eeglab_is_a_seam(tmp_path):
    raw = raw_of(1e-6 * (session() + 5000 * (np.arange(28 * RATE) >= 1090)))
    raw.annotations.append(10.9, 0, "-99")
    raw.export(tmp_path / "a.set", verbose="error")
    assert_right(read_study(tmp_path / "a.set", EPOCHS | {"high_pass": 0.5}, EXACT))


@pytest.mark.parametrize(("start", "shift"), [(1.5, 1.5), (1.7e9, 1.7e9), (500, 0)])
def test_onsets_follow_the_clock_of_a_table_if_they_lie_within_it(tmp_path, start, shift):
    table = pd.DataFrame(session().T, columns=NAMES)
    table.insert(0, "time (s)", start + np.arange(28 * RATE) / RATE)
    table.to_csv(tmp_path / "a.csv", index=False)
    pd.DataFrame({"onset": ONSETS + shift, "trial_type": CUES}).to_csv(tmp_path / "a_events.csv", index=False)
    assert_right(read_study(tmp_path / "a.csv", EPOCHS, EXACT), unit=1)
