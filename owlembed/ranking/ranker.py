"""A small network that reads a candidate's features. It learns from gaps made on purpose."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from math import ceil

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, silu

from owlembed.ranking.sparse import Floats

X = lambda k, d: type(d)(os.environ.get(k, d))

_HIDDEN, _BATCH = 96, 1024


@dataclass
class Ranker:
    features: list[str]
    forms: list[str]
    """The kinds of question that it has seen enough examples of."""
    weights: dict[str, Tensor]

    def forward(self, inputs: Tensor) -> Tensor:
        """(n, 2) logits: that the axiom is the very one missing, and that it is true."""
        w = self.weights
        inputs = (inputs.clamp(w["low"], w["high"]) - w["mean"]) / w["scale"]
        hidden = silu(torch.addmm(w["bias1"], inputs, w["layer1"]))
        hidden = silu(torch.addmm(w["bias2"], hidden, w["layer2"]))
        return torch.addmm(w["bias3"], hidden, w["layer3"])

    def logits(self, features: Mapping[str, Floats]) -> Floats:
        inputs = torch.as_tensor(
            np.stack([features[name] for name in self.features]), device=self.weights["mean"].device
        )
        return torch.cat([self.forward(part) for part in inputs.T.split(8192)]).cpu().numpy()


def fit_ranker(
    names: list[str], forms: list[str], inputs: Tensor, labels: Tensor, generator: torch.Generator
) -> Ranker:
    """`inputs` is (n, features) and `labels` (n, 2)."""
    device, learned = inputs.device, {}
    for layer, (rows, columns) in enumerate([(len(names), _HIDDEN), (_HIDDEN, _HIDDEN), (_HIDDEN, 2)], 1):
        learned[f"layer{layer}"] = torch.randn(rows, columns, generator=generator, device=device) / rows**0.5
        learned[f"bias{layer}"] = torch.zeros(columns, device=device)
    learned["bias3"] += labels.mean(0).logit(1e-6)
    # Inputs are clamped to what training saw, so that an odd candidate cannot score off the scale.
    fixed = {
        "low": inputs.amin(0),
        "high": inputs.amax(0),
        "mean": inputs.mean(0),
        "scale": inputs.std(0).clamp(min=0.2),
    }
    ranker = Ranker(names, forms, learned | fixed)
    parameters = [tensor.requires_grad_() for tensor in learned.values()]
    steps = min(max(ceil(X("EP", 6) * len(inputs) / _BATCH), 400), X("MS", 4000))
    optimizer = torch.optim.AdamW(parameters, weight_decay=X("WD", 0.1), fused=True)
    for step in range(steps):
        optimizer.param_groups[0]["lr"] = X("LR", 0.006) * min((step + 1) / 50, 1 - step / steps)
        batch = torch.randint(len(inputs), (_BATCH,), generator=generator, device=device)
        loss = binary_cross_entropy_with_logits(ranker.forward(inputs[batch]), labels[batch])
        optimizer.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        optimizer.step()
    return Ranker(names, forms, {name: tensor.detach() for name, tensor in ranker.weights.items()})
