"""The ranking recipe's loss: a sampled softmax on both sides of every axiom."""

from collections.abc import Callable, Mapping
from math import ceil
from typing import Any, NamedTuple

import torch
from torch import Tensor

from owlembed.embedding.boxes import Box, concatenate
from owlembed.embedding.devices import quick_products
from owlembed.embedding.trainer import Trainer, entity_rows
from owlembed.logic.normal import CLASS_FORMS, Ints

_MIN_STEPS = 12  # a pass over a small ontology is cut into at least this many batches
_NEGLIGIBLE = -40.0  # a smaller logit would give subnormal numbers, which a CPU multiplies slowly
_VIOLATION_WEIGHT = 0.1
_SUBJECT_WEIGHT = 0.3  # of ranking left sides, against ranking right sides


class Contest(NamedTuple):
    """Some axioms keep one side, and their other side competes with some rivals."""

    kept: int
    """0 for the left side, 1 for the right."""
    rows: slice
    rivals: slice
    places: Tensor
    excluded: Tensor
    """Each row's rivals at `places` do not count where this is set."""


class _Softmax(torch.autograd.Function):
    """The cross-entropy of each row of each contest. A score is the dot product of a left and a right side.

    Each (rows, rivals) matrix is made once and worked on in place, and slopes go straight to their rows.
    """

    @staticmethod
    def forward(ctx: Any, lefts: Tensor, rights: Tensor, size: int, contests: list[Contest]) -> Tensor:
        """The first `size` rows are the axioms' own sides."""
        sides, losses, ctx.found = (lefts, rights), [], []
        scores = torch.linalg.vecdot(lefts[:size], rights[:size])
        for kept, rows, rivals, places, excluded in contests:
            logits = (sides[kept][rows] @ sides[1 - kept][rivals].T).scatter_add_(1, places, excluded * -1e9)
            true = scores[rows]
            top = torch.maximum(logits.amax(1), true)
            shares, own = logits.sub_(top[:, None]).clamp_(min=_NEGLIGIBLE).exp_(), (true - top).exp()
            total = shares.sum(1) + own
            ctx.found.append((kept, rows, rivals, shares, own, total))
            losses.append(total.log() + top - true)
        ctx.size = size
        ctx.save_for_backward(lefts, rights)
        return torch.cat(losses)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        sides, size = ctx.saved_tensors, ctx.size
        parts = gradient.split([len(found[-1]) for found in ctx.found])
        pull = gradient.new_zeros(size)
        for (_, rows, _, _, own, total), part in zip(ctx.found, parts, strict=True):
            pull[rows].add_(part * (own / total - 1))
        slopes = [torch.empty_like(side) for side in sides]
        for slope, other in zip(slopes, sides[::-1], strict=True):
            torch.mul(other[:size], pull[:, None], out=slope[:size])
            slope[size:].zero_()
        for (kept, rows, rivals, shares, _, total), part in zip(ctx.found, parts, strict=True):
            scale = (part / total)[:, None]
            slopes[kept][rows].addcmul_(shares @ sides[1 - kept][rivals], scale)
            slopes[1 - kept][rivals].addmm_(shares.T, sides[kept][rows] * scale)
        return *slopes, None, None


softmax_losses: Callable[[Tensor, Tensor, int, list[Contest]], Tensor] = _Softmax.apply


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
        self.shuffled = torch.arange(len(trainer.forms.concepts), device=trainer.device)
        self.place = torch.zeros_like(self.shuffled)
        """Where each concept was among the rivals when it last was one."""
        self.rival_places = self.shuffled[: trainer.settings.rivals].clone()
        self.step = torch.zeros(1, dtype=torch.int64, device=trainer.device)
        self.advance = trainer.minimiser(self._loss)

    def __call__(self) -> float:
        for order in (self.shuffled, *self.order.values()):
            shuffled = torch.randperm(order.numel(), generator=self.trainer.generator, device=order.device)
            order.copy_(shuffled.view_as(order))
        self.step.zero_()
        with quick_products():
            return self.advance(self.steps) / self.total

    def _loss(self) -> Tensor:
        trainer, batch, weights = self.trainer, {}, {}
        for form, rows in self.rows.items():
            places = self.order[form].index_select(0, self.step)[0]
            batch[form], weights[form] = rows[places % max(len(rows), 1)], (places < len(rows)).float()
        self.step += 1
        relations = self.rows["nf3"]
        # The rivals are a stretch of this pass's shuffle of the concepts: distinct, so each has one place.
        rivals = self.shuffled[(trainer.draw(len(self.shuffled), 1) + self.rival_places) % len(self.shuffled)]
        self.place[rivals] = self.rival_places
        rival_roles = (
            relations[trainer.draw(len(relations), len(rivals) // 2), 1] if len(relations) else rivals[:0]
        )
        boxes = iter(
            trainer.boxes([rivals, rival_roles, *(column for rows in batch.values() for column in rows.T)])
        )
        rival_boxes, rival_role_boxes = next(boxes), next(boxes)
        parts = {form: [next(boxes) for _ in rows.T] for form, rows in batch.items()}
        weight = torch.cat([weights[form] for form in ("nf2", "nf4", "nf1", "nf3")])
        loss = self._ranking_loss(weight, batch, parts, rivals, rival_boxes, rival_roles, rival_role_boxes)
        for form in batch:
            if form not in CLASS_FORMS and (violation := self.method.loss(form)):
                loss = loss + _VIOLATION_WEIGHT * weights[form] @ violation(*parts[form])
        return loss

    def _ranking_loss(
        self,
        weight: Tensor,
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

        def among_rivals(first: list[Tensor], second: list[Tensor]) -> tuple[Tensor, Tensor]:
            """Where an axiom's own classes would be among the rivals, and whether they are."""
            own = torch.stack([torch.cat(first), torch.cat(second)], dim=1)
            places = self.place[own]
            return places, rivals[places] == own

        classes = slice(size, size + len(rivals))
        itself = among_rivals([ids2[:, 2], ids4[:, 2], ids1[:, 1]], [ids2[:, 0], ids4[:, 2], ids1[:, 0]])
        contests, weights = [Contest(0, slice(named_right), classes, *itself)], [weight[:named_right]]
        if half:
            places = self.place[ids3[:, 2:]] % half
            itself = places, (rivals[places] == ids3[:, 2:]) & (rival_roles[places] == ids3[:, 1:2])
            contests.append(Contest(0, slice(named_right, size), slice(classes.stop, None), *itself))
            weights.append(weight[named_right:])
        itself = among_rivals([ids1[:, 0], ids3[:, 0]], [ids1[:, 1], ids3[:, 0]])
        contests.append(Contest(1, slice(complex_left, size), classes, *itself))
        weights.append(_SUBJECT_WEIGHT * weight[complex_left:])
        sides = method.left(concatenate(lefts)), method.right(concatenate(rights))
        return torch.cat(weights) @ softmax_losses(*sides, size, contests)
