"""The annotations of a new term, with the properties that the ontology uses for its other terms."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from owlembed.changes import NewTerm
from owlembed.editing.obo import EXACT_SYNONYM, NAMESPACE, XREF
from owlembed.logic.terms import Compound, literal
from owlembed.ontology.ontology import Ontology
from owlembed.owl.document import ANNOTATION, ASSERTION, DEFINITION, LABEL, OBO, OIO, Document, Notes
from owlembed.owl.texts import Texts, TextStyle, one_line
from owlembed.owl.vocabulary import DC, DCTERMS, LABELS

_SOURCES = (DCTERMS + "source", OBO + "IAO_0000119", DC + "source")
_REFERENCE = re.compile(r"[A-Za-z][\w.-]*:\S+")
_ID = OIO + "id"


class Describer:
    """For the new terms of one file. What that file does counts before what the others do."""

    def __init__(self, ontology: Ontology, home: Document) -> None:
        self._ontology, self._names, self._home = ontology, ontology.names, home
        self._texts: Texts = ontology.names
        if home is not ontology.documents[0]:
            self._texts = Texts([home, *ontology.documents], ontology.options.language)

    def _users(self, prop: str) -> int:
        """How many of the ontology's own classes have this annotation."""
        return len({subject for subject, _ in self._names.annotations(prop)} & self._ontology.own_classes)

    def _is_usual(self, prop: str) -> bool:
        return 2 * self._users(prop) > len(self._ontology.own_classes)

    @cached_property
    def _styles(self) -> tuple[list[TextStyle], TextStyle, TextStyle]:
        """Of the labels, the definition and the synonyms. A term may get a skos:prefLabel as well."""
        if self._home.syntax == "OBO":
            return [TextStyle(LABEL, "")], TextStyle(DEFINITION, ""), TextStyle(EXACT_SYNONYM, "")
        main = self._texts.label_style
        labels = [main._replace(property=p) for p in LABELS if p == main.property or self._is_usual(p)]
        return labels, self._texts.definition_style, self._texts.synonym_style

    @cached_property
    def _source_property(self) -> str:
        return max(_SOURCES, key=self._users)

    @cached_property
    def _cites_on_definitions(self) -> bool:
        """By the custom of OBO, a reference such as PMID:123 or a web address annotates the definition."""
        home = self._home
        if home.syntax == "OBO":
            return True
        has_xrefs = XREF in home.entities["A"] or XREF in home.annotations
        prefers_xrefs = has_xrefs and self._users(XREF) >= self._users(self._source_property)
        return prefers_xrefs and self._texts.definition_style.property == DEFINITION

    @cached_property
    def _states_ids(self) -> bool:
        return self._home.syntax != "OBO" and self._is_usual(_ID)

    @cached_property
    def _namespaces(self) -> dict[str, Compound]:
        return {s: value for s, value in self._names.annotations(NAMESPACE) if not isinstance(value, str)}

    def annotations(self, term: NewTerm, parents: Sequence[str]) -> Iterator[tuple[Compound, Notes]]:
        iri, (labels, definition, synonym) = term.iri, self._styles
        if self._states_ids and (curie := self._names.curie(iri)):
            yield (ASSERTION, _ID, iri, literal(curie)), ()
        for style in labels:
            yield style.assertion(iri, one_line(term.label)), ()
        for text in sorted(set(map(one_line, term.synonyms)) - {""}):
            yield synonym.assertion(iri, text), ()
        if namespaces := [self._namespaces[parent] for parent in parents if parent in self._namespaces]:
            yield (ASSERTION, NAMESPACE, iri, namespaces[0]), ()
        source, text = one_line(term.source), one_line(term.definition)
        references = sorted(set(re.split(r"\s*\|\s*|[,;]?\s+", source)))
        if text and all(map(_REFERENCE.fullmatch, references)) and self._cites_on_definitions:
            yield definition.assertion(iri, text), [(ANNOTATION, XREF, literal(xref)) for xref in references]
            return
        if text:
            yield definition.assertion(iri, text), ()
        if source:
            yield (ASSERTION, self._source_property, iri, literal(source)), ()
