"""Classification, entailment and what-if for EL++."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Literal

import numpy as np

from owlembed.logic.expressions import in_el
from owlembed.logic.inclusions import inclusions
from owlembed.logic.normal import BOTTOM, FORMS, TOP, NormalForms
from owlembed.logic.normalize import Normalizer, extended
from owlembed.logic.roles import RoleBox
from owlembed.logic.saturation import Saturation
from owlembed.logic.terms import CHAIN, HELPER, OR, SOME, TOP_ROLE, Compound, Term
from owlembed.support.process import paused_gc

Verdict = Literal["entailed", "new", "incoherent", "equivalence", "excluded"]
_ANY = HELPER + "any"


class _QuestionNames(Normalizer):
    def helper_name(self, term: Term) -> str:
        """Apart from the ontology's own helpers, or asking would add to what is known of those.

        An expression outside EL++ keeps the common name, since it can be recognised by nothing else.
        """
        name = super().helper_name(term)
        return name + "-asked" if in_el(term) else name


class Reasoner:
    """Answers questions about one set of normal forms. Concept ids are those of `forms`.

    A complex expression in a question is given a helper name. Such definitions change no
    entailment over the other names, so they stay, and asking again is free.
    """

    def __init__(self, forms: NormalForms) -> None:
        self.forms, self._classified = forms, False
        self.roles = RoleBox(forms)
        self._names = _QuestionNames(forms.concepts, forms.roles)
        self._classes = set(np.flatnonzero(forms.named).tolist())
        self.graph = Saturation(self.roles, np.flatnonzero(forms.nominal).tolist())
        with paused_gc():
            self.graph.add({form: rows.tolist() for form, rows in forms.rows.items()})
            self._settle([TOP, *self.graph.nominals])

    def _settle(self, members: Iterable[int]) -> None:
        for node in members if self.graph.nominals else ():
            self.graph.inhabit(node)
        self.graph.require([TOP, BOTTOM])

    @property
    def above(self) -> dict[int, set[int]]:
        """Each concept's subsumers. Those below zero are the graph's own nodes."""
        self.classify()
        return self.graph.above

    def classify(self) -> None:
        if self._classified:
            return
        graph = self.graph
        with paused_gc():
            graph.require(range(len(self.forms.concepts)))
            for cls in sorted(self._near_nominals() & self._classes):
                for subsumer in self._subsumers(cls) - graph.above[cls]:
                    graph.link(cls, subsumer)
                graph.run()
        self._classified = True

    def _near_nominals(self) -> set[int]:
        """The nodes that, if they had a member, would tell something new about an individual."""
        graph = self.graph
        frontier = {
            node
            for node in graph.descendants(graph.nominals) - graph.inhabited
            for individual in graph.above[node] & graph.nominals
            if graph.above[node] - graph.above[individual] - {node} or node >= 0
        }
        found: set[int] = set()
        every_role = set(self._names.roles.values())
        while frontier:
            frontier = graph.descendants(frontier) - found
            found |= frontier
            frontier = set(graph.users(frontier, every_role)) - found
        return found

    def _subsumers(self, node: int) -> set[int]:
        """With nominals, some subsumers show only once the node is assumed to have a member."""
        graph = self.graph
        graph.require([node])
        if not graph.nominals:
            return graph.above[node]
        with graph.trial() as trial:
            graph.inhabit(node)
            graph.run()
            clash = any(BOTTOM in gained and other in graph.nominals for other, gained in trial.gains)
            return graph.above[node] | ({BOTTOM} if clash else set())

    def define(self, left: Sequence[Term] = (), right: Sequence[Term] = ()) -> list[int]:
        """Concepts that are under each of `left`, then over each of `right`."""
        names, known = self._names, len(self._names.concepts)
        nodes = [*map(names.below, left), *map(names.above, right)]
        rows, names.rows = names.rows, {form: [] for form in FORMS}
        added = islice(reversed(names.concepts.items()), len(names.concepts) - known)
        if individuals := {node for concept, node in added if not isinstance(concept, str)}:
            self.graph.nominals |= individuals
            self._settle([TOP, *individuals])
        if any(rows.values()):
            self.graph.add(rows)
        self.graph.require(nodes)
        return nodes

    @property
    def consistent(self) -> bool:
        return not any(BOTTOM in self.graph.above[node] for node in (TOP, *self.graph.nominals))

    def unsatisfiable(self) -> list[str]:
        """The classes that are empty for a reason of their own, even if the whole is inconsistent."""
        above = self.above
        return [str(self.forms.concepts[c]) for c in sorted(c for c in self._classes if BOTTOM in above[c])]

    def pairs(self) -> Iterator[tuple[str, str]]:
        """Every entailed subsumption between two different named classes, sorted."""
        names, consistent = self.forms.concepts, self.consistent
        for sub in sorted(self._classes):
            subsumers = self.above[sub] if consistent and BOTTOM not in self.above[sub] else self._classes
            for sup in sorted(subsumers & self._classes):
                if sup != sub:
                    yield str(names[sub]), str(names[sup])

    def superclasses(self, expression: Term) -> set[int]:
        """The concepts over an expression. If it is unsatisfiable, ⊥ is among them."""
        size = len(self.forms.concepts)
        return {node for node in self._subsumers(*self.define(left=[expression])) if 0 <= node < size}

    def subclasses(self, expression: Term) -> set[int]:
        """The concepts under an expression, leaving out those that are so only by being empty."""
        size = len(self.forms.concepts)
        self.classify()
        return {node for node in self.graph.descendants(self.define(right=[expression])) if 0 <= node < size}

    def follows(self, axiom: Compound) -> bool:
        """Whether the axiom is entailed other than through an inconsistency among the individuals."""
        pairs = inclusions(axiom)
        if pairs is None:
            return self._role_axiom_follows(axiom)
        return all(self._subsumed(sub, sup) for sub, sup in pairs)

    def entails(self, axiom: Compound) -> bool:
        return not self.consistent or self.follows(axiom)

    def _subsumed(self, sub: Term, sup: Term) -> bool:
        if sub[0] == OR:
            return all(self._subsumed(part, sup) for part in sub[1:])
        (left,), roles, concepts = self.define([sub]), self.forms.role_ids, self.forms.concept_ids
        if sup[0] == SOME and sup[1] in roles and sup[2] in concepts and not self.graph.nominals:
            # Read off the graph, since naming the restriction would visit all that is under it.
            above, reached = self.graph.above, self._reached(left, roles[sup[1]])
            return BOTTOM in above[left] or any(concepts[sup[2]] in above[node] for node in reached)
        (right,) = self.define(right=[sup])
        subsumers = self._subsumers(left)
        return right in subsumers or BOTTOM in subsumers

    def _reached(self, node: int, role: int) -> list[int]:
        """The nodes that a role leads to from this one."""
        fillers = list(set(self.graph.fillers(self.graph.above[node], self.roles.below(role))))
        if role in self.roles.reflexive:
            fillers.append(node)
        return fillers

    def _role_axiom_follows(self, axiom: Compound) -> bool:
        """A fresh class stands for any class, which turns a role axiom into an inclusion."""
        match axiom:
            case "SubObjectPropertyOf", sub, str(sup):
                path: Term = _ANY
                for role in reversed(sub[1:] if sub[0] == CHAIN else [sub]):
                    path = (SOME, role, path)
                return sup == TOP_ROLE or self._subsumed(path, (SOME, sup, _ANY))
            case "EquivalentObjectProperties", *roles:
                cycle = zip(roles, [*roles[1:], roles[0]], strict=True)
                return all(self.follows(("SubObjectPropertyOf", *pair)) for pair in cycle)
            case "TransitiveObjectProperty", role:
                return self.follows(("SubObjectPropertyOf", (CHAIN, role, role), role))
            case "ReflexiveObjectProperty", role:
                return self._subsumed(_ANY, (SOME, role, _ANY))
            case "ObjectPropertyRange", role, cls:
                return self._subsumed((SOME, role, _ANY), (SOME, role, ("ObjectIntersectionOf", _ANY, cls)))
        return False

    @contextmanager
    def what_if(self, assumed: Iterable[Compound] = ()) -> Iterator[None]:
        """Treat these class axioms, and those that `judge` keeps, as true until the block ends.

        Their expressions are named before the block, so assuming the same axioms again is quick.
        """
        self.classify()
        with paused_gc():
            edges = self._edges([pair for axiom in assumed for pair in inclusions(axiom) or ()])
        defined = self._names.defined
        size = len(defined)
        try:
            with paused_gc(), self.graph.trial():
                for edge in edges:
                    self.graph.link(*edge)
                self.graph.run()
                yield
        finally:
            while len(defined) > size:
                defined.popitem()
            self._settle([TOP, *self.graph.nominals])

    def _edges(self, pairs: Sequence[tuple[Term, Term]]) -> list[tuple[int, int]]:
        # The sides swap: an axiom must apply to all that is under its left side.
        nodes = self.define([sup for _, sup in pairs], [sub for sub, _ in pairs])
        return list(zip(nodes[len(pairs) :], nodes, strict=False))

    def judge(
        self,
        axiom: Compound,
        keep: bool = False,
        watch: Sequence[Term] = (),
        objection: Callable[[int, set[int]], Verdict | None] | None = None,
    ) -> Verdict:
        """What adding the axiom would do. With `keep`, a `new` class axiom stays added.

        `watch` are expressions that must stay satisfiable, as every named class must. `objection` is a
        further test of each of those, and of the subsumers that it gains.
        """
        if self.follows(axiom):
            return "entailed"
        self.classify()
        pairs = inclusions(axiom)
        if pairs is None:
            return self._judge_afresh(axiom)
        edges = self._edges(pairs)
        graph, watched = self.graph, {TOP, *self.define(left=watch)}

        def needed(node: int) -> bool:
            return node in self._classes or node in graph.nominals or node in watched

        with graph.trial() as trial:
            for sub, sup in edges:
                graph.link(sub, sup)
            if not graph.run(stop=lambda node, gained: BOTTOM in gained and needed(node)):
                return "incoherent"
            verdict = self._side_effects(trial.gains)
            for node, gained in list(trial.gains):  # an objection may saturate further nodes
                if objection and needed(node) and BOTTOM not in graph.above[node]:
                    objected = objection(node, gained)
                    if objected == "incoherent":
                        return objected
                    if objected and verdict == "new":
                        verdict = objected
            trial.keep = keep and verdict == "new"
        return verdict

    def _side_effects(self, gains: list[tuple[int, set[int]]]) -> Verdict:
        above, classes = self.graph.above, self._classes
        for node, gained in gains:
            if node == TOP and gained & classes:
                return "equivalence"
            if (
                node in classes
                and BOTTOM not in above[node]
                and any(node in above[c] for c in gained & classes)
            ):
                return "equivalence"
        return "new"

    def _judge_afresh(self, axiom: Compound) -> Verdict:
        """A role axiom changes the rules themselves, so it takes a classification of its own."""
        other = Reasoner(extended(self.forms, [axiom]).forms)
        if not other.consistent or set(other.unsatisfiable()) - set(self.unsatisfiable()):
            return "incoherent"
        added = set(other.pairs()) - set(self.pairs())
        merged = any(other.follows(("SubClassOf", sup, sub)) for sub, sup in added)
        return "equivalence" if merged else "new"
