"""The terms that a subject's names or its text definition mention."""

from collections.abc import Iterator

import numpy as np

from owlembed.logic.normal import Ints
from owlembed.ranking.proposals import (
    SubclassQuestions,
    top_relations,
    top_superclasses,
)
from owlembed.ranking.sparse import cells, into, strongest
from owlembed.ranking.subjects import Subjects
from owlembed.ranking.triples import Triples


def superclasses(subjects: Subjects) -> Iterator[Triples]:
    yield top_superclasses(subjects, subjects.contained, count=5)
    yield top_superclasses(subjects, subjects.tables.lexicon.mentions[subjects.ids], count=3)


def relations(subjects: Subjects) -> Iterator[Triples]:
    tables = subjects.tables
    mentioned = subjects.contained + tables.lexicon.mentions[subjects.ids] / 2
    yield top_relations(subjects, mentioned @ tables.structure.filled_by, count=4)
    if len(tables.role_counts):
        # A term that is no filler yet is tried with the commonest role.
        rows, fillers = cells(strongest(mentioned, 2, known=subjects.ancestors))
        yield Triples(rows, np.full(len(rows), tables.role_counts.argmax()), fillers)


def subclasses(questions: SubclassQuestions) -> Iterator[tuple[Ints, Ints]]:
    tables = questions.tables
    yield questions.top(into(questions.target, tables.contained), count=12)
    yield questions.top(into(questions.target, tables.lexicon.mentions), count=6)
