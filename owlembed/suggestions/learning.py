"""A scorer that takes a curator's decisions into account. The model is not changed."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from owlembed.changes import Decided
from owlembed.logic.inclusions import inclusions
from owlembed.logic.normal import nominal
from owlembed.logic.terms import Compound, names_in
from owlembed.model.model import Model
from owlembed.ontology.ontology import Ontology
from owlembed.ontology.snapshot import store_snapshot
from owlembed.ranking.feedback import Feedback
from owlembed.ranking.scoring import Scorer, by_subject
from owlembed.ranking.shortlist import Triples
from owlembed.suggestions.candidates import role_and_target
from owlembed.suggestions.request import Request


def _triples(ontology: Ontology, axioms: Iterable[Compound]) -> dict[Compound, tuple[int, int, int]]:
    """(subject, role, target) for the axioms of the shapes that the ranker scores, about live terms."""
    forms, live, found = ontology.forms, ontology.eligible | ontology.forms.nominal, {}
    for axiom in axioms:
        match inclusions(axiom):
            case [(sub, sup)] if sub in forms.concept_ids and (pair := role_and_target(forms, sup)):
                if live[forms.concept_ids[sub]] and live[pair[1]]:
                    found[axiom] = (forms.concept_ids[sub], *pair)
    return found


def _grown(ontology: Ontology, axioms: list[Compound]) -> Ontology:
    """With those of the axioms that are safe. They add no concept, so the embedding still fits."""
    reasoner = ontology.reasoner
    with ontology.judge.trial():
        safe = {axiom for axiom in axioms if reasoner.judge(axiom, keep=True) == "new"}
    if not safe:
        return ontology
    grown = ontology.with_axioms(ontology.axioms | safe)
    grown.own_classes = ontology.own_classes
    return grown


def _bears_on(ontology: Ontology, request: Request, triples: Iterable[tuple[int, int, int]]) -> bool:
    """Whether an axiom is about a superclass of a term of the query, or leads to a subclass of one."""
    if request.query is None:
        return request.new_term is None
    ids, above = ontology.forms.concept_ids, ontology.reasoner.above
    asked = {ids[term] for iri in names_in(request.query) for term in (iri, nominal(iri)) if term in ids}
    over = set().union(*(above[concept] for concept in asked))
    return any(subject in over or asked & above[target] for subject, _, target in triples)


def informed_scorer(ontology: Ontology, model: Model, decided: Decided, request: Request) -> Scorer:
    """A query that no accepted axiom bears on is spared a new classification: vetting alone heeds them."""
    model.check_fits(ontology)
    store_snapshot(ontology)
    accepted, rejected = _triples(ontology, decided.accepted), _triples(ontology, decided.rejected)
    wanted = accepted and _bears_on(ontology, request, accepted.values())
    grown = _grown(ontology, list(accepted)) if wanted else ontology
    forms = ontology.forms
    if grown is ontology or (grown.forms.concepts, grown.forms.roles) != (forms.concepts, forms.roles):
        scorer = model.scorer(ontology)
    else:
        scorer = replace(model, fingerprint=grown.fingerprint, tables=None).scorer(grown)
    if labels := dict.fromkeys(rejected.values(), False) | dict.fromkeys(accepted.values(), True):
        examples = by_subject(scorer.tables, scorer.embedding, Triples(*np.array(list(labels), np.int64).T))
        scorer.feedback = Feedback.fit(examples, np.array(list(labels.values())))
    return scorer
