"""One term as an editor sees it: its texts, its axioms, its place, and how its siblings are modelled."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from owlembed.checking.hierarchy import Hierarchy
from owlembed.logic.expressions import conjuncts
from owlembed.logic.terms import EQUIVALENT, SOME, SUBCLASS, Compound, Term, make
from owlembed.mcp.answers import Answer, listed, short, term
from owlembed.ontology.ontology import Ontology
from owlembed.owl.render import HOLE
from owlembed.review.briefing import Briefer, superclasses_in

_MOST_PATTERNS = 5
_FEWEST_SHARING = 2


def _without_fillers(expression: Term) -> Term:
    match expression:
        case "ObjectSomeValuesFrom", role, _:
            return (SOME, role, HOLE)
        case "ObjectIntersectionOf" as head, *_:
            parts: list[Any] = [_without_fillers(part) for part in conjuncts(expression)]
            return make(head, parts)
    return expression


def _pattern(axiom: Compound) -> Compound | None:
    """A relation or a logical definition, with `?` for its subject and its fillers."""
    if axiom[0] in (SUBCLASS, EQUIVALENT) and len(axiom) == 3 and not isinstance(axiom[2], str):
        return (axiom[0], HOLE, _without_fillers(axiom[2]))
    return None


class Describer:
    """Keeps the indexes of one version of the ontology."""

    def __init__(self, ontology: Ontology) -> None:
        self.ontology, self.briefer = ontology, Briefer(ontology)

    @cached_property
    def _hierarchy(self) -> Hierarchy:
        return Hierarchy(self.ontology)

    @cached_property
    def _stated_children(self) -> dict[Term, set[str]]:
        children = defaultdict(set)
        for subject, axioms in self.briefer.axioms_about.items():
            for axiom in axioms:
                for sup in superclasses_in(axiom)[1]:
                    children[sup].add(subject)
        return dict(children)

    def _rendered(self, terms: Iterable[Term]) -> list[str]:
        return sorted(map(self.ontology.render, terms))

    def _sibling_patterns(self, iri: str, parents: set[str]) -> list[Answer]:
        siblings = {child for parent in parents for child in self._stated_children.get(parent, ())} - {iri}
        about = self.briefer.axioms_about
        counts: Counter[Compound] = Counter()
        uses = defaultdict(list)
        for sibling in siblings:
            patterns = {axiom: pattern for axiom in about[sibling] if (pattern := _pattern(axiom))}
            counts.update(set(patterns.values()))
            for axiom, pattern in patterns.items():
                uses[pattern].append(axiom)
        commonest = sorted(counts, key=lambda pattern: (-counts[pattern], repr(pattern)))[:_MOST_PATTERNS]
        own = set(map(_pattern, about.get(iri, ())))
        return [
            {
                "pattern": self.ontology.render(pattern),
                "siblings": f"{counts[pattern]} of {len(siblings)}",
                "example": self.ontology.render(min(uses[pattern], key=repr)),
                "this_term_has_it": pattern in own,
            }
            for pattern in commonest
            if counts[pattern] >= min(_FEWEST_SHARING, len(siblings))
        ]

    def _place_of_class(self, iri: str) -> Answer:
        hierarchy = self._hierarchy
        if iri in hierarchy.unsatisfiable:
            return {"unsatisfiable": True}
        stated = {sup for sup in self.briefer.stated(iri) if isinstance(sup, str)}
        inferred = hierarchy.parents(iri)
        return {
            "stated_parents": self._rendered(stated),
            "inferred_parents": self._rendered(inferred),
            "equivalent_to": self._rendered(hierarchy.equivalents(iri)),
            **listed("stated_children", self._rendered(self._stated_children.get(iri, ()))),
            "sibling_patterns": self._sibling_patterns(iri, inferred),
        }

    def describe(self, iri: str, kind: str) -> Answer:
        """`kind` is C for a class, P for a property and I for an individual."""
        ontology, card = self.ontology, self.briefer.card(iri)
        if kind == "P":
            axioms = [axiom for axiom in ontology.axioms if iri in axiom[1:3] and "Assertion" not in axiom[0]]
        else:
            axioms = self.briefer.axioms_about.get(iri, [])
        source = ontology.source_of(iri)
        answer = {
            "name": ontology.names.show(iri, kind),
            "label": card.label,
            **term(card),
            "iri": iri,
            "file": source and str(source),
            "synonyms": card.synonyms,
            "use_instead": ontology.names.replacements(iri) if card.is_obsolete else None,
            **listed("axioms", self._rendered(axioms)),
        }
        if kind == "C" and iri in ontology.forms.concept_ids:
            answer |= self._place_of_class(iri)
        return short(answer)
