"""The restrictions and logical definitions of the subject and the target."""

import numpy as np

from owlembed.ranking.features import Features
from owlembed.ranking.sparse import at, averaging, binary, canonical, dot, mean_dot, sizes, through, without
from owlembed.ranking.subjects import Subjects
from owlembed.ranking.triples import Triples


def features(subjects: Subjects, triples: Triples) -> Features:
    structure, rows, targets = subjects.tables.structure, triples.subjects, triples.targets
    ids, restrictions = subjects.ids[rows], subjects.restriction_shares
    yield "entailed", subjects.entails(triples)
    yield "target's restrictions held", mean_dot(structure.restrictions, targets, subjects.satisfied, rows)
    yield "restrictions held by target", dot(restrictions, rows, structure.satisfied, targets)
    yield "restrictions shared", dot(restrictions, rows, structure.restrictions, targets)
    yield (
        "like-restricted with target as parent",
        through(restrictions, rows, structure.users_parents, targets),
    )

    yield "target's conjuncts held", mean_dot(structure.conjuncts, targets, subjects.ancestors, rows)
    yield "is conjunct", at(structure.conjuncts, ids, targets)
    yield "is nested conjunct", at(structure.definers, ids, targets)
    yield "is conjunct of children", at(canonical(subjects.child_shares @ structure.definers), rows, targets)
    unmet = without(structure.definers[subjects.ids], subjects.ancestors)
    yield "conjuncts unmet", np.log1p(sizes(unmet))[rows]

    fillers = binary(subjects.restrictions @ structure.fillers)
    filler_shares = averaging(fillers)
    yield "related", at(fillers, rows, targets)
    yield "related through reasoning", at(binary(subjects.links @ structure.reach), rows, targets)
    yield "related back", at(structure.related, targets, ids)
    yield "fillers over target", dot(filler_shares, rows, structure.ancestors, targets)
    yield "target related to parent", dot(subjects.parent_shares, rows, structure.related, targets)
    yield "target related to filler", dot(filler_shares, rows, structure.related, targets)
