"""The TransBox paper's test set: entailed axioms with a complex side, made by forgetting."""

import random

from owlembed.logic.expressions import size
from owlembed.logic.inclusions import inclusions
from owlembed.logic.terms import AND, SOME, SUBCLASS, Compound, Term, functional, names_in
from owlembed.ontology.ontology import Ontology
from owlembed.transform.forgetting.interpolate import interpolate
from owlembed.transform.forgetting.selection import live_classes

SIZES = range(4, 11)
# A round forgets this many classes, or this share of a small ontology's.
_CLASSES, _SHARE = 1000, 0.1
_IDLE_ROUNDS = 10


def _plain(term: Term, classes: set[str]) -> bool:
    if isinstance(term, str):
        return term in classes
    if term[0] == SOME:
        return isinstance(term[1], str) and _plain(term[2], classes)
    return term[0] == AND and all(_plain(part, classes) for part in term[1:])


def complex_axioms(ontology: Ontology, count: int = 1000, seed: int = 0) -> list[Compound]:
    """Up to `count` unstated inclusions over names, ⊓ and ∃, with 4 to 10 occurrences of names.

    One side of each is a class, and the other is complex. A new equivalence gives both its directions.
    """
    chance, live = random.Random(seed), live_classes(ontology)
    classes, names = set(live), set(live) | ontology.entities["P"]
    stated = {pair for axiom in ontology.axioms for pair in inclusions(axiom) or ()}
    found: set[Compound] = set()
    idle = 0
    while live and len(found) < count and idle < _IDLE_ROUNDS:
        forgotten = set(chance.sample(live, max(1, min(_CLASSES, round(_SHARE * len(live))))))
        added = interpolate(ontology.axioms, ontology.entities["C"], forgotten).added
        pairs = {pair for axiom in added for pair in inclusions(axiom) or ()} - stated
        fresh = {
            (SUBCLASS, sub, sup)
            for sub, sup in pairs
            if isinstance(sub, str) != isinstance(sup, str)
            and _plain(sub, classes)
            and _plain(sup, classes)
            and size(sub) + size(sup) in SIZES
            and names.issuperset(names_in(("", sub, sup)))
        } - found
        found |= fresh
        idle = 0 if fresh else idle + 1
    return chance.sample(sorted(found, key=functional), min(count, len(found)))
