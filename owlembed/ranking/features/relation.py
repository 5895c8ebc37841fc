"""How the role and the restriction of X ⊑ ∃r.Y are used elsewhere. All are zero for a plain subsumption."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from owlembed.logic.normal import Ints
from owlembed.ranking.features import Features
from owlembed.ranking.sparse import (
    Floats,
    Matrix,
    at,
    binary,
    canonical,
    row_entries,
    sizes,
    through,
    total,
)
from owlembed.ranking.structure import IS_A
from owlembed.ranking.subjects import Subjects
from owlembed.ranking.triples import Triples


def _of_restrictions(subjects: Subjects, rows: Ints, restrictions: Ints) -> Features:
    """For the candidates whose restriction some axiom states."""
    structure = subjects.tables.structure

    def share(others: Matrix, table: Matrix) -> Floats:
        return at(canonical(others @ table), rows, restrictions)

    siblings = through(subjects.parent_shares, rows, structure.children_restrictions, restrictions)
    like_restricted = through(subjects.restriction_shares, rows, structure.users_restrictions, restrictions)
    yield "restriction's users", np.log1p(sizes(structure.users, restrictions))
    yield "siblings with restriction", siblings
    yield "children with restriction", share(subjects.child_shares, structure.restrictions)
    yield "like-restricted with restriction", like_restricted
    yield "similar names with restriction", share(subjects.votes, structure.restrictions)
    yield "restriction in definition", share(structure.definers[subjects.ids], structure.sufficient)


def _of_roles(subjects: Subjects, relations: Triples) -> Features:
    structure, (rows, roles, targets) = subjects.tables.structure, relations
    inherited = binary(subjects.ancestors @ structure.restrictions)
    for name, held in (("stated", subjects.restrictions), ("inherited", inherited)):
        # An entry for each candidate and each restriction with its role that its subject has already.
        candidates, restrictions = row_entries(held, rows)
        same_role = structure.roles[restrictions] == roles[candidates]
        candidates, restrictions = candidates[same_role], restrictions[same_role]
        under_filler = at(structure.ancestors, targets[candidates], structure.stated_fillers[restrictions])
        related_to_filler = at(structure.satisfied, targets[candidates], restrictions)
        yield f"role {name}", np.log1p(total(candidates, np.ones(len(candidates)), len(rows)))
        yield (
            f"narrows {name} filler",
            np.log1p(total(candidates, under_filler + related_to_filler, len(rows))),
        )
    yield "siblings with role", at(canonical(subjects.parent_shares @ structure.children_roles), rows, roles)


def features(subjects: Subjects, triples: Triples) -> Features:
    def spread(values: NDArray[Any], places: Ints) -> Floats:
        column = np.zeros(len(triples.roles), np.float32)
        column[places] = values
        return column

    places = np.flatnonzero(triples.roles != IS_A)
    relations = triples.take(places)
    yield "relation", triples.roles != IS_A
    yield "role's uses", spread(np.log1p(subjects.tables.role_counts[relations.roles]), places)
    restrictions = subjects.tables.structure.restriction_ids(relations.roles, relations.targets)
    stated = restrictions >= 0
    for name, values in _of_restrictions(subjects, relations.subjects[stated], restrictions[stated]):
        yield name, spread(values, places[stated])
    for name, values in _of_roles(subjects, relations):
        yield name, spread(values, places)
