"""The upper bound of a hidden filler: the strongest kept expression that is over it."""

from collections import defaultdict
from collections.abc import Iterable, Set
from typing import Any

from owlembed.logic.canonical import Link
from owlembed.logic.expressions import conjunction, conjuncts, size, some
from owlembed.logic.inclusions import Inclusion
from owlembed.logic.normal import BOTTOM
from owlembed.logic.terms import NOTHING, Term
from owlembed.transform.forgetting.cycles import dependencies, resolve
from owlembed.transform.forgetting.ledger import MAX_SIZE, Reason
from owlembed.transform.forgetting.problem import Problem


class Consequences:
    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._owned: dict[int, list[Term]] = defaultdict(list)
        """Concept -> the unnamed expressions that are over it and that the kept names do not give."""
        for concept, term in problem.fillers.items():
            self._owned[concept] += [part for part in conjuncts(term) if not isinstance(part, str)]
        for sub, sup in problem.inclusions:
            if sub in problem.detectors and problem.hides(sub) and not isinstance(sup, str):
                self._owned[problem.detectors[sub]].append(sup)
        self._parts: dict[int, tuple[list[Term], list[Link]]] = {}
        self._inherited: dict[int, tuple[list[Term], set[str]]] = {}
        self.values: dict[int, Term] = {}
        self.definitions: list[Inclusion] = []
        """What is over each helper."""

    def inherited(self, node: int) -> tuple[list[Term], Set[str]]:
        """The lowest kept classes over a node, and all that is stated to be over those.

        Only stated subsumptions may be used here: an entailed one may rest on what is left out.
        """
        if node not in self._inherited:
            problem = self._problem
            names: list[Any] = [problem.terms[c] for c in sorted(problem.above(node) & problem.kept)]
            over = {name: problem.told.ancestors(name) for name in names}
            lowest = set(names).difference(*(found for name, found in over.items() if name not in found))
            self._inherited[node] = [n for n in names if n in lowest], set().union(*over.values())
        return self._inherited[node]

    def own_terms(self, node: int) -> list[Term]:
        problem, inherited = self._problem, self.inherited(node)[1]
        owners = [c for c in problem.above(node) & self._owned.keys() if problem.terms[c] not in inherited]
        return [problem.real.get(term, term) for owner in sorted(owners) for term in self._owned[owner]]

    def parts(self, node: int) -> tuple[list[Term], list[Link]]:
        """The kept conjuncts of a node's bound, and the links whose fillers are still to be bounded."""
        if node not in self._parts:
            problem = self._problem
            if node in problem.terms and not problem.hides(problem.terms[node]):
                self._parts[node] = [problem.terms[node]], []
            elif BOTTOM in problem.above(node):
                self._parts[node] = [NOTHING], []
            else:
                names, terms = self.inherited(node)[0], self.own_terms(node)
                links = [link for term in terms if term in problem.edges for link in problem.shown(term)]
                self._parts[node] = [*names, *(term for term in terms if not problem.hides(term))], links
        return self._parts[node]

    def solve(self, nodes: Iterable[int]) -> None:
        """Find `values` for these nodes."""
        graph = dependencies(nodes, lambda node: (filler for _, filler in self.parts(node)[1]))
        cut: list[int] = []

        def cut_at(node: int) -> None:
            cut.append(node)
            self.values[node] = self._helper(node, "cycle")

        resolve(graph, self._single, lambda _: False, cut_at)
        self.definitions += [(self.values[node], self._bound(node)) for node in cut]

    def restrictions(self, link: Link) -> list[Term]:
        """What a link with a solved filler says in kept names."""
        return [some([role], self.values[link[1]]) for role in self._problem.supers(link[0])]

    def _helper(self, node: int, reason: Reason) -> str:
        return self._problem.ledger.helper(self._problem.meaning(node), reason)

    def _bound(self, node: int) -> Term:
        terms, links = self.parts(node)
        restrictions = (term for link in links for term in self.restrictions(link))
        return self._problem.base.shortest(conjunction([*terms, *restrictions]))

    def _single(self, node: int) -> None:
        self.values[node] = term = self._bound(node)
        if size(term) > MAX_SIZE and self.parts(node)[1]:
            self.values[node] = self._helper(node, "budget")
            self.definitions.append((self.values[node], term))
