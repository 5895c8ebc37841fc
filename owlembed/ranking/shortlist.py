"""Where candidates come from: the embedding's best, naming patterns, and the neighbourhood."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from owlembed.embedding.embedding import Embedding
from owlembed.logic.normal import Ints
from owlembed.ranking.search import Best
from owlembed.ranking.sparse import (
    Mask,
    averaging,
    binary,
    cells,
    find,
    into,
    join,
    matrix,
    strongest,
    without,
)
from owlembed.ranking.structure import IS_A
from owlembed.ranking.subjects import Subjects, concepts
from owlembed.ranking.tables import OntologyTables


class Triples(NamedTuple):
    """Candidates `subject ⊑ target` or, with a role, `subject ⊑ ∃role.target`."""

    subjects: Ints
    roles: Ints
    targets: Ints

    def take(self, index: Ints | Mask | slice) -> "Triples":
        return Triples(*(column[index] for column in self))

    def keys(self, tables: OntologyTables) -> Ints:
        """One number for each pair, in the order of subject, role and target."""
        size, roles = tables.structure.size, len(tables.forms.roles) + 1
        return (self.subjects * roles + self.roles + 1) * size + self.targets


def matched_places(subjects: Subjects, pairs: Triples) -> Ints:
    """For each of the subjects' pattern matches, its place among `pairs`, or -1."""
    keys = pairs.keys(subjects.tables)
    order = np.argsort(keys, kind="stable")
    places = find(keys[order], Triples(*subjects.matches[:3]).keys(subjects.tables))
    return np.append(order, -1)[places]


def merged(tables: OntologyTables, parts: Iterable[Triples]) -> Triples:
    pairs = Triples(*map(np.concatenate, zip(*parts, strict=True)))
    return pairs.take(np.unique(pairs.keys(tables), return_index=True)[1])


def about(
    tables: OntologyTables, embedding: Embedding, pairs: Triples, ids: Ints
) -> tuple[Subjects, Triples, Ints]:
    """For a stretch of the pairs' subjects, in order: those subjects, their pairs, and the pairs' places."""
    places = np.flatnonzero((pairs.subjects >= ids[0]) & (pairs.subjects <= ids[-1]))
    local = pairs.take(places)._replace(subjects=np.searchsorted(ids, pairs.subjects[places]))
    return concepts(tables, embedding, ids), local, places


def _found(top: Best) -> tuple[Ints, Ints]:
    rows, places = np.nonzero(np.isfinite(top.scores))
    return rows, top.columns[rows, places]


def _matched(subjects: Subjects, relations: bool) -> Triples:
    found = subjects.matches
    return Triples(found.subjects, found.roles, found.targets).take((found.roles != IS_A) == relations)


def superclasses(subjects: Subjects, entailed: bool = False) -> Triples:
    """With `entailed`, also what already follows: a held-out axiom can be one of those."""
    tables, s, known = subjects.tables, subjects.tables.structure, subjects.ancestors
    parents, told = averaging(subjects.parents), averaging(subjects.restrictions)
    children = averaging(subjects.children)
    sources = [
        (parents @ s.usual.children_parents, 4),
        (told @ s.usual.users_parents, 3),
        (children @ s.parents, 3),
        (subjects.contained, 5),
        (subjects.similar, 4),
        (subjects.votes @ s.parents, 5),
        (tables.lexicon.mentions[subjects.ids], 3),
    ]
    if entailed:
        sources += [(s.definers[subjects.ids], 6), (children @ s.definers, 8)]
    if subjects.form == "nf2":
        sources += [(subjects.children, 8), (told @ s.users_shares + parents @ s.children_shares, 16)]
    found = [_found(subjects.best_classes), *(cells(strongest(m, k, known)) for m, k in sources)]
    if entailed:
        found.append(cells(known))
    parts = [Triples(rows, np.full(len(rows), IS_A), targets) for rows, targets in found]
    pairs = merged(tables, [*parts, _matched(subjects, relations=False)])
    keep = tables.eligible[pairs.targets] & (pairs.targets != subjects.ids[pairs.subjects])
    return pairs.take(keep if entailed else keep & ~is_entailed(subjects, pairs))


def relations(subjects: Subjects) -> Triples:
    tables, s, known = subjects.tables, subjects.tables.structure, subjects.satisfied
    named = subjects.contained + tables.lexicon.mentions[subjects.ids] / 2
    sources = [
        (averaging(subjects.parents) @ s.usual.children_restrictions, 3),
        (averaging(subjects.restrictions) @ s.usual.users_restrictions, 2),
        (averaging(subjects.children) @ s.restrictions, 2),
        (named @ s.filled_by, 4),
        (subjects.votes @ s.restrictions, 3),
    ]
    found = [
        _found(subjects.best_restrictions),
        *(cells(strongest(m, k, known)) for m, k in sources),
    ]
    parts = [Triples(rows, s.stated_roles[stated], s.stated_fillers[stated]) for rows, stated in found]
    if len(tables.role_counts):
        rows, targets = cells(strongest(named, 2, subjects.ancestors))
        parts.append(Triples(rows, np.full(len(rows), tables.role_counts.argmax()), targets))
    pairs = merged(tables, [*parts, _matched(subjects, relations=True)])
    keep = (tables.eligible | tables.forms.nominal)[pairs.targets] & (
        pairs.targets != subjects.ids[pairs.subjects]
    )
    pairs = pairs.take(keep)
    return pairs.take(~is_entailed(subjects, pairs))


def is_entailed(subjects: Subjects, pairs: Triples) -> Mask:
    return subjects.tables.structure.entailed(subjects, *pairs)


def subjects_for(
    tables: OntologyTables,
    embedding: Embedding,
    roles: Ints,
    targets: Ints,
    count: int = 30,
    boxes: bool = True,
) -> tuple[Ints, Ints]:
    """(i, concept): the likely subjects of each `? ⊑ targets[i]` or `? ⊑ ∃roles[i].targets[i]`.

    Without `boxes`, the embedding's best are left to the caller.
    """
    s, index = tables.structure, np.arange(len(roles))
    plain, stated = roles == IS_A, s.restriction_ids(roles, targets)
    target = matrix(index, targets, (len(roles), s.size))
    restriction = matrix(index[stated >= 0], stated[stated >= 0], (len(roles), len(s.roles)))
    members = binary(matrix(index[plain], targets[plain], target.shape) @ s.children + restriction @ s.users)
    share = averaging(members)
    sources = [
        (share @ s.parents, 6),
        (share @ s.children_shares, 8),
        (strongest(share @ s.parents, 8) @ s.children_shares, 12),
        (strongest(share @ s.restrictions, 8) @ s.users_shares, 8),
        (into(restriction @ s.defined_by, s.definers), 30),
        (into(target, tables.contained), 12),
        (into(target, tables.lexicon.mentions), 6),
        (target @ s.related, 4),
        (into(target, s.related), 4),
    ]
    found = [cells(strongest(m, k * count // 30, members)) for m, k in sources]
    if boxes:
        rights = embedding.right_sides(roles, targets)
        found.append(_found(tables.search(embedding).subjects.best(rights, members, count)))
    keys, proposed = tables.patterns.by_target
    owners, places = join(keys, roles * s.size + targets)
    found.append((owners, proposed[places]))
    rows, columns = map(np.concatenate, zip(*found, strict=True))
    keep = tables.eligible[columns]
    return cells(without(matrix(rows[keep], columns[keep], target.shape), members))
