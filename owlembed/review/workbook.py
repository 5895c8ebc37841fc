"""suggestions.xlsx: the briefings as a workbook for Excel and LibreOffice. `sheet.py` reads it back."""

import io
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from openpyxl import Workbook
from openpyxl.cell.cell import Cell, MergedCell
from openpyxl.formatting.rule import Rule
from openpyxl.styles import Alignment, Border, Font, NamedStyle, PatternFill, Side
from openpyxl.styles.differential import DifferentialStyle
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.dimensions import RowDimension
from openpyxl.worksheet.worksheet import Worksheet
from openpyxl.writer.excel import ExcelWriter

from owlembed.review.briefing import Briefing, TermCard
from owlembed.review.sentences import plain

WORKBOOK = "suggestions.xlsx"
_WIDTHS = {
    "rank": 8,
    "statement": 44,
    "decision": 13,
    "correction": 22,
    "reason": 22,
    "evidence for": 44,
    "evidence against": 32,
    "term": 22,
    "its link": 16,
    "its definition": 52,
    "other term": 22,
    "other link": 16,
    "other definition": 52,
    "current parents": 44,
    "replaces": 22,
    "alternatives": 44,
    "tier": 10,
    "score": 9,
    "kind": 12,
    "branch": 22,
    "pattern": 22,
    "in Manchester syntax": 44,
    "id": 18,
}
_TO_FILL = ("decision", "correction", "reason")
_DECISION_COLOURS = {"accept": "CDEBD7", "reject": "F8D3CF", "correct": "D6DDF8", "unwanted": "F6E3B9"}
_INSTRUCTIONS = (
    "Each row of the sheet “suggestions” proposes a change to the ontology. Fill in the yellow columns.",
    "accept: make this change.",
    "reject: it is wrong.",
    "correct: write the axiom as it should be under “correction”, as in: 'fig jam' SubClassOf jam. "
    "You can copy one from “alternatives”.",
    "unwanted: it is true, but not worth stating.",
    "Leave the decision empty to skip a row. Sort and filter as you like, and keep the column “id”.",
    "Save the workbook, and put it in the review folder or send it to whoever sent it to you.",
)
_NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_LINE_HEIGHT, _MOST_LINES, _WRAP_WASTE = 15, 12, 1.1
_LONGEST_LINK = 2000  # Excel takes a file with a longer one for damaged


class _Linked(NamedTuple):
    text: str
    link: str


class _Refitted(RowDimension):
    """A height to open with. It is not marked as custom, so a spreadsheet may fit the row again."""

    @property
    def customHeight(self) -> bool:
        return False


def _height(cells: Mapping[str, object]) -> int:
    """In points. Not every program fits wrapped text when it opens a file."""
    lines = [
        sum(1 + int(len(line) * _WRAP_WASTE / _WIDTHS[name]) for line in text.split("\n"))
        for name, text in cells.items()
        if isinstance(text, str)
    ]
    return _LINE_HEIGHT * min(max(lines), _MOST_LINES)


def _lines(reasons: Iterable[str]) -> str:
    return "\n".join(f"• {reason}" for reason in reasons)


def _linked(cards: Sequence[TermCard]) -> _Linked | str:
    """A cell holds one link, which is that of the first term."""
    return _Linked(cards[0].curie, cards[0].link) if cards else ""


def _defined(cards: Sequence[TermCard]) -> str:
    if len(cards) == 1:
        return cards[0].definition
    return "\n".join(f"{card.label}: {card.definition}" for card in cards if card.definition)


def _cells(briefing: Briefing) -> dict[str, str | float | _Linked]:
    finding, first, others = briefing.finding, briefing.terms[:1], briefing.terms[1:]
    case = briefing.case
    return {
        "rank": finding.rank,
        "statement": plain(briefing.sentence),
        "evidence for": _lines([*case.supporting, *case.consequences]),
        "evidence against": _lines(case.opposing),
        "term": "\n".join(card.label for card in first),
        "its link": _linked(first),
        "its definition": _defined(first),
        "other term": "\n".join(card.label for card in others),
        "other link": _linked(others),
        "other definition": _defined(others),
        "current parents": "\n".join(line for card in first for line in (*card.parents, *card.relations)),
        "replaces": "\n".join(briefing.replaced),
        "alternatives": "\n".join(alternative.manchester for alternative in briefing.alternatives),
        "tier": briefing.tier,
        "score": round(finding.score, 3),
        "kind": briefing.kind,
        "branch": briefing.branch,
        "pattern": finding.pattern or "",
        "in Manchester syntax": briefing.text,
        "id": finding.id,
    }


