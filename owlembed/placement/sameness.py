"""The classes that a request may duplicate, and the features of each."""

from collections.abc import Set
from typing import NamedTuple

import numpy as np

from owlembed.embedding.words import Words
from owlembed.placement.comparison import Comparison
from owlembed.placement.corpus import Parsed
from owlembed.placement.precedents import Precedents
from owlembed.placement.shortlist import Shortlist, chosen
from owlembed.placement.tables import among, by_rank, pick
from owlembed.ranking.sparse import Matrix, matrix, sizes, without
from owlembed.text.language import contains, content_words, letters, negated, root
from owlembed.text.mentions import Scope

CANDIDATES = 12
_MOST_NAMES = 24


def _dice(these: Set[str], those: Set[str]) -> float:
    return 2 * len(these & those) / max(len(these) + len(those), 1)


def _abbreviates(short: Words, long: Words) -> float:
    """1 if `short` is the initials of `long`, and less if it only takes its letters in order."""
    if len(short) > 2 or not 2 <= len(word := "".join(short)) <= 8 or not long or word[0] != long[0][0]:
        return 0.0
    rest = iter("".join(long))
    if len(word) * 2 > len("".join(long)) or not all(letter in rest for letter in word):
        return 0.0
    return _dice(set(word), {each[0] for each in long})


class NamePair(NamedTuple):
    """The most alike of a request's names and a class's."""

    likeness: float
    ours: Words
    theirs: Words
    scope: Scope


def closest_names(request: Parsed, cls: Parsed) -> NamePair:
    theirs = [(scope, words, letters(words)) for scope, words in cls.names[:_MOST_NAMES]]
    pairs = []
    for ours in (request.label, *request.synonyms[:3]):
        own = letters(ours)
        pairs += [NamePair(_dice(own, other), ours, words, scope) for scope, words, other in theirs]
    return max(pairs, key=lambda pair: (pair.likeness, -pair.scope))


def _name_features(precedents: Precedents, request: Parsed, cls: Parsed) -> dict[str, float]:
    likeness, ours, theirs, scope = closest_names(request, cls)
    variants, vocabulary = precedents.variants, precedents.reader.roots
    extra, lacking = content_words(ours) - content_words(theirs), content_words(theirs) - content_words(ours)
    in_names = {word for _, words in cls.names for word in words}
    strange = extra - in_names
    unexplained = {root(word) for word in strange} - cls.name_roots - set(map(root, cls.definition))
    features = {
        "closest names": likeness,
        "closest is label": scope == Scope.LABEL,
        "closest is loose": scope == Scope.LOOSE,
        "same letters": "".join(ours) == "".join(theirs),
        "same words": not extra and not lacking,
        "same last word": ours[-1:] == theirs[-1:],
        "differences are alike": _dice(letters(tuple(extra)), letters(tuple(lacking))),
        "numbers differ": any(not word.isalpha() or len(word) == 1 for word in extra | lacking),
        "negation differs": negated(ours) != negated(theirs),
        "abbreviates": max(
            max(_abbreviates(request.label, words), _abbreviates(words, request.label))
            for _, words in cls.names
        ),
        "in its definition": contains(cls.definition, request.label),
        "known swap": np.log1p(variants.swaps(extra, lacking)),
        "words in none of its names": np.log1p(len(strange)),
        "words nowhere in its text": np.log1p(len(unexplained)),
        "its name begins ours": ours[: len(theirs)] == theirs,
        "its name ends ours": ours[-len(theirs) :] == theirs,
        "our numbers are in its names": all(
            word in in_names for word in ours if not word.isalpha() or len(word) == 1
        ),
        "its label has other numbers": any(
            word not in ours for word in cls.label if not word.isalpha() or len(word) == 1
        ),
        "synonyms": np.log1p(len(cls.synonyms)),
    }
    for side, words, others in (("extra", extra, lacking), ("lacking", lacking, extra)):
        pairings = [np.log1p(variants.pairings(word, others)) for word in words] or [0]
        looseness = [variants.looseness(word) for word in words] or [1]
        rarity = [vocabulary.weight(root(word)) / vocabulary.unknown for word in words] or [0]
        features |= {
            f"{side} words": np.log1p(len(words)),
            f"no {side} word": not words,
            f"{side}: least paired": min(pairings),
            f"{side}: most paired": max(pairings),
            f"{side}: least loose": min(looseness),
            f"{side}: rarest": max(rarity),
            f"{side}: commonest": min(rarity),
            f"{side}: marks a subclass": np.log1p(
                precedents.edits.times_added(list(map(root, words))) if words else 0
            ),
        }
    return features


def _abbreviated(comparison: Comparison) -> Matrix:
    """The classes with a name whose initials are the request's label."""
    labels = ["".join(term.label) for term in comparison.reading.parsed]
    rows, classes = comparison.precedents.variants.abbreviated(labels)
    few = np.arange(len(rows)) - rows.searchsorted(rows) < CANDIDATES
    return matrix(rows[few], classes[few], comparison.shape)


def duplicate_shortlist(comparison: Comparison) -> Shortlist:
    precedents, catalogue = comparison.precedents, comparison.catalogue
    covered = comparison.covered
    prior = 4 * by_rank(
        covered * (0.3 + comparison.coverage["label"]) * (1 + comparison.likeness["letters"] / 4)
    )
    prior += sum(by_rank(cosines) for name, cosines in comparison.nearest.items() if name != "opening")
    prior += comparison.mentions["share of label"].power(4) + _abbreviated(comparison) / 4
    classes, valid, priors = chosen(without(prior, comparison.itself), CANDIDATES)

    rows = [
        _name_features(precedents, request, precedents.reading.parsed[cls])
        for request, own in zip(comparison.reading.parsed, classes.tolist(), strict=True)
        for cls in own
    ]
    features = {
        name: np.array([row[name] for row in rows], np.float32).reshape(classes.shape) for name in rows[0]
    }
    features |= comparison.request_features | comparison.class_features(classes)
    features |= {
        "prior": priors,
        "likely parent": np.sqrt(pick(comparison.neighbours["all"] @ catalogue.parents, classes)),
        "share of neighbours": pick(comparison.neighbours["all"], classes),
        "children": np.log1p(sizes(catalogue.children)[classes] - pick(comparison.own_parents, classes)),
        "request's letters": np.log1p([[len("".join(term.label))] for term in comparison.reading.parsed]),
    }
    first_parents = catalogue.parents[classes.ravel()].argmax(axis=1).reshape(classes.shape)
    siblings = first_parents[:, :, None] == first_parents[:, None]
    return Shortlist(
        classes, valid, features, np.stack([among(catalogue.ancestors, classes), siblings], axis=1)
    )
