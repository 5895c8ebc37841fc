"""The ranking recipe's loss: a sampled softmax on both sides of every axiom."""

from collections.abc import Callable, Mapping
from math import ceil
from typing import Any, NamedTuple

import torch
from torch import Tensor

from owlembed.embedding.boxes import Box, concatenate
from owlembed.embedding.devices import quick_type
from owlembed.embedding.trainer import Trainer, entity_rows
from owlembed.logic.normal import CLASS_FORMS, Ints

LEFT, RIGHT = 0, 1
_MIN_STEPS = 12  # a pass over a small ontology is cut into at least this many batches
_NEGLIGIBLE = -40.0  # a smaller logit would give subnormal numbers, which a CPU multiplies slowly
_VIOLATION_WEIGHT = 0.1
_SUBJECT_WEIGHT = 0.3  # of ranking left sides, against ranking right sides
# In this order the axioms with a class on the right are one stretch, and so are those with one on the left.
_BATCH_ORDER = ("nf2", "nf4", "nf1", "nf3")


class SoftmaxTask(NamedTuple):
    """Some axioms keep one side, and their other side is ranked among some negatives."""

    kept: int
    """LEFT or RIGHT."""
    axioms: slice
    """Rows of the kept side."""
    negatives: slice
    """Rows of the other side."""
    places: Tensor
    excluded: Tensor
    """Both are (axioms, some). An axiom's negatives at `places` do not count where `excluded` is set."""


class _Exponentials(NamedTuple):
    """What the backward pass needs of one task, with a row for each axiom."""

    of_negatives: Tensor
    of_axiom: Tensor
    total: Tensor


class _Softmax(torch.autograd.Function):
    """The cross-entropy of each axiom of each task. A score is the dot product of a left and a right side.

    Each (axioms, negatives) matrix is made once and worked on in place, and gradients go straight to
    their rows.
    """

    @staticmethod
    def forward(
        ctx: Any, lefts: Tensor, rights: Tensor, size: int, tasks: list[SoftmaxTask], rounding: torch.dtype
    ) -> Tensor:
        """The first `size` rows are the axioms' own sides, and the rest are negatives.

        The negatives' scores have the type `rounding`.
        """
        sides, losses = (lefts.to(rounding), rights.to(rounding)), []
        ctx.size, ctx.tasks, ctx.rounded, ctx.exponentials = size, tasks, sides, []
        scores = torch.linalg.vecdot(lefts[:size], rights[:size])
        for task in tasks:
            logits = sides[task.kept][task.axioms] @ sides[1 - task.kept][task.negatives].T
            logits.scatter_add_(1, task.places, task.excluded.to(rounding) * -1e9)
            true = scores[task.axioms]
            highest = torch.maximum(logits.amax(1), true.to(rounding))
            of_negatives = logits.sub_(highest[:, None]).clamp_(min=_NEGLIGIBLE).exp_()
            of_axiom = (true - highest).exp()
            total = of_negatives.sum(1) + of_axiom
            ctx.exponentials.append(_Exponentials(of_negatives, of_axiom, total))
            losses.append(total.log() + highest - true)
        ctx.save_for_backward(lefts, rights)
        return torch.cat(losses)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        sides, size = ctx.saved_tensors, ctx.size
        by_task = gradient.split([len(exponentials.total) for exponentials in ctx.exponentials])
        tasks = list(zip(ctx.tasks, ctx.exponentials, by_task, strict=True))

        # Through each axiom's own score
        of_scores = gradient.new_zeros(size)
        for task, exponentials, of_losses in tasks:
            of_scores[task.axioms].add_(of_losses * (exponentials.of_axiom / exponentials.total - 1))
        of_sides = [torch.empty_like(side) for side in sides]
        for of_side, other_side in zip(of_sides, sides[::-1], strict=True):
            torch.mul(other_side[:size], of_scores[:, None], out=of_side[:size])
            of_side[size:].zero_()

        # Through the negatives' scores
        for task, exponentials, of_losses in tasks:
            kept, other, weights = task.kept, 1 - task.kept, exponentials.of_negatives
            weights = weights * (of_losses / exponentials.total).to(weights.dtype)[:, None]
            of_sides[kept][task.axioms].add_(weights @ ctx.rounded[other][task.negatives])
            of_sides[other][task.negatives].add_(weights.T @ ctx.rounded[kept][task.axioms])
        return *of_sides, None, None, None


softmax_losses: Callable[[Tensor, Tensor, int, list[SoftmaxTask], torch.dtype], Tensor] = _Softmax.apply


