import contextlib
import tarfile
import tracemalloc

import nibabel
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nilearn.maskers import NiftiLabelsMasker
from sheets import read, write_image, write_sheet, write_table

from eigenmetric.errors import InputError
from eigenmetric.io.file_data import SampleFile
from eigenmetric.io.fmri.atlas import read_atlas
from eigenmetric.io.fmri.scans import extract
from eigenmetric.io.series.series import cleaned_scan
from eigenmetric.io.settings import Reading
from eigenmetric.io.survey import survey
from eigenmetric.storage.objects import read_object, write_object

pytestmark = pytest.mark.filterwarnings(
    "ignore:After resampling", "ignore:From release", "ignore::FutureWarning"
)

CODES = np.array([9170, 2001, 2002], np.int16)
SLABS = np.broadcast_to(np.repeat(CODES, 4)[:, None, None], (12, 4, 4)).copy()
SIGNALS = np.random.default_rng(0).normal(size=(40, 3))
VOLUMES = np.broadcast_to(np.repeat(SIGNALS.T, 4, axis=0)[:, None, None], (12, 4, 4, 40)).copy()
BY_CODE = SIGNALS[:, [1, 2, 0]]


@pytest.fixture
def reading(tmp_path):
    return Reading(atlas=write_image(tmp_path / "atlas.nii.gz", SLABS))


def regions_of(path, reading, confounds=None):
    file = SampleFile(path, confounds)
    return cleaned_scan(extract(file, reading, read_atlas(reading.atlas)), file, reading)


def by_nilearn(scan, atlas, confounds=None, **cleaning):
    masker = NiftiLabelsMasker(atlas, resampling_target="data", standardize=None, **cleaning)
    series = masker.fit_transform(scan, confounds=confounds)
    codes = [str(int(code)) for place, code in masker.region_ids_.items() if place != "background"]
    return series, codes


@pytest.fixture(scope="module")
def brain(tmp_path_factory):
    """A 2 mm atlas of 64 blocks, and a mirrored 4 mm scan in which each block has its own signal."""
    folder, random = tmp_path_factory.mktemp("brain"), np.random.default_rng(1)
    codes = random.choice(np.arange(2001, 9171), 64, replace=False)
    blocks = np.kron(np.arange(1, 65).reshape(4, 4, 4), np.ones((6, 7, 6), int))
    inside = ((np.indices(blocks.shape).T / (np.array(blocks.shape) - 1) - 0.5) ** 2).sum(axis=-1).T < 0.4
    coarse = np.pad(blocks * inside, 2)
    fine = np.kron(np.append(0, codes)[coarse], np.ones((2, 2, 2))).astype(np.int16)
    signals = 100 + random.normal(size=(60, 64))
    volumes = np.vstack([np.zeros(60), signals.T])[coarse].astype(np.float32)
    affine = np.diag([-4.0, 4, 4, 1])
    affine[:3, 3] = [4 * (len(coarse) - 1) + 0.5, 0.5, 0.5]
    image = nibabel.Nifti1Image(volumes[::-1], affine)
    image.header["pixdim"][4] = 2
    image.to_filename(folder / "scan.nii")
    return folder / "scan.nii", write_image(folder / "atlas.nii", fine), signals[:, np.argsort(codes)]


@pytest.mark.slow
def test_known_signals_come_back_from_another_grid(brain):
    scan, atlas, signals = brain
    regions = regions_of(scan, Reading(atlas=atlas))
    np.testing.assert_allclose(regions.series, signals, rtol=1e-7)
    series, codes = by_nilearn(scan, atlas)
    np.testing.assert_allclose(regions.series, series, rtol=1e-6)
    assert regions.names == codes


@pytest.mark.slow
@pytest.mark.parametrize("band", [{}, {"high_pass": 0.01, "low_pass": 0.1}])
def test_cleaning_equals_nilearn(brain, tmp_path, band):
    scan, atlas, _ = brain
    motion = np.random.default_rng(2).normal(size=(60, 3))
    confounds = write_table(tmp_path / "c.csv", motion, ["trans_x", "trans_y", "csf"])
    reading = Reading(atlas=atlas, detrend=True, confound_columns="trans_*", **band)
    series, _ = by_nilearn(scan, atlas, motion[:, :2], detrend=True, t_r=2.0, **band)
    np.testing.assert_allclose(regions_of(scan, reading, confounds).series, series, atol=1e-4)


@pytest.mark.slow
def test_a_real_scan_equals_nilearn(shared_data, tmp_path):
    wanted = {"functional.nii", "aal_mask_pad.nii.gz"}
    with tarfile.open(shared_data / "adhd200.tar.xz", "r|xz") as archive:
        for member in archive:
            if (name := member.name.rpartition("/")[2]) in wanted:
                (tmp_path / name).write_bytes(archive.extractfile(member).read())
                wanted.remove(name)
            if not wanted:
                break
    scan, atlas = tmp_path / "functional.nii", tmp_path / "aal_mask_pad.nii.gz"
    regions = regions_of(scan, Reading(atlas=atlas))
    series, codes = by_nilearn(scan, atlas)
    kept = [i for i in range(116) if i not in regions.flat]
    assert [regions.names[i] for i in kept] == codes
    np.testing.assert_allclose(regions.series[:, kept], series, rtol=1e-6)


