"""The candidates for a request's logical definition, made of its likely parents and relations."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, combinations
from math import fsum, log, log1p, prod
from operator import itemgetter
from typing import NamedTuple, TypeVar

import numpy as np

from owlembed.placement.catalogue import Definition, Relation
from owlembed.placement.comparison import Comparison
from owlembed.placement.shortlist import Ranking, Shortlist
from owlembed.placement.tables import best, pick, scatter
from owlembed.ranking.sparse import Matrix, row
from owlembed.text.language import roots
from owlembed.text.mentions import wholes

CANDIDATES = 24
_MODELS, _GENERA, _RELATIONS, _MOST_DIFFERENTIAE, _MODEL_SPREAD = 12, 6, 6, 3, 0.07
_SMALL = 1e-3
Columns = dict[str, Sequence[float]]
"""For each feature, its values for one request's candidates."""
Key = TypeVar("Key")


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
        below: Matrix,
        models: dict[int, float],
    ) -> None:
        self.comparison, self.request = comparison, request
        self.catalogue = catalogue = comparison.catalogue
        self.term, found = comparison.reading.parsed[request], comparison.reading.found[request]
        self.itself, self.patterns = int(comparison.selves[request]), comparison.precedents.patterns
        self.parents = dict(parents.of(request))
        self.relations = {catalogue.numbered(number): chance for number, chance in relations.of(request)}
        self.models = [catalogue.definitions[cls] for cls in models]
        self.votes = defaultdict[object, float](float)
        """For a genus, a role, some roles, or genera with roles: the weight of the models that have it."""
        for model, weight in zip(self.models, models.values(), strict=True):
            single_roles = (("role", role) for role in set(model.roles))
            for key in (*model.genera, *single_roles, model.roles, (model.genera, model.roles)):
                self.votes[key] += weight
        chances = below.data[below.indptr[request] : below.indptr[request + 1]]
        self.below = dict(zip(row(below, request).tolist(), chances.tolist(), strict=True))
        """The chance that the request is under a class."""
        self.cued = {cue: set(row(named, request).tolist()) for cue, named in comparison.named.items()}
        mentions = {"label": found.in_label, "definition": found.in_definition}
        self.named = {part: {mention.term for mention in wholes(some)} for part, some in mentions.items()}
        weight_of = comparison.precedents.reader.roots.weight
        texts = {"label": self.term.label, "definition": self.term.definition}
        self.words = {part: {root: weight_of(root) for root in roots(text)} for part, text in texts.items()}

    def _genera(self) -> dict[int, float]:
        """The likeliest, with their priors."""
        cues = Counter(chain(*self.cued.values()))
        offered = set(self.parents).union(cues, *(model.genera for model in self.models))
        offered.difference_update(
            row(self.comparison.hidden, self.request), row(self.comparison.namesakes, self.request)
        )
        priors = {
            genus: (self.parents.get(genus, 0) + self.votes.get(genus, 0) + cues.get(genus, 0) / 4)
            * (0.2 + self.below.get(genus, 0))
            for genus in sorted(offered)
        }
        return {
            genus: priors[genus] for genus in sorted(priors, key=priors.__getitem__, reverse=True)[:_GENERA]
        }

    def _after_models(self) -> Iterator[Definition]:
        """The models' definitions, with the request's own likeliest fillers for their roles."""
        fillings = {}
        for roles in {model.roles for model in self.models}:
            counts = Counter(roles)
            own = [[r for r in self.relations if r.role == role][:count] for role, count in counts.items()]
            fillings[roles] = tuple(sorted(chain(*own)))
        for model in self.models:
            if len(differentiae := fillings[model.roles]) == len(model.differentiae) > 0:
                yield Definition(model.genera, differentiae)

    def candidates(self) -> list[tuple[Definition, float]]:
        """Each with its prior, as a share of the highest."""
        odds = {r: chance / (1.3 - chance) for r, chance in sorted(list(self.relations.items())[:_RELATIONS])}
        subsets = {
            some: prod(map(odds.__getitem__, some))
            for size in range(1, _MOST_DIFFERENTIAE + 1)
            for some in combinations(odds, size)
        }
        priors: dict[tuple[tuple[int, ...], tuple[Relation, ...]], float] = {
            ((genus,), some): prior * other
            for genus, prior in self._genera().items()
            for some, other in subsets.items()
        }
        highest = max(priors.values(), default=0) or 1
        for definition in self._after_models():
            priors[definition] = priors.get(definition, 0) + highest / 4
        ranked = sorted(priors.items(), key=itemgetter(1), reverse=True)[:CANDIDATES]
        return [(Definition(*parts), prior / highest) for parts, prior in ranked]

    def _genus_features(self, genus: int) -> dict[str, float]:
        coverage = self.comparison.coverage
        return {
            "genus is parent": self.parents.get(genus, 0) ** 0.5,
            "genus is ancestor": self.below.get(genus, 0),
            "genus of models": self.votes[genus] ** 0.5,
            "genus is defined": genus in self.catalogue.definitions,
            "genus within label": coverage["label"][self.request, genus],
            "genus within opening": coverage["opening"][self.request, genus],
            **{f"is {cue}": genus in classes for cue, classes in self.cued.items()},
        }

    def _differentiae_features(self, differentiae: tuple[Relation, ...]) -> dict[str, float]:
        roles, fillers = zip(*differentiae, strict=True)
        chances, coverage = [self.relations[relation] for relation in differentiae], self.comparison.coverage
        left_out = (chance for relation, chance in self.relations.items() if relation not in differentiae)
        features = {
            "differentiae": len(roles),
            "a role twice": len(set(roles)) < len(roles),
            "least likely relation": log(min(chances) + _SMALL),
            "mean chance of relations": sum(chances) / len(chances),
            "likeliest left out": next(left_out, 0),
            "roles of models": self.votes[roles] ** 0.5,
            "rarest role in models": min(self.votes["role", role] for role in roles),
        }
        for part, named in self.named.items():
            features[f"fillers in {part}"] = len(named.intersection(fillers)) / len(fillers)
        for part in ("label", "text"):
            features[f"least filler within {part}"] = min(
                coverage[part][self.request, cls] for cls in fillers
            )
        return features

    def _wording_features(self, parts: list[tuple[int, ...]]) -> Columns:
        """How much of the label and of the text definition each candidate's classes account for."""
        features, their_roots = Columns(), list(map(self.patterns.roots_of, parts))
        for part, words in self.words.items():
            explained, whole = [words.keys() & roots for roots in their_roots], fsum(words.values()) + _SMALL
            features |= {
                f"{part} explained": [fsum(map(words.__getitem__, some)) / whole for some in explained],
                f"{part}'s other words": [log(1 + len(words) - len(some)) for some in explained],
                f"names in {part} left out": [log(1 + len(self.named[part].difference(p))) for p in parts],
            }
        return features

    def features(self, definitions: list[Definition], priors: list[float]) -> Columns:
        catalogue, itself = self.catalogue, self.itself
        parts = [definition.genera + definition.fillers for definition in definitions]
        inherited = {
            genus: set(map(catalogue.relations.__getitem__, row(catalogue.inherited, genus).tolist()))
            for genus in {definition.genera[0] for definition in definitions}
        }
        support = self.patterns.support(self.term, definitions, itself)
        return {
            "prior": [log(prior + _SMALL) for prior in priors],
            "genera": [len(definition.genera) for definition in definitions],
            "a class twice": [len(set(classes)) < len(classes) for classes in parts],
            "genus and roles of models": [self.votes[d.genera, d.roles] ** 0.5 for d in definitions],
            "defines another": [self.patterns.owners.get(d, itself) != itself for d in definitions],
            "genus implies a relation": [
                not inherited[d.genera[0]].isdisjoint(d.differentiae) for d in definitions
            ],
            **_columns(self._genus_features, [definition.genera[0] for definition in definitions]),
            **_columns(self._differentiae_features, [definition.differentiae for definition in definitions]),
            **self._wording_features(parts),
            **{f"same {respect}": list(map(log1p, counts)) for respect, counts in support.items()},
        }


