"""The figures that the two papers print, as quoted, and the measurement that answers each.

Tables and Figure 2 are those of Zhou et al. (CVPR 2017). Accuracies are in per cent and gains in points.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import nan

from eigenmetric.evaluation.candidates import Candidate
from eigenmetric.papers.verdicts import ClaimKind

NEIGHBOURS = (1, 3, 5, 7)
PLAIN, ALPHA, LEML, BOTH = (
    Candidate(name) for name in ("log-euclidean", "alpha-cml", "leml", "alpha-cml+leml")
)
REPAIRED, GUARDED = Candidate("alpha-nn"), Candidate("alpha-guarded")
"""Our two repairs of α-CML. They are shown beside it, and no verdict rests on them."""
DIRECT = Candidate("alpha-direct")
PLAIN_SVM, ALPHA_SVM = Candidate("log-euclidean", "svm"), Candidate("alpha-cml", "svm")


@dataclass(frozen=True)
class Claim:
    """One published figure."""

    id: str
    """Stable. What precedes the first dot names the table or figure."""
    title: str
    kind: ClaimKind
    published: float
    experiment: str
    task: str | None = None
    candidate: Candidate | None = None
    over: Candidate | None = None
    """The run that a gain is measured from."""
    measure: str = "accuracy"
    above: float | None = None
    """For a count: the gain in points that a pair must pass at its best k."""
    untestable: str = ""
    """Why no run can test it."""

    @property
    def is_of_alpha_cml(self) -> bool:
        return self.kind == "count" or bool(
            self.candidate and ALPHA.method in self.candidate.method.split("+")
        )

    @property
    def is_printed(self) -> bool:
        """Whether it is a figure of the α-CML paper. The Cayley-Klein supplement prints none."""
        return self.kind != "direction"

    @property
    def source(self) -> str:
        """The table or figure, such as "table3"."""
        return self.id.partition(".")[0]


@dataclass(frozen=True)
class PaperSetup:
    """What an experiment must be like to be the paper's."""

    protocols: tuple[str, ...]
    n_classes: int | None = None
    n_tasks: int | None = None
    why_other_split: str = ""
    picked_features: str = ""
    """How we chose the features, if the test scores had a part in that."""


SETUPS = {
    "brodatz-pairs": PaperSetup(("leave-one-out",), n_tasks=15),
    "brodatz-all": PaperSetup(
        ("random",),
        n_classes=112,
        picked_features=(
            "Of seven recipes for the features, we took the one whose test scores came nearest the paper's."
        ),
    ),
    "msr": PaperSetup(
        ("train-groups", "given"),
        n_classes=20,
        picked_features="We picked the features from 94 recipes, with the test scores in view.",
    ),
    "adhd": PaperSetup(
        ("given",),
        n_classes=2,
        why_other_split="The paper's test subjects need a NITRC login; this run cross-validates on the "
        "training ones.",
    ),
    "hdm05": PaperSetup(("train-groups", "given"), n_classes=14),
    "osr": PaperSetup(("per-class", "random")),
    "pubfig": PaperSetup(("per-class", "random")),
}

OTHER_PAIRS = (
    "The paper names its pairs in a supplement that we do not have, so no single pair can be matched."
)
QUOTED = "Another system, which the paper only quotes."

