"""A large ontology's promising candidates, found in training, so that a list scores only what has changed."""

import zlib
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from owlembed.embedding.devices import in_parallel
from owlembed.logic.normal import Ints, NormalForms
from owlembed.ranking.patterns import SALT
from owlembed.ranking.scoring import Scorer, Searched, batches
from owlembed.ranking.space import Leading
from owlembed.ranking.sparse import Floats, Mask, Matrix, at, logistic
from owlembed.ranking.structure import IS_A
from owlembed.ranking.subjects import BEST_CLASSES, BEST_RESTRICTIONS, Subjects
from owlembed.ranking.tables import OntologyTables
from owlembed.ranking.triples import Triples
from owlembed.support.progress import Progress

FEWEST_CLASSES = 8000
_BY_EMBEDDING, _KEPT_PER_CLASS = 5, 2
_FEWEST_PRECEDENTS, _EARLY_MENTION = 3, 0.4
_NOT_SURVEYED = 0


class Survey(NamedTuple):
    triples: Triples
    """In the order of their keys."""
    log_odds: Floats
    signatures: Ints
    """Each concept's, when it was surveyed."""
    leading: Leading
    """Each concept's."""

    def as_arrays(self) -> dict[str, NDArray[Any]]:
        return {
            "triples": np.stack(self.triples).astype(np.int32),
            "log_odds": self.log_odds,
            "signatures": self.signatures,
            "best_classes": self.leading.classes,
            "best_restrictions": self.leading.restrictions,
        }

    @classmethod
    def of_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "Survey":
        return cls(
            Triples(*arrays["triples"].astype(np.int64)),
            arrays["log_odds"],
            arrays["signatures"],
            Leading(arrays["best_classes"], arrays["best_restrictions"]),
        )

    def renumbered(self, old: NormalForms, new: NormalForms) -> "Survey":
        """For a later version of the ontology, less the candidates that use a name that it lacks."""
        concepts = np.array([new.concept_ids.get(concept, -1) for concept in old.concepts], np.int64)
        roles = np.array([new.role_ids.get(role, -1) for role in old.roles], np.int64)
        is_relation, new_roles = self.triples.roles != IS_A, self.triples.roles.copy()
        new_roles[is_relation] = roles[self.triples.roles[is_relation]]
        triples = Triples(concepts[self.triples.subjects], new_roles, concepts[self.triples.targets])
        kept = (triples.subjects >= 0) & (triples.targets >= 0) & ~(is_relation & (new_roles < 0))
        old_ids = np.array([old.concept_ids.get(concept, -1) for concept in new.concepts], np.int64)
        signatures = np.where(old_ids >= 0, self.signatures[old_ids], _NOT_SURVEYED)
        return Survey(triples.take(kept), self.log_odds[kept], signatures, self.leading.take(old_ids))

    def unchanged(self, tables: OntologyTables) -> Mask:
        """The concepts that were surveyed, and still stand where they stood then."""
        return (self.signatures != _NOT_SURVEYED) & (self.signatures == _signatures(tables))

    def serving(self, scorer: Scorer) -> Scorer:
        """One that does not search again for the `unchanged` classes."""
        return replace(scorer, searched=Searched(self.unchanged(scorer.tables), self.leading))

    def scored(self, scorer: Scorer, classes: Mask) -> tuple[Triples, Floats]:
        """The candidates for these `unchanged` classes, with the scorer's feedback."""
        tables, triples = scorer.tables, self.triples
        kept = classes[triples.subjects] & (tables.eligible | tables.forms.nominal)[triples.targets]
        kept[kept] = ~tables.structure.holds(*triples.take(kept))
        triples, log_odds = triples.take(kept), self.log_odds[kept]
        if scorer.feedback:
            for batch, local, places in scorer.portions(triples):
                log_odds[places] += scorer.feedback.shifts(batch, local)
        return triples, scorer.specific_first(triples, logistic(log_odds))


def is_large(classes: Mask) -> bool:
    """Fewer classes are scored afresh for each list, which takes a second or two."""
    return bool(classes.sum() >= FEWEST_CLASSES)


def _hashes(names: Iterable[object]) -> Ints:
    """Unlike ids, they stay the same when other names come or go."""
    return np.array([zlib.crc32(str(name).encode()) for name in names], np.int64)


