"""Builds class expressions with ⊓ and ⊔ flattened and ⊤ and ⊥ folded away."""

from collections.abc import Callable, Iterable, Sequence, Set
from typing import Any

from owlembed.logic.terms import AND, NOT, NOTHING, OR, SOME, THING, VALUE, Term, make, names_in

ONLY = "ObjectAllValuesFrom"
MIN, MAX, EXACT = (f"Object{bound}Cardinality" for bound in ("Min", "Max", "Exact"))


def size(term: Term) -> int:
    """How many occurrences of names a term has."""
    return 1 if isinstance(term, str) else sum(1 for _ in names_in(term))


def mentions(term: Term, names: Set[str]) -> bool:
    return term in names if isinstance(term, str) else not names.isdisjoint(names_in(term))


def conjuncts(term: Term) -> Sequence[Term]:
    if term[0] == AND:
        return [part for inner in term[1:] for part in conjuncts(inner)]
    return () if term == THING else (term,)


def in_el(term: Term) -> bool:
    """Whether it is built from names with ⊓, ∃ and `value` alone."""
    return isinstance(term, str) or (term[0] in (AND, SOME, VALUE) and all(map(in_el, term[1:])))


def _join(head: str, parts: Iterable[Term], neutral: str, absorbing: str) -> Any:
    flat = {member for part in parts for member in (part[1:] if part[0] == head else (part,))} - {neutral}
    return absorbing if absorbing in flat else make(head, list(flat)) if flat else neutral


def conjunction(parts: Iterable[Term]) -> Any:
    return _join(AND, parts, THING, NOTHING)


def union(parts: Iterable[Term]) -> Any:
    return _join(OR, parts, NOTHING, THING)


def some(roles: Sequence[str], filler: Term) -> Any:
    """∃r₁.∃r₂. … filler"""
    for role in reversed(roles) if filler != NOTHING else ():
        filler = (SOME, role, filler)
    return filler


def bound(term: Any, upper: bool, hidden: Set[str], of_class: Callable[[str, bool], Term]) -> Any:
    """An expression without the hidden names that is over `term`, or under it if not `upper`."""

    def inner(part: Term, same: bool = True) -> Any:
        return bound(part, upper == same, hidden, of_class)

    if isinstance(term, str):
        return of_class(term, upper) if term in hidden else term
    head = term[0]
    if head in (AND, OR):
        return (conjunction if head == AND else union)(map(inner, term[1:]))
    if head == NOT:
        other = inner(term[1], False)
        return {THING: NOTHING, NOTHING: THING}.get(other, (NOT, other))
    if not mentions(term, hidden) and head != SOME:
        return term
    if head not in (SOME, ONLY, MIN, MAX, EXACT) or mentions(term[-2], hidden):
        return THING if upper else NOTHING
    if head == EXACT:
        return inner((AND, (MIN, *term[1:]), (MAX, *term[1:])))
    filler = inner(term[-1], head != MAX)
    if filler == (THING if head == ONLY else NOTHING):
        return NOTHING if head == SOME or (head == MIN and term[1]) else THING
    return (*term[:-1], filler)


def folded(term: Term) -> Any:
    return bound(term, True, frozenset(), lambda name, _: name)
