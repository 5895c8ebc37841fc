"""Two slips of the hand that a label gives away: a parent swapped with a relation, and the opposite term."""

import re
from collections.abc import Iterator

from owlembed.changes import Basis, Reason
from owlembed.checking.cues import Cue, Cues, Place
from owlembed.checking.doubts import Doubt
from owlembed.checking.hierarchy import IS_A, Link
from owlembed.checking.patterns import FEWEST_PRECEDENTS
from owlembed.embedding.words import Words
from owlembed.text.language import FUNCTION_WORDS, noun_phrase, root

_INVERTED = re.compile(r", | \(")
"""Marks a label whose head does not come last, such as 'B cell, human'."""
_SCORE, _UNSUPPORTED_SCORE = 0.97, 0.8
_MOST_CROSSING = 0.02
"""Of the links between terms that have one of two opposite words, the share that may join the two sides."""


def _readings(label: Words) -> list[tuple[Words, Words]]:
    """Each way to read a label as (head, modifier): 'petal vein' and 'vein of petal' give (vein, petal)."""
    end = noun_phrase(label).end
    if end == len(label):
        return [(label[cut:], label[:cut]) for cut in range(1, end)]
    return [(label[:end], label[end + 1 :])] if label[end] == "of" else []


def _with(name: Words, old: str, new: str) -> Words:
    return tuple(new if word == old else word for word in name)


class Slips:
    def __init__(self, cues: Cues) -> None:
        self.cues, self.hierarchy, self.wordings = cues, cues.hierarchy, cues.wordings
        self.render = cues.hierarchy.ontology.render
        self._pairs: dict[tuple[str, str], int] = {}

    def swapped(self, cls: str) -> Iterator[Doubt]:
        """'petal vein' is_a petal, part_of vein"""
        if _INVERTED.search(self.wordings.written[cls].label):
            return
        links = self.wordings.links(cls)
        for head, modifier in _readings(self.wordings.parsed[cls].label):
            heads, modifiers = self.wordings.bearers(head), self.wordings.bearers(modifier)
            for parent in (link for link in links if link.role == IS_A and link.target in modifiers):
                for relation in (link for link in links if link.role != IS_A and link.target in heads):
                    if score := self._swap_score(cls, relation.target, parent.target):
                        kind, other = self.render(relation.target), self.render(parent.target)
                        text = f"by its label it is a kind of {kind}, related to {other}: the two are swapped"
                        reasons = (Reason(Basis.NAME, text),)
                        yield Doubt(cls, parent, Link(IS_A, relation.target), score, reasons)
                        yield Doubt(cls, relation, Link(relation.role, parent.target), score, reasons)

    def _swap_score(self, cls: str, head: str, parent: str) -> float:
        """Some labels put the head first: 'myotome somite 4'. The definition tells, or other terms do."""
        hierarchy, parsed = self.hierarchy, self.wordings.parsed
        genera = {pointer.target for pointer in self.cues.pointers(cls) if pointer.cue.place == Place.GENUS}
        if hierarchy.is_under(cls, head) or parent in genera:
            return 0.0
        if head in genera:
            return _SCORE
        name = parsed[parent].label
        siblings = (hierarchy.children(parent) - {cls}) & parsed.keys()
        if any(parsed[sibling].label[: len(name)] == name for sibling in siblings):
            return 0.0
        usual = self.cues.usage(Cue(Place.HEAD, target=head)).by_role.get(IS_A)
        return _SCORE if usual else _UNSUPPORTED_SCORE

    def opposites(self, cls: str) -> Iterator[Doubt]:
        """'left kidney cortex' part_of 'right kidney', where there is a 'left kidney'"""
        hierarchy, parsed = self.hierarchy, self.wordings.parsed
        own = parsed[cls]
        said = self.wordings.said(cls)
        named = {pointer.target for pointer in self.cues.pointers(cls) if pointer.cue.place == Place.LABEL}
        for link in self.wordings.links(cls):
            name = parsed[link.target].label
            unsaid = [word for word in name if root(word) not in said and word not in FUNCTION_WORDS]
            if len(unsaid) != 1 or len(name) == 1:
                continue
            for word in sorted(set(own.label) - set(name) - FUNCTION_WORDS):
                twin = self._twin(link.target, unsaid[0], word)
                if not twin or hierarchy.roles_between(cls, twin) or hierarchy.roles_between(twin, cls):
                    continue
                # The word must do the same job in both labels.
                if twin not in named and not word == own.label[0] == parsed[twin].label[0]:
                    continue
                if (pairs := self._contrasting_pairs(unsaid[0], word)) >= FEWEST_PRECEDENTS:
                    text = (
                        f'its label says "{word}" and not "{unsaid[0]}", and those words tell apart '
                        f"{pairs:,} pairs of siblings here"
                    )
                    yield Doubt(cls, link, Link(link.role, twin), _SCORE, (Reason(Basis.NAME, text),))

    def _twin(self, cls: str, old: str, new: str) -> str | None:
        """The sibling whose label has one word for another."""
        name = _with(self.wordings.parsed[cls].label, old, new)
        twin = self.wordings.named(name)
        if twin and self.wordings.parsed[twin].label == name and self.hierarchy.are_siblings(cls, twin):
            return twin
        return None

    def _contrasting_pairs(self, first: str, second: str) -> int:
        """How many pairs of siblings differ in these words alone; 0 if the two sides are often linked."""
        if (first, second) not in self._pairs:
            parsed, classes = self.wordings.parsed, self.wordings.with_word(second)
            names = [parsed[link.target].label for cls in classes for link in self.wordings.links(cls)]
            keeping = sum(second in name for name in names)
            crossing = sum(first in name and second not in name for name in names)
            crossing += sum(first in parsed[cls].label for cls in classes)
            apart = keeping >= FEWEST_PRECEDENTS and crossing <= 2 + _MOST_CROSSING * keeping
            twins = (self._twin(cls, second, first) for cls in classes if apart)
            self._pairs[first, second] = sum(twin is not None for twin in twins)
        return self._pairs[first, second]
