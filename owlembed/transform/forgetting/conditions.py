"""The lower bound of a hidden expression: the kept expressions that are sufficient for it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from itertools import product
from math import prod
from typing import Any, NamedTuple

from owlembed.logic.canonical import Canonical
from owlembed.logic.expressions import conjunction, size, some
from owlembed.logic.inclusions import Inclusion
from owlembed.logic.terms import THING, Term
from owlembed.transform.forgetting.cycles import dependencies, resolve
from owlembed.transform.forgetting.ledger import MAX_SIZE, Ledger, Reason

# A cycle is taken for endless if it has more members than this, or still grows after this many rounds.
_LONGEST_CYCLE, _ROUNDS = 60, 5


class Rule(NamedTuple):
    """The expression ∃roles.(kept ⊓ variables)."""

    variables: tuple[int, ...] = ()
    kept: Term = THING
    roles: tuple[str, ...] = ()

    @property
    def bare(self) -> bool:
        return not self.roles and len(self.variables) + (self.kept != THING) < 2


class Conditions:
    """A grammar: each variable is a hidden expression, and its rules are what is under it."""

    def __init__(self, base: Canonical, ledger: Ledger, meaning: Callable[[Any], Term]) -> None:
        self._base, self._ledger, self._meaning = base, ledger, meaning
        self.variables: dict[Hashable, int] = {}
        self._keys: list[Hashable] = []
        self.rules: list[list[Rule]] = []
        self.values: dict[int, list[Term]] = {}
        self.definitions: list[Inclusion] = []
        """What is under each helper."""
        self._uses = Counter[int]()
        self._obstacle: Reason = "cycle"

    def variable(self, key: Hashable) -> int:
        if key not in self.variables:
            self.variables[key] = len(self._keys)
            self._keys.append(key)
            self.rules.append([])
        return self.variables[key]

    def solve(self, goals: Iterable[int]) -> None:
        """Find `values` for these variables."""
        self._drop_empty()
        graph = dependencies(goals, lambda v: (other for rule in self.rules[v] for other in rule.variables))
        rules = (rule for variable in graph for rule in self.rules[variable] if not rule.bare)
        self._uses.update(variable for rule in rules for variable in rule.variables)
        cut: dict[int, str] = {}

        def cut_at(variable: int) -> None:
            cut[variable] = self._helper(variable, self._obstacle, [])

        resolve(graph, self._single, self._cycle, cut_at, lambda v: isinstance(self._keys[v], str))
        for variable, helper in cut.items():
            self.definitions += [(term, helper) for term in self._within_budget(variable)]

    def _drop_empty(self) -> None:
        """Remove the rules that need a variable under which nothing kept lies."""
        waiting, queue, filled = defaultdict(list), [], set()
        for variable, rules in enumerate(self.rules):
            for rule in rules:
                if not rule.variables:
                    queue.append(variable)
                for other in rule.variables:
                    waiting[other].append((variable, rule))
        for variable in queue:
            if variable not in filled:
                filled.add(variable)
                queue += [v for v, rule in waiting[variable] if filled.issuperset(rule.variables)]
        self.rules = [[rule for rule in rules if filled.issuperset(rule.variables)] for rules in self.rules]

    def _helper(self, variable: int, reason: Reason, under: list[Term]) -> str:
        helper = self._ledger.helper(self._meaning(self._keys[variable]), reason)
        self.definitions += [(term, helper) for term in under]
        self.values[variable] = [helper]
        return helper

    def _too_big(self, rule: Rule) -> int | None:
        """The variable to blame, if the rule gives too many expressions or too long a one."""
        counts = {v: len(self.values[v]) for v in rule.variables}
        if rule.bare or not all(counts.values()):
            return None
        if prod(counts.values()) > self._ledger.budget:
            return max(counts, key=counts.__getitem__)
        sizes = {v: size(self.values[v][-1]) for v in rule.variables}
        long = len(rule.roles) + size(rule.kept) + sum(sizes.values()) > MAX_SIZE
        return max(sizes, key=sizes.__getitem__) if long and max(sizes.values(), default=1) > 1 else None

    def _expand(self, rules: list[Rule]) -> list[Term]:
        return self._base.weakest(
            self._base.shortest(some(rule.roles, conjunction((rule.kept, *parts))))
            for rule in rules
            for parts in product(*(self.values[variable] for variable in rule.variables))
        )

    def _within_budget(self, variable: int) -> list[Term]:
        for rule in self.rules[variable]:
            while (blamed := self._too_big(rule)) is not None:
                self._helper(blamed, "budget", self.values[blamed])
        return self._expand(self.rules[variable])

    def _keep(self, variable: int, terms: list[Term]) -> None:
        self.values[variable] = terms
        if len(terms) > 1 and len(terms) * self._uses[variable] > self._ledger.budget:
            self._helper(variable, "budget", terms)

    def _single(self, variable: int) -> None:
        self._keep(variable, self._within_budget(variable))

    def _cycle(self, group: list[int]) -> bool:
        """Go round until the new expressions are all under old ones, as with a transitive property."""
        self.values.update({variable: [] for variable in group})
        self._obstacle = "cycle"
        for turn in range(_ROUNDS if len(group) <= _LONGEST_CYCLE else 0):
            before = [self.values[variable] for variable in group]
            for variable in group:
                if any(self._too_big(rule) is not None for rule in self.rules[variable]):
                    self._obstacle = "budget" if turn < 2 else "cycle"
                    return False
                self.values[variable] = self._expand(self.rules[variable])
            if before == [self.values[variable] for variable in group]:
                for variable in group:
                    self._keep(variable, self.values[variable])
                return True
        return False
