"""The words around a mention, which tell its role: 'located in X' and 'X cell' often stand for `part of`."""

from collections import Counter, defaultdict
from typing import NamedTuple

from owlembed.placement.catalogue import Catalogue
from owlembed.placement.reader import Found, Parsed, Reading
from owlembed.ranking.sparse import row

CUES = ("frame", "word before in label", "word after in label", "word before", "words before")
_FILLING = frozenset("a an the some its one or more".split())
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
            words = [
                w for w in term.definition[max(mention.start - 5, 0) : mention.start] if w not in _FILLING
            ]
            named.add((mention.term, ("word before", " ".join(words[-1:]))))
            named.add((mention.term, ("words before", " ".join(words[-2:]))))
    return named


def count_cues(catalogue: Catalogue, reading: Reading) -> dict[Cue, Usage]:
    """The cues that have stood for any role."""
    mentions, by_role = Counter[Cue](), defaultdict[Cue, Counter[int]](Counter)
    if not catalogue.relations:
        return {}
    for cls, (term, found) in enumerate(zip(reading.parsed, reading.found, strict=True)):
        roles = defaultdict(list)
        for relation in row(catalogue.restrictions, cls).tolist():
            role, filler = catalogue.relations[relation]
            roles[filler].append(role)
        for filler, cue in cues(term, found):
            mentions[cue] += 1
            if filler in roles:
                by_role[cue].update(roles[filler])
    return {cue: Usage(mentions[cue], dict(counts)) for cue, counts in by_role.items()}
