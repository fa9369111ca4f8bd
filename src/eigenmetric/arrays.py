"""Names for the array types in annotations."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
