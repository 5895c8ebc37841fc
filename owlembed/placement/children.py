"""The existing classes that may belong under a request, and their features."""

import numpy as np

from owlembed.placement.comparison import Comparison
from owlembed.placement.shortlist import Shortlist, chosen
from owlembed.placement.tables import Around, among, by_rank, overlap, pick
from owlembed.ranking.sparse import binary, sizes, without
from owlembed.text.language import contains

CANDIDATES = 24


def child_shortlist(comparison: Comparison) -> Shortlist:
    precedents, catalogue, likely = comparison.precedents, comparison.catalogue, comparison.likely_parents
    covered = comparison.covered
    beside = likely @ catalogue.children
    prior = by_rank(covered * (1 + comparison.likeness["all"])) + by_rank(comparison.nearest["all"])
    prior += by_rank(comparison.nearest["text"]) + 2 * by_rank(
        beside.multiply(comparison.likeness["all"]).tocsr()
    )
    classes, valid, priors = chosen(
        without(prior, binary(comparison.hidden + comparison.namesakes)), CANDIDATES
    )

    pairs = [
        (request.label, precedents.reading.parsed[cls])
        for request, own in zip(comparison.reading.parsed, classes.tolist(), strict=True)
        for cls in own
    ]
    wordings = {
        "label has request": [contains(cls.label, label) for label, cls in pairs],
        "label ends with request": [cls.label[-len(label) :] == label for label, cls in pairs],
        "same last word": [cls.label[-1:] == label[-1:] for label, cls in pairs],
        "opening ends with request": [cls.genus_words[-len(label) :] == label for label, cls in pairs],
        "definition has request": [contains(cls.definition, label) for label, cls in pairs],
    }
    features = {name: np.reshape(values, classes.shape) for name, values in wordings.items()}
    features |= comparison.request_features | comparison.class_features(classes)
    parents = Around(catalogue.parents, classes, comparison.hidden)
    features |= {
        "prior": priors,
        "sibling": np.sqrt(pick(beside, classes)),
        "under likely parent": overlap(likely, catalogue.ancestors, classes),
        "over likely parent": pick(likely @ catalogue.ancestors, classes),
        "child of genus": overlap(comparison.named["genus"], catalogue.parents, classes),
        "under genus": overlap(comparison.named["genus"], catalogue.ancestors, classes),
        "parent is alike": parents.most(comparison.likeness["all"]),
        "parent has request's words": parents.most(covered),
        "parent is within request": parents.most(comparison.coverage["label"]),
        "descendants": np.log(sizes(catalogue.descendants)[classes]),
    }
    valid &= catalogue.own[classes]
    return Shortlist(classes, valid, features, among(catalogue.ancestors, classes)[:, None])
