"""Writes the normal forms as an ontology."""

from pathlib import Path

from owlembed.logic.normal import NormalForms
from owlembed.owl.document import ASSERTION, DEPRECATED, TRUE, no_entities
from owlembed.owl.names import Names
from owlembed.owl.saving import save
from owlembed.owl.writer import Draft, label_axioms


def write_normal_forms(
    forms: NormalForms, individuals: set[str], names: Names, path: Path, format: str | None = None
) -> None:
    entities = no_entities()
    entities["C"] = {concept for concept in forms.concepts if isinstance(concept, str)}
    entities["P"], entities["I"] = set(forms.roles), individuals
    obsolete = sorted(names.obsolete & set().union(*entities.values()))
    axioms = [*label_axioms(entities, names), *forms.axioms()]
    axioms += [(ASSERTION, DEPRECATED, iri, TRUE) for iri in obsolete]
    save(Draft(f"urn:owlembed:normalized:{forms.fingerprint()[:16]}", entities, axioms), path, format)
