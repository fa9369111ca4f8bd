"""The methods across all the studies of a run: the first screen of a benchmark."""

from math import isnan, nan
from statistics import fmean, mode

from eigenmetric.evaluation.benchmark import Benchmark, Difference, StudyScore
from eigenmetric.evaluation.candidates import UNVARIED, Candidate
from eigenmetric.evaluation.estimate import Estimate
from eigenmetric.evaluation.results import Results
from eigenmetric.evaluation.scoring.scorers import SCORERS
from eigenmetric.evaluation.statistics.chance import LEVEL
from eigenmetric.notes import counted
from eigenmetric.report import benchmark_charts as charts
from eigenmetric.report import wording
from eigenmetric.report.blocks import Block, Cell, Figure, Row, Section, Table, Text, pruned
from eigenmetric.report.export import to_markdown
from eigenmetric.report.study.headline import in_words
from eigenmetric.report.wording import ABSENT, joined

MARKDOWN = "tables/benchmark.md"
_MOST_PANELS, _MOST_NAMED = 9, 4
_METHOD = (
    "A lead is the paired difference between two methods, averaged with equal weights over the studies on "
    "which both ran. It applies to these studies, and may not generalise to others. The p-values are "
    "corrected for the number of pairs (Holm's method), but the 95% intervals are not."
)


def sections(results: Results) -> list[Block]:
    """The aligned methods are folded away: they see each test subject's other samples."""
    found = [_View(results, one) for one in results.benchmarks]
    plain = [block for view in found if view.is_plain for block in view.blocks()]
    aligned = [block for view in found if not view.is_plain for block in view.blocks()]
    lead = Text(
        "For these scores, each subject, session or site was first aligned to a common reference, using all "
        "of its samples but none of their labels."
    )
    return [
        Section(
            "Which method is best?", [*plain, Section("After alignment", aligned and [lead, *aligned], True)]
        )
    ]


def statements(results: Results) -> list[str]:
    views = [_View(results, one) for one in results.benchmarks]
    return [text for view in views if view.is_plain for text in (view.statement(), view.warning()) if text]


def markdown(results: Results) -> dict[str, str]:
    """The answer, the scores and the best method's leads, to be pasted into a page."""
    views = [_View(results, one) for one in results.benchmarks if one.scores]
    blocks: list[Block] = [block for view in views for block in view.excerpt()]
    return {MARKDOWN: to_markdown(blocks)} if blocks else {}


