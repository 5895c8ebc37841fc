"""An ontology's stated and inferred hierarchy, by IRI."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from owlembed.logic.expressions import conjuncts
from owlembed.logic.normal import BOTTOM, TOP
from owlembed.logic.terms import EQUIVALENT, SOME, SUBCLASS, THING, Compound, Term, functional
from owlembed.ontology.ontology import Ontology

IS_A = "is_a"
"""Stands among roles for SubClassOf itself."""


class Link(NamedTuple):
    """A parent, or a relation to a class."""

    role: str
    target: str

    @classmethod
    def of(cls, expression: Term) -> "Link | None":
        match expression:
            case str():
                return cls(IS_A, expression)
            case "ObjectSomeValuesFrom", str(role), str(filler):
                return cls(role, filler)
        return None

    @property
    def expression(self) -> Term:
        return self.target if self.role == IS_A else (SOME, self.role, self.target)


def subjects_of(axiom: Compound) -> list[str]:
    """The classes that an editor shows a SubClassOf or EquivalentClasses axiom under."""
    if axiom[0] == SUBCLASS:
        return [axiom[1]] if isinstance(axiom[1], str) else []
    if axiom[0] == EQUIVALENT:
        return [member for member in axiom[1:] if isinstance(member, str)]
    return []


def conditions_in(axiom: Compound, subject: str) -> list[Term]:
    """The conjuncts that an axiom puts one of its subjects under."""
    return [part for side in axiom[1:] if side != subject for part in conjuncts(side)]


class Hierarchy:
    def __init__(self, ontology: Ontology) -> None:
        self.ontology, self.reasoner = ontology, ontology.reasoner
        forms = ontology.forms
        self._ids = forms.concept_ids
        self._iris = {int(node): str(forms.concepts[node]) for node in forms.named.nonzero()[0]}
        self._named = set(self._iris)
        self._above = self.reasoner.above
        self.unsatisfiable = set(self.reasoner.unsatisfiable())

    @cached_property
    def _frames(self) -> dict[str, list[Compound]]:
        """The axioms of each subject. Those with none are under owl:Thing."""
        frames = defaultdict(list)
        for axiom in self.ontology.axioms:
            for subject in subjects_of(axiom) or [THING]:
                frames[subject].append(axiom)
        return dict(frames)

    def axioms_about(self, cls: str) -> list[Compound]:
        return sorted(self._frames.get(cls, ()), key=functional)

    def conditions(self, cls: str) -> list[Term]:
        """What a class is stated to be under, by SubClassOf axioms or by its logical definition."""
        parts = (part for axiom in self.axioms_about(cls) for part in conditions_in(axiom, cls))
        return list(dict.fromkeys(parts))

    def definitions(self, cls: str) -> list[Compound]:
        """The EquivalentClasses axioms of a class."""
        return sorted((a for a in self._frames.get(cls, ()) if a[0] == EQUIVALENT), key=functional)

    def _classes(self, nodes: set[int]) -> set[str]:
        return set(map(self._iris.__getitem__, nodes & self._named))

    def ancestors(self, cls: str) -> set[str]:
        """The classes over a class, itself included. One that the ontology lacks is taken for owl:Thing."""
        return self._classes(self._above[self._ids.get(cls, TOP)]) | {cls}

    def descendants(self, classes: Iterable[str]) -> set[str]:
        """The classes under any of these, and those themselves."""
        nodes = [self._ids[cls] for cls in classes if cls in self._ids]
        return self._classes(self.reasoner.graph.descendants(nodes))

    def is_under(self, sub: str, sup: str) -> bool:
        above = self._above[self._ids.get(sub, TOP)]
        return sub == sup or self._ids.get(sup) in above or BOTTOM in above

    def equivalents(self, cls: str) -> set[str]:
        """The other classes that are equivalent to a satisfiable one."""
        node, above = self._ids[cls], self._above
        return self._classes({other for other in above[node] if other != node and node in above[other]})

    def parents(self, cls: str) -> set[str]:
        """The direct superclasses of a satisfiable class."""
        node, above = self._ids[cls], self._above
        strict = [other for other in above[node] & self._named if node not in above[other]]
        direct, covered = set[int](), set[int]()
        for other in sorted(strict, key=lambda other: -len(above[other])):
            if other not in covered:
                equivalent = {peer for peer in above[other] if other in above[peer]}
                direct |= equivalent
                covered |= above[other]
        return self._classes(direct)

    def children(self, cls: str) -> set[str]:
        """The classes that are stated to be under a class."""
        return self._children.get(cls, set())

    @cached_property
    def _children(self) -> dict[str, set[str]]:
        children = defaultdict(set)
        for cls, axioms in self._frames.items():
            for axiom in axioms if cls != THING else ():
                for part in conditions_in(axiom, cls):
                    if isinstance(part, str):
                        children[part].add(cls)
        return dict(children)

    def are_siblings(self, first: str, second: str) -> bool:
        return not self.parents(first).isdisjoint(self.parents(second))

    def roles_between(self, cls: str, filler: str) -> set[str]:
        """The most specific roles r for which cls ⊑ ∃r.filler follows, and IS_A if cls ⊑ filler does."""
        restrictions, above, target = self.reasoner.graph.restrictions, self._above, self._ids[filler]
        held = map(restrictions.__getitem__, restrictions.keys() & above[self._ids[cls]])
        roles = {self.ontology.forms.roles[role] for role, node in held if target in above[node]}
        return roles | {IS_A} if self.is_under(cls, filler) else roles

    def links(self, cls: str) -> list[Link]:
        """The conditions of a class that are a class, or a restriction to one."""
        return [link for part in self.conditions(cls) if (link := Link.of(part))]

    def holds(self, cls: str, link: Link) -> bool:
        return self.reasoner.follows((SUBCLASS, cls, link.expression))

    def implies(self, narrow: Link, wide: Link) -> bool:
        if narrow.role == wide.role == IS_A:
            return self.is_under(narrow.target, wide.target)
        return self.reasoner.follows((SUBCLASS, narrow.expression, wide.expression))

    def _reached(self, nodes: set[int]) -> set[int]:
        graph, found = self.reasoner.graph, set[int]()
        while nodes:
            above = set[int]().union(*(self._above[node] for node in nodes)) - found
            found |= above
            nodes = {graph.restrictions[node][1] for node in above & graph.restrictions.keys()} - found
        return found

    def dependencies(self, cls: str) -> set[str]:
        """The classes that a class leads to, through superclasses and fillers."""
        return self._classes(self._reached({self._ids[cls]}))

    def dependents(self, expressions: Iterable[Term]) -> set[str]:
        """The classes that lead to any of these expressions, through superclasses and fillers."""
        graph, roles = self.reasoner.graph, set(self.ontology.forms.role_ids.values())
        nodes, found = set(self.reasoner.define(right=list(expressions))), set[int]()
        while nodes:
            below = graph.descendants(nodes) - found
            found |= below
            nodes = set(graph.users(below, roles)) - found
        return self._classes(found)

    def module(self, classes: Iterable[str]) -> set[Compound]:
        """Axioms that entail all that the ontology does about what these classes are under."""
        nodes = {self._ids[cls] for cls in classes if cls in self._ids}
        reached = self._classes(self._reached(nodes | self.reasoner.graph.nominals | {TOP}))
        return {axiom for cls in (THING, *reached) for axiom in self._frames.get(cls, ())}
