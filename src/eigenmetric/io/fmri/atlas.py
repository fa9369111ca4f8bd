"""An atlas: a label image, or a stack of maps; and the names of its regions."""

import re
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cached_property
from math import prod
from pathlib import Path
from typing import Any
from warnings import catch_warnings

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import FileError, InputError
from eigenmetric.io.bids.names import stem
from eigenmetric.io.fmri.cifti import is_cifti, keys_of, read_labels
from eigenmetric.io.fmri.nifti import naming_damage, open_image
from eigenmetric.io.limits import check_array
from eigenmetric.io.series.channels import numbered
from eigenmetric.io.settings import Reading
from eigenmetric.io.tables.spelling import is_missing
from eigenmetric.io.tables.titled import Columns, read_columns
from eigenmetric.notes import listing


@dataclass(frozen=True)
class Atlas:
    """Regions are told apart by their codes, whatever those are. Maps are numbered from 1."""

    codes: list[str]
    places: Array
    """(x, y, z): 0 for background, else the place of the code in ``codes``, from 1. Empty for maps."""
    affine: Array
    maps: Array | None = None
    """(x, y, z, map)."""
    titles: dict[str, str] = field(default_factory=dict)
    """The regions' names, by code."""
    networks: dict[str, str] = field(default_factory=dict)
    """The network of each region that has one, by code."""
    grayordinates: Array | None = None
    """For an atlas in CIFTI, the key of each of the ``places``."""

    def centres(self) -> dict[str, list[float]]:
        """By its name, or else its code, each region's centre of mass in millimetres."""
        from scipy.ndimage import center_of_mass

        if self.grayordinates is not None:
            return {}
        if self.maps is None:
            voxels = center_of_mass(self.places > 0, self.places, range(1, len(self.codes) + 1))
        else:
            voxels = [center_of_mass(self.maps[..., place] ** 2) for place in range(len(self.codes))]
        points = np.array(voxels) @ self.affine[:3, :3].T + self.affine[:3, 3]
        return {self.titles.get(code, code): at for code, at in zip(self.codes, points.tolist(), strict=True)}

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

    def on_grayordinates(self, path: Path, axis: Any) -> tuple[Array, dict[int, str]]:
        """``places`` at the grayordinates of a dense series, and the regions that have none."""
        assert self.grayordinates is not None
        keys, order = keys_of(axis), self.grayordinates.argsort()
        nearest = order[np.searchsorted(self.grayordinates, keys, sorter=order).clip(max=len(order) - 1)]
        places = np.where(self.grayordinates[nearest] == keys, self.places[nearest], 0)
        lost = np.flatnonzero(np.bincount(places, minlength=len(self.codes) + 1)[1:] == 0)
        if 2 * len(lost) > len(self.codes):
            raise FileError(
                path, "lacks most regions of the atlas.", "Give both on the same mesh, such as fsLR 32k."
            )
        return places, dict.fromkeys(lost.tolist(), "outside the scan")

    def lost_regions(self, image: Any) -> dict[int, str]:
        """The regions that have no voxel in a scan, each with the cause. Most scans share their grid."""
        grid = (image.shape[:3], image.affine.tobytes())
        if grid not in self._lost_by_grid:
            self._lost_by_grid[grid] = self._lost(image) if self.maps is None else self.maps_on_grid(image)[1]
        return self._lost_by_grid[grid]

    @cached_property
    def _lost_by_grid(self) -> dict[tuple[tuple[int, ...], bytes], dict[int, str]]:
        return {}

    def _lost(self, image: Any) -> dict[int, str]:
        lost = np.bincount(self.on_grid(image), minlength=len(self.codes) + 1)[1:] == 0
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

    def maps_on_grid(self, image: Any) -> tuple[Array, dict[int, str]]:
        """(voxels, map) at the scan's voxels, in the order of ``on_grid``; and the maps that are lost."""
        from nibabel import Nifti1Image
        from nilearn.image import resample_img

        check_array(
            f"The atlas on the grid of {image.get_filename()}", prod(image.shape[:3]) * len(self.codes)
        )
        with catch_warnings(action="ignore"):
            maps = resample_img(Nifti1Image(self.maps, self.affine), image.affine, image.shape[:3], "linear")
        values = np.asarray(maps.dataobj, float).reshape(-1, len(self.codes), order="F")
        if not values.any():
            raise InputError(
                f"No map of the atlas overlaps {image.get_filename()}. Register both to the same space."
            )
        return values, {int(i): "outside the scan" for i in np.flatnonzero(~values.any(axis=0))}

    def in_codes(self, reading: Reading) -> Reading:
        """The settings, with each region that they give by its name or by a pattern as its code."""
        titles = {code: self.titles.get(code, code) for code in self.codes}

        def codes(names: tuple[str, ...]) -> tuple[str, ...]:
            found = [[code for code, title in titles.items() if fnmatchcase(title, name)] for name in names]
            return tuple(
                code for name, matches in zip(names, found, strict=True) for code in matches or [name]
            )

        return reading.model_copy(
            update={key: codes(getattr(reading, key)) for key in ("channels", "exclude_regions")}
        )


