"""A classified ontology as sparse matrices over concepts (N) and restrictions ∃r.B (K)."""

from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from owlembed.logic.normal import BOTTOM, TOP, Ints
from owlembed.logic.reasoner import Reasoner
from owlembed.ranking.sparse import (
    Mask,
    Matrix,
    at,
    averaging,
    binary,
    canonical,
    cells,
    find,
    flatten,
    matrix,
    row_entries,
    strongest,
)

_MOST_USUAL = 64
IS_A = -1
"""Stands in the place of a role for plain subsumption."""


class Usual(NamedTuple):
    """The tables of these names, cut to each row's largest shares. A hub's row grows with the ontology."""

    children_parents: Matrix
    children_restrictions: Matrix
    users_parents: Matrix
    users_restrictions: Matrix


class Known(Protocol):
    """What follows about some subjects, a row for each."""

    ancestors: Matrix
    links: Matrix

    @property
    def satisfied(self) -> Matrix: ...


class Structure:
    def __init__(self, reasoner: Reasoner) -> None:
        self.forms = forms = reasoner.forms
        self.size = n = len(forms.concepts)
        nf1, nf2, nf3, nf4 = (forms.rows[form] for form in ("nf1", "nf2", "nf3", "nf4"))
        graph, above = reasoner.graph, reasoner.above

        # Restrictions: first those that axioms state, then those that only chains give rise to.
        self._stated = np.unique(np.concatenate([nf3[:, 1] * n + nf3[:, 2], nf4[:, 0] * n + nf4[:, 1]]))
        self.stated_roles, self.stated_fillers = np.divmod(self._stated, n)
        nodes = [
            graph.restriction(r, b)
            for r, b in zip(self.stated_roles.tolist(), self.stated_fillers.tolist(), strict=True)
        ]
        graph.require(nodes)
        subjects, subsumers = flatten([above[c] if BOTTOM not in above[c] else (c,) for c in range(n)])
        nodes += sorted((set(np.unique(subsumers).tolist()) & graph.restrictions.keys()) - set(nodes))
        k = len(nodes)
        self.roles = np.array([graph.restrictions[node][0] for node in nodes], dtype=np.int64)
        place = np.full(2 - min(subsumers.min(), min(nodes, default=0)), -1)
        place[-np.array(nodes, dtype=np.int64)] = np.arange(k)

        concept = (subsumers > BOTTOM) & (subsumers < n)
        self.ancestors = matrix(subjects[concept], subsumers[concept], (n, n))
        """N x N: entailed subsumers, each concept among its own."""
        links = place[-np.minimum(subsumers, 0)]
        self.links = matrix(subjects[links >= 0], links[links >= 0], (n, k))
        """N x K: restrictions that a concept states, inherits or gets through a chain."""
        owners, reached = flatten([above[graph.restrictions[node][1]] for node in nodes])
        concept = (reached >= TOP) & (reached < n)
        self.reach = matrix(owners[concept], reached[concept], (k, n))
        """K x N: the subsumers of each restriction's filler."""
        roles = len(forms.roles)
        self.superroles = matrix(*flatten([reasoner.roles.above(r) for r in range(roles)]), (roles, roles))
        self._reflexive = sorted(reasoner.roles.reflexive)

        self.asserted = matrix(nf1[:, 0], nf1[:, 1], (n, n))
        self.conjuncts = matrix(np.repeat(nf2[:, 2], 2), nf2[:, :2].ravel(), (n, n))
        """N x N: [C, A] for A ⊓ B ⊑ C."""
        self.restrictions = matrix(nf3[:, 0], self.restriction_ids(nf3[:, 1], nf3[:, 2]), (n, k))
        """N x K: [A, ∃r.B] for A ⊑ ∃r.B."""
        self.sufficient = matrix(nf4[:, 2], self.restriction_ids(nf4[:, 0], nf4[:, 1]), (n, k))
        """N x K: [B, ∃r.A] for ∃r.A ⊑ B."""
        self.fillers = matrix(np.arange(len(self._stated)), self.stated_fillers, (k, n))

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"forms": None}

    def restriction_ids(self, roles: Ints, fillers: Ints) -> Ints:
        """The column of each ∃r.B, or -1 if no axiom states it."""
        return find(self._stated, roles * self.size + fillers)

    @cached_property
    def parents(self) -> Matrix:
        """Asserted parents, and the direct ones that the reasoner finds; named classes only."""
        named = self.forms.named
        rows, columns = cells(self.ancestors)
        strict = named[columns] & (at(self.ancestors, columns, rows) == 0)
        above = matrix(rows[strict], columns[strict], self.ancestors.shape)
        rows, columns = cells(canonical(canonical(above - binary(above @ above)).maximum(0) + self.asserted))
        return matrix(rows[named[columns]], columns[named[columns]], above.shape)

    @cached_property
    def children(self) -> Matrix:
        return canonical(self.parents.T)

    @cached_property
    def descendants(self) -> Ints:
        return np.bincount(self.ancestors.indices, minlength=self.size)

    @cached_property
    def users(self) -> Matrix:
        """K x N: the concepts that state each restriction."""
        return canonical(self.restrictions.T)

    @cached_property
    def members(self) -> Matrix:
        """N x N: a concept's children, and those that state a restriction that suffices for it."""
        return binary(self.children + self.sufficient @ self.users)

    @cached_property
    def defined_by(self) -> Matrix:
        """K x N: the concepts that each restriction suffices for."""
        return canonical(self.sufficient.T)

    @cached_property
    def filled_by(self) -> Matrix:
        """N x K: the stated restrictions that have each concept as their filler."""
        return canonical(self.fillers.T)

    @cached_property
    def children_shares(self) -> Matrix:
        return averaging(self.children)

    @cached_property
    def users_shares(self) -> Matrix:
        return averaging(self.users)

    @cached_property
    def related(self) -> Matrix:
        """N x N: [A, B] for A ⊑ ∃r.B, whatever the role."""
        return binary(self.restrictions @ self.fillers)

    @cached_property
    def implied(self) -> Matrix:
        """K x K: the stated restrictions that each restriction is under."""
        restrictions, fillers = cells(self.reach)
        owners, stated = row_entries(self.filled_by, fillers)
        restrictions = restrictions[owners]
        keep = at(self.superroles, self.roles[restrictions], self.roles[stated]) > 0
        return matrix(restrictions[keep], stated[keep], (len(self.roles), len(self.roles)))

    @cached_property
    def satisfied(self) -> Matrix:
        """N x K: the stated restrictions that each concept is under."""
        return binary(self.links @ self.implied)

    @cached_property
    def definers(self) -> Matrix:
        """N x N: the conjuncts of a concept's sufficient conditions, three levels deep."""
        deeper = self.conjuncts @ self.conjuncts
        return binary(self.conjuncts + deeper + deeper @ self.conjuncts)

    @cached_property
    def children_under(self) -> Matrix:
        """N x N: [P, Y] is the share of P's children that are under Y."""
        return canonical(self.children_shares @ self.ancestors)

    @cached_property
    def children_parents(self) -> Matrix:
        return canonical(self.children_shares @ self.parents)

    @cached_property
    def children_restrictions(self) -> Matrix:
        return canonical(self.children_shares @ self.restrictions)

    @cached_property
    def children_roles(self) -> Matrix:
        """N x roles: how often a class's children state each role, on average."""
        shape = len(self.roles), len(self.forms.roles)
        return canonical(self.children_restrictions @ matrix(np.arange(len(self.roles)), self.roles, shape))

    @cached_property
    def users_parents(self) -> Matrix:
        """K x N: the share of a restriction's users that have each parent."""
        return canonical(self.users_shares @ self.parents)

    @cached_property
    def users_restrictions(self) -> Matrix:
        return canonical(self.users_shares @ self.restrictions)

    @cached_property
    def usual(self) -> Usual:
        tables = (
            self.children_parents,
            self.children_restrictions,
            self.users_parents,
            self.users_restrictions,
        )
        return Usual(*(strongest(table, _MOST_USUAL) for table in tables))

    def entailed(self, known: Known, subjects: Ints, roles: Ints, targets: Ints) -> Mask:
        """Whether each X ⊑ Y or X ⊑ ∃r.Y follows. `subjects` are rows of the matrices of `known`."""
        plain = np.flatnonzero((roles == IS_A) | np.isin(roles, self._reflexive))
        found, relations = np.zeros(len(roles), bool), np.flatnonzero(roles != IS_A)
        found[plain] = at(known.ancestors, subjects[plain], targets[plain]) > 0
        if len(relations):
            columns = self.restriction_ids(roles[relations], targets[relations])
            stated, relations = relations[columns >= 0], relations[columns < 0]
            found[stated] |= at(known.satisfied, subjects[stated], columns[columns >= 0]) > 0
        for start in range(0, len(relations), 100_000):
            part = relations[start : start + 100_000]
            owners, restrictions = row_entries(known.links, subjects[part])
            pairs = part[owners]
            keep = at(self.superroles, self.roles[restrictions], roles[pairs]) > 0
            pairs, restrictions = pairs[keep], restrictions[keep]
            found[pairs[at(self.reach, restrictions, targets[pairs]) > 0]] = True
        return found

    def holds(self, subjects: Ints, roles: Ints, targets: Ints) -> Mask:
        """`entailed`, for subjects that are concepts."""
        return self.entailed(self, subjects, roles, targets)
