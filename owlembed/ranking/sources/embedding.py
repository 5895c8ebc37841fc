"""The embedding's best answers."""

from collections.abc import Iterator

from owlembed.logic.normal import Ints
from owlembed.ranking.proposals import (
    SubclassQuestions,
    as_relations,
    as_superclasses,
)
from owlembed.ranking.subjects import Subjects
from owlembed.ranking.triples import Triples


def superclasses(subjects: Subjects) -> Iterator[Triples]:
    yield as_superclasses(*subjects.best_classes.cells(subjects.by_embedding))


def relations(subjects: Subjects) -> Iterator[Triples]:
    yield as_relations(subjects, *subjects.best_restrictions.cells(subjects.by_embedding))


def subclasses(questions: SubclassQuestions) -> Iterator[tuple[Ints, Ints]]:
    rights = questions.embedding.right_sides(questions.roles, questions.targets)
    search = questions.tables.search(questions.embedding)
    yield search.subjects.best(rights, questions.members, questions.count).cells()
