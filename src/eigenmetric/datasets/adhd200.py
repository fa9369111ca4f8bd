"""ADHD-200: resting-state fMRI as AAL time courses from the Athena pipeline."""

import csv
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.datasets.files import CheckedFiles, Files
from eigenmetric.errors import InputError
from eigenmetric.io.tables.text import decode
from eigenmetric.notes import named_count
from eigenmetric.study import Study, metadata_table

_RUN = r"sfnwmrda(\d+)_session_\d+_rest_\d+_aal_TCs\.1D"

FILES = Files(
    rf"{_RUN}|(?!allSubs|.*TestRelease).+_phenotypic\.csv",
    "KKI/1018959/sfnwmrda1018959_session_1_rest_1_aal_TCs.1D",
    {"5a30e2d4474ff854a079426413afd17a423223d8f51136136d3da8614c8c00f3": "the pinned public copy"},
    extras=r".*phenotypic.*\.[ct]sv",
    # The pinned copy repeats Peking_1 to Peking_3 in one more folder.
    ignored=r"(^|/)ADHD200_AAL_TCs_filtfix/Peking/",
)

_REGIONS = 90
_LABELS = {"0": "control", "1": "ADHD", "2": "ADHD", "3": "ADHD"}
_TEST_RELEASE = re.compile("TestRelease|testSet", re.IGNORECASE)


@dataclass(frozen=True)
class _Run:
    name: str
    subject: str
    site: str
    codes: tuple[int, ...]
    values: Array


def read(path: Path | None) -> Study:
    """A (time, 90) series for each subject: its runs, each standardised, joined. Groups are sites.

    Regions are matched by atlas code. A run that cannot be read, lacks a region or has a flat one is left
    out and named. ``split`` is set only where subjects of the test release come with a diagnosis.
    """
    checked, runs, notes = CheckedFiles(FILES, path), [], []
    labels: dict[str, set[str]] = defaultdict(set)
    held_out: set[str] = set()
    for file, data in checked:
        if match := re.fullmatch(_RUN, file.name, re.IGNORECASE):
            subjects = [match[1].zfill(7)]
            try:
                runs.append(_read_run(data, file, subjects[0]))
            except InputError as error:
                notes.append(f"Left out the run {file.name}: {error}.")
        else:
            diagnoses = _read_diagnoses(data, f"{path}: {file}")
            subjects = [subject for subject, _ in diagnoses]
            for subject, code in diagnoses:
                labels[subject].update([_LABELS[code]] if code in _LABELS else [])
        if _TEST_RELEASE.search(str(file)):
            held_out.update(subjects)

    series = _join(runs, notes)
    for names, cause in (
        (labels.keys() - series.keys(), "Listed, but without a usable run"),
        ([name for name in series if not labels.get(name)], "Left out, without a diagnosis"),
        ([name for name in series if len(labels.get(name, ())) > 1], "Left out, with conflicting diagnoses"),
    ):
        if names:
            notes.append(f"{cause}: {named_count(sorted(names), 'subject')}.")
    ids = sorted(name for name in series if len(labels.get(name, ())) == 1)
    if not ids:
        raise InputError(
            " ".join(
                [f"{path} holds no subject with a run and a diagnosis in <site>_phenotypic.csv.", *notes[:3]]
            )
        )
    split = np.array(["test" if name in held_out else "train" for name in ids])
    both = len(set(split)) == 2
    if not both:
        notes.append(
            "The competition's split needs the training release, the test release and its diagnoses."
        )
    sites = {run.subject: run.site for run in runs}
    return Study(
        "series",
        [series[name] for name in ids],
        metadata_table(
            id=ids,
            label=[min(labels[name]) for name in ids],
            n_times=[len(series[name]) for name in ids],
            subject=ids,
            site=[sites[name] for name in ids],
            group=[sites[name] for name in ids],
            split=split if both else None,
        ),
        notes=[checked.note(), *notes],
        checksum=checked.checksum(),
    )


def _read_run(data: bytes, file: PurePosixPath, subject: str) -> _Run:
    header, *lines = decode(data, "it").strip().split("\n")
    matches = (re.fullmatch(r"mean_(\d{1,9})", word.strip(), re.IGNORECASE) for word in header.split("\t"))
    # The cerebral regions are those with the lowest codes.
    regions = sorted((int(match[1]), column) for column, match in enumerate(matches) if match)[:_REGIONS]
    lines = [line for line in lines if line.strip()]
    if not regions or len(lines) < 2:
        raise InputError("it needs tab-separated columns such as Mean_2001, and two time points or more")
    codes, columns = zip(*regions, strict=True)
    try:
        values = np.loadtxt(lines, delimiter="\t", usecols=columns, ndmin=2, comments=None)
    except ValueError as error:
        raise InputError(f"it is truncated or not numeric ({error})") from None
    with np.errstate(all="ignore"):
        deviations = values.std(axis=0)
        usable = np.isfinite(deviations) & (deviations > 0) & (np.ptp(values, axis=0) > 0)
    if not usable.all():
        raise InputError(
            f"flat or not finite in {named_count([str(c) for c in np.array(codes)[~usable]], 'region')}"
        )
    site = file.parent.parent.name or "unknown"
    return _Run(file.name, subject, site, codes, (values - values.mean(axis=0)) / deviations)


def _join(runs: list[_Run], notes: list[str]) -> dict[str, Array]:
    counts = Counter(run.codes for run in runs)
    usual = max(sorted(counts), key=lambda codes: (counts[codes], len(codes)), default=())
    parts = defaultdict(list)
    for run in sorted(runs, key=lambda run: run.name):
        if run.codes == usual:
            parts[run.subject].append(run.values)
        else:
            odd = [str(code) for code in sorted(set(usual) - set(run.codes) or set(run.codes) - set(usual))]
            notes.append(
                f"Left out the run {run.name}: it differs from the others in {named_count(odd, 'region')}."
            )
    return {subject: np.concatenate(values) for subject, values in parts.items()}


def _read_diagnoses(data: bytes, name: str) -> list[tuple[str, str]]:
    """The subject number, padded to seven digits, and the DX entry of each row below the header."""
    lines = decode(data, name).split("\n")
    for delimiter in ",\t;":
        try:
            rows = [[cell.strip() for cell in row] for row in csv.reader(lines, delimiter=delimiter)]
        except csv.Error:
            continue
        for top, row in enumerate(rows):
            header = [re.sub("[^a-z]", "", cell.lower()) for cell in row]
            key = next((key for key in ("scandirid", "id") if key in header), None)
            if key and "dx" in header:
                subject, code = header.index(key), header.index("dx")
                return [
                    (_whole(row[subject]).zfill(7), _whole(row[code]) if code < len(row) else "")
                    for row in rows[top + 1 :]
                    if subject < len(row) and _whole(row[subject]).isdigit()
                ]
    raise InputError(f"{name} has no columns `ScanDir ID` (or `ID`) and `DX`. Get the table again.")


def _whole(cell: str) -> str:
    """A spreadsheet may write 1 as 1.0 or 1,00."""
    return re.sub(r"[.,]0{1,2}$", "", cell)