def _add_styles(workbook: Workbook) -> None:
    """The format `@` keeps text what is typed later, too."""
    ordinary, blue = (
        Font(name="Calibri", size=11),
        Font(name="Calibri", size=11, color="3450C5", underline="single"),
    )
    for style in (
        NamedStyle("number", ordinary),
        NamedStyle("text", ordinary, number_format="@"),
        NamedStyle("link", blue, number_format="@"),
        NamedStyle("to fill", ordinary, PatternFill("solid", fgColor="FFFBE6"), number_format="@"),
    ):
        style.alignment = Alignment(horizontal="left", vertical="top", wrap_text=True)
        style.border = Border(bottom=Side("thin", color="D9D9D9"))
        workbook.add_named_style(style)


def _put(cell: Cell | MergedCell, value: str | float | _Linked, style: str = "text") -> None:
    assert isinstance(cell, Cell)
    if isinstance(value, _Linked):
        if 0 < len(value.link) <= _LONGEST_LINK and not _NOT_IN_XML.search(value.link):
            cell.hyperlink, style = value.link, "link"
        value = value.text
    if not isinstance(value, str):
        cell.value, style = value, "number"
    elif value:
        cell.value = _NOT_IN_XML.sub(" ", value)
        cell.data_type = "s"  # openpyxl would make a formula of text that starts with =
    cell.style = style


def _write_header(sheet: Worksheet) -> None:
    for column, (name, width) in enumerate(_WIDTHS.items(), 1):
        cell = sheet.cell(1, column, name)
        cell.font = Font(name="Calibri", size=11, bold=True, color="FFFFFF")
        cell.fill = PatternFill("solid", fgColor="2B3445")
        sheet.column_dimensions[get_column_letter(column)].width = width
    sheet.freeze_panes = "D2"  # the statement and the decision stay in sight


def _offer_decisions(sheet: Worksheet, cells: str) -> None:
    """Other words, such as `y`, may be typed too."""
    choices = DataValidation(type="list", formula1=f'"{",".join(_DECISION_COLOURS)}"', allow_blank=True)
    choices.add(cells)
    sheet.add_data_validation(choices)
    for word, colour in _DECISION_COLOURS.items():
        style = DifferentialStyle(fill=PatternFill(bgColor=colour))
        sheet.conditional_formatting.add(
            cells, Rule(type="cellIs", operator="equal", formula=[f'"{word}"'], dxf=style)
        )


def _undated(workbook: Workbook) -> bytes:
    """The same list gives the same bytes, so that version control sees no change."""
    workbook.properties.creator = "owlembed"
    workbook.properties.created = workbook.properties.modified = datetime(2000, 1, 1)
    dated, undated = io.BytesIO(), io.BytesIO()
    ExcelWriter(workbook, ZipFile(dated, "w")).save()
    with ZipFile(dated) as parts, ZipFile(undated, "w") as archive:
        for name in parts.namelist():
            archive.writestr(ZipInfo(name), parts.read(name), ZIP_DEFLATED)
    return undated.getvalue()


def workbook_bytes(briefings: Sequence[Briefing]) -> bytes:
    workbook = Workbook()
    _add_styles(workbook)
    sheet = workbook.worksheets[0]
    sheet.title = "suggestions"
    _write_header(sheet)
    for row, briefing in enumerate(briefings, 2):
        cells = _cells(briefing)
        sheet.row_dimensions[row] = _Refitted(sheet, row, ht=_height(cells))
        for column, name in enumerate(_WIDTHS, 1):
            _put(sheet.cell(row, column), cells.get(name, ""), "to fill" if name in _TO_FILL else "text")
    sheet.auto_filter.ref = sheet.dimensions  # sorting moves whole rows, so each keeps its id
    letter = get_column_letter(list(_WIDTHS).index("decision") + 1)
    _offer_decisions(sheet, f"{letter}2:{letter}{max(sheet.max_row, 2)}")

    instructions = workbook.create_sheet("how to")
    instructions.column_dimensions["A"].width = 150
    for row, line in enumerate(_INSTRUCTIONS, 1):
        _put(instructions.cell(row, 1), line)
    return _undated(workbook)
