"""Reads the decisions in a table: our sheet or workbook, or a reviewer's file from the page."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from owlembed.changes import Action, Change, axiom_id
from owlembed.owl.names import one_line
from owlembed.review.ledger import CHANGE_ID, Decision, Entry, Ledger
from owlembed.review.notation import Notation
from owlembed.review.readings import Reading, correcting
from owlembed.review.records import read_axiom
from owlembed.review.sheet import CORRECTABLE, correctable_cells
from owlembed.support.errors import QueryError, ReadError
from owlembed.support.tables import Row, Table, read_table

_OPTIONAL = ("correction", "reason", "who", "when", *CORRECTABLE)
_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")
_SWALLOWED_ROW = re.compile(rf"\n(?:[^\n]*[\t,;|])?{CHANGE_ID.pattern}[\t,;|]\S*[\t,;|]")


class Known(NamedTuple):
    """A change that an id may name, with the cells that were written for it, where those are on record."""

    change: Change
    cells: Mapping[str, str]


class _Line(NamedTuple):
    row: Row
    change: Change
    edits: dict[str, str]
    """The correctable cells that differ from what was written."""
    written: Mapping[str, str]


def read_decision_table(path: Path) -> Table:
    return read_table(path, ("id", "decision"), _OPTIONAL, above_header=True)


def _spellings(character: str) -> str:
    """A pattern for a character as it is, lost in a legacy encoding, or opened in one by mistake."""
    if character.isascii():
        return re.escape(character)
    misread = (character.encode(errors="replace").decode(name, "replace") for name in ("cp1252", "mac_roman"))
    patterns = [re.escape(one_line(text)).replace("\ufffd", ".?") + " ?" for text in misread]
    return f"(?:{character}|[?\ufffd]{{1,2}}|{'|'.join(patterns)})"


def _is_respelt(cell: str, written: str) -> bool:
    """Whether opening and saving may have made this of what was written."""
    cell, written = (normalize("NFC", text).translate(_STRAIGHT_QUOTES) for text in (cell, written))
    if cell in (written, written.removeprefix("'")) or (
        cell in ("TRUE", "FALSE") and cell == written.upper()
    ):
        return True
    with suppress(ValueError):  # a label such as 007 or 1E3 is taken for a number
        return float(cell) == float(written)
    return not written.isascii() and re.fullmatch("".join(map(_spellings, written)), cell) is not None


def _saving_time(cell: str) -> str:
    with suppress(ValueError, OverflowError):
        time = datetime.fromisoformat(cell)
        return (time.astimezone(UTC) if time.tzinfo else time).strftime("%Y-%m-%dT%H:%M:%S.%f")
    return ""


@dataclass
class SheetReader:
    look_up: Callable[[str], Known | None]
    notation: Notation
    ledger: Ledger
    reading: Reading

    def read(self, table: Table, via: str) -> None:
        """Raises ReadError, having read nothing, if the table as a whole cannot be trusted."""
        for row in table.rows:
            if any(_SWALLOWED_ROW.search(cell) for cell in row.cells.values()):
                raise ReadError(f'{row.place} has a stray quote; remove the " at the start of the cell')
        lines = [line for row in table.rows if (line := self._line(row))]
        self._refuse_sorted_columns(lines)
        self._check_question_marks(table)
        for line in lines:
            try:
                self.reading.entries += self._entries(line, via)
            except QueryError as problem:
                what = "the correction"
                if not line.row.cells.get("correction"):
                    name = next(iter(line.edits))
                    what = f"its {name} was changed from {line.written[name][:60]!r}, and"
                self.reading.problems.append(f"{line.row.place}: {what} cannot be read: {problem}")

    def _line(self, row: Row) -> _Line | None:
        """By the row's id. Its axiom serves for a list of which nothing is left."""
        key, cells = row.cells["id"].lower(), row.cells
        known = self.look_up(key)
        if not known:
            with suppress(ValueError):
                change = self.notation.addition(read_axiom(cells.get("axiom", "")))
                known = Known(change, {}) if change.id == key else None
        if not known:
            # A title or a total has nothing under these columns.
            if any(cells.get(name) for name in ("decision", "correction")) and (key or self._decides(row)):
                self.reading.problems.append(
                    f"{row.place}: {key[:40]!r} is the id of no row of this folder; restore the id"
                )
            return None
        with suppress(ValueError):
            other = self.look_up(axiom_id(read_axiom(cells.get("axiom", ""))))
            if other and other.change.axiom != known.change.axiom and self._is_another_row(row, other):
                raise ReadError(f"{row.place}: its id is not that of its axiom; was one column sorted alone?")
        written = correctable_cells(known.change, self.notation) | dict(known.cells)
        filled = {name: one_line(cells[name]) for name in CORRECTABLE if cells.get(name)}
        edits = {
            name: cell for name, cell in filled.items() if not _is_respelt(cell, one_line(written[name]))
        }
        return _Line(row, known.change, edits, written)

    def _is_another_row(self, row: Row, other: Known) -> bool:
        """Whether its other cells go with its axiom too, so that it is the id that has changed."""
        written = correctable_cells(other.change, self.notation) | dict(other.cells)
        return "text" in row.cells and _is_respelt(row.cells["text"], written["text"])

    @staticmethod
    def _decides(row: Row) -> bool:
        decision = Reading().decision(row.cells["decision"], "")
        return bool(row.cells.get("correction") or (decision and decision.sides))

    def _refuse_sorted_columns(self, lines: list[_Line]) -> None:
        """Cells that have only changed places are no corrections, and no decision beside them is safe."""
        for name in CORRECTABLE:
            edited = [line for line in lines if name in line.edits]
            moved = Counter(line.edits[name] for line in edited) & Counter(
                line.written[name] for line in edited
            )
            if moved.total() > 1 and 2 * moved.total() > len(edited):
                raise ReadError(
                    f"{edited[0].row.place}: its id is not that of its {name}; was one column sorted alone?"
                )

    def _check_question_marks(self, table: Table) -> None:
        """A legacy encoding writes both ✓ and ✗ as ?, which is also a word for pending."""
        marked = [row for row in table.rows if re.fullmatch(r"\?+", row.cells["decision"])]
        if not marked or table.encoding == "unicode":
            return
        message = (
            f"{marked[0].place}: ? may be a ✓ or a ✗ that was lost in saving; "
            "save as .xlsx or CSV UTF-8, or write yes, no or unsure"
        )
        if table.encoding == "ascii" and any(map(self._decides, table.rows)):
            self.reading.notes.append(message)  # this curator decides in words
        else:
            self.reading.problems.append(message)

    def _entries(self, line: _Line, via: str) -> list[Entry]:
        cells, place = line.row.cells, line.row.place
        typed = one_line(cells.get("correction", ""))
        word = "?" if re.fullmatch(r"\?+", cells["decision"]) else cells["decision"]
        decision = self.reading.decision(word, place, corrected=bool(typed or line.edits))
        if decision is None:
            return []
        who = one_line(cells.get("who", ""))
        entry = Entry(line.change, decision, via, cells.get("reason", ""), who=who, signed=bool(who))
        entry = replace(entry, saved=_saving_time(cells.get("when", "")))
        if typed and word and decision == Decision.PENDING:  # a correction that its author is unsure of
            return [replace(entry, reason="; ".join(filter(None, [entry.reason, f"perhaps {typed}"])))]
        if typed or (line.edits and decision == Decision.ACCEPTED):
            wording = typed or " | ".join(line.edits.values())
            correction = self._recorded(line.change, wording) or self._correction(line, typed)
            if correction != line.change:
                return correcting(entry, correction, wording)
            if not word:
                entry = replace(entry, decision=Decision.ACCEPTED)
        elif line.edits and decision == Decision.PENDING and self.ledger.state(line.change) == decision:
            self.reading.notes.append(f"{place} was edited; write yes as its decision to record that")
        return [entry]

    def _recorded(self, change: Change, wording: str) -> Change | None:
        """What the same words were taken for before, since names may have changed meanwhile."""
        for entry in reversed(self.ledger.history.get(change, ())):
            if entry.wording == wording:
                return self.ledger.by_id.get(entry.correction)
        return None

    def _correction(self, line: _Line, typed: str) -> Change:
        change, edits = line.change, line.edits
        if typed:
            return self.notation.corrected(change, typed)
        if change.action in (Action.REMOVE, Action.CREATE, Action.FLAG):
            raise QueryError("restore the row's cells, and write your axiom under correction")
        versions = {
            self.notation.corrected(change, edits[name]) for name in ("text", "axiom") if name in edits
        }
        if "subject" in edits or "object" in edits:
            versions.add(self.notation.with_cells(change, edits.get("subject"), edits.get("object")))
        versions.discard(change)
        if len(versions) > 1:
            raise QueryError(
                f"its edited cells disagree ({', '.join(edits)}); write the axiom under correction"
            )
        return versions.pop() if versions else change
