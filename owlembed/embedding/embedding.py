"""A trained embedding: a box for every concept and role, and by composition for any expression."""

from collections.abc import Mapping
from functools import cached_property, reduce

import torch
from torch import Tensor

from owlembed.embedding.boxes import Box
from owlembed.embedding.method import Method
from owlembed.embedding.table import Table
from owlembed.embedding.words import Words, incidence, tokens
from owlembed.errors import QueryError, UsageError
from owlembed.logic.normal import Ints, nominal
from owlembed.logic.terms import THING, Term, functional


def choose_device(name: str = "auto") -> torch.device:
    """`auto` takes CUDA where there is one. A device that is named must exist."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    try:
        device = torch.device(name)
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError):
        raise UsageError(f"the device {name!r} is not available; use --device cpu or auto") from None
    return device


class Embedding:
    def __init__(
        self, method: Method, concepts: list[Term], roles: list[str], vocabulary: list[str], values: Tensor
    ) -> None:
        """`values` has a row of parameters for each concept, then each role, then each token."""
        self.method, self.values, self.device = method, values, values.device
        self.concepts, self.roles, self.vocabulary = concepts, roles, vocabulary
        size = len(concepts) + len(roles)
        points = [not isinstance(c, str) for c in concepts] + [False] * len(roles)
        boxes = method.boxes(values[:size], torch.tensor(points, device=self.device))
        self.concept_boxes, self.role_boxes = boxes.split([len(concepts), len(roles)])

    @cached_property
    def _concept_ids(self) -> dict[Term, int]:
        return {concept: i for i, concept in enumerate(self.concepts)}

    @cached_property
    def lefts(self) -> Tensor:
        """(concepts, k): `lefts @ rights.T` scores every A ⊑ B."""
        return self.method.left(self.concept_boxes)

    @cached_property
    def rights(self) -> Tensor:
        return self.method.right(self.concept_boxes)

    def ids(self, array: Ints) -> Tensor:
        return torch.as_tensor(array, device=self.device)

    def concept(self, ids: Ints) -> Box:
        return self.concept_boxes.take(self.ids(ids))

    def some(self, roles: Ints, fillers: Ints) -> Box:
        return self.method.some(self.role_boxes.take(self.ids(roles)), self.concept(fillers))

    def box(self, term: Term, given: Mapping[Term, Box] | None = None) -> Box:
        """The (1, d) box of an EL++ class expression. `given` boxes stand in for names, and broadcast."""
        given = given or {}
        if term in given:
            return given[term]
        if (index := self._concept_ids.get(term)) is not None:
            return self.concept_boxes.take(slice(index, index + 1))
        match term:
            case "ObjectIntersectionOf", *parts:
                return reduce(self.method.both, (self.box(part, given) for part in parts if part != THING))
            case "ObjectSomeValuesFrom", str(role), filler if role in self.roles:
                index = self.roles.index(role)
                return self.method.some(
                    self.role_boxes.take(slice(index, index + 1)), self.box(filler, given)
                )
            case "ObjectHasValue", role, individual:
                return self.box(("ObjectSomeValuesFrom", role, nominal(individual)), given)
        raise QueryError(
            f"the model has no box for {functional(term)[:200]}; "
            "use the ontology's names with 'and', 'some' and 'value'"
        )

    def boxes_of_words(self, labels: list[Words]) -> Box:
        """The boxes of terms that do not exist yet, from their labels alone."""
        bags = incidence(list(map(tokens, labels)), {token: i for i, token in enumerate(self.vocabulary)})
        own = self.values.new_zeros(len(labels), self.values.shape[1])
        table = Table(bags, torch.cat([own, self.values[len(self.concepts) + len(self.roles) :]]))
        index = torch.arange(len(labels), device=self.device)
        return self.method.boxes(table.gather(table.lookup(index)), index < 0)

    def right_sides(self, roles: Ints, targets: Ints) -> Tensor:
        """The right factors of each ∃role.target or, where the role is negative, of the target."""
        rights, related = self.rights[self.ids(targets)], roles >= 0
        rights[self.ids(related.nonzero()[0])] = self.method.right(
            self.some(roles[related], targets[related])
        )
        return rights

    def score(self, sub: Box, sup: Box) -> Tensor:
        """Scores of sub ⊑ sup, row by row; a single row broadcasts."""
        return torch.linalg.vecdot(self.method.left(sub), self.method.right(sup))

    def answer_scores(self, form: str, rows: Ints) -> Tensor:
        """(rows, concepts): every concept as the answer of A ⊑ ?, A ⊓ B ⊑ ?, ? ⊑ ∃r.B or ∃r.A ⊑ ?."""
        method = self.method
        if form == "nf1":
            return self.lefts[self.ids(rows[:, 0])] @ self.rights.T
        if form == "nf2":
            return (
                method.left(method.both(self.concept(rows[:, 0]), self.concept(rows[:, 1]))) @ self.rights.T
            )
        if form == "nf3":
            return method.right(self.some(rows[:, 1], rows[:, 2])) @ self.lefts.T
        return method.left(self.some(rows[:, 0], rows[:, 1])) @ self.rights.T
