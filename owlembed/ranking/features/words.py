"""The words of the two names, and of the names around them."""

import numpy as np

from owlembed.logic.normal import Ints
from owlembed.ranking.features import Features
from owlembed.ranking.lexicon import FIRST_WORD, LAST_WORD, NO_WORD
from owlembed.ranking.sparse import (
    Floats,
    Matrix,
    at,
    binary,
    canonical,
    dot,
    mean_dot,
    sizes,
    without,
)
from owlembed.ranking.subjects import Subjects
from owlembed.ranking.triples import Triples


def _shared(subjects: Subjects, rows: Ints, targets: Ints) -> Features:
    """Shares of one side's words that are found elsewhere. A rare word counts for more."""
    tables, ids = subjects.tables, subjects.ids[rows]
    lexicon, structure = tables.lexicon, tables.structure
    inherited = binary(subjects.all_words + subjects.ancestors @ tables.words)
    parts = binary(subjects.contained + subjects.restrictions @ structure.fillers)
    suggested = binary(inherited + binary(parts @ structure.ancestors) @ tables.words)
    of_target = tables.weights
    yield "words of target in subject", dot(of_target, targets, subjects.words, rows)
    yield "word pairs of target in subject", mean_dot(lexicon.pairs, targets, subjects.word_pairs, rows)
    yield "words of target in synonyms", dot(of_target, targets, subjects.all_words, rows)
    yield "words of target in ancestors", dot(of_target, targets, inherited, rows)
    yield "words of target in ancestors of parts", dot(of_target, targets, suggested, rows)
    yield "words of target in referrers", dot(of_target, targets, tables.referrer_words, ids)

    of_subject = lexicon.weighted(subjects.words)
    yield "words of subject in target", dot(of_subject, rows, tables.words, targets)
    yield "words of subject in children", dot(of_subject, rows, tables.children_words, targets)
    yield "words of subject in referrers", dot(of_subject, rows, tables.referrer_words, targets)
    yield "typical words in subject", dot(tables.typical_words, targets, subjects.all_words, rows)
    not_in_parents = lexicon.weighted(without(subjects.words, binary(subjects.parents @ tables.words)))
    yield "new words of subject in target", dot(not_in_parents, rows, tables.words, targets)


def _differing(subjects: Subjects, rows: Ints, targets: Ints) -> Features:
    """The matrices here are (triples, words)."""
    tables, lexicon = subjects.tables, subjects.tables.lexicon
    in_subject, in_target = subjects.words[rows], tables.words[targets]
    only_subject, only_target = without(in_subject, in_target), without(in_target, in_subject)
    yield "words only in subject", np.log1p(sizes(only_subject))
    yield "words only in target", np.log1p(sizes(only_target))
    yield "numbers differ", (only_subject @ lexicon.numbered > 0) & (only_target @ lexicon.numbered > 0)

    subsuming, other = tables.swaps.counts(only_subject, only_target)
    yield "swap subsumes", np.log1p(subsuming)
    yield "swap contrasts", np.log1p(other)
    yield "swap confidence", subsuming / (subsuming + other + 1)

    subject_denies, target_denies = subjects.negations[rows], lexicon.negations[targets]
    conflicts = (
        without(subject_denies, target_denies) * in_target
        + without(target_denies, subject_denies) * in_subject
    )
    yield "one name negates the other", sizes(canonical(conflicts)) > 0


def _ends(subjects: Subjects, rows: Ints, targets: Ints) -> Features:
    subject_ends, target_ends = subjects.ends[rows], subjects.tables.lexicon.ends[targets]
    same = (subject_ends == target_ends) & (target_ends != NO_WORD)
    yield "subject is nameless", subject_ends[:, LAST_WORD] == NO_WORD
    yield "target is nameless", target_ends[:, LAST_WORD] == NO_WORD
    yield "same first word", same[:, FIRST_WORD]
    yield "same last word", same[:, LAST_WORD]


def _other_names(subjects: Subjects, rows: Ints, targets: Ints) -> Features:
    tables, structure, ids = subjects.tables, subjects.tables.structure, subjects.ids[rows]

    def votes_for_target(table: Matrix) -> Floats:
        return at(canonical(subjects.votes @ table), rows, targets)

    yield "similar name", at(subjects.similar, rows, targets)
    yield "most similar name", subjects.similar.max(axis=1).toarray()[rows]
    yield "similar names with target as parent", votes_for_target(structure.parents)
    yield "similar names under target", votes_for_target(structure.ancestors)
    yield "similar names related to target", votes_for_target(structure.related)
    yield "name inside subject's", at(subjects.contained, rows, targets)
    yield "name inside target's", at(tables.contained, targets, ids)
    yield "named in definition", at(tables.lexicon.mentions, ids, targets)
    yield "names subject in definition", at(tables.lexicon.mentions, targets, ids)


def features(subjects: Subjects, triples: Triples) -> Features:
    for part in (_shared, _differing, _ends, _other_names):
        yield from part(subjects, triples.subjects, triples.targets)
