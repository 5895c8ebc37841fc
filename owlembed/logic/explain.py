"""Finds a minimal set of source axioms from which an answer follows."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from owlembed.logic.inclusions import inclusions
from owlembed.logic.normalize import normalize
from owlembed.logic.reasoner import Reasoner
from owlembed.logic.terms import NOTHING, SUBCLASS, THING, Compound, Term, functional, names_in
from owlembed.support.errors import LimitError

INCONSISTENCY = (SUBCLASS, THING, NOTHING)
MAX_STEPS = 100
"""Each step of an explanation takes a classification, unless all of them are plain A ⊑ B."""


def _reachable(term: Term, names: set[str]) -> bool:
    """Whether anything built from `names` can be under `term`."""
    match term:
        case str():
            return term in names
        case "ObjectIntersectionOf" | "ObjectSomeValuesFrom", *parts:
            return all(_reachable(part, names) for part in parts)
        case "ObjectUnionOf", *parts:
            return any(_reachable(part, names) for part in parts)
    return True


class Explainer:
    def __init__(self, axioms: Iterable[Compound]) -> None:
        self._by_name: dict[str, list[tuple[Compound, list[Term]]]] = defaultdict(list)
        self._always: list[Compound] = []
        self._axioms = set(axioms)
        for axiom in sorted(self._axioms, key=functional):
            pairs = inclusions(axiom)
            lefts = [sub for sub, _ in pairs or ()]
            if axiom[0] == "ReflexiveObjectProperty" or any(_reachable(left, {THING}) for left in lefts):
                self._always.append(axiom)
            for name in set(names_in(axiom if pairs is None else ("", *lefts))):
                self._by_name[name].append((axiom, lefts))

    def _module(self, goal: Compound) -> dict[Compound, int]:
        """The axioms that can take part in deriving `goal`, nearest first, with their distances in steps."""
        names, found = {THING}, dict[Compound, int]()
        for seeds in ([goal], self._always):
            found.update((axiom, 0) for axiom in seeds if axiom not in found)
            queue = [(name, 1) for axiom in seeds for name in names_in(axiom)]
            for name, distance in queue:
                if name in names:
                    continue
                names.add(name)
                for axiom, lefts in self._by_name.get(name, ()):
                    if axiom not in found and (not lefts or any(_reachable(left, names) for left in lefts)):
                        found[axiom] = distance
                        queue += [(other, distance + 1) for other in names_in(axiom)]
        del found[goal]
        return found

    def _stated_path(self, sub: str, sup: str) -> list[Compound] | None:
        """The shortest chain of stated axioms A ⊑ B from one class to another."""
        reached_by: dict[Term, Compound | None] = {sub: None}
        queue = [sub]
        for cls in queue:
            for axiom, _ in self._by_name.get(cls, ()):
                if axiom[:2] == (SUBCLASS, cls) and isinstance(axiom[2], str) and axiom[2] not in reached_by:
                    reached_by[axiom[2]] = axiom
                    queue.append(axiom[2])
        if sup not in reached_by:
            return None
        path, step = [], reached_by[sup]
        while step:
            path.append(step)
            step = reached_by[step[1]]
        return path[::-1]

    def explain(self, goal: Compound, assuming: Iterable[Compound] = ()) -> list[Compound] | None:
        """Axioms that entail `goal`, of which none can be left out; None if it does not follow."""
        if goal in self._axioms:
            return [goal]
        extra = list(assuming)
        match goal:
            case "SubClassOf", str(sub), str(sup) if not extra:
                path = self._stated_path(sub, sup)
                if path and {THING, NOTHING}.isdisjoint(name for step in path for name in step):
                    return path

        def holds(axioms: list[Compound]) -> bool:
            # The goal's opaque parts must be kept, whichever side they are on in `axioms`.
            return Reasoner(normalize([*extra, *axioms], all_opaque=True).forms).entails(goal)

        return self.smallest(("", goal, *extra), holds)

    def smallest(self, about: Compound, holds: Callable[[list[Compound]], bool]) -> list[Compound] | None:
        """A minimal set of the axioms near the names in `about` for which the monotone `holds` is true."""
        distances = self._module(about)
        module, size = list(distances), 16
        while not holds(module[:size]):
            if size >= len(module):
                return None
            if distances[module[size]] > MAX_STEPS:
                raise LimitError(f"no explanation lies within the limit of {MAX_STEPS} steps from the axiom")
            size *= 2
        return [] if holds([]) else _minimal([], module[:size], holds)


def _minimal(
    kept: list[Compound], axioms: list[Compound], holds: Callable[[list[Compound]], bool]
) -> list[Compound]:
    """Junker's QuickXplain: `kept + axioms` holds, and `kept` alone does not."""
    if len(axioms) == 1:
        return axioms
    near, far = axioms[: len(axioms) // 2], axioms[len(axioms) // 2 :]
    if holds(kept + near):
        return _minimal(kept, near, holds)
    far = _minimal(kept + near, far, holds)
    return far if holds(kept + far) else _minimal(kept + far, near, holds) + far
