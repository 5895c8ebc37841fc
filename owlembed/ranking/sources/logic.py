"""What logical definitions, relations and the reasoner point to."""

from collections.abc import Iterator

from owlembed.logic.normal import Ints
from owlembed.ranking.proposals import (
    SubclassQuestions,
    as_superclasses,
    top_superclasses,
)
from owlembed.ranking.sparse import cells, into
from owlembed.ranking.subjects import Subjects
from owlembed.ranking.triples import Triples


def superclasses(subjects: Subjects) -> Iterator[Triples]:
    """For A ⊓ B: the classes that are under both, and then under either. It may be equivalent to one."""
    if subjects.form == "nf2":
        structure = subjects.tables.structure
        under_a_part = (
            subjects.restriction_shares @ structure.users_shares
            + subjects.parent_shares @ structure.children_shares
        )
        yield top_superclasses(subjects, subjects.children, count=8)
        yield top_superclasses(subjects, under_a_part, count=16)


def entailed_superclasses(subjects: Subjects) -> Iterator[Triples]:
    definers = subjects.tables.structure.definers
    yield top_superclasses(subjects, definers[subjects.ids], count=6)
    yield top_superclasses(subjects, subjects.child_shares @ definers, count=8)
    yield as_superclasses(*cells(subjects.ancestors))


def subclasses(questions: SubclassQuestions) -> Iterator[tuple[Ints, Ints]]:
    """The classes whose definitions use the restriction, and those related to the target either way."""
    structure = questions.tables.structure
    yield questions.top(into(questions.restriction @ structure.defined_by, structure.definers), count=30)
    yield questions.top(questions.target @ structure.related, count=4)
    yield questions.top(into(questions.target, structure.related), count=4)
