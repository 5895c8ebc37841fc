"""The trainer that all geometric methods and both recipes share: one lookup and one sparse update a step."""

from collections.abc import Callable, Mapping, Sequence
from typing import Protocol, runtime_checkable

import numpy as np
import torch
from torch import Tensor

from owlembed.embedding.boxes import Box
from owlembed.embedding.devices import Repeated
from owlembed.embedding.embedding import Embedding
from owlembed.embedding.method import Geometric
from owlembed.embedding.settings import Recipe
from owlembed.embedding.table import Table
from owlembed.embedding.words import Words, incidence, tokens, vocabulary
from owlembed.logic.normal import BOTTOM, CLASS_FORMS, FORMS, TOP, Ints, NormalForms
from owlembed.ontology.ontology import Ontology

COLUMNS = FORMS | {"nf3_all": "crc", "range": "rcc", "empty": "c", "empty_some": "rc"}
_ADAM_MEMORY, _RESCALING = 0.999, 1000


class Run(Protocol):
    """A method in training, for `settings.steps` steps in all."""

    def advance(self, steps: int) -> float:
        """Take these steps, and give their mean loss."""

    def embedding(self) -> Embedding:
        """A copy of the parameters as they are now."""

    def state(self) -> dict[str, Tensor]:
        """All that `restore` needs to go on from here."""

    def restore(self, state: Mapping[str, Tensor]) -> None: ...


@runtime_checkable
class TrainsItself(Protocol):
    """A method that does not use the shared trainer."""

    def run(self, ontology: Ontology, device: torch.device) -> Run:
        """Start training."""


def numbered(form_columns: str, rows: Ints, concepts: int) -> Ints:
    """The rows with roles numbered after the concepts, as they are in the table."""
    return rows + np.array([concepts if kind == "r" else 0 for kind in form_columns])


def entity_rows(rows: Mapping[str, Ints], concepts: int) -> dict[str, Ints]:
    """Normal forms as rows of the table. ⊥ has no box: its axioms get their own forms."""
    found = {}
    for form, array in rows.items():
        if form == "range":
            array = np.column_stack([array, np.full(len(array), TOP)])
        found[form] = numbered(COLUMNS[form], array, concepts)
    relations = [form for form in found if form.startswith("nf3")]
    nf1_subs, nf1_sups = found["nf1"].T
    nf3_subs, _, nf3_fillers = np.concatenate([found[form] for form in relations]).T
    nf4_roles, nf4_fillers, nf4_sups = found["nf4"].T
    found["empty"] = np.concatenate([nf1_subs[nf1_sups == BOTTOM], nf3_subs[nf3_fillers == BOTTOM]])[:, None]
    found["empty_some"] = np.column_stack([nf4_roles, nf4_fillers])[nf4_sups == BOTTOM]
    return found | {
        form: found[form][(found[form] != BOTTOM).all(axis=1)] for form in {*CLASS_FORMS, *relations}
    }


class Trainer:
    def __init__(
        self, method: Geometric, forms: NormalForms, device: torch.device, words: Sequence[Words] = ()
    ) -> None:
        self.method, self.settings, self.forms, self.device = method, method.settings, forms, device
        self.generator = torch.Generator(device).manual_seed(self.settings.seed)
        bags = [tokens(label) for label in words]
        bags += [set() for _ in range(len(forms.concepts) + len(forms.roles) - len(words))]
        self.vocabulary = vocabulary(bags)
        values = method.initial(len(forms.concepts), len(forms.roles), self.generator)
        if self.vocabulary:
            values = torch.cat([values, method.initial(len(self.vocabulary), 0, self.generator)])
        self.table = Table(
            values,
            incidence(bags, {token: i for i, token in enumerate(self.vocabulary)}),
            memory=_ADAM_MEMORY if self.settings.recipe == Recipe.PAPER else 0.0,
            rowwise=method.rowwise,
        )
        self.points = self.tensor(np.pad(forms.nominal, (0, len(forms.roles))))[:, None]
        self.rate = torch.full((), self.settings.rate, device=device)
        self._total = torch.zeros((), device=device)

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.as_tensor(array, device=self.device)

    def draw(self, limit: int, count: int) -> Tensor:
        return torch.randint(limit, (count,), generator=self.generator, device=self.device)

    def boxes(self, columns: Sequence[Tensor]) -> list[Box]:
        """The boxes of each column of entities. A loss calls this once, and those rows are then updated."""
        entities = torch.cat(list(columns))
        self._lookup = self.table.lookup(entities, self.settings.dropout, self.generator)
        self._parameters = self.table.gather(self._lookup).requires_grad_()
        points = self.points[entities] if self.forms.nominal[-1] else None  # individuals are numbered last
        return self.method.boxes(self._parameters, points).split([len(c) for c in columns])

    def minimiser(self, loss: Callable[[], Tensor]) -> Callable[[int], float]:
        """A function that takes some steps on `loss`, and gives the sum of its values."""

        def step() -> None:
            value = loss()
            (gradient,) = torch.autograd.grad(value, self._parameters)
            self.table.update(self._lookup, gradient, self.rate)
            self._total += value.detach()

        repeated = Repeated(step, self.generator)

        def advance(steps: int) -> float:
            self._total.zero_()
            for done in range(0, steps, _RESCALING):
                repeated(min(_RESCALING, steps - done))
                self.table.rescale()
            return self._total.item()

        return advance

    def entity_values(self) -> Tensor:
        """Each concept's and role's parameters, with those of its words added in."""
        entities = torch.arange(len(self.points), device=self.device)
        return torch.cat([self.table.gather(self.table.lookup(part)) for part in entities.split(1 << 16)])

    def embedding(self) -> Embedding:
        values = torch.cat([self.entity_values(), self.table.values[len(self.points) :]])
        return Embedding(self.method, self.forms.concepts, self.forms.roles, self.vocabulary, values)

    def _tensors(self) -> dict[str, Tensor]:
        return {"values": self.table.values, "squares": self.table.squares, "horizon": self.table.horizon}

    def state(self) -> dict[str, Tensor]:
        return self._tensors() | {"generator": self.generator.get_state()}

    def restore(self, state: Mapping[str, Tensor]) -> None:
        for name, tensor in self._tensors().items():
            tensor.copy_(state[name])
        self.generator.set_state(state["generator"])
