import re
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from scipy.io import savemat
from sheets import read, write_sheet, write_table
from synthetic import random_spd

from eigenmetric.errors import InputError
from eigenmetric.features.describe import describe
from eigenmetric.features.descriptor import Descriptor
from eigenmetric.geometry.validation import as_spectra
from eigenmetric.io.settings import Reading
from eigenmetric.io.survey import survey
from eigenmetric.notes import Note, grouped_notes

SERIES = np.random.default_rng(0).normal(size=(4, 40, 3))
NAMES = ["Fz", "Cz", "Pz"]
ASF = """:root
order TX TY TZ RX RY RZ
axis XYZ
position 0 0 0
orientation 0 0 0
:bonedata
begin
name arm
direction 1 0 0
length 1
axis 0 0 0 XYZ
dof rz
end
:hierarchy
begin
root arm
end
"""


def tables(folder, series=SERIES, names=NAMES):
    return [write_table(folder / f"{i}.csv", values, names) for i, values in enumerate(series)]


def test_matrices_come_from_tables_and_arrays_alike(tmp_path):
    X = random_spd(4, 3)
    files = [tmp_path / name for name in ("0.txt", "1.npy", "2.npz", "3.mat")]
    np.savetxt(files[0], X[0])
    np.save(files[1], X[1])
    np.savez(files[2], X[2])
    savemat(files[3], {"C": X[3]})
    sheet = write_sheet(tmp_path, files)
    np.testing.assert_allclose(read(sheet, Reading()).samples, X, rtol=1e-15)
    assert survey(sheet, Reading()).files == [sheet, *files]


def test_columns_are_matched_by_name(tmp_path):
    for items in (SERIES, random_spd(4, 3)):
        files = tables(tmp_path, items)
        write_table(files[2], items[2][::-1, ::-1] if len(items[2]) == 3 else items[2][:, ::-1], NAMES[::-1])
        np.testing.assert_allclose(read(write_sheet(tmp_path, files), Reading()).samples, items, rtol=1e-15)


def test_a_row_of_times_is_not_a_channel(tmp_path):
    files = tables(tmp_path, [np.vstack([np.arange(40) / 250, series.T]) for series in SERIES], None)
    samples = read(write_sheet(tmp_path, files), Reading(time_axis="columns"))
    np.testing.assert_array_equal(samples.samples, SERIES)


def test_the_notes_say_what_the_files_were_taken_for(tmp_path):
    sheet = write_sheet(tmp_path, tables(tmp_path))
    notes = read(sheet, Reading(detrend=True, low_pass=0.1, repetition_time=2)).notes
    assert [re.findall(r"\d[\d.]*", note) for note in notes] == [["4", "3", "40", "2"], ["0.1"]]


def test_the_errors_of_all_files_are_listed_at_once(tmp_path):
    files = tables(tmp_path, [*SERIES, *SERIES])
    files[1].write_text("")
    write_table(files[2], np.where(SERIES[2] > 1, np.nan, SERIES[2]), NAMES)
    write_table(files[3], SERIES[3], ["Fz", "Cz", "Oz"])
    write_table(files[4], SERIES[0] * [1, 0, 1], NAMES)
    write_table(files[5], random_spd(1, 3)[0], NAMES)
    Image.new("L", (8, 8)).save(tmp_path / "6.png")
    with pytest.raises(InputError) as caught:
        read(write_sheet(tmp_path, [*files, tmp_path / "6.png"]), Reading())
    *of_files, flat = caught.value.errors
    named = [str(files[1]), str(files[2]), "Sample 3.csv", str(files[5]), str(tmp_path / "6.png")]
    assert [error.source for error in of_files] == named
    assert "Cz" in str(flat) and "4.csv" in str(flat)
    assert all(str(error) in str(caught.value) for error in caught.value.errors)


def test_a_cause_that_several_files_share_is_told_once_whatever_their_names(tmp_path):
    files = tables(tmp_path)
    for name in ("it is. v2.csv", "who has it.csv", "c.csv"):
        (tmp_path / name).write_text("")
        files.append(tmp_path / name)
    with pytest.raises(InputError) as caught:
        read(write_sheet(tmp_path, files), Reading())
    assert [error.source for error in caught.value.errors] == list(map(str, files[4:]))
    assert str(caught.value).count(caught.value.errors[0].remedy or caught.value.errors[0].cause) == 1
    assert all(file.name in str(caught.value) for file in files[4:])


def test_notes_are_grouped_by_their_cause_and_keep_their_counts():
    lost, odd = "Lost", Note("Odd (1)")
    notes = [("a", [Note(lost, "3 of 9"), odd]), ("b", [Note(lost, "4 of 9")]), ("c", [Note("Odd (2)")])]
    assert grouped_notes(notes) == ["Lost: a (3 of 9), b (4 of 9).", "Odd (1): a.", "Odd (2): c."]


