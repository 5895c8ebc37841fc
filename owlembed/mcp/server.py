"""Offers the tools through the official SDK."""

import gc
import inspect
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import wraps
from importlib.metadata import version
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from owlembed.mcp.answers import Answer, listed, short
from owlembed.mcp.tools import Tools
from owlembed.support.errors import OwlembedError
from owlembed.support.process import paused_gc
from owlembed.support.progress import Progress
from owlembed.workspace import Workspace

_INSTRUCTIONS = """\
These tools know the ontology {path}, with its imports and what a reasoner infers, and they follow edits to \
its files. Use find_terms and describe_term in place of grep, place_term before you add a term, judge_axiom \
before you add an axiom, and check_edit when you have edited. Write axioms in Manchester syntax, with labels \
in 'single quotes' or with ids."""

_LONG_CALL, _TIME_TO_SEND = 1.0, 0.05  # seconds
_READING = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_DECIDING = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)
_EDITING = ToolAnnotations(read_only_hint=False, destructive_hint=True, open_world_hint=False)


class _Notes(Progress):
    """What a command would print beside its result. An agent is told each note once."""

    def __init__(self) -> None:
        self._told: set[str] = set()
        self._waiting: list[str] = []

    def note(self, message: str) -> None:
        if message not in self._told:
            self._told.add(message)
            self._waiting.append(message)

    def take(self) -> list[str]:
        taken, self._waiting = self._waiting, []
        return taken


@contextmanager
def _collecting_later() -> Iterator[None]:
    """The collector's pass over an ontology that was just read waits until the answer has been sent."""
    pause, was_collecting, start = ExitStack(), gc.isenabled(), time.monotonic()
    pause.enter_context(paused_gc())
    try:
        yield
    finally:
        if was_collecting and time.monotonic() - start > _LONG_CALL:
            threading.Timer(_TIME_TO_SEND, pause.close).start()
        else:
            pause.close()


def _served(tool: Callable[..., Answer], workspace: Workspace, notes: _Notes) -> Callable[..., Answer]:
    """The SDK runs calls in threads, and passes on the message of no error but its own."""

    @wraps(tool)
    def call(**arguments: Any) -> Answer:
        try:
            with _collecting_later(), workspace.using():
                return tool(**arguments) | short(listed("notes", notes.take()))
        except (OwlembedError, OSError) as problem:
            raise ToolError(str(problem)) from None

    return call


def build_server(
    workspace: Workspace, *, allow_write: bool = False, who: str = "agent", **applying: Any
) -> MCPServer:
    """The workspace's notes go into the answers from now on.

    `who` is the agent's name in the ledger, and `applying` are keywords of `apply`.
    """
    server = MCPServer(
        "owlembed",
        instructions=_INSTRUCTIONS.format(path=workspace.ontology.path),
        version=version("owlembed"),
        log_level=None,
    )
    workspace.progress = notes = _Notes()
    tools = Tools(workspace, who, applying)
    reading: list[Callable[..., Answer]] = [
        tools.find_terms,
        tools.describe_term,
        tools.place_term,
        tools.query,
        tools.judge_axiom,
        tools.explain_axiom,
        tools.check_edit,
        tools.list_pending,
    ]
    offered = dict.fromkeys(reading, _READING)
    if allow_write:
        offered |= {tools.decide: _DECIDING, tools.apply_decisions: _EDITING}
    for tool, hints in offered.items():
        description = " ".join((inspect.getdoc(tool) or "").split())
        server.add_tool(_served(tool, workspace, notes), description=description, annotations=hints)
    return server
