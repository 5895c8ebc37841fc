"""The OBO lines that give annotations. Those that nothing here uses are read only for a whole document."""

import re
from collections.abc import Callable, Sequence
from typing import Any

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
from owlembed.owl.obo_syntax import QUOTED, Clauses, plain, qualifiers_of, unescape

_XREF, _NAMESPACE = OIO + "hasDbXref", OIO + "hasOBONamespace"
_TEXTS = {"name": LABEL, "comment": COMMENT, "namespace": _NAMESPACE}
_KEYS = {**_TEXTS, "xref": _XREF}
_SYNONYMS = {scope.upper(): f"{OIO}has{scope}Synonym" for scope in ("Exact", "Broad", "Narrow", "Related")}
_QUOTED_TAGS = {
    "def": DEFINITION,
    "synonym": _SYNONYMS["RELATED"],
    **{f"{scope.lower()}_synonym": prop for scope, prop in _SYNONYMS.items()},
}
_REFERENCES = {"replaced_by": REPLACED_BY, "consider": OIO + "consider", "subset": OIO + "inSubset"}
_MACROS = {"expand_expression_to": OBO + "IAO_0000424", "expand_assertion_to": OBO + "IAO_0000425"}
_PROPERTY_FLAGS = {
    "is_anti_symmetric": OBO + "IAO_0000427",
    **{t: OIO + t for t in ("is_anonymous", "builtin", "is_metadata_tag", "is_class_level", "is_cyclic")},
}
_FLAGS = {"is_obsolete": DEPRECATED, **_PROPERTY_FLAGS}
_RECORDS = {tag: OIO + tag for tag in ("id", "created_by", "creation_date")}
_PLAIN_TAGS = {"alt_id": OIO + "hasAlternativeId", **_TEXTS, **_REFERENCES, **_FLAGS, **_RECORDS}
_XREF_TAGS = {"xref", "xref_analog"}
_BOOKKEEPING = {"subset", *_XREF_TAGS, *_RECORDS, *_PROPERTY_FLAGS}
"""Lines that matter only to a whole document."""
_LOGICAL_QUALIFIERS = set(
    "gci_relation gci_filler cardinality minCardinality maxCardinality all_some all_only".split()
)
_HEADERS = {"format-version": OIO + "hasOBOFormatVersion", "remark": COMMENT}
_DEFINED = {"subsetdef": ("SubsetProperty", COMMENT), "synonymtypedef": ("SynonymTypeProperty", LABEL)}
_TEXT = r'"((?:[^"\\]|\\.)*)"'
_XREF_LIST = re.compile(rf'\s*([^\s\[{{!]*)\s*\[((?:[^\]"\\]|\\.|{_TEXT})*+)\]')
_ONE_XREF = re.compile(rf'\s*((?:[^,"\\{{]|\\.)+)(?:{_TEXT})?\s*(?:\{{[^}}]*\}})?')
_DESCRIBED = re.compile(rf'((?:[^"\\!{{]|\\.)*)(?:{_TEXT})?')


def _described(description: str | None) -> list[Compound]:
    return [(ANNOTATION, LABEL, literal(unescape(description)))] if description else []


class Annotator:
    def __init__(self, document: Document, iri: Callable[[str], str]) -> None:
        self._document, self._iri = document, iri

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

    def add(self, tag: str, clauses: Clauses, subjects: Sequence[str]) -> bool:
        """File the lines with one tag, if they are annotations. `subjects` has each line's IRI."""
        document = self._document
        if tag in _BOOKKEEPING and not document.whole:
            return True
        if tag in _QUOTED_TAGS or tag.startswith("expand_"):
            self._add_quoted(tag, clauses, subjects)
        elif tag in _PLAIN_TAGS:
            self._add_plain(tag, clauses, subjects)
        elif tag in _XREF_TAGS:
            for line, value in clauses.items():
                found: Any = _DESCRIBED.match(value)
                notes = _described(found[2]) + self.notes(value[found.end() :])
                document.add((ASSERTION, _XREF, subjects[line], literal(unescape(found[1].strip()))), notes)
        elif tag == "property_value":
            for line, value in clauses.items():
                prop, target, rest = self._property_value(value)
                document.add((ASSERTION, prop, subjects[line], target), self.notes(rest))
        else:
            return False
        return True

    def _add_plain(self, tag: str, clauses: Clauses, subjects: Sequence[str]) -> None:
        document, prop, texts = self._document, _PLAIN_TAGS[tag], map(plain, clauses.values())
        targets: list[Term]
        if tag in _REFERENCES:
            targets = list(map(self._iri, texts))
        else:
            datatype = XSD + "boolean" if tag in _FLAGS else ""
            targets = [(LITERAL, text, datatype) for text in texts]
        pairs = list(zip([subjects[line] for line in clauses], targets, strict=True))
        document.annotations[prop] += pairs
        if document.whole:
            for pair, value in zip(pairs, clauses.values(), strict=True):
                document.statements.append(((ASSERTION, prop, *pair), self.notes(value)))

    def _add_quoted(self, tag: str, clauses: Clauses, subjects: Sequence[str]) -> None:
        document = self._document
        usual = _QUOTED_TAGS.get(tag) or _MACROS.get(tag, OIO + tag)
        scopes = _SYNONYMS if tag.endswith("synonym") else {}
        for line, value in clauses.items():
            if quoted := QUOTED.match(value):
                text, scope = quoted.groups()
                prop, target = scopes.get(scope, usual), (LITERAL, unescape(text), "")
                if document.whole:
                    rest = value[quoted.end() if scope in _SYNONYMS else quoted.start(2) :]
                    document.add((ASSERTION, prop, subjects[line], target), self._quoted_notes(rest))
                else:
                    document.annotations[prop].append((subjects[line], target))
            elif tag in _QUOTED_TAGS:
                raise document.error(
                    f"{tag} needs a quoted text, and this one is missing or never closed", line
                )
            else:
                document.add((ASSERTION, usual, subjects[line], literal(unescape(value))), self.notes(value))

    def add_namespace(self, subject: str, name: str) -> None:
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
