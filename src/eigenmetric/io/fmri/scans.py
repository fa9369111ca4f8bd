"""The series of an atlas's regions, from 4-D NIfTI scans."""

from math import isclose
from pathlib import Path
from typing import Any

import numpy as np

from eigenmetric.errors import FileError
from eigenmetric.io.bids.sidecars import described_rate
from eigenmetric.io.file_data import SampleFile, placeholder
from eigenmetric.io.fmri.atlas import Atlas
from eigenmetric.io.fmri.cifti import dense_means, is_cifti, open_cifti, rate_of
from eigenmetric.io.fmri.nifti import naming_damage, open_image, region_means, weighted_sums
from eigenmetric.io.regions import Regions
from eigenmetric.io.series.channels import flat_columns
from eigenmetric.io.series.rate import in_words, settled_rate
from eigenmetric.io.settings import Reading
from eigenmetric.notes import Note

_SECONDS = {"sec": 1.0, "msec": 1e-3, "usec": 1e-6, "unknown": 1.0}


def extract(file: SampleFile, reading: Reading, atlas: Atlas) -> Regions:
    """The raw series of every region of the atlas: its mean, or its map's weight in a least-squares fit.

    The scan is read from front to back, a few volumes at a time. So memory does not grow with its length,
    and a compressed scan is inflated once.
    """
    notes: list[Note] = []
    image, rate = _open_scan(file.path, reading, atlas, notes)
    if atlas.grayordinates is not None:
        places, lost = atlas.on_grayordinates(file.path, image.header.get_axis(1))
        means, skipped = dense_means(image, places, len(atlas.codes))
        handling = "were left out of the region means"
    elif atlas.maps is None:
        places = atlas.on_grid(image)
        means, skipped = region_means(image, places, len(atlas.codes))
        lost, handling = atlas.lost_regions(image), "were left out of the region means"
    else:
        maps, lost = atlas.maps_on_grid(image)
        means, skipped = weighted_sums(image, np.linalg.pinv(maps).T)
        handling = "count as 0"
    gaps = ~np.isfinite(means).all(axis=0)
    means[:, gaps] = 0
    flat = flat_columns(means) | {int(i): "NaN" for i in np.flatnonzero(gaps)} | lost
    notes += [Note(f"NaN or infinite voxels {handling}")] if skipped else []
    return Regions(means, atlas.codes, flat, notes, rate=rate)


def read_header(file: SampleFile, reading: Reading, atlas: Atlas) -> Regions:
    """What ``extract`` would give, as far as the header tells. No voxel is read."""
    notes: list[Note] = []
    image, rate = _open_scan(file.path, reading, atlas, notes)
    if atlas.grayordinates is None:
        length, lost = image.shape[3], atlas.lost_regions(image)
    else:
        length, lost = image.shape[0], atlas.on_grayordinates(file.path, image.header.get_axis(1))[1]
    return Regions(placeholder((length, len(atlas.codes))), atlas.codes, lost, notes, rate=rate)


def _open_scan(path: Path, reading: Reading, atlas: Atlas, notes: list[Note]) -> tuple[Any, float | None]:
    """A scan whose header is checked, and its sampling rate if that is known."""
    if is_cifti(path) != (atlas.grayordinates is not None):
        raise FileError(path, "does not fit the atlas.", "A dtseries needs a dlabel, and a volume a volume.")
    if is_cifti(path):
        dense, time, _ = open_cifti(path, "Series", "BrainModel")
        return dense, settled_rate(described_rate(path) or rate_of(time), reading, notes)
    image = open_image(path)
    if len(image.shape) != 4:
        raise FileError(path, f"has shape {image.shape}, but a scan must be 4-D: x, y, z and time.")
    with naming_damage(path):
        step, unit = float(image.header.get_zooms()[3]), image.header.get_xyzt_units()[1]
    seconds = step * _SECONDS.get(unit, 0.0)
    # 1 without a unit is what programs write when they do not know.
    of_header = 1 / seconds if 0 < seconds < np.inf and (step, unit) != (1, "unknown") else None
    of_sidecar = described_rate(path)
    if of_sidecar and of_header and not isclose(of_sidecar, of_header, rel_tol=1e-3):
        notes.append(
            Note(
                f"The sidecar's {in_words(of_sidecar)} is taken in place of the header's {1 / of_header:g} s"
            )
        )
    elif of_header and unit == "unknown" and not (of_sidecar or reading.rate):
        notes.append(Note("The header gives no unit of time, so seconds are assumed"))
    return image, settled_rate(of_sidecar or of_header, reading, notes)
