"""The scores that 0.3.0 listed, from today's features and trees. They pin the stored models."""

import numpy as np

from owlembed.changes import Kind, axiom_id
from owlembed.ranking.sparse import logistic
from owlembed.ranking.tables import own_subjects
from owlembed.suggestions.whole import as_candidates, scored_triples


def released_scores(ontology, model):
    """By each axiom's id: the ranker's score, with the bonus for analogies that 0.3.0 added."""
    scorer = model.scorer(ontology)
    triples, _ = scored_triples(scorer, own_subjects(ontology), {Kind.SUBCLASS, Kind.RELATION})
    ((batch, local, _),) = scorer.portions(triples)
    features, bonus = scorer.features(batch, local), 0
    for kind in (1, 2):
        holds, fails = (np.expm1(features[f"pattern {kind} {name}"]) for name in ("support", "failures"))
        record = (fails + 15) / (fails + 45) * holds / (holds + fails + 4)
        bonus = np.maximum(bonus, 6 * np.where(features[f"pattern {kind} label"] == 2, record, 0))
    scores = scorer.specific_first(triples, logistic(scorer.logits(features).mean(axis=1) + bonus))
    return {axiom_id(row.axiom): row.score for row in as_candidates(scorer, triples, scores)}
