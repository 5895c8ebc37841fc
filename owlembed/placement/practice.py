"""Fits the choice of a parent to one ontology's habits, by placing some of its own classes again."""

import re
from copy import deepcopy

import numpy as np
import torch

from owlembed.logic.normal import Ints
from owlembed.placement.adam import Adam
from owlembed.placement.catalogue import Wording
from owlembed.placement.comparison import Comparison, batches
from owlembed.placement.network import Network, as_tensors, loss
from owlembed.placement.parents import parent_shortlist
from owlembed.placement.precedents import Precedents
from owlembed.placement.shortlist import Ranking
from owlembed.placement.tables import pick
from owlembed.ranking.sparse import Mask, sizes
from owlembed.text.encoder import Encoder

_FEWEST, _MOST, _MOST_DESCENDANTS = 50, 320, 10
_STEPS, _BATCH, _RATE, _TRUST = 25, 48, 5e-4, 0.5
_SERIAL = re.compile(r"\d{3,15}$")


def serial_number(iri: str) -> int:
    """The number that an IRI ends in, which tells which classes are newer; or -1."""
    digits = _SERIAL.search(iri)
    return int(digits[0]) if digits else -1


def practice_classes(precedents: Precedents) -> Mask:
    """The classes that can stand for a request: the ontology's own, named, placed, and near the leaves."""
    catalogue = precedents.catalogue
    placed = (sizes(catalogue.parents) > 0) & (sizes(catalogue.descendants) <= _MOST_DESCENDANTS)
    return catalogue.own & placed & (precedents.label_lengths > 0)


def _chosen(precedents: Precedents, random: np.random.Generator) -> Ints:
    """Mostly newer classes with a definition, which are the most like requests."""
    classes = random.permutation(np.flatnonzero(practice_classes(precedents)))
    classes = classes[
        np.argsort([serial_number(precedents.catalogue.iris[cls]) for cls in classes], kind="stable")
    ]
    if len(classes) < _FEWEST:
        return classes[:0]
    weights = np.arange(1.0, len(classes) + 1) ** 3 * (0.05 + precedents.has_definition[classes])
    return random.choice(classes, min(_MOST, len(classes)), replace=False, p=weights / weights.sum())


class Practice:
    """A shipped network beside a copy that has practised. Half of their difference corrects a ranking.

    It practises without boxes, since those have learnt the answers.
    """

    def __init__(self, precedents: Precedents, encoder: Encoder | None, network: Network) -> None:
        self._before, self._after = network, deepcopy(network)
        self.learnt_from, random = precedents.catalogue.marks, np.random.default_rng(0)
        classes, catalogue, parts = _chosen(precedents, random), precedents.catalogue, []
        for part in batches(len(classes), catalogue.size):
            wordings = [Wording(*catalogue.wordings[cls][:2]) for cls in classes[part]]
            comparison = Comparison(
                precedents, None, precedents.read(wordings, classes[part], encoder), classes[part]
            )
            shortlist = parent_shortlist(comparison)
            found = (pick(comparison.own_parents, shortlist.candidates) > 0) & shortlist.valid
            parts.append((*as_tensors(shortlist, network), torch.from_numpy(found)))
        if not parts:
            return
        examples = [torch.cat(tensors) for tensors in zip(*parts, strict=True)]
        optimizer = Adam(self._after.parameters(), _RATE)
        with torch.enable_grad():
            for batch in random.integers(len(classes), size=(_STEPS, _BATCH)):
                features, valid, links, right = (tensor[batch] for tensor in examples)
                loss(self._after, features, valid, links, right, calibration=0.3).backward()
                optimizer.step()

    def corrected(self, ranking: Ranking) -> Ranking:
        inputs = as_tensors(ranking.shortlist, self._before)
        with torch.no_grad():
            difference = (self._after(*inputs)[1] - self._before(*inputs)[1]).numpy()
        return Ranking(ranking.shortlist, ranking.odds + _TRUST * difference)
