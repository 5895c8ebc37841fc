"""The names and text definitions of an ontology's live classes, as placement has read them, by IRI."""

from collections import defaultdict
from functools import cached_property

from owlembed.checking.hierarchy import Hierarchy, Link
from owlembed.embedding.words import Words
from owlembed.placement.names import Mentions
from owlembed.placement.precedents import Precedents
from owlembed.text.language import Phrase, roots
from owlembed.text.mentions import Scope

_MOST_COMPARED = 50


class Wordings:
    def __init__(self, hierarchy: Hierarchy, precedents: Precedents) -> None:
        self.hierarchy, self._iris, self._index = (
            hierarchy,
            precedents.catalogue.iris,
            precedents.reader.index,
        )
        self._rows = {cls: row for row, cls in enumerate(self._iris) if cls not in hierarchy.unsatisfiable}
        written, parsed = precedents.catalogue.wordings, precedents.reading.parsed
        self.written = {cls: written[row] for cls, row in self._rows.items()}
        self.parsed = {cls: parsed[row] for cls, row in self._rows.items()}
        self._found, self._named = precedents.reading.found, dict[Words, str | None]()
        self.names_in_labels = self._whole_names(self._found.in_label)
        self.names_in_definitions = self._whole_names(self._found.in_definition)

    def _whole_names(self, mentions: Mentions) -> dict[str, list[Phrase]]:
        """Where the names stand in each class's text that are no part of a longer one."""
        rows, _, _, starts, ends, _ = mentions.wholes()
        found = defaultdict(list)
        for row, start, end in dict.fromkeys(zip(rows.tolist(), starts.tolist(), ends.tolist(), strict=True)):
            found[self._iris[row]].append(Phrase(start, end))
        return dict(found)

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
        if name not in self._named:
            scopes = self._index.named(name)
            surest = min(scopes.values(), default=Scope.LOOSE)
            found = [self._iris[row] for row, scope in scopes.items() if scope == surest]
            sure = surest != Scope.LOOSE and len(found) == 1 and found[0] in self.parsed
            self._named[name] = found[0] if sure else None
        return self._named[name]

    def heads(self, cls: str) -> set[str]:
        """The classes that its label says it is: 'fruit' for 'dried fruit of a vine'."""
        mentions = (
            mention for mention in self._found.head.of(self._rows[cls]) if mention.scope == Scope.LABEL
        )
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
