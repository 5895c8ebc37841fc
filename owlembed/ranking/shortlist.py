"""The candidates that are worth scoring: what a model's sources propose, less what cannot be an answer."""

import numpy as np

from owlembed.logic.normal import Ints
from owlembed.ranking.inputs import RankerInputs
from owlembed.ranking.proposals import SubclassQuestions
from owlembed.ranking.sparse import cells, matrix, without
from owlembed.ranking.subjects import Subjects
from owlembed.ranking.triples import Triples


def _proposed(inputs: RankerInputs, question: str, subjects: Subjects) -> list[Triples]:
    return [triples for propose in inputs.source_functions(question) for triples in propose(subjects)]


def superclasses(inputs: RankerInputs, subjects: Subjects, entailed: bool = False) -> Triples:
    """X ⊑ ?. With `entailed`, also what already follows: a held-out axiom can be one of those."""
    parts = _proposed(inputs, "superclasses", subjects)
    if entailed:
        parts += _proposed(inputs, "entailed_superclasses", subjects)
    triples = Triples.union(parts, subjects.tables.forms)
    keep = subjects.tables.eligible[triples.targets] & (triples.targets != subjects.ids[triples.subjects])
    if not entailed:
        keep &= ~subjects.entails(triples)
    return triples.take(keep)


def relations(inputs: RankerInputs, subjects: Subjects) -> Triples:
    """X ⊑ ∃?.?"""
    tables = subjects.tables
    triples = Triples.union(_proposed(inputs, "relations", subjects), tables.forms)
    usable = tables.eligible | tables.forms.nominal
    triples = triples.take(usable[triples.targets] & (triples.targets != subjects.ids[triples.subjects]))
    return triples.take(~subjects.entails(triples))


def subclasses(inputs: RankerInputs, questions: SubclassQuestions) -> tuple[Ints, Ints]:
    """? ⊑ Y and ? ⊑ ∃r.Y, as (question, concept) in order."""
    parts = [part for propose in inputs.source_functions("subclasses") for part in propose(questions)]
    rows, concepts = map(np.concatenate, zip(*parts, strict=True))
    keep = questions.tables.eligible[concepts]
    return cells(without(matrix(rows[keep], concepts[keep], questions.members.shape), questions.members))
