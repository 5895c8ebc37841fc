"""BoxEL (Xiong et al. 2022): a class is a box, a role an affine map, and a loss a share of volume."""

from types import MappingProxyType

import torch
from torch import Tensor
from torch.nn.functional import softplus

from owlembed.embedding.boxes import Box, as_points, norm
from owlembed.embedding.method import Geometric, uniform


def _corners(box: Box) -> tuple[Tensor, Tensor]:
    return box.centre - box.offset, box.centre + box.offset


def _map(role: Box) -> tuple[Tensor, Tensor]:
    """(k, t) of F(x) = k x + t: a role's widths and its lower corner."""
    return 2 * role.offset, role.centre - role.offset


def _log_widths(widths: Tensor) -> Tensor:
    return softplus(widths.clamp(min=-80)).log()


def _log_volume(box: Box) -> Tensor:
    """Summed as logarithms: a product would overflow, or be clamped and lose its gradient."""
    return _log_widths(2 * box.offset).sum(-1)


class BoxEL(Geometric):
    defaults = MappingProxyType({"dim": 25, "batch": 512, "rate": 0.001})
    composes = True

    def initial(self, concepts: int, roles: int, generator: torch.Generator) -> Tensor:
        """A row is a lower corner, then the logarithms of the widths."""
        classes, maps = ((count, self.settings.dim) for count in (concepts, roles))
        corners = [uniform(classes, 0.0001, 0.2, generator), uniform(maps, -0.1, 0.1, generator)]
        widths = [uniform(classes, -0.1, 0, generator), uniform(maps, 0.9, 1.1, generator).log()]
        return torch.cat([torch.cat(corners), torch.cat(widths)], dim=1)

    def boxes(self, rows: Tensor, points: Tensor | None) -> Box:
        corner, width = rows.chunk(2, dim=-1)
        offset = as_points(width.exp() / 2, points)
        return Box(corner + offset, offset)

    def both(self, first: Box, second: Box) -> Box:
        """Where the boxes miss, the width is negative, which the soft volume takes in its stride."""
        lows, highs = zip(_corners(first), _corners(second), strict=True)
        low, high = torch.maximum(*lows), torch.minimum(*highs)
        return Box((low + high) / 2, (high - low) / 2)

    def some(self, role: Box, filler: Box) -> Box:
        """F⁻¹(filler)"""
        scale, shift = _map(role)
        return Box((filler.centre - shift) / scale, filler.offset / scale)

    def _image(self, role: Box, box: Box) -> Box:
        scale, shift = _map(role)
        return Box(scale * box.centre + shift, scale * box.offset)

    def left(self, box: Box) -> Tensor:
        return torch.stack(_corners(box), dim=-1).flatten(-2)

    def right(self, box: Box) -> Tensor:
        return self.left(box)

    def compare(self, lefts: Tensor, rights: Tensor) -> Tensor:
        """log(vol(C ∩ D) / vol(C)), an axis at a time so that memory stays that of the result."""
        total = -_log_widths(lefts[..., 1::2] - lefts[..., ::2]).sum(-1, keepdim=True)
        for axis in range(0, lefts.shape[-1], 2):
            low = torch.maximum(lefts[..., :, None, axis], rights[..., None, :, axis])
            high = torch.minimum(lefts[..., :, None, axis + 1], rights[..., None, :, axis + 1])
            total = total + _log_widths(high.sub_(low))
        return total

    def nf1(self, sub: Box, sup: Box) -> Tensor:
        return 1 - (_log_volume(self.both(sub, sup)) - _log_volume(sub)).exp()

    def nf3(self, sub: Box, role: Box, filler: Box) -> Tensor:
        return self.nf1(self._image(role, sub), filler)

    def disjoint(self, first: Box, second: Box) -> Tensor:
        return (_log_volume(self.both(first, second)) - _log_volume(first) - _log_volume(second)).exp()

    def subrole(self, sub: Box, sup: Box) -> Tensor:
        (scale, shift), (outer_scale, outer_shift) = _map(sub), _map(sup)
        return norm(shift - outer_shift) + norm((scale / outer_scale - 1).relu())

    def chain(self, first: Box, second: Box, sup: Box) -> Tensor:
        return self.subrole(self._image(second, first), sup)

    def cost(self, loss: Tensor, concepts: list[Box], roles: list[Box]) -> Tensor:
        """Boxes are kept inside the unit cube."""
        outside = sum(((high - 1).relu() + (-low).relu()).mean(-1) for low, high in map(_corners, concepts))
        return loss + self.settings.regularizer * outside

    def negative(self, sub: Box, role: Box, filler: Box) -> Tensor:
        return self.cost(1 - self.nf3(sub, role, filler), [sub, filler], [])
