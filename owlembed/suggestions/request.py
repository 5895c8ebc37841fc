"""What `suggest` is asked for. All that can be refused without a model is refused here."""

from collections.abc import Iterable
from typing import NamedTuple

from owlembed.changes import Kind
from owlembed.embedding.words import split_words
from owlembed.logic.inclusions import inclusions
from owlembed.logic.terms import (
    AND,
    AXIOM_SHAPES,
    HELPER,
    NOTHING,
    ONE_OF,
    SOME,
    SUBCLASS,
    THING,
    VALUE,
    Term,
    names_in,
)
from owlembed.ontology.ontology import Ontology
from owlembed.owl.names import one_line
from owlembed.owl.query import parse
from owlembed.owl.render import HOLE
from owlembed.support.errors import QueryError, UsageError

_TRY_CHECK = "`owlembed reason --check` judges any axiom"


class Request(NamedTuple):
    query: Term | None
    new_term: str | None
    kinds: set[Kind]
    top: int

    @classmethod
    def of(
        cls, ontology: Ontology, query: str | None, new_term: str | None, kinds: Iterable[str], top: int
    ) -> "Request":
        if query is not None and new_term is not None:
            raise UsageError("give --query or --new-term, not both")
        if top < 1:
            raise UsageError("top must be at least 1")
        if new_term is not None and not split_words(new_term):
            raise UsageError("the new term's label has no words")
        try:
            wanted = set(map(Kind, [kinds] if isinstance(kinds, str) else kinds))
        except ValueError as problem:
            raise UsageError(f"{problem}; choose from {', '.join(Kind)}") from None
        return cls(
            None if query is None else _checked(ontology, query), new_term and one_line(new_term), wanted, top
        )


def _require_el(term: Term, ontology: Ontology) -> None:
    if term[0] == AND:
        for part in term[1:]:
            _require_el(part, ontology)
    elif term[0] in (SOME, VALUE) and isinstance(term[1], str):
        _require_el(term[2], ontology)
    elif not isinstance(term, str) and not (term[0] == ONE_OF and len(term) == 2):
        raise QueryError(
            f"{ontology.render(term)} is outside EL++; a query may use 'and', 'some' and 'value'"
        )


def _checked(ontology: Ontology, query: str) -> Term:
    term, names = parse(query, ontology.names), ontology.names
    for iri in names_in(term):
        if iri in names.obsolete:
            others = names.replacements(iri)
            raise QueryError(f"{names.show(iri)} is obsolete" + f"; use {' or '.join(others)}" * bool(others))
        if iri in (THING, NOTHING) or iri.startswith(HELPER):
            raise QueryError(f"{names.show(iri)} cannot be part of a suggestion; {_TRY_CHECK}")
        if iri != HOLE and not any(iri in iris for iris in ontology.entities.values()):
            raise QueryError(f"unknown name <{iri}>")
    sides, open_ended = [term], HOLE in names_in(term)
    if isinstance(term, tuple) and term[0] in AXIOM_SHAPES:
        ranked = (SUBCLASS, "ClassAssertion", "ObjectPropertyAssertion")
        if term[0] == "EquivalentClasses" and open_ended:
            raise QueryError("to find a definition, query the class itself with --kind definition")
        if term[0] not in (*ranked, "EquivalentClasses"):
            raise QueryError(f"only SubClassOf, EquivalentTo and Type axioms are ranked; {_TRY_CHECK}")
        sides = [side for pair in inclusions(term) or () for side in pair]
        if (ONE_OF, HOLE) in sides:
            raise QueryError("the ? cannot stand for the individual before Type")
    elif open_ended:
        raise QueryError("a ? belongs in an axiom, as in 'A SubClassOf ?'")
    for side in sides:
        _require_el(side, ontology)
        if (
            (open_ended or side is term)
            and HOLE not in names_in(side)
            and ontology.reasoner.follows((SUBCLASS, side, NOTHING))
        ):
            empty = ontology.render((SUBCLASS, side, NOTHING))
            raise QueryError(
                f'{ontology.render(side)} is unsatisfiable; see why with `reason --explain "{empty}"`'
            )
    return term
