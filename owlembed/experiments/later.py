"""The curator's task: does an old release's list foresee what a later release adds?"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from owlembed.changes import Kind
from owlembed.experiments.new_terms import evaluate_new_terms, summarise_ranks
from owlembed.logic.normal import NormalForms
from owlembed.logic.terms import EQUIVALENT, SUBCLASS, Compound, names_in
from owlembed.model.model import Model
from owlembed.ontology.ontology import Ontology
from owlembed.placement.placer import Placer
from owlembed.ranking.scoring import Scorer
from owlembed.ranking.sparse import Floats, Mask, find
from owlembed.ranking.structure import IS_A
from owlembed.ranking.triples import Triples
from owlembed.suggestions.candidates import Candidate, role_and_target
from owlembed.suggestions.definitions import Definitions, one_for_each_class
from owlembed.suggestions.vetting import vet
from owlembed.suggestions.whole import as_candidates, own_subjects, scored_triples
from owlembed.support.process import paused_gc
from owlembed.support.progress import SILENT, Progress

_CUTS = (100, 1000)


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


def _stated_triples(release: Ontology, forms: NormalForms) -> Triples:
    """The release's subclass axioms and relations between the names of `forms`, in their ids."""
    rows = []
    for axiom in release.axioms:
        if axiom[0] == SUBCLASS:
            _, sub, sup = axiom
            if sub in forms.concept_ids and (right := role_and_target(forms, sup)):
                rows.append((forms.concept_ids[sub], *right))
    return Triples.of(sorted(rows))


def _definitions(scorer: Scorer, new: Ontology, own: Mask, live: set[str]) -> dict[str, Any]:
    old, definitions = scorer.tables.ontology, Definitions(scorer.tables)
    candidates = [found for found in definitions.candidates(own) if live.issuperset(names_in(found.axiom))]
    proposed: dict[str, list[Compound]] = defaultdict(list)
    for candidate in candidates:
        proposed[candidate.axiom[1]].append(candidate.axiom)
    ranks = []
    for axiom in new.axioms:
        if axiom[0] == EQUIVALENT and isinstance(cls := axiom[1], str) and live.issuperset(names_in(axiom)):
            subject = old.forms.concept_ids[cls]
            if own[subject] and not definitions.defined[subject] and not old.reasoner.follows(axiom):
                ranks.append(proposed[cls].index(axiom) + 1 if axiom in proposed[cls] else np.inf)
    return summarise_ranks(sorted(ranks)) | _confirmed(old, new, one_for_each_class(candidates))


def evaluate_later(
    ontology: Ontology,
    model: Model,
    release: Ontology,
    *,
    ranker: bool = True,
    text: bool | str = True,
    device: str = "auto",
    progress: Progress = SILENT,
) -> dict[str, Any]:
    """Measure `model`, trained on `ontology`, against a later `release`, on the classes live in both.

    The release's new terms are placed by a `Placer` with `text` and `device`, which needs no model.
    """
    scorer, forms = model.scorer(ontology), ontology.forms
    if not ranker:
        scorer = replace(scorer, ranker=None)
    with paused_gc():
        progress.step("Classifying the later release")
        still_live = {release.forms.concepts[i] for i in np.flatnonzero(release.eligible)}
        in_both = ontology.eligible & np.array([concept in still_live for concept in forms.concepts])
        own, stated = own_subjects(ontology) & in_both, _stated_triples(release, forms)
        is_new = ~scorer.tables.structure.holds(*stated)
        added = stated.take(own[stated.subjects] & in_both[stated.targets] & is_new)
        triples, scores = scored_triples(scorer, own, {Kind.SUBCLASS, Kind.RELATION}, progress)
        results = {}
        for kind, plain in ((Kind.SUBCLASS, True), (Kind.RELATION, False)):
            progress.step(f"Checking the {kind} list")
            chosen = ((triples.roles == IS_A) == plain) & in_both[triples.targets]
            wanted = added.take((added.roles == IS_A) == plain)
            ranks = _ranks(forms, triples.take(chosen), scores[chosen], wanted)
            listed = as_candidates(scorer, triples.take(chosen), scores[chosen])
            results[kind.value] = summarise_ranks(ranks) | _confirmed(ontology, release, listed)
        live = {str(forms.concepts[i]) for i in np.flatnonzero(in_both)} | set(forms.roles)
        results[Kind.DEFINITION.value] = _definitions(scorer, release, own, live)
        progress.step("Placing the new terms")
        placer = Placer(ontology, text, device=device, progress=progress)
        return {"later": results, **evaluate_new_terms(placer, release)}
