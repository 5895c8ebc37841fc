"""suggestions.xlsx, as openpyxl and LibreOffice see it."""

import os
import shutil
import subprocess
from pathlib import Path
from zipfile import ZipFile

import openpyxl
import pytest

import owlembed
from tests.garden import HOSTILE, findings, garden
from tests.helpers import T

WORKBOOK = Path("review/suggestions.xlsx")


def written():
    ontology = garden()
    rows = findings(ontology)
    owlembed.write_review(rows, ontology, "review")
    return [row.id for row in rows]


def by_column(sheet):
    header, *rows = sheet.iter_rows()
    return [{name.value: cell for name, cell in zip(header, row, strict=True)} for row in rows]


def fill_workbook(path, answers):
    """Type each id's cells, and then turn the rows upside down, as a sort would."""
    workbook = openpyxl.load_workbook(path)
    rows = by_column(workbook["suggestions"])
    values = [{name: (cell.value, cell.data_type) for name, cell in row.items()} for row in rows]
    for row, moved in zip(rows, reversed(values), strict=True):
        moved |= {name: (text, "s") for name, text in answers.get(moved["id"][0], {}).items()}
        for name, cell in row.items():
            cell.value, cell.data_type = moved[name]
    workbook.save(path)


def test_a_row_has_its_context_and_no_cell_is_a_formula():
    written()
    sheet = openpyxl.load_workbook(WORKBOOK)["suggestions"]
    first, *_, hostile = by_column(sheet)[:5]
    assert first["statement"].value == "quince is a kind of pome."
    assert first["its definition"].value == "A hard yellow fruit with a papery core and no stone."
    assert first["other definition"].value.startswith("A fruit whose flesh surrounds a papery core")
    assert first["current parents"].value == "fruit\nis part of some tree"
    assert first["other link"].hyperlink.target.startswith(T.rstrip("#"))
    assert (hostile["its definition"].value, hostile["its link"].hyperlink) == (HOSTILE, None)
    assert b"<f>" not in ZipFile(WORKBOOK).read("xl/worksheets/sheet1.xml")
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("D2", sheet.dimensions)
    (choices,) = sheet.data_validations.dataValidation
    assert first["decision"].coordinate in choices.sqref
    assert choices.formula1 == '"accept,reject,correct,unwanted"'


def test_a_sorted_workbook_comes_back_through_libreoffice(tmp_path):
    if not shutil.which("soffice"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs LibreOffice")
    ids = written()
    shutil.copy(WORKBOOK, "sent.xlsx")
    fill_workbook(
        "sent.xlsx",
        {
            ids[0]: {"decision": "correct", "correction": "quince SubClassOf berry"},
            ids[1]: {"decision": "accept"},
            ids[4]: {"decision": "reject", "reason": "=1+1 梁"},
            ids[5]: {"decision": "unwanted"},
        },
    )
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(
        ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "back", "sent.xlsx"],
        check=True,
    )
    shutil.copy("back/sent.xlsx", WORKBOOK)

    sheet = openpyxl.load_workbook(WORKBOOK)["suggestions"]
    assert by_column(sheet)[5]["its definition"].value == HOSTILE
    assert not any(cell.data_type == "f" for row in sheet.iter_rows() for cell in row)
    assert sheet.data_validations.count == 1
    review = owlembed.open_review("review")
    assert not review.problems
    assert {entry.text for entry in review.accepted} == {
        "quince SubClassOf berry",
        "replace plum SubClassOf berry with plum SubClassOf drupe",
    }
    assert {entry.id: entry.reason for entry in review.rejected}[ids[4]] == "=1+1 梁"
    assert [entry.id for entry in review.unwanted_entries] == [ids[5]]
