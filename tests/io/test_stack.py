import contextlib
import io
import pickle
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as numpy_st
from numpy.lib import format as npy_format
from scipy.io import savemat
from sheets import read
from synthetic import random_spd

from eigenmetric.errors import InputError
from eigenmetric.io.checks import DataSize
from eigenmetric.io.settings import Reading
from eigenmetric.io.survey import survey

X, Y = random_spd(6, 4), np.array(["cat", "zebra"] * 3)
SEEDED = settings(max_examples=100, derandomize=True, deadline=None, database=None)


def write(folder, suffix, **arrays):
    path = folder / f"data{suffix}"
    savemat(path, arrays) if suffix == ".mat" else np.savez(path, **arrays)
    return path


@pytest.mark.parametrize("suffix", [".npz", ".mat"])
@pytest.mark.parametrize("axis", [0, -1])
@pytest.mark.parametrize("d", [4, 6])
def test_samples_are_found_on_the_first_axis_or_the_last(tmp_path, suffix, axis, d):
    matrices = random_spd(6, d)
    path = write(tmp_path, suffix, X=np.moveaxis(matrices, 0, axis), y=Y, group=np.arange(6.0) // 2)
    samples = read(path, Reading())
    np.testing.assert_array_equal(samples.samples, matrices)
    assert samples.labels.tolist() == Y.tolist()
    assert samples.groups.tolist() == list("001122")
    assert samples.ids[0] == ("1" if suffix == ".mat" else "0")
    found = survey(path, Reading())
    assert (found.kind, found.files, found.size) == ("matrix", [path], DataSize(6, d, 48 * d * d))


def test_cell_arrays_hold_series_of_any_length(tmp_path):
    cells = np.empty((6, 1), object)
    cells[:, 0] = [np.random.default_rng(i).normal(size=(10 + i, 3)) for i in range(6)]
    samples = read(write(tmp_path, ".mat", X=cells, y=Y.astype(object)[:, None]), Reading())
    assert (samples.kind, samples.labels.tolist()) == ("series", Y.tolist())
    np.testing.assert_array_equal(samples.samples[5], cells[5, 0])


def test_epochs_may_have_a_column_for_each_time_point(tmp_path):
    epochs = np.random.default_rng(0).normal(size=(6, 3, 20))
    path = write(tmp_path, ".npz", X=epochs, y=Y)
    np.testing.assert_array_equal(read(path, Reading(time_axis="columns")).samples, epochs.mT)
    assert survey(path, Reading(time_axis="columns")).size.d == 3


def test_matrices_keep_the_precision_that_they_came_in(tmp_path):
    assert read(write(tmp_path, ".npz", X=X.astype("f4"), y=Y), Reading()).samples[0].dtype == np.float32


def test_a_sample_without_a_label_is_left_out_and_listed(tmp_path):
    samples = read(write(tmp_path, ".npz", X=X, y=[0, 1, np.nan, 1, 0, 1]), Reading())
    np.testing.assert_array_equal(samples.samples, np.delete(X, 2, axis=0))
    assert samples.notes[-1].endswith(": 2.")


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"covs": X, "more": X, "y": Y}, "covs, more, y.*reading.variable=covs"),
        ({"X": X}, "reading.label_column"),
        ({"X": X, "y": Y[:4], "groups": Y[:5]}, "(?s)y .*4 .*6.*groups .*5"),
        ({"X": X[:, 0], "y": Y}, r"shape \(n, d, d\)"),
        ({"X": X[:0], "y": Y[:0]}, ": X "),
        ({"X": X, "y": np.eye(6)}, r"y .*\(6, 6\)"),
        ({"X": X, "y": np.linspace(0, 1, 6)}, "reading.target=numbers"),
        ({"X": X, "y": Y.astype(object)}, "pickle"),
    ],
)
def test_an_error_shows_before_the_samples_are_loaded(tmp_path, arrays, message):
    with pytest.raises(InputError, match=message):
        survey(write(tmp_path, ".npz", **arrays), Reading())


