"""The part of an ontology that `--under` and `--relation` keep."""

from collections.abc import Collection
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from owlembed.logic.inclusions import inclusions
from owlembed.logic.terms import BOTTOM_ROLE, SUBCLASS, TOP_ROLE, Compound, Term, names_in
from owlembed.ontology.ontology import Ontology
from owlembed.owl.render import HOLE


class Scope:
    def __init__(
        self, ontology: Ontology, under: Collection[str] = (), relations: Collection[str] = ()
    ) -> None:
        """`under` are the IRIs of classes, and `relations` those of properties. With none, all is kept."""
        self.ontology, self.under, self.relations = ontology, under, frozenset(relations)

    @cached_property
    def subjects(self) -> NDArray[np.bool_]:
        """For each concept, whether it is in one of the branches. A branch includes its own top."""
        size = len(self.ontology.forms.concepts)
        if not self.under:
            return np.ones(size, bool)
        inside = np.zeros(size, bool)
        for top in self.under:
            inside[list(self.ontology.reasoner.subclasses(top))] = True
        return inside

    def has_roles(self, roles: NDArray[np.int64]) -> NDArray[np.bool_]:
        """For each role id, whether its axioms are kept.

        A plain subsumption has none of the relations, and the universal role says nothing worth suggesting.
        """
        role_ids = self.ontology.forms.role_ids
        if self.relations:
            return np.isin(roles, [role_ids[iri] for iri in self.relations if iri in role_ids])
        return ~np.isin(roles, [role_ids[iri] for iri in (TOP_ROLE, BOTTOM_ROLE) if iri in role_ids])

    def _has_subject(self, subject: Term) -> bool:
        if not self.under or HOLE in names_in(subject):
            return True
        return any(self.ontology.reasoner.follows((SUBCLASS, subject, top)) for top in self.under)

    def _has_relation(self, axiom: Compound) -> bool:
        return not self.relations or not self.relations.isdisjoint(names_in(axiom))

    def may_answer(self, sub: Term, sup: Term) -> bool:
        """Whether some way to fill the holes of sub ⊑ sup is in scope."""
        role_is_open = isinstance(sup, tuple) and sup[1] == HOLE
        return self._has_subject(sub) and (role_is_open or self._has_relation((SUBCLASS, sub, sup)))

    def __contains__(self, axiom: Compound) -> bool:
        subject, _ = (inclusions(axiom) or [])[0]
        return self._has_relation(axiom) and self._has_subject(subject)
