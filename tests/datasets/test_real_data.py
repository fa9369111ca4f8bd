"""Check values, worked out apart from this package, on the real files."""

from pathlib import PurePosixPath

import pytest
from numpy.testing import assert_allclose

from eigenmetric.datasets import brodatz, msr_action3d
from eigenmetric.datasets.archives import members
from eigenmetric.datasets.locate import find
from eigenmetric.features.describe import describe
from eigenmetric.features.descriptor import Descriptor
from eigenmetric.io.skeletons.amc import read_motion
from eigenmetric.workflow.config.resolve import resolve

pytestmark = pytest.mark.slow


def located(name, folder):
    return find(name, folder) or pytest.skip(f"{folder} lacks {name}")


@pytest.mark.slow
def test_msr_is_verified_and_gives_the_known_kernel_matrix(shared_data):
    samples = msr_action3d.read(located("msr_action3d", shared_data))
    assert "equal the pinned public copy" in samples.notes[0]
    assert len(samples.ids) == 544 and sum(int(subject) % 2 for subject in samples.groups) == 284
    settings = Descriptor(features="motion", representation="kernel", shrinkage="none", ridge=1e-3)
    K = describe(samples, settings).samples[list(samples.ids).index("a01_s01_e01")]
    assert_allclose([K[0, 1], K[0, 60], K[2, 62]], [0.9580114471, 0.9899134646, 0.5282174493], atol=1e-9)


@pytest.mark.slow
def test_hdm05_gives_the_known_positions(shared_data):
    wanted = ("HDM_bd.asf", "HDM_bd_depositFloorR_001_120.amc")
    found = members(located("hdm05", shared_data), lambda name: name.endswith(wanted))
    files = {PurePosixPath(name).name: data for name, data in found}
    frame = read_motion(files[wanted[0]], files[wanted[1]], "cut")[0] * 0.45 / 2.54
    assert frame.shape == (31, 3)
    lfoot, head = [9.227837, 0.596398, -4.707151], [6.996676, 28.843821, -5.156691]
    assert_allclose(frame[[4, 16]], [lfoot, head], atol=1e-6)


@pytest.mark.slow
def test_the_first_brodatz_tile_has_the_known_variances(shared_data):
    samples = brodatz.read(located("brodatz", shared_data))
    assert samples.checksum in brodatz.FILES.copies
    first = samples.take([0])
    tiles = describe(first, resolve([]).representations["brodatz"]["default"]).samples
    assert len(tiles) == 64
    assert_allclose(tiles[0].diagonal()[[0, 1, 3, -1]], [1680.60, 533.33, 482.09, 15.86], atol=0.005)
