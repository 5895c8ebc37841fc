"""Fills the `?` of a query C ⊑ D, and scores a query that has none."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from owlembed.changes import Basis, Reason
from owlembed.logic.expressions import conjuncts
from owlembed.logic.inclusions import inclusions
from owlembed.logic.normal import BOTTOM, TOP, Ints, nominal
from owlembed.logic.terms import EQUIVALENT, SOME, SUBCLASS, VALUE, Compound, Term, names_in, substitute
from owlembed.owl.render import HOLE
from owlembed.ranking import subjects
from owlembed.ranking.scoring import Scorer
from owlembed.ranking.sparse import Floats, Mask, Matrix, matrix
from owlembed.ranking.structure import IS_A
from owlembed.ranking.subjects import Subjects
from owlembed.ranking.triples import Triples
from owlembed.suggestions.candidates import Candidate, best_first, inclusion, right_side, role_and_target
from owlembed.suggestions.evidence import NONE_DIRECT, Evidence, SubjectFacts, concept_evidence
from owlembed.suggestions.scope import Scope
from owlembed.support.errors import QueryError

_EXAMPLES, AGREEING_RANK = 5, 10


@dataclass
class Answers:
    """To one question."""

    candidates: Iterator[Candidate]
    entailed: int
    """How many answers follow already."""
    examples: list[Compound]
    """The most informative of those."""


class _Fillings(NamedTuple):
    """The right sides of one shape, for one subject."""

    pool: Triples
    """All that the embedding is to score."""
    sides: Tensor
    """The embedding's right side for each of the pool."""
    shortlist: Triples
    """What the candidate sources propose."""
    usable: Mask
    """The concepts that may be the target."""


def _ids(values: ArrayLike) -> Ints:
    return np.array(values, dtype=np.int64)


def _about_one(roles: Ints | int, targets: Ints) -> Triples:
    """Triples about the only subject of a batch."""
    return Triples(*np.broadcast_arrays(_ids(0), roles, targets))


def _one_row(columns: Ints, width: int) -> Matrix:
    return matrix(np.zeros_like(columns), columns, (1, width))


