"""Takes ontologies from py-horned-owl and owlready2, and hands them to each. Both are imported on use."""

import re
import warnings
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import Any

from owlembed.logic.terms import OWL, Compound
from owlembed.owl.document import Document
from owlembed.owl.files import document_of
from owlembed.owl.rewrite import read_contents
from owlembed.owl.saving import RDF_XML, differences, for_rdf, horned, rdf_bytes
from owlembed.owl.triples import triples_of
from owlembed.owl.vocabulary import short_name
from owlembed.owl.writer import Draft
from owlembed.support.errors import OwlembedError, UsageError

# owlready2 acts on these: it fetches an import, and runs a Python module that an annotation names.
_OWLREADY2_COMMANDS = (OWL + "imports", "http://www.lesfleursdunormal.fr/static/_downloads/owlready_ontology")
IN_MEMORY = ".in-memory"
"""The suffix of the path that stands for an ontology that came from no file."""


def _name(iri: str | None) -> str:
    return re.sub(r"[^\w-]", "_", short_name(iri or "").partition(".")[0]) or "ontology"


def _document(data: bytes, iri: str | None, number: int = 0) -> Document:
    name = f"{_name(iri)}-{number}" if number else _name(iri)
    return document_of(data, Path(name + IN_MEMORY), whole=True)


def _ntriples(ontology: Any) -> bytes:
    triples = BytesIO()
    ontology.save(triples, format="ntriples")
    return triples.getvalue()


def _from_owlready2(ontology: Any) -> tuple[Document, dict[str, Document]]:
    """The imports are taken as the ontology's world holds them, so nothing is loaded."""
    closure, documents = [ontology], {}
    for number, member in enumerate(closure):
        closure += [other for other in member.imported_ontologies if other not in closure]
        documents[member.base_iri] = _document(_ntriples(member), member.base_iri, number)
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


def _warn_of_changes(library: str, draft: Draft, data: bytes) -> None:
    logic, _ = differences(draft, data, Path(library))
    if logic:
        message = f"{library} alters logical axioms ({len(logic):,}), such as {logic[0][:300]}"
        warnings.warn(message, stacklevel=4)


def to_horned(documents: list[Document], axioms: set[Compound]) -> Any:
    """A `pyhornedowl.PyIndexedOntology` with these axioms and the documents' annotations."""
    draft = read_contents(documents, axioms).draft()
    result = horned(draft)
    _warn_of_changes("py-horned-owl", draft, result.save_to_string("ofn").encode())
    return result


def to_owlready2(documents: list[Document], axioms: set[Compound]) -> Any:
    """An `owlready2.Ontology` in a world of its own. It imports nothing, so owlready2 fetches nothing."""
    import owlready2

    draft = for_rdf(read_contents(documents, axioms).draft())
    # owlready2 fetches some well-known IRIs even when it is given a file, so the file is opened under this
    # IRI. The ontology then takes the one that the file states.
    stand_in = f"http://owlembed.invalid/{_name(draft.iri)}"
    draft = replace(draft, iri=draft.iri or stand_in)
    triples = [triple for triple in triples_of(draft) if not triple[1].startswith(_OWLREADY2_COMMANDS)]
    data = rdf_bytes(triples, RDF_XML, dict(draft.prefixes))
    try:
        result = owlready2.World().get_ontology(stand_in).load(fileobj=BytesIO(data), format="rdfxml")
    except (TypeError, ValueError, owlready2.OwlReadyError) as problem:
        raise OwlembedError(f"owlready2 refuses the ontology: {problem}") from None
    _warn_of_changes("owlready2", draft, _ntriples(result))
    return result
