"""A BIDS folder as a sample sheet: the runs of fMRIPrep or XCP-D, or recordings, with participants.tsv."""

from dataclasses import replace
from pathlib import Path

from eigenmetric.errors import FileError, InputError
from eigenmetric.io.bids.derivatives import confounds_beside
from eigenmetric.io.bids.names import NATIVE_SPACES, OF_THE_RUN, entities, subject_of
from eigenmetric.io.log import ReadLog
from eigenmetric.io.metadata.sheet import read_sheet
from eigenmetric.io.metadata.sheet_table import SheetTable, find_table
from eigenmetric.io.settings import Reading
from eigenmetric.io.source import Source
from eigenmetric.io.tables.cells import read_cells
from eigenmetric.io.tables.spelling import is_missing
from eigenmetric.notes import counted, listing

_RUNS = {
    "the region series of XCP-D": ("func/*_seg-*_timeseries.tsv", "func/*_atlas-*_timeseries.tsv"),
    "the preprocessed scans of fMRIPrep": ("func/*_desc-preproc_bold.nii", "func/*_desc-preproc_bold.nii.gz"),
    "recordings": tuple(
        f"{kind}/*_{kind}.{suffix}"
        for kind in ("eeg", "ieeg", "meg", "emg")
        for suffix in ("edf", "bdf", "vhdr", "set", "fif")
    ),
}
_SURFACE_RUNS = {"the CIFTI scans of fMRIPrep": ("func/*_bold.dtseries.nii",)}
"""For an atlas in CIFTI."""
_MAY_DIFFER = ("sub", "ses", "run", "dir", "acq", "split")
"""Files that differ in any other entity are other tasks, or the same run in other forms."""


def _participants_file(folder: Path) -> Path | None:
    """In the folder, or in the data set whose derivatives it holds."""
    above = [one.parent for one in (folder.absolute(), folder.absolute().parent) if one.name == "derivatives"]
    return next((file for one in (folder, *above) if (file := one / "participants.tsv").is_file()), None)


def open_folder(source: Source) -> Source:
    """A row for each run. Its entities, such as task, are columns beside those of participants.tsv."""
    folder, reading, labelled, log = source.path, source.reading, source.labelled, source.log
    files = _runs(folder, reading, log)
    listed = _participants_file(folder)
    table = find_table(listed, read_cells(listed), reading, log) if listed else None
    place = table.roles(Reading()).get("subject") if table else None
    if table is None or place is None:
        is_known = reading.label_column in OF_THE_RUN or _sessions_files(files, folder, listed)
        if labelled and not reading.cuts and not is_known:
            raise FileError(folder, "has no participants.tsv with a column participant_id.", "Put it there.")
        subjects = dict.fromkeys(map(subject_of, files))
        table, place = SheetTable(["participant_id"], [(0, [subject]) for subject in subjects]), 0
    sessions = _sessions_files(files, folder, listed)
    joined = _with_sessions(_joined(table, place, files, folder, labelled, log), files, sessions, log)
    source = replace(source, sheets=[*filter(None, [listed]), *sessions.values()])
    source = read_sheet(joined, folder, source, by_subject=True)
    chosen = reading.confound_strategy or reading.confound_columns
    if labelled and not chosen and any(confounds_beside(file) for file in files if ".nii" in file.suffixes):
        if reading.cuts:
            raise InputError(
                "A confound strategy removes time points, so no epoch or window can follow. "
                "Name the confounds in reading.confound_columns, or set reading.confound_strategy=none."
            )
        log.note("The confounds are those of the strategy simple. reading.confound_strategy names another.")
        reading = reading.model_copy(update={"confound_strategy": "simple"})
    return replace(source, reading=reading)


def _runs(folder: Path, reading: Reading, log: ReadLog) -> list[Path]:
    """One file for each run, of the first sort that the folder has."""
    sorts = _SURFACE_RUNS if reading.atlas and reading.atlas.name.endswith(".dlabel.nii") else _RUNS
    for sort, patterns in (sorts | _SURFACE_RUNS).items():
        files = {
            file
            for above in ("sub-*", "sub-*/ses-*")
            for one in patterns
            for file in folder.glob(f"{above}/{one}")
        }
        if found := {file: entities(file) for file in sorted(files) if file.name.startswith("sub-")}:
            log.note(f"The folder holds {sort}.")
            return _chosen(
                {file: named for file, named in found.items() if "sub" in named}, folder, reading, log
            )
    raise FileError(
        folder,
        f"is a folder, but holds no sub-* with {' or '.join(sorts)}.",
        "For other files, give a sample sheet.",
    )


