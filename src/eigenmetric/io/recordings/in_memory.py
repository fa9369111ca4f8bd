"""MNE's ``Epochs`` for a saved model, read as a file of them would be."""

from pathlib import Path
from typing import Any

from eigenmetric.arrays import Array
from eigenmetric.io.channel_matching import ChannelMatcher
from eigenmetric.io.log import ReadLog
from eigenmetric.io.recordings.epochs import segments_of
from eigenmetric.io.recordings.mne_files import content_of
from eigenmetric.io.regions import Layout
from eigenmetric.io.series.series import as_series
from eigenmetric.io.settings import Reading
from eigenmetric.study import FileFormat

_NAME = "The Epochs"


def series_of_epochs(epochs: Any, file_format: FileFormat) -> tuple[list[Array], float | None]:
    """A (time, channel) series for every epoch, whatever its event; and their sampling rate."""
    import mne

    assert file_format.layout is not None
    whole: dict[str, Any] = {
        "events": {},
        "window": None,
        "window_step": None,
        "sampling_rate": None,
        "repetition_time": None,
    }
    reading, log = Reading(**file_format.reading | whole), ReadLog()
    with mne.use_log_level("error"):
        data = content_of(epochs.copy().load_data(), Path(_NAME), reading)
    regions, matcher = (
        as_series(_NAME, data, reading, None),
        ChannelMatcher(reading, Layout(**file_format.layout)),
    )
    series = matcher.match(_NAME, regions)
    matcher.finish(log)
    log.raise_errors(_NAME)
    segments, _ = segments_of(_NAME, data, len(series), regions.rate, reading, [])
    return [series[one.start : one.stop] for one in segments], regions.rate
