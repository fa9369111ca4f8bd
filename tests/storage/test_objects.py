import io
import json
import pickle
import subprocess
import sys
import tracemalloc
import zipfile
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up_studies import study_of

import eigenmetric
from eigenmetric.errors import InputError
from eigenmetric.geometry.validation import as_spectra
from eigenmetric.model.methods import CLASSIFIERS, METHODS
from eigenmetric.storage.class_table import CLASSES
from eigenmetric.storage.objects import read_object, write_object

SAMPLES = study_of(
    "series", [np.ones((3, 2)), np.zeros((5, 2))], np.array(["007", "é"]), np.array(["a", "b"])
)
VALUES = [
    None,
    [True, 10**30, -0.5, float("inf"), "é\ud800"],
    {"type": "tuple", 3: (1, [2, ()]), (1, 2): {}},
    [np.float32(0.1), np.int64(3), np.bool_(True), np.str_("x"), np.str_(""), np.float64(2)],
    [np.array(3.0), np.empty((0, 4)), np.arange(3, dtype=np.uint8), np.array(["", ""]), np.ones(3, ">f4")],
    np.arange(24.0).reshape(2, 3, 4)[:, ::-1, ::2],
    np.asfortranarray(np.arange(6.0).reshape(2, 3)),
    np.arange(300_000.0).reshape(600, 500).T,
    np.array([["a", "bc"], ["é", None]], dtype=object),
    Path("a b/c"),
    SAMPLES,
    pd.DataFrame({"text": ["a", None, "007"], "kept": pd.Series(list("aba"), dtype=object), "n": [1, 2, 3]}),
    as_spectra(np.diag([3.0, 1.0])[None]),
]


def assert_same(a, b):
    assert type(a) is type(b)
    if isinstance(a, np.ndarray):
        assert (a.dtype, a.shape, np.isfortran(a)) == (b.dtype, b.shape, np.isfortran(b))
        assert np.array_equal(a, b)
    elif isinstance(a, list | tuple):
        for pair in zip(a, b, strict=True):
            assert_same(*pair)
    elif isinstance(a, dict):
        assert_same(list(a.items()), list(b.items()))
    elif hasattr(a, "__dataclass_fields__"):
        assert_same(*([getattr(one, name) for name in a.__dataclass_fields__] for one in (a, b)))
    elif isinstance(a, pd.DataFrame):
        pd.testing.assert_frame_equal(a, b)
    else:
        assert a == b


def write_manifest(path, value, version=2):
    text = json.dumps({"format_version": version, "kind": "thing", "value": value})
    np.savez(path, manifest=np.frombuffer(text.encode(), np.uint8), packed=np.zeros(64, np.uint8))
    return path


def instance(name, **settings):
    return {"type": "instance", "name": name, "settings": settings, "state": {}}


@pytest.mark.parametrize("value", VALUES, ids=range(len(VALUES)))
def test_values_come_back_with_their_types(tmp_path, value):
    write_object(tmp_path / "a.npz", "thing", value)
    assert_same(read_object(tmp_path / "a.npz", "thing"), value)


def test_small_arrays_share_a_member_that_numpy_opens_without_pickle(tmp_path):
    write_object(tmp_path / "a.npz", "thing", [np.full(3, i) for i in range(2000)])
    with np.load(tmp_path / "a.npz", allow_pickle=False) as file:
        assert [file[name].dtype for name in file] == [np.uint8, np.uint8]
    assert read_object(tmp_path / "a.npz", "thing")[1999].tolist() == [1999] * 3


def test_equal_values_give_equal_bytes(tmp_path):
    write_object(tmp_path / "a.npz", "thing", VALUES)
    write_object(tmp_path / "b.npz", "thing", read_object(tmp_path / "a.npz", "thing"))
    assert (tmp_path / "a.npz").read_bytes() == (tmp_path / "b.npz").read_bytes()


def test_arrays_are_not_copied_whole(tmp_path):
    value = [np.ones((100, 100)) for _ in range(250)]
    tracemalloc.start()
    write_object(tmp_path / "a.npz", "thing", value)
    writing = tracemalloc.get_traced_memory()[1]
    read_object(tmp_path / "a.npz", "thing")
    reading = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert writing < 4e6
    assert reading < 24e6


