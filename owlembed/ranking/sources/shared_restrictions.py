"""What the classes that share a subject's restrictions are under."""

from collections.abc import Iterator

from owlembed.logic.normal import Ints
from owlembed.ranking.proposals import (
    SubclassQuestions,
    top_relations,
    top_superclasses,
)
from owlembed.ranking.sparse import strongest
from owlembed.ranking.subjects import Subjects
from owlembed.ranking.triples import Triples


def superclasses(subjects: Subjects) -> Iterator[Triples]:
    usual = subjects.tables.structure.usual
    yield top_superclasses(subjects, subjects.restriction_shares @ usual.users_parents, count=3)


def relations(subjects: Subjects) -> Iterator[Triples]:
    usual = subjects.tables.structure.usual
    yield top_relations(subjects, subjects.restriction_shares @ usual.users_restrictions, count=2)


def subclasses(questions: SubclassQuestions) -> Iterator[tuple[Ints, Ints]]:
    structure = questions.tables.structure
    usual_restrictions = strongest(questions.member_shares @ structure.restrictions, 8)
    yield questions.top(usual_restrictions @ structure.users_shares, count=8)
