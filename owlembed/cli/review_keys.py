"""Reviewing in the terminal: one row at a time, and one key for each decision."""

import os
import re
import sys
from collections.abc import Iterator
from typing import NamedTuple

import typer

from owlembed.changes import Finding
from owlembed.cli.briefing_text import print_briefing
from owlembed.cli.output import say
from owlembed.logic.terms import Compound
from owlembed.review.briefing import Briefer, Briefing
from owlembed.review.ledger import Decision
from owlembed.review.session import Review
from owlembed.support.errors import QueryError, UsageError

_PROMPT = "\n[a]ccept  [r]eject  [c]orrect  [x] unwanted  [s]kip  [w]hy  [u]ndo  [q]uit > "
_LAST_PROMPT = "\nThat was the last.  [u]ndo  [q]uit > "
_DECIDING = {
    "a": Decision.ACCEPTED,
    "y": Decision.ACCEPTED,
    "r": Decision.REJECTED,
    "n": Decision.REJECTED,
    "x": Decision.UNWANTED,
}
_VIA = "terminal"
_MOST_EXAMPLES = 5
_ESCAPES = re.compile(r"\x1b(\[[0-?]*[ -/]*.|O.|.)?")  # an arrow key ends in a letter


def _pressed() -> str:
    """Nothing at the end of the input."""
    if sys.platform == "win32":
        return typer.getchar()[:1]
    import termios
    import tty

    terminal = sys.stdin.fileno()
    usual = termios.tcgetattr(terminal)
    try:
        tty.setcbreak(terminal, termios.TCSANOW)  # typer.getchar would discard keys typed ahead
        return os.read(terminal, 1024).decode(errors="replace")
    finally:
        termios.tcsetattr(terminal, termios.TCSANOW, usual)


def _keys() -> Iterator[str]:
    while pressed := _pressed():
        yield from re.findall(r"[aynrcxpswuq1-9 \x04]", _ESCAPES.sub("", pressed).lower())


class _Step(NamedTuple):
    """One answer, to undo. A skip has no decisions."""

    place: int
    replaced: list[tuple[Finding, Decision]]


def _queue(review: Review) -> list[Finding]:
    """Conflicts come first, those of an earlier list too."""
    listed = {row.change: row for row in review.suggestions}
    conflicts = [
        listed.get(entry.change) or Finding(0, 0, entry.change, entry.text, ())
        for entry, _ in review.conflicts
    ]
    return conflicts + review.pending


class _Dialogue:
    def __init__(self, review: Review) -> None:
        self.review, self.queue, self.briefer = review, _queue(review), Briefer(review.ontology)
        self.keys = _keys()
        self.steps: list[_Step] = []
        self.place = 0
        self.reason = ""

    def _key(self, prompt: str) -> str:
        print(prompt, end="", flush=True)
        key = next(self.keys, "q").replace("\x04", "q")
        print(key)
        return key

    def _line(self, prompt: str) -> str:
        print(prompt, end="", flush=True)
        self.keys = _keys()  # what was typed ahead decides nothing
        return sys.stdin.readline().strip()

    def _is_open(self, row: Finding) -> bool:
        return self.review.state(row) in (Decision.PENDING, Decision.CONFLICT)

    def _pattern_rows(self, row: Finding) -> list[Finding]:
        alike = (other for other in self.queue if row.pattern and other.pattern == row.pattern)
        return [other for other in alike if self.review.state(other) == Decision.PENDING]

    def _show(self, briefing: Briefing) -> None:
        row = briefing.finding
        print(f"\n--- {self.place + 1} of {len(self.queue)} ---")
        print_briefing(briefing)
        for entry in (
            entry for pair in self.review.conflicts for entry in pair if entry.change == row.change
        ):
            say(f"  conflict: {entry.decision} by {entry.who} in {entry.via}")
        if len(alike := self._pattern_rows(row)) > 1:
            say(f"  [p] decides all {len(alike):,} pending rows of this pattern")

    def _advance(self, replaced: list[tuple[Finding, Decision]]) -> None:
        self.steps.append(_Step(self.place, replaced))
        self.place, self.reason = self.place + 1, ""
        while self.place < len(self.queue) and not self._is_open(self.queue[self.place]):
            self.place += 1

    def _decide(self, rows: list[Finding], decision: Decision) -> None:
        replaced = [(row, self.review.state(row)) for row in rows]
        self.review.decide(*((row, decision) for row in rows), reason=self.reason, via=_VIA)
        self._advance(replaced)

    def _correct(self, row: Finding, axiom: str | Compound) -> None:
        replaced = [(row, self.review.state(row))]
        self.review.correct(row, axiom, reason=self.reason, via=_VIA)
        self._advance(replaced)

    def _ask_correction(self, row: Finding) -> None:
        while text := self._line("The axiom as it should be, or just its right side (Enter cancels): "):
            try:
                return self._correct(row, text)
            except (QueryError, UsageError) as problem:
                say(f"error: {problem}")

    def _ask_pattern(self, rows: list[Finding]) -> None:
        for row in rows[:_MOST_EXAMPLES]:
            say(f"  {row.text}")
        key = self._key(f"All {len(rows):,} rows:  [a]ccept  [r]eject  [x] unwanted  [s] cancel > ")
        if key in _DECIDING:
            self._decide(rows, _DECIDING[key])

    def _undo(self) -> None:
        if self.steps:
            self.place, replaced = self.steps.pop()
            self.review.decide(*replaced, reason="undone", via=_VIA)
        self.reason = ""

    def _answer(self, key: str, briefing: Briefing) -> None:
        row = briefing.finding
        if key in _DECIDING:
            self._decide([row], _DECIDING[key])
        elif key in "s ":
            self._advance([])
        elif key == "c":
            self._ask_correction(row)
        elif key == "w":
            self.reason = self._line("Reason for the next decision: ")
        elif key == "p" and (rows := self._pattern_rows(row)):
            self._ask_pattern(rows)
        elif key.isdecimal() and int(key) <= len(briefing.alternatives):
            self._correct(row, briefing.alternatives[int(key) - 1].change.axiom)

    def run(self) -> None:
        while self.queue:
            briefing = self.briefer.brief(self.queue[self.place]) if self.place < len(self.queue) else None
            if briefing:
                self._show(briefing)
            key = self._key(_PROMPT if briefing else _LAST_PROMPT)
            if key == "u":
                self._undo()
            elif key == "q" or not briefing:
                return
            else:
                self._answer(key, briefing)


def ask(review: Review) -> None:
    """Each decision is in the ledger before the next row shows."""
    _Dialogue(review).run()
