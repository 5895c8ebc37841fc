"""Scores candidates with both stages, or with the embedding alone where there is no ranker."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from owlembed.embedding.embedding import Embedding
from owlembed.evaluation.ranks import known_answers
from owlembed.logic.normal import Ints
from owlembed.ranking import shortlist, subjects
from owlembed.ranking.context import Context
from owlembed.ranking.features import features
from owlembed.ranking.ranker import Ranker
from owlembed.ranking.shortlist import Pairs
from owlembed.ranking.sparse import Floats, at, join
from owlembed.ranking.subjects import Subjects

_BATCH = 2048


def batches(rows: Ints) -> Iterator[Ints]:
    return (rows[start : start + _BATCH] for start in range(0, len(rows), _BATCH))


def by_subject(
    context: Context, embedding: Embedding, pairs: Pairs
) -> Iterator[tuple[Subjects, Pairs, Ints]]:
    """Batches of pairs whose subjects are concepts: the subjects, the pairs, and their places."""
    for ids in batches(np.unique(pairs.subjects)):
        places = np.flatnonzero((pairs.subjects >= ids[0]) & (pairs.subjects <= ids[-1]))
        local = pairs.take(places)._replace(subjects=np.searchsorted(ids, pairs.subjects[places]))
        yield subjects.concepts(context, embedding, ids), local, places


def normal_form_candidates(
    context: Context, embedding: Embedding, form: str, rows: Ints
) -> tuple[Subjects, Pairs]:
    """The shortlist for A ⊑ ?, A ⊓ B ⊑ ? or ∃r.A ⊑ ?: entailed answers too, but no stated ones."""
    batch = subjects.left_sides(context, embedding, form, rows)
    pairs = shortlist.superclasses(batch, entailed=True)
    stated = known_answers(form, rows, context.forms.rows[form], context.structure.size)
    return batch, pairs.take(at(stated, pairs.subjects, pairs.targets) == 0)


@dataclass
class Scorer:
    context: Context
    embedding: Embedding
    ranker: Ranker | None

    def knows(self, form: str) -> bool:
        return self.ranker is not None and form in self.ranker.forms

    def logits(self, batch: Subjects, pairs: Pairs) -> Floats:
        """(n, 2): that each pair is the very axiom that is missing, and that it is true."""
        if not len(pairs.roles):
            return np.zeros((0, 2), np.float32)
        found = features(batch, pairs)
        if self.ranker:
            return self.ranker.logits(found)
        return np.repeat((found["log share"] + found["score among subjects"])[:, None], 2, axis=1)

    def scores(self, batch: Subjects, pairs: Pairs) -> Floats:
        """From 0 to 1. Comparable between subjects, but not a probability."""
        return np.sqrt(expit(self.logits(batch, pairs)).prod(axis=1))  # type: ignore[no-any-return]

    def concept_scores(self, pairs: Pairs) -> Floats:
        """`scores`, for distinct pairs whose subjects are concepts."""
        found = np.zeros(len(pairs.roles), np.float32)
        for batch, local, places in by_subject(self.context, self.embedding, pairs):
            found[places] = self.scores(batch, local)
        return found

    def shortlisted_answers(self, form: str, rows: Ints) -> tuple[Ints, Ints, Floats]:
        """(row, answer, logit) for the shortlist of each normal form's query, ordered by row."""
        context, embedding = self.context, self.embedding
        if form == "nf3":
            queries, which = np.unique(rows[:, 1:], axis=0, return_inverse=True)
            owners, answers = shortlist.subjects_for(context, embedding, queries[:, 0], queries[:, 1])
            logits = np.zeros(len(owners), np.float32)
            for batch, local, places in by_subject(context, embedding, Pairs(answers, *queries[owners].T)):
                logits[places] = self.logits(batch, local)[:, 0]
            index, places = join(owners, which.ravel())
            return index, answers[places], logits[places]
        parts = []
        for index in batches(np.arange(len(rows))):
            batch, pairs = normal_form_candidates(context, embedding, form, rows[index])
            parts.append((index[pairs.subjects], pairs.targets, self.logits(batch, pairs)[:, 0]))
        index, answers, logits = map(np.concatenate, zip(*parts, strict=True))
        return index, answers, logits
