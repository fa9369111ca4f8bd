"""Plan the jobs that lead from raw files to described samples."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from eigenmetric.datasets.catalog import DATASETS
from eigenmetric.datasets.locate import obtain
from eigenmetric.features.descriptor import Descriptor
from eigenmetric.pipeline.digests import digest
from eigenmetric.pipeline.jobs import JobList
from eigenmetric.pipeline.schema import Config
from eigenmetric.stages.job import Job

_TAKEN = {"datasets", "logs", "tables", "figures"}
"""Folders of a run that are no experiment's."""
_OF_ONE_SCAN = {"detrend", "low_pass", "high_pass", "repetition_time", "confound_columns"}
"""The settings of ``reading`` that the extraction of a scan is given."""


@dataclass(frozen=True)
class Data:
    """One data set, as experiments draw on it."""

    name: str
    scope: str
    record: dict[str, Any]
    """What provenance says of it."""
    descriptors: dict[str, Descriptor]
    represent: Callable[[str], Job]
    """Adds the job that makes a representation."""
    own: dict[str, Any] | None = None
    """For a researcher's data: the ``reading`` settings, with their paths."""
    regions: list[Job] = field(default_factory=list)


def known_data(jobs: JobList, config: Config, name: str, download: bool) -> Data:
    """A data set of the catalogue. Raises ``Unavailable`` if it cannot be had."""
    dataset, scope = DATASETS[name], f"datasets/{name}"
    path = obtain(name, config.data_dir, offline=not download)
    ingest = jobs.add(
        "ingest",
        scope,
        name,
        {"reader": dataset.reader},
        classes=[dataset.reader],
        files={name: path} if path else {},
        context={"source": path and str(path), "megabytes": dataset.size.megabytes},
    )
    record = {
        "title": dataset.title,
        "credit": dataset.credit,
        "terms": dataset.terms,
        "sha256": ingest.recipe["files"].get(name),
    }
    descriptors = config.representations.get(name, {"default": Descriptor()})
    descriptors = {key: descriptor.resolved(dataset.kind) for key, descriptor in descriptors.items()}
    represent = _representer(jobs, ingest, descriptors, dataset.title, dataset.size.samples)
    return Data(name, scope, record, descriptors, represent)


def own_data(jobs: JobList, config: Config, path: Path) -> Data:
    """The file of ``--data``, after a quick check of it."""
    # This imports NumPy, which a run on the known data sets plans without.
    from eigenmetric.intake.survey import survey

    found = survey(path, config.reading)
    descriptors = {"default": config.descriptor.resolved(found.kind)}
    name = experiment_name(path, config)
    cleaning = config.reading.model_dump(mode="json", include=_OF_ONE_SCAN)
    context = {"reading": config.reading.model_dump(mode="json")}
    regions = []
    for scan in found.scans:
        roles = {"scan": scan.path, "confounds": scan.confounds, "atlas": config.reading.atlas}
        files = {role: file for role, file in roles.items() if file}
        size = {"megabytes": scan.path.stat().st_size / 1e6}
        own = {"reading": cleaning, "id": scan.id}
        regions.append(jobs.add("extract", name, _safe(scan.id), own, files=files, context=size))
    files = {os.path.relpath(file, path.parent): file for file in found.files}
    where = context | {"source": str(path), "megabytes": found.size.raw_bytes / 1e6}
    settings = {
        "reading": config.reading.model_dump(mode="json", exclude={"atlas"}),
        "train_groups": config.comparison.protocol.train_groups,
    }
    read = jobs.add("read", name, name, settings, {"regions": regions}, files=files, context=where)
    digests = read.recipe["files"]
    record = {"title": path.name, "sha256": digests[path.name], "all_files": digest(digests)}
    made = found.size.n * found.size.d**2 * 8 / 1e6
    represent = _representer(jobs, read, descriptors, str(path), found.size.n, made)
    return Data(name, name, record, descriptors, represent, context | {"source": str(path)}, regions)


def experiment_name(path: Path, config: Config) -> str:
    """The file's stem, as far as a folder can bear it."""
    stem = re.sub(r"[^\w.+-]+", "-", path.stem).strip(".+-")[:80] or "data"
    outputs = stem.endswith((".csv", ".json", ".html", ".npz"))
    return f"{stem}-data" if outputs or stem.lower() in {*_TAKEN, *config.experiments} else stem


def _safe(text: str) -> str:
    safe = re.sub(r"[^A-Za-z0-9_-]+", "-", text)[-60:].lower()
    return safe if safe == text else f"{safe}-{digest(text)[:6]}"


def _representer(
    jobs: JobList, samples: Job, descriptors: dict[str, Descriptor], title: str, n: int, megabytes: float = 0
) -> Callable[[str], Job]:
    def represent(name: str) -> Job:
        descriptor = descriptors[name]
        tiles = ((descriptor.picture_size or 256) // descriptor.tile_size) ** 2 if descriptor.tile_size else 1
        settings = {
            "descriptor": descriptor.model_dump(mode="json"),
            "matrices_only": samples.stage == "read",
        }
        context = {"title": title, "samples": n * tiles, "megabytes": megabytes}
        return jobs.add("represent", samples.scope, name, settings, {"samples": [samples]}, context=context)

    return represent
