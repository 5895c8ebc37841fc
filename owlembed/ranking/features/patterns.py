"""For each kind of naming pattern, the record of the best one that proposes the candidate; else zero."""

import numpy as np

from owlembed.ranking.features import Features
from owlembed.ranking.patterns import PATTERN_KINDS
from owlembed.ranking.subjects import Subjects
from owlembed.ranking.triples import Triples


def features(subjects: Subjects, triples: Triples) -> Features:
    matches, places = subjects.matches, subjects.places_of_matches(triples)
    fitting, entailed, direct = subjects.tables.patterns.records(matches.patterns)
    # An entry for each match.
    measures = {
        "label": 1 + matches.by_label,
        "confidence": entailed / (fitting + 0.5),
        "directness": direct / (fitting + 0.5),
        "support": np.log1p(entailed),
        "failures": np.log1p(fitting - entailed),
    }
    reliability = measures["confidence"] + matches.by_label
    for kind in PATTERN_KINDS:
        chosen = np.flatnonzero((places >= 0) & (matches.kinds == kind))
        # Where several patterns fit, the last one written stays: the most reliable.
        chosen = chosen[np.argsort(reliability[chosen], kind="stable")]
        for name, values in measures.items():
            column = np.zeros(len(triples.roles), np.float32)
            column[places[chosen]] = values[chosen]
            yield f"pattern {kind} {name}", column
