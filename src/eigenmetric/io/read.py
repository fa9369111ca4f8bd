"""A user's files as samples."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.features.describe import describe
from eigenmetric.features.descriptor import Descriptor
from eigenmetric.io.account import Account
from eigenmetric.io.arrays.axes import Wanted
from eigenmetric.io.arrays.stack import Stack, as_given
from eigenmetric.io.arrays.variables import ARRAYS
from eigenmetric.io.content import Content
from eigenmetric.io.errors import collecting, raise_all
from eigenmetric.io.files import kind_of, read_content
from eigenmetric.io.fmri.atlas import Atlas, read_atlas
from eigenmetric.io.fmri.scans import Scan, extract, of_channels
from eigenmetric.io.formats import SCAN, format_of
from eigenmetric.io.items import as_item
from eigenmetric.io.limits import check_array
from eigenmetric.io.lineup import Lineup, layout_of
from eigenmetric.io.metadata.covariates import with_covariates
from eigenmetric.io.metadata.sheet import Sheet
from eigenmetric.io.metadata.targets import label_numbers
from eigenmetric.io.recordings.recorded import Recorded
from eigenmetric.io.recordings.segments import segments_of
from eigenmetric.io.regions import Layout, Regions
from eigenmetric.io.settings import Reading
from eigenmetric.io.source import open_source
from eigenmetric.progress import progress
from eigenmetric.study import FileFormat, Kind, Study, metadata_table

Extracted = Mapping[str, Regions]
"""What ``extract`` gave for each scan, by its id."""


@dataclass(frozen=True)
class Expected:
    """What a trained model asks of new samples."""

    kind: Kind
    layout: Layout | None = None
    atlas: Atlas | None = None
    channels: int | None = None
    """The columns of a series, or the coordinates in a skeleton's frame."""
    groups: bool = False
    """Whether it asks for each sample's group, session, site or covariates."""

    @property
    def wanted(self) -> Wanted:
        layout = self.layout or Layout([], [], False)
        saved = tuple(layout.saved_shape) if layout.saved_shape else None
        return Wanted(
            self.kind == "vector", self.channels, self.groups, layout.confounded, saved, layout.edges
        )


@dataclass(frozen=True)
class _Loaded:
    """What one row of the source gave."""

    row: int
    name: str
    """What an error calls it."""
    kind: Kind
    item: Array | Regions
    content: Content | None


def read(
    path: Path,
    reading: Reading,
    extracted: Extracted | None = None,
    labelled: bool = True,
    expected: Expected | None = None,
    descriptor: Descriptor | None = None,
) -> Study:
    """The samples, or one error that lists every error. A scan that ``extracted`` lacks is extracted here.

    With a ``descriptor``, each recording is described as soon as it is read, so that only one is ever held.
    """
    path, errors = Path(path), list[str]()
    source = open_source(path, reading, labelled, errors, expected.wanted if expected else None)
    atlas = _atlas(source, expected, errors)
    reading = atlas.in_codes(source.reading) if atlas else source.reading
    gathered = _Gathered(source, reading, atlas, expected, descriptor, labelled)
    for loaded in _load(source, reading, extracted or {}, atlas, expected, errors):
        with collecting(errors):
            gathered.add(loaded)
        check_array(f"The first {loaded.row + 1:,} rows of {path}", gathered.size)
    return gathered.samples(path, errors)


