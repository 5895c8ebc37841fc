"""A doubt about one of a class's links, and the problems that it makes of the axioms that state the link."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from math import prod

from owlembed.changes import Change, Reason
from owlembed.checking.hierarchy import Hierarchy, Link, conditions_in
from owlembed.checking.problems import Fault, Problem
from owlembed.logic.expressions import conjunction, conjuncts
from owlembed.logic.terms import SUBCLASS, Compound, Term, make, names_in


@dataclass(frozen=True)
class Doubt:
    cls: str
    stated: Link | None
    """The link in doubt; None if the class only lacks the better one."""
    better: Link
    score: float
    reasons: tuple[Reason, ...]
    proposed: bool = True
    """False if the better link is only a guess, or if it is more likely the text that needs mending."""


def _distinct(reasons: list[Reason]) -> tuple[Reason, ...]:
    """The longest quotation first, and none that is part of another."""
    kept: list[Reason] = []
    for reason in sorted(reasons, key=lambda reason: -len(reason.quote)):
        if reason not in kept and not (reason.quote and any(reason.quote in other.quote for other in kept)):
            kept.append(reason)
    return tuple(kept)


def merged(doubts: Iterable[Doubt]) -> list[Doubt]:
    """One doubt for each better link, with all its reasons, and no more than one for each stated link."""
    groups = defaultdict(list)
    for doubt in sorted(doubts, key=lambda doubt: -doubt.score):
        groups[doubt.cls, doubt.better].append(doubt)
    joined = [
        replace(
            group[0],
            stated=next((doubt.stated for doubt in group if doubt.stated), None),
            score=1 - prod(1 - doubt.score for doubt in group),
            reasons=_distinct([reason for doubt in group for reason in doubt.reasons]),
        )
        for group in groups.values()
    ]
    best: dict[tuple[str, Link], Doubt] = {}
    for doubt in sorted(joined, key=lambda doubt: (not doubt.proposed, -doubt.score)):
        best.setdefault((doubt.cls, doubt.stated or doubt.better), doubt)
    return list(best.values())


def _mended(axiom: Compound, cls: str, swaps: dict[Term, Term]) -> Compound:
    sides = [
        side if side == cls else conjunction(swaps.get(part, part) for part in conjuncts(side))
        for side in axiom[1:]
    ]
    return make(axiom[0], sides)


def lacking(
    kind: Fault, hierarchy: Hierarchy, change: Change, reasons: tuple[Reason, ...], score: float
) -> Problem:
    """The problem that a class lacks the link which a change is about."""
    _, cls, superclass = change.axiom
    *_, target = names_in(superclass)
    text = f"{hierarchy.ontology.render(change.axiom)} does not follow"
    return Problem(kind, (cls, target), None, text, reasons, change, score)


def problems_of(doubts: list[Doubt], hierarchy: Hierarchy, additions: Fault) -> Iterator[Problem]:
    """All the doubts about one axiom make one problem. `additions` is the kind for those that only add."""
    ontology, render = hierarchy.ontology, hierarchy.ontology.render
    about: dict[Compound, list[Doubt]] = defaultdict(list)
    for doubt in doubts:
        if doubt.stated:
            for axiom in hierarchy.axioms_about(doubt.cls):
                if doubt.stated.expression in conditions_in(axiom, doubt.cls):
                    about[axiom].append(doubt)
        else:
            addition = (SUBCLASS, doubt.cls, doubt.better.expression)
            if doubt.proposed:
                yield lacking(additions, hierarchy, Change.add(addition), doubt.reasons, doubt.score)
            else:
                yield lacking(Fault.DOUBTFUL, hierarchy, Change.flag(addition), doubt.reasons, doubt.score)
    for axiom, found in about.items():
        cls = found[0].cls
        better = _mended(axiom, cls, {d.stated.expression: d.better.expression for d in found if d.stated})
        links = [link for doubt in found for link in (doubt.stated, doubt.better) if link]
        if not all(doubt.proposed for doubt in found):
            change = Change.flag(axiom)
        elif better in ontology.axioms:
            change = Change.remove(axiom)
        else:
            change = Change.replace(axiom, better)
        yield Problem(
            Fault.DOUBTFUL,
            tuple(dict.fromkeys([cls, *(link.target for link in links)])),
            axiom,
            render(axiom),
            tuple(dict.fromkeys(reason for doubt in found for reason in doubt.reasons)),
            change,
            max(doubt.score for doubt in found),
        )
