"""Candidates for many subjects at once: the whole-ontology list."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from owlembed.changes import Kind
from owlembed.embedding.devices import in_parallel
from owlembed.logic.normal import Ints, NormalForms
from owlembed.ontology.ontology import Ontology
from owlembed.ranking import subjects
from owlembed.ranking.scoring import Scorer, batches
from owlembed.ranking.sparse import Floats, Mask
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


def own_subjects(ontology: Ontology) -> Mask:
    own = ontology.own_classes
    return ontology.eligible & np.array([concept in own for concept in ontology.forms.concepts])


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
    scorer: Scorer, classes: Mask, kinds: set[Kind], progress: Progress = SILENT, scope: Scope | None = None
) -> tuple[Triples, Floats]:
    """Every shortlisted axiom of these kinds about `classes`, or about any named individual."""
    tables = scorer.tables
    wanted = scope or Scope(tables.ontology)

    def score(job: _Job) -> tuple[Triples, Floats]:
        batch = subjects.concepts(tables, scorer.embedding, job.ids)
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

    jobs = _jobs(tables.ontology, classes, kinds, wanted)
    all_triples, all_scores = [Triples.of([])], [np.zeros(0, np.float32)]
    for done, (triples, scores) in enumerate(in_parallel(score, jobs), 1):
        progress.step("Ranking candidates", done, len(jobs))
        all_triples.append(triples)
        all_scores.append(scores)
    return Triples.concatenate(all_triples), np.concatenate(all_scores)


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
