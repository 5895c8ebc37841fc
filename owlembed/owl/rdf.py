"""Reads RDF/XML, Turtle and its kin, and JSON-LD into a graph, and finds its header and declarations."""

from collections import defaultdict
from contextlib import suppress
from functools import partial
from itertools import chain

import pyoxigraph
from pyoxigraph import RdfFormat

from owlembed.logic.terms import OWL, RDF, XSD, Term, literal
from owlembed.owl.document import ENTITY_KINDS, OIO, Document
from owlembed.owl.rdf_axioms import DECLARES, map_axioms
from owlembed.owl.rdf_expressions import Graph
from owlembed.owl.rdf_repairs import mended_turtle, mended_xml
from owlembed.owl.vocabulary import SYNONYMS, TEXT_PROPERTIES
from owlembed.owl.xml import plain_xml

_IMPORTS, _ANNOTATED_PROPERTY = OWL + "imports", OWL + "annotatedProperty"
_TEXTS = frozenset({*TEXT_PROPERTIES, *chain.from_iterable(SYNONYMS.values()), OIO + "hasDbXref"})


class _Iris(dict[str, str]):
    """One string for each IRI, which keeps a large graph small. As in OWLAPI, a space is escaped."""

    def __missing__(self, spelt: str) -> str:
        self[spelt] = iri = spelt.replace(" ", "%20")
        return iri


def _graph(data: bytes, document: Document) -> Graph:
    """Raises SyntaxError. A file is mended only if the parser refuses it as it stands."""
    if document.syntax == "JSON-LD":
        return _parse(data, RdfFormat.JSON_LD, document)
    if document.syntax == "RDF/XML":
        with plain_xml(data, document.path) as plain, suppress(SyntaxError):
            return _parse(plain, RdfFormat.RDF_XML, document)
        return _parse(mended_xml(data, document.path), RdfFormat.RDF_XML, document)
    for syntax in (RdfFormat.TURTLE, RdfFormat.N_QUADS):
        with suppress(SyntaxError):
            return _parse(data, syntax, document)
    return _parse(mended_turtle(data), RdfFormat.TRIG, document)


def _parse(data: bytes, syntax: RdfFormat, document: Document) -> Graph:
    named: dict[str, list[tuple[str, Term]]] = defaultdict(list)
    blank: dict[str, dict[str, Term]] = defaultdict(dict)
    repeated = []
    base = document.path.resolve().as_uri()
    parser = pyoxigraph.parse(data, syntax, base_iri=base, lenient=True)
    iri_type, blank_type, literal_type = pyoxigraph.NamedNode, pyoxigraph.BlankNode, pyoxigraph.Literal
    string = iri_type(XSD + "string")
    value: Term
    # Annotations on labels, definitions and their like can be half of a file, and only a rewrite needs them.
    passed_over = frozenset() if document.whole else _TEXTS
    ignored_nodes, iris = set(), _Iris()
    for quad in parser:
        subject = quad.subject
        name = subject.value
        if name in ignored_nodes:
            continue
        predicate, target = iris[quad.predicate.value], quad.object
        if type(target) is iri_type:
            value = iris[target.value]
        elif type(target) is not literal_type:
            value = "_:" + target.value if type(target) is blank_type else str(target)
        elif target.datatype == string:
            value = ("Literal", target.value, "")
        else:
            value = literal(target.value, target.language, target.datatype.value)
        if type(subject) is iri_type:
            named[predicate].append((iris[name], value))
        elif predicate == _ANNOTATED_PROPERTY and value in passed_over:
            ignored_nodes.add(name)
            blank.pop("_:" + name, None)
        elif blank[node := "_:" + name].setdefault(predicate, value) != value:
            repeated.append((node, predicate, value))
    document.prefixes.update(parser.prefixes)
    return Graph(named, dict(blank), [triple for triple in repeated if triple[0] in blank])


def _own_header(headers: list[str], imports: list[tuple[str, Term]]) -> str | None:
    """A file may also declare the ontologies that it imports, and may import itself."""
    importers = {importer for importer, _ in imports}
    imported = {iri for importer, iri in imports if iri != importer}
    own = [iri for iri in headers if iri not in imported]
    preferred = [iri for iri in own or headers if iri in importers]
    return next(iter(preferred or own), None)


def read_rdf(data: bytes, document: Document) -> None:
    try:
        graph = _graph(data, document)
    except SyntaxError as problem:
        cause = problem.msg
        if "remote context" in cause:
            cause = "its @context is on the network, which is never used; put the context into the file"
        raise document.error(f"cannot be read as {document.syntax}: {cause}") from None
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
    links = graph.named.pop(_IMPORTS, [])
    links += [(name, node[_IMPORTS]) for name, node in graph.blank.items() if _IMPORTS in node]
    links += [(name, value) for name, predicate, value in graph.repeated if predicate == _IMPORTS]
    document.imports = [iri if isinstance(iri, str) else iri[1] for _, iri in links]
    document.iri = _own_header(headers, links)
    for subject, version in graph.named.pop(OWL + "versionIRI", ()):
        if subject == document.iri and isinstance(version, str):
            document.version_iri = version
    document.finish = partial(map_axioms, graph, document)
