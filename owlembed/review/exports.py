"""The accepted changes that are still to be made, as OWL, as a ROBOT template and as KGCL."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, TypeVar

from owlembed.changes import Change, NewTerm
from owlembed.logic.terms import AXIOM_SHAPES, Compound, Term, digest, functional, literal
from owlembed.ontology.ontology import Ontology
from owlembed.owl.document import ASSERTION, DEFINITION, LABEL, OIO, no_entities
from owlembed.owl.rewrite import read_contents
from owlembed.owl.writer import annotated, ontology_text, signature
from owlembed.review.formats import CannotHoldError
from owlembed.review.kgcl import KGCL_JAVA, KGCL_SCHEMA, kgcl_text
from owlembed.review.ledger import Entry
from owlembed.review.manifest import SOURCE_NOTE, import_iri
from owlembed.review.robot import Template, template_text
from owlembed.support.errors import OwlembedError
from owlembed.support.files import write_text

OWL_EXPORT, ROBOT_EXPORT, KGCL_EXPORT = "accepted.owl", "accepted.robot.tsv", "accepted.kgcl"
REMOVALS_EXPORT, ONTOBOT_EXPORT = "accepted.removals.owl", "accepted.ontobot.kgcl"
EXPORTS = OWL_EXPORT, ROBOT_EXPORT, KGCL_EXPORT, REMOVALS_EXPORT, ONTOBOT_EXPORT
_DCTERMS = "http://purl.org/dc/terms/"
_ORCID = re.compile(r"(?:https?://orcid\.org/|orcid:)?((?:\d{4}-){3}\d{3}[\dX])", re.IGNORECASE)

Line = TypeVar("Line")


class Export(NamedTuple):
    path: Path
    written: int
    left_out: list[tuple[Entry, str]]
    """What the format cannot hold, and why."""


def provenance(entry: Entry) -> list[tuple[str, Term]]:
    """The annotations of an added axiom. They are published with it, so the ledger keeps the rest."""
    notes: list[tuple[str, Term]] = [SOURCE_NOTE]
    if orcid := _ORCID.fullmatch(entry.who):
        notes.append((_DCTERMS + "contributor", "https://orcid.org/" + orcid[1]))
    return list(dict.fromkeys([*notes, *entry.annotations]))


def _description(term: NewTerm) -> list[Compound]:
    texts = [(LABEL, term.label), (DEFINITION, term.definition), (_DCTERMS + "source", term.source)]
    texts += [(OIO + "hasExactSynonym", synonym) for synonym in term.synonyms]
    return [(ASSERTION, prop, term.iri, literal(text)) for prop, text in texts if text]


def _export_iri(kind: str, ontology: Ontology) -> str:
    return f"urn:owlembed:{kind}:{digest(import_iri(ontology.documents[0]))}"


def _additions_text(entries: list[Entry], ontology: Ontology) -> str:
    """Only new terms are labelled: a merge would give the others a second label."""
    noted = {axiom: provenance(entry) for entry in entries if (axiom := entry.change.added)}
    terms = dict.fromkeys(term for entry in entries for term in entry.change.new_terms)
    described = [assertion for term in terms for assertion in _description(term)]
    entities = signature(noted)
    entities["C"] |= {term.iri for term in terms}
    entities["A"] = {prop for notes in noted.values() for prop, _ in notes}
    entities["A"] |= {prop for _, prop, _, _ in described}
    axioms = [annotated(axiom, notes) for axiom, notes in noted.items()]
    return ontology_text(_export_iri("accepted", ontology), entities, [*described, *axioms])


def _removals_text(entries: list[Entry], ontology: Ontology) -> str:
    """For `robot unmerge`, which takes out only exact copies, annotations and all, and declarations too."""
    axioms = {axiom for entry in entries if (axiom := entry.change.removed)}
    if any(axiom in document.axiom_annotations for document in ontology.documents for axiom in axioms):
        stated = read_contents(ontology.documents, axioms).statements
        axioms = {(axiom[0], *notes, *axiom[1:]) for axiom, notes in stated if axiom[0] in AXIOM_SHAPES}
    return ontology_text(_export_iri("removals", ontology), no_entities(), sorted(axioms, key=functional))


def _write(path: Path, text: str, ontology: Ontology) -> None:
    if path.is_file() and path.read_bytes() == text.encode():
        return
    try:
        write_text(ontology.output_path(path), text)
    except PermissionError:
        raise OwlembedError(f"{path} cannot be replaced; close it in any program that has it open") from None


def write_exports(entries: list[Entry], ontology: Ontology, folder: Path) -> list[Export]:
    """The file of removals, and KGCL for Ontobot, exist only while they are needed."""

    def whole(name: str, held: list[Entry], text_of: Callable[[list[Entry], Ontology], str]) -> Export:
        _write(folder / name, text_of(held, ontology), ontology)
        return Export(folder / name, len(held), [])

    def partial(
        name: str, lines_of: Callable[[Change], list[Line]], join: Callable[[list[Line]], str]
    ) -> Export:
        lines, left_out = list[Line](), []
        for entry in entries:
            try:
                lines += lines_of(entry.change)
            except CannotHoldError as why:
                left_out.append((entry, str(why)))
        _write(folder / name, join(lines), ontology)
        return Export(folder / name, len(entries) - len(left_out), left_out)

    exports = [
        whole(OWL_EXPORT, [e for e in entries if e.change.added or e.change.new_terms], _additions_text),
        partial(ROBOT_EXPORT, Template(ontology).rows, template_text),
        partial(KGCL_EXPORT, KGCL_SCHEMA.lines, kgcl_text),
    ]
    if removals := [entry for entry in entries if entry.change.removed in ontology.axioms]:
        exports.append(whole(REMOVALS_EXPORT, removals, _removals_text))
    if any(entry.change.new_terms for entry in entries):
        exports.append(partial(ONTOBOT_EXPORT, KGCL_JAVA.lines, kgcl_text))
    for name in set(EXPORTS) - {export.path.name for export in exports}:
        ontology.output_path(folder / name).unlink(missing_ok=True)
    return exports
