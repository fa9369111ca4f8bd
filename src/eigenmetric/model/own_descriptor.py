"""Matrices from the steps that a user names under ``descriptor``."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.features.epochs import raw_samples
from eigenmetric.model.building import make_steps, unwrapped
from eigenmetric.model.external import External
from eigenmetric.model.step import Step
from eigenmetric.progress import progress
from eigenmetric.study import Study


def described_by(study: Study, steps: Sequence[Step], files: Sequence[Path]) -> Study:
    """Each sample gets new steps, which see it alone and no label. So nothing passes between the folds."""
    raw, matrices = raw_samples(study), list[Array]()
    assert raw.values is not None
    for name, sample in zip(progress(study.ids, "Features"), raw.values, strict=True):
        result = sample[None]
        try:
            for step in make_steps(steps, 0, files, raw.known):
                result = (
                    step.alone(result) if isinstance(step, External) else step.fit(result).transform(result)
                )
        except (InputError, TypeError) as error:
            raise InputError(
                f"Sample {name}: {error} A descriptor sees each sample alone, without its label. Put "
                "steps that "
                "learn from many samples under `estimators`."
            ) from None
        if result.ndim != 3 or result.shape[1] != result.shape[2]:
            raise InputError(
                f"{type(unwrapped(step)).__name__} gave the shape {result.shape[1:]} for sample {name}, "
                "but a "
                "descriptor must give an SPD matrix. Put steps that give vectors under `estimators`."
            )
        matrices.append(result[0])
    is_by_channel = len(matrices[0]) == len(raw.channels or [])
    return replace(study, kind="matrix", samples=matrices, channels=raw.channels if is_by_channel else None)
