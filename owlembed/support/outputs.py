"""Keeps an output from replacing an input, or something that owlembed has stored for the user."""

from collections.abc import Iterable
from fnmatch import fnmatch
from pathlib import Path

from owlembed.support.errors import UsageError
from owlembed.support.files import StrPath

_LEDGER_HEADER = b"when\twho\tdecision\t"


def same_file(first: StrPath, second: StrPath) -> bool:
    return Path(first).exists() and Path(second).exists() and Path(first).samefile(second)


def _stored(path: Path) -> str | None:
    """What it is, if it is a ledger, or part of a review folder or of a model."""
    name = path.name.lower()
    if name == "decisions.tsv":
        return "the name of a ledger of review decisions"
    if not path.is_file():
        return None
    in_model = any(path.parent.glob("weights-*.safetensors"))
    if in_model and (name == "model.json" or fnmatch(name, "weights-*.safetensors")):
        return "part of a model"
    in_review = (path.parent / "review.json").is_file()
    if in_review and name.startswith(("suggestions.", "review.", "review-")):
        return "part of a review folder, and may hold decisions"
    with path.open("rb") as file:
        if _LEDGER_HEADER in file.read(64):
            return "a ledger of review decisions"
    return None


def check_output(path: StrPath, inputs: Iterable[StrPath | None] = ()) -> Path:
    path = Path(path)
    if any(same_file(path, other) for other in inputs if other):
        raise UsageError(f"{path} is one of the inputs; choose another output")
    if what := _stored(path.resolve()):
        raise UsageError(f"{path} is {what}; choose another output")
    return path
