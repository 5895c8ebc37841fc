"""The candidates for a request's logical definition, made of its likely parents and relations."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations, product
from math import log, prod
from typing import NamedTuple

import numpy as np

from owlembed.placement.catalogue import Definition
from owlembed.placement.comparison import Comparison
from owlembed.placement.shortlist import Ranking, Shortlist
from owlembed.placement.tables import best, pick
from owlembed.ranking.sparse import row
from owlembed.text.language import roots
from owlembed.text.mentions import wholes

CANDIDATES = 24
_MODELS, _GENERA, _RELATIONS, _MOST_DIFFERENTIAE, _MODEL_SPREAD = 12, 6, 6, 3, 0.07
_SMALL = 1e-3


class Proposals(NamedTuple):
    shortlist: Shortlist
    """Its candidates are places in each request's `definitions`."""
    definitions: list[list[Definition]]
    models: list[list[int]]
    """For each request, the defined classes that are most like it."""


class _Proposer:
    """For one request. Its `models` are the defined classes most like it, with weights that sum to 1."""

    def __init__(
        self,
        comparison: Comparison,
        request: int,
        parents: Ranking,
        relations: Ranking,
        models: dict[int, float],
    ) -> None:
        self.comparison, self.request = comparison, request
        self.catalogue = catalogue = comparison.catalogue
        self.term, found = comparison.reading.parsed[request], comparison.reading.found[request]
        self.parents = dict(parents.of(request))
        self.relations = {catalogue.numbered(number): chance for number, chance in relations.of(request)}
        self.models = [catalogue.definitions[cls] for cls in models]
        self.votes = defaultdict[object, float](float)
        """For a genus, a role, some roles, or genera with roles: the weight of the models that have it."""
        for model, weight in zip(self.models, models.values(), strict=True):
            single_roles = (("role", role) for role in set(model.roles))
            for key in (*model.genera, *single_roles, model.roles, (model.genera, model.roles)):
                self.votes[key] += weight
        self.below = defaultdict[int, float](float)
        """The chance that the request is under a class."""
        for parent, chance in list(self.parents.items())[:_MODELS]:
            for ancestor in row(catalogue.ancestors, parent).tolist():
                self.below[ancestor] = min(self.below[ancestor] + chance, 1)
        self.cued = {cue: set(row(named, request).tolist()) for cue, named in comparison.named.items()}
        mentions = {"label": found.in_label, "definition": found.in_definition}
        self.named = {part: {mention.term for mention in wholes(some)} for part, some in mentions.items()}
        weight_of = comparison.precedents.reader.roots.weight
        texts = {"label": self.term.label, "definition": self.term.definition}
        self.words = {part: {root: weight_of(root) for root in roots(text)} for part, text in texts.items()}

    def _genus_prior(self, genus: int) -> float:
        cues = sum(genus in named for named in self.cued.values())
        return (self.parents.get(genus, 0) + self.votes[genus] + cues / 4) * (0.2 + self.below[genus])

    def _after_models(self) -> Iterator[Definition]:
        """The models' definitions, with the request's own likeliest fillers for their roles."""
        for model in self.models:
            counts = Counter(model.roles)
            own = [[r for r in self.relations if r.role == role][:count] for role, count in counts.items()]
            differentiae = tuple(sorted(relation for some in own for relation in some))
            if len(differentiae) == len(model.differentiae) > 0:
                yield Definition(model.genera, differentiae)

    def candidates(self) -> list[tuple[Definition, float]]:
        """Each with its prior, as a share of the highest."""
        offered = set(self.parents).union(*(model.genera for model in self.models), *self.cued.values())
        offered.difference_update(
            row(self.comparison.hidden, self.request), row(self.comparison.namesakes, self.request)
        )
        genera = {genus: self._genus_prior(genus) for genus in sorted(offered)}
        likeliest = sorted(list(self.relations)[:_RELATIONS])
        subsets = {
            some: prod(self.relations[relation] / (1.3 - self.relations[relation]) for relation in some)
            for size in range(1, _MOST_DIFFERENTIAE + 1)
            for some in combinations(likeliest, size)
        }
        pairs = product(sorted(genera, key=lambda genus: -genera[genus])[:_GENERA], subsets)
        priors = {Definition((genus,), some): genera[genus] * subsets[some] for genus, some in pairs}
        highest = max(priors.values(), default=0) or 1
        for definition in self._after_models():
            priors[definition] = priors.get(definition, 0) + highest / 4
        ranked = sorted(priors.items(), key=lambda item: -item[1])[:CANDIDATES]
        return [(definition, prior / highest) for definition, prior in ranked]

    def _genus_features(self, genus: int) -> dict[str, float]:
        coverage = self.comparison.coverage
        return {
            "genus is parent": self.parents.get(genus, 0) ** 0.5,
            "genus is ancestor": self.below[genus],
            "genus of models": self.votes[genus] ** 0.5,
            "genus is defined": genus in self.catalogue.definitions,
            "genus within label": coverage["label"][self.request, genus],
            "genus within opening": coverage["opening"][self.request, genus],
            **{f"is {cue}": genus in classes for cue, classes in self.cued.items()},
        }

    def _wording_features(self, definition: Definition) -> dict[str, float]:
        """How much of the label and of the text definition the parts account for."""
        parts, fillers = definition.genera + definition.fillers, definition.fillers
        features: dict[str, float] = {}
        their_roots = self.comparison.precedents.patterns.roots_of(parts)
        for part, words in self.words.items():
            explained = [weight for root, weight in words.items() if root in their_roots]
            features |= {
                f"{part} explained": sum(explained) / (sum(words.values()) + _SMALL),
                f"{part}'s other words": log(1 + len(words) - len(explained)),
                f"fillers in {part}": len(self.named[part].intersection(fillers)) / len(fillers),
                f"names in {part} left out": log(1 + len(self.named[part].difference(parts))),
            }
        for part in ("label", "text"):
            shares = self.comparison.coverage[part][self.request]
            features[f"least filler within {part}"] = min(shares[filler] for filler in fillers)
        return features

    def features(self, definition: Definition, prior: float) -> dict[str, float]:
        genus, roles, patterns = definition.genera[0], definition.roles, self.comparison.precedents.patterns
        itself, parts = int(self.comparison.selves[self.request]), definition.genera + definition.fillers
        chances = [self.relations[relation] for relation in definition.differentiae]
        left_out = (chance for r, chance in self.relations.items() if r not in definition.differentiae)
        stated = [self.catalogue.relation_ids.get(relation, -1) for relation in definition.differentiae]
        return {
            "prior": log(prior + _SMALL),
            "genera": len(definition.genera),
            "differentiae": len(roles),
            "a role twice": len(set(roles)) < len(roles),
            "a class twice": len(set(parts)) < len(parts),
            "least likely relation": log(min(chances) + _SMALL),
            "mean chance of relations": sum(chances) / len(chances),
            "likeliest left out": next(left_out, 0),
            "roles of models": self.votes[roles] ** 0.5,
            "genus and roles of models": self.votes[definition.genera, roles] ** 0.5,
            "rarest role in models": min(self.votes["role", role] for role in roles),
            "defines another": patterns.owners.get(definition, itself) != itself,
            "genus implies a relation": not set(row(self.catalogue.inherited, genus).tolist()).isdisjoint(
                stated
            ),
            **self._genus_features(genus),
            **self._wording_features(definition),
            **patterns.support(self.term, definition, itself),
        }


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
        weighted = zip(patterns.defined[nearest[request]].tolist(), weights[request].tolist(), strict=True)
        models = {cls: weight for cls, weight in weighted if weight}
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
