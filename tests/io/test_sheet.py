import contextlib
from unicodedata import normalize

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sheets import read
from synthetic import random_spd

from eigenmetric.errors import InputError
from eigenmetric.io.settings import Reading
from eigenmetric.io.survey import survey

X = random_spd(4, 3)
CLEAN = """id,path,label,group,split
0007,raw/l'été 0.npy,<b>,01,train
0008,raw/l'été 1.npy,=1+1,01,train
0009,raw/l'été 2.npy,<b>,02,test
0010,raw/l'été 3.npy,=1+1,02,test
"""
SAVED_AS = {
    "clean": CLEAN.encode(),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "semicolons in Windows-1252": CLEAN.replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
    "UTF-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "delimiter hint": f"sep=,\n{CLEAN}".encode(),
    "title": f"My study,,,,\n,,,,\n{CLEAN}".encode(),
    "empty rows": CLEAN.replace("\n", "\n,,,,\n\n").encode(),
    "letter case": CLEAN.replace("id,path,label", "ID,Path,LABEL").replace("train", "Train").encode(),
    "spaces": CLEAN.replace(",", " , ").encode(),
    "backslashes": CLEAN.replace("/", "\\").encode(),
    "decomposed accents": normalize("NFD", CLEAN).encode(),
    "ScanDir ID": CLEAN.replace("id,", "ScanDir ID,").encode(),
    "ScanDirID": CLEAN.replace("id,", "ScanDirID,").encode(),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sheet")
    (folder / "raw").mkdir()
    for i, matrix in enumerate([*X, *X]):
        np.save(folder / "raw" / f"l'été {i}.npy", matrix)
    return folder


def sheet(folder, content):
    (folder / "sheet.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / "sheet.csv"


def assert_as_clean(samples):
    np.testing.assert_array_equal(samples.samples, X)
    assert samples.ids.tolist() == ["0007", "0008", "0009", "0010"]
    assert samples.labels.tolist() == ["<b>", "=1+1"] * 2
    assert samples.groups.tolist() == ["01", "01", "02", "02"]
    assert samples.split.tolist() == ["train", "train", "test", "test"]


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_sheet_reads_the_same_however_it_was_saved(folder, way):
    assert_as_clean(read(sheet(folder, SAVED_AS[way]), Reading()))


def test_a_workbook_keeps_the_zeros_that_it_shows(folder):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    page = book.create_sheet()
    for row, line in enumerate(CLEAN.splitlines(), 1):
        page.append(line.split(","))
        page.cell(row, 3).data_type = "s"
        if row > 1:
            page.cell(row, 1, int(line[:4])).number_format = "0000"
    book.save(folder / "sheet.xlsx")
    assert_as_clean(read(folder / "sheet.xlsx", Reading()))


def test_whatever_is_left_out_is_counted_and_listed(folder):
    more = "0011,raw/l'été 4.npy,Pending,03,test\n0012,,<b>,03,test\n0013,gone.npy,<b>,03,test\n"
    samples = read(sheet(folder, CLEAN + more), Reading(missing_files="skip"))
    assert_as_clean(samples)
    assert [note.rpartition(": ")[2] for note in samples.notes[1:]] == [
        "0011.",
        "0012.",
        "gone.npy (line 8).",
    ]


@pytest.mark.parametrize("look", [survey, read])
def test_all_errors_are_listed_at_once(folder, look):
    more = "0011,gone.npy,<b>,03,test\n0012,raw/l'été 0.npy,<b>,,validation\n"
    with pytest.raises(InputError) as caught:
        look(sheet(folder, CLEAN + more), Reading())
    named = ["gone.npy (line 6)", "l'été 0.npy", "0012", "'validation'"]
    assert all(name in str(error) for name, error in zip(named, caught.value.errors, strict=True))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("path", "where"), "reading.path_pattern"),
        (CLEAN.replace("label", "diagnosis"), "reading.label_column=diagnosis"),
        (CLEAN.replace("group", "label"), "label"),
        (CLEAN.replace("=1+1", "<b>"), r"\(<b>\)"),
        (CLEAN.replace("02,", "0,2,"), "line 4, 5"),
        (CLEAN.replace("0008", "0007"), "0007"),
        (CLEAN.replace("test", "train"), '"test"'),
        (CLEAN.splitlines()[0], "sheet.csv"),
        (b"PK\x03\x04\x00\x00", "UTF-8"),
    ],
)
def test_an_error_is_named(folder, text, message):
    with pytest.raises(InputError, match=message):
        survey(sheet(folder, text), Reading())


PIECES = [*',,,;\t\n\n"#~/\\', "path", "label", "group", "split", "confounds", "a", "test", "raw/l'été 0.npy"]


@pytest.mark.slow
@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from(["", "path,label\n", CLEAN]),
    st.lists(st.sampled_from(PIECES), max_size=25).map("".join).map(str.encode) | st.binary(max_size=30),
    st.booleans(),
)
def test_any_sheet_gives_samples_or_our_error(folder, start, rest, labelled):
    path = sheet(folder, start.encode() + rest)
    with contextlib.suppress(InputError):
        samples = read(path, Reading(), labelled=labelled)
        assert len(samples.samples) == len(samples.ids) == len(samples.labels) > 0
    with contextlib.suppress(InputError):
        assert survey(path, Reading()).size.n > 1
