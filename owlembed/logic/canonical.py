"""Compares many expressions cheaply, by reading them off the reasoner's canonical model."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property

from owlembed.logic.expressions import conjunction, conjuncts, size, some
from owlembed.logic.normal import BOTTOM, TOP
from owlembed.logic.normalize import normalize, respelt
from owlembed.logic.reasoner import Reasoner
from owlembed.logic.terms import AND, HELPER, ONE_OF, OR, SOME, THING, Compound, Term, digest

Link = tuple[int, int]
"""A role, and the node that it leads to."""


def _leaves(term: Term, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], str]]:
    """The classes that an expression requires, each with the roles that lead to it."""
    for part in conjuncts(term):
        if isinstance(part, str):
            yield path, part
        elif part[0] == SOME and isinstance(part[1], str):
            yield from _leaves(part[2], (*path, part[1]))


class Canonical(Reasoner):
    """Each expression has a node, which stands for its least constrained member.

    The comparisons are sound, and may miss a subsumption that needs nominals.
    """

    def __init__(self, axioms: Collection[Compound]) -> None:
        super().__init__(normalize(axioms, all_opaque=True).forms)
        self.role, self.concept = self._names.role, self._names.concept
        self._nodes: dict[Term, int] = {}
        self._links: dict[int, list[Link]] = {}
        self._successors: dict[Link, list[int]] = {}
        self._holds: dict[tuple[int, Term], bool] = {}
        self._shortest: dict[Term, Term] = {}

    def detectors(self, terms: Sequence[Term]) -> list[int]:
        """For each expression, a concept that is over exactly the nodes that are under it."""
        return self.define(right=terms)

    def node(self, term: Term) -> int:
        if (node := self._nodes.get(term)) is None:
            node = self._nodes[term] = self.define(left=[term])[0]
        return node

    def link(self, role: str, filler: Term) -> Link:
        """Where ∃role.filler leads: to the filler, narrowed by the role's ranges."""
        restriction = self.graph.restriction(self.role(role), self.node(filler))
        self.graph.require([restriction])
        return self.graph.restrictions[restriction]

    def links(self, node: int) -> list[Link]:
        if node not in self._links:
            restrictions = self.graph.restrictions
            self._links[node] = sorted(restrictions[n] for n in self.graph.above[node] if n in restrictions)
        return self._links[node]

    def successors(self, node: int, role: str) -> list[int]:
        key = self.role(role), node
        if key not in self._successors:
            self._successors[key] = self._reached(node, key[0])
        return self._successors[key]

    @cached_property
    def individuals_vary(self) -> bool:
        """Whether the members of a class can tell something new about an individual."""
        self.classify()
        nominals = self.graph.nominals
        return bool(self._near_nominals()) or any(n >= 0 for n in self.graph.descendants(nominals) - nominals)

    def holds(self, node: int, term: Term) -> bool:
        """Whether the node is under the expression."""
        above = self.graph.above[node]
        if isinstance(term, str):
            return self.concept(term) in above or BOTTOM in above
        if term[0] == AND:
            return all(self.holds(node, part) for part in term[1:])
        if (known := self._holds.get((node, term))) is None:
            match respelt(term):
                case "ObjectSomeValuesFrom", str(role), filler:
                    known = any(self.holds(other, filler) for other in self.successors(node, role))
                case (head, _) as nominal if head == ONE_OF:
                    known = self.concept(nominal) in above
                case other:
                    known = self.concept(HELPER + digest(other)) in above
                    known = known or (other[0] == OR and any(self.holds(node, part) for part in other[1:]))
            known = self._holds[node, term] = known or BOTTOM in above
        return known

    def _order(self, terms: Sequence[Term]) -> list[set[int]]:
        """For each expression, the places of the others that are over it.

        Each is filed under its rarest leaf, so that few pairs have to be compared.
        """
        leaves = [list(_leaves(term)) or [((), THING)] for term in terms]
        counts = Counter(leaf for found in leaves for leaf in found)
        filed: dict[tuple[str, ...], dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
        for place, found in enumerate(leaves):
            path, name = min(found, key=counts.__getitem__)
            filed[path][self.concept(name)].append(place)
        order = []
        for place, node in enumerate(map(self.node, terms)):
            candidates = set[int]()
            for path, by_name in filed.items():
                ends = {node}
                for role in path:
                    ends = {other for end in ends for other in self.successors(end, role)}
                for end in ends:
                    candidates.update(*(by_name[name] for name in by_name.keys() & self.graph.above[end]))
            order.append({other for other in candidates - {place} if self.holds(node, terms[other])})
        return order

    def _extremes(self, terms: Iterable[Term], weakest: bool) -> list[Term]:
        ordered = list(set(terms))
        if len(ordered) < 2:
            return ordered
        ordered.sort(key=lambda term: (size(term), repr(term)))
        over = self._order(ordered)
        pairs = [(sub, sup) for sub, sups in enumerate(over) for sup in sups]
        beaten = {max(a, b) if a in over[b] else a if weakest else b for a, b in pairs}
        # An incomplete comparison need not be transitive, so each loser must lose to a winner.
        beaten &= {a if weakest else b for a, b in pairs if (b if weakest else a) not in beaten}
        return [term for place, term in enumerate(ordered) if place not in beaten]

    def weakest(self, terms: Iterable[Term]) -> list[Term]:
        """The expressions that are under no other, the shortest first. Their union is unchanged."""
        return self._extremes(terms, True)

    def strongest(self, terms: Iterable[Term]) -> list[Term]:
        """The expressions that are over no other, the shortest first. Their intersection is unchanged."""
        return self._extremes(terms, False)

    def shortest(self, term: Term) -> Term:
        """An equivalent expression, without the conjuncts that another one or a range implies."""
        if isinstance(term, str) or term[0] not in (AND, SOME):
            return term
        if term not in self._shortest:
            if term[0] == AND:
                self._shortest[term] = conjunction(self.strongest(map(self.shortest, term[1:])))
            else:
                parts = conjuncts(self.shortest(term[2]))
                if len(parts) > 1 and isinstance(term[1], str):
                    given = self.link(term[1], THING)[1]
                    parts = [part for part in parts if given == TOP or not self.holds(given, part)]
                self._shortest[term] = some([term[1]], conjunction(parts))
        return self._shortest[term]
