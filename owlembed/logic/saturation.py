"""EL++ saturation as reachability in one graph.

A node is a concept, a restriction ∃r.B, or a filler B narrowed by the ranges of r. An edge X → Y
means X ⊑ Y, and `above[X]` is all that X reaches. Restrictions are nodes, so their consequences
are found once and inherited, and whole sets move along the edges in single set operations.
Nodes are saturated on demand, and every change can be logged and taken back.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from heapq import heappop, heappush
from itertools import chain, islice, pairwise
from typing import Any

import numpy as np

from owlembed.logic.graphs import reachable
from owlembed.logic.normal import BOTTOM, TOP
from owlembed.logic.roles import RoleBox
from owlembed.support.errors import LimitError

Rows = Mapping[str, Sequence[Sequence[int]]]
MAX_MEAN_SUBSUMERS = 2000
"""All subsumers are stored, so memory grows with the square of the depth."""
_BATCH = 100
_FEW = 8
"""Fewer than this are looked up one by one more quickly than a set is intersected."""


@dataclass
class Trial:
    gains: list[tuple[int, set[int]]] = field(default_factory=list)
    """Each node that gained subsumers, with them."""
    undo: list[Callable[[], object]] = field(default_factory=list)
    keep: bool = False


class Saturation:
    """Concepts keep their ids, from 0 up. The nodes made here count from -2 down."""

    def __init__(self, roles: RoleBox, nominals: Iterable[int]) -> None:
        self.roles = roles
        self.nominals = set(nominals)
        self.above: dict[int, set[int]] = {}
        self.restrictions: dict[int, tuple[int, int]] = {}
        """node -> (role, filler node)"""
        self.inhabited: set[int] = set()
        """Nodes known to have a member. Kept only where there are individuals."""
        self._told: dict[int, list[int]] = defaultdict(list)
        self._children: dict[int, list[int]] = defaultdict(list)
        self._users: dict[int, list[int]] = defaultdict(list)  # filler -> its saturated restrictions
        self._conjunctions: dict[int, dict[int, list[int]]] = {}  # A -> B -> [C] for A ⊓ B ⊑ C
        self._conjuncts: set[int] = set()
        self._existentials: dict[int, dict[int, list[int]]] = defaultdict(dict)  # r -> A -> [B]
        self._fillers: dict[int, set[int]] = defaultdict(partial(set, [BOTTOM]))  # r -> the keys above
        # r -> the nodes ∃s.C with r ∘ s ⊑ t. Roles that compose with the same roles share one set.
        shared = {frozenset(seconds): set[int]() for seconds in roles.compositions.values()}
        self._continuations = {r: shared[frozenset(seconds)] for r, seconds in roles.compositions.items()}
        self._continued: dict[int, list[set[int]]] = defaultdict(list)  # s -> the sets that take ∃s.C
        for seconds, nodes in shared.items():
            for second in seconds:
                self._continued[second].append(nodes)
        self._nodes: dict[tuple[int, int] | frozenset[int], int] = {}
        self._narrowed: dict[int, frozenset[int]] = {}
        self._pending: dict[int, set[int]] = {}
        self._dirty: list[tuple[int, int]] = []
        self._rank: dict[int, int] = {}
        self._clock = 0
        self._stored = 0  # subsumers in all, outside trials
        self._fresh: list[int] = []
        self._trial: Trial | None = None
        for role in roles.reflexive:
            self._told[TOP] += roles.ranges.get(role, ())

    def __getstate__(self) -> dict[str, Any]:
        """`above` as arrays. Unpickling sets would make a new int for each member."""
        sets = self.above.values()
        members = np.fromiter(chain.from_iterable(sets), np.int32)
        return vars(self) | {"above": (list(self.above), np.cumsum([0, *map(len, sets)]), members)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        nodes, starts, members = state["above"]
        least = members.min()
        shared = np.arange(least, members.max() + 1).astype(object)[members - least].tolist()
        sets = (set(shared[start:end]) for start, end in pairwise(starts.tolist()))
        vars(self).update(state, above=dict(zip(nodes, sets, strict=True)))

    def meet(self, nodes: Iterable[int]) -> int:
        """The node of an intersection."""
        parts = frozenset(part for node in nodes for part in self._narrowed.get(node, (node,)))
        if parts not in self._nodes:
            node = self._nodes[parts] = -2 - len(self._nodes)
            self._narrowed[node], self._told[node] = parts, sorted(parts)
        return self._nodes[parts]

    def restriction(self, role: int, filler: int) -> int:
        """The node of ∃role.filler."""
        if ranges := self.roles.ranges.get(role):
            filler = self.meet((*ranges, filler))
        key = role, filler
        if key not in self._nodes:
            node = self._nodes[key] = -2 - len(self._nodes)
            self.restrictions[node] = key
            for nodes in self._continued.get(role, ()):
                nodes.add(node)
        return self._nodes[key]

    def add(self, rows: Rows) -> None:
        """Add class normal forms, and bring the saturated nodes up to date."""
        inclusions = [(a, b) for a, b in rows["nf1"]]
        inclusions += [(a, self.restriction(r, b)) for a, r, b in rows["nf3"]]
        for a, b, c in (*rows["nf2"], *((a, b, BOTTOM) for a, b in rows["disjoint"])):
            self._append(self._conjunctions.setdefault(a, {}).setdefault(b, []), c)
            self._append(self._conjunctions.setdefault(b, {}).setdefault(a, []), c)
            self._conjuncts.update((a, b))
            if a in self.above and b in self.above:
                rare, common = sorted((a, b), key=lambda node: -len(self.above[node]))
                for node in self.descendants([rare]):
                    if common in self.above[node]:
                        self.link(node, c)
        for role, a, b in rows["nf4"]:
            if role in self.roles.reflexive:
                inclusions.append((a, b))
            subroles = self.roles.below(role)
            for sub in subroles:
                self._append(self._existentials[sub].setdefault(a, []), b)
                self._fillers[sub].add(a)
            if a in self.above:
                for node in self.users(self.descendants([a]), subroles):
                    self.link(node, b)
        for a, b in inclusions:
            self._append(self._told[a], b)
            if a in self._rank:
                self.link(a, b)
        self.run()

    def descendants(self, nodes: Iterable[int]) -> set[int]:
        """The saturated nodes that are under any of `nodes`, and those themselves."""
        return reachable(nodes, self._children)

    def users(self, fillers: Iterable[int], roles: set[int]) -> list[int]:
        """The saturated restrictions with one of these fillers and one of these roles."""
        nodes = (node for filler in fillers for node in self._users.get(filler, ()))
        return [node for node in nodes if self.restrictions[node][0] in roles]

    def fillers(self, nodes: set[int], roles: set[int]) -> list[int]:
        """The fillers of those of `nodes` that are restrictions on one of these roles."""
        found = map(self.restrictions.__getitem__, self.restrictions.keys() & nodes)
        return [filler for role, filler in found if role in roles]

    def require(self, nodes: Iterable[int]) -> None:
        """Saturate these nodes, a few at a time: those that come later then inherit finished sets."""
        remaining = iter(nodes)
        while batch := list(islice(remaining, _BATCH)):
            self._schedule(batch)
            self.run()

    def link(self, sub: int, sup: int) -> None:
        """Record sub ⊑ sup. `sub` is already scheduled, and `run` draws the consequences."""
        if sup in self.above.get(sub, ()) or sup in self._pending.get(sub, ()):
            return
        self._append(self._children[sup], sub)
        if sup in self.above:
            self._send(sub, self.above[sup])
        else:
            self._send(sub, {sup})
            self._schedule([sup])

    def inhabit(self, node: int) -> None:
        """Record that `node` has a member. `run` draws the consequences."""
        stack = [node]
        while stack:
            node = stack.pop()
            if node not in self.inhabited:
                self.inhabited.add(node)
                if self._trial:
                    self._trial.undo.append(partial(self.inhabited.discard, node))
                self._schedule([node])
                stack += self._witnesses(node, self.above.get(node, set()))

    @contextmanager
    def trial(self) -> Iterator[Trial]:
        """Take back all that happens in the block, unless it is kept. Trials nest."""
        outer = self._trial
        self._trial = trial = Trial()
        try:
            yield trial
        finally:
            self._trial = outer
            if not trial.keep:
                for node, gained in trial.gains:
                    self.above[node] -= gained
                for action in reversed(trial.undo):
                    action()
                for queue in (self._pending, self._dirty, self._fresh):
                    queue.clear()
            elif outer:
                outer.gains += trial.gains
                outer.undo += trial.undo

    def _append(self, items: list[int], item: int) -> None:
        items.append(item)
        if self._trial:
            self._trial.undo.append(items.pop)

    def run(self, stop: Callable[[int, set[int]], bool] | None = None) -> bool:
        """Apply the rules until nothing is new. Returns False if `stop(node, gained)` ended it."""
        above, pending, fresh, dirty = self.above, self._pending, self._fresh, self._dirty
        while fresh or dirty:
            if fresh:
                node = fresh.pop()
                if node not in above:
                    self._start(node)
                continue
            node = heappop(dirty)[1]
            known = above[node]
            if gained := pending.pop(node) - known:
                known |= gained
                if self._trial:
                    self._trial.gains.append((node, gained))
                self._conjoin(node, known, gained)
                if not self._trial:
                    self._count(len(gained))
                if stop and stop(node, gained):
                    return False
                self._pass_on(node, gained)
        return True

    def _count(self, subsumers: int) -> None:
        self._stored += subsumers
        if self._stored > MAX_MEAN_SUBSUMERS * max(len(self.above), MAX_MEAN_SUBSUMERS):
            raise LimitError(
                f"the hierarchy is too deep: its classes have more than {MAX_MEAN_SUBSUMERS:,} superclasses "
                "and restrictions each, on average, which is the limit"
            )

    def _schedule(self, roots: Iterable[int]) -> None:
        """Queue the new nodes that `roots` depend on, each after its own parents and filler."""
        rank = self._rank
        order: list[int] = []
        stack: list[tuple[int | None, Iterator[int]]] = [(None, iter(roots))]
        while stack:
            node, needs = stack[-1]
            for need in needs:
                if need not in rank:
                    rank[need] = 0
                    restriction = self.restrictions.get(need)
                    parents = restriction[1:] if restriction else self._told.get(need, ())
                    stack.append((need, iter((TOP, *parents))))
                    break
            else:
                stack.pop()
                if node is not None:
                    rank[node] = self._clock + len(order)
                    order.append(node)
        self._clock += len(order)
        self._fresh += reversed(order)
        if self._trial and order:
            self._trial.undo.append(lambda: [(rank.pop(n), self.above.pop(n, None)) for n in order])

    def _send(self, node: int, subsumers: set[int]) -> None:
        if node in self._pending:
            self._pending[node] |= subsumers
        elif known := self.above.get(node):
            if gained := subsumers - known:
                self._pending[node] = gained
                heappush(self._dirty, (self._rank[node], node))
        else:
            self._pending[node] = set(subsumers)

    def _start(self, node: int) -> None:
        """Give a node its first subsumers: a copy of its richest parent's, and what the others add."""
        above = self.above
        if restriction := self.restrictions.get(node):
            self._append(self._users[restriction[1]], node)
            parents = self._consequences(restriction[0], above.get(restriction[1], set()))
        else:
            parents = self._told.get(node, [])
        richest, inherited = TOP, above.get(TOP) or {TOP}
        for parent in parents:
            if len(above.get(parent, ())) > len(inherited):
                richest, inherited = parent, above[parent]
        self._append(self._children[richest], node)
        gained = self._pending.pop(node, None) or set()
        gained.add(node)
        known = inherited | gained
        self._inherit(node, parents, known, gained)
        self._conjoin(node, known, gained)  # conjunctions within the copy were that parent's work
        above[node] = known
        if not self._trial:
            self._count(len(known))
        self._pass_on(node, known)

    def _inherit(self, node: int, parents: list[int], known: set[int], gained: set[int]) -> None:
        """Put a node under these parents. What that adds to its `known` subsumers goes into `gained` too."""
        above = self.above
        for parent in parents:
            if parent not in known:
                self._append(self._children[parent], node)
                if parent in above:
                    more = above[parent] - known
                else:
                    more = {parent}
                    self._schedule(more)
                known |= more
                gained |= more

    def _conjoin(self, node: int, known: set[int], gained: set[int]) -> None:
        """Add to both sets what follows from the conjunctions that `gained` completes."""
        # X ⊑ A, X ⊑ B, A ⊓ B ⊑ C  =>  X ⊑ C
        latest = gained
        while conjuncts := latest & self._conjuncts:
            found: list[int] = []
            for conjunct in conjuncts:
                partners = self._conjunctions[conjunct]
                for partner in partners if len(partners) < _FEW else partners.keys() & known:
                    if partner in known:
                        found += partners[partner]
            if known.issuperset(found):
                break
            latest = set()
            self._inherit(node, found, known, latest)
            gained |= latest

    def _pass_on(self, node: int, gained: set[int]) -> None:
        # W ⊑ X, X ⊑ A  =>  W ⊑ A
        for child in self._children.get(node, ()):
            self._send(child, gained)
        for user in self._users.get(node, ()):
            for consequence in self._consequences(self.restrictions[user][0], gained):
                self.link(user, consequence)
        if node in self.inhabited:
            for filler in self._witnesses(node, gained):
                self.inhabit(filler)

    def _consequences(self, role: int, subsumers: set[int]) -> list[int]:
        """What ∃role.X is under, given that X is under `subsumers`."""
        found: list[int] = []
        # X ⊑ A, r ⊑ s, ∃s.A ⊑ B  =>  ∃r.X ⊑ B;      X ⊑ ⊥  =>  ∃r.X ⊑ ⊥
        existentials = self._existentials[role]
        for filler in subsumers & self._fillers[role]:
            found += (BOTTOM,) if filler == BOTTOM else existentials[filler]
        # X ⊑ ∃s.C, r ∘ s ⊑ t  =>  ∃r.X ⊑ ∃t.C
        if role in self._continuations:
            compositions = self.roles.compositions[role]
            for node in subsumers & self._continuations[role]:
                second, filler = self.restrictions[node]
                found += [self.restriction(whole, filler) for whole in compositions[second]]
        return found

    def _witnesses(self, node: int, subsumers: set[int]) -> list[int]:
        """For a node with a member: the fillers that must have one too."""
        # X has a member, X ⊑ {a}  =>  {a} ⊑ X
        for individual in subsumers & self.nominals:
            self.link(individual, node)
        return [self.restrictions[other][1] for other in subsumers if other in self.restrictions]
