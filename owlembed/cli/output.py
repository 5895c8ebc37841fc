"""Results go to stdout, progress and notes to stderr. Users' text is never read as markup."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext

from owlembed.support.progress import Progress

_PIPED_WIDTH = 10_000  # piped tables keep one row a line
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029]")
_REORDERING = re.compile(r"[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Without the control characters that a terminal would obey. Those that reorder text are spelt out."""
    text = _REORDERING.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
    return _CONTROL.sub(" ", text)


def say(text: str = "") -> None:
    print(printable(text))


def print_json(document: object) -> None:
    print(json.dumps(document, indent=1))


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None) -> None:
    """A column whose name starts with `>` is aligned right. A cell's second line is dimmed."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column in columns:
        right = column.startswith(">")
        table.add_column(
            column.lstrip(">"), justify="right" if right else "left", no_wrap=right, overflow="fold"
        )
    for row in rows:
        cells = [
            (f"{cell:,}" if isinstance(cell, int) else printable(str(cell))).partition("\n") for cell in row
        ]
        table.add_row(*(Text.assemble(first, (newline + rest, "dim")) for first, newline, rest in cells))
    console = Console(width=None if sys.stdout.isatty() else _PIPED_WIDTH)
    with console.capture() as captured:
        if title:
            console.print(Text(printable(title), style="bold"))
        console.print(table)
    text = re.sub(r" +((?:\x1b\[0m)?)\n", r"\1\n", captured.get())
    print(text if sys.stdout.isatty() else re.sub(r"(?m)^(─{80})─+$", r"\1", text))


@contextmanager
def terminal_progress() -> Iterator[Progress]:
    """A progress bar that shows on a terminal only, and leaves nothing behind."""
    from rich import progress as bars
    from rich.console import Console
    from rich.text import Text

    class TimeLeft(bars.TimeRemainingColumn):
        def render(self, task: bars.Task) -> Text:
            return Text.assemble(super().render(task), " left") if task.time_remaining else Text()

    console = Console(stderr=True)
    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TimeElapsedColumn(),
        TimeLeft(),
    )
    display = bars.Progress(*columns, console=console, transient=True, redirect_stdout=False)

    class Terminal(Progress):
        current = ""

        def note(self, message: str) -> None:
            console.print(Text.assemble(("note: ", "yellow"), printable(message)), soft_wrap=True)

        def step(self, task: str, done: int = 0, total: int | None = None) -> None:
            if task != self.current:
                for old in display.task_ids:
                    display.remove_task(old)
                self.current = task
                display.add_task(printable(task), total=total)
            display.update(display.task_ids[0], completed=done, total=total)

    with display if console.is_terminal else nullcontext():
        yield Terminal()
