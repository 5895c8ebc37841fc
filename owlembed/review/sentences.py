"""A change as a sentence for someone who does not read OWL."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from owlembed.changes import Action, Change, NewTerm
from owlembed.logic.terms import THING, Compound, Term
from owlembed.ontology.ontology import Ontology
from owlembed.owl.names import one_line
from owlembed.review.notation import Notation

_PREPOSITIONS = set(
    "about after as at before by during for from in into of on over through to under with".split()
)
_AUXILIARIES = {"is", "has", "was", "had", "can", "may"}
_THIRD_PERSON = re.compile(r"[a-z]+[^siu]s")
_BOUNDS = {
    "ObjectMinCardinality": "at least",
    "ObjectMaxCardinality": "at most",
    "ObjectExactCardinality": "exactly",
}


class Span(NamedTuple):
    """A stretch of text, which names a term if it has an IRI."""

    text: str
    iri: str = ""


Words = tuple[Span, ...]


def plain(words: Words) -> str:
    return "".join(span.text for span in words)


def _words(*parts: str | Words) -> Words:
    spans: list[Span] = []
    for part in parts:
        spans += [Span(part)] if isinstance(part, str) else part
    return tuple(spans)


def _joined(separator: str, phrases: Iterable[Words]) -> Words:
    parts = [part for phrase in phrases for part in (separator, phrase)]
    return _words(*parts[1:])


def spaced(name: str) -> str:
    """`part_of` and `partOf` as `part of`."""
    if " " in name:
        return name
    return re.sub(r"(?<=[a-z])[A-Z](?=[a-z])", lambda hump: " " + hump[0].lower(), name).replace("_", " ")


def verb_phrase(label: str) -> str:
    """A property's label as it reads after a subject: `has part`, `is part of`, `has as author`."""
    phrase = spaced(label)
    words = phrase.lower().split() or [""]
    head = next((word for word in words if not word.endswith("ly")), words[0])
    if head in _AUXILIARIES or _THIRD_PERSON.fullmatch(head):
        return phrase
    if _PREPOSITIONS.intersection(words):
        return f"is {phrase}"
    return f"has as {phrase}"


class Phrasing:
    """Puts the terms of an ontology, and these new ones, into words."""

    def __init__(self, ontology: Ontology, new_terms: Iterable[NewTerm] = ()) -> None:
        self.new_terms = {term.iri: term for term in new_terms}
        self._notation = Notation(ontology, self.new_terms)

    def label(self, iri: str) -> str:
        return one_line(self._notation.label(iri))

    def manchester(self, item: Change | Term) -> str:
        return self._notation.text(item)

    def name(self, iri: str) -> Words:
        return (Span("thing" if iri == THING else self.label(iri), iri),)

    def noun(self, expression: Term) -> Words:
        """What follows `every` or `some`."""
        match expression:
            case str():
                return self.name(expression)
            case "ObjectUnionOf", *parts:
                return _joined(" or ", map(self._inner_noun, parts))
            case "ObjectIntersectionOf", str(genus), *parts:
                return _words(self.name(genus), " that ", _joined(" and ", map(self.predicate, parts)))
        return _words("thing that ", self.predicate(expression))

    def _inner_noun(self, expression: Term) -> Words:
        """Brackets show where a nested expression ends."""
        noun = self.noun(expression)
        return noun if isinstance(expression, str) else _words("(", noun, ")")

    def _verb(self, role: str) -> str:
        return verb_phrase(self.label(role))

    def predicate(self, expression: Term) -> Words:
        """What is said of a member of the class."""
        match expression:
            case str():
                return _words("is a kind of ", self.name(expression))
            case "ObjectSomeValuesFrom", str(role), filler:
                return _words(f"{self._verb(role)} some ", self._inner_noun(filler))
            case "ObjectAllValuesFrom", str(role), filler:
                return _words(f"{self._verb(role)} only ", self._inner_noun(filler))
            case "ObjectHasValue", str(role), individual:
                return _words(f"{self._verb(role)} ", self.name(individual))
            case head, count, str(role), filler if head in _BOUNDS:
                return _words(f"{self._verb(role)} {_BOUNDS[head]} {count} ", self._inner_noun(filler))
            case "ObjectIntersectionOf", *parts:
                return _joined(" and ", map(self.predicate, parts))
            case "ObjectUnionOf", *parts:
                return _words("either ", _joined(" or ", map(self.predicate, parts)))
            case "ObjectComplementOf", inner:
                return _words("is no ", self._inner_noun(inner))
        return _words(f"satisfies ({self.manchester(expression)})")

    def statement(self, axiom: Compound) -> Words:
        """An axiom that has no plain reading stays in Manchester syntax."""
        match axiom:
            case "SubClassOf", str(sub), str(sup):
                return _words(self.name(sub), " ", self.predicate(sup))
            case "SubClassOf", sub, sup:
                return _words("Every ", self.noun(sub), " ", self.predicate(sup))
            case "EquivalentClasses", str(first), str(second):
                return _words(self.name(first), " is the same as ", self.name(second))
            case "EquivalentClasses", str(defined), expression:
                return _words(self.name(defined), " is defined as any ", self.noun(expression))
            case "EquivalentClasses", *classes:
                return _words(_joined(", ", map(self._inner_noun, classes)), " are all the same")
            case "DisjointClasses", _, _, _, *_:
                return _words("Nothing is two of ", _joined(", ", map(self._inner_noun, axiom[1:])))
            case "DisjointClasses", first, second:
                return _words("No ", self.noun(first), " ", self.predicate(second))
            case "ClassAssertion", str(cls), individual:
                return _words(self.name(individual), " is an instance of ", self.name(cls))
            case "ClassAssertion", expression, individual:
                return _words(self.name(individual), " ", self.predicate(expression))
            case "ObjectPropertyAssertion", str(role), source, target:
                return _words(self.name(source), f" {self._verb(role)} ", self.name(target))
            case "ObjectPropertyDomain", str(role), domain:
                return _words(f"Whatever {self._verb(role)} something ", self.predicate(domain))
            case "ObjectPropertyRange", str(role), filler:
                return _words(f"Anything {self._verb(role)} only ", self._inner_noun(filler))
        return _words(self.manchester(axiom))

    def sentence(self, change: Change) -> Words:
        if change.action == Action.CREATE:
            return _words("Add the new term ", self.name(change.axiom[1][1]), ".")
        statement = self.statement(change.axiom)
        if change.action == Action.REMOVE:
            return _words("Remove the statement “", statement, "”.")
        if change.action == Action.FLAG:
            return _words("An editor should look into “", statement, "”.")
        if change.old is not None:
            return _words("Replace “", self.statement(change.old), "” with “", statement, "”.")
        return _words(statement, ".")
