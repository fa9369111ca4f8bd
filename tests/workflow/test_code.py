"""Which edits of code change a key."""

import pytest

from eigenmetric.workflow.cache.code import CodeFinder
from eigenmetric.workflow.cache.digests import Digests
from eigenmetric.workflow.cache.syntax import read_module
from eigenmetric.workflow.locations import PACKAGE

FIRST = """
def first(x, title):
    if x < 0:
        raise ValueError(f"x is {x}")
    if title == "the age of the subject.":
        warnings.warn("odd")
    return x + LIMIT, f"Left out {x} of the samples.", re.match("all of the text.", title), COLUMNS
"""
SECOND = """
def second(x):
    return np.einsum("ij,ij->i", x, x), "It did not converge."
"""
MODULE = 'LIMIT = 3\nCOLUMNS = ["sample id", "walk run jump sit stand"]\n' + FIRST + SECOND


def digests(text, folder):
    (folder / "module.py").write_text(text)
    return read_module(folder / "module.py", "")["digest"]


@pytest.mark.parametrize(
    ("old", "new", "changes"),
    [
        (FIRST + SECOND, SECOND + FIRST, False),
        ("def second(x):", 'def second(x):\n    """What it does."""', False),
        ("LIMIT = 3", "# Why.\nLIMIT = (3)", False),
        ('f"x is {x}"', '"Give more."', True),
        ('"odd"', '"strange"', True),
        ("Left out {x} of the samples.", "Left out {x} of our samples.", True),
        ("It did not converge.", "It never settled.", True),
        ("ValueError", "KeyError", True),
        ("x < 0", "x <= 0", True),
        ("LIMIT = 3", "LIMIT = 4", True),
    ],
)
def test_every_string_counts_but_no_comment_docstring_or_order(old, new, changes, tmp_path):
    assert old in MODULE
    before, after = digests(MODULE, tmp_path), digests(MODULE.replace(old, new), tmp_path)
    assert (before != after) == changes


def test_the_order_counts_where_a_name_is_bound_twice(tmp_path):
    one, two = "def f(): return 1\n", "def f(): return 2\n"
    assert digests(one + two, tmp_path) != digests(two + one, tmp_path)


@pytest.mark.slow
def test_a_users_file_brings_what_it_imports(tmp_path, monkeypatch):
    (tmp_path / "loose/kit").mkdir(parents=True)
    monkeypatch.syspath_prepend(tmp_path / "loose")
    files = {
        "mine.py": "import json, beside, pyriemann\nfrom kit.tool import T\nfrom eigenmetric import LEML",
        "beside.py": "from sklearn.svm import SVC",
        "unused.py": "",
        "loose/kit/__init__.py": "",
        "loose/kit/tool.py": "from . import deep",
        "loose/kit/deep.py": "",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    code = CodeFinder(Digests(tmp_path / "none")).of([], [tmp_path / "mine.py"])
    theirs = {name for name in code.digests if not (PACKAGE / name).exists()}
    assert theirs == {"mine.py", "beside.py", "kit/__init__.py", "kit/tool.py", "kit/deep.py"}
    assert (
        "estimators/metric_learning/leml.py" in code.digests
        and "estimators/metric_learning/cdl.py" not in code.digests
    )
    assert {"pyriemann", "scikit-learn"} <= code.libraries


def test_the_order_counts_where_a_definition_meets_an_import(tmp_path):
    one, two = "from numpy import log\n", "def log(x): return x\n"
    assert digests(one + two, tmp_path) != digests(two + one, tmp_path)
