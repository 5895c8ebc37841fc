"""Makes gaps in a copy of the ontology, of the kinds that real ontologies have."""

from dataclasses import dataclass

import numpy as np

from owlembed.logic.normal import CLASS_FORMS, FORMS, Ints
from owlembed.logic.terms import BOTTOM_ROLE, TOP_ROLE, Compound
from owlembed.ontology.ontology import Ontology
from owlembed.ranking.sparse import Mask, at, row, row_entries
from owlembed.ranking.structure import Structure

_REMOVED, _LIFTED = 0.1, 0.5


@dataclass
class Damage:
    ontology: Ontology
    """The damaged copy. It has the same concepts and roles, in the same order."""
    removed: dict[str, Ints]

    @property
    def count(self) -> int:
        return sum(map(len, self.removed.values()))


def _removable(ontology: Ontology, form: str) -> Mask:
    """Which rows of a normal form the ontology states just so, about live terms.

    An axiom with owl:topObjectProperty or its opposite stays: the copy would lose that role with it.
    """
    forms, rows = ontology.forms, ontology.forms.rows[form]
    stated = np.array([forms.axiom(form, ids) in ontology.axioms for ids in rows.tolist()], dtype=bool)
    concepts = rows[:, [kind == "c" for kind in FORMS[form]]]
    roles = rows[:, [kind == "r" for kind in FORMS[form]]]
    built_in = [forms.role_ids[role] for role in (TOP_ROLE, BOTTOM_ROLE) if role in forms.role_ids]
    live = ontology.eligible | forms.nominal
    return stated & live[concepts].all(axis=1) & ~np.isin(roles, built_in).any(axis=1)


def _to_grandparents(structure: Structure, lost: Ints) -> set[Compound]:
    """For each lost (child, parent), the child under that parent's parents, unless another parent is."""
    _, lost_parents = lost.T
    owners, grandparents = row_entries(structure.parents, lost_parents)
    axioms = set()
    for (child, parent), grandparent in zip(lost[owners].tolist(), grandparents.tolist(), strict=True):
        others = np.setdiff1d(row(structure.parents, child), [parent])
        if not at(structure.ancestors, others, np.full(len(others), grandparent)).any():
            axioms.add(structure.forms.axiom("nf1", (child, grandparent)))
    return axioms


def damage(ontology: Ontology, structure: Structure, rng: np.random.Generator) -> Damage:
    """Remove a share of the simple axioms. Half the classes that lose a parent get its parents."""
    forms = ontology.forms
    removed = {}
    for form in CLASS_FORMS:
        rows = forms.rows[form][_removable(ontology, form)]
        removed[form] = rows[rng.random(len(rows)) < _REMOVED]

    lost = removed["nf1"]
    lifted = lost[rng.random(len(lost)) < _LIFTED]
    axioms = ontology.axioms - {forms.axiom(form, ids) for form in removed for ids in removed[form].tolist()}
    axioms |= _to_grandparents(structure, lifted)
    return Damage(ontology.with_axioms(axioms), removed)
