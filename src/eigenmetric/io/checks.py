"""What is checked once the first file shows what a study holds, and before the others are read."""

from dataclasses import dataclass
from math import prod

from eigenmetric.io.limits import check_array, check_size
from eigenmetric.io.source import Source
from eigenmetric.notes import listing
from eigenmetric.study import MOST_EPOCH_VALUES, Kind

_PIXEL_FEATURES = 43
_FOR_SERIES = (
    *("detrend", "low_pass", "high_pass", "confound_columns", "confound_strategy", "scrub", "axes"),
    *("events", "epoch", "window", "thin", "reference", "notch", "resample", "reject", "rename"),
)


@dataclass(frozen=True)
class DataSize:
    """Estimates from the first file, from which a job's memory and time follow."""

    n: int
    d: int
    """The side of a sample's matrix under the default descriptor."""
    raw_bytes: int
    """What is held at once: all samples or their regions, or a recording, the matrices and the epochs."""


def estimate_size(source: Source, kind: Kind, shape: tuple[int, ...], n_samples: int = 1) -> DataSize:
    """The first file holds an array of ``shape``, from which ``n_samples`` are cut."""
    n = len(source.table) * n_samples
    d = _PIXEL_FEATURES if kind == "picture" else prod(shape[1:]) * (2 if kind == "skeleton" else 1)
    d = shape[0] if kind == "feature-map" else d
    held = len(source.table) * prod(shape)
    held = prod(shape) + n * d * d + min(held, MOST_EPOCH_VALUES) if source.holds_recordings else held
    return DataSize(n, d, held * (1 if kind == "picture" else 8))


def check_study(source: Source, kind: Kind, shape: tuple[int, ...], n_samples: int = 1) -> None:
    """Log a size past the limits, confounds that only some samples have, and settings that do nothing."""
    size, log = estimate_size(source, kind, shape, n_samples), source.log
    bare = [source.table["id"][row] for row, file in source.files.items() if not file.confounds]
    if 0 < len(bare) < len(source.files):
        log.error(
            f"No confounds for {listing(bare)}, though the others have them. Give them for all or none."
        )
    with log.collecting():
        check_size(size.n, size.d)
        check_array(f"{size.n:,} samples of shape {shape}", size.raw_bytes // 8)
    _check_settings(source, kind)


def _check_settings(source: Source, kind: Kind) -> None:
    """A setting that would do nothing is refused, lest the user believe that it was applied."""
    reading, log, of_files, of_folder = source.reading, source.log, bool(source.files), source.path.is_dir()
    but = f"but each sample is a {kind}"
    uses: list[tuple[tuple[str, ...], bool, str]] = [
        (_FOR_SERIES, kind == "series", f"scans and time series, {but}"),
        (
            ("channels", "exclude_regions", "networks"),
            kind in ("series", "matrix"),
            f"series and matrices, {but}",
        ),
        (("connectome", "triangle"), kind == "matrix", f"matrices, {but}"),
        (("atlas",), bool(source.scans), "NIfTI scans, and there are none"),
        (
            ("reference", "notch", "resample", "rename"),
            not source.scans,
            "recordings and tables, and not to scans",
        ),
        (("reject", "event_column", "stream"), source.holds_recordings, "recordings, epochs and windows"),
        (("entities",), of_folder, "a BIDS folder"),
        (("path_pattern",), of_files and not of_folder, "a sample sheet"),
        (("events", "epoch", "window"), of_files, "recordings in files of their own"),
    ]
    unused = {key: what for keys, applies, what in uses[::-1] if not applies for key in keys}
    for key, what in unused.items():
        if getattr(reading, key):
            log.error(f"reading.{key} applies only to {what}. Leave it out.")
    if isinstance(reading.crop, int) and kind != "series":
        log.error(f"reading.crop applies only to scans and time series, {but}. Leave it out.")
    if reading.kind not in ("auto", kind):
        log.error(f"reading.kind is {reading.kind}, {but}. Leave it out.")
    confounded = any(file.confounds for file in source.files.values())
    for key in "confound_columns", "confound_strategy", "scrub":
        if kind == "series" and getattr(reading, key) not in (None, (), "none") and not confounded:
            log.error(
                f"reading.{key} needs a column of the sheet titled confounds, "
                "or fMRIPrep's tables beside the scans."
            )
    if kind != "series" and confounded:
        log.error(f"Confounds apply only to scans and time series, {but}.")
