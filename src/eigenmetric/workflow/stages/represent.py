"""Samples → SPD matrices, each decomposed once; or vectors, or series of features."""

from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

from eigenmetric.errors import InputError
from eigenmetric.features.describe import describe
from eigenmetric.features.descriptor import Descriptor
from eigenmetric.geometry.parallel import serial_blas
from eigenmetric.geometry.validation import as_spectra, as_vectors
from eigenmetric.model.step import Step
from eigenmetric.storage.objects import read_object, write_object
from eigenmetric.study import Study
from eigenmetric.workflow.stages.records import Overview
from eigenmetric.workflow.stages.settings import OWN_DESCRIPTOR

_EXAMPLES = 8


@serial_blas()
def run(
    study: Path,
    code: list[Path],
    matrices: Path,
    overview: Path,
    source: str,
    *,
    folder: str,
    representation: str,
    descriptor: Descriptor,
    matrices_only: bool,
    steps: list[Step],
) -> None:
    """Write the described study, and apart from it the small overview that later stages quote.

    ``source`` is what an error calls the data. ``steps`` are a user's own descriptor, from the files in
    ``code``.
    """
    raw: Study = read_object(study, "study")
    given = resolve_name(OWN_DESCRIPTOR)(raw, steps, code) if steps else raw
    descriptor = descriptor.resolved(given.raw_kind or given.kind)
    described = replace(describe(given, descriptor), raw_series=None)
    if steps:
        described = replace(described, raw_kind=raw.kind).with_columns(n_times=raw.column("n_times"))
    X: Any = described.samples
    if described.kind == "matrix":
        X = as_spectra(np.stack(X), name=source, samples=described.ids.tolist())
    elif described.kind == "vector":
        X = as_vectors(np.stack(X), name=source)
    if matrices_only and described.kind != "matrix" and descriptor.representation != "prototypes":
        raise InputError(f"The descriptor makes no matrices of {source}. Choose another in `descriptor`.")
    small = replace(described, samples=[])
    examples = _examples(raw), _examples(described)
    write_object(
        overview, "overview", Overview(folder, representation, small, descriptor, *examples, bool(steps))
    )
    write_object(matrices, "matrices", replace(described.table_only(), samples=X))


def _examples(study: Study) -> Study:
    """A few samples, drawn by a fixed seed, of as many classes as possible."""
    order = np.random.default_rng(0).permutation(len(study))
    firsts = order[np.sort(np.unique(study.labels[order], return_index=True)[1])]
    rows = np.sort(list(dict.fromkeys([*firsts, *order[:_EXAMPLES]]))[:_EXAMPLES])
    return replace(study.take(rows), file_format=None, notes=[])
