"""Trains both stages.

Gaps are made in a copy of the ontology, and boxes are trained on that copy for as long as they get
better at filling the gaps. The ranker then learns which candidates were the real gaps. Last, the
boxes go on training on the whole ontology.
"""

from dataclasses import replace
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np

from owlembed.embedding.embedding import choose_device
from owlembed.embedding.trainer import Trainer
from owlembed.errors import ModelError
from owlembed.evaluation.ranks import answer_ranks
from owlembed.logic.normal import CLASS_FORMS
from owlembed.model import Model, check_destination, default_folder, load_model
from owlembed.ontology import Ontology, StrPath
from owlembed.ranking.context import Context
from owlembed.ranking.damage import Damage, damage
from owlembed.ranking.examples import Examples
from owlembed.runtime import SILENT, Progress, paused_gc
from owlembed.settings import Settings

_VALIDATION_AXIOMS, _FEWEST_VALIDATION_AXIOMS = 600, 30
_PATIENCE, _LEAST_GAIN, _FINAL_PASSES = 2, 0.01, 3
# A small ontology is damaged several times over, to give the ranker enough gaps to learn from.
_WANTED_GAPS, _MOST_ROUNDS = 3000, 5


def _fit_boxes(trainer: Trainer, gaps: Damage, task: str, progress: Progress) -> list[dict[str, float]]:
    """Stops early once the mean log rank of the removed axioms no longer falls."""
    forms, passes = trainer.forms, trainer.settings.passes
    removed = sum(map(len, gaps.removed.values()))
    sample = {
        form: rows[:: removed // _VALIDATION_AXIOMS + 1] for form, rows in gaps.removed.items() if len(rows)
    }
    rows, history, best, waited = trainer.prepare(gaps.ontology.forms.rows), [], np.inf, 0
    for done in range(passes):
        progress.step(task, done, passes)
        history.append({"loss": trainer.run_pass(rows)})
        if removed >= _FEWEST_VALIDATION_AXIOMS:
            embedding = trainer.embedding()
            found = [
                answer_ranks(embedding, f, part, forms.rows[f], forms.named) for f, part in sample.items()
            ]
            ranks = np.concatenate([ranked["filtered"] for ranked in found])
            history[-1]["validation_mrr"] = float(np.mean(1 / ranks))
            cost = np.log(ranks).mean()
            best, waited = (cost, 0) if cost < best - _LEAST_GAIN else (best, waited + 1)
            if waited == _PATIENCE:
                break
    return history


def train(
    ontology: Ontology,
    settings: Settings | None = None,
    *,
    device: str = "auto",
    progress: Progress = SILENT,
    **changes: Any,
) -> Model:
    """Train a model. Keyword arguments such as `dim=100` or `seed=1` change the settings."""
    settings, place = replace(settings or Settings(), **changes), choose_device(device)
    with paused_gc():
        progress.step("Classifying")
        forms = ontology.forms
        if not any(len(forms.rows[form]) for form in CLASS_FORMS) or ontology.eligible.sum() < 2:
            raise ModelError(f"{ontology.path} has no usable axioms to learn from; see `owlembed normalize`")
        context = Context.of(ontology, settings.words)
        rng = np.random.default_rng(settings.seed)
        examples = Examples(context.structure, rng)
        gaps = damage(ontology, context.structure, rng)
        count = sum(map(len, gaps.removed.values()))
        rounds = min(ceil(_WANTED_GAPS / count), _MOST_ROUNDS) if settings.ranker and count > 1 else 1
        for number in range(1, rounds + 1):
            gaps = gaps if number == 1 else damage(ontology, context.structure, rng)
            trainer = Trainer(forms, context.lexicon.labels, settings, place)
            history = _fit_boxes(
                trainer, gaps, "Training boxes" + f" ({number}/{rounds})" * (rounds > 1), progress
            )
            if settings.ranker:
                progress.step("Describing the gaps")
                examples.collect(gaps, Context(gaps.ontology, context.lexicon), trainer.embedding())
        progress.step("Training the ranker")
        ranker = examples.fit(trainer.generator)
        if settings.ranker and not ranker:
            progress.note("the ontology is too small to train a ranker; the boxes alone will rank")
        # The removed axioms count twice, to catch up with the others.
        twice = {form: np.concatenate([forms.rows[form], rows]) for form, rows in gaps.removed.items()}
        rows = trainer.prepare(forms.rows | twice)
        for done in range(_FINAL_PASSES):
            progress.step("Training on all axioms", done, _FINAL_PASSES)
            history.append({"loss": trainer.run_pass(rows)})
    return Model(settings, ontology.fingerprint, trainer.embedding(), ranker, history, context)


def current_model(
    ontology: Ontology, folder: StrPath | None = None, *, device: str = "auto", progress: Progress = SILENT
) -> Model:
    """The model in `folder`, or else in `./NAME.owlembed`; trained and saved first if missing or stale."""
    settings, path = Settings(), Path(folder or default_folder(ontology))
    if folder or path.exists():
        model = load_model(path, device)
        if model.fingerprint == ontology.fingerprint:
            return model
        known, now = set(model.embedding.concepts[2:]), set(ontology.forms.concepts[2:])
        if 2 * len(known & now) < min(len(known), len(now)):
            raise ModelError(
                f"the model in {path} belongs to another ontology; train one with -o, and pass it as --model"
            )
        settings = model.settings
        progress.note(f"{ontology.path} has changed since {path} was trained; training it again")
    else:
        progress.note(f"there is no model yet; training one into {path}")
    check_destination(path)
    model = train(ontology, settings, device=device, progress=progress)
    model.save(path)
    return model
