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
    title = f"Does adapting to a new {domain} help?"
    if curve is None:
        return Section(title)
    batch = "Unlabelled samples with about the same class proportions as the training data (--balanced)"
    rows: list[Row] = [
        [
            "Not adapted",
            estimate_cell(curve.unadapted.in_points()),
            "Nothing: this is what eigenmetric predict does",
        ]
    ]
    for size, score in curve.by_labels.items():
        assumes = f"The same, plus labels for the first {size} samples of each class" if size else batch
        rows.append([str(size), estimate_cell(score.in_points()), assumes])
    text = (
        f"The command eigenmetric adapt adjusts a model to one new {domain}, using samples from that "
        f"{domain}. This run tried it {counted(curve.n_domains, 'time')}, each time on a {domain} that the "
        "model had not been trained on"
    )
    if curve.n_refused:
        text += f" (it refused {curve.n_refused} more, whose samples seemed to lack some classes)"
    text += (
        f". Every row of the table is scored on the same {counted(curve.n_samples, 'sample')}. These were "
        "used for adapting, but without their labels. None of them shares a block of trials or any stretch "
        "of signal with a labelled sample."
    )
    header = ["Labels of each class", "Balanced accuracy", "Assumes"]
    caption = "Balanced accuracy in per cent after adapting, with 95% intervals"
    figure = Figure(
        study.folder,
        "adapting",
        f"{caption}. The grey line is the saved model without adapting.",
        _drawing(curve),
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
