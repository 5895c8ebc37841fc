"""Unsatisfiable classes and unintended equivalences, each with the axioms to blame."""

from collections.abc import Callable, Iterable, Iterator

import networkx as nx

from owlembed.changes import Basis, Change, Reason
from owlembed.checking.edit import Edit
from owlembed.checking.hierarchy import Hierarchy, subjects_of
from owlembed.checking.problems import Fault, Problem, counted
from owlembed.logic.explain import Explainer
from owlembed.logic.terms import EQUIVALENT, NOTHING, SUBCLASS, THING, Compound, make

_MOST_EXPLAINED = 100
_MOST_NAMED = 3


def blaming(
    kind: Fault,
    terms: Iterable[str],
    text: str,
    blamed: Iterable[Compound],
    hierarchy: Hierarchy,
    edit: Edit | None,
    flag: Change | None = None,
    remark: str = "",
) -> Problem:
    """Logic cannot tell which blamed axiom is wrong, so there is a remedy only if one alone is new."""
    added = edit.added if edit else set()
    because = sorted(dict.fromkeys(blamed), key=lambda axiom: axiom not in added)
    edited = [axiom for axiom in because if axiom in added]
    render = hierarchy.ontology.render
    reasons = [Reason(Basis.LOGIC, f"the edit adds {render(axiom)}") for axiom in edited]
    for axiom in because[len(edited) :]:
        source = "" if axiom in hierarchy.ontology.axioms else ", by a taxon constraint"
        reasons.append(Reason(Basis.LOGIC, render(axiom) + source))
    if remark:
        reasons.append(Reason(Basis.CONSEQUENCE, remark))
    change = Change.remove(edited[0]) if len(edited) == 1 else flag
    at_issue = edited[0] if edited else None
    return Problem(kind, tuple(terms), at_issue, text, tuple(reasons), change, because=tuple(because))


def inconsistency(hierarchy: Hierarchy, edit: Edit | None) -> Problem:
    text = "The ontology is inconsistent"
    if edit and not edit.before.reasoner.consistent:
        text += ", as its base was, so nothing else can be checked"
    return blaming(Fault.UNSATISFIABLE, [THING], text, hierarchy.ontology.explain() or (), hierarchy, edit)


def _root(cls: str, empty: set[str], hierarchy: Hierarchy) -> str:
    """One of the empty classes that `cls` leads to, which leads to no other but in a cycle."""
    seen = {cls}
    while further := (hierarchy.dependencies(cls) & empty) - seen:
        cls = min(further, key=lambda other: (len(hierarchy.ancestors(other)), other))
        seen.add(cls)
    return cls


def by_root(
    empty: set[str], hierarchy: Hierarchy, edit: Edit | None, explain: Callable[[str], list[Compound] | None]
) -> Iterator[Problem]:
    """One problem for each class that is empty for a reason of its own, with those that it takes along."""
    empty, count = set(empty), 0
    for cls in sorted(empty):
        while cls in empty:
            root = _root(cls, empty, hierarchy)
            others = sorted((hierarchy.dependents([root]) & empty) - {root})
            empty -= {root, *others}
            count += 1
            if count <= _MOST_EXPLAINED:
                blamed, remark = explain(root) or [], _taken_along(others, hierarchy)
            else:
                blamed, remark = [], f"only the first {_MOST_EXPLAINED} such classes are explained"
            text = f"{hierarchy.ontology.render(root)} is unsatisfiable"
            yield blaming(Fault.UNSATISFIABLE, [root, *others], text, blamed, hierarchy, edit, remark=remark)


def unsatisfiable_classes(hierarchy: Hierarchy, edit: Edit | None) -> Iterator[Problem]:
    def explain(cls: str) -> list[Compound] | None:
        return Explainer(hierarchy.module([cls])).explain((SUBCLASS, cls, NOTHING))

    empty = hierarchy.unsatisfiable - (edit.before.unsatisfiable if edit else set())
    return by_root({cls for cls in empty if not _meant_to_be_empty(cls, hierarchy)}, hierarchy, edit, explain)


def _meant_to_be_empty(cls: str, hierarchy: Hierarchy) -> bool:
    """Some ontologies retire a term by putting it under owl:Nothing."""
    return cls in hierarchy.ontology.names.obsolete and NOTHING in hierarchy.conditions(cls)


def _taken_along(others: list[str], hierarchy: Hierarchy) -> str:
    if not others:
        return ""
    shown = ", ".join(map(hierarchy.ontology.render, others[:_MOST_NAMED]))
    count = counted(len(others), "more class is", "more classes are")
    return f"{count} unsatisfiable with it" + (f", such as {shown}" if others[_MOST_NAMED:] else f": {shown}")


def _intended(group: set[str], hierarchy: Hierarchy, edit: Edit | None) -> list[str]:
    """One class for each part of a group whose equivalence is stated outright, or was there before."""
    links: nx.Graph[str] = nx.empty_graph(group)
    for cls in group - {THING}:
        for axiom in hierarchy.definitions(cls):
            nx.add_star(links, subjects_of(axiom))
        if edit and cls not in edit.before.unsatisfiable:
            was_under = edit.before.is_under
            links.add_edges_from(
                (cls, other)
                for other in group
                if was_under(other, cls) and (other == THING or was_under(cls, other))
            )
    return sorted(min(part) for part in nx.connected_components(links))


def equivalences(hierarchy: Hierarchy, edit: Edit | None) -> Iterator[Problem]:
    """Classes that come out equivalent, though no EquivalentClasses axiom names them together."""
    everything = hierarchy.ancestors(THING)
    render, seen = hierarchy.ontology.render, set(hierarchy.unsatisfiable)
    classes = edit.downstream if edit else hierarchy.ontology.entities["C"] - {THING, NOTHING}
    for cls in sorted(classes | everything - {THING}):
        if cls in seen or cls in (THING, NOTHING):
            continue
        group = everything if cls in everything else hierarchy.equivalents(cls) | {cls}
        seen |= group
        if len(group) == 1 or len(parts := _intended(group, hierarchy, edit)) == 1:
            continue
        first, second = parts[:2]
        explainer = Explainer(hierarchy.module(group))
        blamed = [
            axiom
            for goal in ((SUBCLASS, first, second), (SUBCLASS, second, first))
            for axiom in explainer.explain(goal) or ()
        ]
        terms = sorted(group, key=lambda term: (term == THING, not edit or term not in edit.touched, term))
        shown = [render(term) for term in terms[:_MOST_NAMED]]
        if terms[_MOST_NAMED:]:
            shown.append(f"{len(terms) - _MOST_NAMED:,} more")
        text = f"{', '.join(shown[:-1])} and {shown[-1]} are equivalent"
        flag = Change.flag(make(EQUIVALENT, terms))
        yield blaming(Fault.EQUIVALENCE, terms, text, blamed, hierarchy, edit, flag)
