"""Turn what a caller passes into checked float64 arrays, or say what is wrong with it."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from scipy.sparse import issparse

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError, raise_errors
from eigenmetric.geometry.eigen import eigh_descending, graded_eigh
from eigenmetric.geometry.parallel import map_blocks, matrices_per_block
from eigenmetric.geometry.spectra import (
    Spectra,
    from_eigenvalues,
    from_logarithms,
    symmetrize,
    vectorize,
)

Form = Literal["spd", "log"]
"""Whether a stack holds SPD matrices or their logarithms."""

Names = Sequence[str] | None

_EPS = float(np.finfo(np.float64).eps)
_LARGEST_ROUNDING = 0.02
"""An eigenvalue this far below 0, as a share of their mean, can come from rounding a singular matrix."""


def refuse_masked(X: Any, name: str = "X") -> None:
    """Raise if ``X`` is or holds a masked array. NumPy's conversions would drop the mask without a word."""
    if not _has_mask(X):
        return
    samples = enumerate(X) if np.iterable(X) else []
    first = next((index for index, sample in samples if _has_mask(sample, hiding=True)), None)
    raise InputError(
        f"{name} is or holds a masked array{'' if first is None else f' (first masked: sample {first})'}, "
        "and masks are not supported. Leave out or fill in what is masked, and pass plain arrays."
    )


def _has_mask(X: Any, hiding: bool = False) -> bool:
    """With ``hiding``, only a mask that hides a value counts."""
    if isinstance(X, np.ma.MaskedArray):
        return not hiding or np.ma.is_masked(X)
    if isinstance(X, np.ndarray) and X.dtype == object:
        X = X.tolist()
    if not isinstance(X, list | tuple) or set(map(type, X)) <= {float, int, str}:
        return False
    return any(_has_mask(item, hiding) for item in X)


def as_numbers(X: Any, name: str = "X") -> tuple[Array, float]:
    """``X`` in float64, and the rounding unit of the precision that it came in."""
    refuse_masked(X, name)
    if issparse(X):
        raise InputError(f"{name} is sparse, which is not supported. Pass a dense array.")
    try:
        array = np.asarray(X)
    except ValueError:
        shapes = [np.shape(item) for item in X]
        odd = next(i for i, shape in enumerate(shapes) if shape != shapes[0])
        raise InputError(
            f"{name}: sample {odd} has shape {shapes[odd]}, but sample 0 has {shapes[0]}. "
            "All samples need the same size."
        ) from None
    if array.dtype.kind == "c":
        raise InputError(f"Complex data not supported: {name} must hold real numbers.")
    eps = max(float(np.finfo(array.dtype).eps), _EPS) if array.dtype.kind == "f" else _EPS
    try:
        return array.astype(np.float64, copy=False), eps
    except ValueError as error:
        raise InputError(f"{name} must hold numbers: {error}") from None


def as_vectors(X: Any, name: str = "X") -> Array:
    """(n, p): finite vectors."""
    vectors, _ = as_numbers(X, name)
    if vectors.ndim != 2:
        raise InputError(
            f"{name} must have shape (n, p), but has {vectors.shape}. Reshape your data to a row a sample."
        )
    if vectors.size == 0:
        raise InputError(
            f"{name} has {len(vectors)} sample(s) and {vectors.shape[1]} feature(s) "
            f"(shape={vectors.shape}) while a minimum of 1 is required."
        )
    raise_errors(_not_finite(np.logical_not(np.isfinite(vectors).all(axis=1)), None), name)
    return vectors


