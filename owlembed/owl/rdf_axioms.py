"""Triples to OWL axioms. A triple that maps to nothing is listed in `document.unused`."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from owlembed.logic.terms import (
    CHAIN,
    EQUIVALENT,
    OWL,
    RDF,
    RDFS,
    SUBCLASS,
    THING,
    Term,
    functional,
    make,
)
from owlembed.owl.document import ANNOTATION, ASSERTION, Document, Entities, Notes
from owlembed.owl.manchester import CHARACTERISTICS
from owlembed.owl.rdf_expressions import (
    BOOLEANS,
    FIRST,
    NIL,
    ON_PROPERTY,
    PARTS,
    REST,
    TYPE,
    Expressions,
    Graph,
    UnmappedError,
    is_blank,
)
from owlembed.owl.vocabulary import TEXT_PROPERTIES

SWRL = "http://www.w3.org/2003/11/swrl#"
DECLARES = {
    OWL + "Class": "Class",
    RDFS + "Class": "Class",
    OWL + "ObjectProperty": "ObjectProperty",
    OWL + "NamedIndividual": "NamedIndividual",
    OWL + "DatatypeProperty": "DataProperty",
    OWL + "DataProperty": "DataProperty",
    RDFS + "Datatype": "Datatype",
    OWL + "AnnotationProperty": "AnnotationProperty",
    OWL + "OntologyProperty": "AnnotationProperty",
}
_RESERVED = (OWL, RDF, RDFS, SWRL)
_BUILTIN_ANNOTATIONS = {RDFS + name for name in ("label", "comment", "seeAlso", "isDefinedBy")} | {
    OWL + name
    for name in ("deprecated", "versionInfo", "priorVersion", "backwardCompatibleWith", "incompatibleWith")
}
_CHARACTERISTICS = {f"{OWL}{name}Property": name for name in CHARACTERISTICS}
_SUBCLASS_OF = RDFS + "subClassOf"
_CLASS_PAIRS = {
    _SUBCLASS_OF: SUBCLASS,
    OWL + "equivalentClass": EQUIVALENT,
    OWL + "disjointWith": "DisjointClasses",
    OWL + "inverseOf": "InverseObjectProperties",
}
_INDIVIDUAL_PAIRS = {OWL + "sameAs": "SameIndividual", OWL + "differentFrom": "DifferentIndividuals"}
_PROPERTY_PAIRS = {
    RDFS + "subPropertyOf": "Sub{}PropertyOf",
    OWL + "equivalentProperty": "Equivalent{}Properties",
    OWL + "propertyDisjointWith": "Disjoint{}Properties",
    RDFS + "domain": "{}PropertyDomain",
    RDFS + "range": "{}PropertyRange",
}
_AXIOM_NODES = {
    OWL + name
    for name in ("AllDisjointClasses", "AllDisjointProperties", "AllDifferent", "NegativePropertyAssertion")
} | {SWRL + "Imp"}
# Each kind of SWRL atom, with its constructor and the key of its predicate.
ATOMS = {
    "ClassAtom": ("ClassAtom", "classPredicate"),
    "DataRangeAtom": ("DataRangeAtom", "dataRange"),
    "IndividualPropertyAtom": ("ObjectPropertyAtom", "propertyPredicate"),
    "DatavaluedPropertyAtom": ("DataPropertyAtom", "propertyPredicate"),
    "BuiltinAtom": ("BuiltInAtom", "builtin"),
    "SameIndividualAtom": ("SameIndividualAtom", ""),
    "DifferentIndividualsAtom": ("DifferentIndividualsAtom", ""),
}
_NO_LOGIC_NODES = {OWL + "Axiom", OWL + "Annotation", OWL + "Ontology"}
_NO_LOGIC_TYPES = {RDF + "Property", SWRL + "Variable", SWRL + "Builtin", OWL + "Restriction"}
_STRUCTURE = PARTS | {FIRST, REST}
_EXPRESSION_TYPES = {OWL + "Restriction", OWL + "Class", None}
_EXPRESSION_KEYS = _STRUCTURE | {TYPE}
_REIFIED = [OWL + "annotated" + part for part in ("Source", "Property", "Target")]
_ANNOTATED_PROPERTY = _REIFIED[1]


class _Mapper:
    def __init__(self, graph: Graph, document: Document, declared: Entities) -> None:
        self.graph, self.document, self.declared = graph, document, declared
        self.expressions = Expressions(graph, declared)
        self.used: set[str] = set()
        self.variables = {name for name, kind in graph.named.get(TYPE, ()) if kind == SWRL + "Variable"}
        self.further: dict[str, list[tuple[str, Term]]] = defaultdict(list)
        for name, predicate, value in graph.repeated:
            self.further[name].append((predicate, value))
        self.nested: dict[Term, list[str]] = defaultdict(list)
        """The nodes that annotate the annotations of a node."""
        for name, node in graph.blank.items() if document.whole else ():
            if node.get(TYPE) == OWL + ANNOTATION:
                self.nested[node.get(_REIFIED[0], "")].append(name)

    def notes(self, name: str, pairs: Iterable[tuple[str, Term]] = ()) -> Notes:
        """The annotations on the node of an axiom, an annotation or the ontology, with these `pairs`."""
        blank, found = self.graph.blank, []
        inner = {tuple(map(blank[n].get, _REIFIED[1:])): n for n in self.nested.pop(name, ())}
        for pair in (*blank.get(name, {}).items(), *self.further.get(name, ()), *pairs):
            if self.annotates(pair[0]):
                found.append((ANNOTATION, *(self.notes(inner[pair]) if pair in inner else ()), *pair))
        return found

    def attempt(self, build: Callable[..., Any], *triple: Any, notes: Notes = ()) -> None:
        """Add the axiom that `build` makes of a triple, or report the triple."""
        visited = self.expressions.visited = []
        try:
            axiom = build(*triple)
        except UnmappedError:
            return self.report(*triple)
        except ValueError as problem:
            raise self.document.error(f"at {functional(triple[0])}: {problem}") from None
        try:
            if axiom is not None:
                self.document.add(axiom, notes)
        except ValueError:
            return self.report(*triple)
        return self.used.update(visited)

    def report(self, *triple: Term) -> None:
        self.document.unused.append(" ".join(map(functional, triple)))

    def family(self, *terms: Term) -> str:
        """Whether properties are of the Object, Data or Annotation kind; Object if nothing says."""
        for term in terms:
            if term in self.declared["P"]:
                return "Object"
            if term in self.declared["D"] or self.expressions.is_data(term):
                return "Data"
            if term in self.declared["A"] or term in _BUILTIN_ANNOTATIONS:
                return "Annotation"
        return "Annotation" if TEXT_PROPERTIES.intersection(terms) else "Object"

    def axiom(self, subject: str, predicate: str, value: Term) -> Any:
        """The axiom that a triple states, or None if it holds no logic."""
        term, items = self.expressions.term, self.expressions.items
        if predicate in _CLASS_PAIRS:
            pair = [term(subject), term(value)]
            if predicate == OWL + "equivalentClass" and any(map(self.expressions.is_data, pair)):
                return ("DatatypeDefinition", *pair)
            return make(_CLASS_PAIRS[predicate], pair)
        if predicate == TYPE:
            return self.typed(subject, value)
        if predicate in _PROPERTY_PAIRS:
            pair = [term(subject), term(value)]
            family = self.family(*pair)
            head = _PROPERTY_PAIRS[predicate].format(family)
            return None if head.endswith("AnnotationProperties") else make(head, pair)
        if predicate in _INDIVIDUAL_PAIRS:
            return make(_INDIVIDUAL_PAIRS[predicate], [subject, value])
        if predicate in BOOLEANS or predicate == OWL + "complementOf":
            head = "DatatypeDefinition" if subject in self.declared["R"] else EQUIVALENT
            return make(head, [subject, self.expressions.build({predicate: value})])
        match predicate.removeprefix(OWL):
            case "propertyChainAxiom":
                return ("SubObjectPropertyOf", (CHAIN, *map(term, items(value))), term(subject))
            case "disjointUnionOf":
                return make("DisjointUnion", [subject, *map(term, items(value))])
            case "hasKey":
                keys = [term(key) for key in items(value)]
                data = {key for key in keys if self.family(key) == "Data"}
                return ("HasKey", term(subject), make("", list(set(keys) - data)), make("", list(data)))
        if predicate.startswith(_RESERVED):
            raise UnmappedError
        family, kind = ("Object", "P") if isinstance(value, str) else ("Data", "D")
        punned = predicate in self.declared["A"] and subject not in self.declared["I"]
        if punned or predicate not in self.declared[kind]:
            return ("AnnotationAssertion", predicate, subject, value)
        return (family + "PropertyAssertion", predicate, subject, value)

    def annotates(self, predicate: str) -> bool:
        if predicate.startswith(_RESERVED):
            return predicate in _BUILTIN_ANNOTATIONS
        return predicate not in self.declared["P"] and predicate not in self.declared["D"]

    def typed(self, subject: str, kind: Term) -> Any:
        if kind in _CHARACTERISTICS:
            name = _CHARACTERISTICS[str(kind)]
            family = "Data" if name == "Functional" and self.family(subject) == "Data" else "Object"
            return (f"{name}{family}Property", self.expressions.term(subject))
        if kind in (OWL + "DeprecatedClass", OWL + "DeprecatedProperty"):
            return ("AnnotationAssertion", OWL + "deprecated", subject, ("Literal", "true", ""))
        if kind in _NO_LOGIC_TYPES:
            return None
        if kind in _AXIOM_NODES:
            return self.node_axiom(subject, str(kind).removeprefix(OWL))
        if isinstance(kind, str) and kind.startswith(_RESERVED) and kind not in (THING, OWL + "Nothing"):
            raise UnmappedError
        return ("ClassAssertion", self.expressions.term(kind), subject)

    def node_axiom(self, subject: str, kind: str) -> Any:
        """The axioms that take a node of their own."""
        node, term = self.expressions.node(subject), self.expressions.term
        if kind == SWRL + "Imp":
            sides = {
                side: self.expressions.items(node.get(SWRL + side.lower(), NIL)) for side in ("Body", "Head")
            }
            return ("DLSafeRule", *((side, *map(self.atom, atoms)) for side, atoms in sides.items()))
        if kind == "NegativePropertyAssertion":
            family, target = (
                ("Data", "targetValue") if OWL + "targetValue" in node else ("Object", "targetIndividual")
            )
            role, source, value = (
                node.get(OWL + key) for key in ("assertionProperty", "sourceIndividual", target)
            )
            if role is None or source is None or value is None:
                raise UnmappedError
            return (f"Negative{family}PropertyAssertion", term(role), source, value)
        members = self.expressions.items(node.get(OWL + "members", node.get(OWL + "distinctMembers")))
        if kind == "AllDifferent":
            return make("DifferentIndividuals", members)
        head = (
            "DisjointClasses"
            if kind == "AllDisjointClasses"
            else f"Disjoint{self.family(*members)}Properties"
        )
        return make(head, [term(member) for member in members])

    def atom(self, name: Term) -> Any:
        """An atom of a SWRL rule."""
        node = self.expressions.node(name)
        head, key = ATOMS.get(str(node.get(TYPE)).removeprefix(SWRL), ("", ""))
        if not head or (key and SWRL + key not in node):
            raise UnmappedError
        arguments = [node[SWRL + k] for k in ("argument1", "argument2") if SWRL + k in node]
        arguments += self.expressions.items(node.get(SWRL + "arguments", NIL))
        predicate = [self.expressions.term(node[SWRL + key])] if key else []
        return (head, *predicate, *(("Variable", a) if a in self.variables else a for a in arguments))

    def adopt_named_nodes(self) -> None:
        """Restrictions, lists and rules may have IRIs; index those as if they were blank."""
        named, nodes = self.graph.named, defaultdict[str, dict[str, Term]](dict)
        own = (_STRUCTURE - {*BOOLEANS, OWL + "inverseOf", OWL + "complementOf"}) | {OWL + "members"}
        for predicate in own | {OWL + "distinctMembers", SWRL + "body", SWRL + "head"}:
            for subject, value in named.pop(predicate, ()):
                if nodes[subject].setdefault(predicate, value) != value:
                    self.report(subject, predicate, value)
        self.graph.blank.update(nodes)
        for subject, node in nodes.items():
            if ON_PROPERTY in node:
                self.attempt(self.named_restriction, subject, ON_PROPERTY, node[ON_PROPERTY])

    def named_restriction(self, subject: str, *_: Term) -> Any:
        return make(EQUIVALENT, [subject, self.expressions.build(self.expressions.node(subject))])

    def blank_triple(self, subject: str, predicate: str, value: Term) -> None:
        node = self.graph.blank[subject]
        if predicate == TYPE and value in _AXIOM_NODES:
            self.attempt(self.axiom, subject, predicate, value, notes=self.notes(subject))
        elif node.get(TYPE) in _AXIOM_NODES or predicate in _STRUCTURE:
            pass
        elif predicate == TYPE and isinstance(value, str) and value.startswith(_RESERVED):
            if value in _CHARACTERISTICS or value == THING:
                self.attempt(self.axiom, subject, predicate, value)
        elif not predicate.startswith(SWRL) and not self.annotates(predicate):
            self.attempt(self.axiom, subject, predicate, value)

    def subclass_triples(self, pairs: list[tuple[str, Term]]) -> None:
        named, links = [], []
        for subject, value in pairs:
            if type(value) is str and value[:2] != "_:":
                named.append((subject, value))
            elif link := self.expressions.named_existential(value):
                links.append((subject, *link))
                self.used.add(str(value))
            else:
                self.attempt(self.axiom, subject, _SUBCLASS_OF, value)
        self.document.add_subclasses(named, links)

    def run(self) -> None:
        graph = self.graph
        self.adopt_named_nodes()
        for predicate, pairs in graph.named.items():
            if self.annotates(predicate):
                self.document.annotations[predicate] += pairs
            elif predicate == _SUBCLASS_OF:
                self.subclass_triples(pairs)
            else:
                for subject, value in pairs:
                    self.attempt(self.axiom, subject, predicate, value)
        nodes = {name: node for name, node in graph.blank.items() if node.get(TYPE) not in _NO_LOGIC_NODES}
        for name, node in nodes.items():
            if node.get(TYPE) in _EXPRESSION_TYPES and node.keys() <= _EXPRESSION_KEYS:
                continue  # it is a part of some axiom, and states none
            if is_blank(name):
                for predicate in node.keys() - _STRUCTURE:
                    self.blank_triple(name, predicate, node[predicate])
        for triple in graph.repeated:
            if triple[0] in nodes:
                self.blank_triple(*triple)
        self.reified()
        if self.document.whole:
            self.complete_statements()
        for name in nodes.keys() - self.used:
            for predicate in nodes[name].keys() & _STRUCTURE:
                self.report(name, predicate, nodes[name][predicate])

    def reified(self) -> None:
        """An annotated axiom repeats its triple, often with copies of the blank nodes."""
        logical = {p for p in self.graph.named if not self.annotates(p)} | {*_CLASS_PAIRS, TYPE}
        for name, node in self.graph.blank.items():
            if node.get(_ANNOTATED_PROPERTY) in logical and all(key in node for key in _REIFIED):
                subject, predicate, value = (node[key] for key in _REIFIED)
                if predicate != TYPE or value not in DECLARES:
                    self.attempt(self.axiom, subject, predicate, value, notes=self.notes(name))

    def complete_statements(self) -> None:
        """Add what holds no logic, and drop the bare copy that RDF has of each annotated axiom."""
        document, header = self.document, []
        found = document.statements
        for prop, pairs in self.graph.named.items():
            if self.annotates(prop):
                header += [(prop, value) for subject, value in pairs if subject == document.iri]
                found += [((ASSERTION, prop, *pair), ()) for pair in pairs if pair[0] != document.iri]
        found += [(note, ()) for note in self.notes(document.iri or "", header)]
        for name, node in self.graph.blank.items():
            subject, predicate, value = (node.get(key, "") for key in _REIFIED)
            if node.get(TYPE) == OWL + "Ontology":
                found += [(note, ()) for note in self.notes(name)]
            elif not predicate and name not in self.used and node.get(TYPE) not in _AXIOM_NODES:
                found += [((ASSERTION, n[-2], name, n[-1]), n[1:-2]) for n in self.notes(name)]
            elif predicate == TYPE and value in DECLARES:
                found.append((("Declaration", (DECLARES[str(value)], subject)), self.notes(name)))
            elif node.get(TYPE) == OWL + "Axiom" and self.annotates(str(predicate)):
                found.append(((ASSERTION, predicate, subject, value), self.notes(name)))
        noted = {statement for statement, notes in found if notes}
        document.statements = [pair for pair in found if pair[1] or pair[0] not in noted]


def map_axioms(graph: Graph, document: Document, declared: Entities) -> None:
    # These types are for object properties alone, so they stand in for a declaration.
    types = graph.named.get(TYPE, ())
    implied = {s for s, kind in types if _CHARACTERISTICS.get(str(kind), "Functional") != "Functional"}
    _Mapper(graph, document, {**declared, "P": declared["P"] | implied}).run()
    document.unused = sorted(re.sub(r"_:\w+", "[]", triple) for triple in set(document.unused))
