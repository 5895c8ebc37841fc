"""The `suggest` call: from a query, a new label or nothing at all to a vetted list."""

from dataclasses import replace
from functools import partial
from itertools import chain, islice

import numpy as np

from owlembed.changes import Basis, Change, Decided, Kind, NewTerm, Reason, Suggestion, kind_of
from owlembed.embedding.words import split_words
from owlembed.logic.inclusions import inclusions
from owlembed.logic.terms import (
    AXIOM_SHAPES,
    NOTHING,
    SOME,
    Compound,
    Term,
    functional,
    names_in,
)
from owlembed.model.model import Model
from owlembed.ontology.ontology import Ontology
from owlembed.owl.names import quoted
from owlembed.owl.render import HOLE
from owlembed.ranking import subjects
from owlembed.ranking.scoring import Scorer
from owlembed.suggestions.candidates import Candidate, merge
from owlembed.suggestions.definitions import Definitions
from owlembed.suggestions.learning import informed_scorer
from owlembed.suggestions.queries import AGREEING_RANK, Answers, QueryAnswerer
from owlembed.suggestions.request import Request
from owlembed.suggestions.results import WEAK_ANSWER, WEAK_IN_LIST, Suggestions
from owlembed.suggestions.vetting import vet
from owlembed.suggestions.whole import whole_ontology
from owlembed.support.errors import QueryError
from owlembed.support.process import paused_gc
from owlembed.support.progress import SILENT, Progress

_DEFAULT_KINDS = {Kind.SUBCLASS, Kind.RELATION}
_ANY_RESTRICTION = (SOME, HOLE, HOLE)


def answer(
    ontology: Ontology, model: Model, request: Request, decided: Decided, progress: Progress = SILENT
) -> Suggestions:
    progress.step("Ranking candidates")
    query, new_term, kinds, top = request
    with paused_gc():
        scorer = informed_scorer(ontology, model, decided, request)
        default = _DEFAULT_KINDS if "nf3" in model.embedding.method.forms else {Kind.SUBCLASS}
        if kinds & {Kind.RELATION, Kind.LINK}:
            model.embedding.require("nf3")
        if new_term is not None:
            return _place(scorer, new_term, kinds or default, top, decided, progress)
        if query is not None:
            return _query(scorer, query, kinds, top, decided)
        candidates = whole_ontology(scorer, kinds or default, progress)
        progress.step("Vetting")
        chosen = vet(scorer.tables.ontology, candidates, top, varied=True, decided=decided)
        return Suggestions(_rows(QueryAnswerer(scorer, top), chosen, WEAK_IN_LIST))


def _rows(holes: QueryAnswerer, chosen: list[Candidate], strong: float) -> list[Suggestion]:
    rows, size = [], holes.embedding.size
    for rank, (exact, axiom, evidence) in enumerate(chosen, 1):
        score = float(f"{exact:.4g}")
        reasons, agreeing = evidence(), holes.agreeing(axiom)
        if agreeing is not None:
            reasons.append(
                f"{agreeing} of {size} models have it among their {AGREEING_RANK} best for this subject"
            )
        share, text = None if agreeing is None else agreeing / size, holes.tables.ontology.render(axiom)
        rows.append(
            Suggestion(
                rank,
                score,
                Change.add(axiom),
                text,
                tuple(Reason(Basis.NOTE, r) for r in reasons),
                score < strong,
                agreement=share,
            )
        )
    return rows


def _combined(
    holes: QueryAnswerer, answers: list[Answers], kinds: set[Kind], top: int, decided: Decided
) -> Suggestions:
    """Each question is sure of its share of the rows, if it has that many answers."""
    ontology = holes.tables.ontology
    vetted = partial(vet, ontology, top=top, decided=decided)
    lists = [vetted(c for c in a.candidates if not kinds or kind_of(c.axiom) in kinds) for a in answers]
    chosen = lists[0] if len(lists) == 1 else []
    if len(lists) > 1:
        share = top // (2 * len(lists))
        reserved, rest = (
            merge(found[part] for found in lists) for part in (slice(share), slice(share, None))
        )
        compatible = vetted(chain(reserved, rest))
        chosen = vetted(sorted(compatible, key=lambda candidate: -candidate.score))
    examples = [ontology.render(axiom) for a in answers for axiom in a.examples]
    return Suggestions(_rows(holes, chosen, WEAK_ANSWER), sum(a.entailed for a in answers), examples)


