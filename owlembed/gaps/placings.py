"""What the placer would say of existing classes if each were a new term. It is asked each question once."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from owlembed.logic.normal import Ints
from owlembed.logic.terms import Term
from owlembed.placement.answers import Answers
from owlembed.placement.catalogue import Definition
from owlembed.placement.placer import Placer

Odds = dict[Term, float]
"""The log-odds of each of some class expressions."""
_PART = "placings"


class _Answered(NamedTuple):
    """A class goes by its mark, so an edit of it leaves its answers behind."""

    learnt_from: Ints
    superclasses: dict[tuple[int, frozenset[Term]], Odds]
    """Those that were asked about together are each other's rivals."""
    definitions: dict[int, Odds]


class Placings:
    """Classes are numbers in the placer's catalogue."""

    def __init__(self, placer: Placer) -> None:
        self._placer, self._catalogue = placer, placer.catalogue
        self._answered = placer.kept(_PART, self._start, encoded=False)

    def _start(self, earlier: _Answered | None) -> _Answered:
        if earlier and self._placer.is_fresh(earlier.learnt_from):
            return earlier
        return _Answered(self._catalogue.marks, {}, {})

    def _ask(
        self, classes: list[int], required: list[Collection[Term]] | None
    ) -> Iterator[tuple[int, tuple[Answers, int]]]:
        wordings = [self._catalogue.wordings[cls] for cls in classes]
        answered = self._placer.answers(wordings, None, np.array(classes, np.int64), required)
        return zip(classes, answered, strict=True)

    def _superclass_odds(self, answers: Answers, request: int, sides: Collection[Term]) -> Odds:
        catalogue, odds = self._catalogue, Odds()
        if any(isinstance(side, str) for side in sides):
            odds |= {catalogue.iris[cls]: value for cls, _, value in answers.parents.with_odds(request)}
        if any(not isinstance(side, str) for side in sides) and answers.relations:
            for number, _, value in answers.relations.with_odds(request):
                odds[catalogue.restriction(catalogue.numbered(number))] = value
        return {side: odds[side] for side in sides if side in odds}

    def superclasses(self, wanted: Mapping[int, Collection[Term]]) -> dict[int, Odds]:
        """For each class, the odds of those of its `wanted` parents and relations that it could have."""
        known, marks = self._answered.superclasses, self._catalogue.marks
        keys = {cls: (int(marks[cls]), frozenset(sides)) for cls, sides in wanted.items()}
        new = [cls for cls in wanted if keys[cls] not in known]
        for cls, (answers, request) in self._ask(new, [wanted[cls] for cls in new]):
            known[keys[cls]] = self._superclass_odds(answers, request, wanted[cls])
        self._store(new)
        return {cls: known[key] for cls, key in keys.items()}

    def _definition_odds(self, answers: Answers, request: int) -> Odds:
        if not answers.definitions:
            return {}
        proposals, ranking = answers.definitions
        return {
            self._catalogue.intersection(proposals.definitions[request][place]): value
            for place, _, value in ranking.with_odds(request)
        }

    def definitions(self, classes: list[int]) -> dict[int, dict[Definition, float]]:
        """For each class, the odds of its definitions, the best first."""
        catalogue, known = self._catalogue, self._answered.definitions
        if not catalogue.definitions:
            return {}
        marks = dict(zip(classes, catalogue.marks[classes].tolist(), strict=True))
        new = [cls for cls in classes if marks[cls] not in known]
        for cls, (answers, request) in self._ask(new, None):
            known[marks[cls]] = self._definition_odds(answers, request)
        self._store(new)
        return {
            cls: {
                definition: value
                for expression, value in known[mark].items()
                if (definition := catalogue.definition(expression))  # an edit may have removed a part
            }
            for cls, mark in marks.items()
        }

    def _store(self, new: list[int]) -> None:
        if len(new) > 1:  # one class is answered again sooner than all are written
            self._placer.store(_PART, encoded=False)
