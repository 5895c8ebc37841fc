"""decisions.tsv: one line for each decision ever made. Lines are only added.

A line says which decision it replaces. So two decisions that were made apart, in two files or on two
branches, show as a conflict however the lines are merged.
"""

import csv
import io
import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from pathlib import Path
from typing import Any

from owlembed.changes import Change
from owlembed.logic.terms import Compound, Term, functional
from owlembed.review.records import Source, change_record, read_change, without_blanks
from owlembed.support.cells import from_text, table_text
from owlembed.support.errors import ReadError
from owlembed.support.files import replacing
from owlembed.support.tables import allow_long_cells

LEDGER, VERSION = "decisions.tsv", 2
COLUMNS = "when who decision id text reason via was list axiom score evidence details version".split()
CHANGE_ID = re.compile(r"(?:ax|rm|re|nt|fl)[0-9a-f]{12}")
IN_SOURCE = "source"
"""The `via` of a line that says that the ontology has the change."""

_GIT_MARKERS = ("<<<<<<<", "=======", ">>>>>>>", "|||||||")
_PLAIN_DETAILS = ("correction", "corrects", "wording", "signed", "saved", "withdraws", "real_iri")


class Decision(StrEnum):
    PENDING = "pending"
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    UNWANTED = "unwanted"
    """True, but not worth stating."""
    CONFLICT = "conflict"

    @property
    def sides(self) -> set["Decision"]:
        if self == Decision.CONFLICT:
            return {Decision.ACCEPTED, Decision.REJECTED}
        return set() if self == Decision.PENDING else {self}

    @classmethod
    def of(cls, *decisions: "Decision") -> "Decision":
        """What several decisions come to together."""
        sides = {side for decision in decisions for side in decision.sides}
        return cls.CONFLICT if len(sides) > 1 else next(iter(sides), cls.PENDING)


@dataclass(frozen=True)
class Entry:
    change: Change
    decision: Decision
    via: str
    """The file that it was read from, or else `source`, `terminal`, `command`, `library` or `agent`."""
    reason: str = ""
    was: Decision | None = None
    """The decision that this one replaces. None until it is known."""
    who: str = ""
    when: datetime = field(default_factory=lambda: datetime.now(UTC))
    list_id: str = ""
    text: str = ""
    score: str = ""
    evidence: str = ""
    annotations: list[tuple[str, Term]] = field(default_factory=list)
    """Those that the curator added in Protégé."""
    correction: str = ""
    """The id of the change that the curator put in this one's place."""
    wording: str = ""
    """That correction as it was typed in a sheet."""
    corrects: str = ""
    """The id of the change in whose place the curator put this one."""
    signed: bool = False
    """Whether the file itself named `who`."""
    saved: str = ""
    """When the reviewer saved the file, if it says so; in UTC, so that it sorts."""
    withdraws: bool = False
    """Whether a file or reviewer takes their own word back, even if the decision stands through another."""
    namesakes: tuple[str, ...] = ()
    """The classes that had a new term's label or definition already when it was asked for."""
    real_iri: str = ""
    """On a line about the creation of a term: the IRI that it has got."""
    source: Source | None = None
    """On the first line, and whenever it changes, so that a ledger alone can find its ontology."""

    @property
    def id(self) -> str:
        return self.change.id

    @property
    def axiom(self) -> Compound:
        return self.change.axiom

    @property
    def voice(self) -> tuple[bool, str]:
        """Who may change this word later: the reviewer who signed it, or else the same file."""
        return self.signed, self.who if self.signed else self.via

    @property
    def is_remark(self) -> bool:
        """Whether it leaves the decision as it was, and only says something."""
        return self.decision == self.was == Decision.PENDING and not self.withdraws

    def brief(self) -> dict[str, str]:
        return {"id": self.id, "axiom": functional(self.axiom), "text": self.text}

    def as_json(self) -> dict[str, Any]:
        return self.brief() | {
            "action": self.change.action.value,
            "when": self.when.isoformat(timespec="microseconds"),
            "decision": str(self.decision),
            "was": str(self.was),
            "who": self.who,
            "via": self.via,
            "reason": self.reason,
            "correction": self.correction or None,
        }

    def cells(self) -> list[object]:
        details = change_record(self.change)
        del details["axiom"]
        details |= {key: getattr(self, key) for key in ("annotations", "namesakes", *_PLAIN_DETAILS)}
        details["source"] = self.source and asdict(self.source)
        details = without_blanks(details)
        row = self.as_json() | {
            "list": self.list_id,
            "score": self.score,
            "evidence": self.evidence,
            "details": json.dumps(details) if details else "",
            "version": VERSION,
        }
        return [row[column] for column in COLUMNS]

    @classmethod
    def from_cells(cls, cells: list[str]) -> "Entry":
        if cells[-1].isdecimal() and int(cells[-1]) > VERSION:
            raise ValueError(f"it has format version {cells[-1]}, for which owlembed needs an upgrade")
        if len(cells) != len(COLUMNS):
            raise ValueError(f"it has {len(cells)} tab-separated columns, not {len(COLUMNS)}")
        row = dict(zip(COLUMNS, cells, strict=True))
        details = dict(json.loads(row["details"] or "{}"))
        if row["version"] == "1":
            details |= _correction_in_version_1(row["reason"])
        return cls(
            change=read_change(details | {"axiom": row["axiom"]}),
            decision=Decision(row["decision"]),
            via=from_text(row["via"]),
            reason=from_text(row["reason"]),
            was=Decision(row["was"]),
            who=from_text(row["who"]),
            when=datetime.fromisoformat(row["when"]).astimezone(UTC),
            list_id=row["list"],
            text=row["text"],
            score=from_text(row["score"]),
            evidence=from_text(row["evidence"]),
            annotations=[
                (p, v if isinstance(v, str) else tuple(v)) for p, v in details.get("annotations", ())
            ],
            namesakes=tuple(details.get("namesakes", ())),
            source=Source(**details["source"]) if "source" in details else None,
            **{key: details[key] for key in _PLAIN_DETAILS if key in details},
        )


