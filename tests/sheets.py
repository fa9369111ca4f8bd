"""Folders of samples with their sheet, for tests."""

import nibabel
import numpy as np
import pandas as pd
from PIL import Image
from scipy.io import savemat
from synthetic import random_spd

from eigenmetric.io import read as io
from eigenmetric.io.source import open_source


def read(path, reading, labelled=True):
    """The samples before any descriptor."""
    return io.read(open_source(path, reading, labelled))


def write_sheet(folder, files, name="sheet.csv", **columns):
    """A sheet of ``files`` whose labels alternate, unless ``label`` is given."""
    paths = [str(file.relative_to(folder)) for file in files]
    labels = ["ab"[i % 2] for i in range(len(files))]
    columns = {"path": paths, "label": labels, **columns}
    pd.DataFrame({title: cells for title, cells in columns.items() if cells is not None}).to_csv(
        folder / name, index=False
    )
    return folder / name


def write_table(path, values, names=None):
    pd.DataFrame(values, columns=names).to_csv(path, index=False, header=names is not None)
    return path


def write_image(path, values, voxel=2.0, origin=(0, 0, 0), seconds=2.0):
    affine = np.diag([voxel, voxel, voxel, 1.0])
    affine[:3, 3] = origin
    image = nibabel.Nifti1Image(values, affine)
    image.header["pixdim"][4] = seconds
    image.to_filename(path)
    return path


def write_recording(path, seed=0, seconds=10, subject=None, triggers=False):
    """Three channels at 100 Hz, with the cues left and right (or 1 and 2) in turn at 1, 3, 5 and 7 s."""
    import mne

    info = mne.create_info(["C3", "Cz", "C4", "STI"], 100, ["eeg"] * 3 + ["stim"])
    info["subject_info"] = subject and {"his_id": subject}
    volts = 1e-5 * np.random.default_rng(seed).normal(size=(4, 100 * seconds))
    volts[3] = 0
    volts[3, 100:800:200] = [1, 2, 1, 2]
    raw = mne.io.RawArray(volts, info, verbose="error")
    if not triggers:
        raw.drop_channels("STI").set_annotations(mne.Annotations([1, 3, 5, 7], 0, ["left", "right"] * 2))
    raw.save(path, verbose="error")
    return path


_SERIES = np.random.default_rng(0).normal(size=(4, 30, 3))


def _stack(folder, save, name):
    save(folder / name, {"X": random_spd(12, 3), "y": [0, 1] * 6})
    return folder / name, {}


def _tables(folder):
    return write_sheet(folder, [write_table(folder / f"{i}.csv", one) for i, one in enumerate(_SERIES)]), {}


def _triangles(folder):
    for i in range(4):
        np.save(folder / f"{i}.npy", [0.1 * i, 0.2, 0.3])
    return write_sheet(folder, sorted(folder.glob("*.npy"))), {"triangle": "upper"}


def _recordings(folder, triggers):
    files = [write_recording(folder / f"{i}_raw.fif", i, triggers=triggers) for i in range(2)]
    events = [1, 2] if triggers else ["left", "right"]
    return write_sheet(folder, files, label=None), {"events": events, "epoch": [0, 1]}


def _scans(folder):
    files = [write_image(folder / f"{i}.nii", one.T[:, None, None]) for i, one in enumerate(_SERIES)]
    atlas = write_image(folder / "atlas.nii", np.int16([1, 2, 3]).reshape(3, 1, 1))
    return write_sheet(folder, files), {"atlas": str(atlas)}


def _pictures(folder):
    for i, pixels in enumerate(np.random.default_rng(0).integers(0, 255, (4, 9, 8), np.uint8)):
        Image.fromarray(pixels).save(folder / f"{i}.png")
    return write_sheet(folder, sorted(folder.glob("*.png"))), {}


STUDIES = {
    "npz": lambda folder: _stack(folder, lambda path, arrays: np.savez(path, **arrays), "study.npz"),
    "mat": lambda folder: _stack(folder, savemat, "study.mat"),
    "tables": _tables,
    "triangles": _triangles,
    "recordings": lambda folder: _recordings(folder, triggers=False),
    "triggers": lambda folder: _recordings(folder, triggers=True),
    "scans": _scans,
    "pictures": _pictures,
}
"""Each writes a tiny study into a folder, and gives its path and its settings for reading."""
