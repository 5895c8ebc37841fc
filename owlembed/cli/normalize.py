from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Option

from owlembed.cli.options import Debug, Json, Source, open_ontology, with_read_options
from owlembed.cli.output import print_json, print_table, say, terminal_progress
from owlembed.logic.terms import functional
from owlembed.ontology.options import ReadOptions

Format = Annotated[
    str | None,
    Option("--format", metavar="NAME", help="functional, rdfxml, owlxml or turtle, whatever OUT is called."),
]


@with_read_options
def normalize(
    source: Source,
    reading: ReadOptions,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="OUT",
            help="Where to write. The suffix chooses the syntax: .ofn, .owl, .owx or .ttl.",
            show_default="./NAME.normalized.ofn",
        ),
    ] = None,
    output_format: Format = None,
    list_losses: Annotated[
        bool, Option("--list", help="List each axiom that was weakened or dropped, and unused triples.")
    ] = False,
    as_json: Json = False,
    debug: Debug = False,
) -> None:
    """Write the EL++ normal forms as OWL, and count what was kept, weakened and dropped."""
    from owlembed.logic.normal import SHAPES
    from owlembed.ontology.writing import write_normal_forms
    from owlembed.owl.saving import default_name, syntax_for

    with terminal_progress() as progress:
        ontology = open_ontology(source, reading, progress, notes=False)
        output = ontology.output_path(output or default_name(f"{ontology.stem}.normalized", output_format))
        syntax = syntax_for(output, output_format)
        write_normal_forms(ontology.forms, ontology.entities["I"], ontology.names, output, output_format)
    result, counts = ontology.normalization, ontology.forms.counts()
    reasons = Counter((loss.fate, loss.reason) for loss in result.losses).most_common()
    unused = [(str(document.path), line) for document in ontology.documents for line in document.unused]
    if as_json:
        document: dict[str, object] = {
            **result.tally(),
            "normal_forms": counts,
            "unused": len(unused),
            "output": str(output),
        }
        document["reasons"] = [{"fate": fate, "reason": reason, "count": n} for (fate, reason), n in reasons]
        if list_losses:
            document["losses"] = [
                {
                    "fate": fate,
                    "reason": reason,
                    "axiom": functional(axiom),
                    "file": str(ontology.source_of(axiom)),
                }
                for axiom, fate, reason in result.losses
            ]
            document["unused_statements"] = [{"file": file, "statement": line} for file, line in unused]
        return print_json(document)
    print_table(["logical axioms", ">count"], result.tally().items())
    print_table(
        ["normal form", "shape", ">count"], [(form, SHAPES[form], n) for form, n in counts.items() if n]
    )
    if reasons:
        print_table(["outside EL++", "because of", ">axioms"], [(*key, n) for key, n in reasons])
    if list_losses:
        for axiom, fate, _ in result.losses:
            say(f"{fate}: {ontology.render(axiom)}  ({ontology.source_of(axiom)})")
        for file, line in unused:
            say(f"unused: {line}  ({file})")
    elif unused:
        say(f"{len(unused):,} statements give no OWL axiom; --list shows them.")
    return say(f"Wrote {output}, in {syntax}")
