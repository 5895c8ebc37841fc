from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from owlembed.cli.options import Debug, Json, Source, open_workspace, with_read_options
from owlembed.cli.output import print_json, print_table, say, terminal_progress
from owlembed.ontology.options import ReadOptions
from owlembed.support.errors import UsageError

if TYPE_CHECKING:
    from owlembed.checking.report import Report


@with_read_options
def check(
    source: Source,
    reading: ReadOptions,
    base: Annotated[
        str | None,
        Option(metavar="FILE|git:REF", help="Report only what differs from this version of ONT."),
    ] = None,
    under: Annotated[list[str] | None, Option(metavar="CLASS", help="Only terms in these branches.")] = None,
    relation: Annotated[
        list[str] | None, Option(metavar="PROPERTY", help="Only axioms with these properties.")
    ] = None,
    logic_only: Annotated[
        bool, Option("--logic-only", help="Leave out duplicates, and doubtful and missing axioms.")
    ] = False,
    text: Annotated[bool, Option(help="Use the text models, if they were downloaded.")] = True,
    strict: Annotated[bool, Option("--strict", help="Exit with 1 on a warning too.")] = False,
    top: Annotated[int, Option(metavar="N", min=1, help="Rows in each table on the terminal.")] = 20,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="DIR", help="Write the findings to this review folder.")
    ] = None,
    decisions: Annotated[
        list[Path] | None, Option(metavar="DIR", help="Other review folders whose decisions count.")
    ] = None,
    nearby: Annotated[
        bool, Option(help="Use the decisions in ONT's review folders here and beside the output folder.")
    ] = True,
    markdown: Annotated[bool, Option("--markdown", help="Print a comment for a pull request.")] = False,
    as_json: Json = False,
    debug: Debug = False,
) -> None:
    """Review an edit, or audit the whole ontology."""
    if markdown and as_json:
        raise UsageError("choose one of --markdown and --json")
    with terminal_progress() as progress:
        workspace = open_workspace(
            source, reading, progress, review=output, decisions=decisions or (), nearby=nearby
        )
        if output:
            workspace.prepare_review()
        report = workspace.check(
            base, under=under or (), relations=relation or (), logic_only=logic_only, text=text
        )
        if output:
            workspace.write_review(report.remedies)
    if as_json:
        print_json(report.as_json() | {"review": str(output) if output else None})
    elif markdown:
        say(report.markdown().rstrip())
    else:
        _print(report, top)
        if output and report.remedies:
            say(f"`owlembed review {output}` records your decisions, and `apply` makes them.")
        elif report.remedies:
            say("With -o DIR, these go into a review folder, where each can be accepted or rejected.")
    if report.fails(strict):
        raise Exit(1)


def _print(report: "Report", top: int) -> None:
    from owlembed.checking.problems import Severity

    def titled(title: str, count: int) -> str:
        return f"{title}: the first {top:,} of {count:,}; --top shows more" if count > top else title

    for severity in Severity:
        if problems := report.of(severity):
            rows = [
                (p.kind, "\n".join(filter(None, [p.text, *(r.text for r in p.reasons)])), report.advice(p))
                for p in problems[:top]
            ]
            print_table(["kind", "finding", "remedy"], rows, titled(f"{severity.title()}s", len(problems)))
    for title, inferences in (("Lost", report.lost), ("Gained", report.gained)):
        if inferences:
            lines = [(inference.text, inference.reason) for inference in inferences[:top]]
            print_table(["subsumption", "because"], lines, titled(title, len(inferences)))
    say(report.summary)
