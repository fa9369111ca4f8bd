"""What is known of an experiment before it runs. Light to import."""

from dataclasses import dataclass, field
from typing import Any

from eigenmetric.evaluation.candidates import Candidate, VariantInfo


@dataclass(frozen=True)
class ExperimentInfo:
    name: str
    title: str
    dataset: str
    """The name of a public data set, or of the user's file."""
    measure: str | None = None
    """The measure that the report leads with. None leaves that to the labels."""
    baseline_methods: list[str] = field(default_factory=list)
    """The methods without learning, from which gains are measured."""
    sole_baseline: Candidate | None = None
    """The one from which every gain is measured, if there is one such."""
    variants: list[VariantInfo] = field(default_factory=list)
    free_to_share: bool = False
    """Whether the terms of the data let anyone pass its samples on."""
    is_examined: bool = False
    """Whether it is tested for an effect, and its best model is saved."""
    reading: dict[str, Any] = field(default_factory=dict)
    """For a user's files, the settings by which they are read."""
    own_descriptor: list[str] = field(default_factory=list)
    """The classes of the user's that made the matrices."""
    origin: str = ""
    """The same for experiments on the same samples, which are not independent."""
    model_file: str = "model.npz"
    """Within the results."""
    train_sizes: list[int] = field(default_factory=list)
    caveat: str = ""
    """What a reader must know of the data, beside its scores."""
