"""OWL axioms to triples, after the W3C's "OWL 2 Mapping to RDF Graphs".

py-horned-owl's own mapping is not used: it turns DisjointClasses(A B C) into two of the three pairs,
and drops annotated property chains.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import count, pairwise
from typing import Any

from owlembed.logic.terms import (
    CHAIN,
    EQUIVALENT,
    INVERSE,
    LITERAL,
    OWL,
    RDFS,
    THING,
    XSD,
    Compound,
    Term,
    literal,
    make,
)
from owlembed.owl.document import ANNOTATION, ASSERTION, TRUE, Notes
from owlembed.owl.rdf_axioms import ATOMS, SWRL
from owlembed.owl.rdf_expressions import FIRST, NIL, ON_PROPERTY, REST, TYPE
from owlembed.owl.writer import Draft, declarations, without_notes

Triple = tuple[str, str, Term]

_DECLARED_AS = {"DataProperty": OWL + "DatatypeProperty", "Datatype": RDFS + "Datatype"}
# The axioms of two arguments that are one triple.
_PREDICATES = {
    "SubClassOf": RDFS + "subClassOf",
    EQUIVALENT: OWL + "equivalentClass",
    "DatatypeDefinition": OWL + "equivalentClass",
    "DisjointClasses": OWL + "disjointWith",
    "InverseObjectProperties": OWL + "inverseOf",
    "SameIndividual": OWL + "sameAs",
    "DifferentIndividuals": OWL + "differentFrom",
    **{
        head.format(family): predicate
        for family in ("Object", "Data", "Annotation")
        for head, predicate in {
            "Sub{}PropertyOf": RDFS + "subPropertyOf",
            "Equivalent{}Properties": OWL + "equivalentProperty",
            "Disjoint{}Properties": OWL + "propertyDisjointWith",
            "{}PropertyDomain": RDFS + "domain",
            "{}PropertyRange": RDFS + "range",
        }.items()
    },
}
_GROUPS = {
    "DisjointClasses": OWL + "AllDisjointClasses",
    "DisjointObjectProperties": OWL + "AllDisjointProperties",
    "DisjointDataProperties": OWL + "AllDisjointProperties",
    "DifferentIndividuals": OWL + "AllDifferent",
}
_EQUALITIES = {EQUIVALENT, "EquivalentObjectProperties", "EquivalentDataProperties", "SameIndividual"}
_CHARACTERISTIC = re.compile(r"(\w+)(?:Object|Data)Property")
_ATOM_TYPES = {head: (kind, key) for kind, (head, key) in ATOMS.items()}
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r"})


def as_rdf_states(axiom: Compound) -> list[Compound]:
    """The same in terms that RDF has: equality only for pairs, and no inverse as a predicate."""
    notes, (head, *arguments) = without_notes(axiom)
    if head in _EQUALITIES and len(arguments) > 2:
        return [(head, *notes, *make(head, pair)[1:]) for pair in pairwise(arguments)]
    if head == "ObjectPropertyAssertion" and arguments[0][0] == INVERSE:
        (_, role), source, target = arguments
        return [(head, *notes, role, target, source)]
    return [axiom]


def _lower_first(word: str) -> str:
    return word[0].lower() + word[1:]


class _Graph:
    def __init__(self) -> None:
        self.triples: list[Triple] = []
        self._numbers = count()

    def node(self, kind: str | None, *pairs: tuple[str, Term]) -> str:
        name = f"_:n{next(self._numbers)}"
        if kind:
            self.triples.append((name, TYPE, kind))
        self.triples += [(name, *pair) for pair in pairs]
        return name

    def sequence(self, members: Sequence[Term], kind: str | None = None) -> str:
        """An RDF list."""
        head = NIL
        for member in reversed(members):
            head = self.node(kind, (FIRST, member), (REST, head))
        return head

    def terms(self, terms: Sequence[Term]) -> str:
        return self.sequence([self.term(term) for term in terms])

    def term(self, term: Any) -> Any:
        """The node of a name, a literal or an expression."""
        if isinstance(term, str) or term[0] == LITERAL:
            return term
        head, *arguments = term
        is_data = head.startswith("Data")
        kind = RDFS + "Datatype" if is_data else OWL + "Class"
        name = head.removeprefix("Object").removeprefix("Data")
        if head == INVERSE:
            return self.node(None, (OWL + "inverseOf", arguments[0]))
        if head == "Variable":
            self.triples.append((arguments[0], TYPE, SWRL + "Variable"))
            return arguments[0]
        if head == "DatatypeRestriction":
            pairs = zip(arguments[1::2], arguments[2::2], strict=True)
            facets = self.sequence([self.node(None, pair) for pair in pairs])
            return self.node(kind, (OWL + "onDatatype", arguments[0]), (OWL + "withRestrictions", facets))
        if name in ("IntersectionOf", "UnionOf", "OneOf"):
            return self.node(kind, (OWL + _lower_first(name), self.terms(arguments)))
        if name == "ComplementOf":
            predicate = "datatypeComplementOf" if is_data else "complementOf"
            return self.node(kind, (OWL + predicate, self.term(arguments[0])))
        return self.node(OWL + "Restriction", *self._restriction(name, arguments, is_data))

    def _restriction(self, name: str, arguments: list[Any], is_data: bool) -> Iterator[tuple[str, Term]]:
        if not name.endswith("Cardinality"):
            yield ON_PROPERTY, self.term(arguments[0])
            yield OWL + _lower_first(name), TRUE if name == "HasSelf" else self.term(arguments[1])
            return
        number, role, filler = arguments
        yield ON_PROPERTY, self.term(role)
        if filler not in (THING, RDFS + "Literal"):
            name = name.replace("Cardinality", "QualifiedCardinality")
            yield OWL + ("onDataRange" if is_data else "onClass"), self.term(filler)
        predicate = OWL + _lower_first(name.removeprefix("Exact"))
        yield predicate, literal(str(number), datatype=XSD + "nonNegativeInteger")

    def annotate(self, subject: str, notes: Notes) -> None:
        for _, *inner, prop, value in notes:
            self.state((subject, prop, value), inner, ANNOTATION)

    def state(self, triple: Triple, notes: Notes, kind: str = "Axiom") -> None:
        """Add a triple, and a node that repeats it to hold its annotations."""
        self.triples.append(triple)
        if notes:
            keys = (OWL + "annotatedSource", OWL + "annotatedProperty", OWL + "annotatedTarget")
            self.annotate(self.node(OWL + kind, *zip(keys, triple, strict=True)), notes)

    def _atom(self, atom: Compound) -> str:
        kind, key = _ATOM_TYPES[atom[0]]
        arguments = [self.term(argument) for argument in atom[1:]]
        pairs = [(SWRL + key, arguments.pop(0))] if key else []
        if kind == "BuiltinAtom":
            pairs.append((SWRL + "arguments", self.sequence(arguments)))
        else:
            pairs += [(f"{SWRL}argument{place}", value) for place, value in enumerate(arguments, 1)]
        return self.node(SWRL + kind, *pairs)

    def _own_node(self, head: str, arguments: list[Any]) -> str | None:
        """The node of an axiom that is more than one triple."""
        if head in _GROUPS and len(arguments) != 2:
            return self.node(_GROUPS[head], (OWL + "members", self.terms(arguments)))
        if head.startswith("Negative"):
            target = "targetValue" if "Data" in head else "targetIndividual"
            keys = (OWL + "assertionProperty", OWL + "sourceIndividual", OWL + target)
            pairs = zip(keys, map(self.term, arguments), strict=True)
            return self.node(OWL + "NegativePropertyAssertion", *pairs)
        if head == "DLSafeRule":
            sides = [
                (SWRL + side.lower(), self.sequence(list(map(self._atom, atoms)), SWRL + "AtomList"))
                for side, *atoms in arguments
            ]
            return self.node(SWRL + "Imp", *sides)
        return None

    def _main_triple(self, head: str, arguments: list[Any]) -> Triple:
        first, last = arguments[0], arguments[-1]
        if head == "Declaration":
            return first[1], TYPE, _DECLARED_AS.get(first[0], OWL + first[0])
        if head == "SubObjectPropertyOf" and first[0] == CHAIN:
            return self.term(last), OWL + "propertyChainAxiom", self.terms(first[1:])
        if head in _PREDICATES:
            return self.term(first), _PREDICATES[head], self.term(last)
        if head == "ClassAssertion":
            return last, TYPE, self.term(first)
        if head in (ASSERTION, "ObjectPropertyAssertion", "DataPropertyAssertion"):
            return arguments[1], first, last
        if head == "DisjointUnion":
            return first, OWL + "disjointUnionOf", self.terms(arguments[1:])
        if head == "HasKey":
            return self.term(first), OWL + "hasKey", self.terms([*arguments[1][1:], *last[1:]])
        characteristic = _CHARACTERISTIC.fullmatch(head)
        assert characteristic, head
        return self.term(first), TYPE, f"{OWL}{characteristic[1]}Property"

    def axiom(self, axiom: Compound) -> None:
        notes, (head, *arguments) = without_notes(axiom)
        if node := self._own_node(head, arguments):
            self.annotate(node, notes)
        else:
            self.state(self._main_triple(head, arguments), notes)


def triples_of(draft: Draft) -> list[Triple]:
    """Each subject's triples are together. The axioms must be as `as_rdf_states` gives them."""
    graph = _Graph()
    header = draft.iri or "_:ontology"
    graph.triples.append((header, TYPE, OWL + "Ontology"))
    if draft.iri and draft.version:
        graph.triples.append((header, OWL + "versionIRI", draft.version))
    graph.triples += [(header, OWL + "imports", iri) for iri in draft.imports]
    graph.annotate(header, draft.annotations)
    for axiom in (*declarations(draft.entities), *draft.axioms):
        graph.axiom(axiom)
    by_subject: dict[str, list[Triple]] = {}
    for triple in dict.fromkeys(graph.triples):
        by_subject.setdefault(triple[0], []).append(triple)
    return [triple for group in by_subject.values() for triple in group]


def _spelt(node: Term) -> str:
    if isinstance(node, str):
        return node if node.startswith("_:") else "<" + node.replace("\\", "\\u005C") + ">"
    _, text, tag = node
    return f'"{text.translate(_ESCAPES)}"' + (tag if tag[:1] in ("", "@") else f"^^<{tag}>")


def ntriples(triples: Sequence[Triple]) -> bytes:
    return "".join(f"{_spelt(s)} {_spelt(p)} {_spelt(o)} .\n" for s, p, o in triples).encode()
