"""Does the quality of the data go with the label? One figure, with a panel for each measure."""

from math import ceil
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Drawing

from eigenmetric.arrays import Array
from eigenmetric.evaluation.statistics.confounds import CovariateCheck
from eigenmetric.evaluation.statistics.examination import ANOMALOUS, Examination
from eigenmetric.report.blocks import Figure, Section
from eigenmetric.report.canvas import BLUE, INK, RED, WIDTH, as_svg, label
from eigenmetric.report.tasks import ReportedStudy
from eigenmetric.report.wording import joined, shuffled_p

_TITLES = {
    "motion": "Mean motion, mm",
    "n_times": "Time points kept",
    "rejected": "Share rejected",
    "interpolated": "Share of channels interpolated",
    "onset": "Onset",
    "order": "Order of the recording",
    "sampling_rate": "Sampling rate, Hz",
    ANOMALOUS: "Distance from median",
}
_MOST_LABELLED, _MOST_DOTS = 12, 1500


def section(study: ReportedStudy) -> Section:
    found = study.examination
    caption = (
        "Each measure of data quality, plotted against the label. A bar marks the median of a class, and a "
        "red dot marks an anomalous sample. Any p-value comes from the check for confounds."
    )
    words = {"motion": "motion", "n_times": "time points", "rejected": "rejected data", "onset": "onsets"}
    if unknown := [word for name, word in words.items() if name not in found.quality]:
        caption += f" The files have no information on {joined(unknown).replace(' and ', ' or ')}."
    return Section(
        "Is data quality related to the label?", [Figure(study.folder, "quality", caption, _panels(found))]
    )


@as_svg
def _panels(found: Examination) -> Drawing:
    measures = found.quality | {ANOMALOUS: found.anomalies.distances}
    checks, n_columns = {check.name: check for check in found.covariate_checks}, min(len(measures), 3)
    n_rows = ceil(len(measures) / n_columns)
    figure = Drawing(figsize=(WIDTH, 2.2 * n_rows))
    grid = figure.subplots(n_rows, n_columns, squeeze=False).ravel()
    for axes, (name, values) in zip(grid, measures.items(), strict=False):
        _scatter(axes, found.labels, values, found.anomalies.is_anomalous)
        check = checks.get(name)
        axes.set_title(_verdict(name, check), color=RED if check and check.is_confound else INK)
        axes.set_ylabel(_TITLES[name])
    for axes in grid[len(measures) :]:
        axes.set_visible(False)
    return figure


def _verdict(name: str, check: CovariateCheck | None) -> str:
    if check is None:
        return "None anomalous" if name == ANOMALOUS else "Same in all samples"
    verdict = "A confound" if check.is_confound else "Borderline" if check.is_in_doubt else "No confound"
    return f"{verdict}, p {shuffled_p(check.p_value)}"


def _scatter(axes: Axes, labels: Array, values: Array, is_anomalous: Array) -> None:
    places = labels
    if labels.dtype.kind == "f":
        axes.set_xlabel("Label")
    else:
        classes, codes = np.unique(labels, return_inverse=True)
        places = codes + np.random.default_rng(0).uniform(-0.25, 0.25, len(codes))
        known = np.unique(codes[~np.isnan(values)])
        medians = [np.nanmedian(values[codes == code]) for code in known]
        axes.hlines(medians, known - 0.35, known + 0.35, color=INK, linewidth=1.4, zorder=3)
        names = [label(name, 12) for name in classes] if len(classes) <= _MOST_LABELLED else []
        axes.set_xticks(range(len(names)), names, rotation=90 if len("".join(names)) > 18 else 0)
    style: dict[str, Any] = {"markersize": 3.5, "markeredgewidth": 0, "rasterized": len(values) > _MOST_DOTS}
    axes.plot(places[~is_anomalous], values[~is_anomalous], "o", color=BLUE, alpha=0.4, **style)
    axes.plot(places[is_anomalous], values[is_anomalous], "o", color=RED, **style)
