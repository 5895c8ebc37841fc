"""Reads the OBO flat file format, with the mapping to OWL of the OBO 1.4 specification."""

from collections import defaultdict
from typing import Any
from urllib.parse import quote

from owlembed.logic.terms import AND, CHAIN, EQUIVALENT, NOT, OR, SOME, SUBCLASS, VALUE, literal, make
from owlembed.owl.document import (
    ASSERTION,
    OBO,
    OIO,
    STANDARD_PREFIXES,
    Document,
)
from owlembed.owl.functional import read_functional
from owlembed.owl.obo_annotations import Annotator
from owlembed.owl.obo_syntax import Stanza, plain, qualifiers_of, read_stanzas, unescape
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
_KINDS = {"Term": "C", "Typedef": "P", "Instance": "I"}


class OboReader:
    def __init__(self, stanzas: list[Stanza], document: Document) -> None:
        self.document = document
        header = stanzas[0]
        name = next(iter(header.values("ontology")), None)
        self.local = (name or "").removesuffix(".owl") if "://" in (name or "") else OBO + (name or "TEMP")
        if name:
            document.iri = name if "://" in name else f"{OBO}{name}.owl"
        document.imports = header.values("import")
        for declaration in map(str.split, header.values("idspace")):
            document.prefixes.update([declaration[:2]] if len(declaration) > 1 else [])  # type: ignore[list-item]
        self.iris: dict[str, str] = {}
        self.annotator = Annotator(document, self.iri, header)
        self.metadata: set[str] = set()
        self.class_level: set[str] = set()
        for stanza in stanzas:
            if stanza.kind == "Typedef":
                self.note_relation(stanza)

    def note_relation(self, stanza: Stanza) -> None:
        """A relation such as `part_of` takes the IRI of its xref, by preference from BFO or RO."""
        for name in stanza.values("id")[:1]:
            xrefs = [xref.split()[0] for xref in stanza.values("xref") if ":" in xref]
            preferred = [xref for xref in xrefs if xref.startswith(("BFO:", "RO:"))]
            if ":" not in name and xrefs:
                self.iris[name] = self.iri((preferred or xrefs)[0])
            if "true" in stanza.values("is_metadata_tag"):
                self.metadata.add(self.iri(name))
            if "true" in stanza.values("is_class_level"):
                self.class_level.add(self.iri(name))

    def iri(self, name: str) -> str:
        if name not in self.iris:
            prefix, colon, local = quote(name, safe="%/:?#[]@!$&'()*+,;=").partition(":")
            namespace = self.document.prefixes.get(prefix, STANDARD_PREFIXES.get(prefix))
            if not colon:
                iri = f"{self.local}#{prefix}"
            elif prefix in ("http", "https", "ftp", "urn"):
                iri = name
            elif namespace:
                iri = namespace + local
            else:
                iri = f"{OBO}{prefix}_{'#' if '_' in local else ''}{local}"
            self.iris[name] = iri
        return self.iris[name]

    def restriction(self, role: str, filler: str, qualifiers: dict[str, str]) -> Any:
        exact, least, most = map(qualifiers.get, ("cardinality", "minCardinality", "maxCardinality"))
        if "0" in (exact, most):
            return ("ObjectAllValuesFrom", role, (NOT, filler))
        bounds = {"Exact": exact} if exact else {"Min": least, "Max": most}
        parts: list[Any] = [(f"Object{b}Cardinality", int(n), role, filler) for b, n in bounds.items() if n]
        if not parts and qualifiers.get("all_only") == "true":
            parts = [("ObjectAllValuesFrom", role, filler)]
            parts += [(SOME, role, filler)] if qualifiers.get("all_some") == "true" else []
        return make(AND, parts) if parts else (VALUE if role in self.class_level else SOME, role, filler)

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

    def stanza(self, stanza: Stanza) -> None:
        document, line = self.document, stanza.line
        try:
            if len(ids := stanza.values("id")) != 1 or not ids[0]:
                raise ValueError(f"this [{stanza.kind}] needs one id; the file may be cut short")
            subject = self.iri(ids[0])
            metadata = stanza.kind == "Typedef" and subject in self.metadata
            document.entities["A" if metadata else _KINDS[stanza.kind]].add(subject)
            if stanza.kind == "Typedef" and ":" not in ids[0] and not subject.endswith("#" + ids[0]):
                document.add((ASSERTION, OIO + "shorthand", subject, literal(ids[0])))
            if document.whole:
                self.annotator.add_implied(subject, stanza)
            operands = defaultdict(list)
            for tag, value, line in stanza.clauses:  # noqa: B007 - the error handler uses it
                if self.annotator.add(subject, tag, value):
                    continue
                if metadata:
                    if tag == "is_a":
                        document.add(("SubAnnotationPropertyOf", subject, self.iri(plain(value))))
                    continue
                found = self.axiom(stanza.kind, subject, tag, value)
                if found is None:
                    document.unused.append(f"{ids[0]} {tag}: {value}")
                elif tag in ("intersection_of", "union_of"):
                    operands[AND if tag == "intersection_of" else OR].append(
                        (found, self.annotator.notes(value))
                    )
                elif found:
                    document.add(found, self.annotator.notes(value))
            for head, parts in operands.items():
                definition = make(EQUIVALENT, [subject, make(head, [part for part, _ in parts])])
                document.add(definition, [note for _, notes in parts for note in notes])
        except ValueError as problem:
            raise document.error(problem, line) from None


def read_obo(text: str, document: Document) -> None:
    stanzas = read_stanzas(text, document)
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
    for stanza in stanzas[1:]:
        if stanza.kind in _KINDS:
            reader.stanza(stanza)
        else:
            document.unused += [f"[{stanza.kind}] {tag}: {value}" for tag, value, _ in stanza.clauses]
