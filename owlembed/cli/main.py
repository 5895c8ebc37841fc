"""The `owlembed` program. Commands import the library when they run, to keep `--help` quick."""

import gc
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from owlembed.cli.apply import apply
from owlembed.cli.check import check
from owlembed.cli.combine import combine
from owlembed.cli.command import Command, Program
from owlembed.cli.compare import compare
from owlembed.cli.download import download
from owlembed.cli.enhance import enhance
from owlembed.cli.evaluate import evaluate
from owlembed.cli.export import export
from owlembed.cli.forget import forget
from owlembed.cli.mcp import mcp
from owlembed.cli.normalize import normalize
from owlembed.cli.output import printable
from owlembed.cli.plot import plot
from owlembed.cli.reason import reason
from owlembed.cli.review import review
from owlembed.cli.suggest import suggest
from owlembed.cli.train import train
from owlembed.cli.tune import tune
from owlembed.support.errors import OwlembedError, UsageError
from owlembed.support.process import keep_freed_memory

app = typer.Typer(
    cls=Program,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
_PANELS: dict[str, list[Callable[..., None]]] = {
    "Curate": [suggest, check, review, apply, train, download, mcp],
    "Work with the logic": [normalize, reason, enhance, forget],
    "Study the models": [evaluate, compare, tune, combine, plot, export],
}
for panel, commands in _PANELS.items():
    for command in commands:
        app.command(cls=Command, rich_help_panel=panel)(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print("owlembed", version("owlembed"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
    debug: Annotated[bool, typer.Option("--debug", hidden=True)] = False,
) -> None:
    """Find the axioms that an OWL ontology is missing."""


def main() -> None:
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    keep_freed_memory()
    gc.disable()  # a command builds millions of objects, and keeps them until it ends
    try:
        run(sys.argv[1:])
    finally:
        gc.freeze()  # or the interpreter would walk through them all on its way out


def run(arguments: list[str]) -> None:
    try:
        app(arguments, prog_name="owlembed")
    except Exception as error:
        if "--debug" in arguments:
            raise
        if isinstance(error, OwlembedError):
            message = str(error)
        elif isinstance(error, OSError):
            message = f"{error.filename2 or error.filename or 'cannot write'}: {error.strerror or error}"
        elif isinstance(error, MemoryError):
            message = "the machine ran out of memory; if it was training, lower --dim or --models"
        elif type(error).__name__ == "OutOfMemoryError":
            message = "the GPU ran out of memory; lower --dim or --models, or use --device cpu"
        else:
            message = f"{type(error).__name__}: {error} (--debug shows where)"
        print("error:", "\n".join(map(printable, message.split("\n"))), file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)
