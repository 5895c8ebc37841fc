"""Reads OBO Graphs JSON, which holds the commonest kinds of OWL axiom as nodes and edges."""

import json
from collections.abc import Iterator
from typing import Any

from owlembed.logic.terms import (
    AND,
    CHAIN,
    EQUIVALENT,
    RDF,
    RDFS,
    SOME,
    SUBCLASS,
    Compound,
    Term,
    literal,
    make,
)
from owlembed.owl.document import (
    ANNOTATION,
    ASSERTION,
    COMMENT,
    DEFINITION,
    DEPRECATED,
    LABEL,
    OBO,
    OIO,
    REPLACED_BY,
    TRUE,
    Document,
)
from owlembed.owl.obo_syntax import obo_iri

Json = dict[str, Any]

_NODE_KINDS = {"CLASS": "C", "INDIVIDUAL": "I"}
_PROPERTY_KINDS = {"OBJECT": "P", "DATA": "D", "ANNOTATION": "A"}
_PREDICATES = {RDFS + "subClassOf": "is_a", RDFS + "subPropertyOf": "subPropertyOf", RDF + "type": "type"}
_XREF = OIO + "hasDbXref"
_READ = {"id", "lbl", "meta", "nodes", "edges", "prefixes"} | {
    "logicalDefinitionAxioms",
    "equivalentNodesSets",
    "domainRangeAxioms",
    "propertyChainAxioms",
}


def _items(holder: Json, key: str) -> list[Any]:
    """A list that may be absent or null."""
    items = holder.get(key) or []
    if not isinstance(items, list):
        raise TypeError(f"'{key}' is not a list")
    return items


def _text(value: Any) -> Compound:
    if not isinstance(value, str):
        raise TypeError(f"{value!r:.40} is not a text")
    return literal(value)


