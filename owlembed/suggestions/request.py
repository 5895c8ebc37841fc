"""What `suggest` is asked for. All that can be refused without a model is refused here."""

from collections.abc import Iterable
from numbers import Integral
from typing import NamedTuple

from owlembed.changes import Kind
from owlembed.logic.inclusions import inclusions
from owlembed.logic.normal import BOTTOM, TOP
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
from owlembed.owl.query import parse
from owlembed.owl.render import HOLE
from owlembed.support.errors import QueryError, UsageError

_TRY_CHECK = "`owlembed reason --check` judges any axiom"
_SKOS = "http://www.w3.org/2004/02/skos/core#"
_MOST_ROWS = 10**9  # more than any list has, so a larger `top` means the same


class Request(NamedTuple):
    query: Term | None
    kinds: set[Kind]
    """Empty for the default ones."""
    top: int
    under: tuple[str, ...] = ()
    """The IRIs of the classes in whose branches the subjects lie. Empty for the whole ontology."""
    relations: tuple[str, ...] = ()
    """The IRIs of the properties, one of which each axiom uses. Empty for any axiom."""
    pattern: str | None = None
    """The id of the naming pattern whose gaps are to be listed, all of them."""

    @classmethod
    def of(
        cls,
        ontology: Ontology,
        query: str | None = None,
        kinds: Iterable[str] = (),
        top: int = 20,
        *,
        under: Iterable[str] = (),
        relations: Iterable[str] = (),
        pattern: str | None = None,
    ) -> "Request":
        """From what the user typed. Classes and properties are labels, identifiers or IRIs."""
        if query is not None and pattern is not None:
            raise UsageError("give --query or --pattern, not both")
        if not isinstance(top, Integral) or top < 1:
            raise UsageError("top must be a whole number, and at least 1")
        try:
            wanted = {Kind(kind) for kind in _listed(kinds)}
        except ValueError as problem:
            raise UsageError(f"{problem}; choose from {', '.join(Kind)}") from None
        properties = _resolved(ontology, relations, "P")
        if properties and query is None and wanted and wanted <= {Kind.SUBCLASS, Kind.TYPE}:
            raise UsageError("--relation goes with --kind relation, definition or link")
        if query is None and not wanted & {Kind.TYPE, Kind.LINK}:
            _require_hierarchy(ontology)
        return cls(
            query=None if query is None else _parsed_query(ontology, query),
            kinds=wanted,
            top=min(int(top), _MOST_ROWS),
            under=_resolved(ontology, under, "C"),
            relations=properties,
            pattern=pattern,
        )


def has_class_hierarchy(ontology: Ontology) -> bool:
    """Whether any axiom puts a class under another, or relates it to one."""
    forms = ontology.forms
    subs, sups = forms.rows["nf1"].T
    related, _, _ = forms.rows["nf3"].T
    under_a_class = forms.named[subs] & (sups != TOP) & (sups != BOTTOM)
    return bool(under_a_class.any() or forms.named[related].any() or len(forms.rows["nf2"]))


def _require_hierarchy(ontology: Ontology) -> None:
    if has_class_hierarchy(ontology):
        return
    message = f"{ontology.path.name} has no class hierarchy, so there are no gaps in one to find"
    if any(iri.startswith(_SKOS) for iri in ontology.entities["C"]):
        message += "; SKOS concepts are individuals, and skos:broader is no subclass axiom"
    elif ontology.entities["I"]:
        message += "; --kind type and --kind link rank assertions about its individuals"
    raise QueryError(message)


def _listed(values: Iterable[str]) -> Iterable[str]:
    """One string is one value, and not its letters."""
    return [values] if isinstance(values, str) else values


def _resolved(ontology: Ontology, names: Iterable[str], entity_kind: str) -> tuple[str, ...]:
    iris = []
    for name in _listed(names):
        if not name.strip():
            raise UsageError("--under and --relation each need a name")
        try:
            iris.append(ontology.names.resolve(name.strip(), entity_kind))
        except ValueError as problem:
            raise QueryError(str(problem)) from None
        _require_live(ontology, iris[-1])
    return tuple(iris)


def _require_live(ontology: Ontology, iri: str) -> None:
    names = ontology.names
    if iri in names.obsolete:
        message = f"{names.show(iri)} is obsolete"
        if replacements := names.replacements(iri):
            message += f"; use {' or '.join(replacements)}"
        raise QueryError(message)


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


def _parsed_query(ontology: Ontology, query: str) -> Term:
    term, names = parse(query, ontology.names), ontology.names
    for iri in names_in(term):
        _require_live(ontology, iri)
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
