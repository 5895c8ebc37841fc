"""What the role axioms entail, closed once so that saturation only looks things up."""

from collections import defaultdict

from owlembed.logic.graphs import reachable
from owlembed.logic.normal import NormalForms


class RoleBox:
    def __init__(self, forms: NormalForms) -> None:
        parents: dict[int, set[int]] = defaultdict(set)
        for sub, sup in forms.rows["subrole"].tolist():
            parents[sub].add(sup)
        chains = forms.rows["chain"].tolist()
        self.reflexive: set[int] = set()
        reflexive = reachable(forms.rows["reflexive"][:, 0].tolist(), parents)
        while reflexive != self.reflexive:
            self.reflexive = reflexive
            # r ∘ s ⊑ t, r reflexive  =>  s ⊑ t; and the same the other way round
            for r, s, t in chains:
                if r in reflexive:
                    parents[s].add(t)
                if s in reflexive:
                    parents[r].add(t)
            reflexive = reachable(reflexive, parents)
        self._above = {role: reachable([role], parents) for role in parents}
        self._below: dict[int, set[int]] = {}
        for role, superroles in self._above.items():
            for sup in superroles:
                self._below.setdefault(sup, {sup}).add(role)

        self.ranges: dict[int, set[int]] = defaultdict(set)
        """r -> the concepts that every r-successor belongs to"""
        for role, concept in forms.rows["range"].tolist():
            for sub in self.below(role):
                self.ranges[sub].add(concept)

        begun: dict[int, set[tuple[int, int]]] = defaultdict(set)
        for r, s, t in chains:
            for first in self.below(r):
                begun[first].add((s, t))
        tables = {rests: self._by_second(rests) for rests in set(map(frozenset, begun.values()))}
        self.compositions = {first: tables[frozenset(rests)] for first, rests in begun.items()}
        """r -> s -> every t with r ∘ s ⊑ t. Roles that begin the same chains share one table."""

    def _by_second(self, rests: frozenset[tuple[int, int]]) -> dict[int, set[int]]:
        wholes: dict[int, set[int]] = {}
        for s, t in sorted(rests):
            for second in self.below(s):
                wholes.setdefault(second, set()).add(t)
        return wholes

    def above(self, role: int) -> set[int]:
        """The role and its super-roles."""
        return self._above.get(role) or {role}

    def below(self, role: int) -> set[int]:
        return self._below.get(role) or {role}
