"""A classified ontology as sparse matrices over concepts (N) and restrictions ∃r.B (K)."""

from functools import cached_property
from typing import NamedTuple, Protocol
from weakref import WeakKeyDictionary

import numpy as np

from owlembed.logic.normal import BOTTOM, TOP, Ints
from owlembed.logic.reasoner import Reasoner
from owlembed.ontology.ontology import Ontology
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

_MOST_USUAL, _SOME_CHILDREN, _CHUNK = 64, 24, 100_000
IS_A = -1
"""Stands in the place of a role for plain subsumption."""
_STRUCTURES = WeakKeyDictionary[Ontology, "Structure"]()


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
        self.forms = reasoner.forms
        self.size = len(self.forms.concepts)
        self._number_stated_restrictions()
        self._read_classification(reasoner)
        self._read_normal_forms()

    @classmethod
    def of(cls, ontology: Ontology) -> "Structure":
        """The ranker and the placer share it, for as long as the ontology lives."""
        if ontology not in _STRUCTURES:
            _STRUCTURES[ontology] = cls(ontology.reasoner)
        return _STRUCTURES[ontology]

    def _number_stated_restrictions(self) -> None:
        """They come first among the K restrictions, ordered by role and filler."""
        _, right_roles, right_fillers = self.forms.rows["nf3"].T
        left_roles, left_fillers, _ = self.forms.rows["nf4"].T
        keys = [right_roles * self.size + right_fillers, left_roles * self.size + left_fillers]
        self._stated_keys = np.unique(np.concatenate(keys))
        self.stated_roles, self.stated_fillers = np.divmod(self._stated_keys, self.size)

    def _read_classification(self, reasoner: Reasoner) -> None:
        """In the reasoner's graph a concept's node is its id, and a restriction's is a negative number."""
        n, graph, above = self.size, reasoner.graph, reasoner.above
        nodes = [
            graph.restriction(role, filler)
            for role, filler in zip(self.stated_roles.tolist(), self.stated_fillers.tolist(), strict=True)
        ]
        graph.require(nodes)
        # An unsatisfiable concept is under everything, which tells nothing: it keeps only itself.
        concepts, subsumers = flatten([above[c] if BOTTOM not in above[c] else (c,) for c in range(n)])
        # After the stated restrictions come those that only chains give rise to.
        nodes += sorted((set(np.unique(subsumers).tolist()) & graph.restrictions.keys()) - set(nodes))
        k = len(nodes)
        self.roles = np.array([graph.restrictions[node][0] for node in nodes], dtype=np.int64)
        """The role of each of the K restrictions."""

        is_concept = (subsumers > BOTTOM) & (subsumers < n)
        self.ancestors = matrix(concepts[is_concept], subsumers[is_concept], (n, n))
        """N x N: entailed subsumers, each concept among its own."""
        column_of_negated_node = np.full(2 - min(subsumers.min(), min(nodes, default=0)), -1)
        column_of_negated_node[-np.array(nodes, dtype=np.int64)] = np.arange(k)
        columns = column_of_negated_node[-np.minimum(subsumers, 0)]
        self.links = matrix(concepts[columns >= 0], columns[columns >= 0], (n, k))
        """N x K: restrictions that a concept states, inherits or gets through a chain."""

        restrictions, reached = flatten([above[graph.restrictions[node][1]] for node in nodes])
        is_concept = (reached >= TOP) & (reached < n)
        self.reach = matrix(restrictions[is_concept], reached[is_concept], (k, n))
        """K x N: the subsumers of each restriction's filler."""
        roles = len(self.forms.roles)
        self.superroles = matrix(*flatten([reasoner.roles.above(r) for r in range(roles)]), (roles, roles))
        self._reflexive = sorted(reasoner.roles.reflexive)

    def _read_normal_forms(self) -> None:
        rows, n, k = self.forms.rows, self.size, len(self.roles)
        subs, sups = rows["nf1"].T
        self.asserted = matrix(subs, sups, (n, n))
        """N x N: [A, B] for A ⊑ B."""
        firsts, seconds, sups = rows["nf2"].T
        self.conjuncts = matrix(np.tile(sups, 2), np.concatenate([firsts, seconds]), (n, n))
        """N x N: [C, A] for A ⊓ B ⊑ C."""
        subs, roles, fillers = rows["nf3"].T
        self.restrictions = matrix(subs, self.restriction_ids(roles, fillers), (n, k))
        """N x K: [A, ∃r.B] for A ⊑ ∃r.B."""
        roles, fillers, sups = rows["nf4"].T
        self.sufficient = matrix(sups, self.restriction_ids(roles, fillers), (n, k))
        """N x K: [B, ∃r.A] for ∃r.A ⊑ B."""
        self.fillers = matrix(np.arange(len(self.stated_fillers)), self.stated_fillers, (k, n))
        """K x N: [∃r.B, B] for the stated restrictions."""

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"forms": None}

    def restriction_ids(self, roles: Ints, fillers: Ints) -> Ints:
        """The column of each ∃r.B, or -1 if no axiom states it."""
        return find(self._stated_keys, roles * self.size + fillers)

    @cached_property
    def parents(self) -> Matrix:
        """Asserted parents, and the direct ones that the reasoner finds; named classes only."""
        named = self.forms.named
        rows, columns = cells(self.ancestors)
        strict = named[columns] & (at(self.ancestors, columns, rows) == 0)
        above = matrix(rows[strict], columns[strict], self.ancestors.shape)
        direct = canonical(above - binary(above @ above)).maximum(0)
        rows, columns = cells(canonical(direct + self.asserted))
        return matrix(rows[named[columns]], columns[named[columns]], above.shape)

    @cached_property
    def children(self) -> Matrix:
        return canonical(self.parents.T)

    @cached_property
    def some_children(self) -> Matrix:
        """`children`, but of a large family only the first."""
        return strongest(self.children, _SOME_CHILDREN)

    @cached_property
    def descendants(self) -> Ints:
        """How many concepts are under each, itself included."""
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
        """`children` with rows that sum to 1."""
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
        """N x N: [P, Y] is the share of P's children that have the parent Y."""
        return canonical(self.children_shares @ self.parents)

    @cached_property
    def children_restrictions(self) -> Matrix:
        """N x K: the share of a class's children that state each restriction."""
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
        """K x K: the share of a restriction's users that state each other one."""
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
        follows = np.zeros(len(roles), bool)
        # With a reflexive role, X ⊑ Y gives X ⊑ ∃r.Y too.
        plain = np.flatnonzero((roles == IS_A) | np.isin(roles, self._reflexive))
        follows[plain] = at(known.ancestors, subjects[plain], targets[plain]) > 0

        relations = np.flatnonzero(roles != IS_A)
        columns = self.restriction_ids(roles[relations], targets[relations])
        stated, unstated = relations[columns >= 0], relations[columns < 0]
        if len(stated):
            follows[stated] |= at(known.satisfied, subjects[stated], columns[columns >= 0]) > 0
        # X ⊑ ∃s.B, s ⊑ r, B ⊑ Y  =>  X ⊑ ∃r.Y
        for start in range(0, len(unstated), _CHUNK):
            part = unstated[start : start + _CHUNK]
            owners, links = row_entries(known.links, subjects[part])
            places = part[owners]
            role_fits = at(self.superroles, self.roles[links], roles[places]) > 0
            places, links = places[role_fits], links[role_fits]
            follows[places[at(self.reach, links, targets[places]) > 0]] = True
        return follows

    def states(self, subjects: Ints, roles: Ints, targets: Ints, *, parents: Matrix) -> Mask:
        """Whether each X ⊑ ∃r.Y is one of the normal forms, and each X ⊑ Y is in `parents`."""
        stated = (roles == IS_A) & (at(parents, subjects, targets) > 0)
        columns = self.restriction_ids(roles, targets)
        known = columns >= 0
        stated[known] = at(self.restrictions, subjects[known], columns[known]) > 0
        return stated

    def holds(self, subjects: Ints, roles: Ints, targets: Ints) -> Mask:
        """`entailed`, for subjects that are concepts."""
        return self.entailed(self, subjects, roles, targets)
