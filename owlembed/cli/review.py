import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from owlembed.cli.options import Debug, Json, with_read_options
from owlembed.cli.output import print_json, terminal_progress
from owlembed.ontology.options import ReadOptions
from owlembed.support.errors import OwlembedError, UsageError


@with_read_options
def review(
    folder: Annotated[
        Path, Argument(metavar="DIR", help="A folder that `suggest` wrote.", show_default=False)
    ],
    reading: ReadOptions,
    accept: Annotated[
        list[str] | None, Option(metavar="ID", help="Accept suggestions by id or rank, or any axioms.")
    ] = None,
    reject: Annotated[list[str] | None, Option(metavar="ID", help="Reject them.")] = None,
    reopen: Annotated[list[str] | None, Option(metavar="ID", help="Withdraw the decisions on them.")] = None,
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
            help="Also check the accepted axioms under OWL 2 DL. Needs Java, and the extra `hermit`.",
        ),
    ] = False,
    source: Annotated[Path | None, Option(metavar="ONT", help="The ontology, if it has moved.")] = None,
    as_json: Json = False,
    debug: Debug = False,
) -> None:
    """Record decisions from Protégé, a spreadsheet or the terminal, and export what was accepted."""
    from owlembed.cli import review_keys, review_report
    from owlembed.review.ledger import Decision
    from owlembed.review.session import open_review

    options = {Decision.ACCEPTED: accept, Decision.REJECTED: reject, Decision.PENDING: reopen}
    given = {decision: targets for decision, targets in options.items() if targets}
    if reason and not given:
        raise UsageError("--reason goes with --accept, --reject or --reopen")
    decisions = [
        (target, decision)
        for decision, values in given.items()
        for value in values
        for target in ([value] if " " in value.replace(", ", ",") else value.split(","))
    ]
    with terminal_progress() as progress:
        progress.step("Reading the ontology")
        opened = open_review(folder, source, who=who, **vars(reading))
    if decisions:
        opened.decide(*decisions, reason=reason, via="command")
    elif ask and not as_json and sys.stdin.isatty() and sys.stdout.isatty():
        review_keys.ask(opened)
    with terminal_progress() as progress:
        progress.step("Checking the accepted axioms")
        report = review_report.report(opened, hermit)
        for note in report["notes"]:
            progress.note(note)
    print_json(report) if as_json else review_report.show(report)
    if report["problems"]:
        raise OwlembedError("\n".join(report["problems"]))
