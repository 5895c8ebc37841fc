"""Judges the accepted axioms together, against the ontology as it is now."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import NamedTuple

from owlembed.logic.inclusions import inclusions
from owlembed.logic.terms import EQUIVALENT, NOTHING, SUBCLASS, Compound, names_in
from owlembed.ontology.ontology import Ontology
from owlembed.owl.document import STANDARD_PREFIXES
from owlembed.review.ledger import Entry

FAULTS = {
    "incoherent": "makes a class unsatisfiable, or the ontology inconsistent",
    "equivalence": "makes two named classes equivalent",
    "obsolete": "uses an obsolete term",
    "unknown": "uses a term that the ontology does not have",
}
_EXPLAINED = 3


class Checked(NamedTuple):
    entry: Entry
    verdict: str
    """`new`, `entailed`, or one of FAULTS."""
    because: Sequence[Compound] = ()
    """The other axioms that take part in a fault, accepted or the ontology's."""


def _because(ontology: Ontology, others: list[Compound], axiom: Compound, verdict: str) -> list[Compound]:
    before = ontology.with_axioms(ontology.axioms | {*ontology.judge.constraints, *others})
    after = ontology.with_axioms(before.axioms | {axiom})
    goals = [(SUBCLASS, sup, sub) for sub, sup in inclusions(axiom) or ()]
    if verdict == "incoherent":
        emptied = sorted(set(after.reasoner.unsatisfiable()) - set(before.reasoner.unsatisfiable()))
        goals = [(SUBCLASS, cls, NOTHING) for cls in (*(goal[2] for goal in goals), *emptied)]
    why = next(filter(None, map(after.explain, goals)), [])
    return [other for other in why if other != axiom]


def check_jointly(
    ontology: Ontology, accepted: list[Entry], rejected: list[Entry]
) -> tuple[list[Checked], list[Entry]]:
    """Each accepted axiom given those before it; and the rejected ones that follow all the same."""
    reasoner, known = ontology.reasoner, set().union(*ontology.entities.values())
    checked, kept, builtin = list[Checked](), list[Compound](), tuple(STANDARD_PREFIXES.values())
    with ExitStack() as assumed:
        judge = assumed.enter_context(ontology.judge.trial())
        for entry in accepted:
            axiom, because = entry.axiom, []
            names = {iri for iri in names_in(axiom) if not iri.startswith(builtin)}
            watch = [sub for sub, sup in (inclusions(axiom) or ())[:1] if sup != NOTHING]
            verdict: str = judge(axiom, keep=True, watch=watch)
            if verdict == "equivalence":
                assumed.enter_context(reasoner.what_if([axiom]))
                meant = axiom[0] == EQUIVALENT and all(isinstance(side, str) for side in axiom[1:])
                verdict = "new" if meant else verdict
            if verdict in FAULTS and sum(bool(c.because) for c in checked) < _EXPLAINED:
                because = _because(ontology, kept, axiom, verdict)
            kept += [axiom] * (verdict != "incoherent")
            if names & ontology.names.obsolete:
                verdict = "obsolete"
            elif names - known - entry.new_terms.keys():
                verdict = "unknown"
            checked.append(Checked(entry, verdict, because))
        return checked, [entry for entry in rejected if reasoner.follows(entry.axiom)]
