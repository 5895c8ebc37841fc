"""The published recipes: a fixed number of steps, keeping the parameters that validate best."""

from collections.abc import Mapping
from math import ceil

import numpy as np
import torch

from owlembed.embedding.ranks import validation_ranks
from owlembed.embedding.registry import load_method
from owlembed.embedding.settings import Settings
from owlembed.logic.normal import Ints
from owlembed.model.checkpoint import Checkpoint
from owlembed.model.model import Model, prefixed, unprefixed
from owlembed.ontology.ontology import Ontology
from owlembed.support.errors import ModelError
from owlembed.support.progress import Progress

_REPORT_STEPS, _VALIDATIONS, _VALIDATION_AXIOMS = 100, 10, 1000


def train_in_steps(
    ontology: Ontology,
    valid: Mapping[str, Ints],
    settings: Settings,
    device: torch.device,
    checkpoint: Checkpoint,
    progress: Progress,
) -> Model:
    """With no `valid` axioms the last parameters are kept."""
    method = load_method(settings.method).of(settings)
    run = method.run(ontology, device)
    saved, notes = checkpoint.load() or ({}, {"history": []})
    history: list[dict[str, float]] = notes["history"]
    best = unprefixed("best.", saved)
    if saved:
        run.restore(unprefixed("run.", saved))
    stops = [*range(_REPORT_STEPS, settings.steps, _REPORT_STEPS), settings.steps]
    for number in range(len(history), len(stops)):
        done = stops[number - 1] if number else 0
        progress.step("Training", done, settings.steps)
        entry = {"step": stops[number], "loss": run.advance(stops[number] - done)}
        if not np.isfinite(entry["loss"]):
            raise ModelError(
                f"training diverged by step {stops[number]:,}; lower the rate, now {settings.rate}"
            )
        if any(map(len, valid.values())) and (len(stops) - 1 - number) % ceil(len(stops) / _VALIDATIONS) == 0:
            ranks = validation_ranks(run.embedding(), valid, ontology.forms, _VALIDATION_AXIOMS)
            entry["validation_mrr"] = float(np.mean(1 / ranks))
            if all(entry["validation_mrr"] > earlier.get("validation_mrr", 0) for earlier in history):
                best = {name: tensor.clone() for name, tensor in run.state().items()}
        history.append(entry)
        checkpoint.offer(lambda best=best: (prefixed("run.", run.state()) | prefixed("best.", best), notes))  # type: ignore[misc]
    if best:
        run.restore(best)
    return Model(settings, method.fingerprint(ontology), run.embedding(), None, history, ontology.forms)
