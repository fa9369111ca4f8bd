"""Samples → SPD matrices, each decomposed once; or vectors, or series of features."""

from dataclasses import replace
from typing import Any

import numpy as np

from eigenmetric.errors import InputError
from eigenmetric.features.describe import describe
from eigenmetric.features.descriptor import Descriptor
from eigenmetric.geometry.validation import as_spectra, as_vectors
from eigenmetric.samples import Samples
from eigenmetric.stages.job import Job
from eigenmetric.storage.objects import read_object, write_object

_EXAMPLES = 8


def run(job: Job) -> None:
    """Write the described samples, and apart from them the small overview that later stages quote."""
    raw = read_object(job.paths("samples")[0], "samples")
    descriptor = Descriptor(**job.settings["descriptor"]).resolved(raw.kind)
    described = describe(raw, descriptor)
    source = job.context["title"]
    X: Any = described.items
    if described.kind == "matrix":
        X = as_spectra(np.stack(X), name=source, samples=described.ids.tolist())
    elif described.kind == "vector":
        X = as_vectors(np.stack(X), name=source)
    if job.settings["matrices_only"] and described.kind != "matrix":
        raise InputError(f"The descriptor makes no matrices of {source}. Choose another in `descriptor`.")
    overview = {
        "roster": replace(described, items=[]),
        "raw_kind": raw.kind,
        "descriptor": descriptor.model_dump(mode="json"),
        "examples": _examples(raw),
        "example_matrices": _examples(described),
    }
    write_object(job.path(job.outputs[1]), "overview", overview)
    write_object(
        job.output, "representation", {"X": X, "roster": replace(described, items=[], thumbnails=None)}
    )


def _examples(samples: Samples) -> Samples:
    """A few samples, drawn by a fixed seed, of as many classes as possible."""
    order = np.random.default_rng(0).permutation(len(samples.ids))
    firsts = order[np.sort(np.unique(samples.labels[order], return_index=True)[1])]
    rows = np.sort(list(dict.fromkeys([*firsts, *order[:_EXAMPLES]]))[:_EXAMPLES])
    return Samples(
        samples.kind,
        [samples.items[row] for row in rows],
        samples.ids[rows],
        samples.labels[rows],
        thumbnails=None if samples.thumbnails is None else samples.thumbnails[rows],
    )
