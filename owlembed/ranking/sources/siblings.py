"""What a subject's siblings are under."""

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
    yield top_superclasses(subjects, subjects.parent_shares @ usual.children_parents, count=4)


def relations(subjects: Subjects) -> Iterator[Triples]:
    usual = subjects.tables.structure.usual
    yield top_relations(subjects, subjects.parent_shares @ usual.children_restrictions, count=3)


def subclasses(questions: SubclassQuestions) -> Iterator[tuple[Ints, Ints]]:
    """The siblings of those that are answers already."""
    structure = questions.tables.structure
    usual_parents = strongest(questions.member_shares @ structure.parents, 8)
    yield questions.top(usual_parents @ structure.children_shares, count=12)
