"""How the names of one class differ from each other, as 'lung tumor' does from 'pulmonary neoplasm'."""

from collections import Counter, defaultdict
from collections.abc import Sequence, Set
from itertools import combinations, product

from owlembed.embedding.words import Words
from owlembed.placement.reader import Parsed
from owlembed.text.language import FUNCTION_WORDS, content_words

_MOST_NAMES, _MOST_DIFFERENT = 6, 3


class Variants:
    def __init__(self, terms: Sequence[Parsed]) -> None:
        self._swaps = Counter[tuple[str, str]]()
        self._pairs = Counter[tuple[str, str]]()
        self._varied, self._kept = Counter[str](), Counter[str]()
        self.by_initials = defaultdict[str, list[int]](list)
        for cls, term in enumerate(terms):
            if len(term.label) > 1:
                self.by_initials[_initials(term.label)].append(cls)
            names = [content_words(words) for words in (term.label, *term.synonyms)[:_MOST_NAMES]]
            if len(names) == 1:
                continue
            differences = {(frozenset(a - b), frozenset(b - a)) for a, b in combinations(names, 2)}
            small = [(a, b) for a, b in differences if max(len(a), len(b)) <= _MOST_DIFFERENT]
            self._swaps.update({_key(a, b) for a, b in small})
            self._pairs.update({_key({a}, {b}) for sides in small for a, b in product(*sides)})
            self._kept.update(set.intersection(*names))
            self._varied.update(set.union(*names) - set.intersection(*names))

    def swaps(self, these: Set[str], those: Set[str]) -> int:
        """How many classes have two names that differ by exactly these words."""
        return self._swaps[_key(these, those)]

    def pairings(self, word: str, others: Set[str]) -> int:
        """The most classes in whose names the word stands in for one of the others."""
        return max((self._pairs[_key({word}, {other})] for other in others), default=0)

    def looseness(self, word: str) -> float:
        """The share of the classes with this word in a name that also have a name without it."""
        return (self._varied[word] + 0.5) / (self._varied[word] + self._kept[word] + 1)


def _initials(words: Words) -> str:
    return "".join(word[0] for word in words if word not in FUNCTION_WORDS)


def _key(these: Set[str], those: Set[str]) -> tuple[str, str]:
    first, second = sorted(" ".join(sorted(words)) for words in (these, those))
    return first, second
