"""The content of a model file of format 1, in the form of today's."""

from typing import Any

from eigenmetric.features.descriptor import Descriptor
from eigenmetric.model.input_spec import InputSpec
from eigenmetric.model.model import Model
from eigenmetric.model.training import Training
from eigenmetric.study import FileFormat


def from_format_1(stored: dict[str, Any]) -> dict[str, Any]:
    """There, a run's pipelines stood apart from their descriptor (``intake``) and their calibration."""
    intake, aligned, training = (stored.get(key) for key in ("intake", "aligned", "training"))
    if intake is None:
        return {"model": stored.get("model")}

    def whole(pipeline: Any, calibration: str, columns: list[str]) -> Model:
        spec = InputSpec(
            intake["kind"],
            Descriptor(**intake["descriptor"]),
            FileFormat(_reading(intake), intake["layout"], intake["atlas"]),
            (intake["layout"] or {}).get("rate"),
            getattr(training, "removed", {}),
            [name.removesuffix("s") for name in columns],
            filters_epochs=True,
        )
        model = Model(pipeline.steps, spec=spec)
        model.calibration_ = getattr(training, calibration, None)
        return model

    return {
        "model": whole(stored["model"], "calibration", []),
        "aligned": aligned and whole(aligned["model"], "aligned_calibration", aligned["columns"]),
        "training": training and Training(training.ids, training.values, training.metadata),
    }


def _reading(intake: dict[str, Any]) -> dict[str, Any]:
    """The settings under which today's readers take the same columns and values from a file."""
    reading, layout = intake["reading"] | {"column_numbers": "channels"}, intake["layout"] or {}
    if intake["kind"] == "matrix" and not reading.get("connectome"):
        reading["connectome"] = "covariance"
    if (
        intake["kind"] == "series"
        and layout.get("named")
        and not (intake["atlas"] or reading.get("channels"))
    ):
        reading["channels"] = [
            name for name in layout["names"] if name not in reading.get("exclude_regions", ())
        ]
    return reading
