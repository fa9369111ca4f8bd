"""Merge a user's keys into the defaults, and check the result before any job runs."""

import os
from collections.abc import Iterable, Iterator
from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Annotated, Any, get_args, get_origin

from pydantic import BaseModel, ValidationError

from eigenmetric.datasets.catalog import DATASETS
from eigenmetric.errors import raise_errors, suggest
from eigenmetric.evaluation.candidates import perturbation_of
from eigenmetric.io.moabb_settings import moabb_name
from eigenmetric.model.methods import CLASSIFIERS, METHODS, SELECTED
from eigenmetric.workflow.config.schema import Comparison, Config, StudyEntry, as_method, as_steps
from eigenmetric.workflow.config.study_names import name_errors, study_name, study_names
from eigenmetric.workflow.config.yaml_files import read_file, with_exponents
from eigenmetric.workflow.locations import WORKFLOW
from eigenmetric.workflow.plan.steps import DEFAULT, printed

PATH_KEYS = (("out",), ("data",), ("data_dir",), ("reading", "atlas"))


@cache
def defaults() -> dict[str, Any]:
    """The packaged defaults, which callers must not change."""
    return with_exponents(read_file(WORKFLOW / "config" / "defaults.yaml"))


def merge(base: Any, changes: Any, path: tuple[str, ...] = ()) -> Any:
    """``base`` with ``changes``. Mappings merge key by key; anything else is replaced.

    An experiment's ``methods`` may be a list, which keeps just those. ``false`` drops one.
    """
    uses = len(path) > 1 and path[-1] == "methods" and path[0] in ("experiments", "comparison")
    base = base if isinstance(base, dict) else {}
    if uses and isinstance(changes, list):
        kept = {str(name): base.get(str(name), {}) for name in changes}
        return {
            name: {key: one for key, one in use.items() if key != "optional"} for name, use in kept.items()
        }
    if not isinstance(changes, dict):
        return changes
    merged = dict(base)
    for key, value in changes.items():
        if uses and value is False:
            merged.pop(key, None)
        elif value is None and (uses or isinstance(base.get(key), dict)):
            merged.setdefault(key, {})
        else:
            merged[key] = merge(base.get(key), value, (*path, key))
    return merged


def home_expanded(text: str) -> Path:
    """Unlike ``Path.expanduser``, this lets a name that merely starts with a tilde be."""
    return Path(os.path.expanduser(text))  # noqa: PTH111


def anchored(layer: dict[str, Any], folder: Path) -> dict[str, Any]:
    """``layer`` with each of its paths made absolute, from ``folder``."""
    for *parents, key in PATH_KEYS:
        section = layer.get(parents[0]) if parents else layer
        if isinstance(section, dict) and isinstance(section.get(key), str | list):
            change = section | {key: _anchored_path(section[key], folder)}
            layer = layer | ({parents[0]: change} if parents else change)
    if studies := _mapping(layer, "studies"):
        entries = _as_entries(studies)
        entries |= {name: anchored(one, folder) for name, one in entries.items() if isinstance(one, dict)}
        layer = layer | {"studies": entries}
    if estimators := _mapping(layer, "estimators"):
        methods = {name: _anchored_steps(as_method(one), folder) for name, one in estimators.items()}
        layer = layer | {"estimators": methods}
    if descriptor := _mapping(layer, "descriptor"):
        layer = layer | {"descriptor": _anchored_steps(descriptor, folder)}
    return layer


def _as_entries(studies: dict[str, Any]) -> dict[str, Any]:
    """A plain path stands for a study's ``data``."""
    return {name: {"data": one} if isinstance(one, str) else one for name, one in studies.items()}


def _anchored_path(path: Any, folder: Path) -> Any:
    if isinstance(path, list):
        return [_anchored_path(one, folder) for one in path]
    is_file = isinstance(path, str) and moabb_name(path) is None
    return str(folder.absolute() / home_expanded(path)) if is_file else path


def _anchored_steps(section: dict[str, Any], folder: Path) -> dict[str, Any]:
    if "steps" not in section:
        return section
    return section | {"steps": [_anchored_step(one, folder) for one in as_steps(section["steps"])]}


