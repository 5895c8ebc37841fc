"""A pattern that leaves very many gaps takes one row of a list, and smaller ones mark the rows they share."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from owlembed.changes import Basis, Change, Decided, Reason, Suggestion
from owlembed.logic.terms import Compound
from owlembed.ontology.ontology import Ontology
from owlembed.ranking.triples import Triples
from owlembed.suggestions.candidates import Candidate, triple_of
from owlembed.suggestions.pattern_gaps import NO_GAP, PatternGaps
from owlembed.suggestions.results import Suggestions

MANY_GAPS = 100


class PatternUnits:
    def __init__(self, gaps: PatternGaps) -> None:
        self.gaps = gaps

    def _gap(self, axiom: Compound) -> int:
        triple = triple_of(self.gaps.forms, axiom)
        return int(self.gaps.find(Triples.of([triple]))[0]) if triple else NO_GAP

    def once(
        self, candidates: Iterable[Candidate], decided: Decided, ontology: Ontology
    ) -> Iterator[Candidate]:
        """Of each large pattern, only the first gap that is new and undecided."""
        shown = set()
        for candidate in candidates:
            gap = self._gap(candidate.axiom)
            if gap == NO_GAP or self.gaps.sizes[gap] < MANY_GAPS:
                yield candidate
                continue
            pattern = self.gaps.matches.patterns[gap]
            if pattern in shown or Change.add(candidate.axiom) in decided.withheld:
                continue
            if ontology.check(candidate.axiom) == "new":
                shown.add(pattern)
                yield candidate

    def marked(self, rows: list[Suggestion], opened: bool) -> Suggestions:
        """The rows with their patterns. In an `opened` pattern, no row stands for the others."""
        gaps = [self._gap(row.axiom) for row in rows]
        keys = [None if gap == NO_GAP else int(self.gaps.matches.patterns[gap]) for gap in gaps]
        counts, found, patterns = Counter(keys), Suggestions(), {}
        for row, gap, key in zip(rows, gaps, keys, strict=True):
            stands_for_many = key is not None and self.gaps.sizes[gap] >= MANY_GAPS and not opened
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
