"""Naming patterns, mined from the ontology itself, and how often each one holds there.

difference     'positive X' ⊑ 'X' is seen often, so try it for every X
substitution   'oak' ⊑ 'tree', so try 'oak leaf' ⊑ 'tree leaf'
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from owlembed.logic.normal import Ints
from owlembed.ranking.lexicon import Lexicon, Phrases, Spans
from owlembed.ranking.sparse import (
    Floats,
    at,
    cells,
    find,
    join,
    matrix,
    row_entries,
    sizes,
    strongest,
    without,
)
from owlembed.ranking.structure import IS_A, Structure

DIFFERENCE, SUBSTITUTION, RELATED_SUBSTITUTION = KINDS = range(3)
SALT = 0x2545F4914F6CDD1D  # spreads small numbers over the hashes
_CHUNK = 4_000_000


class Matches(NamedTuple):
    """Axioms `subject ⊑ target` or `subject ⊑ ∃role.target` that a pattern proposes."""

    subjects: Ints
    roles: Ints
    targets: Ints
    kinds: Ints
    patterns: Ints
    by_label: Ints
    """1 if both names are labels, 0 if one is a synonym."""
    parts: Ints
    """(n, 3), for a substitution: the term replaced, how it is related, and its replacement."""

    def take(self, index: Ints) -> "Matches":
        return Matches(*(column[index] for column in self))


class Patterns:
    def __init__(self, structure: Structure, lexicon: Lexicon) -> None:
        self.structure, self.lexicon = structure, lexicon
        self._mine_differences()
        found = self.match(lexicon.names, lexicon.name_spans)
        found = found.take(np.flatnonzero(found.subjects != found.targets))
        self.matches = found = found.take(np.argsort(found.subjects, kind="stable"))
        self.true = structure.holds(found.subjects, found.roles, found.targets)
        self._patterns, index = np.unique(found.patterns, return_inverse=True)
        restrictions = structure.restriction_ids(found.roles, found.targets)
        direct = np.where(
            found.roles == IS_A,
            at(structure.parents, found.subjects, found.targets),
            (restrictions >= 0) * at(structure.restrictions, found.subjects, restrictions)
            if len(structure.roles)
            else 0,
        )
        # A pattern's record counts each pair of concepts once, however many synonyms repeat it.
        once = np.unique(
            found.patterns + (found.subjects * structure.size + found.targets) * SALT, return_index=True
        )[1]
        counts = [
            np.bincount(index[once], w, len(self._patterns) + 1)
            for w in (None, self.true[once], direct[once])
        ]
        self._records = np.column_stack(counts).astype(np.float32)

    def records(self, patterns: Ints) -> Floats:
        """(n, 3): the pairs that each pattern fits, those of them entailed, and those stated directly."""
        return self._records[find(self._patterns, patterns)]  # the last row is zero

    @cached_property
    def by_target(self) -> tuple[Ints, Ints]:
        """Each match's `role * concepts + target`, sorted, and its subject."""
        keys = self.matches.roles * self.structure.size + self.matches.targets
        order = np.argsort(keys, kind="stable")
        return keys[order], self.matches.subjects[order]

    def of(self, concepts: Ints) -> Matches:
        """The matches of these concepts, with subjects numbered by their place in `concepts`."""
        owners, places = join(self.matches.subjects, concepts)
        return self.matches.take(places)._replace(subjects=owners)

    def _mine_differences(self) -> None:
        structure, lexicon = self.structure, self.lexicon
        subs, sups = cells(structure.ancestors)
        nf3 = structure.forms.rows["nf3"]
        roles = np.concatenate([np.full(len(subs), IS_A), nf3[:, 1]])
        subs, sups = np.concatenate([subs, nf3[:, 0]]), np.concatenate([sups, nf3[:, 2]])
        differences = lexicon.hashes[subs] - lexicon.hashes[sups]
        usable = np.flatnonzero(
            (lexicon.hashes[subs] != 0) & (lexicon.hashes[sups] != 0) & (differences != 0)
        )
        _, first, counts = np.unique(
            (differences + roles * SALT)[usable], return_index=True, return_counts=True
        )
        examples = usable[first[counts > 1]]
        self._differences, self._roles = differences[examples], roles[examples]
        # A difference is tried on the names that have the rarest word that it takes away.
        before, after = lexicon.words[subs[examples]], lexicon.words[sups[examples]]
        removed = without(before, after)
        rules, words = cells(strongest(lexicon.weighted(removed), 1))
        self._triggers = matrix(words, rules, removed.shape[::-1])

    def match(self, phrases: Phrases, spans: Spans) -> Matches:
        parts = [*self._by_difference(phrases), *self._by_substitution(phrases, spans)]
        return Matches(*map(np.concatenate, zip(*parts, strict=True)))

    def _matches(
        self,
        phrases: Phrases,
        tried: Ints,
        hashes: Ints,
        roles: Ints,
        kind: int,
        patterns: Ints,
        parts: Ints | None = None,
    ) -> Matches:
        found, names = self.lexicon.lookup(hashes)
        tried, roles = tried[found], roles[found]
        return Matches(
            phrases.owners[tried],
            roles,
            self.lexicon.names.owners[names],
            np.full(len(found), kind),
            patterns[found] + (roles * len(KINDS) + kind) * SALT,
            (phrases.primary[tried] & self.lexicon.names.primary[names]).astype(np.int64),
            np.full((len(found), 3), -1) if parts is None else parts[found],
        )

    def _by_difference(self, phrases: Phrases) -> list[Matches]:
        tried, words = cells(self.lexicon.phrase_words(phrases))
        pieces = int(sizes(self._triggers)[words].sum()) // _CHUNK + 1
        found = []
        for part in np.array_split(np.arange(len(words)), pieces):
            owners, rules = row_entries(self._triggers, words[part])
            names, differences = tried[part][owners], self._differences[rules]
            hashes = phrases.hashes[names] - differences
            found.append(self._matches(phrases, names, hashes, self._roles[rules], DIFFERENCE, differences))
        return found

    def _by_substitution(self, phrases: Phrases, spans: Spans) -> list[Matches]:
        structure = self.structure
        frames = phrases.hashes[spans.phrases] - spans.hashes
        inside = np.flatnonzero(frames)

        def substitute(owners: Ints, via: Ints, others: Ints, roles: Ints, kind: int) -> Matches:
            usable = (self.lexicon.hashes[others] != 0) & (others != spans.concepts[inside[owners]])
            chosen, via, others, roles = inside[owners[usable]], via[usable], others[usable], roles[usable]
            hashes, patterns = (
                frames[chosen] + self.lexicon.hashes[others],
                frames[chosen] + (via << 20) * SALT,
            )
            parts = np.column_stack([spans.concepts[chosen], via, others])
            return self._matches(phrases, spans.phrases[chosen], hashes, roles, kind, patterns, parts)

        owners, ancestors = row_entries(structure.ancestors, spans.concepts[inside])
        is_a = np.full(len(owners), IS_A)
        found = [substitute(owners, is_a, ancestors, is_a, SUBSTITUTION)]
        owners, restrictions = row_entries(structure.restrictions, spans.concepts[inside])
        via, fillers = structure.roles[restrictions], structure.stated_fillers[restrictions]
        for roles in (via, np.full(len(owners), IS_A)):
            found.append(substitute(owners, via, fillers, roles, RELATED_SUBSTITUTION))
        return found
