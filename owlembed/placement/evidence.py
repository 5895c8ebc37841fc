"""The reasons for and against a place, in words. What rests on the text definition quotes it."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np

from owlembed.changes import Basis, Reason
from owlembed.owl.names import Names, quoted
from owlembed.placement.catalogue import Definition, Relation, Wording
from owlembed.placement.comparison import Comparison
from owlembed.placement.shortlist import Ranking
from owlembed.ranking.sparse import Matrix, row
from owlembed.text.language import contains, denied, negated, quote
from owlembed.text.mentions import Mention

_EXAMPLES, _ALIKE, _BOXES_AGREE, _LEAD_IN = 2, 0.2, 0.1, 3


class Evidence:
    """About one request of a comparison."""

    def __init__(self, names: Names, comparison: Comparison, request: int, wording: Wording) -> None:
        self._names, self._catalogue, self._wording = names, comparison.catalogue, wording
        self._precedents, self._request = comparison.precedents, request
        self._term, self._found = comparison.reading.parsed[request], comparison.reading.found[request]
        near = row(comparison.neighbours["all"], request)
        likeness = comparison.likeness["all"][request, near]
        order = np.argsort(-likeness, kind="stable")
        self._alike = near[order[likeness[order] >= _ALIKE * min(1, 2 * likeness.max(initial=0))]].tolist()
        self._box_chances = comparison.box_chances if comparison.boxes else None

    def _show(self, cls: int) -> str:
        return self._names.show(self._catalogue.iris[cls])

    def _precedent(self, links: Matrix, column: int, singular: str, plural: str) -> list[Reason]:
        """The most alike classes that have `column` among their `links`."""
        having = [cls for cls in self._alike if column in row(links, cls)]
        if not having:
            return []
        examples = " and ".join(map(self._show, having[:_EXAMPLES]))
        return [
            Reason(Basis.NEIGHBOURS, f"it is like {examples}, which {plural if having[1:] else singular}")
        ]

    def _quoting(self, mention: Mention, wording: str, lead_in: int = 0) -> Reason:
        against = denied(self._term.definition, mention.start)
        start = max(mention.start - (_LEAD_IN if against else lead_in), 0)
        words = quote(self._wording.definition, start, mention.end)
        return Reason(
            Basis.DEFINITION, f'its definition {"says" if against else wording} "{words}"', against, words
        )

    def _in_label(self, cls: int) -> list[Reason]:
        if mention := _first(self._found.in_label, cls):
            label = self._term.label
            if label[mention.start] in negated(label) - negated(label[mention.start : mention.end]):
                return [Reason(Basis.NAME, f"its label negates the name of {self._show(cls)}", against=True)]
            verb = "ends with" if mention.end == len(self._term.label) else "contains"
            return [Reason(Basis.NAME, f"its label {verb} a name of {self._show(cls)}")]
        if _first(self._found.in_synonyms, cls):
            return [Reason(Basis.NAME, f"a synonym contains a name of {self._show(cls)}")]
        return []

    def parent(self, cls: int, ranking: Ranking) -> list[Reason]:
        reasons, above = [], row(self._catalogue.ancestors, cls)
        if genus := _first(self._found.genus, cls):
            reasons.append(self._quoting(genus, "gives the genus", genus.start - self._term.opening.start))
        elif mention := _first(self._found.in_definition, cls):
            reasons.append(self._quoting(mention, "says", _LEAD_IN))
        elif genus := next((mention for mention in self._found.genus if mention.term in above), None):
            reasons.append(
                self._quoting(genus, "gives a broader genus,", genus.start - self._term.opening.start)
            )
        reasons += self._in_label(cls)
        if ranking.feature("analogue", self._request, cls):
            reasons.append(Reason(Basis.PATTERN, "the names differ only by a class and its superclass"))
        reasons += self._precedent(self._catalogue.parents, cls, "has this parent", "have this parent")
        if cls in self._alike[:_EXAMPLES] and not reasons:
            reasons.append(Reason(Basis.NAME, f"it is worded like {self._show(cls)}"))
        if self._box_chances is not None and (self._box_chances[self._request, cls] >= _BOXES_AGREE):
            reasons.append(Reason(Basis.EMBEDDING, "the box of its text fits this class's box"))
        reasons = reasons or self._precedent(self._catalogue.ancestors, cls, "is under it", "are under it")
        return reasons or [Reason(Basis.NOTE, "nothing in its wording points here clearly")]

    def _filler(self, cls: int) -> list[Reason]:
        mention = _first(self._found.in_definition, cls)
        return [*([self._quoting(mention, "says", _LEAD_IN)] if mention else []), *self._in_label(cls)]

    def relation(self, relation: Relation) -> list[Reason]:
        catalogue, reasons = self._catalogue, self._filler(relation.filler)
        column = catalogue.relation_ids.get(relation, -1)
        role = self._names.show(catalogue.roles[relation.role], "P")
        same = self._precedent(catalogue.restrictions, column, "has this relation", "have this relation")
        reasons += same or self._precedent(
            catalogue.stated_roles, relation.role, f"uses {role}", f"use {role}"
        )
        return reasons or [Reason(Basis.NOTE, "nothing in its wording points here clearly")]

    def definition(
        self, definition: Definition, models: Sequence[int], below: Collection[str]
    ) -> list[Reason]:
        reasons = []
        for cls in definition.genera:
            if genus := _first(self._found.genus, cls):
                reasons.append(
                    self._quoting(genus, "gives the genus", genus.start - self._term.opening.start)
                )
        for cls in definition.fillers:
            reasons += self._filler(cls)[:1]
        known = self._catalogue.definitions
        alike = sorted(models, key=lambda cls: known[cls].roles != definition.roles)[0]
        shape = "in the same way" if known[alike].roles == definition.roles else "too"
        reasons.append(Reason(Basis.PATTERN, f"{self._show(alike)} is like it, and is defined {shape}"))
        if below:
            listed = ", ".join(map(self._names.show, sorted(below)[:_EXAMPLES]))
            more = f" and {len(below) - _EXAMPLES:,} more" if len(below) > _EXAMPLES else ""
            reasons.append(Reason(Basis.CONSEQUENCE, f"it would classify {listed}{more} under the new term"))
        return reasons

    def child(self, cls: int) -> list[Reason]:
        child, label, reasons = self._precedents.reading.parsed[cls], self._term.label, []
        if contains(child.genus_words, label):
            words = quote(self._catalogue.wordings[cls].definition, *child.opening)
            reasons.append(
                Reason(
                    Basis.DEFINITION,
                    f'the definition of {self._show(cls)} gives the genus "{words}"',
                    quote=words,
                )
            )
        if contains(child.label, label):
            reasons.append(
                Reason(Basis.NAME, f"the label {self._show(cls)} contains {quoted(self._wording.label)}")
            )
        if mention := _first(self._found.in_definition, cls):
            reasons.append(self._quoting(mention, "says", _LEAD_IN))
        return reasons or [Reason(Basis.NAME, f"it is worded like {self._show(cls)}")]


def _first(mentions: Iterable[Mention], cls: int) -> Mention | None:
    return next((mention for mention in mentions if mention.term == cls), None)
