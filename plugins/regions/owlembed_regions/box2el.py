"""Box2EL (Jackermeier et al. 2024): a class is a box and a bump, and a role a head box and a tail box.

A ⊑ ∃r.B holds when A, bumped by B, lies in r's head, and B, bumped by A, lies in its tail.
"""

from types import MappingProxyType

import torch
from torch import Tensor

from owlembed.embedding.boxes import Box, distance, norm, protrusion
from owlembed.embedding.method import unit_rows
from owlembed_regions.elbe import Boxes


def _halves(box: Box) -> tuple[Box, Box]:
    """A role's head and tail. For a class: its box, and one whose centre is its bump."""
    first, second = map(Box, box.centre.chunk(2, dim=-1), box.offset.chunk(2, dim=-1))
    return first, second


def _bumped(sub: Box, role: Box, filler: Box) -> list[tuple[Box, Box]]:
    (a, bump_a), (head, tail), (b, bump_b) = map(_halves, (sub, role, filler))
    return [(Box(a.centre + bump_b.centre, a.offset), head), (Box(b.centre + bump_a.centre, b.offset), tail)]


class Box2EL(Boxes):
    defaults = MappingProxyType(
        {
            "dim": 200,
            "batch": 512,
            "rate": 0.01,
            "margin": 0.05,
            "distance": 5.5,
            "negatives": 3,
            "regularizer": 0.3,
        }
    )

    def initial(self, concepts: int, roles: int, generator: torch.Generator) -> Tensor:
        dim = self.settings.dim
        first, second = (unit_rows(concepts + roles, 2 * dim, generator) for _ in range(2))
        second[:concepts, :dim] = unit_rows(concepts, dim, generator)
        return torch.cat([first[:, :dim], second[:, :dim], first[:, dim:], second[:, dim:]], dim=1)

    def region(self, box: Box) -> Box:
        return _halves(box)[0]

    def some(self, role: Box, filler: Box) -> Box:
        """Where a subject's centre and bump should lie. It has no offsets, by which `right` knows it."""
        return Box(role.centre - filler.centre.roll(self.settings.dim, dims=-1), filler.offset[..., :0])

    def right(self, box: Box) -> Tensor:
        return torch.nn.functional.pad(box.centre, (0, 1), value=float(not box.offset.shape[-1]))

    def compare(self, lefts: Tensor, rights: Tensor) -> Tensor:
        """Minus the distance of the centres and, under a restriction, that of the bump as well."""
        dim, restriction = self.settings.dim, rights[..., None, :, -1]
        distances = torch.cdist(lefts[..., :dim], rights[..., :dim])
        if restriction.any():
            distances += restriction * torch.cdist(lefts[..., dim:], rights[..., dim:-1])
        return distances.neg_()

    def _inside(self, pairs: list[tuple[Box, Box]]) -> Tensor:
        first, second = (protrusion(*pair, self.settings.margin) for pair in pairs)
        return (first + second) / 2

    def nf3(self, sub: Box, role: Box, filler: Box) -> Tensor:
        return self._inside(_bumped(sub, role, filler))

    def nf4(self, role: Box, filler: Box, sup: Box) -> Tensor:
        head, bump = _halves(role)[0], _halves(filler)[1]
        return protrusion(Box(head.centre - bump.centre, head.offset), self.region(sup), self.settings.margin)

    def empty_some(self, role: Box, filler: Box) -> Tensor:
        return self.empty(role)

    def subrole(self, sub: Box, sup: Box) -> Tensor:
        return self.chain(sub, sub, sup)

    def chain(self, first: Box, second: Box, sup: Box) -> Tensor:
        head, tail = _halves(sup)
        return self._inside([(_halves(first)[0], head), (_halves(second)[1], tail)])

    def negative(self, sub: Box, role: Box, filler: Box) -> Tensor:
        settings = self.settings
        head, tail = (
            settings.distance - distance(*pair, settings.margin) for pair in _bumped(sub, role, filler)
        )
        return head.square() + tail.square()

    def decay(self, sample: Box) -> Tensor | float:
        return self.settings.regularizer * norm(_halves(sample)[1].centre).mean()
