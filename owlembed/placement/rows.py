"""The rows that a curator gets: the drafts of all requests, vetted together."""

from collections.abc import Iterator, Sequence

from owlembed.changes import Basis, Change, Decided, NewTerm, Reason, Suggestion
from owlembed.logic.terms import SUBCLASS, Compound, names_in
from owlembed.ontology.ontology import Ontology
from owlembed.owl.names import quoted
from owlembed.placement.drafts import WEAK, Draft
from owlembed.placement.duplicates import SAME_NAME
from owlembed.suggestions.candidates import Candidate
from owlembed.suggestions.vetting import vet

_WORTH_NAMING = 0.15


def vetted_rows(ontology: Ontology, drafts: Sequence[Draft], top: int, decided: Decided) -> list[Suggestion]:
    """Each term's first `top` new and safe rows. No weak guess displaces another term's sure row."""
    everything = [c for draft in drafts for c in draft.sure] + [c for draft in drafts for c in draft.weak]
    passed = {id(candidate) for candidate in vet(ontology, everything, len(everything), decided=decided)}
    terms, rows = {draft.term.iri: draft.term for draft in drafts}, list[Suggestion]()
    for draft in drafts:
        chosen = [candidate for candidate in draft.sure + draft.weak if id(candidate) in passed][:top]
        rows += _rows(ontology, draft, chosen, terms)
    return rows


def _rows(
    ontology: Ontology, draft: Draft, chosen: list[Candidate], terms: dict[str, NewTerm]
) -> Iterator[Suggestion]:
    """Accepting any row creates the term, so each warns of a duplicate."""
    doubts = [
        Reason(Basis.NAME, f"it may exist already, as {d.text}", against=True) for d in draft.duplicates[:1]
    ]
    exists = any(d.score >= SAME_NAME and d.iri not in ontology.names.obsolete for d in draft.duplicates)
    doubtful = {candidate.axiom for candidate in draft.weak}
    for rank, (score, axiom, evidence) in enumerate(chosen, 1):
        weak = exists or score < WEAK or axiom in doubtful
        reasons = doubts + evidence()
        if axiom in map(draft.under, draft.guesses):
            reasons.append(Reason(Basis.REVIEW, "it is the requester's guess"))
        if rank == 1:
            reasons += _parents_without_rows(ontology, draft, [candidate.axiom for candidate in chosen])
        others = [terms[iri] for iri in names_in(axiom) if iri in terms and iri != draft.term.iri]
        change, text = Change.add(axiom, [draft.term, *others]), ontology.render(axiom)
        for term in change.new_terms:
            text = text.replace(f"<{term.iri}>", quoted(term.label))
        yield Suggestion(rank, float(f"{score:.4g}"), change, text, tuple(reasons), weak=weak)


def _parents_without_rows(ontology: Ontology, draft: Draft, shown: list[Compound]) -> Iterator[Reason]:
    """What became of the requester's guesses, and of likely parents that the first row makes redundant."""
    first = shown[0]
    for iri, chance in draft.parent_chances.items():
        if draft.under(iri) in shown or (chance < _WORTH_NAMING and iri not in draft.guesses):
            continue
        name = ontology.render(iri)
        broader = first == draft.under(first[2]) and ontology.reasoner.follows((SUBCLASS, first[2], iri))
        if iri in draft.guesses and broader:
            yield Reason(Basis.REVIEW, f"the requester's guess, {name}, is broader, and follows from this")
        elif iri in draft.guesses:
            yield Reason(
                Basis.REVIEW,
                f"the requester's guess, {name}, has no row; it scores {chance:.2g}",
                against=True,
            )
        elif broader:
            yield Reason(Basis.NOTE, f"if this is too narrow, {name} scores {chance:.2g}")
