"""Write made-up fMRI scans, their atlas, confounds and sample sheet into the folder data beside this file.

Four regions of the patients share a slow signal. Head motion and a drift lie over every region.
"""

import csv
from pathlib import Path

import nibabel
import numpy as np

SUBJECTS, VOLUMES, SECONDS = 12, 150, 2.0
CODES = np.array([2001, 2002, 2101, 2102, 4001, 4002, 9160, 9170], np.int16)


def blocks(values: np.ndarray, side: int) -> np.ndarray:
    """Eight cubes of ``side`` voxels, each filled with one entry of ``values``."""
    cube = values.reshape(2, 2, 2, *values.shape[1:])
    return cube.repeat(side, axis=0).repeat(side, axis=1).repeat(side, axis=2)


def save_image(path: Path, values: np.ndarray, millimetres: float) -> None:
    affine = np.diag([millimetres, millimetres, millimetres, 1.0])
    affine[:3, 3] = millimetres / 2
    image = nibabel.Nifti1Image(values, affine)
    image.header.set_xyzt_units("mm", "sec")
    image.header["pixdim"][4] = SECONDS
    image.to_filename(path)


def main(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    random = np.random.default_rng(0)
    save_image(folder / "atlas.nii.gz", blocks(CODES, 8), 2.0)
    rows = [("id", "path", "label", "confounds")]
    for subject in range(SUBJECTS):
        name, label = f"sub-{subject + 1:02}", ("control", "patient")[subject % 2]
        signals, motion = random.normal(size=(len(CODES), VOLUMES)), random.normal(size=(3, VOLUMES))
        if label == "patient":
            signals[:4] += 1.5 * random.normal(size=VOLUMES)
        signals += 3 * random.normal(size=(len(CODES), 3)) @ motion + np.linspace(1000, 1020, VOLUMES)
        volumes = blocks(signals, 4)
        volumes += random.normal(size=volumes.shape)
        save_image(folder / f"{name}.nii.gz", volumes.astype(np.float32), 4.0)
        header = "trans_x\ttrans_y\ttrans_z"
        np.savetxt(folder / f"{name}.tsv", motion.T, delimiter="\t", header=header, comments="")
        rows.append((name, f"{name}.nii.gz", label, f"{name}.tsv"))
    with (folder / "scans.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)


if __name__ == "__main__":
    main(Path(__file__).with_name("data"))
