"""suggestions.owl for Protégé, with the catalog and the copies through which it imports the source."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from owlembed.changes import Action, Change, Finding
from owlembed.logic.terms import AXIOM_SHAPES, XSD, Compound, literal, names_in
from owlembed.ontology.ontology import Ontology
from owlembed.owl.catalog import CATALOG, catalog_text
from owlembed.owl.document import ASSERTION, COMMENT, DEFINITION, LABEL, Document
from owlembed.owl.files import read_bytes
from owlembed.owl.libraries import IN_MEMORY
from owlembed.owl.rewrite import read_contents
from owlembed.owl.writer import annotated, label_axioms, ontology_text, signature
from owlembed.review.manifest import (
    COPIES,
    ID,
    OWL_FILE,
    PROPERTY_LABELS,
    PROPOSAL,
    RANK,
    SCORE,
    SOURCE,
    STATUS,
    import_iri,
    list_iri,
)
from owlembed.review.notation import Notation


def proposal_subject(change: Change) -> str:
    return next(names_in(change.removed or change.axiom))


def _statement(finding: Finding, notation: Notation) -> Compound:
    """An addition is its axiom. Any other change is an annotation, which no reasoner takes for true."""
    change = finding.change
    notes = {
        ID: literal(finding.id),
        RANK: literal(str(finding.rank), datatype=XSD + "integer"),
        SCORE: literal(repr(finding.score), datatype=XSD + "double"),
        STATUS: literal("pending"),
        SOURCE: literal("owlembed"),
        COMMENT: literal(finding.evidence),
    }
    statement = change.axiom
    if change.action != Action.ADD:
        statement = (ASSERTION, PROPOSAL, proposal_subject(change), literal(notation.text(change)))
    return annotated(statement, list(notes.items()))


def _owl_text(findings: Sequence[Finding], ontology: Ontology) -> str:
    """The terms' labels are repeated, so that the file reads well even without its import."""
    changes = [finding.change for finding in findings]
    entities = signature(
        a for change in changes for a in (change.axiom, change.old) if a and a[0] in AXIOM_SHAPES
    )
    described = label_axioms(entities, ontology.names)
    property_labels = PROPERTY_LABELS | {SOURCE: "source"}
    if any(change.action != Action.ADD for change in changes):
        property_labels[PROPOSAL] = "owlembed proposal"
    entities["A"] |= property_labels.keys()
    described += [(ASSERTION, LABEL, iri, literal(label)) for iri, label in property_labels.items()]
    for term in dict.fromkeys(term for change in changes for term in change.new_terms):
        entities["C"].add(term.iri)
        described.append((ASSERTION, LABEL, term.iri, literal(term.label)))
        if term.definition:
            entities["A"].add(DEFINITION)
            described.append((ASSERTION, DEFINITION, term.iri, literal(term.definition)))
    notation, source_iri = Notation(ontology), import_iri(ontology.documents[0])
    statements = [_statement(finding, notation) for finding in findings]
    iri = list_iri(source_iri, (change.axiom for change in changes))
    return ontology_text(iri, entities, [*described, *statements], [source_iri])


def _stand_in(document: Document, is_root: bool) -> tuple[str, bytes] | None:
    """The name and content of a copy, for an ontology that Protégé cannot import as it is.

    It needs a file, unpacked and not in OBO Graphs, and it loses an import that has no ontology IRI.
    """
    name = document.path.name.removesuffix(".gz")
    if (is_root and not document.iri) or document.syntax == "OBO Graphs JSON" or name.endswith(IN_MEMORY):
        contents = read_contents([document], document.axioms)
        contents = replace(contents, iri=import_iri(document), imports=document.imports)
        return f"{name}.ofn", contents.text().encode()
    if document.gzipped:
        return name, read_bytes(document.path)[0]
    return None


def protege_files(findings: Sequence[Finding], ontology: Ontology, folder: Path) -> dict[str, bytes]:
    """By name within the folder."""
    root, *imports = ontology.documents
    # Protégé's own catalog entries come along; those of files that were read take their place.
    locations = {import_iri(document): document.path for document in imports}
    locations |= ontology.catalog | {import_iri(root): root.path}
    files: dict[str, bytes] = {}
    for number, document in enumerate(ontology.documents):
        if copy := _stand_in(document, document is root):
            name = f"{COPIES}/{number}-{copy[0]}"
            files[name] = copy[1]
            for iri, path in locations.items():
                if path.resolve() == document.path.resolve():
                    locations[iri] = folder / name
    files[CATALOG] = catalog_text(locations, folder).encode()
    files[OWL_FILE] = _owl_text(findings, ontology).encode()
    return files
