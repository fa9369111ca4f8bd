"""What ``eigenmetric adapt`` is worth, by the number of labels, and what each point assumes."""

from matplotlib.figure import Figure as Drawing

from eigenmetric.evaluation.adaptation import AdaptationCurve
from eigenmetric.notes import counted
from eigenmetric.report.blocks import Figure, Row, Section, Table, Text
from eigenmetric.report.canvas import BLUE, GREY, WIDTH, as_svg
from eigenmetric.report.study.headline import inflation
from eigenmetric.report.tasks import ReportedStudy
from eigenmetric.report.wording import estimate_cell


def section(study: ReportedStudy) -> Section:
    curve, domain = study.statistics.adaptation, study.experiment.domain
    title = f"What does adapting to a new {domain} give?"
    if curve is None:
        return Section(title)
    batch = "A batch with the classes in about the training data's shares (--balanced)"
    rows: list[Row] = [
        ["Not adapted", estimate_cell(curve.unadapted.in_points()), "Nothing: this is what predict does"]
    ]
    for size, score in curve.by_labels.items():
        assumes = f"The same, with labels for its first {size} samples of each class" if size else batch
        rows.append([str(size), estimate_cell(score.in_points()), assumes])
    text = (
        f"eigenmetric adapt makes a frozen model for one new {domain}. Here that was tried on "
        f"{curve.n_domains} that the first folds held out. Every point is scored on the same "
        f"{counted(curve.n_samples, 'sample')}. They were part of the batch, without their labels, and "
        "share no block or signal with a sample that had one."
    )
    text += f" Adapting refused {curve.n_refused} more, as lacking classes." if curve.n_refused else ""
    header = ["Labels of each class", "Balanced accuracy", "Assumes"]
    caption = "Balanced accuracy in per cent after adapting, with 95% intervals"
    figure = Figure(
        study.folder, "adapting", f"{caption}. The grey line is the saved model.", _drawing(curve)
    )
    return Section(
        title, [inflation(study), Text(text), Table(study.folder, "adapting", caption, header, rows), figure]
    )


@as_svg
def _drawing(curve: AdaptationCurve) -> Drawing:
    figure, sizes = Drawing(figsize=(WIDTH, 2.6)), list(curve.by_labels)
    axes, scores = figure.subplots(), [score.in_points() for score in curve.by_labels.values()]
    axes.axhline(100 * curve.unadapted.value, color=GREY, linestyle="--", label="Not adapted")
    axes.plot(sizes, [score.value for score in scores], "o-", color=BLUE, markersize=4, label="Adapted")
    axes.vlines(
        sizes, [score.low for score in scores], [score.high for score in scores], color=BLUE, alpha=0.45
    )
    axes.set(xticks=sizes, xlabel="Labels of each class", ylabel="Balanced accuracy, %")
    figure.legend(loc="outside upper right", ncols=2)
    return figure
