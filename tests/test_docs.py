"""The manual's examples run, its links lead somewhere, and it covers the public surface."""

import inspect
import re
import shlex
from itertools import takewhile
from pathlib import Path

import pytest
import yaml

import eigenmetric
from eigenmetric.cli import _parser
from eigenmetric.evaluation.design.protocol import Protocol, ProtocolKind
from eigenmetric.features.descriptor import Descriptor
from eigenmetric.io.settings import Reading
from eigenmetric.model.methods import CLASSIFIERS, METHODS
from eigenmetric.workflow.config import schema
from eigenmetric.workflow.config.resolve import resolve
from eigenmetric.workflow.config.yaml_files import read_assignment

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "src/eigenmetric"
PAGES = [
    "README.md",
    "CHANGELOG.md",
    "CONTRIBUTING.md",
    "config/README.md",
    "workflow/README.md",
    *sorted(f"docs/{path.name}" for path in ROOT.glob("docs/*.md")),
]


def text(*pages):
    return "\n".join((ROOT / page).read_text("utf-8") for page in pages)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text(page), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python") and p != "docs/tutorial.md"])
def test_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in blocks(page, "python"):
        exec(compile(block, page, "exec"), names)


def test_config_examples_are_valid():
    examples = [block for page in PAGES for block in blocks(page, "yaml")]
    assert examples
    for example in examples:
        resolve([yaml.safe_load(example)])


def test_commands_are_accepted_as_typed():
    lines = re.findall(
        r"^(?:    )?(?:bin/)?eigenmetric ((?:run|inspect|predict|adapt|data)\b(?:.*\\\n)*.*)",
        text(*PAGES),
        re.M,
    )
    assert len(lines) > 20
    for line in lines:
        words = shlex.split(line.replace("\\\n", ""), comments=True)
        arguments = _parser().parse_args(takewhile(lambda word: word not in ("--", ">", "|"), words))
        resolve([read_assignment(assignment) for assignment in vars(arguments).get("set", [])])


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text(page)):
        path = (ROOT / page).parent / target if target else ROOT / page
        assert path.exists(), target
        if anchor:
            titles = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]


def test_every_config_key_method_and_flag_is_documented():
    manual = set(re.findall(r"[\w+-]+", " ".join(re.findall(r"`([^`\n]+)`", text(*PAGES)))))
    models = [schema.Config, schema.Experiment, schema.Use, schema.Resources, Protocol, Descriptor, Reading]
    verbs = _parser()._subparsers._group_actions[0].choices.values()
    flags = {flag for verb in verbs for flag in verb._option_string_actions} - {"-h", "--help"}
    keys = {key for model in models for key in model.model_fields}
    assert {*keys, *METHODS, *CLASSIFIERS, *ProtocolKind.__args__, *flags} - manual == set()


@pytest.mark.parametrize("name", eigenmetric.__all__)
def test_every_public_name_is_in_the_api_page_with_its_arguments_in_its_docstring(name):
    public = getattr(eigenmetric, name)
    assert f"`{name}" in text("docs/api.md")
    if inspect.isclass(public):
        assert [
            own for own in inspect.signature(public).parameters if own not in inspect.getdoc(public)
        ] == []


@pytest.mark.parametrize("page", PAGES)
def test_named_source_files_exist(page):
    named = re.findall(r"`(\w+/[\w/]+\.py)`", text(page))
    assert [name for name in named if not any((top / name).exists() for top in (ROOT, PACKAGE))] == []
