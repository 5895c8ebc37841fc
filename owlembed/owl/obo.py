"""Reads the OBO flat file format, with the mapping to OWL of the OBO 1.4 specification."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

from owlembed.errors import ReadError
from owlembed.logic.terms import AND, CHAIN, EQUIVALENT, NOT, OR, SOME, SUBCLASS, VALUE, literal, make
from owlembed.owl.document import (
    ANNOTATION,
    COMMENT,
    DEFINITION,
    DEPRECATED,
    LABEL,
    OBO,
    OIO,
    REPLACED_BY,
    STANDARD_PREFIXES,
    Document,
    Notes,
)
from owlembed.owl.functional import read_functional

_LINE = re.compile(r"([\w-]+)\s*:\s*(.*)")
_QUOTED = re.compile(r'"([^"\\]*(?:\\.[^"\\]*)*)"\s*(\w*)')
_UNQUOTED = re.compile(r"(?:[^\\!{]+|\\.|\{(?![^{}]*=))*")
_QUALIFIER = re.compile(r'([^\s,{}="]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,}]+))')
_ESCAPE = re.compile(r"\\(.)")
_ESCAPED = {"n": "\n", "t": "\t", "W": " "}

_TEXTS = {"name": LABEL, "comment": COMMENT, "namespace": OIO + "hasOBONamespace"}
_SYNONYMS = {scope.upper(): f"{OIO}has{scope}Synonym" for scope in ("Exact", "Broad", "Narrow", "Related")}
_REFERENCES = {"replaced_by": REPLACED_BY, "consider": OIO + "consider"}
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
_LOGICAL_QUALIFIERS = set(
    "gci_relation gci_filler cardinality minCardinality maxCardinality all_some all_only".split()
)
_KINDS = {"Term": "C", "Typedef": "P", "Instance": "I"}
# Bookkeeping that neither the logic nor the ranking reads.
_BOOKKEEPING = set(
    "id xref xref_analog subset created_by creation_date is_anonymous builtin is_metadata_tag "
    "is_class_level is_cyclic is_anti_symmetric".split()
)


def _unescape(text: str) -> str:
    return _ESCAPE.sub(lambda m: _ESCAPED.get(m[1], m[1]), text) if "\\" in text else text


def _plain(value: str) -> str:
    """A value without its trailing {qualifiers} and ! comment."""
    return _unescape(_UNQUOTED.match(value)[0].strip())  # type: ignore[index]


def _qualifiers(value: str) -> list[tuple[str, str]]:
    rest = value[_UNQUOTED.match(value).end() :] if "{" in value else ""  # type: ignore[union-attr]
    return [(key, a or b) for key, a, b in _QUALIFIER.findall(rest)] if rest[:1] == "{" else []


@dataclass
class _Stanza:
    kind: str
    line: int
    clauses: list[tuple[str, str, int]] = field(default_factory=list)

    def values(self, wanted: str) -> list[str]:
        return [_plain(value) for tag, value, _ in self.clauses if tag == wanted]


class _Reader:
    def __init__(self, stanzas: list[_Stanza], document: Document) -> None:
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
        self.metadata: set[str] = set()
        self.class_level: set[str] = set()
        for stanza in stanzas:
            if stanza.kind == "Typedef":
                self.note_relation(stanza)

    def note_relation(self, stanza: _Stanza) -> None:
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

    def notes(self, value: str) -> Notes:
        """A line's qualifiers, as annotations."""
        return [
            (
                ANNOTATION,
                self.iri(key) if ":" in key else _TEXTS.get(key, OIO + key),
                literal(_unescape(text)),
            )
            for key, text in _qualifiers(value)
            if key not in _LOGICAL_QUALIFIERS
        ]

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

    def annotation(self, subject: str, tag: str, value: str) -> bool:
        annotations = self.document.annotations
        if tag in _TEXTS:
            annotations[_TEXTS[tag]].append((subject, literal(_plain(value))))
        elif tag == "def" or tag.endswith("synonym"):
            if not (quoted := _QUOTED.match(value)):
                raise ValueError(f"{tag} needs a quoted text, and this one is missing or never closed")
            scope = quoted[2] or tag.partition("_")[0].upper()
            prop = DEFINITION if tag == "def" else _SYNONYMS.get(scope, _SYNONYMS["RELATED"])
            annotations[prop].append((subject, literal(_unescape(quoted[1]))))
        elif tag.startswith("expand_"):
            annotations[OIO + tag].append((subject, literal(value)))
        elif tag == "is_obsolete":
            annotations[DEPRECATED].append((subject, literal(_plain(value))))
        elif tag == "alt_id":  # the identifier of a term that was merged into this one
            merged = self.iri(_plain(value))
            if merged != subject and subject in self.document.entities["C"]:
                self.document.entities["C"].add(merged)
                annotations[REPLACED_BY].append((merged, subject))
        elif tag in _REFERENCES:
            annotations[_REFERENCES[tag]].append((subject, self.iri(_plain(value))))
        elif tag == "property_value":
            prop, rest = value.split(None, 1) if " " in value.strip() else (value, '""')
            quoted = _QUOTED.match(rest)
            target = literal(_unescape(quoted[1])) if quoted else self.iri(_plain(rest))
            annotations[self.iri(prop)].append((subject, target))
        else:
            return False
        return True

    def axiom(self, kind: str, subject: Any, tag: str, value: str) -> Any:
        """The axiom of one line; for `intersection_of` and `union_of`, its operand."""
        words = _plain(value).split()
        qualifiers = dict(_qualifiers(value))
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

    def stanza(self, stanza: _Stanza) -> None:
        document, line = self.document, stanza.line
        try:
            if len(ids := stanza.values("id")) != 1 or not ids[0]:
                raise ValueError(f"this [{stanza.kind}] needs one id; the file may be cut short")
            subject = self.iri(ids[0])
            metadata = stanza.kind == "Typedef" and subject in self.metadata
            document.entities["A" if metadata else _KINDS[stanza.kind]].add(subject)
            if stanza.kind == "Typedef" and ":" not in ids[0]:
                document.annotations[OIO + "shorthand"].append((subject, literal(ids[0])))
            operands = defaultdict(list)
            for tag, value, line in stanza.clauses:  # noqa: B007 - the error handler uses it
                if tag in _BOOKKEEPING or self.annotation(subject, tag, value) or metadata:
                    continue
                found = self.axiom(stanza.kind, subject, tag, value)
                if found is None:
                    document.unused.append(f"{ids[0]} {tag}: {value}")
                elif tag in ("intersection_of", "union_of"):
                    operands[AND if tag == "intersection_of" else OR].append((found, self.notes(value)))
                elif found:
                    document.add(found, self.notes(value))
            for head, parts in operands.items():
                definition = make(EQUIVALENT, [subject, make(head, [part for part, _ in parts])])
                document.add(definition, [note for _, notes in parts for note in notes])
        except ValueError as problem:
            raise document.error(problem, line) from None