class QueryAnswerer:
    def __init__(self, scorer: Scorer, top: int, scope: Scope | None = None) -> None:
        self.scorer, self.tables, self.embedding = scorer, scorer.tables, scorer.embedding
        self.ontology, self.forms, self.structure = (
            self.tables.ontology,
            self.tables.forms,
            self.tables.structure,
        )
        self.reasoner = self.ontology.reasoner
        self.scope = scope or Scope(self.ontology)
        self.depth = 4 * min(top, 2 * self.structure.size + len(self.structure.roles)) + 30
        """How many of the embedding's best are ranked. Vetting discards many."""

    def _simple_conjuncts(self, term: Term) -> tuple[Ints, Ints]:
        """The roles and the targets of the conjuncts that are names, or restrictions to names."""
        found = [role_and_target(self.forms, part) for part in conjuncts(term)]
        roles, targets = _ids([part for part in found if part]).reshape(-1, 2).T
        return roles, targets

    def _concepts_in(self, term: Term) -> Ints:
        ids = self.forms.concept_ids
        return _ids([ids[name] for name in names_in(term) if name in ids])

    def subject(self, term: Term) -> Subjects:
        """A batch of one: a class, an individual or an expression."""
        if term in self.forms.concept_ids:
            return subjects.concepts(self.tables, self.embedding, _ids([self.forms.concept_ids[term]]))
        structure = self.structure
        roles, targets = self._simple_conjuncts(term)
        restrictions = structure.restriction_ids(roles, targets)
        parents = targets[roles == IS_A]
        batch = subjects.expressions(
            self.tables,
            self.embedding,
            form="class",
            box=self.embedding.box(term),
            parents=_one_row(parents, structure.size),
            restrictions=_one_row(restrictions[restrictions >= 0], len(structure.roles)),
            fillers=_one_row(np.setdiff1d(self._concepts_in(term), parents), structure.size),
        )
        # For a single expression, the reasoner can say exactly what it is under.
        superclasses = np.setdiff1d(_ids(list(self.reasoner.superclasses(term))), [TOP, BOTTOM])
        ancestors = _one_row(superclasses, structure.size)
        links = _one_row((ancestors @ structure.links + batch.links).indices, len(structure.roles))
        return replace(batch, ancestors=ancestors, links=links)

    def fill(self, sub: Term, sup: Term) -> Answers:
        self.embedding.require_inclusion(sub, sup)
        holes = [list(names_in(side)).count(HOLE) for side in (sub, sup)]
        match holes, sup:
            case [1, 0], _ if sub == HOLE:
                return self.subclasses(sup)
            case [0, 1], str():
                return self.right_sides(sub, self.subject(sub), shape=None)
            case [0, 1 | 2], ("ObjectSomeValuesFrom" | "ObjectHasValue", str(), str()):
                return self.right_sides(sub, self.subject(sub), shape=sup)
            case [1, 0] | [0, 1], _:
                return self.nested(sub, sup)
        raise QueryError(
            "a query takes one ?, or two as in 'A SubClassOf ? some ?' and '? SubClassOf r some ?'"
        )

    def _best(self, scores: Tensor, allowed: Mask) -> Ints:
        """The places of the highest scores among the allowed ones."""
        places = np.flatnonzero(allowed)
        best = scores[self.embedding.ids(places)].topk(min(self.depth, len(places)))
        return places[best.indices.cpu().numpy()]

    def _class_fillings(self, batch: Subjects) -> _Fillings:
        classes = batch.search.classes
        pool = _about_one(IS_A, classes.columns)
        return _Fillings(pool, classes.sides, self.scorer.superclasses(batch), self.tables.eligible)

    def _restriction_fillings(self, batch: Subjects, shape: Compound) -> _Fillings:
        forms, structure = self.forms, self.structure
        self.embedding.require("nf3")
        head, role, filler = shape
        usable = forms.nominal if head == VALUE else self.tables.eligible
        shortlist, sides = self.scorer.relations(batch), None
        if filler != HOLE:
            usable = np.zeros(structure.size, bool)
            usable[forms.concept_ids[filler if head == SOME else nominal(filler)]] = True
            pool = _about_one(np.flatnonzero(self.tables.role_counts), np.flatnonzero(usable))
        elif role == HOLE:
            stated = batch.search.restrictions
            pool = _about_one(
                structure.stated_roles[stated.columns], structure.stated_fillers[stated.columns]
            )
            sides = stated.sides
        elif role in forms.role_ids:
            pool = _about_one(forms.role_ids[role], np.flatnonzero(usable))
            shortlist = shortlist.take(shortlist.roles == forms.role_ids[role])
        else:
            raise QueryError("the hole must follow an object property")
        if sides is None:
            sides = self.embedding.right_sides(pool.roles, pool.targets)
        return _Fillings(pool, sides, shortlist.take(usable[shortlist.targets]), usable)

    def right_sides(self, sub: Term, batch: Subjects, shape: Compound | None) -> Answers:
        """`sub ⊑ ?` or, with a `shape` such as ∃r.? or ∃?.?, the restrictions of that shape."""
        fillings = self._class_fillings(batch) if shape is None else self._restriction_fillings(batch, shape)
        pool, shortlist = fillings.pool, fillings.shortlist
        allowed = fillings.usable[pool.targets] & (pool.targets != batch.ids[0])
        if shape is not None and shape[1] == HOLE:
            allowed &= self.scope.has_roles(pool.roles)
            shortlist = shortlist.take(self.scope.has_roles(shortlist.roles))
        entailed = batch.entails(pool)
        best = self._best(self.embedding.compare(batch.left, fillings.sides)[0], allowed & ~entailed)
        triples = Triples.union([pool.take(best), shortlist], self.forms)
        scores = self.scorer.specific_first(triples, self.scorer.scores(batch, triples))

        def axiom(role: int, target: int) -> Compound:
            return inclusion(sub, right_side(self.forms, role, target))

        facts = SubjectFacts.of_first(batch)
        candidates = (
            Candidate(score, axiom(role, target), Evidence(facts, role, target))
            for score, _, role, target in best_first(triples, scores)
        )
        known = pool.take(allowed & entailed)
        narrowest = np.argsort(self.structure.descendants[known.targets], kind="stable")[:_EXAMPLES]
        examples = [axiom(known.roles[i], known.targets[i]) for i in narrowest]
        return Answers(candidates, entailed=len(known.roles), examples=examples)

    def _scores_under(self, expression: Term, lefts: Tensor | None = None) -> Tensor:
        """The embedding's scores of `lefts`, or of all concepts, under an expression."""
        embedding = self.embedding
        right = embedding.right(embedding.box(expression))
        return embedding.compare(embedding.lefts if lefts is None else lefts, right)[:, 0]

    def _members(self, expression: Term) -> Mask:
        """For each concept, whether it is entailed to be under the expression."""
        members = np.zeros(self.structure.size, bool)
        members[list(self.reasoner.subclasses(expression))] = True
        return members

    def _conjunct_scores(self, ids: Ints, conjunct: Term) -> Floats:
        """How likely each of these concepts is to be under one conjunct."""
        if simple := role_and_target(self.forms, conjunct):
            role, target = simple
            return self.scorer.concept_scores(
                Triples(ids, np.full(len(ids), role), np.full(len(ids), target))
            )
        return self._scores_under(conjunct).softmax(0).cpu().numpy()[ids]

    def _likely_subclasses(self, sup: Term, allowed: Mask, held: Mask) -> Ints:
        """The shortlist for `? ⊑ sup`. `held` is (conjuncts, concepts): which is under which already."""
        scores, several = self._scores_under(sup), len(held) > 1
        found = [self._best(scores, allowed)]
        if several:
            lacks_one = held.sum(axis=0) >= len(held) - 1
            found.append(self._best(scores, allowed & lacks_one))
        roles, targets = self._simple_conjuncts(sup)
        if len(roles):
            # For a single conjunct, the embedding's best are in `found` already.
            _, proposed = self.scorer.subclasses(roles, targets, count=self.depth, use_embedding=several)
            found.append(proposed)
        ids = np.unique(np.concatenate(found))
        return ids[allowed[ids] & ~np.isin(ids, self._concepts_in(sup))]

    def _subclass_evidence(self, concept: int, parts: list[Term], held: Mask) -> list[Reason]:
        """`held` says which of the conjuncts `parts` the concept is under already."""
        reasons = []
        for part, is_held in zip(parts, held, strict=True):
            text = self.ontology.render(part)
            if is_held:
                reasons.append(Reason(Basis.LOGIC, f"it is already under {text}"))
                continue
            simple = role_and_target(self.forms, part)
            first, *others = concept_evidence(self.tables, concept, *simple) if simple else [NONE_DIRECT]
            if len(parts) > 1:
                first = replace(first, text=f"as to {text}, {first.text}")
            reasons += [first, *others]
        return reasons

    def subclasses(self, sup: Term) -> Answers:
        """`? ⊑ sup`. A class is scored on each conjunct that it is not yet under."""
        concepts, parts, members = self.forms.concepts, list(conjuncts(sup)), self._members(sup)
        held = np.array([members if part == sup else self._members(part) for part in parts])
        in_scope = self.tables.eligible & self.scope.subjects
        ids = self._likely_subclasses(sup, in_scope & ~members, held)
        scores = np.ones(len(ids))
        for part, is_held in zip(parts, held[:, ids], strict=True):
            scores[~is_held] *= self._conjunct_scores(ids[~is_held], part)

        order = np.argsort(-scores, kind="stable")
        candidates = (
            Candidate(
                float(score),
                (SUBCLASS, concepts[concept], sup),
                partial(self._subclass_evidence, concept, parts, held[:, concept]),
            )
            for score, concept in zip(scores[order], ids[order], strict=True)
        )
        known = np.flatnonzero(members & in_scope)
        known = known[known != self.forms.concept_ids.get(sup, -1)]
        broadest = known[np.argsort(-self.structure.descendants[known], kind="stable")[:_EXAMPLES]]
        examples: list[Compound] = [(SUBCLASS, concepts[concept], sup) for concept in broadest]
        return Answers(candidates, entailed=len(known), examples=examples)

    def nested(self, sub: Term, sup: Term) -> Answers:
        """A hole deep in an expression: every class's box is tried in its place."""
        embedding = self.embedding
        left, right = (embedding.box(side, {HOLE: embedding.concept_boxes}) for side in (sub, sup))
        scores = embedding.paired(embedding.left(left), embedding.right(right))
        shares = scores.softmax(0).cpu().numpy()
        candidates, entailed = [], []
        for concept in self._best(scores, self.tables.eligible):
            filling = {HOLE: self.forms.concepts[concept]}
            axiom = inclusion(substitute(sub, filling), substitute(sup, filling))
            if self.reasoner.follows(axiom):
                entailed.append(axiom)
            else:
                candidates.append(Candidate(float(shares[concept]), axiom, lambda: [NONE_DIRECT]))
        return Answers(iter(candidates), entailed=len(entailed), examples=entailed[:_EXAMPLES])

    def score(self, sub: Term, sup: Term) -> tuple[float, list[Reason]]:
        """The score of sub ⊑ sup, which is the product of its conjuncts' scores, and its evidence."""
        self.embedding.require_inclusion(sub, sup)
        batch, score, reasons = self.subject(sub), 1.0, []
        for part in conjuncts(sup):
            if self.reasoner.follows((SUBCLASS, sub, part)):
                continue
            if simple := role_and_target(self.forms, part):
                role, target = simple
                score *= float(self.scorer.scores(batch, Triples.of([(0, role, target)]))[0])
                reasons += Evidence(SubjectFacts.of_first(batch), role, target)()
            else:
                own, others = self._scores_under(part, batch.left), self._scores_under(part)
                score *= float(torch.cat([own, others]).softmax(0)[0])
        return score, reasons

    def agreeing(self, axiom: Compound) -> int | None:
        """How many of an ensemble's members have the right side among their best new ones for the left."""
        embedding = self.embedding
        if embedding.size == 1 or (axiom[0] == EQUIVALENT and not embedding.method.composes):
            return None
        sub, sup = (inclusions(axiom) or [])[-1]
        batch = self.subject(sub)
        if sup in self.forms.concept_ids:
            space, known = batch.search.classes, batch.ancestors
        else:
            space, known = batch.search.restrictions, batch.satisfied
        # Both are (members, right sides).
        own = embedding.by_member(batch.left, embedding.right(embedding.box(sup)))[:, 0]
        others = embedding.by_member(batch.left, space.sides)[:, 0]
        new = embedding.ids(~np.isin(space.columns, known.indices))
        rounding = 1e-4 * own.abs()  # its own score is among the others too, worked out in another way
        better = (others > own + rounding) & new
        return int((better.sum(1) < AGREEING_RANK).sum())
