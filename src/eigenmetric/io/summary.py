"""What the files were taken for: the notes that open a study, and the misreadings that show across files."""

from dataclasses import dataclass

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.io.file_data import FileData
from eigenmetric.io.regions import Regions
from eigenmetric.io.series.rate import in_words
from eigenmetric.io.shapes import advice_on_bands, is_symmetric
from eigenmetric.io.source import Source
from eigenmetric.notes import Note, counted, listing
from eigenmetric.study import Kind

_SHORTEST_EPOCH = 32
"""Fewer columns than this are hardly time points."""


@dataclass(frozen=True)
class FileSummary:
    """What is kept of each file, once its data is no longer held."""

    id: str
    shapes: set[tuple[int, ...]]
    """Those of its samples."""
    saved_shape: tuple[int, ...]
    rate: float | None
    notes: list[Note]
    states_kind: bool
    """Whether its format tells what it holds."""
    names_channels: bool
    is_asymmetric: bool
    first_row: tuple[float, ...] | None
    """For a table without a header."""


def summarise_file(
    name: str, kind: Kind, data: FileData, regions: Regions, samples: list[Array], notes: list[Note]
) -> FileSummary:
    """``samples`` are those that the file's ``data`` gave."""
    first = samples[0]
    asymmetric = kind == "matrix" and np.isfinite(first).all() and not is_symmetric(first.astype(float), 1e-3)
    first_row = tuple(data.values[0].tolist()) if data.lines and data.names is None else None
    shapes = {sample.shape for sample in samples}
    return FileSummary(
        name,
        shapes,
        data.values.shape,
        regions.rate,
        notes,
        data.kind is not None,
        regions.names is not None,
        bool(asymmetric),
        first_row,
    )


def check_guesses(files: list[FileSummary], kind: Kind, source: Source) -> None:
    """Refuse what all the files together show to be misread."""
    reading, log = source.reading, source.log
    if reading.kind == "auto" and (asymmetric := [file.id for file in files if file.is_asymmetric]):
        log.error(
            f"Square but not symmetric: {listing(asymmetric)}. Mend the matrices or, if these are time "
            "series, set reading.kind=series."
        )
    shape = max(shape for file in files for shape in file.shapes)
    if kind == "skeleton" and reading.kind == "auto" and not files[-1].states_kind and shape[0] < shape[1]:
        log.error(
            f"The samples have shape {shape}: as skeletons, more joints than frames. "
            f"{advice_on_bands(shape)} For skeletons, set reading.kind=skeleton."
        )
    if kind == "series" and _may_be_transposed(files, source):
        length, count = files[0].saved_shape
        log.error(
            f"The series have {length} rows and {count} columns, and nothing says which is time. If they "
            f"have {length} channels, as in MNE's arrays, set reading.time_axis=columns; if they have "
            f"{count}, set reading.time_axis=rows."
        )
    row = files[0].first_row if len({file.first_row for file in files}) == 1 and len(files) > 2 else None
    codes = row and len(set(row)) == len(row) > 1 and all(float(value).is_integer() for value in row)
    if codes and not source.trained and kind == "series" and reading.header is None:
        log.error(
            "Every table opens with the same whole numbers. If they name the columns, "
            "set reading.header=true; if they are a time point, set it to false."
        )


def _may_be_transposed(files: list[FileSummary], source: Source) -> bool:
    """Names of the columns settle it, and so do files that differ in their number of rows."""
    shapes = {file.saved_shape for file in files}
    is_told = source.trained or source.reading.time_axis != "auto" or source.reading.axes
    if is_told or len(shapes) > 1 or any(file.states_kind or file.names_channels for file in files):
        return False
    length, count = shapes.pop()
    return length < count and count >= _SHORTEST_EPOCH


def opening_notes(files: list[FileSummary], kind: Kind, n: int, source: Source, maps: bool) -> list[str]:
    """What was read, and how it was cleaned. ``maps`` says whether an atlas is one of maps."""
    reading, guessed = source.reading, not files[-1].states_kind
    shapes = sorted(shape for file in files for shape in file.shapes)
    opening, shape = f"Read {counted(n, 'sample')} as", shapes[0]
    if kind == "skeleton":
        doubt = f" {advice_on_bands(shape)}" if guessed and reading.kind == "auto" else ""
        return [f"{opening} skeletons of {shape[1]} joints.{doubt}"]
    if kind == "feature-map":
        return [f"{opening} feature maps of {shape[0]} channels, each {shape[1]} × {shape[2]}."]
    if kind != "series":
        return [
            f"{opening} {shape[0]} × {shape[0]} matrices." if kind == "matrix" else f"{opening} pictures."
        ]
    columns = "channels"
    if reading.atlas:
        columns = f"{'maps' if maps else 'region means'} under the atlas {reading.atlas.name}"
    span = " to ".join(dict.fromkeys(map(str, (shapes[0][0], shapes[-1][0]))))
    rates = " or ".join(map(in_words, sorted({file.rate for file in files if file.rate})))
    timing = f"{span} time points and a {rates}" if rates else f"{span} time points"
    return [f"{opening} time series of {shape[1]} {columns}, with {timing}.", *_processing_notes(source)]


def _processing_notes(source: Source) -> list[str]:
    reading, confounded = source.reading, any(file.confounds for file in source.files.values())
    chosen = listing(reading.confound_columns) or "in all columns of their tables"
    steps = {
        f"re-referenced to {listing(reading.reference)}": reading.reference,
        f"notch filtered at {listing(f'{one:g}' for one in reading.notch)} Hz": reading.notch,
        f"resampled to {reading.resample} Hz": reading.resample,
        "detrended": reading.detrend,
        f"high-pass filtered at {reading.high_pass} Hz": reading.high_pass,
        f"low-pass filtered at {reading.low_pass} Hz": reading.low_pass,
        f"scrubbed where the head moved over {reading.scrub} mm": reading.scrub,
        f"rid of the confounds {chosen}": confounded and not reading.confound_strategy,
        f"rid of the confounds of the strategy {reading.confound_strategy}": (
            confounded and reading.confound_strategy not in (None, "none")
        ),
    }
    done = [step for step, used in steps.items() if used]
    notes = [f"The series were {', '.join(done) or 'neither detrended nor filtered here'}."]
    if reading.epoch:
        notes.append(f"An epoch runs from {reading.epoch[0]:g} to {reading.epoch[1]:g} s after its event.")
    if reading.window:
        step = reading.window_step or reading.window
        notes.append(f"A window of {reading.window:g} s starts every {step:g} s.")
    return notes
