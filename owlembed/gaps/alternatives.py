"""What a curator might choose in the place of a row that is nearly right."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from owlembed.changes import Change, Decided, Suggestion
from owlembed.ontology.ontology import Ontology
from owlembed.suggestions.candidates import Candidate, triple_of

_MOST, _LEAST_SCORE = 2, 0.2


def with_alternatives(
    ontology: Ontology, rows: list[Suggestion], candidates: Iterable[Candidate], decided: Decided
) -> list[Suggestion]:
    """Each row with the best unlisted axioms that have another role, or a broader or narrower target."""
    forms, above = ontology.forms, ontology.reasoner.above
    taken = decided.withheld | {row.change for row in rows}
    by_subject = defaultdict(list)
    for score, axiom, _ in candidates:
        if score >= _LEAST_SCORE and Change.add(axiom) not in taken and (triple := triple_of(forms, axiom)):
            subject, role, target = triple
            by_subject[subject].append((role, target, axiom))

    def alternatives(row: Suggestion) -> tuple[Change, ...]:
        if not (triple := triple_of(forms, row.axiom)):
            return ()
        subject, own_role, own = triple
        near = [
            axiom
            for role, target, axiom in by_subject[subject]
            if target == own or (role == own_role and (target in above[own] or own in above[target]))
        ]
        return tuple(Change.add(axiom) for axiom in near[:_MOST] if ontology.check(axiom) == "new")

    return [replace(row, alternatives=alternatives(row)) for row in rows]
