"""Pictures as tables with a row for each pixel and a column for each feature."""

import numpy as np
from PIL import Image

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.features.gabor import N_FILTERS, gabor_magnitudes

LARGEST_SIDE = 1024
"""Larger pictures are reduced, since the Gabor features of one this size already take 360 MB."""

_LUMA = np.array([0.299, 0.587, 0.114])


def grey_picture(picture: Array, size: int | None) -> Array:
    """(h, w) floats: luma, resized (bicubic) to ``size`` × ``size``, or else to at most ``LARGEST_SIDE``."""
    grey = picture @ _LUMA if picture.ndim == 3 else picture
    scale = min(1, LARGEST_SIDE / max(grey.shape))
    h, w = (size or max(2, round(side * scale)) for side in grey.shape)
    if (h, w) != grey.shape:
        resized = Image.fromarray(grey.astype(np.float32)).resize((w, h), Image.Resampling.BICUBIC)
        grey = np.clip(np.asarray(resized), 0, 255)
    return grey.astype(np.float64)


def pixel_features(grey: Array, features: str, tile_size: int | None) -> dict[str, Array]:
    """A (pixels, d) table for each tile, by names such as "r0c3", or for the whole picture under "".

    The columns are intensity, x and y within the tile, then the 40 Gabor magnitudes or |∂x|, |∂y|,
    |∂xx| and |∂yy|. Filters see the whole picture. Pixels beyond the last whole tile are left out.
    """
    h, w = grey.shape
    height, width = (tile_size, tile_size) if tile_size else (h, w)
    if height > h or width > w:
        raise InputError(f"its {w} × {h} pixels hold no tile of {tile_size}. Lower `tile_size`.")
    planes = np.empty((3 + (N_FILTERS if features == "gabor" else 4), h, w))
    planes[0], planes[1], planes[2] = grey, np.arange(w) % width, np.arange(h)[:, None] % height
    if features == "gabor":
        gabor_magnitudes(grey, out=planes[3:])
    else:
        padded = np.pad(grey, 1, mode="symmetric")
        left, right, up, down = padded[1:-1, :-2], padded[1:-1, 2:], padded[:-2, 1:-1], padded[2:, 1:-1]
        planes[3:] = np.abs([right - left, down - up, left + right - 2 * grey, up + down - 2 * grey])
    tables = {}
    for row, column in np.ndindex(h // height, w // width):
        tile = planes[:, row * height : (row + 1) * height, column * width : (column + 1) * width]
        tables[f"r{row}c{column}" if tile_size else ""] = tile.reshape(len(planes), -1).T
    return tables
