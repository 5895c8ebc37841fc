from pathlib import Path
from typing import Annotated, Any

from typer import Option

from owlembed.cli.options import (
    Debug,
    Json,
    ModelFolder,
    Source,
    open_ontology,
    with_read_options,
)
from owlembed.cli.output import print_json, say, terminal_progress
from owlembed.ontology.options import ReadOptions
from owlembed.support.errors import UsageError


@with_read_options
def plot(
    source: Source,
    reading: ReadOptions,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="A .png or .svg file.",
            show_default="./NAME.boxes.png or ./NAME.curves.png",
        ),
    ] = None,
    term: Annotated[
        str | None, Option(metavar="NAME", help="Draw only this class or individual and its neighbours.")
    ] = None,
    neighbours: Annotated[
        int | None, Option(metavar="N", help="How many neighbours of --term.", show_default="8")
    ] = None,
    axes: Annotated[
        tuple[int, int] | None,
        Option(metavar="I J", help="The two axes to draw, counted from 1.", show_default="the clearest"),
    ] = None,
    curves: Annotated[bool, Option("--curves", help="Draw the training curves, and no boxes.")] = False,
    model: ModelFolder = None,
    as_json: Json = False,
    debug: Debug = False,
) -> None:
    """Draw a model's boxes, the neighbourhood of a term, or the training curves."""
    options: dict[str, Any] = {"term": term, "neighbours": neighbours, "axes": axes}
    given = {name: value for name, value in options.items() if value is not None}
    if curves and given:
        raise UsageError(f"--{next(iter(given))} is for boxes; leave out either it or --curves")
    if "neighbours" in given and term is None:
        raise UsageError("--neighbours goes with --term")
    with terminal_progress() as progress:
        ontology = open_ontology(source, reading, progress, notes=False)
        from owlembed.model.model import default_folder, load_model
        from owlembed.plotting.boxes import plot_boxes
        from owlembed.plotting.curves import plot_curves

        trained = load_model(model or default_folder(ontology), "cpu")
        output = ontology.output_path(output or f"{ontology.stem}.{'curves' if curves else 'boxes'}.png")
        progress.step("Drawing")
        report: dict[str, Any] = {"history": trained.history}
        if curves:
            plot_curves(trained, output)
        else:
            scene = plot_boxes(ontology, trained, output, progress=progress, **given)
            shapes = [shape._asdict() for shape in (*scene.shapes, *scene.roles)]
            report = {"axes": scene.axes, "spread": scene.spread, "shapes": shapes}
    return print_json({"output": str(output), **report}) if as_json else say(f"Wrote {output}")
