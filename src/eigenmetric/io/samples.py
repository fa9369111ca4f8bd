"""From the numbers of a file to a checked matrix, series, skeleton, picture or vector."""

from eigenmetric.errors import FileError
from eigenmetric.io.file_data import FileData, SampleFile
from eigenmetric.io.formats import CONVERTERS, load
from eigenmetric.io.regions import Regions
from eigenmetric.io.settings import Reading
from eigenmetric.io.shapes import kind_of
from eigenmetric.study import Kind


def as_sample(name: str, data: FileData, kind: Kind, reading: Reading, file: SampleFile | None) -> Regions:
    """The numbers of a file as a checked sample of ``kind``."""
    values = data.values
    if data.kind not in (None, kind) or (kind == "picture" and data.kind is None):
        cause = f"is a {data.kind or kind_of(values, reading)}, where a {kind} is expected."
        raise FileError(name, cause, "All samples must be of one kind.")
    if values.dtype.kind not in ("biufc" if kind == "matrix" else "biuf") or not values.size:
        raise FileError(name, f"must hold real numbers, but is {values.dtype} of shape {values.shape}.")
    if kind in CONVERTERS:
        return load(CONVERTERS[kind])(name, data, reading, file)
    return Regions(values, None, notes=data.notes)
