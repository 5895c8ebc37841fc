"""ELEm (Kulmanov et al. 2019) and EmEL++ (Mondal et al. 2021): a class is a ball, a role a translation."""

from types import MappingProxyType

import torch
from torch import Tensor

from owlembed.embedding.boxes import Box, intersect, norm
from owlembed.embedding.method import Geometric, unit_rows


def _distance(first: Box, second: Box) -> Tensor:
    return norm(first.centre - second.centre)


def _radius(ball: Box) -> Tensor:
    return ball.offset[..., 0]


class ELEm(Geometric):
    defaults = MappingProxyType({"dim": 200, "batch": 512, "rate": 0.01})

    def initial(self, concepts: int, roles: int, generator: torch.Generator) -> Tensor:
        return unit_rows(concepts + roles, self.settings.dim + 1, generator)

    def boxes(self, rows: Tensor, points: Tensor | None) -> Box:
        """An individual is a class like any other."""
        centre, radius = rows.split([self.settings.dim, 1], dim=-1)
        return Box(centre, radius.abs())

    def both(self, first: Box, second: Box) -> Box:
        """Balls do not intersect in a ball, so for ranking they are taken as cubes."""
        return intersect(first, second)

    def some(self, role: Box, filler: Box) -> Box:
        return Box(filler.centre - role.centre, filler.offset)

    def _hinge(self, excess: Tensor) -> Tensor:
        return (excess - self.settings.margin).relu()

    def _touch(self, first: Box, second: Box) -> Tensor:
        return self._hinge(_distance(first, second) - _radius(first) - _radius(second))

    def nf1(self, sub: Box, sup: Box) -> Tensor:
        return self._hinge(_distance(sub, sup) + _radius(sub) - _radius(sup))

    def nf2(self, first: Box, second: Box, sup: Box) -> Tensor:
        inside = sum(self._hinge(_distance(ball, sup) - _radius(ball)) for ball in (first, second))
        return self._touch(first, second) + inside

    def nf4(self, role: Box, filler: Box, sup: Box) -> Tensor:
        return self._touch(self.some(role, filler), sup)

    def disjoint(self, first: Box, second: Box) -> Tensor:
        return (_radius(first) + _radius(second) - _distance(first, second) + self.settings.margin).relu()

    def empty(self, ball: Box) -> Tensor:
        return _radius(ball)

    def empty_some(self, role: Box, filler: Box) -> Tensor:
        return _radius(filler)

    def _off_sphere(self, balls: list[Box]) -> Tensor | float:
        return self.settings.regularizer * sum((norm(ball.centre) - 1).abs() for ball in balls)

    def cost(self, loss: Tensor, concepts: list[Box], roles: list[Box]) -> Tensor:
        return loss + self._off_sphere(concepts)

    def negative(self, sub: Box, role: Box, filler: Box) -> Tensor:
        return self.cost(self.disjoint(sub, self.some(role, filler)), [sub, filler], [])


class EmELpp(ELEm):
    """ELEm with role axioms. Inclusion of roles is symmetric, and composition commutes."""

    defaults = MappingProxyType(ELEm.defaults | {"margin": 0.05})

    def subrole(self, sub: Box, sup: Box) -> Tensor:
        return self._hinge(_distance(sub, sup)) + 1 - torch.cosine_similarity(sub.centre, sup.centre, dim=-1)

    def chain(self, first: Box, second: Box, sup: Box) -> Tensor:
        return self.subrole(Box(first.centre + second.centre, first.offset), sup)

    def cost(self, loss: Tensor, concepts: list[Box], roles: list[Box]) -> Tensor:
        return loss + self._off_sphere(concepts or roles)
