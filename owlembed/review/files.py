"""Which of a folder's files may hold decisions."""

from collections.abc import Iterator
from pathlib import Path

from owlembed.review.exports import EXPORTS
from owlembed.review.ledger import CHANGE_ID, LEDGER, is_ledger
from owlembed.review.manifest import LIST_IRI
from owlembed.review.protege import OWL_SUFFIXES
from owlembed.review.sheet_reader import read_decision_table
from owlembed.support.errors import ReadError
from owlembed.support.tables import TABLE_SUFFIXES, NoHeaderError, Table

_HIDDEN = (".", "~$")  # the second starts the name of Excel's lock


def is_table(path: Path) -> bool:
    return path.suffix.lower() not in OWL_SUFFIXES


def is_named_as_ours(path: Path) -> bool:
    """Ours, or what "Save as" makes of it, such as `Copy of Suggestions.csv`."""
    return "suggestions" in path.name.lower()


def _has_a_lists_iri(path: Path) -> bool:
    with path.open("rb") as file:
        return LIST_IRI.encode() in file.read(1 << 14)


def curators_files(folder: Path) -> Iterator[Path]:
    """Any table, and the OWL files that were saved from ours."""
    for path in sorted(folder.glob("*")):
        if path.name in (LEDGER, *EXPORTS) or path.name.startswith(_HIDDEN) or not path.is_file():
            continue
        suffix = path.suffix.lower()
        if suffix in OWL_SUFFIXES:
            wanted = is_named_as_ours(path) or _has_a_lists_iri(path)
        else:
            wanted = suffix in TABLE_SUFFIXES or (not suffix and is_named_as_ours(path))
        if wanted:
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
