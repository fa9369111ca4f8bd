"""A quick look at a user's data, before any job: its files, its size, and the errors that show cheaply."""

import logging
from dataclasses import dataclass
from math import prod
from pathlib import Path

import numpy as np

from eigenmetric.io.arrays.axes import time_axis_hint
from eigenmetric.io.arrays.stack import Stack
from eigenmetric.io.bids.folder import participants_file
from eigenmetric.io.bids.sidecars import descriptions
from eigenmetric.io.content import Content
from eigenmetric.io.errors import collecting, raise_all
from eigenmetric.io.files import kind_of, read_content
from eigenmetric.io.fmri.atlas import names_beside, read_atlas
from eigenmetric.io.fmri.confounds import outliers_beside
from eigenmetric.io.fmri.scans import Scan, Skimmer, of_channels
from eigenmetric.io.formats import SCAN, format_of
from eigenmetric.io.items import as_item
from eigenmetric.io.limits import check_array, check_size
from eigenmetric.io.lineup import Lineup
from eigenmetric.io.metadata.roster import Roster
from eigenmetric.io.metadata.sheet import Sheet
from eigenmetric.io.recordings.segments import segments_of
from eigenmetric.io.regions import Regions
from eigenmetric.io.settings import Reading
from eigenmetric.io.source import open_source
from eigenmetric.io.unused_settings import idle_settings
from eigenmetric.notes import listing
from eigenmetric.study import ENOUGH_FOR_A_DOMAIN, Kind

_log = logging.getLogger(__name__)

_PIXEL_FEATURES = 43
_CONFOUND_BYTES = 5 * 10**6
"""Confounds tables are checked here up to this much text. The rest wait for their scan's job."""


@dataclass(frozen=True)
class DataSize:
    """Estimates from the first sample, from which a job's memory and time follow."""

    n: int
    d: int
    """The side of a sample's matrix under the default descriptor."""
    raw_bytes: int
    """What is held at once: all samples, or their region series, or one recording and all the matrices."""


@dataclass(frozen=True)
class Survey:
    """What a run must know in order to plan its jobs."""

    kind: Kind
    files: list[Path]
    """Every file that the result depends on."""
    scans: list[Scan]
    size: DataSize
    reading: Reading
    """The settings, with any that the data itself has settled."""
    of_recordings: bool
    may_have_domains: bool
    """Whether enough samples may share a group, a session or a site for these to be aligned."""
    covariates: list[str]
    """The titles of the spare columns."""


@dataclass(frozen=True)
class _First:
    """The first file: the kind, shape and number of its samples, and how many values it holds."""

    kind: Kind
    shape: tuple[int, ...]
    count: int = 1
    size: int = 0


