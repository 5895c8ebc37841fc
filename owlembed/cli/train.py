import time
from pathlib import Path
from typing import Annotated

from typer import Option

from owlembed.cli.options import (
    Catalog,
    Debug,
    Device,
    Dim,
    IgnoreImports,
    Json,
    Ranker,
    Seed,
    Source,
    Words,
    open_ontology,
    report_faults,
)
from owlembed.cli.output import print_json, print_table, say, terminal_progress
from owlembed.settings import Recipe, Settings


def train(
    source: Source,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="MODEL", help="The model folder.", show_default="./NAME.owlembed"),
    ] = None,
    dim: Dim = Settings.dim,
    method: Annotated[str, Option(help="The embedding method.")] = Settings.method,
    recipe: Annotated[Recipe, Option(help="How the boxes are trained.")] = Settings.recipe,
    passes: Annotated[
        int, Option(help="The most passes before early stopping ends the first phase.")
    ] = Settings.passes,
    words: Words = True,
    ranker: Ranker = True,
    device: Device = "auto",
    seed: Seed = Settings.seed,
    catalog: Catalog = None,
    ignore_imports: IgnoreImports = False,
    as_json: Json = False,
    debug: Debug = False,
) -> None:
    """Train a model and save it."""
    start = time.perf_counter()
    settings = Settings(
        dim=dim, method=method, recipe=recipe, seed=seed, passes=passes, words=words, ranker=ranker
    )
    with terminal_progress() as progress:
        ontology = open_ontology(source, catalog, ignore_imports, progress)
        report_faults(ontology, progress)
        from owlembed import training
        from owlembed.model import check_destination, default_folder

        output = output or default_folder(ontology)
        check_destination(output)
        model = training.train(ontology, settings, device=device, progress=progress)
        model.save(output)
    validation = [step["validation_mrr"] for step in model.history if "validation_mrr" in step]
    report = {
        "classes": int(ontology.forms.named.sum()),
        "normal_forms": sum(ontology.forms.counts().values()),
        "dim": dim,
        "device": str(model.embedding.device),
        "passes": len(model.history),
        "validation_mrr": round(validation[-1], 3) if validation else None,
        "ranker": model.ranker is not None,
        "seconds": round(time.perf_counter() - start, 1),
    }
    if as_json:
        return print_json({"model": str(output), **report})
    names = {"validation_mrr": "validation MRR, boxes alone", "normal_forms": "normal forms"}
    values = {
        key: ("yes" if value else "no") if isinstance(value, bool) else value for key, value in report.items()
    }
    print_table(
        ["trained", ">"], [(names.get(key, key), value) for key, value in values.items() if value is not None]
    )
    return say(f"Saved the model in {output}")
