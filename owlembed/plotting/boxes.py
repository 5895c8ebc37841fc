"""Draws boxes, balls and points, each with its label where it covers no other."""

from collections.abc import Sequence
from itertools import cycle, product
from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np

from owlembed.model.model import Model
from owlembed.ontology.ontology import Ontology
from owlembed.plotting.canvas import GREY, canvas
from owlembed.plotting.scene import ABOVE, BELOW, ITSELF, NEAR, NEIGHBOURS, Scene, Shape, scene
from owlembed.support.files import StrPath
from owlembed.support.progress import SILENT, Progress

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.text import Annotation
    from matplotlib.transforms import Bbox

_COLOURS = "#0072b2 #d55e00 #009e73 #9a4fb5 #b8860b #c2185b #303030 #8d5a3b #6b8e00 #3f3fd0".split()
_LINES: dict[str | None, dict[str, Any]] = {
    ITSELF: {"linewidth": 2.8},
    ABOVE: {"linewidth": 1.5, "linestyle": "--"},
    BELOW: {"linewidth": 1.3},
    NEAR: {"linewidth": 1.3, "linestyle": ":"},
    None: {"linewidth": 1.5},
}
_LONGEST_LABEL = 40
_DOT = 6  # pixels; a smaller shape would hardly show, and is drawn as a dot
_CORNERS = [(-1, 1), (1, 1), (-1, -1), (1, -1), (0, 1), (0, -1)]


def _label(shape: Shape) -> str:
    return shape.label if len(shape.label) <= _LONGEST_LABEL else shape.label[: _LONGEST_LABEL - 1] + "…"


def _corners(shape: Shape) -> np.ndarray:
    return np.array(shape.centre) + np.array([[-1], [1]]) * shape.offset


def _outline(axes: "Axes", shape: Shape, colour: str) -> None:
    from matplotlib.patches import Circle, Rectangle

    (low, high), shade = _corners(shape), 0.08 if shape.place in (None, ITSELF) else 0.0
    style = {"edgecolor": colour, "facecolor": (colour, shade), **_LINES[shape.place]}
    if not any(shape.offset):
        axes.plot(*low, "o", color=colour, markersize=9 if shape.place == ITSELF else 5)
    elif len(shape.offset) == 1:
        axes.add_patch(Circle((shape.centre[0], shape.centre[1]), shape.offset[0], **style))
    else:
        axes.add_patch(Rectangle(low, *(high - low), **style))


def _put(text: "Annotation", shape: Shape, corner: tuple[int, int], side: tuple[int, int]) -> "Bbox":
    """Move a label to a corner of its shape. On each axis, `side` is 1 for outside and -1 for inside."""
    reach = np.array(corner) / (np.hypot(*corner) if len(shape.offset) == 1 else 1)
    across, up = np.multiply(corner, side).tolist()
    text.xy, text.xyann = tuple(shape.centre + reach * shape.offset), (3 * across, 3 * up)
    text.set(ha=("center", "left", "right")[across], va=("center", "bottom", "top")[up])
    return text.get_window_extent().padded(1)


def _shared(first: "Bbox", second: "Bbox") -> float:
    """The area that they have in common."""
    return float(np.prod((np.minimum(first.max, second.max) - np.maximum(first.min, second.min)).clip(0)))


