"""Makes gaps in a copy of the ontology, of the kinds that real ontologies have."""

from dataclasses import dataclass

import numpy as np

from owlembed.logic.normal import CLASS_FORMS, Ints
from owlembed.ontology.ontology import Ontology
from owlembed.ranking.sparse import at, row, row_entries, sizes
from owlembed.ranking.structure import Structure

SHARE = 0.1
_LIFTED, _FORGOTTEN = 0.5, 0.04


@dataclass
class Damage:
    ontology: Ontology
    """The damaged copy. It has the same concepts and roles, in the same order."""
    removed: dict[str, Ints]
    forgotten: Ints
    """Leaves that lost all their axioms. They stand in for terms that do not exist yet."""

    @property
    def count(self) -> int:
        return sum(map(len, self.removed.values()))


def damage(ontology: Ontology, structure: Structure, rng: np.random.Generator) -> Damage:
    """Remove a share of the simple axioms. Half the classes that lose a parent get its parents."""
    forms = ontology.forms
    usable = ontology.eligible | forms.nominal
    simple, is_simple = {}, {}
    for form in CLASS_FORMS:
        rows = forms.rows[form]
        stated = [forms.axiom(form, r) in ontology.axioms for r in rows.tolist()]
        columns = {"nf3": [0, 2], "nf4": [1, 2]}.get(form, slice(None))
        is_simple[form] = np.array(stated, dtype=bool) & usable[rows[:, columns]].all(axis=1)
        simple[form] = rows[is_simple[form]]

    leaves = ontology.eligible & (structure.descendants == 1) & (sizes(structure.conjuncts) == 0)
    leaves[structure.stated_fillers] = False
    for form in ("nf1", "nf3"):
        leaves[forms.rows[form][~is_simple[form], 0]] = False
    forgotten = leaves & (rng.random(len(leaves)) < _FORGOTTEN)
    removed = {}
    for form, rows in simple.items():
        gone = rng.random(len(rows)) < SHARE
        removed[form] = rows[gone | forgotten[rows[:, 0]] if form in ("nf1", "nf3") else gone]

    axioms = ontology.axioms - {forms.axiom(form, r) for form, rows in removed.items() for r in rows.tolist()}
    lifted = removed["nf1"][(rng.random(len(removed["nf1"])) < _LIFTED) & ~forgotten[removed["nf1"][:, 0]]]
    owners, grandparents = row_entries(structure.parents, lifted[:, 1])
    for (child, parent), grandparent in zip(lifted[owners].tolist(), grandparents.tolist(), strict=True):
        others = np.setdiff1d(row(structure.parents, child), [parent])
        if not at(structure.ancestors, others, np.full(len(others), grandparent)).any():
            axioms.add(forms.axiom("nf1", (child, grandparent)))
    return Damage(ontology.with_axioms(axioms), removed, np.flatnonzero(forgotten))
