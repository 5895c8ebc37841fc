"""What Turtle and RDF/XML share: axioms as triples, and finding the triples of an axiom."""

import re
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from owlembed.editing.blocks import Block, CannotWriteError, Editor
from owlembed.editing.order import DECLARATION, Key, in_order, order_key, subjects_of
from owlembed.logic.terms import LITERAL, OWL, RDF, RDFS, THING, XSD, Compound, literal, names_in
from owlembed.owl.document import Document, Notes

TYPE = RDF + "type"
TYPES = {
    "Class": OWL + "Class",
    "ObjectProperty": OWL + "ObjectProperty",
    "DataProperty": OWL + "DatatypeProperty",
    "AnnotationProperty": OWL + "AnnotationProperty",
    "NamedIndividual": OWL + "NamedIndividual",
    "Datatype": RDFS + "Datatype",
}
KINDS = {iri: kind for kind, iri in TYPES.items()} | {RDFS + "Class": "Class"}
# In the order in which OWLAPI writes a term's triples, after its types and before its annotations.
_PREDICATES = {
    "EquivalentClasses": OWL + "equivalentClass",
    "SubClassOf": RDFS + "subClassOf",
    "DisjointClasses": OWL + "disjointWith",
    "SameIndividual": OWL + "sameAs",
    "DifferentIndividuals": OWL + "differentFrom",
    "SubObjectPropertyOf": RDFS + "subPropertyOf",
    "InverseObjectProperties": OWL + "inverseOf",
    "ObjectPropertyDomain": RDFS + "domain",
    "ObjectPropertyRange": RDFS + "range",
}
_FIRST_PREDICATES = [TYPE, *_PREDICATES.values()]
_LISTS = {"ObjectIntersectionOf": "intersectionOf", "ObjectUnionOf": "unionOf", "ObjectOneOf": "oneOf"}
_RESTRICTION = re.compile(r"(?:Object|Data)(SomeValuesFrom|AllValuesFrom|HasValue)")
_CARDINALITY = re.compile(r"Object(Min|Max|Exact)Cardinality")


@dataclass
class Node:
    """A blank node with its predicates and objects."""

    pairs: list[tuple[str, "Value"]]


Value: TypeAlias = str | Compound | Node | list["Value"]
"""An IRI, a literal, a blank node or a collection."""


def _restriction(role: Any, *pairs: tuple[str, Value]) -> Node:
    named = [(OWL + key, value) for key, value in pairs]
    return Node([(TYPE, OWL + "Restriction"), (OWL + "onProperty", value_of(role)), *named])


def value_of(term: Any) -> Value:
    if isinstance(term, str) or term[0] == LITERAL:
        return term
    head, *arguments = term
    if head in _LISTS:
        return Node([(TYPE, OWL + "Class"), (OWL + _LISTS[head], [value_of(a) for a in arguments])])
    if head == "ObjectComplementOf":
        return Node([(TYPE, OWL + "Class"), (OWL + "complementOf", value_of(arguments[0]))])
    if head == "ObjectInverseOf":
        return Node([(OWL + "inverseOf", arguments[0])])
    if head == "ObjectHasSelf":
        return _restriction(arguments[0], ("hasSelf", literal("true", datatype=XSD + "boolean")))
    if found := _RESTRICTION.fullmatch(head):
        return _restriction(arguments[0], (found[1][0].lower() + found[1][1:], value_of(arguments[1])))
    if found := _CARDINALITY.fullmatch(head):
        count, role, filler = arguments
        number = literal(str(count), datatype=XSD + "nonNegativeInteger")
        key = found[1].removesuffix("Exact") + ("Cardinality" if filler == THING else "QualifiedCardinality")
        pairs = [] if filler == THING else [("onClass", value_of(filler))]
        return _restriction(role, (key[0].lower() + key[1:], number), *pairs)
    raise CannotWriteError(f"owlembed does not write {head} in RDF")


def _triple(statement: Compound, subject: str | None) -> tuple[Value, str, Value]:
    match in_order(statement):
        case "Declaration", (kind, iri):
            return iri, TYPE, TYPES[kind]
        case "ClassAssertion", cls, individual:
            return individual, TYPE, value_of(cls)
        case "AnnotationAssertion" | "ObjectPropertyAssertion" | "DataPropertyAssertion", str(prop), a, b:
            return a, prop, b
        case head, left, right if head in _PREDICATES:
            if right == subject:
                left, right = right, left
            return value_of(left), _PREDICATES[head], value_of(right)
    raise CannotWriteError(f"owlembed does not write such a {statement[0]} in RDF")


def predicate_key(predicate: str) -> Key:
    if predicate in _FIRST_PREDICATES:
        return 0, _FIRST_PREDICATES.index(predicate)
    return 1, order_key(predicate)


