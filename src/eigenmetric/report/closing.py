"""What the terminal says at the end of a run. ``{out}`` stands for the run's folder, which can move."""

from eigenmetric.notes import printable
from eigenmetric.report.assessment import Assessment
from eigenmetric.report.evidence import Evidence
from eigenmetric.report.study import effects, opening


def closing_lines(evidence: Evidence) -> list[str]:
    """What the results lack, how they stand, and where they are."""
    results, lines = evidence.results, []
    if results.gaps:
        lines.append(f"Left out for lack of data: {', '.join(results.gaps)}.")
    for name, failed in results.failures.items():
        lines.append(f"Left out of {name}, having failed: {', '.join(failed)}.")
    for experiment in results.experiments.values():
        if experiment.info.is_examined:
            lines += [
                f"How {experiment.info.dataset} was read:",
                *(f"  - {printable(note)}" for note in experiment.notes),
            ]
    lines += evidence.status()
    for study in evidence.studies.values():
        lines += ["", *map(printable, _result(evidence, study))]
    return [*lines, "Report: {out}/report.html"]


def _result(evidence: Evidence, study: Assessment) -> list[str]:
    lines = [f"Warning. {text}" for text in opening.warnings(study)]
    lines += [opening.finding(study), opening.score(evidence, study)]
    if study.examination.connections:
        lines.append(effects.summary(study.examination.connections))
    if study.selection is None:
        return [*lines, opening.NO_MODEL]
    return [*lines, *([study.selection.reason] if study.passed_over else []), "Model: {out}/model.npz"]
