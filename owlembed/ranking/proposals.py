"""What a candidate source is asked, and the ways from its weights to candidates."""

import numpy as np

from owlembed.embedding.embedding import Embedding
from owlembed.logic.normal import Ints
from owlembed.ranking.sparse import Matrix, averaging, binary, cells, matrix, strongest
from owlembed.ranking.structure import IS_A
from owlembed.ranking.subjects import Subjects
from owlembed.ranking.tables import OntologyTables
from owlembed.ranking.triples import Triples

USUAL_COUNT = 30


def as_superclasses(rows: Ints, concepts: Ints) -> Triples:
    return Triples(rows, np.full(len(rows), IS_A), concepts)


def as_relations(subjects: Subjects, rows: Ints, restrictions: Ints) -> Triples:
    structure = subjects.tables.structure
    return Triples(rows, structure.stated_roles[restrictions], structure.stated_fillers[restrictions])


def top_superclasses(subjects: Subjects, weights: Matrix, count: int) -> Triples:
    """Each subject's heaviest concepts that it is not under yet. `weights` is (subjects, concepts)."""
    return as_superclasses(*cells(strongest(weights, count, known=subjects.ancestors)))


def top_relations(subjects: Subjects, weights: Matrix, count: int) -> Triples:
    """Likewise for restrictions. `weights` is (subjects, restrictions)."""
    return as_relations(subjects, *cells(strongest(weights, count, known=subjects.satisfied)))


class SubclassQuestions:
    """`? ⊑ targets[i]` or `? ⊑ ∃roles[i].targets[i]`. Each matrix has a row for each question."""

    def __init__(
        self, tables: OntologyTables, embedding: Embedding, roles: Ints, targets: Ints, count: int
    ) -> None:
        """`count` is how many the embedding is to propose. The other sources keep in proportion to it."""
        self.tables, self.embedding = tables, embedding
        self.roles, self.targets, self.count = roles, targets, count
        structure, rows = tables.structure, np.arange(len(roles))
        plain, restrictions = roles == IS_A, structure.restriction_ids(roles, targets)
        stated = restrictions >= 0
        self.target = matrix(rows, targets, (len(rows), structure.size))
        """Marks the superclass, or the filler."""
        self.restriction = matrix(rows[stated], restrictions[stated], (len(rows), len(structure.roles)))
        """Marks the restriction, if some axiom states it."""
        superclass = matrix(rows[plain], targets[plain], self.target.shape)
        self.members = binary(superclass @ structure.children + self.restriction @ structure.users)
        """The concepts that are direct answers already."""
        self.member_shares = averaging(self.members)

    def top(self, weights: Matrix, count: int) -> tuple[Ints, Ints]:
        """(question, concept) for the heaviest concepts that are not members; `count` of them, as a rule."""
        return cells(strongest(weights, count * self.count // USUAL_COUNT, known=self.members))