def as_spectra(X: Any, form: Form = "spd", name: str = "X", samples: Names = None) -> Spectra:
    """Check and decompose (n, d, d) matrices. ``samples`` names them in an error, in place of indices."""
    if isinstance(X, Spectra):
        return X
    if form == "log":
        return from_logarithms(as_symmetric(X, name))
    stack, eps = _as_stack(X, name)
    errors, broken = _symmetry_errors(stack, eps, samples)
    if errors:
        stack = np.where(broken[:, None, None], np.eye(stack.shape[-1]), stack)
    values, vectors = eigh_descending(stack)
    raise_errors(
        errors + _definiteness_errors(_in_any_units(stack, values, vectors, eps), eps, samples), name
    )
    return from_eigenvalues(values, vectors)


def as_symmetric(X: Any, name: str = "X") -> Array:
    """(n, d, d): finite symmetric matrices, such as logarithms."""
    stack, eps = _as_stack(X, name)
    raise_errors(_symmetry_errors(stack, eps, None)[0], name)
    return symmetrize(stack)


def as_logs(X: Any, form: Form = "spd", name: str = "X") -> Array:
    """(n, d, d): matrix logarithms. Logarithms that are given are not decomposed."""
    if form == "log" and not isinstance(X, Spectra):
        return as_symmetric(X, name)
    spectra = as_spectra(X, form, name)
    return spectra.compose(spectra.log_values)


def as_points(X: Any, form: Form = "spd", name: str = "X") -> Array:
    """(n, p): vectors as they are, or the log-vectors of matrices, whose distances are log-Euclidean."""
    if len(sample_shape(X, name)) < 2:
        return as_vectors(X, name)
    if form == "log" and not isinstance(X, Spectra):
        stack, eps = _as_stack(X, name)
        raise_errors(_symmetry_errors(stack, eps, None)[0], name)
        size = matrices_per_block(stack.shape[-1])
        return np.concatenate(map_blocks(lambda rows: vectorize(symmetrize(stack[rows])), len(stack), size))
    spectra = as_spectra(X, form, name)
    return spectra.embed(spectra.log_values)


def sample_shape(X: Any, name: str = "X") -> tuple[int, ...]:
    """The shape of one sample of ``X``."""
    return tuple((X.shape if hasattr(X, "shape") else as_numbers(X, name)[0].shape)[1:])


def exponentiate(logs: Array) -> Array:
    """(n, d, d): the SPD matrices of ``logs``, or an error where float64 cannot hold them."""
    return storable_matrices(from_logarithms(logs))


def storable_matrices(spectra: Spectra) -> Array:
    """(n, d, d): the matrices themselves, or an error where float64 cannot hold them."""
    e = spectra.log_values
    span = e[:, 0] - e[:, -1]
    # Beyond 1e12 the smallest eigenvalue keeps fewer than four digits in a stored matrix.
    lost = (span > np.log(1e12)) | (np.abs(e).max(axis=1) > 700)
    if lost.any():
        first = e[lost.argmax()] / np.log(10)
        raise InputError(
            f"{_count(lost, None)} cannot be stored as SPD matrices in float64: the learned map gives "
            f"eigenvalues from 1e{first[-1]:.0f} to 1e{first[0]:.0f}. "
            'Pass output="log" to this learner and input="log" to the step after it.'
        )
    return spectra.matrices()


def _as_stack(X: Any, name: str) -> tuple[Array, float]:
    stack, eps = as_numbers(X, name)
    if stack.ndim != 3 or stack.shape[1] != stack.shape[2] or stack.size == 0:
        hint = ""
        if stack.ndim == 3 and stack.shape[0] == stack.shape[1] > 0:
            hint = " For MATLAB's order (d, d, n), pass np.moveaxis(X, -1, 0)."
        elif stack.ndim == 2 and stack.shape[0] == stack.shape[1] > 0:
            hint = " For a single matrix, pass X[None]."
        raise InputError(f"{name} must hold square matrices, shape (n, d, d), but has {stack.shape}.{hint}")
    return stack, eps


def _count(bad: Array, samples: Names) -> str:
    first = int(bad.argmax())
    return f"{bad.sum()} of {len(bad)} samples (first: sample {samples[first] if samples else first})"


