"""What the terminal says at the end of a run. ``{out}`` stands for the run's folder, which can move."""

from eigenmetric.evaluation.results import Results
from eigenmetric.notes import printable
from eigenmetric.report.sections import benchmark
from eigenmetric.report.study import connections, headline
from eigenmetric.report.tasks import ReportedStudy, studies_of


def closing_lines(results: Results, status: list[str]) -> list[str]:
    """What the results lack, how they stand, and where they are."""
    lines = []
    if results.gaps:
        lines.append(f"Left out for lack of data: {', '.join(results.gaps)}.")
    if results.failed_studies:
        lines.append(f"Studies that failed and were left out: {', '.join(results.failed_studies)}.")
    for name, failed in results.failures.items():
        lines.append(f"Methods that failed on {name} and were left out: {', '.join(failed)}.")
    for experiment in results.experiments.values():
        if experiment.info.is_examined:
            lines += [
                f"How {experiment.info.dataset} was read:",
                *(f"  - {printable(note)}" for note in experiment.notes),
            ]
    lines += status
    for study in studies_of(results):
        lines += ["", *([f"{study.folder}:"] if results.benchmarks else []), *map(printable, _result(study))]
    if results.is_benchmark:
        lines += [
            "",
            *map(printable, benchmark.statements(results)),
            "Pairwise comparisons: {out}/benchmark.csv",
        ]
    return [*lines, "Report: {out}/report.html"]


def _result(study: ReportedStudy) -> list[str]:
    lines = [f"Warning. {text}" for text in headline.warnings(study)] + study.limit_sentences
    lines += [
        headline.statement(study),
        *filter(None, [headline.decoded(study)]),
        *connections.summaries(study),
    ]
    if study.selection is None:
        return [*lines, headline.NO_MODEL]
    most = study.selection.training_limit
    return [
        *lines,
        *filter(None, [headline.not_saved(study)]),
        *([f"The saved model was fitted on a random subset of {most:,} samples."] if most else []),
        f"Model: {{out}}/{study.experiment.info.model_file}",
    ]
