"""suggestions.tsv: the list in rank order for a spreadsheet, and the decisions typed into it."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from owlembed.changes import axiom_id
from owlembed.logic.inclusions import inclusions
from owlembed.logic.terms import Compound, Term, functional
from owlembed.ontology.ontology import Ontology
from owlembed.review.ledger import Decision, Entry
from owlembed.review.manifest import Manifest, read_axiom
from owlembed.review.readings import Findings
from owlembed.suggestions.results import Suggestions
from owlembed.support.cells import from_text, table_text
from owlembed.support.errors import ReadError

COLUMNS = "rank id decision score kind subject object text evidence subject_id axiom reason".split()
SHEET_SUFFIXES = (".tsv", ".csv", ".txt", ".tab", ".xlsx", ".xls", ".ods", ".numbers")


def sheet_text(suggestions: Suggestions, ontology: Ontology) -> str:
    names = ontology.names

    def label(term: Term) -> str:
        return (
            {term.iri: term.label for term in suggestions.terms}.get(term) or names.label(term)
            if isinstance(term, str)
            else ontology.render(term)
        )

    rows: list[list[object]] = [[*COLUMNS]]
    for row in suggestions:
        sub, sup = (inclusions(row.axiom) or [])[0]
        sub = sub[1] if sub[0] == "ObjectOneOf" else sub
        identifier = names.curie(sub) or sub if isinstance(sub, str) else ""
        cells = [label(sub), label(sup), row.text, row.evidence, identifier, functional(row.axiom), ""]
        rows.append([row.rank, row.id, "", row.score, str(row.kind), *cells])
    return table_text(rows)


def _rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """The separator is the one that gives a header, wherever sorting has left that."""
    # Ids and decisions are ASCII, so they read the same in a spreadsheet's legacy encodings.
    text = path.read_bytes().decode("utf-8-sig", errors="replace")
    for separator in "\t,;|":
        with suppress(csv.Error):
            table = list(csv.reader(io.StringIO(text, newline=None), delimiter=separator, strict=True))
            folded = [[cell.strip().lower() for cell in row] for row in table]
            for header in (row for row in folded if {"id", "decision"} <= set(row)):
                if header.count("decision") > 1:
                    raise ReadError(f"{path} has more than one decision column; rename all but one")
                for number, (row, lowered) in enumerate(zip(table, folded, strict=True), 1):
                    if lowered != header:
                        yield number, dict(zip(header, map(str.strip, row), strict=False))
                return
    raise ReadError(
        f"{path} is not a UTF-8 table with columns named id and decision, or has a stray quote; "
        "save it as CSV UTF-8, and move any workbook out of the folder"
    )


def _axiom(row: dict[str, str], manifest: Manifest) -> Compound | None:
    """By the row's id. Its axiom column, if it has one, must agree; and serves for an earlier list."""
    key = row.get("id", "").lower()
    with suppress(ValueError):
        axiom = read_axiom(row.get("axiom", ""))
        if axiom_id(axiom) == key or axiom_id(axiom) in manifest.axioms:
            return axiom if axiom_id(axiom) == key else None
    return manifest.axioms.get(key)


def read_sheet(path: Path, manifest: Manifest, found: Findings) -> None:
    said: dict[Compound, list[tuple[Decision, str]]] = defaultdict(list)
    for number, row in _rows(path):
        where, axiom = f"{path}, row {number}", _axiom(row, manifest)
        decision = found.decision(row.get("decision", ""), where)
        if decision and axiom:
            said[axiom].append((decision, from_text(row.get("reason", ""))))
        elif decision and decision.sides:
            found.problems.append(f"{where}: its id is not that of its axiom; was one column sorted alone?")
    for axiom, rows in said.items():
        reason = "; ".join(dict.fromkeys(reason for _, reason in rows if reason))
        found.entries.append(Entry(axiom, Decision.of(*(word for word, _ in rows)), path.name, reason))