def _not_finite(bad: Array, samples: Names) -> list[str]:
    if not bad.any():
        return []
    return [f"{_count(bad, samples)} hold NaN or infinity. Mend those values or leave the samples out."]


def _symmetry_errors(stack: Array, eps: float, samples: Names) -> tuple[list[str], Array]:
    size, skew = np.empty(len(stack)), np.empty(len(stack))

    def measure(rows: slice) -> None:
        block = stack[rows]
        with np.errstate(invalid="ignore"):
            size[rows] = np.maximum(block.max(axis=(1, 2)), -block.min(axis=(1, 2)))
            skew[rows] = (block - block.mT).max(axis=(1, 2))

    map_blocks(measure, len(stack), matrices_per_block(stack.shape[-1]))
    not_finite = ~np.isfinite(size)
    # An inverse or a product of matrices is asymmetric by far more than one rounding unit.
    asymmetric = ~not_finite & (skew > np.sqrt(eps) * size)
    errors = _not_finite(not_finite, samples)
    if asymmetric.any():
        errors.append(
            f"{_count(asymmetric, samples)} are not symmetric: X and its transpose differ by up to "
            f"{skew[asymmetric.argmax()]:.3g}. If that is noise, average each with its transpose."
        )
    return errors, not_finite | asymmetric


def _noise(values: Array, eps: float) -> Array:
    """The solver errs by about d float64 units, and storage in a lower precision by about √d of its own."""
    d = values.shape[1]
    return max(d * _EPS, np.sqrt(d) * eps) * np.abs(values).max(axis=1)


def _in_any_units(stack: Array, values: Array, vectors: Array, eps: float) -> Array:
    """The eigenvalues by which to judge. A matrix that seems singular is judged by its correlations.

    If those are positive definite, its ``values`` and ``vectors`` are replaced by accurate ones.
    """
    doubtful = np.flatnonzero(values[:, -1] <= _noise(values, eps))
    doubtful = doubtful[(np.einsum("nii->ni", stack)[doubtful] > 0).all(axis=1)]
    if not len(doubtful):
        return values
    judged, sizes = values.copy(), np.sqrt(np.einsum("nii->ni", stack)[doubtful])
    unit = eigh_descending(stack[doubtful] / sizes[:, :, None] / sizes[:, None])[0]
    is_definite = unit[:, -1] > _noise(unit, eps)
    for row in doubtful[is_definite]:
        values[row], vectors[row] = graded_eigh(stack[row])
    judged[doubtful[is_definite]] = unit[is_definite]
    return judged


def _definiteness_errors(values: Array, eps: float, samples: Names) -> list[str]:
    noise = _noise(values, eps)
    indefinite = values[:, -1] < -np.maximum(10 * noise, _LARGEST_ROUNDING * values.mean(axis=1))
    singular = ~indefinite & (values[:, -1] <= noise)
    precision = (
        " at the precision that they came in"
        if eps > _EPS or (values[singular, -1] < -10 * noise[singular]).any()
        else ""
    )
    share = 0.01 if (values[singular, -1] > -0.005 * values[singular].mean(axis=1)).all() else 0.05
    # Samples have names where they come from files, whose user has settings and no arguments.
    if samples:
        regularise, check = (
            f"Regularise them, as with descriptor.shrinkage={share}",
            "Check how they were made",
        )
    else:
        regularise = f"Regularise them with shrinkage: (1 - s) * X + s * trace(X) / d * I, for s = {share}"
        check = 'Check how they were made; for matrix logarithms, pass input="log"'
    errors = []
    for bad, cause, remedy in (
        (singular, f"singular{precision}", regularise),
        (indefinite, "indefinite", check),
    ):
        if bad.any():
            first = values[bad.argmax()]
            errors.append(
                f"{_count(bad, samples)} are {cause}, not positive definite: its smallest eigenvalue is "
                f"{first[-1]:.3g} and its largest {first[0]:.3g}. {remedy}."
            )
    return errors
