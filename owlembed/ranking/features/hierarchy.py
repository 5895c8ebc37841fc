"""The hierarchy around the subject and the target."""

import numpy as np

from owlembed.ranking.features import Features
from owlembed.ranking.sparse import at, canonical, dot, mean_dot, sizes, through
from owlembed.ranking.subjects import Subjects
from owlembed.ranking.triples import Triples


def features(subjects: Subjects, triples: Triples) -> Features:
    tables, structure, ids = subjects.tables, subjects.tables.structure, subjects.ids
    rows, targets = triples.subjects, triples.targets
    for name, of_subjects, of_concepts in (
        ("parents", subjects.parents, structure.parents),
        ("ancestors", subjects.ancestors, structure.ancestors),
        ("children", subjects.children, structure.children),
        ("restrictions", subjects.restrictions, structure.restrictions),
        ("conjuncts", structure.conjuncts[ids], structure.conjuncts),
        ("referrers", tables.referrers[ids], tables.referrers),
        ("sufficient restrictions", structure.sufficient[ids], structure.sufficient),
    ):
        yield f"subject's {name}", np.log1p(sizes(of_subjects))[rows]
        yield f"target's {name}", np.log1p(sizes(of_concepts, targets))
    parents, children = subjects.parent_shares, subjects.child_shares
    yield "target's descendants", np.log1p(structure.descendants[targets])
    yield "siblings", np.log1p(parents @ sizes(structure.children))[rows]

    yield "is parent", at(subjects.parents, rows, targets)
    yield "is ancestor", at(subjects.ancestors, rows, targets)
    yield "is child", at(subjects.children, rows, targets)
    yield "is descendant", at(structure.ancestors, targets, ids[rows])

    shared = dot(structure.ancestors, targets, subjects.ancestors, rows)
    yield "ancestors gained", np.log1p(sizes(structure.ancestors, targets) - shared)
    yield "ancestors shared", shared / np.maximum(sizes(subjects.ancestors, rows), 1)
    yield "target's parents held", mean_dot(structure.parents, targets, subjects.ancestors, rows)
    yield "parents shared", dot(parents, rows, structure.parents, targets)
    yield "parents over target", dot(parents, rows, structure.ancestors, targets)
    yield "siblings under target", through(parents, rows, structure.children_under, targets)
    yield "siblings with target as parent", through(parents, rows, structure.children_parents, targets)
    yield "children under target", at(canonical(children @ structure.ancestors), rows, targets)
    yield "children with target as parent", at(canonical(children @ structure.parents), rows, targets)
