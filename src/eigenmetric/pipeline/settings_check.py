"""Have each estimator check the settings that the config gives it."""

from collections.abc import Iterator
from typing import Any

from eigenmetric.errors import InputError, raise_faults, suggest
from eigenmetric.pipeline.digests import digest
from eigenmetric.pipeline.methods import CLASSIFIERS, METHODS
from eigenmetric.pipeline.schema import Config, Settings
from eigenmetric.stages.job import load_named

_WIRING = ("input", "output")
"""Settings with which the workflow joins one step to the next."""


def check_settings(config: Config, trusted: Config | None) -> None:
    """Refuse unknown or wrong settings. Those equal to ``trusted`` are skipped, to save the imports."""
    known = dict(_sections(trusted)) if trusted else {}
    faults = []
    for key, section in _sections(config):
        if section[1] and repr(known.get(key)) != repr(section):
            faults += _faults(key, *section)
    raise_faults(faults, "The config")


def settings_digest(config: Config) -> str:
    """Equal for configs that ``check_settings`` cannot tell apart."""
    return digest(sorted({repr(section) for _, section in _sections(config) if section[1]}))


def _sections(config: Config) -> Iterator[tuple[str, tuple[str | None, Settings, list[str]]]]:
    """Each key that holds settings, with their class, the settings, and the names that may not be set."""

    def of_method(name: str, settings: Settings) -> tuple[str | None, Settings, list[str]]:
        return METHODS[name].learner, settings, [*_WIRING, *METHODS[name].fixed]

    for name, settings in config.methods.items():
        yield f"methods.{name}", of_method(name, settings)
    for name, variants in config.variants.items():
        for variant, settings in variants.items():
            yield f"variants.{name}.{variant}", of_method(name, settings)
    for name, settings in config.classifiers.items():
        yield f"classifiers.{name}", (CLASSIFIERS[name], settings, list(_WIRING))
    experiments = {f"experiments.{name}": experiment for name, experiment in config.experiments.items()}
    for key, experiment in {"comparison": config.comparison, **experiments}.items():
        for name, use in experiment.methods.items():
            yield f"{key}.methods.{name}.settings", of_method(name, use.settings)


def _faults(key: str, path: str | None, settings: Settings, reserved: list[str]) -> list[str]:
    if path is None:
        return [f"{key} takes no settings, since that method has no learner of its own."]
    estimator: Any = load_named(path)()
    allowed = [name for name in estimator.get_params() if name not in reserved]
    faults = [
        f"the key {key}.{name} is unknown. {suggest(name, allowed)}"
        for name in settings
        if name not in allowed
    ]
    try:
        estimator.set_params(
            **{name: settings[name] for name in settings if name in allowed}
        )._check_settings()
    except InputError as error:
        faults.append(f"in {key}, {error}")
    return faults
