"""From the numbers of a time series to its cleaned channels."""

from pathlib import Path

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.io.connectomes.matrices import is_symmetric
from eigenmetric.io.content import Content
from eigenmetric.io.fmri.confounds import read_nuisance
from eigenmetric.io.regions import Regions
from eigenmetric.io.series.channels import check_finite, checked_names, flat_columns, kept_channels, numbered
from eigenmetric.io.series.cleaning import check_cleaning, clean, settled_rate
from eigenmetric.io.settings import Reading
from eigenmetric.notes import listing


def as_series(
    name: str, content: Content, reading: Reading, path: Path | None, confounds: Path | None
) -> Regions:
    """The epochs of a file are cleaned one by one, and come end to end."""
    notes, values = list(content.notes), _with_all_axes(name, content, reading)
    n_epochs, length, n_bands, count = values.shape
    names, units = checked_names(content.names, count, notes), content.units
    if reading.channels:
        names = names or numbered(count)
        kept = kept_channels(name, names, reading)
        if others := [one for i, one in enumerate(names) if i not in kept]:
            notes.append(f"These channels are not among those asked for: {listing(others)}")
        values, names, units = values[..., kept], [names[i] for i in kept], units and [units[i] for i in kept]
    values, titles = values.astype(np.float64), names or numbered(values.shape[-1])
    void = {int(i): "missing" for i in np.flatnonzero(np.isnan(values).all(axis=(0, 1, 2)))}
    void |= {i: "marked as bad" for i, title in enumerate(titles) if title in content.bad}
    values[..., [*void, *(i for i, title in enumerate(titles) if title in reading.exclude_regions)]] = 0
    table = values.reshape(-1, len(titles))
    check_finite(name, table, titles, content.lines)
    if len(table) > 2 and table.any() and is_symmetric(table, 1e-12):
        raise InputError(f"{name} is a symmetric matrix, where a time series is expected.")
    if np.abs(table).max() > 1e140:
        raise InputError(f"{name} holds values above 1e140, whose squares overflow. Mend or rescale them.")

    rate = settled_rate(content.rate, reading, notes)
    check_cleaning(name, length, reading, rate)
    nuisance = read_nuisance(path, confounds, length, reading, rate)
    flat = flat_columns(table) | void
    cleaned = clean(values.swapaxes(0, 1).reshape(length, -1), nuisance, reading, rate)
    series = cleaned.reshape(-1, n_epochs, n_bands, len(titles)).swapaxes(0, 1)
    series[..., list(flat)] = 0
    return Regions(
        np.ascontiguousarray(series).reshape(-1, n_bands * len(titles)),
        names,
        flat,
        notes + nuisance.notes,
        confounded=nuisance.regressors is not None,
        parts=[f"band {band + 1}" for band in range(n_bands)] if n_bands > 1 else [],
        rate=rate,
        units=units,
    )


def _with_all_axes(name: str, content: Content, reading: Reading) -> Array:
    """(epoch, time, band, channel)."""
    values = content.values
    if content.first_time is not None:
        return values[:, :, None]
    if values.ndim == 3 and reading.axes:
        return values.transpose([reading.axes.index(axis) for axis in ("time", "band", "channel")])[None]
    if values.ndim == 3:
        raise InputError(f"{name} has shape {values.shape}. {advice_on_bands(values.shape)}")
    if values.ndim != 2 or reading.axes:
        wanted = "reading.axes names three axes" if reading.axes else "a series has rows and columns"
        raise InputError(f"{name} has shape {values.shape}, but {wanted}.")
    turned = reading.time_axis == "columns" and not content.upright
    return (values.T if turned else values)[None, :, None]


def advice_on_bands(shape: tuple[int, ...]) -> str:
    """The setting that reads an array of three axes, if its longest is time and its shortest the bands."""
    by_length = np.argsort(np.argsort(shape, kind="stable"))
    axes = ",".join(("band", "channel", "time")[rank] for rank in by_length)
    return f"If it holds a series in several bands, name its axes, as in reading.axes=[{axes}]."
