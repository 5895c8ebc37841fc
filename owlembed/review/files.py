"""Which of a folder's files may hold decisions."""

from collections.abc import Iterator
from pathlib import Path

from owlembed.review.ledger import CHANGE_ID, LEDGER, is_ledger
from owlembed.review.protege import OWL_SUFFIXES
from owlembed.review.sheet_reader import read_decision_table
from owlembed.support.errors import ReadError
from owlembed.support.tables import TABLE_SUFFIXES, NoHeaderError, Table

_NOT_A_CURATORS = (".", "~$", "accepted.")  # hidden files, Excel's locks, and the exports


def is_table(path: Path) -> bool:
    return path.suffix.lower() not in OWL_SUFFIXES


def is_named_as_ours(path: Path) -> bool:
    """Ours, or what "Save as" makes of it, such as `Copy of Suggestions.csv`."""
    return "suggestions" in path.name.lower()


def curators_files(folder: Path) -> Iterator[Path]:
    """Any table, and the OWL files that are named after ours."""
    for path in sorted(folder.glob("*")):
        if path.name == LEDGER or path.name.startswith(_NOT_A_CURATORS) or not path.is_file():
            continue
        suffix = path.suffix.lower()
        if suffix in TABLE_SUFFIXES or (suffix in OWL_SUFFIXES and is_named_as_ours(path)):
            yield path


def decision_table(path: Path, expected: bool) -> Table | None:
    """None for a table that is about something else, unless it is `expected` to hold decisions."""
    if is_ledger(path):
        raise ReadError(f"{path} is a ledger; add its lines to the folder's {LEDGER}, and move it away")
    try:
        table = read_decision_table(path)
    except NoHeaderError as problem:
        if expected or CHANGE_ID.search(path.read_bytes().replace(b"\0", b"").decode("latin-1")):
            raise ReadError(f"{problem}; restore the header, or move the file out of the folder") from None
        return None
    if expected or any(CHANGE_ID.fullmatch(row.cells["id"].lower()) for row in table.rows):
        return table
    return None
