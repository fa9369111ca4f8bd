"""From the numbers of a time series to its cleaned channels."""

from dataclasses import replace
from math import isclose

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import FileError
from eigenmetric.features.bands import filled
from eigenmetric.io.bids.derivatives import has_confounds
from eigenmetric.io.channel_names import of_same_cap, places_of
from eigenmetric.io.events.event import Event, good_points, runs, stretches
from eigenmetric.io.file_data import FileData, SampleFile
from eigenmetric.io.formats import CONFOUNDS, load
from eigenmetric.io.regions import Regions
from eigenmetric.io.series.channels import check_finite, checked_names, flat_columns, kept_channels, numbered
from eigenmetric.io.series.cleaning import Confounds, check_cleaning, clean, shortened
from eigenmetric.io.series.electrodes import interpolation, rereference
from eigenmetric.io.series.rate import needed_rate, settled_rate
from eigenmetric.io.series.sampling import at_new_rate, without_hum
from eigenmetric.io.settings import Reading
from eigenmetric.io.shapes import advice_on_bands, is_symmetric
from eigenmetric.notes import Note, listing


def as_series(name: str, data: FileData, reading: Reading, file: SampleFile | None) -> Regions:
    """The chosen channels, cleaned. The epochs of a file are cleaned one by one, and come end to end."""
    values, raw = _channels(name, data, reading)
    n_epochs, length, n_bands, count = values.shape
    series, events, rate = (
        values.swapaxes(0, 1).reshape(length, -1),
        data.events,
        settled_rate(data.rate, reading, raw.notes),
    )
    is_continuous = data.tmin is None
    if reading.notch:
        series = without_hum(
            name, series, events * is_continuous, reading, needed_rate(name, rate, "a notch")
        )
    if reading.resample and not isclose(ratio := reading.resample / needed_rate(name, rate, "resampling"), 1):
        series, events = at_new_rate(name, series, events, events * is_continuous, ratio)
    raw = replace(raw, series=series, rate=reading.resample or rate, events=events * is_continuous)
    check_cleaning(name, len(series), reading, raw.rate)
    stop = _end_of_crop(good_points(events, len(series)), reading) if is_continuous else len(series)
    found = _cleaned(raw, stop, file, reading)
    epochs = found.series.reshape(-1, n_epochs, n_bands, count).swapaxes(0, 1)
    epochs[..., list(raw.flat)] = 0
    return replace(
        found,
        series=np.ascontiguousarray(epochs).reshape(-1, n_bands * count),
        parts=[f"band {band + 1}" for band in range(n_bands)] if n_bands > 1 else [],
        events=found.events if is_continuous else events,
    )


def _channels(name: str, data: FileData, reading: Reading) -> tuple[Array, Regions]:
    """(epoch, time, band, channel): the chosen ones, interpolated and re-referenced; and their details."""
    notes, values = list(data.notes), _with_all_axes(name, data, reading)
    own_names, titles = _titles(data, values.shape[-1], reading, notes)
    kept, values = kept_channels(name, titles, reading), values.astype(np.float64)
    if others := [one for i, one in enumerate(titles) if i not in kept]:
        notes.append(Note(f"These channels are not among those asked for: {listing(others)}"))
    void = {int(i): "missing" for i in np.flatnonzero(np.isnan(values).all(axis=(0, 1, 2)))}
    void |= dict.fromkeys(places_of(data.bads, own_names or titles), "marked as bad")
    of_reference = places_of(reading.reference, titles)
    used = [i for i in kept if i not in [*places_of(reading.exclude_regions, titles), *of_reference]]
    cap = _averaged(data, titles, used, values, reading) if reading.reference == ("average",) else []
    values[..., [i for i in range(len(titles)) if i in void or i not in [*used, *of_reference, *cap]]] = 0
    table = values.reshape(-1, len(titles))
    _check_values(name, table[:, kept], [titles[i] for i in kept], data.lines)
    flat = flat_columns(table) | void
    bad, good = [i for i in used if i in flat], [i for i in used if i not in flat]
    weights, quality = interpolation(data, own_names or titles, bad, good), {}
    if weights is not None and (asked := [i for i in places_of(data.to_interpolate, titles) if i in bad]):
        values[..., asked] = values[..., good] @ weights[list(map(bad.index, asked))].T
        flat = {i: cause for i, cause in flat.items() if i not in asked}
        notes.append(Note("Bad channels are interpolated", listing(titles[i] for i in asked)))
        quality["interpolated"] = len(asked) / len(used)
    if reading.reference:
        unusable = flat.keys() & {*void, *used, *cap}
        rereference(name, values, titles, data.types, used, cap, unusable, reading)
        flat |= dict.fromkeys(of_reference, "the reference")
    is_named = own_names is not None or bool(reading.channels)
    return values[..., kept] if reading.channels else values, Regions(
        np.empty((0, len(kept))),
        [titles[i] for i in kept] if is_named else None,
        {place: flat[i] for place, i in enumerate(kept) if i in flat},
        notes,
        units=data.units and [data.units[i] for i in kept],
        quality=quality,
        numbers=None if is_named else titles,
        types=data.types and [data.types[i] for i in kept],
        can_interpolate=weights is not None,
    )


