"""The training that the papers share: each step draws a batch of every normal form, and some negatives."""

from collections.abc import Iterator
from math import ceil

import numpy as np
import torch
from torch import Tensor

from owlembed.embedding.boxes import Box
from owlembed.embedding.method import Geometric
from owlembed.embedding.settings import Membership
from owlembed.embedding.similarity import logits
from owlembed.embedding.trainer import COLUMNS, Trainer, entity_rows
from owlembed.logic.normal import Ints
from owlembed.ontology.ontology import Ontology

_SETTLING = 0.2  # over this last share of the steps the rate falls to zero, or no loss could reach zero


class PublishedRun(Trainer):
    def __init__(self, method: Geometric, ontology: Ontology, device: torch.device) -> None:
        super().__init__(method, ontology.forms, device)
        forms = self.forms
        rows = self.axioms(ontology)
        self.memberships = self.tensor(np.zeros((0, 2), np.int64))
        """(individual, class) for the assertions that the similarity loss trains on."""
        if self.settings.membership == Membership.SIMILARITY:
            subs, sups = rows["nf1"].T
            asserted = forms.nominal[subs] & ~forms.nominal[sups]
            self.memberships, rows["nf1"] = self.tensor(rows["nf1"][asserted]), rows["nf1"][~asserted]
            individuals, classes = self.memberships.T
            self.classes = self.tensor(np.flatnonzero(~forms.nominal))
            self.individuals = individuals.unique()
            self.keys = (individuals * len(forms.concepts) + classes).sort().values
        self.rows = {
            form: self.tensor(array) for form, array in rows.items() if len(array) and method.loss(form)
        }
        self.done = torch.zeros((), device=device)
        self._advance = self.minimiser(self._loss)

    def axioms(self, ontology: Ontology) -> dict[str, Ints]:
        return entity_rows(self.forms.rows, len(self.forms.concepts))

    def advance(self, steps: int) -> float:
        return self._advance(steps) / steps

    def _tensors(self) -> dict[str, Tensor]:
        return super()._tensors() | {"done": self.done}

    def _sample(self, rows: Tensor, count: int) -> Tensor:
        return rows if len(rows) <= count else rows[self.draw(len(rows), count)]

    def more_columns(self) -> list[Tensor]:
        """The entities that `more_cost` reads."""
        return []

    def more_cost(self, boxes: Iterator[Box]) -> Tensor | float:
        return 0.0

    def _loss(self) -> Tensor:
        settings, method, concepts = self.settings, self.method, len(self.forms.concepts)
        self.rate.copy_(settings.rate * ((1 - self.done / settings.steps) / _SETTLING).clamp(max=1))
        self.done += 1
        batch = {form: self._sample(rows, settings.batch) for form, rows in self.rows.items()}
        relations = [form for form in batch if form.startswith("nf3") and settings.negatives]
        for form in relations:  # in random order, and even in number
            rows = self.rows[form]
            batch[form] = rows[self.draw(len(rows), 2 * min(len(rows), ceil(settings.batch / 2)))]
        counts = [settings.negatives * len(batch[form]) for form in relations]
        random_concepts = self.draw(concepts, sum(counts) or min(concepts, settings.batch))
        members = self._draw_members() if len(self.memberships) else []
        columns = [column for rows in batch.values() for column in rows.T]
        looked_up = iter(self.boxes([random_concepts, *columns, *members, *self.more_columns()]))
        sample = next(looked_up)
        boxes = {form: [next(looked_up) for _ in rows.T] for form, rows in batch.items()}

        total = method.decay(sample)
        if settings.least_offset or not batch:
            total = total + (settings.least_offset - method.region(sample).offset).relu().mean()
        for form, parts in boxes.items():
            total = total + self._cost(form, parts)
        for form, negatives in zip(relations, sample.split(counts) if relations else (), strict=True):
            total = total + self._negatives(negatives, *boxes[form]) / len(relations)
        if members:
            individuals, classes = members
            total = total + self._similarity(individuals, classes, next(looked_up), next(looked_up))
        return total + self.more_cost(looked_up)  # type: ignore[return-value]

    def _cost(self, form: str, parts: list[Box]) -> Tensor:
        """The mean cost of a batch of one form, from the boxes of its columns."""
        concepts = [box for box, kind in zip(parts, COLUMNS[form], strict=True) if kind == "c"]
        roles = [box for box, kind in zip(parts, COLUMNS[form], strict=True) if kind == "r"]
        return self.method.cost(getattr(self.method, form)(*parts), concepts, roles).mean()

    def _negatives(self, others: Box, *relation: Box) -> Tensor:
        """A ⊑ ∃r.B with A replaced in the first half of the batch, and B in the second."""
        half = len(relation[0].centre) // 2
        subs, roles, fillers = (box.split([half, half]) for box in relation)
        shape = 2, self.settings.negatives, half
        heads, tails = map(Box, others.centre.unflatten(0, shape), others.offset.unflatten(0, shape))
        negative = self.method.negative
        return (negative(heads, roles[0], fillers[0]) + negative(subs[1], roles[1], tails)).mean() / 2

    def _draw_members(self) -> list[Tensor]:
        """Individuals, and all classes; or, of very many classes, a sample and some asserted ones."""
        settings = self.settings
        if len(self.classes) <= settings.rivals:
            return [self._sample(self.individuals, settings.batch), self.classes]
        individuals, asserted = self._sample(self.memberships, settings.batch).T
        return [individuals, torch.cat([asserted, self._sample(self.classes, settings.rivals)])]

    def _similarity(self, individuals: Tensor, classes: Tensor, points: Box, regions: Box) -> Tensor:
        """Cross-entropy of x · c + mean(o), against whether the individual is asserted to be in the class."""
        keys = individuals[:, None] * len(self.forms.concepts) + classes
        asserted = self.keys[torch.searchsorted(self.keys, keys).clamp(max=len(self.keys) - 1)] == keys
        return torch.nn.functional.binary_cross_entropy_with_logits(
            logits(self.method, points, regions), asserted.float()
        )
