"""Judges the accepted changes together, against the ontology as it is now."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from owlembed.logic.inclusions import inclusions
from owlembed.logic.terms import EQUIVALENT, NOTHING, SUBCLASS, Compound, names_in
from owlembed.ontology.ontology import Ontology
from owlembed.owl.document import STANDARD_PREFIXES
from owlembed.review.ledger import Entry

FAULTS = {
    "incoherent": "makes a class unsatisfiable, or the ontology inconsistent",
    "equivalence": "makes two named classes equivalent",
    "excluded": "gives a class a parent that the ontology excludes",
    "obsolete": "uses an obsolete term",
    "unknown": "uses a term that the ontology does not have",
}
_MOST_EXPLAINED = 3
_BUILT_IN = tuple(STANDARD_PREFIXES.values())


class Checked(NamedTuple):
    entry: Entry
    verdict: str
    """`new`, `entailed`, or one of FAULTS. A change that adds no axiom is `new`."""
    because: Sequence[Compound] = ()
    """The other axioms that take part in a fault, accepted or the ontology's."""


def without_removed(ontology: Ontology, entries: Iterable[Entry]) -> Ontology:
    removed = {entry.change.removed for entry in entries} & ontology.axioms
    return ontology.with_axioms(ontology.axioms - removed, ontology.entities) if removed else ontology


def axioms_to_blame(
    ontology: Ontology, others: list[Compound], axiom: Compound, verdict: str
) -> list[Compound]:
    """Those of the ontology and of `others` with which the axiom is incoherent, or makes an equivalence."""
    before = ontology.with_axioms(ontology.axioms | {*ontology.constraints.axioms, *others})
    after = ontology.with_axioms(before.axioms | {axiom})
    pairs = inclusions(axiom) or []
    goals: list[Compound]
    if verdict == "incoherent":
        emptied = sorted(set(after.reasoner.unsatisfiable()) - set(before.reasoner.unsatisfiable()))
        goals = [(SUBCLASS, cls, NOTHING) for cls in (*(sub for sub, _ in pairs), *emptied)]
    else:
        goals = [(SUBCLASS, sup, sub) for sub, sup in pairs]
    why = next(filter(None, map(after.explain, goals)), [])
    return [other for other in why if other != axiom]


def _fault_of_terms(entry: Entry, ontology: Ontology, known: set[str]) -> str | None:
    names = {iri for iri in names_in(entry.axiom) if not iri.startswith(_BUILT_IN)}
    if names & ontology.names.obsolete:
        return "obsolete"
    if names - known - {term.iri for term in entry.change.new_terms}:
        return "unknown"
    return None


def check_jointly(
    ontology: Ontology, accepted: list[Entry], rejected: list[Entry]
) -> tuple[list[Checked], list[Entry]]:
    """Each change given all removals and the additions before it; and the rejected axioms that follow."""
    if not accepted and not rejected:
        return [], []
    known = set().union(*ontology.entities.values())
    ontology = without_removed(ontology, accepted)
    checked, kept, explained = list[Checked](), list[Compound](), 0
    with ontology.judge.trial() as judge:
        for entry in accepted:
            axiom, because = entry.change.added, []
            if axiom is None:
                checked.append(Checked(entry, "new"))
                continue
            watch = [sub for sub, sup in (inclusions(axiom) or ())[:1] if sup != NOTHING]
            verdict: str = judge(axiom, keep=True, watch=watch)
            if verdict == "equivalence":
                judge.assume(axiom)
                if axiom[0] == EQUIVALENT and all(isinstance(side, str) for side in axiom[1:]):
                    verdict = "new"  # that is what it is meant to do
            if verdict in ("incoherent", "equivalence") and explained < _MOST_EXPLAINED:
                because = axioms_to_blame(ontology, kept, axiom, verdict)
                explained += bool(because)
            if verdict not in ("incoherent", "excluded"):
                kept.append(axiom)
            checked.append(Checked(entry, _fault_of_terms(entry, ontology, known) or verdict, because))
        return checked, [entry for entry in rejected if judge.follows(entry.axiom)]
