"""The ranking recipe.

Gaps are made in a copy of the ontology, and boxes are trained on that copy for as long as they get
better at filling the gaps. The ranker then learns which candidates were the real gaps. Last, the
boxes go on training on the whole ontology.
"""

from math import ceil

import numpy as np
import torch

from owlembed.embedding.ranks import validation_ranks
from owlembed.embedding.settings import Settings
from owlembed.embedding.softmax import Passes
from owlembed.embedding.trainer import Trainer
from owlembed.embedding.transbox import RankingTransBox
from owlembed.model.checkpoint import Checkpoint, State
from owlembed.model.folder import Tensors, prefixed, unprefixed
from owlembed.model.model import Model
from owlembed.model.nested import stated
from owlembed.ranking.damage import Damage, damage
from owlembed.ranking.examples import Examples
from owlembed.ranking.inputs import RankerInputs
from owlembed.ranking.ranker import Ranker
from owlembed.ranking.scoring import Scorer
from owlembed.ranking.tables import OntologyTables
from owlembed.support.progress import Progress

_VALIDATION_AXIOMS, _FEWEST_VALIDATION_AXIOMS = 600, 30
_PASSES_BETWEEN_VALIDATIONS, _LEAST_GAIN, _FINAL_PASSES = 2, 0.01, 3
# A small ontology is damaged several times over, to give the ranker enough gaps to learn from.
_WANTED_GAPS, _MOST_ROUNDS = 2000, 3
_FEW_GAPS, _ROUNDS_FOR_FEW = 100, 5


def _rounds(gaps: Damage) -> int:
    if gaps.count < _FEW_GAPS:
        return _ROUNDS_FOR_FEW
    return min(ceil(_WANTED_GAPS / gaps.count), _MOST_ROUNDS)


def _stalled(history: list[dict[str, float]]) -> bool:
    """Whether the mean log rank of the removed axioms no longer falls."""
    log_ranks = [entry["log_rank"] for entry in history if "log_rank" in entry]
    return len(log_ranks) > 1 and log_ranks[-1] > log_ranks[-2] - _LEAST_GAIN


class TwoStages:
    """One run of the recipe. Only its last round of damage is checkpointed: any others are short."""

    trainer: Trainer
    """That of the current round."""

    def __init__(
        self,
        tables: OntologyTables,
        settings: Settings,
        device: torch.device,
        checkpoint: Checkpoint,
        progress: Progress,
    ) -> None:
        self.tables, self.ontology, self.settings = tables, tables.ontology, settings
        self.device, self.checkpoint, self.progress = device, checkpoint, progress
        self.inputs = RankerInputs.current()
        self.history: list[dict[str, float]] = []
        self.ranker: Ranker | None = None
        self.first_stage_passes: int | None = None
        """Set once the ranker is trained."""

    def train(self) -> Model:
        gaps = self._learn_from_gaps()
        if self.settings.ranker and not self.ranker:
            self.progress.note("the ontology is too small to train a ranker; the boxes alone will rank")
        self._finish_boxes(gaps)
        return Model(
            settings=self.settings,
            fingerprint=self.ontology.fingerprint,
            embedding=self.trainer.embedding(),
            ranker=self.ranker,
            history=self.history,
            forms=self.ontology.forms,
            inputs=self.inputs,
            tables=self.tables,
        )

    def _state(self) -> State:
        tensors: Tensors = self.trainer.state()
        if self.ranker:
            tensors |= prefixed("ranker.", self.ranker.weights)
        ranker = self.ranker.as_json() if self.ranker else None
        return tensors, {"history": self.history, "ranker": ranker, "boxes_passes": self.first_stage_passes}

    def _restore(self, state: State) -> None:
        tensors, notes = state
        self.trainer.restore(tensors)
        self.history, self.first_stage_passes = notes["history"], notes["boxes_passes"]
        if notes["ranker"]:
            weights = {
                name: tensor.to(self.device) for name, tensor in unprefixed("ranker.", tensors).items()
            }
            self.ranker = Ranker(**notes["ranker"], weights=weights)

    def _learn_from_gaps(self) -> Damage:
        """Train boxes in each round, then the ranker. Gives the last round's gaps."""
        settings, structure, lexicon = self.settings, self.tables.structure, self.tables.lexicon
        rng = np.random.default_rng(settings.seed)
        examples, gaps = Examples(structure, rng), damage(self.ontology, structure, rng)
        rounds = _rounds(gaps) if settings.ranker and gaps.count > 1 else 1
        saved = self.checkpoint.load()
        for number in range(1, rounds + 1):
            if number > 1:
                gaps = damage(self.ontology, structure, rng)
            self.trainer = Trainer(
                RankingTransBox(settings), self.ontology.forms, self.device, lexicon.labels
            )
            self.history = []
            if number == rounds and saved:
                self._restore(saved)
                if self.first_stage_passes is not None:
                    return gaps
            task = "Training boxes" if rounds == 1 else f"Training boxes ({number}/{rounds})"
            self._fit_boxes(gaps, task, last=number == rounds)
            if settings.ranker:
                self.progress.step("Describing the gaps")
                damaged = OntologyTables(gaps.ontology, lexicon)
                examples.collect(gaps, Scorer(damaged, self.trainer.embedding(), self.inputs))
                del damaged  # the trees need the memory
        self.progress.step("Training the ranker")
        self.ranker = examples.fit(self.trainer.generator)
        self.first_stage_passes = len(self.history)
        return gaps

    def _fit_boxes(self, gaps: Damage, task: str, last: bool) -> None:
        trainer, history, most = self.trainer, self.history, self.settings.passes
        self.progress.step(task, len(history), most)
        one_pass = Passes(trainer, gaps.ontology.forms.rows)
        while len(history) < most and not _stalled(history):
            entry = {"loss": one_pass()}
            done = len(history) + 1
            due = done % _PASSES_BETWEEN_VALIDATIONS == 0 or done == most
            if due and gaps.count >= _FEWEST_VALIDATION_AXIOMS:
                ranks = validation_ranks(trainer.embedding(), gaps.removed, trainer.forms, _VALIDATION_AXIOMS)
                entry["validation_mrr"] = float(np.mean(1 / ranks))
                entry["log_rank"] = float(np.log(ranks).mean())
            history.append(entry)
            self.progress.step(task, len(history), most)
            if last:
                self.checkpoint.offer(self._state)

    def _finish_boxes(self, gaps: Damage) -> None:
        assert self.first_stage_passes is not None
        rows = dict(self.ontology.forms.rows)
        for form, removed in gaps.removed.items():  # they count twice, to catch up with the others
            rows[form] = np.concatenate([rows[form], removed])
        if self.settings.enhance and self.ontology.strengthened:
            # The A ⊑ ∃all r.B that an enhanced ontology marks add a geometric penalty to the ranking loss.
            rows["nf3_all"] = stated(self.ontology, enhance=True).rows["nf3_all"]
        one_pass = Passes(self.trainer, rows)
        for done in range(len(self.history) - self.first_stage_passes, _FINAL_PASSES):
            self.checkpoint.offer(self._state)
            self.progress.step("Training on all axioms", done, _FINAL_PASSES)
            self.history.append({"loss": one_pass()})
