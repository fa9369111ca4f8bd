"""Matrices as their programs save them."""

import hdf5storage
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.io import savemat
from scipy.linalg import block_diag
from sheets import write_sheet, write_table

from eigenmetric import read_study
from eigenmetric.errors import InputError

SERIES = np.random.default_rng(0).normal(size=(6, 40, 5))
R, Y = np.array([np.corrcoef(series.T) for series in SERIES]), np.arange(6) % 2
OFF, NAMES = ~np.eye(5, dtype=bool), list("vwxyz")
Z = np.arctanh(R * OFF)


def stack(folder, X, **more):
    np.savez(folder / "study.npz", X=X, y=Y, **more)
    return folder / "study.npz"


def tables(folder, X, names=None):
    return write_sheet(
        folder, [write_table(folder / f"{i}.csv", matrix, names) for i, matrix in enumerate(X)]
    )


@pytest.mark.parametrize("save", [stack, tables])
@pytest.mark.parametrize(
    ("X", "scale"),
    [
        (R * OFF, "correlation"),
        (np.where(OFF, Z, np.nan), "fisher-z"),
        (np.where(OFF, R, np.nan), "correlation"),
    ],
)
def test_a_matrix_without_a_diagonal_is_refused_with_the_setting_that_reads_it(tmp_path, save, X, scale):
    with pytest.raises(InputError, match=r"reading\.connectome=") as caught:
        read_study(save(tmp_path, X))
    assert str(caught.value).count("reading.connectome") == 1 and "input=" not in str(caught.value)
    assert_allclose(read_study(save(tmp_path, X), {"connectome": scale}).X, R, atol=1e-12)


@pytest.mark.parametrize("save", [stack, tables])
def test_an_infinite_diagonal_tells_fishers_z(tmp_path, save):
    study = read_study(save(tmp_path, np.where(OFF, Z, np.inf)))
    assert_allclose(study.X, R, atol=1e-12)
    assert "Fisher's z" in study.notes[-1]


def test_a_ridge_still_serves_as_the_diagonal(tmp_path):
    assert_allclose(read_study(stack(tmp_path, R * OFF), descriptor={"ridge": 1}).X, R, atol=1e-12)


def test_half_a_matrix_is_mirrored_and_z_is_not_taken_for_correlations(tmp_path):
    assert_allclose(
        read_study(stack(tmp_path, np.triu(R, 1)), {"connectome": "correlation"}).X, R, atol=1e-12
    )
    with pytest.raises(InputError, match="connectome=fisher-z"):
        read_study(stack(tmp_path, 9 * Z), {"connectome": "correlation"})


@pytest.mark.parametrize(
    ("triangle", "places"),
    [
        ("upper", np.triu_indices(5, 1)),
        ("lower", np.tril_indices(5, -1)),
        ("upper-with-diagonal", np.triu_indices(5)),
        ("lower-with-diagonal", np.tril_indices(5)),
    ],
)
@pytest.mark.parametrize("form", ["arrays", "table", "files"])
def test_triangles_need_their_order(tmp_path, triangle, places, form):
    vectors = R[:, places[0], places[1]]
    data = tables(tmp_path, vectors[:, :, None]) if form == "files" else stack(tmp_path, vectors)
    if form == "table":
        data = tmp_path / "edges.csv"
        pd.DataFrame(vectors).add_prefix("E").assign(Class=Y, age=range(6)).to_csv(data, index_label="Id")
    if form != "files":
        with pytest.raises(InputError, match=r"reading\.triangle=upper"):
            read_study(data)
    assert_allclose(read_study(data, {"triangle": triangle}).X, R, atol=1e-12)


def test_flattened_bands_and_complex_matrices_need_no_setting(tmp_path):
    assert_allclose(read_study(stack(tmp_path, R.reshape(6, -1))).X, R)
    for axis in 1, 3:
        study = read_study(
            stack(tmp_path, np.stack([R, 2 * R], axis), channels=NAMES), {"exclude_regions": "v"}
        )
        assert_allclose(study.X[0], block_diag(R[0, 1:, 1:], 2 * R[0, 1:, 1:]))
        assert study.channels[4] == "w (band 2)"
    signals = SERIES[:, :20] + 1j * SERIES[:, 20:]
    C = signals.mT.conj() @ signals
    assert_allclose(read_study(stack(tmp_path, C)).X, np.block([[C.real, -C.imag], [C.imag, C.real]]))
    with pytest.raises(InputError, match="Hermitian"):
        read_study(stack(tmp_path, signals.mT @ signals))


