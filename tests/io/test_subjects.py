"""Who is in a study: subjects, sessions, sites and labels, from a sheet as it comes."""

import numpy as np
import pandas as pd
import pytest
from sheets import write_sheet
from synthetic import random_spd

from eigenmetric import read_study
from eigenmetric.cli import main
from eigenmetric.errors import InputError

X, SUBJECTS = random_spd(8, 3), [f"s{i // 2}" for i in range(8)]


def files(folder, name="{i}.npy"):
    paths = [folder / name.format(i=i, subject=subject) for i, subject in enumerate(SUBJECTS)]
    for path, matrix in zip(paths, X, strict=True):
        np.save(path, matrix)
    return paths


@pytest.mark.parametrize("title", ["participant_id", "Subject", "subject ID", "SUB_ID"])
def test_a_column_of_subjects_is_the_group(tmp_path, title):
    study = read_study(write_sheet(tmp_path, files(tmp_path), **{title: SUBJECTS}))
    assert study.groups.tolist() == SUBJECTS
    assert read_study(tmp_path / "sheet.csv", {"group_column": "none"}).groups is None


def test_so_are_the_subjects_in_bids_names_and_in_an_array(tmp_path):
    sheet = write_sheet(tmp_path, files(tmp_path, "sub-{subject}_run-{i}.npy"))
    assert read_study(sheet).groups.tolist() == [f"sub-{subject}" for subject in SUBJECTS]
    np.savez(
        tmp_path / "a.npz", X=X, y=[0, 1] * 4, subjects=SUBJECTS, sessions=[1, 2] * 4, sites=list("nnnnssss")
    )
    study = read_study(tmp_path / "a.npz")
    assert (study.groups.tolist(), study.sessions[1], study.sites[-1], study.y[1]) == (SUBJECTS, "2", "s", 1)


@pytest.mark.parametrize("subjects", [list("abcdefgh"), ["only"] * 8])
def test_subjects_that_would_part_nothing_are_no_groups(tmp_path, subjects):
    assert read_study(write_sheet(tmp_path, files(tmp_path), subject=subjects)).groups is None


def test_a_table_of_participants_works_unedited(tmp_path):
    files(tmp_path, "{subject}_run{i}.npy")
    table = {
        "participant_id": ["s0", "s1", "s2", "s3"],
        "group": ["ill", "well"] * 2,
        "Scanner": list("nnss"),
    }
    pd.DataFrame(table).to_csv(tmp_path / "participants.tsv", sep="\t", index=False)
    with pytest.raises(InputError, match=r"path_pattern='\{participant_id\}_\*'.*label_column=group"):
        read_study(tmp_path / "participants.tsv")
    settings = {"path_pattern": "{participant_id}_*.npy", "label_column": "group", "site_column": "scanner"}
    study = read_study(tmp_path / "participants.tsv", settings)
    np.testing.assert_array_equal(study.X, X)
    assert (study.groups.tolist(), study.y[2], study.sites[-1]) == (SUBJECTS, "well", "s")
    with pytest.raises(InputError, match=r"grp.* 'group'"):
        read_study(tmp_path / "participants.tsv", settings | {"label_column": "grp"})


def test_a_pattern_gives_back_the_zeros_that_a_spreadsheet_took(tmp_path):
    files(tmp_path, "000{i}.npy")
    pd.DataFrame({"ScanDir ID": range(8), "DX": [0, 1] * 4}).to_csv(tmp_path / "p.csv", index=False)
    study = read_study(tmp_path / "p.csv", {"path_pattern": "{ScanDir ID:04}.npy", "label_column": "DX"})
    np.testing.assert_array_equal(study.X, X)


def test_rows_that_are_commented_out_are_listed(tmp_path):
    sheet = write_sheet(tmp_path, files(tmp_path))
    sheet.write_text(sheet.read_text().replace("7.npy", "# 7.npy"))
    assert "# 7.npy (line 9)" in " ".join(read_study(sheet).notes)


def test_labels_that_are_one_number_can_be_taken_as_one(tmp_path):
    sheet = write_sheet(tmp_path, files(tmp_path), label=["-1", "-1.0", "+1", "1"] * 2)
    assert set(read_study(sheet, {"spelling": "loose"}).y) == {"-1", "+1"}


def test_ages_are_taken_as_numbers_but_many_numbered_classes_are_not(tmp_path):
    many = random_spd(200, 2)
    np.savez(tmp_path / "a.npz", X=many, y=np.random.default_rng(0).uniform(8, 22, 200).round(1))
    assert read_study(tmp_path / "a.npz").y.dtype == float
    assert len(read_study(tmp_path / "a.npz", {"target": "classes"}).y) == 200
    np.savez(tmp_path / "a.npz", X=many, y=np.arange(200) % 50)
    assert "reading.target=numbers" in " ".join(read_study(tmp_path / "a.npz").notes)


def test_inspect_shows_what_a_run_would_read_and_writes_nothing(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_sheet(tmp_path, files(tmp_path), who=SUBJECTS, site=["\x1b[2Jnorth"] * 8, spare=range(8))
    before = set(tmp_path.iterdir())
    assert main(["inspect", "sheet.csv", "--set", "reading.group_column=who"]) == 0
    printed = capsys.readouterr().out
    for words in (
        "8 samples",
        "3 channels",
        "a (4), b (4)",
        "by group (4)",
        "by site (1)",
        ": spare",
    ):
        assert words in printed
    assert "\x1b" not in printed and set(tmp_path.iterdir()) == before


def test_a_mistyped_setting_is_named(tmp_path):
    with pytest.raises(InputError, match=r"labl_column.*'label_column'"):
        read_study(tmp_path, {"labl_column": "dx"})


def test_the_files_of_one_row_stay_together_whatever_its_title(tmp_path):
    files(tmp_path, "{subject}_run{i}.npy")
    pd.DataFrame({"RID": SUBJECTS[::2], "label": list("abab")}).to_csv(tmp_path / "p.csv", index=False)
    assert read_study(tmp_path / "p.csv", {"path_pattern": "{RID}_*.npy"}).groups.tolist() == SUBJECTS


def test_subjects_that_are_the_labels_are_no_groups(tmp_path):
    assert (
        read_study(write_sheet(tmp_path, files(tmp_path, "sub-{subject}_run-{i}.npy"), label=SUBJECTS)).groups
        is None
    )


def test_arrays_that_merely_have_a_usual_name_are_listed(tmp_path):
    np.savez(tmp_path / "a.npz", X=X, y=[0, 1] * 4, fs=np.ones(8), channels=np.eye(3), sites=np.eye(8))
    notes = " ".join(read_study(tmp_path / "a.npz").notes)
    assert all(f" {name} " in notes for name in ("fs", "channels", "sites"))
