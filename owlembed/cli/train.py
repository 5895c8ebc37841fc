import time
from pathlib import Path
from typing import Annotated

from typer import Option

from owlembed.cli.options import (
    Debug,
    Device,
    Json,
    Source,
    open_ontology,
    with_read_options,
)
from owlembed.cli.output import print_json, print_table, say, terminal_progress
from owlembed.cli.settings import Given, with_training_options
from owlembed.embedding.settings import Recipe, Settings
from owlembed.ontology.options import ReadOptions

_NAMES = {
    "validation_mrr": "validation MRR, boxes alone",
    "normal_forms": "normal forms",
    "passes": "passes in all",
    "satisfied": "inclusions that the boxes satisfy",
}


@with_training_options
@with_read_options
def train(
    source: Source,
    reading: ReadOptions,
    given: Given,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="MODEL", help="The model folder.", show_default="./NAME.owlembed"),
    ] = None,
    valid: Annotated[
        Path | None, Option(metavar="FILE", help="Axioms by which a published recipe picks its best step.")
    ] = None,
    device: Device = "auto",
    as_json: Json = False,
    debug: Debug = False,
) -> None:
    """Train a model and save it. An interrupted run resumes."""
    start = time.perf_counter()
    settings = Settings.chosen(given.settings)
    ranking = settings.recipe == Recipe.RANKING
    with terminal_progress() as progress:
        ontology = open_ontology(source, reading, progress)
        from owlembed.ontology.axiom_list import read_axioms
        from owlembed.ontology.notes import note_faults

        if valid and ranking:
            progress.note("--valid is for published recipes; the ranking recipe validates on gaps of its own")
        held_out = read_axioms(valid, ontology) if valid else []
        note_faults(ontology, progress)
        from owlembed.model.model import default_folder
        from owlembed.model.nested import satisfied_share
        from owlembed.model.train import train

        output = output or default_folder(ontology)
        model = train(ontology, settings, valid=held_out, folder=output, device=device, progress=progress)
        from owlembed.ontology.snapshot import store_snapshot

        if store_snapshot(ontology):
            progress.step("Preparing for queries")
            model.scorer(ontology)
        share = satisfied_share(model.embedding, ontology) if as_json or not ranking else None
    validation = [step["validation_mrr"] for step in model.history if "validation_mrr" in step]
    report = {
        "method": settings.method,
        "recipe": settings.recipe.value,
        "models": settings.models,
        "classes": int(ontology.forms.named.sum()),
        "normal_forms": sum(ontology.forms.counts().values()),
        "dim": settings.dim,
        "device": str(model.embedding.device),
        "passes": len(model.history) if ranking else None,
        "steps": None if ranking else settings.steps,
        "validation_mrr": round(validation[-1] if ranking else max(validation), 3) if validation else None,
        "satisfied": None if share is None else round(share, 4),
        "ranker": model.ranker is not None,
        "seconds": round(time.perf_counter() - start, 1),
    }
    if as_json:
        return print_json({"model": str(output), **report})
    shown = report | {
        "ranker": "yes" if model.ranker else "no",
        "satisfied": None if share is None else f"{share:.1%}",
    }
    print_table(
        ["trained", ">"], [(_NAMES.get(key, key), value) for key, value in shown.items() if value is not None]
    )
    return say(f"Saved the model in {output}")
