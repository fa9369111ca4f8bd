"""How a researcher's files are read: the config's ``reading``. docs/own-data.md leads to each key."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from eigenmetric.errors import raise_errors, suggest

_Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
_Seconds = Annotated[float, Field(allow_inf_nan=False)]
_Length = Annotated[int, Field(ge=2)]
_Axis = Literal["time", "channel", "band"]


def _listed(value: Any) -> Any:
    return (value,) if isinstance(value, str | int | float) else value


def _by_name(value: Any) -> Any:
    """A list of events as a mapping that gives none of them a label of its own."""
    return value if isinstance(value, dict) else dict.fromkeys(_listed(value) or (), "")


_Names = Annotated[tuple[str, ...], BeforeValidator(_listed)]
_Events = Annotated[dict[str, str], BeforeValidator(_by_name)]


class Reading(BaseModel):
    """Each setting settles something that files leave open, or says what to take from them."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    # The sheet
    label_column: str | None = None
    group_column: str | None = None
    session_column: str | None = None
    site_column: str | None = None
    id_column: str | None = None
    path_pattern: str | None = None
    entities: dict[str, _Names] = {}
    target: Literal["auto", "classes", "numbers"] = "auto"
    exclude_labels: _Names | None = None
    spelling: Literal["auto", "loose", "exact"] = "auto"
    missing_files: Literal["refuse", "skip"] = "refuse"

    # Tables and arrays
    kind: Literal["auto", "matrix", "series", "skeleton", "feature-map"] = "auto"
    time_axis: Literal["auto", "rows", "columns"] = "auto"
    axes: tuple[_Axis, _Axis, _Axis] | None = None
    header: bool | None = None
    column_numbers: Literal["file", "channels"] = "file"
    variable: str | None = None
    stream: str | None = None
    connectome: Literal["correlation", "fisher-z", "covariance"] | None = None
    triangle: Literal["upper", "lower", "upper-with-diagonal", "lower-with-diagonal"] | None = None

    # Channels
    atlas: Path | None = None
    channels: _Names = ()
    rename: dict[str, str] = {}
    exclude_regions: _Names = ()
    flat_regions: Literal["auto", "refuse"] = "auto"
    networks: dict[str, _Names] | tuple[str, ...] = ()

    # Cleaning
    sampling_rate: _Positive | None = None
    repetition_time: _Positive | None = None
    interpolate: bool = True
    reference: _Names = ()
    notch: Annotated[tuple[_Positive, ...], BeforeValidator(_listed)] = ()
    resample: _Positive | None = None
    detrend: bool = False
    low_pass: _Positive | None = None
    high_pass: _Positive | None = None
    confound_columns: _Names = ()
    confound_strategy: Literal["none", "simple", "scrubbing", "compcor"] | None = None
    scrub: _Positive | None = None
    crop: Literal["auto", "none"] | _Length = "auto"
    thin: _Length | None = None

    # From a recording to samples
    recording_events: dict[str, _Events] = {}
    events: _Events = Field({}, validate_default=True)
    event_column: str | None = None
    epoch: tuple[_Seconds, _Seconds] | None = None
    window: _Positive | None = None
    window_step: _Positive | None = None
    reject: _Positive | dict[str, _Positive] | None = None

    @property
    def rate(self) -> float | None:
        """The sampling rate in Hz, if the user has set them in either way."""
        return 1 / self.repetition_time if self.repetition_time else self.sampling_rate

    @property
    def transposed(self) -> bool:
        """Whether a table has a column for each time point."""
        return self.time_axis == "columns"

    @property
    def band(self) -> list[float]:
        """The edges of the filter in Hz: none, one or two."""
        return [edge for edge in (self.high_pass, self.low_pass) if edge]

    @property
    def cuts(self) -> bool:
        """Whether a series is cut into several samples."""
        return bool(self.events or self.epoch or self.window)

    @property
    def asks_for_confounds(self) -> bool:
        """Whether a setting needs a table of confounds."""
        return bool(self.confound_columns or self.scrub or self.confound_strategy not in (None, "none"))

    @field_validator("events")
    @classmethod
    def _of_all_recordings(cls, events: dict[str, str], known: ValidationInfo) -> dict[str, str]:
        """An event whose label differs between the recordings has none here."""
        joined: dict[str, str] = {}
        for name, label in (
            pair for one in known.data.get("recording_events", {}).values() for pair in one.items()
        ):
            joined[name] = label if joined.get(name, label) == label else ""
        if joined and events not in ({}, joined):
            raise ValueError("is given beside recording_events. Move it there, under the pattern '*'")
        return joined or events

    @model_validator(mode="after")
    def _settings_agree(self) -> Self:
        if self.low_pass and self.high_pass and self.high_pass >= self.low_pass:
            raise ValueError(
                f"high_pass={self.high_pass} must be below low_pass={self.low_pass}: what lies between stays"
            )
        if self.sampling_rate and self.repetition_time:
            raise ValueError("sampling_rate and repetition_time say the same. Give one of them")
        if self.confound_columns and self.confound_strategy:
            raise ValueError("confound_strategy chooses the columns itself. Give it or confound_columns")
        if self.epoch and self.epoch[0] >= self.epoch[1]:
            raise ValueError("epoch is a start and a later end, in seconds from the event")
        if "average" in self.reference and len(self.reference) > 1:
            raise ValueError("reference is either average or a list of channels")
        if self.window_step and not self.window:
            raise ValueError("window_step needs a window")
        if self.cuts and (isinstance(self.crop, int) or self.thin):
            raise ValueError("crop and thin shorten whole series. Set the length by epoch or window instead")
        if self.axes and len(set(self.axes)) < len(self.axes):
            raise ValueError("axes must name each of time, channel and band once")
        if self.cuts and (self.scrub or self.confound_strategy not in (None, "none")):
            raise ValueError(
                "scrub and confound_strategy remove time points, so no epoch or window can follow"
            )
        return self


def checked_settings(model: type[BaseModel], given: Mapping[str, Any] | None) -> Any:
    """``Reading`` or ``Descriptor`` from a user's keys, or one error that lists what is wrong with them."""
    try:
        return model.model_validate(dict(given or {}))
    except ValidationError as error:
        errors = [
            f"{item['loc'][0]} is unknown. {suggest(item['loc'][0], model.model_fields)}"
            if item["type"] == "extra_forbidden"
            else f"{'.'.join(map(str, item['loc']))} {item['msg'].removeprefix('Value error, ')}.".strip()
            for item in error.errors()
        ]
        raise_errors(errors, model.__name__.lower())
        raise
