from pathlib import Path
from typing import Annotated

from typer import Option

from owlembed.cli.normalize import Format
from owlembed.cli.options import Debug, Json, Source, with_read_options
from owlembed.cli.output import print_json, print_table, say, terminal_progress
from owlembed.ontology.options import ReadOptions


@with_read_options
def enhance(
    source: Source,
    reading: ReadOptions,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="OUT",
            help="Where to write. The suffix chooses the syntax: .ofn, .owl, .owx or .ttl.",
            show_default="./NAME.enhanced.ofn",
        ),
    ] = None,
    output_format: Format = None,
    exempt: Annotated[
        list[str] | None, Option(metavar="ROLE", help="Properties to leave as they are.")
    ] = None,
    entailed: Annotated[
        int | None, Option(metavar="N", min=0, help="Also add up to N entailed axioms as training signal.")
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="Chooses the entailed axioms.")] = 0,
    as_json: Json = False,
    debug: Debug = False,
) -> None:
    """Mark the restrictions that training is to read as 'related to all', and write the ontology."""
    import owlembed.transform.enhancement
    from owlembed.ontology.loading import load
    from owlembed.ontology.notes import note_warnings
    from owlembed.owl.saving import default_name, syntax_for

    with terminal_progress() as progress:
        progress.step(f"Reading {source.name}")
        ontology = load(source, **vars(reading), whole=True)
        note_warnings(ontology, progress)
        output = ontology.output_path(output or default_name(f"{ontology.stem}.enhanced", output_format))
        syntax = syntax_for(output, output_format)
        progress.step("Enhancing")
        result = owlembed.transform.enhancement.enhance(
            ontology, exempt=exempt or (), entailed=entailed, seed=seed
        )
        result.write(output, progress, format=output_format)
        if result.roles and not result.marks:
            progress.note("every role is exempt, and `train` takes a file without marks for a plain ontology")
    names = ontology.names
    if as_json:
        roles = [{**row._asdict(), "label": names.label(row.role)} for row in result.roles]
        counts = {
            "axioms": len(result.axioms),
            "strengthened": len(result.marks),
            "entailed": len(result.entailed),
        }
        return print_json({**counts, "roles": roles, "output": str(output)})
    rows = [
        (names.show(r, "P"), n, k, "exempt" if spared else "related to all")
        for r, n, k, spared in result.roles
    ]
    if rows:
        print_table(["role", ">axioms", ">restrictions", "read as"], rows)
    added = f" ({len(result.entailed):,} added as entailed)" if result.entailed else ""
    say(f"Strengthened {len(result.marks):,} of {len(result.axioms):,} logical axioms{added}.")
    return say(f"Wrote {output}, in {syntax}")
