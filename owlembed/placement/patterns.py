"""How an ontology's logical definitions go with the labels of their classes."""

from collections import Counter
from collections.abc import Sequence
from math import log

import numpy as np

from owlembed.placement.catalogue import Catalogue, Definition
from owlembed.placement.corpus import Parsed
from owlembed.text.language import roots


class Patterns:
    def __init__(self, catalogue: Catalogue, terms: Sequence[Parsed]) -> None:
        self._definitions, self._terms = catalogue.definitions, terms
        self._roots: dict[int, set[str]] = {}
        self.defined = np.array(sorted(catalogue.definitions), dtype=np.int64)
        self.owners = {definition: cls for cls, definition in catalogue.definitions.items()}
        self._counts = Counter[tuple[str, object]]()
        for cls, definition in catalogue.definitions.items():
            self._counts.update(self._keys(terms[cls], definition).items())

    def roots_of(self, classes: tuple[int, ...]) -> set[str]:
        """The roots of all the names of these classes."""
        for cls in classes:
            if cls not in self._roots:
                self._roots[cls] = self._terms[cls].name_roots
        return set().union(*(self._roots[cls] for cls in classes))

    def _without_names(self, term: Parsed, classes: tuple[int, ...]) -> str:
        """The words of a label that are in no name of these classes."""
        return " ".join(sorted(roots(term.label) - self.roots_of(classes)))

    def _keys(self, term: Parsed, definition: Definition) -> dict[str, object]:
        frame = self._without_names(term, definition.fillers)
        rest = self._without_names(term, definition.genera + definition.fillers)
        return {
            "frame, genus and roles": (frame, definition.genera, definition.roles),
            "frame": frame,
            "rest and roles": (rest, definition.roles),
            "rest": rest,
            "genus and roles": (definition.genera, definition.roles),
            "genus": definition.genera,
            "roles": definition.roles,
        }

    def support(self, term: Parsed, definition: Definition, itself: int) -> dict[str, float]:
        """In each respect, the logarithm of how many classes other than `itself` are defined alike."""
        own = self._definitions.get(itself)
        counted = self._keys(self._terms[itself], own) if own else {}
        return {
            f"same {respect}": log(1 + self._counts[respect, key] - (counted.get(respect) == key))
            for respect, key in self._keys(term, definition).items()
        }
