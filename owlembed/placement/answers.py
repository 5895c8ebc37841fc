"""The ranked answers to each question about a batch of requests, worked out when they are asked for."""

from collections.abc import Callable
from functools import cached_property

from owlembed.placement.children import child_shortlist
from owlembed.placement.comparison import Comparison
from owlembed.placement.definitions import Proposals, propose_definitions
from owlembed.placement.network import Panel, Question, rank
from owlembed.placement.parents import parent_shortlist
from owlembed.placement.relations import relation_shortlist
from owlembed.placement.sameness import duplicate_shortlist
from owlembed.placement.shortlist import Ranking
from owlembed.ranking.sparse import Matrix


class Answers:
    """The required parents and relations are scored whether or not anything speaks for them."""

    def __init__(
        self,
        comparison: Comparison,
        panels: list[Panel],
        required_parents: Matrix | None = None,
        required_relations: Matrix | None = None,
        correct_parents: Callable[[Ranking], Ranking] | None = None,
    ) -> None:
        self.comparison, self._panels, self._correct_parents = comparison, panels, correct_parents
        self._required_parents, self._required_relations = required_parents, required_relations

    @cached_property
    def parents(self) -> Ranking:
        shortlist = parent_shortlist(self.comparison, self._required_parents)
        ranking = rank(self._panels, Question.PARENT, shortlist)
        return self._correct_parents(ranking) if self._correct_parents else ranking

    @cached_property
    def relations(self) -> Ranking | None:
        """None if the ontology states no relation."""
        if not self.comparison.catalogue.relations:
            return None
        shortlist = relation_shortlist(self.comparison, self._required_relations)
        return rank(self._panels, Question.RELATION, shortlist)

    @cached_property
    def definitions(self) -> tuple[Proposals, Ranking] | None:
        """None if the ontology has no logical definition to follow."""
        if not (self.comparison.catalogue.definitions and self.relations):
            return None
        proposals = propose_definitions(self.comparison, self.parents, self.relations)
        return proposals, rank(self._panels, Question.DEFINITION, proposals.shortlist)

    @cached_property
    def children(self) -> Ranking:
        return rank(self._panels, Question.CHILD, child_shortlist(self.comparison))

    @cached_property
    def duplicates(self) -> Ranking:
        return rank(self._panels, Question.DUPLICATE, duplicate_shortlist(self.comparison))
