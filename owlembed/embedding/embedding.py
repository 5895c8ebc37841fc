"""A trained embedding: a box for every concept and role, and by composition for any expression."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, reduce

import numpy as np
import torch
from torch import Tensor

from owlembed.embedding.boxes import Box
from owlembed.embedding.devices import chunks
from owlembed.embedding.method import Geometric, Method
from owlembed.embedding.settings import Aggregate, Membership, Recipe
from owlembed.embedding.similarity import Similarity
from owlembed.logic.normal import SHAPES, Ints, nominal
from owlembed.logic.terms import AND, SOME, THING, VALUE, Term, functional
from owlembed.support.errors import QueryError

_AGGREGATORS = {
    Aggregate.MIN: lambda scores: scores.amin(0),
    Aggregate.MAX: lambda scores: scores.amax(0),
    Aggregate.MEAN: lambda scores: scores.mean(0),
    Aggregate.MEDIAN: lambda scores: scores.median(0).values,  # of an even number, the lower middle one
}


class Embedding:
    def __init__(
        self, method: Method, concepts: list[Term], roles: list[str], vocabulary: list[str], values: Tensor
    ) -> None:
        """`values` has a row of parameters for each concept, then each role, then each token.

        An ensemble's is (rows, members, width), and all its boxes, lefts and rights have that middle axis.
        """
        self.method, self.values, self.device = method, values, values.device
        self.concepts, self.roles, self.vocabulary = concepts, roles, vocabulary
        self.size = values.shape[1] if values.dim() == 3 else 1
        """The number of members."""
        self.is_dot_product = method.settings.recipe == Recipe.RANKING and values.dim() == 2
        """Whether the score of two sides is just that."""
        self._similarity = None
        if isinstance(method, Geometric) and method.settings.membership == Membership.SIMILARITY:
            self._similarity = Similarity(method, self._boxes(values[:1]).centre.shape[-1])

    @classmethod
    def of_members(cls, method: Method, members: Sequence["Embedding"]) -> "Embedding":
        """The reverse of `members`."""
        first = members[0]
        values = torch.stack([m.values for m in members], dim=1) if len(members) > 1 else first.values
        return cls(method, first.concepts, first.roles, first.vocabulary, values)

    def members(self) -> list["Embedding"]:
        if self.values.dim() == 2:
            return [self]
        return [
            Embedding(self.method, self.concepts, self.roles, self.vocabulary, v)
            for v in self.values.unbind(1)
        ]

    def _boxes(self, values: Tensor, points: Tensor | None = None) -> Box:
        marks = values.new_zeros(len(values), dtype=torch.bool) if points is None else points
        return self.method.boxes(values, marks.view(-1, *[1] * (values.dim() - 1)))

    @cached_property
    def _points(self) -> Tensor:
        return self.ids(np.array([not isinstance(concept, str) for concept in self.concepts]))

    @cached_property
    def concept_boxes(self) -> Box:
        return self._boxes(self.values[: len(self.concepts)], self._points)

    @cached_property
    def role_boxes(self) -> Box:
        return self._boxes(self.values[len(self.concepts) :][: len(self.roles)])

    @cached_property
    def _concept_ids(self) -> dict[Term, int]:
        return {concept: i for i, concept in enumerate(self.concepts)}

    def left(self, box: Box, points: Tensor | None = None) -> Tensor:
        """What `compare` takes of a left side. `points` marks the individuals."""
        return self._whole(box, points) if self._similarity else self.method.left(box)

    def right(self, box: Box) -> Tensor:
        return self._whole(box, None) if self._similarity else self.method.right(box)

    def _whole(self, box: Box, points: Tensor | None) -> Tensor:
        marks = torch.zeros_like(box.centre[..., :1])
        if points is not None:
            marks += points.view(-1, *[1] * (marks.dim() - 1))
        return torch.cat([box.centre, box.offset, marks], dim=-1)

    @cached_property
    def lefts(self) -> Tensor:
        """`compare(lefts, rights)` scores every A ⊑ B."""
        return self.left_sides(np.arange(len(self.concepts)))

    @cached_property
    def rights(self) -> Tensor:
        return self.right_sides(np.full(len(self.concepts), -1), np.arange(len(self.concepts)))

    def by_member(self, lefts: Tensor, rights: Tensor, paired: bool = False) -> Tensor:
        """`compare` or `paired`, with an ensemble's members apart on the first axis."""
        if self.values.dim() == 3:
            lefts, rights = lefts.transpose(0, 1), rights.transpose(0, 1)
        scorer = self._similarity or self.method
        return scorer.paired(lefts, rights) if paired else scorer.compare(lefts, rights)

    def _combined(self, scores: Tensor) -> Tensor:
        return _AGGREGATORS[self.method.settings.aggregate](scores) if self.values.dim() == 3 else scores

    def compare(self, lefts: Tensor, rights: Tensor) -> Tensor:
        """(n, m) scores of each left side under each right side. Higher is likelier."""
        return self._combined(self.by_member(lefts, rights))

    def paired(self, lefts: Tensor, rights: Tensor) -> Tensor:
        """(n,) scores, row by row; a single row broadcasts."""
        return self._combined(self.by_member(lefts, rights, paired=True))

    def ids(self, array: np.ndarray) -> Tensor:
        return torch.as_tensor(array, device=self.device)

    def concept(self, ids: Ints) -> Box:
        index = self.ids(ids)
        return self._boxes(self.values.index_select(0, index), self._points[index])

    def require(self, form: str) -> None:
        """Refuse a normal form that the method cannot score, or a `nested` expression."""
        method = self.method
        if not (method.composes if form == "nested" else form in method.forms):
            raise QueryError(
                f"{method.settings.method} cannot score {SHAPES.get(form, 'a nested expression')}, only "
                f"{', '.join(SHAPES[name] for name in method.forms)}; a transbox model scores any EL++ axiom"
            )

    def require_inclusion(self, sub: Term, sup: Term) -> None:
        """Refuse sub ⊑ sup if the method cannot score its shape."""

        def shape(term: Term) -> str:
            inner = {AND: term[1:], SOME: term[2:]}.get(term[0], ())
            if len(inner) > 2 or any(part[0] in (AND, SOME, VALUE) for part in inner):
                return "nested"
            return {AND: "and", SOME: "some", VALUE: "some"}.get(term[0], "")

        forms = {("", ""): "nf1", ("and", ""): "nf2", ("", "some"): "nf3", ("some", ""): "nf4"}
        self.require(forms.get((shape(sub), shape(sup)), "nested"))

    def some(self, roles: Ints, fillers: Ints) -> Box:
        return self.method.some(self.role_boxes.take(self.ids(roles)), self.concept(fillers))

    def box(self, term: Term, given: Mapping[Term, Box] | None = None) -> Box:
        """The (1, d) box of an EL++ class expression. `given` boxes stand in for names, and broadcast."""
        given = given or {}
        if term in given:
            return given[term]
        if (index := self._concept_ids.get(term)) is not None:
            return self.concept(np.array([index]))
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

    def _in_pieces(self, sides: Callable[[Ints], Tensor], *groups: Ints) -> Tensor:
        """Row i is `sides` of i. A piece at a time stays in the CPU's cache, and needs no large copies."""
        whole = None
        for group in groups:
            for part in chunks(len(group), 32 * self.values[0].numel(), self.device) or [slice(0)]:
                found = sides(group[part])
                whole = found.new_empty(sum(map(len, groups)), *found.shape[1:]) if whole is None else whole
                whole.index_copy_(0, self.ids(group[part]), found)
        assert whole is not None
        return whole

    def left_sides(self, ids: Ints) -> Tensor:
        def sides(index: Ints) -> Tensor:
            return self.left(self.concept(ids[index]), self._points[self.ids(ids[index])])

        return self._in_pieces(sides, np.arange(len(ids)))

    def right_sides(self, roles: Ints, targets: Ints) -> Tensor:
        """`right` of each ∃role.target or, where the role is negative, of the target."""

        def sides(index: Ints) -> Tensor:
            if not (roles[index] >= 0).any():
                return self.right(self.concept(targets[index]))
            self.require("nf3")
            return self.right(self.some(roles[index], targets[index]))

        return self._in_pieces(sides, np.flatnonzero(roles < 0), np.flatnonzero(roles >= 0))

    def left_box(self, form: str, rows: Ints) -> Box:
        """The left sides of nf2 or nf4."""
        self.require(form)
        if form == "nf2":
            firsts, seconds, _ = rows.T
            return self.method.both(self.concept(firsts), self.concept(seconds))
        roles, fillers, _ = rows.T
        return self.some(roles, fillers)

    def answer_scores(self, form: str, rows: Ints) -> Tensor:
        """(rows, concepts): every concept as the answer of A ⊑ ?, A ⊓ B ⊑ ?, ? ⊑ ∃r.B or ∃r.A ⊑ ?."""
        if form == "nf3":
            _, roles, fillers = rows.T
            return self.compare(self.lefts, self.right_sides(roles, fillers)).T
        if form == "nf1":
            subs, _ = rows.T
            return self.compare(self.left_sides(subs), self.rights)
        return self.compare(self.left(self.left_box(form, rows)), self.rights)
