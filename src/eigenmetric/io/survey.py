"""A look at a user's data before any job: its files, its size, and the errors that its headers show."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from eigenmetric.io.bids.derivatives import has_confounds, motion_beside, outliers_beside
from eigenmetric.io.bids.inheritance import descriptions
from eigenmetric.io.channel_matching import ChannelMatcher
from eigenmetric.io.checks import DataSize, check_study, estimate_size
from eigenmetric.io.events.files import events_file, with_listed_events
from eigenmetric.io.events.names import for_recording
from eigenmetric.io.file_data import FileData, SampleFile
from eigenmetric.io.fmri.atlas import names_beside, read_atlas
from eigenmetric.io.fmri.scans import read_header
from eigenmetric.io.formats import (
    ATLAS,
    CONFOUNDS,
    CONVERTERS,
    EPOCHS,
    EVENTS,
    MATLAB,
    SCAN,
    SCAN_CLEANING,
    format_of,
    full_name,
    is_matlab,
    load,
    opener_of,
)
from eigenmetric.io.recordings.epochs import segments_of
from eigenmetric.io.samples import as_sample
from eigenmetric.io.series.channels import kept_regions
from eigenmetric.io.series.cleaning import check_cleaning
from eigenmetric.io.series.confounds import read_confounds
from eigenmetric.io.series.series import series_shape
from eigenmetric.io.settings import Reading
from eigenmetric.io.shapes import kind_of
from eigenmetric.io.source import Source, open_source
from eigenmetric.study import ENOUGH_FOR_A_DOMAIN, SLOWEST_EPOCHS, Kind

_CONFOUND_BYTES = 5 * 10**6
"""Confounds tables are checked here up to this much text. The rest wait for the job that reads."""


@dataclass(frozen=True)
class Survey:
    """What a run must know in order to plan its jobs."""

    source: Source
    kind: Kind
    size: DataSize
    files: list[Path]
    """Every file that the result depends on."""
    may_be_epochs: bool = False
    """Whether the first file holds series of a high enough rate, and not one whole recording."""

    @property
    def readers(self) -> list[str]:
        """The code that reading this study loads by name, as ``module:function``."""
        source, files = self.source, self.source.files.values()
        names = {
            opener_of(source.path),
            *(format_of(file.path, source.reading.kind).reader for file in files),
        }
        # Scans are extracted by jobs of their own.
        tables = [file for file in files if not SCAN.matches(file.path)]
        further = {
            CONVERTERS.get(self.kind): tables or not files,
            ATLAS: source.scans,
            SCAN_CLEANING: source.scans,
            CONFOUNDS: any(map(has_confounds, files)),
            EPOCHS: source.holds_recordings,
            EVENTS: source.holds_recordings,
            MATLAB: any(map(is_matlab, self.files)),
        }
        names |= {name for name, needed in further.items() if name and needed}
        return sorted(map(full_name, names - {SCAN.reader}))

    @property
    def may_have_domains(self) -> bool:
        """Whether enough samples may share a group, a session or a site for these to be aligned."""
        table = self.source.table
        counts = [table[name].nunique() for name in ("group", "session", "site") if name in table]
        return self.source.holds_recordings or any(len(table) >= ENOUGH_FOR_A_DOMAIN * n for n in counts)


@dataclass(frozen=True)
class _FirstFile:
    kind: Kind
    shape: tuple[int, ...]
    n_samples: int = 1
    may_be_epochs: bool = False
    is_guess: bool = False
    """Whether the samples could not be counted, since their events lie in a trigger channel."""


def survey(path: Path, reading: Reading) -> Survey:
    """Look at labelled data, or raise one error that lists what is wrong.

    Of the samples, only the first is looked at, and only its header where the format has one.
    """
    source = open_source(path, reading)
    files, first = files_of(source), None
    with source.log.collecting():
        first = _check_scans(source) if source.scans else _first_file(source)
    if first is None:
        source.log.raise_errors(path)
    assert first is not None
    # A guess refuses nothing. The job applies the limits again, once it has counted the epochs.
    check_study(source, first.kind, first.shape, 1 if first.is_guess else first.n_samples)
    source.log.raise_errors(path)
    size = estimate_size(source, first.kind, first.shape, first.n_samples)
    return Survey(source, first.kind, size, files, first.may_be_epochs)


def _sidecars_of(file: SampleFile) -> list[Path]:
    """The small files that say how to read a scan or a table, or its confounds."""
    of_confounds = descriptions(file.confounds) if file.confounds else []
    beside = outliers_beside(file.path), motion_beside(file.path)
    return list(filter(None, [*descriptions(file.path), *beside, *of_confounds]))


def files_of(source: Source) -> list[Path]:
    """Every file that reading a source opens."""
    files = list[Path | None](source.sheets if source.path.is_dir() else [source.path])
    for file in source.files.values():
        files += [
            file.path,
            file.confounds,
            *_sidecars_of(file),
            events_file(file) if source.holds_recordings else None,
        ]
        with source.log.collecting():
            if companions := format_of(file.path, source.reading.kind).companions:
                files += load(companions)(file)
    if source.scans and (atlas := source.reading.atlas):
        files += [atlas, names_beside(atlas)]
    return list(dict.fromkeys(filter(None, files)))


def _first_file(source: Source) -> _FirstFile:
    row = source.table.index[0]
    if file := source.files.get(row):
        source = replace(source, reading=for_recording(source.reading, file.path))
    reading = source.reading
    name = str(file.path) if file else f"Sample {source.table['id'][row]}"
    data, header_only = _first_data(source, row)
    kind = data.kind or kind_of(data.values, reading)
    is_fast = kind == "series" and (reading.resample or reading.rate or data.rate or 0) >= SLOWEST_EPOCHS
    if not file and data.values.ndim == 2:
        shape = data.values.shape
        return _FirstFile(kind, shape[::-1] if kind == "series" and reading.transposed else shape, 1, is_fast)
    if kind == "series" and header_only:
        shape = series_shape(name, data, reading)
    else:
        # Cleaning takes long, and changes no shape.
        plain = reading.model_copy(
            update={"detrend": False, "low_pass": None, "high_pass": None, "notch": (), "resample": None}
        )
        shape = as_sample(name, data, kind, plain, None).series.shape
    if kind != "series" or not source.holds_recordings:
        return _FirstFile(kind, shape, 1, is_fast)
    rate, data = reading.rate or data.rate, with_listed_events(data, file, reading) if file else data
    if data.unread_triggers and rate and (reading.events or reading.epoch):
        first, last = reading.epoch or (0, np.inf)
        seconds = min(last - first, reading.window_step or reading.window or np.inf)
        return _FirstFile(kind, shape, 1 + int(shape[0] / rate / seconds), is_fast, is_guess=True)
    n_samples = len(segments_of(name, data, shape[0], rate, reading, [])[0])
    return _FirstFile(kind, shape, n_samples, is_fast and (bool(reading.cuts) or data.tmin is not None))


def _first_data(source: Source, row: int) -> tuple[FileData, bool]:
    """The first row's header, if that tells its kind, or else its data; and whether it is the header."""
    reading = source.reading
    if source.header:
        if not _needs_values(source.header, reading):
            return source.header, True
        return replace(source.header, values=source.load_arrays()[row]), False
    file = source.files[row]
    form = format_of(file.path, reading.kind)
    if form.has_header:
        header = load(form.reader)(file, reading, header_only=True)
        if not _needs_values(header, reading):
            return header, True
    return load(form.reader)(file, reading), False


def _needs_values(header: FileData, reading: Reading) -> bool:
    """Whether an array of three axes could be matrices in bands, which only its symmetry tells."""
    is_open = header.kind is None and reading.kind == "auto" and header.values.ndim == 3
    return is_open and kind_of(header.values, reading) == "matrix"


def _check_scans(source: Source) -> _FirstFile:
    """Check headers, confounds and how the atlas falls on each grid."""
    atlas = read_atlas(source.reading.atlas)
    reading = atlas.in_codes(source.reading)
    matcher, budget, longest = ChannelMatcher(reading), _CONFOUND_BYTES, 0
    for sample, file in source.scans.items():
        with source.log.collecting():
            regions = kept_regions(read_header(file, reading, atlas), reading)
            check_cleaning(file.path, len(regions.series), reading, regions.rate)
            if file.confounds and budget > 0:
                budget -= file.confounds.stat().st_size
                read_confounds(file, len(regions.series), reading, regions.rate)
            longest = max(longest, len(matcher.match(sample, regions)))
    matcher.finish(source.log)
    return _FirstFile("series", (longest, len(reading.channels or atlas.codes)))
