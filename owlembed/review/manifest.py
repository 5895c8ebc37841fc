"""The names of a review folder's files and annotations, and review.json: the list as it was written."""

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from owlembed.changes import Basis, Change, Finding
from owlembed.logic.terms import Compound, Term, digest, literal
from owlembed.logic.vocabulary import VOCABULARY
from owlembed.owl.document import COMMENT, OIO, Document
from owlembed.owl.files import read_document
from owlembed.review.records import Record, Source, finding_record, read_finding
from owlembed.support.errors import ReadError

FORMAT, VERSION = "owlembed-review", 3
OWL_FILE, SHEET, MANIFEST = "suggestions.owl", "suggestions.tsv", "review.json"
COPIES, EARLIER = "source", "earlier"
ID, RANK, SCORE, STATUS = (VOCABULARY + name for name in ("id", "rank", "score", "status"))
PROPOSAL = VOCABULARY + "proposal"
"""Holds a change other than an addition, in words, on the term that it is about."""
LIST_IRI = "urn:owlembed:suggestions:"
SOURCE = OIO + "source"
SOURCE_NOTE = SOURCE, literal("owlembed")
PROPERTY_LABELS = {iri: "owlembed " + iri.removeprefix(VOCABULARY) for iri in (ID, RANK, SCORE, STATUS)}


def checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def values(annotations: Iterable[tuple[str, Term]], prop: str) -> list[str]:
    return [value if isinstance(value, str) else value[1] for p, value in annotations if p == prop]


def import_iri(document: Document) -> str:
    return document.iri or "urn:owlembed:source:" + digest(document.path.name)


def list_iri(source_iri: str, axioms: Iterable[Compound]) -> str:
    return LIST_IRI + digest(("Ontology", source_iri, *axioms))


@dataclass(frozen=True)
class Listed:
    """One row of a list, and how the folder's files show it."""

    finding: Finding
    in_owl: bool = True
    """Only then can its absence from suggestions.owl mean anything."""
    cells: dict[str, str] = field(default_factory=dict)
    """What the sheet had in the cells that a curator may correct. Older folders do not say."""

    @property
    def change(self) -> Change:
        return self.finding.change


@dataclass
class Manifest:
    source: Source
    list_id: str
    """Tells the ledger which list a decision was read from."""
    rows: dict[str, Listed] = field(default_factory=dict)
    """By id, in the list's order."""
    checksums: dict[str, str] = field(default_factory=dict)
    namesakes: dict[str, list[str]] = field(default_factory=dict)
    """For each new term, the classes that had its label or definition already."""

    @classmethod
    def read(cls, folder: Path, name: str = MANIFEST) -> "Manifest | None":
        """None if the folder has no manifest of ours."""
        path = folder / name
        if not path.is_file() or FORMAT.encode() not in (data := path.read_bytes()):
            return None
        try:
            fields = json.loads(data)
            if fields["version"] > VERSION:
                raise ReadError(
                    f"{folder} has format version {fields['version']}; upgrade owlembed to open it"
                )
            if fields["version"] == 1:
                fields = _from_version_1(fields, folder)
            if fields["version"] == 2:
                fields = _from_version_2(fields)
            rows = [Listed(read_finding(row), row["in_owl"], row["cells"]) for row in fields["rows"]]
            return cls(
                Source(**fields["source"]),
                fields["list_id"],
                {row.change.id: row for row in rows},
                dict(fields["checksums"]),
                dict(fields["namesakes"]),
            )
        except (ValueError, KeyError, TypeError, AttributeError):
            raise ReadError(f"{path} is damaged; restore it from version control or a backup") from None

    def text(self) -> str:
        rows = [
            finding_record(r.finding) | {"in_owl": r.in_owl, "cells": r.cells} for r in self.rows.values()
        ]
        fields = {
            "format": FORMAT,
            "version": VERSION,
            "source": asdict(self.source),
            "list_id": self.list_id,
        }
        fields |= {"checksums": self.checksums, "namesakes": self.namesakes, "rows": rows}
        return json.dumps(fields, indent=1)

    def is_untouched(self, folder: Path, name: str) -> bool:
        return checksum((folder / name).read_bytes()) == self.checksums.get(name)


def earlier_rows(folder: Path) -> dict[str, Listed]:
    """The rows of the lists that were set aside before all of them had been decided."""
    rows: dict[str, Listed] = {}
    for path in sorted(folder.glob(f"{EARLIER}/*-{MANIFEST}"), key=lambda path: path.stat().st_mtime):
        with suppress(ReadError):  # the row that needed it is then reported
            if manifest := Manifest.read(path.parent, path.name):
                rows |= manifest.rows
    return rows


def _from_version_1(fields: Record, folder: Path) -> Record:
    """Version 1 has the scores and the evidence only in the OWL file."""
    details = {}
    with suppress(ReadError, ValueError):
        document = read_document(folder / OWL_FILE)
        if document.finish:
            document.finish(document.entities)
        for notes in document.axiom_annotations.values():
            for key, score in zip(values(notes, ID), values(notes, SCORE), strict=False):
                details[key] = {"score": float(score), "evidence": "; ".join(values(notes, COMMENT))}
    list_id = digest(fields["checksums"][OWL_FILE])[:8]
    return fields | {"version": 2, "list_id": list_id, "details": details}


def _from_version_2(fields: Record) -> Record:
    """Version 2 has additions only, with the evidence as one text, and new terms as bare labels."""
    rows = []
    for place, (key, axiom) in enumerate(fields["suggestions"].items(), 1):
        row = {"rank": place, "score": 0.0, "evidence": "", "weak": False} | fields["details"].get(key, {})
        evidence = row["evidence"].removeprefix("a weak guess; ") if row["weak"] else row["evidence"]
        row |= {
            "axiom": axiom,
            "new_terms": fields.get("new_terms", {}),
            "text": "",
            "in_owl": True,
            "cells": {},
        }
        row["reasons"] = [{"basis": Basis.NOTE, "text": evidence}] if evidence else []
        rows.append(row)
    reading = {"ignore_imports": True} if fields.get("ignore_imports") else {}
    source = {"path": fields["source"], "iri": fields.get("ontology"), "reading": reading}
    return fields | {"version": 3, "source": source, "rows": rows, "namesakes": {}}
