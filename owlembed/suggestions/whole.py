"""Candidates for many subjects at once: the whole-ontology list."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np

from owlembed.changes import Kind
from owlembed.embedding.devices import in_parallel
from owlembed.logic.normal import Ints
from owlembed.ontology.ontology import Ontology
from owlembed.ranking import shortlist, subjects
from owlembed.ranking.scoring import Scorer, batches
from owlembed.ranking.shortlist import Triples
from owlembed.ranking.sparse import Floats, Mask
from owlembed.suggestions.candidates import Candidate, best_first, inclusion, merge, right_side
from owlembed.suggestions.definitions import Definitions
from owlembed.suggestions.evidence import concept_evidence
from owlembed.support.progress import SILENT, Progress


def own_subjects(ontology: Ontology) -> Mask:
    own = ontology.own_classes
    return ontology.eligible & np.array([concept in own for concept in ontology.forms.concepts])


def scored_triples(
    scorer: Scorer, classes: Mask, kinds: set[Kind], progress: Progress = SILENT
) -> tuple[Triples, Floats]:
    """Every shortlisted axiom of these kinds about `classes`, or about any named individual."""
    tables = scorer.tables
    individuals = np.array(
        [c[0] == "ObjectOneOf" and not c[1].startswith("_:") for c in tables.forms.concepts]
    )

    def score(job: tuple[Ints, Kind, Kind]) -> tuple[Triples, Floats]:
        ids, plain, related = job
        batch = subjects.concepts(tables, scorer.embedding, ids)
        lists = [shortlist.superclasses(batch)] if plain in kinds else []
        if related in kinds:
            pairs, fillers = (
                shortlist.relations(batch),
                individuals | (tables.eligible & (related != Kind.LINK)),
            )
            lists.append(pairs.take(fillers[pairs.targets]))
        pairs = shortlist.merged(tables, lists)
        return pairs._replace(subjects=ids[pairs.subjects]), scorer.specific_first(
            pairs, scorer.scores(batch, pairs)
        )

    groups = (classes, Kind.SUBCLASS, Kind.RELATION), (individuals, Kind.TYPE, Kind.LINK)
    jobs = [
        (ids, plain, related)
        for mask, plain, related in groups
        if kinds & {plain, related}
        for ids in batches(np.flatnonzero(mask))
    ]
    found, scores = [Triples(*np.zeros((3, 0), np.int64))], [np.zeros(0, np.float32)]
    for pairs, part in in_parallel(score, jobs):
        progress.step("Ranking candidates", len(found), len(jobs))
        found.append(pairs)
        scores.append(part)
    return Triples(*map(np.concatenate, zip(*found, strict=True))), np.concatenate(scores)


def as_candidates(scorer: Scorer, pairs: Triples, scores: Floats) -> Iterator[Candidate]:
    forms = scorer.tables.forms
    for score, subject, role, target in best_first(pairs, scores):
        axiom = inclusion(forms.concepts[subject], right_side(forms, role, target))
        yield Candidate(score, axiom, partial(concept_evidence, scorer.tables, subject, role, target))


def whole_ontology(scorer: Scorer, kinds: set[Kind], progress: Progress = SILENT) -> Iterator[Candidate]:
    classes = own_subjects(scorer.tables.ontology)
    lists: list[Iterable[Candidate]] = [
        as_candidates(scorer, *scored_triples(scorer, classes, kinds, progress))
    ]
    if Kind.DEFINITION in kinds:
        lists.append(Definitions(scorer.tables).candidates(classes))
    return merge(lists)
