"""The ranking recipe.

Gaps are made in a copy of the ontology, and boxes are trained on that copy for as long as they get
better at filling the gaps. The ranker then learns which candidates were the real gaps. Last, the
boxes go on training on the whole ontology.
"""

from collections.abc import Callable
from math import ceil

import numpy as np
import torch

from owlembed.embedding.nested import stated
from owlembed.embedding.ranks import validation_ranks
from owlembed.embedding.settings import Settings
from owlembed.embedding.softmax import Passes
from owlembed.embedding.trainer import Trainer
from owlembed.embedding.transbox import RankingTransBox
from owlembed.logic.normal import Ints
from owlembed.model.checkpoint import Checkpoint, State
from owlembed.model.model import Model, prefixed, unprefixed
from owlembed.ontology.ontology import Ontology
from owlembed.ranking.damage import Damage, damage
from owlembed.ranking.examples import Examples
from owlembed.ranking.ranker import Ranker
from owlembed.ranking.tables import OntologyTables
from owlembed.support.progress import Progress

_VALIDATION_AXIOMS, _FEWEST_VALIDATION_AXIOMS = 600, 30
_PATIENCE, _LEAST_GAIN, _FINAL_PASSES = 2, 0.01, 3
# A small ontology is damaged several times over, to give the ranker enough gaps to learn from.
_WANTED_GAPS, _MOST_ROUNDS = 3000, 5
History = list[dict[str, float]]


def _stalled(history: History) -> bool:
    """Whether the mean log rank of the removed axioms no longer falls."""
    best, waited = np.inf, 0
    for cost in (entry["log_rank"] for entry in history if "log_rank" in entry):
        best, waited = (cost, 0) if cost < best - _LEAST_GAIN else (best, waited + 1)
    return waited >= _PATIENCE


def _fit_boxes(trainer: Trainer, gaps: Damage, history: History, after_pass: Callable[[], None]) -> None:
    one_pass = Passes(trainer, gaps.ontology.forms.rows)
    while len(history) < trainer.settings.passes and not _stalled(history):
        entry = {"loss": one_pass()}
        if gaps.count >= _FEWEST_VALIDATION_AXIOMS:
            ranks = validation_ranks(trainer.embedding(), gaps.removed, trainer.forms, _VALIDATION_AXIOMS)
            entry |= {"validation_mrr": float(np.mean(1 / ranks)), "log_rank": float(np.log(ranks).mean())}
        history.append(entry)
        after_pass()


def train_both_stages(
    ontology: Ontology,
    tables: OntologyTables,
    settings: Settings,
    device: torch.device,
    checkpoint: Checkpoint,
    progress: Progress,
) -> Model:
    forms, rng = ontology.forms, np.random.default_rng(settings.seed)
    examples, gaps = Examples(tables.structure, rng), damage(ontology, tables.structure, rng)
    rounds = min(ceil(_WANTED_GAPS / gaps.count), _MOST_ROUNDS) if settings.ranker and gaps.count > 1 else 1
    saved, notes = checkpoint.load() or ({}, {"history": [], "ranker": None, "boxes_passes": None})
    ranker = notes["ranker"] and Ranker(
        **notes["ranker"], weights={k: t.to(device) for k, t in unprefixed("ranker.", saved).items()}
    )

    def state() -> State:
        return trainer.state() | prefixed("ranker.", ranker.weights if ranker else {}), notes

    for number in range(1, rounds + 1):
        # Only the last round is checkpointed. There are others only where all are short.
        last = number == rounds
        gaps = gaps if number == 1 else damage(ontology, tables.structure, rng)
        trainer = Trainer(RankingTransBox(settings), forms, device, tables.lexicon.labels)
        history: History = notes["history"] if last else []
        if last and saved:
            trainer.restore(saved)
        if last and notes["boxes_passes"]:
            break
        task = "Training boxes" + f" ({number}/{rounds})" * (rounds > 1)

        def after_pass(task: str = task, history: History = history, last: bool = last) -> None:
            progress.step(task, len(history), settings.passes)
            if last:
                checkpoint.offer(state)

        progress.step(task, len(history), settings.passes)
        _fit_boxes(trainer, gaps, history, after_pass)
        if settings.ranker:
            progress.step("Describing the gaps")
            examples.collect(gaps, OntologyTables(gaps.ontology, tables.lexicon), trainer.embedding())
    if not notes["boxes_passes"]:
        progress.step("Training the ranker")
        ranker = examples.fit(trainer.generator)
        notes |= {"ranker": ranker and ranker.entry(), "boxes_passes": len(history)}
    if settings.ranker and not ranker:
        progress.note("the ontology is too small to train a ranker; the boxes alone will rank")
    del examples
    # The removed axioms count twice, to catch up with the others.
    twice = {form: np.concatenate([forms.rows[form], rows]) for form, rows in gaps.removed.items()}
    one_pass = Passes(trainer, forms.rows | twice | strengthened_rows(ontology, settings))
    for done in range(len(history) - notes["boxes_passes"], _FINAL_PASSES):
        checkpoint.offer(state)
        progress.step("Training on all axioms", done, _FINAL_PASSES)
        history.append({"loss": one_pass()})
    return Model(settings, ontology.fingerprint, trainer.embedding(), ranker, history, forms, tables=tables)


def strengthened_rows(ontology: Ontology, settings: Settings) -> dict[str, Ints]:
    """The A ⊑ ∃all r.B that an enhanced ontology marks. They add a geometric penalty to the ranking loss."""
    if not (ontology.strengthened and settings.enhance):
        return {}
    return {"nf3_all": stated(ontology, enhance=True).rows["nf3_all"]}
