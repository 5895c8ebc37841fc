"""A scorer that takes a curator's decisions into account. The model is not changed."""

from dataclasses import replace

import numpy as np

from owlembed.logic.inclusions import inclusions
from owlembed.logic.terms import Compound
from owlembed.model import Model
from owlembed.ontology import Ontology
from owlembed.ranking.feedback import Feedback
from owlembed.ranking.scoring import Scorer, by_subject
from owlembed.ranking.shortlist import Pairs
from owlembed.suggestions.candidates import as_pair
from owlembed.suggestions.results import Decided


def _triples(ontology: Ontology, axioms: list[Compound]) -> dict[Compound, tuple[int, int, int]]:
    """(subject, role, target) for the axioms of the shapes that the ranker scores, about live terms."""
    forms, live, found = ontology.forms, ontology.eligible | ontology.forms.nominal, {}
    for axiom in axioms:
        match inclusions(axiom):
            case [(sub, sup)] if sub in forms.concept_ids and (pair := as_pair(forms, sup)):
                if live[forms.concept_ids[sub]] and live[pair[1]]:
                    found[axiom] = (forms.concept_ids[sub], *pair)
    return found


def _grown(ontology: Ontology, axioms: list[Compound]) -> Ontology:
    """With those of the axioms that are safe. They add no concept, so the embedding still fits."""
    reasoner = ontology.reasoner
    with reasoner.what_if(ontology.constraints):
        safe = {axiom for axiom in axioms if reasoner.judge(axiom, keep=True) == "new"}
    if not safe:
        return ontology
    grown = ontology.with_axioms(ontology.axioms | safe)
    grown.own_classes = ontology.own_classes
    return grown


def informed_scorer(ontology: Ontology, model: Model, decided: Decided) -> Scorer:
    if model.fingerprint != ontology.fingerprint or not decided.withheld:
        return model.scorer(ontology)  # which refuses a stale model
    accepted, rejected = _triples(ontology, decided.accepted), _triples(ontology, decided.rejected)
    grown = _grown(ontology, list(accepted))
    fits = grown.forms.concepts == ontology.forms.concepts and grown.forms.roles == ontology.forms.roles
    if grown is ontology or not fits:
        scorer = model.scorer(ontology)
    else:
        scorer = replace(model, fingerprint=grown.fingerprint, context=None).scorer(grown)
    if labels := dict.fromkeys(rejected.values(), False) | dict.fromkeys(accepted.values(), True):
        examples = by_subject(scorer.context, scorer.embedding, Pairs(*np.array(list(labels), np.int64).T))
        scorer.feedback = Feedback.fit(examples, np.array(list(labels.values())))
    return scorer
