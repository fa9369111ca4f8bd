"""From the config and the table of methods to the estimators that a job builds."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from eigenmetric.evaluation.candidates import ALIGNED, PERTURBED, UNVARIED
from eigenmetric.model.methods import CLASSIFIERS, METHODS, SELECTED, USUAL_LAST_STEPS, Method
from eigenmetric.model.step import Step
from eigenmetric.workflow.config.schema import Comparison, Config, ExternalStep, Settings, Use

ALIGNING_STEP = Step("eigenmetric.estimators.preprocessing.align:Align")
ADAPTIVE_STEP = Step("eigenmetric.estimators.adaptive.classifier:AdaptiveClassifier")
REMOVING_STEP = Step("eigenmetric.estimators.preprocessing.remove_covariates:RemoveCovariates")


@dataclass(frozen=True)
class Variant:
    """A method with some settings changed."""

    name: str
    changes: Settings
    swept: bool = False

    @property
    def classifiers(self) -> list[str]:
        """Those whose settings it changes."""
        return [addressed[0] for key in self.changes if (addressed := classifier_setting(key))]


DEFAULT = Variant(UNVARIED, {})
ALIGNED_VARIANT = Variant(ALIGNED, {})


def method_of(config: Config, name: str) -> Method:
    """Its entry in the table, or for a user's method one like it."""
    return METHODS[name] if name in METHODS else Method(name, input=config.estimators[name].input)


def named_variants(config: Config, name: str, use: Use) -> list[Variant]:
    """Those that ``use`` takes from the key ``variants``."""
    return [Variant(variant, config.variants.get(name, {}).get(variant, {})) for variant in use.variants]


def perturbed_variants(use: Use) -> list[Variant]:
    return [Variant(f"{PERTURBED}{number + 1}", {}) for number in range(use.perturbations)]


def swept_variants(use: Use) -> list[Variant]:
    """One for each combination of the values of a sweep."""
    names = sorted(use.sweep)
    combinations = product(*(use.sweep[name] for name in names)) if names else ()
    changes = [dict(zip(names, values, strict=True)) for values in combinations]
    return [Variant(", ".join(f"{k}={printed(v)}" for k, v in one.items()), one, True) for one in changes]


def printed(value: Any) -> str:
    """A setting's value in the name of a variant."""
    return value if isinstance(value, str) else json.dumps(value, sort_keys=True).removesuffix(".0")


def classifier_setting(key: str) -> tuple[str, str] | None:
    """The classifier and its setting, for a key such as ``svm__C``."""
    classifier, _, setting = key.partition("__")
    return (classifier, setting) if setting and classifier in CLASSIFIERS else None


def chain(config: Config, experiment: Comparison, name: str, variant: Variant = DEFAULT) -> list[Step]:
    """The steps of a method before its classifiers. A variant changes the settings of the last."""
    given = config.methods.get(name, {}) | experiment.methods.get(name, Use()).settings
    changes = {key: value for key, value in variant.changes.items() if not classifier_setting(key)}
    if name in config.estimators:
        return external_chain(config.estimators[name].steps, given | changes)
    method = METHODS[name]
    steps = [step for earlier in method.after for step in chain(config, experiment, earlier)]
    if method.learner is None:
        return steps
    settings = given | method.fixed
    if variant.name == SELECTED and method.selector:
        others = config.variants.get(name, {})
        candidates = [settings, *(settings | others[other] for other in sorted(others))]
        return [*steps, Step(f"eigenmetric.{method.selector}", {"candidates": candidates})]
    return [*steps, Step(f"eigenmetric.{method.learner}", settings | changes)]


def classifiers(
    config: Config, experiment: Comparison, name: str, problem: str, variant: Variant = DEFAULT
) -> list[Step]:
    """The classifiers that follow a method, each with its ``name``."""
    usual = METHODS[name].classifiers if name in METHODS else USUAL_LAST_STEPS[problem]
    steps = {}
    for classifier in experiment.methods[name].classifiers or usual:
        balanced = experiment.balance_classes and CLASSIFIERS[classifier].weighs_classes
        settings: Settings = {"class_weight": "balanced"} if balanced else {}
        settings |= config.classifiers.get(classifier, {})
        steps[classifier] = Step(f"eigenmetric.{CLASSIFIERS[classifier].path}", settings, classifier)
    for key, value in variant.changes.items():
        if (addressed := classifier_setting(key)) and addressed[0] in steps:
            steps[addressed[0]].settings[addressed[1]] = value
    return list(steps.values())


def code_files(config: Config, name: str) -> list[Path]:
    """The user's files that hold the steps of a method."""
    return files_of_steps(config.estimators[name].steps) if name in config.estimators else []


def files_of_steps(steps: list[ExternalStep]) -> list[Path]:
    return list(dict.fromkeys(step.file for step in steps if step.file))


def importable(steps: list[Step]) -> list[str]:
    """The classes of those steps that lie in modules."""
    return [step.path for step in steps if ".py:" not in step.path]


def external_chain(listed: list[ExternalStep], settings: Mapping[str, Any] = {}) -> list[Step]:
    """``Class__setting`` goes to that step. A plain name goes to the last that lists it, else to the last."""
    steps: list[Step] = [Step(step.portable, dict(step.settings)) for step in listed]
    for key, value in settings.items():
        prefix, _, setting = key.partition("__")
        addressed = [step for step in steps if step.path.lower().endswith(f":{prefix.lower()}")]
        if setting and addressed:
            addressed[-1].settings[setting] = value
        else:
            listing = [step for step in steps if key in step.settings]
            (listing or steps)[-1].settings[key] = value
    return steps