def _averaged(
    data: FileData, titles: list[str], used: list[int], values: Array, reading: Reading
) -> list[int]:
    """The channels of an average reference: also those of the cap that ``channels`` leaves out."""
    excluded = places_of(reading.exclude_regions, titles)
    others = [] if data.averages_used_only else of_same_cap(titles, used)
    return [*used, *(i for i in others if i not in excluded and np.isfinite(values[..., i]).all())]


def _titles(
    data: FileData, count: int, reading: Reading, notes: list[Note]
) -> tuple[list[str] | None, list[str]]:
    """The channels' names in the file, if it has any; and what the settings call them."""
    names = checked_names(data.names, count, notes)
    titles = [reading.rename.get(one, one) for one in names or data.numbers or numbered(count)]
    if len(set(titles)) < count:
        raise FileError("reading.rename", f"gives two channels one name: {listing(titles, 70)}.")
    return names, titles


def _check_values(name: str, table: Array, titles: list[str], lines: list[int] | None) -> None:
    check_finite(name, table, titles, lines)
    if len(table) > 2 and table.any() and is_symmetric(table, 1e-12):
        raise FileError(name, "is a symmetric matrix, where a time series is expected.")
    if np.abs(table).max() > 1e140:
        raise FileError(name, "holds values above 1e140, whose squares overflow.", "Mend or rescale them.")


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
        if reading.resample:
            raise FileError(
                file.path, "has confounds, which cannot be resampled.", "Leave reading.resample out."
            )
        confounds = load(CONFOUNDS)(file, len(raw.series), reading, raw.rate)
    confounds = shortened(confounds, stop, reading)
    series = clean(raw.series[:stop], stretches(raw.events, stop), confounds, reading, raw.rate)
    kept = None if confounds.sample_mask is None else np.isin(np.arange(stop), confounds.sample_mask)
    found = replace(
        raw,
        series=series,
        notes=raw.notes + confounds.notes,
        confounded=confounds.regressors is not None,
        kept=kept,
        quality=raw.quality | confounds.quality,
    )
    if kept is None:
        return found
    if not reading.cuts:
        before = np.append(0, kept.cumsum())
        ends = np.clip([[one.start, one.stop] for one in raw.events], 0, stop).astype(int)
        return replace(
            found,
            events=[
                Event(int(before[a]), one.name, int(before[b] - before[a]))
                for one, (a, b) in zip(raw.events, ends, strict=True)
            ],
        )
    # Epochs and windows go by the time, so what is scrubbed keeps its place, and is marked as bad.
    whole = filled(series, kept)
    scrubbed = [
        Event(int(at), "bad volumes", int(n)) for at, n in zip(*runs(kept), strict=True) if not kept[at]
    ]
    return replace(found, series=whole, kept=None, events=[*raw.events, *scrubbed])


def series_shape(name: str, header: FileData, reading: Reading) -> tuple[int, int]:
    """The shape that ``as_series`` gives, from a header alone."""
    n_epochs, length, n_bands, count = _with_all_axes(name, header, reading).shape
    return n_epochs * length, n_bands * len(
        kept_channels(name, _titles(header, count, reading, [])[1], reading)
    )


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
