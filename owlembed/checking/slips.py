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
_SCORE = 0.97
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
                    if self._is_head(cls, relation.target, parent.target):
                        text = (
                            f"its label has {self.render(relation.target)} for its head, which "
                            f"{self.render(parent.target)} only qualifies, so the parent and the relation are swapped"
                        )
                        reasons = (Reason(Basis.NAME, text),)
                        yield Doubt(cls, parent, Link(IS_A, relation.target), _SCORE, reasons)
                        yield Doubt(cls, relation, Link(relation.role, parent.target), _SCORE, reasons)

    def _is_head(self, cls: str, head: str, parent: str) -> bool:
        """Some labels are the other way round: 'myotome somite 4'. The definition tells, or else the siblings."""
        if self.hierarchy.is_under(cls, head):
            return False
        genera = {pointer.target for pointer in self.cues.pointers(cls) if pointer.cue.place == Place.GENUS}
        if genera & {head, parent}:
            return head in genera
        parsed, name = self.wordings.parsed, self.wordings.parsed[parent].label
        siblings = (
            parsed[other].label for other in self.hierarchy.children(parent) - {cls} if other in parsed
        )
        if any(label[: len(name)] == name for label in siblings):
            return False
        kinds = [other for other in self.hierarchy.children(head) if other in parsed]
        return bool(self.cues.usage(Cue(Place.HEAD, target=head)).by_role.get(IS_A)) or any(
            parsed[other].label[-1:] == parsed[head].label[-1:] for other in kinds
        )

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
        """How many pairs of siblings differ in these words alone; 0 if terms with the two are often linked."""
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
