"""Where a text names a term."""

from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple


class Scope(IntEnum):
    """What a name is to its term, the surest first."""

    IDENTIFIER = 0
    LABEL = 1
    EXACT = 2
    LOOSE = 3
    """A broad, narrow or related synonym."""


class Mention(NamedTuple):
    term: int
    scope: Scope
    start: int
    end: int
    whole: bool
    """Whether it is not a part of a longer name."""


def wholes(mentions: Iterable[Mention]) -> list[Mention]:
    return [mention for mention in mentions if mention.whole]
