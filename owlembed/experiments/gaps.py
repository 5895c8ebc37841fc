"""Do an old release's lists of gaps foresee what a later release adds?"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from owlembed.changes import Kind
from owlembed.experiments.new_terms import summarise_ranks
from owlembed.gaps.lists import definitions, listed, second_stage, usable_survey
from owlembed.gaps.second_stage import CLASS_QUERY, SecondStage
from owlembed.logic.normal import NormalForms
from owlembed.logic.terms import EQUIVALENT, SUBCLASS, Compound, Term, names_in
from owlembed.model.model import Model
from owlembed.ontology.ontology import Ontology
from owlembed.ranking.scoring import Scorer
from owlembed.ranking.sparse import Floats, Mask, find
from owlembed.ranking.structure import IS_A
from owlembed.ranking.tables import OntologyTables, own_subjects
from owlembed.ranking.triples import Triples
from owlembed.suggestions.candidates import Candidate, triple_of
from owlembed.suggestions.definitions import Definitions, one_for_each_class
from owlembed.suggestions.scope import Scope
from owlembed.suggestions.vetting import vet
from owlembed.suggestions.whole import scored_triples
from owlembed.support.progress import SILENT, Progress

_CUTS = (100, 1000)
_BATCH = 100  # so few classes that all their definitions are weighed


def _ranks(forms: NormalForms, triples: Triples, scores: Floats, wanted: Triples) -> list[float]:
    """Each wanted triple's rank among its subject's. `triples` is in the order of its keys."""
    ranks = []
    for place, subject in zip(find(triples.keys(forms), wanted.keys(forms)), wanted.subjects, strict=True):
        if place < 0:
            ranks.append(np.inf)
            continue
        start, stop = np.searchsorted(triples.subjects, [subject, subject + 1])
        best = (scores[start:stop] > scores[place]).sum() + 1
        worst = (scores[start:stop] >= scores[place]).sum()
        ranks.append((best + worst) / 2)
    return ranks


def _confirmed(old: Ontology, new: Ontology, candidates: Iterable[Candidate]) -> dict[str, float | None]:
    """Shares of the list as a curator would get it, or of the whole list if it is shorter."""
    hits = [new.reasoner.follows(row.axiom) for row in vet(old, candidates, max(_CUTS), varied=True)]
    return {f"confirmed@{cut}": float(np.mean(hits[:cut])) if hits else None for cut in _CUTS}


def changes_between(tables: OntologyTables, release: Ontology) -> tuple[Mask, Triples]:
    """The classes that are live in both, and the release's new subclass axioms and relations among them."""
    ontology, forms = tables.ontology, tables.forms
    still_live = {release.forms.concepts[i] for i in np.flatnonzero(release.eligible)}
    in_both = ontology.eligible & np.array([concept in still_live for concept in forms.concepts])
    stated = (triple_of(forms, axiom) for axiom in release.axioms if axiom[0] == SUBCLASS)
    triples = Triples.of(sorted(filter(None, stated)))
    own = own_subjects(ontology) & in_both
    is_new = ~tables.structure.holds(*triples)
    return in_both, triples.take(own[triples.subjects] & in_both[triples.targets] & is_new)


def _answer_ranks(
    stage: SecondStage | None,
    scorer: Scorer,
    kind: Kind,
    wanted: Triples,
    in_both: Mask,
    progress: Progress,
) -> list[float]:
    """As in the answer to a query about each subject."""
    triples, scores = scored_triples(scorer, np.isin(np.arange(len(in_both)), wanted.subjects), {kind})
    triples, scores = triples.take(in_both[triples.targets]), scores[in_both[triples.targets]]
    if stage:
        scores = stage.weigh(scorer, triples, CLASS_QUERY, progress).scores
    return _ranks(scorer.tables.forms, triples, scores, wanted)


def _definitions(
    stage: SecondStage | None, tables: OntologyTables, new: Ontology, in_both: Mask
) -> dict[str, Any]:
    old, forms = tables.ontology, tables.forms
    live = {str(forms.concepts[i]) for i in np.flatnonzero(in_both)} | set(forms.roles)
    own, defined = own_subjects(old) & in_both, Definitions(tables).defined

    def proposed(subjects: Mask) -> Iterator[Candidate]:
        found = definitions(stage, tables, subjects, Scope(old))
        return (candidate for candidate in found if live.issuperset(names_in(candidate.axiom)))

    added = []
    for axiom in new.axioms:
        if axiom[0] == EQUIVALENT and isinstance(cls := axiom[1], str) and live.issuperset(names_in(axiom)):
            subject = forms.concept_ids[cls]
            if own[subject] and not defined[subject] and not old.reasoner.follows(axiom):
                added.append(axiom)
    asked, answers = (
        sorted({forms.concept_ids[axiom[1]] for axiom in added}),
        defaultdict[Term, list[Compound]](list),
    )
    for start in range(0, len(asked), _BATCH):
        for candidate in proposed(np.isin(np.arange(len(own)), asked[start : start + _BATCH])):
            answers[candidate.axiom[1]].append(candidate.axiom)
    ranks = [answers[axiom[1]].index(axiom) + 1 if axiom in answers[axiom[1]] else np.inf for axiom in added]
    return summarise_ranks(sorted(ranks)) | _confirmed(old, new, one_for_each_class(proposed(own)))


def evaluate_gaps(
    ontology: Ontology,
    model: Model,
    release: Ontology,
    *,
    ranker: bool = True,
    text: bool = True,
    device: str = "auto",
    progress: Progress = SILENT,
) -> dict[str, Any]:
    """For each kind of axiom, the ranks of the added ones and the confirmed shares of its list.

    Every gap of a large pattern counts as a row here, as if the curator had opened it.
    """
    scorer, stage = model.scorer(ontology), None
    if ranker:
        stage = second_stage(ontology, model, text, device)
    else:
        scorer = replace(scorer, ranker=None)
    progress.step("Classifying the later release")
    in_both, added = changes_between(scorer.tables, release)
    own = own_subjects(ontology) & in_both
    survey, results = usable_survey(stage, model, Scope(ontology), max(_CUTS)), {}
    triples, scores = scored_triples(scorer, own, {Kind.SUBCLASS, Kind.RELATION}, progress, survey=survey)
    for_lists = survey.serving(scorer) if survey else scorer
    for kind, plain in ((Kind.SUBCLASS, True), (Kind.RELATION, False)):
        progress.step(f"Checking the {kind} list")
        chosen = ((triples.roles == IS_A) == plain) & in_both[triples.targets]
        ranks = _answer_ranks(
            stage, scorer, kind, added.take((added.roles == IS_A) == plain), in_both, progress
        )
        candidates = listed(stage, for_lists, triples.take(chosen), scores[chosen], progress)
        results[kind.value] = summarise_ranks(ranks) | _confirmed(ontology, release, candidates)
    return results | {Kind.DEFINITION.value: _definitions(stage, scorer.tables, release, in_both)}
