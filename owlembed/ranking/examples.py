"""Turns a damaged ontology into labelled candidates for the ranker."""

from collections import Counter

import numpy as np
import torch

from owlembed.embedding.embedding import Embedding
from owlembed.evaluation.ranks import known_answers
from owlembed.logic.normal import Ints
from owlembed.ranking import shortlist, subjects
from owlembed.ranking.context import Context
from owlembed.ranking.damage import Damage
from owlembed.ranking.features import features
from owlembed.ranking.ranker import Ranker, fit_ranker
from owlembed.ranking.scoring import batches, by_subject, normal_form_candidates
from owlembed.ranking.shortlist import Pairs
from owlembed.ranking.sparse import Floats, at
from owlembed.ranking.structure import IS_A, Structure

_MOST_QUERIES, _MOST_INTACT = 8000, 3000
_FEWEST_POSITIVES = 15


class Examples:
    def __init__(self, intact: Structure, rng: np.random.Generator) -> None:
        self.intact, self.rng = intact, rng
        self.names: list[str] = []
        self.inputs: list[Floats] = []
        self.labels: list[Floats] = []
        self.positives: Counter[str] = Counter()

    def _sample(self, rows: Ints, most: int) -> Ints:
        return rows[np.sort(self.rng.permutation(len(rows))[:most])]

    def _add(
        self, form: str, batch: subjects.Subjects, pairs: Pairs, missing: np.ndarray, true: np.ndarray
    ) -> None:
        if len(missing):
            found = features(batch, pairs)
            self.names = list(found)
            self.inputs.append(np.stack(list(found.values()), axis=1))
            self.labels.append(np.column_stack([missing, true | missing]).astype(np.float32))
            self.positives[form] += int(missing.sum())

    def _add_about_concepts(self, form: str, batch: subjects.Subjects, pairs: Pairs, concepts: Ints) -> None:
        """`concepts[i]` is what row i of `batch` is in the intact ontology."""
        intact, (rows, roles, targets) = self.intact, pairs
        stated = intact.restriction(roles, targets)
        missing = (roles == IS_A) & (at(intact.asserted, concepts[rows], targets) > 0)
        missing[stated >= 0] = at(intact.told, concepts[rows[stated >= 0]], stated[stated >= 0]) > 0
        self._add(form, batch, pairs, missing, intact.holds(concepts[rows], roles, targets))

    def collect(self, damage: Damage, context: Context, embedding: Embedding) -> None:
        removed = {form: self._sample(rows, _MOST_QUERIES) for form, rows in damage.removed.items()}
        live = context.eligible | context.forms.nominal
        live[damage.forgotten] = False
        # Classes that lost nothing teach the ranker that most classes lack nothing.
        intact = self._sample(np.flatnonzero(live), _MOST_INTACT)
        for form in ("nf1", "nf3"):
            ids = np.union1d(removed[form][:, 0], intact)
            for part in batches(ids[live[ids]]):
                batch = subjects.concepts(context, embedding, part)
                pairs = shortlist.relations(batch) if form == "nf3" else _unstated(batch)
                self._add_about_concepts(form, batch, pairs, part)

        queries = np.unique(removed["nf3"][:, 1:], axis=0)
        rows, columns = shortlist.subjects_for(context, embedding, queries[:, 0], queries[:, 1])
        pairs = Pairs(columns, queries[rows, 0], queries[rows, 1]).take(live[columns])
        for batch, local, _ in by_subject(context, embedding, pairs):
            self._add_about_concepts("nf3", batch, local, batch.ids)

        for form in ("nf2", "nf4"):
            for rows in batches(removed[form]):
                batch, pairs = normal_form_candidates(context, embedding, form, rows)
                answers = known_answers(form, rows, self.intact.forms.rows[form], self.intact.size)
                missing = at(answers, pairs.subjects, pairs.targets) > 0
                self._add(form, batch, pairs, missing, missing)

        ids = np.array([i for i in damage.forgotten if context.lexicon.labels[i]], dtype=np.int64)
        if len(ids := self._sample(ids, _MOST_INTACT)):
            batch = subjects.new_terms(context, embedding, [context.lexicon.labels[i] for i in ids])
            batch.hidden = ~live
            pairs = shortlist.merged(context, [shortlist.superclasses(batch), shortlist.relations(batch)])
            self._add_about_concepts("new", batch, pairs.take(live[pairs.targets]), ids)

    def fit(self, generator: torch.Generator) -> Ranker | None:
        """None if there were too few gaps to learn from."""
        forms = [form for form, count in self.positives.items() if count >= _FEWEST_POSITIVES]
        if not forms:
            return None
        inputs, labels = (
            torch.as_tensor(np.concatenate(x), device=generator.device) for x in (self.inputs, self.labels)
        )
        return fit_ranker(self.names, forms, inputs, labels, generator)


def _unstated(batch: subjects.Subjects) -> Pairs:
    pairs = shortlist.superclasses(batch, entailed=True)
    return pairs.take(at(batch.context.structure.asserted, batch.ids[pairs.subjects], pairs.targets) == 0)
