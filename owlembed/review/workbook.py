"""suggestions.xlsx: the briefings as a workbook for Excel and LibreOffice. `sheet.py` reads it back."""

import io
import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from openpyxl import Workbook
from openpyxl.formatting.rule import Rule
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.styles.differential import DifferentialStyle
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation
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
    "its definition": 52,
    "other term": 22,
    "other definition": 52,
    "current parents": 30,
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
_LONGEST_LINK = 2000  # Excel takes a file with a longer one for damaged
_WRAPPED = Alignment(wrap_text=True, vertical="top")
_LINK_FONT = Font(name="Calibri", size=11, color="3450C5", underline="single")
_YELLOW = PatternFill("solid", fgColor="FFFBE6")


class _Linked(NamedTuple):
    text: str
    link: str


def _lines(reasons: Iterable[str]) -> str:
    return "\n".join(f"• {reason}" for reason in reasons)


def _named(cards: Sequence[TermCard]) -> _Linked:
    """A cell holds one link, which is that of the first term."""
    text = "\n".join(f"{card.label} ({card.curie or 'new'})" for card in cards)
    return _Linked(text, cards[0].link if cards else "")


def _defined(cards: Sequence[TermCard]) -> str:
    if len(cards) == 1:
        return cards[0].definition
    return "\n".join(f"{card.label}: {card.definition}" for card in cards if card.definition)


def _cells(briefing: Briefing) -> dict[str, str | float | _Linked]:
    finding, first, others = briefing.finding, briefing.terms[:1], briefing.terms[1:]
    case = briefing.case
    warnings = [f"it may exist already: {card.label} ({card.curie})" for card in briefing.duplicates]
    return {
        "rank": finding.rank,
        "statement": plain(briefing.sentence),
        "evidence for": _lines([*case.supporting, *case.consequences]),
        "evidence against": _lines([*case.opposing, *warnings]),
        "term": _named(first),
        "its definition": _defined(first),
        "other term": _named(others),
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


def _put(sheet: Worksheet, row: int, column: int, value: str | float | _Linked) -> None:
    cell = sheet.cell(row, column)
    cell.alignment = _WRAPPED
    if isinstance(value, _Linked):
        if 0 < len(value.link) <= _LONGEST_LINK and not _NOT_IN_XML.search(value.link):
            cell.hyperlink = value.link
            cell.font = _LINK_FONT
        value = value.text
    if not isinstance(value, str):
        cell.value = value
        return
    cell.number_format = "@"  # what is typed here later stays text too
    if value:
        cell.value = _NOT_IN_XML.sub(" ", value)
        cell.data_type = "s"  # openpyxl would make a formula of text that starts with =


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
    sheet = workbook.worksheets[0]
    sheet.title = "suggestions"
    _write_header(sheet)
    for row, briefing in enumerate(briefings, 2):
        cells = _cells(briefing)
        for column, name in enumerate(_WIDTHS, 1):
            _put(sheet, row, column, cells.get(name, ""))
            if name in _TO_FILL:
                sheet.cell(row, column).fill = _YELLOW
    sheet.auto_filter.ref = sheet.dimensions  # sorting moves whole rows, so each keeps its id
    letter = get_column_letter(list(_WIDTHS).index("decision") + 1)
    _offer_decisions(sheet, f"{letter}2:{letter}{max(sheet.max_row, 2)}")

    instructions = workbook.create_sheet("how to")
    instructions.column_dimensions["A"].width = 110
    for row, line in enumerate(_INSTRUCTIONS, 1):
        _put(instructions, row, 1, line)
    return _undated(workbook)
