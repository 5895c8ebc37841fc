"""Restates the axioms that name something hidden as inclusions with hidden names in EL positions only."""

from collections.abc import Iterable, Iterator, Set
from itertools import combinations, product
from typing import Any

from owlembed.logic.expressions import (
    EXACT,
    MIN,
    bound,
    conjunction,
    conjuncts,
    folded,
    mentions,
    some,
    union,
)
from owlembed.logic.inclusions import Inclusion, inclusions
from owlembed.logic.normalize import respelt
from owlembed.logic.terms import AND, EQUIVALENT, INVERSE, NOT, NOTHING, SOME, Compound, Term, make
from owlembed.transform.forgetting.exact import Sources, empty
from owlembed.transform.forgetting.hierarchy import Hierarchy, Pair
from owlembed.transform.forgetting.ledger import Ledger
from owlembed.transform.forgetting.properties import SUBPROPERTY, property_rules

DISJOINT, RANGE = "DisjointClasses", "ObjectPropertyRange"


def stated_pairs(axioms: Iterable[Compound]) -> Iterator[Pair]:
    """The subsumptions between named classes that need no reasoning."""
    for axiom in axioms:
        for sub, sup in (inclusions(axiom) or ()) if axiom[0] != DISJOINT else ():
            if isinstance(sub, str):
                yield from ((sub, part) for part in conjuncts(sup) if isinstance(part, str))


def split_disjoint_unions(axioms: Iterable[Compound]) -> Sources:
    sources = {}
    for axiom in sorted(axioms, key=repr):
        parts = [axiom]
        if axiom[0] == "DisjointUnion":
            parts = [make(EQUIVALENT, [axiom[1], union(axiom[2:])]), make(DISJOINT, axiom[2:])]
        sources.update(dict.fromkeys(parts, axiom))
    return sources


class Clauses:
    """A part outside EL++ that names something hidden becomes a hidden class, between two bounds."""

    def __init__(self, hidden: set[str], unused: Set[str], told: Hierarchy, ledger: Ledger) -> None:
        self.hidden, self._unused, self._told, self._ledger = hidden, unused, told, ledger
        self.inclusions: dict[Inclusion, Compound] = {}
        """Each with one conjunct on its right, and with the stated axiom that it comes from."""
        self.ranges: dict[tuple[str, Term], Compound] = {}
        self.finished: set[Compound] = set()
        """Axioms that name nothing hidden, and keep their form."""
        self.property_axioms: set[Compound] = set()
        self._parts: dict[tuple[Term, bool], None] = {}

    def add(self, axiom: Compound, source: Compound) -> None:
        head, *parts = axiom
        pairs: list[Inclusion] | None = None
        if head == DISJOINT:
            kept = [part for part in parts if not mentions(part, self.hidden)]
            others = [p for p in parts if mentions(p, self.hidden) and not empty(p, self._unused)]
            if len(kept) > 1:
                self.finished.add(make(head, list(map(folded, kept))))
            pairs = [((AND, *pair), NOTHING) for pair in (*product(others, kept), *combinations(others, 2))]
        elif head == EQUIVALENT:
            kept = list({folded(part) for part in parts if not mentions(part, self.hidden)})
            if len(kept) > 1:
                self.finished.add(make(head, kept))
            others = [part for part in parts if mentions(part, self.hidden)]
            pairs = inclusions((head, *sorted(kept, key=repr)[:1], *others))
        self._parts.clear()
        if pairs is not None or (pairs := inclusions(axiom)) is not None:
            pairs = [(folded(sub), folded(sup)) for sub, sup in pairs if not empty(sub, self._unused)]
            for sub, sup in pairs:
                self._include(sub, sup, source)
        elif not mentions(axiom, self.hidden):
            self.finished.add(axiom)
        elif head == RANGE and isinstance(parts[0], str):
            self.ranges[parts[0], self._el(folded(parts[1]), True)] = source
        elif property_rules(axiom) is not None:
            self.property_axioms.add(axiom)
        else:
            self._ledger.lose(source, "dropped", INVERSE if head == SUBPROPERTY else head)
        if self._parts:
            self._bound_parts(source)

    def _bound_parts(self, source: Compound) -> None:
        heads = {INVERSE if part[0] == SOME else part[0] for part, _ in self._parts}
        self._ledger.lose(source, "weakened", ", ".join(sorted(heads)))
        while self._parts:
            (part, right), _ = self._parts.popitem()
            name, limit = self._ledger.alias(part), bound(part, right, self.hidden, self._of_class)
            self._include(name if right else limit, limit if right else name, source)
            if right and part[0] in (MIN, EXACT) and isinstance(part[2], str):
                self._include(name, (SOME, *part[2:]), source)

    def _of_class(self, name: str, upper: bool) -> Any:
        return (conjunction if upper else union)(self._told.nearest(name, upper))

    def _include(self, sub: Term, sup: Term, source: Compound) -> None:
        for part in conjuncts(sup):
            other = respelt(part) if mentions(part, self.hidden) else part
            if other[0] == NOT and mentions(other, self.hidden):
                self._include(conjunction([sub, other[1]]), NOTHING, source)
            elif (left := self._el(sub, False)) != NOTHING:
                for right in conjuncts(self._el(part, True)):
                    if right not in conjuncts(left):
                        self.inclusions.setdefault((left, right), source)

    def _el(self, term: Term, right: bool) -> Any:
        if isinstance(term, str) or not mentions(term, self.hidden):
            return term
        match respelt(term):
            case str(name):
                return name
            case "ObjectSomeValuesFrom", str(role), filler:
                return some([role], self._el(filler, right))
            case "ObjectIntersectionOf", *parts:
                return conjunction(self._el(part, right) for part in parts)
            case "ObjectUnionOf", *parts if not right:
                return union([self._hide(term), *(self._el(part, right) for part in parts)])
            case part:
                self._parts[part, right] = None
                return self._hide(part)

    def _hide(self, part: Term) -> str:
        self.hidden.add(name := self._ledger.alias(part))
        return name
