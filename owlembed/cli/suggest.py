from pathlib import Path
from typing import Annotated

from typer import Option

from owlembed.cli.options import (
    Catalog,
    Debug,
    Device,
    IgnoreImports,
    Json,
    ModelFolder,
    Source,
    open_ontology,
    report_faults,
)
from owlembed.cli.output import print_json, print_table, say, terminal_progress
from owlembed.suggestions.results import Kind, Suggestions

_WEAK = 0.05


def suggest(
    source: Source,
    query: Annotated[
        str | None,
        Option(
            "--query",
            "-q",
            metavar="Q",
            help="A class expression, or an axiom with a ? to fill, in Manchester syntax.",
        ),
    ] = None,
    new_term: Annotated[
        str | None, Option(metavar="LABEL", help="Place a term that does not exist yet.")
    ] = None,
    kind: Annotated[
        list[Kind] | None,
        Option(help="The kinds of axiom to rank; repeat it for several.", show_default="subclass, relation"),
    ] = None,
    top: Annotated[int, Option(min=1, metavar="N", help="How many suggestions.")] = 20,
    model: ModelFolder = None,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="DIR",
            help="The review folder.",
            show_default="./NAME.review; none for a query",
        ),
    ] = None,
    device: Device = "auto",
    catalog: Catalog = None,
    ignore_imports: IgnoreImports = False,
    as_json: Json = False,
    debug: Debug = False,
) -> None:
    """Rank the axioms that may be missing, and write a review folder for Protégé."""
    with terminal_progress() as progress:
        ontology = open_ontology(source, catalog, ignore_imports, progress)
        from owlembed.review.folder import check_folder, write_review
        from owlembed.suggestions.request import Request

        if query is None and new_term is None:
            output = output or Path(f"{ontology.stem}.review")
        if output:
            check_folder(output)
        request = Request.of(ontology, query, new_term, kind or (), top)
        report_faults(ontology, progress)
        from owlembed.suggestions.suggest import answer
        from owlembed.training.update import current_model

        found = answer(
            ontology, current_model(ontology, model, device=device, progress=progress), request, progress
        )
        written = write_review(found, ontology, output) if output else None
    if as_json:
        return print_json(found.as_json() | {"review": str(output) if output else None})
    _print(found)
    return (
        say(f"Open {written} in Protégé, or suggestions.tsv beside it in a spreadsheet.") if written else None
    )


def _print(found: Suggestions) -> None:
    if checked := found.checked:
        row = checked["verdict"], f"{checked['score']:.3f}", f"{checked['text']}\n{checked['evidence']}"
        return print_table(["verdict", ">score", "axiom"], [row])
    if found.rows:
        print_table(
            [">rank", ">score", "suggestion"],
            [(s.rank, f"{s.score:.3f}", f"{s.text}\n{s.evidence}") for s in found],
        )
        if weak := [row.rank for row in found if row.score < _WEAK]:
            say(f"From rank {weak[0]} on, scores are below {_WEAK}: those rows are weak guesses.\n")
    else:
        say("Nothing new and coherent to suggest.")
    if found.entailed:
        print_table(
            [f"already entailed: {found.entailed:,}, such as"], [[text] for text in found.entailed_examples]
        )
    return None
