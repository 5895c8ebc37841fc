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
from owlembed.ranking.shortlist import Triples, matched_places
from owlembed.ranking.sparse import Floats, Mask, find, logistic, row_entries, total
from owlembed.ranking.subjects import Subjects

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


def _traits(batch: Subjects, pairs: Triples) -> tuple[Ints, Ints, Floats]:
    """(pair, trait, strength). A trait is a hash, and holds for one role or for plain subsumption."""
    tables, matches, (x, roles, y) = batch.tables, batch.matches, pairs
    every, hashes, places = np.arange(len(x)), tables.lexicon.hashes, matched_places(batch, pairs)
    matches, matched = matches.take(np.flatnonzero(places >= 0)), places[places >= 0]
    known = np.flatnonzero(batch.ids[x])
    groups = {
        "role": (every, roles),
        "subject": (known, batch.ids[x[known]]),
        "right side": (every, y),
        "difference": (known, hashes[batch.ids[x[known]]] - hashes[y[known]]),
        "pattern": (matched, matches.patterns),
        "sort of pattern": (matched, (matches.parts[:, 1] * 4 + matches.kinds) * 2 + matches.by_label),
        "subject's words": row_entries(batch.words, x),
        "target's words": row_entries(tables.words, y),
    }
    found = []
    for number, (name, (owners, values)) in enumerate(groups.items()):
        traits = ((values * SALT + roles[owners]) * SALT + number) * SALT
        found.append((owners, traits, _SPREADS[name] / np.sqrt(np.bincount(owners)[owners])))
    owners, traits, strengths = map(np.concatenate, zip(*found, strict=True))
    return owners, traits, strengths


class Feedback(NamedTuple):
    traits: Ints
    """Sorted."""
    weights: Floats

    @classmethod
    def fit(cls, examples: Iterable[tuple[Subjects, Triples, Ints]], accepted: Mask) -> "Feedback":
        """`examples` are batches of decided pairs, with their places in `accepted`."""
        from scipy import optimize  # slow to import, and most lists have no feedback

        found = []
        for batch, pairs, places in examples:
            owners, traits, strengths = _traits(batch, pairs)
            found.append((places[owners], traits, strengths))
        owners, traits, strengths = map(np.concatenate, zip(*found, strict=True))
        traits, columns = np.unique(traits, return_inverse=True)
        inputs = sparse.csr_array((strengths, (owners, columns)), shape=(len(accepted), len(traits)))

        def cost(weights: Floats) -> tuple[float, Floats]:
            odds = inputs @ weights
            loss = (np.logaddexp(0, odds) - odds * accepted).sum() + weights @ weights / 2
            return loss, inputs.T @ (logistic(odds) - accepted) + weights

        return cls(traits, optimize.minimize(cost, np.zeros(len(traits)), jac=True, method="L-BFGS-B").x)

    def shifts(self, batch: Subjects, pairs: Triples) -> Floats:
        """What to add to each pair's log-odds."""
        owners, traits, strengths = _traits(batch, pairs)
        places = find(self.traits, traits)
        return total(owners, strengths * self.weights[places] * (places >= 0), len(pairs.roles))
