"""Fills the `?` of a query C ⊑ D, and scores a query that has none."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch

from owlembed.logic.expressions import conjuncts
from owlembed.logic.inclusions import inclusions
from owlembed.logic.normal import Ints, nominal
from owlembed.logic.terms import EQUIVALENT, SOME, SUBCLASS, VALUE, Compound, Term, names_in, substitute
from owlembed.owl.render import HOLE
from owlembed.ranking import shortlist, subjects
from owlembed.ranking.scoring import Scorer
from owlembed.ranking.shortlist import Triples
from owlembed.ranking.sparse import Floats, Mask, cells, matrix
from owlembed.ranking.structure import IS_A
from owlembed.ranking.subjects import Subjects
from owlembed.suggestions.candidates import Candidate, best_first, inclusion, right_side, role_and_target
from owlembed.suggestions.evidence import NONE_DIRECT, About, Evidence, concept_evidence
from owlembed.support.errors import QueryError

_EXAMPLES, AGREEING_RANK = 5, 10


@dataclass
class Answers:
    candidates: Iterator[Candidate]
    entailed: int
    examples: list[Compound]
    """The most informative of the entailed answers."""


def _ids(values: object) -> Ints:
    return np.array(values, dtype=np.int64)


def _about_one(roles: Ints | int, targets: Ints) -> Triples:
    return Triples(*np.broadcast_arrays(_ids(0), roles, targets))


class QueryAnswerer:
    def __init__(self, scorer: Scorer, top: int) -> None:
        self.scorer, self.tables, self.embedding = scorer, scorer.tables, scorer.embedding
        self.forms, self.structure = self.tables.forms, self.tables.structure
        self.reasoner = self.tables.ontology.reasoner
        self.depth = 4 * top + 30  # vetting discards many
        self.new_terms: dict[Term, Subjects] = {}

    def subject(self, term: Term) -> Subjects:
        forms, s = self.forms, self.structure
        if term in self.new_terms:
            return self.new_terms[term]
        if term in forms.concept_ids:
            return subjects.concepts(self.tables, self.embedding, _ids([forms.concept_ids[term]]))
        box = self.embedding.box(term)
        roles, targets = (
            _ids([pair for part in conjuncts(term) if (pair := role_and_target(forms, part))])
            .reshape(-1, 2)
            .T
        )
        stated = s.restriction_ids(roles, targets)
        parents = targets[roles == IS_A]
        fillers = np.setdiff1d(
            _ids([forms.concept_ids[n] for n in names_in(term) if n in forms.concept_ids]), parents
        )

        def row(columns: Ints, width: int = s.size) -> object:
            return matrix(np.zeros_like(columns), columns, (1, width))

        batch = subjects.described(
            self.tables,
            self.embedding,
            "class",
            box,
            row(parents),
            row(stated[stated >= 0], len(s.roles)),
            row(fillers),
        )
        batch.ancestors = row(np.setdiff1d(_ids(list(self.reasoner.superclasses(term))), [0, 1]))
        batch.links = row(cells(batch.ancestors @ s.links + batch.links)[1], len(s.roles))
        return batch

    def fill(self, sub: Term, sup: Term) -> Answers:
        self.embedding.require_inclusion(sub, sup)
        holes = [list(names_in(side)).count(HOLE) for side in (sub, sup)]
        match holes, sup:
            case [1, 0], _ if sub == HOLE:
                return self.subclasses(sup)
            case [0, 1], str():
                return self.right_sides(sub, self.subject(sub), None)
            case [0, 1 | 2], ("ObjectSomeValuesFrom" | "ObjectHasValue", str(), str()):
                return self.right_sides(sub, self.subject(sub), sup)
            case [1, 0] | [0, 1], _:
                return self.nested(sub, sup)
        raise QueryError("a query takes one ?, or two as in 'A SubClassOf ? some ?'")

    def _top(self, scores: torch.Tensor, allowed: Mask) -> Ints:
        pool = np.flatnonzero(allowed)
        return pool[scores[self.embedding.ids(pool)].topk(min(self.depth, len(pool))).indices.cpu().numpy()]

    def _fillings(
        self, batch: Subjects, shape: Compound | None
    ) -> tuple[Triples, torch.Tensor, Triples, Mask]:
        """Right sides of a shape, their embeddings, the shortlist, and the targets that may be used."""
        forms, s = self.forms, self.structure
        if shape is None:
            classes = batch.search.classes
            pool = _about_one(IS_A, classes.columns)
            return pool, classes.sides, shortlist.superclasses(batch), self.tables.eligible
        self.embedding.require("nf3")
        head, role, filler = shape
        usable = forms.nominal if head == VALUE else self.tables.eligible
        more, sides = shortlist.relations(batch), None
        if filler != HOLE:
            usable = np.arange(s.size) == forms.concept_ids[filler if head == SOME else nominal(filler)]
            pool = _about_one(np.flatnonzero(self.tables.role_counts), np.flatnonzero(usable))
        elif role == HOLE:
            stated = batch.search.restrictions
            pool, sides = (
                _about_one(s.stated_roles[stated.columns], s.stated_fillers[stated.columns]),
                stated.sides,
            )
        elif role in forms.role_ids:
            pool, more = (
                _about_one(forms.role_ids[role], np.flatnonzero(usable)),
                more.take(more.roles == forms.role_ids[role]),
            )
        else:
            raise QueryError("the hole must follow an object property")
        sides = self.embedding.right_sides(pool.roles, pool.targets) if sides is None else sides
        return pool, sides, more.take(usable[more.targets]), usable

    def right_sides(self, sub: Term, batch: Subjects, shape: Compound | None) -> Answers:
        """`sub ⊑ ?` or, with a `shape` such as ∃r.? or ∃?.?, the restrictions of that shape."""
        forms, s = self.forms, self.structure
        pool, sides, more, usable = self._fillings(batch, shape)
        other = usable[pool.targets] & (pool.targets != batch.ids[0])
        entailed = shortlist.is_entailed(batch, pool)
        best, known = (
            self._top(self.embedding.compare(batch.left, sides)[0], other & ~entailed),
            other & entailed,
        )
        pairs = shortlist.merged(self.tables, [pool.take(best), more])

        def axiom(role: int, target: int) -> Compound:
            return inclusion(sub, right_side(forms, role, target))

        scores = self.scorer.specific_first(pairs, self.scorer.scores(batch, pairs))
        about = About.first(batch)
        candidates = (
            Candidate(score, axiom(role, target), Evidence(about, role, target))
            for score, _, role, target in best_first(pairs, scores)
        )
        pool = pool.take(known)
        specific = np.argsort(s.descendants[pool.targets], kind="stable")[:_EXAMPLES]
        return Answers(candidates, len(pool.roles), [axiom(pool.roles[i], pool.targets[i]) for i in specific])

    def _under(self, expression: Term, lefts: torch.Tensor | None = None) -> torch.Tensor:
        """The scores of `lefts`, or of all concepts, under an expression."""
        embedding = self.embedding
        right = embedding.right(embedding.box(expression))
        return embedding.compare(embedding.lefts if lefts is None else lefts, right)[:, 0]

    def _members(self, expression: Term) -> Mask:
        members = np.zeros(self.structure.size, bool)
        members[list(self.reasoner.subclasses(expression))] = True
        return members

    def _part_scores(self, ids: Ints, part: Term) -> Floats:
        """How likely each concept is to be under one conjunct."""
        if pair := role_and_target(self.forms, part):
            return self.scorer.concept_scores(Triples(ids, *(np.full(len(ids), number) for number in pair)))
        return self._under(part).softmax(0).cpu().numpy()[ids]

    def subclasses(self, sup: Term) -> Answers:
        """`? ⊑ sup`. A class is scored on each conjunct that it is not yet under."""
        parts, members = conjuncts(sup), self._members(sup)
        held = np.array([members if part == sup else self._members(part) for part in parts])
        allowed = self.tables.eligible & ~members
        scores = self._under(sup)
        found = [self._top(scores, allowed)]
        if several := len(parts) > 1:
            found.append(self._top(scores, allowed & (held.sum(axis=0) >= len(parts) - 1)))
        if pairs := [pair for part in parts if (pair := role_and_target(self.forms, part))]:
            roles, targets = _ids(pairs).T
            likely = shortlist.subjects_for(self.tables, self.embedding, roles, targets, self.depth, several)
            found.append(likely[1])
        ids = np.unique(np.concatenate(found))
        ids = ids[
            allowed[ids] & ~np.isin(ids, [self.forms.concept_ids.get(name, -1) for name in names_in(sup)])
        ]
        total = np.ones(len(ids))
        for part, under in zip(parts, held[:, ids], strict=True):
            total[~under] *= self._part_scores(ids[~under], part)

        def evidence(concept: int) -> list[str]:
            reasons = []
            for part, under in zip(parts, held[:, concept], strict=True):
                text, pair = self.tables.ontology.render(part), role_and_target(self.forms, part)
                own = concept_evidence(self.tables, concept, *pair) if pair and not under else [NONE_DIRECT]
                own[0] = f"as to {text}, {own[0]}" if several else own[0]
                reasons += [f"it is already under {text}"] if under else own
            return reasons

        order = np.argsort(-total, kind="stable")
        candidates = (
            Candidate(
                float(total[i]), (SUBCLASS, self.forms.concepts[ids[i]], sup), partial(evidence, ids[i])
            )
            for i in order
        )
        known = np.flatnonzero(members & self.tables.eligible)
        known = known[known != self.forms.concept_ids.get(sup, -1)]
        general = known[np.argsort(-self.structure.descendants[known], kind="stable")[:_EXAMPLES]]
        return Answers(candidates, len(known), [(SUBCLASS, self.forms.concepts[c], sup) for c in general])

    def nested(self, sub: Term, sup: Term) -> Answers:
        """A hole deep in an expression: every class's box is tried in its place."""
        embedding = self.embedding
        left, right = (embedding.box(side, {HOLE: embedding.concept_boxes}) for side in (sub, sup))
        scores = embedding.paired(embedding.left(left), embedding.right(right))
        shares, candidates, entailed = scores.softmax(0).cpu().numpy(), [], []
        for concept in self._top(scores, self.tables.eligible):
            filling = {HOLE: self.forms.concepts[concept]}
            axiom = inclusion(substitute(sub, filling), substitute(sup, filling))
            if self.reasoner.follows(axiom):
                entailed.append(axiom)
            else:
                candidates.append(Candidate(float(shares[concept]), axiom, lambda: [NONE_DIRECT]))
        return Answers(iter(candidates), len(entailed), entailed[:_EXAMPLES])

    def judge(self, sub: Term, sup: Term) -> tuple[float, list[str]]:
        """The score of sub ⊑ sup, and its evidence."""
        self.embedding.require_inclusion(sub, sup)
        batch, total, reasons = self.subject(sub), 1.0, []
        for part in conjuncts(sup):
            if self.reasoner.follows((SUBCLASS, sub, part)):
                continue
            if pair := role_and_target(self.forms, part):
                total *= float(self.scorer.scores(batch, Triples(*_ids([[0, *pair]]).T))[0])
                reasons += Evidence(About.first(batch), *pair)()
            else:
                total *= float(torch.cat([self._under(part, batch.left), self._under(part)]).softmax(0)[0])
        return total, reasons

    def agreeing(self, axiom: Compound) -> int | None:
        """How many of an ensemble's members have the right side among their best new ones for the left."""
        embedding, (sub, sup) = self.embedding, (inclusions(axiom) or [])[-1]
        if embedding.size == 1 or (axiom[0] == EQUIVALENT and not embedding.method.composes):
            return None
        batch, named = self.subject(sub), sup in self.forms.concept_ids
        rivals, known = (
            (batch.search.classes, batch.ancestors) if named else (batch.search.restrictions, batch.satisfied)
        )
        own, others = (
            embedding.by_member(batch.left, side)[:, 0]
            for side in (embedding.right(embedding.box(sup)), rivals.sides)
        )
        new = embedding.ids(~np.isin(rivals.columns, known.indices))
        better = (
            others > own + 1e-4 * own.abs()
        ) & new  # its own score, worked out twice, may differ in rounding
        return int((better.sum(1) < AGREEING_RANK).sum())
