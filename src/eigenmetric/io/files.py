"""The file of one sample: what it is taken for, going by its format, its shape and the settings."""

from dataclasses import replace

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.io.bids.sidecars import described_rate
from eigenmetric.io.connectomes.matrices import bands_of
from eigenmetric.io.content import Content, Entry, Options
from eigenmetric.io.formats import format_of
from eigenmetric.io.settings import Reading
from eigenmetric.study import Kind


def options_of(reading: Reading) -> Options:
    """The settings that a format's reader needs."""
    return Options(reading.header, reading.time_axis == "columns", reading.variable, reading.channels)


def read_content(entry: Entry, reading: Reading) -> Content:
    """The content of any file but a scan."""
    read = format_of(entry.path, reading.kind).read
    if read is None:
        raise InputError(f"{entry.path} is a scan, which is read through an atlas.")
    content = read(entry)
    if content.kind is None and content.rate is None:
        return replace(content, rate=described_rate(entry.path))
    return content


def kind_of(values: Array, reading: Reading) -> Kind:
    """What a table or an array is taken for. Only with three axes does more than its shape count."""
    if reading.kind != "auto":
        return reading.kind
    if reading.axes or reading.cuts:
        return "series"
    if reading.triangle or reading.connectome or values.ndim == 1:
        return "matrix"
    if values.ndim == 3:
        return "skeleton" if bands_of(values) is None else "matrix"
    return "matrix" if values.ndim == 2 and values.shape[0] == values.shape[1] else "series"
