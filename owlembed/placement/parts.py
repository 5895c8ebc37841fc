"""What the placers of an ontology have built. They share it, and it is handed over an edit."""

from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

from owlembed.ontology.ontology import Ontology


@dataclass
class Parts:
    built: dict[str, Any] = field(default_factory=dict)
    inherited: dict[str, Any] = field(default_factory=dict)
    """Those of earlier versions that have no successor yet."""


_PARTS = WeakKeyDictionary[Ontology, Parts]()


def parts_of(ontology: Ontology) -> Parts:
    return _PARTS.setdefault(ontology, Parts())


def hand_over(earlier: Ontology, later: Ontology) -> None:
    """Let the placers of `later` start from what those of `earlier` have built.

    What was learnt before an edit differs from what would be learnt after it. So `later` leaves the cache
    alone, which also spares a server the writing of entries that the next edit outdates.
    """
    parts = parts_of(earlier)
    _PARTS[later] = Parts(inherited=parts.inherited | parts.built)
    later.cache = None
