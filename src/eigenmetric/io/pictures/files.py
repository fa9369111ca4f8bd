"""A user's picture files."""

from PIL import Image

from eigenmetric.io.file_data import FileData, SampleFile, placeholder, read_bytes
from eigenmetric.io.pictures.images import opened_picture, read_picture
from eigenmetric.io.settings import Reading


def read(file: SampleFile, reading: Reading, header_only: bool = False) -> FileData:
    """A sample's picture."""
    if not header_only:
        return FileData(read_picture(read_bytes(file.path), str(file.path)), "picture")
    with opened_picture(file.path, str(file.path)) as picture:
        colours = () if Image.getmodebase(picture.mode) == "L" else (3,)
        return FileData(placeholder((picture.height, picture.width, *colours)), "picture")
