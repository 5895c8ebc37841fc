"""The candidates for a request's relations, ∃r.B, and their features.

A relation is numbered role * N + filler, whether or not any class states it yet.
"""

import numpy as np
from scipy import sparse

from owlembed.logic.normal import Ints
from owlembed.placement.comparison import NEW, Comparison, Features, best, pick
from owlembed.placement.cues import CUES, cues
from owlembed.placement.shortlist import REQUIRED, Shortlist, among, by_rank, chosen
from owlembed.ranking.sparse import (
    Floats,
    Matrix,
    at,
    averaging,
    canonical,
    cells,
    find,
    matrix,
    row,
    row_entries,
    sizes,
    total,
    without,
)
from owlembed.text.language import roots, spaced, stems

CANDIDATES = 48
_FILLERS, _ROLES_PER_FILLER = 16, 3


class _Relations:
    def __init__(self, comparison: Comparison) -> None:
        self.comparison, self.catalogue = comparison, comparison.catalogue
        catalogue = self.catalogue
        self.shape = comparison.size, len(catalogue.roles) * catalogue.size
        self.own = canonical(comparison.itself @ catalogue.restrictions)
        self.voters = comparison.neighbours | {"siblings": self._siblings()}
        self.cued = self._cued()

    def _siblings(self) -> Matrix:
        children = self.comparison.likely_parents @ averaging(self.catalogue.children)
        return without(children, self.comparison.hidden)

    def numbered(self, stated: Matrix) -> Matrix:
        """From a column for each stated relation to one for each possible relation."""
        stated, catalogue = canonical(stated), self.catalogue
        columns = (catalogue.relation_roles * catalogue.size + catalogue.relation_fillers)[stated.indices]
        return sparse.csr_array((stated.data, columns, stated.indptr), shape=self.shape)

    def _cued(self) -> dict[str, Matrix]:
        """For each kind of cue, the share of the mentions with the same cue that stand for each role."""
        comparison, catalogue = self.comparison, self.catalogue
        entries: dict[str, list[tuple[int, int, float]]] = {kind: [] for kind in CUES}
        for request, (term, found) in enumerate(
            zip(comparison.reading.parsed, comparison.reading.found, strict=True)
        ):
            own = {catalogue.relations[relation] for relation in row(self.own, request)}
            counted = int(comparison.selves[request] != NEW)
            for filler, cue in cues(term, found):
                total, by_role = comparison.precedents.cues.get(cue, (0, {}))
                for role, count in by_role.items():
                    share = (count - ((role, filler) in own)) / (max(total - counted, 0) + 1)
                    entries[cue[0]].append((request, role * catalogue.size + filler, share))
        tables = {}
        for kind, found_entries in entries.items():
            requests, relations, values = np.array(found_entries, np.float64).reshape(-1, 3).T
            tables[kind] = matrix(
                requests.astype(np.int64), relations.astype(np.int64), self.shape, values.astype(np.float32)
            )
        return tables

    def _to_named(self) -> Matrix:
        """Relations to the classes that the request names, by the roles that suit it and them."""
        comparison, catalogue = self.comparison, self.catalogue
        named = by_rank(comparison.mentions["share of label"]) + by_rank(
            comparison.mentions["whole in definition"] * comparison.mentions["length in definition"]
        )
        named += sum(by_rank(comparison.best_covered[part]) for part in ("label", "text"))
        fillers, valid, priors = chosen(named, _FILLERS)
        as_filler = matrix(
            catalogue.relation_fillers, catalogue.relation_roles, (catalogue.size, len(catalogue.roles))
        )
        usual = (
            (as_filler[fillers.ravel()] + catalogue.parents[fillers.ravel()] @ as_filler / 2)
            .toarray()
            .clip(0, 1)
        )
        voted = (self.voters["all"] @ catalogue.stated_roles).toarray() + catalogue.stated_roles.mean(axis=0)
        suited = (0.2 + usual) * np.repeat(voted, fillers.shape[1], axis=0)
        roles = best(suited, _ROLES_PER_FILLER)
        weights = (priors * valid).reshape(-1, 1) / np.arange(1, roles.shape[1] + 1)
        requests = np.repeat(np.arange(comparison.size), roles.size // comparison.size)
        relations = roles * catalogue.size + fillers.reshape(-1, 1)
        return matrix(requests, relations.ravel(), self.shape, weights.ravel().astype(np.float32))

    def shortlist(self, required: Matrix | None) -> Shortlist:
        comparison, catalogue = self.comparison, self.catalogue
        votes = {
            name: self.numbered(weights @ catalogue.restrictions) for name, weights in self.voters.items()
        }
        prior = sum(by_rank(table) for table in votes.values()) * (3 / len(votes))
        prior += sum(self.cued.values()) + self._to_named()
        relations, valid, priors = chosen(
            prior if required is None else prior + REQUIRED * required, CANDIDATES
        )
        roles, fillers = np.divmod(relations, catalogue.size)
        valid &= (pick(comparison.hidden, fillers) == 0) | (
            required is not None and pick(required, relations) > 0
        )

        features = comparison.request_features | comparison.class_features(fillers)
        features |= self._usage(relations, roles, fillers) | self._role_names(roles)
        features |= {f"cued by {kind}": pick(table, relations) for kind, table in self.cued.items()}
        for name, weights in self.voters.items():
            features[f"relation by {name}"] = np.sqrt(pick(votes[name], relations))
            features[f"role by {name}"] = pick(weights @ catalogue.stated_roles, roles)
        likely = comparison.likely_parents
        features |= {
            "prior": np.log1p(priors),
            "neighbours inherit it": pick(self.numbered(self.voters["all"] @ catalogue.inherited), relations),
            "parent has it": pick(self.numbered(likely @ catalogue.inherited), relations),
            "parent has the role": pick(likely @ catalogue.stated_roles, roles),
            "filler is parent": pick(likely, fillers),
            "filler is ancestor": pick(likely @ catalogue.ancestors, fillers),
            "filler is alike": pick(self.voters["all"], fillers),
            "filler's depth": np.log(catalogue.depths[fillers]),
            "filler's descendants": np.log(sizes(catalogue.descendants)[fillers]),
            "filler has the role": pick(
                catalogue.stated_roles[fillers.ravel()], roles.reshape(-1, 1)
            ).reshape(roles.shape),
        }
        for name, stated in (
            ("neighbours", self.voters["all"] @ catalogue.restrictions),
            ("parent", likely @ catalogue.inherited),
        ):
            features |= {
                f"{name}: {key}": values
                for key, values in self._near_fillers(canonical(stated), roles, fillers).items()
            }
        if comparison.boxes:
            scores = comparison.boxes.relation_scores(comparison.request_boxes, roles, fillers)
            features["has boxes"] = np.ones((comparison.size, 1))
            features["box score"] = (scores - np.where(valid, scores, -1e4).max(axis=1, keepdims=True)).clip(
                -15, 0
            ) + 15
        same_role = roles[:, :, None] == roles[:, None]
        others = ~np.eye(roles.shape[1], dtype=bool)
        links = [
            same_role & among(catalogue.ancestors, fillers),
            same_role & others,
            (fillers[:, :, None] == fillers[:, None]) & others,
        ]
        return Shortlist(relations, valid, features, np.stack(links, axis=1))

    def _usage(self, relations: Ints, roles: Ints, fillers: Ints) -> Features:
        """How many other classes state the relation, its role, and any relation to its filler."""
        catalogue, users = self.catalogue, self.catalogue.restrictions.sum(axis=0)
        stated = find(
            catalogue.relation_roles * catalogue.size + catalogue.relation_fillers, relations.ravel()
        )
        count = np.where(stated >= 0, users[stated], 0).reshape(relations.shape)
        own = pick(self.numbered(self.own), relations)
        to_filler = np.bincount(catalogue.relation_fillers, users, catalogue.size)[fillers]
        own_fillers = matrix(
            cells(self.own)[0], catalogue.relation_fillers[self.own.indices], self.comparison.shape
        )
        return {
            "users": np.log1p(count - own),
            "users of filler": np.log1p(to_filler - pick(own_fillers, fillers)),
            "share of role": np.sqrt(catalogue.stated_roles.sum(axis=0)[roles] / max(users.sum(), 1)),
        }

    def _near_fillers(self, stated: Matrix, roles: Ints, fillers: Ints) -> Features:
        """How the filler stands to those that some weighted `stated` relations have for the same role."""
        catalogue = self.catalogue
        requests, relations = cells(stated)

        def spread(links: Matrix) -> Matrix:
            places, classes = row_entries(links, catalogue.relation_fillers[relations])
            columns = catalogue.relation_roles[relations[places]] * catalogue.size + classes
            return canonical(
                sparse.csr_array((stated.data[places], (requests[places], columns)), shape=self.shape)
            )

        def sum_above(table: Matrix) -> Floats:
            places, classes = row_entries(catalogue.ancestors, fillers.ravel())
            values = at(table, places // fillers.shape[1], roles.ravel()[places] * catalogue.size + classes)
            return total(places, values, fillers.size).reshape(fillers.shape)

        above = spread(catalogue.ancestors)
        return {
            "filler is above theirs": pick(above, roles * catalogue.size + fillers).clip(0, 1),
            "filler is below theirs": sum_above(self.numbered(stated)).clip(0, 1),
            "filler is akin to theirs": (sum_above(above) / catalogue.depths[fillers]).clip(0, 1),
        }

    def _role_names(self, roles: Ints) -> Features:
        names = [roots(stems(spaced(label))) for label in self.catalogue.role_labels]
        texts = self.comparison.request_roots["text"]
        shared = [
            [len(names[role] & text) / max(len(names[role]), 1) for role in own]
            for own, text in zip(roles.tolist(), texts, strict=True)
        ]
        return {"role is named": np.array(shared)}


def relation_shortlist(comparison: Comparison, required: Matrix | None = None) -> Shortlist:
    """The ontology must state some relation."""
    return _Relations(comparison).shortlist(required)
