"""Events from each of their sources, and the sidecars of BIDS."""

import edfio
import mne
import numpy as np
import pandas as pd
import pytest
from signals import CUES, EPOCHS, EXACT, NAMES, ONSETS, RATE, assert_right, edf, fif, raw_of, session

from eigenmetric import read_study
from eigenmetric.errors import InputError
from eigenmetric.io.bids.inheritance import inherited
from eigenmetric.io.events.codes import events_of_codes

TABLE = pd.DataFrame({"onset": ONSETS + 0.001, "duration": 1.0, "trial_type": CUES})


@pytest.mark.parametrize(
    ("codes", "lengths", "expected"),
    [
        ([2, 3, 1, 3, 0], [5] * 5, [(0, "2"), (5, "3"), (10, "1"), (15, "3")]),
        ([0, 1, 3, 2, 0, 1, 0], [50, 1, 9, 1, 9, 1, 9], [(51, "3"), (70, "1")]),
        ([0, 1, 5, 1, 0], [50, 4, 4, 4, 9], [(50, "1"), (54, "5")]),
        ([8, 9, 8], [20, 1, 20], [(0, "8"), (20, "9"), (21, "8")]),
    ],
    ids=["steps down", "bits that switch apart", "a pulse on a pulse", "a pulse on a state"],
)
def test_the_events_of_a_trigger(codes, lengths, expected):
    assert [(one.start, one.name) for one in events_of_codes(np.repeat(codes, lengths))] == expected


@pytest.mark.parametrize("states", [[0, 1], ["open", "closed"]])
def test_a_column_of_states_gives_windows_within_each(tmp_path, states):
    columns = dict(zip(NAMES, session(), strict=True)) | {"eyes": np.repeat(states * 2, [500, 900, 700, 700])}
    pd.DataFrame(columns).to_csv(tmp_path / "a.csv", index=False)
    reading = {
        "sampling_rate": RATE,
        "event_column": "eyes",
        "events": dict(zip(states, "ab", strict=True)),
        "window": 3,
    }
    found = read_study(tmp_path / "a.csv", reading).metadata
    assert found["onset"].tolist() == [0, 5, 8, 11, 14, 17, 21, 24] and "".join(found["label"]) == "abbbaabb"


@pytest.mark.parametrize(
    "save",
    [
        lambda path: TABLE.rename(columns=str.title).to_csv(path, sep="\t", index=False, decimal=","),
        lambda path: TABLE.to_csv(path, sep=";", index=False, encoding="utf-16"),
        lambda path: path.write_text("My events,,\n\n" + TABLE.to_csv(index=False) + "n/a,n/a,missed\n"),
        lambda path: TABLE.to_excel(path.with_suffix(".xlsx"), index=False),
        lambda path: TABLE.assign(trial_type="stimulus", value=CUES).to_csv(path, sep="\t", index=False),
        lambda path: TABLE.rename(columns={"trial_type": "side"}).to_csv(path, sep="\t", index=False),
    ],
)
def test_a_table_of_events_is_read_however_it_was_saved(tmp_path, save):
    save(tmp_path / "a_events.tsv")
    assert_right(read_study(edf(tmp_path / "a.edf", session(), notes=[]), EPOCHS, EXACT))


def test_two_columns_that_hold_the_events_need_the_setting(tmp_path):
    TABLE.assign(trial_type="trial", answer=CUES[::-1], side=CUES).to_csv(
        tmp_path / "a_events.csv", index=False
    )
    path = edf(tmp_path / "a.edf", session(), notes=[])
    with pytest.raises(InputError, match=r"answer, side.*event_column"):
        read_study(path, EPOCHS)
    assert_right(read_study(path, EPOCHS | {"event_column": "side"}, EXACT))