def test_a_region_that_every_matrix_lacks_is_left_out(tmp_path):
    X = R.copy()
    X[:, 2] = X[:, :, 2] = np.nan
    files = [tmp_path / f"{i}.tsv" for i in range(6)]
    for file, matrix in zip(files, X, strict=True):
        pd.DataFrame(matrix, NAMES, NAMES).to_csv(file, sep="\t", na_rep="n/a", index_label="Node")
    study = read_study(write_sheet(tmp_path, files))
    assert_allclose(study.X, np.delete(np.delete(R, 2, 1), 2, 2), atol=1e-12)
    assert study.channels == list("vwyz")


def test_afnis_blocks_give_the_correlations(tmp_path):
    def block(title, matrix):
        return f"# {title}\n" + "".join("\t".join(f"{value:12.4f}" for value in row) + "\n" for row in matrix)

    top = "# 5  # ROIs\n# 2  # matrices\n# WITH_ROI_LABELS\n" + " \t".join(NAMES) + "\n1\t2\t3\t4\t5\n"
    for i in range(6):
        (tmp_path / f"{i}.netcc").write_text(top + block("CC", R[i]) + block("FZ", Z[i]))
    study = read_study(write_sheet(tmp_path, sorted(tmp_path.iterdir())))
    assert_allclose(study.X, R, atol=1e-4)
    assert study.channels == NAMES


@pytest.mark.parametrize("digits", [2, 4])
def test_a_rounded_singular_matrix_is_called_singular_with_a_shrinkage_that_works(tmp_path, digits):
    data = tables(tmp_path, [np.corrcoef(series[:3].T).round(digits) for series in SERIES])
    with pytest.raises(InputError, match=r"are singular.*descriptor\.shrinkage=") as caught:
        read_study(data)
    share = float(str(caught.value).rpartition("=")[2].rstrip("."))
    assert "indefinite" not in str(caught.value)
    assert np.linalg.eigvalsh(read_study(data, descriptor={"shrinkage": share}).X).min() > 0


def save_hdf5(path, arrays):
    hdf5storage.savemat(str(path), arrays, format="7.3", store_python_metadata=False)


@pytest.mark.parametrize("save", [savemat, save_hdf5])
def test_matlab_files_give_their_one_array_with_its_names(tmp_path, save):
    names = np.array(NAMES, object)
    save(
        tmp_path / "all.mat",
        {"C": np.moveaxis(R, 0, -1), "y": np.array(list("ababab"), object), "names": names},
    )
    study = read_study(tmp_path / "all.mat")
    assert_allclose(study.X, R)
    assert (study.channels, study.y.tolist()) == (NAMES, list("ababab"))

    files = [tmp_path / f"{i}.mat" for i in range(6)]
    for file, series in zip(files, SERIES, strict=True):
        save(file, {"signals": series, "raw": 2 * series, "names": names, "fs": 250.0})
    with pytest.raises(InputError, match=r"reading\.variable="):
        read_study(write_sheet(tmp_path, files))
    study = read_study(write_sheet(tmp_path, files), {"variable": "signals"}, {"shrinkage": "none"})
    assert_allclose(study.X[1], np.cov(SERIES[1].T))
    assert study.channels == NAMES and study.sampling_rate == 250


def test_a_cell_array_of_matlab_7_3_holds_series(tmp_path):
    cells = np.empty(6, object)
    cells[:] = [series[: 20 + i] for i, series in enumerate(SERIES)]
    save_hdf5(tmp_path / "a.mat", {"X": cells, "y": Y.astype(float)})
    assert_allclose(read_study(tmp_path / "a.mat", descriptor={"shrinkage": "none"}).X[5], np.cov(cells[5].T))


def test_series_in_bands_are_not_taken_for_skeletons(tmp_path):
    X = np.random.default_rng(0).normal(size=(6, 4, 40, 3))
    with pytest.raises(InputError, match=r"reading\.axes=\[channel,time,band\]"):
        read_study(stack(tmp_path, X))
    study = read_study(stack(tmp_path, X), {"axes": ["channel", "time", "band"]}, {"shrinkage": "none"})
    assert_allclose(study.X[0], block_diag(*(np.cov(X[0, :, :, band]) for band in range(3))))
