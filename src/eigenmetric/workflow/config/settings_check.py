"""Have each of our estimators check the settings that the config gives it, and put them in one spelling."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pkgutil import resolve_name
from typing import Any

from eigenmetric.errors import InputError, raise_errors, suggest
from eigenmetric.model.methods import CLASSIFIERS, METHODS, USUAL_LAST_STEPS
from eigenmetric.workflow.cache.code import CodeFinder
from eigenmetric.workflow.cache.digests import Digests, digest
from eigenmetric.workflow.config.schema import Config, Settings, Use
from eigenmetric.workflow.plan.steps import classifier_setting, method_of

_WIRING = ("input", "output")
"""Settings with which the workflow joins one step to the next."""


@dataclass(frozen=True)
class _Given:
    """One value in the config, as ``holder[place]``, and the setting of the class that it is for."""

    key: str
    holder: Any
    place: str | int
    path: str | None
    setting: str
    reserved: tuple[str, ...] = _WIRING

    def __repr__(self) -> str:
        return repr([self.path, self.setting, self.reserved, self.holder[self.place]])


def with_checked_settings(config: Config, trusted: Config | None, digests: Digests) -> Config:
    """A copy in which 1 is 1.0 wherever that is what it means; or an error that lists the errors.

    The check imports scikit-learn, which would double the time of a call with nothing to do. So values that
    ``trusted`` has too are skipped, and the verdicts on others are remembered.
    """
    config, finder = config.model_copy(deep=True), CodeFinder(digests)
    known = {repr(given) for given in _values(trusted, [])} if trusted else set()
    errors: list[str] = []
    for given in _values(config, errors):
        if given.path is None:
            errors.append(f"{given.key} takes no settings, since that method has no learner of its own.")
        elif repr(given) not in known:
            version = digest(finder.of([f"eigenmetric.{given.path}"]).digests)
            verdict = digests.recall(f"check of {given!r}", version, partial(_verdict, given))
            if "error" in verdict:
                errors.append(verdict["error"].replace("{key}", given.key, 1))
            else:
                given.holder[given.place] = verdict["value"]
    raise_errors(list(dict.fromkeys(errors)), "The config")
    return config


def _values(config: Config, errors: list[str]) -> Iterator[_Given]:
    for name, settings in config.classifiers.items():
        yield from (_Given(f"classifiers.{name}", settings, k, CLASSIFIERS[name].path, k) for k in settings)
    for name, settings in config.methods.items():
        yield from _of_method(f"methods.{name}", name, settings)
    for name, variants in config.variants.items():
        for variant, settings in variants.items():
            yield from _of_method(f"variants.{name}.{variant}", name, settings)
    experiments = {f"experiments.{name}": experiment for name, experiment in config.experiments.items()}
    studies = {f"studies.{name}.comparison": study.comparison for name, study in config.studies.items()}
    for key, experiment in {"comparison": config.comparison, **experiments, **studies}.items():
        for name, use in experiment.methods.items():
            yield from _of_method(f"{key}.methods.{name}.settings", name, use.settings)
            yield from _of_sweep(f"{key}.methods.{name}.sweep", name, use, config, errors)


def _of_method(key: str, name: str, settings: Settings) -> Iterator[_Given]:
    """A user's classes are not imported until their job runs, so their settings are not checked here."""
    if method := METHODS.get(name):
        reserved = (*_WIRING, *method.fixed)
        yield from (_Given(key, settings, setting, method.learner, setting, reserved) for setting in settings)


def _of_sweep(key: str, name: str, use: Use, config: Config, errors: list[str]) -> Iterator[_Given]:
    method = method_of(config, name)
    for setting, values in use.sweep.items():
        if addressed := classifier_setting(setting):
            usual = method.classifiers if name in METHODS else sum(USUAL_LAST_STEPS.values(), ())
            if addressed[0] not in (use.classifiers or usual):
                errors.append(f"{key} changes {addressed[0]}, which is not among that method's classifiers.")
            target = CLASSIFIERS[addressed[0]].path, addressed[1]
            yield from (_Given(key, values, place, *target) for place in range(len(values)))
        elif name in METHODS:
            reserved = (*_WIRING, *method.fixed)
            yield from (_Given(key, values, i, method.learner, setting, reserved) for i in range(len(values)))


def _verdict(given: _Given) -> dict[str, Any]:
    """The ``value`` in its proper type, or else the ``error``, with a place for the key."""
    estimator = resolve_name(f"eigenmetric.{given.path}")()
    allowed = [name for name in estimator.get_params() if name not in given.reserved]
    if given.setting not in allowed:
        return {"error": f"the key {{key}}.{given.setting} is unknown. {suggest(given.setting, allowed)}"}
    if given.setting == "random_state" and given.holder[given.place] is None:
        return {"error": "{key}.random_state is null, so no rerun would give the same result. Give a number."}
    try:
        typed = estimator.set_params(**{given.setting: given.holder[given.place]})._typed_settings()
    except InputError as error:
        return {"error": f"in {{key}}, {error}"}
    return {"value": json.loads(json.dumps(typed[given.setting]))}
