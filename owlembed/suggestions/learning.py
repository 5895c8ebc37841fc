"""Scorers that take a curator's decisions into account. The model is not changed."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from owlembed.changes import Decided
from owlembed.logic.normal import nominal
from owlembed.logic.terms import Compound, Term, names_in
from owlembed.model.model import Model
from owlembed.ontology.ontology import Ontology
from owlembed.ranking.feedback import Feedback
from owlembed.ranking.scoring import Scorer
from owlembed.ranking.tables import OntologyTables
from owlembed.ranking.triples import Triples
from owlembed.suggestions.candidates import triple_of


class _Triple(NamedTuple):
    subject: int
    role: int
    target: int


def _triples(ontology: Ontology, axioms: Iterable[Compound]) -> dict[Compound, _Triple]:
    """The axioms of the shapes that the ranker scores, about live terms."""
    forms = ontology.forms
    live = ontology.eligible | forms.nominal
    found = {}
    for axiom in axioms:
        if ids := triple_of(forms, axiom):
            triple = _Triple(*ids)
            if live[triple.subject] and live[triple.target]:
                found[axiom] = triple
    return found


def _with_safe_axioms(ontology: Ontology, axioms: Iterable[Compound]) -> Ontology | None:
    """A copy with those of the axioms that are new and safe together.

    None if there are none, or if the copy has other concepts or roles, which the embedding would not fit.
    """
    with ontology.judge.trial() as judge:
        safe = {axiom for axiom in axioms if judge(axiom, keep=True) == "new"}
    if not safe:
        return None
    grown = ontology.with_axioms(ontology.axioms | safe)
    if (grown.forms.concepts, grown.forms.roles) != (ontology.forms.concepts, ontology.forms.roles):
        return None
    grown.own_classes = ontology.own_classes
    return grown


class InformedScorers:
    """Two scorers, each made when it is first needed. Which one serves depends on the question alone."""

    def __init__(self, ontology: Ontology, model: Model, decided: Decided) -> None:
        self.ontology, self.model = ontology, model
        self.accepted = _triples(ontology, decided.accepted)
        self.rejected = _triples(ontology, decided.rejected)

    @cached_property
    def as_stated(self) -> Scorer:
        """Over the ontology as its files state it."""
        return self._with_feedback(self.model.scorer(self.ontology))

    @cached_property
    def grown(self) -> Scorer:
        """Over the ontology with the accepted axioms, which takes a new classification."""
        grown = _with_safe_axioms(self.ontology, self.accepted) if self.accepted else None
        if grown is None:
            return self.as_stated
        # Safe axioms leave every class satisfiable, so the names to be read are the same.
        tables = OntologyTables(grown, self.model.scorer(self.ontology).tables.lexicon)
        return self._with_feedback(self.model.scorer_over(tables))

    def for_query(self, query: Term) -> Scorer:
        """A query that no accepted axiom bears on is spared the classification: vetting alone heeds them."""
        return self.grown if self._bears_on(query) else self.as_stated

    def _bears_on(self, query: Term) -> bool:
        """Whether an accepted axiom is about a superclass of a queried term, or leads to a subclass."""
        ids, above = self.ontology.forms.concept_ids, self.ontology.reasoner.above
        asked = {ids[term] for iri in names_in(query) for term in (iri, nominal(iri)) if term in ids}
        superclasses = set().union(*(above[concept] for concept in asked))
        return any(
            triple.subject in superclasses or asked & above[triple.target]
            for triple in self.accepted.values()
        )

    def _with_feedback(self, scorer: Scorer) -> Scorer:
        labels = dict.fromkeys(self.rejected.values(), False) | dict.fromkeys(self.accepted.values(), True)
        if not labels:
            return scorer
        examples = scorer.portions(Triples.of(labels))
        return replace(scorer, feedback=Feedback.fit(examples, accepted=np.array(list(labels.values()))))
