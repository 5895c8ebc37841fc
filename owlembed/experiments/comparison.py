"""Several methods over several seeds on one split, beside the frequency baseline."""

import time
from collections.abc import Iterable, Mapping
from dataclasses import replace
from statistics import mean, stdev
from typing import Any

import numpy as np
import torch
from torch import Tensor

from owlembed.embedding.ranks import ANSWER
from owlembed.embedding.settings import Settings
from owlembed.experiments.heldout import Questions
from owlembed.logic.normal import CLASS_FORMS, Ints, NormalForms
from owlembed.logic.terms import Compound
from owlembed.model.train import train
from owlembed.ontology.ontology import Ontology
from owlembed.support.errors import UsageError
from owlembed.support.process import free_last_run
from owlembed.support.progress import SILENT, Prefixed, Progress

BASELINE = "frequency"


class Frequency:
    """Ranks each class by how often it answers that kind of question in training, whatever is asked."""

    size, device = 1, torch.device("cpu")

    def __init__(self, forms: NormalForms) -> None:
        self.forms = forms

    def answer_scores(self, form: str, rows: Ints) -> Tensor:
        known = self.forms.rows[form]
        # Subsumptions and memberships are counted apart, in a row each.
        counts = np.zeros((2, len(self.forms.concepts)), np.float32)
        np.add.at(counts, (self._is_membership(form, known), known[:, ANSWER[form]]), 1)
        return torch.from_numpy(counts[self._is_membership(form, rows)])

    def _is_membership(self, form: str, rows: Ints) -> Ints:
        """1 for each {a} ⊑ B, and else 0."""
        if form != "nf1":
            return np.zeros(len(rows), np.int64)
        subs, _ = rows.T
        return self.forms.nominal[subs].astype(np.int64)


def _spread(values: list[float]) -> dict[str, float]:
    return {"mean": mean(values), "sd": stdev(values) if len(values) > 1 else 0.0}


def summary(runs: list[dict[str, Any]]) -> dict[str, Any]:
    """The mean and standard deviation of each filtered measure, over reports of `evaluate`."""
    return {
        task: {"n": first["n"]}
        | {key: _spread([run["tasks"][task]["filtered"][key] for run in runs]) for key in first["filtered"]}
        for task, first in runs[0]["tasks"].items()
    }


def compare(
    ontology: Ontology,
    methods: Mapping[str, Settings],
    test: Iterable[Compound],
    valid: Iterable[Compound] = (),
    *,
    seeds: int = 3,
    device: str = "auto",
    progress: Progress = SILENT,
) -> dict[str, Any]:
    """Train each of `methods`, which maps a row's name to its settings, with `seeds` seeds from its own."""
    if seeds < 1:
        raise UsageError("seeds must be at least 1")
    held_out = list(valid)
    questions = Questions(ontology.forms, test, held_out, progress)
    rows = {
        BASELINE: {
            "tasks": summary([questions.report(Frequency(ontology.forms), CLASS_FORMS)]),
            "seconds": _spread([0.0]),
        }
    }
    for name, settings in methods.items():
        runs, seconds = [], []
        for number in range(seeds):
            shown, start = Prefixed(progress, f"{name}, seed {number + 1} of {seeds}: "), time.perf_counter()
            own = replace(settings, seed=settings.seed + number * settings.models)
            model = train(ontology, own, valid=held_out, device=device, survey=False, progress=shown)
            seconds.append(time.perf_counter() - start)
            runs.append(questions.measure(ontology, model, progress=SILENT if number else shown))
            free_last_run()
        rows[name] = {"tasks": summary(runs), "seconds": _spread(seconds)}
    return {"methods": rows, "seeds": seeds, "left_out": questions.left_out}
