"""From the numbers of a time series to its cleaned channels."""

from dataclasses import replace

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import FileError
from eigenmetric.io.bids.names import has_confounds
from eigenmetric.io.file_data import FileData, SampleFile, good_points
from eigenmetric.io.formats import CONFOUNDS, load
from eigenmetric.io.regions import Regions
from eigenmetric.io.series.channels import check_finite, checked_names, flat_columns, kept_channels, numbered
from eigenmetric.io.series.cleaning import Confounds, check_cleaning, clean, shortened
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
    flat, side_by_side = flat_columns(table) | void, values.swapaxes(0, 1).reshape(length, -1)
    stop = length if data.tmin is not None else _end_of_crop(good_points(data.events, length), reading)
    found = _cleaned(Regions(side_by_side, names, flat, notes, rate=rate, units=units), stop, file, reading)
    series = found.series.reshape(-1, n_epochs, n_bands, len(titles)).swapaxes(0, 1)
    series[..., list(flat)] = 0
    return replace(
        found,
        series=np.ascontiguousarray(series).reshape(-1, n_bands * len(titles)),
        parts=[f"band {band + 1}" for band in range(n_bands)] if n_bands > 1 else [],
    )


def cleaned_scan(regions: Regions, file: SampleFile, reading: Reading) -> Regions:
    """The series of a scan's regions, cleaned."""
    length = len(regions.series)
    check_cleaning(file.path, length, reading, regions.rate)
    found = _cleaned(regions, _end_of_crop(np.full(length, True), reading), file, reading)
    series = np.array(found.series, order="C")
    series[:, list(found.flat)] = 0
    return replace(found, series=series)


def _end_of_crop(good: Array, reading: Reading) -> int:
    """Bad spans are cut out later, so they do not count."""
    if isinstance(reading.crop, str):
        return len(good)
    return min(len(good), int(np.searchsorted(good.cumsum(), reading.crop)) + 1)


def _cleaned(raw: Regions, stop: int, file: SampleFile | None, reading: Reading) -> Regions:
    """Cropped first, so that the filter and the confounds take as much from a long series as from a short."""
    confounds = Confounds()
    if file and has_confounds(file):
        confounds = load(CONFOUNDS)(file, len(raw.series), reading, raw.rate)
    confounds = shortened(confounds, stop, reading)
    mask = confounds.sample_mask
    return replace(
        raw,
        series=clean(raw.series[:stop], confounds, reading, raw.rate),
        notes=raw.notes + confounds.notes,
        confounded=confounds.regressors is not None,
        kept=None if mask is None else np.isin(np.arange(stop), mask),
        quality=confounds.quality,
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
