from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from owlembed.cli.normalize import Format
from owlembed.cli.options import Debug, Json, Source, with_read_options
from owlembed.cli.output import print_json, print_table, say, terminal_progress
from owlembed.logic.terms import Compound, functional
from owlembed.ontology.options import ReadOptions
from owlembed.support.errors import UsageError

if TYPE_CHECKING:
    from owlembed.transform.forgetting.forget import Forgetting

_SHOWN = 10
_REASONS = {
    "cycle": "a cycle, for which no finite result was found",
    "budget": "the size budget",
    "chain": "a property chain",
    "range": "a property's range",
    "nominal": "an individual",
}


@with_read_options
def forget(
    source: Source,
    reading: ReadOptions,
    term: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Classes or properties to forget, by label, CURIE or IRI."),
    ] = None,
    term_file: Annotated[Path | None, Option(metavar="FILE", help="Terms to forget, one a line.")] = None,
    keep_file: Annotated[
        Path | None, Option(metavar="FILE", help="Forget every class and property but these, one a line.")
    ] = None,
    random: Annotated[int | None, Option(metavar="N", min=1, help="Forget N random classes.")] = None,
    seed: Annotated[int, Option(metavar="N", help="Chooses the random classes.")] = 0,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="OUT",
            help="Where to write. The suffix chooses the syntax: .ofn, .owl, .owx or .ttl.",
            show_default="./NAME.forgotten.ofn",
        ),
    ] = None,
    output_format: Format = None,
    budget: Annotated[
        int,
        Option(metavar="N", min=1, help="Keep a helper for what would turn into more than N expressions."),
    ] = 1000,
    helpers: Annotated[
        bool, Option(help="Keep helper names where the result is not exact without them.")
    ] = True,
    list_all: Annotated[bool, Option("--list", help="Show every row of each list.")] = False,
    as_json: Json = False,
    debug: Debug = False,
) -> None:
    """Remove classes and properties, and keep what follows about the others."""
    import owlembed.transform.forgetting.forget as library
    from owlembed.ontology.loading import load
    from owlembed.ontology.notes import note_warnings
    from owlembed.owl.saving import default_name, syntax_for
    from owlembed.transform.forgetting.selection import read_terms

    if sum(map(bool, (term or term_file, keep_file, random))) != 1:
        raise UsageError(
            "say what to forget in one way: by name (--term, --term-file), by --keep-file, or by --random"
        )
    terms = [*(term or ()), *(read_terms(term_file) if term_file else ())] if term or term_file else None
    keep = read_terms(keep_file) if keep_file else None
    with terminal_progress() as progress:
        progress.step(f"Reading {source.name}")
        ontology = load(source, **vars(reading), whole=True)
        note_warnings(ontology, progress)
        output = ontology.output_path(
            output or default_name(f"{ontology.stem}.forgotten", output_format), [term_file, keep_file]
        )
        syntax = syntax_for(output, output_format)
        progress.step("Forgetting")
        result = library.forget(
            ontology, terms, keep=keep, random=random, seed=seed, budget=budget, helpers=helpers
        )
        removed = result.write(output, progress, format=output_format)
        if beyond := len(ontology.normalization.losses):
            progress.note(f"{beyond:,} axioms are outside EL++; what follows only through those may be lost")
    report = _report(result, removed) | {"output": str(output)}
    return print_json(report) if as_json else _print(report, syntax, None if list_all else _SHOWN)


def _report(result: "Forgetting", removed: Sequence[Compound]) -> dict[str, Any]:
    from owlembed.owl.render import manchester

    source = result.source

    def described(axiom: Compound) -> dict[str, str]:
        return {"axiom": functional(axiom), "text": source.render(axiom)}

    def helper(found: Any) -> dict[str, str]:
        meaning = manchester(found.meaning, source.names, "C" if found.kind == "class" else "P")
        return {"iri": found.iri, "kind": found.kind, "stands_for": meaning, "reason": found.reason}

    return {
        "forgotten": result.forgotten,
        "untouched": len(result.untouched),
        "removed": len(source.axioms) - len(result.untouched),
        "added": list(map(described, result.added)),
        "exact": result.exact,
        "helpers": list(map(helper, result.helpers)),
        "cut": list(map(helper, result.cut)),
        "losses": [{"fate": fate, "reason": why, **described(axiom)} for axiom, fate, why in result.losses],
        "annotations_removed": list(map(functional, removed)),
    }


def _print(report: dict[str, Any], syntax: str, most: int | None) -> None:
    def table(title: str, columns: list[str], rows: list[Sequence[str]]) -> None:
        if rows:
            more = f" (the first {most}; --list shows all)" if most and len(rows) > most else ""
            print_table(columns, rows[:most], f"{title}: {len(rows):,}{more}")

    table("New axioms", ["axiom"], [[row["text"]] for row in report["added"]])
    rows: list[Sequence[str]] = [
        (h["iri"], h["stands_for"], _REASONS[h["reason"]]) for h in report["helpers"]
    ]
    table("Kept as a helper", ["helper", "stands for", "because of"], rows)
    rows = [(h["stands_for"], _REASONS[h["reason"]]) for h in report["cut"]]
    table("Lost without helpers", ["what follows through", "because of"], rows)
    rows = [(row["text"], row["fate"], row["reason"]) for row in report["losses"]]
    table("Not kept in full", ["axiom", "fate", "because of"], rows)
    rows = [[text] for text in report["annotations_removed"]]
    table("Annotations that named a forgotten term", ["removed"], rows)
    counts = [(key, report[key]) for key in ("untouched", "removed")] + [("added", len(report["added"]))]
    print_table(["logical axioms", ">count"], counts)
    count = len(report["forgotten"])
    verdict = (
        "Every EL consequence over the kept names remains" if report["exact"] else "Sound, but not complete"
    )
    say(f"Forgot {count:,} {'name' if count == 1 else 'names'}. {verdict}.")
    say(f"Wrote {report['output']}, in {syntax}")
