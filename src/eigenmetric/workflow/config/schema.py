"""The types of the config. config/README.md describes each key."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, JsonValue, field_validator

from eigenmetric.evaluation.design.protocol import Protocol
from eigenmetric.features.descriptor import Descriptor
from eigenmetric.io.moabb_settings import Moabb
from eigenmetric.io.settings import Reading
from eigenmetric.workflow.config.study_names import study_name

Count = Annotated[int, Field(ge=1)]
Factor = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Name = Annotated[str, Field(pattern=r"^\w[\w.+-]*$")]
"""What can stand in a file name."""

Seed = Annotated[int, Field(ge=0, lt=2**32)]
Titles = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
"""Of columns. One may come without a list."""
Settings = dict[str, Any]
"""An estimator's arguments. The estimator itself checks them."""


class Keys(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class ExternalStep(Keys):
    """One step of a user's method."""

    path: str = Field(alias="class")
    settings: dict[str, JsonValue] = {}

    @field_validator("path")
    @classmethod
    def _names_a_class(cls, path: str) -> str:
        place, _, name = path.rpartition(":")
        module = all(part.isidentifier() for part in place.split("."))
        if not name.isidentifier() or not (module or place.endswith(".py")):
            raise ValueError("it must be module:Class or file.py:Class")
        return path

    @property
    def file(self) -> Path | None:
        """The user's file that holds the class, unless a module does."""
        place = self.path.rpartition(":")[0]
        return Path(place) if place.endswith(".py") else None

    @property
    def portable(self) -> str:
        """The class without the folder of its file."""
        return f"{self.file.name}:{self.path.rpartition(':')[2]}" if self.file else self.path


def as_steps(value: Any) -> Any:
    """A list of mappings, from the shorter ways to write steps."""
    steps = value if isinstance(value, list) else [value]
    return [{"class": step} if isinstance(step, str) else step for step in steps]


def as_method(value: Any) -> Any:
    """A mapping, from a plain list of steps."""
    return value if isinstance(value, dict) and value.keys() & {"steps", "input"} else {"steps": value}


class ExternalMethod(Keys):
    """An entry of ``estimators``."""

    input: Literal["matrices", "series", "pictures"] = "matrices"
    steps: Annotated[list[ExternalStep], Field(min_length=1), BeforeValidator(as_steps)]


class StudyDescriptor(Descriptor):
    """The key ``descriptor``. With ``steps``, the other keys apply to the matrices that those give."""

    input: Literal["series", "pictures"] | None = None
    steps: Annotated[list[ExternalStep], BeforeValidator(as_steps)] = Field([])

    @property
    def built_in(self) -> Descriptor:
        return Descriptor(**self.model_dump(exclude={"input", "steps"}))


class Use(Keys):
    """How one experiment runs one method."""

    settings: Settings = {}
    classifiers: Annotated[list[str], Field(min_length=1)] | None = None
    representations: Annotated[list[str], Field(min_length=1)] | None = None
    variants: list[str] = []
    sweep: dict[str, Annotated[list[JsonValue], Field(min_length=1)]] = {}
    perturbations: Annotated[int, Field(ge=0, le=1000)] = 0
    max_splits: Count | None = None
    max_variant_splits: Count | None = 1
    max_train_samples: Annotated[int, Field(ge=10)] | None = None
    max_test_samples: Count | None = None
    batches: Count = 1
    optional: bool = False
    """Whether it is left out where the data does not suit it."""


class Comparison(Keys):
    protocol: Protocol = Protocol()
    methods: Annotated[dict[str, Use], Field(min_length=1)]
    align: bool = False
    balance_classes: bool = False
    remove: Titles = []


class StudyComparison(Comparison):
    """The key ``comparison``. Only a user's own data is examined for confounds and tested against chance."""

    not_confounds: Titles = []
    permutations: Annotated[int, Field(ge=0, le=100_000)] = 1000
    keep_samples: bool = False


class Experiment(Comparison):
    dataset: str
    representations: Annotated[list[str], Field(min_length=1)] = ["default"]
    retrieval: bool = False


class StudyExperiment(Experiment, StudyComparison):
    """The experiment on a user's own data."""


class StudyEntry(Keys):
    """A user's own data set: an entry of ``studies``, with all that it inherits; or the key ``data``."""

    data: Path
    moabb: Moabb = Moabb()
    reading: Reading = Reading()
    descriptor: StudyDescriptor = StudyDescriptor()
    comparison: StudyComparison


class Resources(Keys):
    memory_factor: Factor = 1.0
    time_factor: Factor = 1.0


class Config(Keys):
    run: list[str] | None = None
    seed: Seed | Annotated[list[Seed], Field(min_length=1)] = 0
    out: Path = Path("results")
    data_dir: Path | None = None
    offline: bool = False
    resources: Resources = Resources()

    data: Path | None = None
    moabb: Moabb = Moabb()
    reading: Reading = Reading()
    descriptor: StudyDescriptor = StudyDescriptor()
    comparison: StudyComparison
    studies: dict[Name, StudyEntry] = {}

    estimators: dict[Name, Annotated[ExternalMethod, BeforeValidator(as_method)]] = {}
    methods: dict[str, Settings]
    variants: dict[str, dict[Name, Settings]]
    classifiers: dict[str, Settings]
    representations: dict[str, dict[Name, Descriptor]]
    experiments: dict[Name, Experiment]
    titles: dict[str, str] = {}

    @field_validator("seed", mode="wrap")
    @classmethod
    def _one_or_several(cls, value: Any, handler: Any) -> Any:
        try:
            seed = handler(value)
        except ValueError:
            raise ValueError("it must be a whole number from 0 to 2³² − 1, or a list of such") from None
        distinct = sorted(set(seed)) if isinstance(seed, list) else [seed]
        return distinct if len(distinct) > 1 else distinct[0]

    @property
    def seeds(self) -> list[int]:
        return self.seed if isinstance(self.seed, list) else [self.seed]

    @property
    def chosen(self) -> list[str]:
        """The experiments to run, besides the user's studies. With neither given, the first of all."""
        if self.run is None:
            return [] if self.data or self.studies else [next(iter(self.experiments))]
        return list(dict.fromkeys(self.run))

    @property
    def own_studies(self) -> dict[str, StudyEntry]:
        """That of ``data``, and those of ``studies``."""
        if self.data is None:
            return self.studies
        entry = StudyEntry.model_construct(**{key: getattr(self, key) for key in StudyEntry.model_fields})
        return {study_name(self.data, self.experiments): entry} | self.studies


PLACE_KEYS = {"out", "data_dir", "offline", "resources"}
"""Keys that say where and how a run goes, and change no result."""
