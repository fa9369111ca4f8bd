"""The outputs of fMRIPrep, XCP-D and Workbench, made of independent regions plus a known nuisance."""

import nibabel
import numpy as np
import pandas as pd
import pytest
from nibabel import cifti2
from numpy.testing import assert_allclose
from sheets import write_image, write_sheet

from eigenmetric import read_study
from eigenmetric.errors import InputError

N = 150
RANDOM = np.random.default_rng(0)
CLEAN = RANDOM.normal(size=(4, N, 3))
MOTION = [
    f"{kind}_{axis}{end}"
    for kind in ("trans", "rot")
    for axis in "xyz"
    for end in ("", "_derivative1", "_power2", "_derivative1_power2")
]
CONFOUNDS = pd.DataFrame(
    RANDOM.normal(size=(N, 27)), columns=[*MOTION, "csf", "white_matter", "cosine00"]
).assign(framewise_displacement=0.1)
CORRELATION = {"representation": "correlation", "shrinkage": "none"}


def fmriprep(folder, nuisance, confounds=CONFOUNDS, entities="", space="_space-MNI152NLin6Asym"):
    write_image(folder / "atlas.nii", np.arange(1.0, 4)[:, None, None])
    (folder / "participants.tsv").write_text(
        "participant_id\tlabel\nsub-0\ta\nsub-1\tb\nsub-2\ta\nsub-3\tb\n"
    )
    scans = []
    for subject, series in enumerate(CLEAN):
        (place := folder / f"sub-{subject}/func").mkdir(parents=True)
        run = f"sub-{subject}_task-rest{entities}"
        scans.append(
            write_image(
                place / f"{run}{space}_desc-preproc_bold.nii", (500 + series.T + nuisance)[:, None, None]
            )
        )
        confounds.to_csv(place / f"{run}_desc-confounds_timeseries.tsv", sep="\t", index=False)
    return scans


def assert_clean(path, folder, **reading):
    X = read_study(path, {"atlas": folder / "atlas.nii"} | reading, CORRELATION).X
    assert np.abs(X - np.eye(3)).max() < 0.55


@pytest.mark.parametrize("entities", ["_part-mag", "_echo-1", "_run-1_echo-2_part-mag"])
def test_confounds_are_found_whatever_entities_the_run_has(tmp_path, entities):
    fmriprep(tmp_path, 9 * CONFOUNDS["csf"].to_numpy(), entities=entities)
    assert_clean(tmp_path, tmp_path)


def test_a_strategy_uses_the_table_that_the_sheet_names(tmp_path):
    scans = fmriprep(tmp_path, 9 * CONFOUNDS["csf"].to_numpy(), CONFOUNDS[::-1])
    CONFOUNDS.to_csv(tmp_path / "mine.csv", sep=";", decimal=",", index=False)
    pd.DataFrame({"path": scans, "label": ["a", "b"] * 2, "confounds": "mine.csv"}).to_csv(tmp_path / "a.csv")
    assert_clean(tmp_path / "a.csv", tmp_path, confound_strategy="simple")


@pytest.mark.parametrize("moved", [[40, N - 41], [0, 1, 70, N - 1]])
@pytest.mark.parametrize("more", [{"high_pass": 0.01, "low_pass": 0.1}, {"detrend": True}])
def test_scrubbed_spikes_leave_no_trace_under_a_filter_or_a_trend(tmp_path, moved, more):
    spikes = np.isin(np.arange(N), moved)
    fmriprep(
        tmp_path,
        80 * spikes + 5 * np.arange(N) * ("detrend" in more),
        CONFOUNDS.assign(framewise_displacement=2.0 * spikes),
    )
    assert_clean(tmp_path, tmp_path, confound_strategy="none", scrub=0.5, **more)


@pytest.mark.parametrize(
    "reading",
    [
        {"confound_strategy": "none"},
        {"confound_columns": ["csf"]},
        {"confound_strategy": "none", "window": 140, "high_pass": 0.01},
    ],
)
def test_volumes_that_are_not_steady_are_never_used(tmp_path, reading):
    flags = {f"non_steady_state_outlier0{i}": 1.0 * (np.arange(N) == i) for i in range(3)}
    fmriprep(tmp_path, 90 * (np.arange(N) < 3), CONFOUNDS.assign(**flags))
    assert_clean(tmp_path, tmp_path, **reading)


@pytest.mark.parametrize("space", ["", "_space-run", "_space-T1w"])
def test_a_scan_in_its_own_space_is_refused_in_a_folder_and_in_a_sheet(tmp_path, space):
    pd.DataFrame({"path": fmriprep(tmp_path, 0, space=space), "label": ["a", "b"] * 2}).to_csv(
        tmp_path / "a.csv"
    )
    for path in tmp_path, tmp_path / "a.csv":
        with pytest.raises(InputError, match="own space"):
            assert_clean(path, tmp_path)


