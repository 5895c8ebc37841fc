"""What a reader finds in one file, whatever its syntax."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

from owlembed.logic.terms import (
    AXIOM_SHAPES,
    OWL,
    RDF,
    RDFS,
    SOME,
    SUBCLASS,
    XSD,
    Compound,
    Term,
    collect_names,
    literal,
)
from owlembed.support.errors import ReadError

OBO = "http://purl.obolibrary.org/obo/"
OIO = "http://www.geneontology.org/formats/oboInOwl#"
LABEL, COMMENT, DEPRECATED = RDFS + "label", RDFS + "comment", OWL + "deprecated"
DEFINITION, REPLACED_BY = OBO + "IAO_0000115", OBO + "IAO_0100001"
TRUE = literal("true", datatype=XSD + "boolean")
STANDARD_PREFIXES = {"owl": OWL, "rdf": RDF, "rdfs": RDFS, "xsd": XSD}

# Entity kinds by their letter in logic.terms.SHAPES; A is an annotation property.
ENTITY_KINDS = {
    "Class": "C",
    "ObjectProperty": "P",
    "NamedIndividual": "I",
    "DataProperty": "D",
    "Datatype": "R",
    "AnnotationProperty": "A",
}
ANNOTATION, ASSERTION = "Annotation", "AnnotationAssertion"
_DATATYPES = (
    XSD,
    RDFS + "Literal",
    OWL + "real",
    OWL + "rational",
    *(RDF + name for name in ("PlainLiteral", "XMLLiteral", "langString")),
)
_ABOUT_ANNOTATIONS = {"SubAnnotationPropertyOf", "AnnotationPropertyDomain", "AnnotationPropertyRange"}

Entities = dict[str, set[str]]
Link = tuple[str, str, str]
"""The class, property and filler of A ⊑ ∃r.B."""
Notes = Sequence[Compound]
"""The annotations on a statement, each `("Annotation", *its own annotations, property, value)`."""


def no_entities() -> Entities:
    return {kind: set() for kind in ENTITY_KINDS.values()}


def is_datatype(iri: str, entities: Entities) -> bool:
    return iri.startswith(_DATATYPES) or iri in entities["R"]


@dataclass
class Document:
    path: Path
    syntax: str = ""
    gzipped: bool = False
    iri: str | None = None
    version_iri: str | None = None
    imports: list[str] = field(default_factory=list)
    skipped_imports: list[str] = field(default_factory=list)
    """Those of the imports that were left out on request."""
    prefixes: dict[str, str] = field(default_factory=dict)
    entities: Entities = field(default_factory=no_entities)
    axioms: set[Compound] = field(default_factory=set)
    """Logical axioms, without their annotations."""
    annotations: dict[str, list[tuple[str, Term]]] = field(default_factory=lambda: defaultdict(list))
    """Annotation assertions: property -> [(subject, value)]."""
    annotation_subproperties: set[tuple[str, str]] = field(default_factory=set)
    """Pairs of an annotation property and its super-property."""
    axiom_annotations: dict[Compound, list[tuple[str, Term]]] = field(default_factory=dict)
    """The (property, value) pairs on each axiom that has any."""
    whole: bool = False
    """Whether the reader is to fill `statements`, which only a rewrite of the file needs."""
    statements: list[tuple[Compound, Notes]] = field(default_factory=list)
    """Each axiom of any kind with its annotations, and each annotation on the ontology."""
    unused: list[str] = field(default_factory=list)
    """RDF triples and OBO lines that gave neither an axiom nor an annotation."""
    checksum: str = ""
    """SHA-256 of the bytes that were read, unpacked."""
    warnings: list[str] = field(default_factory=list)
    """What the user should know of how the file was read."""
    finish: Callable[[Entities], None] | None = None
    """RDF and Manchester need the declarations of all imports to tell what a name is."""

    def error(self, problem: object, line: int | None = None) -> ReadError:
        return ReadError(f"{self.path}{f', line {line}' if line else ''}: {problem}")

    def add(self, statement: Any, notes: Notes = ()) -> None:
        """File one statement with its annotations. Raises ValueError if it is malformed."""
        match statement:
            case "AnnotationAssertion", str(prop), str(subject), value:
                self.annotations[prop].append((subject, value))
            case "Declaration", (kind, str(iri)) if kind in ENTITY_KINDS:
                self.entities[ENTITY_KINDS[kind]].add(iri)
            case "SubAnnotationPropertyOf", str(sub), str(sup):
                self.annotation_subproperties.add((sub, sup))
            case "Import", str(iri):
                self.imports.append(iri)
                return
            case tuple() if statement[0] in AXIOM_SHAPES:
                collect_names(statement, self.entities)
                self.axioms.add(statement)
                if notes:
                    known = self.axiom_annotations.get(statement, ())
                    pairs = {*known, *(note[-2:] for note in notes)}
                    self.axiom_annotations[statement] = sorted(pairs, key=repr)
            case _ if statement[0] != ANNOTATION and statement[0] not in _ABOUT_ANNOTATIONS:
                name = statement if isinstance(statement, str) else f"this {statement[0]}(...)"
                raise ValueError(f"{name} is not an OWL axiom")
        if self.whole:
            self.statements.append((statement, notes))

    def add_subclasses(self, pairs: Sequence[tuple[str, str]], links: Sequence[Link] = ()) -> None:
        """`add`, for many axioms without annotations at once. These two forms are most of a large file."""
        axioms: list[Compound] = [(SUBCLASS, sub, sup) for sub, sup in pairs]
        axioms += [(SUBCLASS, sub, (SOME, role, filler)) for sub, role, filler in links]
        self.entities["C"].update(chain.from_iterable(pairs))
        if links:
            subjects, roles, fillers = zip(*links, strict=True)
            self.entities["C"].update(subjects, fillers)
            self.entities["P"].update(roles)
        self.axioms.update(axioms)
        if self.whole:
            self.statements += [(axiom, ()) for axiom in axioms]


def annotation(arguments: Sequence[Any]) -> Compound:
    if len(arguments) < 2 or not isinstance(arguments[-2], str) or isinstance(arguments[-1], int):
        raise ValueError("an Annotation needs a property and a value")
    return (ANNOTATION, *arguments)
