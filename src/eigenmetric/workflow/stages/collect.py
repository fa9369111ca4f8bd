"""Gather what the jobs of one experiment wrote into its tables."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from eigenmetric.arrays import Array
from eigenmetric.evaluation.design.alignment import Alignment
from eigenmetric.evaluation.design.domains import domain_noun
from eigenmetric.evaluation.design.nesting import group_noun
from eigenmetric.evaluation.design.tasks import SELECTION, Splits
from eigenmetric.evaluation.design.train_sizes import largest_size
from eigenmetric.evaluation.predictions import SCORE_PREFIX, Fit, Predictions, answer_table
from eigenmetric.evaluation.problems import Problem
from eigenmetric.evaluation.results import ROW_KEYS, ExperimentResult, RecordedChannels
from eigenmetric.evaluation.scoring.scores import score_row
from eigenmetric.notes import listing
from eigenmetric.study import Study
from eigenmetric.workflow.stages.records import Overview
from eigenmetric.workflow.stages.summary_settings import ExperimentEntry

MOST_SCORE_COLUMNS = 10
"""With more classes than this, the table of predictions keeps only the score of the predicted one."""


def collect(
    entry: ExperimentEntry,
    splits: list[Splits],
    overviews: dict[str, Overview],
    predictions: Iterable[Predictions],
) -> ExperimentResult:
    """``overviews`` go by representation."""
    several_seeds = len({stored.seed for stored in splits}) > 1
    known = {task.name: _identities(stored.design.study) for stored in splits for task in stored.tasks}
    baselines = _baselines(splits, known, several_seeds)
    in_order = baselines[["task", "split"]].drop_duplicates().itertuples(index=False, name=None)
    split_rank = {name: rank for rank, name in enumerate(in_order)}
    method_rank = {name: rank for rank, name in enumerate(entry.order)}
    wide = baselines["label"].nunique() <= MOST_SCORE_COLUMNS
    parts, with_few, with_less, limits = {}, {}, {}, {}
    for one in predictions:
        if one.training_limit:
            limits[one.method] = one.training_limit
        if one.split != SELECTION:
            one = replace(one, split=_split_name(one.split, one.seed, several_seeds))
            # Their ranks give an order that does not depend on the batches.
            place = split_rank[one.task, one.split], method_rank[one.method, one.variant]
            if one.train_size:
                tables = _tables(replace(one, variant=str(one.train_size)), known[one.task], False)[0]
                with_less[one.train_size, *place] = pd.concat(tables)
                continue
            parts[place] = _tables(one, known[one.task], wide)
            if one.few_samples:
                with_few[place] = _few_samples(one, known[one.task])
    ordered = [parts[place] for place in sorted(parts)]
    first, design = overviews[entry.representations[0]], splits[0].design
    alignment = splits[0].tasks[0].alignment if entry.aligns else Alignment([])
    notes = [note for overview in overviews.values() for note in overview.study.notes]
    notes += [note for stored in splits for task in stored.tasks for note in task.notes]
    notes += filter(None, [alignment.note, *entry.notes])
    if entry.info.train_sizes:
        notes += _curve_notes(entry.info.train_sizes, splits)
    reading = first.study.file_format.reading if first.study.file_format else {}
    few_samples = [with_few[place] for place in sorted(with_few)]
    return ExperimentResult(
        entry.info,
        design,
        predictions=pd.concat([table for tables, _, _ in ordered for table in tables], ignore_index=True),
        scores=pd.DataFrame([row for _, rows, _ in ordered for row in rows]),
        baselines=baselines,
        fits=[fit for _, _, of_split in ordered for fit in of_split],
        descriptors={name: overviews[name].descriptor for name in entry.representations},
        examples=first.examples,
        example_matrices=first.example_matrices,
        gallery=first.study if entry.retrieval and first.study.thumbnails is not None else None,
        notes=list(dict.fromkeys(notes)),
        measure=entry.info.measure or design.problem.shown_measure(baselines["label"].to_numpy()),
        domain=domain_noun([group_noun(design.study) if one == "group" else one for one in alignment.columns])
        if alignment.is_safe
        else "",
        few_samples=pd.concat(few_samples, ignore_index=True) if few_samples else None,
        less_training=pd.concat(map(with_less.get, sorted(with_less)), ignore_index=True)
        if with_less
        else None,
        settled_reading=reading,
        signals=_signals(first.study),
        training_limits=limits,
    )


def _curve_notes(sizes: list[int], splits: list[Splits]) -> list[str]:
    most = min(
        largest_size(stored.design.study.labels, task.reported_folds)
        for stored in splits
        for task in stored.tasks
    )
    too_many = [size for size in sizes if size > most]
    note = f"The learning curve lacks {listing(too_many)}, since a training part has only {most} samples"
    return [note + (" of one class." if splits[0].design.problem.has_classes else ".")] if too_many else []


def _signals(study: Study) -> RecordedChannels | None:
    layout = study.file_format and study.file_format.layout
    if not layout or study.raw_kind != "series":
        return None
    names, types = (
        [cells[i] for i in layout["kept"] if cells] for cells in (layout["names"], layout["types"])
    )
    return RecordedChannels(
        names, list(dict.fromkeys(types)), study.sampling_rate, "interpolated" in study.quality_names
    )


def _split_name(split: str, seed: int, several_seeds: bool) -> str:
    return f"{split} (seed {seed})" if several_seeds else split


def _identities(study: Study) -> dict[str, Array]:
    groups = np.full(len(study), "") if study.groups is None else study.groups
    columns = {"sample": study.ids, "group": groups, "label": study.labels}
    return {
        name: cells.astype(object) if cells.dtype.kind == "U" else cells for name, cells in columns.items()
    }


def _tables(
    found: Predictions, known: dict[str, Array], wide: bool
) -> tuple[list[pd.DataFrame], list[dict[str, Any]], list[Fit]]:
    """The predictions and the scores of each classifier, and the fit of each fold."""
    tables, scores = [], []
    for classifier in found.answers.predicted:
        names = dict(
            zip(ROW_KEYS, (found.task, found.split, found.method, found.variant, classifier), strict=True)
        )
        rows = answer_table(found.answers, classifier, found.classes, known)
        scores.append(score_row(names, rows))
        rows = rows[[name for name in rows if wide or not name.startswith(SCORE_PREFIX)]].copy()
        if found.nearest is not None:
            nearest = [" ".join(map(str, places)) for places in found.nearest.tolist()]
            rows["nearest"] = pd.Series(nearest, dtype=object)
        for place, key in enumerate(ROW_KEYS):
            rows.insert(place, key, pd.Series(names[key], rows.index, dtype=object))
        tables.append(rows)
    return tables, scores, [replace(fit, split=found.split) for fit in found.fits]


def _few_samples(found: Predictions, known: dict[str, Array]) -> pd.DataFrame:
    return pd.concat(
        answer_table(answers, classifier, found.classes, known).assign(
            task=found.task, split=found.split, method=found.method, variant=str(size), classifier=classifier
        )
        for classifier in found.answers.predicted
        for size, answers in found.few_samples.items()
    )


def _baselines(splits: list[Splits], known: dict[str, dict[str, Array]], several_seeds: bool) -> pd.DataFrame:
    tables, problem = [], splits[0].design.problem
    draws: dict[tuple[str, int], str] = {}
    for task, seed in ((task, stored.seed) for stored in splits for task in stored.tasks):
        columns = {name: column[task.rows] for name, column in known[task.name].items()}
        for split, folds in task.splits.items():
            if split == SELECTION:
                continue
            name = _split_name(split, seed, several_seeds)
            trained_on = hash(tuple(train.tobytes() for train, _ in folds))
            draw = draws.setdefault((task.name, trained_on), name) if several_seeds else name
            guesses = [
                _guesses(columns, train, test, problem) | {"fold": np.full(len(test), number)}
                for number, (train, test) in enumerate(folds)
            ]
            cells = {key: np.concatenate([fold[key] for fold in guesses]) for key in guesses[0]}
            table = pd.DataFrame(
                {key: pd.Series(column, dtype=column.dtype) for key, column in cells.items()}
            )
            tables.append(table.assign(task=task.name, split=name, seed=seed, draw=draw))
    return pd.concat(tables, ignore_index=True).astype({"task": object, "split": object, "draw": object})


def _guesses(columns: dict[str, Array], train: Array, test: Array, problem: Problem) -> dict[str, Array]:
    """The test samples of a fold, and what the dummy guesses for them: overall, and knowing their group."""
    labels, groups = columns["label"][train], columns["group"][train]
    overall = problem.dummy(labels)
    tested = columns["group"][test]
    of_group = {group: problem.dummy(labels[groups == group]) for group in set(tested) & set(groups)}
    return {
        **{name: column[test] for name, column in columns.items()},
        "majority": np.array([overall] * len(test), dtype=labels.dtype),
        "group_majority": np.array([of_group.get(group, overall) for group in tested], dtype=labels.dtype),
        "n_train": np.full(len(test), len(train)),
    }
