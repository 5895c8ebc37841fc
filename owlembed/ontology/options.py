"""How an ontology is to be read."""

from dataclasses import dataclass
from pathlib import Path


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
