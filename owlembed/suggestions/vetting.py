"""The vetting that every row passes on its way to the curator."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from owlembed.changes import UNDECIDED, Change, Decided
from owlembed.embedding.words import PLACEHOLDER
from owlembed.logic.inclusions import inclusions
from owlembed.logic.terms import AND, HELPER, NOTHING, SUBCLASS, Compound, Term, names_in
from owlembed.ontology.ontology import Ontology
from owlembed.suggestions.candidates import Candidate


def _presentable(ontology: Ontology, axiom: Compound) -> bool:
    names = ontology.names
    return not any(
        iri in names.obsolete or PLACEHOLDER.fullmatch(names.label(iri)) for iri in names_in(axiom)
    )


@contextmanager
def _assuming(ontology: Ontology, decided: Decided) -> Iterator[list[Term]]:
    """Within a `what_if`, takes accepted axioms for true, and yields a witness against each rejection.

    The witness against C ⊑ D is a class under C and disjoint with D. It is empty once C ⊑ D follows.
    """
    reasoner, witnesses, denials = ontology.reasoner, list[Term](), list[Compound]()
    for axiom in decided.accepted:
        for sub, _ in (inclusions(axiom) or [])[:1]:
            reasoner.judge(axiom, keep=True, watch=[sub])
    for number, axiom in enumerate(decided.rejected):
        match [pair for pair in inclusions(axiom) or () if not reasoner.follows((SUBCLASS, *pair))]:
            case [(sub, sup)]:
                witnesses.append(witness := f"{HELPER}witness-{number}")
                denials += [(SUBCLASS, witness, sub), (SUBCLASS, (AND, witness, sup), NOTHING)]
    with reasoner.what_if(denials):
        yield witnesses


def vet(
    ontology: Ontology,
    candidates: Iterable[Candidate],
    top: int,
    varied: bool = False,
    decided: Decided = UNDECIDED,
) -> list[Candidate]:
    """The first `top` candidates that are new and safe, given the ontology and all those before them.

    None of them was `decided`, follows from what was accepted, or makes a rejected axiom follow.
    With `varied`, one subject or one right side gets only a few rows in any stretch of the list.
    """
    chosen, seen = list[Candidate](), Counter[tuple[str, Term]]()
    with ontology.judge.trial() as judge, _assuming(ontology, decided) as witnesses:
        for candidate in candidates:
            sub, sup = (inclusions(candidate.axiom) or [])[0]
            if varied and (
                seen["sub", sub] > 1 + len(chosen) // 100 or seen["sup", sup] > 1 + len(chosen) // 40
            ):
                continue
            if Change.add(candidate.axiom) in decided.withheld or not _presentable(ontology, candidate.axiom):
                continue
            if judge(candidate.axiom, keep=True, watch=[sub, *witnesses]) == "new":
                chosen.append(candidate)
                seen.update([("sub", sub), ("sup", sup)])
                if len(chosen) == top:
                    break
    return chosen