def test_a_hypnogram_in_a_second_file_labels_the_windows_of_each_stage(tmp_path):
    stages = [(0, 6, "wake"), (6, 2, "deep"), (8, 99, "wake")]
    edfio.Edf([], annotations=[edfio.EdfAnnotation(*one) for one in stages]).write(tmp_path / "scores.edf")
    edf(tmp_path / "a.edf", session(), notes=[])
    (tmp_path / "sheet.csv").write_text("path,events_file\na.edf,scores.edf\n")
    for more in {}, {"epoch": [0, 19.99]}:
        found = read_study(tmp_path / "sheet.csv", {"events": ["wake", "deep"], "window": 2} | more).metadata
        assert found["onset"][found["label"] == "deep"].tolist() == [6]
        assert set(found["onset"][found["label"] == "wake"]) == set(range(0, 28, 2)) - {6}


def test_each_recording_can_have_its_own_map(tmp_path):
    for name in "run1", "run2":
        edf(tmp_path / f"{name}.edf", session())
    (tmp_path / "sheet.csv").write_text("path\nrun1.edf\nrun2.edf\n")
    maps = {"*1.edf": {"left": "hand", "right": "foot"}, "run2*": {"left": "foot"}}
    found = read_study(tmp_path / "sheet.csv", {"recording_events": maps, "epoch": [0, 1]})
    assert found.y.tolist() == ["hand", "foot"] * 4 + ["foot"] * 4
    with pytest.raises(InputError, match=r"run2\.edf fits no pattern"):
        read_study(
            tmp_path / "sheet.csv", {"recording_events": {"*1.edf": ["left", "right"]}, "epoch": [0, 1]}
        )


def test_a_sidecar_applies_from_any_level_with_any_subset_of_the_entities(tmp_path):
    path = tmp_path / "set/sub-1/ses-a/eeg/sub-1_ses-a_task-x_run-2_part-mag_eeg.edf"
    applying = [
        "sub-1/ses-a/eeg/sub-1_run-2_part-mag_",
        "sub-1/ses-a/eeg/sub-1_run-2_",
        "sub-1/sub-1_task-x_",
        "task-x_",
        "",
    ]
    others = ["sub-1/ses-a/eeg/sub-1_run-1_", "sub-1/sub-1_acq-b_", "task-y_", "sub-2_", "old_", "../task-x_"]
    path.parent.mkdir(parents=True)
    for start in applying + others:
        (tmp_path / f"set/{start}events.tsv").touch()
    assert inherited(path, "events.tsv") == [tmp_path / f"set/{start}events.tsv" for start in applying]


def test_a_folder_takes_events_channels_and_sessions_from_above(tmp_path):
    TABLE.to_csv(tmp_path / "task-x_events.tsv", sep="\t", index=False)
    (tmp_path / "task-x_channels.tsv").write_text("Name;Type;Status\nCZ;EEG;Bad\nPz;VEOG;good\n")
    for visit in "abcd":
        edf(tmp_path / f"sub-1/ses-{visit}/eeg/sub-1_ses-{visit}_task-x_eeg.edf", session(), notes=[])
    (tmp_path / "sub-1/sub-1_sessions.tsv").write_text(
        "session_id\tdrug\nses-a\ton\nses-b\toff\nses-c\ton\nses-d\toff\n"
    )
    study = read_study(tmp_path, EPOCHS | {"label_column": "drug"})
    assert study.channels == ["C3", "C4"] and study.y.tolist() == (["on"] * 8 + ["off"] * 8) * 2


def test_a_projector_does_not_spread_a_channel_that_the_sidecar_marks_as_bad(tmp_path):
    raw = raw_of(1e-6 * session() * [[1], [1e3], [1], [1]])
    raw.set_eeg_reference(projection=True, verbose="error")
    (tmp_path / "sub-1_channels.tsv").write_text("name\tstatus\nCz\tbad\n")
    with mne.use_log_level("error"):
        assert read_study(fif(tmp_path / "sub-1_task-x_eeg.fif", raw), EPOCHS).X.max() < 50e-6**2


def test_an_event_that_is_typed_in_another_way_is_not_passed_over(tmp_path):
    TABLE.assign(trial_type=["Left.", *CUES[1:]]).to_csv(tmp_path / "a_events.csv", index=False)
    path = edf(tmp_path / "a.edf", session(), notes=[])
    with pytest.raises(InputError, match=r"'Left\.'.*spelling=loose"):
        read_study(path, EPOCHS)
    assert_right(read_study(path, EPOCHS | {"spelling": "loose"}, EXACT))
