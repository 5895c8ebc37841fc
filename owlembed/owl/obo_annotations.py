"""The OBO lines that give annotations. Those that nothing here uses are read only for a whole document."""

import re
from collections.abc import Callable

from owlembed.logic.terms import LITERAL, XSD, Compound, Term, literal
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
    Document,
)
from owlembed.owl.obo_syntax import QUOTED, Stanza, plain, qualifiers_of, unescape

_XREF, _NAMESPACE = OIO + "hasDbXref", OIO + "hasOBONamespace"
_TEXTS = {"name": LABEL, "comment": COMMENT, "namespace": _NAMESPACE}
_KEYS = {**_TEXTS, "xref": _XREF}
_SYNONYMS = {scope.upper(): f"{OIO}has{scope}Synonym" for scope in ("Exact", "Broad", "Narrow", "Related")}
_QUOTED_TAGS = {
    "def": DEFINITION,
    "synonym": _SYNONYMS["RELATED"],
    **{f"{scope.lower()}_synonym": prop for scope, prop in _SYNONYMS.items()},
}
_REFERENCES = {"replaced_by": REPLACED_BY, "consider": OIO + "consider"}
_MACROS = {"expand_expression_to": OBO + "IAO_0000424", "expand_assertion_to": OBO + "IAO_0000425"}
_FLAGS = {
    "is_anti_symmetric": OBO + "IAO_0000427",
    **{t: OIO + t for t in ("is_anonymous", "builtin", "is_metadata_tag", "is_class_level", "is_cyclic")},
}
_BOOKKEEPING = {"id", "xref", "xref_analog", "subset", "created_by", "creation_date", *_FLAGS}
UNUSED_TAGS = frozenset({"subset", "created_by", "creation_date"})
"""Lines that matter only to a whole document, in a stanza of any kind."""
_LOGICAL_QUALIFIERS = set(
    "gci_relation gci_filler cardinality minCardinality maxCardinality all_some all_only".split()
)
_HEADERS = {"format-version": OIO + "hasOBOFormatVersion", "remark": COMMENT}
_DEFINED = {"subsetdef": ("SubsetProperty", COMMENT), "synonymtypedef": ("SynonymTypeProperty", LABEL)}
_TEXT = r'"((?:[^"\\]|\\.)*)"'
_XREF_LIST = re.compile(rf'\s*([^\s\[{{!]*)\s*\[((?:[^\]"\\]|\\.|{_TEXT})*+)\]')
_ONE_XREF = re.compile(rf'\s*((?:[^,"\\{{]|\\.)+)(?:{_TEXT})?\s*(?:\{{[^}}]*\}})?')
_DESCRIBED = re.compile(rf'((?:[^"\\!{{]|\\.)*)(?:{_TEXT})?')


def _flag(text: str) -> Compound:
    return literal(text, datatype=XSD + "boolean")


def _described(description: str | None) -> list[Compound]:
    return [(ANNOTATION, LABEL, literal(unescape(description)))] if description else []


