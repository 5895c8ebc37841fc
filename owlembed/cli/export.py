from pathlib import Path
from typing import Annotated

from typer import Option

from owlembed.cli.options import (
    Debug,
    Json,
    ModelFolder,
    Source,
    open_ontology,
    with_read_options,
)
from owlembed.cli.output import print_json, print_table, say, terminal_progress
from owlembed.ontology.options import ReadOptions


@with_read_options
def export(
    source: Source,
    reading: ReadOptions,
    output: Annotated[
        Path | None,
        Option(
            "--output", "-o", metavar="FILE", help="A .tsv or .npz file.", show_default="./NAME.vectors.tsv"
        ),
    ] = None,
    model: ModelFolder = None,
    as_json: Json = False,
    debug: Debug = False,
) -> None:
    """Write a model's centres and offsets, with IRIs and labels, for other tools."""
    with terminal_progress() as progress:
        ontology = open_ontology(source, reading, progress, notes=False)
        from owlembed import vectors
        from owlembed.model.model import default_folder, load_model

        trained = load_model(model or default_folder(ontology), "cpu")
        output = output or Path(f"{ontology.stem}.vectors.tsv")
        progress.step(f"Writing {output.name}")
        found = vectors.export(ontology, trained, output)
    counts = {kind: int((found.kind == kind).sum()) for kind in vectors.TERM_KINDS}
    if as_json:
        shape = {name: getattr(trained.settings, name) for name in ("method", "dim", "models")}
        return print_json({"output": str(output), **shape, "terms": counts})
    print_table(["kind", ">terms"], counts.items())
    return say(f"Wrote {output}")