class _Reader:
    def __init__(self, graph: Json, document: Document) -> None:
        self.graph, self.document, self.entities = graph, document, document.entities
        self.local = (graph.get("id") or OBO + "TEMP").removesuffix(".owl").removesuffix(".json")

    def iri(self, name: str) -> str:
        """The format allows OBO's identifiers as well as IRIs."""
        return obo_iri(name, self.document.prefixes, self.local)

    def value(self, prop: str, text: str) -> Term:
        """The format does not tell an IRI from a literal that spells one."""
        is_iri = prop == REPLACED_BY or text.startswith(("http://", "https://"))
        return self.iri(text) if is_iri and " " not in text else _text(text)

    def pairs(self, meta: Json) -> Iterator[tuple[str, Term, Json]]:
        """The property and value of each annotation in a `meta`, with the object that it came from."""
        if definition := meta.get("definition"):
            yield DEFINITION, _text(definition.get("val", "")), definition
        for synonym in _items(meta, "synonyms"):
            prop = synonym.get("pred") or "hasRelatedSynonym"
            yield self.iri(prop) if ":" in prop else OIO + prop, _text(synonym.get("val", "")), synonym
        for comment in _items(meta, "comments"):
            yield COMMENT, _text(comment), {}
        for xref in _items(meta, "xrefs"):
            yield _XREF, _text(xref.get("val", "")), xref
        for subset in _items(meta, "subsets"):
            yield OIO + "inSubset", self.iri(subset), {}
        if meta.get("deprecated"):
            yield DEPRECATED, TRUE, {}
        for pair in _items(meta, "basicPropertyValues"):
            prop = self.iri(pair["pred"])
            yield prop, self.value(prop, pair.get("val", "")), pair

    def notes(self, holder: Json) -> list[Compound]:
        notes = [(ANNOTATION, prop, value) for prop, value, _ in self.pairs(holder.get("meta") or {})]
        notes += [(ANNOTATION, _XREF, _text(xref)) for xref in _items(holder, "xrefs")]
        if kind := holder.get("synonymType"):
            notes.append((ANNOTATION, OIO + "hasSynonymType", self.iri(kind)))
        return notes

    def node(self, node: Json) -> None:
        iri, document = self.iri(node["id"]), self.document
        if kind := _NODE_KINDS.get(node.get("type", "")) or _PROPERTY_KINDS.get(node.get("propertyType", "")):
            self.entities[kind].add(iri)
        if node.get("lbl"):
            document.add((ASSERTION, LABEL, iri, _text(node["lbl"])))
        for prop, value, holder in self.pairs(node.get("meta") or {}):
            document.add((ASSERTION, prop, iri, value), self.notes(holder) if document.whole else ())

    def edge(self, edge: Json) -> Compound:
        subject, target = self.iri(edge.get("sub") or edge["subj"]), self.iri(edge["obj"])
        role = self.iri(edge["pred"])
        match _PREDICATES.get(role, edge["pred"]):
            case "is_a":
                return (SUBCLASS, subject, target)
            case "subPropertyOf" if subject in self.entities["A"]:
                return ("SubAnnotationPropertyOf", subject, target)
            case "subPropertyOf":
                return ("SubObjectPropertyOf", subject, target)
            case "inverseOf":
                return make("InverseObjectProperties", [subject, target])
            case "type":
                return ("ClassAssertion", target, subject)
        if role in self.entities["A"]:
            return (ASSERTION, role, subject, target)
        if subject in self.entities["I"] and subject not in self.entities["C"]:
            return ("ObjectPropertyAssertion", role, subject, target)
        return (SUBCLASS, subject, (SOME, role, target))

    def axioms(self) -> Iterator[tuple[Compound, Json]]:
        """Each axiom, with the object that states it."""
        graph, iri = self.graph, self.iri
        for edge in _items(graph, "edges"):
            yield self.edge(edge), edge
        for item in _items(graph, "equivalentNodesSets"):
            yield make(EQUIVALENT, list(map(iri, item["nodeIds"]))), item
        for item in _items(graph, "logicalDefinitionAxioms"):
            restrictions = _items(item, "restrictions")
            parts: list[Term] = list(map(iri, _items(item, "genusIds")))
            if all(restrictions) and (parts or restrictions):
                parts += [(SOME, iri(part["propertyId"]), iri(part["fillerId"])) for part in restrictions]
                yield make(EQUIVALENT, [iri(item["definedClassId"]), make(AND, parts)]), item
            else:  # a null stands for a part that the format cannot hold, and the rest would say too much
                self.document.unused.append(f"logicalDefinitionAxioms: {json.dumps(item)}")
        for item in _items(graph, "domainRangeAxioms"):
            role = iri(item["predicateId"])
            for domain in _items(item, "domainClassIds"):
                yield ("ObjectPropertyDomain", role, iri(domain)), item
            for filler in _items(item, "rangeClassIds"):
                yield ("ObjectPropertyRange", role, iri(filler)), item
            for edge in _items(item, "allValuesFromEdges"):
                yield (SUBCLASS, iri(edge["sub"]), ("ObjectAllValuesFrom", role, iri(edge["obj"]))), edge
        for item in _items(graph, "propertyChainAxioms"):
            chain = (CHAIN, *map(iri, item["chainPredicateIds"]))
            yield ("SubObjectPropertyOf", chain, iri(item["predicateId"])), item

    def header(self) -> None:
        meta = self.graph.get("meta") or {}
        self.document.iri = self.iri(self.graph["id"]) if ":" in (self.graph.get("id") or "") else None
        if self.document.iri and "://" in (meta.get("version") or ""):
            self.document.version_iri = meta["version"]
        for note in self.notes(self.graph):
            self.document.add(note)


def read_obographs(content: Json, document: Document) -> None:
    """The first graph is the ontology. Any others are its imports, and are merged into it."""
    try:
        readers = [_Reader(graph, document) for graph in _items(content, "graphs")]
        if not readers:
            raise document.error("the file holds no graph")
        for holder in (content, *(reader.graph for reader in readers)):
            document.prefixes.update({p: i for p, i in (holder.get("prefixes") or {}).items() if ":" in i})
        readers[0].header()
        for reader in readers:
            for node in _items(reader.graph, "nodes"):
                reader.node(node)
        for reader in readers:
            for axiom, holder in reader.axioms():
                document.add(axiom, reader.notes(holder))
            for key in sorted(reader.graph.keys() - _READ):
                if items := reader.graph[key]:
                    items = items if isinstance(items, list) else [items]
                    document.unused += [f"{key}: {json.dumps(item)}" for item in items]
    except KeyError as key:
        raise document.error(f"not valid OBO Graphs JSON: an object has no {key}") from None
    except (TypeError, AttributeError, ValueError) as problem:
        raise document.error(f"not valid OBO Graphs JSON: {problem}") from None
