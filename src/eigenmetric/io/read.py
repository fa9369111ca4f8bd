"""From a source to a study. Its files are read once, unless all of them together call for other settings."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from eigenmetric.features.descriptor import Descriptor
from eigenmetric.io.builder import Kept, ScanReader, StudyBuilder
from eigenmetric.io.formats import ATLAS, load
from eigenmetric.io.limits import check_array
from eigenmetric.io.log import ReadLog
from eigenmetric.io.source import Source
from eigenmetric.notes import listing
from eigenmetric.progress import progress
from eigenmetric.study import Study

if TYPE_CHECKING:
    from eigenmetric.io.fmri.atlas import Atlas


def read(
    source: Source,
    descriptor: Descriptor | None = None,
    read_scan: ScanReader | None = None,
    stated_subjects: bool = False,
    keeps: Kept = "nothing",
) -> Study:
    """The samples, or one error that lists all that is wrong.

    With a ``descriptor``, each recording is described as soon as it is read, so that only one is ever held.
    ``read_scan`` takes the place of the extraction of a scan's regions. With ``stated_subjects``, the table
    names the subjects even where no fold or shuffle of a run goes by them.
    """
    if atlas := _atlas(source):
        source = replace(source, reading=atlas.in_codes(source.reading))
    opening = list(source.log.notes)
    start = partial(StudyBuilder, atlas=atlas, descriptor=descriptor, read_scan=read_scan, keeps=keeps)
    builder = _filled(start(source, to_interpolate=_filled_in_by_reading(source)))
    interpolated, lost = builder.matcher.remedies() if builder.cuts and not source.log.errors else ([], [])
    if interpolated or lost:
        # Only now is it known which channels are bad in some recordings, and which in all.
        opening += [f"Left out of all recordings, for being bad in some: {listing(lost)}."] if lost else []
        reading = source.reading.model_copy(
            update={"exclude_regions": (*source.reading.exclude_regions, *lost)}
        )
        source = replace(source, reading=reading, log=ReadLog(notes=list(opening)))
        del builder
        builder = _filled(start(source, to_interpolate=tuple(interpolated), lost=lost))
    study = builder.finish(stated_subjects)
    if not (length := builder.common_length(study)):
        return study
    # Only now are the lengths known, and a series must be cropped before it is cleaned.
    lengths = study.metadata["n_times"]
    note = (
        f"The series' lengths ({lengths.min():g} to {lengths.max():g} time points) go with the label, which "
        f"a classifier could see. So each is cut to {length.get('thin', length['crop'])} time points."
    )
    log = ReadLog(notes=[*opening, note])
    source = replace(source, reading=source.reading.model_copy(update=length), log=log)
    del study, builder
    return _filled(start(source, to_interpolate=tuple(interpolated), lost=lost)).finish(stated_subjects)


def _filled_in_by_reading(source: Source) -> tuple[str, ...]:
    """The channels to interpolate in new data, unless the model fills them in from its training data."""
    trained = source.trained
    if not (trained and trained.layout and source.reading.interpolate) or trained.fills_channels:
        return ()
    return tuple(trained.layout.names[i] for i in trained.layout.kept)


def _filled(study: StudyBuilder) -> StudyBuilder:
    source, log = study.source, study.source.log
    arrays = source.load_arrays()
    for row, sample in zip(progress(source.table.index, "Reading"), source.table["id"], strict=True):
        with log.collecting():
            study.add(row, sample, arrays)
        if source.labelled and row == source.table.index[0]:
            study.check_first()
        with log.collecting():
            study.keep()
        check_array(f"The rows of {source.path} up to {sample}", study.n_values)
    return study


def _atlas(source: Source) -> "Atlas | None":
    if source.trained:
        return source.trained.atlas
    if source.scans:
        with source.log.collecting():
            return load(ATLAS)(source.reading.atlas)
        source.log.raise_errors(source.path)
    return None
