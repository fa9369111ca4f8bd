"""Imports flow one way, and general code names nothing in particular."""

import ast
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import get_args

from eigenmetric.datasets.catalog import DATASETS
from eigenmetric.geometry.distances import Metric
from eigenmetric.model.methods import CLASSIFIERS, METHODS
from eigenmetric.workflow.config.resolve import defaults

PACKAGE = Path(__file__).parents[1] / "src/eigenmetric"
LAYERS = [
    ["arrays", "errors", "excluded_labels", "extras", "notes", "progress", "spellings", "study"],
    *(
        ["geometry"],
        ["storage"],
        ["estimators"],
        ["features"],
        ["decoder"],
        ["io"],
        ["datasets"],
        ["evaluation"],
    ),
    *(["model"], ["report"], ["papers"], ["workflow"], ["cli"]),
]
"""Each may import only from itself and from those before it."""
GENERAL = ["evaluation", "features", "io", "model", "report", "storage", "workflow"]


def imported(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_no_package_imports_from_a_later_one():
    rank, wrong = {name: place for place, names in enumerate(LAYERS) for name in names}, []
    for path in PACKAGE.rglob("*.py"):
        own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for name in imported(path) if not own.startswith("__") else []:
            top, other = [*name.split("."), ""][:2]
            if top == "eigenmetric" and not other.startswith("_") and rank[other] > rank[own]:
                wrong.append(f"{path.relative_to(PACKAGE)} imports {name}")
            if top in ("pyriemann", "metric_learn") or (top == "snakemake" and own != "workflow"):
                wrong.append(f"{path.relative_to(PACKAGE)} imports {name}")
    assert not wrong


def test_package_files_hold_no_code_that_a_key_would_miss():
    for path in PACKAGE.glob("*/**/__init__.py"):
        assert ast.parse(path.read_bytes()).body[1:] == [], path


def test_planning_and_help_need_no_numerical_library():
    code = "import sys, eigenmetric.cli, eigenmetric.workflow.launch; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_no_two_classes_share_a_name():
    classes = [
        node.name
        for path in PACKAGE.rglob("*.py")
        for node in ast.parse(path.read_bytes()).body
        if isinstance(node, ast.ClassDef)
    ]
    assert [name for name, count in Counter(classes).items() if count > 1] == []


def test_no_general_module_names_an_experiment_a_data_set_or_a_method():
    """A distance or a classifier may share its name with a method."""
    names = {*defaults()["experiments"], *DATASETS, *METHODS} - {*get_args(Metric), *CLASSIFIERS, "auto"}
    found = [
        f"{path.relative_to(PACKAGE)}: {node.value}"
        for package in GENERAL
        for path in (PACKAGE / package).rglob("*.py")
        if path != PACKAGE / "model/methods.py"
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Constant) and node.value in names
    ]
    assert found == []
