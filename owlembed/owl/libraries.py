"""Takes ontologies from py-horned-owl and owlready2. Neither is imported here: the caller has done that."""

import re
from io import BytesIO
from pathlib import Path
from typing import Any

from owlembed.owl.document import Document
from owlembed.owl.files import document_of
from owlembed.owl.vocabulary import short_name
from owlembed.support.errors import UsageError

IN_MEMORY = ".in-memory"
"""The suffix of the path that stands for an ontology that came from no file."""


def _document(data: bytes, iri: str | None, number: int = 0) -> Document:
    name = re.sub(r"[^\w-]", "_", short_name(iri or "").partition(".")[0]) or "ontology"
    if number:
        name += f"-{number}"
    return document_of(data, Path(name + IN_MEMORY), whole=True)


def _from_owlready2(ontology: Any) -> tuple[Document, dict[str, Document]]:
    """The imports are taken as the ontology's world holds them, so nothing is loaded."""
    closure, documents = [ontology], {}
    for number, member in enumerate(closure):
        closure += [other for other in member.imported_ontologies if other not in closure]
        triples = BytesIO()
        member.save(triples, format="ntriples")
        documents[member.base_iri] = _document(triples.getvalue(), member.base_iri, number)
    return documents[ontology.base_iri], documents


def read_object(source: Any) -> tuple[Document, dict[str, Document]]:
    """The document of another library's ontology object, and the imports that the object holds, by IRI."""
    packages = {kind.__module__.partition(".")[0] for kind in type(source).__mro__}
    if "owlready2" in packages and hasattr(source, "imported_ontologies"):
        return _from_owlready2(source)
    if type(source).__name__ == "PyIndexedOntology":
        iri = source.get_iri()
        return _document(source.save_to_string("ofn").encode(), iri and str(iri)), {}
    raise UsageError(
        f"expected a path, or an ontology of py-horned-owl or owlready2, not {type(source).__name__}"
    )
