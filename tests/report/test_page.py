import csv
import re
from dataclasses import replace
from html import unescape
from unittest.mock import Mock
from xml.etree import ElementTree

import pytest
from made_up_runs import experiment, pairs, results, write_report

from eigenmetric.papers import charts as paper_charts
from eigenmetric.report import charts, pictures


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


def test_the_page_opens_with_the_answer_and_names_the_gap(whole_report):
    opening = text_of(whole_report).split("The paper's tables")[0]
    assert opening.startswith("Does the paper reproduce? In part.")
    assert "1 is reproduced, 1 is smaller than published, 1 is inconclusive, 1 is not reproduced" in opening
    assert "HDM05 could not run. Put hdm05.tar.xz into the data folder." in opening


def test_the_caveats_are_stated(whole_report):
    text = text_of(whole_report)
    for caveat in (
        "flatter any other method",
        "94 recipes",
        "best k (optimistic)",
        "The scanning site alone",
        "†",
    ):
        assert caveat in text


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


@pytest.mark.parametrize(
    ("accuracy", "answer"),
    [(0.85, "Yes, as far as it was tested."), (0.65, "Not in this run."), (0.77, "This run cannot tell.")],
)
def test_the_answer_on_the_paper_follows_the_measurement(page, accuracy, answer):
    scores = {"log-euclidean/knn1": 0.75, "alpha-cml/knn1": accuracy}
    text = page(experiment("msr", scores, "given", ["ker-rp"], 1, 20, n=100))
    assert text.startswith(f"Does the paper reproduce? {answer}")


@pytest.mark.parametrize(
    ("learned", "answer"),
    [
        ({"auto/knn1": 0.8}, "Yes. AutoMetric takes 1-NN accuracy from 70.0% to 80.0%: +10.0 points"),
        ({"auto/knn1": 0.73, "leml/knn1": 0.7, "cdl/knn1": 0.7, "alpha-cml/knn1": 0.7}, "Perhaps."),
        ({"auto/knn1": 0.71}, "Not measurably. At best"),
        ({"auto/knn1": 0.7}, "Not measurably. No learned metric"),
        ({"auto/knn1": 0.5}, "No: every learned metric does worse"),
        ({}, "This run cannot tell"),
    ],
)
def test_whether_learning_helps_gets_a_plain_answer(page, learned, answer):
    text = page(
        experiment("mine", {"log-euclidean/knn1": 0.7, **learned}, "given", n_splits=1, is_examined=True)
    )
    assert text.startswith(f"Does metric learning help on mine? {answer}")


def test_a_better_classifier_is_not_credited_to_the_learner(page):
    text = page(experiment("demo", {"log-euclidean/knn1": 0.6, "auto/svm": 0.9}, "folds"))
    assert text.startswith("Which method does best on the demo data? AutoMetric with SVM scores best")
    assert "Does metric learning help? This run cannot tell" in text


def test_a_gain_that_an_unlearned_method_beats_is_put_in_its_place(page):
    text = page(experiment("demo", {"log-euclidean": 0.6, "auto": 0.7, "log-euclidean/svm": 0.9}, "folds"))
    assert "But Log-Euclidean with SVM, which learns no metric, scores best: 90.0%." in text


def test_scores_at_chance_are_called_so(page):
    assert "commonest class (25.0%)" in page(
        experiment("demo", {"log-euclidean": 0.2, "auto": 0.25}, "folds")
    )


@pytest.mark.parametrize(
    "scores", [{"alpha-cml/knn3": 0.7}, {"log-euclidean/svm": 0.7}, {"auto/knn1/x": 0.7}]
)
def test_any_subset_gives_a_page_without_undefined_numbers(page, scores):
    names = ["brodatz-all", "msr", "adhd", "hdm05", "osr", "msr-subjects", "adhd-sites", "demo"]
    found = [experiment(name, scores, n_splits=1, n=8) for name in names]
    found.append(experiment("brodatz-pairs", scores, "leave-one-out", ["D1-D2"], n=8))
    assert not re.search(r"\bnan\b|\bNone\b", page(*found))


def test_a_run_of_nothing_but_gaps_says_so(page):
    assert "No data." in page(gaps={"msr": "No data."})
    assert page(gaps={"adhd-sites": "No data."}).startswith("Nothing was measured")


def test_a_users_text_stays_text(page, tmp_path):
    page(experiment("a_b", {"log-euclidean": 0.7}, is_examined=True, notes=["Left out <b>5% & more</b>"]))
    assert "&lt;b&gt;5% &amp; more" in (tmp_path / "report.html").read_text("utf-8")
    assert r"a\_b" in (tmp_path / "a_b/tables/scores.tex").read_text("utf-8")


def test_a_new_report_removes_its_own_outdated_exports_and_nothing_else(page, tmp_path):
    def exports(folder):
        return {path.name for path in (tmp_path / folder).glob("*.*")}

    page(pairs(2))
    (tmp_path / "brodatz-pairs/tables/mine.csv").write_text("kept")
    first, shared = exports("brodatz-pairs/tables"), exports("tables")
    assert {"table1.tex", "table5.tex", "neighbours.tex"} <= first and "main-gains.tex" in shared

    page(experiment("demo", {"log-euclidean": 0.7}))
    assert (exports("brodatz-pairs/tables"), exports("tables")) == (first, shared)

    page(experiment("brodatz-pairs", {"log-euclidean/knn1": 0.7}, "leave-one-out", ["D1-D2", "D3-D4"], n=8))
    assert "neighbours.tex" not in exports("brodatz-pairs/tables")
    assert "mine.csv" in exports("brodatz-pairs/tables") and "scores.tex" in exports("demo/tables")


def test_a_report_that_cannot_be_finished_leaves_the_earlier_one_whole(page, tmp_path, monkeypatch):
    page(experiment("demo", {"log-euclidean": 0.7}))
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    monkeypatch.setattr("os.fsync", Mock(side_effect=[None, None, OSError("No space left on device")]))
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


def test_the_report_sets_itself_no_targets(whole_report):
    assert not re.search(r"\b(targets?|aims?|met|missed)\b", text_of(whole_report), re.IGNORECASE)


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
