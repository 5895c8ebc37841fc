"""The curator's task: does an old release's list foresee what a later release adds?"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from owlembed.changes import Kind
from owlembed.embedding.words import split_words
from owlembed.logic.terms import SUBCLASS, Compound, names_in
from owlembed.model.model import Model
from owlembed.ontology.ontology import Ontology
from owlembed.ranking import shortlist, subjects
from owlembed.ranking.scoring import Scorer, batches
from owlembed.ranking.shortlist import Triples
from owlembed.ranking.sparse import Floats, Mask, find
from owlembed.ranking.structure import IS_A
from owlembed.suggestions.candidates import Candidate, role_and_target
from owlembed.suggestions.definitions import Definitions
from owlembed.suggestions.vetting import vet
from owlembed.suggestions.whole import as_candidates, own_subjects, scored_triples
from owlembed.support.process import paused_gc
from owlembed.support.progress import SILENT, Progress

_CUTS = (100, 1000)


def _summary(ranks: Iterable[float]) -> dict[str, Any]:
    """An axiom that is not on the shortlist has an infinite rank."""
    found = np.array(list(ranks), dtype=np.float64)
    measures = {"hits@1": found <= 1, "hits@10": found <= 10, "mrr": 1 / found}
    return {
        "added": len(found),
        **{name: float(v.mean()) if len(found) else None for name, v in measures.items()},
    }


def _ranks(scorer: Scorer, pairs: Triples, scores: Floats, wanted: Triples) -> list[float]:
    """Each wanted pair's rank among its subject's. `pairs` is in the order of its keys."""
    ranks = []
    for place, subject in zip(
        find(pairs.keys(scorer.tables), wanted.keys(scorer.tables)), wanted.subjects, strict=True
    ):
        rivals = scores[slice(*np.searchsorted(pairs.subjects, [subject, subject + 1]))]
        ranks.append(
            np.inf
            if place < 0
            else ((rivals > scores[place]).sum() + (rivals >= scores[place]).sum() + 1) / 2
        )
    return ranks


def _pairs(triples: Iterable[tuple[int, ...]]) -> Triples:
    return Triples(*np.array(sorted(triples), dtype=np.int64).reshape(-1, 3).T)


def _confirmed(old: Ontology, new: Ontology, candidates: Iterable[Candidate]) -> dict[str, float | None]:
    """Shares of the list as a curator would get it, or of the whole list if it is shorter."""
    hits = [new.reasoner.follows(c.axiom) for c in vet(old, candidates, max(_CUTS), varied=True)]
    return {f"confirmed@{k}": float(np.mean(hits[:k])) if hits else None for k in _CUTS}


def _definitions(scorer: Scorer, new: Ontology, own: Mask, live: set[str]) -> dict[str, Any]:
    old, miner = scorer.tables.ontology, Definitions(scorer.tables)
    candidates = [c for c in miner.candidates(own) if live.issuperset(names_in(c.axiom))]
    proposed: dict[str, list[Compound]] = defaultdict(list)
    for candidate in candidates:
        proposed[candidate.axiom[1]].append(candidate.axiom)
    ranks = []
    for axiom in new.axioms:
        if axiom[0] == "EquivalentClasses" and isinstance(axiom[1], str) and live.issuperset(names_in(axiom)):
            subject = old.forms.concept_ids[axiom[1]]
            if own[subject] and not miner.defined[subject] and not old.reasoner.follows(axiom):
                ranks.append(proposed[axiom[1]].index(axiom) + 1 if axiom in proposed[axiom[1]] else np.inf)
    return _summary(sorted(ranks)) | _confirmed(old, new, candidates)


def _new_terms(scorer: Scorer, new: Ontology) -> dict[str, Any]:
    """Terms whose asserted parents all existed: the best rank of such a parent, from the label alone."""
    tables = scorer.tables
    ids, parents = tables.forms.concept_ids, defaultdict(list)
    for axiom in new.axioms:
        if (
            axiom[0] == SUBCLASS
            and axiom[1] in new.own_classes
            and axiom[1] not in ids
            and isinstance(axiom[2], str)
        ):
            parents[axiom[1]].append(ids.get(axiom[2], 0))
    terms = sorted(
        iri
        for iri, found in parents.items()
        if tables.eligible[found].all() and iri not in new.names.obsolete
    )
    terms = [iri for iri in terms if split_words(new.names.label(iri))]
    ranks = []
    for part in batches(np.arange(len(terms))):
        batch = subjects.new_terms(
            tables, scorer.embedding, [split_words(new.names.label(terms[i])) for i in part]
        )
        pairs = shortlist.superclasses(batch)
        wanted = _pairs((row, IS_A, parent) for row, i in enumerate(part) for parent in parents[terms[i]])
        best = np.full(len(part), np.inf)
        scores = scorer.specific_first(pairs, scorer.scores(batch, pairs))
        np.minimum.at(best, wanted.subjects, _ranks(scorer, pairs, scores, wanted))
        ranks += best.tolist()
    return _summary(ranks)


def evaluate_later(
    ontology: Ontology, model: Model, release: Ontology, *, ranker: bool = True, progress: Progress = SILENT
) -> dict[str, Any]:
    """Measure `model`, trained on `ontology`, against a later `release`, on the classes live in both."""
    scorer, forms = model.scorer(ontology), ontology.forms
    scorer.ranker = scorer.ranker if ranker else None
    with paused_gc():
        progress.step("Classifying the later release")
        still = {c for c, eligible in zip(release.forms.concepts, release.eligible, strict=True) if eligible}
        both = ontology.eligible & np.array([concept in still for concept in forms.concepts])
        own, results = own_subjects(ontology) & both, {}
        stated = _pairs(
            (forms.concept_ids[axiom[1]], *pair)
            for axiom in release.axioms
            if axiom[0] == SUBCLASS
            and axiom[1] in forms.concept_ids
            and (pair := role_and_target(forms, axiom[2]))
        )
        added = stated.take(
            own[stated.subjects] & both[stated.targets] & ~scorer.tables.structure.holds(*stated)
        )
        pairs, scores = scored_triples(scorer, own, {Kind.SUBCLASS, Kind.RELATION}, progress)
        for kind, plain in ((Kind.SUBCLASS, True), (Kind.RELATION, False)):
            progress.step(f"Checking the {kind} list")
            chosen = ((pairs.roles == IS_A) == plain) & both[pairs.targets]
            ranks = _ranks(
                scorer, pairs.take(chosen), scores[chosen], added.take((added.roles == IS_A) == plain)
            )
            listed = as_candidates(scorer, pairs.take(chosen), scores[chosen])
            results[kind.value] = _summary(ranks) | _confirmed(ontology, release, listed)
        live = {str(forms.concepts[i]) for i in np.flatnonzero(both)} | set(forms.roles)
        results[Kind.DEFINITION.value] = _definitions(scorer, release, own, live)
        return {"later": results, "new_terms": _new_terms(scorer, release)}
