"""One task of an experiment, or a user's study, with the words by which the report names it."""

from collections import Counter
from math import isnan

from eigenmetric.evaluation.candidates import UNVARIED, Candidate
from eigenmetric.evaluation.results import Results
from eigenmetric.evaluation.scoreboard import MAJORITY, Score
from eigenmetric.evaluation.scoring.scorers import SCORERS
from eigenmetric.evaluation.summary import TaskSummary
from eigenmetric.notes import counted
from eigenmetric.report.blocks import Cell, Figure, Row, Table
from eigenmetric.report.wording import digits_of, joined, number_cell

_PROTOCOLS = {
    "given": "the split that comes with the data",
    "folds": "cross-validation",
    "group-folds": "cross-validation that holds out whole groups",
    "leave-one-out": "leave-one-out, refitting for each sample",
    "leave-group-out": "leaving out one group at a time",
    "random": "random splits",
    "per-class": "random splits with a fixed number of training samples per class",
    "train-groups": "a fixed choice of training groups",
    "random-groups": "random choices of training groups",
    "group-combinations": "every choice of training groups",
    "within-subject": "within-subject evaluation, with a separate model for each subject",
    "across-sessions": "holding out whole sessions, with a separate model for each subject",
    "across-subjects": "leaving out one subject at a time",
}


class ReportedTask:
    """The scores of an experiment on one of its tasks, or with None on all of them together."""

    def __init__(self, results: Results, experiment: str, task: str | None = None) -> None:
        self.results, self.folder, self.task = results, experiment, task
        self.experiment = results.experiments[experiment]
        self.scoreboard = results.summaries[experiment].scoreboard
        self.scorer = SCORERS[self.experiment.measure]
        self.scale = 100 if self.scorer.is_share else 1
        self.unit = "in per cent" if self.scorer.is_share else "in the labels' unit"
        self.gain_unit = "in points" if self.scorer.is_share else "as the reduction in that error"
        self.axis = self.scorer.title.capitalize() + (", %" if self.scorer.is_share else "")
        titles = results.config.get("titles", {})
        aside = f" ({titles.get(task, task)})" if task and len(self.scoreboard.tasks) > 1 else ""
        self.phrase = results.experiment_phrase(experiment) + aside
        self.title = results.experiment_title(experiment) + aside

    @property
    def summary(self) -> TaskSummary:
        return self.results.summaries[self.folder].tasks[self.task]

    def score(
        self, candidate: Candidate | None, measure: str | None = None, on: Candidate | None = None
    ) -> Score | None:
        return self.scoreboard.score(candidate, self.task, measure, on)

    def gain(self, candidate: Candidate, over: Candidate | None, measure: str | None = None) -> Score | None:
        return self.scoreboard.gain(candidate, over, self.task, measure)

    def learning_gain(self, candidate: Candidate) -> Score | None:
        """The gain over no learning. None for the baseline itself."""
        baseline = self.scoreboard.baseline(candidate.classifier)
        return None if candidate == baseline else self.gain(candidate, baseline)

    def main_candidates(self, variant: str = UNVARIED) -> list[Candidate]:
        return self.scoreboard.main_candidates(self.task, variant)

    def ranked(self, variant: str = UNVARIED) -> dict[Candidate, Score]:
        return self.scoreboard.ranked(self.task, variant)

    def table(
        self, stem: str, caption: str, header: list[str], rows: list[Row], note: str = "", cards: bool = False
    ) -> Table:
        return Table(self.folder, self._file_name(stem), caption, header, rows, note, cards)

    def figure(self, stem: str, caption: str, svg: str) -> Figure:
        return Figure(self.folder, self._file_name(stem), caption, svg)

    @property
    def title_with_measure(self) -> str:
        """The measure is named where it is not plain accuracy."""
        return self.title if self.experiment.measure == "accuracy" else f"{self.title} ({self.scorer.title})"

    @property
    def gain_caption(self) -> str:
        title = self.scorer.title.capitalize()
        return f"{title} {self.unit} and gain {self.gain_unit}, with 95% intervals"

    @property
    def gain_note(self) -> str:
        """What the gains are measured from."""
        if (baseline := self.scoreboard.baseline()) is None:
            return ""
        if self.experiment.info.sole_baseline:
            return f"Every gain is relative to the same baseline: {self.results.phrase(baseline)}."
        distance = self.results.method_title(baseline.method)
        return (
            f"Each gain is relative to the same classifier without a learned metric ({distance} distance), "
            "unless its row names another."
        )

    @property
    def design_sentence(self) -> str:
        """What the experiment tested, and how."""
        board, protocol = self.scoreboard, self.experiment.protocol
        text = counted(board.n_samples, "sample")
        if self.experiment.design.problem.has_classes:
            text += f" of {counted(board.n_classes, 'class', 'classes')}"
        if board.is_pairs:
            text += f", in {counted(len(board.tasks), 'pair')} of classes,"
        text += f" were tested by {_PROTOCOLS.get(protocol, protocol)}"
        if len(board.seeds) > 1:
            text += f", under each of {len(board.seeds)} seeds"
        text += f" ({len(board.splits)} splits)." if len(board.splits) > 1 else "."
        if chance := board.score(MAJORITY, board.reported_tasks[0]):
            text += f" Intervals are based on {counted(chance.n_units, chance.unit)}."
        return " ".join([text, *self.limit_sentences])

    @property
    def limit_sentences(self) -> list[str]:
        """Which methods did not train on all the samples."""
        limits, sentences = self.experiment.training_limits, []
        for most in sorted(set(limits.values())):
            names = joined(self.results.method_title(one) for one in limits if limits[one] == most)
            sentences.append(
                f"{names} trained on a random subset of {most:,} samples from each training set."
            )
        if limits and any(one.method not in limits for one in self.scoreboard.candidates):
            sentences.append("The other methods trained on all the samples, which gives them an advantage.")
        return sentences

    def row_title(self, candidate: Candidate) -> Cell:
        """A candidate's title, with what qualifies its figures."""
        remarks, baseline = [self.edge_note(candidate)], self.scoreboard.baseline(candidate.classifier)
        if most := self.experiment.training_limits.get(candidate.method):
            remarks.append(f"trained on {most:,} samples")
        if self.experiment.info.sole_baseline:
            remarks.append("the baseline" if candidate == baseline else "")
        elif baseline and baseline.classifier != candidate.classifier:
            remarks.append(f"gain is relative to {self.results.classifier_title(baseline.classifier)}")
        return Cell(self.results.title(candidate), "; ".join(filter(None, remarks)))

    def edge_note(self, candidate: Candidate) -> str:
        """Says so if most of a candidate's searches ended at one edge of their range. Else empty."""
        fits = self.experiment.fits_of(candidate, self.task)
        counts = Counter(
            edge
            for fit in fits
            for account in (*fit.steps.values(), fit.classifiers.get(candidate.classifier, {}))
            for edge in account.get("edges", [])
        )
        usual = [edge for edge, count in counts.items() if count > len(fits) / 2]
        return f"best at the {joined(usual)} tried" if usual else ""

    def _file_name(self, stem: str) -> str:
        return stem if len(self.scoreboard.reported_tasks) == 1 else f"{stem}-{self.task}"


