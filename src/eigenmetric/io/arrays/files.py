"""NumPy and MATLAB files that hold one sample."""

from contextlib import suppress

from eigenmetric.errors import InputError
from eigenmetric.io.arrays.variables import (
    CHANNELS,
    RATES,
    data_variable,
    find_variable,
    read_rate,
    read_texts,
    read_variable,
    variable_names,
    variable_shape,
)
from eigenmetric.io.bids.sidecars import described_rate
from eigenmetric.io.file_data import FileData, SampleFile, placeholder
from eigenmetric.io.settings import Reading
from eigenmetric.notes import Note, listing


def read(file: SampleFile, reading: Reading, header_only: bool = False) -> FileData:
    """A sample's array, with the names of its channels and its rate if the file has those."""
    path, present = file.path, variable_names(file.path)
    name = data_variable(path, reading.variable, 2)
    channels, rate = find_variable(present, CHANNELS), find_variable(present, RATES)
    used, names, hertz = [name], None, None
    # An array that merely has such a name may hold something else.
    with suppress(InputError):
        names = read_texts(path, channels) if channels else None
        used += filter(None, [channels])
    with suppress(InputError):
        hertz = read_rate(path, rate) if rate else None
        used += filter(None, [rate])
    unused = [other for other in present if other not in used]
    notes = [Note(f"These arrays are not used: {listing(unused)}")] if unused else []
    shape = variable_shape(path, name) if header_only else None
    values = placeholder(shape) if shape else read_variable(path, name)
    return FileData(values, names=names, notes=notes, rate=hertz or described_rate(path))
