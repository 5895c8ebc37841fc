"""suggestions.tsv: the list in rank order, for a spreadsheet."""

import csv
import io

from owlembed.logic.inclusions import inclusions
from owlembed.logic.terms import Term, functional
from owlembed.ontology import Ontology
from owlembed.suggestions.results import Suggestions

COLUMNS = (
    "rank",
    "id",
    "decision",
    "score",
    "kind",
    "subject",
    "object",
    "text",
    "evidence",
    "subject_id",
    "axiom",
)


def _as_text(cell: str) -> str:
    """A spreadsheet runs a cell that starts like a formula; an apostrophe keeps it text."""
    return "'" + cell if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def sheet_text(suggestions: Suggestions, ontology: Ontology) -> str:
    names = ontology.names

    def label(term: Term) -> str:
        return (
            suggestions.new_terms.get(term) or names.label(term)
            if isinstance(term, str)
            else ontology.render(term)
        )

    text = io.StringIO()
    writer = csv.writer(text, dialect="excel-tab", lineterminator="\n")
    writer.writerow(COLUMNS)
    for row in suggestions:
        sub, sup = (inclusions(row.axiom) or [])[0]
        sub = sub[1] if sub[0] == "ObjectOneOf" else sub
        identifier = names.curie(sub) or sub if isinstance(sub, str) else ""
        cells = [label(sub), label(sup), row.text, row.evidence, identifier, functional(row.axiom)]
        writer.writerow([row.rank, row.id, "", row.score, row.kind.value, *map(_as_text, cells)])
    return text.getvalue()
