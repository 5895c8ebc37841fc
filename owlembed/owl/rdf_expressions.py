"""Blank nodes to OWL expressions, after the W3C's "OWL 2 Mapping to RDF Graphs"."""

from dataclasses import dataclass
from typing import Any

from owlembed.logic.terms import (
    INVERSE,
    LITERAL,
    MAX_NESTING,
    OWL,
    RANGE_SHAPES,
    RDF,
    RDFS,
    SOME,
    Term,
    make,
)
from owlembed.owl.document import Entities, is_datatype

TYPE, FIRST, REST, NIL = RDF + "type", RDF + "first", RDF + "rest", RDF + "nil"
ON_PROPERTY = OWL + "onProperty"
BOOLEANS = {OWL + name: name[0].upper() + name[1:] for name in ("intersectionOf", "unionOf", "oneOf")}
_SOME_VALUES = OWL + "someValuesFrom"
_EXISTENTIAL = {TYPE, ON_PROPERTY, _SOME_VALUES}
_QUANTIFIERS = {
    _SOME_VALUES: "SomeValuesFrom",
    OWL + "allValuesFrom": "AllValuesFrom",
    OWL + "hasValue": "HasValue",
}
_CARDINALITIES = {
    OWL + "minCardinality": "Min",
    OWL + "maxCardinality": "Max",
    OWL + "cardinality": "Exact",
    OWL + "minQualifiedCardinality": "Min",
    OWL + "maxQualifiedCardinality": "Max",
    OWL + "qualifiedCardinality": "Exact",
}
_MAIN = {*BOOLEANS, *_QUANTIFIERS, *_CARDINALITIES} | {
    OWL + name for name in ("complementOf", "datatypeComplementOf", "hasSelf", "onDatatype", "inverseOf")
}
PARTS = _MAIN | {ON_PROPERTY, OWL + "onClass", OWL + "onDataRange", OWL + "withRestrictions"}
# Blank nodes can be shared, so a small graph can spell an exponentially large expression.
MAX_PARTS = 1_000_000


@dataclass
class Graph:
    named: dict[str, list[tuple[str, Term]]]
    """Triples about IRIs: predicate -> [(subject, object)]."""
    blank: dict[str, dict[str, Term]]
    """Triples about blank nodes: subject -> predicate -> its first object."""
    repeated: list[tuple[str, str, Term]]
    """The further objects of a blank node's predicate."""


class UnmappedError(Exception):
    """The triples spell no OWL construct."""


def is_blank(value: Term) -> bool:
    return isinstance(value, str) and value.startswith("_:")


class Expressions:
    def __init__(self, graph: Graph, declared: Entities) -> None:
        self.blank = graph.blank
        self.declared = declared
        self.visited: list[str] = []
        """The blank nodes read for the current axiom."""
        self.ambiguous = {node for node, predicate, _ in graph.repeated if predicate in PARTS}

    def node(self, name: Any) -> dict[str, Term]:
        if (node := self.blank.get(name)) is None or name in self.ambiguous:
            raise UnmappedError
        self.visited.append(name)
        if len(self.visited) > MAX_PARTS:
            raise ValueError(f"an axiom has more than {MAX_PARTS:,} parts, or contains itself")
        return node

    def items(self, head: Term | None) -> list[Term]:
        """The members of an RDF list."""
        members = []
        while head != NIL:
            cell = self.node(head or "")
            if FIRST not in cell:
                raise UnmappedError
            members.append(cell[FIRST])
            head = cell.get(REST)
        return members

    def is_data(self, term: Term) -> bool:
        if isinstance(term, str):
            return is_datatype(term, self.declared)
        return term[0] == LITERAL or term[0] in RANGE_SHAPES

    def term(self, value: Term, depth: int = 0) -> Any:
        """A class, data range or property."""
        if not isinstance(value, str) or not value.startswith("_:"):
            return value
        if depth > MAX_NESTING:
            raise ValueError(f"expressions are nested more than {MAX_NESTING} deep, or in a cycle")
        if link := self.named_existential(value):
            self.visited.append(value)
            return (SOME, *link)
        return self.build(self.node(value), depth + 1)

    def named_existential(self, name: Term) -> tuple[str, str] | None:
        """The property and class of a node that is plainly ∃r.B, as most are. It spares the full mapping."""
        node = self.blank.get(name)  # type: ignore[arg-type]
        if node is None or node.keys() != _EXISTENTIAL or name in self.ambiguous:
            return None
        role, filler, declared = node[ON_PROPERTY], node[_SOME_VALUES], self.declared
        if role in declared["P"] and filler in declared["C"] and not is_datatype(filler, declared):
            return role, filler
        return None

    def build(self, node: dict[str, Term], depth: int = 0) -> Any:
        keys = _MAIN.intersection(node)
        if len(keys) != 1:
            if ON_PROPERTY not in node or not keys:
                raise UnmappedError
            return make("ObjectIntersectionOf", [self._restriction(node, key, depth) for key in keys])
        key = keys.pop()
        if ON_PROPERTY in node:
            return self._restriction(node, key, depth)
        if key in BOOLEANS:
            members = self.items(node[key])
            if key != OWL + "oneOf":
                members = [self.term(member, depth) for member in members]
            if not members:
                return OWL + ("Thing" if key == OWL + "intersectionOf" else "Nothing")
            data = node.get(TYPE) == RDFS + "Datatype" or self.is_data(members[0])
            return make(("Data" if data else "Object") + BOOLEANS[key], members)
        inner = self.term(node[key], depth)
        match key.removeprefix(OWL):
            case "inverseOf":
                return (INVERSE, inner)
            case "complementOf" | "datatypeComplementOf":
                return ("DataComplementOf" if self.is_data(inner) else "ObjectComplementOf", inner)
            case "onDatatype":
                facets = [self.node(facet) for facet in self.items(node.get(OWL + "withRestrictions"))]
                pairs = (pair for facet in facets for pair in facet.items() if pair[0] != TYPE)
                return ("DatatypeRestriction", inner, *(part for pair in pairs for part in pair))
        raise UnmappedError

    def _restriction(self, node: dict[str, Term], key: str, depth: int) -> Term:
        role, value = self.term(node[ON_PROPERTY], depth), node[key]
        if key in _QUANTIFIERS:
            filler = value if key == OWL + "hasValue" else self.term(value, depth)
            data = role not in self.declared["P"] and role in self.declared["D"]
            return ("Data" if data or self.is_data(filler) else "Object") + _QUANTIFIERS[key], role, filler
        if key == OWL + "hasSelf" and value[1] in ("true", "1"):
            return ("ObjectHasSelf", role)
        if key not in _CARDINALITIES or isinstance(value, str) or not value[1].strip().isdecimal():
            raise UnmappedError
        fillers = [node[k] for k in (OWL + "onClass", OWL + "onDataRange") if k in node]
        family = "Data" if OWL + "onDataRange" in node or role in self.declared["D"] else "Object"
        arguments = [int(value[1]), role, *(self.term(filler, depth) for filler in fillers)]
        return make(f"{family}{_CARDINALITIES[key]}Cardinality", arguments)
