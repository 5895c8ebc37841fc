"""The candidates for a request's parent, and their features."""

import numpy as np

from owlembed.logic.normal import Ints
from owlembed.placement.comparison import Around, Comparison, Features, pick
from owlembed.placement.precedents import edit_hash, root_hash
from owlembed.placement.shortlist import REQUIRED, Shortlist, among, by_rank, chosen
from owlembed.ranking.sparse import (
    Matrix,
    binary,
    canonical,
    matrix,
    row,
    shares,
    sizes,
    without,
)
from owlembed.text.language import roots

CANDIDATES = 64
_LEAST_LOG = -15.0


def analogues(comparison: Comparison) -> Matrix:
    """Classes whose name is the request's with a more general class in it: 'limb bone' for 'arm bone'."""
    catalogue, precedents = comparison.catalogue, comparison.precedents
    requests, classes, closeness = [], [], []
    for request, (term, found) in enumerate(
        zip(comparison.reading.parsed, comparison.reading.found, strict=True)
    ):
        for mention in found.in_label:
            before, after = term.label[: mention.start], term.label[mention.end :]
            for general in row(catalogue.ancestors, mention.term) if before or after else ():
                name = before + precedents.reading.parsed[general].label + after
                for analogue in precedents.reader.index.named(name) if general != mention.term else ():
                    requests.append(request)
                    classes.append(analogue)
                    closeness.append(catalogue.depths[general] / catalogue.depths[mention.term])
    return matrix(
        np.array(requests, np.int64),
        np.array(classes, np.int64),
        comparison.shape,
        np.array(closeness, np.float32),
    )


def _edit_features(comparison: Comparison, classes: Ints) -> Features:
    """Whether other labels differ from their parents' as the request's does from the candidate's."""
    precedents = comparison.precedents
    labels = [roots(term.label) for term in comparison.reading.parsed]
    words = precedents.reader.roots.has(labels)
    common = (
        words[np.repeat(np.arange(comparison.size), classes.shape[1])]
        * precedents.label_roots[classes.ravel()]
    )
    shared = (common @ precedents.root_hashes).astype(np.int64).reshape(classes.shape)
    added = np.array([sum(map(root_hash, label)) for label in labels], np.int64)[:, None] - shared
    dropped = precedents.label_hashes[classes] - shared
    own_edge = pick(comparison.itself @ comparison.catalogue.parents, classes)
    costs = (precedents.label_roots @ precedents.drop_costs)[classes]
    common_words = sizes(canonical(common)).reshape(classes.shape)
    return {
        "added likewise": np.log1p((precedents.added(added) - own_edge).clip(0)) * (added != 0),
        "dropped likewise": np.log1p((precedents.dropped(dropped) - own_edge).clip(0)) * (dropped != 0),
        "edited likewise": np.log1p((precedents.edits(edit_hash(added, dropped)) - own_edge).clip(0)),
        "cost of dropped words": np.log1p(
            (costs - (common @ precedents.drop_costs).reshape(classes.shape)).clip(0)
        ),
        "dropped words": np.log1p(sizes(precedents.label_roots)[classes] - common_words),
        "added words": np.log1p(np.array(list(map(len, labels)))[:, None] - common_words),
    }


def parent_shortlist(comparison: Comparison, required: Matrix | None = None) -> Shortlist:
    catalogue, mentions = comparison.catalogue, comparison.mentions
    voters = comparison.neighbours | {f"same {cue}": shares(some) for cue, some in comparison.fellows.items()}
    votes = {name: canonical(weights @ catalogue.parents) for name, weights in voters.items()}
    alike = analogues(comparison)

    prior = sum(by_rank(table) for table in (*votes.values(), *comparison.nearest.values()))
    prior += (
        2 * by_rank(votes["all"] @ catalogue.parents) + 2 * by_rank(alike) + sum(comparison.named.values())
    )
    prior += 2 * sum(
        by_rank(mentions[name]) for name in ("share of label", "early in definition", "in synonym")
    )
    prior += by_rank(sum(comparison.named.values()) @ catalogue.parents)
    prior += sum(map(by_rank, comparison.best_covered.values()))
    if comparison.boxes:
        prior += 6 * by_rank(comparison.box_chances)
    prior = without(prior, binary(comparison.hidden + comparison.namesakes))
    classes, valid, priors = chosen(prior if required is None else prior + REQUIRED * required, CANDIDATES)

    features = (
        comparison.request_features | comparison.class_features(classes) | _edit_features(comparison, classes)
    )
    children, parents = (
        Around(links, classes, comparison.hidden) for links in (catalogue.children, catalogue.parents)
    )
    for name, cosines in comparison.likeness.items():
        features[f"best child by {name}"] = children.most(cosines)
        features[f"mean child by {name}"] = children.mean(cosines)
        features[f"best parent by {name}"] = parents.most(cosines)
    for name, weights in voters.items():
        features[f"parent by {name}"] = np.sqrt(pick(votes[name], classes))
        features[f"ancestor by {name}"] = np.sqrt(pick(weights @ catalogue.ancestors, classes))
    for cue, named in comparison.named.items():
        features[f"over {cue}"] = pick(binary(named @ catalogue.ancestors), classes)
        features[f"parent of {cue}"] = pick(binary(named @ catalogue.parents), classes)
        features[f"under {cue}"] = pick(binary(named @ catalogue.descendants), classes)
        features[f"child of {cue}"] = pick(binary(named @ catalogue.children), classes)
        features[f"with same {cue}"] = np.log1p(sizes(comparison.fellows[cue]))[:, None]
        features[f"its {cue} is the same"] = pick(binary(comparison.fellows[cue]), classes)
    for name in ("whole in label", "whole in definition"):
        features[f"over names {name}"] = np.log1p(pick(mentions[name] @ catalogue.ancestors, classes))
    for part, share in comparison.coverage.items():
        features[f"best parent within {part}"] = parents.most(share)
    hidden_below = pick(comparison.hidden @ catalogue.ancestors, classes)
    features |= {
        "prior": np.log1p(priors),
        "analogue": pick(alike, classes),
        "children": np.log1p(children.counts),
        "leaf": children.counts == 0,
        "descendants": np.log1p((sizes(catalogue.descendants)[classes] - hidden_below).clip(1)),
        "depth": np.log(catalogue.depths[classes]),
        "depth beside neighbours": np.log(catalogue.depths[classes])
        - (voters["all"] @ np.log(catalogue.depths))[:, None],
        "defined": comparison.precedents.habits["is defined"][classes],
    }
    if comparison.boxes:
        scores, chances = comparison.box_scores, comparison.box_chances
        features |= {
            "has boxes": np.ones((comparison.size, 1)),
            "box score": pick(scores, classes).clip(_LEAST_LOG) - _LEAST_LOG,
            "box chance": np.sqrt(pick(chances, classes)),
            "box chance below": np.sqrt(pick(chances @ catalogue.ancestors, classes)),
        }
    links = np.stack([among(catalogue.ancestors, classes), among(catalogue.parents, classes)], axis=1)
    return Shortlist(classes, valid, features, links)
