"""The words around a mention, which tell its role: 'located in X' and 'X cell' often stand for `part of`."""

from itertools import product
from typing import NamedTuple

import numpy as np

from owlembed.embedding.words import Words
from owlembed.logic.normal import Ints
from owlembed.placement.catalogue import Catalogue
from owlembed.placement.phrases import Phrases
from owlembed.placement.reader import Reading
from owlembed.placement.tables import counts_of
from owlembed.ranking.sparse import Mask, Matrix, at, cells, find, join, matrix, row_entries
from owlembed.text.language import spaced, stems

_FILLING = frozenset("a an the some its one or more".split())
_WIDEST_GAP, _LONGEST_ROLE, _FARTHEST_WORD = 2, 5, 5
_MIXER = 0x2545F4914F6CDD1D


class _Cued(NamedTuple):
    """A term, a class that it names, and the hash of some words around that name."""

    rows: Ints
    classes: Ints
    keys: Ints

    def distinct(self, chosen: Mask | slice = slice(None)) -> "_Cued":
        rows, classes, keys = (column[chosen] for column in self)
        first = np.unique((rows * _MIXER + classes) * _MIXER + keys, return_index=True)[1]
        return _Cued(rows[first], classes[first], keys[first])


class _Lead:
    """The telling words that come before each mention in a definition."""

    def __init__(self, reading: Reading) -> None:
        definitions, self.mentions = reading.corpus.definitions, reading.found.in_definition
        telling = ~definitions.where(_FILLING.__contains__)
        self._hashed = definitions.keeping(telling).hasher()
        before, offsets = np.concatenate([[0], np.cumsum(telling)]), definitions.starts[self.mentions.rows]
        self._ends, self.start = before[offsets + self.mentions.starts], before[offsets]
        self.nearby = before[offsets + (self.mentions.starts - _FARTHEST_WORD).clip(0)]

    def hashes(self, length: int, gap: int, earliest: Ints) -> Ints:
        """Of up to `length` words that end `gap` words before the mention."""
        ends = self._ends - gap
        return self._hashed(np.maximum(ends - length, earliest), np.maximum(ends, earliest))


def _cues(reading: Reading, lead: _Lead) -> dict[str, _Cued]:
    labels, named = reading.corpus.labels, reading.found.in_label
    hashed, first = labels.hasher(), labels.starts[named.rows]
    start, end, last = first + named.starts, first + named.ends, first + labels.lengths[named.rows]

    def in_label(keys: Ints) -> _Cued:
        return _Cued(named.rows, named.terms, keys)

    def in_definition(length: int) -> _Cued:
        rows, terms, *_, whole = lead.mentions
        return _Cued(rows, terms, lead.hashes(length, 0, lead.nearby)).distinct(whole)

    return {
        "frame": in_label(hashed(first, start) * _MIXER + hashed(end, last)).distinct(),
        "word before in label": in_label(hashed(np.maximum(start - 1, first), start)).distinct(named.whole),
        "word after in label": in_label(hashed(end, np.minimum(end + 1, last))).distinct(named.whole),
        "word before": in_definition(1),
        "words before": in_definition(2),
    }


def _role_name(label: str) -> Words:
    """The words that prose would have before the role's filler."""
    words = tuple(word for word in stems(spaced(label)) if word not in _FILLING)
    return words[1:] if words[1:] and words[0] == "is" else words


class _Usage(NamedTuple):
    """The cues of one kind, with an entry or a row for each."""

    keys: Ints
    mentions: Ints
    by_role: Matrix
    """How many of them name the filler of a relation that their class states with each role."""


class Cues:
    def __init__(self, catalogue: Catalogue, reading: Reading) -> None:
        self._classes, self._roles = catalogue.size, len(catalogue.roles)
        hashes = Phrases.of(list(map(_role_name, catalogue.role_labels))).hashes()
        named = np.flatnonzero(hashes)
        self._named_roles = named[np.argsort(hashes[named])]
        self._role_hashes = hashes[self._named_roles]

        subjects, relations = cells(catalogue.restrictions)
        links = subjects * catalogue.size + catalogue.relation_fillers[relations]
        order = np.argsort(links)
        links, roles = links[order], catalogue.relation_roles[relations[order]]
        self._usage = {}
        for kind, cued in _cues(reading, _Lead(reading)).items():
            keys, cues, mentions = np.unique(cued.keys, return_inverse=True, return_counts=True)
            stated, places = join(links, cued.rows * catalogue.size + cued.classes)
            by_role = counts_of(cues[stated], roles[places], (len(keys), self._roles))
            self._usage[kind] = _Usage(keys, mentions, by_role)

    def relations(self, reading: Reading, own: Matrix, counted: Mask) -> dict[str, Matrix]:
        """For each kind of cue, the share of other mentions with the same cue that stand for each role.

        `own` has the relations of the requests that were `counted` as classes. The results have its shape.
        """
        lead, found = _Lead(reading), {}
        for kind, cued in _cues(reading, lead).items():
            usage = self._usage[kind]
            cues = find(usage.keys, cued.keys)
            known = np.flatnonzero(cues >= 0)
            places, roles = row_entries(usage.by_role, cues[known])
            rows, fillers, cues = (column[known[places]] for column in (cued.rows, cued.classes, cues))
            relations = roles * self._classes + fillers
            others = at(usage.by_role, cues, roles) - at(own, rows, relations)
            shares = others / (usage.mentions[cues] - counted[rows] + 1)
            found[kind] = matrix(rows, relations, own.shape, shares.astype(np.float32))
        return found | {"role's name": self._spelt_out(lead, own.shape)}

    def _spelt_out(self, lead: _Lead, shape: tuple[int, int]) -> Matrix:
        """How surely a definition has a role's name just before a class's."""
        mentions, parts = lead.mentions, []
        for gap, length in product(range(_WIDEST_GAP + 1), range(1, _LONGEST_ROLE + 1)):
            found, places = join(self._role_hashes, lead.hashes(length, gap, lead.start))
            relations = self._named_roles[places] * self._classes + mentions.terms[found]
            parts.append((mentions.rows[found], relations, (1 + mentions.whole[found]) / (2 + 2 * gap)))
        rows, relations, sureness = map(np.concatenate, zip(*parts, strict=True))
        return matrix(rows, relations, shape, sureness.astype(np.float32))