class _View:
    def __init__(self, results: Results, benchmark: Benchmark) -> None:
        self._results, self._found, self.is_plain = results, benchmark, benchmark.variant == UNVARIED
        self._suffix = ("" if benchmark.has_classes else "-numbers") + ("" if self.is_plain else "-aligned")
        self._unit = "points" if benchmark.has_classes else "per cent of the error of a constant guess"
        self._leads = [one for one in benchmark.differences if one.first == benchmark.methods[0]]

    def blocks(self) -> list[Block]:
        opening: list[Block] = [Text(self.statement(), "answer"), Text(self.warning(), "warning")]
        if not self._found.scores:
            return opening
        pairs = Section(
            "Each pair of methods", [Text(_METHOD), self._pair_table(self._found.differences)], folded=True
        )
        return [*opening, self.score_table(), *self._figures(), *([pairs] if self._found.differences else [])]

    def excerpt(self) -> list[Block]:
        leads = self._pair_table(self._leads)
        return pruned([Text(self.statement()), Text(self.warning()), self.score_table(), leads])

    def statement(self) -> str:
        found, phrase = self._found, self._results.phrase
        kind = "" if found.has_classes else " with numeric labels"
        if len(found.mean_ranks) < 2:
            return (
                f"No two methods ran on every study{kind}, so the methods cannot be ranked."
                if found.scores
                else ""
            )
        best = [one for one, rank in found.mean_ranks.items() if rank == min(found.mean_ranks.values())]
        studies = counted(len(found.scores), "study", "studies") + kind
        standing = f"has the best mean score of the {len(best)} methods that share" if best[1:] else "has"
        sentences = [f"On {studies}, {phrase(best[0])} {standing} the best mean rank."]
        wordings = {
            1: "is clearly better than",
            0: "does not clearly differ from",
            -1: "is clearly worse than",
        }
        for sign, words in wordings.items():
            if rivals := [one.second for one in self._leads if _sign(one) == sign]:
                sentences.append(f"It {words} {self._named(rivals)}.")
        return " ".join(sentences)

    def warning(self) -> str:
        sentences = []
        if inflated := self._found.inflated:
            sentences.append(
                "Studies left out of the comparison, because a method could score well on them without any "
                f"real effect: {joined(inflated)}."
            )
        if limited := [
            name for name in self._found.scores if self._results.experiments[name].training_limits
        ]:
            sentences.append(
                f"On {joined(limited)}, the methods marked ‡ trained on a random subset of the samples, "
                "which can lower their rank. The lead of one method over another uses only the studies where "
                "both had the same training samples."
            )
        return " ".join(sentences)

    def score_table(self) -> Table:
        found, results = self._found, self._results
        measures = {name: SCORERS[results.experiments[name].measure].title for name in found.scores}
        usual, rows = mode(measures.values()), list[Row]()
        for name, scores in found.scores.items():
            title = results.experiment_title(name) + (
                "" if measures[name] == usual else f" ({measures[name]})"
            )
            limits = results.experiments[name].training_limits
            rows.append(
                [title, *(self._cell(scores.get(one), one.method in limits) for one in found.methods)]
            )
        caption = usual.capitalize() + (" in per cent" if found.has_classes else "")
        caption += ("" if self.is_plain else ", aligned") + ": mean ± SD over the splits"
        notes = [
            f"{name} is scored among samples matched on {in_words(one)}."
            for name, one in found.within.items()
        ]
        if any(results.experiments[name].training_limits for name in found.scores):
            notes.append("‡ Trained on a random subset of the samples.")
        notes.append("Times are CPU times, averaged over the studies.")
        header = ["Study", *map(results.title, found.methods)]
        return Table(
            "", f"benchmark{self._suffix}", caption, header, rows + self._mean_rows(), " ".join(notes)
        )

    def _mean_rows(self) -> list[Row]:
        """Only a method that ran on every study has figures there."""
        found = self._found
        ran = {one: [scores[one] for scores in found.scores.values()] for one in found.mean_ranks}
        means = {one: 100 * fmean(score.mean for score in ran[one]) for one in ran if found.has_classes}
        seconds = {one: fmean(score.fit_seconds for score in ran[one]) for one in ran}
        ranks = found.mean_ranks if len(ran) > 1 else {}
        partial = {one for one in ran if any(score.partial for score in ran[one])}
        return [
            [
                title,
                *(
                    wording.estimate_cell(Estimate(figures.get(one, nan)), False, one in partial, digits)
                    for one in found.methods
                ),
            ]
            for title, figures, digits in (
                ("Mean", means, 1),
                ("Mean rank", ranks, 2),
                ("Seconds for a fit", seconds, 3),
            )
            if figures
        ]

    def _cell(self, score: StudyScore | None, is_limited: bool) -> Cell:
        if score is None:
            return Cell(ABSENT)
        scale = 100 if self._found.has_classes else 1
        figures = [scale * one for one in (score.mean, score.deviation) if not isnan(one)]
        text = " ± ".join(f"{one:.1f}" if self._found.has_classes else f"{one:.3g}" for one in figures)
        marks = " †" * score.partial + " ‡" * is_limited
        return Cell(text + marks, figure=Estimate(figures[0]), partial=score.partial)

    def _figures(self) -> list[Block]:
        found, results, figures = self._found, self._results, list[Block]()
        if self._leads:
            panels = {
                results.title(one.second): (
                    {name: each.in_points() for name, each in one.by_study.items()},
                    one.combined.in_points(),
                )
                for one in self._leads[:_MOST_PANELS]
            }
            caption = (
                f"The lead of {results.phrase(found.methods[0])} over other methods on each study, with 95% "
                "intervals."
            )
            drawing = charts.forest(panels, list(found.scores), f"Lead, in {self._unit}")
            figures.append(Figure("", f"forest{self._suffix}", caption, drawing))
        if len(found.mean_ranks) > 1:
            drawing = charts.mean_ranks({results.title(one): rank for one, rank in found.mean_ranks.items()})
            caption = "The mean rank of each method that ran on all the studies."
            figures.append(Figure("", f"ranks{self._suffix}", caption, drawing))
        return figures

    def _pair_table(self, differences: list[Difference]) -> Table:
        rows: list[Row] = [
            [
                *map(self._results.title, (one.first, one.second)),
                wording.count_cell(len(one.by_study)),
                wording.estimate_cell(one.combined.in_points(), signed=True),
                Cell(wording.p_value(one.p_adjusted), figure=Estimate(one.p_adjusted)),
            ]
            for one in differences
        ]
        header = ["Method", "Over", "Studies", "Lead", "Corrected p"]
        return Table(
            "",
            f"benchmark-pairs{self._suffix}",
            f"The lead of one method over another, in {self._unit}",
            header,
            rows,
        )

    def _named(self, methods: list[Candidate]) -> str:
        if len(methods) > _MOST_NAMED:
            return counted(len(methods), "other method")
        return joined(map(self._results.phrase, methods))


def _sign(difference: Difference) -> int:
    return difference.combined.sign if difference.p_adjusted < LEVEL else 0
