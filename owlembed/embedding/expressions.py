"""Many class expressions of any shape at once, as a few tensor operations for each level of depth."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from owlembed.embedding.boxes import Box, add, concatenate, erode
from owlembed.embedding.transbox import TransBox
from owlembed.logic.normal import Ints, NormalForms, nominal
from owlembed.logic.terms import AND, NOTHING, SOME, VALUE, Term

Expression = tuple[Term, Collection[str]]
"""An EL++ expression, and the roles whose ∃ is read as ∃all in it."""


def is_el(term: Term, forms: NormalForms) -> bool:
    """Whether the term has a box: it is built from known names other than ⊥, with ⊓, ∃ and `value`."""
    match term:
        case "ObjectIntersectionOf", *parts:
            return all(is_el(part, forms) for part in parts)
        case "ObjectSomeValuesFrom", role, filler:
            return role in forms.role_ids and is_el(filler, forms)
        case "ObjectHasValue", role, individual:
            return is_el((SOME, role, nominal(individual)), forms)
    return term in forms.concept_ids and term != NOTHING


class Level(NamedTuple):
    """The nodes at one depth: names, then restrictions, then intersections of two. Each row is one page."""

    names: Ints
    roles: Ints
    strengthened: Ints
    children: Ints
    """Places in the next level: each restriction's filler, then the first conjuncts, then the second."""


def _padded(rows: Sequence[Sequence[int]]) -> Ints:
    width = max(map(len, rows))
    return np.array([[*row, *[0] * (width - len(row))] for row in rows], dtype=np.int64).reshape(
        len(rows), width
    )


def _halves(term: Term) -> list[Term]:
    middle = len(term) // 2 + 1
    return [part[0] if len(part) == 1 else (AND, *part) for part in (term[1:middle], term[middle:])]


def plan(pages: Sequence[Sequence[Expression]], forms: NormalForms) -> tuple[Ints, list[Level]]:
    """The place of each expression in the first level, and the levels. All pages are padded to one shape."""
    groups: list[Sequence[Sequence[Expression]]] = [pages]
    levels, places = [], []
    while any(map(any, groups)):
        kinds: list[list[list[Expression]]] = [[[] for _ in pages] for _ in range(3)]
        found: list[list[list[tuple[int, int]]]] = []
        for group in groups:
            found.append([[] for _ in pages])
            for number, page in enumerate(group):
                for term, every in page:
                    term = (SOME, term[1], nominal(term[2])) if term[0] == VALUE else term
                    kind = 1 if term[0] == SOME else 2 if term[0] == AND else 0
                    found[-1][number].append((kind, len(kinds[kind][number])))
                    kinds[kind][number].append((term, every))
        starts = np.cumsum([0, *(max(map(len, kind)) for kind in kinds)]).tolist()
        places.append(
            np.hstack([_padded([[starts[k] + i for k, i in page] for page in group]) for group in found])
        )
        names, restrictions, conjunctions = kinds
        roles = [[len(forms.concepts) + forms.role_ids[t[1]] for t, _ in page] for page in restrictions]
        levels.append(
            (
                _padded([[forms.concept_ids[term] for term, _ in page] for page in names]),
                _padded(roles),
                _padded([[term[1] in every for term, every in page] for page in restrictions]),
            )
        )
        groups = [[[(term[2], every) for term, every in page] for page in restrictions]]
        groups += [
            [[(_halves(t)[side], every) for t, every in page] for page in conjunctions] for side in (0, 1)
        ]
    places.append(np.zeros((len(pages), 0), np.int64))
    return places[0], [Level(*level, children) for level, children in zip(levels, places[1:], strict=True)]


def evaluate(
    method: TransBox, levels: Sequence[Sequence[Tensor]], boxes: Iterator[Box]
) -> tuple[Box, Tensor]:
    """The first level of one page, and the regulariser summed over each node's classes.

    `boxes` gives each level's names and roles in turn, the deepest level first.
    """
    found: tuple[Box, Tensor] | None = None
    for _, roles, strengthened, children in reversed(levels):
        names, role = next(boxes), next(boxes)
        parts, penalties = [names], [method.off_sphere(names)]
        if found:
            sizes = [len(roles), *[(len(children) - len(roles)) // 2] * 2]
            filler, first, second = found[0].take(children).split(sizes)
            # An ∃all that is empty has a negative offset. Further up, that is an empty axis.
            filler = filler._replace(gap=(-filler.offset).relu() + (0 if filler.gap is None else filler.gap))
            some, every = add(role, filler), erode(role, filler)
            parts += [some._replace(offset=every.offset.where(strengthened[:, None] > 0, some.offset))]
            parts += [method.both(first, second)]
            inner, left, right = found[1][children].split(sizes)
            penalties += [inner, left + right]
        found = concatenate(parts), torch.cat(penalties)
    assert found
    return found