def _anchored_step(step: Any, folder: Path) -> Any:
    path = step.get("class") if isinstance(step, dict) else None
    if not isinstance(path, str) or ".py:" not in path:
        return step
    return step | {"class": str(folder.absolute() / home_expanded(path))}


def resolve(layers: Iterable[dict[str, Any]]) -> Config:
    """The checked config: the defaults, the environment's variables, then each layer in turn."""
    environment = {
        "data_dir": os.environ.get("EIGENMETRIC_DATA") or None,
        "offline": os.environ.get("EIGENMETRIC_OFFLINE", "").lower() not in ("", "0", "false", "no"),
    }
    merged = merge(defaults(), anchored(environment, Path()))
    for layer in layers:
        merged = merge(_overruled(merged, layer), with_exponents(layer))
    # The studies repeat what they inherit, so that is checked first, and alone.
    listed = merged["data"] if isinstance(merged.get("data"), list) else None
    common = merged | {"studies": {}} | ({} if listed is None else {"data": None})
    config = _validated(common)
    if listed == [] or not all(isinstance(one, str) for one in listed or []):
        raise_errors([f"data is {listed!r}. Give a path, or a list of paths."], "The config")
    if studies := merged.get("studies") or {}:
        config = _validated(common | {"studies": _inheriting(studies, merged)})
    if listed:
        names = study_names(list(map(Path, listed)), config.experiments)
        raise_errors(list(name_errors(names, config.studies)), "The config")
        studies = {name: {"data": path} for name, path in zip(names, listed, strict=True)} | studies
        config = _validated(common | {"studies": _inheriting(studies, merged)})
    raise_errors(list(dict.fromkeys(_name_errors(config))), "The config")
    return config


def _validated(keys: dict[str, Any]) -> Config:
    try:
        return Config.model_validate(keys)
    except ValidationError as error:
        raise_errors(list(dict.fromkeys(map(_type_error, error.errors()))), "The config")
        raise


def _inheriting(studies: Any, top: dict[str, Any]) -> Any:
    """Each study starts from the top level's settings. Its ``protocol`` is that of its ``comparison``."""
    if not isinstance(studies, dict):
        return studies
    inherited = {key: top[key] for key in StudyEntry.model_fields.keys() & top.keys() - {"data"}}
    entries = {name: one for name, one in _as_entries(studies).items() if one is not False}
    for name, one in entries.items():
        if isinstance(one, dict):
            entries[name] = merge(inherited, {key: one[key] for key in one if key != "protocol"})
            if "protocol" in one:
                entries[name] = merge(entries[name], {"comparison": {"protocol": one["protocol"]}})
    return entries


def _overruled(earlier: dict[str, Any], layer: dict[str, Any]) -> dict[str, Any]:
    """``earlier`` without the settings of single experiments that ``layer`` gives for the whole method."""
    earlier = deepcopy(earlier)
    comparisons = [_mapping(one, "comparison") for one in (earlier, *_mapping(earlier, "studies").values())]
    for experiment in [*_mapping(earlier, "experiments").values(), *comparisons]:
        for name, use in _mapping(experiment, "methods").items():
            later = _mapping(layer.get("methods"), name)
            if settings := _mapping(use, "settings"):
                use["settings"] = {key: value for key, value in settings.items() if key not in later}
    return earlier


def _mapping(section: Any, key: str) -> dict[str, Any]:
    """A part of a config that has not been checked yet; empty unless it is a mapping."""
    value = section.get(key) if isinstance(section, dict) else None
    return value if isinstance(value, dict) else {}


def _type_error(error: Any) -> str:
    location = [str(part) for part in error["loc"]]
    if error["type"] == "extra_forbidden":
        return f"the key {'.'.join(location)} is unknown. {suggest(location[-1], _keys_at(location[:-1]))}"
    if error["type"] == "missing":
        hint = ""
        if location[0] == "experiments" and len(location) == 3:
            hint = f" Or was a known experiment meant? {suggest(location[1], defaults()['experiments'])}"
        return f"the key {'.'.join(location)} is missing.{hint}"
    return f"{'.'.join(location)} is {error['input']!r}: {error['msg'].removeprefix('Value error, ')}."


