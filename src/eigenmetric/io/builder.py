"""A study while it is read: each file is checked, matched to the others, cut and described."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from eigenmetric.arrays import Array
from eigenmetric.errors import FileError, InputError
from eigenmetric.features.bands import in_bands
from eigenmetric.features.describe import describe, shrinkage_notes
from eigenmetric.features.descriptor import Descriptor
from eigenmetric.io.channel_matching import ChannelMatcher
from eigenmetric.io.checks import check_study
from eigenmetric.io.events.names import for_recording
from eigenmetric.io.file_data import FileData, SampleFile
from eigenmetric.io.formats import EPOCHS, EVENTS, SCAN, SCAN_CLEANING, SCAN_HEADER, format_of, load
from eigenmetric.io.limits import check_array
from eigenmetric.io.metadata.covariates import with_covariates
from eigenmetric.io.metadata.order import order_of
from eigenmetric.io.metadata.table import STATED_SUBJECT, cells_of
from eigenmetric.io.metadata.targets import label_numbers, typed_labels
from eigenmetric.io.networks import networks_of
from eigenmetric.io.regions import Regions
from eigenmetric.io.samples import as_sample
from eigenmetric.io.scales import scales_of
from eigenmetric.io.series.channels import kept_regions
from eigenmetric.io.series.lengths import common_length
from eigenmetric.io.settings import Reading
from eigenmetric.io.shapes import kind_of
from eigenmetric.io.source import Source
from eigenmetric.io.summary import FileSummary, check_guesses, opening_notes, summarise_file
from eigenmetric.notes import grouped_notes, listing, named_count
from eigenmetric.study import COLUMNS, MOST_EPOCH_VALUES, FileFormat, Kind, Study, metadata_table, take

if TYPE_CHECKING:
    from eigenmetric.io.fmri.atlas import Atlas

ScanReader = Callable[[SampleFile, Reading, "Atlas"], Regions]
Kept = Literal["nothing", "epochs", "all"]
"""Of the series of recordings that are described at once: "epochs" leaves out whole recordings."""


class StudyBuilder:
    """The samples so far. The first file settles their kind, unless a model has."""

    def __init__(
        self,
        source: Source,
        atlas: "Atlas | None",
        descriptor: Descriptor | None,
        read_scan: ScanReader | None,
        to_interpolate: tuple[str, ...],
        lost: Sequence[str] = (),
        keeps: Kept = "nothing",
    ) -> None:
        self.keeps = keeps
        self.raw_series: list[Array] | None = None if keeps == "nothing" else []
        self.to_interpolate, self.lost = to_interpolate, lost
        self.source, self.atlas, self.descriptor, self.read_scan = source, atlas, descriptor, read_scan
        self.kind = source.trained.kind if source.trained else None
        trained = source.trained
        self.matcher = ChannelMatcher(
            source.reading, *((trained.layout, trained.fills_channels) if trained else ())
        )
        self.cuts = source.holds_recordings
        self.files: list[FileSummary] = []
        self.unfinished: list[Array] = []
        self.samples: list[Array] = []
        self.tables: list[pd.DataFrame] = []
        self.quality: list[dict[str, float]] = []
        self.spans: dict[int, tuple[float, float]] = {}
        """By row: when a recording began and ended."""
        self.kept: dict[str, Array] = {}
        """By id, for a sample that is a whole series: which of its recorded time points it has."""
        self.epoch_spans: set[tuple[float, float] | None] = set()
        """Of each file of epochs, in seconds from the event."""
        self.positions: dict[str, list[float]] = {}
        self.n_values = 0
        self.shape: tuple[int, ...] = ()
        self.n_bands = 1
        self.described: list[Study] = []
        self.in_bands: Callable[[], list[list[Array]] | None] = lambda: None
        """For each sample of the last recording, its part of each band of the descriptor."""
        self.scales = trained.layout.scales if trained and trained.layout else None

    def add(self, row: int, sample: str, arrays: list[Array]) -> None:
        """Read one row of the source. ``arrays`` are those of a file that holds all the samples."""
        kind, data, regions = self._read(row, sample, arrays)
        values, notes = regions.series, list(regions.notes)
        if kind in ("matrix", "series"):
            values = self.matcher.match(sample, regions, square=kind == "matrix")
        self.shape, self.positions = regions.series.shape, self.positions or data.positions
        self.n_bands = max(1, len(regions.parts)) if kind == "series" else 1
        samples, self.cuts = [values], self.cuts and kind == "series"
        if self.cuts:
            data = replace(data, events=regions.events)
            cuts = load(EPOCHS).cut_recording(
                values, regions.rate, self._types(), data, self.source, row, notes
            )
            samples, self.in_bands = cuts.samples(values), partial(self._filtered, values, cuts, regions.rate)
            self.tables.append(cuts.table)
        if kind in ("matrix", "series") and not (self.files or self.source.trained or self.source.scans):
            with np.errstate(all="ignore"):
                sizes = np.sqrt(values.diagonal()) if kind == "matrix" else samples[0].std(axis=0)
            self.scales = scales_of(sizes, self._types())
        self.files.append(summarise_file(sample, kind, data, regions, samples, notes))
        if data.start is not None and regions.rate:
            self.spans[row] = data.start, data.start + len(values) / regions.rate
        last = (data.values.shape[1] - 1) / data.rate if data.tmin is not None and data.rate else 0
        self.epoch_spans.add(None if data.tmin is None else (data.tmin, data.tmin + last))
        of_file = regions.quality | {"sampling_rate": regions.rate or np.nan}
        self.quality += [
            of_file | {"n_times": len(one) if kind in ("series", "skeleton") else np.nan} for one in samples
        ]
        if kind == "series" and data.tmin is None and not self.source.reading.cuts:
            self.kept[sample] = np.full(len(samples[0]), True) if regions.kept is None else regions.kept
        self.unfinished = samples

    def check_first(self) -> None:
        """Stop after the first file if it, the sheet or the settings are wrong."""
        if self.kind and self.files:
            check_study(self.source, self.kind, self.shape, len(self.quality))
        if self.source.scans and self.source.log.errors:
            # The headers of the other scans cost little, and their errors belong in the same message.
            self.read_scan = load(SCAN_HEADER)
            return
        self.source.log.raise_errors(self.source.path)
        if self.kind and self.descriptor:
            self.descriptor.resolved(self.kind)

    def keep(self) -> None:
        """Keep the samples of the last file: those of a recording described, if there is a descriptor."""
        samples, self.unfinished = self.unfinished, []
        in_bands, self.in_bands = self.in_bands, lambda: None
        if self.cuts and self.matcher.has_flat:  # the study is then read again, or refused
            return
        if samples and self.cuts and self.descriptor:
            of_file = self._study("series", samples, self.tables[-1][["id", "label"]], self.files[-1].rate)
            described = describe(of_file, self.descriptor, in_bands())
            self._keep_series(samples)
            samples = described.samples
            self.described.append(described.table_only())
        self.samples += [one.copy() for one in samples] if self.cuts else samples
        self.n_values += sum(one.size for one in samples)

    def _keep_series(self, samples: list[Array]) -> None:
        is_whole = not self.source.reading.cuts and None in self.epoch_spans
        if self.raw_series is None or (is_whole and self.keeps == "epochs"):
            self.raw_series = None
            return
        self.raw_series += [one.copy() for one in samples]
        if sum(one.size for one in self.raw_series) > MOST_EPOCH_VALUES:
            self.raw_series = None

    def finish(self, stated_subjects: bool) -> Study:
        """The study; or an error that lists all those of the log, and those that show only now."""
        source, log, kind = self.source, self.source.log, self.kind
        self.matcher.finish(log, self.lost)
        if kind and self.files:
            check_guesses(self.files, kind, source)
        is_evoked = self.descriptor is not None and self.descriptor.representation == "prototypes"
        if is_evoked and len(self.epoch_spans) > 1 and not source.reading.epoch:
            log.error("The files' epochs have different spans, which prototypes cannot. Set reading.epoch.")
        log.raise_errors(source.path)
        assert kind is not None
        table = (pd.concat(self.tables) if self.cuts else source.table).reset_index(names="row")
        table = table.join(self._quality().drop(columns=table.columns, errors="ignore"))
        if self.cuts:
            table = load(EPOCHS).checked_table(table, source)
            log.raise_errors(source.path)
        table = self._with_order(self._long_enough(table))
        if stated_subjects and "subject" not in table and any(cells_of(table, STATED_SUBJECT)):
            table = table.assign(subject=table[STATED_SUBJECT])
        rates = {file.rate for file in self.files}
        samples = [self.samples[place] for place in table.index]
        study = self._study(kind, samples, self._metadata(table), rates.pop() if len(rates) == 1 else None)
        if self.described:
            last = self.described[-1]
            kept = self.raw_series and [self.raw_series[place] for place in table.index]
            study = replace(study, raw_series=kept, raw_channels=study.channels)
            study = replace(study, kind=last.kind, raw_kind=kind, channels=last.channels)
        study = replace(study, notes=self._notes(kind, len(study)), file_format=self._file_format())
        files, filled = table["recording" if self.cuts else "id"], self.matcher.filled
        bad = {
            sample: filled[file] for sample, file in zip(table["id"], files, strict=True) if file in filled
        }
        gaps = {sample: kept for sample, kept in self.kept.items() if not kept.all()}
        study, rows = replace(study, bad_channels=bad, kept_times=gaps), table["row"].tolist()
        return with_covariates(
            study, {title: take(cells, rows) for title, cells in source.covariates.items()}
        )

    def common_length(self, study: Study) -> dict[str, int]:
        """The settings by which the finished ``study`` must be read again, if any."""
        is_open = self.source.labelled and self.source.reading.crop == "auto"
        if not (is_open and self.kept.keys() >= set(study.ids)):
            return {}
        return common_length([self.kept[sample] for sample in study.ids], study.metadata)

    def _types(self) -> list[str] | None:
        layout = self.matcher.layout
        return layout.types and [layout.types[i] for i in layout.kept]

    def _filtered(self, series: Array, cuts: Any, rate: float | None) -> list[list[Array]] | None:
        """A filter rings at the ends of what it is given, so it gets each stretch whole."""
        if not (self.descriptor and self.descriptor.bands) or self.n_bands > 1:
            return None
        bands = self.descriptor.bands
        check_array(f"{self.files[-1].id} in {len(bands)} bands", series.size * len(bands))
        in_each = [cuts.samples(band) for band in in_bands(series, bands, rate, cuts.stretches)]
        return list(map(list, zip(*in_each, strict=True)))

    def _quality(self) -> pd.DataFrame:
        table = pd.DataFrame(self.quality)
        unknown = [name for name in table if name != "n_times" and table[name].isna().all()]
        shared = ["sampling_rate"] if table["sampling_rate"].nunique() < 2 else []
        return table.drop(columns=[*unknown, *shared]).fillna({"rejected": 0.0, "interpolated": 0.0})

    def _with_order(self, table: pd.DataFrame) -> pd.DataFrame:
        """Only where a subject's files differ in their labels can their order give those away."""
        if "subject" not in table or not self.source.files or not self.source.labelled:
            return table
        files = table.drop_duplicates("row")[["row", "subject", "label"]]
        if files.groupby("subject")["label"].nunique().max() < 2 or len(
            table.drop_duplicates(["row", "label"])
        ) > len(files):
            return table
        files[["start", "end"]] = [self.spans.get(row, (np.nan, np.nan)) for row in files["row"]]
        files["path"] = [self.source.files[row].path.as_posix() for row in files["row"]]
        if (places := order_of(files)) is None:
            return table
        return table.assign(order=table["row"].map(dict(zip(files["row"], places, strict=True))))

    def _long_enough(self, table: pd.DataFrame) -> pd.DataFrame:
        reading = self.source.reading
        needed = reading.thin or (reading.crop if isinstance(reading.crop, int) else 0)
        short = (table["n_times"] < needed) & self.source.labelled
        if short.all():
            raise InputError(f"No series has {needed} time points. Lower reading.crop, or set reading.thin.")
        if short.any():
            named = named_count(table["id"][short].tolist(), "sample")
            self.source.log.note(f"Left out {named} with fewer than {needed} time points.")
        return table[~short]

    def _read(self, row: int, sample: str, arrays: list[Array]) -> tuple[Kind, FileData, Regions]:
        reading, file = self.source.reading, self.source.files.get(row)
        if file and SCAN.matches(file.path):
            self.kind = self.kind or "series"
            if self.kind != "series":
                raise FileError(file.path, f"is a scan, where a {self.kind} is expected.")
            if self.atlas is None:
                raise FileError(file.path, "is a scan, but the model has no atlas.", "Give region series.")
            regions = kept_regions((self.read_scan or load(SCAN.reader))(file, reading, self.atlas), reading)
            data = self._with_events(FileData(regions.series, "series", rate=regions.rate), file)
            regions = replace(regions, events=data.events, notes=regions.notes + data.notes)
            return self.kind, data, load(SCAN_CLEANING)(regions, file, reading)
        if file:
            name, data = (
                str(file.path),
                load(format_of(file.path, reading.kind).reader)(file, for_recording(reading, file.path)),
            )
            data = replace(
                self._with_events(data, file),
                to_interpolate=self.to_interpolate,
                averages_used_only=bool(self.source.trained and self.source.trained.has_all_channels),
            )
        else:
            assert self.source.header is not None
            name, data = f"Sample {sample}", replace(self.source.header, values=arrays[row])
        kind = self.kind = self.kind or data.kind or kind_of(data.values, reading)
        return kind, data, as_sample(name, data, kind, reading, file)

    def _with_events(self, data: FileData, file: SampleFile) -> FileData:
        reading = for_recording(self.source.reading, file.path)
        return load(EVENTS).with_listed_events(data, file, reading) if self.cuts else data

    def _study(self, kind: Kind, samples: list[Array], metadata: pd.DataFrame, rate: float | None) -> Study:
        titles = self.atlas.titles if self.atlas else {}
        channels = self.matcher.layout.channels(titles) if kind in ("matrix", "series") else None
        return Study(
            kind,
            samples,
            metadata,
            channels=channels,
            sampling_rate=rate,
            n_bands=self.n_bands,
            scales=self.scales,
        )

    def _metadata(self, table: pd.DataFrame) -> pd.DataFrame:
        columns: dict[str, Any] = {name: table[name].tolist() for name in COLUMNS if name in table}
        if self.source.labelled and self.source.reading.target == "numbers":
            columns["label"] = label_numbers(columns["label"])
        else:
            columns["label"] = typed_labels(columns["label"], self.source.label_type)
        return metadata_table(**columns)

    def _notes(self, kind: Kind, n: int) -> list[str]:
        maps = self.atlas is not None and self.atlas.maps is not None
        notes = [] if self.source.trained else opening_notes(self.files, kind, n, self.source, maps)
        notes += self.source.log.notes + grouped_notes([(file.id, file.notes) for file in self.files])
        notes += [note for described in self.described for note in described.notes]
        notes += shrinkage_notes([share for described in self.described for share in described.shrinkage])
        if self.scales:
            pairs = zip(self.matcher.layout.channels({}), self.scales, strict=True)
            scaled = listing(f"{name} by {scale:g}" for name, scale in pairs if scale != 1)
            notes.append(f"The channels' units lie far apart, so the matrices multiply channel {scaled}.")
        return list(dict.fromkeys(notes))

    def _file_format(self) -> FileFormat:
        atlas, layout = self.atlas, None if self.source.trained else self.matcher.first_layout
        span = next(iter(self.epoch_spans)) if len(self.epoch_spans) == 1 else None
        layout = layout and replace(layout, scales=self.scales, span=list(span) if span else None)
        if layout and self.kind == "matrix":
            layout = replace(layout, saved_shape=list(self.files[0].saved_shape), edges=self.source.edges)
        titles, networks = (atlas.titles, atlas.networks) if atlas else ({}, {})
        return FileFormat(
            self.source.reading.model_dump(mode="json", exclude={"atlas"}),
            asdict(layout) if layout else None,
            asdict(atlas) if atlas else None,
            atlas.centres() if atlas else {},
            networks_of(self.matcher.layout, titles, networks, self.source.reading) if layout else {},
            self.positions,
        )
