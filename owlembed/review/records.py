"""Changes, findings and sources as JSON, for the manifest and the ledger. Readers raise ValueError."""

import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from owlembed.changes import Action, Basis, Change, Finding, NewTerm, Reason, Suggestion
from owlembed.logic.terms import Compound, functional
from owlembed.ontology.ontology import Ontology
from owlembed.owl.document import no_entities
from owlembed.owl.names import Names
from owlembed.owl.query import is_functional, parse
from owlembed.support.errors import OwlembedError

Record = dict[str, Any]
_PLAIN_FIELDS = ("weak", "fault", "tier", "pattern")
_NO_NAMES = Names([], no_entities(), ())


@lru_cache(maxsize=1 << 15)  # each query in the library looks at the nearby folders afresh
def read_axiom(text: str) -> Compound:
    """From functional syntax with full IRIs."""
    try:
        if is_functional(text):
            return tuple(parse(text, _NO_NAMES))
    except OwlembedError:
        pass
    raise ValueError(f"{text[:60]!r} is not an axiom")


def without_blanks(record: Mapping[str, Any]) -> Record:
    return {key: value for key, value in record.items() if value}


def change_record(change: Change) -> Record:
    """A plain addition is its axiom and nothing else."""
    return without_blanks(
        {
            "axiom": functional(change.axiom),
            "action": None if change.action == Action.ADD else change.action.value,
            "old": change.old and functional(change.old),
            "terms": [without_blanks(asdict(term)) for term in change.new_terms],
        }
    )


def read_change(record: Record) -> Change:
    """Older formats have `new_terms`, a label for each IRI, in the place of `terms`."""
    terms = [NewTerm(iri, label) for iri, label in record.get("new_terms", {}).items()]
    for fields in record.get("terms", ()):
        terms.append(NewTerm(**fields | {"synonyms": tuple(fields.get("synonyms", ()))}))
    action = Action(record.get("action", Action.ADD))
    match action:
        case Action.ADD:
            return Change.add(read_axiom(record["axiom"]), terms)
        case Action.REMOVE | Action.FLAG:
            return Change(action, read_axiom(record["axiom"]))
        case Action.REPLACE:
            return Change(
                Action.REPLACE, read_axiom(record["axiom"]), read_axiom(record["old"]), tuple(terms)
            )
        case Action.CREATE:
            (term,) = terms
            return Change.create(term)


def finding_record(finding: Finding) -> Record:
    record = {"rank": finding.rank, "score": finding.score, "text": finding.text}
    record |= change_record(finding.change)
    record["reasons"] = [without_blanks(reason.as_json()) for reason in finding.reasons]
    record |= without_blanks({key: getattr(finding, key) for key in _PLAIN_FIELDS})
    if finding.alternatives:
        record["alternatives"] = list(map(change_record, finding.alternatives))
    if isinstance(finding, Suggestion) and finding.agreement is not None:
        record["agreement"] = finding.agreement
    return record


def read_finding(record: Record) -> Finding:
    reasons = tuple(
        Reason(Basis(r["basis"]), r.get("text", ""), r.get("against", False), r.get("quote", ""))
        for r in record["reasons"]
    )
    common = record["rank"], record["score"], read_change(record), record["text"], reasons
    fields = {key: record[key] for key in _PLAIN_FIELDS if key in record}
    fields["alternatives"] = tuple(map(read_change, record.get("alternatives", ())))
    if "fault" in record:
        return Finding(*common, **fields)
    return Suggestion(*common, **fields, agreement=record.get("agreement"))


def path_from(folder: Path, path: Path) -> str:
    """Relative, so that both can move together. Windows has no such path to another drive."""
    try:
        return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()
    except ValueError:
        return path.resolve().as_posix()


def shortened(path: Path) -> Path:
    """As seen from the current folder, for messages."""
    return Path(path_from(Path(), path))


@dataclass(frozen=True)
class Source:
    """The ontology that a folder is about, and how it was read. Paths are relative to the folder."""

    path: str
    iri: str | None
    reading: Record
    """The read options that were set."""

    @classmethod
    def of(cls, ontology: Ontology, folder: Path) -> "Source":
        reading = without_blanks(asdict(ontology.options))
        reading = {key: list(value) if isinstance(value, tuple) else value for key, value in reading.items()}
        if "catalog" in reading:
            reading["catalog"] = path_from(folder, reading["catalog"])
        return cls(path_from(folder, ontology.path), ontology.documents[0].iri, reading)

    def is_of(self, ontology: Ontology, folder: Path) -> bool:
        same_iri = self.iri is not None and self.iri == ontology.documents[0].iri
        return same_iri or (folder / self.path).resolve() == ontology.path.resolve()

    def load_keywords(self, folder: Path) -> Record:
        keywords = dict(self.reading)
        if "catalog" in keywords:
            keywords["catalog"] = shortened(folder / keywords["catalog"])
        return keywords