# For k = 1, 3, 5, 7: the mean gain, its standard deviation and the p-value of a paired t-test.
TABLE_1 = [(4.2, 5.5, 1e-2), (5.6, 5.3, 1e-3), (5.4, 5.2, 1e-3), (5.6, 4.5, 3e-4)]
TABLE_2 = [(2.5, 1.0, 2e-5), (2.8, 1.1, 3e-5), (2.6, 1.0, 2e-5), (2.4, 0.8, 4e-6)]
TABLE_3_QUOTED = [
    ("pose-set", "Pose Set", 90.0),
    ("cov3dj", "Hierarchy of Cov3DJs", 90.5),
    ("moving-pose", "Moving Pose", 91.7),
    ("lie-group", "Lie Group", 92.5),
    ("snv", "SNV", 93.1),
    ("features-fusing", "Spatiotemporal Features Fusing", 94.3),
]
TABLE_3 = [
    ("cov-rp", "Cov-RP, SVM", 74.0, "cov", PLAIN_SVM),
    ("cov-jh-svm", "Cov-J_H-SVM", 80.4, "frames", Candidate("cov-jh", "jh-svm")),
    ("knn", "Ker-RP-RBF, 1-NN", 88.1, "ker-rp", PLAIN),
    ("alpha-cml-knn", "Ker-RP-RBF, α-CML, 1-NN", 92.7, "ker-rp", ALPHA),
    ("svm", "Ker-RP-RBF, SVM", 96.1, "ker-rp", PLAIN_SVM),
    ("alpha-cml-svm", "Ker-RP-RBF, α-CML, SVM", 97.3, "ker-rp", ALPHA_SVM),
]
TABLE_4 = [
    ("knn", "No learning, 1-NN", 64.3, "all", PLAIN),
    ("alpha-cml-knn", "α-CML, 1-NN", 68.4, "all", ALPHA),
    ("svm", "No learning, SVM", 66.7, "all", PLAIN_SVM),
    ("alpha-cml-svm", "α-CML, SVM", 69.6, "all", ALPHA_SVM),
    ("lcc-svm", "Clustering coefficients, SVM", 64.3, "all", Candidate("lcc", "svm")),
    ("stein-svm", "Stein kernel, SVM", 63.7, "all", Candidate("stein", "svm")),
    ("cholesky-svm", "Cholesky kernel, SVM", 63.2, "all", Candidate("cholesky", "svm")),
]
TABLE_5 = {
    "alpha-cml": [81.3, 72.7, 66.4, 83.6, 79.7, 75.0, 89.1, 86.7, 89.1, 76.6, 91.4, 92.2, 86.7, 98.4, 85.9],
    "leml": [82.0, 71.1, 76.6, 70.3, 72.7, 78.9, 78.9, 86.7, 89.1, 71.1, 90.6, 90.6, 90.6, 98.4, 84.4],
}
TABLE_6_METHODS = {
    "cdl": "CDL",
    "rsr-ml": "RSR-ML",
    "leml": "LEML",
    "alpha-cml": "α-CML",
    "alpha-cml+leml": "α-CML + LEML",
}
# A column's id, title, experiment and task, then a figure for each method; NaN where the paper has none.
TABLE_6 = [
    ("hdm05-cov", "HDM05, covariance", "hdm05", "cov", [79.8, 81.9, 89.7, 91.0, 96.6]),
    ("hdm05-ker-rp", "HDM05, Ker-RP", "hdm05", "ker-rp", [nan, nan, 93.1, 93.6, 96.6]),
    ("msr", "MSR-Action3D", "msr", "ker-rp", [nan, 85.0, 91.2, 92.7, 94.6]),
    ("brodatz", "Brodatz", "brodatz-all", "all", [nan, 73.8, 76.4, 74.3, nan]),
    ("adhd", "ADHD-200", "adhd", "all", [nan, 62.6, 67.3, 68.4, nan]),
]


def _figure_2() -> Iterator[Claim]:
    count = Claim("figure2.improved", "Pairs that gain, on average over k", "count", 14, "brodatz-pairs")
    yield count
    for points, pairs in (5, 11), (10, 4):
        title = f"Pairs that gain over {points} points at some k"
        yield replace(count, id=f"figure2.above-{points}", title=title, published=pairs, above=points)
    single = replace(count, kind="gain", untestable=OTHER_PAIRS)
    yield replace(single, id="figure2.largest", title="Largest gain (the paper: almost 20)", published=20)
    yield replace(single, id="figure2.pair3", title="Pair 3 loses, except at k = 3", published=nan)