def test_a_refused_value_leaves_the_old_file(tmp_path):
    write_object(tmp_path / "a.npz", "thing", 1)
    with pytest.raises(InputError, match=r"builtins\.set"):
        write_object(tmp_path / "a.npz", "thing", [{1}])
    assert read_object(tmp_path / "a.npz", "thing") == 1
    assert len(list(tmp_path.iterdir())) == 1


def test_dataclasses_need_no_scikit_learn(tmp_path):
    write_object(tmp_path / "a.npz", "thing", SAMPLES)
    code = (
        "import sys; from eigenmetric.storage.objects import *; "
        "write_object(sys.argv[1], 'b', read_object(sys.argv[1], 'thing')); "
        "assert 'sklearn' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path / "a.npz"], check=True)


def test_a_field_that_the_file_lacks_takes_its_default(tmp_path):
    old = instance("FileFormat", reading={"type": "dict", "items": []})
    assert read_object(write_manifest(tmp_path / "a.npz", old), "thing").centres == {}


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (instance("Fraction") | {"module": "fractions"}, "Fraction"),
        (instance("InputError") | {"module": "eigenmetric.errors"}, "InputError"),
        (instance("main") | {"module": "eigenmetric.__main__"}, "main"),
        (instance("Study", colour=1), "colour"),
        ({"type": "packed", "dtype": "O", "shape": [1], "offset": 0, "order": "C"}, "damaged"),
        ({"type": "packed", "dtype": "f8", "shape": [10**12], "offset": 0, "order": "C"}, "damaged"),
    ],
)
def test_only_known_things_are_built(tmp_path, value, message):
    with pytest.raises(InputError, match=message):
        read_object(write_manifest(tmp_path / "a.npz", value), "thing")


def test_files_of_other_sorts_are_refused_by_cause(tmp_path):
    write_object(tmp_path / "other.npz", "other", 1)
    write_manifest(tmp_path / "newer.npz", 1, version=3)
    np.savez(tmp_path / "plain.npz", X=np.ones(2))
    np.savez(tmp_path / "objects.npz", manifest=np.array([{}]))
    (tmp_path / "pickle.npz").write_bytes(pickle.dumps([1]))
    (tmp_path / "cut.npz").write_bytes((tmp_path / "other.npz").read_bytes()[:-30])
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f8", "fortran_order": False, "shape": (10**12,)})
    with zipfile.ZipFile(tmp_path / "huge.npz", "w") as archive:
        archive.writestr("manifest.npy", header.getvalue())
    causes = {
        "other": "holds 'other'",
        "newer": "format version 3.*Upgrade",
        "plain": "no manifest",
        "objects": "pickle",
        "pickle": "is a pickle",
        "cut": "truncated",
        "huge": "8 TB",
        "absent": "No such file",
    }
    for name, cause in causes.items():
        with pytest.raises(InputError, match=f"{name}.npz.*{cause}"):
            read_object(tmp_path / f"{name}.npz", "thing")


@settings(derandomize=True, deadline=None, database=None, max_examples=150)
@given(st.lists(st.tuples(st.integers(0, 10**4), st.integers(0, 255)), min_size=1, max_size=4))
def test_a_damaged_file_gives_a_value_or_an_input_error(tmp_path_factory, edits):
    path = tmp_path_factory.getbasetemp() / "damaged.npz"
    write_object(path, "thing", np.arange(3))
    data = bytearray(path.read_bytes())
    for place, byte in edits:
        data[place % len(data)] = byte
    path.write_bytes(data)
    try:
        assert read_object(path, "thing").tolist() == [0, 1, 2]
    except InputError as error:
        assert "damaged.npz" in str(error)


def test_the_table_has_every_estimator_and_leads_to_each_class():
    stored = {resolve_name(place) for place in CLASSES.values()}
    public = {getattr(eigenmetric, name) for name in eigenmetric.__all__ if name[0].isupper()}
    paths = {one.path for one in CLASSIFIERS.values()} | {one.learner for one in METHODS.values()}
    assert public | {resolve_name(f"eigenmetric.{path}") for path in paths if path} <= stored


def test_a_random_state_goes_on_where_it_stood(tmp_path):
    random = np.random.RandomState(3)
    random.normal(size=5)
    write_object(tmp_path / "a.npz", "thing", random)
    assert read_object(tmp_path / "a.npz", "thing").normal(size=4).tolist() == random.normal(size=4).tolist()
