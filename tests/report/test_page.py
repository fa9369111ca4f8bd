import csv
import re
from dataclasses import replace
from html import unescape
from unittest.mock import Mock
from xml.etree import ElementTree

import pytest
from made_up_runs import analysed, experiment, pairs, results, write_report

from eigenmetric.papers import charts as paper_charts
from eigenmetric.papers.published import MAIN_GAINS
from eigenmetric.report import charts, pictures
from eigenmetric.report.sections import metric_learning
from eigenmetric.report.tasks import tasks_of

pytestmark = pytest.mark.slow


@pytest.fixture
def page(tmp_path, monkeypatch):
    """Write a report, without the cost of drawing, and return its text."""
    for module, name in (
        (charts, "learning_curves"),
        (paper_charts, "flat_limit"),
        (pictures, "sample_strips"),
    ):
        monkeypatch.setattr(module, name, lambda *_: "<svg/>")

    def write(*experiments, gaps=None):
        write_report(results(*experiments, gaps=gaps), tmp_path)
        return text_of(tmp_path)

    return write


def text_of(folder):
    html = (folder / "report.html").read_text("utf-8")
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", html[html.index("<main>") :])).split())


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_the_page_opens_with_the_main_gains_and_names_the_gap(whole_report):
    rows = rows_of(whole_report / "tables/main-gains.csv")
    verdicts = ["reproduced", "smaller", "not reproduced", "inconclusive", "not testable", "not testable"]
    assert len(rows) == len(MAIN_GAINS) and [row["Verdict"] for row in rows] == verdicts
    first_screen = (whole_report / "report.html").read_text("utf-8").partition("</section>")[0]
    assert "tables/main-gains.csv" in first_screen and "Put hdm05.tar.xz into" in first_screen


def test_a_figure_from_part_of_the_splits_is_marked_in_every_format(whole_report):
    (row,) = [
        one for one in rows_of(whole_report / "brodatz-all/tables/variants.csv") if "α" in one["Method"]
    ]
    assert row["Accuracy: partial"] == "yes" and "77.0 †" in text_of(whole_report)
    assert r"\dag" in (whole_report / "brodatz-all/tables/variants.tex").read_text("utf-8")


def test_every_named_file_exists_and_is_well_formed(whole_report):
    text = text_of(whole_report)
    tables, figures = re.findall(r"(\S+)\.csv, \.tex", text), re.findall(r"\S+\.svg", text)
    assert {f"table{number}" for number in range(1, 7)} <= {name.split("/")[-1] for name in tables}
    assert {"osr/figures/search-ck-mmc.svg", "brodatz-pairs/figures/figure2.svg"} <= set(figures)
    assert len(set(tables)) == len(tables)
    for name in figures:
        assert ElementTree.parse(whole_report / name).getroot().tag.endswith("svg")
    for name in tables:
        assert rows_of(whole_report / f"{name}.csv")
        assert (whole_report / f"{name}.tex").read_text("utf-8").isascii()


def test_an_exported_table_holds_plain_numbers(whole_report):
    row = rows_of(whole_report / "msr/tables/table3.csv")[3]
    assert [row[key] for key in ("Paper (quoted)", "Measured", "Majority class")] == ["92.7", "65.0", "5.0"]
    assert float(row["Measured: low"]) < 65 < float(row["Measured: high"])
    assert "Site only" in rows_of(whole_report / "adhd/tables/table4.csv")[0]


def test_the_first_screen_gives_the_gain_and_any_unlearned_method_that_beats_it():
    found = experiment("demo", {"log-euclidean": 0.6, "auto": 0.7, "log-euclidean/svm": 0.9}, "folds")
    answer, *_ = metric_learning.of_experiment(*tasks_of(analysed(found))).blocks
    assert all(word in answer.text for word in ("AutoMetric", "60.0%", "70.0%", "+10.0", "SVM", "90.0%"))


@pytest.mark.parametrize(
    "scores",
    [
        {"alpha-cml/knn3": 0.7},
        {"log-euclidean": 0.6, "alpha-nn": 0.7, "ck-log": 0.7},
        {"log-euclidean/svm": 0.7},
        {"auto/knn1/x": 0.7},
    ],
)
def test_any_subset_gives_a_page_without_undefined_numbers(page, scores):
    names = ["brodatz-all", "msr", "adhd", "hdm05", "osr", "msr-subjects", "adhd-sites", "demo"]
    found = [experiment(name, scores, n_splits=1, n=8) for name in names]
    found.append(experiment("brodatz-pairs", scores, "leave-one-out", ["D1-D2"], n=8))
    assert not re.search(r"\bnan\b|\bNone\b", page(*found))


