"""An error in code that is not ours, as one sentence for its author."""

import importlib
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from eigenmetric.errors import InputError

_PACKAGE = Path(__file__).parents[1]
_IMPORTLIB = str(Path(importlib.__file__).parent)


@contextmanager
def as_input_error(action: str) -> Iterator[None]:
    """Turn whatever ends the block, even ``sys.exit``, into an error that names the action and the line."""
    try:
        yield
    except (Exception, SystemExit) as error:
        frames = [
            frame
            for frame in traceback.extract_tb(error.__traceback__)
            if Path(frame.filename).is_file()
            and not Path(frame.filename).is_relative_to(_PACKAGE)
            and not frame.filename.startswith(_IMPORTLIB)
        ]
        place = f" ({Path(frames[0].filename).name}, line {frames[0].lineno})" if frames else ""
        cause = " ".join(f"{type(error).__name__}: {error}".split()).rstrip(".")
        raise InputError(f"{action} failed with {cause}{place}.") from error
