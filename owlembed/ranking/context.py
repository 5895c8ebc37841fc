"""All that the second stage knows about one ontology, apart from its embedding."""

from functools import cached_property

import numpy as np

from owlembed.ontology import Ontology
from owlembed.ranking.lexicon import Lexicon
from owlembed.ranking.patterns import Patterns
from owlembed.ranking.sparse import Matrix, averaging, binary, sizes, strongest, tidy
from owlembed.ranking.structure import Structure
from owlembed.ranking.swaps import Swaps


class Context:
    def __init__(self, ontology: Ontology, lexicon: Lexicon) -> None:
        self.ontology, self.forms, self.eligible = ontology, ontology.forms, ontology.eligible
        self.structure = Structure(ontology.reasoner)
        self.lexicon = lexicon
        self.swaps = Swaps(self.structure, lexicon)
        self.patterns = Patterns(self.structure, lexicon)

    @classmethod
    def of(cls, ontology: Ontology, words: bool) -> "Context":
        return cls(ontology, Lexicon(ontology.forms, ontology.names, ontology.eligible, words))

    @cached_property
    def words(self) -> Matrix:
        """N x words. A concept with no name borrows the words of those that describe it."""
        s, words = self.structure, self.lexicon.words
        describing = (s.asserted + s.conjuncts + s.related + s.sufficient @ s.fillers) * (sizes(words) == 0)[
            :, None
        ]
        borrowed = tidy(describing) @ (words + tidy(describing) @ words)
        return binary(words + strongest(borrowed, 12))

    @cached_property
    def weights(self) -> Matrix:
        return self.lexicon.weighted(self.words)

    @cached_property
    def unit_words(self) -> Matrix:
        return self.lexicon.unit(self.lexicon.words)

    @cached_property
    def word_index(self) -> Matrix:
        """Words x N: for each word, the classes in whose names it weighs most."""
        return strongest((self.unit_words * self.eligible[:, None]).T, 100)

    @cached_property
    def contained(self) -> Matrix:
        return self.lexicon.contained(self.lexicon.names, self.lexicon.name_spans, self.lexicon.size)

    @cached_property
    def children_words(self) -> Matrix:
        """N x words: the share of a class's children that have each word."""
        return tidy(averaging(self.structure.children) @ self.words)

    @cached_property
    def typical_words(self) -> Matrix:
        """The few words that a class's children most often have, weighted by that."""
        return self.lexicon.weighted(strongest(self.children_words, 4).power(2))

    @cached_property
    def referrers(self) -> Matrix:
        """N x N: the concepts whose restrictions or definitions use each concept."""
        s = self.structure
        return binary((s.related + s.conjuncts + s.sufficient @ s.fillers).T)

    @cached_property
    def referrer_words(self) -> Matrix:
        """N x words: the share of its referrers that have each word, looking through nameless ones."""
        direct = averaging(self.referrers)
        nameless = tidy(direct * (sizes(self.lexicon.words) == 0)[None, :])
        return tidy((direct + nameless @ direct + nameless @ nameless @ direct) @ self.lexicon.words)

    @cached_property
    def role_counts(self) -> np.ndarray:
        return np.bincount(self.forms.rows["nf3"][:, 1], minlength=len(self.forms.roles))
