"""TransBox on inclusions as they are stated, with no helper for a nested expression."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import ceil
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from owlembed.embedding.boxes import Box, concatenate, penetration, protrusion
from owlembed.embedding.embedding import Embedding
from owlembed.embedding.expressions import Expression, evaluate, is_el, plan
from owlembed.embedding.published import PublishedRun
from owlembed.embedding.settings import Settings
from owlembed.embedding.trainer import entity_rows
from owlembed.embedding.transbox import TransBox
from owlembed.logic.expressions import conjuncts
from owlembed.logic.inclusions import inclusions
from owlembed.logic.normal import Ints, NormalForms
from owlembed.logic.normalize import normalize
from owlembed.logic.terms import AND, SOME, SUBCLASS, VALUE, Compound, Term
from owlembed.ontology.ontology import Ontology

TOLERANCE = 1e-3
_PAGE = 2048


class Stated(NamedTuple):
    rows: dict[str, Ints]
    """The inclusions that are normal forms already, and the normal forms of what has no box."""
    nested: list[tuple[Expression, Expression]]


def _flat(sub: Term, sup: Term, forms: NormalForms) -> bool:
    def simple(term: Term) -> bool:
        return term[0] == VALUE or (term[0] == SOME and term[2] in names)

    names = forms.concept_ids
    if sub in names:
        return sup in names or simple(sup)
    return sup in names and (
        simple(sub) or (sub[0] == AND and len(sub) == 3 and all(p in names for p in sub[1:]))
    )


def stated(ontology: Ontology, enhance: bool) -> Stated:
    """With `enhance`, ∃ on a right side is ∃all: where the ontology marks it, or else everywhere."""
    forms, nested = ontology.forms, set[tuple[Expression, Expression]]()
    marks = ontology.strengthened if enhance else {}
    unmarked = frozenset(forms.roles if enhance and not marks else ()) - ontology.exempt
    groups: dict[frozenset[str], list[Compound]] = defaultdict(list)
    for axiom in ontology.axioms:
        every, pairs = marks.get(axiom, unmarked), inclusions(axiom)
        groups[every] += [axiom] * (pairs is None)
        for sub, whole in pairs or ():
            for sup in conjuncts(whole):
                if not _flat(sub, sup, forms) and is_el(sub, forms) and is_el(sup, forms):
                    nested.add(((sub, ()), (sup, every)))
                else:
                    groups[every].append((SUBCLASS, sub, sup))
    parts: dict[str, list[Ints]] = defaultdict(list)
    for every, axioms in groups.items():
        rows = normalize(axioms, all_opaque=True).forms.rows_over(forms)
        strong = np.isin(rows["nf3"][:, 1], [forms.role_ids[role] for role in every & forms.role_ids.keys()])
        for form, array in (rows | {"nf3": rows["nf3"][~strong], "nf3_all": rows["nf3"][strong]}).items():
            parts[form].append(array)
    found = {form: np.unique(np.concatenate(arrays), axis=0) for form, arrays in parts.items()}
    ordered = sorted(
        nested, key=lambda pair: (repr((pair[0][0], pair[1][0])), sorted(pair[1][1]) if marks else [])
    )
    return Stated(found, ordered)


class Pages:
    """Nested inclusions in pages of one shape. The last is filled up from the first."""

    def __init__(
        self,
        pairs: Sequence[tuple[Expression, Expression]],
        size: int,
        forms: NormalForms,
        device: torch.device,
    ) -> None:
        self.count = ceil(len(pairs) / size)
        self.size = ceil(len(pairs) / self.count)
        pages = [
            [pairs[(page * self.size + i) % len(pairs)][side] for side in (0, 1) for i in range(self.size)]
            for page in range(self.count)
        ]
        roots, levels = plan(pages, forms)
        self._roots = torch.as_tensor(roots, device=device)
        self._levels = [[torch.as_tensor(array, device=device) for array in level] for level in levels]

    def open(self, page: Tensor) -> list[Tensor]:
        """Turn to a page, and give the columns of entities whose boxes `losses` takes."""
        self.roots = self._roots[page][0]
        self.levels = [[array[page][0] for array in level] for level in self._levels]
        return [column for level in reversed(self.levels) for column in level[:2]]

    def losses(self, method: TransBox, boxes: Iterator[Box]) -> tuple[Tensor, Tensor]:
        """Each inclusion's loss, and its regulariser."""
        nodes, penalties = evaluate(method, self.levels, boxes)
        return method.nf1(*nodes.take(self.roots).split([self.size] * 2)), penalties[self.roots].view(
            2, -1
        ).sum(0)


class NestedRun(PublishedRun):
    method: TransBox

    def axioms(self, ontology: Ontology) -> dict[str, Ints]:
        rows, nested = stated(ontology, self.settings.enhance)
        order = np.random.default_rng(self.settings.seed).permutation(len(nested))
        self.pages = (
            Pages([nested[i] for i in order], self.settings.batch, self.forms, self.device)
            if nested
            else None
        )
        return entity_rows(rows, len(self.forms.concepts))

    def more_columns(self) -> list[Tensor]:
        return self.pages.open(self.draw(self.pages.count, 1)) if self.pages else []

    def more_cost(self, boxes: Iterator[Box]) -> Tensor | float:
        return torch.add(*self.pages.losses(self.method, boxes)).square().mean() if self.pages else 0.0


class _Semantics(TransBox):
    """Zero where the boxes satisfy an axiom, as sets of points."""

    def nf1(self, sub: Box, sup: Box) -> Tensor:
        def empty(box: Box) -> Tensor:
            return (torch.zeros_like(box.centre) if box.gap is None else box.gap).amax(-1) > TOLERANCE

        return (protrusion(Box(*sub[:2]), Box(*sup[:2])) + empty(sup)) * ~empty(sub)

    def disjoint(self, first: Box, second: Box) -> Tensor:
        return penetration(first, second)

    def empty(self, box: Box) -> Tensor:
        return torch.ones_like(box.centre[..., 0])

    def empty_some(self, role: Box, filler: Box) -> Tensor:
        return self.empty(filler)


def satisfied_share(embedding: Embedding, ontology: Ontology) -> float | None:
    """The share of the stated inclusions that a TransBox model's boxes satisfy; the mean over an ensemble."""
    if not isinstance(embedding.method, TransBox):
        return None
    method, forms, (rows, nested) = _Semantics(Settings()), ontology.forms, stated(ontology, enhance=False)
    pages = Pages(nested, _PAGE, forms, embedding.device) if nested else None
    found = []
    for member in embedding.members():
        boxes = concatenate([member.concept_boxes, member.role_boxes])
        for form, array in entity_rows(rows, len(forms.concepts)).items():
            for part in member.ids(array).split(_PAGE):
                found.append(getattr(method, form)(*(boxes.take(column) for column in part.T)))
        if pages:
            columns = (pages.open(page) for page in member.ids(np.arange(pages.count))[:, None])
            found.append(
                torch.cat([pages.losses(method, map(boxes.take, c))[0] for c in columns])[: len(nested)]
            )
    return (torch.cat(found) <= TOLERANCE).float().mean().item()
