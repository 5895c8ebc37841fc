import gc
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Option

from owlembed.cli.options import Debug, Device, ModelFolder, Source, open_workspace, with_read_options
from owlembed.ontology.options import ReadOptions
from owlembed.support.errors import OwlembedError
from owlembed.support.progress import SILENT


@with_read_options
def mcp(
    source: Source,
    reading: ReadOptions,
    allow_write: Annotated[
        bool, Option("--allow-write", help="Also offer the tools that decide rows and apply them to ONT.")
    ] = False,
    review: Annotated[
        Path | None, Option(metavar="DIR", help="The review folder.", show_default="./NAME.review")
    ] = None,
    who: Annotated[str, Option(metavar="NAME", help="The agent's name in the ledger.")] = "agent",
    keep_redundant: Annotated[bool, Option("--keep-redundant", help="As for `apply`.")] = False,
    id_range: Annotated[str | None, Option(metavar="NAME", help="As for `apply`.")] = None,
    text: Annotated[bool, Option(help="Use the text models, if they were downloaded.")] = True,
    model: ModelFolder = None,
    device: Device = "auto",
    debug: Debug = False,
) -> None:
    """Serve the ontology to a coding agent: the Model Context Protocol on standard input and output."""
    if find_spec("mcp") is None:
        raise OwlembedError("this needs the MCP SDK, which is owlembed's extra `mcp`; run `pip install mcp`")
    from owlembed.mcp.server import build_server
    from owlembed.workspace import default_review_folder

    folder = review or default_review_folder(source)
    workspace = open_workspace(
        source,
        reading,
        SILENT,
        review=folder,
        model=model,
        device=device,
        text=text,
        nearby=False,
        save_model=False,
    )
    server = build_server(
        workspace, allow_write=allow_write, who=who, keep_redundant=keep_redundant, id_range=id_range
    )
    gc.enable()  # this may run for hours, and reads the ontology again after each edit
    server.run()
