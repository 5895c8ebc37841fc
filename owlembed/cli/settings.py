"""The options that set up training, which `train`, `evaluate`, `compare` and `tune` share."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from owlembed.errors import ReadError, UsageError
from owlembed.settings import Aggregate, Recipe


def _option(help_text: str, default: str | bool = False, *names: str, **more: Any) -> Any:
    return Option(*names, help=help_text, show_default=default, rich_help_panel="Training", **more)


Dim = Annotated[int | None, _option("Dimensions of each box.", "200")]
Seed = Annotated[int | None, _option("The same seed gives the same result on one machine's CPU.", "0")]
Method = Annotated[str | None, _option("The embedding method.", "transbox", metavar="NAME")]
RecipeName = Annotated[Recipe | None, _option("Train to rank, or as the method's paper does.", "ranking")]
Passes = Annotated[int | None, _option("The most passes before the ranker is trained.", "8")]
Steps = Annotated[int | None, _option("Steps of a published recipe.", "the method's own")]
Words = Annotated[bool | None, _option("Learn from labels and names as well as from axioms.")]
Ranker = Annotated[bool | None, _option("Use the second stage. Without it the boxes alone rank.")]
Enhance = Annotated[bool | None, _option("In the paper's recipe, read ∃ on a right side as ∃all.")]
Extended = Annotated[
    bool | None, _option("In the paper's recipe, let an intersection be empty axis by axis.")
]
Models = Annotated[int | None, _option("Train an ensemble of this many models.", "1", metavar="N")]
Aggregator = Annotated[Aggregate | None, _option("How an ensemble's scores are combined.", "mean")]
SettingsFile = Annotated[
    Path | None, _option("Settings as JSON, such as `tune` writes.", False, "--settings", metavar="FILE")
]
Assignments = Annotated[
    list[str] | None,
    _option(
        "Any other setting, such as rate=0.01; repeat it for several.", False, "--set", metavar="NAME=VALUE"
    ),
]


def assigned(assignments: Iterable[str]) -> dict[str, Any]:
    found = {}
    for assignment in assignments:
        name, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise UsageError(f"expected NAME=VALUE, such as rate=0.01, not {assignment!r}")
        found[name.replace("-", "_")] = _value(text)
    return found


def _value(text: str) -> Any:
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            pass
    return {"true": True, "false": False}.get(text.lower(), text)


def given_settings(file: Path | None, assignments: list[str] | None, **options: Any) -> dict[str, Any]:
    """What the user chose. An option wins over `--set`, and that over the file."""
    stored: Any = {}
    try:
        stored = json.loads(file.read_bytes()) if file else {}
    except ValueError as problem:
        raise ReadError(f"{file}: not valid JSON ({problem})") from None
    if not isinstance(stored, dict):
        raise ReadError(f'{file}: expected settings such as {{"dim": 100}}')
    return (
        stored
        | assigned(assignments or ())
        | {name: value for name, value in options.items() if value is not None}
    )