def names_beside(atlas: Path) -> Path | None:
    """The table that names an atlas's regions, as in BIDS: it has the atlas's name, maybe less its space."""
    general = re.sub(r"_(space|res|den)-[A-Za-z0-9]+", "", stem(atlas))
    return next(
        (file for name in (stem(atlas), general) if (file := atlas.with_name(f"{name}.tsv")).is_file()), None
    )


def read_atlas(path: Path | None) -> Atlas:
    """The checked image at ``path``, with the names of its regions if a table beside it has them."""
    if path is None:
        raise InputError(
            "Scans need an atlas. Set reading.atlas to a NIfTI image of region codes, or of maps."
        )
    atlas = _of_cifti(path) if is_cifti(path) else _of_volume(path)
    table = names_beside(path)
    return _with_table(atlas, table) if table else atlas


def _of_cifti(path: Path) -> Atlas:
    labels, keys, names = read_labels(path)
    atlas = _of_labels(path, labels, np.eye(4))
    return replace(atlas, titles={code: names.get(code, code) for code in atlas.codes}, grayordinates=keys)


def _of_volume(path: Path) -> Atlas:
    image = open_image(path)
    if len(image.shape) < 3 or prod(image.shape[4:]) != 1:
        raise FileError(
            f"The atlas {path}", f"has shape {image.shape}, but must be a 3-D image of codes, or 4-D maps."
        )
    check_array(f"The atlas {path}", prod(image.shape))
    with naming_damage(path):
        values = np.asarray(image.dataobj).reshape(*image.shape[:3], -1)
    if values.shape[3] == 1:
        return _of_labels(path, values[..., 0], image.affine)
    maps = np.nan_to_num(values.astype(np.float32), posinf=0, neginf=0)
    return Atlas(numbered(values.shape[3]), np.empty(0, np.uint8), image.affine, maps)


def _of_labels(path: Path, labels: Array, affine: Array) -> Atlas:
    inside = (labels != 0) & np.isfinite(labels)
    codes, index = np.unique(labels[inside], return_inverse=True)
    # Codes stored with a scale factor come back a little off.
    whole, index_of_code = np.unique(np.round(codes), return_inverse=True)
    if (np.abs(codes - np.round(codes)) > 1e-3).any() or len(whole) < 2:
        raise FileError(
            f"The atlas {path}",
            "must hold two or more whole-number region codes. A mask or a single map will not do; resample "
            "an atlas by nearest neighbour only.",
        )
    places = np.zeros(labels.shape, np.min_scalar_type(len(whole)))
    places[inside] = index_of_code[index] + 1
    return Atlas([str(int(code)) for code in whole], places, affine)


def _with_table(atlas: Atlas, table: Path) -> Atlas:
    """With the names and networks of its regions."""
    columns = read_columns(table, ("index",), ("name", "label", "network"))
    names, networks = (
        _column(columns, titles, atlas) for titles in (("name", "label"), ("network", "network_label"))
    )
    if names and (unnamed := [code for code in atlas.codes if not names.get(code)]):
        raise FileError(
            table, f"has no name for region {listing(unnamed)} of the atlas.", "Mend or remove it."
        )
    return replace(
        atlas,
        titles={code: names[code] for code in atlas.codes if names} or atlas.titles,
        networks={code: networks[code] for code in atlas.codes if not is_missing(networks.get(code, ""))},
    )


def _column(columns: Columns, titles: tuple[str, ...], atlas: Atlas) -> dict[str, str]:
    """The cells, by code, under the first of these titles that the table has. Maps take its rows in turn."""
    codes = [f"{code:.0f}" for code in columns.numbers("index")]
    cells = dict(zip(codes, columns.get(*titles), strict=True)) if any(columns.get(*titles)) else {}
    if atlas.maps is not None and len(cells) == len(atlas.codes):
        return dict(zip(atlas.codes, cells.values(), strict=True))
    return cells
