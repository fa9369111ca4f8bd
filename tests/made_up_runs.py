"""Results with planted accuracies, in the shape that the pipeline gives the report."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from made_up_studies import study_of

from eigenmetric.evaluation.candidates import VariantInfo, perturbation_of
from eigenmetric.evaluation.design.design import Design
from eigenmetric.evaluation.design.protocol import Protocol
from eigenmetric.evaluation.experiment_info import ExperimentInfo
from eigenmetric.evaluation.predictions import Fit
from eigenmetric.evaluation.results import ROW_KEYS, ExperimentResult, Results
from eigenmetric.evaluation.scoring.scores import score_row
from eigenmetric.features.descriptor import Descriptor
from eigenmetric.papers.analysis import analyse
from eigenmetric.storage.objects import read_object, write_object
from eigenmetric.workflow.config.resolve import resolve
from eigenmetric.workflow.plan.summary import classifier_infos, method_infos
from eigenmetric.workflow.stages import report

DEFAULTS = resolve([])
NEIGHBOURS = ["knn1", "knn3", "knn5", "knn7"]


def experiment(
    name, accuracies, protocol="random", tasks=("all",), n_splits=3, n_classes=4, n=200, n_groups=0, **more
):
    """``accuracies`` by "method", "method/classifier" or "method/classifier/variant".

    Each test row has one difficulty for all methods, so a planted gain is measured exactly. A variant runs on
    the first split only. Tasks such as "D1-D2" are pairs of classes. α-CML has a second draw, like its first.
    """
    random = np.random.default_rng(0)
    if more.pop("is_perturbed", True):
        of_alpha = [key for key in accuracies if key.startswith("alpha-cml") and key.count("/") < 2]
        accuracies = {
            f"{key}{'/' * (2 - key.count('/'))}perturbed-1": accuracies[key] for key in of_alpha
        } | accuracies
        accuracies = dict(sorted(accuracies.items(), key=lambda item: "perturbed" in item[0]))
    splits = ["leave-one-out"] if protocol == "leave-one-out" else [str(split) for split in range(n_splits)]
    tests, predictions, fits = [], [], []
    for task in tasks:
        classes = task.split("-") if task[0] == "D" else [f"c{index}" for index in range(n_classes)]
        labels = np.resize(classes, n)
        for split in splits:
            prefix = task if task[0] == "D" else split if protocol.endswith("folds") else ""
            rows = pd.DataFrame({"task": task, "split": split, "label": labels})
            rows["sample"] = [f"{prefix}s{index}" for index in range(n)]
            rows["group"] = [f"g{index * n_groups // n}" if n_groups else "" for index in range(n)]
            tests.append(
                rows.assign(majority=classes[0], group_majority=classes[0], n_train=n, seed=0, draw=split)
            )
            difficulty = (random.permutation(n) + 0.5) / n
            for key, accuracy in accuracies.items():
                method, classifier, variant = [*key.split("/"), None, None][:3]
                if variant and not perturbation_of(variant) and split != splits[0]:
                    continue
                level = accuracy(task, split) if callable(accuracy) else accuracy
                predicted = np.where(difficulty < level, labels, np.roll(labels, 1))
                rules = [classifier] if classifier else NEIGHBOURS
                run = rows.assign(method=method, variant=variant or "default", predicted=predicted)
                if "gallery" in more:
                    nearest = [" ".join(map(str, random.integers(n, size=5))) for _ in range(n)]
                    run = run.assign(precision_at_5=level, average_precision=level / 2, nearest=nearest)
                predictions += [run.assign(classifier=rule) for rule in rules]
                fits.append(_fit(task, split, method, variant or "default", rules, level))
    pictures = study_of("picture", list(random.uniform(0, 255, (2, 8, 8))), labels[:2], labels[:2])
    matrices = study_of("matrix", [np.eye(3) + 0.5] * 2, labels[:2], labels[:2])
    table = pd.concat(predictions, ignore_index=True)
    changed = dict.fromkeys(
        table.query("variant != 'default'")[["method", "variant"]].itertuples(index=False)
    )
    dataset = more.pop("dataset", name)
    has_sites = dataset == "adhd200"
    info = ExperimentInfo(
        name,
        DEFAULTS.titles.get(name, name),
        dataset,
        baseline_methods=["log-euclidean", "euclidean"],
        variants=[
            VariantInfo(method, variant, {}, False, [])
            for method, variant in changed
            if not perturbation_of(variant)
        ],
        is_examined=more.pop("is_examined", False),
    )
    tested = pd.concat(tests, ignore_index=True)
    return ExperimentResult(
        info,
        _design(tested.drop_duplicates("sample"), protocol, has_sites),
        table,
        scores_of(table),
        tested,
        fits,
        {"default": Descriptor(features="gabor", representation="covariance")},
        pictures,
        matrices,
        **({"measure": "balanced_accuracy"} if has_sites else {}) | more,
    )


def _design(rows, protocol, has_sites):
    groups = rows["group"] if rows["group"].any() else None
    columns = {"group": groups, "site": groups if has_sites else None, "subject": rows["sample"]}
    if protocol == "given":
        columns["split"] = np.resize(["train", "test"], len(rows))
    return Design(study_of("matrix", [], rows["sample"], rows["label"], **columns), Protocol(kind=protocol))


def scores_of(predictions):
    parts = predictions.groupby(ROW_KEYS, sort=False)
    return pd.DataFrame([score_row(dict(zip(ROW_KEYS, key, strict=True)), rows) for key, rows in parts])


def _fit(task, split, method, variant, rules, level):
    account = {
        "alpha": [1.2, 1.0, level],
        "objective": [3.0, 2.0, 1.9],
        "n_iter": 2,
        "stop_reason": "stalled",
    }
    if method == "auto":
        account = {"chosen": "powers", "search": "Three candidates.", "reason": "It validated best."}
    steps = {} if method == "log-euclidean" else {"Learner": account}
    classifiers = {rule: {"seconds": 0.01, "validation_score": level} for rule in rules}
    return Fit(task, split, method, variant, 0.5, steps, classifiers, [])


def results(*experiments, gaps=None):
    prints = {one.name: dict.fromkeys(one.predictions["method"].unique(), "same") for one in experiments}
    config = {"seed": 0, "variants": {"alpha-cml": {"re-mined": {"n_rounds": 3}}}, "titles": DEFAULTS.titles}
    provenance = {
        "versions": {"numpy": np.__version__},
        "data": {one.info.dataset: {"sha256": "ab" * 32} for one in experiments},
        "fingerprints": prints,
        "config": config,
    }
    used = {method for one in experiments for method in one.predictions["method"]}
    names = method_infos(DEFAULTS, sorted(used)), classifier_infos(DEFAULTS)
    by_name = {one.name: one for one in experiments}
    return Results(config, by_name, gaps or {}, *names, provenance)


def analysed(*experiments, gaps=None):
    return analyse(results(*experiments, gaps=gaps))


def write_report(results, folder):
    """Through a stored summary, as in a run. Returns the exported files."""
    with TemporaryDirectory() as state:
        write_object(Path(state, "summary.npz"), "summary", analyse(results))
        return report.run(Path(state, "summary.npz"), folder / "report.html", Path(state, "closing.txt"))


def stored_results(folder):
    """Those that a real run left in its folder."""
    (path,) = folder.glob(".state/summary.*")
    return read_object(path, "summary")


def pairs(n_pairs=15):
    """α-CML gains 0, 1, 2, ... points on the pairs."""
    tasks = [f"D{2 * index}-D{2 * index + 1}" for index in range(n_pairs)]
    accuracies = {
        "log-euclidean": 0.7,
        "alpha-cml": lambda task, _: 0.7 + tasks.index(task) / 100,
        "leml": 0.72,
    }
    return experiment("brodatz-pairs", accuracies, "leave-one-out", tasks, n=100, dataset="brodatz")


def whole_run():
    """Something of every kind that the report shows."""
    plain = {"log-euclidean": 0.75, "log-euclidean/svm": 0.85}
    ours = {"auto": 0.83, "auto/svm": 0.86, "tangent/logistic": 0.8, "spectral": 0.8}
    ours |= {"spectral/knn1/no-offsets": 0.78, "ck-log": 0.77, "lmnn-log": 0.76}
    textures = {**plain, "alpha-cml": 0.76, "alpha-cml/knn1/re-mined": 0.77, "leml": 0.77, **ours}
    actions = {**plain, "alpha-cml": 0.65, "alpha-cml/svm": 0.85, "alpha-cml/knn1/selected": 0.75}
    scenes = {f"{method}/knn3": 0.7 for method in ("euclidean", "mmc", "ck-mmc", "lmnn")}
    scenes |= {"ck-lmnn/knn3": 0.76, "ck-lmnn/knn3/mixed": 0.75}
    ids = np.array([f"s{index}" for index in range(200)])
    thumbnails = np.random.default_rng(0).integers(256, size=(200, 4, 4, 3), dtype=np.uint8)
    gallery = study_of("vector", [], ids, np.resize(["c0", "c1", "c2", "c3"], 200), thumbnails=thumbnails)
    return results(
        pairs(),
        experiment("brodatz-all", textures, n_classes=112, n=1000),
        experiment("msr", actions, "train-groups", ["ker-rp", "ker-rp-literal"], 1, 20, n_groups=5),
        experiment("adhd", actions, "folds", n_classes=2, n_groups=4, dataset="adhd200"),
        experiment("osr", scenes, "per-class", gallery=gallery),
        gaps={"hdm05": "Put hdm05.tar.xz into the data folder."},
    )
