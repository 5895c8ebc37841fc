"""Candidates for many subjects at once: the whole-ontology list."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from owlembed.changes import Kind
from owlembed.embedding.devices import in_parallel
from owlembed.logic.normal import Ints, NormalForms
from owlembed.ontology.ontology import Ontology
from owlembed.ranking.scoring import Scorer, batches
from owlembed.ranking.sparse import Floats, Mask
from owlembed.ranking.structure import IS_A
from owlembed.ranking.survey import Survey
from owlembed.ranking.tables import own_subjects
from owlembed.ranking.triples import Triples
from owlembed.suggestions.candidates import Candidate, axiom_of, best_first
from owlembed.suggestions.evidence import concept_evidence
from owlembed.suggestions.request import has_class_hierarchy
from owlembed.suggestions.scope import Scope
from owlembed.support.errors import QueryError
from owlembed.support.progress import SILENT, Progress


class _Job(NamedTuple):
    """A batch of subjects, and what is wanted for them."""

    ids: Ints
    superclasses: bool
    relations: bool
    fillers: Mask
    """The concepts that a relation may lead to."""


def _named_individuals(forms: NormalForms) -> Mask:
    named = forms.nominal.copy()
    for concept in np.flatnonzero(named).tolist():
        named[concept] = not forms.concepts[concept][1].startswith("_:")
    return named


def _jobs(ontology: Ontology, classes: Mask, kinds: set[Kind], scope: Scope) -> list[_Job]:
    individuals = _named_individuals(ontology.forms)
    jobs = []
    for candidates, plain_kind, relation_kind, fillers in (
        (classes, Kind.SUBCLASS, Kind.RELATION, individuals | ontology.eligible),
        (individuals, Kind.TYPE, Kind.LINK, individuals),
    ):
        superclasses = plain_kind in kinds and not scope.relations
        relations = relation_kind in kinds
        if superclasses or relations:
            for ids in batches(np.flatnonzero(candidates & scope.subjects)):
                jobs.append(_Job(ids, superclasses, relations, fillers))
    return jobs


def scored_triples(
    scorer: Scorer,
    classes: Mask,
    kinds: set[Kind],
    progress: Progress = SILENT,
    scope: Scope | None = None,
    survey: Survey | None = None,
) -> tuple[Triples, Floats]:
    """Every shortlisted axiom of these kinds about `classes` or a named individual, in the order of keys.

    A class that is unchanged since the `survey` gets only what that kept.
    """
    tables = scorer.tables
    wanted = scope or Scope(tables.ontology)

    def score(job: _Job) -> tuple[Triples, Floats]:
        batch = scorer.concepts(job.ids)
        shortlists = []
        if job.superclasses:
            shortlists.append(scorer.superclasses(batch))
        if job.relations:
            relations = scorer.relations(batch)
            shortlists.append(
                relations.take(job.fillers[relations.targets] & wanted.has_roles(relations.roles))
            )
        triples = Triples.union(shortlists, tables.forms)
        scores = scorer.specific_first(triples, scorer.scores(batch, triples))
        return triples._replace(subjects=job.ids[triples.subjects]), scores

    all_triples, all_scores = [Triples.of([])], [np.zeros(0, np.float32)]
    if survey:
        surveyed = classes & survey.unchanged(tables)
        triples, scores = survey.scored(scorer, surveyed)
        is_wanted_relation = wanted.has_roles(triples.roles) & (Kind.RELATION in kinds)
        is_wanted_subclass = Kind.SUBCLASS in kinds and not wanted.relations
        kept = np.where(triples.roles == IS_A, is_wanted_subclass, is_wanted_relation)
        all_triples, all_scores, classes = [triples.take(kept)], [scores[kept]], classes & ~surveyed
    jobs = _jobs(tables.ontology, classes, kinds, wanted)
    scorer = scorer.for_subjects(sum(len(job.ids) for job in jobs))
    for done, (triples, scores) in enumerate(in_parallel(score, jobs), 1):
        progress.step("Ranking candidates", done, len(jobs))
        all_triples.append(triples)
        all_scores.append(scores)
    triples = Triples.concatenate(all_triples)
    order = np.argsort(triples.subjects, kind="stable")
    return triples.take(order), np.concatenate(all_scores)[order]


def as_candidates(scorer: Scorer, triples: Triples, scores: Floats) -> Iterator[Candidate]:
    forms = scorer.tables.forms
    for score, subject, role, target in best_first(triples, scores):
        axiom = axiom_of(forms, subject, role, target)
        yield Candidate(score, axiom, partial(concept_evidence, scorer.tables, subject, role, target))


def listed_subjects(ontology: Ontology, kinds: set[Kind], scope: Scope) -> Mask:
    """The classes that a list is about: the ontology's own, within `scope`."""
    classes = own_subjects(ontology) & scope.subjects
    if scope.under and not classes.any() and not kinds & {Kind.TYPE, Kind.LINK}:
        branches = " or ".join(map(ontology.render, scope.under))
        raise QueryError(f"no live class under {branches} is this ontology's own; --own says which are")
    return classes & has_class_hierarchy(ontology)
