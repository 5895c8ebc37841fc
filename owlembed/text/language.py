"""What little owlembed knows of English: inflection, function words, and how a definition opens.

In another language these rules find nothing, and whole names are still matched.
"""

import re
from collections.abc import Iterable, Set
from functools import lru_cache
from itertools import chain, pairwise
from typing import NamedTuple

from owlembed.embedding.words import Words, split_words

_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]+|\+")
_SPACES = bytes(code if _WORD.match(chr(code)) else ord(" ") for code in range(256))
_CAMEL_CASE = re.compile(r"[a-z]{2}[A-Z][a-z]")
_PAUSE = re.compile(r"[,;:.(]\s|\s\(")
_MOST_WORDS, _ROOT_LETTERS = 80, 6

_ARTICLES = frozenset("a an the any some one this to".split())
_KINDS = frozenset("type kind form subtype sort class variety group various several one any".split())
_COPULAS = frozenset("is are mean refer denote".split())
CONNECTIVES = frozenset(
    "that which who whose where wherein when whereby while during of in on at by for from with within "
    "without to into as via through between having has is are used".split()
)
"""The words that end a noun phrase."""
FUNCTION_WORDS = CONNECTIVES | frozenset("a an the any some this or and its it be such other also".split())
DENIALS = frozenset("no not non without lack lacking never unlike except neither nor absence".split())
DENIAL_REACH = 3
"""How many words before a phrase a denial may stand."""
_NEGATES_NEXT = frozenset("non not no without anti lacking".split())
_NEGATES_LAST = frozenset("free independent deficient".split())
_NEGATING_PREFIX = re.compile(r"(?:non|un|anti)(\w{4,})")
_PLURALS = (("ies", "y"), ("sses", "ss"), ("ches", "ch"), ("shes", "sh"), ("xes", "x"), ("ae", "a"))


@lru_cache(1 << 17)
def singular(word: str) -> str:
    """A lower-cased word without its plural ending."""
    word = word.lower()
    if len(word) <= 3:
        return word
    for ending, replacement in _PLURALS:
        if word.endswith(ending):
            return word.removesuffix(ending) + replacement
    return word[:-1] if word[-1] == "s" and word[-2] not in "sui" else word


@lru_cache(1 << 17)
def root(word: str) -> str:
    """The start of a word, which 'medulla' and 'medullary' share."""
    return word[:_ROOT_LETTERS] if word.isalpha() else word


@lru_cache(1 << 16)
def letter_runs(word: str) -> list[str]:
    """Each four neighbouring letters, with the word's ends marked."""
    padded = f"<{word}>"
    return [padded[start : start + 4] for start in range(max(len(padded) - 3, 1))]


def letters(words: Iterable[str]) -> set[str]:
    return set(chain.from_iterable(map(letter_runs, words)))


def _words(text: str) -> list[str]:
    if text.isascii():  # the same words, twice as fast
        return text.replace("+", " + ").encode().translate(_SPACES).decode().split()
    return _WORD.findall(text)


def stems(text: str) -> Words:
    """The words of a text, in the singular."""
    return tuple(map(singular, _words(text)[:_MOST_WORDS]))


def content_words(words: Words) -> set[str]:
    """All but the function words. A last 'a' is no article, as in 'vitamin A'."""
    return {word for word in words if word not in FUNCTION_WORDS} | ({"a"} & set(words[1:][-1:]))


def contains(words: Words, phrase: Words) -> bool:
    return f" {' '.join(phrase)} " in f" {' '.join(words)} "


def roots(words: Iterable[str]) -> set[str]:
    """The roots of the words that carry meaning."""
    return {root(word) for word in words if word not in FUNCTION_WORDS}


def spaced(name: str) -> str:
    """A name written with_underscores or InCamelCase, as prose would have it."""
    name = name.replace("_", " ")
    return " ".join(split_words(name)) if " " not in name and _CAMEL_CASE.search(name) else name


def quote(text: str, start: int, end: int) -> str:
    """The text's own spelling of stems(text)[start:end]."""
    places = [match.span() for match in _WORD.finditer(text)][start:end]
    return text[places[0][0] : places[-1][1]] if places else ""


def denied(words: Words, start: int) -> bool:
    """Whether the phrase at `start` follows a denial, as in 'lacks a nucleus'."""
    return not DENIALS.isdisjoint(words[max(start - DENIAL_REACH, 0) : start])


def negated(words: Words) -> set[str]:
    """The words that a name denies, such as 'pigmented' in 'non-pigmented cell'."""
    pairs = list(pairwise(words))
    found = {b for a, b in pairs if a in _NEGATES_NEXT} | {a for a, b in pairs if b in _NEGATES_LAST}
    return found | {match[1] for match in map(_NEGATING_PREFIX.fullmatch, words) if match}


def is_negating(word: str) -> bool:
    """A name without such a word has nothing `negated`."""
    return word in _NEGATES_NEXT or word in _NEGATES_LAST or bool(_NEGATING_PREFIX.fullmatch(word))


def denied_roots(words: Words) -> set[str]:
    return {root(word) for word in negated(words)}


class Phrase(NamedTuple):
    """Some neighbouring words: words[start:end]."""

    start: int
    end: int


def noun_phrase(words: Words, start: int = 0) -> Phrase:
    """From `start` to the next connective."""
    for place in range(start + 1, len(words)):
        if words[place] in CONNECTIVES:
            return Phrase(start, place)
    return Phrase(start, len(words))


def opening(definition: str, words: Words, own_words: Set[str]) -> Phrase:
    """Where a definition names its genus: 'stone fruit' in 'A plum is a kind of stone fruit that ...'.

    `words` are the definition's stems, and `own_words` those of the defined term's names.
    """
    start = _after_subject(words, own_words)
    while start < len(words) - 1:
        if words[start] in _KINDS and words[start + 1] == "of":
            start += 2
        elif words[start] in _ARTICLES or words[start] in ("various", "several"):
            start += 1
        else:
            break
    end = noun_phrase(words, start).end
    for pause in _PAUSE.finditer(definition):
        if (place := len(_words(definition[: pause.start()]))) > start:
            return Phrase(start, min(end, place))
    return Phrase(start, end)


def _after_subject(words: Words, own_words: Set[str]) -> int:
    """Past 'A plum is', or 0 if the definition does not repeat its term."""
    for place, word in enumerate(words):
        if word in _COPULAS:
            return place + 1
        if word not in own_words and word not in _ARTICLES:
            break
    return 0
