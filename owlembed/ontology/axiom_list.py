"""Reads the axioms that `reason --check` is to judge."""

from pathlib import Path

from owlembed.logic.terms import Compound, functional
from owlembed.ontology.ontology import Ontology
from owlembed.owl.document import Document, Notes
from owlembed.owl.files import UnknownSyntaxError, decode, document_of, read_bytes, syntax_of
from owlembed.owl.functional import read_functional
from owlembed.support.errors import QueryError, ReadError


def read_axioms(path: Path, ontology: Ontology) -> list[Compound]:
    """An ontology in any syntax, without its imports, or a list of axioms, one a line.

    Lists and functional syntax keep their order, and may use the prefixes of `ontology`.
    """
    data = read_bytes(path)[0]
    try:
        syntax = syntax_of(data, path)
    except UnknownSyntaxError:
        syntax = "list"
    if syntax == "functional":
        document, axioms = Document(path, prefixes=dict(ontology.names.prefixes)), []

        def add(statement: Compound, notes: Notes) -> None:
            document.add(statement, notes)
            if statement in document.axioms:
                axioms.append(statement)

        read_functional(decode(data, path), document, add)
        return axioms
    if syntax == "list" or (syntax == "Turtle" and b" SubClassOf " in data.partition(b"\n")[0]):
        return _read_lines(decode(data, path), path, ontology)
    document = document_of(data, path)
    if document.finish:
        document.finish({kind: iris | document.entities[kind] for kind, iris in ontology.entities.items()})
    return sorted(document.axioms, key=functional)


def _read_lines(text: str, path: Path, ontology: Ontology) -> list[Compound]:
    axioms = []
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if not line or line.startswith("#"):
            continue
        try:
            axioms.append(ontology.parse_axiom(line))
        except QueryError as problem:
            raise ReadError(f"{path}, line {number}: {problem}") from None
    return axioms
