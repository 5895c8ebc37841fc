"""The classes whose names are most like a subject's, and what they are under."""

from collections.abc import Iterator

from owlembed.ranking.proposals import (
    top_relations,
    top_superclasses,
)
from owlembed.ranking.subjects import Subjects
from owlembed.ranking.triples import Triples


def superclasses(subjects: Subjects) -> Iterator[Triples]:
    yield top_superclasses(subjects, subjects.similar, count=4)
    yield top_superclasses(subjects, subjects.votes @ subjects.tables.structure.parents, count=5)


def relations(subjects: Subjects) -> Iterator[Triples]:
    yield top_relations(subjects, subjects.votes @ subjects.tables.structure.restrictions, count=3)