class Annotator:
    def __init__(self, document: Document, iri: Callable[[str], str], header: Stanza) -> None:
        self._document, self._iri = document, iri
        self._namespace = header.values("default-namespace")[:1]

    def notes(self, value: str) -> list[Compound]:
        """A line's qualifiers, as annotations."""
        return [
            (ANNOTATION, self._iri(k) if ":" in k else _KEYS.get(k, OIO + k), literal(unescape(text)))
            for k, text in qualifiers_of(value)
            if k not in _LOGICAL_QUALIFIERS
        ]

    def _quoted_notes(self, rest: str) -> list[Compound]:
        """What follows a quoted text: a synonym's type, the [xrefs] and the {qualifiers}."""
        if not (found := _XREF_LIST.match(rest)):
            return self.notes(rest)
        notes = [(ANNOTATION, OIO + "hasSynonymType", self._iri(found[1]))] if found[1] else []
        for xref, description in _ONE_XREF.findall(found[2]):
            if xref := unescape(xref.strip()):
                notes.append((ANNOTATION, *_described(description), _XREF, literal(xref)))  # type: ignore[arg-type]
        return notes + self.notes(rest[found.end() :])

    def _property_value(self, value: str) -> tuple[str, Term, str]:
        prop, rest = value.split(None, 1) if " " in value.strip() else (value, '""')
        if not (quoted := QUOTED.match(rest)):
            text, _, kind = plain(rest).partition(" ")
            typed = kind.startswith("xsd:")
            return (
                self._iri(prop),
                literal(text, None, self._iri(kind)) if typed else self._iri(plain(rest)),
                rest,
            )
        rest = rest[quoted.start(2) :]
        kind = self._iri(plain(rest)) if ":" in plain(rest) else XSD + "string"
        return self._iri(prop), literal(unescape(quoted[1]), datatype=kind), rest

    def add(self, subject: str, tag: str, value: str) -> bool:
        """File a line of a stanza, if it is an annotation."""
        document, quoted = self._document, None
        target: Term
        if tag in _BOOKKEEPING:
            if document.whole:
                self._add_bookkeeping(subject, tag, value)
            return True
        if tag in _TEXTS:
            prop, target = _TEXTS[tag], (LITERAL, plain(value), "")
        elif tag in _QUOTED_TAGS:
            if not (quoted := QUOTED.match(value)):
                raise ValueError(f"{tag} needs a quoted text, and this one is missing or never closed")
            text, scope = quoted.groups()
            prop = DEFINITION if tag == "def" else _SYNONYMS.get(scope, _QUOTED_TAGS[tag])
            target = (LITERAL, unescape(text), "")
        elif tag.startswith("expand_"):
            quoted = QUOTED.match(value)
            prop, target = _MACROS.get(tag, OIO + tag), literal(unescape(quoted[1]) if quoted else value)
        elif tag == "is_obsolete":
            prop, target = DEPRECATED, _flag(plain(value))
        elif tag == "alt_id":
            prop, target = OIO + "hasAlternativeId", literal(plain(value))
        elif tag in _REFERENCES:
            prop, target = _REFERENCES[tag], self._iri(plain(value))
        elif tag == "property_value":
            prop, target, value = self._property_value(value)
        else:
            return False
        if document.whole:
            rest = value[quoted.end() if quoted[2] in _SYNONYMS else quoted.start(2) :] if quoted else ""
            document.add(
                (ASSERTION, prop, subject, target), self._quoted_notes(rest) if quoted else self.notes(value)
            )
        else:
            document.annotations[prop].append((subject, target))
        return True

    def _add_bookkeeping(self, subject: str, tag: str, value: str) -> None:
        notes = []
        target: Term
        if tag.startswith("xref") and (found := _DESCRIBED.match(value)):
            prop, target, notes = _XREF, literal(unescape(found[1].strip())), _described(found[2])
            value = value[found.end() :]
        elif tag == "subset":
            prop, target = OIO + "inSubset", self._iri(plain(value))
        else:
            prop, target = _FLAGS.get(tag, OIO + tag), (_flag if tag in _FLAGS else literal)(plain(value))
        self._document.add((ASSERTION, prop, subject, target), notes + self.notes(value))

    def add_implied(self, subject: str, stanza: Stanza) -> None:
        for name in () if stanza.values("namespace") else self._namespace:
            self._document.add((ASSERTION, _NAMESPACE, subject, literal(name)))

    def add_header(self, tag: str, value: str) -> None:
        document = self._document
        if tag in _DEFINED:
            name, _, rest = value.partition(" ")
            prop, (kind, says) = self._iri(name), _DEFINED[tag]
            document.add(("SubAnnotationPropertyOf", prop, OIO + kind))
            if quoted := QUOTED.match(rest.strip()):
                document.add((ASSERTION, says, prop, literal(unescape(quoted[1]))))
                if quoted[2] in _SYNONYMS:
                    document.add((ASSERTION, OIO + "hasScope", prop, _SYNONYMS[quoted[2]]))
        elif tag == "property_value":
            document.add((ANNOTATION, *self._property_value(value)[:2]))
        elif tag == "data-version" and (name := (document.iri or "").removeprefix(OBO)) != document.iri:
            document.version_iri = (
                f"{OBO}{name.removesuffix('.owl')}/{plain(value).replace(' ', '%20')}/{name}"
            )
        elif tag not in ("ontology", "import", "idspace", "owl-axioms"):
            document.add((ANNOTATION, _HEADERS.get(tag, OIO + tag), literal(plain(value))))