def test_the_papers_experiments_can_have_further_representations(page, tmp_path):
    methods = ["log-euclidean", "alpha-cml", "alpha-nn", "auto", "lmnn", "ck-lmnn"]
    scores = {f"{method}/knn{k}": 0.7 for method in methods for k in (1, 3)}
    names = ["brodatz-all", "brodatz-resized", "brodatz-pairs-cv", "adhd", "osr"]
    page(*(experiment(name, scores, tasks=["all", "other"], n_splits=1, n=8) for name in names))
    assert all(rows_of(tmp_path / name / "tables/scores-other.csv") for name in names)


def test_a_run_of_nothing_but_gaps_says_so(page):
    assert "No data." in page(gaps={"msr": "No data."})
    assert "No data." in page(gaps={"adhd-sites": "No data."})


def test_a_users_text_stays_text(page, tmp_path):
    page(experiment("a_b", {"log-euclidean": 0.7}, is_examined=True, notes=["Left out <b>5% & more</b>"]))
    assert "&lt;b&gt;5% &amp; more" in (tmp_path / "report.html").read_text("utf-8")
    assert r"a\_b" in (tmp_path / "a_b/tables/scores.tex").read_text("utf-8")


def test_a_report_writes_just_the_files_that_it_returns_and_removes_none(page, tmp_path):
    def files():
        return {path: path.stat().st_ino for path in tmp_path.rglob("*") if path.is_file()}

    page(pairs(2))
    (tmp_path / "brodatz-pairs/tables/mine.csv").write_text("kept")
    before = files()
    fewer = experiment("brodatz-pairs", {"log-euclidean/knn1": 0.7}, "leave-one-out", ["D1-D2", "D3-D4"], n=8)
    exported = write_report(results(fewer), tmp_path)
    written = {path for path, inode in files().items() if before.get(path) != inode}
    assert written == {*exported, tmp_path / "report.html"}
    assert before.keys() <= files().keys()


def test_a_report_that_cannot_be_finished_leaves_the_earlier_one_whole(page, tmp_path, monkeypatch):
    page(experiment("demo", {"log-euclidean": 0.7}))
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    monkeypatch.setattr("os.fsync", Mock(side_effect=[None, None, None, OSError("No space left on device")]))
    with pytest.raises(OSError, match="No space"):
        page(experiment("demo", {"log-euclidean": 0.9}))
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before


def test_every_variant_has_a_row_whatever_its_method_and_experiment(page, tmp_path):
    scores = {"log-euclidean/knn1": 0.6, "leml/knn1": 0.7, "leml/knn1/mine": 0.75, "cdl/svm/other": 0.5}
    page(experiment("study", scores, is_examined=True))
    rows = rows_of(tmp_path / "study/tables/variants.csv")
    assert [(row["Method"], row["Variant"], float(row["Accuracy"])) for row in rows] == [
        ("LEML, 1-NN", "mine", 75),
        ("CDL (LDA), SVM", "other", 50),
    ]
    assert (float(rows[0]["Gain over its default"]), float(rows[0]["Gain over no learning"])) == (5, 15)


def test_the_same_results_give_the_same_bytes(tmp_path):
    run = results(replace(experiment("demo", {"log-euclidean": 0.7}), fits=[]))
    for folder in "first", "second":
        write_report(run, tmp_path / folder)
    assert (tmp_path / "first/report.html").read_bytes() == (tmp_path / "second/report.html").read_bytes()


def test_a_curved_variant_is_compared_with_the_same_variant_of_its_flat_twin(page, tmp_path):
    scores = {"lmnn/knn3": 0.6, "ck-lmnn/knn3": 0.7, "lmnn/knn3/ten": 0.8, "ck-lmnn/knn3/ten": 0.85}
    page(experiment("balance", {**scores, "ck-lmnn/knn3/mixed": 0.62}, n_splits=1))
    rows = rows_of(tmp_path / "tables/geometries-ck-lmnn-knn3.csv")
    assert {row["Variant"]: float(row["Balance scale"]) for row in rows} == {
        "default": 10,
        "ten": 5,
        "mixed": 2,
    }