def survey(path: Path, reading: Reading) -> Survey:
    """Look at labelled data, or raise one error that lists its errors. Only one file is read."""
    path, errors = Path(path), list[str]()
    source = open_source(path, reading, True, errors)
    reading, first = source.reading, None
    files = list(filter(None, [participants_file(path)])) if path.is_dir() else [path]
    scans = scans_of(source) if isinstance(source, Sheet) else []
    files += _files(source, errors) if isinstance(source, Sheet) else []
    with collecting(errors):
        first = _check_scans(scans, reading, errors) if scans else _first(source)
    if first is None:
        raise_all(errors, path)
    assert first is not None
    if scans and reading.atlas:
        files += filter(None, [reading.atlas, names_beside(reading.atlas)])
    kind, shape, of_recordings = (
        first.kind,
        first.shape,
        isinstance(source, Sheet) and source.holds_recordings,
    )
    n = len(source.roster.ids) * first.count
    d = _PIXEL_FEATURES if kind == "picture" else prod(shape[1:]) * (2 if kind == "skeleton" else 1)
    if kind == "series" and not scans and not of_recordings and len(shape) == 2 and min(shape) < d:
        told = f"The first sample is read as {min(shape)} time points of {d} channels."
        _log.warning("%s: %s %s", path, told, time_axis_hint(reading))
    held = first.size + n * d * d if of_recordings else n * prod(shape)
    size = DataSize(n, d, held * (1 if kind == "picture" else 8))
    with collecting(errors):
        check_size(n, d)
        check_array(f"{n:,} samples of shape {shape}", size.raw_bytes // 8)
    raise_all(errors + idle_settings(source, kind, bool(scans), path.is_dir()), path)
    return Survey(
        kind,
        list(dict.fromkeys(files)),
        scans,
        size,
        reading,
        of_recordings,
        of_recordings or _shares_domains(source.roster),
        list(source.roster.covariates),
    )


def scans_of(sheet: Sheet) -> list[Scan]:
    """The samples of a sheet that are NIfTI scans."""
    return [
        Scan(sample, entry.path, entry.confounds)
        for sample, entry in zip(sheet.roster.ids, sheet.entries, strict=True)
        if entry.path.name.lower().endswith(SCAN.suffixes)
    ]


def described_by(path: Path, confounds: Path | None) -> list[Path]:
    """The small files that say how to read a scan or a table, or its confounds."""
    found = [*descriptions(path), outliers_beside(path), *(descriptions(confounds) if confounds else [])]
    return [file for file in found if file]


def _shares_domains(roster: Roster) -> bool:
    columns = filter(None, (roster.groups, roster.sessions, roster.sites))
    return any(len(cells) >= ENOUGH_FOR_A_DOMAIN * len(set(cells)) for cells in columns)


def _files(sheet: Sheet, errors: list[str]) -> list[Path]:
    files: list[Path] = []
    for entry in sheet.entries:
        files += filter(None, [entry.path, entry.confounds, *described_by(entry.path, entry.confounds)])
        with collecting(errors):
            files += format_of(entry.path, sheet.reading.kind).companions(entry)
    bare = [
        sample for sample, entry in zip(sheet.roster.ids, sheet.entries, strict=True) if not entry.confounds
    ]
    if 0 < len(bare) < len(sheet.entries):
        errors.append(
            f"No confounds for {listing(bare)}, though the others have them. Give them for all or none."
        )
    return files


def _first(source: Sheet | Stack) -> _First:
    reading = source.reading
    if isinstance(source, Stack) and len(source.sample_shape) == 2:
        shape = source.sample_shape
        kind = kind_of(np.broadcast_to(0, shape), reading)
        return _First(kind, shape[::-1] if kind == "series" and reading.time_axis == "columns" else shape)
    if isinstance(source, Stack):
        name, content = (
            f"Sample {source.roster.ids[0]}",
            Content(source.items()[0], names=source.channels, rate=source.rate),
        )
    else:
        name, content = str(source.entries[0].path), read_content(source.entries[0], reading)
    kind = content.kind or kind_of(content.values, reading)
    # Cleaning takes long, and changes no shape.
    plain = reading.model_copy(update={"detrend": False, "low_pass": None, "high_pass": None})
    item = as_item(name, content, kind, plain)
    if not isinstance(item, Regions):
        return _First(kind, item.shape)
    if kind == "series" and isinstance(source, Sheet) and source.holds_recordings:
        segments = segments_of(name, content, len(item.series), item.rate, reading, [])
        return _First(
            kind,
            (segments[0].stop - segments[0].start, item.series.shape[1]),
            len(segments),
            item.series.size,
        )
    return _First(kind, item.series.shape)


def _check_scans(scans: list[Scan], reading: Reading, errors: list[str]) -> _First:
    """Check headers, confounds and how the atlas falls on each grid."""
    atlas = read_atlas(reading.atlas)
    reading = atlas.in_codes(reading)
    skimmer, lineup, budget, longest = (
        Skimmer(reading, atlas),
        Lineup(reading, None, False),
        _CONFOUND_BYTES,
        0,
    )
    for scan in scans:
        with collecting(errors):
            checks = budget > 0
            budget -= scan.confounds.stat().st_size if scan.confounds else 0
            longest = max(longest, len(lineup.add(scan.id, of_channels(skimmer.skim(scan, checks), reading))))
    lineup.close(errors)
    return _First("series", (longest, len(reading.channels or atlas.codes)))
