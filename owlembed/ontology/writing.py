"""Writes the normal forms as an ontology."""

from pathlib import Path

from owlembed.logic.normal import NormalForms
from owlembed.logic.terms import literal
from owlembed.owl.document import DEPRECATED, no_entities
from owlembed.owl.names import Names
from owlembed.owl.writer import label_axioms, ontology_text
from owlembed.support.files import write_text


def write_normal_forms(forms: NormalForms, individuals: set[str], names: Names, path: Path) -> None:
    entities = no_entities()
    entities["C"] = {concept for concept in forms.concepts if isinstance(concept, str)}
    entities["P"], entities["I"] = set(forms.roles), individuals
    true = literal("true", datatype="http://www.w3.org/2001/XMLSchema#boolean")
    obsolete = sorted(names.obsolete & set().union(*entities.values()))
    axioms = [*label_axioms(entities, names), *forms.axioms()]
    axioms += [("AnnotationAssertion", DEPRECATED, iri, true) for iri in obsolete]
    iri = f"urn:owlembed:normalized:{forms.fingerprint()[:16]}"
    write_text(path, ontology_text(iri, entities, axioms))