def _columns(features_of: Callable[[Key], dict[str, float]], keys: list[Key]) -> Columns:
    """The features of each key. Many candidates share one."""
    found = {key: features_of(key) for key in set(keys)}
    return dict(zip(found[keys[0]], zip(*(found[key].values() for key in keys), strict=True), strict=True))


def _below(parents: Ranking, ancestors: Matrix) -> Matrix:
    """(B, N): the chance that a request is under a class, by its likeliest parents."""
    places = best(parents.odds, _MODELS)
    chances = pick(parents.chances * parents.shortlist.valid, places)
    below = scatter(pick(parents.shortlist.candidates, places), chances, ancestors.shape[0]) @ ancestors
    below.data = below.data.clip(max=1)
    return below


def propose_definitions(comparison: Comparison, parents: Ranking, relations: Ranking) -> Proposals:
    patterns = comparison.precedents.patterns
    likeness = comparison.likeness["all"][:, patterns.defined]
    nearest = best(likeness, _MODELS)
    near = pick(likeness, nearest)
    weights = np.exp((near - near[:, :1]) / _MODEL_SPREAD) * (near > 0)
    weights /= weights.sum(axis=1, keepdims=True) + _SMALL

    shape = comparison.size, CANDIDATES
    features = defaultdict[str, np.ndarray](lambda: np.zeros(shape, np.float32))
    lists, below = [], _below(parents, comparison.catalogue.ancestors)
    for request in range(comparison.size):
        weighted = zip(patterns.defined[nearest[request]].tolist(), weights[request].tolist(), strict=True)
        models = {cls: weight for cls, weight in weighted if weight}
        proposer = _Proposer(comparison, request, parents, relations, below, models)
        priors = dict(proposer.candidates())
        lists.append(list(priors))
        if priors:
            for name, values in proposer.features(list(priors), list(priors.values())).items():
                features[name][request, : len(priors)] = values
    places = np.broadcast_to(np.arange(CANDIDATES), shape)
    valid = places < np.array(list(map(len, lists)))[:, None]
    everything = dict(features) | comparison.request_features | {"best defined class": near[:, :1]}
    shortlist = Shortlist(
        places, valid, everything, np.zeros((comparison.size, 0, CANDIDATES, CANDIDATES), bool)
    )
    return Proposals(shortlist, lists, patterns.defined[nearest].tolist())
