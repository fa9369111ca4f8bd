"""A study's held-out predictions → its best method, refitted, as ``model.npz``."""

from pathlib import Path

from eigenmetric.errors import InputError
from eigenmetric.evaluation.candidates import ALIGNED, UNVARIED, Candidate
from eigenmetric.evaluation.predictions import Predictions
from eigenmetric.evaluation.scoring.scorers import Scorer
from eigenmetric.evaluation.selection import Ranking, Selection
from eigenmetric.geometry.parallel import serial_blas
from eigenmetric.model.files import ModelFile
from eigenmetric.model.model import Model
from eigenmetric.model.step import Step
from eigenmetric.storage.atomic import all_or_none
from eigenmetric.storage.objects import dump_object, read_object, write_object
from eigenmetric.workflow.stages.final_models import FinalModels
from eigenmetric.workflow.stages.settings import MethodSteps


@serial_blas()
def run(
    matrices: Path,
    raw: Path | None,
    overview: Path,
    splits: Path,
    predictions: list[Path],
    selection: Path,
    model: Path,
    private: Path,
    *,
    methods: list[MethodSteps],
    adaptive: list[Step],
    keep_samples: bool,
) -> None:
    """Save the best of ``methods`` that may be saved, and write which that is and why.

    A given test part has no say: only the folds inside its training part count. If an aligned method scores
    higher still, it is saved too; and so are the ``adaptive`` steps. The training samples go into
    ``private``.
    """
    X, held_out = read_object(matrices, "matrices").samples, list[Predictions]()
    for path in predictions:
        held_out += read_object(path, "predictions")
    samples = read_object(raw, "raw samples") if raw else None
    pool = FinalModels(
        X, samples, read_object(overview, "overview"), read_object(splits, "splits"), held_out, methods
    )
    ranking, passed_over = pool.ranked(UNVARIED), list[Candidate]()
    in_order = [Candidate(one.method, classifier) for one in held_out for classifier in one.answers.predicted]
    candidates = list(ranking.scores or dict.fromkeys(in_order))
    for saved in candidates:
        if (plain := pool.final_model(saved)) is not None:
            break
        passed_over.append(saved)
    else:
        raise InputError(
            "No method can be saved without pickle. Add a built-in method to comparison.methods."
        )
    if scores := ranking.scores:
        passed_over = [one for one in passed_over if pool.scorer.beats(scores[one], scores[saved])]
    if pool.takes_raw(saved):
        pool.add_model_for_matrices(plain, candidates)
    best_aligned, aligned = None, None
    for candidate, score in pool.ranked(ALIGNED).scores.items():
        if pool.scorer.beats(score, ranking.scores[saved]) and (aligned := pool.final_model(candidate)):
            best_aligned = candidate
            break
    keeps_samples = bool(passed_over) and not keep_samples and pool.is_storable(passed_over[0])
    reason = _reason(saved, passed_over, keeps_samples, ranking, pool.scorer, pool.has_given_split)
    largest = max(pool.rows_of_models.values(), key=len)
    n_trained = len(pool.trained_on(saved, largest))
    chosen = Selection(
        saved,
        reason,
        passed_over,
        best_aligned,
        on_test_parts=not pool.has_given_split,
        planes=pool.planes(saved),
        reliability=pool.reliability(saved),
        patterns=pool.patterns(saved),
        found=getattr(plain.steps[-1][1], "found_", "") if isinstance(plain, Model) else "",
        training_limit=n_trained if n_trained < len(largest) else None,
    )
    adaptable, training = pool.adaptive_model(adaptive, saved, plain), pool.training(saved)
    content = ModelFile(plain, aligned, training if keep_samples else None, adaptable, training.digest)
    with all_or_none() as create, create(model) as shared, create(private) as own:
        dump_object(shared, "model", content._asdict())
        Path(own.name).chmod(0o600)
        dump_object(own, "training samples", training)
    write_object(selection, "selection", chosen)


def _reason(
    saved: Candidate,
    passed_over: list[Candidate],
    keeps_samples: bool,
    ranking: Ranking,
    scorer: Scorer,
    given: bool,
) -> str:
    if not ranking.scores:
        return (
            "The training set is too small to compare the methods by cross-validation, so the first method "
            "that can be saved was taken."
        )
    where = "within the training set; the test set was not used" if given else "on the held-out samples"
    among = f"the {len(ranking.scores)} candidates"
    sentences = []
    if passed_over:
        among = "the methods that can be saved"
        best, why = passed_over[0], "it cannot be stored without pickle, which model files never use"
        if keeps_samples:
            why = (
                "model.npz would then contain training samples. To allow that, set "
                "comparison.keep_samples=true"
            )
        sentences.append(
            f"It scores {scorer.printed(ranking.scores[best])}, but was not saved because {why}."
        )
    sentences.append(
        f"Of {among}, the saved one has the best {scorer.title} "
        f"({scorer.printed(ranking.scores[saved])}) {where}."
    )
    if ranking.n_shared < ranking.n_most:
        sentences.append(
            f"The methods were compared on the {ranking.n_shared:,} of {ranking.n_most:,} predictions that "
            "all of them made."
        )
    sentences.append(
        "That figure is optimistic, because it is not corrected for picking the best of several."
    )
    return " ".join(sentences)
