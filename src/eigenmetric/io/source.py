"""What a user names: a sample sheet, a BIDS folder, a stack of samples, or a single file."""

from dataclasses import replace
from pathlib import Path

from eigenmetric.errors import InputError
from eigenmetric.io.arrays.axes import Wanted
from eigenmetric.io.arrays.stack import Stack, open_stack
from eigenmetric.io.arrays.variables import ARRAYS
from eigenmetric.io.bids.folder import read_folder
from eigenmetric.io.bids.sidecars import descriptions
from eigenmetric.io.connectomes.vector_table import edge_columns, read_vector_table
from eigenmetric.io.content import Entry
from eigenmetric.io.errors import collecting, raise_all
from eigenmetric.io.files import options_of
from eigenmetric.io.fmri.confounds import confounds_beside
from eigenmetric.io.formats import SCAN, format_of
from eigenmetric.io.metadata.roster import Roster
from eigenmetric.io.metadata.sheet import Sheet, is_recording, no_labels, read_sheet, with_paths
from eigenmetric.io.metadata.sheet_table import SHEETS, SheetTable, open_table
from eigenmetric.io.metadata.targets import are_numbers
from eigenmetric.io.settings import Reading

_WANTED = (
    "an .npz or .mat file with X and y, a sample sheet (CSV, TSV or xlsx) with the columns path and label, "
    "a BIDS "
    "folder, or a recording with events"
)


def open_source(
    path: Path, reading: Reading, labelled: bool, errors: list[str], wanted: Wanted | None = None
) -> Sheet | Stack:
    """At least one sample, with what else is wrong added to ``errors``; or else an error that lists them."""
    if not path.is_file() and not path.is_dir():
        raise InputError(f"{path} {'is not a file' if path.exists() else 'does not exist'}. Give {_WANTED}.")
    source: Sheet | Stack | None = None
    with collecting(errors):
        source = _open(path, reading, labelled, errors, wanted)
    if source is None or not source.roster.ids:
        raise_all(errors, path)
        raise InputError(f"{path} holds no sample.")
    if labelled and are_numbers(source.roster.labels, source.reading) and _sheet_gives_labels(source.reading):
        # Settled on the rows of the sheet: the windows of a recording would repeat its number like a class.
        source = replace(source, reading=source.reading.model_copy(update={"target": "numbers"}))
    if isinstance(source, Sheet) and _needs_confounds(source.reading, wanted):
        return replace(source, entries=[_with_confounds(entry) for entry in source.entries])
    return source


def is_one_sample(path: Path, reading: Reading) -> bool:
    """Whether a file is the data of one sample or recording, and so says nothing of labels."""
    if path.is_dir() or path.suffix.lower() in (".npz", ".mat"):
        return False
    table = open_table(path, reading, [], []) if path.suffix.lower() in SHEETS else None
    return table is None or not (
        _lists_files(table, reading) or table.roles(reading).keys() & {"label", "subject"}
    )


def _open(
    path: Path, reading: Reading, labelled: bool, errors: list[str], wanted: Wanted | None
) -> Sheet | Stack:
    if path.is_dir():
        return read_folder(path, reading, labelled, errors)
    if path.suffix.lower() in ARRAYS:
        stack = open_stack(path, reading, labelled, errors, wanted)
        # Only a file of its own is cut into windows, or has a sidecar.
        return (
            _alone(path, reading) if stack.is_one_sample and (reading.cuts or descriptions(path)) else stack
        )
    of_table: list[str] = []
    notes: list[str] = []
    table = open_table(path, reading, of_table, notes) if path.suffix.lower() in SHEETS else None
    # A model's pattern was made for its training data, so the paths of a new sheet win over it.
    by_pattern = table and table.can_fill(reading.path_pattern) and "path" not in table.roles(reading)
    if table and reading.path_pattern and (labelled or by_pattern):
        errors += of_table
        table = with_paths(table, reading.path_pattern, path.parent)
        return read_sheet(table, path.parent, reading, labelled, errors, notes, by_subject=True)
    if table and "path" in table.roles(reading):
        errors += of_table
        return read_sheet(table, path.parent, reading, labelled, errors, notes)
    if table and edge_columns(table, reading) and (reading.triangle or (labelled and not reading.cuts)):
        errors += of_table
        return read_vector_table(
            table, path, reading, labelled, errors, notes, wanted.edges if wanted else None
        )
    if labelled and not (reading.events or is_recording(path)):
        raise InputError(
            _no_paths(path, table, reading) if path.suffix.lower() in SHEETS else f"It must be {_WANTED}."
        )
    return _alone(path, reading)


def _alone(path: Path, reading: Reading) -> Sheet:
    format_of(path, reading.kind)
    return Sheet(Roster([path.name], [""]), [Entry(path, options=options_of(reading))], [], reading)


def _sheet_gives_labels(reading: Reading) -> bool:
    return not any(reading.events.values())


def _lists_files(table: SheetTable, reading: Reading) -> bool:
    return "path" in table.roles(reading) or table.can_fill(reading.path_pattern)


def _no_paths(path: Path, table: SheetTable | None, reading: Reading) -> str:
    roles = table.roles(reading) if table else {}
    title = table.titles[roles.get("subject", roles.get("id", 0))] if table else "participant_id"
    error = (
        f"{path} has no column named path. Add one, or say how the files are named, as in "
        f"reading.path_pattern='{{{title}}}_*'."
    )
    return f"{error} {no_labels(table, reading)}" if table and "label" not in roles else error


def _needs_confounds(reading: Reading, wanted: Wanted | None) -> bool:
    asked = reading.confound_columns or reading.scrub or reading.confound_strategy not in (None, "none")
    return bool(asked or (wanted and wanted.confounds))


def _with_confounds(entry: Entry) -> Entry:
    """A scan of fMRIPrep has its confounds beside it."""
    if entry.confounds or not entry.path.name.lower().endswith(SCAN.suffixes):
        return entry
    return replace(entry, confounds=confounds_beside(entry.path))
