"""From the numbers of a time series to its cleaned channels."""

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import FileError
from eigenmetric.io.bids.names import has_confounds
from eigenmetric.io.file_data import FileData, SampleFile
from eigenmetric.io.formats import CONFOUNDS, load
from eigenmetric.io.regions import Regions
from eigenmetric.io.series.channels import check_finite, checked_names, flat_columns, kept_channels, numbered
from eigenmetric.io.series.cleaning import Confounds, check_cleaning, clean
from eigenmetric.io.series.rate import settled_rate
from eigenmetric.io.settings import Reading
from eigenmetric.io.shapes import advice_on_bands, is_symmetric
from eigenmetric.notes import Note, listing


def as_series(name: str, data: FileData, reading: Reading, file: SampleFile | None) -> Regions:
    """The chosen channels, cleaned. The epochs of a file are cleaned one by one, and come end to end."""
    notes, values = list(data.notes), _with_all_axes(name, data, reading)
    n_epochs, length, n_bands, count = values.shape
    names, units = checked_names(data.names, count, notes), data.units
    if reading.channels:
        names = names or numbered(count)
        kept = kept_channels(name, names, reading)
        if others := [one for i, one in enumerate(names) if i not in kept]:
            notes.append(Note(f"These channels are not among those asked for: {listing(others)}"))
        values, names, units = values[..., kept], [names[i] for i in kept], units and [units[i] for i in kept]
    values, titles = values.astype(np.float64), names or numbered(values.shape[-1])
    void = {int(i): "missing" for i in np.flatnonzero(np.isnan(values).all(axis=(0, 1, 2)))}
    void |= {i: "marked as bad" for i, title in enumerate(titles) if title in data.bads}
    values[..., [*void, *(i for i, title in enumerate(titles) if title in reading.exclude_regions)]] = 0
    table = values.reshape(-1, len(titles))
    check_finite(name, table, titles, data.lines)
    if len(table) > 2 and table.any() and is_symmetric(table, 1e-12):
        raise FileError(name, "is a symmetric matrix, where a time series is expected.")
    if np.abs(table).max() > 1e140:
        raise FileError(name, "holds values above 1e140, whose squares overflow.", "Mend or rescale them.")

    rate = settled_rate(data.rate, reading, notes)
    check_cleaning(name, length, reading, rate)
    confounds = load(CONFOUNDS)(file, length, reading, rate) if file and has_confounds(file) else Confounds()
    flat = flat_columns(table) | void
    cleaned = clean(values.swapaxes(0, 1).reshape(length, -1), confounds, reading, rate)
    series = cleaned.reshape(-1, n_epochs, n_bands, len(titles)).swapaxes(0, 1)
    series[..., list(flat)] = 0
    return Regions(
        np.ascontiguousarray(series).reshape(-1, n_bands * len(titles)),
        names,
        flat,
        notes + confounds.notes,
        confounded=confounds.regressors is not None,
        parts=[f"band {band + 1}" for band in range(n_bands)] if n_bands > 1 else [],
        rate=rate,
        units=units,
    )


def series_shape(name: str, header: FileData, reading: Reading) -> tuple[int, int]:
    """The shape that ``as_series`` gives, from a header alone."""
    n_epochs, length, n_bands, count = _with_all_axes(name, header, reading).shape
    names = checked_names(header.names, count, []) or numbered(count)
    return n_epochs * length, n_bands * len(kept_channels(name, names, reading))


def _with_all_axes(name: str, data: FileData, reading: Reading) -> Array:
    """(epoch, time, band, channel)."""
    values = data.values
    if data.tmin is not None:
        return values[:, :, None]
    if values.ndim == 3 and reading.axes:
        return values.transpose([reading.axes.index(axis) for axis in ("time", "band", "channel")])[None]
    if values.ndim == 3:
        raise FileError(name, f"has shape {values.shape}. {advice_on_bands(values.shape)}")
    if values.ndim != 2 or reading.axes:
        wanted = "reading.axes names three axes" if reading.axes else "a series has rows and columns"
        raise FileError(name, f"has shape {values.shape}, but {wanted}.")
    turned = reading.transposed and not data.time_first
    return (values.T if turned else values)[None, :, None]
