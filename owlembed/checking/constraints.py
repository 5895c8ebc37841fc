"""What classification alone does not see: taxon constraints, excluded parents, inverses, `only` and `or`."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from owlembed.changes import Change
from owlembed.checking.edit import Edit
from owlembed.checking.faults import blaming, by_root
from owlembed.checking.hierarchy import Hierarchy
from owlembed.checking.problems import Fault, Problem
from owlembed.logic.explain import Explainer
from owlembed.logic.normal import BOTTOM
from owlembed.logic.normalize import normalize
from owlembed.logic.reasoner import Reasoner
from owlembed.logic.terms import AND, NOTHING, SUBCLASS, Compound
from owlembed.ontology.constraints import WITNESS, Constraints
from owlembed.ontology.judge import Judge
from owlembed.ontology.ontology import Ontology


def _empty(judge: Judge, classes: Iterable[str]) -> set[str]:
    ids, above = judge.reasoner.forms.concept_ids, judge.reasoner.above
    nodes = {cls: ids[cls] for cls in classes if cls in ids}
    return {
        cls
        for cls, node in nodes.items()
        if BOTTOM in above[node] or judge.clashes.emptied(node, above[node])
    }


def _witnesses(ontology: Ontology) -> dict[str, list[Any]]:
    """For each `present in taxon`, the class that stands for it, with its two superclasses."""
    found: dict[str, list[Any]] = {}
    for axiom in ontology.constraints.axioms:
        if isinstance(axiom[1], str) and axiom[1].startswith(WITNESS):
            found.setdefault(axiom[1], []).append(axiom[2])
    return found


def _blame(ontology: Ontology, explainer: Explainer, cls: str) -> list[Compound]:
    def is_empty(axioms: list[Compound]) -> bool:
        normal = normalize(axioms, [cls])
        return bool(_empty(Judge(Reasoner(normal.forms), normal.losses, (), Constraints([], [])), [cls]))

    steps = explainer.smallest((SUBCLASS, cls, cls), is_empty) or ()
    return [source for step in steps for source in ontology.restated.get(step, [step])]


def clashing_classes(hierarchy: Hierarchy, edit: Edit | None) -> Iterator[Problem]:
    """The classes that are unsatisfiable, though not in EL++ alone."""
    ontology = hierarchy.ontology
    if not (ontology.normalization.losses or ontology.constraints.axioms):
        return
    witnesses = _witnesses(ontology)
    empty = _empty(
        ontology.judge, (ontology.entities["C"] - {NOTHING} - hierarchy.unsatisfiable) | witnesses.keys()
    )
    if edit and empty:
        empty -= _empty(edit.before.ontology.judge, empty)
    if not empty:
        return
    explainer = Explainer({*ontology.axioms, *ontology.restated, *ontology.constraints.axioms})
    classes = hierarchy.dependents(empty - witnesses.keys()) - hierarchy.unsatisfiable
    yield from by_root(classes, hierarchy, edit, lambda cls: _blame(ontology, explainer, cls))
    for witness in sorted(empty & witnesses.keys()):
        cls, in_taxon = witnesses[witness]
        if cls not in classes | hierarchy.unsatisfiable:
            text = f"{ontology.render((AND, cls, in_taxon))} is unsatisfiable, but is said to be present"
            blamed = [axiom for axiom in _blame(ontology, explainer, witness) if axiom[1] != witness]
            yield blaming(Fault.UNSATISFIABLE, [cls, in_taxon[2]], text, blamed, hierarchy, edit)


def excluded_parents(hierarchy: Hierarchy, edit: Edit | None) -> Iterator[Problem]:
    """The classes that are under a parent which the ontology records as refused."""
    ontology = hierarchy.ontology
    known = set(
        edit.before.ontology.constraints.excluded_parents
        if edit and ontology.constraints.excluded_parents
        else ()
    )
    for cls, parent in ontology.constraints.excluded_parents:
        if cls in hierarchy.unsatisfiable or not hierarchy.is_under(cls, parent):
            continue
        if edit and (cls, parent) in known and edit.before.is_under(cls, parent):
            continue
        claim = (SUBCLASS, cls, parent)
        blamed = Explainer(hierarchy.module([cls])).explain(claim) or ()
        remark = "the ontology records this parent as excluded"
        problem = blaming(
            Fault.DOUBTFUL,
            [cls, parent],
            ontology.render(claim),
            blamed,
            hierarchy,
            edit,
            Change.flag(claim),
            remark,
        )
        yield (
            replace(problem, axiom=claim, change=Change.remove(claim))
            if claim in ontology.axioms
            else problem
        )
