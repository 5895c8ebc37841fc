"""The gaps that each naming pattern leaves, so that a pattern can be shown, and decided, as one thing."""

import re
from collections import Counter
from functools import cached_property

import numpy as np

from owlembed.logic.normal import Ints
from owlembed.logic.terms import Compound
from owlembed.owl.names import quoted
from owlembed.ranking.patterns import DIFFERENCE
from owlembed.ranking.sparse import Floats, find
from owlembed.ranking.structure import IS_A
from owlembed.ranking.tables import OntologyTables
from owlembed.ranking.triples import Triples
from owlembed.suggestions.candidates import axiom_of
from owlembed.suggestions.results import Pattern
from owlembed.support.errors import QueryError

NO_GAP = -1
_FEWEST_PRECEDENTS, _LEAST_RECORD, _DOUBT = 3, 0.1, 4
_EXAMPLES, _WORDED_BY = 3, 25


def _identifier(pattern: int) -> str:
    return f"pa{pattern % (1 << 40):010x}"


class PatternGaps:
    """Only patterns between labels count, and only those that hold now and then. A gap has its best one."""

    def __init__(self, tables: OntologyTables) -> None:
        self._tables, self.forms, patterns = tables, tables.forms, tables.patterns
        matches, records = patterns.matches, patterns.records(patterns.matches.patterns)
        record = records.entailed / (records.fitting + _DOUBT)
        live = tables.eligible[matches.subjects] & tables.eligible[matches.targets]
        sound = (records.entailed >= _FEWEST_PRECEDENTS) & (record >= _LEAST_RECORD)
        open_ = np.flatnonzero(live & sound & (matches.by_label > 0) & ~patterns.is_entailed)
        open_ = open_[np.argsort(-record[open_], kind="stable")]
        self._keys, best = np.unique(matches.triples.take(open_).keys(tables.forms), return_index=True)
        self.matches = matches.take(open_[best])
        """One for each gap."""
        self.records: Floats = record[open_[best]]
        """For each gap, the share of its pattern's pairs that hold, less for a pattern with few."""

    def find(self, triples: Triples) -> Ints:
        """Which gap each triple is, or NO_GAP."""
        return find(self._keys, triples.keys(self.forms))

    def record_of(self, triples: Triples) -> Floats:
        """0 for a triple that is no gap."""
        return np.append(self.records, np.float32(0))[self.find(triples)]

    @cached_property
    def sizes(self) -> Ints:
        """For each gap, how many its pattern leaves."""
        _, numbers, counts = np.unique(self.matches.patterns, return_inverse=True, return_counts=True)
        return counts[numbers]

    def of_pattern(self, identifier: str) -> Triples:
        for pattern in np.unique(self.matches.patterns).tolist():
            if _identifier(pattern) == identifier:
                return self.matches.triples.take(self.matches.patterns == pattern)
        raise QueryError(f"no pattern {quoted(identifier)} leaves a gap; `suggest` names those that do")

    def _label(self, concept: int) -> str:
        return self._tables.ontology.names.label(str(self.forms.concepts[concept]))

    def _role(self, role: int) -> str:
        """What stands between a subject and its target."""
        if role == IS_A:
            return "SubClassOf"
        return f"SubClassOf {self._tables.ontology.names.show(self.forms.roles[role], 'P')} some"

    def _rule(self, gap: int) -> str:
        """As in: 'X jam' SubClassOf 'Y jam', where X SubClassOf Y."""
        match = self.matches.take(np.array([gap]))
        (subject,), (role,), (target,) = match.triples
        own, theirs = (re.split(r"[\s_]+", self._label(concept)) for concept in (subject, target))
        if match.kinds[0] == DIFFERENCE:
            return f"{_masked(own, set(theirs), 'X')} {self._role(role)} {_masked(theirs, set(own), 'X')}"
        frame = set(own) & set(theirs) - set(re.split(r"[\s_]+", self._label(match.replaced[0])))
        left, right = _masked(own, set(own) - frame, "X"), _masked(theirs, set(theirs) - frame, "Y")
        return f"{left} {self._role(role)} {right}, where X {self._role(match.via[0])} Y"

    def _precedents(self, pattern: int) -> list[Compound]:
        patterns = self._tables.patterns
        matches = patterns.matches
        holding = np.flatnonzero(
            (matches.patterns == pattern) & patterns.is_entailed & (matches.by_label > 0)
        )
        spread = holding[:: max(len(holding) // _EXAMPLES, 1)][:_EXAMPLES]
        return [axiom_of(self.forms, *triple) for triple in zip(*matches.triples.take(spread), strict=True)]

    def describe(self, gap: int) -> Pattern:
        """The pattern of this gap, in the words that most of its first gaps give it."""
        pattern = self.matches.patterns[gap]
        firsts = np.flatnonzero(self.matches.patterns == pattern)[:_WORDED_BY]
        ((text, _),) = Counter(map(self._rule, firsts.tolist())).most_common(1)
        records = self._tables.patterns.records(np.array([pattern]))
        return Pattern(
            id=_identifier(int(pattern)),
            text=text,
            holding=int(records.entailed[0]),
            fitting=int(records.fitting[0]),
            gaps=int(self.sizes[gap]),
            examples=tuple(map(self._tables.ontology.render, self._precedents(pattern))),
        )


def _masked(words: list[str], hidden: set[str], variable: str) -> str:
    """The label, with the variable in the place of the hidden words."""
    first = next((place for place, word in enumerate(words) if word in hidden), None)
    kept = [
        variable if place == first else w
        for place, w in enumerate(words)
        if place == first or w not in hidden
    ]
    return quoted(" ".join(kept))
