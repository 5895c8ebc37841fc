"""The order of a check's steps."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from importlib.util import find_spec

from owlembed.changes import UNDECIDED, Action, Decided
from owlembed.checking.base import Revisions, open_base
from owlembed.checking.constraints import clashing_classes, excluded_parents
from owlembed.checking.edit import Edit
from owlembed.checking.faults import equivalences, inconsistency, unsatisfiable_classes
from owlembed.checking.hierarchy import Hierarchy
from owlembed.checking.inferences import gained_and_lost
from owlembed.checking.obsolete import obsolete_uses
from owlembed.checking.problems import Fault, Problem, Severity
from owlembed.checking.redundancy import redundant_axioms
from owlembed.checking.report import Report
from owlembed.checking.scope import Scope, resolved
from owlembed.ontology.ontology import Ontology
from owlembed.support.files import StrPath
from owlembed.support.process import paused_gc
from owlembed.support.progress import SILENT, Progress


def check(
    ontology: Ontology,
    base: Ontology | StrPath | None = None,
    *,
    decided: Decided = UNDECIDED,
    under: Iterable[str] = (),
    relations: Iterable[str] = (),
    logic_only: bool = False,
    text: bool = True,
    progress: Progress = SILENT,
    revisions: Revisions | None = None,
) -> Report:
    """Report what an edit brings, or with no `base` what is wrong in the whole ontology.

    `base` is an ontology, a file or `git:REF`. `logic_only` leaves out all that rests on names, definitions
    and patterns; `text=False` leaves out only the downloaded text models.
    """
    branches, properties = resolved(ontology, under, "C"), resolved(ontology, relations, "P")
    name = base.path.name if isinstance(base, Ontology) else None if base is None else os.fspath(base)
    with paused_gc():
        if base is not None:
            progress.step(f"Reading {name}")
            base = open_base(ontology, base, revisions)
        progress.step("Classifying")
        hierarchy = Hierarchy(ontology)
        edit = None if base is None else Edit(Hierarchy(base), hierarchy)
        scope = Scope(hierarchy, edit, branches, properties)
        gained, lost = gained_and_lost(edit, scope.has_class) if edit else ([], [])
        if not ontology.reasoner.consistent:
            return Report(ontology, name, [inconsistency(hierarchy, edit)], gained, lost)
        progress.step("Checking the logic")
        found = list(_logical(hierarchy, edit, scope))
        subjects = edit.own_touched if edit else ontology.own_classes
        subjects = set(filter(scope.has_class, subjects - ontology.names.obsolete - hierarchy.unsatisfiable))
        if subjects and not logic_only and not find_spec("torch"):
            progress.note("torch is not installed, so only the logic is checked")
            logic_only = True
        if subjects and not logic_only:
            from owlembed.checking.meaning import wording_problems  # imports torch

            # What the logic has against an axiom is enough, and so is a curator's word for it.
            settled = {axiom for problem in found if (axiom := problem.axiom)} | set(decided.accepted)
            found += wording_problems(hierarchy, edit, subjects, settled, text, progress)
    found = [problem for problem in found if scope.has_problem(problem)]
    raised = sorted(_undecided(found, decided), key=_worst_first)
    return Report(ontology, name, raised, gained, lost, len(found) - len(raised), logic_only)


def _logical(hierarchy: Hierarchy, edit: Edit | None, scope: Scope) -> Iterator[Problem]:
    ontology = hierarchy.ontology
    yield from unsatisfiable_classes(hierarchy, edit)
    yield from clashing_classes(hierarchy, edit)
    yield from equivalences(hierarchy, edit)
    yield from excluded_parents(hierarchy, edit)
    own = ontology.own_classes
    for problem in obsolete_uses(ontology, edit):
        if edit or problem.axiom in ontology.documents[0].axioms or problem.terms[0] in own:
            yield problem
    classes = (edit.downstream & (own | edit.own_touched)) if edit else own
    yield from redundant_axioms(hierarchy, filter(scope.has_class, classes - ontology.names.obsolete), edit)


def _undecided(problems: list[Problem], decided: Decided) -> Iterator[Problem]:
    """An error lasts until it is mended or declined, and an unsatisfiable class until it is mended."""
    kept_axioms = {change.old or change.axiom for change in decided.withheld if change.action != Action.ADD}
    for problem in problems:
        if problem.severity != Severity.ERROR:
            # Another alternative to the same axiom would only ask the same question again.
            asked = problem.kind == Fault.DOUBTFUL and problem.axiom in kept_axioms
            if problem.change not in decided.withheld and not asked:
                yield problem
        elif problem.change not in decided.declined:
            yield problem
        elif problem.kind == Fault.UNSATISFIABLE:
            yield replace(problem, change=None)


def _worst_first(problem: Problem) -> tuple[int, int, float, str]:
    """Warnings are in the order of their scores, and errors and notes in that of their kinds."""
    kind = 0 if problem.severity == Severity.WARNING else list(Fault).index(problem.kind)
    return list(Severity).index(problem.severity), kind, -problem.score, problem.text
