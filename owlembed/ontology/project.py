"""A project's standing options: owlembed.toml beside the ontology, or in a folder above it."""

import os
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from owlembed.support.errors import ReadError
from owlembed.support.process import is_off

PROJECT_FILE, VARIABLE = "owlembed.toml", "OWLEMBED_TOML"

# The file may come with a cloned repository, so no option here names an output, decides, or allows writing.
_READING = {"catalog": Path, "ignore_imports": bool, "skip_import": list, "own": list, "language": str}
_TRAINING = {"dim": int, "passes": int, "seed": int, "models": int, "words": bool, "ranker": bool}
_TYPES: dict[str, type] = {
    **_READING,
    **_TRAINING,
    **dict.fromkeys(["under", "relation", "kind"], list),
    **dict.fromkeys(["weak", "hermit", "text", "nearby", "strict", "keep_redundant"], bool),
    **dict.fromkeys(["device", "id_range", "base"], str),
    "top": int,
}
_TYPE_NAMES = {Path: "a path", bool: "true or false", list: "a list of texts", str: "a text", int: "a number"}
_COMMANDS = {
    "train",
    "suggest",
    "check",
    "review",
    "apply",
    "mcp",
    "reason",
    "normalize",
    "enhance",
    "forget",
}


@dataclass(frozen=True)
class Project:
    """Options are keyed by their names on the command line, with `_` for `-`."""

    path: Path | None
    shared: dict[str, Any]
    by_command: dict[str, dict[str, Any]]

    def options(self, command: str) -> dict[str, Any]:
        """The commands that measure models take only the options of reading, so that figures compare."""
        if command not in _COMMANDS:
            return {name: value for name, value in self.shared.items() if name in _READING}
        return self.shared | self.by_command.get(command, {})

    def load_keywords(self) -> dict[str, Any]:
        reading = {name: value for name, value in self.shared.items() if name in _READING}
        if "skip_import" in reading:
            reading["skip_imports"] = reading.pop("skip_import")
        return reading

    def training_settings(self) -> dict[str, Any]:
        return {name: value for name, value in self.options("train").items() if name in _TRAINING}


NO_PROJECT = Project(None, {}, {})


def _has_type(value: Any, wanted: type) -> bool:
    if isinstance(value, list):
        return wanted is list and all(isinstance(item, str) for item in value)
    return type(value) is wanted


def _checked(table: dict[str, Any], path: Path) -> dict[str, Any]:
    options = {}
    for key, value in table.items():
        name = key.replace("-", "_")
        if name not in _TYPES:
            known = ", ".join(sorted(_TYPES)).replace("_", "-")
            raise ReadError(f"{path}: {key!r} is not a standing option; choose from {known}")
        wanted = _TYPES[name]
        if isinstance(value, str) and wanted is list:
            value = [value]
        if isinstance(value, str) and wanted is Path:
            value = path.parent / value
        elif not _has_type(value, wanted):
            raise ReadError(f"{path}: {key} must be {_TYPE_NAMES[wanted]}")
        options[name] = value
    return options


def find_project(place: Path) -> Project:
    """The nearest project file at or above a file or folder."""
    if is_off(os.environ.get(VARIABLE, "")):
        return NO_PROJECT
    place = place.parent.resolve() / place.name
    path = next((f / PROJECT_FILE for f in (place, *place.parents) if (f / PROJECT_FILE).is_file()), None)
    if path is None:
        return NO_PROJECT
    try:
        content = tomllib.loads(path.read_text("utf-8-sig"))
    except ValueError as problem:
        raise ReadError(f"{path}: not valid TOML in UTF-8 ({problem})") from None
    tables = {name: content.pop(name) for name in _COMMANDS if isinstance(content.get(name), dict)}
    return Project(path, _checked(content, path), {name: _checked(t, path) for name, t in tables.items()})
