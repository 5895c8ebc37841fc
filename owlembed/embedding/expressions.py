"""Many class expressions of any shape at once, as a few tensor operations for each level of depth."""

from collections.abc import Collection, Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor

from owlembed.embedding.boxes import Box, add, concatenate, erode
from owlembed.embedding.transbox import TransBox
from owlembed.logic.normal import Ints, NormalForms, nominal
from owlembed.logic.terms import AND, NOTHING, SOME, VALUE, Term

Expression = tuple[Term, Collection[str]]
"""An EL++ expression, and the roles whose ∃ is read as ∃all in it."""
_Batches = Sequence[Sequence[Expression]]
_Array = TypeVar("_Array", Ints, Tensor)
_NAME, _RESTRICTION, _INTERSECTION = _NODE_KINDS = range(3)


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


class Level(NamedTuple, Generic[_Array]):
    """The nodes at one depth: names, then restrictions, then intersections of two."""

    names: _Array
    roles: _Array
    """Of the restrictions, as rows of the table."""
    strengthened: _Array
    """1 for each restriction that is an ∃all."""
    children: _Array
    """Places in the next level: each restriction's filler, then the first conjuncts, then the second."""


def _padded(rows: Sequence[Sequence[int]]) -> Ints:
    padded = np.zeros((len(rows), max(map(len, rows))), np.int64)
    for number, row in enumerate(rows):
        padded[number, : len(row)] = row
    return padded


def _halves(intersection: Term) -> list[Term]:
    middle = len(intersection) // 2 + 1
    halves = intersection[1:middle], intersection[middle:]
    return [half[0] if len(half) == 1 else (AND, *half) for half in halves]


def _arrange(groups: Sequence[_Batches]) -> tuple[list[list[list[Expression]]], Ints]:
    """Sort one level's expressions by kind. Each group has a list of them for each batch.

    Gives `nodes[kind][batch]`, and (batches, expressions) for where each went, group after group.
    """
    nodes: list[list[list[Expression]]] = [[[] for _ in groups[0]] for _ in _NODE_KINDS]

    def append(batch: int, expression: Expression) -> tuple[int, int]:
        term, strengthened = expression
        if term[0] == VALUE:
            term = (SOME, term[1], nominal(term[2]))
        kind = {SOME: _RESTRICTION, AND: _INTERSECTION}.get(term[0], _NAME)
        nodes[kind][batch].append((term, strengthened))
        return kind, len(nodes[kind][batch]) - 1

    went = [
        [[append(number, item) for item in batch] for number, batch in enumerate(group)] for group in groups
    ]
    starts = np.cumsum([0, *(max(map(len, of_kind)) for of_kind in nodes)]).tolist()
    places = [_padded([[starts[kind] + i for kind, i in batch] for batch in group]) for group in went]
    return nodes, np.hstack(places)


def plan(batches: _Batches, forms: NormalForms) -> tuple[Ints, list[Level[Ints]]]:
    """The place of each expression in the first level, and the levels.

    Every array has a row for each batch, and is padded so that all batches have one shape.
    """
    nodes, roots = _arrange([batches])
    levels, first_role = [], len(forms.concepts)
    while any(map(any, nodes)):
        names, restrictions, intersections = nodes
        fillers = [[(term[2], strong) for term, strong in batch] for batch in restrictions]
        firsts = [[(_halves(term)[0], strong) for term, strong in batch] for batch in intersections]
        seconds = [[(_halves(term)[1], strong) for term, strong in batch] for batch in intersections]
        nodes, children = _arrange([fillers, firsts, seconds])
        roles = [[(term[1], strong) for term, strong in batch] for batch in restrictions]
        levels.append(
            Level(
                names=_padded([[forms.concept_ids[term] for term, _ in batch] for batch in names]),
                roles=_padded([[first_role + forms.role_ids[role] for role, _ in batch] for batch in roles]),
                strengthened=_padded([[role in strong for role, strong in batch] for batch in roles]),
                children=children,
            )
        )
    return roots, levels


def evaluate(method: TransBox, levels: Sequence[Level[Tensor]], boxes: Iterator[Box]) -> tuple[Box, Tensor]:
    """The first level of one batch, and the regulariser summed over each node's classes.

    `boxes` gives each level's names and roles in turn, the deepest level first.
    """
    below: tuple[Box, Tensor] | None = None
    for level in reversed(levels):
        names, role = next(boxes), next(boxes)
        nodes, penalties = [names], [method.off_sphere(names)]
        if below:
            nodes_below, penalties_below = below
            intersections = (len(level.children) - len(level.roles)) // 2
            sizes = [len(level.roles), intersections, intersections]
            filler, first, second = nodes_below.take(level.children).split(sizes)
            # An ∃all that is empty has a negative offset. Further up, that is an empty axis.
            filler = filler._replace(gap=(-filler.offset).relu() + (0 if filler.gap is None else filler.gap))
            some, every = add(role, filler), erode(role, filler)
            nodes.append(
                some._replace(offset=every.offset.where(level.strengthened[:, None] > 0, some.offset))
            )
            nodes.append(method.both(first, second))
            of_filler, of_first, of_second = penalties_below[level.children].split(sizes)
            penalties += [of_filler, of_first + of_second]
        below = concatenate(nodes), torch.cat(penalties)
    assert below
    return below
