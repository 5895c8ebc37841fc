"""A figure that is saved whole or not at all, with no window and no change to matplotlib's settings."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from owlembed.support.errors import OwlembedError, UsageError
from owlembed.support.files import replacing
from owlembed.support.progress import SILENT, Progress

if TYPE_CHECKING:
    from matplotlib.figure import Figure

GREY = "#555555"
_STYLE: dict[str, Any] = {
    "text.parse_math": False,  # a label may hold dollar signs
    "svg.fonttype": "none",
    "svg.hashsalt": "owlembed",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    **dict.fromkeys(["axes.edgecolor", "axes.labelcolor", "xtick.color", "ytick.color"], GREY),
}


@contextmanager
def canvas(path: Path, width: float, height: float, progress: Progress = SILENT) -> Iterator["Figure"]:
    """Yield a figure of this size in inches, and save it if the block succeeds."""
    if (kind := path.suffix.lower()[1:]) not in ("png", "svg"):
        raise UsageError(f"cannot tell the format of {path}; end its name in .png or .svg")
    try:
        from matplotlib import style
        from matplotlib.figure import Figure
    except ImportError:
        raise OwlembedError(
            "plotting needs matplotlib, which is owlembed's extra `plot`; run `pip install matplotlib`"
        ) from None
    with style.context(_STYLE, after_reset=True), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        figure = Figure((width, height), dpi=130, layout="constrained")
        yield figure
        with replacing(path) as draft, draft.open("wb") as file:
            figure.savefig(file, format=kind, metadata={"Date": None})
    if kind == "png" and any("Glyph" in str(warning.message) for warning in caught):
        progress.note("the font lacks some of the labels' characters; an .svg file keeps them as text")
