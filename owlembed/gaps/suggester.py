"""From a request to a vetted list."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, islice, takewhile, tee

import numpy as np

from owlembed.changes import UNDECIDED, Basis, Change, Decided, Kind, Reason, Suggestion, kind_of
from owlembed.gaps.alternatives import with_alternatives
from owlembed.gaps.lists import definitions, listed, reweighed, second_stage, usable_survey
from owlembed.gaps.second_stage import SecondStage
from owlembed.gaps.units import PatternUnits
from owlembed.logic.inclusions import inclusions
from owlembed.logic.terms import AXIOM_SHAPES, NOTHING, SOME, Compound, Term, functional, names_in
from owlembed.model.model import Model
from owlembed.ontology.ontology import Ontology
from owlembed.ontology.snapshot import store_snapshot
from owlembed.owl.render import HOLE
from owlembed.ranking.scoring import Scorer
from owlembed.ranking.sparse import Mask
from owlembed.suggestions.candidates import Calibrated, Candidate, merge
from owlembed.suggestions.definitions import one_for_each_class, varied_in_shape
from owlembed.suggestions.learning import InformedScorers
from owlembed.suggestions.pattern_gaps import PatternGaps
from owlembed.suggestions.queries import AGREEING_RANK, Answers, QueryAnswerer
from owlembed.suggestions.request import Request
from owlembed.suggestions.results import WEAK_ANSWER, WEAK_IN_LIST, Suggestions, Tier
from owlembed.suggestions.scope import Scope
from owlembed.suggestions.vetting import vet
from owlembed.suggestions.whole import listed_subjects, scored_triples
from owlembed.support.errors import QueryError
from owlembed.support.process import paused_gc
from owlembed.support.progress import SILENT, Progress

_ANY_RESTRICTION = (SOME, HOLE, HOLE)
_WORTH_A_ROW, _RIVALS = 0.7, 2000
_OUT_OF_SCOPE = "--under and --relation keep no answer to this query; leave them out"
_HARM = {
    "incoherent": "it would make a class unsatisfiable, or the ontology inconsistent",
    "excluded": "it would bring in a parent that the ontology records as excluded",
    "equivalence": "it would make two named classes equivalent",
}


class Suggester:
    """Answers requests about one ontology, with one model, after one set of decisions.

    It keeps what it works out, and no answer depends on what was asked before. It uses the ontology's
    reasoner, so calls on one ontology must not overlap.
    """

    def __init__(
        self,
        ontology: Ontology,
        model: Model,
        decided: Decided = UNDECIDED,
        *,
        text: bool = True,
        device: str = "auto",
    ) -> None:
        """`text` is whether to use the entailment model, if it was downloaded."""
        model.check_fits(ontology)
        store_snapshot(ontology)  # before a query adds to the reasoner
        self.ontology, self.model, self.decided = ontology, model, decided
        self._scorers = InformedScorers(ontology, model, decided)
        self._text, self._device = text, device

    @cached_property
    def _stage(self) -> SecondStage | None:
        return second_stage(self.ontology, self.model, self._text, self._device)

    def answer(self, request: Request, progress: Progress = SILENT) -> Suggestions:
        request = _as_list(request)
        if request.relations or request.kinds & {Kind.RELATION, Kind.LINK}:
            self.model.embedding.require("nf3")
        with paused_gc():
            progress.step("Indexing names and definitions")
            if self._stage and self._stage.reader:
                progress.note(
                    f"reading with the text model {self._stage.reader.name}; --no-text leaves it out"
                )
            progress.step("Ranking candidates")
            if request.query is not None:
                return self._query(request.query, request, progress)
            return self._whole_list(request, progress)

    def _kinds(self, request: Request) -> set[Kind]:
        if request.kinds:
            return request.kinds
        if "nf3" not in self.model.embedding.method.forms:
            return {Kind.SUBCLASS}
        if self._stage:  # only then are the scores of definitions comparable with the others
            return {Kind.SUBCLASS, Kind.RELATION, Kind.DEFINITION}
        return {Kind.SUBCLASS, Kind.RELATION}

    def _definitions(self, scorer: Scorer, subjects: Mask, scope: Scope) -> Iterator[Candidate]:
        return one_for_each_class(definitions(self._stage, scorer.tables, subjects, scope), self.decided)

    def _mixed(
        self, ontology: Ontology, others: Iterator[Candidate], proposed: Iterator[Candidate], top: int
    ) -> Iterator[Candidate]:
        """Sound definitions come by the hundred. They get a quarter of the rows, and any left over."""
        others, ahead = tee(others)
        good = takewhile(lambda candidate: candidate.score >= _WORTH_A_ROW, ahead)
        rows = max(top // 4, top - len(vet(ontology, good, top, varied=True, decided=self.decided)))
        return merge([others, islice(varied_in_shape(proposed, most=max(rows // 4, 2)), rows)])

    def _whole_list(self, request: Request, progress: Progress) -> Suggestions:
        scorer, kinds = self._scorers.grown, self._kinds(request)
        ontology = scorer.tables.ontology
        scope = Scope(ontology, request.under, request.relations)
        classes = listed_subjects(ontology, kinds, scope)
        gaps = self._stage.pattern_gaps(scorer.tables) if self._stage else PatternGaps(scorer.tables)
        units = PatternUnits(gaps)
        if request.pattern:
            triples = gaps.of_pattern(request.pattern)
            triples = triples.take(classes[triples.subjects] & scope.has_roles(triples.roles))
            scores = scorer.concept_scores(triples)
            candidates = listed(self._stage, scorer, triples, scores, progress, everything=True)
        elif kinds == {Kind.DEFINITION}:
            candidates = self._definitions(scorer, classes, scope)
        else:
            survey = usable_survey(self._stage, self.model, scope, request.top)
            triples, scores = scored_triples(scorer, classes, kinds, progress, scope, survey)
            if survey:
                scorer = survey.serving(scorer)
            candidates = units.once(
                listed(self._stage, scorer, triples, scores, progress), self.decided, ontology
            )
            if Kind.DEFINITION in kinds:
                candidates = self._mixed(
                    ontology, candidates, self._definitions(scorer, classes, scope), request.top
                )
        progress.step("Vetting")
        candidates, ahead = tee(candidates)
        chosen = vet(ontology, candidates, request.top, varied=not request.pattern, decided=self.decided)
        rows = _rows(QueryAnswerer(scorer, request.top), chosen, weak_below=WEAK_IN_LIST)
        rows = with_alternatives(ontology, rows, islice(ahead, _RIVALS), self.decided)
        return units.marked(rows, opened=bool(request.pattern))

    def _query(self, query: Term, request: Request, progress: Progress) -> Suggestions:
        scorer = self._scorers.for_query(query)
        scope = Scope(scorer.tables.ontology, request.under, request.relations)
        answerer = QueryAnswerer(scorer, request.top, scope)
        questions: list[tuple[Term, Term]]
        if isinstance(query, tuple) and query[0] in AXIOM_SHAPES:
            if HOLE not in names_in(query):
                return self._judge(answerer, query)
            questions = inclusions(query) or []
        else:
            questions = [(query, HOLE), (HOLE, query)]
            if Kind.RELATION in request.kinds or request.relations:
                questions.append((query, _ANY_RESTRICTION))
        answers = [answerer.fill(sub, sup) for sub, sup in questions if scope.may_answer(sub, sup)]
        if not answers:
            raise QueryError(_OUT_OF_SCOPE)
        for found in answers:
            found.candidates = reweighed(self._stage, scorer, found.candidates, progress)
        if Kind.DEFINITION in request.kinds and isinstance(query, str):
            forms = scorer.tables.forms
            subject = np.arange(len(forms.concepts)) == forms.concept_ids[query]
            answers.append(Answers(self._definitions(scorer, subject, scope), entailed=0, examples=[]))
        return self._combined(answerer, answers, request.kinds, request.top)

    def _combined(
        self, answerer: QueryAnswerer, answers: list[Answers], kinds: set[Kind], top: int
    ) -> Suggestions:
        """One list for several questions. Each is sure of its share of the rows, if it has that many."""
        ontology = answerer.ontology

        def wanted(candidate: Candidate) -> bool:
            return (not kinds or kind_of(candidate.axiom) in kinds) and candidate.axiom in answerer.scope

        def vetted(candidates: Iterable[Candidate]) -> list[Candidate]:
            return vet(ontology, candidates, top, decided=self.decided)

        lists = [vetted(filter(wanted, found.candidates)) for found in answers]
        if len(lists) == 1:
            (chosen,) = lists
        else:
            share = top // (2 * len(lists))
            reserved = merge(found[:share] for found in lists)
            rest = merge(found[share:] for found in lists)
            compatible = vetted(chain(reserved, rest))
            chosen = vetted(sorted(compatible, key=lambda candidate: -candidate.score))
        return Suggestions(
            rows=_rows(answerer, chosen, weak_below=WEAK_ANSWER),
            entailed=sum(found.entailed for found in answers),
            entailed_examples=[ontology.render(axiom) for found in answers for axiom in found.examples],
        )

    def _judge(self, answerer: QueryAnswerer, axiom: Compound) -> Suggestions:
        """The answer to a query with no hole."""
        ontology, decided = answerer.ontology, self.decided
        verdict = ontology.check(axiom)
        withheld = Change.add(axiom) in decided.withheld
        score, reasons = 1.0, []
        if withheld:
            reasons.append(Reason(Basis.REVIEW, *_what_was_decided(axiom, decided)))
        if verdict in _HARM:
            reasons.append(Reason(Basis.LOGIC, _HARM[verdict], against=True))
        verdicts = list(reasons)
        if verdict == "entailed":
            premises = "; ".join(map(ontology.render, ontology.explain(axiom) or ()))
            reasons.append(Reason(Basis.LOGIC, f"it follows from {premises or 'logic'}"))
        else:
            for sub, sup in inclusions(axiom) or ():
                if sup == NOTHING:
                    raise QueryError(f"disjointness is not scored; the reasoner finds this axiom {verdict}")
                part_score, part_reasons = answerer.score(sub, sup)
                score *= part_score
                reasons += part_reasons

        candidate = Candidate(score, axiom, lambda: reasons)
        if verdict != "entailed":
            (weighed,) = reweighed(self._stage, answerer.scorer, iter([candidate]))
            if isinstance(weighed, Calibrated):
                candidate = weighed._replace(evidence=lambda: [*verdicts, *weighed.evidence()])
        (row,) = _rows(answerer, [candidate], weak_below=0)
        found = Suggestions(
            checked={
                "axiom": functional(axiom),
                "text": row.text,
                "verdict": verdict,
                "score": row.score,
                "evidence": row.evidence,
            }
        )
        if verdict == "entailed":
            found.entailed, found.entailed_examples = 1, [row.text]
        elif verdict == "new" and not withheld:
            found.rows = [row]
        return found


def _as_list(request: Request) -> Request:
    """`? SubClassOf r some ?` asks for the whole-ontology list of that relation."""
    match request.query:
        case "SubClassOf", sub, ("ObjectSomeValuesFrom", str(role), filler) if sub == filler == HOLE != role:
            if request.relations and role not in request.relations:
                raise QueryError(_OUT_OF_SCOPE)
            return request._replace(query=None, kinds={Kind.RELATION}, relations=(role,))
    return request


def _what_was_decided(axiom: Compound, decided: Decided) -> tuple[str, bool]:
    """The words for it, and whether they speak against the axiom."""
    if axiom in decided.accepted:
        return "it was accepted in a review", False
    if axiom in decided.rejected:
        return "it was rejected in a review", True
    return "it was decided in a review", False


def _rows(answerer: QueryAnswerer, chosen: list[Candidate], weak_below: float) -> list[Suggestion]:
    rows, members = [], answerer.embedding.size
    for rank, candidate in enumerate(chosen, 1):
        score = float(f"{candidate.score:.4g}")
        tier = Tier.of(score) if isinstance(candidate, Calibrated) else None
        reasons, agreement = tuple(candidate.evidence()), None
        if (agreeing := answerer.agreeing(candidate.axiom)) is not None:
            agreement = agreeing / members
            text = f"{agreeing} of {members} models have it among their {AGREEING_RANK} best for this subject"
            reasons += (Reason(Basis.EMBEDDING, text),)
        rows.append(
            Suggestion(
                rank=rank,
                score=score,
                change=Change.add(candidate.axiom),
                text=answerer.ontology.render(candidate.axiom),
                reasons=reasons,
                weak=tier == Tier.WEAK if tier else score < weak_below,
                tier=tier,
                agreement=agreement,
            )
        )
    return rows
