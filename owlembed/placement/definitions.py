"""The candidates for a request's logical definition, made of its likely parents and relations."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations, product
from math import log, prod
from typing import NamedTuple

import numpy as np

from owlembed.placement.catalogue import Definition
from owlembed.placement.comparison import Comparison, best, pick
from owlembed.placement.shortlist import Ranking, Shortlist
from owlembed.ranking.sparse import row
from owlembed.text.language import roots

CANDIDATES = 32
_MODELS, _GENERA, _RELATIONS, _MOST_DIFFERENTIAE, _MODEL_SPREAD = 12, 6, 5, 3, 0.07
_SMALL = 1e-3


class Proposals(NamedTuple):
    shortlist: Shortlist
    """Its candidates are places in each request's `definitions`."""
    definitions: list[list[Definition]]
    models: list[list[int]]
    """For each request, the defined classes that are most like it."""


class _Proposer:
    """For one request."""

    def __init__(
        self,
        comparison: Comparison,
        request: int,
        parents: Ranking,
        relations: Ranking,
        models: dict[int, float],
    ) -> None:
        self.comparison, self.request, catalogue = comparison, request, comparison.catalogue
        self.term, self.found = comparison.reading.parsed[request], comparison.reading.found[request]
        self.parents = dict(parents.of(request))
        self.relations = {catalogue.numbered(r): chance for r, chance in relations.of(request)}
        self.models = [(catalogue.definitions[cls], weight) for cls, weight in models.items()]
        self.genus_votes = defaultdict[int, float](float)
        for model, weight in self.models:
            for genus in model.genera:
                self.genus_votes[genus] += weight
        self.below = defaultdict[int, float](float)
        for parent, chance in list(self.parents.items())[:_MODELS]:
            for ancestor in row(catalogue.ancestors, parent).tolist():
                self.below[ancestor] += chance
        self.cued = {
            "genus": {m.term for m in self.found.genus},
            "first name": {m.term for m in self.found.first},
            "head": {m.term for m in self.found.head},
        }
        self.in_label = {m.term for m in self.found.in_label if m.whole}
        self.in_definition = {m.term for m in self.found.in_definition if m.whole}

    def _genus_prior(self, genus: int) -> float:
        cues = sum(genus in named for named in self.cued.values())
        return (self.parents.get(genus, 0) + self.genus_votes[genus] + cues / 4) * (
            0.2 + min(self.below[genus], 1)
        )

    def _after_models(self) -> Iterator[Definition]:
        """The definitions of the classes most like it, with its own likeliest fillers for their roles."""
        for model, _ in self.models:
            counts = Counter(model.roles)
            own = [[r for r in self.relations if r.role == role][:count] for role, count in counts.items()]
            differentiae = tuple(sorted(relation for some in own for relation in some))
            if len(differentiae) == len(model.differentiae) > 0:
                yield Definition(model.genera, differentiae)

    def candidates(self) -> list[tuple[Definition, float]]:
        hidden = set(row(self.comparison.hidden, self.request).tolist())
        offered = sorted(set(self.parents).union(self.genus_votes, *self.cued.values()) - hidden)
        genera = sorted(offered, key=lambda genus: -self._genus_prior(genus))[:_GENERA]
        likeliest = list(self.relations)[:_RELATIONS]
        subsets = [
            some for size in range(_MOST_DIFFERENTIAE) for some in combinations(sorted(likeliest), size + 1)
        ]
        priors = {}
        for genus, some in product(genera, subsets):
            odds = (chance / (1.3 - chance) for chance in map(self.relations.__getitem__, some))
            priors[Definition((genus,), some)] = self._genus_prior(genus) * prod(odds)
        highest = max(priors.values(), default=0) or 1
        for definition in self._after_models():
            priors[definition] = priors.get(definition, 0) + highest / 4
        ranked = sorted(priors.items(), key=lambda item: -item[1])[:CANDIDATES]
        return [(definition, prior / highest) for definition, prior in ranked]

    def features(self, definition: Definition, prior: float) -> dict[str, float]:
        comparison, genus, roles = self.comparison, definition.genera[0], definition.roles
        precedents, itself = comparison.precedents, int(comparison.selves[self.request])
        fillers, patterns = list(definition.fillers), precedents.patterns
        parts = [*definition.genera, *fillers]
        chances = [self.relations[relation] for relation in definition.differentiae]
        left_out = [chance for r, chance in self.relations.items() if r not in definition.differentiae] or [0]
        weight = precedents.reader.roots.weight
        named = set().union(*(precedents.reading.parsed[cls].name_roots for cls in parts))
        kept_by_models = [sum(w for m, w in self.models if role in m.roles) for role in roles]
        features = {
            "prior": log(prior + _SMALL),
            "genera": len(definition.genera),
            "differentiae": len(fillers),
            "a role twice": len(set(roles)) < len(roles),
            "a class twice": len(set(parts)) < len(parts),
            "least likely relation": log(min(chances) + _SMALL),
            "mean chance of relations": sum(chances) / len(chances),
            "likeliest left out": left_out[0],
            "all left out": sum(left_out),
            "genus is parent": self.parents.get(genus, 0) ** 0.5,
            "genus is ancestor": min(self.below[genus], 1),
            "genus of models": self.genus_votes[genus] ** 0.5,
            "genus is defined": genus in comparison.catalogue.definitions,
            "genus within label": comparison.coverage["label"][self.request, genus],
            "genus within opening": comparison.coverage["opening"][self.request, genus],
            "roles of models": sum(w for m, w in self.models if m.roles == roles) ** 0.5,
            "genus and roles of models": sum(
                w for m, w in self.models if (m.genera, m.roles) == (definition.genera, roles)
            )
            ** 0.5,
            "rarest role in models": min(kept_by_models),
            "fillers in label": len(self.in_label.intersection(fillers)) / len(fillers),
            "fillers in definition": len(self.in_definition.intersection(fillers)) / len(fillers),
            "least filler within label": comparison.coverage["label"][self.request, fillers].min(),
            "least filler within text": comparison.coverage["text"][self.request, fillers].min(),
            "names in label left out": len(self.in_label.difference(parts)),
            "defines another": patterns.owners.get(definition, itself) != itself,
            "genus implies a relation": any(
                comparison.catalogue.relations[r] in definition.differentiae
                for r in row(comparison.catalogue.inherited, genus)
            ),
        }
        features |= {f"is {cue}": genus in classes for cue, classes in self.cued.items()}
        for part, words in (("label", roots(self.term.label)), ("definition", roots(self.term.definition))):
            features[f"{part} explained"] = sum(map(weight, words & named)) / (
                sum(map(weight, words)) + _SMALL
            )
            features[f"{part}'s other words"] = log(1 + len(words - named))
        return features | patterns.support(self.term, definition, itself)


