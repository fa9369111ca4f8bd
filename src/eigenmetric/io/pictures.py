"""Picture files."""

import warnings
from io import BytesIO

import numpy as np
from PIL import Image, ImageOps

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.io.content import Content, Entry, read_bytes

LARGEST_PIXELS = 64_000_000
THUMBNAIL_SIDE = 64

_FORMATS = ("PNG", "JPEG", "GIF", "TIFF", "BMP", "PPM", "WEBP")


def read(entry: Entry) -> Content:
    """A sample's picture."""
    return Content(read_picture(read_bytes(entry.path), str(entry.path)), "picture")


def read_picture(data: bytes, name: str) -> Array:
    """(h, w) for a grey picture, else (h, w, 3), from 0 to 255: bytes, or float32 for deeper pictures.

    The picture is turned as its EXIF tag says, and transparency is laid over white. 16 bits are scaled
    by 255/65535, and floats from 0 to 1 by 255. A stack or an animation is refused.
    """
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            picture = Image.open(BytesIO(data), formats=_FORMATS)
            if picture.width * picture.height > LARGEST_PIXELS:
                raise Image.DecompressionBombError
            # The further frames of a camera's JPEG (MPO) are previews.
            stack = picture.format != "MPO" and getattr(picture, "is_animated", False)
            values = _values(ImageOps.exif_transpose(picture))
    except Image.DecompressionBombError:
        raise InputError(f"{name} claims more than {LARGEST_PIXELS:,} pixels. Reduce the picture.") from None
    except Image.UnidentifiedImageError:
        raise InputError(f"{name} is not a picture in any of {', '.join(_FORMATS)}.") from None
    except Exception as error:  # Pillow's decoders raise many kinds of error on damaged bytes.
        raise InputError(f"{name} is a truncated or damaged picture ({error}). Get it again.") from None
    if stack:
        raise InputError(f"{name} holds several pictures. Save each as a file of its own.")
    if not (values.min() >= 0 and values.max() <= 255):
        raise InputError(f"{name} holds NaN or values of no known range. Save it with 8 or 16 bits.")
    return values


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
