"""From the bytes of a picture to its pixels."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from eigenmetric.arrays import Array
from eigenmetric.errors import FileError

LARGEST_PIXELS = 64_000_000
THUMBNAIL_SIDE = 64

_FORMATS = ("PNG", "JPEG", "GIF", "TIFF", "BMP", "PPM", "WEBP")


def read_picture(data: bytes, name: str) -> Array:
    """(h, w) for a grey picture, else (h, w, 3), from 0 to 255: bytes, or float32 for deeper pictures.

    The picture is turned as its EXIF tag says, and transparency is laid over white. 16 bits are scaled
    by 255/65535, and floats from 0 to 1 by 255. A stack or an animation is refused.
    """
    with opened_picture(BytesIO(data), name) as picture:
        # The further frames of a camera's JPEG (MPO) are previews.
        stack = picture.format != "MPO" and getattr(picture, "is_animated", False)
        values = _values(ImageOps.exif_transpose(picture))
    if stack:
        raise FileError(name, "holds several pictures.", "Save each as a file of its own.")
    if not (values.min() >= 0 and values.max() <= 255):
        raise FileError(name, "holds NaN or values of no known range.", "Save it with 8 or 16 bits.")
    return values


@contextmanager
def opened_picture(file: Path | BytesIO, name: str) -> Iterator[Image.Image]:
    """A picture whose pixels are not yet read. What Pillow raises in the block becomes our error."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(file, formats=_FORMATS) as picture:
            if picture.width * picture.height > LARGEST_PIXELS:
                raise Image.DecompressionBombError
            yield picture
    except Image.DecompressionBombError:
        raise FileError(name, f"claims more than {LARGEST_PIXELS:,} pixels.", "Reduce the picture.") from None
    except Image.UnidentifiedImageError:
        raise FileError(name, f"is not a picture in any of {', '.join(_FORMATS)}.") from None
    except Exception as error:  # Pillow's decoders raise many kinds of error on damaged bytes.
        raise FileError(name, f"is a truncated or damaged picture ({error}).", "Get it again.") from None


def _values(picture: Image.Image) -> Array:
    if picture.mode.startswith("I"):
        return np.asarray(picture).astype(np.float32) / 257
    if picture.mode == "F":
        values = np.asarray(picture)
        return values * 255 if values.max() <= 1 else values
    if picture.has_transparency_data:
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
    if picture.mode == "L":
        return np.asarray(picture)
    rgb = np.asarray(picture.convert("RGB"))
    grey = np.array_equal(rgb[..., 0], rgb[..., 1]) and np.array_equal(rgb[..., 0], rgb[..., 2])
    return rgb[..., 0].copy() if grey else rgb


def as_image(picture: Array) -> Image.Image:
    """The result of ``read_picture`` as an 8-bit Pillow image."""
    return Image.fromarray(picture if picture.dtype == np.uint8 else picture.round().astype(np.uint8))


def thumbnail(picture: Array) -> Array:
    """(64, 64, 3) bytes."""
    small = as_image(picture).resize((THUMBNAIL_SIDE, THUMBNAIL_SIDE), Image.Resampling.BOX)
    return np.asarray(small.convert("RGB"))
