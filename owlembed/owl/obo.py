"""Reads the OBO flat file format, with the mapping to OWL of the OBO 1.4 specification."""

import re
from collections import defaultdict
from typing import Any

from owlembed.logic.terms import AND, CHAIN, EQUIVALENT, NOT, OR, SOME, SUBCLASS, VALUE, literal, make
from owlembed.owl.document import ASSERTION, DEPRECATED, OBO, OIO, REPLACED_BY, TRUE, Document
from owlembed.owl.functional import read_functional
from owlembed.owl.obo_annotations import UNUSED_TAGS, Annotator
from owlembed.owl.obo_syntax import Stanza, merged, obo_iri, plain, qualifiers_of, read_stanzas, unescape
from owlembed.owl.vocabulary import OBSOLESCENCE_REASON
from owlembed.support.errors import ReadError

_CHARACTERISTICS = {
    "is_transitive": "Transitive",
    "is_symmetric": "Symmetric",
    "is_asymmetric": "Asymmetric",
    "is_reflexive": "Reflexive",
    "is_functional": "Functional",
    "is_inverse_functional": "InverseFunctional",
}
_PAIRS = {
    ("Term", "is_a"): SUBCLASS,
    ("Term", "equivalent_to"): EQUIVALENT,
    ("Term", "disjoint_from"): "DisjointClasses",
    ("Typedef", "is_a"): "SubObjectPropertyOf",
    ("Typedef", "equivalent_to"): "EquivalentObjectProperties",
    ("Typedef", "disjoint_from"): "DisjointObjectProperties",
    ("Typedef", "inverse_of"): "InverseObjectProperties",
    ("Typedef", "domain"): "ObjectPropertyDomain",
    ("Typedef", "range"): "ObjectPropertyRange",
}
_LONE_NAME = re.compile(r"([^\s\\{!]+)\s*(?:!.*)?")
_OPERATORS = {"intersection_of": AND, "union_of": OR}
_TERMS_MERGED = OBO + "IAO_0000227"
_KINDS = {"Term": "C", "Typedef": "P", "Instance": "I"}


class _Iris(dict[str, str]):
    """Identifier -> IRI, worked out on first use."""

    def __init__(self, prefixes: dict[str, str], ontology: str) -> None:
        self._prefixes, self._ontology = prefixes, ontology

    def __missing__(self, name: str) -> str:
        self[name] = iri = obo_iri(name, self._prefixes, self._ontology)
        return iri


