"""What inverse and symmetric properties entail, restated without them so that an EL++ reasoner can use it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from owlembed.logic.clashes import requirements
from owlembed.logic.expressions import ONLY
from owlembed.logic.terms import CHAIN, INVERSE, SOME, SUBCLASS, THING, Compound, Term, functional

Restated = dict[Compound, tuple[Compound, ...]]
"""Each new axiom, with the stated ones that it follows from."""


def _subroles(axiom: Compound) -> Iterator[tuple[Term, Term]]:
    """The pairs r ⊑ s that an axiom states. Either may be the inverse of a name."""
    match axiom:
        case "SubObjectPropertyOf", sub, sup if sub[0] != CHAIN:
            yield sub, sup
        case "EquivalentObjectProperties", first, *others:
            for other in others:
                yield from ((first, other), (other, first))
        case "InverseObjectProperties", first, second:
            yield from ((first, _inverse(second)), (_inverse(second), first))
        case "SymmetricObjectProperty", role:
            yield role, _inverse(role)


def _inverse(role: Term) -> Term:
    return (INVERSE, role) if isinstance(role, str) else role[1]


class _Hierarchy:
    """The property hierarchy, in which the inverse of each property has its place too."""

    def __init__(self, axioms: Iterable[Compound]) -> None:
        self._children: dict[Term, list[tuple[Term, Compound]]] = defaultdict(list)
        for axiom in axioms:
            for sub, sup in _subroles(axiom):
                self._children[sup].append((sub, axiom))
                self._children[_inverse(sup)].append((_inverse(sub), axiom))
        self.roles = [role for role in self._children if isinstance(role, str)]

    def topmost_names(self, role: Term) -> dict[str, tuple[Compound, ...]]:
        """The named properties that are under `role` through no other name, with the axioms that say so."""
        paths: dict[Term, tuple[Compound, ...]] = {role: ()}
        queue = [role]
        for parent in queue:
            for child, axiom in self._children.get(parent, ()):
                if child not in paths:
                    paths[child] = (*paths[parent], axiom)
                    if not isinstance(child, str):
                        queue.append(child)
        return {name: path for name, path in paths.items() if isinstance(name, str) and name != role}


def _exact_inverses(axioms: Iterable[Compound]) -> dict[Term, tuple[str, Compound]]:
    """A name for the inverse of each property that has one, and the axiom that gives it."""
    found: dict[Term, tuple[str, Compound]] = {}
    for axiom in axioms:
        match axiom:
            case "InverseObjectProperties", str(first), str(second):
                found.setdefault(first, (second, axiom))
                found.setdefault(second, (first, axiom))
            case "SymmetricObjectProperty", str(role):
                found.setdefault(role, (role, axiom))
    return found


def _mirrored(axiom: Compound, inverses: dict[Term, tuple[str, Compound]]) -> Restated:
    """The same statement read from the other end, if each of its properties has a named inverse."""
    match axiom:
        case "TransitiveObjectProperty", role if role in inverses:
            return {("TransitiveObjectProperty", inverses[role][0]): (axiom, inverses[role][1])}
        case "InverseFunctionalObjectProperty", role if role in inverses:
            return {("FunctionalObjectProperty", inverses[role][0]): (axiom, inverses[role][1])}
        case "ObjectPropertyAssertion", role, source, target if role in inverses:
            return {(axiom[0], inverses[role][0], target, source): (axiom, inverses[role][1])}
    return {}


def without_inverses(axioms: Collection[Compound], beyond_el: Iterable[Compound]) -> Restated:
    """Consequences of `axioms` that the normal forms lack. `beyond_el` are those that they weaken or drop."""
    beyond_el = list(beyond_el)
    if not any(any(_subroles(axiom)) for axiom in beyond_el):
        return {}
    relevant = {a for a in axioms if "Propert" in a[0]}.union(beyond_el)
    ordered = sorted(relevant, key=functional)
    hierarchy, inverses = _Hierarchy(ordered), _exact_inverses(ordered)
    found: Restated = {}
    for role in hierarchy.roles:
        for name, path in hierarchy.topmost_names(role).items():
            found.setdefault(("SubObjectPropertyOf", name, role), path)
    for axiom in ordered:
        for restated, sources in _mirrored(axiom, inverses).items():
            found.setdefault(restated, sources)
        for sub, sup in requirements(axiom):
            # s ⊑ r⁻, B ⊑ ∀r.C  =>  ∃s.B ⊑ C. With B = ⊤, the range of r is a domain of s.
            if sup[0] == ONLY:
                for name, path in hierarchy.topmost_names(_inverse(sup[1])).items():
                    found.setdefault((SUBCLASS, (SOME, name, sub), sup[2]), (axiom, *path))
            # s ⊑ r⁻, ∃r.⊤ ⊑ C  =>  the range of s is in C
            if sub[0] == SOME and sub[2] == THING:
                for name, path in hierarchy.topmost_names(_inverse(sub[1])).items():
                    found.setdefault(("ObjectPropertyRange", name, sup), (axiom, *path))
    return {axiom: sources for axiom, sources in found.items() if axiom not in axioms}
