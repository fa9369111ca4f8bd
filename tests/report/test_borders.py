"""The report only draws, and a user's run needs none of the papers' code."""

import ast
import inspect
import json
import shlex
import subprocess
import sys
from pathlib import Path
from pkgutil import resolve_name

import pytest
from by_hand import run_here
from made_up_runs import stored_results
from studies import commands

import eigenmetric
from eigenmetric.workflow import runner

PACKAGE = Path(eigenmetric.__file__).parent
DRAWING = ["report/**/*.py", "papers/sections/*.py", "papers/charts.py", "papers/outline.py"]
STATISTICS = (
    "eigenmetric.evaluation.statistics",
    "eigenmetric.papers.verdicts",
    "eigenmetric.papers.reference_run",
)
ANALYSIS = {
    *(
        f"eigenmetric.evaluation.statistics.{name}"
        for name in ("intervals", "estimates", "paired", "finding")
    ),
    *("eigenmetric.evaluation.analysis", "eigenmetric.papers.analysis", "eigenmetric.papers.claims"),
}
METHODS = {"log-euclidean": {"classifiers": ["knn1"]}}


def test_drawing_code_takes_only_records_and_constants_from_the_statistics():
    imports = [
        (node.module, alias.name)
        for pattern in DRAWING
        for path in PACKAGE.glob(pattern)
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
    ]
    assert not ANALYSIS & {name for module, last in imports for name in (module, f"{module}.{last}")}
    taken = [resolve_name(f"{module}:{name}") for module, name in imports if module.startswith(STATISTICS)]
    assert taken and not [one for one in taken if inspect.isfunction(one) or inspect.ismodule(one)]


def loaded_by_the_last_stages(folder, monkeypatch, keys):
    """The modules that ``summarise`` and ``report`` load, each in a process of its own."""
    planned = commands(folder, METHODS, {"n_splits": 2}, keys | {"comparison": {"permutations": 20}})
    monkeypatch.chdir(folder)
    run_here(planned, leave_out=("summarise", "report"))
    code = (
        "import json, sys; from eigenmetric.workflow.stage_call import parse; "
        "parse(sys.argv[1:])[1](); print(json.dumps(list(sys.modules)))"
    )
    for stage in "summarise", "report":
        words = shlex.split(dict(planned)[stage])
        arguments = words[words.index(runner.__name__) + 1 :]
        yield set(json.loads(subprocess.check_output([sys.executable, "-c", code, *arguments])))


@pytest.mark.slow
def test_a_users_study_loads_nothing_of_the_papers(tmp_path, monkeypatch):
    summarise, report = loaded_by_the_last_stages(tmp_path, monkeypatch, {})
    assert not [name for name in summarise | report if name.startswith("eigenmetric.papers")]
    assert not report & ANALYSIS
    claims = (tmp_path / "claims.csv").read_text("utf-8")
    assert (
        claims.startswith("claim,experiment,published,measured,low,high,verdict,note")
        and claims.count("\n") == 1
    )


@pytest.mark.slow
def test_a_study_beside_a_public_experiment_gets_both_parts(tmp_path, monkeypatch):
    keys = {"run": ["hdm05"], "offline": True, "data_dir": str(tmp_path)}
    summarise, report = loaded_by_the_last_stages(tmp_path, monkeypatch, keys)
    assert not [name for name in summarise if name.startswith("eigenmetric.report")]
    assert not report & ANALYSIS
    results = stored_results(tmp_path)
    assert results.summaries["own"].study and results.answer == "not tested"
    assert (tmp_path / "tables/main-gains.csv").is_file() and (tmp_path / "own/tables/classes.csv").is_file()
