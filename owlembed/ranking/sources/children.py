"""What a subject's children are under."""

from collections.abc import Iterator

from owlembed.logic.normal import Ints
from owlembed.ranking.proposals import (
    SubclassQuestions,
    top_relations,
    top_superclasses,
)
from owlembed.ranking.subjects import Subjects
from owlembed.ranking.triples import Triples


def superclasses(subjects: Subjects) -> Iterator[Triples]:
    yield top_superclasses(subjects, subjects.child_shares @ subjects.tables.structure.parents, count=3)


def relations(subjects: Subjects) -> Iterator[Triples]:
    yield top_relations(subjects, subjects.child_shares @ subjects.tables.structure.restrictions, count=2)


def subclasses(questions: SubclassQuestions) -> Iterator[tuple[Ints, Ints]]:
    """The parents and the children of those that are answers already."""
    structure = questions.tables.structure
    yield questions.top(questions.member_shares @ structure.parents, count=6)
    yield questions.top(questions.member_shares @ structure.children_shares, count=8)
