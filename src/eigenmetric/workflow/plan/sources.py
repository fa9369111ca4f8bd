"""Plan the jobs that lead from raw files to described samples."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from eigenmetric.datasets.catalog import DATASETS
from eigenmetric.datasets.locate import download_path, find, seal_of, unavailable
from eigenmetric.datasets.sources import SOURCES
from eigenmetric.errors import InputError
from eigenmetric.features.descriptor import Descriptor
from eigenmetric.workflow.cache.digests import digest
from eigenmetric.workflow.config.schema import Config, ExternalStep
from eigenmetric.workflow.plan.job import Job
from eigenmetric.workflow.plan.jobs import JobList
from eigenmetric.workflow.plan.steps import external_chain, files_of_steps, importable
from eigenmetric.workflow.stages.settings import OWN_DESCRIPTOR

_RAW_KINDS = {"series": ("series", "skeleton"), "epochs": ("series",), "pictures": ("picture",)}


@dataclass(frozen=True)
class Data:
    """One data set, as experiments draw on it."""

    name: str
    dataset: str
    """The name of a public data set, or of the user's file."""
    folder: str
    """Where its matrices are kept, within the results."""
    study: Job
    """The job that reads it."""
    descriptors: dict[str, Descriptor]
    record: dict[str, Any]
    """What provenance says of it."""
    context: dict[str, Any]
    """For the jobs that describe it: its ``source``, ``samples`` and ``megabytes``."""
    kind: str
    """That of the raw samples."""
    measure: str | None = None
    """The one to report, unless the labels settle it."""
    problem: str = "classification"
    """The kind of its labels: a key of ``PROBLEMS``."""
    salt: str = ""
    """Keeps its splits apart from those of other data sets under one seed."""
    matrices_only: bool = False
    """Whether a descriptor that makes anything else of it is refused."""
    free_to_share: bool = False
    caveat: str = ""
    may_have_domains: bool = True
    """False where it is already clear that nothing can be aligned."""
    may_be_epochs: bool = False
    steps: list[ExternalStep] = field(default_factory=list)
    """The user's own descriptor, which comes before the built-in one."""
    covariates: list[str] = field(default_factory=list)
    """The titles of its spare columns."""
    reading: dict[str, Any] = field(default_factory=dict)
    """For a user's files, those settings, with any that the data itself has settled."""

    @property
    def origin(self) -> str:
        """The same for all that rest on the same samples."""
        return self.record.get("sha256") or self.record.get("all_files") or self.record["title"]


def add_reading(
    jobs: JobList,
    name: str,
    folder: str,
    reader: str,
    options: dict[str, Any],
    regions: list[Job],
    loaded: Sequence[str] = (),
    **more: Any,
) -> Job:
    """The job that turns raw files into a study.

    ``reader`` is a function, as ``module:name``. ``loaded`` has those that it loads by name in its turn.
    """
    settings = {"reader": reader, "options": options}
    return jobs.add(
        "read", {"data": folder}, settings, regions, label=name, classes=[reader, *loaded], **more
    )


def add_representation(jobs: JobList, data: Data, name: str) -> Job:
    """The job that describes the samples in one way."""
    descriptor = data.descriptors[name]
    tiles = ((descriptor.picture_size or 256) // descriptor.tile_size) ** 2 if descriptor.tile_size else 1
    settings = {
        "folder": data.folder,
        "representation": name,
        "descriptor": descriptor,
        "matrices_only": data.matrices_only,
        "steps": (steps := external_chain(data.steps)),
    }
    return jobs.add(
        "represent",
        {"data": data.folder, "representation": name},
        settings,
        [data.study],
        label=f"{data.name} {name}",
        classes=[*importable(steps), *([OWN_DESCRIPTOR] if steps else [])],
        code_files=files_of_steps(data.steps),
        context=data.context | {"samples": data.context["samples"] * tiles},
    )


def add_raw_samples(jobs: JobList, data: Data) -> Job:
    """The job that sets the series or pictures apart, for what takes those and not matrices."""
    dropped = [] if data.steps else next(iter(data.descriptors.values())).drop_channels
    settings = {"drop_channels": list(dropped)}
    return jobs.add("raw", {"data": data.folder}, settings, [data.study], label=data.name)


def check_input(who: str, wanted: str, kind: str, data: str) -> None:
    """Refuse what is to get raw samples of another kind than the data has."""
    if kind not in _RAW_KINDS[wanted]:
        raise InputError(f"{who} takes {wanted}, but each sample of {data} is a {kind}. Leave it out.")


def public_data(jobs: JobList, config: Config, name: str, failed_download: str | None) -> Data:
    """A data set of the catalogue. Raises ``Unavailable`` if it cannot be had."""
    dataset, path = DATASETS[name], find(name, config.data_dir)
    if path is None and not dataset.shipped:
        if config.offline or failed_download:
            raise unavailable(name, config.data_dir, failed_download)
        path = download_path(name)
        jobs.add(
            "download", {"dataset": name}, {"dataset": name}, label=name, context={"spare": ["data", name]}
        )
    # A download is checked against a pinned copy, so its key is known before it is there.
    pinned = {name: SOURCES[name].commit} if path and _is_download(jobs, path) else {}
    folder = f"datasets/{name}"
    read = add_reading(
        jobs,
        name,
        folder,
        f"eigenmetric.{dataset.reader}",
        {},
        [],
        raw={"data": {name: path} if path else {}},
        stand_ins=pinned,
        context={"megabytes": dataset.size.megabytes},
    )
    origin = {"commit": pinned[name]} if pinned else {"sha256": read.recipe["files"].get(name)}
    descriptors = config.representations.get(name, {"default": Descriptor()})
    return Data(
        name,
        name,
        folder,
        read,
        {key: descriptor.resolved(dataset.kind) for key, descriptor in descriptors.items()},
        record={"title": dataset.title, "credit": dataset.credit, "terms": dataset.terms, **origin},
        context={"source": dataset.title, "samples": dataset.size.samples},
        kind=dataset.kind,
        measure=dataset.measure,
        salt=name,
        free_to_share=dataset.free_to_share,
        caveat=dataset.caveat,
    )


def _is_download(jobs: JobList, path: Path) -> bool:
    """Whether it is still to be downloaded, or is as its download left it."""
    seal = seal_of(path)
    return not path.exists() or (seal.is_file() and seal.read_text() == jobs.digests.file(path))


def file_name(text: str) -> str:
    """Any text as a part of a file's name that no other text shares, whatever the file system."""
    safe = re.sub(r"[^A-Za-z0-9_-]+", "-", text)[-60:].lower()
    return safe if safe == text else f"{safe}-{digest(text)[:6]}"
