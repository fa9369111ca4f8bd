from contextlib import suppress

import numpy as np
import pytest
import tiny_copies as tiny
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from eigenmetric.datasets import adhd200
from eigenmetric.datasets.archives import members
from eigenmetric.errors import InputError
from eigenmetric.io.pictures.images import read_picture
from eigenmetric.io.skeletons.amc import read_motion
from eigenmetric.io.skeletons.kinect import read_skeleton

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)
WORDS = [
    b"",
    b"\n",
    b"\r",
    b" ",
    b"\t",
    b",",
    b'"',
    b"\0",
    b"nan",
    b"1e999",
    b"-",
    b":",
    b"end",
    b"root",
    b"7",
]


@st.composite
def damaged(draw, data):
    """``data`` with a few parts replaced, and perhaps cut short."""
    for _ in range(draw(st.integers(1, 3))):
        start, length = draw(st.integers(0, len(data))), draw(st.sampled_from([0, 1, 4, 30, len(data)]))
        data = data[:start] + draw(st.sampled_from(WORDS) | st.binary(max_size=4)) + data[start + length :]
    return data


@seeded
@given(damaged(tiny.skeleton(0, frames=2)))
def test_any_skeleton_file_gives_frames_or_our_error(data):
    with suppress(InputError):
        assert np.isfinite(read_skeleton(data, "file")[0]).all()


@seeded
@given(damaged(tiny.ASF), damaged(tiny.amc(0, frames=2)))
def test_any_motion_gives_frames_or_our_error(asf, amc):
    for pair in ((asf, tiny.amc(0)), (tiny.ASF, amc)):
        with suppress(InputError):
            assert np.isfinite(read_motion(*pair, "file")).all()


@pytest.mark.slow
@seeded
@given(st.sampled_from(["PNG", "JPEG", "GIF", "BMP"]).flatmap(lambda f: damaged(tiny.picture(0, f, (6, 6)))))
def test_any_picture_gives_grey_values_or_our_error(data):
    with suppress(InputError):
        assert 0 <= read_picture(data, "file").max() <= 255


@pytest.mark.slow
@seeded
@given(st.data(), st.sampled_from(sorted(tiny.adhd200())))
def test_any_adhd_file_gives_series_or_our_error(tmp_path_factory, data, name):
    files = tiny.adhd200()
    files[name] = data.draw(damaged(files[name]))
    with suppress(InputError):
        samples = adhd200.read(tiny.pack(files, tmp_path_factory.getbasetemp() / "any.zip"))
        assert np.isfinite(np.concatenate(samples.samples)).all()


@pytest.mark.slow
@seeded
@given(st.data(), st.sampled_from([".zip", ".tar"]))
def test_any_archive_gives_files_or_our_error(tmp_path_factory, data, form):
    path = tiny.pack({"a/b": b"text " * 9}, tmp_path_factory.getbasetemp() / f"archive{form}")
    path.write_bytes(data.draw(damaged(path.read_bytes()[:2048])))
    with suppress(InputError):
        list(members(path, lambda name: True))


def test_lost_frames_are_left_out_and_named():
    clean, _ = read_skeleton(tiny.skeleton(0), "walk")
    lines = tiny.skeleton(0).splitlines()
    lines[20:40] = [b"0 0 0 0"] * 20
    lines[65] = b"1.2000000e+002 2.14748e+09 3 1"
    frames, notes = read_skeleton(b"\r\n".join(lines[:-5])[:-15], "walk")
    assert_array_equal(frames, clean[[0, 2, 4]])
    assert len(notes) == 3 and "(2)" in notes[1].cause and "(4)" in notes[2].cause


def test_a_bad_skeleton_line_is_named():
    with pytest.raises(InputError, match=r"walk, line 1,.*'0,5 1 2 1'"):
        read_skeleton(b"0,5 1 2 1\n" + tiny.skeleton(0), "walk")


def test_bones_turn_about_their_own_axes_and_with_their_parents():
    # The hand's y axis is the world's z, so it turns on from the arm's quarter turn.
    amc = b"1\nroot 1 2 3 0 0 0\narm 0 0 90\nhand 90\n"
    assert_allclose(read_motion(tiny.ASF, amc, "file"), [[[1, 2, 3], [1, 4, 3], [0, 4, 3]]], atol=1e-12)


def test_mixed_line_ends_latin_1_and_comments_change_nothing():
    amc = tiny.amc(0)
    clean = read_motion(tiny.ASF, amc, "file")
    mixed = amc.replace(b"a.asf", "für".encode("latin-1")).replace(b"\narm", b"\r\narm")
    # A comment among the frames takes the file off the fast path.
    for text in (mixed, amc.replace(b"\n2\n", b"\n# a pause\n2\n"), amc.decode().encode("utf-16")):
        assert_array_equal(read_motion(tiny.ASF, text, "file"), clean)


def test_a_truncated_motion_names_its_frame():
    with pytest.raises(InputError, match=r"cut .*'hand'.*frame 5"):
        read_motion(tiny.ASF, tiny.amc(0).rpartition(b"hand")[0], "cut")


def test_a_picture_reads_the_same_however_it_was_saved():
    grey = np.random.default_rng(0).integers(256, size=(5, 7), dtype=np.uint8)
    image, turned = Image.fromarray(grey), Image.Exif()
    turned[0x0112] = 3
    files = [tiny.encode(grey, format) for format in ("PNG", "GIF", "TIFF", "BMP", "PPM")]
    files += [tiny.encode(image.convert(mode)) for mode in ("RGB", "RGBA", "LA", "P")]
    files += [tiny.encode(grey.astype(np.uint16) * 257), tiny.encode(grey / np.float32(255), "TIFF")]
    for data in [*files, tiny.encode(image.rotate(180), exif=turned)]:
        assert_allclose(read_picture(data, "file"), grey, atol=1e-4)


def test_stacks_and_giant_headers_are_refused():
    pages = [Image.new("L", (4, 4), value) for value in (0, 9)]
    with pytest.raises(InputError, match=r"^stack "):
        read_picture(tiny.encode(pages[0], "TIFF", save_all=True, append_images=pages[1:]), "stack")
    with pytest.raises(InputError, match=r"^giant .*64,000,000"):
        read_picture(b"P5 2000000 2000000 255 ", "giant")
