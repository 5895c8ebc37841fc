"""Requests that come together, where one is the parent of another."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from owlembed.changes import Basis, Reason
from owlembed.logic.terms import SUBCLASS
from owlembed.placement.catalogue import Wording
from owlembed.placement.corpus import Corpus, Parsed
from owlembed.placement.reader import Finds, Found
from owlembed.placement.requests import TermRequest
from owlembed.suggestions.candidates import Candidate
from owlembed.text.language import denied, quote, spaced, stems
from owlembed.text.mentions import Mention

_GUESSED, _GENUS, _HEAD = 0.9, 0.9, 0.6
"""The last two are about the shares of such rows that later releases confirm."""


def _length(mentions: list[Mention]) -> int:
    return mentions[0].end - mentions[0].start if mentions else 0


class Sheet:
    def __init__(self, requests: Sequence[TermRequest], wordings: Sequence[Wording]) -> None:
        corpus = Corpus(list(map(Parsed.of, wordings)))
        self._requests, self._parsed, self._index = requests, corpus.parsed, corpus.index()
        self._found = Finds(self._index, corpus, np.arange(corpus.size))
        self._parent: dict[int, int] = {}

    def has(self, name: str) -> bool:
        return bool(self._index.named(stems(spaced(name))))

    def _is_under(self, number: int | None, other: int) -> bool:
        while number is not None and number != other:
            number = self._parent.get(number)
        return number == other

    def parents(self, number: int, existing: Found) -> list[Candidate]:
        """The other request that this one names as its parent, more exactly than any existing class."""
        request, term = self._requests[number], self._parsed[number]
        options = [
            (other, _GUESSED, Reason(Basis.REVIEW, "it is the requester's guess"))
            for guess in request.parents
            for other in self._index.named(stems(spaced(guess)))
        ]
        genus = self._found[number].genus
        if (
            len(genus) == 1
            and _length(genus) > _length(existing.genus)
            and genus[0].start == term.opening.start
        ):
            words = quote(request.term.definition, genus[0].start, genus[0].end)
            options.append(
                (
                    genus[0].term,
                    _GENUS,
                    Reason(Basis.DEFINITION, f'its definition gives the genus "{words}"', quote=words),
                )
            )
        head = self._found[number].head
        if (
            len(head) == 1
            and _length(head) > _length(existing.head)
            and not denied(term.label, head[0].start)
        ):
            options.append((head[0].term, _HEAD, Reason(Basis.NAME, "its label contains the other's name")))
        for other, score, reason in options:
            if not self._is_under(other, number):
                self._parent[number] = other
                axiom = (SUBCLASS, request.term.iri, self._requests[other].term.iri)
                return [
                    Candidate(
                        score,
                        axiom,
                        partial(list, [reason, Reason(Basis.NOTE, "the parent is requested too")]),
                    )
                ]
        return []
