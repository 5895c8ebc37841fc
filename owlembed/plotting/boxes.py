"""Draws boxes, balls and points, each with its label where it covers no other."""

from collections.abc import Sequence
from itertools import cycle, product
from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np

from owlembed.model import Model
from owlembed.ontology import Ontology, StrPath
from owlembed.plotting.canvas import GREY, canvas
from owlembed.plotting.scene import ABOVE, BELOW, ITSELF, NEAR, NEIGHBOURS, Scene, Shape, scene
from owlembed.runtime import SILENT, Progress

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.transforms import Bbox

_COLOURS = "#0072b2 #d55e00 #009e73 #9a4fb5 #b8860b #c2185b #00899c #6d4c41 #5c7c00 #37474f".split()
_LINES: dict[str | None, dict[str, Any]] = {
    ITSELF: {"linewidth": 2.8},
    ABOVE: {"linewidth": 1.5, "linestyle": "--"},
    BELOW: {"linewidth": 1.3},
    NEAR: {"linewidth": 1.3, "linestyle": ":"},
    None: {"linewidth": 1.5},
}
_LONGEST_LABEL = 40
_CORNERS = [(-1, 1), (1, 1), (-1, -1), (1, -1), (0, 1), (0, -1)]


def _label(shape: Shape) -> str:
    return shape.label if len(shape.label) <= _LONGEST_LABEL else shape.label[: _LONGEST_LABEL - 1] + "…"


def _outline(axes: "Axes", shape: Shape, colour: str) -> None:
    from matplotlib.patches import Circle, Rectangle

    (x, y), width, height = shape.centre, 2 * shape.offset[0], 2 * shape.offset[-1]
    shade = 0.08 if shape.place in (None, ITSELF) else 0.0
    style = {"edgecolor": colour, "facecolor": (colour, shade), **_LINES[shape.place]}
    if not (width or height):
        axes.plot(x, y, "o", color=colour, markersize=9 if shape.place == ITSELF else 5)
    elif len(shape.offset) == 1:
        axes.add_patch(Circle((x, y), width / 2, **style))
    else:
        axes.add_patch(Rectangle((x - width / 2, y - height / 2), width, height, **style))


def _area(box: "Bbox | None") -> float:
    return box.width * box.height if box else 0.0


def _write_labels(axes: "Axes", shapes: Sequence[Shape]) -> None:
    """Each label takes the place on its outline that hides least. Small shapes choose first."""
    from matplotlib.transforms import Bbox

    def frame(shape: Shape, grown: float) -> "Bbox":
        corners = np.array(shape.centre) + np.array([[-1], [1]]) * shape.offset
        return Bbox(axes.transData.transform(corners)).padded(grown)

    taken = [frame(shape, 5) for shape in shapes if not any(shape.offset)]
    frames = [(frame(shape, 1), frame(shape, -1)) for shape in shapes if len(shape.offset) > 1]

    def cost(extent: "Bbox") -> float:
        def shared(other: "Bbox") -> float:
            return _area(Bbox.intersection(extent, other))

        lines = sum(abs(shared(outer) - shared(inner)) for outer, inner in frames)
        return round(3 * sum(map(shared, taken)) + _area(extent) - shared(axes.bbox) + lines)

    for shape, colour in sorted(zip(shapes, cycle(_COLOURS)), key=lambda pair: sum(pair[0].offset)):
        text = axes.annotate(_label(shape), (0, 0), (0, 0), textcoords="offset points", color=colour)
        text.set(in_layout=False, bbox={"color": "white", "alpha": 0.7, "linewidth": 0, "pad": 0.5})
        text.set_fontweight("bold" if shape.place == ITSELF else "normal")

        def put(
            corner: tuple[int, int], side: tuple[int, int], shape: Shape = shape, text: Any = text
        ) -> "Bbox":
            reach = np.array(corner) / (np.hypot(*corner) if len(shape.offset) == 1 else 1)
            across, up = np.multiply(corner, side).tolist()
            text.xy, text.xyann = tuple(shape.centre + reach * shape.offset), (3 * across, 3 * up)
            text.set(ha=("center", "left", "right")[across], va=("center", "bottom", "top")[up])
            return text.get_window_extent().padded(1)

        sides = [(1, 1)] if len(shape.offset) == 1 else [(-1, -1), (-1, 1), (1, -1), (1, 1)]
        side, corner = min(product(sides, _CORNERS), key=lambda place: cost(put(place[1], place[0])))
        taken.append(put(corner, side))


def draw(panels: Sequence[tuple["Axes", Sequence[Shape]]]) -> None:
    """Fill each of a figure's panels. Titles must be set already, since labels are fitted to the layout."""
    for axes, shapes in panels:
        for shape, colour in zip(shapes, cycle(_COLOURS)):
            _outline(axes, shape, colour)
        axes.margins(0.1)
        if any(len(shape.offset) == 1 for shape in shapes):
            axes.set_aspect("equal", adjustable="datalim")
        axes.autoscale_view()
    panels[0][0].figure.canvas.figure.draw_without_rendering()
    for axes, shapes in panels:
        _write_labels(axes, shapes)


def role_panel(axes: "Axes", roles: Sequence[Shape]) -> tuple["Axes", Sequence[Shape]]:
    """Roles are translations, so each gets a line from the origin."""
    for role, colour in zip(roles, cycle(_COLOURS)):
        axes.plot([0, role.centre[0]], [0, role.centre[1]], color=colour, linewidth=0.8, linestyle="--")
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
        if term is not None and any(found.shapes[0].offset):
            for place in dict.fromkeys(shape.place for shape in found.shapes):
                main.plot([], [], color=GREY, label=place, **_LINES[place])
            main.legend(loc="upper center", bbox_to_anchor=(0.5, -0.1), ncols=4, frameon=False)
        if found.caption:
            figure.supxlabel(fill(found.caption, 115), fontsize=8, color=GREY)
        draw([(main, found.shapes), *(role_panel(panel, found.roles) for panel in others)])
    return found
