"""The options that set up training, which `train`, `evaluate`, `compare` and `tune` share."""

import json
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from owlembed.cli.command import option_group, shared_option
from owlembed.embedding.settings import Aggregate, Recipe
from owlembed.support.errors import ReadError, UsageError

AGGREGATE_HELP = f"How an ensemble's scores are combined: {', '.join(Aggregate)}."


_option = partial(shared_option, "Training")
_OPTIONS = [
    _option("dim", int, "Dimensions of each box.", "200", "N"),
    _option("method", str, "The embedding method.", "transbox", "NAME"),
    _option("recipe", Recipe, "ranking, or paper to train as the method's paper does.", "ranking", "NAME"),
    _option("passes", int, "The most passes before the ranker is trained; three more follow.", "8", "N"),
    _option("steps", int, "Steps of a published recipe.", "the method's own", "N"),
    _option("words", bool, "Learn from labels and names as well as from axioms."),
    _option("ranker", bool, "Use the second stage. Without it the boxes alone rank."),
    _option("enhance", bool, "In TransBox's paper recipe, read ∃ on a right side as ∃all."),
    _option("extended", bool, "In TransBox's paper recipe, let an intersection be empty axis by axis."),
    _option("models", int, "Train an ensemble of this many models.", "1", "N"),
    _option("aggregate", Aggregate, AGGREGATE_HELP, "mean", "NAME"),
    _option("seed", int, "The same seed gives the same result on one machine's CPU.", "0", "N"),
    _option("file", Path, "Settings as JSON, such as `tune` writes.", False, "FILE", "--settings"),
    _option("assignments", list[str], "Any other setting, such as rate=0.01.", False, "NAME=VALUE", "--set"),
]


class Given(NamedTuple):
    settings: dict[str, Any]
    """What the user chose. An option wins over `--set`, and that over the file."""
    file: Path | None


def _given(options: dict[str, Any]) -> Given:
    file, assignments = options.pop("file"), options.pop("assignments")
    chosen = (read_settings(file) if file else {}) | assigned(assignments or ())
    chosen |= {name: value for name, value in options.items() if value is not None}
    return Given(chosen, file)


with_training_options = option_group("given", _OPTIONS, _given)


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


def read_settings(file: Path) -> dict[str, Any]:
    try:
        stored = json.loads(file.read_bytes())
    except ValueError as problem:
        raise ReadError(f"{file}: not valid JSON ({problem})") from None
    if not isinstance(stored, dict):
        raise ReadError(f'{file}: expected settings such as {{"dim": 100}}')
    return stored
