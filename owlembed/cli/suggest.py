import gc
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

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
        str | None, Option(metavar="LABEL", help="Place a term that does not exist yet.")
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
            show_default="subclass relation",
        ),
    ] = None,
    under: Annotated[
        list[str] | None, Option(metavar="CLASS", help="Only subjects in these branches.")
    ] = None,
    relation: Annotated[
        list[str] | None, Option(metavar="PROPERTY", help="Only axioms with these properties.")
    ] = None,
    top: Annotated[
        int | None,
        Option(
            min=1,
            metavar="N",
            help="How many suggestions. Given this, the table also shows all weak ones.",
            show_default=str(_TOP),
        ),
    ] = None,
    hermit: Annotated[
        bool, Option("--hermit", help="Drop the rows that full OWL 2 DL refuses. Needs Java.")
    ] = False,
    weak: Annotated[bool, Option("--weak", help="Put weak guesses into the file for Protégé too.")] = False,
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
    if interactive and (query is not None or new_term is not None or output or as_json):
        raise UsageError(
            "--interactive reads its queries and prints tables; leave out --query, --new-term, -o and --json"
        )
    whole = query is None and new_term is None and not interactive
    request: dict[str, Any] = {
        "kinds": kind or (),
        "top": top or _TOP,
        "under": under or (),
        "relations": relation or (),
        "hermit": hermit,
    }
    with terminal_progress() as progress:
        from owlembed.workspace import default_review_folder

        workspace = open_workspace(
            source,
            reading,
            progress,
            model=model,
            review=output or (default_review_folder(source) if whole else None),
            decisions=decisions or (),
            nearby=nearby,
            device=device,
        )
        output = workspace.review_folder if output or whole else None
        if output:
            workspace.prepare_review()
        if interactive:
            workspace.model.scorer(workspace.ontology)
        else:
            found = workspace.suggest(query, new_term=new_term, **request)
            written = workspace.write_review(found, weak=weak) if output else None
    if interactive:
        return _prompt(lambda text: workspace.suggest(text, **request), top or _FEWEST_ANSWERS)
    if as_json:
        return print_json(found.as_json() | {"review": str(output) if output else None})
    _print(found, top or (0 if whole else _FEWEST_ANSWERS))
    if kind and not found and not found.checked:
        say(f"Only these kinds were ranked: {', '.join(kind)}.")
    if written and found:
        say(f"Open {written.with_name('review.html')} in a browser, or the workbook beside it.")
        if weak or not all(row.weak for row in found):
            say(f"{written} is for Protégé.")
        say(f"`owlembed review {output}` records your decisions, or asks for them one at a time.")
    return None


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
    if not found:
        say("Nothing new and coherent to suggest.")
    if found.entailed:
        say()
        examples = [[text] for text in found.entailed_examples]
        print_table([f"already entailed: {found.entailed:,}, such as"], examples)
