"""How the instances of the stored classes are taken apart and rebuilt."""

import dataclasses
from functools import cache
from inspect import signature
from pkgutil import resolve_name
from typing import Any

from pydantic import BaseModel

from eigenmetric.errors import InputError
from eigenmetric.storage.class_table import CLASSES, SCIKIT_LEARN

_ROUTING = "_metadata_request"
_ROUTED_METHODS = ("fit", "score", "transform", "predict", "inverse_transform", "partial_fit")


class Unstorable(InputError):
    """A value cannot be written without pickle."""


def stored_name(value: Any, where: str) -> str:
    """The name under which ``value`` is stored, or a refusal that says ``where`` it is."""
    cls: type = type(value)
    if (name := _name_of(cls)) is not None:
        return name
    remedy = "Save its best_estimator_. " if hasattr(value, "best_estimator_") else ""
    raise Unstorable(
        f"{where} holds a {cls.__module__}.{cls.__name__}, which cannot be saved without "
        f"pickle. {remedy}A file takes eigenmetric's estimators and scikit-learn's {', '.join(SCIKIT_LEARN)}."
    )


def settings_and_state(value: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    """The constructor's arguments, and for an estimator every other attribute."""
    cls: type = type(value)
    settings = {name: getattr(value, name) for name in _parameters(cls)}
    if dataclasses.is_dataclass(value) or isinstance(value, BaseModel | tuple):
        return settings, {}
    state = {name: item for name, item in value.__getstate__().items() if name not in settings}
    if _ROUTING in state:
        requests = {method: getattr(state[_ROUTING], method).requests for method in _ROUTED_METHODS}
        state[_ROUTING] = {method: dict(request) for method, request in requests.items() if request}
    return settings, state


def build(name: str, settings: dict[str, Any], state: dict[str, Any], file: str) -> Any:
    """The instance that ``file`` describes. A setting that the file lacks takes its default."""
    if name not in CLASSES:
        raise InputError(
            f"{file} names {name}, which is not a class that this eigenmetric stores. "
            "If a newer version wrote the file, upgrade eigenmetric."
        )
    cls = _class_of(name)
    unknown = [key for key in settings if key not in _parameters(cls)]
    if unknown and name not in SCIKIT_LEARN:
        raise InputError(f"{file} gives {name} the unknown setting {unknown[0]!r}. Upgrade eigenmetric.")
    instance = cls(**{key: value for key, value in settings.items() if key not in unknown})
    requests = state.pop(_ROUTING, {})
    if state:
        # scikit-learn warns here if another version of it wrote the state of one of its own classes.
        instance.__setstate__(state)
    if requests:
        routing = instance.get_metadata_routing()
        for method in _ROUTED_METHODS:
            for parameter, alias in requests.get(method, {}).items():
                getattr(routing, method).add_request(param=parameter, alias=alias)
        setattr(instance, _ROUTING, routing)
    return instance


@cache
def _class_of(name: str) -> type:
    return resolve_name(CLASSES[name])


@cache
def _name_of(cls: type) -> str | None:
    namesakes = (name for name, place in CLASSES.items() if place.endswith(f":{cls.__name__}"))
    return next((name for name in namesakes if _class_of(name) is cls), None)


@cache
def _parameters(cls: type) -> tuple[str, ...]:
    return tuple(signature(cls).parameters)
