import gc
import sys
from collections.abc import Callable
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from owlembed.changes import Kind
from owlembed.cli.options import (
    Debug,
    Device,
    Json,
    ModelFolder,
    Source,
    open_workspace,
    with_read_options,
)
from owlembed.cli.output import print_json, print_table, printable, say, terminal_progress
from owlembed.ontology.options import ReadOptions
from owlembed.suggestions.results import Suggestions
from owlembed.support.errors import QueryError, UsageError
from owlembed.support.progress import Progress

if TYPE_CHECKING:
    from owlembed.placement.requests import TermRequest

_NEW = "New terms"
_TOP, _FEWEST_ANSWERS = 20, 3
_HINT = "Type a query, such as  A SubClassOf ?  or a class expression. Ctrl-D ends."


@with_read_options
def suggest(
    source: Source,
    reading: ReadOptions,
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
        list[str] | None,
        Option(metavar="LABEL", help="Place terms that do not exist yet.", rich_help_panel=_NEW),
    ] = None,
    definition: Annotated[
        list[str] | None, Option(metavar="TEXT", help="The definition of each.", rich_help_panel=_NEW)
    ] = None,
    synonym: Annotated[
        list[str] | None, Option(metavar="TEXT", help="Synonyms of the one new term.", rich_help_panel=_NEW)
    ] = None,
    new_terms: Annotated[
        Path | None,
        Option(
            metavar="SHEET", help="A TSV, CSV or xlsx of requests, with a label column.", rich_help_panel=_NEW
        ),
    ] = None,
    interactive: Annotated[
        bool, Option("--interactive", "-i", help="Load once, then answer a query on each line that is typed.")
    ] = False,
    kind: Annotated[
        list[Kind] | None,
        Option(
            "--kind",
            metavar="KIND",
            help=f"What to rank: {', '.join(Kind)}.",
            show_default="subclass relation definition",
        ),
    ] = None,
    under: Annotated[
        list[str] | None, Option(metavar="CLASS", help="Only subjects in these branches.")
    ] = None,
    relation: Annotated[
        list[str] | None, Option(metavar="PROPERTY", help="Only axioms with these properties.")
    ] = None,
    pattern: Annotated[
        str | None, Option(metavar="ID", help="List all the gaps that one naming pattern leaves.")
    ] = None,
    top: Annotated[
        int | None,
        Option(
            min=1,
            metavar="N",
            help="How many rows; for new terms, of each. Given this, the table shows all weak ones too.",
            show_default=str(_TOP),
        ),
    ] = None,
    hermit: Annotated[
        bool, Option("--hermit", help="Drop the rows that full OWL 2 DL refuses. Needs Java.")
    ] = False,
    weak: Annotated[bool, Option("--weak", help="Put weak guesses into the file for Protégé too.")] = False,
    text: Annotated[bool, Option(help="Use the text models, if they were downloaded.")] = True,
    encoder: Annotated[
        str | None, Option(metavar="NAME", help="Another sentence encoder, by its name or its folder.")
    ] = None,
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
    decisions: Annotated[
        list[Path] | None,
        Option(metavar="DIR", help="Other review folders whose decisions count."),
    ] = None,
    nearby: Annotated[
        bool, Option(help="Use the decisions in ONT's review folders here and beside the output folder.")
    ] = True,
    device: Device = "auto",
    as_json: Json = False,
    debug: Debug = False,
) -> None:
    """Rank the axioms that may be missing, and write a review folder for Protégé."""
    placing = bool(new_term or new_terms)
    if interactive and (query is not None or placing or output or as_json):
        raise UsageError(
            "--interactive reads its queries and prints tables; leave out --query, --new-term, -o and --json"
        )
    if placing and (query is not None or pattern):
        raise UsageError("--new-term does not go with --query or --pattern")
    whole = query is None and not placing and not interactive
    asked: dict[str, Any] = {
        "kinds": kind or (),
        "top": top or (sys.maxsize if pattern else _TOP),
        "hermit": hermit,
    }
    scope: dict[str, Any] = {"under": under or (), "relations": relation or (), "pattern": pattern}
    with terminal_progress() as progress:
        from owlembed.workspace import default_review_folder

        requests = _requests(new_term or [], definition or [], synonym or [], new_terms, progress)
        if whole:
            output = output or default_review_folder(source)
        workspace = open_workspace(
            source,
            reading,
            progress,
            model=model,
            review=output,
            decisions=decisions or (),
            nearby=nearby,
            device=device,
            text=text and (encoder or True),
        )
        if output:
            workspace.prepare_review()
        if interactive:
            workspace.model.scorer(workspace.ontology)
        else:
            found = (
                workspace.place(requests, **asked) if placing else workspace.suggest(query, **asked, **scope)
            )
            written = workspace.write_review(found, weak=weak) if output else None
    fewest = top or (0 if whole else _FEWEST_ANSWERS)
    if interactive:
        return _prompt(lambda line: workspace.suggest(line, **asked, **scope), fewest)
    if as_json:
        return print_json(found.as_json() | {"review": str(output) if output else None})
    if placing:
        _print_terms(found, fewest)
    else:
        _print(found, fewest)
    if kind and not found and not found.checked:
        say(f"Only these kinds were ranked: {', '.join(kind)}.")
    if written and found:
        say(f"Open {written.with_name('review.html')} in a browser, or suggestions.xlsx in a spreadsheet.")
        if weak or not all(row.weak for row in found):
            say(f"{written} is for Protégé.")
        say(f"`owlembed review {output}` records your decisions, or asks for them one at a time.")
    elif placing and found:
        say("With -o DIR, these go into a review folder, from which `apply` creates the accepted terms.")
    return None


