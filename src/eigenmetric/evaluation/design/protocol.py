"""How an experiment divides its samples into training and test parts."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

ProtocolKind = Literal[
    "auto",
    "given",
    "folds",
    "group-folds",
    "leave-one-out",
    "leave-group-out",
    "random",
    "per-class",
    "train-groups",
    "random-groups",
    "group-combinations",
    "within-subject",
    "across-sessions",
    "across-subjects",
]
BY_SUBJECT = ("within-subject", "across-sessions", "across-subjects")
"""The kinds that have a split for each group, under its name."""
OWN_MODELS = ("within-subject", "across-sessions")
"""Those of them under which each group trains a model of its own."""
REPEATED = ("random", "per-class", "random-groups", "group-combinations")
"""The kinds whose splits test the same samples again."""
BY_SAMPLE = ("folds", "leave-one-out", "random", "per-class")
"""The kinds that pay no heed to groups."""
BY_GROUP = (
    *("group-folds", "train-groups", "random-groups", "group-combinations", "leave-group-out", "given"),
    *BY_SUBJECT,
)
"""The kinds under which groups, and not samples, are independent."""


class Protocol(BaseModel):
    """The config key ``protocol``; config/README.md describes each kind."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    kind: ProtocolKind = "auto"
    n_splits: Annotated[int, Field(ge=1)] = 5
    train_share: Annotated[float, Field(gt=0, lt=1)] = 0.5
    train_size: Annotated[int, Field(ge=1)] = 1
    train_sizes: Annotated[
        list[Annotated[int, Field(ge=1)]], AfterValidator(lambda sizes: sorted(set(sizes)))
    ] = []
    train_groups: list[str] = []
    prefer_given: bool = False
    pooled: bool = False
    tune_by_group: bool = True
    hardest_pairs: Annotated[int, Field(ge=1)] | None = None
    picking_share: Annotated[float, Field(gt=0, lt=1)] | None = None

    @model_validator(mode="after")
    def _pooled_parts_are_disjoint(self) -> Self:
        if self.pooled and self.kind in REPEATED:
            raise ValueError(f"the kind {self.kind} tests samples more than once, so it cannot be pooled")
        return self
