"""Writes OWL functional syntax: lossless, one axiom a line, and the same bytes in every run."""

from collections.abc import Iterable, Mapping, Sequence

from owlembed.logic.terms import Compound, Term, collect_names, functional, literal
from owlembed.owl.document import ENTITY_KINDS, LABEL, STANDARD_PREFIXES, Entities, no_entities
from owlembed.owl.names import Names

Annotations = Sequence[tuple[str, Term]]


def annotated(axiom: Compound, annotations: Annotations) -> Compound:
    return (axiom[0], *(("Annotation", *pair) for pair in annotations), *axiom[1:])


def signature(axioms: Iterable[Compound]) -> Entities:
    entities = no_entities()
    for axiom in axioms:
        collect_names(axiom, entities)
    return entities


def label_axioms(entities: Entities, names: Names) -> list[Compound]:
    iris = sorted(set().union(*entities.values()) & names.labels.keys())
    return [("AnnotationAssertion", LABEL, iri, literal(names.label(iri))) for iri in iris]


def ontology_text(
    iri: str | None,
    entities: Entities,
    axioms: Iterable[Compound],
    imports: Iterable[str] = (),
    *,
    version: str | None = None,
    annotations: Iterable[Compound] = (),
    prefixes: Mapping[str, str] = STANDARD_PREFIXES,
) -> str:
    builtin = tuple(STANDARD_PREFIXES.values())
    lines = [f"Prefix({prefix}:=<{namespace}>)" for prefix, namespace in prefixes.items()]
    lines += ["", "Ontology(" + " ".join(f"<{name}>" for name in (iri, version) if iri and name)]
    lines += [*(f"Import(<{name}>)" for name in imports), *map(functional, annotations), ""]
    for constructor, kind in ENTITY_KINDS.items():
        declared = (name for name in sorted(entities[kind]) if not name.startswith((*builtin, "_:")))
        lines += [f"Declaration({constructor}(<{name}>))" for name in declared]
    return "\n".join([*lines, "", *map(functional, axioms), ")\n"])
