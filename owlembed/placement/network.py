"""The small networks that weigh a shortlist's features, and their weights, which ship with the package.

benchmarks/placement_weights.py makes the weights from public ontologies. There are several sets, and each
was kept from some of those ontologies. An ontology is ranked by all the sets that never saw it.
"""

import json
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from pathlib import Path

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from owlembed.placement.shortlist import Ranking, Shortlist
from owlembed.support.errors import ModelError

SHIPPED, _VERSION = Path(__file__).with_name("weights.safetensors"), 1
_ABSENT = -1e4


class Question(StrEnum):
    """What is asked about a request. Each has a shortlist and a network of its own."""

    PARENT = "parent"
    RELATION = "relation"
    DEFINITION = "definition"
    CHILD = "child"
    DUPLICATE = "duplicate"


class Network(nn.Module):
    """Scores each candidate alone, then again in the light of its rivals and of those linked to it.

    So it can learn that of two true superclasses the lower is the parent.
    """

    mean: Tensor
    scale: Tensor

    def __init__(self, features: list[str], links: int, width: int) -> None:
        super().__init__()
        self.features, self.links, self.width = features, links, width
        self.register_buffer("mean", torch.zeros(len(features)))
        self.register_buffer("scale", torch.ones(len(features)))
        self.alone = nn.Sequential(
            nn.Linear(len(features), width), nn.SiLU(), nn.Linear(width, width), nn.SiLU()
        )
        self.first = nn.Linear(width, 1)
        self.rivals = nn.Linear(width, width)
        self.together = nn.Linear(width + 2 + 4 * links, width)
        self.second = nn.Linear(width, 1)

    def forward(self, features: Tensor, valid: Tensor, links: Tensor) -> tuple[Tensor, Tensor]:
        """(B, C, F), (B, C), (B, L, C, C) -> the log-odds of each candidate alone, and among its rivals."""
        hidden = self.alone((features - self.mean) / self.scale)
        alone = self.first(hidden)[..., 0].masked_fill(~valid, _ABSENT)
        share = alone.softmax(-1)
        links = links.to(share.dtype)
        outward, inward = (links @ share[:, None, :, None])[..., 0], (share[:, None, None] @ links)[:, :, 0]
        linked = torch.cat([outward, inward], 1).mT
        standing = torch.stack([share, alone.log_softmax(-1).clamp(min=-10) / 5], -1)
        context = torch.cat([hidden, standing, linked, (linked + 1e-3).log() / 5], -1)
        mixed = nn.functional.silu(self.together(context) + self.rivals(share[:, None] @ hidden))
        return alone, (alone + self.second(mixed)[..., 0]).masked_fill(~valid, _ABSENT)


def as_tensors(shortlist: Shortlist, network: Network) -> list[Tensor]:
    return list(
        map(torch.from_numpy, (shortlist.stacked(network.features), shortlist.valid, shortlist.links))
    )


def loss(
    network: Network, features: Tensor, valid: Tensor, links: Tensor, right: Tensor, calibration: float
) -> Tensor:
    """That of the choice among the candidates, plus `calibration` times each candidate's own log loss."""

    def of_choice(odds: Tensor) -> Tensor:
        """-log of the share that the right candidates get, where there is one."""
        losses = odds.logsumexp(-1) - odds.masked_fill(~right, _ABSENT).logsumexp(-1)
        return (losses * right.any(-1)).mean()

    alone, odds = network(features, valid, links)
    misses = nn.functional.binary_cross_entropy_with_logits(odds, right.float(), reduction="none") * valid
    return of_choice(odds) + 0.3 * of_choice(alone) + calibration * misses.sum(1).mean()


@dataclass
class Panel:
    """A network for each question, and the namespaces of the ontologies that they learnt from."""

    seen: list[str]
    networks: dict[Question, Network]


def rank(panels: list[Panel], question: Question, shortlist: Shortlist) -> Ranking:
    """By the mean of the panels' log-odds."""
    networks = [panel.networks[question] for panel in panels]
    inputs = as_tensors(shortlist, networks[0])
    with torch.no_grad():
        odds = [network(*inputs)[1].numpy() for network in networks]
    return Ranking(shortlist, np.mean(odds, axis=0))


def save_panels(panels: list[Panel], path: Path) -> None:
    shapes = {question: [n.features, n.links, n.width] for question, n in panels[0].networks.items()}
    tensors = {
        f"{number}/{question}/{name}": values.half()
        for number, panel in enumerate(panels)
        for question, network in panel.networks.items()
        for name, values in network.state_dict().items()
    }
    contents = {"version": _VERSION, "seen": [panel.seen for panel in panels], "shapes": shapes}
    save_file(tensors, path, {"contents": json.dumps(contents)})


@cache
def load_panels(path: Path = SHIPPED) -> list[Panel]:
    with safe_open(path, "pt") as file:
        contents = json.loads(file.metadata()["contents"])
        if contents["version"] != _VERSION:
            raise ModelError(f"{path} has weights of version {contents['version']}, not {_VERSION}")
        panels = [Panel(seen, {}) for seen in contents["seen"]]
        for number, panel in enumerate(panels):
            for question, shape in contents["shapes"].items():
                with torch.random.fork_rng([]):  # a new layer draws from the caller's random numbers
                    network = Network(*shape)
                network.load_state_dict(
                    {name: file.get_tensor(f"{number}/{question}/{name}") for name in network.state_dict()}
                )
                panel.networks[Question(question)] = network
    return panels


def blind_to(namespace: str, panels: list[Panel]) -> list[Panel]:
    return [panel for panel in panels if namespace not in panel.seen]
