"""A hash of all that a model learns from. Saved models hold it, so what goes into it must stay the same."""

import hashlib
from collections.abc import Mapping, Set

from owlembed.logic.normal import NormalForms
from owlembed.logic.terms import Compound, functional
from owlembed.owl.names import Names


def fingerprint(
    forms: NormalForms,
    names: Names,
    terms: Set[str],
    strengthened: Mapping[Compound, Set[str]],
    exempt: Set[str],
) -> str:
    """It ignores syntax, order and comments."""
    texts = []
    for iri in sorted(terms):
        labels, synonyms, obsolete = names.labels.get(iri), names.synonyms.get(iri), iri in names.obsolete
        if labels or synonyms or obsolete:
            texts.append((iri, labels, synonyms, obsolete))
    marks = sorted((functional(axiom), sorted(roles)) for axiom, roles in strengthened.items())
    return hashlib.sha256(repr((forms.fingerprint(), texts, *marks, *sorted(exempt))).encode()).hexdigest()