def _mean_gains(table: str, experiment: str, figures: list[tuple[float, float, float]]) -> Iterator[Claim]:
    for k, (mean, spread, p_value) in zip(NEIGHBOURS, figures, strict=True):
        candidate, over = Candidate("alpha-cml", f"knn{k}"), Candidate("log-euclidean", f"knn{k}")
        gain = Claim(
            f"{table}.k{k}.gain", f"Gain of α-CML, {k}-NN", "gain", mean, experiment, None, candidate, over
        )
        yield gain
        title = f"Standard deviation of the gain, {k}-NN"
        yield replace(gain, id=f"{table}.k{k}.sd", title=title, kind="spread", published=spread)
        title = f"p-value of the gain, {k}-NN"
        yield replace(gain, id=f"{table}.k{k}.p", title=title, kind="p-value", published=p_value)


def _accuracies(
    table: str,
    experiment: str,
    rows: list[tuple[str, str, float, str, Candidate]],
    gains: tuple[float, float],
) -> Iterator[Claim]:
    for name, title, figure, task, candidate in rows:
        yield Claim(f"{table}.{name}", title, "accuracy", figure, experiment, task, candidate)
    task, (knn, svm) = rows[-1][3], gains
    yield Claim(f"{table}.knn.gain", "Gain of α-CML, 1-NN", "gain", knn, experiment, task, ALPHA, PLAIN)
    yield Claim(
        f"{table}.svm.gain", "Gain of α-CML, SVM", "gain", svm, experiment, task, ALPHA_SVM, PLAIN_SVM
    )


def _table_5() -> Iterator[Claim]:
    for method, figures in TABLE_5.items():
        for pair, figure in enumerate(figures, 1):
            name, title = f"table5.pair{pair}.{method}", f"Pair {pair}, {TABLE_6_METHODS[method]}"
            yield Claim(name, title, "accuracy", figure, "brodatz-pairs", untestable=OTHER_PAIRS)


def _table_6() -> Iterator[Claim]:
    for column, heading, experiment, task, figures in TABLE_6:
        printed = {method: f for method, f in zip(TABLE_6_METHODS, figures, strict=True) if f is not nan}
        for method, figure in printed.items():
            title = f"{heading}: {TABLE_6_METHODS[method]}"
            yield Claim(
                f"table6.{column}.{method}", title, "accuracy", figure, experiment, task, Candidate(method)
            )
        for part in (ALPHA, LEML) if BOTH.method in printed else ():
            name = f"table6.{column}.gain-over-{part.method}"
            title = f"{heading}: gain of α-CML + LEML over {TABLE_6_METHODS[part.method]}"
            gain = round(printed[BOTH.method] - printed[part.method], 1)
            yield Claim(name, title, "gain", gain, experiment, task, BOTH, part)


def _retrieval() -> Iterator[Claim]:
    """The supplement of Bi, Fan and Wu (CVPR 2015) prints no figure, only that curvature retrieves better."""
    for experiment in "osr", "pubfig":
        for flat in "mmc", "lmnn":
            name, title = f"retrieval.{experiment}.ck-{flat}", f"CK-{flat.upper()} against {flat.upper()}"
            candidates = Candidate(f"ck-{flat}", "knn3"), Candidate(flat, "knn3")
            yield Claim(
                name, title, "direction", nan, experiment, "all", *candidates, measure="precision_at_5"
            )


CLAIMS = [
    *_figure_2(),
    *_mean_gains("table1", "brodatz-pairs", TABLE_1),
    *_mean_gains("table2", "brodatz-all", TABLE_2),
    *(
        Claim(f"table3.{name}", title, "accuracy", figure, "msr", untestable=QUOTED)
        for name, title, figure in TABLE_3_QUOTED
    ),
    *_accuracies("table3", "msr", TABLE_3, gains=(4.6, 1.2)),
    *_accuracies("table4", "adhd", TABLE_4, gains=(4.1, 2.9)),
    *_table_5(),
    *_table_6(),
    *_retrieval(),
]
PUBLISHED = {claim.id: claim.published for claim in CLAIMS}

MAIN_GAINS = [
    "table1.k1.gain",
    "table2.k1.gain",
    "table3.knn.gain",
    "table3.svm.gain",
    "table4.knn.gain",
    "table4.svm.gain",
]
"""The gains of α-CML over no learning, on which the paper's conclusion rests."""
