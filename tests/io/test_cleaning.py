"""Cleaning, on signals whose clean form is known."""

import mne
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from signals import CUES, EPOCHS, EXACT, NAMES, ONSETS, RATE, assert_right, fif, raw_of, session

from eigenmetric import MDM, AutoClassifier, pairwise_distances, read_study
from eigenmetric.errors import InputError

TIME = np.arange(28 * RATE) / RATE


def read(tmp_path, values, reading=None, descriptor=EXACT, **more):
    return read_study(
        fif(tmp_path / "a_raw.fif", raw_of(1e-6 * values, **more)), EPOCHS | (reading or {}), descriptor
    )


def sheet(tmp_path, raws):
    raws = raws * (4 // len(raws))
    paths = [fif(tmp_path / f"{i}_raw.fif", raw).name for i, raw in enumerate(raws)]
    pd.DataFrame({"path": paths, "label": list("abba")}).to_csv(tmp_path / "a.csv", index=False)
    return tmp_path / "a.csv"


@pytest.mark.parametrize("seam", ["EDGE boundary", "boundary", "New Segment/"])
@pytest.mark.parametrize(
    ("reading", "descriptor"),
    [({"high_pass": 0.5}, {}), ({"detrend": True, "resample": 200}, {}), ({}, {"bands": [[1, 48]]})],
)
def test_no_filter_crosses_a_seam(tmp_path, seam, reading, descriptor):
    raw = raw_of(1e-6 * (session() + 5000 * (TIME >= 10.9)))
    raw.annotations.append(10.9, 3 * (seam == "boundary"), seam)
    assert_right(read_study(fif(tmp_path / "a_raw.fif", raw), EPOCHS | reading, EXACT | descriptor))


def test_time_points_without_numbers_are_a_gap(tmp_path):
    values = np.where((TIME >= 23.5) & (TIME < 25), np.nan, session() + 900)
    assert_right(read(tmp_path, values, {"high_pass": 0.5}), cues=CUES[:-1])


def test_a_filter_bank_does_not_ring_at_the_ends_of_the_epochs(tmp_path):
    line = np.sin(2 * np.pi * 10.25 * TIME)
    study = read(tmp_path, 0.01 * session() + 20 * line, descriptor={"bands": [[9.5, 11], [13, 15]]})
    assert_allclose(study.X[:, 1, 1], 20e-6**2 / 2, rtol=0.05)
    assert study.X[:, 5, 5].max() < 1e-4 * 20e-6**2


def test_a_notch_takes_the_hum_and_leaves_the_rest(tmp_path):
    rhythm = 10 * np.sin(2 * np.pi * np.c_[[5, 9, 13, 21]] * TIME)
    study = read(
        tmp_path, rhythm + 300 * np.sin(2 * np.pi * 40 * TIME + 1), {"notch": 40, "epoch": [-2, -1.01]}, {}
    )
    assert_allclose(study.series[0], 1e-6 * rhythm[:, :100], atol=5e-7)


def test_resampling_keeps_the_times_of_the_events_and_folds_nothing_down(tmp_path):
    def slow(times):
        return 700 + 10 * np.sin(2 * np.pi * np.c_[[2, 3, 5, 7]] * times)

    study = read(tmp_path, slow(TIME) + 10 * np.sin(2 * np.pi * 37 * TIME), {"resample": 40}, {})
    assert study.sampling_rate == 40 and study.metadata["onset"].tolist() == ONSETS.tolist()
    assert_allclose(study.series[3], 1e-6 * slow(11 + np.arange(41) / 40), atol=1e-7)


def test_a_new_reference_removes_what_all_electrodes_share_and_spares_other_channels(tmp_path):
    values, common = np.vstack([session(), np.zeros(2800), session(1)[1]]), 100 * session(2)[1]
    more = {"names": [*NAMES, "M1", "arm"], "types": ["eeg"] * 5 + ["emg"]}
    noisy = values + np.c_[[1, 1, 1, 1, 1, 0]] * common
    assert_allclose(
        read(tmp_path, noisy, {"reference": "M1"}, **more).series[0],
        1e-6 * values[[0, 1, 2, 3, 5], 200:300],
        atol=1e-15,
    )
    averaged = read(tmp_path, noisy, {"reference": "average"}, {}, **more).series[0]
    assert_allclose(averaged[:5], 1e-6 * (values[:5] - values[:5].mean(axis=0))[:, 200:300], atol=1e-15)


def test_epochs_are_rejected_by_their_swing_and_a_limit_in_another_unit_is_refused(tmp_path):
    values = session()
    values[1, ONSETS[-1] * RATE + 5] = 900
    study = read(tmp_path, values, {"reject": {"eeg": "500e-6"}})
    assert_right(study, cues=CUES[:-1])
    assert study.metadata["rejected"].eq(1 / 8).all()
    for limit in 500, 1e-9:
        with pytest.raises(InputError, match="signal's unit"):
            read(tmp_path, values, {"reject": limit})


def scalp(names):
    """A field that varies linearly over the head, which splines recover; and a little noise."""
    info = mne.create_info(names, RATE, "eeg").set_montage("colin27_1005")
    field = np.array([one["loc"][:3] for one in info["chs"]]) @ session()[:3]
    return 1e-5 * field + 1e-8 * np.random.default_rng(0).normal(size=field.shape)


def test_a_channel_that_is_bad_in_one_run_is_interpolated_there(tmp_path):
    names = [
        "Fp1",
        "Fp2",
        "F7",
        "F3",
        "Fz",
        "F4",
        "F8",
        "T7",
        "C3",
        "Cz",
        "C4",
        "T8",
        "P7",
        "P3",
        "Pz",
        "P4",
        "P8",
        "O1",
        "O2",
    ]
    truth = scalp(names)
    raws = [raw_of(truth + run * 1e-7 * np.sin(TIME), names, cued=False) for run in range(4)]
    raws[0].apply_function(lambda one: 1e3 * one, "C3").info["bads"] = ["C3"]
    raws[2].apply_function(lambda one: 0 * one, "Pz")
    study = read_study(sheet(tmp_path, raws))
    assert study.channels == names and study.metadata["interpolated"].tolist() == [1 / 19, 0, 1 / 19, 0]
    assert np.abs(study.series - truth).max() < 0.15 * np.abs(truth).max()
    assert len(read_study(tmp_path / "a.csv", {"interpolate": False}).channels) == 17


def test_without_positions_it_is_left_out_of_all_runs(tmp_path):
    raws = [raw_of(session(run), list("abcd"), "emg", cued=False) for run in range(4)]
    raws[1].info["bads"] = ["b"]
    study = read_study(sheet(tmp_path, raws))
    assert study.channels == list("acd") and any("bad in some: b" in note for note in study.notes)
    raws[2].info["bads"] = ["c"]
    with pytest.raises(InputError, match=r"exclude_regions=\[b, c\]") as caught:
        read_study(sheet(tmp_path, raws))
    assert len(caught.value.errors) == 1


def test_channels_are_matched_by_their_electrode_but_not_across_references(tmp_path):
    spellings = [
        [f"EEG {name.upper()}-{end}" for name in NAMES[::step]] for end, step in (("REF", 1), ("LE", -1))
    ]
    path = sheet(
        tmp_path, [raw_of(session(run)[:: 1 - 2 * run], spellings[run], cued=False) for run in (0, 1)]
    )
    with pytest.raises(InputError, match=r"reference=average"):
        read_study(path)
    expected = session(1) - session(1).mean(axis=0)
    assert_allclose(read_study(path, {"reference": "average"}).series[1], expected)
    path = sheet(
        tmp_path,
        [raw_of(session(0), cued=False), raw_of(session(1), ["c3.", "CZ", "right", "Pz"], cued=False)],
    )
    assert_allclose(read_study(path, {"rename": {"right": "C4"}}).series[1], session(1))


def test_units_that_lie_far_apart_change_no_distance(tmp_path):
    series = np.random.default_rng(0).normal(size=(40, 100, 4)) @ (np.eye(4) + 0.5)
    series[::2, :, 3] *= 2
    for name, units in ("a", 1), ("b", [1e-5, 1e-5, 1e-13, 1e-13]):
        np.savez(tmp_path / f"{name}.npz", X=series * units, y=[0, 1] * 20)
    plain, mixed = (read_study(tmp_path / f"{name}.npz").X for name in "ab")
    assert_allclose(pairwise_distances(mixed), pairwise_distances(plain), atol=1e-7)


@pytest.mark.parametrize(("factor", "precision"), [(1e4, "f4"), (1e8, "f8")])
@pytest.mark.parametrize("estimator", [MDM, AutoClassifier])
def test_whether_a_matrix_is_definite_does_not_depend_on_its_units(factor, precision, estimator):
    series, y = np.random.default_rng(0).normal(size=(80, 4, 100)), np.arange(80) % 2
    series = (np.eye(4) + 0.3) @ series * np.c_[[1, factor, 1, factor]]
    series[y == 1, 0] *= 2
    X = (series @ series.mT).astype(precision)
    assert estimator().fit(X[:40], y[:40]).score(X[40:], y[40:]) > 0.95
    X[7] = X[7, [0, 1, 0, 3]][:, [0, 1, 0, 3]]
    with pytest.raises(ValueError, match=r"sample 7.*singular"):
        estimator().fit(X, y)


COMMON = 100 * np.random.default_rng(1).normal(size=28 * RATE)
CAP = ["C3", "Cz", "C4", "Pz", "F3", "F4", "O1", "O2"]


def cap(seed):
    return raw_of(1e-6 * (10 * np.random.default_rng(seed).normal(size=(8, 28 * RATE)) + COMMON), CAP)


@pytest.mark.parametrize("reference", ["average", ["O1", "O2"]])
def test_an_interpolated_channel_gets_the_new_reference(tmp_path, reference):
    raws = [cap(seed) for seed in range(4)]
    raws[1].info["bads"] = ["C3"]
    study = read_study(sheet(tmp_path, raws), {"reference": reference})
    assert np.sqrt(study.X[:, 0, 0]).max() < 25e-6


@pytest.mark.parametrize("names", [CAP, [f"E{number + 1}" for number in range(8)]])
def test_an_average_reference_takes_in_the_channels_that_are_not_kept(tmp_path, names):
    raw = cap(0).rename_channels(dict(zip(CAP, names, strict=True)))
    reading = EPOCHS | {"reference": "average", "channels": names[:2]}
    values = raw.get_data() - raw.get_data().mean(axis=0)
    assert_allclose(read_study(fif(tmp_path / "a_raw.fif", raw), reading).series[0], values[:2, 200:300])


def test_scrubbing_moves_no_power_into_another_band(tmp_path):
    time, moved = 2.0 * np.arange(400), np.arange(400) % 12 > 9
    waves = np.sin(2 * np.pi * time[:, None] * [0.06, 0.059, 0.03] + [0, 1, 2])
    for number in range(4):
        np.save(
            tmp_path / f"{number}.npy", waves + 0.01 * np.random.default_rng(number).normal(size=(400, 3))
        )
    table = pd.DataFrame({"trans_x": np.cos(time / 90), "framewise_displacement": 1.0 * moved})
    table.to_csv(tmp_path / "c.tsv", sep="\t", index=False)
    rows = {"path": [f"{number}.npy" for number in range(4)], "label": list("abab"), "confounds": "c.tsv"}
    pd.DataFrame(rows).to_csv(tmp_path / "a.csv", index=False)
    reading = {"repetition_time": 2, "scrub": 0.5, "confound_columns": ["trans_x"]}
    study = read_study(tmp_path / "a.csv", reading, {"bands": [[0.05, 0.068], [0.07, 0.1]]})
    assert_allclose(study.X[0].diagonal()[[0, 3]], [0.5, 0], atol=0.04)


def test_a_recording_that_loses_all_its_epochs_is_not_blamed_on_the_unit(tmp_path):
    with pytest.raises(InputError, match="No epoch is left"):
        read(tmp_path, session(), {"reject": 20e-6})
