"""CIFTI: dense series under a dense atlas, and the series and matrices of parcels."""

import zlib
from pathlib import Path
from typing import Any

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import FileError
from eigenmetric.io.file_data import FileData, SampleFile
from eigenmetric.io.fmri.nifti import naming_damage
from eigenmetric.io.limits import check_array
from eigenmetric.io.settings import Reading

_POINTS_PER_READ = 4096


def is_cifti(path: Path) -> bool:
    return path.name.lower().endswith((".dtseries.nii", ".dlabel.nii", ".dscalar.nii", ".dconn.nii"))


def open_cifti(path: Path, *wanted: str) -> tuple[Any, Any, Any]:
    """The image and its two axes, which must be of the ``wanted`` classes of nibabel."""
    import nibabel

    with naming_damage(path):
        image: Any = nibabel.load(path)
        is_whole = isinstance(image, nibabel.Cifti2Image) and image.ndim == 2
        axes = [image.header.get_axis(i) for i in range(2)] if is_whole else []
    if [type(axis).__name__.removesuffix("Axis") for axis in axes] != list(wanted):
        raise FileError(
            path,
            f"is no CIFTI file of {' × '.join(wanted)}.",
            "Give a dtseries with a dlabel atlas, a ptseries or a pconn.",
        )
    return image, axes[0], axes[1]


def read_parcels(file: SampleFile, reading: Reading) -> FileData:
    """A ``ptseries`` or a ``pconn``."""
    is_series = file.path.name.lower().endswith(".ptseries.nii")
    image, rows, parcels = open_cifti(file.path, "Series" if is_series else "Parcels", "Parcels")
    check_array(file.path, len(rows) * len(parcels))
    with naming_damage(file.path):
        values, names = np.asarray(image.dataobj), parcels.name.tolist()
    if is_series:
        return FileData(values, "series", names, time_first=True, rate=rate_of(rows))
    if rows.name.tolist() != names:
        raise FileError(file.path, "has other parcels in its rows than in its columns.")
    return FileData(values, "matrix", names)


def rate_of(time: Any) -> float | None:
    return 1 / float(time.step) if time.unit == "SECOND" and time.step > 0 else None


def read_labels(path: Path) -> tuple[Array, Array, dict[str, str]]:
    """Of a ``dlabel``: the code and the key of each grayordinate, and the names by code."""
    image, maps, places = open_cifti(path, "Label", "BrainModel")
    if len(maps) != 1:
        raise FileError(path, f"holds {len(maps)} parcellations.", "Save the one that you want by itself.")
    with naming_damage(path):
        codes = np.asarray(image.dataobj)[0]
    return codes, keys_of(places), {str(int(code)): name for code, (name, _) in maps.label[0].items()}


def keys_of(places: Any) -> Array:
    """A number for each grayordinate, which is the same in every file: some leave the medial wall out."""
    keys = np.zeros(len(places), np.int64)
    for name, part, of_structure in places.iter_structures():
        if name in places.nvertices:
            mesh = zlib.crc32(f"{name} {places.nvertices[name]}".encode()) >> 1
            keys[part] = (mesh << 32) + of_structure.vertex
        else:
            millimetres = of_structure.voxel @ places.affine[:3, :3].T + places.affine[:3, 3]
            keys[part] = -1 - np.round(10 * millimetres + 5000).astype(np.int64) @ [10**8, 10**4, 1]
    return keys


def dense_means(image: Any, places: Array, count: int) -> tuple[Array, bool]:
    """(time, count) means, NaN where a region has no finite value; and whether any value was not finite."""
    sums, counts, skipped = (
        np.zeros((count + 1, image.shape[0])),
        np.zeros((count + 1, image.shape[0])),
        False,
    )
    for start in range(0, len(places), _POINTS_PER_READ):
        part = slice(start, start + _POINTS_PER_READ)
        with naming_damage(Path(image.get_filename())):
            values = np.asarray(image.dataobj[:, part], float).T
        finite = np.isfinite(values)
        skipped = skipped or not finite[places[part] > 0].all()
        np.add.at(sums, places[part], np.where(finite, values, 0))
        np.add.at(counts, places[part], finite)
    with np.errstate(invalid="ignore"):
        return (sums / counts)[1:].T, skipped
