"""The words of each concept's name, which shape its box."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
from scipy import sparse

from owlembed.logic.normal import NormalForms
from owlembed.owl.names import Names

_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z0-9])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=[0-9])(?=[A-Z][a-z])")
# Scripts that are written without spaces give a word for each character.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]+")
_DIGITS = re.compile(r"\d+")
_IDENTIFIER = re.compile(r"[A-Za-z]*[_:-]?\d{3,}[A-Za-z]?|[0-9a-fA-F_-]{16,}")
PLACEHOLDER = re.compile(r"(?i:anonymous|anon|genid)[_-]?\d+")
"""The names that converters give to class expressions."""
_MOST_WORDS = 40

Words = tuple[str, ...]


def split_words(name: str) -> Words:
    """Lower-cased words. A name with no space in it is split at its capitals."""
    text = name if " " in name else _CAMEL.sub(" ", name)
    return tuple(_WORD.findall(text.lower())[:_MOST_WORDS])


def is_opaque(iri: str, names: Names) -> bool:
    """Whether a term has no label, and its short name is a bare identifier."""
    if iri in names.labels:
        return False
    name = names.label(iri)
    return bool(_IDENTIFIER.fullmatch(name) or PLACEHOLDER.fullmatch(name))


def concept_words(forms: NormalForms, names: Names) -> list[Words]:
    """The words of each concept's label or short name. Helpers and bare identifiers have none."""
    words: list[Words] = []
    for concept, named, nominal in zip(forms.concepts, forms.named, forms.nominal, strict=True):
        iri = concept[1] if nominal else str(concept)
        label = names.label(iri) if named or nominal else ""
        if nominal and iri not in names.labels:  # an individual's name is often a code, such as Dept3Course12
            label = _CAMEL.sub(" ", _DIGITS.sub(" ", label))
        words.append(() if not label or is_opaque(iri, names) else split_words(label))
    return words


def tokens(words: Words) -> set[str]:
    """Words, word pairs, and the first and last word marked as such."""
    return {*words, *(f"{a} {b}" for a, b in pairwise(("^", *words, "$")))} if words else set()


def vocabulary(bags: Iterable[set[str]]) -> list[str]:
    """A token that only one concept has says nothing that the concept's own row does not."""
    counts = Counter(token for bag in bags for token in bag)
    return sorted(token for token, count in counts.items() if count > 1)


def incidence(bags: Sequence[Iterable[str]], columns: dict[str, int]) -> sparse.csr_array:
    """A 0/1 matrix with a row for each bag. Tokens outside `columns` are left out."""
    rows = [sorted({columns[token] for token in bag if token in columns}) for bag in bags]
    starts = np.cumsum([0, *map(len, rows)])
    indices = np.fromiter((column for row in rows for column in row), dtype=np.int64)
    return sparse.csr_array(
        (np.ones(len(indices), np.float32), indices, starts), shape=(len(rows), len(columns))
    )
