"""The settings that turn a raw sample into a matrix or a vector."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from eigenmetric.errors import raise_errors, suggest

if TYPE_CHECKING:
    from eigenmetric.study import Kind

Features = Literal["auto", "none", "gabor", "gradients", "gist", "positions", "motion", "differences"]
Representation = Literal[
    "auto", "none", "covariance", "correlation", "kernel", "inverse-covariance", "frames", "prototypes"
]
Share = Annotated[float, Field(ge=0, lt=1)]
Hertz = Annotated[float, Field(gt=0)]
LassoPenalty = Annotated[float, Field(ge=0.001, le=1)]
KernelWidth = Annotated[float, Field(ge=0.001, le=1000)]
Shrinkage = Literal["auto", "none", "ledoit-wolf", "scaled-ledoit-wolf", "graphical-lasso"] | Share

_MATRICES = ("covariance", "correlation", "kernel", "inverse-covariance")

# In these tables the first entry is what `auto` stands for.
_FEATURES = {
    "matrix": ("none",),
    "vector": ("none",),
    "series": ("none", "motion", "differences"),
    "feature-map": ("none",),
    "picture": ("gabor", "gradients", "gist"),
    "skeleton": ("motion", "positions", "differences"),
}
_REPRESENTATIONS = {
    "matrix": ("none", "covariance", "correlation", "inverse-covariance"),
    "vector": ("none",),
    "series": (*_MATRICES, "frames", "prototypes"),
    "picture": _MATRICES,
    "feature-map": _MATRICES,
    "skeleton": (*_MATRICES, "frames"),
}
_WORDS = {
    "none": "the channels",
    "gabor": "each pixel's intensity, position and 40 Gabor magnitudes",
    "gradients": "each pixel's intensity, position and absolute first and second derivatives",
    "gist": "512 GIST values",
    "positions": "each frame's joint positions",
    "motion": "each frame's values and central differences, [P(t), P(t+1) − P(t−1)]",
    "differences": "each frame's backward and forward differences, [P(t) − P(t−1), P(t+1) − P(t)]",
}


class Descriptor(BaseModel):
    """Features, then a representation of them, then its regularisation."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    features: Features = Field(
        "auto",
        description="What is measured at each pixel or frame. Pictures: gabor (auto), gradients or gist. "
        "Skeletons: motion (auto), positions or differences. Series: none (auto), motion or differences.",
    )
    representation: Representation = Field(
        "auto",
        description="What sums the features up: covariance (auto), correlation, kernel, inverse-covariance, "
        "frames, which keeps them as a series, or prototypes. "
        "Given matrices and vectors stay as they are (none).",
    )
    shrinkage: Shrinkage = Field(
        "auto",
        description="What makes a matrix positive definite: none, ledoit-wolf, scaled-ledoit-wolf, "
        "graphical-lasso, or a share s below 1, which gives (1 - s) X + s trace(X) / d I.",
    )
    ridge: float = Field(
        0.0, ge=0, description="Added to the diagonal, after shrinkage and before inversion."
    )
    lasso_penalty: LassoPenalty = Field(
        0.1, description="The graphical lasso's penalty, on the scale of correlations."
    )
    kernel_width: KernelWidth = Field(
        2.6, description="The kernel's σ, as a multiple of the mean distance of features."
    )
    normalise: bool = Field(
        False, description="Centre each frame over its features, then scale each feature to unit length."
    )
    bands: tuple[tuple[Hertz, Hertz], ...] = Field(
        (), description="A filter bank: a series gives a matrix in each band, and they are joined diagonally."
    )
    drop_channels: tuple[Annotated[int, Field(ge=1)], ...] = Field(
        (), description="Channels, counted from 1, to leave out of every series or given matrix."
    )
    picture_size: int | None = Field(
        None,
        ge=4,
        le=1024,
        description="Resize pictures to a square with this side. null keeps their size, up to 1024 pixels "
        "a side; for gist it is 256.",
    )
    tile_size: int | None = Field(
        None, ge=2, description="Make each square tile with this side a sample. null takes whole pictures."
    )
    crop_first: bool = Field(
        False,
        description="Cut the tiles first, and filter each alone, padded with zeros. Otherwise the filters "
        "see the whole picture.",
    )

    @field_validator("features", "representation", "shrinkage", mode="before")
    @classmethod
    def _null_is_none(cls, value: Any) -> Any:
        """YAML reads `null`, `no` and `off` as values of their own."""
        return "none" if value is None or value is False else value

    @field_validator("shrinkage", mode="wrap")
    @classmethod
    def _one_message(cls, value: Any, handler: Any) -> Any:
        try:
            return handler(value)
        except ValueError:
            raise ValueError(
                "must be auto, none, ledoit-wolf, scaled-ledoit-wolf, graphical-lasso, "
                "or a share from 0 to below 1"
            ) from None

    def resolved(self, kind: "Kind") -> "Descriptor":
        """These settings for samples of ``kind``, with no `auto` left, or an error if they do not apply."""
        features = _FEATURES[kind][0] if self.features == "auto" else self.features
        offered = ("none",) if features == "gist" else _REPRESENTATIONS[kind]
        representation = offered[0] if self.representation == "auto" else self.representation
        estimated = kind != "matrix" and representation in (*_MATRICES, "prototypes")
        shrinkage = self.shrinkage or "none"
        if shrinkage == "auto":
            # The channels of a series can have any units. A correlation or a kernel has none.
            has_units = kind == "series" and representation not in ("correlation", "kernel")
            shrinkage = "none" if not estimated else "scaled-ledoit-wolf" if has_units else "ledoit-wolf"
        size = self.picture_size or (256 if features == "gist" else None)
        filled = self.model_copy(
            update={
                "features": features,
                "representation": representation,
                "shrinkage": shrinkage,
                "picture_size": size,
            }
        )
        errors = [
            f"`{key}: {value}` does not apply. {suggest('', known)}"
            for key, value, known in (
                ("features", features, _FEATURES[kind]),
                ("representation", representation, offered),
            )
            if value not in known
        ]
        raise_errors(errors or filled._conflicts(kind), f"The descriptor for {kind} samples")
        return filled

    def _conflicts(self, kind: "Kind") -> list[str]:
        matrices = kind == "matrix" or self.representation in (*_MATRICES, "prototypes")
        pixels = kind == "picture" and self.features != "gist"
        needs = (
            ("shrinkage", self.shrinkage != "none", matrices, "matrices"),
            ("ridge", self.ridge, matrices, "matrices"),
            ("normalise", self.normalise, pixels or kind in ("series", "skeleton"), "frames or pixels"),
            ("drop_channels", self.drop_channels, kind in ("series", "matrix"), "series and given matrices"),
            ("bands", self.bands, kind == "series", "series"),
            ("picture_size", self.picture_size, kind == "picture", "pictures"),
            ("tile_size", self.tile_size, pixels, "the features gabor and gradients"),
            ("crop_first", self.crop_first, kind == "picture", "pictures"),
        )
        errors = [
            f"`{key}` applies only to {what}. Leave it out."
            for key, used, fits, what in needs
            if used and not fits
        ]
        errors += [f"The band [{low:g}, {high:g}] must rise." for low, high in self.bands if low >= high]
        if self.shrinkage == "scaled-ledoit-wolf" and self.representation == "kernel":
            errors.append("A kernel matrix has no units to scale. Set `shrinkage` to ledoit-wolf.")
        if kind == "matrix" and self.shrinkage in ("ledoit-wolf", "scaled-ledoit-wolf"):
            errors.append(
                "ledoit-wolf needs the frames that a matrix was made from. For given matrices, set "
                "`shrinkage` to a share such as 0.01."
            )
        if self.features == "gist" and self.picture_size and self.picture_size % 8:
            errors.append(f"gist needs a `picture_size` that is a multiple of 8, not {self.picture_size}.")
        if self.tile_size and self.picture_size and self.tile_size > self.picture_size:
            errors.append(f"`tile_size` ({self.tile_size}) is above `picture_size` ({self.picture_size}).")
        return errors

    @property
    def band_names(self) -> list[str]:
        return [f"{low:g} to {high:g} Hz" for low, high in self.bands]

    def sentence(self) -> str:
        """The settings in words. Call it on the result of ``resolved``."""
        features = _WORDS.get(self.features, "the default features")
        if self.representation == "none":
            parts = [features if self.features == "gist" else "the samples as given"]
        elif self.representation == "frames":
            parts = [f"the series of {features}"]
        elif self.representation == "prototypes":
            parts = [
                f"the covariance matrix of {features} with each class's mean response in the training part"
            ]
        elif self.representation == "kernel":
            parts = [f"the Gaussian kernel matrix (width {self.kernel_width:g}) of {features}"]
        else:
            parts = [f"the {self.representation.replace('-', ' ')} matrix of {features}"]
        if self.bands:
            parts.append(f"in each of the bands {', '.join(self.band_names)}")
        if self.drop_channels:
            parts.append(f"without channel {', '.join(map(str, self.drop_channels))}")
        if self.tile_size:
            parts.append(f"for each tile of {self.tile_size} × {self.tile_size} pixels")
        if self.tile_size and self.crop_first:
            parts.append("filtered alone and padded with zeros")
        if self.picture_size:
            parts.append(f"from grey pictures resized to {self.picture_size} × {self.picture_size}")
        if self.normalise:
            parts.append("after centring each frame and scaling each feature to unit length")
        if self.shrinkage == "ledoit-wolf":
            parts.append("with Ledoit-Wolf shrinkage")
        elif self.shrinkage == "scaled-ledoit-wolf":
            parts.append("with Ledoit-Wolf shrinkage of the correlations")
        elif self.shrinkage == "graphical-lasso":
            parts.append(f"estimated by the graphical lasso (penalty {self.lasso_penalty:g})")
        elif not isinstance(self.shrinkage, str):
            parts.append(f"shrunk towards a multiple of the identity by a share of {self.shrinkage:g}")
        if self.ridge:
            parts.append(f"with a ridge of {self.ridge:g}")
        text = ", ".join(parts)
        return f"{text[0].upper()}{text[1:]}."
