"""The candidates for a request's relations, ∃r.B, and their features.

A relation's number is role * N + filler, whether or not any class states it yet.
"""

import numpy as np
from scipy import sparse

from owlembed.logic.normal import Ints
from owlembed.placement.comparison import NEW, Comparison
from owlembed.placement.phrases import Phrases, Vocabulary
from owlembed.placement.shortlist import Features, Shortlist, chosen
from owlembed.placement.tables import among, best, by_rank, pick
from owlembed.ranking.sparse import (
    Floats,
    Mask,
    Matrix,
    at,
    averaging,
    canonical,
    cells,
    find,
    matrix,
    row_entries,
    sizes,
    total,
    without,
)
from owlembed.text.language import spaced, stems

CANDIDATES = 48
_FILLERS, _ROLES_PER_FILLER, _LEAST_BOX_SCORE = 16, 4, -15.0


def relation_shortlist(comparison: Comparison, required: Matrix | None = None) -> Shortlist:
    """The ontology must state some relation."""
    return _Relations(comparison).shortlist(required)


class _Relations:
    def __init__(self, comparison: Comparison) -> None:
        self.comparison, self.catalogue = comparison, comparison.catalogue
        catalogue = self.catalogue
        self.shape = comparison.size, len(catalogue.roles) * catalogue.size
        self.numbers = catalogue.relation_roles * catalogue.size + catalogue.relation_fillers
        self.own = canonical(comparison.itself @ catalogue.restrictions)
        siblings = without(comparison.likely_parents @ averaging(catalogue.children), comparison.hidden)
        self.voters = comparison.neighbours | {"siblings": siblings}
        self.cued = comparison.precedents.cues.relations(
            comparison.reading, self.numbered(self.own), comparison.selves != NEW
        )

    def numbered(self, stated: Matrix) -> Matrix:
        """From a column for each stated relation to one for each possible relation."""
        stated = canonical(stated)
        return sparse.csr_array((stated.data, self.numbers[stated.indices], stated.indptr), shape=self.shape)

    def _to_named(self) -> Matrix:
        """Relations to the classes that the request names, by the roles that suit it and them."""
        comparison, catalogue, mentions = self.comparison, self.catalogue, self.comparison.mentions
        lists = [
            mentions["share of label"],
            mentions["whole in definition"] * mentions["length in definition"],
        ]
        lists += [comparison.best_covered["label"], comparison.best_covered["text"]]
        fillers, valid, priors = chosen(without(sum(map(by_rank, lists)), comparison.namesakes), _FILLERS)
        roles_to = matrix(catalogue.relation_fillers, catalogue.relation_roles, catalogue.stated_roles.shape)
        usual = roles_to[fillers.ravel()] + catalogue.parents[fillers.ravel()] @ roles_to / 2
        voted = (self.voters["all"] @ catalogue.stated_roles).toarray() + catalogue.stated_roles.mean(axis=0)
        suited = (0.2 + usual.toarray().clip(0, 1)) * np.repeat(voted, fillers.shape[1], axis=0)
        roles = best(suited, _ROLES_PER_FILLER)
        weights = (
            (priors * valid).reshape(-1, 1) / np.arange(1, roles.shape[1] + 1) * (pick(suited, roles) > 0)
        )
        requests = np.repeat(np.arange(comparison.size), roles.size // comparison.size)
        relations = roles * catalogue.size + fillers.reshape(-1, 1)
        return matrix(requests, relations.ravel(), self.shape, weights.ravel().astype(np.float32))

    def shortlist(self, required: Matrix | None) -> Shortlist:
        comparison, catalogue = self.comparison, self.catalogue
        votes = {name: self.numbered(some @ catalogue.restrictions) for name, some in self.voters.items()}
        prior = (
            sum(map(by_rank, votes.values())) * (3 / len(votes)) + sum(self.cued.values()) + self._to_named()
        )
        relations, valid, priors = chosen(prior, CANDIDATES, required)
        roles, fillers = np.divmod(relations, catalogue.size)
        allowed = pick(comparison.hidden + comparison.namesakes, fillers) == 0
        valid &= allowed if required is None else allowed | (pick(required, relations) > 0)

        features = (
            comparison.request_features | comparison.class_features(fillers) | {"prior": np.log1p(priors)}
        )
        features |= {f"cued by {kind}": pick(table, relations) for kind, table in self.cued.items()}
        for name, weights in self.voters.items():
            features[f"relation by {name}"] = np.sqrt(pick(votes[name], relations))
            features[f"role by {name}"] = pick(weights @ catalogue.stated_roles, roles)
        features |= self._usage(relations) | self._standing(relations) | self._box_features(relations, valid)
        features |= self._near_fillers("neighbours", self.voters["all"] @ catalogue.restrictions, relations)
        features |= self._near_fillers("parent", comparison.likely_parents @ catalogue.inherited, relations)

        others = ~np.eye(relations.shape[1], dtype=bool)
        same_role, same_filler = (others & (each[:, :, None] == each[:, None]) for each in (roles, fillers))
        links = [same_role & among(catalogue.ancestors, fillers), same_role, same_filler]
        return Shortlist(relations, valid, features, np.stack(links, axis=1))

    def _usage(self, relations: Ints) -> Features:
        """How many other classes state the relation, its role, and any relation to its filler."""
        catalogue, users = self.catalogue, self.catalogue.restrictions.sum(axis=0)
        roles, fillers = np.divmod(relations, catalogue.size)
        stated = find(self.numbers, relations.ravel()).reshape(relations.shape)
        to_filler = total(catalogue.relation_fillers, users, catalogue.size)[fillers]
        requests, own = cells(self.own)
        own_fillers = matrix(requests, catalogue.relation_fillers[own], self.comparison.shape)
        role_users = catalogue.stated_roles.sum(axis=0)[roles] - pick(
            self.comparison.itself @ catalogue.stated_roles, roles
        )
        names = Phrases.of([stems(spaced(label)) for label in catalogue.role_labels]).roots()
        words = Vocabulary(names)
        named = words.has(self.comparison.corpus.roots["text"]) @ averaging(words.has(names)).T
        return {
            "users": np.log1p(
                np.where(stated >= 0, users[stated], 0) - pick(self.numbered(self.own), relations)
            ),
            "users of filler": np.log1p(to_filler - pick(own_fillers, fillers)),
            "users of role": np.log1p(role_users) / 3,
            "share of role": np.sqrt(role_users / users.sum()),
            "role is named": pick(named, roles),
        }

    def _standing(self, relations: Ints) -> Features:
        """How the relation and its filler stand to the request's likely parents and its neighbours."""
        catalogue, likely, near = self.catalogue, self.comparison.likely_parents, self.voters["all"]
        roles, fillers = np.divmod(relations, catalogue.size)
        return {
            "neighbours inherit it": pick(self.numbered(near @ catalogue.inherited), relations),
            "parent has it": pick(self.numbered(likely @ catalogue.inherited), relations),
            "parent has the role": pick(likely @ catalogue.stated_roles, roles),
            "filler is parent": pick(likely, fillers),
            "filler is ancestor": pick(likely @ catalogue.ancestors, fillers),
            "filler is alike": pick(near, fillers),
            "filler's depth": np.log(catalogue.depths[fillers]),
            "filler's descendants": np.log(sizes(catalogue.descendants)[fillers]),
            "filler has the role": at(catalogue.stated_roles, fillers.ravel(), roles.ravel()).reshape(
                roles.shape
            ),
        }

    def _near_fillers(self, whose: str, stated: Matrix, relations: Ints) -> Features:
        """How the filler stands to those that some weighted `stated` relations have for the same role."""
        catalogue, stated = self.catalogue, canonical(stated)
        roles, fillers = np.divmod(relations.ravel(), catalogue.size)
        requests, theirs = cells(stated)
        places, classes = row_entries(catalogue.ancestors, catalogue.relation_fillers[theirs])
        columns = catalogue.relation_roles[theirs[places]] * catalogue.size + classes
        above_theirs = canonical(
            sparse.csr_array((stated.data[places], (requests[places], columns)), shape=self.shape)
        )

        def sum_over_ancestors(table: Matrix) -> Floats:
            places, classes = row_entries(catalogue.ancestors, fillers)
            values = at(table, places // relations.shape[1], roles[places] * catalogue.size + classes)
            return total(places, values, relations.size).reshape(relations.shape)

        depths = catalogue.depths[fillers].reshape(relations.shape)
        return {
            f"filler is above those of {whose}": pick(above_theirs, relations).clip(0, 1),
            f"filler is below those of {whose}": sum_over_ancestors(self.numbered(stated)).clip(0, 1),
            f"filler is akin to those of {whose}": (sum_over_ancestors(above_theirs) / depths).clip(0, 1),
        }

    def _box_features(self, relations: Ints, valid: Mask) -> Features:
        comparison = self.comparison
        if not comparison.boxes:
            return {}
        scores = comparison.boxes.relation_scores(
            comparison.request_boxes, *np.divmod(relations, self.catalogue.size)
        )
        behind = scores - scores.max(axis=1, keepdims=True, where=valid, initial=-1e4)
        return {
            "has boxes": np.ones((comparison.size, 1)),
            "box score": behind.clip(_LEAST_BOX_SCORE, 0) - _LEAST_BOX_SCORE,
        }
