"""Accepted changes as KGCL. Its two parsers agree on edges, but not on how a term is created."""

import re
from dataclasses import dataclass

from owlembed.changes import NEW_TERM, Change, NewTerm
from owlembed.logic.terms import SUBCLASS, Compound
from owlembed.owl.names import one_line
from owlembed.review.formats import CannotHoldError, named_subject, obo_curie


@dataclass(frozen=True)
class Dialect:
    creation: str
    has_escapes: bool

    def _text(self, text: str) -> str:
        if self.has_escapes:
            text = re.sub(r"(['\\])", r"\\\1", text)
        elif "'" in text:
            raise CannotHoldError(f"this dialect has no way to write the apostrophe in {text[:40]!r}")
        return f"'{one_line(text)}'"

    def _term_lines(self, term: NewTerm) -> list[str]:
        node = _node(term.iri)
        lines = [f"{self.creation} {node} {self._text(term.label)}"]
        if term.definition:
            lines.append(f"add definition {self._text(term.definition)} to {node}")
        return lines + [f"create exact synonym {self._text(synonym)} for {node}" for synonym in term.synonyms]

    def lines(self, change: Change) -> list[str]:
        lines = [line for term in change.new_terms for line in self._term_lines(term)]
        if change.removed:
            lines.append(f"delete edge {_edge(change.removed)}")
        if change.added:
            lines.append(f"create edge {_edge(change.added)}")
        return lines


KGCL_SCHEMA = Dialect("create node", has_escapes=False)
"""The reference parser, which OAK uses."""
KGCL_JAVA = Dialect("create class", has_escapes=True)
"""That of ROBOT's plugin and Ontobot."""


def _node(iri: str) -> str:
    """kgcl-java gives a term of the prefix AUTOID its identifier, and allows no . or - in a CURIE."""
    if iri.startswith(NEW_TERM):
        return "AUTOID:" + iri.removeprefix(NEW_TERM)
    if re.search(r"[\s<>]", iri):
        raise CannotHoldError(f"<{iri}> is not a valid IRI")
    return obo_curie(iri) or f"<{iri}>"


def _edge(axiom: Compound) -> str:
    match named_subject(axiom, (SUBCLASS,)):
        case subject, str(parent):
            return f"{_node(subject)} rdfs:subClassOf {_node(parent)}"
        case subject, ("ObjectSomeValuesFrom", str(role), str(filler)):
            return f"{_node(subject)} {_node(role)} {_node(filler)}"
    raise CannotHoldError("its right side is a nested expression")


def kgcl_text(lines: list[str]) -> str:
    """A term is created once, however many changes use it."""
    return "".join(f"{line}\n" for line in dict.fromkeys(lines))