class OboReader:
    def __init__(self, stanzas: list[Stanza], document: Document) -> None:
        self.document = document
        header, *self.stanzas = merged(stanzas)
        name = next(iter(header.values("ontology")), None)
        if name and "://" in name:
            self.local, document.iri = name.removesuffix(".owl"), name
        elif name:
            self.local, document.iri = OBO + name, f"{OBO}{name}.owl"
        else:
            self.local = OBO + "TEMP"
        document.imports = header.values("import")
        for declaration in map(str.split, header.values("idspace")):
            if len(declaration) > 1:
                document.prefixes[declaration[0]] = declaration[1]
        self.iris = _Iris(document.prefixes, self.local)
        self.iri = self.iris.__getitem__
        self.annotator = Annotator(document, self.iri, header)
        self.relations: set[str] = set()
        self.metadata: set[str] = set()
        self.class_level: set[str] = set()
        for stanza in self.stanzas:
            if stanza.kind == "Typedef" and stanza.id:
                self.note_relation(stanza.id, stanza)
        self.parents: list[tuple[str, str]] = []
        """The plain `is_a` lines, which are added all at once."""
        self.term_ids = {stanza.id for stanza in self.stanzas if stanza.kind == "Term"}

    def note_relation(self, name: str, stanza: Stanza) -> None:
        """A relation such as `part_of` takes the IRI of an xref. As in OWLAPI: RO's first, or BFO's last."""
        xrefs = [word for xref in stanza.values("xref") for word in xref.split()[:1] if word != name]
        if ":" not in name and xrefs:
            preferred = [xref for xref in xrefs if xref.startswith("RO")]
            preferred += [xref for xref in reversed(xrefs) if xref.startswith("BFO")]
            self.iris[name] = self.iri((preferred or xrefs)[0])
        if "true" in stanza.values("is_metadata_tag"):
            self.metadata.add(self.iri(name))
        else:
            self.relations.add(self.iri(name))
        if "true" in stanza.values("is_class_level"):
            self.class_level.add(self.iri(name))

    def restriction(self, role: str, filler: str, qualifiers: dict[str, str]) -> Any:
        existential = (VALUE if role in self.class_level else SOME, role, filler)
        if not qualifiers:
            return existential
        exact, least, most = map(qualifiers.get, ("cardinality", "minCardinality", "maxCardinality"))
        if "0" in (exact, most):
            return ("ObjectAllValuesFrom", role, (NOT, filler))
        bounds = {"Exact": exact} if exact else {"Min": least, "Max": most}
        parts: list[Any] = [(f"Object{b}Cardinality", int(n), role, filler) for b, n in bounds.items() if n]
        if not parts and qualifiers.get("all_only") == "true":
            parts = [("ObjectAllValuesFrom", role, filler)]
            if qualifiers.get("all_some") == "true":
                parts.append((SOME, role, filler))
        return make(AND, parts) if parts else existential

    def axiom(self, kind: str, subject: Any, tag: str, value: str) -> Any:
        """The axiom of one line; for `intersection_of` and `union_of`, its operand."""
        words = plain(value).split()
        qualifiers = dict(qualifiers_of(value))
        if tag in _CHARACTERISTICS and kind == "Typedef":
            return (_CHARACTERISTICS[tag] + "ObjectProperty", subject) if words == ["true"] else ()
        names = [self.iri(word) for word in words]
        if "gci_relation" in qualifiers and "gci_filler" in qualifiers:
            context = (SOME, self.iri(qualifiers["gci_relation"]), self.iri(qualifiers["gci_filler"]))
            subject = make(AND, [subject, context])
        match kind, tag, *names:
            case _, _, other if (kind, tag) in _PAIRS:
                return make(_PAIRS[kind, tag], [subject, other])
            case "Term", "intersection_of" | "union_of", operand:
                return operand
            case "Term", "intersection_of", role, filler:
                return self.restriction(role, filler, qualifiers)
            case _, "relationship", role, filler if role in self.metadata and isinstance(subject, str):
                return ("AnnotationAssertion", role, subject, filler)
            case "Term", "relationship", role, filler:
                return (SUBCLASS, subject, self.restriction(role, filler, qualifiers))
            case "Instance", "relationship", role, target:
                return ("ObjectPropertyAssertion", role, subject, target)
            case "Instance", "instance_of", cls:
                return ("ClassAssertion", cls, subject)
            case "Typedef", "transitive_over", other:
                return ("SubObjectPropertyOf", (CHAIN, subject, other), subject)
            case "Typedef", "holds_over_chain" | "equivalent_to_chain", _, _, *_:
                return ("SubObjectPropertyOf", (CHAIN, *names), subject)
        if (kind, tag) in _PAIRS or (
            kind == "Term" and tag in ("relationship", "intersection_of", "union_of")
        ):
            raise ValueError(f"'{tag}: {value}' has too few or too many identifiers")
        return None

    def merged_term(self, subject: str, value: str) -> None:
        """An `alt_id` names a term that was merged into this one, unless that has a stanza of its own."""
        if (name := plain(value)) in self.term_ids:
            return
        old, document = self.iri(name), self.document
        document.entities["C"].add(old)
        document.add((ASSERTION, REPLACED_BY, old, subject))
        document.add((ASSERTION, DEPRECATED, old, TRUE))
        document.add((ASSERTION, OBSOLESCENCE_REASON, old, _TERMS_MERGED))

    def relation_value(self, subject: str, value: str) -> bool:
        """A `property_value` that links to a name by a relation is an assertion, not an annotation."""
        words = plain(value).split()
        if len(words) != 2 or '"' in words[1] or self.iri(words[0]) not in self.relations:
            return False
        role, target = map(self.iri, words)
        self.document.add(("ObjectPropertyAssertion", role, subject, target), self.annotator.notes(value))
        # Taxon constraints and their like are looked up among the annotations, however they were declared.
        self.document.annotations[role].append((subject, target))
        return True

    def declare(self, stanza: Stanza) -> str:
        """Declare the stanza's term, and return its IRI."""
        document, name = self.document, stanza.id
        if not name:
            raise ValueError(f"this [{stanza.kind}] needs one id; the file may be cut short")
        subject = self.iri(name)
        if stanza.kind == "Typedef" and subject in self.metadata:
            document.entities["A"].add(subject)
        else:
            document.entities[_KINDS[stanza.kind]].add(subject)
        if stanza.kind == "Typedef" and ":" not in name and not subject.endswith("#" + name):
            document.add((ASSERTION, OIO + "shorthand", subject, literal(name)))
        if document.whole:
            self.annotator.add_implied(subject, stanza)
        return subject

    def stanza(self, stanza: Stanza) -> None:
        document, line = self.document, stanza.line
        try:
            subject = self.declare(stanza)
            metadata = stanza.kind == "Typedef" and subject in self.metadata
            operands = defaultdict(list)
            for tag, value, line in stanza.clauses:  # noqa: B007 - the error handler uses it
                if tag == "is_a" and stanza.kind == "Term" and (parent := _LONE_NAME.fullmatch(value)):
                    self.parents.append((subject, self.iri(parent[1])))
                    continue
                if tag == "alt_id" and stanza.kind == "Term":
                    self.merged_term(subject, value)
                elif tag == "property_value" and self.relation_value(subject, value):
                    continue
                if self.annotator.add(subject, tag, value):
                    continue
                if metadata:
                    if tag == "is_a":
                        document.add(("SubAnnotationPropertyOf", subject, self.iri(plain(value))))
                    continue
                found = self.axiom(stanza.kind, subject, tag, value)
                if found is None:
                    document.unused.append(f"{stanza.id} {tag}: {value}")
                elif tag in _OPERATORS:
                    operands[_OPERATORS[tag]].append((found, self.annotator.notes(value)))
                elif found:
                    document.add(found, self.annotator.notes(value))
            for head, parts in operands.items():
                definition = make(EQUIVALENT, [subject, make(head, [part for part, _ in parts])])
                document.add(definition, [note for _, notes in parts for note in notes])
        except ValueError as problem:
            raise document.error(problem, line) from None


def read_obo(text: str, document: Document) -> None:
    stanzas = read_stanzas(text, document, frozenset() if document.whole else UNUSED_TAGS)
    reader = OboReader(stanzas, document)
    for tag, value, line in stanzas[0].clauses:
        if tag == "owl-axioms":
            embedded = Document(document.path)
            try:
                read_functional(unescape(value), embedded, document.add)
            except ReadError as problem:
                raise document.error(f"in owl-axioms: {str(problem).partition(': ')[2]}", line) from None
        elif tag.startswith("treat-xrefs-as"):
            document.unused.append(f"{tag}: {value}")
        if document.whole:
            reader.annotator.add_header(tag, value)
    for stanza in reader.stanzas:
        if stanza.kind in _KINDS:
            reader.stanza(stanza)
        else:
            document.unused += [f"[{stanza.kind}] {tag}: {value}" for tag, value, _ in stanza.clauses]
    document.add_subclasses(reader.parents)
