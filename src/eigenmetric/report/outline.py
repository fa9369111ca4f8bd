"""The order of a report's sections. A new one is a function, and an entry in a list here."""

from collections.abc import Sequence

from eigenmetric.evaluation.candidates import perturbation_of
from eigenmetric.evaluation.results import Results
from eigenmetric.report.blocks import Block, Report, Section, Text, pruned
from eigenmetric.report.sections import (
    aligned,
    benchmark,
    details,
    learning_curves,
    metric_learning,
    provenance,
    seeds,
    subjects,
    sweeps,
)
from eigenmetric.report.study import (
    adapting,
    connections,
    headline,
    methods,
    performance,
    quality,
    significance,
)
from eigenmetric.report.tasks import studies_of, tasks_of
from eigenmetric.report.wording import sentence

_OF_A_STUDY = [
    significance.section,
    quality.section,
    performance.section,
    connections.section,
    adapting.section,
    metric_learning.of_study,
]
_INTERVALS = (
    "Every interval is a 95% confidence interval. It is computed over the units that are independent in the "
    "experiment: pairs of classes, train/test splits (corrected for their overlap), held-out groups, blocks "
    "of trials, or otherwise single samples. A gain is the difference between two methods that were scored "
    "on the same test samples. “Clearly” means that the interval of the gain excludes zero. If there is only "
    "one split or one round of cross-validation, the interval reflects the choice of test samples but not "
    "the choice of training samples."
)
_EDGES = (
    "The remark “best at the highest … tried” (or “lowest”) concerns a method's hyperparameter search. In "
    "most fits, the best value was at one end of the range that was searched, so a wider range might score "
    "higher."
)
_DRAWS = (
    "Draws test whether a method is sensitive to rounding errors. Each draw is one fit of the method. The "
    "first uses the samples as they are. Each further draw changes their sixteenth digits at random, as "
    "rounding on another computer would. A stable method scores the same in every draw."
)


def outline(
    results: Results,
    answered: Sequence[str] = (),
    answers: Sequence[Block] = (),
    findings: Sequence[Block] = (),
    caveats: Sequence[Block] = (),
    verdicts: Sequence[Block] = (),
    status: Sequence[str] = (),
) -> Report:
    """The report of a study. The papers' outline adds its own sections, through the other arguments.

    ``answered`` names the experiments that the ``answers`` cover. Any other gets a first screen of its own.
    """
    studies, tasks = studies_of(results), tasks_of(results)
    covered = [*answered, *(study.folder for study in studies)]
    uncovered = [task for task in tasks if task.folder not in covered]
    others = list(map(metric_learning.of_experiment, uncovered))
    opening: list[Block] = [*map(headline.section, studies), *answers, *others]
    own: list[Block] = [section(study) for section in _OF_A_STUDY for study in studies]
    written_up = list(map(methods.section, studies))
    if results.is_benchmark:
        # The comparison leads, and each study has one chapter.
        parts = [headline.section, *_OF_A_STUDY, methods.section]
        own = [Section(study.title, [part(study) for part in parts]) for study in studies]
        opening, own, written_up = benchmark.sections(results), [*own, *answers, *others], []
    body = [
        *own,
        learning_curves.section(tasks),
        *map(aligned.section, tasks),
        subjects.section(tasks),
        metric_learning.external_methods([task for task in tasks if task.folder in answered]),
        sweeps.section(tasks),
        seeds.section(tasks),
        *findings,
        details.section(results),
        *caveats,
        Section(
            "How to read this", [Text(_INTERVALS), Text(_EDGES), Text(_DRAWS if _has_draws(results) else "")]
        ),
        *verdicts,
        provenance.section(results),
        *written_up,
    ]
    names = [*results.experiments, *results.gaps]
    opening = with_alerts(pruned(opening), results, status)
    answers_in_brief = [line for task in uncovered if not answered for line in metric_learning.in_brief(task)]
    return Report(names, opening, pruned(body), [*answers_in_brief, *status], benchmark.markdown(results))


def with_alerts(opening: list[Block], results: Results, status: Sequence[str]) -> list[Block]:
    """The first screen, with what the run lacks and how it stands."""
    alerts: list[Block] = [
        Text(f"{results.experiment_title(name)} could not run. {sentence(reason)}", "warning")
        for name, reason in results.gaps.items()
    ]
    alerts += [
        Text(f"The study {name} failed, and is left out. {sentence(cause)}", "warning")
        for name, cause in results.failed_studies.items()
    ]
    for name, failed in results.failures.items():
        alerts += [
            Text(
                f"The method {method} failed on {results.experiment_phrase(name)}, and is left out. {cause}",
                "warning",
            )
            for method, cause in failed.items()
        ]
    alerts += [Text(text, "status") for text in status]
    first, *rest = opening or [Section("Nothing was measured", [Text("No experiment gave a prediction.")])]
    assert isinstance(first, Section)
    # A benchmark's first section is long, so they follow its answer.
    place = 1 if results.benchmarks else len(first.blocks)
    return [Section(first.title, [*first.blocks[:place], *alerts, *first.blocks[place:]]), *rest]


def _has_draws(results: Results) -> bool:
    boards = (summary.scoreboard for summary in results.summaries.values())
    return any(perturbation_of(one.variant) for board in boards for one in board.candidates)
