"""What `only`, `or` and "at most one" forbid. EL++ drops them, but a clash can be read off its graph."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

from owlembed.logic.expressions import EXACT, MAX, ONLY, conjuncts
from owlembed.logic.inclusions import Inclusion, inclusions
from owlembed.logic.normal import BOTTOM, nominal
from owlembed.logic.reasoner import Reasoner
from owlembed.logic.terms import ONE_OF, OR, THING, Compound, Term


def requirements(axiom: Compound) -> Iterator[Inclusion]:
    """The axiom as inclusions C ⊑ D in which D is no intersection."""
    match axiom:
        case "FunctionalObjectProperty", role:
            yield THING, (MAX, 1, role, THING)
        case "ObjectPropertyRange", role, filler:
            yield from ((THING, (ONLY, role, part)) for part in conjuncts(filler))
        case "ObjectPropertyDomain", (_, role), filler:
            yield from requirements(("ObjectPropertyRange", role, filler))
        case _:
            yield from ((sub, part) for sub, sup in inclusions(axiom) or () for part in conjuncts(sup))


def _cases(expression: Term) -> list[Term]:
    if expression[0] == OR:
        return [case for part in expression[1:] for case in _cases(part)]
    if expression[0] == ONE_OF:
        return list(map(nominal, expression[1:]))
    return [expression]


class _Only(NamedTuple):
    """Each filler of one of `roles` belongs to one of `cases`."""

    roles: set[int]
    cases: list[int]


class Clashes:
    """Sound, and far from complete: it looks at a node's own restrictions, and no deeper.

    Each table is keyed by the node of the left side that the requirement applies to.
    """

    def __init__(self, reasoner: Reasoner, axioms: Iterable[Compound]) -> None:
        self.graph = reasoner.graph
        self._unions: dict[int, list[list[int]]] = defaultdict(list)
        self._only: dict[int, list[_Only]] = defaultdict(list)
        self._at_most_one: dict[int, list[set[int]]] = defaultdict(list)
        role_ids = reasoner.forms.role_ids
        for sub, sup in (pair for axiom in axioms for pair in requirements(axiom)):
            if sup[0] == OR:
                *cases, node = reasoner.define(_cases(sup), [sub])
                self._unions[node].append(cases)
            elif sup[0] == ONLY and sup[1] in role_ids:
                *cases, node = reasoner.define(_cases(sup[2]), [sub])
                self._only[node].append(_Only(reasoner.roles.below(role_ids[sup[1]]), cases))
            elif sup[0] in (MAX, EXACT) and sup[1] == 1 and sup[2] in role_ids and sup[3] == THING:
                (node,) = reasoner.define(right=[sub])
                self._at_most_one[node].append(reasoner.roles.below(role_ids[sup[2]]))

    def _disjoint(self, first: int, second: int) -> bool:
        node = self.graph.meet((first, second))
        self.graph.require([node])
        return BOTTOM in self.graph.above[node]

    def _fits_none(self, node: int, cases: list[int]) -> bool:
        if not self.graph.above[node].isdisjoint(cases):
            return False
        return all(self._disjoint(node, case) for case in cases)

    def emptied(self, node: int, gained: set[int]) -> bool:
        """Whether the subsumers that a node has just gained leave it no possible member."""
        graph, subsumers = self.graph, self.graph.above[node]

        def unchecked_fillers(left_side: int, roles: set[int]) -> list[int]:
            """All fillers if the requirement is new to the node; otherwise only the new ones."""
            return graph.fillers(subsumers if left_side in gained else gained, roles)

        for left_side in self._unions.keys() & subsumers:
            if any(self._fits_none(node, cases) for cases in self._unions[left_side]):
                return True
        for left_side in self._only.keys() & subsumers:
            for roles, cases in self._only[left_side]:
                if any(self._fits_none(filler, cases) for filler in unchecked_fillers(left_side, roles)):
                    return True
        for left_side in self._at_most_one.keys() & subsumers:
            for roles in self._at_most_one[left_side]:
                new = unchecked_fillers(left_side, roles)
                if new and any(
                    self._disjoint(*pair) for pair in product(new, graph.fillers(subsumers, roles))
                ):
                    return True
        return False
