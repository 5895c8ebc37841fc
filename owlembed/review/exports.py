"""The accepted axioms as OWL, as a ROBOT template and as KGCL."""

import re
from collections.abc import Callable
from copy import copy
from pathlib import Path
from typing import Any, NamedTuple

from owlembed.changes import NEW_TERM
from owlembed.logic.terms import EQUIVALENT, SUBCLASS, XSD, Compound, Term, digest, literal, names_in
from owlembed.ontology.ontology import Ontology
from owlembed.owl.document import ASSERTION, COMMENT, LABEL, OBO, OIO
from owlembed.owl.names import Names
from owlembed.owl.render import manchester
from owlembed.owl.writer import annotated, ontology_text, signature
from owlembed.review.ledger import Entry
from owlembed.review.manifest import ID, PROPERTY_LABELS, SCORE, SOURCE_NOTE, import_iri
from owlembed.support.cells import table_text
from owlembed.support.files import write_text

EXPORTS = OWL_EXPORT, ROBOT_EXPORT, KGCL_EXPORT = "accepted.owl", "accepted.robot.tsv", "accepted.kgcl"
_TERMS = "http://purl.org/dc/terms/"
_ORCID = re.compile(r"(?:https?://orcid\.org/|orcid:)?((?:\d{4}-){3}\d{3}[\dX])", re.IGNORECASE)
_CURIE = re.compile(r"[A-Za-z]\w*:[\w.-]+", re.ASCII)
_TEMPLATE = [
    ["id", "label", "parent", "source of parent", "definition", "source of definition"],
    ["ID", "", "SC %", ">A oboInOwl:source", "EC %", ">A oboInOwl:source"],
]


class Export(NamedTuple):
    path: Path
    written: int
    left_out: list[tuple[Entry, str]]
    """What the format cannot hold, and why."""


class _CannotHoldError(Exception):
    pass


def _provenance(entry: Entry) -> list[tuple[str, Term]]:
    orcid = _ORCID.fullmatch(entry.who)
    who = (
        (_TERMS + "contributor", "https://orcid.org/" + orcid[1])
        if orcid
        else (OIO + "created_by", literal(entry.who))
    )
    when = literal(entry.when.strftime("%Y-%m-%dT%H:%M:%SZ"), datatype=XSD + "dateTime")
    notes = [(ID, literal(entry.id)), SOURCE_NOTE, who, (_TERMS + "date", when), *entry.annotations]
    if entry.evidence:  # a correction has none
        notes += [(SCORE, literal(entry.score, datatype=XSD + "double")), (COMMENT, literal(entry.evidence))]
    return list(dict.fromkeys(notes))


def _owl_text(entries: list[Entry], ontology: Ontology) -> str:
    """Only new terms are labelled: a merge would give the others a second label."""
    noted = {entry.axiom: _provenance(entry) for entry in entries}
    entities = signature(noted)
    entities["A"] = {prop for notes in noted.values() for prop, _ in notes}
    labels = {iri: label for iri, label in PROPERTY_LABELS.items() if iri in entities["A"]}
    labels |= {iri: label for entry in entries for iri, label in entry.new_terms.items()}
    axioms = [(ASSERTION, LABEL, iri, literal(label)) for iri, label in labels.items()]
    iri = "urn:owlembed:accepted:" + digest(import_iri(ontology.documents[0]))
    return ontology_text(iri, entities, [*axioms, *(annotated(*pair) for pair in noted.items())])


def _named_subject(axiom: Compound, heads: tuple[str, ...]) -> tuple[str, Any]:
    if axiom[0] not in heads or len(axiom) != 3:
        raise _CannotHoldError(f"it is not a {' or '.join(heads)} axiom with two sides")
    if not isinstance(axiom[1], str):
        raise _CannotHoldError("its left side is not a named class")
    if any(iri.startswith(NEW_TERM) for iri in names_in(axiom)):
        raise _CannotHoldError("its new term has no permanent IRI yet")
    return axiom[1], axiom[2]


def _robot_row(axiom: Compound, names: Names) -> list[str]:
    """ROBOT knows OBO's prefixes, and finds other terms by their names in its input ontology."""

    def obo_curie(iri: str) -> str | None:
        curie = names.curie(iri) or ""
        return curie if iri == OBO + curie.replace(":", "_") else None

    def show(iri: str, kind: str = "C") -> str:
        name = (kind == "C" and obo_curie(iri)) or names.show(iri, kind)
        if name == f"<{iri}>" or (kind == "P" and name == obo_curie(iri)):
            raise _CannotHoldError(f"<{iri}> has no label of its own")
        return name

    for_robot = copy(names)
    for_robot.show = show  # type: ignore[method-assign]
    subject, other = _named_subject(axiom, (SUBCLASS, EQUIVALENT))
    cells = [manchester(other, for_robot), "owlembed"]
    cells = [*cells, "", ""] if axiom[0] == SUBCLASS else ["", "", *cells]
    return [obo_curie(subject) or subject, names.label(subject), *cells]


def _kgcl_line(axiom: Compound, names: Names) -> str:
    def curie(iri: str) -> str:
        if not _CURIE.fullmatch(found := names.curie(iri) or ""):
            raise _CannotHoldError(f"<{iri}> has no CURIE")
        return found

    match _named_subject(axiom, (SUBCLASS,)):
        case subject, str(parent):
            return f"create edge {curie(subject)} rdfs:subClassOf {curie(parent)}\n"
        case subject, ("ObjectSomeValuesFrom", str(role), str(filler)):
            return f"create edge {curie(subject)} {curie(role)} {curie(filler)}\n"
    raise _CannotHoldError("its right side is a nested expression")


def write_exports(entries: list[Entry], ontology: Ontology, folder: Path) -> list[Export]:
    def export(name: str, line: Callable[[Compound, Names], Any], join: Callable[[list[Any]], str]) -> Export:
        lines, left_out = [], []
        for entry in entries:
            try:
                lines.append(line(entry.axiom, ontology.names))
            except _CannotHoldError as why:
                left_out.append((entry, str(why)))
        write_text(ontology.output_path(folder / name), join(lines))
        return Export(folder / name, len(lines), left_out)

    return [
        export(OWL_EXPORT, lambda axiom, _: axiom, lambda _: _owl_text(entries, ontology)),
        export(ROBOT_EXPORT, _robot_row, lambda rows: table_text([*_TEMPLATE, *rows])),
        export(KGCL_EXPORT, _kgcl_line, "".join),
    ]
