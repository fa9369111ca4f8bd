"""Predictions on a researcher's data → the best method, refitted on all the samples, as ``model.npz``."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.evaluation.choice import Finalist, Ranking, rank
from eigenmetric.evaluation.measures import MEASURES, Measure
from eigenmetric.evaluation.planes import Planes, fold_to_draw, principal_plane, telling_plane
from eigenmetric.evaluation.problems import PROBLEMS
from eigenmetric.evaluation.protocol import OWN_MODELS
from eigenmetric.evaluation.reliability import Reliability, held_out_scores, reliability
from eigenmetric.geometry.parallel import serial_blas
from eigenmetric.geometry.spectra import Spectra
from eigenmetric.methods.calibration import Calibration, calibrate
from eigenmetric.methods.model import call, make_model
from eigenmetric.methods.similarity import learned_points
from eigenmetric.methods.variants import ALIGNED, UNVARIED
from eigenmetric.stages.tasks import SELECTION, metadata, take
from eigenmetric.storage.models import save_for_prediction
from eigenmetric.storage.objects import is_storable, read_object, write_object
from eigenmetric.storage.training import Training


@serial_blas()
def run(
    matrices: Path,
    overview: Path,
    record: Path,
    splits: Path,
    predictions: list[Path],
    choice: Path,
    model: Path,
    *,
    methods: list[dict[str, Any]],
    seed: int,
) -> None:
    """Save the best of ``methods`` that can be stored, and write which that is and why.

    Each has its ``name``, ``metric`` and ``classifiers``, and the ``steps`` of each variant that may be
    saved: none if they cannot be stored. A given test part has no say: only the folds inside its training
    part count. If an aligned method scores higher still, it is saved too, for data that names its domains.
    """
    data, divided = read_object(matrices, "representation"), read_object(splits, "splits")
    records = [one for path in predictions for one in read_object(path, "predictions")]
    training_files = read_object(record, "record")
    final = _Final(data, divided, records, methods, seed)

    ranking, passed_over = final.ranked(UNVARIED), list[Finalist]()
    in_order = [(one["method"], classifier) for one in records for classifier in one["predicted"]]
    for saved in ranking.scores or dict.fromkeys(in_order):
        if (pipeline := final.storable(saved, UNVARIED, training_files["classes"])) is not None:
            break
        passed_over.append(saved)
    else:
        raise InputError("No method can be saved without pickle. Add one of ours to comparison.methods.")
    reason = _reason(saved, passed_over, ranking, final.measure, final.given)
    if final.pools:
        reason += (
            " Each score is that of a subject's own model, "
            "but the saved one is fitted on all subjects together."
        )
    chosen: dict[str, Any] = {
        "method": saved[0],
        "classifier": saved[1],
        "reason": reason,
        "passed_over": passed_over,
    }

    second, lead = None, (saved, UNVARIED)
    calibration, aligned_calibration = final.calibration(*lead), None
    for finalist, score in final.ranked(ALIGNED).scores.items():
        better = final.measure.beats(score, ranking.scores[saved])
        if better and (aligned := final.storable(finalist, ALIGNED, training_files["classes"])) is not None:
            second, lead = {"model": aligned, "columns": final.task.alignment.columns}, (finalist, ALIGNED)
            chosen["aligned"] = finalist
            aligned_calibration = final.calibration(*lead)
            break
    chosen |= {"on_test_parts": not final.given, "planes": final.planes(*lead)}
    chosen["reliability"] = final.reliability(*lead, aligned_calibration if second else calibration)
    training = Training(
        data["roster"].ids,
        final.values(),
        final.metadata,
        final.task.removed,
        calibration,
        aligned_calibration,
    )
    descriptor = read_object(overview, "overview")["descriptor"]
    save_for_prediction(pipeline, model, training_files, descriptor, second, training)
    write_object(choice, "choice", chosen)


class _Final:
    """A study and its held-out predictions: what can be asked of each finalist, in a variant."""

    def __init__(
        self,
        data: dict[str, Any],
        divided: dict[str, Any],
        records: list[dict[str, Any]],
        methods: list[dict[str, Any]],
        seed: int,
    ) -> None:
        self._X, self._roster, self._records, self._seed = data["X"], data["roster"], records, seed
        self._methods = {method["name"]: method for method in methods}
        self._problem, self.task = PROBLEMS[divided["problem"]], divided["tasks"][0]
        self._targets = self._problem.targets(self._roster.labels)
        self._codes = np.unique(self._targets, return_inverse=True)[1]
        self.measure = MEASURES[self._problem.choosing_measure]
        self.metadata = metadata(self._roster, self.task)
        self.given = SELECTION in self.task.splits
        # Each subject was scored by a model of its own, but the saved one is fitted on all of them.
        self.pools = divided["protocol"] in OWN_MODELS and self._roster.groups is not None

    def ranked(self, variant: str) -> Ranking:
        return rank(self._records_of(variant, self.given), self._targets, self._problem.choosing_measure)

    def storable(self, finalist: Finalist, variant: str, classes: Array) -> Pipeline | None:
        """Fitted on all the samples, and predicting ``classes`` as the user's file had them."""
        if variant not in self._methods[finalist[0]]["steps"]:
            return None
        pipeline = self._pipeline(finalist, variant)
        call(pipeline, "fit", self._X, self._targets, metadata=self.metadata)
        # Renamed after the fit: numbers sort otherwise than text, which would move ties and inner folds.
        if self._problem.has_classes:
            for _, step in pipeline.steps:
                step.classes_ = classes
        return pipeline if is_storable(pipeline) else None

    def calibration(self, finalist: Finalist, variant: str) -> Calibration | None:
        """From the predictions that chose the model."""
        found = self._scores(finalist, variant, self.given)
        return replace(calibrate(found[1], self._codes[found[0]]), is_borrowed=self.pools) if found else None

    def reliability(
        self, finalist: Finalist, variant: str, calibration: Calibration | None
    ) -> Reliability | None:
        if not calibration or not (found := self._scores(finalist, variant, False)):
            return None
        rows, scores = found
        groups = self._roster.groups
        units = rows if groups is None or len(set(groups[rows])) < 2 else groups[rows]
        return reliability(scores, self._codes[rows], units, calibration if self.given else None)

    def planes(self, finalist: Finalist, variant: str) -> Planes | None:
        """None where so small a training part is too little for the method."""
        strata = self._problem.strata(self._targets)
        train, test = fold_to_draw(self.task.reported_folds, strata)
        parts = [(take(self._X, rows), self._metadata_at(rows)) for rows in (train, test)]
        with suppress(InputError):
            pipeline = self._pipeline(finalist, variant)
            call(pipeline, "fit", parts[0][0], self._targets[train], metadata=parts[0][1])
            learned = [learned_points(pipeline, *part) for part in parts]
            before = principal_plane(*(_values(X).reshape(len(X), -1) for X, _ in parts))
            after = telling_plane(learned[0], strata[train], learned[1])
            return Planes(before, after, self._targets[test])
        return None

    def values(self) -> Array:
        return _values(self._X)

    def _pipeline(self, finalist: Finalist, variant: str) -> Pipeline:
        method = self._methods[finalist[0]]
        last = next((step for step in method["classifiers"] if step["name"] == finalist[1]), None)
        return make_model(method["steps"][variant], last, method["metric"], self._seed)

    def _records_of(self, variant: str, selecting: bool) -> list[dict[str, Any]]:
        return [
            one
            for one in self._records
            if one["variant"] == variant and (one["split"] == SELECTION) == selecting
        ]

    def _scores(self, finalist: Finalist, variant: str, selecting: bool) -> tuple[Array, Array] | None:
        """None for numbers, and where a task has only some of the classes."""
        records = [one for one in self._records_of(variant, selecting) if one["method"] == finalist[0]]
        whole = all(len(one["classes"]) == self._codes.max() + 1 for one in records)
        usable = records and whole and self._problem.has_classes
        return held_out_scores(records, finalist[1]) if usable else None

    def _metadata_at(self, rows: Array) -> dict[str, Array]:
        return {name: cells[rows] for name, cells in self.metadata.items()}


def _values(X: Any) -> Array:
    return X.embed(X.log_values) if isinstance(X, Spectra) else np.array(X, dtype=float)


def _reason(
    saved: Finalist, passed_over: list[Finalist], ranking: Ranking, measure: Measure, given: bool
) -> str:
    unsaved = " and ".join(dict.fromkeys(method for method, _ in passed_over))
    if not ranking.scores:
        return "The training part is too small to hold samples out, so the first that can be stored is taken."
    where = "inside the training part; the test part had no say" if given else "over the folds"
    among = f"{len(ranking.scores)} candidates"
    sentences = []
    if passed_over:
        among = "the others"
        best = ranking.scores[passed_over[0]]
        sentences.append(
            f"The method {unsaved} ranked higher ({measure.printed(best)}), "
            "but cannot be stored without pickle."
        )
    sentences.append(
        f"The saved one, {saved[0]}, has the best {measure.title} of {among} "
        f"({measure.printed(ranking.scores[saved])}) {where}."
    )
    if ranking.n_shared < ranking.n_most:
        sentences.append(
            f"All were compared on the {ranking.n_shared:,} of {ranking.n_most:,} predictions that each has."
        )
    sentences.append("As the best of several, that figure is optimistic.")
    return " ".join(sentences)
