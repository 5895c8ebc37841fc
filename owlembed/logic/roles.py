"""What the role axioms entail, closed once so that saturation only looks things up."""

from collections import defaultdict
from itertools import product

from owlembed.logic.normal import NormalForms


class RoleBox:
    def __init__(self, forms: NormalForms) -> None:
        import networkx as nx  # slow to import, and a cached reasoner does without it

        hierarchy: nx.DiGraph[int] = nx.DiGraph()
        hierarchy.add_edges_from(forms.rows["subrole"].tolist())
        chains = forms.rows["chain"].tolist()
        self.reflexive: set[int] = set(forms.rows["reflexive"][:, 0].tolist())
        size = None
        while size != (size := (len(self.reflexive), hierarchy.number_of_edges())):
            self._above = {r: nx.descendants(hierarchy, r) | {r} for r in hierarchy}
            self.reflexive = set().union(*map(self.above, self.reflexive))
            for r, s, t in chains:
                # r ∘ s ⊑ t, r reflexive  =>  s ⊑ t; and the same the other way round
                pairs = [(r, s), (s, r)]
                hierarchy.add_edges_from((b, t) for a, b in pairs if a in self.reflexive)
        self._below = {r: nx.ancestors(hierarchy, r) | {r} for r in hierarchy}

        self.ranges: dict[int, set[int]] = defaultdict(set)
        """r -> the concepts that every r-successor belongs to"""
        for role, concept in forms.rows["range"].tolist():
            for sub in self.below(role):
                self.ranges[sub].add(concept)

        self.compositions: dict[int, dict[int, set[int]]] = defaultdict(dict)
        """r -> s -> every t with r ∘ s ⊑ t"""
        for r, s, t in chains:
            for first, second in product(self.below(r), self.below(s)):
                self.compositions[first].setdefault(second, set()).add(t)

    def above(self, role: int) -> set[int]:
        """The role and its super-roles."""
        return self._above.get(role) or {role}

    def below(self, role: int) -> set[int]:
        return self._below.get(role) or {role}
