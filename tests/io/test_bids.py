"""Folders of derivatives, sidecars, confounds and atlases of maps."""

import json
import runpy
import shutil
from pathlib import Path

import nibabel
import numpy as np
import pandas as pd
import pytest
from nilearn.interfaces.fmriprep import load_confounds_strategy
from nilearn.maskers import NiftiLabelsMasker, NiftiMapsMasker
from numpy.testing import assert_allclose
from sheets import read, write_image, write_sheet, write_table

from eigenmetric import read_study
from eigenmetric.errors import InputError
from eigenmetric.features.descriptor import Descriptor
from eigenmetric.io.file_data import SampleFile
from eigenmetric.io.fmri.atlas import read_atlas
from eigenmetric.io.fmri.scans import extract
from eigenmetric.io.inspection import inspect
from eigenmetric.io.settings import Reading
from eigenmetric.io.survey import survey

pytestmark = pytest.mark.filterwarnings("ignore")
SERIES = np.random.default_rng(0).normal(size=(4, 200, 3))


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bids")
    runpy.run_path(Path(__file__).parents[2] / "examples/bids/make_derivatives.py")["main"](folder)
    return folder


@pytest.fixture
def folder(made, tmp_path):
    return shutil.copytree(made, tmp_path / "study") / "derivatives/fmriprep"


def settings(folder, **more):
    return {"label_column": "diagnosis", "atlas": folder.parents[1] / "atlas_dseg.nii.gz", **more}


@pytest.mark.slow
@pytest.mark.parametrize("band", [{}, {"detrend": True, "low_pass": 0.2}])
@pytest.mark.parametrize("strategy", ["simple", "scrubbing"])
def test_the_series_of_a_folder_equal_nilearns(folder, strategy, band):
    reading = Reading(**settings(folder, confound_strategy=strategy, **band))
    samples = read(folder, reading)
    scan = str(next(folder.rglob(f"{samples.ids[3]}*_bold.nii.gz")))
    confounds, kept = load_confounds_strategy(scan, strategy)
    image = nibabel.load(scan)
    image = nibabel.Nifti1Image(image.get_fdata(), image.affine)
    masker = NiftiLabelsMasker(reading.atlas, standardize=None, t_r=2.0, **band)
    assert_allclose(
        samples.samples[3], masker.fit_transform(image, confounds=confounds, sample_mask=kept), atol=1e-6
    )
    assert samples.metadata["n_times"][3] == (120 if kept is None else len(kept))
    assert (len(samples.samples[3]) < 120) == (strategy == "scrubbing")


@pytest.mark.slow
def test_runs_subjects_sites_and_region_names_are_found(folder):
    study = read_study(folder, settings(folder, exclude_regions=["Frontal_R", 3]))
    assert study.channels == ["Frontal_L", "Parietal_R", "Temporal_L", "Temporal_R"]
    assert (len(study.X), study.groups[3], study.y[3], study.sites[-1]) == (48, "sub-02", "patient", "south")
    assert (study.sampling_rate, study.file_format.reading["confound_strategy"]) == (0.5, "simple")
    assert read_study(folder, settings(folder, channels="*_L")).channels == [
        "Frontal_L",
        "Parietal_L",
        "Temporal_L",
    ]
    names = {file.name for file in survey(folder, Reading(**settings(folder))).files}
    assert {
        "participants.tsv",
        "atlas_dseg.tsv",
        "sub-01_task-rest_run-1_desc-confounds_timeseries.tsv",
    } <= names
    assert sum(name.endswith(".json") for name in names) == 48
    assert "6 channels: Frontal_L" in inspect(folder, Reading(**settings(folder)), Descriptor())


@pytest.mark.slow
def test_the_same_run_in_two_spaces_is_not_counted_twice(folder):
    for scan in list(folder.rglob("*_bold.nii.gz")):
        shutil.copy(scan, str(scan).replace("MNI152NLin2009cAsym", "T1w"))
    with pytest.raises(InputError, match=r"reading\.entities\.space=MNI152NLin2009cAsym"):
        read_study(folder, settings(folder))
    with pytest.raises(InputError, match="space-T1w"):
        read_study(folder, settings(folder, entities={"space": "T1w"}))
    assert (
        len(read_study(folder, settings(folder, entities={"space": "MNI152NLin2009cAsym", "run": 1})).X) == 24
    )


@pytest.mark.slow
def test_participants_without_runs_and_runs_without_a_participant_are_listed(folder):
    listed = folder.parents[1] / "participants.tsv"
    listed.write_text(listed.read_text().replace("sub-10", "sub-99"))
    notes = " ".join(read_study(folder, settings(folder)).notes)
    assert ": 99." in notes and notes.count("sub-10_") == 2