def _correction_in_version_1(reason: str) -> dict[str, str]:
    """That version tied a correction to its original through the reason alone."""
    words, _, key = reason.rpartition(" ")
    detail = {"corrected to": "correction", "corrects": "corrects"}.get(words)
    return {detail: key} if detail and CHANGE_ID.fullmatch(key) else {}


def is_ledger(path: Path) -> bool:
    """Whether a file is one of ours, as against another table of that name."""
    if not path.is_file():
        return False
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return "\t".join(COLUMNS) in file.read(1000)


class Ledger:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._saved = path.read_bytes() if path.exists() else b""
        self.history: dict[Change, list[Entry]] = defaultdict(list)
        """Each change's entries, oldest first."""
        self.by_id: dict[str, Change] = {}
        self.source: Source | None = None
        self.list_id = ""
        """Of the latest line."""
        self.real_iris: dict[str, str] = {}
        """What the provisional IRIs of new terms have become."""
        self.unsaved: list[Entry] = []
        for entry in sorted(self._parse(), key=lambda entry: entry.when):
            self._file(entry)

    def _parse(self) -> list[Entry]:
        try:
            text = self._saved.decode("utf-8-sig")
        except UnicodeDecodeError:
            raise ReadError(f"{self.path} is not UTF-8 text any more; restore the file") from None
        allow_long_cells(text)
        rows = csv.reader(io.StringIO(text, newline=None), dialect="excel-tab")
        try:
            lines = (row for row in rows if "".join(row).strip() and not row[0].startswith(_GIT_MARKERS))
            return [Entry.from_cells(row) for row in lines if row != COLUMNS]
        except (ValueError, TypeError, KeyError, AttributeError, csv.Error) as problem:
            raise ReadError(
                f"{self.path}, line {rows.line_num}: {problem}; repair the line, or restore the file"
            ) from None

    def _file(self, entry: Entry) -> None:
        self.history[entry.change].append(entry)
        self.by_id[entry.id] = entry.change
        self.source, self.list_id = entry.source or self.source, entry.list_id
        if entry.real_iri:  # after an edit was undone, the same identifier may be given to another term
            self.real_iris = {old: new for old, new in self.real_iris.items() if new != entry.real_iri}
            self.real_iris[entry.change.new_terms[0].iri] = entry.real_iri

    def entries(self) -> Iterator[Entry]:
        for history in self.history.values():
            yield from history

    def standing(self, change: Change) -> dict[Decision, Entry]:
        """The decisions that no later line has replaced, each with its latest line."""
        standing: dict[Decision, Entry] = {}
        for entry in self.history.get(change, ()):
            if entry.was in (None, Decision.CONFLICT):
                standing.clear()
            elif entry.was:
                standing.pop(entry.was, None)
            standing |= dict.fromkeys(entry.decision.sides, entry)
        return {decision: standing[decision] for decision in Decision if decision in standing}

    def state(self, change: Change | Compound) -> Decision:
        """An axiom stands for its addition."""
        return Decision.of(*self.standing(change if isinstance(change, Change) else Change.add(change)))

    def in_state(self, decision: Decision) -> list[Entry]:
        """The latest line of each change that has this decision and no other."""
        standings = map(self.standing, self.history)
        return [standing[decision] for standing in standings if standing.keys() == {decision}]

    def add(self, entry: Entry) -> None:
        """It is dated after the change's other entries, even if another machine's clock was ahead."""
        when = datetime.now(UTC)
        if history := self.history.get(entry.change):
            when = max(when, history[-1].when + timedelta(microseconds=1))
        self.unsaved.append(replace(entry, when=when))
        self._file(self.unsaved[-1])

    def save(self) -> None:
        """All of the new lines reach the disk, or none. The caller holds the folder's lock."""
        if not self.unsaved:
            return
        head = self._saved.removesuffix(b"\n") + b"\n" if self._saved else table_text([COLUMNS]).encode()
        data = head + table_text(entry.cells() for entry in self.unsaved).encode(errors="replace")
        with replacing(self.path) as draft, draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        self._saved, self.unsaved = data, []
