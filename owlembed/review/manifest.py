"""The names of a review folder's files and annotations, and review.json: the list as it was written."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from owlembed.logic.terms import Compound, digest, literal
from owlembed.logic.vocabulary import VOCABULARY
from owlembed.ontology.ontology import Ontology
from owlembed.owl.document import OIO, Document, no_entities
from owlembed.owl.names import Names
from owlembed.owl.query import is_functional, parse
from owlembed.support.errors import OwlembedError, ReadError

FORMAT, VERSION = "owlembed-review", 2
OWL_FILE, SHEET, MANIFEST, COPIES = "suggestions.owl", "suggestions.tsv", "review.json", "source"
ID, RANK, SCORE, STATUS = (VOCABULARY + name for name in ("id", "rank", "score", "status"))
SOURCE = OIO + "source"
SOURCE_NOTE = SOURCE, literal("owlembed")
PROPERTY_LABELS = {iri: "owlembed " + iri.removeprefix(VOCABULARY) for iri in (ID, RANK, SCORE, STATUS)}
_NO_NAMES = Names([], no_entities(), ())


def checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


@lru_cache(maxsize=1 << 15)  # each query in the library looks at the nearby folders afresh
def read_axiom(text: str) -> Compound:
    """From functional syntax with full IRIs. Raises ValueError."""
    try:
        if is_functional(text):
            return tuple(parse(text, _NO_NAMES))
    except OwlembedError:
        pass
    raise ValueError(f"{text[:60]!r} is not an axiom")


def import_iri(document: Document) -> str:
    return document.iri or "urn:owlembed:source:" + digest(document.path.name)


def list_iri(source_iri: str, axioms: Iterable[Compound]) -> str:
    return "urn:owlembed:suggestions:" + digest(("Ontology", source_iri, *axioms))


@dataclass
class Manifest:
    """Version 1 has only the first three fields."""

    source: str
    """Relative to the folder."""
    checksums: dict[str, str]
    suggestions: dict[str, str]
    """The axiom of each id, in rank order."""
    ontology: str | None = None
    ignore_imports: bool = False
    list_id: str = ""
    """Tells the ledger which list a decision was read from."""
    details: dict[str, dict[str, Any]] = field(default_factory=dict)
    """The rank, score and evidence of each id."""
    new_terms: dict[str, str] = field(default_factory=dict)

    @classmethod
    def read(cls, folder: Path) -> "Manifest | None":
        """None if the folder has no manifest of ours."""
        path = folder / MANIFEST
        if not path.is_file() or FORMAT.encode() not in (data := path.read_bytes()):
            return None
        try:
            fields = json.loads(data)
            _, version = fields.pop("format"), fields.pop("version")
            if version > VERSION:
                raise ReadError(f"{folder} has format version {version}; upgrade owlembed to open it")
            manifest = cls(**fields)
            manifest.list_id = manifest.list_id or digest(manifest.checksums[OWL_FILE])[:8]
            manifest.axioms  # noqa: B018 - every axiom must parse
        except (ValueError, KeyError, TypeError, AttributeError):
            raise ReadError(f"{path} is damaged; restore it from version control or a backup") from None
        return manifest

    @cached_property
    def axioms(self) -> dict[str, Compound]:
        return {key: read_axiom(text) for key, text in self.suggestions.items()}

    def text(self) -> str:
        return json.dumps({"format": FORMAT, "version": VERSION, **asdict(self)}, indent=1)

    def is_about(self, ontology: Ontology, folder: Path) -> bool:
        same_iri = self.ontology is not None and self.ontology == ontology.documents[0].iri
        return same_iri or (folder / self.source).resolve() == ontology.path.resolve()

    def is_untouched(self, folder: Path, name: str) -> bool:
        return checksum((folder / name).read_bytes()) == self.checksums.get(name)
