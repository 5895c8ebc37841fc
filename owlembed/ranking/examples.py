"""Turns a damaged ontology into labelled candidates for the ranker."""

import operator
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import torch

from owlembed.embedding.devices import in_parallel
from owlembed.embedding.embedding import Embedding
from owlembed.embedding.ranks import known_answers
from owlembed.logic.normal import Ints
from owlembed.ranking import shortlist, subjects
from owlembed.ranking.damage import Damage
from owlembed.ranking.features import features
from owlembed.ranking.ranker import Ranker, fit_ranker
from owlembed.ranking.scoring import batches, normal_form_candidates
from owlembed.ranking.shortlist import Triples
from owlembed.ranking.sparse import Floats, Mask, at
from owlembed.ranking.structure import IS_A, Structure
from owlembed.ranking.tables import OntologyTables

_MOST_QUERIES, _MOST_INTACT = 8000, 3000
_FEWEST_POSITIVES = 15


class Labelled(NamedTuple):
    form: str
    names: list[str]
    columns: Floats
    """(features, candidates)"""
    labels: Floats


class Examples:
    def __init__(self, intact: Structure, rng: np.random.Generator) -> None:
        self.intact, self.rng = intact, rng
        self.found: list[Labelled] = []

    def _sample(self, rows: Ints, most: int) -> Ints:
        return rows[np.sort(self.rng.permutation(len(rows))[:most])]

    def _about_concepts(
        self, form: str, batch: subjects.Subjects, pairs: Triples, concepts: Ints
    ) -> Labelled:
        """`concepts[i]` is what row i of `batch` is in the intact ontology."""
        intact, (rows, roles, targets) = self.intact, pairs
        stated = intact.restriction_ids(roles, targets)
        missing = (roles == IS_A) & (at(intact.asserted, concepts[rows], targets) > 0)
        missing[stated >= 0] = at(intact.restrictions, concepts[rows[stated >= 0]], stated[stated >= 0]) > 0
        return _labelled(form, batch, pairs, missing, intact.holds(concepts[rows], roles, targets))

    def collect(self, damage: Damage, tables: OntologyTables, embedding: Embedding) -> None:
        removed = {form: self._sample(rows, _MOST_QUERIES) for form, rows in damage.removed.items()}
        live = tables.eligible | tables.forms.nominal
        live[damage.forgotten] = False

        def of_subjects(form: str, ids: Ints) -> Labelled:
            batch = subjects.concepts(tables, embedding, ids)
            return self._about_concepts(
                form, batch, shortlist.relations(batch) if form == "nf3" else _unstated(batch), ids
            )

        def of_restrictions(pairs: Triples, ids: Ints) -> Labelled:
            batch, local, _ = shortlist.about(tables, embedding, pairs, ids)
            return self._about_concepts("nf3", batch, local, ids)

        def of_expressions(form: str, rows: Ints) -> Labelled:
            batch, pairs = normal_form_candidates(tables, embedding, form, rows)
            answers = known_answers(form, rows, self.intact.forms.rows[form], self.intact.size)
            missing = at(answers, pairs.subjects, pairs.targets) > 0
            return _labelled(form, batch, pairs, missing, missing)

        def of_new_terms(ids: Ints) -> Labelled:
            batch = subjects.new_terms(tables, embedding, [tables.lexicon.labels[i] for i in ids])
            batch.hidden = ~live
            pairs = shortlist.merged(tables, [shortlist.superclasses(batch), shortlist.relations(batch)])
            return self._about_concepts("new", batch, pairs.take(live[pairs.targets]), ids)

        # Classes that lost nothing teach the ranker that most classes lack nothing.
        intact, jobs = self._sample(np.flatnonzero(live), _MOST_INTACT), list[Callable[[], Labelled]]()
        for form in ("nf1", "nf3"):
            ids = np.union1d(removed[form][:, 0], intact)
            jobs += [partial(of_subjects, form, part) for part in batches(ids[live[ids]])]
        queries = np.unique(removed["nf3"][:, 1:], axis=0)
        rows, columns = shortlist.subjects_for(tables, embedding, queries[:, 0], queries[:, 1])
        pairs = Triples(columns, queries[rows, 0], queries[rows, 1]).take(live[columns])
        jobs += [partial(of_restrictions, pairs, ids) for ids in batches(np.unique(pairs.subjects))]
        jobs += [
            partial(of_expressions, form, rows) for form in ("nf2", "nf4") for rows in batches(removed[form])
        ]
        ids = np.array([i for i in damage.forgotten if tables.lexicon.labels[i]], dtype=np.int64)
        jobs += [partial(of_new_terms, part) for part in batches(self._sample(ids, _MOST_INTACT))]
        self.found += [found for found in in_parallel(operator.call, jobs) if found.names]

    def fit(self, generator: torch.Generator) -> Ranker | None:
        """None if there were too few gaps to learn from."""
        positives = Counter[str]()
        for found in self.found:
            positives[found.form] += int(found.labels[:, 0].sum())
        forms = [form for form, count in positives.items() if count >= _FEWEST_POSITIVES]
        if not forms:
            return None
        names, device = self.found[0].names, generator.device
        columns = torch.cat([torch.as_tensor(found.columns, device=device) for found in self.found], dim=1)
        labels = torch.as_tensor(np.concatenate([found.labels for found in self.found]), device=device)
        self.found = []
        return fit_ranker(names, forms, columns, labels, generator)


def _labelled(form: str, batch: subjects.Subjects, pairs: Triples, missing: Mask, true: Mask) -> Labelled:
    found = features(batch, pairs) if len(missing) else {}
    labels = np.column_stack([missing, true | missing]).astype(np.float32)
    return Labelled(form, list(found), np.array(list(found.values())), labels)


def _unstated(batch: subjects.Subjects) -> Triples:
    pairs = shortlist.superclasses(batch, entailed=True)
    return pairs.take(at(batch.tables.structure.asserted, batch.ids[pairs.subjects], pairs.targets) == 0)
