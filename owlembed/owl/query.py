"""Parses what a user types: an expression or an axiom, in Manchester or functional syntax."""

import re
from pathlib import Path
from typing import Any

from owlembed.logic.terms import AXIOM_SHAPES, CHAIN, VALUE, Compound, Term, collect_names, make
from owlembed.owl.document import Document, no_entities
from owlembed.owl.functional import read_functional, unescape
from owlembed.owl.manchester import CHARACTERISTICS, KEYWORDS, Grammar
from owlembed.owl.names import Names
from owlembed.owl.render import HOLE
from owlembed.support.errors import QueryError, ReadError

_CLASS_AXIOMS = {
    "subclassof": "SubClassOf",
    "equivalentto": "EquivalentClasses",
    "disjointwith": "DisjointClasses",
}
_OTHER_AXIOMS = {
    "type": ("ClassAssertion", "IC"),
    "types": ("ClassAssertion", "IC"),
    "sameas": ("SameIndividual", "II"),
    "differentfrom": ("DifferentIndividuals", "II"),
    "domain": ("ObjectPropertyDomain", "PC"),
    "range": ("ObjectPropertyRange", "PC"),
}
_TYPOGRAPHIC = re.compile(r"(?<![^\s(])[‘“](.*?)[’”](?![^\s)])")


class _Query(Grammar):
    def __init__(self, text: str, names: Names) -> None:
        super().__init__(text, names.prefixes)
        self.names = names
        tokens, self.tokens = self.tokens, []
        while tokens:
            token = tokens.pop(0)
            if token == "'":
                raise ValueError("a quote is never closed; write \\' for an apostrophe in a label")
            if (
                token[:-1].lower() in {*KEYWORDS, *_OTHER_AXIOMS, "inverseof", "subpropertyof"}
                and token[-1] == ":"
            ):
                token = token[:-1]
            self.tokens.append(self._label(token, tokens))

    def _label(self, token: str, rest: list[str]) -> str:
        """Quote a label that was typed in double quotes, or with none."""
        text = None
        if token[0] == token[-1] == '"' and self.tokens[-1:] not in (["value"], ["{"], [","]):
            text = unescape(token[1:-1])
        elif token[0].isalnum() and token.lower() not in KEYWORDS:
            for length in range(min(len(rest), 30), 0, -1):
                joined = " ".join([token, *rest[:length]])
                plain = not KEYWORDS.intersection(map(str.lower, rest[:length])) - {"type"}
                if plain and any(self.names.matches(joined, kind) for kind in "CPI"):
                    text, rest[:] = joined, rest[length:]
                    break
        return token if text is None else "'" + re.sub(r"(['\\])", r"\\\1", text) + "'"

    def resolve(self, token: str, kind: str) -> str:
        return HOLE if token == HOLE else self.names.resolve(token, kind)

    def is_data_property(self, iri: Any) -> bool:
        return iri in self.names.data_properties

    def statement(self) -> Any:
        if (word := self.peek()).endswith(":") and word[:-1] in CHARACTERISTICS:
            self.position += 1
            return (word[:-1] + "ObjectProperty", self.role())
        if self.take("disjointclasses:", "equivalentclasses:"):
            head = "DisjointClasses" if word.lower().startswith("disjoint") else "EquivalentClasses"
            return make(head, self.separated(self.expression, ","))
        second = self.peek(1).lower()
        if second in _OTHER_AXIOMS:
            head, kinds = _OTHER_AXIOMS[second]
            subject = self.name(kinds[0])
            self.position += 1
            if head == "ObjectPropertyDomain" and self.is_data_property(subject):
                head = "DataPropertyDomain"
            other = self.expression() if kinds[1] == "C" else self.name(kinds[1])
            if head != "ClassAssertion":
                return make(head, [subject, other])
            if other[0] in (VALUE, "DataHasValue"):
                return (other[0].replace("HasValue", "PropertyAssertion"), other[1], subject, other[2])
            return (head, other, subject)
        after_role = self.peek(2).lower() if self.peek().lower() == "inverse" else second
        if after_role in ("o", "subpropertyof", "inverseof"):
            chain = self.separated(self.role, "o")
            if len(chain) == 1 and self.take("inverseof"):
                return make("InverseObjectProperties", [*chain, self.role()])
            self.expect("subpropertyof")
            sup = self.role()
            if chain == [sup, sup]:
                return ("TransitiveObjectProperty", sup)
            return ("SubObjectPropertyOf", chain[0] if len(chain) == 1 else (CHAIN, *chain), sup)
        left, word = self.expression(), self.peek().lower()
        return make(_CLASS_AXIOMS[word], [left, self.expression()]) if self.take(*_CLASS_AXIOMS) else left


def is_functional(text: str) -> bool:
    return text.partition("(")[0].strip() in AXIOM_SHAPES and "(" in text


def parse(text: str, names: Names) -> Term:
    """A class expression or an axiom. `?` stands for a name that is to be found."""
    if is_functional(text):
        return _functional_axiom(text, names)
    try:
        query = _Query(_TYPOGRAPHIC.sub(r'"\1"', text), names)
        term: Term = query.statement()
        if query.peek():
            raise query.unexpected("'and', 'SubClassOf' or the end (put a label with spaces in 'quotes')")
        if not isinstance(term, str):
            collect_names(term, no_entities())
    except ValueError as problem:
        raise QueryError(str(problem)) from None
    return term


def _functional_axiom(text: str, names: Names) -> Compound:
    document = Document(Path("the axiom"), prefixes=dict(names.prefixes))
    try:
        read_functional(text, document)
    except ReadError as problem:
        raise QueryError(str(problem).partition(": ")[2]) from None
    if len(document.axioms) != 1:
        raise QueryError("give exactly one axiom")
    return document.axioms.pop()