def _stanzas(text: str, document: Document) -> list[_Stanza]:
    stanzas = [_Stanza("", 1)]
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if not line or line[0] == "!":
            continue
        if clause := _LINE.match(line):
            stanzas[-1].clauses.append((clause[1], clause[2], number))
        elif (header := _plain(line)) and header[0] == "[" and header[-1] == "]":
            stanzas.append(_Stanza(header[1:-1], number))
        else:
            raise document.error(
                f"expected 'tag: value', found {line[:40]!r}; is the file cut short?", number
            )
    return stanzas


def read_obo(text: str, document: Document) -> None:
    stanzas = _stanzas(text, document)
    reader = _Reader(stanzas, document)
    for tag, value, line in stanzas[0].clauses:
        if tag == "owl-axioms":
            embedded = Document(document.path)
            try:
                read_functional(_unescape(value), embedded, document.add)
            except ReadError as problem:
                raise document.error(f"in owl-axioms: {str(problem).partition(': ')[2]}", line) from None
        elif tag.startswith("treat-xrefs-as"):
            document.unused.append(f"{tag}: {value}")
    for stanza in stanzas[1:]:
        if stanza.kind in _KINDS:
            reader.stanza(stanza)
        else:
            document.unused += [f"[{stanza.kind}] {tag}: {value}" for tag, value, _ in stanza.clauses]
