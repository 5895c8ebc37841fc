"""The words around a mention, which tell its role: 'located in X' and 'X cell' often stand for `part of`."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from owlembed.embedding.words import Words
from owlembed.placement.catalogue import Catalogue
from owlembed.placement.reader import Found, Parsed, Reading
from owlembed.ranking.sparse import row
from owlembed.text.language import spaced, stems

CUES = ("frame", "word before in label", "word after in label", "word before", "words before")
_FILLING = frozenset("a an the some its one or more".split())
_WIDEST_GAP, _LONGEST_ROLE = 2, 5
Cue = tuple[str, str]
"""One of CUES, and the words."""


class Usage(NamedTuple):
    mentions: int
    by_role: dict[int, int]
    """How many of them name the filler of a relation that their class states with each role."""


def cues(term: Parsed, found: Found) -> set[tuple[int, Cue]]:
    """(class, cue) for each class that a wording names."""
    named = set()
    for mention in found.in_label:
        before, after = term.label[: mention.start], term.label[mention.end :]
        named.add((mention.term, ("frame", " ".join((*before, "_", *after)))))
        if mention.whole:
            named.add((mention.term, ("word before in label", " ".join(before[-1:]))))
            named.add((mention.term, ("word after in label", " ".join(after[:1]))))
    for mention in found.in_definition:
        if mention.whole:
            words = _telling(term.definition[max(mention.start - 5, 0) : mention.start])
            named.add((mention.term, ("word before", " ".join(words[-1:]))))
            named.add((mention.term, ("words before", " ".join(words[-2:]))))
    return named


def _telling(words: Words) -> Words:
    return tuple(word for word in words if word not in _FILLING)


def role_names(catalogue: Catalogue) -> dict[Words, list[int]]:
    """The roles by the words that prose would have before their filler."""
    found = defaultdict(list)
    for role, label in enumerate(catalogue.role_labels):
        words = _telling(stems(spaced(label)))
        if words:
            found[words[1:] if words[0] == "is" and words[1:] else words].append(role)
    return dict(found)


def spelt_out(term: Parsed, found: Found, roles: dict[Words, list[int]]) -> Iterator[tuple[int, int, float]]:
    """(role, filler, how surely) where a definition has a role's name just before a class's."""
    for mention in found.in_definition:
        before = _telling(term.definition[: mention.start])
        for gap, length in product(range(_WIDEST_GAP + 1), range(1, _LONGEST_ROLE + 1)):
            name = before[: max(len(before) - gap, 0)][-length:]
            yield from (
                (role, mention.term, (1 + mention.whole) / (2 + 2 * gap)) for role in roles.get(name, ())
            )


def count_cues(catalogue: Catalogue, reading: Reading) -> dict[Cue, Usage]:
    """The cues that have stood for any role."""
    mentions, by_role = Counter[Cue](), defaultdict[Cue, Counter[int]](Counter)
    if not catalogue.relations:
        return {}
    for cls, (term, found) in enumerate(reading.terms):
        roles = defaultdict(list)
        for relation in row(catalogue.restrictions, cls).tolist():
            role, filler = catalogue.relations[relation]
            roles[filler].append(role)
        for filler, cue in cues(term, found):
            mentions[cue] += 1
            if filler in roles:
                by_role[cue].update(roles[filler])
    return {cue: Usage(mentions[cue], dict(counts)) for cue, counts in by_role.items()}
