"""Options that several commands share, and opening the ontology with them."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from owlembed.cli.command import option_group, shared_option
from owlembed.ontology.options import ReadOptions
from owlembed.support.errors import UsageError
from owlembed.support.progress import Progress

if TYPE_CHECKING:
    from owlembed.experiments.split import Split
    from owlembed.ontology.ontology import Ontology
    from owlembed.workspace import Workspace

Source = Annotated[
    Path, Argument(metavar="ONT", help="An ontology in any syntax, gzipped or not.", show_default=False)
]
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


_READ_OPTIONS = [
    shared_option(
        "Reading", "catalog", Path, "A catalog of imports, in place of catalog-v001.xml.", metavar="FILE"
    ),
    shared_option("Reading", "ignore_imports", bool, "Read ONT alone.", flag="--ignore-imports"),
    shared_option("Reading", "skip_import", list[str], "Leave out these imports only.", metavar="IRI"),
    shared_option(
        "Reading",
        "own",
        list[str],
        "The terms that ONT maintains, where the guess is wrong.",
        metavar="PREFIX",
    ),
    shared_option("Reading", "language", str, "The language of the labels.", "en", "TAG"),
]


def _read_options(given: dict[str, Any]) -> ReadOptions:
    return ReadOptions(
        catalog=given["catalog"],
        ignore_imports=bool(given["ignore_imports"]),
        skip_imports=tuple(given["skip_import"] or ()),
        own=tuple(given["own"] or ()),
        language=given["language"],
    )


with_read_options = option_group("reading", _READ_OPTIONS, _read_options)


def open_ontology(path: Path, reading: ReadOptions, progress: Progress, notes: bool = True) -> "Ontology":
    """Load an ontology, and say what of it the EL++ normal forms leave out."""
    from owlembed.ontology.loading import load
    from owlembed.ontology.notes import note_losses, note_warnings

    progress.step(f"Reading {path.name}")
    ontology = load(path, **vars(reading))
    note_warnings(ontology, progress)
    if notes:
        note_losses(ontology, progress)
    return ontology


def open_workspace(path: Path, reading: ReadOptions, progress: Progress, **options: Any) -> "Workspace":
    from owlembed.workspace import Workspace

    return Workspace(path, progress=progress, **options, **vars(reading))


def open_split(
    ontology: "Ontology",
    test: Path | None,
    valid: Path | None,
    share: float | None,
    seed: int,
    progress: Progress,
) -> "Split":
    from owlembed.experiments.heldout import holdout
    from owlembed.experiments.split import Split, read_split

    if valid and not test:
        raise UsageError("--valid goes with --test")
    return (
        read_split(ontology, test, valid, progress)
        if test
        else Split(*holdout(ontology, share or 0, seed), [])
    )
