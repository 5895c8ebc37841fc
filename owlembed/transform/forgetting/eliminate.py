"""Turns inclusions with hidden names into inclusions without them.

On the left, a hidden expression is replaced by each kept one that is under it (conditions.py). On the
right, a hidden filler is replaced by all that is over it (consequences.py). What the two bounds would
no longer derive together is read from the reasoner, and added as further conditions.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

import networkx as nx

from owlembed.logic.canonical import Link
from owlembed.logic.expressions import conjunction, conjuncts
from owlembed.logic.inclusions import Inclusion
from owlembed.logic.normal import BOTTOM
from owlembed.logic.terms import NOTHING, ONE_OF, OR, SOME, Term
from owlembed.transform.forgetting.conditions import Conditions, Rule
from owlembed.transform.forgetting.consequences import Consequences
from owlembed.transform.forgetting.cycles import dependencies
from owlembed.transform.forgetting.ledger import Reason
from owlembed.transform.forgetting.problem import Problem, hidden_parts


class Elimination(NamedTuple):
    inclusions: list[Inclusion]
    ranges: list[tuple[str, Term]]


def _reached(graph: "nx.DiGraph[int]", starts: Iterable[int]) -> set[int]:
    return {node for layer in nx.bfs_layers(graph, list(starts)) for node in layer}


class _Eliminator:
    def __init__(self, problem: Problem) -> None:
        self.problem, self.upper = problem, Consequences(problem)
        self.lower = Conditions(problem.base, problem.ledger, self.meaning)
        self.clauses = list(problem.inclusions)
        self.terms: dict[int, list[Term]] = defaultdict(list)
        """Variable -> the kept expressions that are over it."""
        self.links: dict[int, list[Link]] = defaultdict(list)
        self.starts: list[Link] = []

    def meaning(self, key: Any) -> Any:
        return self.problem.restriction(key) if isinstance(key[0], int) else key

    def rule(self, term: Term, roles: tuple[str, ...] = ()) -> Rule:
        parts, hides = conjuncts(term), self.problem.hides
        kept = conjunction(part for part in parts if not hides(part))
        return Rule(tuple(self.variable(part) for part in parts if hides(part)), kept, roles)

    def variable(self, term: Any) -> int:
        known = term in self.lower.variables
        variable = self.lower.variable(term)
        if known or (isinstance(term, str) and self.problem.hides(term)):
            return variable
        if term[0] == SOME and self.problem.hides(term):
            rules = [self.rule(term[2], word) for word in self.problem.properties.spellings(term[1:2])]
        elif term[0] == OR and self.problem.hides(term):
            rules = [self.rule(part) for part in term[1:]]
        else:
            rules = [self.rule(term)]
        self.lower.rules[variable] += rules
        return variable

    def under(self, sub: int, sup: int, roles: tuple[str, ...] = ()) -> None:
        self.lower.rules[sup].append(Rule((sub,), roles=roles))

    def stand_in(self, term: Term, reason: Reason) -> str:
        """A helper that keeps every consequence of being in `term`, whatever else its member is."""
        helper = self.problem.ledger.helper(term, reason)
        self.clauses += [(helper, part) for part in conjuncts(term)]
        return helper

    def guard_individuals(self) -> None:
        """A bound is fixed, but what is known of an individual can depend on who refers to it."""
        problem, full = self.problem, self.problem.full
        individuals = full.graph.nominals
        graph = dependencies(
            (end for _, end in problem.edges.values()), lambda n: (m for _, m in full.links(n))
        )
        near = _reached(graph.reverse(copy=False), [n for n in graph if problem.above(n) & individuals])
        severed = set()
        for edge, (_, node) in problem.edges.items():
            varies = node in near and full.individuals_vary
            if edge[1] in problem.hidden:
                severed.add(node)
                if varies:
                    problem.ledger.lose(problem.sources[edge], "weakened", ONE_OF)
            elif varies or problem.above(node) & individuals:
                problem.real[edge] = (SOME, edge[1], self.stand_in(edge[2], "nominal"))
        # What a hidden property told of an individual has to be said outright.
        for node in sorted({i for n in _reached(graph, severed) for i in problem.above(n) & individuals}):
            parts = [problem.terms[c] for c in sorted(problem.above(node) & problem.terms.keys())]
            parts = [part for part in parts if isinstance(part, str) or part[0] == ONE_OF]
            self.clauses += [(problem.terms[node], part) for part in (*parts, *self.upper.own_terms(node))]

    def ranges(self) -> tuple[list[tuple[str, int]], list[tuple[str, Term]]]:
        """The ranges that are to be bounded, and those that also need a helper."""
        problem, bounded, helped = self.problem, [], list[tuple[str, Term]]()
        lefts = [sub for sub, _ in problem.inclusions if problem.hides(sub)]
        nested = {part for sub in lefts for part in list(hidden_parts(sub, problem.hidden))[1:]}
        tested = {problem.detectors[part] for part in nested if problem.hides(part)}
        for role, term in problem.ranges:
            roles, node = problem.properties.hierarchy.nearest(role, up=False), problem.full.node(term)
            bounded += [(sub, node) for sub in roles]
            if roles and problem.hides(term):
                inherited = self.upper.inherited(node)[1]
                chained = problem.properties.chains and any(
                    t in problem.edges for t in self.upper.own_terms(node)
                )
                if chained or any(problem.terms[c] not in inherited for c in problem.above(node) & tested):
                    helper = self.stand_in(term, "range")
                    helped += [(sub, helper) for sub in roles]
        return bounded, helped

    def file_clauses(self) -> None:
        problem = self.problem
        for sub, sup in self.clauses:
            variable, sup = self.variable(sub), problem.real.get(sup, sup)
            if not problem.hides(sup):
                self.terms[variable].append(sup)
            elif isinstance(sup, str):
                self.under(variable, self.variable(sup))
            elif BOTTOM in problem.above(problem.edges[sup][1]):
                self.terms[variable].append(NOTHING)
            else:
                self.starts.append(link := problem.edges[sup])
                links = self.links[variable]
                if problem.supers(link[0]):
                    links.append(link)
                self.under(variable, self.lower.variable(link))

    def follow_links(self) -> None:
        """Give each link a variable, and put it under the hidden restrictions that it satisfies."""
        problem, roles, variable = self.problem, self.problem.full.roles, self.lower.variable
        tests = defaultdict(list)
        for term in problem.detectors:
            if term[0] == SOME and problem.hides(term):
                tests[problem.detectors[term[2]]].append((problem.full.role(term[1]), term))

        @cache
        def prefixes(role: int) -> list[tuple[tuple[str, ...], int]]:
            return [
                (spelling, whole)
                for name, word in problem.properties.prefixes.items()
                for whole in sorted(roles.compositions.get(problem.full.role(name), {}).get(role, ()))
                for spelling in problem.properties.spellings(word)
            ]

        queue, seen = list(dict.fromkeys(self.starts)), set(self.starts)
        for link in queue:
            role, node = link
            for concept in sorted(problem.above(node) & tests.keys()):
                for tested, term in tests[concept]:
                    if tested in roles.above(role) and not self.still_derived(link, tested, term[2]):
                        self.under(variable(link), self.variable(term))
            steps = [((), other) for other in problem.onward(link)]
            for word, other in (*steps, *((word, (whole, node)) for word, whole in prefixes(role))):
                self.under(variable(link), variable(other), word)
                if other[0] in problem.bypassing and problem.supers(other[0]):
                    self.links[variable(other)] = [other]
                if other not in seen:
                    seen.add(other)
                    queue.append(other)

    def still_derived(self, link: Link, tested: int, filler: Term) -> bool:
        """Whether the result shows, with no help, that the link satisfies ∃tested.filler."""
        problem, full = self.problem, self.problem.full
        if not any(tested in full.roles.above(full.role(role)) for role in problem.supers(link[0])):
            return False
        real = link[1] in problem.terms and not problem.hides(problem.terms[link[1]])
        inherited = self.upper.inherited(link[1])[1]
        return real or all(part in inherited or not problem.hides(part) for part in conjuncts(filler))

    def run(self) -> Elimination:
        if self.problem.full.graph.nominals:
            self.guard_individuals()
        bounded, ranges = self.ranges()
        self.file_clauses()
        self.follow_links()
        lower, upper = self.lower, self.upper
        goals = sorted(v for v in {*self.terms, *self.links} if self.terms[v] or self.links[v])
        lower.solve(goals)
        goals = [goal for goal in goals if lower.values[goal]]
        upper.solve([*(node for goal in goals for _, node in self.links[goal]), *(n for _, n in bounded)])
        found = [*lower.definitions, *upper.definitions]
        for goal in goals:
            sups = [*self.terms[goal], *(t for link in self.links[goal] for t in upper.restrictions(link))]
            found += [(sub, sup) for sup in self.problem.base.strongest(sups) for sub in lower.values[goal]]
        return Elimination(found, ranges + [(role, upper.values[node]) for role, node in bounded])


def eliminate(problem: Problem) -> Elimination:
    return _Eliminator(problem).run()
