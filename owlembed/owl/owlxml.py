"""Reads OWL/XML, whose elements are the constructors of the functional syntax."""

import re
from io import BytesIO
from typing import Any
from urllib.parse import urljoin

from lxml import etree

from owlembed.logic.terms import AXIOM_SHAPES, MAX_NESTING, literal, make
from owlembed.owl.document import ANNOTATION, ENTITY_KINDS, Document, annotation
from owlembed.owl.functional import expand
from owlembed.owl.xml import POLICY, xml_error

_XML = "{http://www.w3.org/XML/1998/namespace}"
_ABSOLUTE = re.compile(r"[A-Za-z][\w+.-]*:")


def _name(element: Any) -> str:
    return str(element.tag.rpartition("}")[2])


class _Reader:
    def __init__(self, root: Any, document: Document) -> None:
        self.document = document
        document.iri, document.version_iri = root.get("ontologyIRI"), root.get("versionIRI")
        self.base = root.get(_XML + "base") or document.iri or document.path.resolve().as_uri()

    def resolve(self, iri: str) -> str:
        if _ABSOLUTE.match(iri):
            return iri
        if iri.startswith("#"):
            return str(self.base.partition("#")[0] + iri)
        # OWLAPI writes a name relative to the base by cutting the base off, and joins them to read.
        return str(urljoin(self.base, iri) if iri.startswith("../") else self.base + iri)

    def abbreviated(self, name: str) -> str:
        return expand(name if ":" in name else ":" + name, self.document.prefixes)

    def term(self, element: Any, depth: int = 0) -> Any:
        head = _name(element)
        if head in ENTITY_KINDS or head == "Variable":
            iri, short = element.get("IRI"), element.get("abbreviatedIRI")
            if iri is None and short is None:
                raise ValueError(f"<{head}> has no IRI")
            iri = self.abbreviated(short) if iri is None else self.resolve(iri)
            return (head, iri) if head == "Variable" else iri
        match head:
            case "Literal":
                return literal(element.text or "", element.get(_XML + "lang"), element.get("datatypeIRI"))
            case "IRI":
                return self.resolve((element.text or "").strip())
            case "AbbreviatedIRI":
                return self.abbreviated((element.text or "").strip())
            case "AnonymousIndividual":
                return "_:" + element.get("nodeID", "").removeprefix("_:")
            case "Import":
                return (head, (element.text or "").strip())
        if depth > MAX_NESTING:
            raise ValueError(f"expressions are nested more than {MAX_NESTING} deep")
        if head == ANNOTATION:
            return annotation([self.term(child, depth + 1) for child in element])
        children = [child for child in element if not child.tag.endswith("Annotation")]
        arguments = [self.term(child, depth + 1) for child in children]
        match head:
            case "Declaration":
                return (head, *zip(map(_name, children), arguments, strict=True))
            case "DatatypeRestriction":
                facets = [(c.get("facet"), *a[1:]) for c, a in zip(children[1:], arguments[1:], strict=True)]
                return (head, *arguments[:1], *(part for facet in facets for part in facet))
            case "HasKey":
                keys = list(zip(map(_name, children[1:]), arguments[1:], strict=True))
                objects = [key for kind, key in keys if kind != "DataProperty"]
                data = [key for kind, key in keys if kind == "DataProperty"]
                return (head, *arguments[:1], make("", objects), make("", data))
            case "BuiltInAtom":
                arguments.insert(0, self.resolve(element.get("IRI", "")))
        if head.endswith("Cardinality"):
            arguments.insert(0, int(element.get("cardinality", "")))
        return make(head, arguments)

    def statement(self, element: Any) -> None:
        if _name(element) == "Prefix":
            self.document.prefixes[element.get("name", "")] = element.get("IRI", "")
        else:
            statement = self.term(element)
            wanted = self.document.whole or statement[0] in AXIOM_SHAPES
            notes = element.iterchildren("{*}Annotation") if wanted and statement[0] != ANNOTATION else ()
            self.document.add(statement, [self.term(note) for note in notes])


def read_owlxml(data: bytes, document: Document) -> None:
    reader = None
    try:
        for _, element in etree.iterparse(BytesIO(data), **POLICY):
            root = element.getparent()
            if root is None:
                reader = reader or _Reader(element, document)
            elif root.getparent() is None:
                reader = reader or _Reader(root, document)
                reader.statement(element)
                del root[: root.index(element)]
    except etree.XMLSyntaxError as problem:
        raise xml_error(document.path, problem) from None
    except ValueError as problem:
        raise document.error(problem, element.sourceline) from None