def _requests(
    labels: list[str], definitions: list[str], synonyms: list[str], sheet: Path | None, progress: Progress
) -> "list[TermRequest]":
    from owlembed.placement.requests import TermRequest, read_requests

    if definitions and len(definitions) != len(labels):
        raise UsageError("give one --definition, in quotes, for each --new-term")
    if synonyms and len(labels) != 1:
        raise UsageError("--synonym goes with one --new-term; for several terms, use --new-terms SHEET")
    pairs = zip_longest(labels, definitions, fillvalue="")
    requests = [TermRequest.of(label, definition, synonyms) for label, definition in pairs]
    return requests + read_requests(sheet, progress) if sheet else requests


def _prompt(ask: Callable[[str], Suggestions], fewest: int) -> None:
    with suppress(ImportError):
        import readline  # noqa: F401 - gives `input` a history and line editing
    gc.freeze()
    gc.enable()  # this may run for hours
    if sys.stdin.isatty():
        say(_HINT)
    with suppress(EOFError):
        while True:
            try:
                if text := input("query> " if sys.stdin.isatty() else "").strip():
                    _print(ask(text), fewest)
            except QueryError as problem:
                print("error:", printable(str(problem)), file=sys.stderr)
                if text in ("help", "quit", "exit", "q", "?"):
                    say(_HINT)


def _print_terms(found: Suggestions, fewest: int) -> None:
    """A term's duplicates come first, since they may settle the request."""
    from owlembed.cli.finding_table import print_findings

    for term, duplicates in found.terms.items():
        if len(found.terms) > 1:
            say(f"== {term.label}")
        if duplicates:
            print_table(["it may exist already, as"], [[f"{d.text}\n{d.evidence}"] for d in duplicates])
        rows = [row for row in found if row.change.new_terms[0] == term]
        if shown := [row for row in rows if not row.weak or row.rank <= fewest]:
            print_findings(shown)
            if weak := [str(row.rank) for row in shown if row.weak]:
                say(f"Weak guesses, by rank: {', '.join(weak)}")
        else:
            say("No place was found for it.")


def _print(found: Suggestions, fewest: int) -> None:
    """Weak guesses are printed only to make up `fewest` rows."""
    from owlembed.cli.finding_table import print_findings

    if checked := found.checked:
        row = checked["verdict"], f"{checked['score']:.3f}", f"{checked['text']}\n{checked['evidence']}"
        print_table(["verdict", ">score", "axiom"], [row])
        return
    shown = [row for row in found if not row.weak or row.rank <= fewest]
    if shown:
        print_findings(shown)
    if weak := [row.rank for row in shown if row.weak]:
        say(f"From rank {weak[0]} on, the rows are weak guesses.")
    elif found and found[-1].weak:
        say(f"{'No more' if shown else 'No'} strong suggestions were found.")
    if hidden := len(found) - len(shown):
        say(f"--top {len(found)} also prints the {hidden} weak guesses left out here.")
    for unit in found.patterns:
        such_as = f", such as {unit.examples[0]}" if unit.examples else ""
        say(f"\n{unit.text}: holds for {unit.holding:,} of {unit.fitting:,} pairs{such_as}.")
        say(f"It leaves {unit.gaps:,} gaps; --pattern {unit.id} lists them.")
    if not found:
        say("Nothing new and coherent to suggest.")
    if found.entailed:
        say()
        examples = [[text] for text in found.entailed_examples]
        print_table([f"already entailed: {found.entailed:,}, such as"], examples)
