"""One look for all figures, and SVG that is the same on every run."""

import io
import warnings
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec

from matplotlib import colormaps, rc_context
from matplotlib.figure import Figure

INK, GREY, BLUE, RED, AMBER, GREEN = "#1f2933", "#7b8794", "#0b62a4", "#c62f28", "#c77c02", "#1b8a6b"
COLOURS = [BLUE, AMBER, GREEN, "#8d5fa8"]
MARKERS = ["o", "s", "^", "v"]
DASHES = ["-", "--", "-.", ":"]
WIDTH = 6.4

_STYLE: Any = {
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 9,
    "figure.constrained_layout.use": True,
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "font.size": 8.5,
    "grid.color": "#e4e7eb",
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "eigenmetric",
    "svg.image_inline": True,
    "text.color": INK,
    # A label such as $x$ is a user's text, not a formula.
    "text.parse_math": False,
    "text.usetex": False,
    "xtick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.color": GREY,
    "ytick.labelcolor": INK,
}

P = ParamSpec("P")


def as_svg(draw: Callable[P, Figure]) -> Callable[P, str]:
    """Make a function that draws a figure do so in the report's style, and return it as SVG."""

    @wraps(draw)
    def render(*args: P.args, **kwargs: P.kwargs) -> str:
        text = io.StringIO()
        with rc_context(_STYLE), warnings.catch_warnings():
            # Text stays text in the SVG, so the reader's own fonts supply what matplotlib's lacks.
            warnings.filterwarnings("ignore", "Glyph .* missing")
            draw(*args, **kwargs).savefig(
                text, format="svg", dpi=120, metadata={"Date": None, "Creator": None}
            )
        return text.getvalue()

    return render


def label(text: object, most: int = 18) -> str:
    """A user's text, short enough for a panel and free of what XML cannot hold."""
    clean = "".join(char if char.isprintable() else " " for char in str(text))
    return clean if len(clean) <= most else f"{clean[: most - 1]}…"


def colour(index: int, count: int) -> Any:
    """That of one of up to ten classes."""
    return COLOURS[index] if count <= len(COLOURS) else colormaps["tab10"](index)
