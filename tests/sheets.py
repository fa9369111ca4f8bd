"""Folders of samples with their sheet, for tests."""

import nibabel
import numpy as np
import pandas as pd


def write_sheet(folder, files, name="sheet.csv", **columns):
    """A sheet of ``files`` whose labels alternate, unless ``label`` is given."""
    paths = [str(file.relative_to(folder)) for file in files]
    labels = ["ab"[i % 2] for i in range(len(files))]
    pd.DataFrame({"path": paths, "label": labels, **columns}).to_csv(folder / name, index=False)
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
