"""Region means of 4-D NIfTI scans."""

import logging
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import prod
from pathlib import Path
from typing import Any, cast

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.intake.cleaning import check_cleaning, clean, read_confounds
from eigenmetric.intake.limits import MOST_VOXELS
from eigenmetric.intake.regions import Regions, flat_columns
from eigenmetric.intake.settings import Reading
from eigenmetric.progress import progress
from eigenmetric.storage.npy import DEFLATE_RATIO, format_bytes

_SECONDS = {"sec": 1.0, "msec": 1e-3, "usec": 1e-6, "unknown": 1.0}
_VOXELS_PER_READ = 1 << 20


@dataclass(frozen=True)
class Scan:
    """One subject's files."""

    id: str
    path: Path
    confounds: Path | None


@dataclass(frozen=True)
class Atlas:
    """A label image. Regions are told apart by their codes, whatever those are."""

    codes: list[str]
    places: Array
    """(x, y, z): 0 for background, else the place of the voxel's code in ``codes``, from 1."""
    affine: Array

    def on_grid(self, image: Any) -> Array:
        """``places`` at the scan's voxels, by nearest neighbour, in the order in which a volume is stored."""
        from scipy.ndimage import affine_transform

        # Headers hold float32, whose rounding would push a voxel on the atlas's edge outside it.
        transform = np.round(np.linalg.inv(self.affine) @ image.affine, 5)
        places = affine_transform(self.places, transform, output_shape=image.shape[:3], order=0)
        if not places.any():
            raise InputError(
                f"No region of the atlas overlaps {image.get_filename()}. Register both to the same space."
            )
        return places.ravel("F")

    def lost(self, image: Any, places: Array) -> dict[int, str]:
        """The regions that have no voxel among ``places``, each with the cause."""
        lost = np.bincount(places, minlength=len(self.codes) + 1)[1:] == 0
        if not lost.any():
            return {}
        voxels = np.nonzero(np.append(False, lost)[self.places])
        transform = np.linalg.inv(image.affine) @ self.affine
        position = np.column_stack(voxels) @ transform[:3, :3].T + transform[:3, 3]
        within = ((position >= -0.5) & (position < np.array(image.shape[:3]) - 0.5)).all(axis=1)
        seen = set(self.places[voxels][within].tolist())
        return {
            int(i): "lost in resampling" if i + 1 in seen else "outside the scan"
            for i in np.flatnonzero(lost)
        }


def extract(scan: Scan, reading: Reading, atlas: Atlas | None = None) -> Regions:
    """The cleaned mean series of every region of the atlas, in the order of their codes.

    The scan is read from front to back, a few volumes at a time. So memory does not grow with its length,
    and a compressed scan is inflated once.
    """
    atlas = atlas or read_atlas(reading.atlas)
    image, seconds = open_scan(scan.path, reading)
    confounds = read_confounds(scan.confounds, image.shape[3], reading)
    places = atlas.on_grid(image)
    means, skipped = _region_means(image, places, len(atlas.codes))
    gaps = ~np.isfinite(means).all(axis=0)
    means[:, gaps] = 0
    flat = flat_columns(means) | {int(i): "NaN" for i in np.flatnonzero(gaps)} | atlas.lost(image, places)
    series = np.ascontiguousarray(clean(means, confounds, reading, seconds))
    series[:, list(flat)] = 0
    notes = ["NaN or infinite voxels were left out of the region means"] if skipped else []
    return Regions(series, atlas.codes, flat, notes, scan.confounds is not None)


def read_atlas(path: Path | None) -> Atlas:
    """The checked label image at ``path``."""
    if path is None:
        raise InputError("Scans need a label atlas. Set reading.atlas to a 3-D NIfTI image of region codes.")
    image = _open(path)
    if len(image.shape) < 3 or prod(image.shape[3:]) != 1:
        raise InputError(
            f"The atlas {path} has shape {image.shape}, but must be one 3-D image of region codes."
        )
    with _reading(path):
        labels = np.asarray(image.dataobj).reshape(image.shape[:3])
    inside = (labels != 0) & np.isfinite(labels)
    codes, index = np.unique(labels[inside], return_inverse=True)
    # Codes stored with a scale factor come back a little off.
    whole, index_of_code = np.unique(np.round(codes), return_inverse=True)
    if (np.abs(codes - np.round(codes)) > 1e-3).any() or len(whole) < 2:
        raise InputError(
            f"The atlas {path} must hold two or more whole-number region codes. "
            "A mask or a probability map will not do; resample an atlas by nearest neighbour only."
        )
    places = np.zeros(labels.shape, np.min_scalar_type(len(whole)))
    places[inside] = index_of_code[index] + 1
    return Atlas([str(int(code)) for code in whole], places, image.affine)


