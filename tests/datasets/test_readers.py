from importlib import import_module

import numpy as np
import pytest
import tiny_copies as tiny
from numpy.testing import assert_allclose, assert_array_equal
from tiny_copies import COPIES, pack

from eigenmetric.datasets.catalog import DATASETS
from eigenmetric.datasets.sources import SOURCES
from eigenmetric.errors import InputError


def reader(name):
    module, function = DATASETS[name].reader.split(":")
    return getattr(import_module(f"eigenmetric.{module}"), function)


@pytest.fixture
def read(tmp_path):
    def read(name, changes=None):
        files = {path: data for path, data in (COPIES[name]() | (changes or {})).items() if data is not None}
        return reader(name)(pack(files, tmp_path / f"{name}.zip"))

    return read


def noted(samples, *words):
    return any(all(word in note for word in words) for note in samples.notes)


def test_every_set_is_shipped_or_has_a_source_and_checksums():
    assert SOURCES.keys() == COPIES.keys() == {name for name, entry in DATASETS.items() if not entry.shipped}
    for name in SOURCES:
        assert {len(bytes.fromhex(checksum)) for checksum in DATASETS[name].files().copies} == {32}


@pytest.mark.parametrize("name", [name for name, entry in DATASETS.items() if entry.shipped])
def test_shipped_sets_are_as_the_catalog_says(name):
    samples = reader(name)(None)
    assert (samples.kind, len(set(samples.ids))) == (DATASETS[name].kind, DATASETS[name].size.samples)


def test_the_scale_tips_to_the_larger_moment():
    samples = reader("balance")(None)
    labels = dict(zip(samples.ids, samples.labels, strict=True))
    assert [labels["2315"], labels["2214"], labels["1112"]] == ["left", "balanced", "right"]


@pytest.mark.parametrize("name", COPIES)
@pytest.mark.parametrize("form", [".tar.xz", ".tar.gz", ".zip"])
def test_the_packing_and_the_order_of_files_change_nothing(name, form, tmp_path):
    files = COPIES[name]()
    plain = reader(name)(pack(files, tmp_path / "Zoë's data" / name))
    nested = {f"./top/{path}": files[path] for path in reversed(files)}
    twins = {f"__MACOSX/{path}": b"resource fork" for path in files}
    packed = reader(name)(pack(nested | twins | {"README": b"text"}, tmp_path / f"{name}{form}"))
    assert plain.kind == DATASETS[name].kind and packed.notes == plain.notes
    assert noted(plain, "differs from the pinned")
    for field in ("samples", "ids", "labels", "groups", "thumbnails"):
        np.testing.assert_equal(getattr(packed, field), getattr(plain, field))


@pytest.mark.parametrize("name", COPIES)
def test_a_copy_without_data_is_refused(name, tmp_path):
    with pytest.raises(InputError, match="no file of this data set, such as"):
        reader(name)(pack({"README": b"text"}, tmp_path / name))
    with pytest.raises(InputError, match=name):
        reader(name)(pack(dict.fromkeys(COPIES[name](), b"<html>"), tmp_path / f"{name}.zip"))


def test_two_different_files_of_one_name_are_refused(read):
    with pytest.raises(InputError, match=r"two different files named D1\.gif"):
        read("brodatz", {"more/D1.gif": tiny.picture(5, "GIF")})


def test_brodatz_is_in_the_order_of_its_numbers(read):
    samples = read("brodatz")
    assert list(samples.labels) == ["D1", "D2", "D10"] and noted(samples, "Absent: 109 pictures (D3,")


def test_msr_takes_the_usual_list_unless_given_one(read):
    samples = read("msr_action3d")
    assert list(samples.groups) == ["1", "10", "1"] and list(samples.labels) == ["a01", "a01", "a02"]
    assert noted(samples, "not in the list", "a02_s03_e02")
    samples = read("msr_action3d", {"lists/544.txt": b"a02_s03_e02\r\na09_s01_e01\r\n"})
    assert list(samples.ids) == ["a02_s03_e02"] and noted(samples, "absent", "a09_s01_e01")


def test_msr_names_a_sequence_that_it_cannot_use(read):
    samples = read("msr_action3d", {"real3d/a01_s01_e01_skeleton3D.txt": b"0 0 0 0\n" * 100})
    assert len(samples.samples) == 2 and noted(samples, "Left out", "a01_s01_e01", "all zero")


