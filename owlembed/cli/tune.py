from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from owlembed.cli.options import (
    Debug,
    Device,
    Holdout,
    Json,
    Source,
    open_ontology,
    with_read_options,
)
from owlembed.cli.output import print_json, print_table, say, terminal_progress
from owlembed.cli.settings import Given, read_settings, with_training_options
from owlembed.embedding.settings import Settings
from owlembed.ontology.options import ReadOptions
from owlembed.support.errors import UsageError

_SHOWN = 10


@with_training_options
@with_read_options
def tune(
    source: Source,
    reading: ReadOptions,
    given: Given,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="The best settings, for `train --settings`.",
            show_default="./NAME.settings.json",
        ),
    ] = None,
    valid: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="Validation axioms, which ONT does not state. Without them, a tenth is held out.",
        ),
    ] = None,
    holdout: Holdout = None,
    space: Annotated[
        str, Option(metavar="NAME", help="What to search: default, paper (the paper's grid) or a .json file.")
    ] = "default",
    trials: Annotated[
        int | None,
        Option(
            min=1, metavar="N", help="Stop when the study has this many.", show_default="20, or a whole grid"
        ),
    ] = None,
    storage: Annotated[
        str | None,
        Option(
            metavar="URL", help="The database that workers share.", show_default="sqlite:///NAME.tuning.db"
        ),
    ] = None,
    device: Device = "auto",
    as_json: Json = False,
    debug: Debug = False,
) -> None:
    """Search for the best settings on validation data. A setting that is given stays fixed."""
    if valid and holdout is not None:
        raise UsageError("give at most one of --valid FILE and --holdout SHARE")
    fixed = dict(given.settings)
    Settings.chosen(fixed)
    space_file = Path(space) if space.endswith(".json") else None
    searched = read_settings(space_file) if space_file else space
    with terminal_progress() as progress:
        ontology = open_ontology(source, reading, progress)
        from owlembed.experiments.tuning import tune
        from owlembed.ontology.axiom_list import read_axioms

        output = output or Path(f"{ontology.stem}.settings.json")
        ontology.output_path(output, inputs=[valid, space_file, given.file])
        if valid:
            fixed["valid"] = read_axioms(valid, ontology)
        if holdout is not None:
            fixed["holdout"] = holdout
        found = tune(
            ontology,
            space=searched,
            trials=trials,
            storage=storage,
            output=output,
            device=device,
            progress=progress,
            **fixed,
        )
    if as_json:
        return print_json({"output": str(output), **asdict(found)})
    print_table(
        [">trial", ">MRR", *(">" + name for name in found.space)],
        [
            (trial["number"], _cell(trial["mrr"]), *(_cell(trial["settings"][name]) for name in found.space))
            for trial in found.trials[:_SHOWN]
        ],
    )
    return say(
        f"Wrote the best of {len(found.trials):,} trials to {output}; pass it to `train` as --settings"
    )


def _cell(value: Any) -> str:
    if value is None:
        return "failed"
    return f"{value:.3g}" if isinstance(value, float) else str(value)
