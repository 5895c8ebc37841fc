"""Findings as a table that reads well at 80 columns: each with its best reason, and its worst objection."""

import shutil
import sys
import textwrap
from collections.abc import Sequence

from owlembed.changes import Finding
from owlembed.cli.output import print_table
from owlembed.review.briefing import Case

_MOST_LINES = 2
_GAP = 3


def _short(reason: str, width: int | None) -> list[str]:
    if width is None:
        return [reason]
    return textwrap.wrap(reason, width, max_lines=_MOST_LINES, placeholder="…")


def _cell(finding: Finding, width: int | None) -> str:
    case, lines = Case.of(finding), [finding.text]
    for reason in (*case.supporting, *case.consequences)[:1]:
        lines += _short(reason, width)
    for objection in case.opposing[:1]:
        lines += _short(f"against: {objection}", width)
    return "\n".join(lines)


def print_findings(findings: Sequence[Finding]) -> None:
    """Long reasons are cut only on a terminal. The tier has a column where the rows have one."""
    columns = {
        ">rank": [str(finding.rank) for finding in findings],
        ">score": [f"{finding.score:.3f}" for finding in findings],
    }
    if any(finding.tier for finding in findings):
        columns["tier"] = [finding.tier or "" for finding in findings]
    width = None
    if sys.stdout.isatty():
        taken = sum(max(map(len, (name.lstrip(">"), *cells))) + _GAP for name, cells in columns.items())
        width = max(shutil.get_terminal_size().columns - taken, 20)
    columns["suggestion"] = [_cell(finding, width) for finding in findings]
    print_table(list(columns), zip(*columns.values(), strict=True))