class RdfEditor(Editor):
    """A block with a blank label as its subject, such as `_:genid7`, belongs to those that refer to it."""

    loose_lead: str
    """The space before a block that is about no term."""

    @abstractmethod
    def labels_in(self, text: str) -> set[str]:
        """The blank labels that the text uses, with `_:` in front."""

    @abstractmethod
    def wrapped(self, texts: Sequence[str]) -> str:
        """A document of these blocks, with the file's prefixes."""

    @abstractmethod
    def written(self, node: Node) -> str:
        """A blank node as a block of its own."""

    @abstractmethod
    def triple_text(self, subject: str, predicate: str, value: Value) -> str:
        """One triple as a block of its own."""

    @abstractmethod
    def add_triple(self, subject: str, predicate: str, value: Value, key: Key) -> Block:
        """Add to the subject's block, and return that. `key` sorts the triples of one predicate."""

    @abstractmethod
    def remove_triple(self, block: Block, axiom: Compound) -> str | None:
        """Remove from a block one triple that states the axiom, and return its text."""

    def main_block(self, subject: str) -> Block | None:
        return max(self.about[subject], key=lambda block: (bool(block.kind), len(block.text)), default=None)

    def add(self, statement: Compound, notes: Notes = ()) -> None:
        if any(len(note) > 3 for note in notes):
            raise CannotWriteError("owlembed does not write annotations on annotations in RDF")
        subject, predicate, value = _triple(statement, self.subject_for(statement))
        if isinstance(subject, Node):
            general = Node([*subject.pairs, (predicate, value)])
            anchor = self.insert(len(self.blocks), self._loose(general))
        else:
            key = order_key(statement) if statement[0] != DECLARATION else ()
            anchor = self.add_triple(str(subject), predicate, value, key)
        if notes:
            parts = [(OWL + "annotatedSource", subject), (OWL + "annotatedProperty", predicate)]
            pairs = [(TYPE, OWL + "Axiom"), *parts, (OWL + "annotatedTarget", value)]
            pairs += [(note[1], note[2]) for note in sorted(notes, key=order_key)]
            self.insert_after([*self.with_attached(anchor)][-1], self._loose(Node(pairs)))

    def _loose(self, node: Node) -> Block:
        return Block(self.loose_lead, self.written(node))

    def _with_labelled(self, texts: Sequence[str]) -> list[Block]:
        """The blocks of the blank labels that these texts lead to."""
        labels = sorted(set().union(*map(self.labels_in, texts)))
        for label in labels:
            labels += {found for b in self.about[label] for found in self.labels_in(b.text)} - set(labels)
        return [block for label in labels for block in self.about[label]]

    def meaning(self, *texts: str) -> Document:
        """What some blocks state by themselves."""
        return self.read(self.wrapped([*texts, *(block.text for block in self._with_labelled(texts))]))

    def key_of(self, triple_text: str) -> Key:
        """The `key` that `add_triple` would have been given. Annotations and declarations go first."""
        return max(map(order_key, self.meaning(triple_text).axioms), default=())

    def _mentioning(self, axiom: Compound) -> Iterator[Block]:
        """The blocks that may hold a part of the axiom, judged by the last letters of its subject."""
        names = subjects_of(axiom) or list(names_in(axiom))
        endings = [re.split(r"[^A-Za-z0-9]", name)[-1] for name in names]
        return (block for block in [*self.blocks] if any(ending in block.text for ending in endings))

    def remove(self, axiom: Compound) -> None:
        subjects, gone = subjects_of(axiom), list[str]()
        candidates = list(self._mentioning(axiom))
        for block in candidates:
            if block.is_anonymous:
                gone += self._remove_node(block, axiom)
        for block in candidates if subjects else ():
            while block in self.about[block.subject] and (text := self.remove_triple(block, axiom)):
                gone.append(text)
        orphans = self._with_labelled(gone)
        while unused := [block for block in orphans if self._is_unused(block)]:
            for block in unused:
                orphans.remove(block)
                self.delete(block)

    def _remove_node(self, block: Block, axiom: Compound) -> list[str]:
        """Delete a blank node that is a general axiom, or that annotates the axiom. Returns what went."""
        if block not in self.about[block.subject]:
            return []
        node = list(self.about[block.subject]) if block.subject else [block]
        texts = [part.text for part in node]
        bare = []
        if axiom[0].endswith("PropertyAssertion") and isinstance(axiom[1], str):
            # A node that annotates an assertion is only read together with the assertion.
            bare = [self.triple_text(axiom[2], axiom[1], axiom[3])]
        found = self.meaning(*texts, *bare)
        if found.axioms != {axiom} or (bare and axiom not in found.axiom_annotations):
            return []
        for part in node:
            self.delete(part)
        return texts

    def _is_unused(self, block: Block) -> bool:
        label = str(block.subject)
        others = (b for b in self.blocks if b.subject != label and label[2:] in b.text)
        if any(label in self.labels_in(other.text) for other in others):
            return False
        return not self.read(self.wrapped([b.text for b in self.about[label]])).axioms
