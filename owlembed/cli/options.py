"""Options that several commands share, and opening the ontology with them."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from owlembed.errors import UsageError
from owlembed.runtime import Progress

if TYPE_CHECKING:
    from owlembed.evaluation.split import Split
    from owlembed.ontology import Ontology

Source = Annotated[
    Path, Argument(metavar="ONT", help="An ontology in any syntax, gzipped or not.", show_default=False)
]
Catalog = Annotated[
    Path | None, Option(metavar="FILE", help="A catalog of imports, in place of catalog-v001.xml beside ONT.")
]
IgnoreImports = Annotated[bool, Option("--ignore-imports", help="Read ONT alone.")]
Json = Annotated[bool, Option("--json", help="Print one JSON document, and nothing else, on stdout.")]
Debug = Annotated[bool, Option("--debug", help="Show the traceback of an error.")]
Device = Annotated[str, Option(metavar="NAME", help="auto (CUDA if there is one), cpu, cuda, cuda:N or mps.")]
ModelFolder = Annotated[
    Path | None, Option("--model", metavar="MODEL", help="A model folder.", show_default="./NAME.owlembed")
]
Test = Annotated[Path | None, Option(metavar="FILE", help="Rank these axioms, which ONT does not state.")]
Valid = Annotated[
    Path | None,
    Option(
        metavar="FILE",
        help="Validation axioms, which are filtered out too.",
        show_default="the 'valid' file beside a 'test' file",
    ),
]
Holdout = Annotated[
    float | None, Option(metavar="SHARE", help="Hold out this share of ONT's normal forms, such as 0.1.")
]
RankThing = Annotated[
    bool, Option("--rank-thing", help="Take owl:Thing for a class like any other, as SemREC does.")
]


def open_ontology(
    path: Path, catalog: Path | None, ignore_imports: bool, progress: Progress, notes: bool = True
) -> "Ontology":
    """Load an ontology, and say what of it the EL++ normal forms leave out."""
    from owlembed.ontology import load

    progress.step(f"Reading {path.name}")
    ontology = load(path, catalog=catalog, ignore_imports=ignore_imports)
    losses = ontology.normalization.losses
    if notes and losses:
        fates = " and ".join(f"{n:,} {fate}" for fate, n in Counter(loss.fate for loss in losses).items())
        progress.note(f"axioms outside EL++ in {path.name}: {fates}; `owlembed normalize --list` shows them")
    if notes and (unused := sum(len(document.unused) for document in ontology.documents)):
        progress.note(
            f"{unused:,} statements in {path.name} give no OWL axiom; `owlembed normalize --list` shows them"
        )
    return ontology


def report_faults(ontology: "Ontology", progress: Progress) -> None:
    """Say if the ontology is inconsistent or has unsatisfiable classes, and why."""
    progress.step("Classifying")
    empty = ontology.reasoner.unsatisfiable()
    if not ontology.reasoner.consistent:
        why = "; ".join(map(ontology.render, ontology.explain() or ()))
        progress.note(f"the ontology is inconsistent, because: {why}")
    elif empty:
        cls, axioms = ontology.why_unsatisfiable(1)[0]
        count = "1 class is" if len(empty) == 1 else f"{len(empty):,} classes are"
        why = "; ".join(map(ontology.render, axioms))
        progress.note(
            f"{count} unsatisfiable and will not be suggested. For {ontology.render(cls)}, because: {why}"
        )


def open_split(
    ontology: "Ontology",
    test: Path | None,
    valid: Path | None,
    share: float | None,
    seed: int,
    progress: Progress,
) -> "Split":
    from owlembed.evaluation.heldout import holdout
    from owlembed.evaluation.split import Split, read_split

    if valid and not test:
        raise UsageError("--valid goes with --test")
    return (
        read_split(ontology, test, valid, progress)
        if test
        else Split(*holdout(ontology, share or 0, seed), [])
    )
