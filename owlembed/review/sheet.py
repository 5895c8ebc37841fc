"""suggestions.tsv: the list in rank order for a spreadsheet."""

from collections.abc import Iterable

from owlembed.changes import Action, Change, Finding
from owlembed.logic.terms import Term, functional, names_in
from owlembed.ontology.ontology import Ontology
from owlembed.owl.names import one_line
from owlembed.review.notation import Notation, sides
from owlembed.support.cells import table_text

COLUMNS = (
    "rank id decision score kind subject object text evidence subject_id axiom correction reason".split()
)
CORRECTABLE = ("subject", "object", "text", "axiom")
"""An edit to one of these cells corrects the row."""


def subject_of(change: Change) -> Term:
    both = sides(change.axiom)
    return both[0] if both else next(names_in(change.axiom), "")


def correctable_cells(change: Change, notation: Notation) -> dict[str, str]:
    def side(term: Term) -> str:
        return one_line(notation.label(term)) if isinstance(term, str) else notation.text(term)

    text, both = notation.text(change), sides(change.axiom)
    return {
        "subject": side(subject_of(change)),
        "object": side(both[1]) if both else "",
        "text": text,
        "axiom": functional(change.axiom),
    }


def sheet_rows(findings: Iterable[Finding], ontology: Ontology) -> list[dict[str, object]]:
    """Each row's cells, by column."""
    notation, rows = Notation(ontology), []
    for finding in findings:
        subject = subject_of(finding.change)
        row: dict[str, object] = dict.fromkeys(COLUMNS, "")
        row |= correctable_cells(finding.change, notation)
        row |= {"rank": finding.rank, "id": finding.id, "score": finding.score, "kind": str(finding.kind)}
        row["evidence"] = one_line(finding.evidence)
        if finding.change.action == Action.CREATE and not finding.fault:
            row["kind"] = "term"
        if isinstance(subject, str):
            row["subject_id"] = ontology.names.curie(subject) or subject
        rows.append(row)
    return rows


def sheet_text(rows: Iterable[dict[str, object]]) -> str:
    return table_text([COLUMNS, *([row[column] for column in COLUMNS] for row in rows)])