class ReportedStudy(ReportedTask):
    """The first task of an experiment that was examined for an effect."""

    def __init__(self, results: Results, experiment: str) -> None:
        summary = results.summaries[experiment]
        super().__init__(results, experiment, next(iter(summary.tasks)))
        assert summary.study and self.experiment.examination
        self.statistics, self.examination = summary.study, self.experiment.examination
        self.selection = self.experiment.selection
        self.is_chosen_in_training = self.selection is not None and not self.selection.on_test_parts
        score = self.score(self.statistics.model)
        assert score is not None
        self.model_score = score

    @property
    def scores_are_inflated(self) -> bool:
        """Whether the methods' overall scores may come from something other than an effect."""
        return bool(self.statistics.finding.confounds) or isnan(self.statistics.finding.score)

    def cell(self, score: float) -> Cell:
        """Another score, printed like the model's."""
        return number_cell(self.scale * score, digits=digits_of(self.model_score))


def tasks_of(results: Results, *experiments: str) -> list[ReportedTask]:
    """Those of these experiments, or else of all."""
    names = experiments or results.summaries
    return [ReportedTask(results, name, task) for name in names for task in results.summaries[name].tasks]


def studies_of(results: Results) -> list[ReportedStudy]:
    return [ReportedStudy(results, name) for name, summary in results.summaries.items() if summary.study]