def _query(scorer: Scorer, term: Term, kinds: set[Kind], top: int, decided: Decided) -> Suggestions:
    ontology, holes = scorer.tables.ontology, QueryAnswerer(scorer, top)
    sides: list[tuple[Term, Term]]
    if isinstance(term, tuple) and term[0] in AXIOM_SHAPES:
        if HOLE not in names_in(term):
            return _judge(holes, term, decided)
        sides = inclusions(term) or []
    else:
        sides = [(term, HOLE), (HOLE, term)] + [(term, _ANY_RESTRICTION)] * (Kind.RELATION in kinds)
    answers = [holes.fill(sub, sup) for sub, sup in sides]
    if Kind.DEFINITION in kinds and isinstance(term, str):
        subject = np.arange(len(ontology.eligible)) == ontology.forms.concept_ids[term]
        answers.append(Answers(islice(Definitions(scorer.tables).candidates(subject), 1), 0, []))
    return _combined(holes, answers, kinds, top, decided)


def _judge(holes: QueryAnswerer, axiom: Compound, decided: Decided) -> Suggestions:
    ontology = holes.tables.ontology
    verdict, text = ontology.check(axiom), ontology.render(axiom)
    score, reasons = 1.0, []
    if verdict == "entailed":
        reasons = [
            "it follows from " + ("; ".join(map(ontology.render, ontology.explain(axiom) or ())) or "logic")
        ]
    else:
        for sub, sup in inclusions(axiom) or ():
            if sup == NOTHING:
                raise QueryError(f"disjointness is not scored; the reasoner finds this axiom {verdict}")
            part, more = holes.judge(sub, sup)
            score, reasons = score * part, reasons + more
    if verdict in _HARM:
        reasons.insert(0, _HARM[verdict])
    if Change.add(axiom) in decided.withheld:
        words = (
            "accepted"
            if axiom in decided.accepted
            else "rejected"
            if axiom in decided.rejected
            else "decided"
        )
        reasons.insert(0, f"it was {words} in a review")
    row = _rows(holes, [Candidate(score, axiom, lambda: reasons)], 0)[0]
    checked = {
        "axiom": functional(axiom),
        "text": text,
        "verdict": verdict,
        "score": row.score,
        "evidence": row.evidence,
    }
    entailed = verdict == "entailed"
    return Suggestions(
        [row] * (verdict == "new" and Change.add(axiom) not in decided.withheld),
        int(entailed),
        [text] * entailed,
        checked,
    )


_HARM = {
    "incoherent": "it would make a class unsatisfiable, or the ontology inconsistent",
    "equivalence": "it would make two named classes equivalent",
}


def _place(
    scorer: Scorer, label: str, kinds: set[Kind], top: int, decided: Decided, progress: Progress
) -> Suggestions:
    ontology, holes = scorer.tables.ontology, QueryAnswerer(scorer, top)
    namesakes = set(ontology.names.matches(label, "C"))
    for iri in sorted(namesakes):
        progress.note(f"a class with this name exists already: {ontology.names.curie(iri) or iri}")
    batch = subjects.new_terms(scorer.tables, scorer.embedding, [split_words(label)])
    if not batch.words.nnz:
        raise QueryError(f"no word of {quoted(label)} occurs in the ontology's names, so it cannot be placed")
    term = NewTerm.requested(label)
    iri = term.iri
    holes.new_terms[iri] = batch
    shapes = {Kind.SUBCLASS: None, Kind.RELATION: _ANY_RESTRICTION}
    answers = [holes.right_sides(iri, batch, shape) for kind, shape in shapes.items() if kind in kinds]
    for part in answers:
        part.candidates = (c for c in part.candidates if namesakes.isdisjoint(names_in(c.axiom)))
    found = _combined(holes, answers, kinds, top, decided)
    rows = [
        replace(
            row, change=Change.add(row.axiom, [term]), text=row.text.replace(f"<{iri}>", quoted(label), 1)
        )
        for row in found
    ]
    return Suggestions(rows, terms={term: []})
