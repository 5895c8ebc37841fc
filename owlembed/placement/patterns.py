"""How an ontology's logical definitions go with the labels of their classes."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from owlembed.placement.catalogue import Catalogue, Definition
from owlembed.placement.corpus import Parsed
from owlembed.text.language import roots

_RESPECTS = "frame, genus and roles", "frame", "rest and roles", "rest", "genus and roles", "genus", "roles"


class Patterns:
    def __init__(self, catalogue: Catalogue, terms: Sequence[Parsed]) -> None:
        self._definitions, self._terms = catalogue.definitions, terms
        self._roots: dict[int, set[str]] = {}
        self.defined = np.array(sorted(catalogue.definitions), dtype=np.int64)
        self.owners = {definition: cls for cls, definition in catalogue.definitions.items()}
        self._counts = {respect: Counter[object]() for respect in _RESPECTS}
        for cls, definition in catalogue.definitions.items():
            keys = self._keys(roots(terms[cls].label), definition)
            for counts, key in zip(self._counts.values(), keys, strict=True):
                counts[key] += 1

    def roots_of(self, classes: tuple[int, ...]) -> set[str]:
        """The roots of all the names of these classes."""
        found = set[str]()
        for cls in classes:
            if cls not in self._roots:
                self._roots[cls] = self._terms[cls].name_roots
            found |= self._roots[cls]
        return found

    def _keys(self, label: set[str], definition: Definition) -> tuple[object, ...]:
        """One for each of the respects. The frame is what no filler's name has, and the rest no part's."""
        genera, roles = definition.genera, definition.roles
        frame = frozenset(label - self.roots_of(definition.fillers))
        rest = frame - self.roots_of(genera)
        return (frame, genera, roles), frame, (rest, roles), rest, (genera, roles), genera, roles

    def support(self, term: Parsed, definitions: list[Definition], itself: int) -> dict[str, list[int]]:
        """In each respect, how many classes other than `itself` are defined like each of these."""
        own, label = self._definitions.get(itself), roots(term.label)
        counted = self._keys(roots(self._terms[itself].label), own) if own else [None] * len(_RESPECTS)
        keys = [self._keys(label, definition) for definition in definitions]
        return {
            respect: [counts.get(each[place], 0) - (each[place] == counted[place]) for each in keys]
            for place, (respect, counts) in enumerate(self._counts.items())
        }
