"""Reads an edited file back, to see that it differs from the old one by exactly what was meant."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from owlembed.editing.order import DECLARATION
from owlembed.logic.terms import Compound, functional, names_in, substitute
from owlembed.ontology.ontology import Ontology
from owlembed.owl.document import ANNOTATION, ASSERTION, ENTITY_KINDS, OIO, Document, Notes
from owlembed.owl.files import document_of

_OBO_STANZA = re.compile(rb"(?<=[\r\n])(?=[ \t]*\[\w+\])")
_IMPLIED_BY_STANZA = {OIO + "id", OIO + "hasOBONamespace"}

Noted = tuple[Compound, frozenset[Compound]]
"""A statement with its annotations."""
_NO_NOTES = frozenset[Compound]()


class Contents(NamedTuple):
    document: Document
    statements: set[Noted]
    """With the declarations, if the syntax has any."""


def read_whole(data: bytes, source: Document, ontology: Ontology) -> Contents:
    """Raises ReadError."""
    document = document_of(data, source.path, whole=True)
    statements = set[Noted]()
    if source.syntax in ("RDF/XML", "Turtle"):  # so far, its entities are those that it declares
        for kind, letter in ENTITY_KINDS.items():
            statements.update(((DECLARATION, (kind, iri)), _NO_NOTES) for iri in document.entities[letter])
    if document.finish:
        document.finish({kind: iris | document.entities[kind] for kind, iris in ontology.entities.items()})
    statements.update((s, frozenset(notes) if notes else _NO_NOTES) for s, notes in document.statements)
    return Contents(document, statements)


def differing_stanzas(old: bytes, new: bytes) -> tuple[bytes, bytes]:
    """Two OBO files without the stanzas that they share, but for the Typedefs, on which the others depend."""
    old_stanzas, new_stanzas = _OBO_STANZA.split(old), _OBO_STANZA.split(new)
    old_counts, new_counts = Counter(old_stanzas), Counter(new_stanzas)

    def kept(stanzas: list[bytes]) -> bytes:
        # One stanza stays in any case, so that the syntax can be told without a header.
        wanted = (
            s
            for s in stanzas[1:]
            if old_counts[s] != new_counts[s] or b"[Typedef]" in s or s in old_stanzas[1:2]
        )
        return b"".join([stanzas[0], *wanted])

    return kept(old_stanzas), kept(new_stanzas)


def _masked(noted: Noted) -> Any:
    """Blank nodes have other labels in each reading."""
    terms = [noted[0], *noted[1]]
    blanks = {name: "_:" for term in terms for name in names_in(term) if name.startswith("_:")}
    return substitute(noted[0], blanks), frozenset(substitute(note, blanks) for note in noted[1])


def _is_implied(statement: Compound, syntax: str) -> bool:
    """An OBO file has no declarations, and each stanza gives its term an id and a namespace."""
    if syntax != "OBO":
        return False
    return statement[0] == DECLARATION or (statement[0] == ASSERTION and statement[1] in _IMPLIED_BY_STANZA)


def fault(
    before: Contents, after: Contents, added: Sequence[tuple[Compound, Notes]], removed: Iterable[Compound]
) -> str | None:
    """The first way in which `after` is not `before` with these changes, or None."""
    old, new, unwanted = before.document, after.document, set(removed)
    if unwanted - old.axioms or unwanted & new.axioms:
        return "the file states it in a form that owlembed cannot take out"
    wanted = {(statement, frozenset(notes)) for statement, notes in added}
    lost = {noted for noted in before.statements - after.statements if noted[0] not in unwanted}
    missing = Counter(map(_masked, lost | (wanted - after.statements)))
    extra = Counter(map(_masked, after.statements - before.statements - wanted))
    for statement, _ in missing - extra:
        if not _is_implied(statement, old.syntax) or any(statement == had for had, _ in before.statements):
            return f"the edited file would lack {_shown(statement)}"
    for statement, _ in extra - missing:
        if not _is_implied(statement, old.syntax):
            return f"the edited file would also state {_shown(statement)}"
    headers = [(d.syntax, d.iri, d.version_iri, sorted(d.imports), d.prefixes, d.unused) for d in (old, new)]
    if headers[0] != headers[1]:
        return "the edit would also change what is no axiom"
    return None


def _shown(statement: Compound) -> str:
    return "an annotation of the ontology" if statement[0] == ANNOTATION else functional(statement)[:200]
