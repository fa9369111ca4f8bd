"""A user's own methods, in the experiments whose answer is about something else."""

from eigenmetric.report.blocks import Block, Section
from eigenmetric.report.evidence import Evidence
from eigenmetric.report.sections import helps


def sections(evidence: Evidence) -> list[Block]:
    """A table for each such experiment, with every method that ran beside them."""
    blocks: list[Block] = []
    for name, task in evidence.views():
        candidates, outcomes = evidence.main_candidates(name, task), evidence.outcomes[name]
        if name in evidence.answered and any(
            evidence.results.methods[one.method].is_external for one in candidates
        ):
            scores = {
                one: score
                for one in candidates
                if (score := outcomes.score(one, task, evidence.measure(name)))
            }
            blocks.append(
                Section(
                    evidence.experiment(name, task), [helps.table(evidence, name, task, scores, "outside")]
                )
            )
    return [Section("Your methods", blocks)]
