"""ELBE (Peng et al. 2022): a class is a box, and a role a translation."""

from types import MappingProxyType

from torch import Tensor

from owlembed.embedding.boxes import Box, distance, intersect, norm, overlap, protrusion
from owlembed.embedding.method import Geometric


def between(first: Box, second: Box) -> tuple[Box, Tensor]:
    """The intersection or, where the boxes miss, the gap between them; and the size of those gaps."""
    centre, offset, gap = intersect(first, second, masked=True)
    assert gap is not None
    return Box(centre, offset + gap / 2), norm(gap)


class Boxes(Geometric):
    """What ELBE and Box2EL share: the axioms that have no role in them."""

    def both(self, first: Box, second: Box) -> Box:
        return between(self.region(first), self.region(second))[0]

    def nf1(self, sub: Box, sup: Box) -> Tensor:
        return protrusion(self.region(sub), self.region(sup), self.settings.margin)

    def nf2(self, first: Box, second: Box, sup: Box) -> Tensor:
        box, gap = between(self.region(first), self.region(second))
        return protrusion(box, self.region(sup), self.settings.margin) + gap

    def disjoint(self, first: Box, second: Box) -> Tensor:
        return overlap(self.region(first), self.region(second), self.settings.margin)

    def empty(self, box: Box) -> Tensor:
        return norm(self.region(box).offset)


class ELBE(Boxes):
    defaults = MappingProxyType({"dim": 200, "batch": 512, "rate": 0.005, "margin": 0.15, "distance": 2.0})
    composes = True

    def boxes(self, rows: Tensor, points: Tensor | None) -> Box:
        """An individual is a class like any other."""
        centre, offset = rows.chunk(2, dim=-1)
        return Box(centre, offset.abs())

    def some(self, role: Box, filler: Box) -> Box:
        return Box(filler.centre - role.centre, filler.offset)

    def nf4(self, role: Box, filler: Box, sup: Box) -> Tensor:
        """The boxes need only touch."""
        return distance(self.some(role, filler), sup, -self.settings.margin)

    def empty_some(self, role: Box, filler: Box) -> Tensor:
        return self.empty(filler)

    def negative(self, sub: Box, role: Box, filler: Box) -> Tensor:
        return (
            self.settings.distance - distance(sub, self.some(role, filler), self.settings.margin)
        ).square()
