"""Every public name has a numpydoc docstring that matches its signature, and an example that runs."""

import ast
import doctest
import inspect
import re

import pytest

import eigenmetric

CLASSES = [name for name in eigenmetric.__all__ if inspect.isclass(getattr(eigenmetric, name))]
METHODS = [
    *("fit", "partial_fit", "fit_transform", "transform", "inverse_transform", "embed", "fit_folds"),
    *("predict", "predict_proba", "decision_function", "kneighbors", "pairwise_distances"),
]


def sections(thing):
    """The text under each heading of a docstring."""
    _, *parts = re.split(r"^(\w[\w ]*)\n-+\n", inspect.getdoc(thing) or "", flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def entries(section):
    """The type of each name that has a line "name : type" and an indented description."""
    found = re.findall(r"^(\S.*?) : (.+)\n    \S", section, flags=re.MULTILINE)
    return {name.lstrip("*"): kind for names, kind in found for name in names.split(", ")}


def parameters(function):
    return {name: one for name, one in inspect.signature(function).parameters.items() if name != "self"}


@pytest.mark.parametrize("name", eigenmetric.__all__)
def test_each_parameter_is_documented_in_order_with_its_true_default(name):
    public = getattr(eigenmetric, name)
    documented = entries(sections(public)["Parameters"])
    assert list(documented) == list(parameters(public))
    for key, parameter in parameters(public).items():
        if parameter.default is not parameter.empty:
            assert ast.literal_eval(documented[key].partition("default=")[2]) == parameter.default, key


@pytest.mark.parametrize("name", CLASSES)
def test_each_method_documents_its_parameters_and_its_result(name):
    public = getattr(eigenmetric, name)
    for method in (getattr(public, one) for one in METHODS if hasattr(public, one)):
        assert list(entries(sections(method)["Parameters"])) == list(parameters(method)), method
        assert entries(sections(method)["Returns"]), method


@pytest.mark.parametrize("name", CLASSES)
def test_each_estimator_has_attributes_and_references_and_points_to_public_names(name):
    found = sections(getattr(eigenmetric, name))
    assert entries(found["Attributes"]) and found["References"].startswith(".. [1] ")
    assert set(re.findall(r"^(\w+) :", found["See Also"], flags=re.MULTILINE)) <= set(eigenmetric.__all__)


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", eigenmetric.__all__)
def test_the_example_gives_what_it_shows(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = sections(getattr(eigenmetric, name))["Examples"]
    failed, attempted = doctest.DocTestRunner().run(
        doctest.DocTestParser().get_doctest(text, {}, name, name, 0)
    )
    assert attempted and not failed