def test_compressed_and_plain_scans_give_the_same_storable_regions(tmp_path, reading):
    for suffix in (".nii", ".nii.gz"):
        regions = regions_of(write_image(tmp_path / f"s{suffix}", VOLUMES), reading)
        write_object(tmp_path / f"{suffix}.npz", "regions", regions)
    assert (tmp_path / ".nii.npz").read_bytes() == (tmp_path / ".nii.gz.npz").read_bytes()
    regions = read_object(tmp_path / ".nii.npz", "regions")
    assert regions.names == ["2001", "2002", "9170"]
    np.testing.assert_allclose(regions.series, BY_CODE)


@pytest.mark.slow
@pytest.mark.parametrize("suffix", [".nii", ".nii.gz"])
def test_memory_grows_with_neither_the_length_nor_the_number_of_scans(tmp_path, suffix):
    reading = Reading(atlas=write_image(tmp_path / "atlas.nii", SLABS))
    volumes = np.zeros((40, 40, 40, 200), np.int16)
    scan = write_image(tmp_path / f"s{suffix}", volumes)
    regions_of(scan, reading)
    tracemalloc.start()
    held = [regions_of(scan, reading) for _ in range(10)]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(held) == 10 and peak < volumes.nbytes / 2


def test_voxels_that_are_nan_are_left_out_and_noted(tmp_path, reading):
    volumes = VOLUMES.copy()
    volumes[0, 0, 0] = np.nan
    files = [write_image(tmp_path / f"{i}.nii", volumes if i == 1 else VOLUMES) for i in range(4)]
    samples = read(write_sheet(tmp_path, files), reading)
    np.testing.assert_allclose(samples.samples[1], BY_CODE)
    assert "NaN" in samples.notes[-1] and samples.notes[-1].endswith(": 1.nii.")


@pytest.mark.parametrize(
    ("volumes", "grid", "cause"),
    [
        (VOLUMES[:8], {}, "outside the scan"),
        (VOLUMES[:2], {"voxel": 20.0}, "lost in resampling"),
    ],
)
def test_a_region_that_one_scan_lacks_is_named_before_any_is_read(tmp_path, reading, volumes, grid, cause):
    files = [write_image(tmp_path / f"{i}.nii", VOLUMES) for i in range(4)]
    write_image(files[2], volumes, **grid)
    sheet = write_sheet(tmp_path, files, id=["01", "02", "03", "04"])
    for look in (survey, read):
        with pytest.raises(InputError, match=rf"Region 200\d is {cause} in 03"):
            look(sheet, reading)


def test_columns_do_not_shift_when_a_region_is_left_out(tmp_path, reading):
    files = [write_image(tmp_path / f"{i}.nii", VOLUMES[:8]) for i in range(4)]
    sheet = write_sheet(tmp_path, files)
    found = survey(sheet, reading)
    samples = read(sheet, reading)
    np.testing.assert_allclose(samples.samples[3], BY_CODE[:, ::2])
    assert samples.channels == ["2001", "9170"] and "2002" in " ".join(samples.notes)
    assert found.files == [sheet, *files, reading.atlas]


@pytest.mark.parametrize("look", [survey, read])
def test_the_errors_of_all_headers_and_confounds_are_listed(tmp_path, reading, look):
    files = [write_image(tmp_path / f"{i}.nii", VOLUMES) for i in range(6)]
    confounds = [write_table(tmp_path / f"{i}.csv", SIGNALS[: 39 if i == 4 else 40]) for i in range(6)]
    files[0].write_bytes(files[0].read_bytes()[:2000])
    write_image(files[1], VOLUMES[..., 0])
    write_image(files[2], VOLUMES, origin=(500, 0, 0))
    write_image(files[3], VOLUMES, seconds=2000)
    with pytest.raises(InputError) as caught:
        look(write_sheet(tmp_path, files, confounds=confounds), reading.model_copy(update={"low_pass": 0.1}))
    named = ["0.nii", "1.nii", "2.nii", "2000 s", "4.csv"]
    assert all(name in str(error) for name, error in zip(named, caught.value.errors, strict=True))


def test_an_atlas_must_be_given_and_hold_codes(tmp_path):
    sheet = write_sheet(tmp_path, [write_image(tmp_path / f"{i}.nii", VOLUMES) for i in range(4)])
    with pytest.raises(InputError, match=r"reading\.atlas"):
        survey(sheet, Reading())
    with pytest.raises(InputError, match=r"atlas\.nii"):
        survey(sheet, Reading(atlas=write_image(tmp_path / "atlas.nii", SLABS / 1e4)))


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@settings(max_examples=80, derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from([".nii", ".nii.gz"]),
    st.dictionaries(st.integers(0, 351), st.integers(0, 255), max_size=6),
)
def test_a_damaged_scan_gives_regions_or_our_error(tmp_path_factory, suffix, edits):
    folder = tmp_path_factory.getbasetemp()
    path = write_image(folder / f"damaged{suffix}", VOLUMES[..., :8])
    data = bytearray(path.read_bytes())
    for place, byte in edits.items():
        data[place % len(data)] = byte
    path.write_bytes(data)
    with contextlib.suppress(InputError):
        regions = regions_of(path, Reading(atlas=write_image(folder / "slabs.nii", SLABS)))
        assert np.isfinite(regions.series).all()