def _write_labels(axes: "Axes", shapes: Sequence[tuple[Shape, str]]) -> None:
    """Each label in turn goes where it hides least, and is least likely to be read as another shape's."""
    from matplotlib.transforms import Bbox

    frames = [Bbox(axes.transData.transform(_corners(shape))) for shape, _ in shapes]
    taken = [frame.padded(3) for frame in frames if max(frame.size) < _DOT]
    boxes = [frame for frame in frames if max(frame.size) >= _DOT and len(shapes[0][0].offset) > 1]

    def cost(extent: "Bbox", own: "Bbox") -> int:
        area = _shared(extent, extent)
        hidden = sum(_shared(extent, other) for other in taken) + area - _shared(extent, axes.bbox)
        lines = sum(abs(_shared(extent, box.padded(1)) - _shared(extent, box.padded(-1))) for box in boxes)
        foreign = [box for box in boxes if _shared(own, box) < 0.99 * _shared(own, own) or not own.width]
        astray = max((_shared(extent, box) for box in foreign), default=0) + (area - _shared(extent, own)) / 2
        return round(3 * hidden + lines + astray / 10)

    for (shape, colour), own in zip(shapes, frames, strict=True):
        if (is_dot := max(own.size) < _DOT) and any(shape.offset):
            _outline(axes, shape._replace(offset=[0.0]), colour)
        text = axes.annotate(_label(shape), (0, 0), (0, 0), textcoords="offset points", color=colour)
        text.set(in_layout=False, fontweight="bold" if shape.place == ITSELF else "normal")
        outside = is_dot or len(shape.offset) == 1
        places = product(_CORNERS, [(1, 1)] if outside else [(-1, -1), (-1, 1), (1, -1), (1, 1)])
        costs = {place: cost(_put(text, shape, *place), own) for place in places}
        taken.append(_put(text, shape, *min(costs, key=costs.__getitem__)))


def draw(panels: Sequence[tuple["Axes", Sequence[Shape]]]) -> None:
    """Fill each of a figure's panels. Titles must be set already, since labels are fitted to the layout."""
    smallest_first = [
        (axes, sorted(zip(shapes, cycle(_COLOURS)), key=lambda pair: sum(pair[0].offset)))
        for axes, shapes in panels
    ]
    for axes, shapes in smallest_first:
        for shape, colour in reversed(shapes):
            _outline(axes, shape, colour)
        axes.margins(0.12)
        if any(len(shape.offset) == 1 for shape, _ in shapes):
            axes.set_aspect("equal", adjustable="datalim")
        axes.autoscale_view()
    panels[0][0].figure.canvas.figure.draw_without_rendering()
    for axes, shapes in smallest_first:
        _write_labels(axes, shapes)


def role_panel(axes: "Axes", roles: Sequence[Shape]) -> tuple["Axes", Sequence[Shape]]:
    """Marks the origin, and joins it to each role that is a single translation."""
    for role, colour in zip(roles, cycle(_COLOURS)):
        if not any(role.offset):
            axes.plot([0, role.centre[0]], [0, role.centre[1]], color=colour, linewidth=1)
    axes.plot(0, 0, "+", color=GREY, markersize=9)
    return axes, roles


def plot_boxes(
    ontology: Ontology,
    model: Model,
    output: StrPath,
    *,
    term: str | None = None,
    neighbours: int = NEIGHBOURS,
    axes: Sequence[int] | None = None,
    progress: Progress = SILENT,
) -> Scene:
    """Draw a small ontology whole, or the neighbourhood of a `term`, as PNG or SVG. Gives what was drawn."""
    found = scene(ontology, model, term, neighbours, axes)
    with canvas(ontology.output_path(output), 10.5 if found.roles else 7.5, 5.6, progress) as figure:
        widths = [3, 2] if found.roles else [1]
        main, *others = figure.subplots(1, len(widths), width_ratios=widths, squeeze=False)[0]
        subject = ontology.stem if term is None else f"around {_label(found.shapes[0])}"
        main.set_title(f"{model.settings.method}: {subject}")
        for panel in others:
            panel.set_title("roles: r(x, y) if x − y lies here")
        for panel in (main, *others):
            panel.set(xlabel=f"axis {found.axes[0]}", ylabel=f"axis {found.axes[1]}")
        if places := dict.fromkeys(
            shape.place for shape in found.shapes if shape.place and any(shape.offset)
        ):
            for place in places:
                main.plot([], [], color=GREY, label=place, **_LINES[place])
            main.legend(loc="upper center", bbox_to_anchor=(0.5, -0.1), ncols=4, frameon=False)
        if found.caption:
            figure.supxlabel(fill(found.caption, 115), fontsize=8, color=GREY)
        draw([(main, found.shapes), *(role_panel(panel, found.roles) for panel in others)])
    return found
