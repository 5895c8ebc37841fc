"""Stated axioms that follow from the others, chosen so that all of them can be removed together.

Two axioms may each follow only while the other stays, as in a cycle. So every suspect is taken out at
first, and then they are put back one by one, the general classes' first. One that already follows when its
turn comes is redundant, and it follows from axioms that all stay.
"""

from collections.abc import Iterable, Iterator, Set

import networkx as nx

from owlembed.changes import Basis, Change, Reason
from owlembed.checking.edit import Edit
from owlembed.checking.hierarchy import Hierarchy, conditions_in
from owlembed.checking.problems import Fault, Problem
from owlembed.logic.expressions import in_el
from owlembed.logic.normalize import normalize
from owlembed.logic.reasoner import Reasoner
from owlembed.logic.terms import EQUIVALENT, SUBCLASS, THING, Compound, Term, names_in

_FEWEST_FOR_HABIT = 20


def _implies(hierarchy: Hierarchy, narrow: Term, wide: Term) -> bool:
    if isinstance(narrow, str) and isinstance(wide, str):
        return hierarchy.is_under(narrow, wide)
    return in_el(narrow) and hierarchy.reasoner.follows((SUBCLASS, narrow, wide))


def _suspects(hierarchy: Hierarchy, cls: str, last: Set[Compound]) -> list[Compound]:
    """The SubClassOf axioms of a class that something else about it may imply, the narrowest first."""
    stated = hierarchy.axioms_about(cls)
    conditions = [(axiom, part) for axiom in stated for part in conditions_in(axiom, cls)]
    inferred = hierarchy.parents(cls) - {part for _, part in conditions}
    implied_by: dict[Compound, int] = {}
    for axiom in stated:
        if axiom[0] != SUBCLASS or axiom[2] == THING or not in_el(axiom[2]):
            continue
        others = [*inferred, *(part for source, part in conditions if source != axiom)]
        count = sum(_implies(hierarchy, other, axiom[2]) for other in others)
        composite = len(conditions_in(axiom, cls)) != 1 or hierarchy.definitions(axiom[2])
        if count or composite:
            implied_by[axiom] = count
    return sorted(implied_by, key=lambda axiom: (implied_by[axiom], axiom in last))


def _in_definition(hierarchy: Hierarchy, axiom: Compound) -> bool:
    _, cls, sup = axiom
    return any(sup in conditions_in(definition, cls) for definition in hierarchy.definitions(cls))


def _repeats_definitions(hierarchy: Hierarchy) -> bool:
    """Whether it is the ontology's habit to state again what its logical definitions say, as OBO files do."""
    ontology = hierarchy.ontology
    defined = [
        (axiom[1], axiom)
        for axiom in ontology.axioms
        if axiom[0] == EQUIVALENT and axiom[1] in ontology.own_classes
    ]
    repeating = sum(
        any((SUBCLASS, cls, part) in ontology.axioms for part in conditions_in(axiom, cls))
        for cls, axiom in defined
    )
    return repeating >= max(_FEWEST_FOR_HABIT, len(defined) / 2)


def _in_order(hierarchy: Hierarchy, classes: Set[str]) -> list[str]:
    """Each class after its superclasses and its fillers, as far as cycles allow."""
    needs: nx.DiGraph[str] = nx.DiGraph()
    queue, known = sorted(classes), hierarchy.ontology.entities["C"] - hierarchy.unsatisfiable
    needs.add_nodes_from(queue)
    for cls in queue:
        mentioned = [name for part in hierarchy.conditions(cls) for name in names_in(part) if name in known]
        for other in (*sorted(hierarchy.parents(cls)), *mentioned):
            if other not in needs:
                queue.append(other)
            needs.add_edge(cls, other)
    return [cls for cls in nx.dfs_postorder_nodes(needs) if cls in classes]


def _following(hierarchy: Hierarchy, suspects: list[Compound]) -> list[Compound]:
    """Those that follow from the ontology's other axioms and from the earlier suspects that stay."""
    if not suspects:
        return []
    module = hierarchy.module(axiom[1] for axiom in suspects)
    names = {name for axiom in suspects for name in names_in(axiom)}
    classes, roles = (names & hierarchy.ontology.entities[kind] for kind in "CP")
    reasoner = Reasoner(normalize(module - set(suspects), classes, roles).forms)
    found = []
    for axiom in suspects:
        if reasoner.follows(axiom):
            found.append(axiom)
        else:
            expression, cls = reasoner.define([axiom[2]], [axiom[1]])
            reasoner.graph.link(cls, expression)
            reasoner.graph.run()
    return found


def _why(hierarchy: Hierarchy, axiom: Compound, redundant: Set[Compound]) -> tuple[float, str]:
    """The reason, with a score. Many ontologies state on purpose what their logical definitions imply."""
    _, cls, sup = axiom
    render = hierarchy.ontology.render
    if cls == sup:
        return 1.0, "every class is under itself"
    kept = [other for other in hierarchy.axioms_about(cls) if other not in redundant]
    for other in sorted(kept, key=lambda other: other[0] == EQUIVALENT):
        for part in conditions_in(other, cls):
            if part == sup:
                return 0.25, f"{render(other)} says so already"
            if _implies(hierarchy, part, sup):
                score = 1.0 if other[0] == SUBCLASS and isinstance(part, str) == isinstance(sup, str) else 0.5
                return score, f"it is under {render(part)}, which is under {render(sup)}"
    for definition in hierarchy.definitions(sup):
        return 0.25, f"it meets the definition {render(definition)}"
    for parent in sorted(hierarchy.parents(cls) - {sup}):
        if _implies(hierarchy, parent, sup):
            return 0.5, f"it is inferred to be under {render(parent)}, which is under {render(sup)}"
    return 0.25, "it follows from its other axioms"


def redundant_axioms(hierarchy: Hierarchy, classes: Iterable[str], edit: Edit | None) -> Iterator[Problem]:
    """Of these classes. With an edit: those that it adds, and those that it makes redundant."""
    added = edit.added if edit else set()
    subjects = set(classes) - hierarchy.unsatisfiable
    by_class = {cls: found for cls in sorted(subjects) if (found := _suspects(hierarchy, cls, added))}
    if by_class and _repeats_definitions(hierarchy):
        by_class = {
            cls: [a for a in found if not _in_definition(hierarchy, a)] for cls, found in by_class.items()
        }
    suspects = [axiom for cls in _in_order(hierarchy, by_class.keys()) for axiom in by_class[cls]]
    found = _following(hierarchy, suspects)
    redundant, render = set(found), hierarchy.ontology.render
    if edit:
        old = set(_following(edit.before, [axiom for axiom in found if axiom not in added]))
        found = [axiom for axiom in found if axiom not in old]
    for axiom in found:
        score, reason = _why(hierarchy, axiom, redundant)
        yield Problem(
            Fault.REDUNDANT,
            (axiom[1],),
            axiom,
            render(axiom),
            (Reason(Basis.LOGIC, reason),),
            Change.remove(axiom),
            score,
            pattern=f"{render(axiom[2])} is redundant",
        )
