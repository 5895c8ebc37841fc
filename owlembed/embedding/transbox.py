"""TransBox (Yang, Chen and Sattler 2025), with a score that knows size and direction.

A class is a box and an individual a point. A role is a box of translations: r(x, y) holds when
x - y lies in it. So ∃r.B is box(r) + box(B), r ∘ s is box(r) + box(s), and ⊓ is intersection.

    score(C ⊑ D) = -0.05 Σ over axes [ ((cC - cD)² + oC²) / oD² + 2 log(oD / oC) - 1 ]

It asks how far C's points lie from D's centre, in units of D's width. Equal boxes score 0.
"""

import torch
from torch import Tensor

from owlembed.embedding.boxes import Box, add, intersect, overlap, protrusion
from owlembed.embedding.method import Method

SCALE = 0.05
MIN_OFFSET = 0.05


class TransBox(Method):
    def boxes(self, rows: Tensor, points: Tensor) -> Box:
        centre, width = rows.chunk(2, dim=-1)
        offset = torch.nn.functional.softplus(width) + MIN_OFFSET
        return Box(centre, offset.masked_fill(points[:, None], 0.0))

    def both(self, first: Box, second: Box) -> Box:
        return intersect(first, second)

    def some(self, role: Box, filler: Box) -> Box:
        return add(role, filler)

    def left(self, box: Box) -> Tensor:
        """[cC² + oC², cC, 1, Σ(2 log oC + 1)]"""
        centre, offset = box.centre, box.offset.clamp(min=MIN_OFFSET)
        size = 2 * offset.log().sum(-1, keepdim=True) + offset.shape[-1]
        spread = torch.addcmul(centre * centre, offset, offset)
        return torch.cat([spread, centre, torch.ones_like(size), size], dim=-1)

    def right(self, box: Box) -> Tensor:
        """0.05 [-1/oD², 2cD/oD², -Σ(cD²/oD² + 2 log oD), 1]"""
        centre, offset = box.centre, box.offset.clamp(min=MIN_OFFSET)
        weight = -SCALE * (offset * offset).reciprocal()
        pull = centre * weight
        cost = (pull * centre).sum(-1, keepdim=True) - 2 * SCALE * offset.log().sum(-1, keepdim=True)
        return torch.cat([weight, -2 * pull, cost, torch.full_like(cost, SCALE)], dim=-1)

    def violation(self, form: str, *parts: Box) -> Tensor:
        match form:
            case "disjoint":
                return overlap(*parts)
            case "subrole":
                return protrusion(*parts)
            case "chain":
                return protrusion(add(parts[0], parts[1]), parts[2])
            case "reflexive":
                origin = torch.zeros_like(parts[0].centre)
                return protrusion(Box(origin, origin), parts[0])
            case "range":
                # The point that the role leads to from the centre of ⊤ lies in the range.
                role, concept, top = parts
                return protrusion(Box(top.centre - role.centre, torch.zeros_like(role.offset)), concept)
        raise ValueError(f"{form} is a ranked form")
