"""Reads RDF/XML, Turtle and N-Triples into a graph, and finds its header and declarations."""

import re
from collections import defaultdict
from functools import partial

import pyoxigraph

from owlembed.logic.terms import OWL, RDF, XSD, Term, literal
from owlembed.owl.document import ENTITY_KINDS, Document
from owlembed.owl.rdf_axioms import DECLARES, map_axioms
from owlembed.owl.rdf_expressions import Graph
from owlembed.owl.xml import plain_xml

_FORMATS = {"RDF/XML": pyoxigraph.RdfFormat.RDF_XML, "Turtle": pyoxigraph.RdfFormat.TURTLE}
# Two slips that Protégé accepts: an rdf:ID that is no XML name, and Turtle's `[ :p :o . ]`.
_ODD_ID = re.compile(rb'rdf:ID="(?![A-Za-z_][\w.-]*")')
_STRAY_DOT = re.compile(
    rb"""("{3}.*?"{3}|'{3}.*?'{3}|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|<[^<>\s]*>|#[^\r\n]*)|\.(?=\s*\])""",
    re.DOTALL,
)


def _graph(data: bytes, document: Document) -> Graph:
    if document.syntax == "RDF/XML":
        with plain_xml(data, document.path) as plain:
            return _parse(_ODD_ID.sub(b'rdf:about="#', plain), document)
    return _parse(_STRAY_DOT.sub(rb"\1", data) if re.search(rb"\.\s*\]", data) else data, document)


def _parse(data: bytes, document: Document) -> Graph:
    named: dict[str, list[tuple[str, Term]]] = defaultdict(list)
    blank: dict[str, dict[str, Term]] = defaultdict(dict)
    repeated = []
    base = document.path.resolve().as_uri()
    parser = pyoxigraph.parse(data, _FORMATS[document.syntax], base_iri=base, lenient=True)
    iri_type, blank_type, literal_type = pyoxigraph.NamedNode, pyoxigraph.BlankNode, pyoxigraph.Literal
    string = iri_type(XSD + "string")
    value: Term
    try:
        for quad in parser:
            subject, predicate, target = quad.subject, quad.predicate.value, quad.object
            if type(target) is iri_type:
                value = target.value
            elif type(target) is not literal_type:
                value = "_:" + target.value if type(target) is blank_type else str(target)
            elif target.datatype == string:
                value = ("Literal", target.value, "")
            else:
                value = literal(target.value, target.language, target.datatype.value)
            if type(subject) is iri_type:
                named[predicate].append((subject.value, value))
            elif blank[node := "_:" + subject.value].setdefault(predicate, value) != value:
                repeated.append((node, predicate, value))
    except SyntaxError as problem:
        raise document.error(f"not valid {document.syntax}: {problem.msg}") from None
    document.prefixes.update(parser.prefixes)
    return Graph(named, dict(blank), repeated)


def read_rdf(data: bytes, document: Document) -> None:
    graph = _graph(data, document)
    if not graph.named and not graph.blank:
        raise document.error("the file holds no RDF triples")
    headers, others = [], []
    for subject, kind in graph.named.pop(RDF + "type", ()):
        if kind in DECLARES:
            document.entities[ENTITY_KINDS[DECLARES[str(kind)]]].add(subject)
        elif kind == OWL + "Ontology":
            headers.append(subject)
        else:
            others.append((subject, kind))
    graph.named[RDF + "type"] = others
    imports = [value for _, value in graph.named.pop(OWL + "imports", ())]
    imports += [node[OWL + "imports"] for node in graph.blank.values() if OWL + "imports" in node]
    imports += [value for _, predicate, value in graph.repeated if predicate == OWL + "imports"]
    document.imports = [iri if isinstance(iri, str) else iri[1] for iri in imports]
    document.iri = next((iri for iri in headers if iri not in document.imports), None)
    for subject, version in graph.named.pop(OWL + "versionIRI", ()):
        if subject == document.iri and isinstance(version, str):
            document.version_iri = version
    document.finish = partial(map_axioms, graph, document)
