"""The numbers that the second stage weighs, for candidates about two live classes.

They come from three independent sources: the ranker, which learnt from this ontology's own axioms; the
networks of `owlembed.placement`, which learnt from other ontologies' new terms; and rules about wording.
"""

from collections import defaultdict

import numpy as np

from owlembed.gaps.fillers import has_odd_filler
from owlembed.gaps.placings import Placings
from owlembed.gaps.wording import SEPARATE, WordingCheck
from owlembed.logic.normal import Ints
from owlembed.logic.terms import Term
from owlembed.placement.placer import Placer
from owlembed.ranking.patterns import RELATED_SUBSTITUTION, SUBSTITUTION
from owlembed.ranking.ranker import MISSING, TRUE
from owlembed.ranking.scoring import Scorer
from owlembed.ranking.sparse import Floats
from owlembed.ranking.structure import IS_A
from owlembed.ranking.triples import Triples
from owlembed.suggestions.candidates import right_side
from owlembed.suggestions.pattern_gaps import PatternGaps

Measures = dict[str, Floats]
"""A column for each name. A name that is absent is 0 throughout."""
FEEDBACK = "feedback"
"""The shift in log-odds that a curator's decisions call for. It is added as it is."""
LEAST_ODDS, _MOST_ODDS, _ODDS_UNIT = -9.0, 2.0, 3.0
_DOUBT = 4


def bounded(log_odds: Floats) -> Floats:
    """However sure one source is, it counts for only so much. So two that agree beat it."""
    return log_odds.clip(LEAST_ODDS, _MOST_ODDS) / _ODDS_UNIT


def _analogy(features: dict[str, Floats]) -> Floats:
    """The record of the best substitution between labels, from 0 to 1.

    The ranker takes the intact ontology for complete, so it learns to ignore a gap that is left many times.
    """
    records = []
    for kind in (SUBSTITUTION, RELATED_SUBSTITUTION):
        holds = np.expm1(features[f"pattern {kind} support"])
        fails = np.expm1(features[f"pattern {kind} failures"])
        between_labels = features[f"pattern {kind} label"] == 2
        records.append(np.where(between_labels, holds / (holds + fails + _DOUBT), 0))
    return np.maximum(*records)


def _from_features(features: dict[str, Floats], logits: Floats) -> Measures:
    is_relation = features["relation"]
    is_subclass = 1 - is_relation
    return {
        "subclass": is_subclass,
        "relation": is_relation,
        "ranker: missing": bounded(logits[:, MISSING]),
        "ranker: true": bounded(logits[:, TRUE]),
        "boxes": features["log share"] / np.float32(2),
        "analogy": _analogy(features),
        "ancestors shared": is_subclass * features["ancestors shared"],
        "target's conjuncts held": is_subclass * features["target's conjuncts held"],
        "children under target": is_subclass * features["children under target"],
        "filler is a superclass": is_relation * features["is ancestor"],
        "related already": features["related through reasoning"],
        "filler's word pairs in label": is_relation * features["word pairs of target in subject"],
    }


class Measurer:
    def __init__(self, placer: Placer) -> None:
        self.placer, self.wording = placer, WordingCheck(placer.precedents)
        self.placings = Placings(placer)
        ids = placer.catalogue.ids
        self.numbers: Ints = np.array(
            [ids.get(str(concept), -1) for concept in placer.ontology.forms.concepts]
        )
        """Each concept's number in the placer's catalogue; -1 unless it is a live class."""

    def measure(self, scorer: Scorer, gaps: PatternGaps, triples: Triples) -> Measures:
        """All but the placer's. No triple is repeated."""
        measures: Measures = defaultdict(lambda: np.zeros(len(triples.roles), np.float32))
        for batch, local, places in scorer.portions(triples):
            features = scorer.features(batch, local)
            for name, values in _from_features(features, scorer.logits(features)).items():
                measures[name][places] = values
            if scorer.feedback:
                measures[FEEDBACK][places] = scorer.feedback.shifts(batch, local)
        measures["pattern's record"] = gaps.record_of(triples)

        subjects, targets = self.numbers[triples.subjects].tolist(), self.numbers[triples.targets].tolist()
        for place, (subject, role, target) in enumerate(zip(subjects, triples.roles, targets, strict=True)):
            for name, value in self.wording.measures(subject, target, role != IS_A).items():
                measures[name][place] = value
        measures[SEPARATE][has_odd_filler(scorer.tables.structure, triples)] = 1
        return dict(measures)

    def place(self, triples: Triples, wanted: Ints) -> Measures:
        """What the placer would say if each subject were a new term. It says no to all but the `wanted`."""
        forms, places = self.placer.ontology.forms, defaultdict[int, dict[Term, int]](dict)
        for place, subject, role, target in zip(wanted, *triples.take(wanted), strict=True):
            places[int(self.numbers[subject])][right_side(forms, role, target)] = place
        odds = np.full(len(triples.roles), LEAST_ODDS, np.float32)
        for cls, found in self.placings.superclasses(places).items():
            for side, value in found.items():
                odds[places[cls][side]] = value
        is_subclass = triples.roles == IS_A
        return {
            "placer: parent": is_subclass * bounded(odds),
            "placer: relation": ~is_subclass * bounded(odds),
        }