def test_xcp_ds_series_lose_their_flagged_time_points_and_joined_runs(tmp_path):
    flags = np.arange(200) % 10 == 0
    for i, series in enumerate(SERIES):
        (func := tmp_path / f"sub-{i}/ses-a/func").mkdir(parents=True)
        for run in "_run-1", "":
            name = f"sub-{i}_ses-a_task-rest{run}"
            pd.DataFrame(series, columns=list("xyz")).to_csv(
                func / f"{name}_space-fsLR_seg-A_stat-mean_timeseries.tsv", sep="\t", index=False
            )
            write_table(func / f"{name}_outliers.tsv", flags.astype(int), ["framewise_displacement"])
    (tmp_path / "participants.tsv").write_text(
        "participant_id\tgroup\n" + "".join(f"sub-{i}\t{i % 2}\n" for i in range(4))
    )
    samples = read(tmp_path, Reading(label_column="group"))
    assert_allclose(samples.samples, SERIES[:, ~flags])
    assert (samples.ids[0], samples.sessions[0]) == ("sub-0", "a")


def scans(folder, seconds):
    files = [
        write_image(folder / f"{i}.nii", one.T[:, None, None], seconds=seconds)
        for i, one in enumerate(SERIES)
    ]
    return write_sheet(folder, files), write_image(folder / "atlas.nii", np.int16([1, 2, 3]).reshape(3, 1, 1))


def test_the_repetition_time_is_the_sidecars_and_never_a_default(tmp_path):
    sheet, atlas = scans(tmp_path, 1.0)
    with pytest.raises(InputError, match=r"reading\.repetition_time"):
        survey(sheet, Reading(atlas=atlas, low_pass=0.08))
    expected = read(sheet, Reading(atlas=atlas, low_pass=0.08, repetition_time=2))
    for i in range(4):
        (tmp_path / f"{i}.json").write_text(json.dumps({"RepetitionTime": 2}))
    assert_allclose(read(sheet, Reading(atlas=atlas, low_pass=0.08)).samples, expected.samples)


def with_confounds(folder, columns):
    random = np.random.default_rng(1)
    series = [write_table(folder / f"{i}.csv", one) for i, one in enumerate(SERIES)]
    for i in range(4):
        np.savetxt(
            folder / f"{i}.1D",
            random.normal(size=(200, len(columns))),
            delimiter="\t",
            header="Regressors:\n" + "\t".join(columns),
        )
    return write_sheet(folder, series, confounds=[f"{i}.1D" for i in range(4)])


def test_confounds_are_chosen_by_names_after_a_hash_and_outliers_may_be_absent(tmp_path):
    sheet = with_confounds(tmp_path, ["RotX", "RotY", "PC0"])
    cleaned = read(sheet, Reading(confound_columns=["Rot*", "motion_outlier*"])).samples[0]
    confounds = np.loadtxt(tmp_path / "0.1D")
    left = np.abs((confounds - confounds.mean(axis=0)).T @ cleaned).max(axis=1)
    assert (left < 1e-9).tolist() == [True, True, False]
    with pytest.raises(InputError, match=r"trans_\*"):
        read(sheet, Reading(confound_columns=["Rot*", "trans_*"]))


@pytest.mark.slow
def test_the_check_of_confounds_counts_what_the_filter_takes(tmp_path):
    sheet = with_confounds(tmp_path, [f"c{i}" for i in range(80)])
    assert len(read(sheet, Reading()).samples) == 4
    with pytest.raises(InputError, match=r"80 .* 200 .* 57"):
        read(sheet, Reading(high_pass=0.009, low_pass=0.08, repetition_time=2))


@pytest.mark.slow
def test_an_atlas_of_maps_equals_nilearns_on_another_grid(tmp_path):
    random = np.random.default_rng(0)
    atlas = write_image(tmp_path / "maps.nii", random.random((9, 8, 7, 3), np.float32))
    scan = write_image(tmp_path / "scan.nii", random.normal(size=(5, 5, 4, 30)), voxel=3.0, origin=(1, 0, 1))
    expected = NiftiMapsMasker(atlas, standardize=None).fit_transform(scan)
    assert_allclose(extract(SampleFile(scan), Reading(), read_atlas(atlas)).series, expected, atol=1e-5)


def test_a_trend_in_the_first_column_of_the_confounds_is_regressed_out(tmp_path):
    series = [
        write_table(tmp_path / f"{i}.csv", one + np.arange(200)[:, None]) for i, one in enumerate(SERIES)
    ]
    write_table(tmp_path / "c.csv", np.c_[np.arange(200), SERIES[0, ::-1, 0]], ["linear_trend", "csf"])
    assert (
        read(write_sheet(tmp_path, series, confounds=["c.csv"] * 4), Reading()).samples[0].var(axis=0).max()
        < 2
    )


@pytest.mark.slow
def test_windows_never_follow_the_default_strategy(folder):
    with pytest.raises(InputError, match=r"reading\.confound_columns"):
        read_study(folder, settings(folder, window=60))