def _keys_at(location: list[str]) -> list[str]:
    kind: Any = Config
    for part in location:
        kind = get_args(kind)[-1] if get_origin(kind) in (dict, list) else kind.model_fields[part].annotation
        if get_origin(kind) is Annotated:
            kind = get_args(kind)[0]
    fields = kind.model_fields.items() if issubclass(kind, BaseModel) else []
    return [field.alias or name for name, field in fields]


def _unknown(key: str, names: Iterable[str], known: Iterable[str]) -> Iterator[str]:
    known = list(known)
    return (f"{name!r} in {key} is unknown. {suggest(name, known)}" for name in names if name not in known)


def _name_errors(config: Config) -> Iterator[str]:
    yield from _unknown("run", config.chosen, config.experiments)
    yield from _estimator_errors(config)
    yield from _unknown("methods", config.methods, [*METHODS, *config.estimators])
    yield from _unknown("variants", config.variants, [*METHODS, *config.estimators])
    yield from _unknown("classifiers", config.classifiers, CLASSIFIERS)
    yield from _unknown("representations", config.representations, DATASETS)
    of_data = [study_name(config.data, config.experiments)] if config.data else []
    yield from name_errors(config.studies, [*config.chosen, *of_data])
    if not config.chosen and not config.own_studies:
        yield "run is empty. Name an experiment there, or give your own samples with --data."
    if config.data_dir and config.data_dir.exists() and not config.data_dir.is_dir():
        yield f"data_dir is {config.data_dir}, which is a file. Give the folder that holds the data sets."
    yield from _use_errors("comparison", config.comparison, ["default"], config)
    for name, study in config.studies.items():
        if study.comparison != config.comparison:
            yield from _use_errors(f"studies.{name}.comparison", study.comparison, ["default"], config)
    for name, experiment in config.experiments.items():
        key = f"experiments.{name}"
        yield from _unknown(f"{key}.dataset", [experiment.dataset], DATASETS)
        described = config.representations.get(experiment.dataset, {"default": None})
        yield from _unknown(f"{key}.representations", experiment.representations, described)
        yield from _use_errors(key, experiment, list(described), config)


def _estimator_errors(config: Config) -> Iterator[str]:
    for name in config.estimators.keys() & {*METHODS, *CLASSIFIERS}:
        yield f"estimators.{name} has the name of a built-in method or classifier. Give it another."
    descriptors = {f"studies.{name}.descriptor": one.descriptor for name, one in config.studies.items()}
    listed = {f"estimators.{name}": one.steps for name, one in config.estimators.items()}
    for key, descriptor in ({"descriptor": config.descriptor} | descriptors).items():
        listed[key] = descriptor.steps
        if descriptor.input and not descriptor.steps:
            yield f"{key}.input applies only to {key}.steps. Leave it out."
    for key, steps in listed.items():
        files = {step.file for step in steps if step.file}
        if len({file.name for file in files}) < len(files):
            yield f"{key} takes classes from two files of the same name. Rename one."


def _use_errors(key: str, experiment: Comparison, described: list[str], config: Config) -> Iterator[str]:
    if experiment.protocol.pooled and experiment.protocol.kind in ("auto", "given"):
        yield f"{key}.protocol.pooled needs a protocol.kind with folds, such as folds or group-folds."
    yield from _unknown(f"{key}.methods", experiment.methods, [*METHODS, *config.estimators])
    for name, use in experiment.methods.items():
        selected = [SELECTED] if name in METHODS and METHODS[name].selector else []
        variants = [*config.variants.get(name, {}), *selected]
        yield from _unknown(f"{key}.methods.{name}.variants", use.variants, variants)
        for taken in (one for one in use.variants if one == DEFAULT.name or perturbation_of(one)):
            yield f"{key}.methods.{name}.variants has {taken}, a name that a run gives by itself. Rename it."
        if use.perturbations and not (name in METHODS and (METHODS[name].learner or METHODS[name].after)):
            yield f"{key}.methods.{name}.perturbations applies only to a built-in learner. Leave it out."
        for setting, values in use.sweep.items():
            if len({printed(value) for value in values}) < len(values):
                yield f"{key}.methods.{name}.sweep.{setting} has a value twice. Give each once."
        yield from _unknown(f"{key}.methods.{name}.classifiers", use.classifiers or [], CLASSIFIERS)
        yield from _unknown(f"{key}.methods.{name}.representations", use.representations or [], described)
