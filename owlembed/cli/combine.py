from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from owlembed.cli.options import Debug, Json
from owlembed.cli.output import print_json, say
from owlembed.cli.settings import AGGREGATE_HELP
from owlembed.embedding.settings import Aggregate
from owlembed.support.outputs import check_output


def combine(
    models: Annotated[
        list[Path],
        Argument(
            metavar="MODEL...", help="Models of one ontology that differ in their seeds.", show_default=False
        ),
    ],
    output: Annotated[
        Path, Option("--output", "-o", metavar="MODEL", help="The ensemble's folder.", show_default=False)
    ],
    aggregate: Annotated[Aggregate, Option(metavar="NAME", help=AGGREGATE_HELP)] = Aggregate.MEAN,
    as_json: Json = False,
    debug: Debug = False,
) -> None:
    """Join models that were trained apart into one ensemble."""
    if len(models) > 1:  # one ensemble may take another aggregator in place, which loses nothing
        check_output(output, inputs=models)
    from owlembed.model import model

    ensemble = model.combine([model.load_model(folder, "cpu") for folder in models], aggregate)
    ensemble.save(output)
    size = ensemble.settings.models
    if as_json:
        return print_json({"model": str(output), "models": size, "aggregate": aggregate.value})
    return say(f"Saved an ensemble of {size}, combined by {aggregate}, in {output}")
