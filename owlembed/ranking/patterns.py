"""Naming patterns, mined from the ontology itself, and how often each one holds there.

difference            'positive X' ⊑ 'X' is seen often, so try it for every X
substitution          'oak' ⊑ 'tree', so try 'oak leaf' ⊑ 'tree leaf'
related substitution  'leaf' ⊑ ∃'part of'.'tree', so try 'leaf growth' under, or part of, 'tree growth'

A pattern goes by a hash. `lexicon` says how hashes stand for the words that two names differ in.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from owlembed.logic.normal import Ints
from owlembed.ranking.lexicon import Lexicon, Phrases, Spans
from owlembed.ranking.sparse import Floats, cells, find, join, matrix, row_entries, sizes, strongest, without
from owlembed.ranking.structure import IS_A, Structure
from owlembed.ranking.triples import Triples

DIFFERENCE, SUBSTITUTION, RELATED_SUBSTITUTION = PATTERN_KINDS = range(3)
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
    # A substitution rests on `replaced ⊑ replacement` or `replaced ⊑ ∃via.replacement`. Else these are -1.
    replaced: Ints
    via: Ints
    replacements: Ints

    @property
    def triples(self) -> Triples:
        return Triples(self.subjects, self.roles, self.targets)

    def take(self, index: Ints) -> "Matches":
        return Matches(*(column[index] for column in self))


class Records(NamedTuple):
    """For each of some patterns, counts of pairs of concepts."""

    fitting: Floats
    """Those whose names fit it."""
    entailed: Floats
    """Those of them for which its axiom follows."""
    direct: Floats
    """Those for which it is stated, or is a direct subsumption."""


class Patterns:
    def __init__(self, structure: Structure, lexicon: Lexicon) -> None:
        self.structure, self.lexicon = structure, lexicon
        self._mine_differences()
        matches = self.match(lexicon.names, lexicon.name_spans)
        matches = matches.take(np.flatnonzero(matches.subjects != matches.targets))
        self.matches = matches.take(np.argsort(matches.subjects, kind="stable"))
        """Of all concepts, ordered by subject."""
        self.is_entailed = structure.holds(*self.matches.triples)
        self._patterns, numbers = np.unique(self.matches.patterns, return_inverse=True)
        self._records = self._count(numbers)

    def _count(self, numbers: Ints) -> Records:
        """`numbers` has each match's pattern. A last record, of zeros, serves for unknown patterns."""
        structure, matches = self.structure, self.matches
        is_direct = structure.states(*matches.triples, parents=structure.parents)
        # Each pair of concepts counts once, however many synonyms repeat it.
        keys = matches.patterns + (matches.subjects * structure.size + matches.targets) * SALT
        _, once = np.unique(keys, return_index=True)

        def count(chosen: Ints) -> Floats:
            return np.bincount(numbers[chosen], minlength=len(self._patterns) + 1).astype(np.float32)

        return Records(count(once), count(once[self.is_entailed[once]]), count(once[is_direct[once]]))

    def records(self, patterns: Ints) -> Records:
        places = find(self._patterns, patterns)
        return Records(*(counts[places] for counts in self._records))

    def of(self, concepts: Ints) -> Matches:
        """The matches of these concepts, with subjects numbered by their place in `concepts`."""
        owners, places = join(self.matches.subjects, concepts)
        return self.matches.take(places)._replace(subjects=owners)

    @cached_property
    def _by_right_side(self) -> tuple[Ints, Ints]:
        """Each match's `role * concepts + target`, sorted, and its subject."""
        keys = self.matches.roles * self.structure.size + self.matches.targets
        order = np.argsort(keys, kind="stable")
        return keys[order], self.matches.subjects[order]

    def subjects_of(self, roles: Ints, targets: Ints) -> tuple[Ints, Ints]:
        """(i, subject) for each match that has roles[i] and targets[i]."""
        keys, subjects = self._by_right_side
        owners, places = join(keys, roles * self.structure.size + targets)
        return owners, subjects[places]

    def _mine_differences(self) -> None:
        """A rule is a difference between two labels that goes with one role at least twice."""
        lexicon, hashes = self.lexicon, self.lexicon.hashes
        descendants, ancestors = cells(self.structure.ancestors)
        subsumptions = Triples(descendants, np.full(len(ancestors), IS_A), ancestors)
        subs, roles, sups = Triples.concatenate([subsumptions, Triples(*self.structure.forms.rows["nf3"].T)])
        differences = hashes[subs] - hashes[sups]
        usable = np.flatnonzero((hashes[subs] != 0) & (hashes[sups] != 0) & (differences != 0))
        _, firsts, counts = np.unique(
            (differences + roles * SALT)[usable], return_index=True, return_counts=True
        )
        examples = usable[firsts[counts > 1]]
        self._rule_differences, self._rule_roles = differences[examples], roles[examples]
        # A rule is tried on the names that have the rarest word that it takes away.
        taken_away = without(lexicon.words[subs[examples]], lexicon.words[sups[examples]])
        rules, words = cells(strongest(lexicon.weighted(taken_away), 1))
        self._rules_of_word = matrix(words, rules, taken_away.shape[::-1])

    def match(self, phrases: Phrases, spans: Spans) -> Matches:
        """What the patterns propose for the owners of these names. `spans` are the names inside them."""
        parts = [*self._by_difference(phrases), *self._by_substitution(phrases, spans)]
        return Matches(*map(np.concatenate, zip(*parts, strict=True)))

    def _existing(
        self,
        phrases: Phrases,
        *,
        kind: int,
        tried: Ints,
        wanted: Ints,
        roles: Ints,
        patterns: Ints,
        premises: Triples | None = None,
    ) -> Matches:
        """Each array has an entry for each try: of a phrase, for a name with the `wanted` hash."""
        names = self.lexicon.names
        hits, target_names = self.lexicon.lookup(wanted)
        tried, roles, unused = tried[hits], roles[hits], np.full(len(hits), -1)
        replaced, via, replacements = (unused, unused, unused) if premises is None else premises.take(hits)
        return Matches(
            subjects=phrases.owners[tried],
            roles=roles,
            targets=names.owners[target_names],
            kinds=np.full(len(hits), kind),
            patterns=patterns[hits] + (roles * len(PATTERN_KINDS) + kind) * SALT,
            by_label=(phrases.primary[tried] & names.primary[target_names]).astype(np.int64),
            replaced=replaced,
            via=via,
            replacements=replacements,
        )

    def _by_difference(self, phrases: Phrases) -> Iterator[Matches]:
        phrase_of_word, words = cells(self.lexicon.phrase_words(phrases))
        pieces = int(sizes(self._rules_of_word, words).sum()) // _CHUNK + 1
        for part in np.array_split(np.arange(len(words)), pieces):
            owners, rules = row_entries(self._rules_of_word, words[part])
            tried, differences = phrase_of_word[part][owners], self._rule_differences[rules]
            yield self._existing(
                phrases,
                kind=DIFFERENCE,
                tried=tried,
                wanted=phrases.hashes[tried] - differences,
                roles=self._rule_roles[rules],
                patterns=differences,
            )

    def _by_substitution(self, phrases: Phrases, spans: Spans) -> Iterator[Matches]:
        structure, hashes = self.structure, self.lexicon.hashes
        # A span's frame is the rest of its phrase. A span that fills its phrase has none.
        frames = phrases.hashes[spans.phrases] - spans.hashes
        framed = np.flatnonzero(frames)

        def substitute(kind: int, chosen: Ints, via: Ints, replacements: Ints, roles: Ints) -> Matches:
            """Put each of `replacements` in the place of its `chosen` span."""
            premises = Triples(spans.concepts[chosen], via, replacements)
            usable = (hashes[replacements] != 0) & (replacements != premises.subjects)
            chosen, premises = chosen[usable], premises.take(usable)
            return self._existing(
                phrases,
                kind=kind,
                tried=spans.phrases[chosen],
                wanted=frames[chosen] + hashes[premises.targets],
                roles=roles[usable],
                patterns=frames[chosen] + (premises.roles << 20) * SALT,
                premises=premises,
            )

        owners, ancestors = row_entries(structure.ancestors, spans.concepts[framed])
        is_a = np.full(len(owners), IS_A)
        yield substitute(SUBSTITUTION, framed[owners], via=is_a, replacements=ancestors, roles=is_a)
        owners, restrictions = row_entries(structure.restrictions, spans.concepts[framed])
        via, fillers = structure.roles[restrictions], structure.stated_fillers[restrictions]
        for roles in (via, np.full(len(owners), IS_A)):
            yield substitute(RELATED_SUBSTITUTION, framed[owners], via=via, replacements=fillers, roles=roles)
