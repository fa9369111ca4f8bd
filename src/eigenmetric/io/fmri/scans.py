"""The series of an atlas's regions, from 4-D NIfTI scans."""

from dataclasses import dataclass, replace
from math import isclose
from pathlib import Path
from typing import Any

import numpy as np

from eigenmetric.errors import InputError
from eigenmetric.io.bids.sidecars import described_rate
from eigenmetric.io.fmri.atlas import Atlas, read_atlas
from eigenmetric.io.fmri.confounds import read_nuisance
from eigenmetric.io.fmri.nifti import naming_damage, open_image, region_means, weighted_sums
from eigenmetric.io.regions import Regions
from eigenmetric.io.series.channels import flat_columns, kept_channels
from eigenmetric.io.series.cleaning import check_cleaning, clean, in_words, settled_rate
from eigenmetric.io.settings import Reading

_SECONDS = {"sec": 1.0, "msec": 1e-3, "usec": 1e-6, "unknown": 1.0}


@dataclass(frozen=True)
class Scan:
    """The files of one run."""

    id: str
    path: Path
    confounds: Path | None


def extract(scan: Scan, reading: Reading, atlas: Atlas | None = None) -> Regions:
    """The cleaned series of every region of the atlas: its mean, or its map's weight in a least-squares fit.

    The scan is read from front to back, a few volumes at a time. So memory does not grow with its length,
    and a compressed scan is inflated once.
    """
    atlas, notes = atlas or read_atlas(reading.atlas), list[str]()
    image, rate = open_scan(scan.path, reading, notes)
    nuisance = read_nuisance(scan.path, scan.confounds, image.shape[3], reading, rate)
    if atlas.maps is None:
        places = atlas.on_grid(image)
        means, skipped = region_means(image, places, len(atlas.codes))
        lost, handling = atlas.lost(image, places), "were left out of the region means"
    else:
        maps, lost = atlas.maps_on_grid(image)
        means, skipped = weighted_sums(image, np.linalg.pinv(maps).T)
        handling = "count as 0"
    gaps = ~np.isfinite(means).all(axis=0)
    means[:, gaps] = 0
    flat = flat_columns(means) | {int(i): "NaN" for i in np.flatnonzero(gaps)} | lost
    series = np.ascontiguousarray(clean(means, nuisance, reading, rate))
    series[:, list(flat)] = 0
    notes += [f"NaN or infinite voxels {handling}"] if skipped else []
    return Regions(
        series, atlas.codes, flat, notes + nuisance.notes, nuisance.regressors is not None, rate=rate
    )


def of_channels(regions: Regions, reading: Reading) -> Regions:
    """A scan's regions that ``reading.channels`` keeps."""
    if not reading.channels or regions.names is None:
        return regions
    kept = kept_channels("The atlas", regions.names, reading)
    flat = {place: regions.flat[i] for place, i in enumerate(kept) if i in regions.flat}
    return replace(regions, series=regions.series[:, kept], names=[regions.names[i] for i in kept], flat=flat)


class Skimmer:
    """What ``extract`` would give, as far as headers and confounds tell: the series are zeros."""

    def __init__(self, reading: Reading, atlas: Atlas) -> None:
        self._reading, self._atlas = reading, atlas
        self._lost: dict[Any, dict[int, str]] = {}

    def skim(self, scan: Scan, with_confounds: bool = True) -> Regions:
        atlas, notes = self._atlas, list[str]()
        image, rate = open_scan(scan.path, self._reading, notes)
        length = image.shape[3]
        if with_confounds:
            nuisance = read_nuisance(scan.path, scan.confounds, length, self._reading, rate)
            length, notes = length if nuisance.kept is None else len(nuisance.kept), notes + nuisance.notes
        grid = (image.shape[:3], image.affine.tobytes())
        if grid not in self._lost:
            self._lost[grid] = (
                atlas.lost(image, atlas.on_grid(image))
                if atlas.maps is None
                else atlas.maps_on_grid(image)[1]
            )
        confounded = scan.confounds is not None and self._reading.confound_strategy != "none"
        zeros = np.broadcast_to(0.0, (length, len(atlas.codes)))
        return Regions(zeros, atlas.codes, self._lost[grid], notes, confounded, rate=rate)


def open_scan(path: Path, reading: Reading, notes: list[str]) -> tuple[Any, float | None]:
    """A scan whose header is sound, not yet read, and its volumes a second if they are known."""
    image = open_image(path)
    if len(image.shape) != 4:
        raise InputError(f"{path} has shape {image.shape}, but a scan must be 4-D: x, y, z and time.")
    with naming_damage(path):
        step, unit = float(image.header.get_zooms()[3]), image.header.get_xyzt_units()[1]
    seconds = step * _SECONDS.get(unit, 0.0)
    # 1 without a unit is what programs write when they do not know.
    of_header = 1 / seconds if 0 < seconds < np.inf and (step, unit) != (1, "unknown") else None
    of_sidecar = described_rate(path)
    if of_sidecar and of_header and not isclose(of_sidecar, of_header, rel_tol=1e-3):
        notes.append(
            f"The sidecar's {in_words(of_sidecar)} is taken in place of the header's {1 / of_header:g} s"
        )
    elif of_header and unit == "unknown" and reading.band and not (of_sidecar or reading.rate):
        notes.append("The header gives no unit of time, so seconds are assumed")
    rate = settled_rate(of_sidecar or of_header, reading, notes)
    check_cleaning(path, image.shape[3], reading, rate)
    return image, rate
