"""The names and text definitions of an ontology's live classes, as placement has read them, by IRI."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from owlembed.checking.hierarchy import Hierarchy, Link
from owlembed.embedding.words import Words
from owlembed.placement.precedents import Precedents
from owlembed.text.language import Phrase, roots
from owlembed.text.mentions import Mention, Scope

_MOST_COMPARED = 50


class Wordings:
    def __init__(self, hierarchy: Hierarchy, precedents: Precedents) -> None:
        self.hierarchy, self._iris, self._index = (
            hierarchy,
            precedents.catalogue.iris,
            precedents.reader.index,
        )
        rows = {cls: row for row, cls in enumerate(self._iris) if cls not in hierarchy.unsatisfiable}
        self.written = {cls: precedents.catalogue.wordings[row] for cls, row in rows.items()}
        self.parsed = {cls: precedents.reading.parsed[row] for cls, row in rows.items()}
        self.found = {cls: precedents.reading.found[row] for cls, row in rows.items()}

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
        return [self._iris[row] for row in self._index.named(name)]

    def named(self, name: Words) -> str | None:
        """The one class with this label, or else with this exact synonym."""
        scopes = self._index.named(name)
        surest = min(scopes.values(), default=Scope.LOOSE)
        found = [self._iris[row] for row, scope in scopes.items() if scope == surest]
        return found[0] if surest != Scope.LOOSE and len(found) == 1 and found[0] in self.parsed else None

    def heads(self, cls: str) -> set[str]:
        """The classes that its label says it is: 'fruit' for 'dried fruit of a vine'."""
        mentions = (mention for mention in self.found[cls].head if mention.scope == Scope.LABEL)
        return {self._iris[mention.term] for mention in mentions} & self.parsed.keys()

    def said(self, cls: str) -> set[str]:
        """The roots of the words in a class's names and definition."""
        return self.parsed[cls].name_roots | roots(self.parsed[cls].definition)

    def share_said(self, cls: str, other: str) -> float:
        """How much of another class's name, at best, is in a class's own names and definition."""
        said, names = self.said(cls), self.parsed[other]
        each = [found for words in (names.label, *names.synonyms) if (found := roots(words))]
        return max((len(found & said) / len(found) for found in each), default=0.0)

    def echo(self, cls: str, parent: str) -> tuple[int, int]:
        """Of some of a parent's children other than `cls`, how many say its name; and their number."""
        others = sorted((self.hierarchy.children(parent) - {cls}) & self.parsed.keys())[:_MOST_COMPARED]
        return sum(self.share_said(other, parent) == 1 for other in others), len(others)


def whole_names(mentions: Iterable[Mention]) -> list[Phrase]:
    """Where the names stand that are no part of a longer one."""
    return sorted({Phrase(mention.start, mention.end) for mention in mentions if mention.whole})