def test_files_that_are_not_what_they_claim_are_refused(tmp_path):
    header, whole = io.BytesIO(), write(tmp_path, ".npz", X=X, y=Y).read_bytes()
    npy_format.write_array_header_1_0(header, {"descr": "<f8", "fortran_order": False, "shape": (10**4,) * 3})
    with zipfile.ZipFile(huge := io.BytesIO(), "w") as archive:
        archive.writestr("X.npy", header.getvalue())
    for name, content, message in [
        ("a.npz", huge.getvalue(), "claims .* 8 TB"),
        ("a.npz", whole[:500], "truncated"),
        ("a.npz", pickle.dumps({"X": X}), "pickle"),
        ("a.pkl", pickle.dumps({"X": X}), ".npz or .mat"),
        ("a.mat", b"<html>Please log in</html>", "MATLAB"),
        ("a.mat", b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM" + bytes(400), "'-v7'"),
    ]:
        (tmp_path / name).write_bytes(content)
        with pytest.raises(InputError, match=f"{name}.*{message}"):
            survey(tmp_path / name, Reading())


def test_past_the_limits_comes_a_refusal_with_the_memory_needed(tmp_path):
    path = write(tmp_path, ".npz", X=np.zeros((6, 2, 30_000), "i1"), y=Y)
    with pytest.raises(InputError, match=r"30,000 × 30,000.* 216 GB"):
        survey(path, Reading())


ANY_ARRAY = numpy_st.arrays(
    st.sampled_from(["f8", "f2", "i1", "u8", "?", "c8", "U2", "S2", "M8[s]"]).map(np.dtype),
    st.lists(st.sampled_from([4, 4, 3, 1, 0]), max_size=4).map(tuple),
)


@pytest.mark.slow
@SEEDED
@given(ANY_ARRAY, st.just(Y[:4]) | ANY_ARRAY, st.sampled_from(["auto", "matrix", "series", "skeleton"]))
def test_any_arrays_give_samples_or_our_error(tmp_path_factory, samples, labels, kind):
    path = write(tmp_path_factory.getbasetemp(), ".npz", X=samples, y=labels)
    for look in (survey, read, lambda *given: read(*given, labelled=False)):
        with contextlib.suppress(InputError):
            look(path, Reading(kind=kind))


@pytest.mark.slow
@SEEDED
@given(st.sampled_from([".npz", ".mat"]), st.integers(0, 1400))
def test_a_file_cut_anywhere_gives_all_the_samples_or_our_error(tmp_path_factory, suffix, length):
    path = write(tmp_path_factory.getbasetemp(), suffix, X=X, y=Y)
    path.write_bytes(path.read_bytes()[:length])
    with contextlib.suppress(InputError):
        np.testing.assert_array_equal(read(path, Reading()).samples, X)


@pytest.mark.parametrize("suffix", [".npz", ".mat"])
def test_repeated_ids_are_refused(tmp_path, suffix):
    with pytest.raises(InputError, match=r"7, 9.*groups"):
        survey(write(tmp_path, suffix, X=X, y=Y, id=[7, 7, 8, 9, 9, 10]), Reading())


def test_classes_within_one_group_are_noted_and_refused_if_all_are(tmp_path):
    with pytest.raises(InputError, match=r"reading.group_column=none"):
        survey(write(tmp_path, ".npz", X=X, y=Y, group=Y), Reading())
    some = read(write(tmp_path, ".npz", X=X, y=Y, group=list("abacad")), Reading())
    assert some.notes[-1].endswith(": cat.")
    split = read(write(tmp_path, ".npz", X=X, y=Y, group=Y, split=["train"] * 4 + ["test"] * 2), Reading())
    assert some.notes[-1].partition(":")[0] not in " ".join(split.notes)


@pytest.mark.parametrize(
    ("suffix", "y", "expected"),
    [
        (".npz", [-1, 10], [-1, 10]),
        (".mat", [2.0, np.nan, 10.0], [2, 10]),
        (".mat", np.array([2.0, 10.0], object), [2, 10]),
        (".npz", [False, True], [False, True]),
        (".npz", ["2", "10"], ["2", "10"]),
        (".mat", np.array(["2", "10"], object), ["2", "10"]),
        (".npz", [0.5, 1.0], ["0.5", "1"]),
    ],
)
def test_labels_get_back_the_type_that_they_came_in(tmp_path, suffix, y, expected):
    path = write(tmp_path, suffix, X=X, y=np.resize(y, 6))
    assert repr(read(path, Reading()).y[:2].tolist()) == repr(expected)
