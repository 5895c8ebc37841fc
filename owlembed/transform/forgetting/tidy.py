"""Makes new inclusions readable: short, without repeats, and in OWL's usual forms."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from owlembed.logic.canonical import Canonical
from owlembed.logic.expressions import conjunction, conjuncts
from owlembed.logic.inclusions import Inclusion
from owlembed.logic.terms import AND, NOTHING, ONE_OF, SOME, SUBCLASS, THING, VALUE, Compound, Term, make
from owlembed.transform.forgetting.hierarchy import Hierarchy


def _with_values(term: Any) -> Any:
    match term:
        case "ObjectSomeValuesFrom", role, ("ObjectOneOf", individual):
            return (VALUE, role, individual)
        case "ObjectSomeValuesFrom", role, filler:
            return (SOME, role, _with_values(filler))
    return conjunction(map(_with_values, term[1:])) if term[0] == AND else term


def as_axiom(sub: Term, sup: Term) -> Any:
    match _with_values(sub), _with_values(sup):
        case (head, source), ("ObjectHasValue", role, target) if head == ONE_OF:
            return ("ObjectPropertyAssertion", role, source, target)
        case (head, source), ("DataHasValue", role, value) if head == ONE_OF:
            return ("DataPropertyAssertion", role, source, value)
        case (head, individual), cls if head == ONE_OF:
            return ("ClassAssertion", cls, individual)
        case ("ObjectSomeValuesFrom", str(role), filler), cls if filler == THING:
            return ("ObjectPropertyDomain", role, cls)
        case ("ObjectIntersectionOf", str(one), str(other)), cls if cls == NOTHING:
            return make("DisjointClasses", [one, other])
        case pair:
            return (SUBCLASS, *pair)


def tidy(
    pairs: Iterable[Inclusion], bridges: Iterable[Any], base: Canonical, told: Hierarchy
) -> set[Compound]:
    """Axioms that, with `base`, say as much as `pairs`. `base` may rest on `bridges`, but not on `pairs`."""
    by_left, by_right = defaultdict[Term, list[Term]](list), defaultdict(list)
    for sub, sup in set(pairs):
        sub = base.shortest(sub)
        node = base.node(sub)
        by_left[sub] += [part for part in conjuncts(base.shortest(sup)) if not base.holds(node, part)]
    for sub, sups in by_left.items():
        for sup in [NOTHING] if NOTHING in sups else base.strongest(sups):
            by_right[sup].append(sub)
    found: set[Any] = {(sub, sup) for sup, subs in by_right.items() for sub in base.weakest(subs)}
    named = {pair for pair in found if all(isinstance(side, str) for side in pair)}
    return {as_axiom(*pair) for pair in (*(found - named), *told.needed([*named, *bridges]))}