def open_scan(path: Path, reading: Reading) -> tuple[Any, float | None]:
    """A scan whose header is sound, not yet read, and the seconds between its volumes if they are known."""
    image = _open(path)
    if len(image.shape) != 4:
        raise InputError(f"{path} has shape {image.shape}, but a scan must be 4-D: x, y, z and time.")
    with _reading(path):
        step = float(image.header.get_zooms()[3]) * _SECONDS.get(image.header.get_xyzt_units()[1], 0.0)
    seconds = reading.repetition_time or (step if 0 < step < np.inf else None)
    check_cleaning(path, image.shape[3], reading, seconds)
    return image, seconds


def _open(path: Path) -> Any:
    import nibabel

    if not path.name.lower().endswith((".nii", ".nii.gz")):
        raise InputError(f"{path} must be a .nii or .nii.gz file.")
    with _reading(path):
        image: Any = nibabel.load(path)
        if not isinstance(image, nibabel.Nifti1Image):
            raise InputError(f"{path} is not a volume image. Save its region series as a table instead.")
        dtype, affine, stored = image.get_data_dtype(), image.affine, cast(Any, image.dataobj)
    if dtype.kind not in "iuf" or min(image.shape, default=0) < 1:
        raise InputError(f"{path} must hold real numbers, but has type {dtype} and shape {image.shape}.")
    claimed, size = prod(image.shape) * dtype.itemsize, path.stat().st_size
    if stored.offset + claimed > size * (DEFLATE_RATIO if path.suffix.lower() == ".gz" else 1):
        raise InputError(
            f"{path} claims shape {image.shape}, or {format_bytes(claimed)}, but the file has "
            f"{format_bytes(size)}. It is truncated or damaged: copy it again."
        )
    if prod(image.shape[:3]) > MOST_VOXELS:
        raise InputError(
            f"{path} has volumes of {image.shape[:3]}, "
            f"which would need {format_bytes(32 * prod(image.shape[:3]))} "
            f"of memory. The limit is {MOST_VOXELS:,} voxels. Resample it."
        )
    if not np.isfinite(affine).all() or np.linalg.matrix_rank(affine[:3, :3]) < 3:
        raise InputError(f"{path} has no usable affine, so its voxels cannot be placed. Mend its header.")
    return image


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    from nibabel.filebasedimages import ImageFileError
    from nibabel.imageglobals import logger
    from nibabel.spatialimages import HeaderDataError

    level = logger.level
    logger.setLevel(logging.CRITICAL)  # nibabel would print each fault as well as raise it
    try:
        yield
    except InputError:
        raise
    except FileNotFoundError:
        raise InputError(f"{path} does not exist.") from None
    except (
        ImageFileError,
        HeaderDataError,
        OSError,
        EOFError,
        zlib.error,
        ValueError,
        KeyError,
        OverflowError,
    ) as error:
        raise InputError(f"{path} is truncated, damaged or not NIfTI ({error}). Copy it again.") from None
    finally:
        logger.setLevel(level)


def _region_means(image: Any, places: Array, count: int) -> tuple[Array, bool]:
    """(time, count) means, NaN where a region has no finite voxel; and whether any voxel was not finite."""
    from nibabel.openers import ImageOpener

    voxels = np.flatnonzero(places)
    voxels = voxels[np.argsort(places[voxels], kind="stable")]
    present, starts, sizes = np.unique(places[voxels], return_index=True, return_counts=True)
    stored, length, path = image.dataobj, image.shape[3], Path(image.get_filename())
    means, skipped = np.full((length, count), np.nan), False
    step = max(1, _VOXELS_PER_READ // len(places))
    with _reading(path), ImageOpener(str(path)) as file, np.errstate(all="ignore"):
        file.seek(stored.offset)
        for start in progress(range(0, length, step), path.name):
            volumes = min(step, length - start)
            data = file.read(volumes * len(places) * stored.dtype.itemsize)
            block = np.frombuffer(data, stored.dtype).reshape(volumes, len(places)).take(voxels, axis=1)
            mean = np.add.reduceat(block, starts, axis=1, dtype=float) / sizes
            if not np.isfinite(mean).all():
                finite, skipped = np.isfinite(block), True
                mean = np.add.reduceat(np.where(finite, block, 0), starts, axis=1, dtype=float)
                mean /= np.add.reduceat(finite, starts, axis=1, dtype=int)
            means[start : start + volumes, present - 1] = mean
        file.read(1)  # gzip checks its checksum only at the end
    return means * stored.slope + stored.inter, skipped
