"""The weights of the second stage, which ship with the package. benchmarks/gap_weights.py makes them."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from owlembed.ranking.sparse import Floats
from owlembed.support.errors import ModelError

SHIPPED, VERSION = Path(__file__).with_name("weights.json"), 1
ANY_OTHER = ""
"""In place of a namespace: the weights for an ontology that none were learnt from."""
SO_FAR = "so far"
"""The measure that holds a row's log-odds before the entailment model has read it."""


class Weights(NamedTuple):
    """Logistic regressions, each with a weight for each measure's name."""

    gap: dict[str, float]
    """That a row is right."""
    answer: dict[str, float]
    """The same, but also learnt to put first, among one class's rows, the one that a curator would add."""
    read_gap: dict[str, float]
    read_answer: dict[str, float]
    """Those two again, once the entailment model has read the row."""
    definition: dict[str, float]


def log_odds(weights: Mapping[str, float], measures: Mapping[str, Floats]) -> Floats:
    return np.sum([weights.get(name, 0) * measures[name] for name in sorted(measures)], axis=0)


@cache
def weights_for(namespace: str) -> Weights:
    """An ontology that the weights were learnt from gets a set that was learnt without it."""
    contents = json.loads(SHIPPED.read_bytes())
    if contents["version"] != VERSION:
        raise ModelError(f"{SHIPPED} has weights of version {contents['version']}, not {VERSION}")
    sets = contents["without"]
    return Weights(**sets.get(namespace, sets[ANY_OTHER]))
