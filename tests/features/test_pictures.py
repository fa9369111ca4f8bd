import numpy as np
import pytest
from made_up_studies import study_of
from numpy.testing import assert_allclose
from scipy.signal import fftconvolve

from eigenmetric.datasets import textures
from eigenmetric.errors import InputError
from eigenmetric.features.describe import describe
from eigenmetric.features.descriptor import Descriptor
from eigenmetric.features.gabor import gabor_magnitudes
from eigenmetric.features.gist import gist


@pytest.fixture(scope="module")
def brick():
    return textures.read().samples[0].astype(float)


def pictures(items, labels=None):
    ids = np.array([f"p{i}" for i in range(len(items))])
    return study_of("picture", items, ids, ids if labels is None else np.array(labels))


def plain_gabor(picture, padding="symmetric"):
    planes, sigma = [], 2 * np.pi
    for k in np.pi / 2 / np.sqrt(2) ** np.arange(5):
        reach = int(6 * sigma / k)
        y, x = np.mgrid[-reach : reach + 1, -reach : reach + 1]
        envelope = k**2 / sigma**2 * np.exp(-(k**2) * (x**2 + y**2) / (2 * sigma**2))
        for angle in np.pi * np.arange(8) / 8:
            wave = np.exp(1j * k * (x * np.cos(angle) + y * np.sin(angle))) - np.exp(-(sigma**2) / 2)
            planes.append(abs(fftconvolve(np.pad(picture, reach, padding), envelope * wave, "valid")))
    return np.array(planes)


def plain_gist(picture):
    def filtered(values, gain):
        return np.fft.ifft2(np.fft.fft2(values) * gain)

    logs = np.pad(np.log1p(picture), 8, "symmetric")
    cycles = np.fft.fftfreq(len(logs), 1 / len(logs))
    low = 0.5 ** ((cycles[:, None] ** 2 + cycles**2) / 16)
    detail = logs - filtered(logs, low).real
    even = np.pad((detail / (0.2 + np.sqrt(abs(filtered(detail**2, low)))))[8:-8, 8:-8], 32, "symmetric")
    f = np.fft.fftfreq(len(even))
    frequency, means = f + 1j * f[:, None], []
    for scale, j in np.ndindex(4, 8):
        turn = np.angle(frequency * np.exp(1j * np.pi * j / 8))
        gain = np.exp(-3.5 * (abs(frequency) / (0.3 / 1.85**scale) - 1) ** 2 - 2 * np.pi * turn**2)
        gain[0, 0] = np.exp(-3.5 - 2 * np.pi * (np.pi * j / 8) ** 2)
        response = abs(filtered(even, gain))[32:-32, 32:-32]
        means.append(response.reshape(4, len(picture) // 4, 4, -1).mean(axis=(1, 3)))
    return np.ravel(means)


def test_gabor_covariances_equal_those_of_plain_convolutions(brick):
    picture = brick[:64, :96]
    planes = plain_gabor(picture)
    assert_allclose(gabor_magnitudes(picture), planes, atol=1e-6 * planes.max())
    result = describe(pictures([picture]), Descriptor(tile_size=32, shrinkage="none"))
    assert list(result.ids) == [f"p0/r{row}c{column}" for row in range(2) for column in range(3)]
    y, x = np.mgrid[:32, :32]
    expected = np.cov(np.array([picture[32:, 64:], x, y, *planes[:, 32:, 64:]]).reshape(43, -1))
    scale = np.sqrt(np.outer(np.diag(expected), np.diag(expected)))
    assert_allclose(result.samples[5] / scale, expected / scale, atol=1e-4)


def test_a_tile_that_is_cropped_first_is_filtered_alone_and_padded_with_zeros(brick):
    picture, descriptor = brick[:64, :96], Descriptor(tile_size=32, crop_first=True, shrinkage="none")
    tile, (y, x) = picture[32:, 64:], np.mgrid[:32, :32]
    expected = np.cov(np.array([tile, x, y, *plain_gabor(tile, "constant")]).reshape(43, -1))
    scale = np.sqrt(np.outer(np.diag(expected), np.diag(expected)))
    assert_allclose(describe(pictures([picture]), descriptor).samples[5] / scale, expected / scale, atol=1e-5)


@pytest.mark.parametrize("features", ["gabor", "gradients"])
@pytest.mark.parametrize("crop_first", [False, True])
def test_only_cropping_first_keeps_other_tiles_out_of_a_tile(brick, features, crop_first):
    changed = brick[:32, :64].copy()
    changed[:, 32:] = 255 - changed[:, 32:]
    descriptor = Descriptor(features=features, tile_size=32, crop_first=crop_first)
    tiles = describe(pictures([brick[:32, :64], changed]), descriptor).samples
    assert np.array_equal(tiles[0], tiles[2]) == crop_first


@pytest.mark.parametrize(("side", "tolerance"), [(40, 1e-4), (128, 1e-2), (256, 1e-2)])
@pytest.mark.slow
def test_gist_equals_the_plain_recipe(brick, side, tolerance):
    expected = plain_gist(brick[:side, :side])
    assert np.linalg.norm(gist(brick[:side, :side]) - expected) < tolerance * np.linalg.norm(expected)


def test_gradients_are_the_absolute_differences_of_neighbours(brick):
    picture = brick[:24, :24]
    tile = describe(
        pictures([picture]), Descriptor(features="gradients", tile_size=8, shrinkage="none")
    ).samples[4]
    steps = [abs(2 * np.gradient(picture, axis=axis))[8:16, 8:16] for axis in (1, 0)]
    bends = [abs(np.diff(picture, 2, axis=1))[8:16, 7:15], abs(np.diff(picture, 2, axis=0))[7:15, 8:16]]
    assert_allclose(tile[3:, 3:], np.cov(np.reshape(steps + bends, (4, -1))))


@pytest.mark.parametrize("features", ["gabor", "gradients", "gist"])
def test_pictures_of_any_size_and_colour_are_described_alike(brick, features):
    grey = brick[:20, :30]
    result = describe(pictures([grey, np.dstack([grey] * 3), brick[:9, :50]]), Descriptor(features=features))
    assert_allclose(result.samples[1], result.samples[0], rtol=1e-4, atol=1e-6)
    assert result.samples[2].shape == result.samples[0].shape


def test_the_tiles_of_a_picture_stay_together(brick):
    samples = pictures([brick[:8, 20 * i : 20 * i + 17] for i in range(4)], list("aabb"))
    result = describe(samples, Descriptor(features="gradients", tile_size=8))
    assert list(result.groups) == list(np.repeat(samples.ids, 2)) and "".join(result.labels) == "aaaabbbb"
    assert any("p0, p1" in note for note in result.notes)


def test_a_blank_tile_is_named_and_shrinkage_mends_it(brick):
    picture = brick[:16, :32].copy()
    picture[:, 16:] = 255
    settings = {"features": "gradients", "tile_size": 8}
    with pytest.raises(InputError, match=r"p0.*r0c2.*ledoit-wolf"):
        describe(pictures([picture]), Descriptor(**settings, shrinkage="none"))
    assert np.linalg.eigvalsh(describe(pictures([picture]), Descriptor(**settings)).samples).min() > 0
