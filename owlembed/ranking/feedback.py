"""Learns from a curator's decisions which sorts of candidate they want.

A logistic regression over traits such as a naming pattern, a word or a filler shifts the ranker's
log-odds. No trait changes when the axiom itself is added, so decisions stay good examples after they
have been merged. It is fitted afresh for each list, and the saved model is left alone.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from owlembed.logic.normal import Ints
from owlembed.ranking.patterns import SALT
from owlembed.ranking.sparse import Floats, Mask, find, logistic, row_entries, total
from owlembed.ranking.subjects import NO_CONCEPT, Subjects
from owlembed.ranking.triples import Triples

# How far one trait of each group is expected to move the log-odds, before any decision.
_SPREADS = {
    "role": 0.5,
    "subject": 0.7,
    "right side": 1.0,
    "difference": 1.0,
    "pattern": 1.5,
    "sort of pattern": 1.0,
    "subject's words": 1.0,
    "target's words": 1.0,
}


class _Traits(NamedTuple):
    """An entry for each trait of each triple."""

    owners: Ints
    """The triple's place."""
    hashes: Ints
    strengths: Floats


def _traits(batch: Subjects, triples: Triples) -> _Traits:
    """A trait holds for one role, or for plain subsumption."""
    tables, (rows, roles, targets) = batch.tables, triples
    every, label_hashes = np.arange(len(rows)), tables.lexicon.hashes
    places = batch.places_of_matches(triples)
    matches, matched = batch.matches.take(np.flatnonzero(places >= 0)), places[places >= 0]
    of_concepts = np.flatnonzero(batch.ids[rows] != NO_CONCEPT)
    concepts = batch.ids[rows[of_concepts]]
    # For each group, the triples that have a trait of it, and a number that tells which trait.
    groups = {
        "role": (every, roles),
        "subject": (of_concepts, concepts),
        "right side": (every, targets),
        "difference": (of_concepts, label_hashes[concepts] - label_hashes[targets[of_concepts]]),
        "pattern": (matched, matches.patterns),
        "sort of pattern": (matched, (matches.via * 4 + matches.kinds) * 2 + matches.by_label),
        "subject's words": row_entries(batch.words, rows),
        "target's words": row_entries(tables.words, targets),
    }
    parts = []
    for number, (name, (owners, values)) in enumerate(groups.items()):
        hashes = ((values * SALT + roles[owners]) * SALT + number) * SALT
        parts.append(_Traits(owners, hashes, _SPREADS[name] / np.sqrt(np.bincount(owners)[owners])))
    return _Traits(*map(np.concatenate, zip(*parts, strict=True)))


class Feedback(NamedTuple):
    traits: Ints
    """Their hashes, sorted."""
    weights: Floats

    @classmethod
    def fit(cls, examples: Iterable[tuple[Subjects, Triples, Ints]], accepted: Mask) -> "Feedback":
        """`examples` are batches of decided triples, with their places in `accepted`."""
        from scipy import optimize  # slow to import, and most lists have no feedback

        parts = []
        for batch, triples, places in examples:
            part = _traits(batch, triples)
            parts.append(part._replace(owners=places[part.owners]))
        owners, hashes, strengths = map(np.concatenate, zip(*parts, strict=True))
        traits, columns = np.unique(hashes, return_inverse=True)
        inputs = sparse.csr_array((strengths, (owners, columns)), shape=(len(accepted), len(traits)))

        def cost(weights: Floats) -> tuple[float, Floats]:
            """The log loss with a standard normal prior, and its gradient."""
            odds = inputs @ weights
            loss = (np.logaddexp(0, odds) - odds * accepted).sum() + weights @ weights / 2
            return loss, inputs.T @ (logistic(odds) - accepted) + weights

        return cls(traits, optimize.minimize(cost, np.zeros(len(traits)), jac=True, method="L-BFGS-B").x)

    def shifts(self, batch: Subjects, triples: Triples) -> Floats:
        """What to add to each triple's log-odds."""
        owners, hashes, strengths = _traits(batch, triples)
        places = find(self.traits, hashes)
        return total(owners, strengths * np.where(places >= 0, self.weights[places], 0), len(triples.roles))
