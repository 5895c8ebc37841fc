"""Candidate axioms as columns of ids."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from owlembed.logic.normal import Ints, NormalForms
from owlembed.ranking.sparse import Mask


class Triples(NamedTuple):
    """Candidates `subject ⊑ ∃role.target` or, where the role is IS_A, `subject ⊑ target`.

    A target is a concept. A subject is a row of a batch of `Subjects` if one goes with the triples, and
    else a concept.
    """

    subjects: Ints
    roles: Ints
    targets: Ints

    @classmethod
    def of(cls, rows: Iterable[tuple[int, ...]]) -> "Triples":
        return cls(*np.array(list(rows), dtype=np.int64).reshape(-1, 3).T)

    @classmethod
    def concatenate(cls, parts: Iterable["Triples"]) -> "Triples":
        return cls(*map(np.concatenate, zip(cls.of([]), *parts, strict=True)))

    @classmethod
    def union(cls, parts: Iterable["Triples"], forms: NormalForms) -> "Triples":
        """Each triple once, in the order of `keys`."""
        triples = cls.concatenate(parts)
        _, firsts = np.unique(triples.keys(forms), return_index=True)
        return triples.take(firsts)

    def take(self, index: Ints | Mask | slice) -> "Triples":
        return Triples(*(column[index] for column in self))

    def keys(self, forms: NormalForms) -> Ints:
        """One number for each triple, which sorts by subject, then role, then target."""
        roles = len(forms.roles) + 1  # with IS_A, which is -1
        return (self.subjects * roles + self.roles + 1) * len(forms.concepts) + self.targets
