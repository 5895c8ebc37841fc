"""Which candidates the second stage is given, and the list that comes of them."""

from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from owlembed.gaps.definitions import DefinitionStage
from owlembed.gaps.second_stage import (
    CLASS_QUERY,
    LIST,
    SUBCLASS_QUERY,
    SecondStage,
    followed_by,
    places_in_groups,
)
from owlembed.logic.normal import Ints
from owlembed.model.model import Model
from owlembed.ontology.ontology import Ontology
from owlembed.ranking.scoring import Scorer
from owlembed.ranking.sparse import Floats, Mask, sizes
from owlembed.ranking.survey import Survey, is_large
from owlembed.ranking.tables import OntologyTables, own_subjects
from owlembed.ranking.triples import Triples
from owlembed.suggestions.candidates import Candidate, merge, triple_of
from owlembed.suggestions.definitions import Definitions
from owlembed.suggestions.pattern_gaps import NO_GAP
from owlembed.suggestions.scope import Scope
from owlembed.suggestions.whole import as_candidates
from owlembed.support.progress import SILENT, Progress
from owlembed.text.entailment import find_entailment

_BY_RANKER, _BY_PATTERN, _BY_GENUS, _OF_ONE_PATTERN = 1500, 1500, 500, 150
_MOST_FROM_SURVEY = 5000


def second_stage(
    ontology: Ontology, model: Model, text: bool = True, device: str = "auto"
) -> SecondStage | None:
    """None where its weights would mean nothing: with another method, or with no names to read."""
    if not (model.settings.ranker and model.settings.words):
        return None
    named = sizes(model.scorer(ontology).tables.lexicon.words)[own_subjects(ontology)] > 0
    if 2 * named.sum() <= len(named):
        return None
    return SecondStage(ontology, find_entailment(device=device) if text else None)


def usable_survey(stage: SecondStage | None, model: Model, scope: Scope, top: int) -> Survey | None:
    """It only chooses what the second stage weighs, and holds too little for a narrow or very long list."""
    if stage is None or scope.relations or not is_large(scope.subjects) or top > _MOST_FROM_SURVEY:
        return None
    return model.survey


def definitions(
    stage: SecondStage | None, tables: OntologyTables, subjects: Mask, scope: Scope
) -> Iterator[Candidate]:
    """The best first. A class may have several."""
    proposer = DefinitionStage(stage, tables) if stage else Definitions(tables)
    return proposer.candidates(subjects, scope)


def _highest(scores: Floats, among: Mask, count: int) -> Ints:
    places = np.flatnonzero(among)
    return places[np.argsort(-scores[places], kind="stable")[:count]]


def leading(stage: SecondStage, scorer: Scorer, triples: Triples, scores: Floats) -> Mask:
    """The ranker's best, and what it tends to pass over: a sound pattern's gaps, and a text's genus."""
    usable, gaps = stage.can_weigh(triples), stage.pattern_gaps(scorer.tables)
    found = gaps.find(triples)
    is_gap = usable & (found != NO_GAP)
    is_gap[is_gap] = places_in_groups(gaps.matches.patterns[found[is_gap]], scores[is_gap]) < _OF_ONE_PATTERN
    is_genus = usable.copy()
    is_genus[usable] = stage.names_genus(triples.take(usable))

    chosen = np.zeros(len(scores), bool)
    chosen[_highest(scores, usable, _BY_RANKER)] = True
    chosen[_highest(gaps.record_of(triples) + scores, is_gap, _BY_PATTERN)] = True
    chosen[_highest(scores, is_genus, _BY_GENUS)] = True
    return chosen


def listed(
    stage: SecondStage | None,
    scorer: Scorer,
    triples: Triples,
    scores: Floats,
    progress: Progress = SILENT,
    everything: bool = False,
) -> Iterator[Candidate]:
    """All the triples, the best first. They are in the order of their keys, and `scores` are the ranker's.

    With `everything`, all are weighed, and not only the leading ones.
    """
    if stage is None:
        return as_candidates(scorer, triples, scores)

    def as_ranked(chosen: Mask) -> Iterator[Candidate]:
        return as_candidates(scorer, triples.take(chosen), scores[chosen])

    progress.step("Weighing the leading candidates")
    usable = stage.can_weigh(triples)
    chosen = usable if everything else leading(stage, scorer, triples, scores)
    weighed = stage.candidates(scorer, stage.weigh(scorer, triples.take(chosen), LIST, progress))
    return merge([followed_by(weighed, as_ranked(usable & ~chosen)), as_ranked(~usable)])


def reweighed(
    stage: SecondStage | None, scorer: Scorer, candidates: Iterator[Candidate], progress: Progress = SILENT
) -> Iterator[Candidate]:
    """The answers to a query. Unless all the first ones are about two classes, they stay as they are."""
    first = list(islice(candidates, CLASS_QUERY.placed))
    rows = [triple for candidate in first if (triple := triple_of(scorer.tables.forms, candidate.axiom))]
    triples = Triples.union([Triples.of(rows)], scorer.tables.forms)
    if stage is None or len(rows) < len(first) or not stage.can_weigh(triples).all():
        return chain(first, candidates)
    one_class = len(rows) > 1 and len(np.unique(triples.subjects)) == 1
    purpose = CLASS_QUERY if one_class else SUBCLASS_QUERY
    return followed_by(stage.candidates(scorer, stage.weigh(scorer, triples, purpose, progress)), candidates)
