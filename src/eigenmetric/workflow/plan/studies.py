"""Plan the jobs that read a user's own study."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from eigenmetric.errors import InputError
from eigenmetric.extras import require
from eigenmetric.features.descriptor import Descriptor
from eigenmetric.io.moabb_settings import moabb_name
from eigenmetric.io.settings import Reading
from eigenmetric.workflow.cache.digests import digest
from eigenmetric.workflow.config.schema import Config, StudyEntry
from eigenmetric.workflow.config.study_names import study_name
from eigenmetric.workflow.plan.job import Job
from eigenmetric.workflow.plan.jobs import JobList
from eigenmetric.workflow.plan.sources import Data, add_reading, check_input, file_name
from eigenmetric.workflow.plan.steps import method_of

if TYPE_CHECKING:
    from eigenmetric.io.file_data import SampleFile

_OF_ONE_SCAN = {"repetition_time", "sampling_rate"}
"""The settings of ``reading`` that the extraction of a scan is given."""
_SCANS_A_JOB = 16
"""Starting a job takes about as long as reading a scan, and far longer on a cluster."""
_USUAL_MOABB_SIZE = {"samples": 5000, "megabytes": 1000}
"""Its size is known only once it is loaded."""


def users_data(jobs: JobList, config: Config, name: str, entry: StudyEntry) -> Data:
    """After a quick check of it."""
    if (dataset := moabb_name(entry.data)) is not None:
        return _of_moabb(jobs, name, entry, dataset)
    return _of_files(jobs, config, name, entry)


def _title(name: str, entry: StudyEntry) -> str:
    """Two studies may have files of one name."""
    is_own_name = name in (study_name(entry.data, ()), study_name(entry.data, {name.removesuffix("-data")}))
    return entry.data.name if is_own_name else f"{name} ({entry.data.name})"


def _descriptors(entry: StudyEntry, kind: Any) -> dict[str, Descriptor]:
    if entry.descriptor.steps:
        wanted = entry.descriptor.input or ("pictures" if kind == "picture" else "series")
        check_input("descriptor.steps", wanted, kind, entry.data.name)
    return {"default": entry.descriptor.built_in.resolved("matrix" if entry.descriptor.steps else kind)}


def _of_moabb(jobs: JobList, name: str, entry: StudyEntry, dataset: str) -> Data:
    from eigenmetric.io.formats import CONVERTERS, full_name, opener_of

    require("moabb", entry.data)
    if entry.reading.cuts or entry.reading.atlas:
        raise InputError(f"MOABB cuts the epochs of {dataset}. Set moabb.paradigm_settings, and not reading.")
    reading = entry.reading.model_dump(mode="json", exclude={"atlas"})
    options = {
        "name": dataset,
        "moabb": entry.moabb,
        "reading": reading,
        "train_groups": entry.comparison.protocol.train_groups,
    }
    loaded = [full_name(one) for one in (opener_of(Path("epochs.npz")), CONVERTERS["series"])]
    reader = "eigenmetric.io.moabb:read_moabb"
    return Data(
        name,
        _title(name, entry),
        name,
        add_reading(jobs, name, name, reader, options, [], loaded, context=_USUAL_MOABB_SIZE),
        _descriptors(entry, "series"),
        record={"title": str(entry.data)},
        context={"source": str(entry.data), "samples": _USUAL_MOABB_SIZE["samples"]},
        kind="series",
        may_be_epochs=True,
        steps=entry.descriptor.steps,
        measure="balanced_accuracy",
        matrices_only=True,
        reading=reading | {"atlas": None},
    )


def _of_files(jobs: JobList, config: Config, name: str, entry: StudyEntry) -> Data:
    # This imports NumPy, which a run on the public data sets plans without.
    from eigenmetric.io.survey import survey

    path, steps, found = entry.data, entry.descriptor.steps, survey(entry.data, entry.reading)
    descriptors = _descriptors(entry, found.kind)
    takes_raw = any(
        method_of(config, method).input != "matrices" and not use.optional
        for method, use in entry.comparison.methods.items()
    )
    describes = found.source.holds_recordings and not steps
    owner = f"{name} " if name in config.studies else ""
    atlas = {"atlas": entry.reading.atlas} if entry.reading.atlas else {}
    source, scans = found.source, list(found.source.scans.items())
    regions = [
        _add_extraction(jobs, dict(scans[start : start + _SCANS_A_JOB]), source.reading, atlas, owner)
        for start in range(0, len(scans), _SCANS_A_JOB)
    ]
    folder = path if path.is_dir() else path.parent
    listed = {os.path.relpath(file, folder): file for file in found.files if file != path}
    read = add_reading(
        jobs,
        name,
        name,
        "eigenmetric.io.for_run:read_for_run",
        {
            "reading": entry.reading.model_dump(mode="json", exclude={"atlas"}),
            "descriptor": descriptors["default"].model_dump(mode="json") if describes else None,
            "keeps": "all" if describes and takes_raw and not found.may_be_epochs else "epochs",
            "train_groups": entry.comparison.protocol.train_groups,
        },
        regions,
        found.readers,
        raw={"data": {path.name: path}, "listed": listed, "atlas": atlas},
        # A folder of derivatives is huge, and only the files that are listed count.
        stand_ins={path.name: "folder"} if path.is_dir() else {},
        context={"megabytes": found.size.raw_bytes / 1e6},
    )
    digests = read.recipe["files"]
    return Data(
        name,
        _title(name, entry),
        name,
        read,
        descriptors,
        record={
            "title": _title(name, entry),
            "sha256": None if path.is_dir() else digests[path.name],
            "all_files": digest(digests),
        },
        context={
            "source": str(path),
            "samples": found.size.n,
            "megabytes": found.size.n * found.size.d**2 * 8e-6,
        },
        kind=found.kind,
        may_be_epochs=found.may_be_epochs,
        steps=steps,
        measure=None if source.reading.target == "numbers" else "balanced_accuracy",
        problem="regression" if source.reading.target == "numbers" else "classification",
        matrices_only=True,
        covariates=list(source.covariates),
        may_have_domains=found.may_have_domains,
        reading=source.reading.model_dump(mode="json") | {"atlas": atlas["atlas"].name if atlas else None},
    )


def _add_extraction(
    jobs: JobList, scans: dict[str, "SampleFile"], reading: Reading, atlas: dict[str, Path], owner: str
) -> Job:
    """The job of some scans, by their ids. Nothing in it names the sheet, so renaming that reruns none.

    ``owner`` keeps the scans of several studies apart, whose ids may be the same.
    """
    from eigenmetric.io.bids.inheritance import descriptions

    settings = {
        "samples": list(scans),
        "reading": reading.model_dump(mode="json", include=_OF_ONE_SCAN),
    }
    raw = {
        "scans": {f"scan {name}": scan.path for name, scan in scans.items()},
        "atlas": atlas,
        "sidecars": {
            f"sidecar {place + 1} of {name}": file
            for name, scan in scans.items()
            for place, file in enumerate(descriptions(scan.path))
        },
    }
    first = owner + next(iter(scans))
    return jobs.add("extract", {"sample": file_name(first)}, settings, label=f"from {first}", raw=raw)


def covariates_named(titles: list[str], data: Data) -> list[str]:
    """The columns of the study's table that a config lists, however it spells their titles."""
    if not titles:
        return []
    # This imports NumPy, which most runs plan without.
    from eigenmetric.io.metadata.covariates import find_covariate
    from eigenmetric.study import COVARIATE_COLUMNS, QUALITY_COLUMNS

    roles = {(data.reading.get(f"{role}_column") or "").casefold(): role for role in COVARIATE_COLUMNS}
    names = [*data.covariates, *COVARIATE_COLUMNS, *QUALITY_COLUMNS]
    found = [roles.get(title.casefold()) or find_covariate(title, names) or title for title in titles]
    return list(dict.fromkeys(found))
