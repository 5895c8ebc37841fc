"""The spaces in which one embedding's answers are sought, and what is kept of searching them."""

from functools import cached_property
from threading import Lock

import numpy as np
import torch
from torch import Tensor

from owlembed.embedding.devices import chunks
from owlembed.embedding.embedding import Embedding
from owlembed.logic.normal import Ints
from owlembed.ranking.pools import Region, best_in_pools, regions
from owlembed.ranking.space import Best, SearchSpace
from owlembed.ranking.sparse import Floats, Mask, Matrix, find
from owlembed.ranking.structure import IS_A, Structure

_REFERENCE_SUBJECTS = 1024


class Search:
    """The answers that one embedding may give in one ontology."""

    def __init__(self, structure: Structure, eligible: Mask, embedding: Embedding) -> None:
        self.structure, self.eligible, self.embedding = structure, eligible, embedding
        self._pooled: dict[SearchSpace, Best] = {}
        self._typicals: dict[SearchSpace, Floats] = {}
        self._lock = Lock()

    def _right_sides(self, roles: Ints, targets: Ints, allowed: Mask) -> SearchSpace:
        sides = self.embedding.right_sides(roles[allowed], targets[allowed])
        return SearchSpace(self.embedding, sides, columns=np.flatnonzero(allowed))

    @cached_property
    def classes(self) -> SearchSpace:
        size = len(self.eligible)
        return self._right_sides(np.full(size, IS_A), np.arange(size), self.eligible)

    @cached_property
    def restrictions(self) -> SearchSpace:
        """Those that some axiom states."""
        structure = self.structure
        usable = self.eligible | structure.forms.nominal
        return self._right_sides(
            structure.stated_roles, structure.stated_fillers, usable[structure.stated_fillers]
        )

    @cached_property
    def subjects(self) -> SearchSpace:
        ids = np.flatnonzero(self.eligible)
        return SearchSpace(self.embedding, self.embedding.left_sides(ids), ids, left=True)

    @cached_property
    def _reference(self) -> Tensor:
        """The left sides of an even sample of the classes or, if there are none, of the individuals."""
        ids = np.flatnonzero(self.eligible if self.eligible.any() else self.structure.forms.nominal)
        return self.embedding.left_sides(ids[:: len(ids) // _REFERENCE_SUBJECTS + 1])

    def _typical(self, rights: Tensor) -> Floats:
        embedding, reference = self.embedding, self._reference
        parts = chunks(len(rights), 4 * len(reference) * embedding.size, embedding.device) or [slice(0)]
        return torch.cat([embedding.compare(reference, rights[p]).logsumexp(0) for p in parts]).cpu().numpy()

    def _typical_of_all(self, space: SearchSpace) -> Floats:
        with self._lock:
            if space not in self._typicals:
                self._typicals[space] = self._typical(space.sides)
            return self._typicals[space]

    def typical(self, roles: Ints, targets: Ints, rights: Tensor, in_sweep: bool) -> Floats:
        """How well each right side suits classes at large. The batches of a sweep share one table."""
        if not in_sweep:
            return self._typical(rights)
        typical, pending = np.zeros(len(roles), np.float32), np.ones(len(roles), bool)
        classes, restrictions = (
            np.where(roles == IS_A, targets, -1),
            self.structure.restriction_ids(roles, targets),
        )
        spaces = []
        if (classes >= 0).any():
            spaces.append((self.classes, classes))
        if (restrictions >= 0).any():
            spaces.append((self.restrictions, restrictions))
        for space, columns in spaces:
            places = find(space.columns, columns)
            typical[places >= 0] = self._typical_of_all(space)[places[places >= 0]]
            pending &= places < 0
        typical[pending] = self._typical(rights[self.embedding.ids(np.flatnonzero(pending))])
        return typical

    @cached_property
    def _regions(self) -> list[Region]:
        return regions(self.embedding.members()[0].concept_boxes.centre)

    def pooled(self, space: SearchSpace, ids: Ints, known: Matrix, count: int) -> Best:
        """The best for these concepts, by the bounded search. `known` has a row for every concept."""
        with self._lock:
            if space not in self._pooled:
                self._pooled[space] = best_in_pools(space, self._regions, known, count)
        return Best(self._pooled[space].scores[ids], self._pooled[space].columns[ids])
