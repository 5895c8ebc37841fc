"""Finds the names of terms in a text."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple

from owlembed.embedding.words import Words
from owlembed.text.language import FUNCTION_WORDS, Phrase

_MOST_NAMESAKES = 12
"""A name that more terms share points at none of them."""


class Scope(IntEnum):
    """What a name is to its term, the surest first."""

    IDENTIFIER = 0
    LABEL = 1
    EXACT = 2
    LOOSE = 3
    """A broad, narrow or related synonym."""


class Mention(NamedTuple):
    term: int
    scope: Scope
    start: int
    end: int
    whole: bool
    """Whether it is not a part of a longer name."""


class NameIndex:
    def __init__(self, names: Iterable[tuple[int, Scope, Words]]) -> None:
        """`names` are (term, scope, stems)."""
        bearers: dict[str, dict[int, Scope]] = defaultdict(dict)
        self._beginnings: set[str] = set()
        for term, scope, words in names:
            if not FUNCTION_WORDS.issuperset(words):
                known = bearers[" ".join(words)]
                known[term] = min(scope, known.get(term, scope))
                self._beginnings.update(" ".join(words[:length]) for length in range(1, len(words)))
        self._bearers = {name: terms for name, terms in bearers.items() if len(terms) <= _MOST_NAMESAKES}

    def named(self, words: Words) -> dict[int, Scope]:
        """The terms that have exactly this name."""
        return self._bearers.get(" ".join(words), {})

    def find(self, words: Words, but: int | None = None) -> list[Mention]:
        """The names among `words`, but for those of one term: from left to right, the longest first."""
        mentions, reached = [], 0
        for start, phrase in enumerate(words):
            found, end = [], start + 1
            while True:
                if phrase in self._bearers:
                    found.append((end, self._bearers[phrase]))
                if end == len(words) or phrase not in self._beginnings:
                    break
                phrase, end = f"{phrase} {words[end]}", end + 1
            for end, bearers in reversed(found):
                here = [
                    Mention(t, scope, start, end, end > reached) for t, scope in bearers.items() if t != but
                ]
                if here:
                    mentions += here
                    reached = max(reached, end)
        return mentions


def heads(mentions: Sequence[Mention], phrase: Phrase) -> list[Mention]:
    """The longest name that holds the last word of a noun phrase, for each of its surest bearers."""
    holding = [mention for mention in mentions if phrase.start <= mention.start < phrase.end <= mention.end]
    if not holding:
        return []
    best = min((mention.start - mention.end, mention.scope) for mention in holding)
    return [mention for mention in holding if (mention.start - mention.end, mention.scope) == best]


def wholes(mentions: Iterable[Mention]) -> list[Mention]:
    return [mention for mention in mentions if mention.whole]
