"""What the wording round a name says of the class that it names, as the ontology's own terms show.

In 'leaf development', the cue '… development' points at 'leaf'. If nearly all terms with that cue are related
to what it points at by one property, the few that are not stand out.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from owlembed.checking.hierarchy import IS_A
from owlembed.checking.wording import Wordings
from owlembed.embedding.words import Words
from owlembed.text.language import CONNECTIVES, FUNCTION_WORDS, Phrase, denied

_ARTICLES = {"a", "an", "the", "some", "any"}
_LEADING_WORDS, _FIRST_WORDS = 3, 25
"""How many words before a name make a definition's cue, and how far into a definition names count."""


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
    phrase: Phrase
    """The words to quote."""


class Usage(NamedTuple):
    users: dict[str, str]
    """The terms that have a cue, each with what it points at."""
    by_role: dict[str, list[str]]
    """Those that are related to their target by each role."""

    @property
    def role(self) -> str | None:
        """The commonest."""
        roles = sorted(self.by_role)
        return max(roles, key=lambda role: (len(self.by_role[role]), role == IS_A), default=None)


class Cues:
    def __init__(self, wordings: Wordings, checked: Iterable[str]) -> None:
        self.hierarchy, self.wordings = wordings.hierarchy, wordings
        own = self.hierarchy.ontology.own_classes.union(checked)
        self._pointers = {
            cls: [*self._in_label(cls), *self._in_definition(cls)] for cls in wordings.parsed if cls in own
        }
        self._users: dict[Cue, dict[str, str]] = defaultdict(dict)
        for cls, pointers in self._pointers.items():
            for pointer in pointers:
                self._users[pointer.cue].setdefault(cls, pointer.target)
        self._usage: dict[Cue, Usage] = {}

    def pointers(self, cls: str) -> list[Pointer]:
        return self._pointers.get(cls, [])

    def _in_label(self, cls: str) -> Iterator[Pointer]:
        words = self.wordings.parsed[cls].label
        ends_in_head = not self.wordings.written[cls].label.endswith(")")
        for phrase in self.wordings.names_in_labels.get(cls, ()):
            before, name, after = words[: phrase.start], words[phrase.start : phrase.end], words[phrase.end :]
            if (before or after) and (target := self.wordings.named(name)) and target != cls:
                yield Pointer(Cue(Place.LABEL, before, after), target, name, phrase)
                adjectives = FUNCTION_WORDS.isdisjoint(before) and not denied(words, phrase.start)
                if ends_in_head and adjectives and not after:
                    yield Pointer(Cue(Place.HEAD, target=target), target, name, phrase)

    def _in_definition(self, cls: str) -> Iterator[Pointer]:
        words, opening = self.wordings.parsed[cls].definition, self.wordings.parsed[cls].opening
        for start, end in self.wordings.names_in_definitions.get(cls, ()):
            following = words[end] if end < len(words) else None
            ends_phrase = following is None or following in CONNECTIVES or end == opening.end
            if start > _FIRST_WORDS or not (ends_phrase or following == "and"):
                continue
            name = words[start:end]
            if not (target := self.wordings.named(name)) or target == cls:
                continue
            if start == opening.start and end >= opening.end and ends_phrase:
                cue = Cue(Place.GENUS, after=("of",) if following == "of" else (), target=target)
                yield Pointer(cue, target, name, Phrase(0, end))
            elif start > opening.end and following not in ("of", "to") and not denied(words, start):
                places = [place for place in range(start) if words[place] not in _ARTICLES][-_LEADING_WORDS:]
                cue = Cue(Place.DEFINITION, tuple(words[place] for place in places))
                yield Pointer(cue, target, name, Phrase(places[0], end))

    def usage(self, cue: Cue) -> Usage:
        if cue not in self._usage:
            users, by_role = self._users.get(cue, {}), defaultdict(list)
            for cls, target in users.items():
                for role in self.hierarchy.roles_between(cls, target):
                    by_role[role].append(cls)
            self._usage[cue] = Usage(users, dict(by_role))
        return self._usage[cue]

    @cached_property
    def genus_share(self) -> float:
        """Of the terms whose definitions open with a class, the share that are under it."""
        genera = (users for cue, users in self._users.items() if cue.place == Place.GENUS and not cue.after)
        kept = [self.hierarchy.is_under(cls, genus) for users in genera for cls, genus in users.items()]
        return sum(kept) / max(len(kept), 1)
