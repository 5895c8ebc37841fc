"""What the ontology's naming patterns propose."""

from collections.abc import Iterator

from owlembed.logic.normal import Ints
from owlembed.ranking.proposals import (
    SubclassQuestions,
)
from owlembed.ranking.structure import IS_A
from owlembed.ranking.subjects import Subjects
from owlembed.ranking.triples import Triples


def superclasses(subjects: Subjects) -> Iterator[Triples]:
    triples = subjects.matches.triples
    yield triples.take(triples.roles == IS_A)


def relations(subjects: Subjects) -> Iterator[Triples]:
    triples = subjects.matches.triples
    yield triples.take(triples.roles != IS_A)


def subclasses(questions: SubclassQuestions) -> Iterator[tuple[Ints, Ints]]:
    yield questions.tables.patterns.subjects_of(questions.roles, questions.targets)
