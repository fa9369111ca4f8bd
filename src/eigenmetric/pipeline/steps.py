"""From the config and the table of methods to the estimators that a job builds."""

from typing import Any

from eigenmetric.pipeline.methods import CLASSIFIERS, METHODS, SELECTED
from eigenmetric.pipeline.schema import Comparison, Config, Use

Step = dict[str, Any]


def chain(config: Config, experiment: Comparison, name: str, variant: str = "default") -> list[Step]:
    """The learners of a method, in order. A variant changes the settings of the last."""
    method = METHODS[name]
    steps = [step for earlier in method.after for step in chain(config, experiment, earlier)]
    if method.learner is None:
        return steps
    settings = config.methods.get(name, {}) | experiment.methods.get(name, Use()).settings | method.fixed
    variants = config.variants.get(name, {})
    if variant == SELECTED:
        candidates = [settings, *(settings | variants[other] for other in sorted(variants))]
        return [*steps, {"class": method.selector, "settings": {"candidates": candidates}}]
    return [*steps, {"class": method.learner, "settings": settings | variants.get(variant, {})}]


def classifiers(config: Config, name: str, use: Use) -> dict[str, Step]:
    """The classifiers that follow a method."""
    return {
        classifier: {"class": CLASSIFIERS[classifier], "settings": config.classifiers.get(classifier, {})}
        for classifier in use.classifiers or METHODS[name].classifiers
    }
