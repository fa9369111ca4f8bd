"""What one experiment compares: its methods, their variants, and the steps of each."""

from collections.abc import Iterable

from eigenmetric.errors import InputError
from eigenmetric.evaluation.candidates import ALIGNED
from eigenmetric.model.methods import CLASSIFIERS, METHODS, MOST_FOR_ALL_PAIRS
from eigenmetric.model.series_steps import takes_series
from eigenmetric.model.step import Step
from eigenmetric.storage.class_table import KEEP_NO_SAMPLES, KEEP_SAMPLES, may_be_stored
from eigenmetric.workflow.config.schema import Config, Experiment, StudyComparison
from eigenmetric.workflow.plan.sources import Data, check_input
from eigenmetric.workflow.plan.steps import (
    ADAPTIVE_STEP,
    ALIGNED_VARIANT,
    ALIGNING_STEP,
    DEFAULT,
    REMOVING_STEP,
    Variant,
    chain,
    classifiers,
    method_of,
)


class Compared:
    """An experiment of the config, on its data. What has ``failed`` is left out."""

    def __init__(
        self, config: Config, name: str, experiment: Experiment, data: Data, failed: Iterable[str]
    ) -> None:
        self.config, self.name, self.experiment, self.data, self.failed = (
            config,
            name,
            experiment,
            data,
            set(failed),
        )
        # A fixed order, so that the order of the config's keys has no effect.
        known = [method for method in (*METHODS, *sorted(config.estimators)) if method not in failed]
        self.uses = {method: experiment.methods[method] for method in known if method in experiment.methods}
        suits_epochs = data.may_be_epochs and not experiment.remove
        unsuited = [
            one for one, use in self.uses.items() if use.optional and self.takes_raw(one) and not suits_epochs
        ]
        if len(unsuited) < len(self.uses):
            self.uses = {method: use for method, use in self.uses.items() if method not in unsuited}
        for method in self.uses:
            if self.takes_raw(method):
                self._check_raw_input(method)
            elif method in config.estimators:
                self._refuse_series_steps(method)
        self.is_examined = isinstance(experiment, StudyComparison)
        """Whether it is tested for an effect, and its best model is saved."""
        self.could_align = experiment.align and data.may_have_domains
        # A variant of the user's by that name would be taken for ours.
        self.aligns = self.could_align and not any(ALIGNED in use.variants for use in self.uses.values())
        self.main_variants = [DEFAULT, ALIGNED_VARIANT] if self.aligns else [DEFAULT]
        wanted = [one for method in self.uses for one in self.representations_of(method)]
        self.representations = list(
            dict.fromkeys(one for one in [*experiment.representations, *wanted] if one in wanted)
        )

    @property
    def study(self) -> StudyComparison:
        """The settings of one that is examined."""
        assert isinstance(self.experiment, StudyComparison)
        return self.experiment

    @property
    def is_listed(self) -> bool:
        """Whether it is one of the key ``studies``, whose model lies in its own folder."""
        return self.name in self.config.studies

    def takes_raw(self, method: str) -> bool:
        """Whether it gets the series or the pictures, in place of their matrices."""
        return method_of(self.config, method).input != "matrices"

    def variants_of(self, method: str) -> list[Variant]:
        """Its main ones. Only matrices are aligned."""
        return [DEFAULT] if self.takes_raw(method) else self.main_variants

    def representations_of(self, method: str) -> list[str]:
        """A method on raw samples takes only their splits."""
        return self.uses[method].representations or self.experiment.representations

    def steps(self, method: str, variant: Variant = DEFAULT) -> list[Step]:
        """All that comes before the classifiers."""
        if self.takes_raw(method):
            return chain(self.config, self.experiment, method, variant)
        aligning = [ALIGNING_STEP] if self.is_aligned(variant) else []
        return [*self.first_steps(method), *aligning, *chain(self.config, self.experiment, method, variant)]

    def classifiers(self, method: str, variant: Variant = DEFAULT) -> list[Step]:
        return classifiers(self.config, self.experiment, method, self.data.problem, variant)

    def most_training(self, method: str) -> int | None:
        """The most samples that it trains on, if it has a limit."""
        learns_from_pairs = (
            method in METHODS
            and METHODS[method].learns_metric
            and chain(self.config, self.experiment, method)
        )
        needs_pairs = learns_from_pairs or any(
            CLASSIFIERS[step.name].needs_all_pairs for step in self.classifiers(method)
        )
        return self.uses[method].max_train_samples or (MOST_FOR_ALL_PAIRS if needs_pairs else None)

    def is_aligned(self, variant: Variant) -> bool:
        return self.aligns and variant == ALIGNED_VARIANT

    def is_storable(self, method: str) -> bool:
        return all(may_be_stored(step.path) for step in self.steps(method))

    def savable(self, method: str) -> list[str]:
        """Those of its classifiers with which it may be saved. A user's method may be its own classifier."""
        if not self.is_storable(method):
            return []
        last = {step.name: step for step in self.classifiers(method)}
        if method in self.config.estimators:
            own = self.steps(method)[-1]
            last = {method: own} if own.class_name in KEEP_NO_SAMPLES | KEEP_SAMPLES else last
        keeps = isinstance(self.experiment, StudyComparison) and self.experiment.keep_samples
        return [name for name, step in last.items() if keeps or step.class_name in KEEP_NO_SAMPLES]

    @property
    def adapts(self) -> bool:
        """Whether the run trains an ``AdaptiveClassifier``, for ``eigenmetric adapt``."""
        return (
            self.is_examined
            and self.experiment.align
            and self.data.problem == "classification"
            and bool(self.uses)
        )

    def adaptive_steps(self) -> list[Step]:
        return [*self.first_steps(next(iter(self.uses))), ADAPTIVE_STEP]

    def first_steps(self, method: str) -> list[Step]:
        """Those before alignment."""
        return [*self._feature_steps(method), *([REMOVING_STEP] if self.experiment.remove else [])]

    def _check_raw_input(self, method: str) -> None:
        who = f"The method {method}"
        check_input(who, method_of(self.config, method).input, self.data.kind, self.data.dataset)
        if self.experiment.remove:
            raise InputError(
                f"{who} takes raw samples, but covariates can be removed only from matrices. Leave out the "
                "method, or `remove`."
            )
        if any(self.data.descriptors[one].tile_size for one in self.representations_of(method)):
            raise InputError(f"{who} takes whole pictures, but the samples are tiles. Leave out tile_size.")

    def _refuse_series_steps(self, method: str) -> None:
        gets_series = all(
            self.data.descriptors[one].representation == "frames" for one in self.representations_of(method)
        )
        first = self.config.estimators[method].steps[0].portable
        if takes_series(first) and not gets_series:
            raise InputError(
                f"The method {method} starts with {first}, which takes time series, but it would be given "
                f"matrices. Write estimators.{method} as {{input: series, steps: [...]}}."
            )

    def _feature_steps(self, method: str) -> list[Step]:
        """Features that depend on labels are a step of the method, so that each fold fits its own."""
        descriptors = [self.data.descriptors[one] for one in self.representations_of(method)]
        if all(descriptor.representation != "prototypes" for descriptor in descriptors):
            return []
        if self.data.problem != "classification":
            raise InputError(
                "Prototypes are the mean responses of classes, but the labels are numbers. "
                "Choose another descriptor.representation."
            )
        if len(descriptors) > 1:
            raise InputError(
                f"In {self.name}, {method} runs on prototypes, so it can have no other representation."
            )
        settings = descriptors[0].model_dump(mode="json", include={"shrinkage", "ridge", "lasso_penalty"})
        return [Step("eigenmetric.features.prototypes:Prototypes", settings)]
