"""What the wording round a name says of the class that it names, as the ontology's own terms show.

In 'leaf development', the cue '… development' points at 'leaf'. If nearly all terms with that cue are related
to what it points at by one property, the few that are not stand out.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from owlembed.checking.hierarchy import IS_A
from owlembed.checking.wording import Wordings
from owlembed.embedding.words import Words
from owlembed.text.language import CONNECTIVES, FUNCTION_WORDS, denied, quote, spaced, stems

_ARTICLES = {"a", "an", "the", "some", "any"}
_LEADING_WORDS = 3
_FULL_STOP = re.compile(r"\. [A-Z]")


class Place(StrEnum):
    """Where a name stands."""

    GENUS = "genus"
    """It opens the text definition."""
    HEAD = "head"
    """It ends the label, after some adjectives."""
    LABEL = "label"
    DEFINITION = "definition"


class Cue(NamedTuple):
    place: Place
    before: Words = ()
    after: Words = ()
    target: str = ""
    """A genus or a head is as reliable as that name is, so each has its own cue."""


class Pointer(NamedTuple):
    """A cue in one term's wording."""

    cue: Cue
    target: str
    name: Words
    quote: str


class Usage(NamedTuple):
    """The terms that have a cue, each with what it points at."""

    users: dict[str, str]
    by_role: dict[str, list[str]]
    """Those that are related to their target by each role."""

    @property
    def role(self) -> str | None:
        """The commonest."""
        return max(sorted(self.by_role), key=lambda role: (len(self.by_role[role]), role == IS_A), default=None)


class Cues:
    def __init__(self, wordings: Wordings) -> None:
        self.hierarchy, self.wordings = wordings.hierarchy, wordings
        self._pointers = {
            cls: [*self._in_label(cls), *self._in_definition(cls)]
            for cls in wordings.classes
            if cls in self.hierarchy.ontology.own_classes
        }
        self._users: dict[Cue, dict[str, str]] = defaultdict(dict)
        for cls, pointers in self._pointers.items():
            for pointer in pointers:
                self._users[pointer.cue].setdefault(cls, pointer.target)
        self._usage: dict[Cue, Usage] = {}

    def pointers(self, cls: str) -> list[Pointer]:
        return self._pointers.get(cls, [])

    def _in_label(self, cls: str) -> Iterator[Pointer]:
        words, label = self.wordings.parsed[cls].label, spaced(self.wordings.written[cls].label)
        for (start, end), target in self.wordings.names_in(words, cls).items():
            name, text = words[start:end], quote(label, start, end)
            yield Pointer(Cue(Place.LABEL, words[:start], words[end:]), target, name, text)
            if end == len(words) and FUNCTION_WORDS.isdisjoint(words[:start]) and not denied(words, start):
                yield Pointer(Cue(Place.HEAD, target=target), target, name, text)

    def _in_definition(self, cls: str) -> Iterator[Pointer]:
        own, definition = self.wordings.parsed[cls], self.wordings.written[cls].definition
        words = own.definition
        if stop := _FULL_STOP.search(definition):  # later sentences are remarks
            words = stems(definition[: stop.start()])
        for (start, end), target in self.wordings.names_in(words, cls).items():
            following = words[end] if end < len(words) else None
            if start == own.opening.start and end >= own.opening.end:
                if following in CONNECTIVES or following is None or end == own.opening.end:
                    cue = Cue(Place.GENUS, after=("of",) if following == "of" else (), target=target)
                    yield Pointer(cue, target, words[start:end], quote(definition, 0, end))
            elif start > own.opening.end and not denied(words, start):
                if following in (None, "and") or (following in CONNECTIVES and following != "of"):
                    places = [place for place in range(start) if words[place] not in _ARTICLES][-_LEADING_WORDS:]
                    cue = Cue(Place.DEFINITION, tuple(words[place] for place in places))
                    yield Pointer(cue, target, words[start:end], quote(definition, places[0], end))

    def usage(self, cue: Cue) -> Usage:
        if cue not in self._usage:
            users, by_role = self._users.get(cue, {}), defaultdict(list)
            for cls, target in users.items():
                for role in self.hierarchy.roles_between(cls, target):
                    by_role[role].append(cls)
            self._usage[cue] = Usage(users, dict(by_role))
        return self._usage[cue]

    @cached_property
    def genus_record(self) -> tuple[int, int]:
        """Of the definitions that open with a class, how many of their terms are under it; and their number."""
        cues = [cue for cue in self._users if cue.place == Place.GENUS and not cue.after]
        usages = list(map(self.usage, cues))
        return sum(len(usage.by_role.get(IS_A, ())) for usage in usages), sum(len(u.users) for u in usages)
