"""How a researcher's files are read: the ``reading`` section of the config."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

_Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]


def _listed(value: Any) -> Any:
    return (value,) if isinstance(value, str | int) else value


_Names = Annotated[tuple[str, ...], BeforeValidator(_listed)]


class Reading(BaseModel):
    """Settings from ``detrend`` on apply to the regions of scans and the columns of time series alike."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    kind: Literal["auto", "matrix", "series", "skeleton"] = Field(
        default="auto",
        description="What tables and arrays hold. With auto, square and symmetric ones are matrices.",
    )
    time_axis: Literal["rows", "columns"] = Field(
        default="rows", description="Whether a time series has a row or a column for each time point."
    )
    exclude_labels: _Names = Field(
        default=("pending", "withheld", "n/a", "na", "nan"),
        description="Samples with these labels, in any letter case, or with none are left out and listed.",
    )
    missing_files: Literal["refuse", "skip"] = Field(
        default="refuse",
        description="Whether a row whose file does not exist is an error, or is left out and listed.",
    )
    atlas: Path | None = Field(
        default=None,
        description="For scans: a 3-D NIfTI image of region codes, 0 for background, in the scans' space.",
    )
    detrend: bool = Field(default=False, description="Remove the mean and the linear trend of each series.")
    low_pass: _Positive | None = Field(default=None, description="Remove frequencies above this, in Hz.")
    high_pass: _Positive | None = Field(default=None, description="Remove frequencies below this, in Hz.")
    repetition_time: _Positive | None = Field(
        default=None,
        description="Seconds between time points, for filtering. By default, from each scan's header.",
    )
    confound_columns: _Names = Field(
        default=(),
        description="Columns of the confounds tables to regress out, such as trans_*. By default, all.",
    )
    exclude_regions: _Names = Field(
        default=(), description="Atlas codes or column names to leave out of every sample."
    )
    flat_regions: Literal["auto", "refuse"] = Field(
        default="auto",
        description="What to do with a region that is constant or has no voxel. With auto it is left out if "
        "that holds in every sample, and is an error otherwise. With refuse it is always an error.",
    )

    @model_validator(mode="after")
    def _band_is_open(self) -> Self:
        if self.low_pass and self.high_pass and self.high_pass >= self.low_pass:
            raise ValueError(
                f"high_pass={self.high_pass} must be below low_pass={self.low_pass}: what lies between stays"
            )
        return self
