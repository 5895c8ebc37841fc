"""The annotations of a new term, with the properties that the ontology uses for its other terms."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from owlembed.changes import NewTerm
from owlembed.editing.obo import EXACT_SYNONYM, NAMESPACE, XREF
from owlembed.logic.terms import Compound, literal
from owlembed.ontology.ontology import Ontology
from owlembed.owl.document import ANNOTATION, ASSERTION, DEFINITION, LABEL, OBO, OIO, Document, Notes
from owlembed.owl.texts import TextStyle, one_line
from owlembed.owl.vocabulary import DC, DCTERMS, LABELS

_SOURCES = (DCTERMS + "source", OBO + "IAO_0000119", DC + "source")
_REFERENCE = re.compile(r"[A-Za-z][\w.-]*:\S+")
_ID = OIO + "id"


class Describer:
    def __init__(self, ontology: Ontology) -> None:
        self._ontology, self._names = ontology, ontology.names

    def _users(self, prop: str) -> int:
        """How many of the ontology's own classes have this annotation."""
        return len({subject for subject, _ in self._names.annotations(prop)} & self._ontology.own_classes)

    def _is_usual(self, prop: str) -> bool:
        return 2 * self._users(prop) > len(self._ontology.own_classes)

    @cached_property
    def _label_styles(self) -> list[TextStyle]:
        """Some ontologies give each term both an rdfs:label and a skos:prefLabel."""
        main = self._names.label_style
        return [main._replace(property=p) for p in LABELS if p == main.property or self._is_usual(p)]

    @cached_property
    def _source_property(self) -> str:
        return max(_SOURCES, key=self._users)

    @cached_property
    def _cites_on_definitions(self) -> bool:
        has_xrefs = XREF in self._ontology.entities["A"] or any(self._names.annotations(XREF))
        return has_xrefs and not self._is_usual(self._source_property)

    @cached_property
    def _states_ids(self) -> bool:
        return self._is_usual(_ID)

    @cached_property
    def _namespaces(self) -> dict[str, Compound]:
        return {s: value for s, value in self._names.annotations(NAMESPACE) if not isinstance(value, str)}

    def annotations(
        self, term: NewTerm, parents: Sequence[str], home: Document
    ) -> Iterator[tuple[Compound, Notes]]:
        names, iri = self._names, term.iri
        labels, definition, synonym = self._label_styles, names.definition_style, names.synonym_style
        if home.syntax == "OBO":
            labels, definition, synonym = (
                [TextStyle(LABEL, "")],
                TextStyle(DEFINITION, ""),
                TextStyle(EXACT_SYNONYM, ""),
            )
        elif self._states_ids and (curie := names.curie(iri)):
            yield (ASSERTION, _ID, iri, literal(curie)), ()
        for style in labels:
            yield style.assertion(iri, one_line(term.label)), ()
        for text in sorted(set(map(one_line, term.synonyms)) - {""}):
            yield synonym.assertion(iri, text), ()
        if namespaces := [self._namespaces[parent] for parent in parents if parent in self._namespaces]:
            yield (ASSERTION, NAMESPACE, iri, namespaces[0]), ()
        source, text = one_line(term.source), one_line(term.definition)
        # By the custom of OBO, a reference such as PMID:123 or a web address goes on the definition.
        references = sorted(set(re.split(r"\s*\|\s*|[,;]?\s+", source)))
        cites = text and definition.property == DEFINITION and all(map(_REFERENCE.fullmatch, references))
        if cites and (home.syntax == "OBO" or self._cites_on_definitions):
            yield definition.assertion(iri, text), [(ANNOTATION, XREF, literal(xref)) for xref in references]
            return
        if text:
            yield definition.assertion(iri, text), ()
        if source:
            yield (ASSERTION, self._source_property, iri, literal(source)), ()
