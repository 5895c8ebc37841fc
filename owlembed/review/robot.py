"""Accepted changes as a ROBOT template.

ROBOT takes a label for whichever term it met last, live or not, so terms go by identifier. A cell with a
space is one name to it, unless it starts with a bracket.
"""

import re
from collections import Counter
from copy import copy
from functools import cached_property

from owlembed.changes import Change, NewTerm
from owlembed.logic.terms import EQUIVALENT, OWL, SUBCLASS, Term
from owlembed.ontology.ontology import Ontology
from owlembed.owl.document import LABEL, OBO
from owlembed.owl.manchester import KEYWORDS
from owlembed.owl.names import one_line, short_name
from owlembed.owl.render import manchester
from owlembed.review.formats import CannotHoldError, named_subject
from owlembed.support.cells import as_text, table_text

_AXIOM_COLUMNS = {
    "id": "ID",
    "label": "",  # only for the reader: a merge would give the term a second label
    "parent": "SC %",
    "source of parent": ">A oboInOwl:source",
    "definition": "EC %",
    "source of definition": ">A oboInOwl:source",
}
_TERM_COLUMNS = {
    "new label": "A rdfs:label",
    "text definition": "A obo:IAO_0000115",
    "synonym": "A oboInOwl:hasExactSynonym",
    "source of term": "A http://purl.org/dc/terms/source",
}
_ONE_TOKEN = re.compile(r"[A-Za-z][\w.~:/+-]*", re.ASCII)  # in Manchester syntax, # starts a comment
_SHORT_NAME = re.compile(r"[A-Za-z_][\w-]*", re.ASCII)

TemplateRow = dict[str, str]


class Template:
    def __init__(self, ontology: Ontology) -> None:
        self._ontology = ontology
        self._names = copy(ontology.names)
        self._names.show = self._identifier  # type: ignore[method-assign]

    @cached_property
    def _meanings(self) -> Counter[str]:
        """How many terms, obsolete ones too, ROBOT knows by each name."""
        names = {(short_name(iri), iri) for iris in self._ontology.entities.values() for iri in iris}
        names |= {(value[1], iri) for iri, value in self._ontology.names.annotations(LABEL)}
        return Counter(name for name, _ in names)

    def _identifier(self, iri: str, kind: str = "C") -> str:
        for prefix, namespace in (("obo:", OBO), ("owl:", OWL)):
            if iri.startswith(namespace) and _SHORT_NAME.fullmatch(iri.removeprefix(namespace)):
                return prefix + iri.removeprefix(namespace)
        if _ONE_TOKEN.fullmatch(iri):
            return iri
        name = short_name(iri)
        known = any(iri in iris for iris in self._ontology.entities.values())
        if (
            known
            and _SHORT_NAME.fullmatch(name)
            and name.lower() not in KEYWORDS
            and self._meanings[name] == 1
        ):
            return name
        raise CannotHoldError(
            f"ROBOT cannot read <{iri}> in a cell, and has no other name for that term alone"
        )

    def _cell(self, expression: Term) -> str:
        text = manchester(expression, self._names)
        if '"' in text:
            raise CannotHoldError("ROBOT may alter its literal")
        return text if isinstance(expression, str) else f"({text})"

    def rows(self, change: Change) -> list[TemplateRow]:
        if change.removed and not change.added:
            raise CannotHoldError("a template only adds; accepted.removals.owl holds it")
        rows = [row for term in change.new_terms for row in _term_rows(term)]
        if change.added:
            subject, said = named_subject(change.added, (SUBCLASS, EQUIVALENT))
            column = "parent" if change.added[0] == SUBCLASS else "definition"
            label = next((t.label for t in change.new_terms if t.iri == subject), self._names.label(subject))
            label = re.sub(r'["\\]', "", one_line(label))
            rows.append(
                {"id": subject, "label": label, column: self._cell(said), f"source of {column}": "owlembed"}
            )
        return rows


def _term_rows(term: NewTerm) -> list[TemplateRow]:
    """A row for each synonym, so that no separator has to be kept out of them."""
    rows = [{"new label": term.label, "text definition": term.definition, "source of term": term.source}]
    rows += [{"synonym": synonym} for synonym in term.synonyms]
    rows = [{column: one_line(text) for column, text in row.items()} for row in rows]
    for text in (text for row in rows for text in row.values()):
        if as_text(text) != text or "\\" in text:
            raise CannotHoldError(f"{text[:40]!r} would be run by a spreadsheet, or altered by ROBOT")
    return [row | {"id": term.iri} for row in rows]


def template_text(rows: list[TemplateRow]) -> str:
    columns = _AXIOM_COLUMNS | (_TERM_COLUMNS if any("new label" in row for row in rows) else {})
    lines = dict.fromkeys(tuple(row.get(column, "") for column in columns) for row in rows)
    return table_text([columns, columns.values(), *lines])
