"""The learners' own accounts of their fits: powers, convergence, searches, times and warnings."""

from collections import Counter, defaultdict
from math import ceil
from statistics import median
from typing import Any

import numpy as np

from eigenmetric.evaluation.candidates import UNVARIED, Candidate, perturbation_of
from eigenmetric.evaluation.estimate import Estimate
from eigenmetric.evaluation.predictions import Fit
from eigenmetric.evaluation.results import Results
from eigenmetric.notes import counted
from eigenmetric.report import charts, wording
from eigenmetric.report.blocks import Block, Cell, Figure, Points, Row, Table
from eigenmetric.report.tasks import ReportedTask
from eigenmetric.report.wording import tally

MOST_LINES, MOST_WARNINGS = 15, 20


def times(task: ReportedTask, candidate: Candidate) -> list[Cell]:
    """The median time to fit the learner, and the classifier."""
    fits = task.experiment.fits_of(candidate, task.task)
    learner = [fit.seconds for fit in fits if fit.steps]
    accounts = [fit.classifiers.get(candidate.classifier, {}) for fit in fits]
    classifier = [account["seconds"] for account in accounts if "seconds" in account]
    return [
        Cell(wording.duration(median(seconds)), figure=Estimate(median(seconds)))
        if seconds
        else Cell(wording.ABSENT)
        for seconds in (learner, classifier)
    ]


def powers(results: Results, name: str) -> list[Block]:
    """The learned α and the course of the objective, of the learners that have them."""
    curves = {
        results.method_title(method): found
        for method in dict.fromkeys(
            candidate.method for candidate in results.summaries[name].scoreboard.candidates
        )
        if (found := _curves(results, name, method))[0]
    }
    caption = (
        f"The learned powers α of the eigenvalues, and the objective during fitting. Each line is one fit, "
        f"and up to {MOST_LINES} are shown. α = 1 leaves the matrices unchanged."
    )
    return [Figure(name, "learning", caption, charts.learning_curves(curves))] if curves else []


def convergence(results: Results, name: str) -> list[Block]:
    """Why each solver stopped."""
    accounts = defaultdict(list)
    for fit in results.experiments[name].fits:
        if fit.steps and fit.variant == UNVARIED and "stop_reason" in (last := [*fit.steps.values()][-1]):
            accounts[fit.method].append(last)
    rows: list[Row] = []
    for method, of_method in accounts.items():
        steps = median(account.get("n_iter") or 0 for account in of_method)
        reasons = tally(str(account["stop_reason"]) for account in of_method)
        rows.append(
            [results.method_title(method), *map(wording.count_cell, (len(of_method), steps)), reasons]
        )
    header = ["Method", "Fits", "Median steps", "Why it stopped"]
    return [Table(name, "convergence", "Convergence", header, rows, cards=True)]


def _curves(results: Results, name: str, method: str) -> tuple[charts.Curves, charts.Curves]:
    alphas: charts.Curves = {}
    objectives: charts.Curves = {}
    for task in results.summaries[name].tasks:
        steps = [
            [*fit.steps.values()][-1]
            for fit in results.experiments[name].fits_of(Candidate(method), task)
            if fit.steps
        ]
        steps = [step for step in steps if np.ndim(step.get("alpha", 0)) == 1]
        if shown := steps[:: max(1, ceil(len(steps) / MOST_LINES))]:
            alphas[task or "all"] = [step["alpha"] for step in shown]
            objectives[task or "all"] = [step["objective"] for step in shown if step.get("objective")]
    return alphas, objectives


def searches(results: Results, name: str) -> list[Block]:
    """What was searched on the training data, and what was chosen how often."""
    learners: dict[tuple[str, str, str], list[dict[str, Any]]] = defaultdict(list)
    for fit in results.experiments[name].fits:
        for part, account in _searched(results, fit):
            learners[fit.method, fit.variant, part].append(account)
    rows: list[Row] = []
    stated: dict[str, str] = {}
    for (method, variant, part), accounts in learners.items():
        title = results.method_title(method) + ("" if variant == UNVARIED else f" ({variant})")
        search = wording.settings(accounts[0].get("search") or "")
        reason = wording.settings(accounts[0].get("reason") or "")
        chosen = tally(wording.settings(account.get("chosen") or "nothing") for account in accounts)
        same = stated.setdefault(search, title) != title and search
        if reason and len(accounts) > 1:
            reason = f"First fit: {reason}"
        rows.append(
            [
                Cell(title, part),
                f"Same as for {stated[search]}." if same else search,
                Cell(chosen, reason),
            ]
        )
    caption = "The settings that were tried and chosen, using only the training set of each split"
    return [Table(name, "searches", caption, ["Method", "Search", "Chosen"], rows, cards=True)]


def _searched(results: Results, fit: Fit) -> list[tuple[str, dict[str, Any]]]:
    """A variant's classifiers are searched as the default's are, so only its learner's choice is shown."""
    parts = [] if perturbation_of(fit.variant) else list(fit.steps.items())
    if fit.variant == UNVARIED:
        parts += [(results.classifier_title(rule), account) for rule, account in fit.classifiers.items()]
    return [(part, account) for part, account in parts if account.get("search") or account.get("chosen")]


def warnings(results: Results, name: str) -> list[Block]:
    """Each warning, with the number of fits that gave it."""
    fits = results.experiments[name].fits
    counts = Counter((fit.method, text) for fit in fits for text in dict.fromkeys(fit.warnings))
    items = [
        (f"{results.method_title(method)}, {counted(n, 'fit')}", text)
        for (method, text), n in counts.most_common(MOST_WARNINGS)
    ]
    if len(counts) > MOST_WARNINGS:
        items.append(("", f"And {counted(len(counts) - MOST_WARNINGS, 'other warning')}."))
    return [Points(items)]
