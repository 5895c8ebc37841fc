"""Which part of an ontology a check is about."""

from collections.abc import Iterable

from owlembed.checking.edit import Edit
from owlembed.checking.hierarchy import Hierarchy
from owlembed.checking.problems import Problem
from owlembed.logic.terms import names_in
from owlembed.ontology.ontology import Ontology
from owlembed.support.errors import QueryError


def resolved(ontology: Ontology, names: Iterable[str], kind: str) -> set[str]:
    try:
        return {ontology.names.resolve(name, kind) for name in ([names] if isinstance(names, str) else names)}
    except ValueError as problem:
        raise QueryError(str(problem)) from None


class Scope:
    def __init__(self, hierarchy: Hierarchy, edit: Edit | None, under: set[str], relations: set[str]) -> None:
        self.relations = relations
        self._branches: set[str] | None = None
        if under:
            # A term that the edit moves out of a branch concerns that branch too.
            self._branches = hierarchy.descendants(under) | (
                edit.before.descendants(under) if edit else set()
            )

    def has_class(self, cls: str) -> bool:
        return self._branches is None or cls in self._branches

    def has_problem(self, problem: Problem) -> bool:
        subjects = problem.terms[:1] if problem.axiom and not problem.because else problem.terms
        if not any(map(self.has_class, subjects)):
            return False
        axioms = [problem.axiom, *problem.because, problem.change and problem.change.axiom]
        return not self.relations or any(self.relations.intersection(names_in(axiom)) for axiom in axioms)
