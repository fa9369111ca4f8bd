"""NIfTI images: checked headers, and voxels streamed into the means of regions."""

import logging
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from math import prod
from pathlib import Path
from typing import Any, cast

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import FileError, InputError
from eigenmetric.io.limits import MOST_VOXELS
from eigenmetric.progress import progress
from eigenmetric.storage.npy import DEFLATE_RATIO, format_bytes

_VOXELS_PER_READ = 1 << 20
_DAMAGE = (OSError, EOFError, zlib.error, ValueError, KeyError, OverflowError)


def open_image(path: Path) -> Any:
    """An image whose header is checked. No voxel is read."""
    import nibabel

    if not path.name.lower().endswith((".nii", ".nii.gz")):
        raise FileError(path, "must be a .nii or .nii.gz file.")
    with naming_damage(path):
        image: Any = nibabel.load(path)
        if not isinstance(image, nibabel.Nifti1Image):
            raise FileError(path, "is not a volume image.", "Save its region series as a table instead.")
        dtype, affine, stored = image.get_data_dtype(), image.affine, cast(Any, image.dataobj)
    if dtype.kind not in "iuf" or min(image.shape, default=0) < 1:
        raise FileError(path, f"must hold real numbers, but has type {dtype} and shape {image.shape}.")
    claimed, size = prod(image.shape) * dtype.itemsize, path.stat().st_size
    if stored.offset + claimed > size * (DEFLATE_RATIO if path.suffix.lower() == ".gz" else 1):
        raise FileError(
            path,
            f"claims shape {image.shape}, or {format_bytes(claimed)}, but the file has "
            f"{format_bytes(size)}. It is truncated or damaged: copy it again.",
        )
    if prod(image.shape[:3]) > MOST_VOXELS:
        raise FileError(
            path,
            f"has volumes of {image.shape[:3]}, which would need {format_bytes(32 * prod(image.shape[:3]))} "
            f"of memory. The limit is {MOST_VOXELS:,} voxels.",
            "Resample it.",
        )
    if not np.isfinite(affine).all() or np.linalg.matrix_rank(affine[:3, :3]) < 3:
        raise FileError(path, "has no usable affine, so its voxels cannot be placed.", "Mend its header.")
    return image


@contextmanager
def naming_damage(path: Path) -> Iterator[None]:
    """Turn what nibabel raises on a damaged file into our error."""
    from nibabel.filebasedimages import ImageFileError
    from nibabel.imageglobals import logger
    from nibabel.spatialimages import HeaderDataError

    level = logger.level
    logger.setLevel(logging.CRITICAL)  # nibabel would print each error as well as raise it
    try:
        yield
    except InputError:
        raise
    except FileNotFoundError:
        raise FileError(path, "does not exist.") from None
    except (ImageFileError, HeaderDataError, *_DAMAGE) as error:
        raise FileError(path, f"is truncated, damaged or not NIfTI ({error}).", "Copy it again.") from None
    finally:
        logger.setLevel(level)


def volumes(image: Any) -> Iterator[Array]:
    """The stored values of a scan, a few volumes at a time: (volumes, voxels), before slope and intercept."""
    from nibabel.openers import ImageOpener

    stored, length, path = image.dataobj, image.shape[3], Path(image.get_filename())
    size = prod(image.shape[:3])
    step = max(1, _VOXELS_PER_READ // size)
    with naming_damage(path), ImageOpener(str(path)) as file:
        file.seek(stored.offset)
        for start in progress(range(0, length, step), path.name):
            count = min(step, length - start)
            yield np.frombuffer(file.read(count * size * stored.dtype.itemsize), stored.dtype).reshape(
                count, size
            )
        file.read(1)  # gzip checks its checksum only at the end


@np.errstate(all="ignore")
def region_means(image: Any, places: Array, count: int) -> tuple[Array, bool]:
    """(time, count) means, NaN where a region has no finite voxel; and whether any voxel was not finite."""
    voxels = np.flatnonzero(places)
    voxels = voxels[np.argsort(places[voxels], kind="stable")]
    present, starts, sizes = np.unique(places[voxels], return_index=True, return_counts=True)
    parts, skipped = [], False
    for block in volumes(image):
        block = block.take(voxels, axis=1)
        mean = np.add.reduceat(block, starts, axis=1, dtype=float) / sizes
        if not np.isfinite(mean).all():
            finite, skipped = np.isfinite(block), True
            mean = np.add.reduceat(np.where(finite, block, 0), starts, axis=1, dtype=float)
            mean /= np.add.reduceat(finite, starts, axis=1, dtype=int)
        parts.append(mean)
    means = np.full((image.shape[3], count), np.nan)
    means[:, present - 1] = np.vstack(parts)
    return means * image.dataobj.slope + image.dataobj.inter, skipped


@np.errstate(all="ignore")
def weighted_sums(image: Any, weights: Array) -> tuple[Array, bool]:
    """(time, r) for (voxels, r) weights; and whether any voxel was not finite, and so counted as 0."""
    parts, skipped = [], False
    for block in volumes(image):
        values = block.astype(float) * image.dataobj.slope + image.dataobj.inter
        finite = np.isfinite(values)
        skipped = skipped or not finite.all()
        parts.append(np.where(finite, values, 0) @ weights)
    return np.vstack(parts), skipped
