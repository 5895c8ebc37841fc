"""The stated hierarchy of classes or of properties, and what is left of it without the hidden names."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Set

Pair = tuple[str, str]
_UP, _DOWN = 0, 1


class Hierarchy:
    def __init__(self, pairs: Iterable[Pair], hidden: Set[str]) -> None:
        self.hidden = hidden
        self._parents: dict[str, set[str]] = defaultdict(set)
        self._children: dict[str, set[str]] = defaultdict(set)
        self._ancestors: dict[str, set[str]] = {}
        self.add(pairs)

    def add(self, pairs: Iterable[Pair]) -> None:
        for sub, sup in pairs:
            self._parents[sub].add(sup)
            self._children[sup].add(sub)

    def _walk(self, name: str, up: bool, through: Callable[[str], bool] = bool) -> set[str]:
        edges, queue, found = self._parents if up else self._children, [name], set[str]()
        while queue:
            fresh = edges[queue.pop()] - found
            found |= fresh
            queue += filter(through, fresh)
        return found

    def ancestors(self, name: str) -> set[str]:
        if name not in self._ancestors:
            self._ancestors[name] = self._walk(name, True)
        return self._ancestors[name]

    def nearest(self, name: str, up: bool) -> list[str]:
        """The name itself if it is kept, or else the first kept names above or below it."""
        if name not in self.hidden:
            return [name]
        return sorted(self._walk(name, up, self.hidden.__contains__) - self.hidden)

    def bridges(self) -> list[Pair]:
        """The pairs of kept names that a path of hidden ones joins."""
        subs = {sub for name in self.hidden for sub in self._children.get(name, ())} - self.hidden
        return [
            (sub, sup)
            for sub in sorted(subs)
            for sup in sorted(self._walk(sub, True, self.hidden.__contains__) - self.hidden - {sub})
            if sup not in self._parents[sub]
        ]

    def _has_kept_path(self, sub: str, sup: str) -> bool:
        """Searches from whichever end has fewer neighbours left to try, as one may have thousands."""
        edges = (self._parents, self._children)
        seen, fronts = ({sub}, {sup}), [{sub}, {sup}]
        while all(fronts):
            work = [sum(len(edges[side][name]) for name in fronts[side]) for side in (_UP, _DOWN)]
            side, other = (_UP, _DOWN) if work[_UP] <= work[_DOWN] else (_DOWN, _UP)
            reached = set().union(*(edges[side][name] for name in fronts[side]))
            if not reached.isdisjoint(seen[other]):
                return True
            fronts[side] = reached - seen[side] - self.hidden
            seen[side].update(fronts[side])
        return False

    def needed(self, pairs: Iterable[Pair]) -> list[Pair]:
        """Add these pairs, and return those that no other path of kept names makes redundant."""
        fresh = sorted({(sub, sup) for sub, sup in pairs if sup not in self._parents[sub]})
        self.add(fresh)
        for sub, sup in fresh:
            self._parents[sub].remove(sup)
            self._children[sup].remove(sub)
            if not self._has_kept_path(sub, sup):
                self.add([(sub, sup)])
        return [(sub, sup) for sub, sup in fresh if sup in self._parents[sub]]
