"""The names and text definitions of an ontology's live classes, as stems."""

from collections import defaultdict
from functools import cached_property
from itertools import chain

from owlembed.checking.hierarchy import Hierarchy, Link
from owlembed.embedding.words import Words
from owlembed.placement.catalogue import wordings
from owlembed.placement.reader import Parsed
from owlembed.text.language import Phrase, roots
from owlembed.text.mentions import NameIndex, Scope


class Wordings:
    def __init__(self, hierarchy: Hierarchy) -> None:
        self.hierarchy, ontology = hierarchy, hierarchy.ontology
        self.classes = [str(ontology.forms.concepts[node]) for node in ontology.eligible.nonzero()[0]]
        self.written = dict(zip(self.classes, wordings(ontology.names, self.classes), strict=True))
        self.parsed = {cls: Parsed.of(wording) for cls, wording in self.written.items()}
        self._index = NameIndex(
            (number, scope, words) for number, own in enumerate(self.parsed.values()) for scope, words in own.names
        )

    @cached_property
    def _by_word(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for cls, own in self.parsed.items():
            for word in set(own.label):
                found[word].append(cls)
        return dict(found)

    def with_word(self, word: str) -> list[str]:
        """The classes that have it in their labels."""
        return self._by_word.get(word, [])

    def links(self, cls: str) -> list[Link]:
        """Those that a class states, to live classes."""
        return [link for link in self.hierarchy.links(cls) if link.target in self.parsed]

    def bearers(self, name: Words) -> list[str]:
        """The classes that have this label or synonym, of whatever scope."""
        return [self.classes[term] for term in self._index.named(name)]

    def named(self, name: Words) -> str | None:
        """The one class with this label, or else with this exact synonym."""
        scopes = self._index.named(name)
        for wanted in (Scope.LABEL, Scope.EXACT):
            if found := [term for term, scope in scopes.items() if scope == wanted]:
                return self.classes[found[0]] if len(found) == 1 else None
        return None

    def names_in(self, words: Words, but: str) -> dict[Phrase, str]:
        """The longest names among some words, other than all of them, that can mean only one class."""
        found, reached = {}, 0
        for mention in self._index.find(words):
            span = Phrase(mention.start, mention.end)
            if span.end > reached and (span != (0, len(words)) or words != self.parsed[but].label):
                reached = span.end
                if (cls := self.named(words[span.start : span.end])) and cls != but:
                    found[span] = cls
        return found

    def share_said(self, cls: str, other: str) -> float:
        """How much of another class's name, at best, is in a class's own names and definition."""
        own, names = self.parsed[cls], self.parsed[other]
        said = roots(tuple(chain(own.label, own.definition, *own.synonyms)))
        each = [found for words in (names.label, *names.synonyms) if (found := roots(words))]
        return max((len(found & said) / len(found) for found in each), default=0.0)