class _Negatives(NamedTuple):
    """Shared by a whole batch. The negative restrictions are these roles, with the first of the concepts."""

    concepts: Tensor
    roles: Tensor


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
        """The concepts, in this pass's order."""
        self.negative_places = self.shuffled[: trainer.settings.rivals].clone()
        self.last_place = torch.zeros_like(self.shuffled)
        """Where each concept was among the negatives when it last was one."""
        self.step = torch.zeros(1, dtype=torch.int64, device=trainer.device)
        self.advance = trainer.minimiser(self._loss)

    def __call__(self) -> float:
        for order in (self.shuffled, *self.order.values()):
            shuffled = torch.randperm(order.numel(), generator=self.trainer.generator, device=order.device)
            order.copy_(shuffled.view_as(order))
        self.step.zero_()
        return self.advance(self.steps) / self.total

    def _draw_negatives(self) -> _Negatives:
        # A stretch of the shuffled concepts. They are distinct, so each has one place.
        start = self.trainer.draw(len(self.shuffled), 1)
        concepts = self.shuffled[(start + self.negative_places) % len(self.shuffled)]
        self.last_place[concepts] = self.negative_places
        _, roles, _ = self.rows["nf3"].T
        if len(roles):
            roles = roles[self.trainer.draw(len(roles), len(concepts) // 2)]
        return _Negatives(concepts, roles)

    def _loss(self) -> Tensor:
        batch, weights = {}, {}
        for form, rows in self.rows.items():
            places = self.order[form].index_select(0, self.step)[0]
            batch[form] = rows[places % max(len(rows), 1)]
            weights[form] = (places < len(rows)).float()
        self.step += 1
        negatives = self._draw_negatives()
        columns = [column for rows in batch.values() for column in rows.T]
        looked_up = iter(self.trainer.boxes([*negatives, *columns]))
        negative_concepts, negative_roles = next(looked_up), next(looked_up)
        boxes = {form: [next(looked_up) for _ in rows.T] for form, rows in batch.items()}

        tasks = self._tasks(batch, negatives)
        weight = torch.cat([weights[form] for form in _BATCH_ORDER])
        task_weights = [
            weight[task.axioms] if task.kept == LEFT else _SUBJECT_WEIGHT * weight[task.axioms]
            for task in tasks
        ]
        lefts, rights = self._sides(boxes, negative_concepts, negative_roles)
        losses = softmax_losses(lefts, rights, len(weight), tasks, quick_type(self.trainer.device))
        loss = torch.cat(task_weights) @ losses
        for form in batch:
            if form not in CLASS_FORMS and (violation := self.method.loss(form)):
                loss = loss + _VIOLATION_WEIGHT * weights[form] @ violation(*boxes[form])
        return loss

    def _sides(self, boxes: dict[str, list[Box]], concepts: Box, roles: Box) -> tuple[Tensor, Tensor]:
        """The axioms' sides in `_BATCH_ORDER`, then the negative `concepts` and restrictions."""
        method = self.method
        nf1_sub, nf1_sup = boxes["nf1"]
        nf2_first, nf2_second, nf2_sup = boxes["nf2"]
        nf3_sub, nf3_role, nf3_filler = boxes["nf3"]
        nf4_role, nf4_filler, nf4_sup = boxes["nf4"]
        restrictions = method.some(roles, concepts.take(slice(len(roles.centre))))
        lefts = [
            method.both(nf2_first, nf2_second),
            method.some(nf4_role, nf4_filler),
            nf1_sub,
            nf3_sub,
            concepts,
        ]
        rights = [nf2_sup, nf4_sup, nf1_sup, method.some(nf3_role, nf3_filler), concepts, restrictions]
        return method.left(concatenate(lefts)), method.right(concatenate(rights))

    def _tasks(self, batch: dict[str, Tensor], negatives: _Negatives) -> list[SoftmaxTask]:
        """Their slices are rows of `_sides`. No axiom has one of its own classes as a negative."""
        nf1_sub, nf1_sup = batch["nf1"].T
        nf2_first, _, nf2_sup = batch["nf2"].T
        nf3_sub, nf3_role, nf3_filler = batch["nf3"].T
        _, _, nf4_sup = batch["nf4"].T
        size = sum(len(batch[form]) for form in _BATCH_ORDER)
        nf1_start, nf3_start = len(nf2_sup) + len(nf4_sup), size - len(nf3_sub)
        negative_concepts = slice(size, size + len(negatives.concepts))

        def among_negatives(answers: list[Tensor], given: list[Tensor]) -> tuple[Tensor, Tensor]:
            """Where each axiom's two classes would be among the negatives, and whether they are."""
            own = torch.stack([torch.cat(answers), torch.cat(given)], dim=1)
            places = self.last_place[own]
            return places, negatives.concepts[places] == own

        # C ⊑ ?
        places, excluded = among_negatives([nf2_sup, nf4_sup, nf1_sup], [nf2_first, nf4_sup, nf1_sub])
        tasks = [SoftmaxTask(LEFT, slice(nf3_start), negative_concepts, places, excluded)]
        # A ⊑ ∃?.?
        if len(negatives.roles):
            roles, fillers = nf3_role[:, None], nf3_filler[:, None]
            places = self.last_place[fillers] % len(negatives.roles)
            excluded = (negatives.concepts[places] == fillers) & (negatives.roles[places] == roles)
            negative_restrictions = slice(negative_concepts.stop, None)
            tasks.append(SoftmaxTask(LEFT, slice(nf3_start, size), negative_restrictions, places, excluded))
        # ? ⊑ D
        places, excluded = among_negatives([nf1_sub, nf3_sub], [nf1_sup, nf3_sub])
        tasks.append(SoftmaxTask(RIGHT, slice(nf1_start, size), negative_concepts, places, excluded))
        return tasks
