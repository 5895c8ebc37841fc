"""Reads the OBO flat file format, with the mapping to OWL of the OBO 1.4 specification."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from owlembed.logic.terms import (
    AND,
    CHAIN,
    EQUIVALENT,
    NOT,
    OR,
    SOME,
    SUBCLASS,
    VALUE,
    Compound,
    Term,
    literal,
    make,
)
from owlembed.owl.document import ASSERTION, DEPRECATED, OBO, OIO, REPLACED_BY, TRUE, Document
from owlembed.owl.functional import read_functional
from owlembed.owl.obo_annotations import Annotator
from owlembed.owl.obo_syntax import Clauses, Stanzas, obo_iri, plain, qualifiers_of, unescape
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
_LONE_NAME = re.compile(r"([^\s\\{!]+)\s*(?:!|$)")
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
    def __init__(self, stanzas: Stanzas, document: Document) -> None:
        self.document, self.stanzas = document, stanzas
        name = next(iter(stanzas.header("ontology")), None)
        if name and "://" in name:
            self.local, document.iri = name.removesuffix(".owl"), name
        elif name:
            self.local, document.iri = OBO + name, f"{OBO}{name}.owl"
        else:
            self.local = OBO + "TEMP"
        document.imports = stanzas.header("import")
        for declaration in map(str.split, stanzas.header("idspace")):
            if len(declaration) > 1:
                document.prefixes[declaration[0]] = declaration[1]
        self.iris = _Iris(document.prefixes, self.local)
        self.iri = self.iris.__getitem__
        self.annotator = Annotator(document, self.iri)
        for name, xrefs in stanzas.values("Typedef", "xref").items():
            self.name_relation(name, xrefs)
        self.metadata, self.class_level = self.flagged("is_metadata_tag"), self.flagged("is_class_level")
        self.relations = set(map(self.iri, stanzas.values("Typedef", "id"))) - self.metadata
        self.subjects: list[str] = []
        """For each line number, the IRI of its stanza."""
        self.unused: dict[int, str] = {}

    def name_relation(self, name: str, values: list[str]) -> None:
        """A relation such as `part_of` takes the IRI of an xref. As in OWLAPI: RO's first, or BFO's last."""
        xrefs = [word for xref in values for word in xref.split()[:1] if word != name]
        if ":" not in name and xrefs:
            preferred = [xref for xref in xrefs if xref.startswith("RO")]
            preferred += [xref for xref in reversed(xrefs) if xref.startswith("BFO")]
            self.iris[name] = self.iri((preferred or xrefs)[0])

    def flagged(self, tag: str) -> set[str]:
        """The relations for which this tag is true."""
        flags = self.stanzas.values("Typedef", tag)
        return {self.iri(name) for name, values in flags.items() if "true" in values}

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
        qualifiers = dict(qualifiers_of(value)) if "{" in value else {}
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

    def merged_terms(self, clauses: Clauses) -> None:
        """An `alt_id` names a term that was merged into this one, unless that has a stanza of its own."""
        document, ids = self.document, self.stanzas.ids
        terms = {ids[line] for line in self.stanzas.clauses["Term"]["id"]}
        for line, value in clauses.items():
            if (name := plain(value)) not in terms:
                old = self.iri(name)
                document.entities["C"].add(old)
                document.add((ASSERTION, REPLACED_BY, old, self.subjects[line]))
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

    def declare(self) -> None:
        """Declare the term of each stanza."""
        document, ids = self.document, self.stanzas.ids
        for line, kind in self.stanzas.starts.items():
            if kind not in _KINDS:
                continue
            if not (name := ids[line]):
                raise document.error(f"this [{kind}] needs one id; the file may be cut short", line)
            subject = self.iri(name)
            document.entities["A" if kind == "Typedef" and subject in self.metadata else _KINDS[kind]].add(
                subject
            )
            if kind == "Typedef" and ":" not in name and not subject.endswith("#" + name):
                document.add((ASSERTION, OIO + "shorthand", subject, literal(name)))
        self.subjects = list(map(self.iri, ids))

    def default_namespace(self, kind: str) -> None:
        stanzas = self.stanzas
        for namespace in stanzas.header("default-namespace")[:1]:
            stated = stanzas.values(kind, "namespace")
            for name in stanzas.values(kind, "id"):
                if name not in stated:
                    self.annotator.add_namespace(self.iri(name), namespace)

    def lone_parents(self, clauses: Clauses) -> Clauses:
        """Add the `is_a` lines that have no qualifiers, all at once. Returns the others."""
        pairs, others = [], {}
        for line, value in clauses.items():
            if parent := _LONE_NAME.match(value):
                pairs.append((self.subjects[line], self.iri(parent[1])))
            else:
                others[line] = value
        self.document.add_subclasses(pairs)
        return others

    def logic(self, kind: str, tag: str, clauses: Clauses) -> None:
        document, ids = self.document, self.stanzas.ids
        operands: dict[str, list[Term]] = defaultdict(list)
        operand_notes: dict[str, list[Compound]] = defaultdict(list)
        for line, value in clauses.items():
            subject = self.subjects[line]
            if kind == "Typedef" and subject in self.metadata:
                if tag == "is_a":
                    document.add(("SubAnnotationPropertyOf", subject, self.iri(plain(value))))
                continue
            notes = self.annotator.notes(value) if "{" in value else ()
            try:
                found = self.axiom(kind, subject, tag, value)
                if found is None:
                    self.unused[line] = f"{ids[line]} {tag}: {value}"
                elif tag in _OPERATORS:
                    operands[ids[line]].append(found)
                    operand_notes[ids[line]] += notes
                elif found:
                    document.add(found, notes)
            except ValueError as problem:
                raise document.error(problem, line) from None
        for name, parts in operands.items():
            document.add(
                make(EQUIVALENT, [self.iri(name), make(_OPERATORS[tag], parts)]), operand_notes[name]
            )

    def header(self, tag: str, value: str, line: int) -> None:
        document = self.document
        if tag == "owl-axioms":
            try:
                read_functional(unescape(value), Document(document.path), document.add)
            except ReadError as problem:
                raise document.error(f"in owl-axioms: {str(problem).partition(': ')[2]}", line) from None
        elif tag.startswith("treat-xrefs-as"):
            self.unused[line] = f"{tag}: {value}"
        if document.whole:
            self.annotator.add_header(tag, value)

    def read(self, kind: str, tag: str, clauses: Clauses) -> None:
        """The lines with one tag, in the stanzas of one kind."""
        if not kind:
            for line, value in clauses.items():
                self.header(tag, value, line)
            return
        if kind not in _KINDS:
            self.unused |= {line: f"[{kind}] {tag}: {value}" for line, value in clauses.items()}
            return
        if (kind, tag) == ("Term", "is_a"):
            clauses = self.lone_parents(clauses)
        elif (kind, tag) == ("Term", "alt_id"):
            self.merged_terms(clauses)
        elif tag == "property_value":
            clauses = {
                line: value
                for line, value in clauses.items()
                if not self.relation_value(self.subjects[line], value)
            }
        if not self.annotator.add(tag, clauses, self.subjects):
            self.logic(kind, tag, clauses)


def read_obo(lines: Iterable[str], document: Document) -> None:
    stanzas = Stanzas(lines, document)
    reader = OboReader(stanzas, document)
    reader.declare()
    for kind, by_tag in stanzas.clauses.items():
        for tag, clauses in by_tag.items():
            reader.read(kind, tag, clauses)
    for kind in _KINDS if document.whole else ():
        reader.default_namespace(kind)
    document.unused += [reader.unused[line] for line in sorted(reader.unused)]
