"""Writes OWL functional syntax: lossless, one axiom a line, and the same bytes in every run."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from owlembed.logic.terms import Compound, Term, collect_names, functional, literal
from owlembed.owl.document import ANNOTATION, ENTITY_KINDS, LABEL, STANDARD_PREFIXES, Entities, no_entities
from owlembed.owl.names import Names

Annotations = Sequence[tuple[str, Term]]


def annotated(axiom: Compound, annotations: Annotations) -> Compound:
    return (axiom[0], *(("Annotation", *pair) for pair in annotations), *axiom[1:])


def without_notes(axiom: Compound) -> tuple[Compound, Compound]:
    """An axiom's annotations, and the axiom without them."""
    start = 1
    while start < len(axiom) and isinstance(axiom[start], tuple) and axiom[start][0] == ANNOTATION:
        start += 1
    return axiom[1:start], (axiom[0], *axiom[start:])


def declarations(entities: Entities) -> Iterator[Compound]:
    """OWL's own names and anonymous individuals need none."""
    undeclared = (*STANDARD_PREFIXES.values(), "_:")
    for constructor, kind in ENTITY_KINDS.items():
        for name in sorted(entities[kind]):
            if not name.startswith(undeclared):
                yield ("Declaration", (constructor, name))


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
    lines = [f"Prefix({prefix}:=<{namespace}>)" for prefix, namespace in prefixes.items()]
    lines += ["", "Ontology(" + " ".join(f"<{name}>" for name in (iri, version) if iri and name)]
    lines += [*(f"Import(<{name}>)" for name in imports), *map(functional, annotations), ""]
    lines += [f"Declaration({constructor}(<{name}>))" for _, (constructor, name) in declarations(entities)]
    return "\n".join([*lines, "", *map(functional, axioms), ")\n"])


@dataclass(frozen=True)
class Draft:
    """An ontology that is ready to be written in any syntax."""

    iri: str | None
    entities: Entities
    axioms: Sequence[Compound]
    """Statements of any kind, each with its annotations as its first arguments."""
    imports: Sequence[str] = ()
    version: str | None = None
    annotations: Sequence[Compound] = ()
    """Those of the ontology itself."""
    prefixes: Mapping[str, str] = field(default_factory=lambda: STANDARD_PREFIXES)

    def text(self) -> str:
        """Functional syntax."""
        return ontology_text(
            self.iri,
            self.entities,
            self.axioms,
            self.imports,
            version=self.version,
            annotations=self.annotations,
            prefixes=self.prefixes,
        )
