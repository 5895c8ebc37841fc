"""Whether a filler is of the sort that its relation leads to elsewhere in the ontology."""

import numpy as np

from owlembed.logic.normal import TOP, Ints
from owlembed.ranking.sparse import Mask
from owlembed.ranking.structure import IS_A, Structure
from owlembed.ranking.triples import Triples

_FEWEST_FILLERS, _NEARLY_ALL = 3, 0.9


def usual_sorts(structure: Structure, role: int) -> Ints:
    """The classes that nearly all of a role's fillers are under."""
    fillers = structure.stated_fillers[(structure.stated_roles == role) & (structure.stated_fillers != TOP)]
    if len(fillers) < _FEWEST_FILLERS:
        return np.zeros(0, np.int64)
    sorts = np.flatnonzero(structure.ancestors[fillers].sum(axis=0) >= _NEARLY_ALL * len(fillers))
    return sorts[sorts != TOP]


def has_odd_filler(structure: Structure, triples: Triples) -> Mask:
    """The relations whose role has `usual_sorts`, and whose filler is of none of them."""
    odd = np.zeros(len(triples.roles), bool)
    for role in np.unique(triples.roles[triples.roles != IS_A]):
        if len(sorts := usual_sorts(structure, role)):
            chosen = triples.roles == role
            odd[chosen] = structure.ancestors[triples.targets[chosen]][:, sorts].sum(axis=1) == 0
    return odd