def test_a_flat_column_is_dropped_if_always_flat_and_else_refused(tmp_path):
    series = SERIES.copy()
    series[0, :, 1] = 7
    sheet = write_sheet(tmp_path, tables(tmp_path, series))
    with pytest.raises(InputError, match=r"Cz.*0.csv.*exclude_regions=\[Cz\]"):
        read(sheet, Reading())
    np.testing.assert_array_equal(read(sheet, Reading(exclude_regions="Cz")).samples, SERIES[:, :, ::2])
    tables(tmp_path, SERIES * [1, 0, 1])
    samples = read(sheet, Reading())
    np.testing.assert_array_equal(samples.samples, SERIES[:, :, ::2])
    assert samples.channels == ["Fz", "Pz"] and "Cz" in samples.notes[-1]
    with pytest.raises(InputError, match="Cz"):
        read(sheet, Reading(flat_regions="refuse"))


def test_square_tables_that_are_not_symmetric_need_their_kind_stated(tmp_path):
    sheet = write_sheet(tmp_path, tables(tmp_path, SERIES[:, :3]))
    with pytest.raises(InputError, match=r"reading\.kind=series"):
        read(sheet, Reading())
    assert read(sheet, Reading(kind="series")).kind == "series"


@pytest.mark.parametrize("representation", ["covariance", "correlation", "kernel", "inverse-covariance"])
def test_five_frames_of_twelve_channels_work_by_default(tmp_path, representation):
    sheet = write_sheet(tmp_path, tables(tmp_path, np.random.default_rng(0).normal(size=(4, 5, 12)), None))
    samples = describe(read(sheet, Reading()), Descriptor(representation=representation))
    assert as_spectra(samples.samples).shape == (4, 12, 12)


def test_pictures(tmp_path):
    pixels = np.random.default_rng(0).integers(0, 255, (4, 9, 8), np.uint8)
    for i, picture in enumerate(pixels):
        Image.fromarray(picture).save(tmp_path / f"{i}.PNG")
    sheet = write_sheet(tmp_path, sorted(tmp_path.iterdir()))
    np.testing.assert_array_equal(read(sheet, Reading()).samples, pixels)
    assert survey(sheet, Reading()).size.d == len(describe(read(sheet, Reading()), Descriptor()).samples[0])


def test_bad_frames_of_a_skeleton_file_are_left_out_and_named(tmp_path):
    frames = np.random.default_rng(0).random((8, 20, 4))
    frames[1], frames[3, 5, 0] = 0, 2.14748e09
    for i in range(4):
        np.savetxt(tmp_path / f"a0{i}_skeleton3D.txt", frames.reshape(-1, 4)[:-3])
    samples = read(write_sheet(tmp_path, sorted(tmp_path.iterdir())), Reading())
    np.testing.assert_array_equal(samples.samples[0], frames[[0, 2, 4, 5, 6], :, :3])
    assert sum("a00_skeleton3D.txt" in note for note in samples.notes) == 3


def test_bad_frames_of_a_skeleton_array_are_refused_and_named(tmp_path):
    X = np.random.default_rng(0).random((4, 8, 5, 3))
    X[2, 1] = 0
    np.savez(tmp_path / "a.npz", X=X, y=[0, 1, 0, 1])
    with pytest.raises(InputError, match=r"Sample 2 .*frame 2"):
        read(tmp_path / "a.npz", Reading())


def test_a_motion_with_mixed_line_ends_and_latin_1_finds_its_skeleton(tmp_path):
    files = [tmp_path / f"01_{i}.amc" for i in range(4)]
    for file in files:
        file.write_bytes(b"# M\xfcller\r\n1\rroot 0 0 0 0 0 0\narm 90\r\n")
    sheet = write_sheet(tmp_path, files)
    with pytest.raises(InputError, match=r"01_0\.amc.*ASF"):
        survey(sheet, Reading())
    for name in ("01.asf", "02.asf"):
        (tmp_path / name).write_text(ASF)
    np.testing.assert_allclose(read(sheet, Reading()).samples[0][0, 1], [0, 2.54, 0], atol=1e-12)
    assert tmp_path / "01.asf" in survey(sheet, Reading()).files


@pytest.mark.parametrize("setting", [{"detrend": True}, {"atlas": "atlas.nii"}, {"entities": {"task": "a"}}])
def test_a_setting_that_would_do_nothing_is_refused(tmp_path, setting):
    with pytest.raises(InputError, match=f"reading.{next(iter(setting))}"):
        survey(write_sheet(tmp_path, tables(tmp_path, random_spd(4, 3))), Reading(**setting))


@pytest.mark.slow
def test_a_survey_of_tables_imports_no_heavy_library(tmp_path):
    code = (
        "import sys; from eigenmetric.io.survey import *; survey(sys.argv[1], Reading()); "
        "assert not {'scipy', 'sklearn', 'mne', 'nilearn', 'nibabel', 'PIL'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, write_sheet(tmp_path, tables(tmp_path))], check=True)
