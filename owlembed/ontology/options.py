"""How an ontology is to be read."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from owlembed.support.errors import UsageError
from owlembed.support.files import StrPath


def _as_tuple(given: Iterable[str] | None) -> tuple[str, ...]:
    """In a fixed order, so that equal options are one key in the cache. A lone string is one item."""
    items = [given] if isinstance(given, str) else given or ()
    return tuple(sorted({item.strip().strip("<>") for item in items}))


@dataclass(frozen=True)
class ReadOptions:
    """Each field is a keyword of `load`."""

    catalog: Path | None = None
    ignore_imports: bool = False
    skip_imports: tuple[str, ...] = ()
    """The IRIs of imports to leave out."""
    own: tuple[str, ...] = ()
    """Prefixes of the terms that the ontology maintains. Without any, they are guessed."""
    language: str | None = None
    """The language of the labels that are shown and learnt from."""

    @classmethod
    def checked(
        cls,
        catalog: StrPath | None,
        ignore_imports: bool,
        skip_imports: Iterable[str],
        own: Iterable[str],
        language: str | None,
    ) -> "ReadOptions":
        """The options for what a caller of `load` gave."""
        tag = language.strip().lower().replace("_", "-") if language else None
        if tag is not None and not re.fullmatch(r"[a-z]{2,3}(-[a-z0-9]+)*", tag):
            raise UsageError(f"--language takes a language tag, such as en or pt-BR, not {language!r}")
        path = Path(catalog) if catalog else None
        return cls(path, ignore_imports, _as_tuple(skip_imports), _as_tuple(own), tag)
