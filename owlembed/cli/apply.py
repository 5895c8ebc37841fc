import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from owlembed.cli.options import Debug, Json, with_read_options
from owlembed.cli.output import print_json, printable, terminal_progress
from owlembed.ontology.options import ReadOptions
from owlembed.support.errors import OwlembedError

if TYPE_CHECKING:
    from owlembed.review.apply import Applied


@with_read_options
def apply(
    folder: Annotated[
        Path, Argument(metavar="DIR", help="A folder that `suggest` or `check` wrote.", show_default=False)
    ],
    reading: ReadOptions,
    dry_run: Annotated[bool, Option("--dry-run", help="Print the diff, and write nothing.")] = False,
    keep_redundant: Annotated[
        bool | None, Option("--keep-redundant", help="Keep the parents that a new parent makes redundant.")
    ] = None,
    id_range: Annotated[
        str | None,
        Option(metavar="NAME", help="Whose range in NAME-idranges.owl new terms are numbered from."),
    ] = None,
    source: Annotated[Path | None, Option(metavar="ONT", help="The ontology, if it has moved.")] = None,
    as_json: Json = False,
    debug: Debug = False,
) -> None:
    """Make the accepted changes in the ontology's own files."""
    from owlembed.review.apply import apply as apply_accepted

    with terminal_progress() as progress:
        applied = apply_accepted(
            folder,
            source,
            dry_run=dry_run,
            keep_redundant=keep_redundant,
            id_range=id_range,
            progress=progress,
            **vars(reading),
        )
    if as_json:
        print_json(applied.as_json() | ({"diff": applied.diff} if dry_run else {}))
    else:
        if dry_run:
            _print_diff(applied.diff)
        # In a dry run stdout has only the diff, so that it can be saved as a patch.
        for line in _summary(applied, dry_run):
            print(printable(line), file=sys.stderr if dry_run else sys.stdout)
    if applied.needs_decision:
        raise OwlembedError(f"some changes were left; `owlembed review {folder}` shows what to decide")


def _print_diff(diff: str) -> None:
    if sys.stdout.isatty():
        for line in diff.split("\n")[:-1]:
            print(printable(line.expandtabs()))
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(diff.encode(errors="surrogateescape"))
        sys.stdout.buffer.flush()


def _summary(applied: "Applied", dry_run: bool) -> list[str]:
    lines = [f"created  {term.label} <{term.iri}>" for term in applied.created]
    rows = {"added": applied.added, "removed": applied.removed, "kept": applied.kept, "left": applied.left}
    for verb, outcomes in rows.items():
        for outcome in outcomes:
            lines.append(f"{verb:9}{outcome.text}" + (f" ({outcome.why})" if outcome.why else ""))
    files = ", ".join(map(str, applied.files))
    if not files:
        lines.append("Nothing was changed." if applied.left else "No accepted change is waiting to be made.")
    elif dry_run:
        lines.append(f"This was a dry run. Without --dry-run, it changes {files}.")
    else:
        lines.append(f"Changed {files}.")
    return lines
