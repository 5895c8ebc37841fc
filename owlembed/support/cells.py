"""Tab-separated text that a spreadsheet can open safely."""

import csv
import io
from collections.abc import Iterable

_FORMULA = ("=", "+", "-", "@")


def as_text(cell: str) -> str:
    """A spreadsheet runs a cell that starts like a formula; an apostrophe keeps it text."""
    return "'" + cell if cell.lstrip().startswith(_FORMULA) else cell


def from_text(cell: str) -> str:
    return cell[1:] if as_text(cell[1:]) == cell else cell


def table_text(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, dialect="excel-tab", lineterminator="\n")
    writer.writerows([as_text(str(cell)) for cell in row] for row in rows)
    return text.getvalue()
