"""Share new samples out between a run's two models: aligned where their domains allow it, else as given."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.evaluation.design.covariates import covariate_table
from eigenmetric.evaluation.design.domains import domain_noun, domains_of
from eigenmetric.io.metadata.covariates import as_in_training
from eigenmetric.model.building import requested
from eigenmetric.model.files import ModelFile
from eigenmetric.notes import counted, listing
from eigenmetric.study import Study

_USUAL_COLUMNS = ("group", "site", "session")
"""A model that was saved from Python does not say what its domains are, so the first present is taken."""


@dataclass(frozen=True)
class Assignment:
    """Some of the samples, the model that labels them, and what it is told of them."""

    rows: Array
    model: Any
    metadata: dict[str, Array]


def assign(saved: ModelFile, study: Study) -> tuple[list[Assignment], list[str]]:
    """Each sample is in one assignment. The sentences say how the samples are aligned."""
    rows, spec = np.arange(len(study)), getattr(saved.model, "spec", None)
    known = {} if study.groups is None else {"groups": study.groups}
    if spec and spec.removed:
        known["covariates"] = covariate_table(as_in_training(study, spec.removed), spec.removed)
    plain = Assignment(rows, saved.model, known)
    if saved.aligned is None or saved.aligned.spec is None:
        usual = [name for name in _USUAL_COLUMNS if study.column(name) is not None][:1]
        columns = spec.domain_columns if spec and spec.domain_columns else usual
        return _with_domains(plain, domains_of(study, columns), columns)
    columns = saved.aligned.spec.domain_columns
    domains = domains_of(study, columns)
    if domains is None:
        return [plain], [
            f"The data names no {columns[0]}, so the model without alignment is used. "
            "The aligned one scored higher: to use it, add that column."
        ]
    seen, sizes = _known(saved.aligned), Counter(domains.tolist())
    # An empty cell names no domain, and one sample says nothing of a new one.
    alignable = np.array(
        [bool(name.strip(" /")) and (name in seen or sizes[name] > 1) for name in domains.tolist()]
    )

    def share(chosen: Array, model: Any) -> Assignment:
        return Assignment(rows[chosen], model, {name: cells[chosen] for name, cells in known.items()})

    assignments, remarks = list[Assignment](), list[str]()
    if alignable.any():
        aligned = share(alignable, saved.aligned)
        present = [name for name in columns if study.column(name) is not None]
        assignments, remarks = _with_domains(aligned, domains[alignable], present)
    if not alignable.all():
        assignments.append(share(~alignable, plain.model))
        remarks.append(
            f"Labelled without alignment, being alone in their {domain_noun(columns)} or having none: "
            f"{listing(study.ids[~alignable])}."
        )
    return assignments, remarks


def _with_domains(
    assignment: Assignment, domains: Array | None, columns: list[str]
) -> tuple[list[Assignment], list[str]]:
    known = _known(assignment.model)
    # A model that was fitted on one domain takes these samples to belong to it too.
    if known == [""] or not requested(assignment.model, "predict", ["domains"]):
        return [assignment], []
    if domains is None:
        raise ValueError(
            "it aligns each subject, session or site. Give the data a column group, site or session."
        )
    told = replace(assignment, metadata=assignment.metadata | {"domains": domains})
    return [told], _alignment_in_words(Counter(domains.tolist()), known, columns)


def _known(model: Any) -> list[str]:
    """The domains that a pipeline has seen."""
    return [name for _, step in getattr(model, "steps", []) for name in getattr(step, "domains_", [])]


def _alignment_in_words(sizes: Counter[str], known: list[str], columns: list[str]) -> list[str]:
    sentences = []
    if old := [name for name in sizes if name in known]:
        sentences.append(f"Aligned as in training, going by the {domain_noun(columns)}: {listing(old)}.")
    if new := [f"{name} ({counted(size, 'sample')})" for name, size in sizes.items() if name not in known]:
        sentences.append(
            f"Each new {domain_noun(columns)} is aligned by its own samples: {listing(new)}. "
            "That is sound only if they are a mix like the training data's, and not all of one class."
        )
    return sentences
