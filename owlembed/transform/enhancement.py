"""Semantic enhancement: marks the existential restrictions that training is to read as ∃all."""

import heapq
import random
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from owlembed.logic.inclusions import inclusions
from owlembed.logic.normalize import respelt
from owlembed.logic.terms import AND, HELPER, ONE_OF, SOME, THING, TOP_ROLE, Compound, literal
from owlembed.logic.vocabulary import ENTAILED, EXEMPT, RELATED_TO_ALL
from owlembed.ontology.ontology import Ontology
from owlembed.owl.document import ANNOTATION, ASSERTION, LABEL, TRUE
from owlembed.owl.rewrite import read_contents
from owlembed.owl.saving import save
from owlembed.support.errors import OwlembedError, QueryError, UsageError
from owlembed.support.files import StrPath
from owlembed.support.process import paused_gc
from owlembed.support.progress import SILENT, Progress

_LABELS = {RELATED_TO_ALL: "related to all", EXEMPT: "exempt from enhancement", ENTAILED: "entailed"}


class RoleCount(NamedTuple):
    """The axioms and restrictions with this role on a right side. They are strengthened unless exempt."""

    role: str
    axioms: int
    restrictions: int
    exempt: bool


def _roles(term: Any) -> Iterator[str]:
    """The role of each ∃ in a right side. ∃all would change nothing for an individual or owl:Thing."""
    term = respelt(term)
    if term[0] == SOME and isinstance(term[1], str):
        if term[2] != THING and term[2][0] != ONE_OF:
            yield term[1]
        yield from _roles(term[2])
    elif term[0] == AND:
        for part in term[1:]:
            yield from _roles(part)


def _entailed(ontology: Ontology, count: int, seed: int) -> list[Compound]:
    """A uniform sample of the unstated A ⊑ B and A ⊑ ∃r.B that the reasoner derives."""
    if not ontology.reasoner.consistent:
        raise OwlembedError(
            "the ontology is inconsistent, so it entails everything; `owlembed reason` says why"
        )
    forms, above, restrictions = ontology.forms, ontology.reasoner.above, ontology.reasoner.graph.restrictions
    live = set(np.flatnonzero(ontology.eligible).tolist())
    stated = {tuple(row) for form in ("nf1", "nf3") for row in forms.rows[form].tolist()}
    rights: dict[int, tuple[int, ...]] = {cls: (cls,) for cls in live}
    for node, (role, filler) in restrictions.items():
        named = above.get(filler, set()) & live
        if named and forms.roles[role] != TOP_ROLE and not forms.roles[role].startswith(HELPER):
            rights[node] = role, max(named, key=lambda cls: (len(above[cls] & live), cls))
    rows = (
        (cls, *right)
        for cls in sorted(live)
        for right in sorted({rights[node] for node in above[cls] - {cls} if node in rights})
    )
    chance = random.Random(seed)
    chosen = heapq.nsmallest(count, (row for row in rows if row not in stated), key=lambda _: chance.random())
    return [forms.axiom("nf1" if len(row) == 2 else "nf3", row) for row in sorted(chosen)]


@dataclass(frozen=True, repr=False)
class Enhancement:
    source: Ontology
    axioms: set[Compound]
    marks: dict[Compound, list[str]]
    """The roles that are strengthened in each axiom that has any."""
    roles: list[RoleCount]
    exempt: list[str]
    entailed: set[Compound]
    """The axioms that were added as training signal."""

    def __repr__(self) -> str:
        return f"<Enhancement: {len(self.marks):,} axioms strengthened>"

    def _notes(self, axiom: Compound, old: Iterable[Compound]) -> list[Compound]:
        notes = [note for note in old if note[-2] not in (RELATED_TO_ALL, ENTAILED)]
        notes += [(ANNOTATION, RELATED_TO_ALL, role) for role in self.marks.get(axiom, ())]
        if axiom in self.entailed:
            notes.append((ANNOTATION, ENTAILED, TRUE))
        return notes

    @cached_property
    def ontology(self) -> Ontology:
        """The result with its marks, to train with."""
        result, old = self.source.with_axioms(self.axioms), _axiom_annotations(self.source)
        notes = {a: self._notes(a, old.get(a, ())) for a in {*old, *self.marks, *self.entailed} & self.axioms}
        pairs = {axiom: [note[-2:] for note in found] for axiom, found in notes.items() if found}
        result.documents[0] = replace(result.documents[0], axiom_annotations=pairs)
        return result

    def write(self, path: StrPath, progress: Progress = SILENT, *, format: str | None = None) -> None:
        """Write the syntax that `format` names, or else the path's suffix."""
        path = self.source.output_path(path)
        contents = read_contents(self.source.documents, self.axioms, progress)
        contents.statements = [(s, self._notes(s, notes)) for s, notes in contents.statements]
        used = {RELATED_TO_ALL: True, EXEMPT: self.exempt, ENTAILED: self.entailed}
        added = [(ASSERTION, LABEL, prop, literal(label)) for prop, label in _LABELS.items() if used[prop]]
        added += [(ASSERTION, EXEMPT, role, TRUE) for role in self.exempt]
        contents.statements += [(statement, ()) for statement in added]
        contents.entities["A"].add(RELATED_TO_ALL)
        save(contents.draft(), path, format, progress)


def _axiom_annotations(ontology: Ontology) -> dict[Compound, list[Any]]:
    found: dict[Compound, list[Any]] = {}
    for document in ontology.documents:
        for axiom, pairs in document.axiom_annotations.items():
            found.setdefault(axiom, []).extend(pairs)
    return found


def enhance(
    ontology: Ontology, *, exempt: Iterable[str] = (), entailed: int | None = None, seed: int = 0
) -> Enhancement:
    """Strengthen every ∃ on a right side, but for the `exempt` roles and those that the file exempts.

    `entailed` adds at most that many entailed axioms, in place of those that an earlier call added.
    """
    if entailed is not None and entailed < 0:
        raise UsageError("the number of entailed axioms cannot be negative")
    try:
        spared = {
            ontology.names.resolve(role, "P") for role in ([exempt] if isinstance(exempt, str) else exempt)
        }
    except ValueError as problem:
        raise QueryError(str(problem)) from None
    spared |= ontology.exempt
    extra = {a for a, pairs in _axiom_annotations(ontology).items() if (ENTAILED, TRUE) in pairs}
    stated = ontology.axioms - extra
    with paused_gc():
        if entailed is not None:
            plain = ontology.with_axioms(stated) if extra else ontology
            extra = set(_entailed(plain, entailed, seed) if entailed else ())
        marks, axioms, restrictions = {}, Counter[str](), Counter[str]()
        for axiom in stated | extra:
            if roles := [role for sup in {sup for _, sup in inclusions(axiom) or ()} for role in _roles(sup)]:
                axioms.update(set(roles))
                restrictions.update(roles)
                if strengthened := set(roles) - spared:
                    marks[axiom] = sorted(strengthened)
    ranked = sorted(axioms, key=lambda role: (-axioms[role], role))
    table = [RoleCount(role, axioms[role], restrictions[role], role in spared) for role in ranked]
    return Enhancement(ontology, stated | extra, marks, table, sorted(spared), extra)
