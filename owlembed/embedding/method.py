"""What an embedding method supplies. docs/plugins.md shows one being written."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

import torch
from torch import Tensor
from torch.nn.functional import normalize

from owlembed.embedding.boxes import Box, as_points
from owlembed.embedding.settings import Membership, Settings
from owlembed.logic.normal import CLASS_FORMS
from owlembed.ontology.ontology import Ontology


class Method(ABC):
    """How a row of parameters for each concept and role scores C ⊑ D. Leading axes always broadcast.

    A method is `Geometric`, or else it trains itself: it has `run(ontology, device)`, which gives a
    `trainer.Run`.
    """

    defaults: ClassVar[Mapping[str, Any]] = {}
    """Its published settings, where they differ from those of `Settings`."""
    forms: tuple[str, ...] = CLASS_FORMS
    """The normal forms that it can score."""
    composes: bool = False
    """Whether `both` and `some` nest, so that it can score any EL++ expression."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.weights: dict[str, Tensor] = {}
        """Parameters that belong to no concept or role. They are saved with the model."""
        if settings.membership == Membership.SIMILARITY:
            self.forms, self.composes = ("nf1",), False

    @classmethod
    def of(cls, settings: Settings) -> "Method":
        return cls(settings)

    @classmethod
    def fingerprint(cls, ontology: Ontology) -> str:
        """A hash of all that it learns from. When that changes, its model is stale."""
        return ontology.fingerprint

    @abstractmethod
    def boxes(self, rows: Tensor, points: Tensor) -> Box:
        """(..., width) parameters as regions. `points` (..., 1) marks the individuals."""

    def region(self, box: Box) -> Box:
        """A concept's box or ball alone, if `boxes` packs more into it."""
        return box

    def both(self, first: Box, second: Box) -> Box:
        """C ⊓ D, for a method that scores nf2."""
        raise NotImplementedError

    def some(self, role: Box, filler: Box) -> Box:
        """∃r.C, for a method that scores nf3 or nf4."""
        raise NotImplementedError

    def left(self, box: Box) -> Tensor:
        """(..., k): what `compare` needs to know of a left side."""
        return box.centre

    def right(self, box: Box) -> Tensor:
        return box.centre

    def compare(self, lefts: Tensor, rights: Tensor) -> Tensor:
        """(..., n, k), (..., m, k) -> (..., n, m) scores of C ⊑ D; higher is likelier."""
        return -torch.cdist(lefts, rights)

    def paired(self, lefts: Tensor, rights: Tensor) -> Tensor:
        """`compare`, row by row."""
        return self.compare(lefts[..., None, :], rights[..., None, :])[..., 0, 0]


class Geometric(Method):
    """A method that the shared trainer fits to its losses.

    The loss of a form is the method of that name. It takes the form's columns as boxes and gives one
    number a row, zero if the axiom holds. Besides the four here there may be `disjoint`, `subrole`, `chain`,
    `range`, `reflexive`, `empty` (A ⊑ ⊥) and `empty_some` (∃r.A ⊑ ⊥). A form with no loss is not trained.
    """

    rowwise: ClassVar[bool] = False
    """Whether one step size serves a whole row, which is quicker than one for each number."""

    def initial(self, concepts: int, roles: int, generator: torch.Generator) -> Tensor:
        """The rows of the concepts, then of the roles: 2d numbers from U(-1, 1), scaled to norm 1."""
        return unit_rows(concepts + roles, 2 * self.settings.dim, generator)

    def boxes(self, rows: Tensor, points: Tensor | None) -> Box:
        """`points` may be None if there are no individuals."""
        centre, offset = rows.chunk(2, dim=-1)
        return Box(centre, as_points(offset.abs(), points))

    @abstractmethod
    def nf1(self, sub: Box, sup: Box) -> Tensor:
        """A ⊑ B"""

    def nf2(self, first: Box, second: Box, sup: Box) -> Tensor:
        return self.nf1(self.both(first, second), sup)

    def nf3(self, sub: Box, role: Box, filler: Box) -> Tensor:
        return self.nf1(sub, self.some(role, filler))

    def nf4(self, role: Box, filler: Box, sup: Box) -> Tensor:
        return self.nf1(self.some(role, filler), sup)

    def loss(self, form: str) -> Callable[..., Tensor] | None:
        return getattr(self, form, None)

    def cost(self, loss: Tensor, concepts: list[Box], roles: list[Box]) -> Tensor:
        """What is averaged and minimised for axioms with this `loss`, and these boxes in them."""
        return loss.square()

    def negative(self, sub: Box, role: Box, filler: Box) -> Tensor:
        """The cost of each A ⊑ ∃r.B that is taken to be false."""
        return (self.settings.distance - self.nf3(sub, role, filler)).relu().square()

    def decay(self, sample: Box) -> Tensor | float:
        """A penalty on all concepts, as its mean over a random sample of them."""
        return 0.0


def uniform(shape: tuple[int, ...], low: float, high: float, generator: torch.Generator) -> Tensor:
    return torch.empty(shape, device=generator.device).uniform_(low, high, generator=generator)


def unit_rows(count: int, width: int, generator: torch.Generator) -> Tensor:
    return normalize(uniform((count, width), -1, 1, generator))
