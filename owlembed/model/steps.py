"""The published recipes: a fixed number of steps, keeping the parameters that validate best."""

from collections.abc import Mapping
from math import ceil

import numpy as np
import torch

from owlembed.embedding.method import Geometric, Method
from owlembed.embedding.ranks import validation_ranks
from owlembed.embedding.registry import load_method
from owlembed.embedding.settings import Settings
from owlembed.embedding.trainer import Run, TrainsItself
from owlembed.embedding.transbox import TransBox
from owlembed.logic.normal import Ints
from owlembed.model.checkpoint import Checkpoint, State
from owlembed.model.folder import prefixed, unprefixed
from owlembed.model.model import Model
from owlembed.model.nested import NestedRun
from owlembed.model.published import PublishedRun
from owlembed.ontology.ontology import Ontology
from owlembed.support.errors import ModelError
from owlembed.support.progress import Progress

_REPORT_STEPS, _VALIDATIONS, _VALIDATION_AXIOMS = 100, 10, 1000


def start_run(method: Method, ontology: Ontology, device: torch.device) -> Run:
    if isinstance(method, TrainsItself):
        return method.run(ontology, device)
    if isinstance(method, TransBox):
        return NestedRun(method, ontology, device)
    if isinstance(method, Geometric):
        return PublishedRun(method, ontology, device)
    raise ModelError(f"the method {method.settings.method!r} is not geometric, and has no `run` to train it")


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
    run = start_run(method, ontology, device)
    saved, notes = checkpoint.load() or ({}, {"history": []})
    history: list[dict[str, float]] = notes["history"]
    best = unprefixed("best.", saved)
    if saved:
        run.restore(unprefixed("run.", saved))

    def state() -> State:
        return prefixed("run.", run.state()) | prefixed("best.", best), notes

    # Training stops for a report every hundred steps. Some of the stops, the last among them, validate.
    stops = ceil(settings.steps / _REPORT_STEPS)
    validates, stops_between = any(map(len, valid.values())), ceil(stops / _VALIDATIONS)
    for number in range(len(history), stops):
        done = number * _REPORT_STEPS
        step = min(done + _REPORT_STEPS, settings.steps)
        progress.step("Training", done, settings.steps)
        entry = {"step": step, "loss": run.advance(step - done)}
        if not np.isfinite(entry["loss"]):
            raise ModelError(f"training diverged by step {step:,}; lower the rate, now {settings.rate}")
        if validates and (stops - 1 - number) % stops_between == 0:
            ranks = validation_ranks(run.embedding(), valid, ontology.forms, _VALIDATION_AXIOMS)
            entry["validation_mrr"] = float(np.mean(1 / ranks))
            if all(entry["validation_mrr"] > earlier.get("validation_mrr", 0) for earlier in history):
                best = {name: tensor.clone() for name, tensor in run.state().items()}
        history.append(entry)
        checkpoint.offer(state)
    if best:
        run.restore(best)
    return Model(
        settings=settings,
        fingerprint=method.fingerprint(ontology),
        embedding=run.embedding(),
        ranker=None,
        history=history,
        forms=ontology.forms,
    )
