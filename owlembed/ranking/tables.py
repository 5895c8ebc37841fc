"""All that the second stage knows about one ontology, apart from its embedding."""

from functools import cached_property

import numpy as np

from owlembed.embedding.embedding import Embedding
from owlembed.ontology.ontology import Ontology
from owlembed.ontology.snapshot import store_snapshot
from owlembed.ranking.lexicon import Lexicon
from owlembed.ranking.patterns import Patterns
from owlembed.ranking.search import Search
from owlembed.ranking.sparse import Mask, Matrix, averaging, binary, canonical, sizes, strongest
from owlembed.ranking.structure import Structure
from owlembed.ranking.swaps import Swaps


def own_subjects(ontology: Ontology) -> Mask:
    own = ontology.own_classes
    return ontology.eligible & np.array([concept in own for concept in ontology.forms.concepts])


class OntologyTables:
    """Matrices over the N concepts. Each is worked out when it is first needed."""

    def __init__(self, ontology: Ontology, lexicon: Lexicon) -> None:
        self.ontology, self.forms, self.eligible = ontology, ontology.forms, ontology.eligible
        self.structure = Structure.of(ontology)
        self.lexicon = lexicon
        self._search: Search | None = None
        self._stored = False

    @classmethod
    def of(cls, ontology: Ontology, words: bool) -> "OntologyTables":
        """From the ontology's cache entry, if they were stored there. Without `words`, no name is read."""
        if ontology.cache and ontology.cache.started and (tables := ontology.cache.get(f"tables-{words}")):
            tables.ontology = ontology
            tables.forms = tables.structure.forms = ontology.forms
            return tables
        return cls(ontology, Lexicon(ontology.forms, ontology.names, ontology.eligible, words))

    def store(self, words: bool) -> None:
        """Work out all that a query needs, and store it with the ontology's cache entry."""
        if self._stored or not (entry := store_snapshot(self.ontology)):
            return
        for part in (self.structure, self, self.lexicon, self.patterns, self.lexicon.names):
            for name, member in vars(type(part)).items():
                if isinstance(member, cached_property):
                    getattr(part, name)
        self._stored = True
        entry.put(f"tables-{words}", self)

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"ontology": None, "forms": None, "_search": None}

    def search(self, embedding: Embedding) -> Search:
        search = self._search
        if search is None or search.embedding is not embedding:
            search = self._search = Search(self.structure, self.eligible, embedding)
        return search

    @cached_property
    def swaps(self) -> Swaps:
        return Swaps(self.structure, self.lexicon)

    @cached_property
    def patterns(self) -> Patterns:
        return Patterns(self.structure, self.lexicon)

    @cached_property
    def words(self) -> Matrix:
        """N x words. A concept with no name borrows the words of those that describe it."""
        structure, words = self.structure, self.lexicon.words
        in_its_axioms = (
            structure.asserted
            + structure.conjuncts
            + structure.related
            + structure.sufficient @ structure.fillers
        )
        nameless = sizes(words) == 0
        describing = canonical(in_its_axioms * nameless[:, None])
        borrowed = describing @ (words + describing @ words)
        return binary(words + strongest(borrowed, 12))

    @cached_property
    def weights(self) -> Matrix:
        """`words` with rows that sum to 1, and rare words counting for more."""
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
        """N x N: [A, B] is the share of a name of A that a name of B fills."""
        return self.lexicon.contained(self.lexicon.names, self.lexicon.name_spans, self.lexicon.size)

    @cached_property
    def children_words(self) -> Matrix:
        """N x words: the share of a class's children that have each word."""
        return canonical(self.structure.children_shares @ self.words)

    @cached_property
    def typical_words(self) -> Matrix:
        """The few words that a class's children most often have, weighted by that."""
        return self.lexicon.weighted(strongest(self.children_words, 4).power(2))

    @cached_property
    def referrers(self) -> Matrix:
        """N x N: the concepts whose restrictions or definitions use each concept."""
        structure = self.structure
        return binary((structure.related + structure.conjuncts + structure.sufficient @ structure.fillers).T)

    @cached_property
    def referrer_words(self) -> Matrix:
        """N x words: the share of its referrers that have each word, looking through nameless ones."""
        direct = averaging(self.referrers)
        nameless = canonical(direct * (sizes(self.lexicon.words) == 0)[None, :])
        return canonical((direct + nameless @ direct + nameless @ nameless @ direct) @ self.lexicon.words)

    @cached_property
    def role_counts(self) -> np.ndarray:
        """How many A ⊑ ∃r.B use each role."""
        _, roles, _ = self.forms.rows["nf3"].T
        return np.bincount(roles, minlength=len(self.forms.roles))
