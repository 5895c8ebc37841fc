import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from owlembed.cli.options import Debug, Json, with_read_options
from owlembed.cli.output import print_json, terminal_progress
from owlembed.ontology.options import ReadOptions
from owlembed.support.errors import OwlembedError, UsageError


def _targets(values: list[str] | None) -> list[str]:
    """Ids and ranks may be joined by commas. An axiom has spaces, and is left whole."""
    targets = []
    for value in values or ():
        targets += [value] if " " in value.replace(", ", ",") else value.split(",")
    return targets


def _pairs(values: list[str] | None, usage: str) -> list[tuple[str, str]]:
    values = values or []
    if len(values) % 2:
        raise UsageError(f"{usage}; put anything that has spaces in quotes")
    return list(zip(values[::2], values[1::2], strict=True))


@with_read_options
def review(
    folder: Annotated[
        Path, Argument(metavar="DIR", help="A folder that `suggest` or `check` wrote.", show_default=False)
    ],
    reading: ReadOptions,
    files: Annotated[
        list[Path] | None,
        Argument(metavar="[FILE ...]", help="Reviewers' files that lie outside DIR.", show_default=False),
    ] = None,
    accept: Annotated[
        list[str] | None, Option(metavar="ID", help="Accept suggestions by id or rank, or any axioms.")
    ] = None,
    reject: Annotated[list[str] | None, Option(metavar="ID", help="Reject them.")] = None,
    unwanted: Annotated[
        list[str] | None, Option(metavar="ID", help="Mark them as true, but not worth stating.")
    ] = None,
    correct: Annotated[
        list[str] | None,
        Option(
            metavar="ID AXIOM", help="Accept your axiom, or just its right side, in a suggestion's place."
        ),
    ] = None,
    reopen: Annotated[list[str] | None, Option(metavar="ID", help="Withdraw the decisions on them.")] = None,
    made: Annotated[
        list[str] | None,
        Option(metavar="TERM CLASS", help="Say which class a new term has become, if that was not noticed."),
    ] = None,
    whole_pattern: Annotated[
        bool, Option("--whole-pattern", help="Decide the pending rows of each given row's pattern too.")
    ] = False,
    reason: Annotated[str, Option(metavar="TEXT", help="Why, for the ledger.", show_default=False)] = "",
    who: Annotated[
        str | None,
        Option(metavar="NAME", help="A name or an ORCID.", show_default="$OWLEMBED_CURATOR, or your login"),
    ] = None,
    ask: Annotated[
        bool, Option(help="In a terminal, with no decision given, go through the pending suggestions.")
    ] = True,
    hermit: Annotated[
        bool,
        Option(
            "--hermit",
            help="Also check the accepted axioms under OWL 2 DL. Needs Java.",
        ),
    ] = False,
    source: Annotated[Path | None, Option(metavar="ONT", help="The ontology, if it has moved.")] = None,
    as_json: Json = False,
    debug: Debug = False,
) -> None:
    """Record decisions from Protégé, a spreadsheet or the terminal, and export what was accepted."""
    from owlembed.cli import review_keys, review_report
    from owlembed.review.ledger import Decision
    from owlembed.review.report import report
    from owlembed.review.session import Target, open_review

    options = {
        Decision.ACCEPTED: accept,
        Decision.REJECTED: reject,
        Decision.UNWANTED: unwanted,
        Decision.PENDING: reopen,
    }
    decisions: list[tuple[Target, Decision]] = [
        (target, decision) for decision, values in options.items() for target in _targets(values)
    ]
    corrections = _pairs(correct, "--correct takes an id and an axiom")
    made_terms = _pairs(made, "--made takes a new term and a class")
    if reason and not (decisions or corrections):
        raise UsageError("--reason goes with --accept, --reject, --unwanted, --correct or --reopen")
    for path in files or ():
        if not path.is_file():
            raise UsageError(f"{path} is not a file; to decide on a row, put --accept or --reject before it")
    with terminal_progress() as progress:
        progress.step("Reading the ontology")
        opened = open_review(folder, source, who=who, files=files or (), **vars(reading))
    for term, real_class in made_terms:
        opened.made_by_hand(term, real_class)
    if whole_pattern:
        decisions = [(row, decision) for target, decision in decisions for row in opened.pattern_of(target)]
    if decisions or corrections:
        opened.decide(*decisions, corrections=corrections, reason=reason, via="command")
    elif ask and not (as_json or files or made) and sys.stdin.isatty() and sys.stdout.isatty():
        review_keys.ask(opened)
    with terminal_progress() as progress:
        progress.step("Checking the accepted axioms")
        result = report(opened, hermit)
        for note in result["notes"]:
            progress.note(note)
    if as_json:
        print_json(result)
    else:
        review_report.show(result)
    if result["problems"]:
        raise OwlembedError("\n".join(result["problems"]))
