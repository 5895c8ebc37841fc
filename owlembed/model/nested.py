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
from owlembed.embedding.expressions import Expression, Level, evaluate, is_el, plan
from owlembed.embedding.settings import Settings
from owlembed.embedding.trainer import entity_rows
from owlembed.embedding.transbox import TransBox
from owlembed.logic.expressions import conjuncts
from owlembed.logic.inclusions import inclusions
from owlembed.logic.normal import Ints, NormalForms
from owlembed.logic.normalize import normalize
from owlembed.logic.terms import AND, SOME, SUBCLASS, VALUE, Compound, Term
from owlembed.model.published import PublishedRun
from owlembed.ontology.ontology import Ontology

TOLERANCE = 1e-3
_BATCH = 2048


class Stated(NamedTuple):
    rows: dict[str, Ints]
    """The inclusions that are normal forms already, and the normal forms of what has no box."""
    nested: list[tuple[Expression, Expression]]


def _is_normal_form(sub: Term, sup: Term, forms: NormalForms) -> bool:
    names = forms.concept_ids

    def is_simple_restriction(term: Term) -> bool:
        return term[0] == VALUE or (term[0] == SOME and term[2] in names)

    if sub in names:
        return sup in names or is_simple_restriction(sup)
    is_two_names = sub[0] == AND and len(sub) == 3 and all(part in names for part in sub[1:])
    return sup in names and (is_simple_restriction(sub) or is_two_names)


def stated(ontology: Ontology, enhance: bool) -> Stated:
    """With `enhance`, ∃ on a right side is ∃all: where the ontology marks it, or else everywhere."""
    forms, nested = ontology.forms, set[tuple[Expression, Expression]]()
    marks = ontology.strengthened if enhance else {}
    unmarked = frozenset(forms.roles if enhance and not marks else ()) - ontology.exempt
    # The axioms to normalise, by the roles that are strengthened in them.
    groups: dict[frozenset[str], list[Compound]] = defaultdict(list)
    for axiom in ontology.axioms:
        every, pairs = marks.get(axiom, unmarked), inclusions(axiom)
        group = groups[every]
        if pairs is None:
            group.append(axiom)
        for sub, whole in pairs or ():
            for sup in conjuncts(whole):
                if not _is_normal_form(sub, sup, forms) and is_el(sub, forms) and is_el(sup, forms):
                    nested.add(((sub, ()), (sup, every)))
                else:
                    group.append((SUBCLASS, sub, sup))
    parts: dict[str, list[Ints]] = defaultdict(list)
    for every, axioms in groups.items():
        rows = normalize(axioms, all_opaque=True).forms.rows_over(forms)
        _, roles, _ = rows["nf3"].T
        strong = np.isin(roles, [forms.role_ids[role] for role in every & forms.role_ids.keys()])
        for form, array in (rows | {"nf3": rows["nf3"][~strong], "nf3_all": rows["nf3"][strong]}).items():
            parts[form].append(array)

    def order(inclusion: tuple[Expression, Expression]) -> tuple[str, list[str]]:
        (sub, _), (sup, every) = inclusion
        return repr((sub, sup)), sorted(every) if marks else []

    distinct = {form: np.unique(np.concatenate(arrays), axis=0) for form, arrays in parts.items()}
    return Stated(distinct, sorted(nested, key=order))


class NestedBatches:
    """Nested inclusions in batches of one shape. The last is filled up from the first."""

    def __init__(
        self,
        pairs: Sequence[tuple[Expression, Expression]],
        size: int,
        forms: NormalForms,
        device: torch.device,
    ) -> None:
        self.count = ceil(len(pairs) / size)
        self.size = ceil(len(pairs) / self.count)
        batches = []
        for number in range(self.count):
            chosen = [pairs[(number * self.size + i) % len(pairs)] for i in range(self.size)]
            batches.append([sub for sub, _ in chosen] + [sup for _, sup in chosen])
        roots, levels = plan(batches, forms)
        self._roots = torch.as_tensor(roots, device=device)
        self._levels = [[torch.as_tensor(array, device=device) for array in level] for level in levels]

    def select(self, number: Tensor) -> list[Tensor]:
        """Take up one batch, and give the columns of entities whose boxes `losses` takes.

        `number` has one element, and stays on the device.
        """
        self.roots = self._roots[number].squeeze(0)
        self.levels = [Level(*(array[number].squeeze(0) for array in level)) for level in self._levels]
        return [column for level in reversed(self.levels) for column in (level.names, level.roles)]

    def losses(self, method: TransBox, boxes: Iterator[Box]) -> tuple[Tensor, Tensor]:
        """Each inclusion's loss, and its regulariser."""
        nodes, penalties = evaluate(method, self.levels, boxes)
        subs, sups = nodes.take(self.roots).split([self.size, self.size])
        return method.nf1(subs, sups), penalties[self.roots].view(2, -1).sum(0)


class NestedRun(PublishedRun):
    method: TransBox

    def axioms(self, ontology: Ontology) -> dict[str, Ints]:
        rows, nested = stated(ontology, self.settings.enhance)
        self.nested = None
        if nested:
            shuffled = [nested[i] for i in np.random.default_rng(self.settings.seed).permutation(len(nested))]
            self.nested = NestedBatches(shuffled, self.settings.batch, self.forms, self.device)
        return entity_rows(rows, len(self.forms.concepts))

    def more_columns(self) -> list[Tensor]:
        return self.nested.select(self.draw(self.nested.count, 1)) if self.nested else []

    def more_cost(self, boxes: Iterator[Box]) -> Tensor | float:
        if not self.nested:
            return 0.0
        losses, penalties = self.nested.losses(self.method, boxes)
        return (losses + penalties).square().mean()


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
    batches = NestedBatches(nested, _BATCH, forms, embedding.device) if nested else None
    violations = []
    for member in embedding.members():
        boxes = concatenate([member.concept_boxes, member.role_boxes])
        for form, array in entity_rows(rows, len(forms.concepts)).items():
            for part in member.ids(array).split(_BATCH):
                violations.append(getattr(method, form)(*(boxes.take(column) for column in part.T)))
        if batches:
            of_nested = []
            for number in member.ids(np.arange(batches.count)).split(1):
                losses, _ = batches.losses(method, map(boxes.take, batches.select(number)))
                of_nested.append(losses)
            violations.append(torch.cat(of_nested)[: len(nested)])
    return (torch.cat(violations) <= TOLERANCE).float().mean().item()
