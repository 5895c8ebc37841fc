"""Stage 1: trains boxes to rank, with a sampled softmax on both sides of every axiom."""

from collections.abc import Mapping, Sequence
from math import ceil

import numpy as np
import torch
from torch import Tensor

from owlembed.embedding.boxes import Box, concatenate
from owlembed.embedding.embedding import Embedding
from owlembed.embedding.method import load_method
from owlembed.embedding.table import Table
from owlembed.embedding.words import Words, incidence, tokens, vocabulary
from owlembed.logic.normal import BOTTOM, CLASS_FORMS, FORMS, TOP, Ints, NormalForms
from owlembed.settings import Settings

_MIN_STEPS = 12  # a pass over a small ontology is cut into at least this many batches
_VIOLATION_WEIGHT = 0.1
_SUBJECT_WEIGHT = 0.3  # of ranking left sides, against ranking right sides
_INITIAL_SPREAD = 0.1
_NARROW = -3.0  # roles start as narrow boxes, so that ∃r.B starts as specific as B


def _softmax_loss(queries: Tensor, true: Tensor, rivals: Tensor, excluded: Tensor) -> Tensor:
    """Cross-entropy of each row's `true` score against its scores with the rivals not excluded."""
    logits = (queries @ rivals.T).masked_fill_(excluded, -1e9)
    logits = torch.cat([true[:, None], logits], dim=1)
    return torch.nn.functional.cross_entropy(
        logits, torch.zeros_like(true, dtype=torch.int64), reduction="sum"
    )


