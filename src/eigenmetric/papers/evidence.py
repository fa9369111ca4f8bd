"""A run with the papers' claims judged, and set beside the reference run."""

from eigenmetric.evaluation.results import Results
from eigenmetric.papers.claims import judge
from eigenmetric.papers.published import SETUPS
from eigenmetric.papers.reference_run import compare
from eigenmetric.report.evidence import Evidence, View

OTHER_RECIPES = ["brodatz-resized", "brodatz-resized-pairs", "msr-recipes", "msr-recipes-subjects"]
"""Experiments that show how much the features matter. They have a section of their own."""
EXPERIMENTS = [
    *SETUPS,
    "brodatz-pairs-cv",
    "msr-subjects",
    "hdm05-actors",
    "adhd-sites",
    "balance",
    *OTHER_RECIPES,
]
"""Those of ``paper`` and ``full``, in the order in which they are shown."""
OUR_METHODS = ["auto", "spectral", "class-alpha", "ck-log", "lmnn-log"]
"""What neither paper has."""


class PaperEvidence(Evidence):
    """What the papers' sections read."""

    def __init__(self, results: Results) -> None:
        super().__init__(results)
        self.findings = judge(results, self.outcomes)
        self.match = compare(results)
        self.public = {
            name: self.outcomes[name]
            for name in EXPERIMENTS
            if name in self.outcomes and not self.outcomes[name].experiment.info.is_examined
        }
        if self.findings:
            self.answered = set(self.public)

    def status(self) -> list[str]:
        return [self.match.sentence] if self.match else []

    def views_of(self, method: str) -> list[View]:
        """Each of the public experiments and tasks on which a method ran, under the usual features."""
        return [
            (name, task)
            for name, outcomes in self.public.items()
            if name not in OTHER_RECIPES
            for task in outcomes.views
            if any(outcomes.n_rows(one, task) for one in outcomes.candidates if one.method == method)
        ]
