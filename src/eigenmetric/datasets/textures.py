"""The three photographs of textures that scikit-image ships."""

from importlib.resources import files
from pathlib import Path

import numpy as np

from eigenmetric.io.pictures.images import read_picture, thumbnail
from eigenmetric.study import Study, metadata_table

_NAMES = ("brick", "grass", "gravel")


def read(path: Path | None = None) -> Study:
    """Three grey pictures of 512 × 512 pixels, each a class."""
    # Read from the package itself, since its loaders may create a cache folder or try a download.
    pictures = [
        read_picture((files("skimage") / "data" / f"{name}.png").read_bytes(), name) for name in _NAMES
    ]
    names = np.array(_NAMES)
    return Study(
        "picture",
        pictures,
        metadata_table(id=names, label=names),
        thumbnails=np.stack([*map(thumbnail, pictures)]),
    )
