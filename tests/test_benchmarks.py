import json
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from subjects import subjects

ROOT = Path(__file__).parents[1]


@pytest.fixture
def command(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    return import_module("benchmarks.__main__")


def result(seconds, beside=None, **others):
    plain = {"gigabytes": 0.5, "method": "So.", "agrees": True, "machine": "A box."}
    return plain | {"seconds": seconds, "beside_seconds": beside} | others


def cells(page, name):
    (line,) = [line for line in page.splitlines() if line.startswith(f"| `{name}` |")]
    return line[2:-2].split(" | ")


@pytest.mark.parametrize(
    ("name", "measured", "ratio"),
    [
        ("knn", result(0.1, 25), "250× as fast"),
        ("knn", result(0.1, 9.9), "99.0× as fast"),
        ("knn", result(0.1, 25, agrees=False), "**answers differ**"),
        ("alpha-cml", result(2, 1), "2.00× its time"),
        ("auto", result(60, agrees=None), ""),
        ("lmnn", {"error": "exit status 1"}, "**failed (exit status 1)**"),
    ],
)
def test_a_row_shows_its_ratio_or_why_it_has_none(command, name, measured, ratio):
    table = command.render({name: measured})
    assert cells(table, name)[5] == ratio
    assert cells(table, "gabor")[5] == "not measured"


def test_named_rows_are_merged_and_a_failure_loses_no_other(command, monkeypatch, tmp_path):
    page, results = tmp_path / "page.md", tmp_path / "results.json"
    page.write_text("before\n<!-- benchmarks -->\nstale\n<!-- /benchmarks -->\nafter\n")
    results.write_text(json.dumps({"knn": result(0.1, 25, machine="Another box.")}))
    monkeypatch.setattr(command, "PAGE", page)
    monkeypatch.setattr(command, "RESULTS", results)
    outcomes = {"stein": {"error": "exit status 1"}, "gabor": result(1, 50)}
    monkeypatch.setattr(command, "measure", lambda name, *_: outcomes[name])
    arguments = ["--data-dir", str(tmp_path), "--only", "stein", "gabor"]

    command.main([*arguments, "--quick"])
    assert "stale" in page.read_text()

    assert command.main(arguments) == 1
    assert list(json.loads(results.read_text())) == ["knn", "stein", "gabor"]
    text = page.read_text()
    assert text.startswith("before\n") and text.endswith("<!-- /benchmarks -->\nafter\n")
    assert "stale" not in text
    assert "**Machine of `knn`:** Another box." in text


def test_the_page_shows_the_stored_results(command):
    if not command.RESULTS.exists():
        pytest.skip("the benchmarks have not been run")
    page = command.PAGE.read_text(encoding="utf-8")
    assert (
        command.insert(page, command.render(json.loads(command.RESULTS.read_text(encoding="utf-8")))) == page
    )


@pytest.mark.slow
def test_the_accuracy_table_scores_any_folder_beside_pyriemann(command, tmp_path, capsys):
    accuracy = import_module("benchmarks.accuracy")
    X, y, groups = subjects(3, 30, effect=2.0)
    np.savez(tmp_path / "made_up.npz", X=X, y=y, groups=groups, target=np.log(X[:, 0, 0]))
    assert accuracy.main([str(tmp_path)]) == 0
    rows = [
        line.split(" | ") for line in capsys.readouterr().out.splitlines() if line.startswith("| made_up")
    ]
    assert [len(row) for row in rows] == [8, 8, 4]
    assert min(float(cell) for cell in rows[1][1:7]) > 85  # aligned, every method finds so strong an effect