def test_the_random_subsets_of_xcp_d_are_no_outliers(tmp_path):
    flags = pd.DataFrame(
        {"framewise_displacement": 1 * (np.arange(N) == 9), "exact_40": 1 * (np.arange(N) >= 40)}
    )
    for subject, series in enumerate(CLEAN):
        pd.DataFrame(series, columns=list("abc")).to_csv(
            tmp_path / f"sub-{subject}_seg-a_timeseries.tsv", sep="\t", index=False
        )
        flags.to_csv(tmp_path / f"sub-{subject}_outliers.tsv", sep="\t", index=False)
    study = read_study(write_sheet(tmp_path, sorted(tmp_path.glob("*timeseries.tsv"))))
    assert_allclose(study.series.mT, np.delete(CLEAN, 9, axis=1))


def cifti(path, values, *axes):
    nibabel.save(cifti2.Cifti2Image(values, axes), path)
    return path


def cortex(vertices, mesh=12):
    return cifti2.BrainModelAxis.from_surface(np.array(vertices), mesh, "CortexLeft")


def test_a_dense_series_is_averaged_by_vertex_though_the_atlas_lists_other_vertices(tmp_path):
    codes, present, time = np.repeat([0, 5, 7, 9], 3), [1, 3, 4, 6, 8, 9, 10], cifti2.SeriesAxis(0, 0.8, N)
    table = {code: (f"area {code}", (1, 1, 1, 1)) for code in (0, 5, 7, 9)}
    atlas = cifti(
        tmp_path / "a.dlabel.nii", 1.0 * codes[None], cifti2.LabelAxis(["map"], [table]), cortex(range(12))
    )
    dense = np.insert(CLEAN, 0, 99, axis=2)[:, :, np.array(present) // 3] + [0, 1, -1, 2, -2, 3, -3]
    scans = [cifti(tmp_path / f"{i}.dtseries.nii", one, time, cortex(present)) for i, one in enumerate(dense)]
    study = read_study(write_sheet(tmp_path, scans), {"atlas": atlas})
    assert_allclose(study.series.mT, CLEAN, atol=1e-12)
    assert (study.channels, study.sampling_rate) == (["area 5", "area 7", "area 9"], 1.25)
    cifti(scans[1], dense[1], time, cortex(present, mesh=20))
    with pytest.raises(InputError, match="same mesh"):
        read_study(write_sheet(tmp_path, scans), {"atlas": atlas})


def test_parcels_give_their_series_or_their_matrix(tmp_path):
    parcels = cifti2.ParcelsAxis.from_brain_models([(name, cortex([i])) for i, name in enumerate("abc")])
    r = np.array([np.corrcoef(one.T) for one in CLEAN])
    series = [
        cifti(tmp_path / f"{i}.ptseries.nii", one, cifti2.SeriesAxis(0, 2, N), parcels)
        for i, one in enumerate(CLEAN)
    ]
    z = [
        cifti(tmp_path / f"{i}.pconn.nii", np.arctanh(one.clip(max=0.999999)), parcels, parcels)
        for i, one in enumerate(r)
    ]
    for files in series, z:
        study = read_study(write_sheet(tmp_path, files), descriptor=CORRELATION)
        assert_allclose(study.X, r, atol=1e-9)
        assert study.channels == list("abc")


def test_a_capped_diagonal_shows_fishers_z_and_z_scores_are_refused(tmp_path):
    r = np.array([np.corrcoef(one.T + one[:, 0]) for one in CLEAN])
    z = np.arctanh(r * (1 - np.eye(3)))
    for name, X in (
        ("capped", z + 4 * np.eye(3)),
        ("scores", 12 * z + 15 * np.eye(3)),
        ("bands", np.stack([np.tril(r, -1)] * 2, axis=-1)),
    ):
        np.savez(tmp_path / name, X=X, y=[0, 1] * 2)
    assert_allclose(read_study(tmp_path / "capped.npz").X, r)
    assert_allclose(read_study(tmp_path / "capped.npz", {"connectome": "covariance"}).X, z + 4 * np.eye(3))
    assert_allclose(read_study(tmp_path / "bands.npz", {"connectome": "correlation"}).X[:, 3:, 3:], r)
    with pytest.raises(InputError, match="z scores"):
        read_study(tmp_path / "scores.npz")


def test_a_shrinkage_that_leaves_no_correlation_is_noted(tmp_path):
    np.savez(tmp_path / "a.npz", X=CLEAN.reshape(10, 60, 3), y=[0, 1] * 5)
    study = read_study(tmp_path / "a.npz", descriptor={"representation": "correlation"})
    n_emptied = sum(np.allclose(one, np.eye(3)) for one in study.X)
    assert n_emptied and any(f"all in {n_emptied} of 10" in note for note in study.notes)