def propose_definitions(comparison: Comparison, parents: Ranking, relations: Ranking) -> Proposals:
    patterns = comparison.precedents.patterns
    likeness = comparison.likeness["all"][:, patterns.defined]
    nearest = best(likeness, _MODELS)
    near = pick(likeness, nearest)
    weights = np.exp((near - near[:, :1]) / _MODEL_SPREAD) * (near > 0)
    weights /= weights.sum(axis=1, keepdims=True) + _SMALL

    shape = comparison.size, CANDIDATES
    features = defaultdict[str, np.ndarray](lambda: np.zeros(shape, np.float32))
    lists = []
    for request in range(comparison.size):
        models = {
            int(cls): float(w)
            for cls, w in zip(patterns.defined[nearest[request]], weights[request], strict=True)
            if w
        }
        proposer = _Proposer(comparison, request, parents, relations, models)
        candidates = proposer.candidates()
        lists.append([definition for definition, _ in candidates])
        for place, (definition, prior) in enumerate(candidates):
            for name, value in proposer.features(definition, prior).items():
                features[name][request, place] = value
    places = np.broadcast_to(np.arange(CANDIDATES), shape)
    valid = places < np.array(list(map(len, lists)))[:, None]
    everything = dict(features) | comparison.request_features | {"best defined class": near[:, :1]}
    shortlist = Shortlist(
        places, valid, everything, np.zeros((comparison.size, 0, CANDIDATES, CANDIDATES), bool)
    )
    return Proposals(shortlist, lists, patterns.defined[nearest].tolist())
