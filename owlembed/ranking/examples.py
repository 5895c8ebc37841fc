"""Turns a damaged ontology into labelled candidates for the ranker."""

import operator
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import torch

from owlembed.embedding.devices import in_parallel
from owlembed.embedding.ranks import known_answers
from owlembed.logic.normal import Ints
from owlembed.ranking.damage import Damage
from owlembed.ranking.ranker import MISSING, Ranker, fit_ranker
from owlembed.ranking.scoring import Scorer, batches
from owlembed.ranking.sparse import Floats, Mask, at
from owlembed.ranking.structure import Structure
from owlembed.ranking.subjects import Subjects
from owlembed.ranking.triples import Triples

_MOST_QUERIES, _MOST_INTACT = 8000, 3000
_FEWEST_POSITIVES = 15
_THINNING = 2
"""Hundreds of candidates are no gap for each that is. One in this many is described, and counts for all."""


class Labelled(NamedTuple):
    """The candidates for one batch of questions."""

    form: str
    feature_names: list[str]
    columns: Floats
    """(features, candidates)"""
    labels: Floats
    """(candidates, 2): 1 if it is the very axiom that was removed, and 1 if it is true."""


class _Labeller:
    """Asks questions of the damaged ontology, and takes the answers from the intact one."""

    def __init__(self, damaged: Scorer, intact: Structure) -> None:
        self.scorer, self.tables, self.intact = damaged, damaged.tables, intact

    def _labelled(self, form: str, batch: Subjects, triples: Triples, missing: Mask, true: Mask) -> Labelled:
        kept = missing | (np.random.default_rng(len(missing)).integers(_THINNING, size=len(missing)) == 0)
        features = self.scorer.features(batch, triples.take(kept)) if kept.any() else {}
        labels = np.column_stack([missing, true | missing])[kept].astype(np.float32)
        return Labelled(form, list(features), np.array(list(features.values())), labels)

    def _about_concepts(self, form: str, batch: Subjects, triples: Triples, concepts: Ints) -> Labelled:
        """`concepts[i]` is what row i of `batch` is in the intact ontology."""
        in_intact = triples._replace(subjects=concepts[triples.subjects])
        missing = self.intact.states(*in_intact, parents=self.intact.asserted)
        return self._labelled(form, batch, triples, missing=missing, true=self.intact.holds(*in_intact))

    def superclasses(self, ids: Ints) -> Labelled:
        batch = self.scorer.concepts(ids)
        triples = self.scorer.superclasses(batch, entailed=True)
        unstated = at(self.tables.structure.asserted, ids[triples.subjects], triples.targets) == 0
        return self._about_concepts("nf1", batch, triples.take(unstated), ids)

    def relations(self, ids: Ints) -> Labelled:
        batch = self.scorer.concepts(ids)
        return self._about_concepts("nf3", batch, self.scorer.relations(batch), ids)

    def given_relations(self, triples: Triples, ids: Ints) -> Labelled:
        part = self.scorer.portion(triples, ids)
        return self._about_concepts("nf3", part.batch, part.triples, ids)

    def expressions(self, form: str, rows: Ints) -> Labelled:
        batch, triples = self.scorer.normal_form_candidates(form, rows)
        answers = known_answers(form, rows, self.intact.forms.rows[form], self.intact.size)
        missing = at(answers, triples.subjects, triples.targets) > 0
        return self._labelled(form, batch, triples, missing=missing, true=missing)


class Examples:
    def __init__(self, intact: Structure, rng: np.random.Generator) -> None:
        self.intact, self.rng = intact, rng
        self.collected: list[Labelled] = []

    def _sample(self, rows: Ints, most: int) -> Ints:
        return rows[np.sort(self.rng.permutation(len(rows))[:most])]

    def collect(self, damage: Damage, damaged: Scorer) -> None:
        """`damaged` is over the damaged copy, with boxes that have seen only that."""
        tables = damaged.tables
        removed = {form: self._sample(rows, _MOST_QUERIES) for form, rows in damage.removed.items()}
        live = tables.eligible | tables.forms.nominal
        label = _Labeller(replace(damaged, sweeping=True), self.intact)
        jobs: list[Callable[[], Labelled]] = []

        # A ⊑ ? and A ⊑ ∃?.? Classes that lost nothing teach the ranker that most classes lack nothing.
        bystanders = self._sample(np.flatnonzero(live), _MOST_INTACT)
        for form, ask in (("nf1", label.superclasses), ("nf3", label.relations)):
            losers, *_ = removed[form].T
            ids = np.union1d(losers, bystanders)
            jobs += [partial(ask, part) for part in batches(ids[live[ids]])]

        # ? ⊑ ∃r.B
        roles, fillers = np.unique(removed["nf3"][:, 1:], axis=0).T
        questions, answers = damaged.subclasses(roles, fillers)
        triples = Triples(answers, roles[questions], fillers[questions]).take(live[answers])
        jobs += [partial(label.given_relations, triples, ids) for ids in batches(np.unique(triples.subjects))]

        # A ⊓ B ⊑ ? and ∃r.A ⊑ ?
        for form in ("nf2", "nf4"):
            jobs += [partial(label.expressions, form, rows) for rows in batches(removed[form])]
        self.collected += [part for part in in_parallel(operator.call, jobs) if len(part.labels)]

    def fit(self, generator: torch.Generator) -> Ranker | None:
        """None if there were too few gaps to learn from."""
        positives = Counter[str]()
        for part in self.collected:
            positives[part.form] += int(part.labels[:, MISSING].sum())
        forms = [form for form, count in positives.items() if count >= _FEWEST_POSITIVES]
        if not forms:
            return None
        names, device = self.collected[0].feature_names, generator.device
        columns = torch.cat([torch.as_tensor(part.columns, device=device) for part in self.collected], dim=1)
        labels = torch.as_tensor(np.concatenate([part.labels for part in self.collected]), device=device)
        self.collected = []  # the copies are enough
        counts = torch.where(labels[:, MISSING] > 0, 1.0, _THINNING)
        return fit_ranker(names, forms, columns, labels, counts, generator)
