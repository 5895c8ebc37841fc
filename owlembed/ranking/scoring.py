"""Shortlists and scores candidates with both stages, or with the embedding alone where there is no ranker."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from owlembed.embedding.devices import in_parallel
from owlembed.embedding.embedding import Embedding
from owlembed.embedding.ranks import Shortlists, known_answers
from owlembed.logic.normal import Ints
from owlembed.ranking import shortlist, subjects
from owlembed.ranking.feedback import Feedback
from owlembed.ranking.inputs import RankerInputs
from owlembed.ranking.proposals import USUAL_COUNT, SubclassQuestions
from owlembed.ranking.ranker import MISSING, Ranker
from owlembed.ranking.space import Leading
from owlembed.ranking.sparse import Floats, Mask, at, join, logistic
from owlembed.ranking.subjects import Subjects
from owlembed.ranking.tables import OntologyTables
from owlembed.ranking.triples import Triples

_BATCH, _SWEEP_SHARE = 2048, 0.15
_SPECIFICITY, _WORTH_COMPARING = 1.5, 0.05


class Portion(NamedTuple):
    """Those of some triples that are about one batch of concepts."""

    batch: Subjects
    triples: Triples
    """With rows of `batch` as their subjects."""
    places: Ints
    """Where each was among all the triples."""


class Searched(NamedTuple):
    """What an earlier search found. Both have a row for each concept."""

    still_holds: Mask
    leading: Leading


def batches(rows: Ints) -> Iterator[Ints]:
    return (rows[start : start + _BATCH] for start in range(0, len(rows), _BATCH))


@dataclass
class Scorer:
    """One model over one ontology."""

    tables: OntologyTables
    embedding: Embedding
    inputs: RankerInputs
    ranker: Ranker | None = None
    feedback: Feedback | None = None
    sweeping: bool = False
    """Whether it is to score so many concepts that it pays to search for all of them at once."""
    searched: Searched | None = None

    def for_subjects(self, count: int) -> "Scorer":
        return replace(self, sweeping=count >= _SWEEP_SHARE * self.tables.structure.size)

    def concepts(self, ids: Ints) -> Subjects:
        return replace(subjects.concepts(self.tables, self.embedding, ids), in_sweep=self.sweeping)

    def portion(self, triples: Triples, ids: Ints) -> Portion:
        """`ids` are some of the triples' distinct subjects, in order."""
        places = np.flatnonzero(np.isin(triples.subjects, ids))
        local = triples.take(places)._replace(subjects=np.searchsorted(ids, triples.subjects[places]))
        return Portion(self.concepts(ids), local, places)

    def portions(self, triples: Triples) -> Iterator[Portion]:
        """Triples whose subjects are concepts, a batch of subjects at a time."""
        pending = np.unique(triples.subjects)
        if self.searched:
            is_known = self.searched.still_holds[pending]
            for ids in batches(pending[is_known]):
                part = self.portion(triples, ids)
                part.batch.leading = self.searched.leading.take(ids)
                yield part
            pending = pending[~is_known]
        for ids in batches(pending):
            yield self.portion(triples, ids)

    def superclasses(self, batch: Subjects, entailed: bool = False) -> Triples:
        """The shortlist for X ⊑ ?. With `entailed`, also what follows already."""
        return shortlist.superclasses(self.inputs, batch, entailed)

    def relations(self, batch: Subjects) -> Triples:
        """The shortlist for X ⊑ ∃?.?"""
        return shortlist.relations(self.inputs, batch)

    def subclasses(
        self, roles: Ints, targets: Ints, count: int = USUAL_COUNT, use_embedding: bool = True
    ) -> tuple[Ints, Ints]:
        """(i, concept): the shortlist for each `? ⊑ targets[i]` or `? ⊑ ∃roles[i].targets[i]`."""
        sources = tuple(name for name in self.inputs.sources if use_embedding or name != "embedding")
        questions = SubclassQuestions(self.tables, self.embedding, roles, targets, count)
        return shortlist.subclasses(self.inputs._replace(sources=sources), questions)

    def normal_form_candidates(self, form: str, rows: Ints) -> tuple[Subjects, Triples]:
        """The shortlist for A ⊑ ?, A ⊓ B ⊑ ? or ∃r.A ⊑ ?: entailed answers too, but no stated ones."""
        batch = subjects.left_sides(self.tables, self.embedding, form, rows)
        triples = self.superclasses(batch, entailed=True)
        stated = known_answers(form, rows, self.tables.forms.rows[form], self.tables.structure.size)
        return batch, triples.take(at(stated, triples.subjects, triples.targets) == 0)

    def features(self, batch: Subjects, triples: Triples) -> dict[str, Floats]:
        """`triples.subjects` are rows of `batch`. There is at least one triple, and none is repeated."""
        return {
            name: values.astype(np.float32)
            for group in self.inputs.feature_functions()
            for name, values in group(batch, triples)
        }

    def knows(self, form: str) -> bool:
        return self.ranker is not None and form in self.ranker.forms

    def logits(self, features: dict[str, Floats]) -> Floats:
        """(n, 2): the log-odds of MISSING and of TRUE."""
        if self.ranker:
            return self.ranker.logits(features)
        alone = (
            features["log share"] + features["score among subjects"] + features["words of target in subject"]
        )
        return np.column_stack([alone, alone]) - 4  # boxes alone are never sure

    def missing_logits(self, batch: Subjects, triples: Triples) -> Floats:
        """That each triple is the very axiom that was removed."""
        if not len(triples.roles):
            return np.zeros(0, np.float32)
        return self.logits(self.features(batch, triples))[:, MISSING]

    def log_odds(self, batch: Subjects, triples: Triples) -> Floats:
        """The ranker's two, as one."""
        if not len(triples.roles):
            return np.zeros(0, np.float32)
        return self.logits(self.features(batch, triples)).mean(axis=1)

    def scores(self, batch: Subjects, triples: Triples) -> Floats:
        """From 0 to 1. Comparable between subjects, but not a probability."""
        log_odds = self.log_odds(batch, triples)
        if self.feedback and len(log_odds):
            log_odds += self.feedback.shifts(batch, triples)
        return logistic(log_odds)

    def specific_first(self, triples: Triples, scores: Floats) -> Floats:
        """Scores for one list: a superclass goes behind a narrower one that is nearly as likely.

        The narrower one implies it, so vetting then drops it. `triples` is ordered by subject.
        """
        likely = np.flatnonzero(scores > _WORTH_COMPARING)
        # Every two likely triples of one subject, both ways round.
        broad, narrow = (likely[side] for side in join(triples.subjects[likely], triples.subjects[likely]))
        log_odds = -np.log(1 / scores.clip(1e-6, 1 - 1e-6) - 1)
        close = (log_odds[narrow] > log_odds[broad] - _SPECIFICITY) & (log_odds[narrow] < log_odds[broad])
        close &= triples.roles[broad] == triples.roles[narrow]
        close &= at(self.tables.structure.ancestors, triples.targets[narrow], triples.targets[broad]) > 0
        ordered = scores.copy()
        np.minimum.at(ordered, broad[close], np.nextafter(scores[narrow[close]], 0))
        return ordered

    def _by_subject(self, score: Callable[[Subjects, Triples], Floats], triples: Triples) -> Floats:
        scores, distinct = np.zeros(len(triples.roles), np.float32), np.unique(triples.subjects)
        scorer = self.for_subjects(len(distinct))

        def fill(ids: Ints) -> None:
            part = scorer.portion(triples, ids)
            scores[part.places] = score(part.batch, part.triples)

        list(in_parallel(fill, batches(distinct)))
        return scores

    def concept_scores(self, triples: Triples) -> Floats:
        """`scores`, for distinct triples whose subjects are concepts."""
        return self._by_subject(self.scores, triples)

    def shortlisted_answers(self, form: str, rows: Ints) -> Shortlists:
        """The shortlist of each normal form's query, scored by `missing_logits`."""
        if form == "nf3":
            restrictions, question_of_row = np.unique(rows[:, 1:], axis=0, return_inverse=True)
            roles, fillers = restrictions.T
            questions, answers = self.subclasses(roles, fillers)
            logits = self._by_subject(
                self.missing_logits, Triples(answers, roles[questions], fillers[questions])
            )
            index, places = join(questions, question_of_row.ravel())
            return Shortlists(index, answers[places], logits[places])

        def shortlisted(index: Ints) -> Shortlists:
            batch, triples = self.normal_form_candidates(form, rows[index])
            return Shortlists(index[triples.subjects], triples.targets, self.missing_logits(batch, triples))

        parts = in_parallel(shortlisted, batches(np.arange(len(rows))))
        return Shortlists(*map(np.concatenate, zip(*parts, strict=True)))
