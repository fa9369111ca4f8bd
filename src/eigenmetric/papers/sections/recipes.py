"""How much the features decide, where the paper leaves them open."""

import numpy as np

from eigenmetric.evaluation.candidates import Candidate
from eigenmetric.evaluation.estimate import Estimate
from eigenmetric.notes import counted
from eigenmetric.papers import charts
from eigenmetric.papers.experiments import RECIPE_GRIDS
from eigenmetric.papers.published import ALPHA, LEML, PLAIN, PUBLISHED, REPAIRED
from eigenmetric.papers.results import PaperResults, Recipe
from eigenmetric.papers.verdicts import MARGIN
from eigenmetric.report.blocks import Block, Cell, Figure, Row, Section, Table, Text
from eigenmetric.report.tasks import ReportedTask
from eigenmetric.report.wording import ABSENT, estimate_cell, interval, number, number_cell, score_cell

BASELINE, GAIN = PUBLISHED["table3.knn"], PUBLISHED["table3.knn.gain"]
TEXTURES = {
    "brodatz-all": ("112 classes", "crop first"),
    "brodatz-resized": ("112 classes", "resized"),
    "brodatz-pairs": ("Hardest pairs", "crop first"),
    "brodatz-resized-pairs": ("Hardest pairs", "resized"),
}


def section(results: PaperResults) -> Section:
    """Brodatz under two recipes, and MSR-Action3D under a grid of them."""
    parts: list[Block] = [
        Section("Brodatz: crop first, or filter first", _textures(results)),
        Section("MSR-Action3D: a grid of recipes", _skeletons(results)),
    ]
    return Section("How much the results depend on the features", parts)


def _textures(results: PaperResults) -> list[Block]:
    ran = {name: ReportedTask(results, name) for name in TEXTURES if name in results.public}
    if all(TEXTURES[name][1] == "crop first" for name in ran):
        return []
    rows: list[Row] = []
    for name, task in ran.items():
        plain = task.score(PLAIN, "accuracy")
        below = str(np.count_nonzero(plain.values < 0.5)) if plain and task.scoreboard.is_pairs else ""
        gains = [_typical_and_mean(results, task, candidate) for candidate in (ALPHA, REPAIRED, LEML)]
        rows.append([Cell(*TEXTURES[name]), score_cell(plain, bare=True), below, *gains])
    text = (
        "The paper crops the tiles and then computes their features. Our verdicts use that recipe. The "
        "other one resizes a picture to 256 pixels, filters it whole and then cuts it, so its filters "
        "reach across training and test tiles. Each recipe has its own hardest pairs. The gains on resized "
        "pictures come from one draw."
    )
    header = [
        "Experiment",
        "No learning, %",
        "Pairs below 50% without learning",
        "α-CML",
        "α-NN (ours)",
        "LEML",
    ]
    caption = "Typical gain of 1-NN in points, with the mean"
    return [Text(text), Table("", "brodatz-recipes", caption, header, rows, cards=True)]


def _typical_and_mean(results: PaperResults, task: ReportedTask, candidate: Candidate) -> Cell:
    if (gain := task.learning_gain(candidate)) is None:
        return Cell(ABSENT)
    typical = results.typical_gains[task.folder, None][candidate].value
    return Cell(number(typical, True), f"mean {number(100 * gain.estimate.value, True)}", Estimate(typical))


def _skeletons(results: PaperResults) -> list[Block]:
    grids = {RECIPE_GRIDS[name]: recipes for name, recipes in results.recipes.items() if recipes}
    if not grids:
        return []
    text = (
        "The paper's features are not public, so we tried a grid of recipes for them: two kinds of "
        "features, with and without normalising, three ridges and three kernel widths. We fixed this grid "
        "before it ran, and show all of it. Each gain comes from one draw. The recipe behind our verdicts "
        "was picked earlier, from 94 recipes and with the test scores in view. The paper reports "
        f"{BASELINE}% without learning and a gain of {number(GAIN, True)} points. A recipe matches that "
        f"accuracy if it is within {MARGIN:g} points of it, and matches that gain if it falls at most "
        f"{MARGIN:g} points short."
    )
    points = {
        title: [
            (one.baseline, one.gain.value, one.descriptor.ridge, _features(one)) for one in recipes.values()
        ]
        for title, recipes in grids.items()
    }
    caption = "The gain of α-CML against the accuracy without learning: a marker for each recipe."
    return [
        Text(text),
        *(Text(f"{title}. {_answer(list(recipes.values()))}") for title, recipes in grids.items()),
        Text(_carried_over(*grids.values()) if len(grids) == len(RECIPE_GRIDS) else ""),
        Figure("", "msr-recipes", caption, charts.gain_against_baseline(points, (BASELINE, GAIN))),
        Section("Every recipe", [_table(grids)], folded=True),
    ]


def _features(recipe: Recipe) -> str:
    return recipe.descriptor.features + (", normalised" if recipe.descriptor.normalise else "")


def _answer(recipes: list[Recipe]) -> str:
    level = [recipe for recipe in recipes if recipe.has_papers_baseline]
    gaining = [recipe for recipe in recipes if recipe.has_papers_gain]
    both = sum(recipe.has_papers_gain for recipe in level)
    text = (
        f"Of {counted(len(recipes), 'recipe')}, {both or 'none'} {'match' if both > 1 else 'matches'} both "
        "the paper's accuracy without learning and its gain."
    )
    if level:
        best = number(max(recipe.gain.value for recipe in level), True)
        text += f" Among the {len(level)} with that accuracy, the largest gain is {best} points."
    if gaining:
        best = number(max(recipe.baseline for recipe in gaining))
        text += f" Among the {len(gaining)} with that gain, the best accuracy without learning is {best}%."
    return text


def _carried_over(papers_split: dict[str, Recipe], others: dict[str, Recipe]) -> str:
    """What the recipes that fit the paper on its own split gain on other subjects."""
    return " ".join(
        f"The recipe {task} fits the paper with a gain of {number(recipe.gain.value, True)}; on other "
        f"subjects it gains {number(others[task].gain.value, True)} ({interval(others[task].gain, True)})."
        for task, recipe in papers_split.items()
        if recipe.has_papers_baseline and recipe.has_papers_gain and task in others
    )


def _table(grids: dict[str, dict[str, Recipe]]) -> Table:
    rows: list[Row] = []
    for task, recipe in next(iter(grids.values())).items():
        row: Row = [
            _features(recipe),
            *(f"{getattr(recipe.descriptor, key):g}" for key in ("ridge", "kernel_width")),
        ]
        for found in (recipes.get(task) for recipes in grids.values()):
            row += [number_cell(found.baseline), estimate_cell(found.gain, True)] if found else ["", ""]
        rows.append(row)
    columns = [f"{title}: {what}" for title in grids for what in ("no learning, %", "gain")]
    caption = "1-NN accuracy, and the mean gain of α-CML in points with its 95% interval"
    return Table("", "msr-recipes", caption, ["Features", "Ridge", "Kernel width", *columns], rows)
