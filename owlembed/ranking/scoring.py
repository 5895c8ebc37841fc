"""Scores candidates with both stages, or with the embedding alone where there is no ranker."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from owlembed.embedding.devices import in_parallel
from owlembed.embedding.embedding import Embedding
from owlembed.embedding.ranks import known_answers
from owlembed.logic.normal import Ints
from owlembed.ranking import shortlist, subjects
from owlembed.ranking.features import features
from owlembed.ranking.feedback import Feedback
from owlembed.ranking.patterns import RELATED_SUBSTITUTION, SUBSTITUTION
from owlembed.ranking.ranker import Ranker
from owlembed.ranking.shortlist import Triples
from owlembed.ranking.sparse import Floats, at, join, logistic
from owlembed.ranking.subjects import Subjects
from owlembed.ranking.tables import OntologyTables

_BATCH = 2048
_ANALOGY_WEIGHT, _PENALTY = 6.0, 3.0
_SPECIFICITY, _WORTH_COMPARING = 1.5, 0.05


def batches(rows: Ints) -> Iterator[Ints]:
    return (rows[start : start + _BATCH] for start in range(0, len(rows), _BATCH))


def by_subject(
    tables: OntologyTables, embedding: Embedding, pairs: Triples
) -> Iterator[tuple[Subjects, Triples, Ints]]:
    """Batches of pairs whose subjects are concepts: the subjects, the pairs, and their places."""
    return (shortlist.about(tables, embedding, pairs, ids) for ids in batches(np.unique(pairs.subjects)))


def normal_form_candidates(
    tables: OntologyTables, embedding: Embedding, form: str, rows: Ints
) -> tuple[Subjects, Triples]:
    """The shortlist for A ⊑ ?, A ⊓ B ⊑ ? or ∃r.A ⊑ ?: entailed answers too, but no stated ones."""
    batch = subjects.left_sides(tables, embedding, form, rows)
    pairs = shortlist.superclasses(batch, entailed=True)
    stated = known_answers(form, rows, tables.forms.rows[form], tables.structure.size)
    return batch, pairs.take(at(stated, pairs.subjects, pairs.targets) == 0)


def _implausible(found: dict[str, Floats]) -> Floats:
    """Signs against a subsumption that a small ontology has too few examples of to learn."""
    unreadable = found["target is nameless"] * (1 - found["subject is nameless"])
    return (found["one name negates the other"] + found["numbers differ"] + unreadable) * (
        1 - found["relation"]
    )


def _analogy(found: dict[str, Floats]) -> Floats:
    """The record of the best substitution between labels, from 0 to 1.

    Where a sound pattern is left out many times over, the ranker learns that it should be, since it
    takes the intact ontology for complete. This term gives such systematic gaps their due; a pattern
    with few exceptions gets about a third of it.
    """
    records = []
    for kind in (SUBSTITUTION, RELATED_SUBSTITUTION):
        true, false = (np.expm1(found[f"pattern {kind} {name}"]) for name in ("support", "failures"))
        systematic = (false + 15) / (false + 45)
        records.append((found[f"pattern {kind} label"] == 2) * systematic * true / (true + false + 4))
    return np.maximum(*records)


@dataclass
class Scorer:
    tables: OntologyTables
    embedding: Embedding
    ranker: Ranker | None
    feedback: Feedback | None = None

    def knows(self, form: str) -> bool:
        return self.ranker is not None and form in self.ranker.forms

    def _logits(self, found: dict[str, Floats]) -> Floats:
        if self.ranker:
            return self.ranker.logits(found)
        alone = found["log share"] + found["score among subjects"] + found["words of target in subject"]
        return np.column_stack([alone, alone]) - 4  # boxes alone are never sure

    def missing_logits(self, batch: Subjects, pairs: Triples) -> Floats:
        """That each pair is the very axiom that was removed."""
        return self._logits(features(batch, pairs))[:, 0] if len(pairs.roles) else np.zeros(0, np.float32)

    def scores(self, batch: Subjects, pairs: Triples) -> Floats:
        """What a curator sees, from 0 to 1. Comparable between subjects, but not a probability."""
        if not len(pairs.roles):
            return np.zeros(0, np.float32)
        found = features(batch, pairs)
        odds = self._logits(found).mean(axis=1) - _PENALTY * _implausible(found)
        if self.feedback:
            odds += self.feedback.shifts(batch, pairs)
        return logistic(odds + _ANALOGY_WEIGHT * _analogy(found))

    def specific_first(self, pairs: Triples, scores: Floats) -> Floats:
        """Scores for one list: a superclass goes behind a narrower one that is nearly as likely.

        The narrower one implies it, so vetting then drops it. `pairs` is ordered by subject.
        """
        likely = np.flatnonzero(scores > _WORTH_COMPARING)
        broad, narrow = (likely[side] for side in join(pairs.subjects[likely], pairs.subjects[likely]))
        odds = -np.log(1 / scores.clip(1e-6, 1 - 1e-6) - 1)
        close = (odds[narrow] > odds[broad] - _SPECIFICITY) & (odds[narrow] < odds[broad])
        close &= pairs.roles[broad] == pairs.roles[narrow]
        close &= at(self.tables.structure.ancestors, pairs.targets[narrow], pairs.targets[broad]) > 0
        ordered = scores.copy()
        np.minimum.at(ordered, broad[close], np.nextafter(scores[narrow[close]], 0))
        return ordered

    def _by_subject(self, score: Callable[[Subjects, Triples], Floats], pairs: Triples) -> Floats:
        found = np.zeros(len(pairs.roles), np.float32)

        def fill(ids: Ints) -> None:
            batch, local, places = shortlist.about(self.tables, self.embedding, pairs, ids)
            found[places] = score(batch, local)

        list(in_parallel(fill, batches(np.unique(pairs.subjects))))
        return found

    def concept_scores(self, pairs: Triples) -> Floats:
        """`scores`, for distinct pairs whose subjects are concepts."""
        return self._by_subject(self.scores, pairs)

    def shortlisted_answers(self, form: str, rows: Ints) -> tuple[Ints, Ints, Floats]:
        """(row, answer, logit) for the shortlist of each normal form's query, ordered by row."""
        tables, embedding = self.tables, self.embedding
        if form == "nf3":
            queries, which = np.unique(rows[:, 1:], axis=0, return_inverse=True)
            owners, answers = shortlist.subjects_for(tables, embedding, queries[:, 0], queries[:, 1])
            logits = self._by_subject(self.missing_logits, Triples(answers, *queries[owners].T))
            index, places = join(owners, which.ravel())
            return index, answers[places], logits[places]

        def shortlisted(index: Ints) -> tuple[Ints, Ints, Floats]:
            batch, pairs = normal_form_candidates(tables, embedding, form, rows[index])
            return index[pairs.subjects], pairs.targets, self.missing_logits(batch, pairs)

        parts = in_parallel(shortlisted, batches(np.arange(len(rows))))
        index, answers, logits = map(np.concatenate, zip(*parts, strict=True))
        return index, answers, logits
