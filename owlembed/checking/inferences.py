"""The direct subsumptions between named classes that only one of two versions entails."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from owlembed.checking.edit import Edit
from owlembed.checking.hierarchy import Hierarchy
from owlembed.checking.markdown import escaped
from owlembed.logic.explain import Explainer
from owlembed.logic.terms import NOTHING, SUBCLASS, THING, Compound, functional

_MOST_EXPLAINED = 50
"""On each side. An explanation takes a few small classifications."""


@dataclass(frozen=True)
class Inference:
    axiom: Compound
    text: str
    stated: bool
    """Whether the version that entails it also says it outright."""
    reason: str

    def as_json(self) -> dict[str, Any]:
        return {
            "axiom": functional(self.axiom),
            "text": self.text,
            "stated": self.stated,
            "reason": self.reason,
        }

    def as_item(self) -> list[str]:
        return (
            [escaped(self.text) + " *(stated)*"]
            if self.stated
            else [escaped(self.text), escaped(self.reason)]
        )


def _only_in(side: Hierarchy, other: Hierarchy, wanted: Callable[[str], bool]) -> list[Compound]:
    """An unsatisfiable class is under everything, so it has no direct superclass, and lacks none."""
    found: list[Compound] = []
    for cls in side.ontology.entities["C"] - {THING, NOTHING} - side.unsatisfiable - other.unsatisfiable:
        if (extra := side.ancestors(cls) - other.ancestors(cls)) and wanted(cls):
            direct = side.parents(cls) | side.equivalents(cls)
            found += [(SUBCLASS, cls, parent) for parent in extra & direct]
    return found


def _described(axioms: list[Compound], side: Hierarchy, changed: set[Compound], verb: str) -> list[Inference]:
    """Those that are not stated come first, since the file's own diff does not show them."""
    render = side.ontology.render
    rows = sorted((axiom[2] in side.conditions(axiom[1]), render(axiom), axiom) for axiom in axioms)
    explained = [axiom for stated, _, axiom in rows[:_MOST_EXPLAINED] if not stated]
    explainer = Explainer(side.module(axiom[1] for axiom in explained) if explained else ())
    found = []
    for stated, text, axiom in rows:
        if stated:
            reason = f"the edit {verb} it"
        elif axiom in explained:
            causes = [render(cause) for cause in explainer.explain(axiom) or () if cause in changed]
            reason = f"the edit {verb} {'; '.join(causes)}"
        elif side.definitions(axiom[2]):
            reason = f"by the logical definition of {render(axiom[2])}"
        else:
            reason = "by other axioms"
        found.append(Inference(axiom, text, stated, reason))
    return found


def gained_and_lost(edit: Edit, wanted: Callable[[str], bool]) -> tuple[list[Inference], list[Inference]]:
    """`wanted` picks the subclasses. An inconsistent version entails everything, so nothing is listed."""
    before, after = edit.before, edit.after
    if not (before.reasoner.consistent and after.reasoner.consistent):
        return [], []
    gained = _only_in(after, before, wanted) if edit.added else []
    lost = _only_in(before, after, wanted) if edit.removed else []
    return _described(gained, after, edit.added, "adds"), _described(lost, before, edit.removed, "removes")
