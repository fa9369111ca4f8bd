"""What reading does about flaws that would give a false finding."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from eigenmetric import Covariances, read_study
from eigenmetric.errors import InputError

RANDOM = np.random.default_rng(0)
SERIES = RANDOM.normal(size=(24, 100, 3))
X, Y = SERIES.mT @ SERIES, np.arange(24) // 2 % 2
PERSON, VISIT = np.divmod(np.arange(24), 2)


def stack(folder, reading=None, **arrays):
    np.savez(folder / "study.npz", **{"X": X, "y": Y} | arrays)
    return read_study(folder / "study.npz", reading)


def sheet(folder, series, reading=None, names=None, **columns):
    names = names or [f"{number}.npy" for number in range(len(series))]
    for name, one in zip(names, series, strict=True):
        (folder / name).parent.mkdir(exist_ok=True, parents=True)
        np.save(folder / name, one)
    pd.DataFrame({"path": names, "label": Y} | columns).to_csv(folder / "study.csv", index=False)
    return read_study(folder / "study.csv", reading)


def codes(names):
    return pd.factorize(names)[0].tolist()


@pytest.mark.parametrize(
    "forms",
    [
        ("P{:03}", "p{:03}"),
        ("{:03}", "{}.0"),
        ("sub-{:02}", "{}"),
        ("S {}", "s_{:02}"),
        ("sub-{}_ses-a", "sub-{}_ses-b"),
        ("P{}_pre", "P{}-post"),
        ("P{}V1", "P{}V2"),
    ],
)
def test_two_spellings_of_a_person_are_one_subject(tmp_path, forms):
    names = [forms[visit].format(person) for person, visit in zip(PERSON, VISIT, strict=True)]
    assert codes(stack(tmp_path, subjects=names).groups) == PERSON.tolist()
    assert stack(tmp_path, {"spelling": "exact"}, subjects=names).groups is None


@pytest.mark.parametrize("form", ["{0}_{1}", "scan{2}", "T{2}", "{2}", "site{1}-{0}"])
def test_different_people_stay_apart(tmp_path, form):
    names = [
        form.format(person, visit, row) for row, (person, visit) in enumerate(zip(PERSON, VISIT, strict=True))
    ]
    assert len(set(stack(tmp_path, subjects=names).subjects)) == 24


@pytest.mark.parametrize(
    "form", ["P{0}_run{1}.npy", "visit{1}/P{0}.npy", "{0:04}/rest_{1}.npy", "S{0}R0{1}.npy"]
)
def test_the_names_of_the_files_show_the_subjects(tmp_path, form):
    names = [form.format(person, visit) for person, visit in zip(PERSON, VISIT, strict=True)]
    assert codes(sheet(tmp_path, SERIES, names=names).groups) == PERSON.tolist()


@pytest.mark.parametrize("form", ["scan{0}.npy", "{1}/run{0}.npy", "{1}_{2}.npy"])
def test_but_numbers_that_only_count_the_files_do_not(tmp_path, form):
    labels = np.where(VISIT, "patient", "control")
    names = [form.format(row, label, row // 2) for row, label in enumerate(labels)]
    assert sheet(tmp_path, SERIES, names=names, label=labels).subjects is None


def test_labels_that_differ_in_spelling_are_refused_until_that_is_settled(tmp_path):
    y = ["control", "patient", "Control", "patient"] * 6
    with pytest.raises(InputError, match=r"reading\.spelling"):
        stack(tmp_path, y=y)
    assert [len(set(stack(tmp_path, {"spelling": one}, y=y).y)) for one in ("loose", "exact")] == [2, 3]
    assert len(set(stack(tmp_path, y=["CS+", "CS-", "CS"] * 8).y)) == 3


def test_so_is_a_label_that_may_mark_a_gap(tmp_path):
    for y in ["ba", "da", "na"], ["AD", "CN", "NA"]:
        with pytest.raises(InputError, match=r"out, set 'reading\.exclude_labels=.*pending"):
            stack(tmp_path, y=y * 8)
        assert len(stack(tmp_path, {"exclude_labels": []}, y=y * 8)) == 24
    assert len(stack(tmp_path, y=["patient", "control", "NA"] * 8)) == 16


def test_and_an_array_that_may_have_its_time_in_the_columns(tmp_path):
    with pytest.raises(InputError, match=r"reading\.time_axis"):
        stack(tmp_path, X=SERIES.mT)
    assert stack(tmp_path, {"time_axis": "columns"}, X=SERIES.mT).X.shape[1] == 3
    assert stack(tmp_path, X=SERIES.mT[..., :40], channels=np.arange(40).astype(str)).X.shape[1] == 40


NUMBERS = 987_000 + 4321 * np.arange(24)
DAYS = pd.Timestamp("2021-01-05") + pd.to_timedelta(9 * np.arange(24), "D")


@pytest.mark.parametrize(
    "cells",
    [
        [f"{one:,}" for one in NUMBERS],
        [f"{one:,}".replace(",", ".") for one in NUMBERS],
        [f"{one:,}".replace(",", "\u202f") + " mm³" for one in NUMBERS],
        [f"{one / 100:,.2f}".translate(str.maketrans(",.", ".,")) for one in NUMBERS],
        [f"${one:,}" for one in NUMBERS],
        [f"{year} year{'s' * (year != 1)}" for year in range(24)],
        [f"{year:03}Y" for year in range(24)],
        [f"{share}%" for share in range(24)],
        *(
            DAYS.strftime(form)
            for form in ("%Y-%m-%d", "%d.%m.%Y", "%m/%d/%y", "%d %b %Y", "%Y-%m-%dT08:30:00")
        ),
        [f"{hour}:30" for hour in range(24)],
    ],
    ids=lambda cells: cells[-1],
)
def test_a_measurement_is_read_however_it_is_dressed(tmp_path, cells):
    steps = np.diff(stack(tmp_path, size=np.array(cells, str)).metadata["size"])
    assert steps[0] > 0
    assert_allclose(steps, steps[0], rtol=1e-6)


@pytest.mark.parametrize(
    "cells",
    [
        [f"{day % 12 + 1:02}/{day // 12 + 1:02}/2021" for day in range(24)],
        [f"{one:,}" for one in range(990, 1014)],
        [f"{age} {'months' if age < 9 else 'years'}" for age in range(24)],
    ],
)
def test_one_that_can_be_read_in_two_ways_is_refused(tmp_path, cells):
    with pytest.raises(InputError, match="size"):
        stack(tmp_path, size=cells)


def test_codes_stay_text(tmp_path):
    for cells in [f"{row}{'AB'[row % 2]}" for row in range(24)], [f"room{row}" for row in range(24)]:
        assert stack(tmp_path, room=cells).metadata["room"].tolist() == cells


def test_lengths_that_go_with_the_label_are_cropped_before_the_series_are_cleaned(tmp_path):
    uneven = [one[: 60 if label else 100] for one, label in zip(SERIES, Y, strict=True)]
    study = sheet(tmp_path, uneven, {"detrend": True})
    assert_allclose(Covariances().fit_transform(study.series), study.X)
    assert set(sheet(tmp_path, uneven, {"crop": "none"}).metadata["n_times"]) == {60, 100}
    assert_allclose(study.X, sheet(tmp_path, SERIES[:, :60], {"detrend": True}).X)


def test_other_lengths_stay(tmp_path):
    assert set(
        sheet(tmp_path, [SERIES[row, : 60 + 40 * (row % 2)] for row in range(24)]).metadata["n_times"]
    ) == {60, 100}
    sites = np.where(np.arange(24) < 4, 1 - Y, Y)
    of_sites = [one[: 60 + 40 * site] for one, site in zip(SERIES, sites, strict=True)]
    assert set(sheet(tmp_path, of_sites, site=sites).metadata["n_times"]) == {60, 100}


def test_a_very_short_series_is_left_out_and_does_not_set_the_length(tmp_path):
    lengths = np.where(np.arange(24) == 2, 5, np.where(Y, 60, 100))
    study = sheet(tmp_path, [one[:length] for one, length in zip(SERIES, lengths, strict=True)])
    assert (
        "2.npy" not in study.ids
        and set(study.metadata["n_times"]) == {60}
        and "2.npy" in " ".join(study.notes)
    )


def test_scrubbed_scans_keep_their_span_and_tell_their_motion(tmp_path):
    for row, label in enumerate(Y):
        steps = np.where(label * (np.arange(100) % 5 == 2), 1.1, 0.1)
        pd.DataFrame({"framewise_displacement": steps, "one": 1}).to_csv(tmp_path / f"{row}.tsv", index=False)
    reading = {"scrub": 0.5, "confound_columns": "one"}
    study = sheet(tmp_path, SERIES, reading, confounds=[f"{row}.tsv" for row in range(24)])
    assert_allclose(
        study.metadata[["motion", "rejected", "n_times"]], np.c_[0.1 + 0.2 * Y, 0.2 * Y, 80 + 0 * Y]
    )
    assert_allclose(study.series[0][:, [0, -1]].T, SERIES[0, [0, -1]])


def test_bad_spans_are_cut_out_of_a_whole_recording_and_counted_among_windows(tmp_path):
    import mne

    for row, one in enumerate(SERIES[:4]):
        raw = mne.io.RawArray(one.T, mne.create_info(3, 10.0, "eeg"), verbose="error")
        marks = mne.Annotations([2, 6], [2, 3], ["BAD_blink", "boundary"])
        raw.set_annotations(marks).save(tmp_path / f"{row}_raw.fif", fmt="double", verbose="error")
    pd.DataFrame({"path": [f"{row}_raw.fif" for row in range(4)], "label": Y[:4]}).to_csv(tmp_path / "a.csv")
    stretches = np.split(np.delete(SERIES[:4], range(20, 40), axis=1), [40], axis=1)
    centred = np.hstack([one - one.mean(axis=1, keepdims=True) for one in stretches])
    assert_allclose(read_study(tmp_path / "a.csv").series.mT, centred)
    assert read_study(tmp_path / "a.csv", {"window": 1}).metadata["rejected"].min() >= 0.2


@pytest.mark.parametrize("networks", [{"motor": "C*", "visual": ["O1"]}, ["motor", "visual", "motor"]])
def test_networks_are_given_by_patterns_or_one_for_each_channel(tmp_path, networks):
    study = stack(tmp_path, {"networks": networks}, channels=["C3", "O1", "C4"])
    assert study.file_format.networks == {"C3": "motor", "C4": "motor", "O1": "visual"}
    for wrong in {"motor": "F*"}, {"motor": "C*", "left": "C3"}, ["motor"]:
        with pytest.raises(InputError, match=r"reading\.networks"):
            stack(tmp_path, {"networks": wrong}, channels=["C3", "O1", "C4"])


def test_the_names_of_a_subjects_files_tell_their_order(tmp_path):
    names = [f"sub-{person}_run-{10 - 8 * visit}.npy" for person, visit in zip(PERSON, VISIT, strict=True)]
    assert (
        sheet(tmp_path, SERIES, names=names, label=VISIT).metadata["order"].tolist() == (2 - VISIT).tolist()
    )


@pytest.mark.parametrize(("minutes", "order"), [(20, [2, 1, 2, 1]), (0, [])])
def test_so_do_their_dates_unless_they_seem_to_overlap(tmp_path, minutes, order):
    import mne

    for row in range(4):
        raw = mne.io.RawArray(SERIES[row].T, mne.create_info(3, 10.0, "eeg"), verbose="error")
        raw.set_meas_date(10**9 + row - 60 * minutes * (row % 2)).save(
            tmp_path / f"{row}_raw.fif", verbose="error"
        )
    columns = {"path": [f"{row}_raw.fif" for row in range(4)], "label": VISIT[:4], "subject": PERSON[:4]}
    pd.DataFrame(columns).to_csv(tmp_path / "a.csv")
    assert list(read_study(tmp_path / "a.csv").metadata.get("order", [])) == order