def test_hdm05_takes_any_of_the_14_classes_and_no_other(read):
    samples = read("hdm05")
    assert list(samples.labels) == ["sitDownChair", "squat1Reps", "squat1Reps"]
    assert list(samples.groups) == ["bd", "bd", "bk"] and noted(samples, "Absent", "12 motions")
    assert noted(read("hdm05", {"asf/HDM_bk.asf": None}), "HDM_bk_squat1Reps_001 lacks its skeleton")


def test_osr_has_thumbnails_and_names_a_damaged_picture(read):
    samples = read("osr", {"images/coast_b2.jpg": tiny.osr()["images/coast_b2.jpg"][:700]})
    assert list(samples.labels) == ["coast", "street"] and samples.thumbnails.shape == (2, 64, 64, 3)
    assert noted(samples, "coast_b2.jpg", "truncated")


def test_pubfig_keeps_a_sample_whose_picture_is_absent(read):
    samples = read("pubfig", {"images/Ann_2.jpg": None, "osr/data.mat": b"another table"})
    assert list(samples.labels) == ["Ann", "Ann", "Bo"] and noted(samples, "Ann_2.jpg")
    assert [np.ptp(picture) > 0 for picture in samples.thumbnails] == [True, False, True]


def test_adhd_standardises_each_run_and_keeps_ids_as_text(read):
    samples = read("adhd200")
    assert list(samples.ids) == ["0010001", "0010002", "1018959"] and samples.split is None
    assert list(samples.labels) == ["ADHD", "control", "control"]
    assert list(samples.groups) == ["NYU", "NYU", "KKI"]
    runs = samples.samples[0].reshape(2, 8, 3)
    assert_allclose([runs.mean(axis=1) + 1, runs.std(axis=1)], 1)


def test_adhd_regions_are_matched_by_code(read):
    values, name = np.random.default_rng(0).normal(size=(8, 3)), tiny.run_name("KKI", "1018959")
    plain = read("adhd200", {name: tiny.time_courses(values)})
    mirrored = read("adhd200", {name: tiny.time_courses(values[:, ::-1], (2101, 2002, 2001))})
    assert_array_equal(mirrored.samples[2], plain.samples[2])
    for run in (tiny.time_courses(values[:, :2], (2001, 2101)), tiny.time_courses(values * [1, 0, 1])):
        samples = read("adhd200", {name: run})
        assert "1018959" not in samples.ids and noted(samples, "1018959", "region (2002)")


def test_adhd_lists_whoever_is_left_out(read):
    table = "Site NYU;;\r\n\r\nscandir id;Site;dx\r\n10001;5;1,0\r\n;;\r\n10002;5;pending\r\n10016;5;0\r\n"
    samples = read("adhd200", {"NYU/NYU_phenotypic.csv": table.encode("utf-8-sig")})
    assert list(samples.ids) == ["0010001", "1018959"] and samples.labels[0] == "ADHD"
    assert noted(samples, "without a diagnosis", "0010002") and noted(samples, "usable run", "0010016")


def test_the_adhd_test_release_gives_the_split(tmp_path):
    run = tiny.adhd200()[tiny.run_name("KKI", "1018959")]
    release = {tiny.run_name("KKI", "0020001"): run, tiny.run_name("Brown", "0026001"): run}
    release["KKI/KKI_TestRelease_phenotypic.csv"] = b"ScanDir ID,DX\n20001,withheld\n"
    pack(tiny.adhd200(), tmp_path / "ADHD200_AAL_TCs_filtfix.tar.gz")
    pack(release, tmp_path / "ADHD200_AAL_TCs_TestRelease.tar")
    assert reader("adhd200")(tmp_path).split is None
    (tmp_path / "allSubs_testSet_phenotypic_dx.csv").write_text(
        "Disclaimer,ID,DX\n,20001,1\n,26001,pending\n"
    )
    samples = reader("adhd200")(tmp_path)
    assert list(samples.ids[samples.split == "test"]) == ["0020001"] and sum(samples.split == "train") == 3
    assert noted(samples, "without a diagnosis", "0026001")
