"""A setting that would do nothing is refused, lest the user believe that it was applied."""

from eigenmetric.io.arrays.stack import Stack
from eigenmetric.io.metadata.sheet import Sheet
from eigenmetric.study import Kind

_FOR_SERIES = (
    *("detrend", "low_pass", "high_pass", "confound_columns", "confound_strategy", "scrub", "axes"),
    *("events", "epoch", "window"),
)


def idle_settings(source: Sheet | Stack, kind: Kind, of_scans: bool, of_folder: bool) -> list[str]:
    """An error for each."""
    reading = source.reading
    confounded = isinstance(source, Sheet) and any(entry.confounds for entry in source.entries)
    takers: list[tuple[tuple[str, ...], bool, str]] = [
        (_FOR_SERIES, kind == "series", f"scans and time series, but each sample is a {kind}"),
        (
            ("channels", "exclude_regions"),
            kind in ("series", "matrix"),
            f"series and matrices, but each sample is a {kind}",
        ),
        (("connectome", "triangle"), kind == "matrix", f"matrices, but each sample is a {kind}"),
        (("atlas",), of_scans, "NIfTI scans, and there are none"),
        (("entities",), of_folder, "a BIDS folder"),
        (("path_pattern",), isinstance(source, Sheet) and not of_folder, "a sample sheet"),
        (("events", "epoch", "window"), isinstance(source, Sheet), "recordings in files of their own"),
    ]
    idle = {
        key: what
        for keys, applies, what in takers[::-1]
        for key in keys
        if not applies and getattr(reading, key)
    }
    errors = [f"reading.{key} applies only to {what}. Leave it out." for key, what in idle.items()]
    if reading.kind not in ("auto", kind):
        errors.append(f"reading.kind is {reading.kind}, but each sample is a {kind}. Leave it out.")
    for key in "confound_columns", "confound_strategy", "scrub":
        if kind == "series" and getattr(reading, key) not in (None, (), "none") and not confounded:
            errors.append(
                f"reading.{key} needs a column of the sheet titled confounds, "
                "or fMRIPrep's tables beside the scans."
            )
    if kind != "series" and confounded:
        errors.append(f"Confounds apply only to scans and time series, but each sample is a {kind}.")
    return errors
