import json
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from subjects import subjects

from eigenmetric.workflow.config.resolve import anchored, resolve
from eigenmetric.workflow.config.yaml_files import read_assignment, read_file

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


def test_only_a_whole_run_is_written_and_a_failure_loses_no_other_row(command, monkeypatch, tmp_path):
    page, results = tmp_path / "page.md", tmp_path / "results.json"
    page.write_text("before\n<!-- benchmarks -->\nstale\n<!-- /benchmarks -->\nafter\n")
    monkeypatch.setattr(command, "PAGE", page)
    monkeypatch.setattr(command, "RESULTS", results)
    failures = {"stein": {"error": "exit status 1"}}
    monkeypatch.setattr(command, "measure", lambda name, *_: failures.get(name, result(1, 50)))
    arguments = ["--data-dir", str(tmp_path)]

    for part in ["--quick"], ["--only", "gabor"]:
        command.main([*arguments, *part])
        assert "stale" in page.read_text() and not results.exists()

    assert command.main(arguments) == 1
    assert {"knn", "stein", "gabor"} < json.loads(results.read_text()).keys()
    text = page.read_text()
    assert text.startswith("before\n") and text.endswith("<!-- /benchmarks -->\nafter\n")
    assert "stale" not in text and "large-study" not in text
    assert text.count("**Machine:** A box.") == 1


def test_the_page_shows_the_stored_results(command):
    if not command.RESULTS.exists():
        pytest.skip("the benchmarks have not been run")
    page = command.PAGE.read_text(encoding="utf-8")
    assert (
        command.insert(page, command.render(json.loads(command.RESULTS.read_text(encoding="utf-8")))) == page
    )


@pytest.mark.parametrize(("part", "n_studies"), [("fresh", 6), ("development", 9)])
def test_each_part_of_the_accuracy_config_has_its_own_sets(command, tmp_path, part, n_studies):
    accuracy = import_module("benchmarks.accuracy.__main__")
    changes = map(read_assignment, accuracy.settings_of(part, tmp_path)[1::2])
    config = resolve([anchored(read_file(accuracy.CONFIG), accuracy.CONFIG.parent), *changes])
    assert len(config.studies) == n_studies and bool(config.chosen) == (part == "development")
    assert {study.data.parent for study in config.studies.values()} == {tmp_path}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["TunedMDM", "TunedFgMDM", "TunedLogistic", "TunedLDA", "TunedSVM"])
def test_each_tuned_peer_finds_a_strong_effect(command, name):
    X, y, _ = subjects(1, 90, effect=2.0)
    peer = getattr(import_module("benchmarks.accuracy.tuned_peers"), name)().fit(X[:60], y[:60])
    assert np.mean(peer.predict(X[60:]) == y[60:]) > 0.85


@pytest.mark.slow
def test_the_simulation_of_equal_methods_tells_them_from_unequal_ones(command):
    simulation = import_module("benchmarks.equal_methods")
    assert np.mean([simulation.differs("group-folds", 3, seed, 0.0) for seed in range(20)]) <= 0.1
    assert np.mean([simulation.differs("group-folds", 3, seed, 1.5) for seed in range(5)]) >= 0.8
