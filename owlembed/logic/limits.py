"""What `only` and "at most one" forbid. EL++ drops both, but a clash with them can be read off its graph."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product

from owlembed.logic.expressions import EXACT, MAX, ONLY, conjuncts
from owlembed.logic.inclusions import Inclusion, inclusions
from owlembed.logic.normal import BOTTOM, nominal
from owlembed.logic.reasoner import Reasoner
from owlembed.logic.terms import ONE_OF, OR, THING, Compound, Term


def _said(axiom: Compound) -> Iterator[Inclusion]:
    match axiom:
        case "FunctionalObjectProperty", role:
            yield THING, (MAX, 1, role, THING)
        case "ObjectPropertyRange", role, filler:
            yield THING, (ONLY, role, filler)
        case _:
            yield from ((sub, part) for sub, sup in inclusions(axiom) or () for part in conjuncts(sup))


def _cases(filler: Term) -> list[Term]:
    if filler[0] == OR:
        return [case for part in filler[1:] for case in _cases(part)]
    return list(map(nominal, filler[1:])) if filler[0] == ONE_OF else [filler]


class Limits:
    """Sound, and far from complete: it looks at a node's own restrictions, and no deeper."""

    def __init__(self, reasoner: Reasoner, axioms: Iterable[Compound]) -> None:
        self.graph, ids = reasoner.graph, reasoner.forms.role_ids
        self._limits: dict[int, list[tuple[set[int], list[int] | None]]] = defaultdict(list)
        """node -> (roles, what each of their fillers must be one of; or None if there is at most one)"""
        for sub, sup in (pair for axiom in axioms for pair in _said(axiom)):
            single = sup[0] in (MAX, EXACT) and sup[1] == 1 and sup[3] == THING
            if (single or sup[0] == ONLY) and sup[-2] in ids:
                *cases, node = reasoner.define([] if single else _cases(sup[2]), [sub])
                self._limits[node].append((reasoner.roles.below(ids[sup[-2]]), None if single else cases))

    def _clash(self, first: int, second: int) -> bool:
        node = self.graph.meet((first, second))
        self.graph.require([node])
        return BOTTOM in self.graph.above[node]

    def broken(self, node: int, gained: set[int]) -> bool:
        """Whether the subsumers that a node has just gained leave it no possible member."""
        graph = self.graph
        subsumers = graph.above[node]
        for limited in self._limits.keys() & subsumers:
            for roles, cases in self._limits[limited]:
                if not (new := graph.fillers(subsumers if limited in gained else gained, roles)):
                    continue
                if cases is None:
                    if any(self._clash(*pair) for pair in product(new, graph.fillers(subsumers, roles))):
                        return True
                elif any(all(self._clash(filler, case) for case in cases) for filler in new):
                    return True
        return False
