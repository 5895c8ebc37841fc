"""The clauses of one forgetting, tied to the nodes of a reasoner over the whole ontology."""

from collections.abc import Iterable, Iterator, Set
from typing import Any

from owlembed.logic.canonical import Canonical, Link
from owlembed.logic.expressions import EXACT, MIN, conjunction, folded, mentions, some
from owlembed.logic.inclusions import inclusions
from owlembed.logic.normal import BOTTOM, TOP
from owlembed.logic.normalize import respelt
from owlembed.logic.terms import AND, HELPER, OR, SOME, SUBCLASS, Compound, Term
from owlembed.transform.forgetting.clauses import RANGE, Clauses
from owlembed.transform.forgetting.hierarchy import Hierarchy
from owlembed.transform.forgetting.ledger import Ledger
from owlembed.transform.forgetting.properties import Properties


def hidden_parts(term: Term, hidden: Set[str]) -> Iterator[Term]:
    """The expression and all that is in it, as far as they name something hidden; and their fillers."""
    yield term
    if not isinstance(term, str) and mentions(term, hidden):
        for part in term[2:] if term[0] == SOME else term[1:] if term[0] in (AND, OR) else ():
            if term[0] == SOME or mentions(part, hidden):
                yield from hidden_parts(part, hidden)


class Problem:
    """An *edge* is a restriction on a right side that names something hidden."""

    def __init__(
        self,
        kept_axioms: set[Compound],
        classes: Set[str],
        clauses: Clauses,
        properties: Properties,
        told: Hierarchy,
        base: Canonical,
        ledger: Ledger,
    ) -> None:
        self.hidden, self.inclusions, self.ranges = clauses.hidden, clauses.inclusions, clauses.ranges
        self.properties, self.told, self.base, self.ledger = properties, told, base, ledger
        restated = [(SUBCLASS, *pair) for pair in self.inclusions] + [(RANGE, *pair) for pair in self.ranges]
        self.full = full = Canonical({*kept_axioms, *restated, *clauses.property_axioms})
        lefts = (sub for sub, _ in self.inclusions if self.hides(sub))
        tested = list(dict.fromkeys(part for sub in lefts for part in hidden_parts(sub, self.hidden)))
        self.detectors = dict(zip(tested, full.detectors(tested), strict=True))
        """The concept for each part of a left side."""

        self.edges: dict[Any, Link] = {}
        self.sources: dict[Term, Compound] = {}
        ranges = sorted((axiom[2] for axiom in (*kept_axioms, *restated) if axiom[0] == RANGE), key=repr)
        self.fillers = {full.node(term): folded(term) for term in ranges}
        for (_, sup), source in (*self.inclusions.items(), *self.ranges.items()):
            for edge in hidden_parts(sup, self.hidden):
                if edge[0] == SOME and self.hides(edge):
                    self.edges[edge], self.sources[edge] = full.link(edge[1], edge[2]), source
                    self.fillers[full.node(edge[2])] = edge[2]
        self._hidden_ends = {node for edge, (_, node) in self.edges.items() if self.hides(edge[2])}
        self.bypassing = {full.role(role) for word, role in properties.broken if word}
        starts = {word[:end] for word, _ in properties.broken for end in range(2, len(word))}
        self.bypassing |= {full.role(name) for name, word in properties.prefixes.items() if word in starts}
        """The roles that a chain leads to which the result will not have."""
        severed = full.graph.nominals and any(edge[1] in self.hidden for edge in self.edges)
        if self.bypassing or severed:  # any filler of the ontology may then have to be spelt out
            self.fillers |= {full.node(term): folded(term) for term in _fillers([*kept_axioms, *restated])}

        concepts = full.forms.concepts
        made_up = {c for c in concepts if isinstance(c, str) and c.startswith(HELPER)} - classes - self.hidden
        self.terms = {i: c for i, c in enumerate(concepts) if c not in made_up}
        self.kept = {i for i, c in self.terms.items() if c not in self.hidden} - {TOP, BOTTOM}
        self.terms |= {concept: term for term, concept in self.detectors.items()} | self.fillers
        self.real: dict[Term, Term] = {}
        """The edges whose filler is kept as a helper, with what they become."""
        self._supers: dict[int, list[str]] = {}
        self._onward: dict[Link, list[Link]] = {}

    def hides(self, term: Term) -> bool:
        return mentions(term, self.hidden)

    def above(self, node: int) -> set[int]:
        return self.full.graph.above[node]

    def word(self, role: int) -> tuple[str, ...]:
        name = self.full.forms.roles[role]
        return self.properties.prefixes.get(name, (name,))

    def meaning(self, node: int) -> Any:
        """The expression, in the source's names, that a node stands for."""
        if node in self.terms:
            return self.terms[node]
        return conjunction(self.full.strongest(self.terms[c] for c in self.above(node) & self.terms.keys()))

    def restriction(self, link: Link) -> Any:
        return some(self.word(link[0]), self.meaning(link[1]))

    def supers(self, role: int) -> list[str]:
        """The lowest kept properties that are over a role."""
        if role not in self._supers:
            # The beginning of a chain has super-properties if the rest is reflexive.
            words = map(self.word, self.full.roles.above(role)) if self.word(role)[1:] else [self.word(role)]
            nearest = self.properties.hierarchy.nearest
            self._supers[role] = sorted({r for name, *more in words if not more for r in nearest(name, True)})
        return self._supers[role]

    def onward(self, link: Link) -> list[Link]:
        """The links that chains make of this one and a next one, where the result may not show them."""
        if link not in self._onward:
            compositions = self.full.roles.compositions.get(link[0])
            self._onward[link] = [
                (whole, node)
                for role, node in (self.full.links(link[1]) if compositions else ())
                if self.bypassing or node in self._hidden_ends
                for whole in sorted((compositions or {}).get(role, ()))
            ]
        return self._onward[link]

    def shown(self, edge: Term) -> list[Link]:
        """The links that stand for an edge in the result: its own, and those of chains that are lost."""
        queue = [self.edges[edge]]
        seen = set(queue)
        for link in queue if self.bypassing else ():
            fresh = [other for other in self.onward(link) if other not in seen]
            seen.update(fresh)
            queue += dict.fromkeys(fresh)
        links = [queue[0], *(link for link in queue[1:] if link[0] in self.bypassing)]
        return [link for link in links if self.supers(link[0])]


def _fillers_in(term: Term) -> Iterator[Term]:
    term = respelt(term)
    if term[0] in (SOME, MIN, EXACT):
        yield term[-1]
    for part in term[1:] if term[0] == AND else term[-1:] if term[0] in (SOME, MIN, EXACT) else ():
        yield from _fillers_in(part)


def _fillers(axioms: Iterable[Compound]) -> list[Term]:
    found = set[Term]()
    for axiom in axioms:
        for sup in [axiom[2]] if axiom[0] == RANGE else [sup for _, sup in inclusions(axiom) or ()]:
            found.update(_fillers_in(sup))
    return sorted((term for term in found if not isinstance(term, str)), key=repr)