def _chosen(found: dict[Path, dict[str, str]], folder: Path, reading: Reading, log: ReadLog) -> list[Path]:
    # MNE follows a split recording from its first file.
    kept = {file: named for file, named in found.items() if named.get("split", "1").lstrip("0") == "1"}
    for key, wanted in reading.entities.items():
        values = _values(kept, key)
        kept = {
            file: named
            for file, named in kept.items()
            if _plain(named.get(key, "none")) in map(_plain, wanted)
        }
        if not kept:
            raise InputError(f"No run in {folder} has {key} {listing(wanted)}. There are {listing(values)}.")
    free = {*_MAY_DIFFER, *reading.entities, reading.label_column}
    keys = dict.fromkeys(key for named in kept.values() for key in named if key not in free)
    if open_ := {key: values for key in keys if len(values := _values(kept, key)) > 1}:
        differences = "; ".join(f"{key} {listing(values)}" for key, values in open_.items())
        usual = {
            key: min(values, key=lambda value: value in (*NATIVE_SPACES, "none"))
            for key, values in open_.items()
        }
        settings = " ".join(f"reading.entities.{key}={value}" for key, value in usual.items())
        raise InputError(f"The runs in {folder} differ in {differences}. Choose, as in {settings}.")
    # XCP-D can add each subject's runs, joined, as a file without a run.
    single = {file for file, named in kept.items() if named.keys() & {"run", "dir"} or file.suffix != ".tsv"}
    with_runs = {_session_and_task(kept[file]) for file in single}
    runs = [
        file for file, named in kept.items() if file in single or _session_and_task(named) not in with_runs
    ]
    if others := [file.name for file in found if file not in runs]:
        log.note(
            f"Left out {counted(len(others), 'file')} of other tasks, forms or joined runs: "
            f"{listing(others, 3)}."
        )
    return runs


def _session_and_task(named: dict[str, str]) -> tuple[str | None, ...]:
    return tuple(map(named.get, ("sub", "ses", "task")))


def _values(found: dict[Path, dict[str, str]], key: str) -> list[str]:
    return sorted({named.get(key, "none") for named in found.values()})


def _plain(value: str) -> str:
    """YAML reads run 01 as 1."""
    return value.lstrip("0") if value.isdigit() else value


def _joined(
    table: SheetTable, place: int, files: list[Path], folder: Path, labelled: bool, log: ReadLog
) -> SheetTable:
    rows_of: dict[str, tuple[int, list[str]]] = {}
    for line, cells in table.rows:
        if rows_of.setdefault(cells[place].removeprefix("sub-"), (line, cells))[1] != cells:
            raise InputError(
                f"participants.tsv has {cells[place]} again on line {line}. Keep one row for each."
            )
    named = {file: entities(file) for file in files}
    subjects = {found["sub"] for found in named.values()}
    if labelled and (absent := [subject for subject in rows_of if subject not in subjects]):
        log.note(f"Left out {counted(len(absent), 'participant')} with no run: {listing(absent)}.")
    keys = [
        key
        for key in OF_THE_RUN[1:]
        if any(key in found for found in named.values()) and table.place(key) is None
    ]
    rows = []
    for file, found in named.items():
        line, cells = rows_of.get(found["sub"], (0, [""] * len(table.titles)))
        cells = [f"sub-{found['sub']}" if i == place else cell for i, cell in enumerate(cells)]
        rows.append(
            (line, [file.relative_to(folder).as_posix(), *cells, *(found.get(key, "") for key in keys)])
        )
    return SheetTable(["path", *table.titles, *keys], rows)


def _sessions_files(files: list[Path], folder: Path, participants: Path | None) -> dict[str, Path]:
    """By subject. Derivatives take those of their data set."""
    roots, subjects = [*([participants.parent] if participants else []), folder], set(map(subject_of, files))
    paths = [(one, root / one / f"{one}_sessions.tsv") for root in roots for one in sorted(subjects)]
    return {subject: path for subject, path in paths if path.is_file()}


def _with_sessions(
    table: SheetTable, files: list[Path], sessions: dict[str, Path], log: ReadLog
) -> SheetTable:
    """With the columns of the sessions. What a session says, such as an age, wins over its subject's."""
    cells: dict[tuple[str, str], dict[str, str]] = {}
    for subject, path in sessions.items():
        found = find_table(path, read_cells(path), Reading(), log)
        if found is None or (place := found.roles(Reading()).get("session")) is None:
            raise FileError(path, "has no column named session_id.", "Add it.")
        for _, row in found.rows:
            others = {
                title: cell
                for i, (title, cell) in enumerate(zip(found.titles, row, strict=True))
                if i != place
            }
            cells[subject, row[place].removeprefix("ses-")] = others
    added = list(
        dict.fromkeys(title for row in cells.values() for title in row if table.place(title) is None)
    )
    whole = SheetTable(
        [*table.titles, *added], [(line, [*row, *[""] * len(added)]) for line, row in table.rows]
    )
    for file, (_, row) in zip(files, whole.rows, strict=True):
        for title, cell in cells.get((subject_of(file), entities(file).get("ses", "")), {}).items():
            if not is_missing(cell):
                row[whole.place(title) or 0] = cell
    return whole
