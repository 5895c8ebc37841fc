"""What differs between an ontology and its base."""

from functools import cached_property

from owlembed.checking.hierarchy import Hierarchy, subjects_of
from owlembed.logic.inclusions import inclusions
from owlembed.logic.terms import Compound, Term
from owlembed.ontology.ontology import Ontology
from owlembed.ontology.own_terms import namespace_of


class Edit:
    def __init__(self, before: Hierarchy, after: Hierarchy) -> None:
        self.before, self.after = before, after
        self.added: set[Compound] = after.ontology.axioms - before.ontology.axioms
        self.removed: set[Compound] = before.ontology.axioms - after.ontology.axioms
        self.new_classes = after.ontology.entities["C"] - before.ontology.entities["C"]

    @cached_property
    def reworded(self) -> set[str]:
        """The classes whose label, exact synonyms or text definition have changed."""
        old, new = self.before.ontology, self.after.ontology
        properties = {prop for document in (*old.documents, *new.documents) for prop in document.annotations}
        changed = (_annotations(old, prop) ^ _annotations(new, prop) for prop in properties)
        annotated = {subject for pairs in changed for subject, _ in pairs}
        classes = (annotated & new.entities["C"]) - self.new_classes
        return {cls for cls in classes if _wording(old, cls) != _wording(new, cls)}

    @cached_property
    def touched(self) -> set[str]:
        """The classes that are new or reworded, or have gained or lost an axiom."""
        restated = {cls for axiom in self.added | self.removed for cls in subjects_of(axiom)}
        return (restated & self.after.ontology.entities["C"]) | self.new_classes | self.reworded

    @cached_property
    def own_touched(self) -> set[str]:
        """Those that the ontology maintains, and new ones in its file that still have a provisional id."""
        ontology = self.after.ontology
        known = set(map(namespace_of, self.before.ontology.entities["C"]))
        stated = {cls for axiom in self.added & ontology.documents[0].axioms for cls in subjects_of(axiom)}
        provisional = {cls for cls in stated & self.new_classes if namespace_of(cls) not in known}
        return (self.touched & ontology.own_classes) | provisional

    @cached_property
    def downstream(self) -> set[str]:
        """The classes whose superclasses the added axioms may bear on."""
        each = [inclusions(axiom) for axiom in self.added]
        if None in each:  # an axiom about properties
            return self.after.ontology.entities["C"]
        return self.after.dependents(sub for pairs in each for sub, _ in pairs or ())


def _annotations(ontology: Ontology, prop: str) -> set[tuple[str, Term]]:
    return set().union(*(document.annotations.get(prop, ()) for document in ontology.documents))


def _wording(ontology: Ontology, cls: str) -> tuple[list[str] | None, ...]:
    names = ontology.names
    return names.labels.get(cls), names.synonyms.get(cls), names.definitions.get(cls)