def _scrambled(values: Ints) -> Ints:
    """So that a sum of them tells which they were."""
    spread = values * SALT
    return (spread ^ (spread >> 32)) * SALT


def _row_sums(table: Matrix, of_columns: Ints) -> Ints:
    running = np.concatenate([[0], np.cumsum(_scrambled(of_columns)[table.indices])])
    return np.diff(running[table.indptr])


def _signatures(tables: OntologyTables) -> Ints:
    """For each concept, a hash of its names, of its place, and of what its names and definition point to."""
    structure, lexicon, matches = tables.structure, tables.lexicon, tables.patterns.matches
    concepts = _hashes(tables.forms.concepts)
    roles = np.append(_hashes(tables.forms.roles), 1)  # the last is IS_A's
    restrictions = np.zeros(len(structure.roles), np.int64)
    stated = roles[structure.stated_roles] * SALT + concepts[structure.stated_fillers]
    restrictions[: len(stated)] = stated

    names, proposed = np.zeros((2, structure.size), np.int64)
    np.add.at(names, lexicon.names.owners, lexicon.names.hashes)
    np.add.at(proposed, matches.subjects, _scrambled(roles[matches.roles] * SALT + concepts[matches.targets]))
    signatures = lexicon.hashes
    for part in (
        names,
        proposed,
        _row_sums(structure.ancestors, concepts),
        _row_sums(structure.children, concepts),
        _row_sums(structure.links, restrictions),
        _row_sums(tables.contained, concepts),
        _row_sums(lexicon.mentions, concepts),
    ):
        signatures = _scrambled(signatures) + part
    return signatures


def _worded_for(batch: Subjects, triples: Triples) -> Mask:
    """What a list weighs however the ranker scores it: a pattern's gaps, and a definition's opening."""
    tables, places = batch.tables, batch.places_of_matches(triples)
    precedents = tables.patterns.records(batch.matches.patterns).entailed
    mentions = at(tables.lexicon.mentions, batch.ids[triples.subjects], triples.targets)
    found = (triples.roles == IS_A) & (mentions >= _EARLY_MENTION)
    found[places[(places >= 0) & (batch.matches.by_label > 0) & (precedents >= _FEWEST_PRECEDENTS)]] = True
    return found


def take_survey(scorer: Scorer, classes: Mask, progress: Progress) -> Survey:
    tables, size = scorer.tables, len(classes)
    leading = Leading(
        np.zeros((size, BEST_CLASSES), np.float32), np.zeros((size, BEST_RESTRICTIONS), np.float32)
    )

    def score(ids: Ints) -> tuple[Triples, Floats, Mask]:
        # A candidate that only the embedding proposes, and not among its very best, never leads a list.
        batch = replace(scorer.concepts(ids), by_embedding=_BY_EMBEDDING, in_sweep=True)
        triples = Triples.union([scorer.superclasses(batch), scorer.relations(batch)], tables.forms)
        leading.classes[ids] = batch.best_classes.scores
        leading.restrictions[ids] = batch.best_restrictions.scores
        about_concepts = triples._replace(subjects=ids[triples.subjects])
        return about_concepts, scorer.log_odds(batch, triples), _worded_for(batch, triples)

    jobs, parts = list(batches(np.flatnonzero(classes))), []
    progress.step("Surveying the candidates")  # the first batch searches for all
    for part in in_parallel(score, jobs):
        parts.append(part)
        progress.step("Surveying the candidates", len(parts), len(jobs))
    all_triples, all_log_odds, all_worded_for = zip(*parts, strict=True)
    triples, log_odds = Triples.concatenate(all_triples), np.concatenate(all_log_odds)
    kept = np.concatenate(all_worded_for)
    for of_kind in (triples.roles == IS_A, triples.roles != IS_A):
        places = np.flatnonzero(of_kind)
        kept[places[np.argsort(-log_odds[places], kind="stable")[: _KEPT_PER_CLASS * classes.sum()]]] = True
    signatures = np.where(classes, _signatures(tables), _NOT_SURVEYED)
    return Survey(triples.take(kept), log_odds[kept], signatures, leading)
