"""The candidates for a request's parent, and their features."""

import numpy as np

from owlembed.logic.normal import Ints
from owlembed.placement.comparison import Comparison
from owlembed.placement.shortlist import Features, Shortlist, chosen
from owlembed.placement.tables import Around, among, by_rank, overlap, pick, table_of
from owlembed.ranking.sparse import Matrix, binary, canonical, row, shares, sizes, without

CANDIDATES = 64
_LEAST_LOG = -15.0


def parent_shortlist(comparison: Comparison, required: Matrix | None = None) -> Shortlist:
    catalogue = comparison.catalogue
    voters = comparison.neighbours | {f"same {cue}": shares(some) for cue, some in comparison.fellows.items()}
    votes = {name: canonical(weights @ catalogue.parents) for name, weights in voters.items()}
    analogues = {
        "analogue": _analogues(comparison, catalogue.ancestors),
        "analogue through a relation": _analogues(comparison, comparison.precedents.related),
    }
    classes, valid, priors = chosen(_prior(comparison, votes, analogues), CANDIDATES, required)

    features = comparison.request_features | comparison.class_features(classes) | {"prior": np.log1p(priors)}
    features |= {name: pick(found, classes) for name, found in analogues.items()}
    for name, weights in voters.items():
        features[f"parent by {name}"] = np.sqrt(pick(votes[name], classes))
        features[f"ancestor by {name}"] = np.sqrt(pick(weights @ catalogue.ancestors, classes))
    for more in (_family_features, _naming_features, _edit_features, _box_features):
        features |= more(comparison, classes)
    links = np.stack([among(catalogue.ancestors, classes), among(catalogue.parents, classes)], axis=1)
    return Shortlist(classes, valid, features, links)


def _prior(comparison: Comparison, votes: dict[str, Matrix], analogues: dict[str, Matrix]) -> Matrix:
    """A fusion of every list that may hold the parent."""
    parents, named = comparison.catalogue.parents, sum(comparison.named.values())
    mentioned = [comparison.mentions[how] for how in ("share of label", "early in definition", "in synonym")]
    lists = [
        *votes.values(),
        *comparison.nearest.values(),
        *comparison.best_covered.values(),
        named @ parents,
    ]
    better_lists = [*mentioned, *analogues.values(), votes["all"] @ parents]
    prior = named + sum(map(by_rank, lists)) + 2 * sum(map(by_rank, better_lists))
    if comparison.boxes:
        prior += 6 * by_rank(comparison.box_chances)
    return without(prior, binary(comparison.hidden + comparison.namesakes))


def _analogues(comparison: Comparison, broader: Matrix) -> Matrix:
    """Classes whose name is the request's with a `broader` class in it: 'limb bone' for 'arm bone'."""
    precedents, depths, entries = comparison.precedents, comparison.catalogue.depths, []
    parsed, named = precedents.reading.parsed, precedents.reader.index.named
    mentions = comparison.reading.found.in_label
    for request, cls, _, start, end, _ in zip(*(column.tolist() for column in mentions), strict=True):
        label = comparison.reading.parsed[request].label
        before, after = label[:start], label[end:]
        for other in row(broader, cls).tolist() if before or after else ():
            if other != cls and (analogues := named(before + parsed[other].label + after)):
                closeness = min(depths[other] / depths[cls], 1)
                entries += [(request, analogue, closeness) for analogue in analogues]
    return table_of(entries, comparison.shape)


def _family_features(comparison: Comparison, classes: Ints) -> Features:
    """Where the candidate stands, and how like the request its children and parents are."""
    catalogue, precedents, hidden = comparison.catalogue, comparison.precedents, comparison.hidden
    children, parents = (
        Around(catalogue.children, classes, hidden),
        Around(catalogue.parents, classes, hidden),
    )
    depths = np.log(catalogue.depths)
    descendants = sizes(catalogue.descendants)[classes] - pick(hidden @ catalogue.ancestors, classes)
    features: Features = {
        "children": np.log1p(children.counts),
        "leaf": children.counts == 0,
        "descendants": np.log1p(descendants.clip(1)),
        "depth": depths[classes],
        "depth beside neighbours": depths[classes] - (comparison.neighbours["all"] @ depths)[:, None],
        "defined": precedents.habits["is defined"][classes],
        "children with children": children.mean(
            np.broadcast_to(precedents.habits["has children"], comparison.shape)
        ),
    }
    for name, cosines in comparison.likeness.items():
        features[f"best child by {name}"] = children.most(cosines)
        features[f"mean child by {name}"] = children.mean(cosines)
        features[f"best parent by {name}"] = parents.most(cosines)
    for name, table in (comparison.coverage | comparison.encoded_to_labels).items():
        features[f"best parent within {name}"] = parents.most(table)
    requests, places = np.nonzero(pick(comparison.own_parents, classes))
    for name, among_children in precedents.cohesion.items():
        cohesion = among_children.of_all[classes]
        if len(requests):
            members = comparison.selves[requests]
            cohesion[requests, places] = among_children.of_others(classes[requests, places], members)
        features[f"cohesion by {name}"] = cohesion
        features[f"as typical a child by {name}"] = (
            features[f"mean child by {name}"] / (cohesion + 0.05)
        ).clip(0, 2)
    return features


def _naming_features(comparison: Comparison, classes: Ints) -> Features:
    """How the candidate stands to the classes that the request names."""
    catalogue, features = comparison.catalogue, Features()
    relatives = {"over": catalogue.ancestors, "parent of": catalogue.parents}
    for cue, named in comparison.named.items():
        features |= {f"{name} {cue}": pick(named @ links, classes) > 0 for name, links in relatives.items()}
        features[f"under {cue}"] = overlap(named, catalogue.ancestors, classes) > 0
        features[f"child of {cue}"] = overlap(named, catalogue.parents, classes) > 0
        features[f"with same {cue}"] = np.log1p(sizes(comparison.fellows[cue]))[:, None]
        features[f"its {cue} is the same"] = pick(comparison.fellows[cue], classes) > 0
    for name in ("whole in label", "whole in definition"):
        above = canonical(comparison.mentions[name] @ catalogue.ancestors)
        features[f"over names {name}"] = np.log1p(pick(above, classes))
        for part, its_own in comparison.precedents.differentiae.items():
            features[f"{part} over names {name}"] = overlap(binary(above), its_own, classes)
    for part, its_own in comparison.precedents.differentiae.items():
        features[f"has {part}"] = sizes(its_own)[classes] > 0
    return features


def _edit_features(comparison: Comparison, classes: Ints) -> Features:
    labels = comparison.corpus.label_roots
    return comparison.precedents.edits.features(labels, classes, pick(comparison.own_parents, classes))


def _box_features(comparison: Comparison, classes: Ints) -> Features:
    if not comparison.boxes:
        return {}
    chances = comparison.box_chances
    return {
        "has boxes": np.ones((comparison.size, 1)),
        "box score": pick(comparison.box_scores, classes).clip(_LEAST_LOG) - _LEAST_LOG,
        "box chance": np.sqrt(pick(chances, classes)),
        "box chance below": np.sqrt(pick(chances @ comparison.catalogue.ancestors, classes)),
    }
