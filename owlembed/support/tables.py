"""Reads a table as people and spreadsheets save it: a workbook, or text with any usual separator."""

import csv
import io
import warnings
import zipfile
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from owlembed.support.cells import from_text
from owlembed.support.errors import ReadError

TEXT_SUFFIXES = (".tsv", ".csv", ".txt", ".tab")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
UNREAD_SUFFIXES = (".xls", ".xlsb", ".ods", ".fods", ".numbers")
"""Spreadsheets that are refused, with advice on how to save them."""
TABLE_SUFFIXES = (*TEXT_SUFFIXES, *WORKBOOK_SUFFIXES, *UNREAD_SUFFIXES)

_SEPARATORS = "\t,;|"
_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_MOST_UNPACKED = 1 << 30


class NoHeaderError(ReadError):
    """The file is readable, but no row of it names the columns that are needed."""


class Row(NamedTuple):
    place: str
    """Where it is, for a message: the file and the row's number."""
    cells: dict[str, str]
    """By column name in lower case. Every column of the header is there."""


@dataclass
class Table:
    rows: list[Row]
    """Those that are not empty, without the header."""
    encoding: str
    """`unicode`; `legacy`; or `ascii`, which may be either. A legacy encoding writes ? for what it lacks."""


@dataclass
class _Header:
    """What the caller knows about the columns."""

    required: Collection[str]
    optional: Collection[str]
    aliases: Mapping[str, str]

    def names(self, cells: list[str]) -> list[str]:
        folded = (" ".join(cell.lower().split()) for cell in cells)
        return [self.aliases.get(name, name) for name in folded]

    def find(self, grid: list[list[str]]) -> int | None:
        """The header is wherever a title or a sort has left it."""
        fitting = (i for i, cells in enumerate(grid) if set(self.required) <= set(self.names(cells)))
        return next(fitting, None)

    def rows(self, grid: list[list[str]], where: str, above: bool) -> Iterator[Row]:
        start = self.find(grid)
        if start is None:
            return
        columns = self.names(grid[start])
        for name in (*self.required, *self.optional):
            if columns.count(name) > 1:
                raise ReadError(f"{where} has more than one {name} column; rename all but one")
        for index in range(0 if above else start, len(grid)):
            cells = [from_text(cell.strip()) for cell in grid[index]]
            if any(cells) and self.names(cells) != columns:
                padded = cells + [""] * (len(columns) - len(cells))
                yield Row(f"{where}, row {index + 1}", dict(zip(columns, padded, strict=False)))


def read_table(
    path: Path,
    required: Collection[str],
    optional: Collection[str] = (),
    *,
    aliases: Mapping[str, str] | None = None,
    above_header: bool = False,
) -> Table:
    """The rows under a header with the `required` columns, from every worksheet that has one.

    `aliases` gives other names for columns. `above_header` also gives the rows that sorting put there.
    """
    header = _Header(required, optional, aliases or {})
    try:
        data = path.read_bytes()
    except OSError as problem:
        raise ReadError(f"cannot read {path}: {problem.strerror}") from None
    if path.suffix.lower() in UNREAD_SUFFIXES or data.startswith(_OLD_EXCEL):
        raise ReadError(
            f"{path} is in a format that cannot be read; save it as .xlsx, with no password, or as CSV"
        )
    if data.startswith(_ZIP):
        grids, encoding = _worksheets(data, path), "unicode"
    else:
        text, encoding = _decode(data)
        grids = {str(path): _text_grid(text, path, header)}
    if all(header.find(grid) is None for grid in grids.values()):
        raise NoHeaderError(f"{path} has no row of column names with {' and '.join(required)}")
    rows = [row for where, grid in grids.items() for row in header.rows(grid, where, above_header)]
    return Table(rows, encoding)


def allow_long_cells(text: str) -> None:
    """The csv module refuses a cell of over 128 KiB, and has only a global setting for that."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))


def _decode(data: bytes) -> tuple[str, str]:
    from bs4 import UnicodeDammit  # slow to import, and most commands read no table

    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    is_unicode = (decoded.original_encoding or "").startswith("utf")
    return decoded.unicode_markup or "", "ascii" if data.isascii() else "unicode" if is_unicode else "legacy"


def _text_grid(text: str, path: Path, header: _Header) -> list[list[str]]:
    """The separator is the one that gives the header the most columns."""
    allow_long_cells(text)

    def width(separator: str) -> int:
        for cells in csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True):
            if header.find([cells]) is not None:
                return len(cells)
        return 0

    # With one column, a comma in a cell is more likely part of it than a separator: tabs win a tie.
    separator = max(_SEPARATORS, key=width)
    columns = width(separator)
    if not columns:
        return []
    lines = io.StringIO(text, newline=None).readlines()
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=separator != "\t")
    grid, start = list[list[str]](), 0
    try:
        for cells in reader:
            if _are_rows(lines[start : reader.line_num], separator, columns):
                raise csv.Error
            grid.append(cells)
            start = reader.line_num
    except csv.Error:
        raise ReadError(
            f'{path}, line {start + 1} has a stray quote; remove the " at the start of the cell'
        ) from None
    return grid


def _are_rows(lines: list[str], separator: str, columns: int) -> bool:
    """Whether the lines of one record are whole rows, which two stray quotes have joined."""
    telling = columns > 2 or (columns == 2 and separator == "\t")  # prose has commas too
    return telling and len(lines) > 1 and all(line.count(separator) >= columns - 1 for line in lines)


def _worksheets(data: bytes, path: Path) -> dict[str, list[list[str]]]:
    import openpyxl  # slow to import, and most commands read no workbook

    grids = {}
    try:
        if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()) > _MOST_UNPACKED:
            raise ValueError("it unpacks to more than 1 GiB")
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions that it skips
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # some programs record too few rows
                where = f"{path}, sheet {sheet.title}" if len(book.worksheets) > 1 else str(path)
                grids[where] = [[_cell_text(cell) for cell in row] for row in sheet.values]
    except Exception as problem:  # openpyxl lets the errors of zip, XML and its own classes through
        raise ReadError(
            f"{path} is not a whole Excel workbook ({problem}); save it again as .xlsx, or as CSV"
        ) from None
    return grids


def _cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)
