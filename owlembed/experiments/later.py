"""The curator's task: does an old release foresee what a later release adds?"""

from typing import Any

from owlembed.experiments.gaps import evaluate_gaps
from owlembed.experiments.new_terms import evaluate_new_terms
from owlembed.model.model import Model
from owlembed.ontology.ontology import Ontology
from owlembed.placement.placer import Placer
from owlembed.support.process import paused_gc
from owlembed.support.progress import SILENT, Progress


def evaluate_later(
    ontology: Ontology,
    model: Model,
    release: Ontology,
    *,
    ranker: bool = True,
    text: bool | str = True,
    device: str = "auto",
    progress: Progress = SILENT,
) -> dict[str, Any]:
    """Measure `model`, trained on `ontology`, against a later `release`, on the classes live in both.

    The release's new terms are placed by a `Placer` with `text` and `device`, which needs no model.
    """
    with paused_gc():
        gaps = evaluate_gaps(
            ontology, model, release, ranker=ranker, text=bool(text), device=device, progress=progress
        )
        progress.step("Placing the new terms")
        placer = Placer(ontology, text, device=device, progress=progress)
        return {"later": gaps, **evaluate_new_terms(placer, release)}
