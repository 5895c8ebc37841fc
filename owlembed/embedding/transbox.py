"""TransBox (Yang, Chen and Sattler 2025): its geometry, and its two recipes.

A class is a box and an individual a point. A role is a box of translations: r(x, y) holds when
x - y lies in it. So ∃r.B is box(r) + box(B), r ∘ s is box(r) + box(s), and ⊓ is intersection.
"""

import torch
from torch import Tensor

from owlembed.embedding.boxes import (
    Box,
    add,
    as_points,
    distance,
    erode,
    intersect,
    norm,
    overlap,
    penetration,
    protrusion,
)
from owlembed.embedding.method import Geometric, Method
from owlembed.embedding.settings import Recipe, Settings
from owlembed.embedding.sides import MIN_OFFSET, left_side, right_side

MISSING_AXIS = 100.0
_INITIAL_SPREAD = 0.1
_NARROW = -3.0  # roles start as narrow boxes, so that ∃r.B starts as specific as B


class TransBox(Geometric):
    """The paper's recipe."""

    composes = rowwise = True

    @classmethod
    def of(cls, settings: Settings) -> Method:
        return RankingTransBox(settings) if settings.recipe == Recipe.RANKING else cls(settings)

    def both(self, first: Box, second: Box) -> Box:
        box = intersect(first, second, masked=True)
        if self.settings.extended:
            return box
        assert box.gap is not None
        # One empty axis empties them all. What is added only sets the mask, and pulls on nothing.
        return box._replace(gap=box.gap + 1e-12 * (box.gap > 0).any(-1, keepdim=True))

    def some(self, role: Box, filler: Box) -> Box:
        return add(role, filler)

    def left(self, box: Box) -> Tensor:
        mask = box.mask
        return torch.cat([mask * box.centre**2, mask * box.centre, mask], dim=-1)

    def right(self, box: Box) -> Tensor:
        mask = box.mask
        return torch.cat([mask, -2 * mask * box.centre, mask * box.centre**2], dim=-1)

    def compare(self, lefts: Tensor, rights: Tensor) -> Tensor:
        """-‖(cC - cD) mC mD‖ - M ‖mC (1 - mD)‖"""
        dim = self.settings.dim
        missing = lefts[..., 2 * dim :] @ (1 - rights[..., :dim]).mT
        return (lefts @ rights.mT).relu_().sqrt_().add_(missing.sqrt_(), alpha=MISSING_AXIS).neg_()

    def nf1(self, sub: Box, sup: Box) -> Tensor:
        """A mask has no gradient, so the gaps themselves are added, to pull conjuncts together."""
        gaps = sum(norm(box.gap) for box in (sub, sup) if box.gap is not None)
        return protrusion(sub, sup, self.settings.margin) + gaps

    def nf3_all(self, sub: Box, role: Box, filler: Box) -> Tensor:
        """A ⊑ ∃all r.B"""
        return self.nf1(sub, erode(role, filler))

    def disjoint(self, first: Box, second: Box) -> Tensor:
        if self.settings.extended:
            return overlap(first, second, self.settings.margin)
        return (penetration(first, second) - self.settings.margin).relu()

    def empty(self, box: Box) -> Tensor:
        return norm(box.offset)

    def subrole(self, sub: Box, sup: Box) -> Tensor:
        return self.nf1(sub, sup)

    def chain(self, first: Box, second: Box, sup: Box) -> Tensor:
        return self.nf1(add(first, second), sup)

    def reflexive(self, role: Box) -> Tensor:
        origin = torch.zeros_like(role.centre)
        return self.nf1(Box(origin, origin), role)

    def range(self, role: Box, concept: Box, top: Box) -> Tensor:
        """The point that the role leads to from the centre of ⊤ lies in the range."""
        return self.nf1(Box(top.centre - role.centre, torch.zeros_like(role.offset)), concept)

    def off_sphere(self, box: Box) -> Tensor:
        return self.settings.regularizer * (norm(box.centre) - 1).abs()

    def cost(self, loss: Tensor, concepts: list[Box], roles: list[Box]) -> Tensor:
        return (loss + sum(map(self.off_sphere, concepts))).square()

    def negative(self, sub: Box, role: Box, filler: Box) -> Tensor:
        return (self.settings.distance - distance(sub, add(role, filler), self.settings.margin)).square()


class RankingTransBox(TransBox):
    """The default recipe, with a score that knows size and direction:

        score(C ⊑ D) = -0.05 Σ over axes [ ((cC - cD)² + oC²) / oD² + 2 log(oD / oC) - 1 ]

    It asks how far C's points lie from D's centre, in units of D's width. Equal boxes score 0.
    """

    def initial(self, concepts: int, roles: int, generator: torch.Generator) -> Tensor:
        dim = self.settings.dim
        values = torch.randn((concepts + roles, 2 * dim), generator=generator, device=generator.device)
        values.mul_(_INITIAL_SPREAD)[concepts:, dim:] += _NARROW
        return values

    def boxes(self, rows: Tensor, points: Tensor | None) -> Box:
        centre, width = rows.chunk(2, dim=-1)
        offset = torch.nn.functional.softplus(width) + MIN_OFFSET
        return Box(centre, as_points(offset, points))

    def both(self, first: Box, second: Box) -> Box:
        """Boxes trained to rank seldom meet on all axes, and an axis cut to a point weighs on the score."""
        centre, offset, _ = intersect(first, second)
        return Box(
            centre,
            torch.maximum(offset, self.settings.narrowest * torch.minimum(first.offset, second.offset)),
        )

    def disjoint(self, first: Box, second: Box) -> Tensor:
        return penetration(first, second)

    def left(self, box: Box) -> Tensor:
        return left_side(*torch.broadcast_tensors(box.centre, box.offset))

    def right(self, box: Box) -> Tensor:
        return right_side(*torch.broadcast_tensors(box.centre, box.offset))

    def compare(self, lefts: Tensor, rights: Tensor) -> Tensor:
        return lefts @ rights.mT

    def paired(self, lefts: Tensor, rights: Tensor) -> Tensor:
        return torch.linalg.vecdot(lefts, rights)
