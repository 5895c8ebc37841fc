"""Two ways to remove a name that lose nothing in any logic: it may be empty, or it has a definition."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from typing import Any

from owlembed.logic.expressions import in_el, mentions, size
from owlembed.logic.inclusions import inclusions
from owlembed.logic.terms import (
    AND,
    EQUIVALENT,
    NOTHING,
    OR,
    SOME,
    Compound,
    Term,
    names_in,
    substitute,
)
from owlembed.transform.forgetting.ledger import MAX_SIZE

Sources = dict[Compound, Compound]
"""Axioms, each with the stated axiom that it comes from."""


def empty(term: Any, unused: Set[str]) -> bool:
    """Whether an expression has no member when these classes and properties have none."""
    if isinstance(term, str):
        return term == NOTHING or term in unused
    head, *parts = term
    if head == OR:
        return all(empty(part, unused) for part in parts)
    if head.endswith(("MinCardinality", "ExactCardinality")):
        return parts[0] > 0 and any(empty(part, unused) for part in parts[1:])
    needs_all = ("IntersectionOf", "SomeValuesFrom", "HasValue", "HasSelf", "InverseOf", "Chain")
    return head.endswith(needs_all) and any(empty(part, unused) for part in parts)


def _beyond_el(term: Term) -> Iterator[str]:
    if not isinstance(term, str):
        for part in term[1:]:
            yield from _beyond_el(part) if term[0] in (AND, OR, SOME) else names_in(part)


def _demands(axiom: Compound, unused: Set[str]) -> set[str] | None:
    """The names that the axiom may give members; None if it holds whenever `unused` are empty."""
    head, *parts = axiom
    if head.startswith("Disjoint") and head != "DisjointUnion":
        members = [part for part in parts if not empty(part, unused)]
        return {name for part in members for name in _beyond_el(part)} if len(members) > 1 else None
    if (pairs := inclusions(axiom)) is not None:
        pairs = [(sub, sup) for sub, sup in pairs if not empty(sub, unused)]
        return {name for sub, sup in pairs for name in (*_beyond_el(sub), *names_in(sup))} if pairs else None
    triggers = parts if head.startswith(("Equivalent", "InverseObject")) else parts[:1]
    idle = head != "ReflexiveObjectProperty" and all(empty(part, unused) for part in triggers)
    return None if idle else set(names_in(axiom))


def split_unused(axioms: Iterable[Compound], hidden: Set[str]) -> tuple[set[str], set[Compound]]:
    """The hidden names that nothing gives a member, and the axioms that still matter without them."""
    queue, unused, active = list(axioms), set(hidden), set()
    users = defaultdict(list)
    for axiom in queue:
        for name in hidden & set(names_in(axiom)):
            users[name].append(axiom)
    while queue:
        used = set()
        for axiom in queue:
            if (demands := _demands(axiom, unused)) is not None:
                active.add(axiom)
                used |= demands & unused
        unused -= used
        queue = list({axiom for name in used for axiom in users[name]})
    return unused, active


def unfold(sources: Sources, hidden: Set[str]) -> Sources:
    """Replace each hidden class that has an EL++ definition by it, unless an axiom would grow too long."""
    sources, users = dict(sources), defaultdict[str, set[Compound]](set)

    def file(axiom: Compound) -> None:
        for name in hidden & set(names_in(axiom)):
            users[name].add(axiom)

    for axiom in sources:
        file(axiom)
    for name in sorted(users):
        axioms = sorted(users[name] & sources.keys(), key=repr)
        equals = [part for a in axioms if a[0] == EQUIVALENT and name in a for part in a[1:]]
        equals = [part for part in equals if in_el(part) and not mentions(part, {name})]
        if not equals or any(axiom[0] == "DLSafeRule" for axiom in axioms):
            continue
        definition = min(equals, key=lambda part: (size(part), mentions(part, hidden)))
        unfolded = [(axiom, substitute(axiom, {name: definition})) for axiom in axioms]
        if all(size(new) <= max(MAX_SIZE, size(old)) for old, new in unfolded):
            for old, new in unfolded:
                sources.setdefault(new, sources.pop(old))
                file(new)
    return sources
