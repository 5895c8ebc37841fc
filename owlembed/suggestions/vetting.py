"""The vetting that every row passes on its way to the curator."""

from collections import Counter
from collections.abc import Iterable

from owlembed.changes import UNDECIDED, Change, Decided
from owlembed.embedding.words import PLACEHOLDER
from owlembed.logic.inclusions import inclusions
from owlembed.logic.terms import AND, HELPER, NOTHING, SUBCLASS, Compound, Term, names_in
from owlembed.ontology.judge import Trial
from owlembed.ontology.ontology import Ontology
from owlembed.suggestions.candidates import Candidate


def _presentable(ontology: Ontology, axiom: Compound) -> bool:
    names = ontology.names
    return not any(
        iri in names.obsolete or PLACEHOLDER.fullmatch(names.label(iri)) for iri in names_in(axiom)
    )


def _assume_decisions(judge: Trial, decided: Decided) -> list[Term]:
    """Take accepted axioms for true, and return a witness against each rejection.

    The witness against C ⊑ D is a class under C and disjoint with D. It is empty once C ⊑ D follows.
    """
    for axiom in decided.accepted:
        for sub, _ in (inclusions(axiom) or [])[:1]:
            judge(axiom, keep=True, watch=[sub])
    witnesses: list[Term] = []
    denials: list[Compound] = []
    for number, axiom in enumerate(decided.rejected):
        match [pair for pair in inclusions(axiom) or () if not judge.follows((SUBCLASS, *pair))]:
            case [(sub, sup)]:
                witness = f"{HELPER}witness-{number}"
                witnesses.append(witness)
                denials += [(SUBCLASS, witness, sub), (SUBCLASS, (AND, witness, sup), NOTHING)]
    judge.assume(*denials)
    return witnesses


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
    with ontology.judge.trial() as judge:
        witnesses = _assume_decisions(judge, decided)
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
