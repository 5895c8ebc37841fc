"""Each projection with each triple model, and how an axiom is asked of a graph embedding."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from types import MappingProxyType
from typing import Any, ClassVar

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from owlembed.embedding.boxes import Box
from owlembed.embedding.method import Method
from owlembed.embedding.settings import Membership
from owlembed.embedding.trainer import Run
from owlembed.logic.terms import Compound, digest, functional
from owlembed.model.folder import unprefixed
from owlembed.ontology.ontology import Ontology
from owlembed.support.errors import ModelError, QueryError, UsageError
from owlembed_graph import cate, owl2vec
from owlembed_graph.graph import Edge, Graph
from owlembed_graph.training import FIRST_ROLE, GraphRun
from owlembed_graph.triples import ConvE, DistMult, OrderE, TransD, TransE, TripleModel

_PUBLISHED = {"dim": 256, "negatives": 4, "margin": -0.1, "rate": 0.001}


class _OwnGenerator(TorchFunctionMode):
    """Makes new layers draw their weights from a generator of ours, and not from the whole process's."""

    def __init__(self, seed: int) -> None:
        super().__init__()
        self.generator = torch.Generator().manual_seed(seed)

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if kwargs and "generator" in kwargs:
            kwargs = kwargs | {"generator": self.generator}
        return func(*args, **(kwargs or {}))


class GraphMethod(Method):
    """A row is an entity's parameters, then the number of a row in `weights["relations"]`.

    That relation is `IS_A` for a class, `TYPE` for an individual, and for a role itself. ∃r.B is B's
    parameters with r's number. A ⊑ B is asked as (A, A's relation, B), and both A ⊑ ∃r.B and ∃r.B ⊑ A
    as (A, r, B).
    """

    project: ClassVar[Callable[[Sequence[Compound]], Iterable[Edge]]]
    triples: ClassVar[type[TripleModel]]

    @classmethod
    def fingerprint(cls, ontology: Ontology) -> str:
        """A projection also reads axioms that the normal forms weaken or drop."""
        lost = sorted(functional(loss.axiom) for loss in ontology.normalization.losses)
        return digest(" ".join([ontology.fingerprint, *lost]))

    def run(self, ontology: Ontology, device: torch.device) -> Run:
        settings = self.settings
        if settings.membership != Membership.GEOMETRIC:
            raise UsageError(f"the similarity loss is for geometric methods, which {settings.method} is not")
        if not settings.negatives:
            raise UsageError(f"{settings.method} learns nothing without negatives; set at least 1")
        graph = Graph.of(type(self).project(sorted(ontology.axioms, key=functional)), ontology.forms)
        if not len(graph.edges):
            raise ModelError(f"{settings.method} makes no edge of {ontology.path}; use another --method")
        return GraphRun(self, self._new_model().to(device), graph, ontology.forms, device)

    def _new_model(self) -> TripleModel:
        with _OwnGenerator(self.settings.seed):
            return self.triples(self.settings.dim)

    @cached_property
    def model(self) -> TripleModel:
        """The trained triple model: no dropout, and normalised by stored statistics, not by the batch's."""
        model = self._new_model()
        model.load_state_dict(unprefixed("network.", self.weights))
        return model.to(self.weights["relations"].device).eval().requires_grad_(False)

    def boxes(self, rows: Tensor, points: Tensor) -> Box:
        return Box(rows[..., :-1], rows[..., -1:])

    def region(self, box: Box) -> Box:
        vector = box.centre[..., : self.settings.dim]
        return Box(vector, torch.zeros_like(vector))

    def some(self, role: Box, filler: Box) -> Box:
        centre, number = torch.broadcast_tensors(filler.centre, role.offset)
        return Box(centre, number[..., :1])

    def left(self, box: Box) -> Tensor:
        return torch.cat([box.centre, box.offset], dim=-1)

    def right(self, box: Box) -> Tensor:
        return self.left(box)

    def _refuse_two_restrictions(self, found: bool | Tensor) -> None:
        if found:
            raise QueryError(f"{self.settings.method} cannot score ∃r.A ⊑ ∃s.B; a transbox model can")

    def compare(self, lefts: Tensor, rights: Tensor) -> Tensor:
        """One block of the result at a time, within which the relation is the same."""
        scores, relations = lefts.new_empty(len(lefts), len(rights)), self.weights["relations"]
        right_groups = _by_relation(rights, rights[:, -1].where(rights[:, -1] >= FIRST_ROLE, 0))
        for own, rows, subs in _by_relation(lefts, lefts[:, -1]):
            for other, columns, sups in right_groups:
                self._refuse_two_restrictions(min(own, other) >= FIRST_ROLE)
                if own >= FIRST_ROLE:
                    block = self.model.matrix(sups, relations[own], subs).T
                else:
                    block = self.model.matrix(subs, relations[other or own], sups)
                if block.shape == scores.shape:
                    return block
                scores[rows[:, None], columns] = block
        return scores

    def paired(self, lefts: Tensor, rights: Tensor) -> Tensor:
        lefts, rights = torch.broadcast_tensors(lefts, rights)
        own, other = lefts[..., -1].long(), rights[..., -1].long()
        self._refuse_two_restrictions((own.minimum(other) >= FIRST_ROLE).any())
        turned, subs, sups = (own >= FIRST_ROLE)[..., None], lefts[..., :-1], rights[..., :-1]
        relations = self.weights["relations"][other.where(other >= FIRST_ROLE, own)]
        return self.model(sups.where(turned, subs), relations, subs.where(turned, sups))


def _by_relation(sides: Tensor, numbers: Tensor) -> list[tuple[int, Tensor, Tensor]]:
    """Each relation's number, with the places and the parameters of the sides that have it."""
    found, counts = numbers.long().unique(return_counts=True)
    groups = numbers.argsort(stable=True).split(counts.tolist())
    return [(number, rows, sides[rows, :-1]) for number, rows in zip(found.tolist(), groups, strict=True)]


class Owl2Vec(GraphMethod):
    defaults = MappingProxyType(_PUBLISHED | {"batch": 1024, "steps": 2000})
    project = owl2vec.project
    forms = ("nf1", "nf3", "nf4")


class CatE(GraphMethod):
    """An expression has a vector only if the ontology states it, so only names can be asked about."""

    defaults = MappingProxyType(_PUBLISHED | {"batch": 2048, "steps": 4000, "rate": 0.003})
    project = cate.project
    forms = ("nf1",)


class Owl2VecTransE(Owl2Vec):
    defaults = MappingProxyType(Owl2Vec.defaults | {"rate": 0.01})
    triples = TransE


class Owl2VecTransD(Owl2Vec):
    triples = TransD


class Owl2VecDistMult(Owl2Vec):
    triples = DistMult


class Owl2VecConvE(Owl2Vec):
    triples = ConvE


class CatETransE(CatE):
    defaults = MappingProxyType(CatE.defaults | {"rate": 0.01})
    triples = TransE


class CatETransD(CatE):
    triples = TransD


class CatEDistMult(CatE):
    triples = DistMult


class CatEConvE(CatE):
    triples = ConvE


class CatEOrderE(CatE):
    defaults = CatETransE.defaults
    triples = OrderE
