"""Where candidates come from: the embedding's best, naming patterns, and the neighbourhood."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from owlembed.embedding.embedding import Embedding
from owlembed.logic.normal import Ints
from owlembed.ranking.context import Context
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


class Pairs(NamedTuple):
    """Candidates `subject ⊑ target` or, with a role, `subject ⊑ ∃role.target`."""

    subjects: Ints
    roles: Ints
    targets: Ints

    def take(self, index: Ints | Mask | slice) -> "Pairs":
        return Pairs(*(column[index] for column in self))

    def keys(self, context: Context) -> Ints:
        """One number for each pair, in the order of subject, role and target."""
        size, roles = context.structure.size, len(context.forms.roles) + 1
        return (self.subjects * roles + self.roles + 1) * size + self.targets


def matched_places(subjects: Subjects, pairs: Pairs) -> Ints:
    """For each of the subjects' pattern matches, its place among `pairs`, or -1."""
    keys = pairs.keys(subjects.context)
    order = np.argsort(keys, kind="stable")
    places = find(keys[order], Pairs(*subjects.matches[:3]).keys(subjects.context))
    return np.append(order, -1)[places]


def merged(context: Context, parts: Iterable[Pairs]) -> Pairs:
    pairs = Pairs(*map(np.concatenate, zip(*parts, strict=True)))
    return pairs.take(np.unique(pairs.keys(context), return_index=True)[1])


def about(context: Context, embedding: Embedding, pairs: Pairs, ids: Ints) -> tuple[Subjects, Pairs, Ints]:
    """For a stretch of the pairs' subjects, in order: those subjects, their pairs, and the pairs' places."""
    places = np.flatnonzero((pairs.subjects >= ids[0]) & (pairs.subjects <= ids[-1]))
    local = pairs.take(places)._replace(subjects=np.searchsorted(ids, pairs.subjects[places]))
    return concepts(context, embedding, ids), local, places


def _found(top: Best) -> tuple[Ints, Ints]:
    rows, places = np.nonzero(np.isfinite(top.scores))
    return rows, top.columns[rows, places]


def _matched(subjects: Subjects, relations: bool) -> Pairs:
    found = subjects.matches
    return Pairs(found.subjects, found.roles, found.targets).take((found.roles != IS_A) == relations)


def superclasses(subjects: Subjects, entailed: bool = False) -> Pairs:
    """With `entailed`, also what already follows: a held-out axiom can be one of those."""
    context, s, known = subjects.context, subjects.context.structure, subjects.ancestors
    parents, told = averaging(subjects.parents), averaging(subjects.told)
    children = averaging(subjects.children)
    sources = [
        (parents @ s.usual.children_parents, 4),
        (told @ s.usual.users_parents, 3),
        (children @ s.parents, 3),
        (subjects.contained, 5),
        (subjects.similar, 4),
        (subjects.votes @ s.parents, 5),
        (context.lexicon.mentions[subjects.ids], 3),
    ]
    if entailed:
        sources += [(s.definers[subjects.ids], 6), (children @ s.definers, 8)]
    if subjects.form == "nf2":
        sources += [(subjects.children, 8), (told @ s.users_shares + parents @ s.children_shares, 16)]
    found = [_found(subjects.best_classes), *(cells(strongest(m, k, known)) for m, k in sources)]
    if entailed:
        found.append(cells(known))
    parts = [Pairs(rows, np.full(len(rows), IS_A), targets) for rows, targets in found]
    pairs = merged(context, [*parts, _matched(subjects, relations=False)])
    keep = context.eligible[pairs.targets] & (pairs.targets != subjects.ids[pairs.subjects])
    return pairs.take(keep if entailed else keep & ~is_entailed(subjects, pairs))


def relations(subjects: Subjects) -> Pairs:
    context, s, known = subjects.context, subjects.context.structure, subjects.satisfied
    named = subjects.contained + context.lexicon.mentions[subjects.ids] / 2
    sources = [
        (averaging(subjects.parents) @ s.usual.children_told, 3),
        (averaging(subjects.told) @ s.usual.users_told, 2),
        (averaging(subjects.children) @ s.told, 2),
        (named @ s.filled_by, 4),
        (subjects.votes @ s.told, 3),
    ]
    found = [
        _found(subjects.best_restrictions),
        *(cells(strongest(m, k, known)) for m, k in sources),
    ]
    parts = [Pairs(rows, s.stated_roles[stated], s.stated_fillers[stated]) for rows, stated in found]
    if len(context.role_counts):
        rows, targets = cells(strongest(named, 2, subjects.ancestors))
        parts.append(Pairs(rows, np.full(len(rows), context.role_counts.argmax()), targets))
    pairs = merged(context, [*parts, _matched(subjects, relations=True)])
    keep = (context.eligible | context.forms.nominal)[pairs.targets] & (
        pairs.targets != subjects.ids[pairs.subjects]
    )
    pairs = pairs.take(keep)
    return pairs.take(~is_entailed(subjects, pairs))


def is_entailed(subjects: Subjects, pairs: Pairs) -> Mask:
    return subjects.context.structure.entailed(subjects, *pairs)


def subjects_for(
    context: Context, embedding: Embedding, roles: Ints, targets: Ints, count: int = 30, boxes: bool = True
) -> tuple[Ints, Ints]:
    """(i, concept): the likely subjects of each `? ⊑ targets[i]` or `? ⊑ ∃roles[i].targets[i]`.

    Without `boxes`, the embedding's best are left to the caller.
    """
    s, index = context.structure, np.arange(len(roles))
    plain, stated = roles == IS_A, s.restriction(roles, targets)
    target = matrix(index, targets, (len(roles), s.size))
    restriction = matrix(index[stated >= 0], stated[stated >= 0], (len(roles), len(s.roles)))
    members = binary(matrix(index[plain], targets[plain], target.shape) @ s.children + restriction @ s.users)
    share = averaging(members)
    sources = [
        (share @ s.parents, 6),
        (share @ s.children_shares, 8),
        (strongest(share @ s.parents, 8) @ s.children_shares, 12),
        (strongest(share @ s.told, 8) @ s.users_shares, 8),
        (into(restriction @ s.defined_by, s.definers), 30),
        (into(target, context.contained), 12),
        (into(target, context.lexicon.mentions), 6),
        (target @ s.related, 4),
        (into(target, s.related), 4),
    ]
    found = [cells(strongest(m, k * count // 30, members)) for m, k in sources]
    if boxes:
        rights = embedding.right_sides(roles, targets)
        found.append(_found(context.search(embedding).subjects.best(rights, members, count)))
    keys, proposed = context.patterns.by_target
    owners, places = join(keys, roles * s.size + targets)
    found.append((owners, proposed[places]))
    rows, columns = map(np.concatenate, zip(*found, strict=True))
    keep = context.eligible[columns]
    return cells(without(matrix(rows[keep], columns[keep], target.shape), members))
