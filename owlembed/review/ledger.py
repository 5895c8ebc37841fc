"""decisions.tsv: one line for each decision ever made. Lines are only added.

A line says which decision it replaces. So two decisions that were made apart, in two files or on two
branches, show as a conflict however the lines are merged.
"""

import csv
import io
import json
import os
from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from pathlib import Path
from typing import Any

from owlembed.changes import axiom_id
from owlembed.logic.terms import Compound, Term, functional
from owlembed.owl.files import decode
from owlembed.review.manifest import read_axiom
from owlembed.support.cells import from_text, table_text
from owlembed.support.errors import ReadError
from owlembed.support.files import replacing

LEDGER, VERSION = "decisions.tsv", 1
COLUMNS = "when who decision id text reason via was list axiom score evidence details version".split()
_GIT_MARKERS = ("<<<<<<<", "=======", ">>>>>>>", "|||||||")


class Decision(StrEnum):
    PENDING = "pending"
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    CONFLICT = "conflict"

    @property
    def sides(self) -> set["Decision"]:
        return {Decision.ACCEPTED, Decision.REJECTED} if self == "conflict" else {self} - {Decision.PENDING}

    @classmethod
    def of(cls, *decisions: "Decision") -> "Decision":
        """What several decisions come to together."""
        sides = {side for decision in decisions for side in decision.sides}
        return cls.CONFLICT if len(sides) > 1 else next(iter(sides), cls.PENDING)


@dataclass(frozen=True)
class Entry:
    axiom: Compound
    decision: Decision
    via: str
    """The file that it was read from, or else `source`, `terminal`, `command` or `library`."""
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
    new_terms: dict[str, str] = field(default_factory=dict)

    @property
    def id(self) -> str:
        return axiom_id(self.axiom)

    def as_json(self) -> dict[str, Any]:
        when = self.when.isoformat(timespec="microseconds")
        fields = {"id": self.id, "axiom": functional(self.axiom), "text": self.text, "when": when}
        return fields | {key: str(getattr(self, key)) for key in ("decision", "was", "who", "via", "reason")}

    def cells(self) -> list[object]:
        details = {key: value for key in ("annotations", "new_terms") if (value := getattr(self, key))}
        more = {"list": self.list_id, "score": self.score, "evidence": self.evidence, "version": VERSION}
        more["details"] = json.dumps(details) if details else ""
        return [*map((self.as_json() | more).get, COLUMNS)]

    @classmethod
    def from_cells(cls, cells: list[str]) -> "Entry":
        if cells[-1].isdecimal() and int(cells[-1]) > VERSION:
            raise ValueError(f"it has format version {cells[-1]}, for which owlembed needs an upgrade")
        if len(cells) != len(COLUMNS):
            raise ValueError(f"it has {len(cells)} tab-separated columns, not {len(COLUMNS)}")
        row = dict(zip(COLUMNS, cells, strict=True))
        details = dict(json.loads(row["details"] or "{}"))
        return cls(
            read_axiom(row["axiom"]),
            Decision(row["decision"]),
            row["via"],
            from_text(row["reason"]),
            Decision(row["was"]),
            from_text(row["who"]),
            datetime.fromisoformat(row["when"]).astimezone(UTC),
            row["list"],
            row["text"],
            row["score"],
            row["evidence"],
            [(p, v if isinstance(v, str) else tuple(v)) for p, v in details.get("annotations", ())],
            details.get("new_terms", {}),
        )


class Ledger:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._saved = path.read_bytes() if path.exists() else b""
        self.history: dict[Compound, list[Entry]] = defaultdict(list)
        """Each axiom's entries, oldest first."""
        self.unsaved: list[Entry] = []
        rows = csv.reader(io.StringIO(decode(self._saved, path)), dialect="excel-tab")
        try:
            lines = (row for row in rows if "".join(row).strip() and not row[0].startswith(_GIT_MARKERS))
            entries = [Entry.from_cells(row) for row in lines if row != COLUMNS]
        except (ValueError, TypeError, csv.Error) as problem:
            raise ReadError(
                f"{path}, line {rows.line_num}: {problem}; repair the line, or restore the file"
            ) from None
        for entry in sorted(entries, key=lambda entry: entry.when):
            self.history[entry.axiom].append(entry)

    def state(self, axiom: Compound) -> Decision:
        state = Decision.PENDING
        for entry in self.history.get(axiom, ()):
            state = Decision.of(*state.sides - (entry.was or state).sides, entry.decision)
        return state

    def latest(self, axiom: Compound, decision: Decision) -> Entry:
        return next(entry for entry in reversed(self.history[axiom]) if decision in entry.decision.sides)

    def add(self, entry: Entry) -> None:
        """It is dated after the axiom's other entries, even if another machine's clock was ahead."""
        history = self.history[entry.axiom]
        when = max([datetime.now(UTC), *(last.when + timedelta(microseconds=1) for last in history[-1:])])
        history.append(replace(entry, when=when))
        self.unsaved.append(history[-1])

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