class _Gathered:
    """The samples so far: lined up, cut from their recordings and, if asked, described."""

    def __init__(
        self,
        source: Sheet | Stack,
        reading: Reading,
        atlas: Atlas | None,
        expected: Expected | None,
        descriptor: Descriptor | None,
        labelled: bool,
    ) -> None:
        self._source, self._reading, self._atlas = source, reading, atlas
        self._expected, self._descriptor, self._labelled = expected, descriptor, labelled
        of_recordings = isinstance(source, Sheet) and source.holds_recordings
        self._recorded = Recorded(source.roster, reading) if of_recordings else None
        self._account = Account(source, atlas)
        self._lineup: Lineup | None = None
        self._form: Study | None = None
        self._items: list[Array] = []
        self._n_times: list[float] = []
        self._first: _Loaded | None = None
        self.size = 0

    def add(self, loaded: _Loaded) -> None:
        sample = self._source.roster.ids[loaded.row]
        found, notes = self._lined_up(sample, loaded)
        if self._recorded and loaded.kind == "series":
            series, content = found.samples[0], loaded.content or Content(found.samples[0])
            segments = segments_of(
                loaded.name, content, len(series), found.sampling_rate, self._reading, notes
            )
            ids = np.array(self._recorded.add(loaded.row, loaded.name, segments, content, self._labelled))
            epochs = [series[one.start : one.stop].copy() for one in segments]
            found = replace(found, samples=epochs, metadata=metadata_table(id=ids, label=ids))
        self._account.add(sample, found, notes, loaded.content)
        if self._recorded and self._descriptor:
            found = describe(found, self._descriptor)
            self._account.notes += found.notes
        self._form = replace(found, samples=[])
        self._n_times += found.metadata["n_times"].tolist() if found.raw_kind else []
        self._first = self._first or loaded
        self._items += found.samples
        self.size += sum(item.size for item in found.samples)

    def samples(self, path: Path, errors: list[str]) -> Study:
        """All of them; or an error with ``errors``, and those that show only now."""
        notes = self._lineup.close(errors) if self._lineup else []
        self._account.check(errors, self._expected is None)
        raise_all(errors, path)
        assert self._form is not None
        roster, rows = self._source.roster, list(range(len(self._items)))
        if self._recorded and "series" in (self._form.kind, self._form.raw_kind):
            roster, rows = self._recorded.roster(self._labelled, errors, notes)
            raise_all(errors, path)
        labels: Any = roster.labels
        if self._labelled and self._reading.target == "numbers":
            labels = label_numbers(labels)
        elif self._labelled and path.suffix.lower() in ARRAYS:
            labels = as_given(np.array(labels), path, self._reading)
        table = metadata_table(
            id=roster.ids,
            label=labels,
            n_times=[self._n_times[row] for row in rows] if self._n_times else None,
            subject=roster.subjects,
            session=roster.sessions,
            site=roster.sites,
            origin=roster.origins,
            group=roster.groups,
            split=roster.split,
        )
        opening = self._account.opening(len(rows)) if self._expected is None else []
        notes = list(dict.fromkeys([*opening, *self._source.notes, *notes, *self._account.remarks()]))
        items = [self._items[row] for row in rows]
        study = replace(
            self._form, samples=items, metadata=table, notes=notes, sampling_rate=self._account.rate
        )
        return with_covariates(replace(study, file_format=self._file_format()), roster.covariates)

    def _file_format(self) -> FileFormat:
        first, layout, atlas = self._first, None, self._atlas
        if first and isinstance(first.item, Regions) and self._expected is None:
            layout = layout_of(first.item, self._reading)
            if first.kind == "matrix" and first.content:
                edges = self._source.edges if isinstance(self._source, Stack) else None
                layout = replace(layout, saved_shape=list(first.content.values.shape), edges=edges)
        return FileFormat(
            self._reading.model_dump(mode="json", exclude={"atlas"}),
            asdict(layout) if layout else None,
            asdict(atlas) if atlas else None,
            atlas.centres() if atlas else {},
        )

    def _lined_up(self, sample: str, loaded: _Loaded) -> tuple[Study, list[str]]:
        """The file as one sample, and the remarks on it."""
        item, ids = loaded.item, np.array([sample])
        if not isinstance(item, Regions):
            return Study(loaded.kind, [item], metadata_table(id=ids, label=ids)), list(
                loaded.content.notes
            ) if loaded.content else []
        layout = self._expected.layout if self._expected else None
        self._lineup = self._lineup or Lineup(self._reading, layout, loaded.kind == "matrix")
        values = self._lineup.add(sample, item)
        found = Study(
            loaded.kind,
            [values],
            metadata_table(id=ids, label=ids),
            channels=_channels(self._lineup.layout, self._atlas),
            sampling_rate=item.rate,
            n_bands=max(1, len(item.parts)) if loaded.kind == "series" else 1,
        )
        return found, list(item.notes)


def _atlas(source: Sheet | Stack, expected: Expected | None, errors: list[str]) -> Atlas | None:
    if expected:
        return expected.atlas
    with collecting(errors):
        return read_atlas(source.reading.atlas) if source.reading.atlas else None
    return None


def _load(
    source: Sheet | Stack,
    reading: Reading,
    extracted: Extracted,
    atlas: Atlas | None,
    expected: Expected | None,
    errors: list[str],
) -> Iterator[_Loaded]:
    """Each row that is sound. The first settles the kind, unless a model has."""
    kind = expected.kind if expected else None
    arrays = source.items() if isinstance(source, Stack) else []
    for row, sample in enumerate(progress(source.roster.ids, "Reading")):
        loaded = None
        with collecting(errors):
            if isinstance(source, Stack):
                name, content = (
                    f"Sample {sample}",
                    Content(arrays[row], names=source.channels, rate=source.rate),
                )
                kind = kind or kind_of(content.values, reading)
                loaded = _Loaded(row, name, kind, as_item(name, content, kind, reading), content)
            elif format_of((entry := source.entries[row]).path, reading.kind) is SCAN:
                kind = kind or "series"
                if kind != "series":
                    raise InputError(f"{entry.path} is a scan, where a {kind} is expected.")
                regions = extracted.get(sample) or extract(
                    Scan(sample, entry.path, entry.confounds), reading, atlas
                )
                loaded = _Loaded(row, str(entry.path), kind, of_channels(regions, reading), None)
            else:
                name, content = str(entry.path), read_content(entry, reading)
                kind = kind or content.kind or kind_of(content.values, reading)
                item = as_item(name, content, kind, reading, entry.path, entry.confounds)
                loaded = _Loaded(row, name, kind, item, content)
        if loaded:
            yield loaded


def _channels(layout: Layout, atlas: Atlas | None) -> list[str]:
    names = [layout.names[i] for i in layout.kept]
    names = [atlas.titles.get(name, name) for name in names] if atlas else names
    return [f"{name} ({part})" for part in layout.parts for name in names] or names
