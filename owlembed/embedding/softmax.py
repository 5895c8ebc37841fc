"""The ranking recipe's loss: a sampled softmax on both sides of every axiom."""

from collections.abc import Mapping
from math import ceil

import torch
from torch import Tensor

from owlembed.embedding.boxes import Box, concatenate
from owlembed.embedding.trainer import Trainer, entity_rows
from owlembed.logic.normal import CLASS_FORMS, Ints

_MIN_STEPS = 12  # a pass over a small ontology is cut into at least this many batches
_VIOLATION_WEIGHT = 0.1
_SUBJECT_WEIGHT = 0.3  # of ranking left sides, against ranking right sides


def _softmax_loss(queries: Tensor, true: Tensor, rivals: Tensor, excluded: Tensor) -> Tensor:
    """Cross-entropy of each row's `true` score against its scores with the rivals not excluded."""
    logits = (queries @ rivals.T).masked_fill_(excluded, -1e9)
    logits = torch.cat([true[:, None], logits], dim=1)
    return torch.nn.functional.cross_entropy(
        logits, torch.zeros_like(true, dtype=torch.int64), reduction="none"
    )


class Passes:
    """Each call is one pass over the axioms in random order, and gives the mean loss."""

    def __init__(self, trainer: Trainer, rows: Mapping[str, Ints]) -> None:
        self.trainer, self.method = trainer, trainer.method
        self.rows = {
            form: trainer.tensor(array)
            for form, array in entity_rows(rows, len(trainer.forms.concepts)).items()
            if form in CLASS_FORMS or (len(array) and not form.startswith("empty"))
        }
        self.total = max(1, sum(map(len, self.rows.values())))
        self.steps = max(ceil(self.total / trainer.settings.batch), min(_MIN_STEPS, self.total))
        # All batches have one shape. A place past the end of a form's axioms is padding, and weighs nothing.
        self.order = {
            form: array.new_zeros(self.steps, ceil(len(array) / self.steps))
            for form, array in self.rows.items()
        }
        self.step = torch.zeros(1, dtype=torch.int64, device=trainer.device)
        self.advance = trainer.minimiser(self._loss)

    def __call__(self) -> float:
        for order in self.order.values():
            shuffled = torch.randperm(order.numel(), generator=self.trainer.generator, device=order.device)
            order.copy_(shuffled.view_as(order))
        self.step.zero_()
        return self.advance(self.steps) / self.total

    def _loss(self) -> Tensor:
        trainer, batch, weights = self.trainer, {}, {}
        for form, rows in self.rows.items():
            places = self.order[form].index_select(0, self.step)[0]
            batch[form], weights[form] = rows[places % max(len(rows), 1)], (places < len(rows)).float()
        self.step += 1
        concepts, relations = len(trainer.forms.concepts), self.rows["nf3"]
        rivals = trainer.draw(concepts, min(trainer.settings.rivals, concepts))
        rival_roles = (
            relations[trainer.draw(len(relations), len(rivals) // 2), 1] if len(relations) else rivals[:0]
        )
        boxes = iter(
            trainer.boxes([rivals, rival_roles, *(column for rows in batch.values() for column in rows.T)])
        )
        rival_boxes, rival_role_boxes = next(boxes), next(boxes)
        parts = {form: [next(boxes) for _ in rows.T] for form, rows in batch.items()}
        weight = torch.cat([weights[form] for form in ("nf2", "nf4", "nf1", "nf3")])
        loss = weight @ self._ranking_losses(batch, parts, rivals, rival_boxes, rival_roles, rival_role_boxes)
        for form in batch:
            if form not in CLASS_FORMS and (violation := self.method.loss(form)):
                loss = loss + _VIOLATION_WEIGHT * weights[form] @ violation(*parts[form])
        return loss

    def _ranking_losses(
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
        true = method.paired(left, right)

        def among_rivals(*ids: Tensor) -> Tensor:
            return torch.cat(ids)[:, None] == rivals

        itself = among_rivals(ids2[:, 2], ids4[:, 2], ids1[:, 1]) | among_rivals(
            ids2[:, 0], ids4[:, 2], ids1[:, 0]
        )
        classes = _softmax_loss(left[:named_right], true[:named_right], rival_right, itself)
        itself = (ids3[:, 2:] == rivals[:half]) & (ids3[:, 1:2] == rival_roles)
        relations = _softmax_loss(left[named_right:], true[named_right:], relation_right, itself)
        itself = among_rivals(ids1[:, 0], ids3[:, 0]) | among_rivals(ids1[:, 1], ids3[:, 0])
        subjects = _softmax_loss(right[complex_left:], true[complex_left:], rival_left, itself)
        return torch.cat([classes, relations]) + _SUBJECT_WEIGHT * torch.nn.functional.pad(
            subjects, (complex_left, 0)
        )
