"""Describes each candidate X ⊑ Y or X ⊑ ∃r.Y by numbers that depend on that candidate alone.

Saved rankers name the features that they read, so a feature's meaning must never change.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from owlembed.embedding.devices import chunks
from owlembed.ranking.patterns import KINDS
from owlembed.ranking.shortlist import Triples, is_entailed, matched_places
from owlembed.ranking.sparse import (
    Floats,
    Matrix,
    at,
    averaging,
    binary,
    canonical,
    cells,
    dot,
    mean_dot,
    row_entries,
    sizes,
    through,
    total,
    without,
)
from owlembed.ranking.structure import IS_A
from owlembed.ranking.subjects import FORMS, Subjects

Features = Iterator[tuple[str, NDArray[Any]]]


def _squash(values: NDArray[Any]) -> NDArray[Any]:
    return np.sign(values) * np.log1p(np.abs(values))


def _embedding(subjects: Subjects, pairs: Triples) -> Features:
    embedding, tables, (x, roles, y) = subjects.embedding, subjects.tables, pairs
    size = tables.structure.size
    keys, which = np.unique((roles + 1) * size + y, return_inverse=True)
    distinct = keys // size - 1, keys % size
    rights = embedding.right_sides(*distinct)
    rows, columns = embedding.ids(x), embedding.ids(which)
    parts = [
        embedding.paired(subjects.left[rows[p]], rights[columns[p]])
        for p in chunks(len(x), 8192 * embedding.size, embedding.device)
    ]
    score = torch.cat(parts).cpu().numpy()
    yield "score", _squash(score)

    typical = subjects.search.typical(*distinct, rights, len(subjects))[which]
    yield "score among subjects", _squash(score - np.nan_to_num(typical, neginf=-99))

    plain = roles == IS_A
    gap, share, rank = np.zeros((3, len(x)), np.float32)
    for chosen in (plain, ~plain):
        if chosen.any():
            top = (subjects.best_classes if chosen is plain else subjects.best_restrictions).scores.clip(-1e4)
            # The best answer's two scores differ in rounding, by an amount that depends on the batch.
            behind = score[chosen] - top[x[chosen], 0]
            gap[chosen] = behind * (np.abs(behind) > 1e-2)
            share[chosen] = gap[chosen] - np.logaddexp.reduce(top - top[:, :1], axis=1)[x[chosen]]
            rank[chosen] = (top[x[chosen]] > score[chosen, None] + 1e-2).sum(axis=1)
    yield "gap to best", _squash(gap)
    yield "log share", _squash(share)
    yield "rank", np.log1p(rank)
    owners, parents = cells(subjects.parents)
    known = embedding.paired(
        subjects.left[embedding.ids(owners)], embedding.right_sides(np.full(len(parents), IS_A), parents)
    )
    counts = sizes(subjects.parents)
    mean = total(owners, known.cpu().numpy(), len(subjects)) / np.maximum(counts, 1)
    yield "gap to parents", _squash(score - mean[x]) * (counts[x] > 0)


def _words(subjects: Subjects, pairs: Triples) -> Features:
    tables, (x, _, y) = subjects.tables, pairs
    lexicon, s, ids = tables.lexicon, tables.structure, subjects.ids
    weights = lexicon.weighted(subjects.words)
    inherited = binary(subjects.all_words + subjects.ancestors @ tables.words)
    nearby = binary(subjects.contained + subjects.restrictions @ s.fillers)
    suggested = binary(inherited + binary(nearby @ s.ancestors) @ tables.words)
    yield "words of target in subject", dot(tables.weights, y, subjects.words, x)
    yield "word pairs of target in subject", mean_dot(lexicon.pairs, y, subjects.word_pairs, x)
    yield "words of target in synonyms", dot(tables.weights, y, subjects.all_words, x)
    yield "words of target in ancestors", dot(tables.weights, y, inherited, x)
    yield "words of target in ancestors of parts", dot(tables.weights, y, suggested, x)
    yield "words of target in referrers", dot(tables.weights, y, tables.referrer_words, ids[x])
    yield "words of subject in target", dot(weights, x, tables.words, y)
    yield "words of subject in children", dot(weights, x, tables.children_words, y)
    yield "words of subject in referrers", dot(weights, x, tables.referrer_words, y)
    yield "typical words in subject", dot(tables.typical_words, y, subjects.all_words, x)
    unexplained = lexicon.weighted(without(subjects.words, binary(subjects.parents @ tables.words)))
    yield "new words of subject in target", dot(unexplained, x, tables.words, y)
    mine, theirs = subjects.words[x], tables.words[y]
    only_mine, only_theirs = without(mine, theirs), without(theirs, mine)
    yield "words only in subject", np.log1p(sizes(only_mine))
    yield "words only in target", np.log1p(sizes(only_theirs))
    yield "numbers differ", (only_mine @ lexicon.numbered) * (only_theirs @ lexicon.numbered) > 0
    subsuming, other = tables.swaps.counts(only_mine, only_theirs)
    yield "swap subsumes", np.log1p(subsuming)
    yield "swap contrasts", np.log1p(other)
    yield "swap confidence", subsuming / (subsuming + other + 1)
    denied, denies = subjects.negations[x], lexicon.negations[y]
    conflicts = without(denied, denies) * theirs + without(denies, denied) * mine
    yield "one name negates the other", sizes(canonical(conflicts)) > 0
    yield "subject is nameless", subjects.ends[x, 1] < 0
    yield "target is nameless", lexicon.ends[y, 1] < 0
    for end, name in enumerate(("first", "last")):
        yield (
            f"same {name} word",
            (subjects.ends[x, end] == lexicon.ends[y, end]) & (lexicon.ends[y, end] >= 0),
        )
    similar = subjects.similar
    yield "similar name", at(similar, x, y)
    yield "most similar name", similar.max(axis=1).toarray()[x]
    yield "similar names with target as parent", at(canonical(subjects.votes @ s.parents), x, y)
    yield "similar names under target", at(canonical(subjects.votes @ s.ancestors), x, y)
    yield "similar names related to target", at(canonical(subjects.votes @ s.related), x, y)
    yield "name inside subject's", at(subjects.contained, x, y)
    yield "name inside target's", at(tables.contained, y, ids[x])
    yield "named in definition", at(lexicon.mentions, ids[x], y)
    yield "names subject in definition", at(lexicon.mentions, y, ids[x])


def _patterns(subjects: Subjects, pairs: Triples) -> Features:
    tables, matches = subjects.tables, subjects.matches
    places = matched_places(subjects, pairs)
    fits, true, direct = tables.patterns.records(matches.patterns).T
    fits = fits + (subjects.form == "new")  # a class's own match is already counted
    measures = {
        "label": 1 + matches.by_label,
        "confidence": true / (fits + 0.5),
        "directness": direct / (fits + 0.5),
        "support": np.log1p(true),
        "failures": np.log1p(fits - true),
    }
    for kind in KINDS:
        chosen = np.flatnonzero((places >= 0) & (matches.kinds == kind))
        # Where several patterns fit, the last one written stays: the most reliable.
        chosen = chosen[np.argsort(measures["confidence"][chosen] + matches.by_label[chosen], kind="stable")]
        for name, values in measures.items():
            column = np.zeros(len(pairs.roles), np.float32)
            column[places[chosen]] = values[chosen]
            yield f"pattern {kind} {name}", column


def _hierarchy(subjects: Subjects, pairs: Triples) -> Features:
    s, ids, (x, _, y) = subjects.tables.structure, subjects.ids, pairs
    parents, children = averaging(subjects.parents), averaging(subjects.children)
    for name, own, other in (
        ("parents", subjects.parents, s.parents),
        ("ancestors", subjects.ancestors, s.ancestors),
        ("children", subjects.children, s.children),
        ("restrictions", subjects.restrictions, s.restrictions),
        ("conjuncts", s.conjuncts[ids], s.conjuncts),
        ("referrers", subjects.tables.referrers[ids], subjects.tables.referrers),
        ("sufficient restrictions", s.sufficient[ids], s.sufficient),
    ):
        yield f"subject's {name}", np.log1p(sizes(own))[x]
        yield f"target's {name}", np.log1p(sizes(other, y))
    yield "target's descendants", np.log1p(s.descendants[y])
    yield "siblings", np.log1p(parents @ sizes(s.children))[x]
    yield "is parent", at(subjects.parents, x, y)
    yield "is ancestor", at(subjects.ancestors, x, y)
    yield "is child", at(subjects.children, x, y)
    yield "is descendant", at(s.ancestors, y, ids[x])
    shared = dot(s.ancestors, y, subjects.ancestors, x)
    yield "ancestors gained", np.log1p(sizes(s.ancestors, y) - shared)
    yield "ancestors shared", shared / np.maximum(sizes(subjects.ancestors)[x], 1)
    yield "target's parents held", mean_dot(s.parents, y, subjects.ancestors, x)
    yield "parents shared", dot(parents, x, s.parents, y)
    yield "parents over target", dot(parents, x, s.ancestors, y)
    yield "siblings under target", through(parents, x, s.children_under, y)
    yield "siblings with target as parent", through(parents, x, s.children_parents, y)
    yield "children under target", at(canonical(children @ s.ancestors), x, y)
    yield "children with target as parent", at(canonical(children @ s.parents), x, y)


def _logic(subjects: Subjects, pairs: Triples) -> Features:
    s, ids, (x, _, y) = subjects.tables.structure, subjects.ids, pairs
    told, children = averaging(subjects.restrictions), averaging(subjects.children)
    yield "entailed", is_entailed(subjects, pairs)
    yield "target's restrictions held", mean_dot(s.restrictions, y, subjects.satisfied, x)
    yield "restrictions held by target", dot(told, x, s.satisfied, y)
    yield "restrictions shared", dot(told, x, s.restrictions, y)
    yield "like-restricted with target as parent", through(told, x, s.users_parents, y)
    yield "target's conjuncts held", mean_dot(s.conjuncts, y, subjects.ancestors, x)
    yield "is conjunct", at(s.conjuncts, ids[x], y)
    yield "is nested conjunct", at(s.definers, ids[x], y)
    yield "is conjunct of children", at(canonical(children @ s.definers), x, y)
    unmet = without(s.definers[ids], subjects.ancestors)
    yield "conjuncts unmet", np.log1p(sizes(unmet))[x]
    fillers = binary(subjects.restrictions @ s.fillers)
    yield "related", at(fillers, x, y)
    yield "related through reasoning", at(binary(subjects.links @ s.reach), x, y)
    yield "related back", at(s.related, y, ids[x])
    yield "fillers over target", dot(averaging(fillers), x, s.ancestors, y)
    yield "target related to parent", dot(averaging(subjects.parents), x, s.related, y)
    yield "target related to filler", dot(averaging(fillers), x, s.related, y)


def _relation(subjects: Subjects, pairs: Triples) -> Features:
    """Zero for a plain subsumption."""
    s, chosen = subjects.tables.structure, np.flatnonzero(pairs.roles != IS_A)
    x, roles, y = pairs.take(chosen)
    stated = s.restriction_ids(roles, y)
    known, parents = np.flatnonzero(stated >= 0), averaging(subjects.parents)

    def spread(values: NDArray[Any], places: NDArray[Any] = chosen) -> Floats:
        column = np.zeros(len(pairs.roles), np.float32)
        column[places] = values
        return column

    yield "relation", spread(np.ones(len(x)))
    yield "role's uses", spread(np.log1p(subjects.tables.role_counts[roles]))
    rows, columns, places = x[known], stated[known], chosen[known]
    yield "restriction's users", spread(np.log1p(sizes(s.users, columns)), places)

    def of_product(own: Matrix, table: Matrix) -> Floats:
        return spread(at(canonical(own @ table), rows, columns), places)

    told = averaging(subjects.restrictions)
    yield (
        "siblings with restriction",
        spread(through(parents, rows, s.children_restrictions, columns), places),
    )
    yield "children with restriction", of_product(averaging(subjects.children), s.restrictions)
    yield (
        "like-restricted with restriction",
        spread(through(told, rows, s.users_restrictions, columns), places),
    )
    yield "similar names with restriction", of_product(subjects.votes, s.restrictions)
    yield "restriction in definition", of_product(s.definers[subjects.ids], s.sufficient)
    for name, own in (
        ("stated", subjects.restrictions),
        ("inherited", binary(subjects.ancestors @ s.restrictions)),
    ):
        owners, restrictions = row_entries(own, x)
        same = s.roles[restrictions] == roles[owners]
        owners, restrictions = owners[same], restrictions[same]
        narrows = at(s.ancestors, y[owners], s.stated_fillers[restrictions]) + at(
            s.satisfied, y[owners], restrictions
        )
        yield f"role {name}", spread(np.log1p(total(owners, np.ones(len(owners)), len(x))))
        yield f"narrows {name} filler", spread(np.log1p(total(owners, narrows, len(x))))
    yield "siblings with role", spread(at(canonical(parents @ s.children_roles), x, roles))


def features(subjects: Subjects, pairs: Triples) -> dict[str, Floats]:
    """`pairs.subjects` are rows of `subjects`, and no pair is repeated."""
    found = {f"form {form}": np.full(len(pairs.roles), form == subjects.form, np.float32) for form in FORMS}
    for group in (_embedding, _words, _patterns, _hierarchy, _logic, _relation):
        found.update((name, values.astype(np.float32)) for name, values in group(subjects, pairs))
    return found
