"""The `suggest` call: from a query, a new label or nothing at all to a vetted list."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from os import PathLike

import numpy as np

from owlembed.embedding.words import split_words
from owlembed.errors import QueryError
from owlembed.logic.inclusions import inclusions
from owlembed.logic.terms import (
    AXIOM_SHAPES,
    NOTHING,
    SOME,
    Compound,
    Term,
    digest,
    functional,
    names_in,
)
from owlembed.model import Model
from owlembed.ontology import Ontology, StrPath
from owlembed.owl.names import quoted
from owlembed.owl.render import HOLE
from owlembed.ranking import subjects
from owlembed.ranking.scoring import Scorer
from owlembed.review.history import gather, nearby_folders
from owlembed.runtime import SILENT, Progress, paused_gc
from owlembed.suggestions.candidates import Candidate, merge, vet
from owlembed.suggestions.definitions import Definitions
from owlembed.suggestions.holes import AGREEING_RANK, Answers, Holes
from owlembed.suggestions.learning import informed_scorer
from owlembed.suggestions.request import Request
from owlembed.suggestions.results import (
    NEW_TERM,
    WEAK_ANSWER,
    WEAK_IN_LIST,
    Decided,
    Kind,
    Suggestion,
    Suggestions,
    kind_of,
)
from owlembed.suggestions.whole import whole_ontology
from owlembed.training.update import current_model

_WEAK_GUESS = "a weak guess"
_DEFAULT_KINDS = {Kind.SUBCLASS, Kind.RELATION}
_ANY_RESTRICTION = (SOME, HOLE, HOLE)


def suggest(
    ontology: Ontology,
    model: Model | None = None,
    *,
    query: str | None = None,
    new_term: str | None = None,
    kinds: Iterable[str] = (),
    top: int = 20,
    decisions: StrPath | Iterable[StrPath] | None = None,
    progress: Progress = SILENT,
) -> Suggestions:
    """Rank candidate axioms. With no `model`, the one in `./NAME.owlembed` is used or made.

    `decisions` are the review folders to learn from: by default, the ontology's under the current folder.
    """
    request = Request.of(ontology, query, new_term, kinds, top)
    if decisions is None:
        decisions = nearby_folders(ontology, progress=progress)
    decided = gather(ontology, [decisions] if isinstance(decisions, str | PathLike) else decisions, progress)
    return answer(ontology, model or current_model(ontology, progress=progress), request, decided, progress)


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
        chosen = vet(scorer.context.ontology, candidates, top, varied=True, decided=decided)
        return Suggestions(_rows(Holes(scorer, top), chosen, WEAK_IN_LIST))


def _rows(holes: Holes, chosen: list[Candidate], strong: float) -> list[Suggestion]:
    rows, size = [], holes.embedding.size
    for rank, (exact, axiom, evidence) in enumerate(chosen, 1):
        score = float(f"{exact:.4g}")
        reasons, agreeing = [*[_WEAK_GUESS] * (score < strong), *evidence()], holes.agreeing(axiom)
        if agreeing is not None:
            reasons.append(
                f"{agreeing} of {size} models have it among their {AGREEING_RANK} best for this subject"
            )
        share, text = None if agreeing is None else agreeing / size, holes.context.ontology.render(axiom)
        rows.append(Suggestion(rank, score, axiom, text, "; ".join(reasons), score < strong, share))
    return rows


def _combined(
    holes: Holes, answers: list[Answers], kinds: set[Kind], top: int, decided: Decided
) -> Suggestions:
    """Each question is sure of its share of the rows, if it has that many answers."""
    ontology = holes.context.ontology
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
    ontology, holes = scorer.context.ontology, Holes(scorer, top)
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
        answers.append(Answers(islice(Definitions(scorer.context).candidates(subject), 1), 0, []))
    return _combined(holes, answers, kinds, top, decided)


def _judge(holes: Holes, axiom: Compound, decided: Decided) -> Suggestions:
    ontology = holes.context.ontology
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
    if axiom in decided.withheld:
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
        [row] * (verdict == "new" and axiom not in decided.withheld),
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
    ontology, holes = scorer.context.ontology, Holes(scorer, top)
    namesakes = set(ontology.names.matches(label, "C"))
    for iri in sorted(namesakes):
        progress.note(f"a class with this name exists already: {ontology.names.curie(iri) or iri}")
    batch = subjects.new_terms(scorer.context, scorer.embedding, [split_words(label)])
    if not batch.words.nnz:
        raise QueryError(f"no word of {quoted(label)} occurs in the ontology's names, so it cannot be placed")
    iri = NEW_TERM + digest(label)
    holes.new_terms[iri] = batch
    shapes = {Kind.SUBCLASS: None, Kind.RELATION: _ANY_RESTRICTION}
    answers = [holes.right_sides(iri, batch, shape) for kind, shape in shapes.items() if kind in kinds]
    for part in answers:
        part.candidates = (c for c in part.candidates if namesakes.isdisjoint(names_in(c.axiom)))
    found = _combined(holes, answers, kinds, top, decided)
    rows = [replace(row, text=row.text.replace(f"<{iri}>", quoted(label), 1)) for row in found]
    return Suggestions(rows, new_terms={iri: label})
