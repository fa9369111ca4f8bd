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
    found = read_module(folder / "module.py", "")
    return found["without_prose"], found["with_prose"]


@pytest.mark.parametrize(
    ("old", "new", "changes"),
    [
        (FIRST + SECOND, SECOND + FIRST, (False, False)),
        ('f"x is {x}"', '"Give more."', (False, False)),
        ('"odd"', '"strange"', (False, False)),
        ("Left out {x} of the samples.", "Of the samples, {x} are gone.", (False, True)),
        ("It did not converge.", "It never settled.", (False, True)),
        ("Left out {x}", "Left out {x + 1}", (True, True)),
        ("ValueError", "KeyError", (True, True)),
        ("x < 0", "x <= 0", (True, True)),
        ("LIMIT = 3", "LIMIT = 4", (True, True)),
        ("ij,ij->i", "ij,ji->i", (True, True)),
        ("sample id", "subject id", (True, True)),
        ("run jump", "jump run", (True, True)),
        ("the age of", "the sex of", (True, True)),
        ("all of the", "some of the", (True, True)),
    ],
)
def test_words_and_order_do_not_count_but_all_that_decides_does(old, new, changes, tmp_path):
    assert old in MODULE
    before, after = digests(MODULE, tmp_path), digests(MODULE.replace(old, new), tmp_path)
    assert (before[0] != after[0], before[1] != after[1]) == changes


def test_the_order_counts_where_a_name_is_bound_twice(tmp_path):
    one, two = "def f(): return 1\n", "def f(): return 2\n"
    assert digests(one + two, tmp_path) != digests(two + one, tmp_path)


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
