"""A pattern that leaves very many gaps takes one row of a list, and smaller ones mark the rows they share."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

from owlembed.changes import Basis, Change, Decided, Reason, Suggestion
from owlembed.logic.terms import Compound
from owlembed.ontology.ontology import Ontology
from owlembed.ranking.triples import Triples
from owlembed.suggestions.candidates import Candidate, triple_of
from owlembed.suggestions.pattern_gaps import NO_GAP, PatternGaps
from owlembed.suggestions.results import Suggestions

MANY_GAPS, _LEADING = 100, 3000


class PatternUnits:
    def __init__(self, gaps: PatternGaps) -> None:
        self.gaps = gaps

    def _gap(self, axiom: Compound) -> int:
        triple = triple_of(self.gaps.forms, axiom)
        return int(self.gaps.find(Triples.of([triple]))[0]) if triple else NO_GAP

    def once(
        self, candidates: Iterable[Candidate], decided: Decided, ontology: Ontology
    ) -> Iterator[Candidate]:
        """Of each large pattern, only the first gap that is new and undecided.

        It is chosen at once, since the reasoner holds other rows while a list is being vetted.
        """
        candidates, leading, shown = iter(candidates), [], set()
        for candidate in islice(candidates, _LEADING):
            pattern = self._large_pattern(candidate.axiom)
            if pattern is None:
                leading.append(candidate)
            elif pattern not in shown and Change.add(candidate.axiom) not in decided.withheld:
                if ontology.check(candidate.axiom) != "new":
                    continue
                shown.add(pattern)
                leading.append(candidate)
        return chain(leading, (other for other in candidates if self._large_pattern(other.axiom) is None))

    def _large_pattern(self, axiom: Compound) -> int | None:
        gap = self._gap(axiom)
        if gap == NO_GAP or self.gaps.sizes[gap] < MANY_GAPS:
            return None
        return int(self.gaps.matches.patterns[gap])

    def marked(self, rows: list[Suggestion], opened: bool) -> Suggestions:
        """The rows with their patterns. In an `opened` pattern, no row stands for the others."""
        gaps = [self._gap(row.axiom) for row in rows]
        keys = [None if gap == NO_GAP else int(self.gaps.matches.patterns[gap]) for gap in gaps]
        counts, found, patterns = Counter(keys), Suggestions(), {}
        for row, gap, key in zip(rows, gaps, keys, strict=True):
            stands_for_many = not opened and self._large_pattern(row.axiom) is not None
            if key is None or (counts[key] == 1 and not stands_for_many):
                found.rows.append(row)
                continue
            if key not in patterns:
                patterns[key] = self.gaps.describe(gap)
            pattern, reasons = patterns[key], row.reasons
            if stands_for_many:
                found.patterns.append(pattern)
                text = (
                    f"it stands for the {pattern.gaps:,} gaps of a pattern that holds for "
                    f"{pattern.holding:,} of {pattern.fitting:,} pairs (--pattern {pattern.id} lists them)"
                )
                reasons = (Reason(Basis.PATTERN, text), *reasons)
            found.rows.append(replace(row, pattern=pattern.text, reasons=reasons))
        return found
