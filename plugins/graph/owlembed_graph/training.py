"""Fits a triple model to a graph: each step ranks a batch of edges above the same edges with random tails."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import logsigmoid

from owlembed.embedding.devices import Repeated
from owlembed.embedding.embedding import Embedding
from owlembed.embedding.method import Method, unit_rows
from owlembed.embedding.table import Table
from owlembed.logic.normal import NormalForms
from owlembed.model.folder import prefixed
from owlembed_graph.graph import Graph
from owlembed_graph.triples import TripleModel

FIRST_ROLE = 2
"""In a trained method's `weights["relations"]`, the roles follow `IS_A` and `TYPE`."""
_MEMORY, _NETWORK_RATE, _RESCALING = 0.999, 0.001, 1000


def edge_loss(scores: Tensor, margin: float) -> Tensor:
    """-log sigmoid(true - mean(false) + margin). Each row holds an edge's score, then its negatives'."""
    return -logsigmoid(scores[:, 0] - scores[:, 1:].mean(1) + margin)


class _Dropout(nn.Module):
    """torch's dropout, of numbers or of whole channels, but drawn from the run's own generator."""

    def __init__(self, layer: nn.Dropout | nn.Dropout2d, generator: torch.Generator) -> None:
        super().__init__()
        self.keep, self.channels, self.generator = 1 - layer.p, isinstance(layer, nn.Dropout2d), generator

    def forward(self, values: Tensor) -> Tensor:
        shape = (*values.shape[:2], 1, 1) if self.channels else values.shape
        return (
            values
            * (torch.rand(shape, generator=self.generator, device=values.device) < self.keep)
            / self.keep
        )


class GraphRun:
    def __init__(
        self, method: Method, model: TripleModel, graph: Graph, forms: NormalForms, device: torch.device
    ) -> None:
        self.method, self.settings, self.model, self.forms = method, method.settings, model, forms
        self.generator = torch.Generator(device).manual_seed(self.settings.seed)
        self.edges, self.nodes = (
            torch.as_tensor(array, device=device) for array in (graph.edges, graph.nodes)
        )
        self.table = Table(unit_rows(graph.size, model.width, self.generator), memory=_MEMORY)
        self.squares = {name: torch.zeros_like(weight) for name, weight in model.named_parameters()}
        for name, layer in list(model.named_modules()):
            if isinstance(layer, nn.Dropout | nn.Dropout2d):
                model.set_submodule(name, _Dropout(layer, self.generator))
        self.done, self._total = torch.zeros((), device=device), torch.zeros((), device=device)
        self._repeated = Repeated(self._step, self.generator)

    def _draw(self, rows: Tensor, *shape: int) -> Tensor:
        return rows[torch.randint(len(rows), shape, generator=self.generator, device=rows.device)]

    def _step(self) -> None:
        settings = self.settings
        size = max(2, min(settings.batch, len(self.edges)))  # batch normalisation needs two
        ids = torch.cat(
            [self._draw(self.edges, size), self._draw(self.nodes, size, settings.negatives)], dim=1
        )
        lookup = self.table.lookup(ids.flatten())
        rows = self.table.gather(lookup).requires_grad_()
        sides = rows.unflatten(0, ids.shape).split([1, 1, 1 + settings.negatives], dim=1)
        loss = edge_loss(self.model(*sides), settings.margin).mean()
        weights = list(self.model.parameters())
        gradient, *others = torch.autograd.grad(loss, [rows, *weights])
        remaining = 1 - self.done / settings.steps
        self.table.update(lookup, gradient, settings.rate * remaining)
        # The network takes the table's kind of step, weight by weight.
        for weight, weight_gradient, squares in zip(weights, others, self.squares.values(), strict=True):
            squares.mul_(_MEMORY).addcmul_(weight_gradient, weight_gradient)
            spread = (squares * (self.table.weight / self.table.horizon)).sqrt_().add_(1e-8)
            weight.detach().addcdiv_(weight_gradient * remaining, spread, value=-_NETWORK_RATE)
        self.done += 1
        self._total += loss.detach()

    def advance(self, steps: int) -> float:
        self._total.zero_()
        for done in range(0, steps, _RESCALING):
            self._repeated(min(_RESCALING, steps - done))
            self.table.rescale()
        return self._total.item() / steps

    def embedding(self) -> Embedding:
        forms, values, method = self.forms, self.table.values, self.method.of(self.settings)
        concepts, end = len(forms.concepts), len(forms.concepts) + len(forms.roles)
        network = {name: tensor.clone() for name, tensor in self.model.state_dict().items()}
        relations = torch.cat([values[end : end + FIRST_ROLE], values[concepts:end]])
        method.weights = {"relations": relations} | prefixed("network.", network)
        numbers = np.concatenate([forms.nominal, FIRST_ROLE + np.arange(len(forms.roles))])
        rows = torch.cat([values[:end], values.new_tensor(numbers)[:, None]], dim=1)
        return Embedding(method, forms.concepts, forms.roles, [], rows)

    def _tensors(self) -> dict[str, Tensor]:
        table = self.table
        own = {"values": table.values, "squares": table.squares, "horizon": table.horizon, "done": self.done}
        return own | prefixed("network.", self.model.state_dict()) | prefixed("squares.", self.squares)

    def state(self) -> dict[str, Tensor]:
        return self._tensors() | {"generator": self.generator.get_state()}

    def restore(self, state: Mapping[str, Tensor]) -> None:
        for name, tensor in self._tensors().items():
            tensor.copy_(state[name])
        self.generator.set_state(state["generator"])