class Trainer:
    def __init__(
        self, forms: NormalForms, words: Sequence[Words], settings: Settings, device: torch.device
    ) -> None:
        self.forms, self.settings, self.device = forms, settings, device
        self.method = load_method(settings.method)
        self.generator = torch.Generator(device).manual_seed(settings.seed)
        bags = [*map(tokens, words), *(set[str]() for _ in forms.roles)]
        self.vocabulary = vocabulary(bags)
        shape = len(bags) + len(self.vocabulary), 2 * settings.dim
        values = torch.randn(shape, generator=self.generator, device=device).mul_(_INITIAL_SPREAD)
        values[len(forms.concepts) : len(bags), settings.dim :] += _NARROW
        self.table = Table(incidence(bags, {token: i for i, token in enumerate(self.vocabulary)}), values)
        self.points = torch.tensor([*forms.nominal.tolist(), *[False] * len(forms.roles)], device=device)

    def embedding(self) -> Embedding:
        """The boxes as they are now."""
        entities = torch.arange(len(self.points), device=self.device)
        values = torch.cat(
            [self.table.gather(self.table.lookup(entities)), self.table.values[len(entities) :]]
        )
        return Embedding(self.method, self.forms.concepts, self.forms.roles, self.vocabulary, values)

    def prepare(self, rows: Mapping[str, Ints]) -> dict[str, Tensor]:
        """Normal forms on the device, with roles numbered after the concepts."""
        prepared = {}
        for form, array in rows.items():
            array = array + np.array([len(self.forms.concepts) * (kind == "r") for kind in FORMS[form]])
            if form in CLASS_FORMS:
                array = array[(array != BOTTOM).all(axis=1)]  # ⊥ has no box
            elif form == "range":
                array = np.column_stack([array, np.full(len(array), TOP)])
            prepared[form] = torch.as_tensor(array, device=self.device)
        return prepared

    def run_pass(self, rows: dict[str, Tensor]) -> float:
        """One pass over the axioms in random order. Returns the mean loss."""
        total = sum(map(len, rows.values()))
        steps = max(ceil(total / self.settings.batch), min(_MIN_STEPS, total))
        batches = {}
        for form, array in rows.items():
            order = torch.randperm(len(array), generator=self.generator, device=self.device)
            batches[form] = array[order].tensor_split(steps)
        loss = torch.zeros((), device=self.device)
        for step in range(steps):
            loss += self._step({form: parts[step] for form, parts in batches.items()})
        return loss.item() / total

    def _draw(self, limit: int, count: int) -> Tensor:
        return torch.randint(limit, (count,), generator=self.generator, device=self.device)

    def _step(self, batch: dict[str, Tensor]) -> Tensor:
        concepts = len(self.forms.concepts)
        rivals = self._draw(concepts, min(self.settings.rivals, concepts))
        relations = batch["nf3"]
        rival_roles = (
            relations[self._draw(len(relations), len(rivals) // 2), 1] if len(relations) else rivals[:0]
        )
        columns = [rivals, rival_roles, *(column for rows in batch.values() for column in rows.T)]
        entities = torch.cat(columns)
        lookup = self.table.lookup(entities, self.settings.dropout, self.generator)
        parameters = self.table.gather(lookup).requires_grad_()
        boxes = iter(self.method.boxes(parameters, self.points[entities]).split([len(c) for c in columns]))
        rival_boxes, rival_role_boxes = next(boxes), next(boxes)
        parts = {form: [next(boxes) for _ in rows.T] for form, rows in batch.items()}
        loss = self._ranking_loss(batch, parts, rivals, rival_boxes, rival_roles, rival_role_boxes)
        for form in batch:
            if form not in CLASS_FORMS and len(batch[form]):
                loss = loss + _VIOLATION_WEIGHT * self.method.violation(form, *parts[form]).sum()
        (gradient,) = torch.autograd.grad(loss, parameters)
        self.table.update(lookup, gradient, self.settings.rate)
        return loss.detach()

    def _ranking_loss(
        self,
        batch: dict[str, Tensor],
        parts: dict[str, list[Box]],
        rivals: Tensor,
        rival_boxes: Box,
        rival_roles: Tensor,
        rival_role_boxes: Box,
    ) -> Tensor:
        method = self.method
        nf1, nf2, nf3, nf4 = (parts[form] for form in CLASS_FORMS)
        ids1, ids2, ids3, ids4 = (batch[form] for form in CLASS_FORMS)
        # Rows run nf2, nf4, nf1, nf3: all but nf3 have a class on the right, the last two on the left.
        half = len(rival_roles)
        rival_relations = method.some(rival_role_boxes, rival_boxes.take(slice(half)))
        lefts = [method.both(nf2[0], nf2[1]), method.some(nf4[0], nf4[1]), nf1[0], nf3[0], rival_boxes]
        rights = [nf2[2], nf4[2], nf1[1], method.some(nf3[1], nf3[2]), rival_boxes, rival_relations]
        complex_left, size = len(ids2) + len(ids4), sum(len(batch[form]) for form in CLASS_FORMS)
        named_right = size - len(ids3)
        left, rival_left = method.left(concatenate(lefts)).split([size, len(rivals)])
        right, rival_right, relation_right = method.right(concatenate(rights)).split(
            [size, len(rivals), half]
        )
        true = torch.linalg.vecdot(left, right)

        def among_rivals(*ids: Tensor) -> Tensor:
            return torch.cat(ids)[:, None] == rivals

        itself = among_rivals(ids2[:, 2], ids4[:, 2], ids1[:, 1]) | among_rivals(
            ids2[:, 0], ids4[:, 2], ids1[:, 0]
        )
        loss = _softmax_loss(left[:named_right], true[:named_right], rival_right, itself)
        itself = among_rivals(ids1[:, 0], ids3[:, 0]) | among_rivals(ids1[:, 1], ids3[:, 0])
        loss = loss + _SUBJECT_WEIGHT * _softmax_loss(
            right[complex_left:], true[complex_left:], rival_left, itself
        )
        itself = (ids3[:, 2:] == rivals[:half]) & (ids3[:, 1:2] == rival_roles)
        return loss + _softmax_loss(left[named_right:], true[named_right:], relation_right, itself)
