"""How far the wording of a class bears out an axiom about it."""

from collections.abc import Set
from functools import cache
from itertools import chain
from typing import NamedTuple

from owlembed.gaps.objections import Objection, Worded, objections
from owlembed.placement.precedents import Precedents
from owlembed.ranking.sparse import find, row, sizes
from owlembed.text.language import roots
from owlembed.text.mentions import Mention, Scope

SEPARATE = "separate branches"
"""The measure of an axiom that joins what the ontology has so far kept apart."""
_LARGE_BRANCH = 50


class _Known(NamedTuple):
    """The roots of the words that a class answers to, and its superclasses."""

    implied: set[str]
    """Those of its names, its genus, its superclasses and its fillers, and of what its label names."""
    text: set[str]
    """Also those of its definition."""
    above: set[int]


class WordingCheck:
    def __init__(self, precedents: Precedents) -> None:
        self._catalogue, self._reading = precedents.catalogue, precedents.reading
        self._weight = precedents.reader.roots.weight
        self._known = cache(self._find_known)
        self._separate, self._sizes = cache(self._share_no_class), sizes(self._catalogue.descendants)

    def _worded(self, cls: int) -> Worded:
        return Worded(cls, self._reading.parsed[cls], self._reading.found[cls])

    def _find_known(self, cls: int) -> _Known:
        catalogue, parsed = self._catalogue, self._reading.parsed
        term, above = parsed[cls], row(catalogue.ancestors, cls).tolist()
        fillers = catalogue.relation_fillers[row(catalogue.inherited, cls)].tolist()
        named = [mention.term for mention in self._reading.found[cls].in_label if mention.whole]
        others = {*above, *fillers, *chain(*(row(catalogue.ancestors, other).tolist() for other in named))}
        implied = term.name_roots | roots(chain(term.genus_words, *(parsed[other].label for other in others)))
        return _Known(implied, implied | roots(term.definition), set(above))

    def share(self, words: Set[str], within: Set[str]) -> float:
        """A rare word counts for more. Of no words, all are within."""
        whole = sum(map(self._weight, sorted(words)))
        return sum(map(self._weight, sorted(words & within))) / whole if whole else 1

    def objections(self, subject: int, target: int, is_relation: bool) -> list[Objection]:
        return objections(self._worded(subject), self._worded(target), is_relation)

    def genus(self, subject: int, target: int) -> Mention | None:
        """Where the subject's definition opens with a name of the target, unless a superclass has it too."""
        found = self._reading.found[subject]
        genus = next((m for m in found.genus if m.term == target and m.scope != Scope.LOOSE), None)
        if genus is None:
            return None
        # A superclass's name may also hold the genus, as 'group of persons' holds 'persons'.
        around = [m for m in found.in_definition if m.start <= genus.start and genus.end <= m.end]
        return None if any(m.term in self._known(subject).above for m in (*found.genus, *around)) else genus

    def mention(self, subject: int, target: int) -> Mention | None:
        """Where the subject's definition names the target, after any repeat of the subject's own name."""
        start, found = self._reading.parsed[subject].opening.start, self._reading.found[subject]
        return next(
            (m for m in found.in_definition if m.term == target and m.whole and m.start >= start), None
        )

    def _share_no_class(self, first: int, second: int) -> bool:
        descendants = self._catalogue.descendants
        return not (find(row(descendants, first), row(descendants, second)) >= 0).any()

    def separate_branches(self, subject: int, target: int) -> tuple[int, int] | None:
        """The two branches that the axiom would join, if they are large and no class is in both yet."""
        own, theirs = self._known(subject).above, set(row(self._catalogue.ancestors, target).tolist())
        if own <= theirs or theirs <= own:
            return None
        first, second = (
            max(sorted(only), key=self._sizes.__getitem__) for only in (own - theirs, theirs - own)
        )
        if min(self._sizes[first], self._sizes[second]) >= _LARGE_BRANCH and self._separate(first, second):
            return first, second
        return None

    def measures(self, subject: int, target: int, is_relation: bool) -> dict[str, float]:
        """Each is from 0 to 1. Those that are left out are 0."""
        other, known = self._reading.parsed[target], self._known(subject)
        names = [words for words in map(roots, (other.label, *other.synonyms)) if words]
        measures: dict[str, float] = {
            "name is implied": any(name <= known.implied for name in names),
            "name is within text": any(name <= known.text for name in names),
            "is named in definition": self.mention(subject, target) is not None,
        }
        if is_relation:
            measures = {f"filler's {name}": value for name, value in measures.items()}
        else:
            measures |= self._as_superclass(subject, target)
        return measures | {objection.fault: 1 for objection in self.objections(subject, target, is_relation)}

    def _as_superclass(self, subject: int, target: int) -> dict[str, float]:
        parsed, known, genus = self._reading.parsed, self._known(subject), self.genus(subject, target)
        term, other = parsed[subject], parsed[target]
        if not other.label:
            return {"target is nameless": 1}
        differentia = roots(other.definition) - roots(other.label) - roots(other.genus_words)
        return {
            "is whole genus": genus is not None and genus.start == term.opening.start,
            "label ends with target's": term.label[-len(other.label) :] == other.label,
            "same first word": len(other.label) > 1 and term.label[:1] == other.label[:1],
            "shares a name": bool({term.label, *term.synonyms} & {other.label, *other.synonyms}),
            "namesake above": any(parsed[cls].label == other.label for cls in known.above),
            "differentia unmet": 1 - self.share(differentia, known.text),
            "label starts with target's": term.label[: len(other.label)] == other.label,
            SEPARATE: self.separate_branches(subject, target) is not None,
        }
