"""How often a benchmark finds a difference between equal methods: python -m benchmarks.equal_methods [N]

Each method is the nearest class mean on channels of its own, and all channels carry the class alike. So the
methods are equal by construction, though each fit has its own luck, and each subject its own best channels.
The designs, the tables and the statistics are those of a run.
"""

import sys
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from eigenmetric.arrays import Array
from eigenmetric.evaluation.design.alignment import Alignment
from eigenmetric.evaluation.design.design import design_of
from eigenmetric.evaluation.design.protocol import Protocol
from eigenmetric.evaluation.design.tasks import Splits, Task
from eigenmetric.evaluation.experiment_info import ExperimentInfo
from eigenmetric.evaluation.predictions import Answers, Fit, Predictions
from eigenmetric.evaluation.statistics.benchmarks import benchmarks
from eigenmetric.evaluation.statistics.chance import LEVEL
from eigenmetric.evaluation.statistics.paired import PairedPredictions
from eigenmetric.study import Study, metadata_table
from eigenmetric.workflow.stages.collect import collect
from eigenmetric.workflow.stages.summary_settings import ExperimentEntry

KINDS = "within-subject", "across-subjects", "group-folds", "folds", "random", "given"
_CHANNELS, _EACH = 3, 24


def differs(kind: str, n_studies: int, seed: int, lead: float, n_methods: int = 2) -> bool:
    """Whether any pair does. ``lead`` is added to the first method's effect."""
    random = np.random.default_rng([seed, KINDS.index(kind), n_studies])
    studies = {str(i): _study(str(i), kind, random, lead, n_methods) for i in range(n_studies)}
    unexamined: Any = dict.fromkeys(studies, SimpleNamespace(study=None))
    (found,) = benchmarks(studies, unexamined)
    return any(one.p_adjusted < LEVEL for one in found.differences)


def _study(
    name: str, kind: str, random: np.random.Generator, lead: float, n_methods: int
) -> PairedPredictions:
    n_subjects, has_subjects = random.integers(4, 13), kind not in ("folds", "random")
    subjects, codes = np.repeat(np.arange(n_subjects), _EACH), np.arange(n_subjects * _EACH) % 2
    effects = random.uniform(0, 0.8) + 0.3 * has_subjects * random.normal(
        size=(n_subjects, n_methods, _CHANNELS)
    )
    effects[:, 0] += lead
    features = (codes[:, None, None] - 0.5) * effects[subjects] + random.normal(size=effects[subjects].shape)
    columns = {"id": np.arange(len(codes)).astype(str), "label": codes.astype(str)}
    columns |= {"group": subjects.astype(str), "subject": subjects.astype(str)} if has_subjects else {}
    columns |= {"split": np.where(subjects % 2, "test", "train")} if kind == "given" else {}
    study = Study(kind="matrix", samples=[], metadata=metadata_table(**columns))
    design = design_of(study, Protocol.model_validate({"kind": kind}))
    splits = design.splits(random)[0]
    predictions = [
        _predictions(split, f"method {method}", folds, features[:, method], codes)
        for split, folds in splits.items()
        for method in range(n_methods)
    ]
    info = ExperimentInfo(name, name, name, "balanced_accuracy", is_examined=True)
    order = [(f"method {method}", "default") for method in range(n_methods)]
    entry = ExperimentEntry(info, name, ["default"], 0, order, False, False, [], [])
    divided = Splits(name, "default", 0, design, [Task("all", np.arange(len(codes)), splits, Alignment([]))])
    overview: Any = SimpleNamespace(study=study, descriptor=None, examples=study, example_matrices=study)
    return PairedPredictions(collect(entry, [divided], {"default": overview}, predictions), {})


def _predictions(split: str, method: str, folds: list[Any], features: Array, codes: Array) -> Predictions:
    predicted = []
    for train, test in folds:
        means = np.stack([features[train][codes[train] == code].mean(axis=0) for code in (0, 1)])
        predicted.append(np.square(features[test, None] - means).sum(axis=2).argmin(axis=1).astype(str))
    answers = Answers(np.concatenate([test for _, test in folds]), {method: np.concatenate(predicted)})
    fit = Fit("all", split, method, "default", 0.0, {}, {method: {"fit_seconds": 0.0}}, [])
    return Predictions("all", split, 0, method, "default", np.array(["0", "1"]), answers, [fit])


def main(n_benchmarks: int) -> None:
    """Each benchmark has 1 to 4 studies, and 2 or 3 methods."""
    rows = {}
    for kind in KINDS:
        rows[kind] = {
            title: 100 * np.mean([differs(kind, 1 + i % 4, i, lead, 2 + i // 4 % 2) for i in range(count)])
            for title, lead, count in (("equal", 0.0, n_benchmarks), ("unequal", 0.5, n_benchmarks // 5))
        }
        print(kind, *(f"{title} {share:.1f}%" for title, share in rows[kind].items()), flush=True)
    print(pd.DataFrame(rows).mean(axis=1).round(1).to_string())


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 400)
