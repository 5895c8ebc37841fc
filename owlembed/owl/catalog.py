"""Protégé's catalog-v001.xml, which maps the IRIs of imports to files."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote, urljoin, urlsplit
from urllib.request import url2pathname
from xml.sax.saxutils import quoteattr

from owlembed.owl.files import read_bytes
from owlembed.owl.xml import parse_xml
from owlembed.support.errors import ReadError

CATALOG = "catalog-v001.xml"
_BASE = "{http://www.w3.org/XML/1998/namespace}base"
_REPOSITORY = re.compile(r"Folder Repository, directory=(.*?), recursive=(true|false)")


def local_path(uri: str) -> Path | None:
    parts = urlsplit(uri)
    return Path(url2pathname(parts.path)) if parts.scheme == "file" else None


@dataclass
class Catalog:
    """What one or more catalog files say. Of two entries for an IRI, the first whose file exists counts."""

    entries: dict[str, list[str]] = field(default_factory=dict)
    """IRI -> the URIs that it is mapped to."""
    rewrites: list[tuple[str, str]] = field(default_factory=list)
    """Pairs of the start of an IRI and the URI to put in its place."""
    repositories: list[tuple[Path, bool]] = field(default_factory=list)
    """The folders that Protégé searches, each with whether it searches their subfolders too."""
    sources: set[Path] = field(default_factory=set)
    """The catalog files that were looked for."""

    def read(self, path: Path) -> None:
        """Add what a catalog file says, and then what its next catalogs say."""
        if path.resolve() in self.sources:
            return
        self.sources.add(path.resolve())
        following, rewrites = [], []
        for element in parse_xml(read_bytes(path)[0], path).iter("{*}*"):
            base, tag = _base_of(element, path), element.tag.rpartition("}")[2]
            if tag == "uri" and element.get("name") and element.get("uri"):
                self.entries.setdefault(element.get("name"), []).append(_joined(base, element.get("uri")))
            elif tag == "rewriteURI" and element.get("uriStartString"):
                prefix = _joined(base, element.get("rewritePrefix") or "./")
                rewrites.append((element.get("uriStartString"), prefix))
            elif tag == "nextCatalog":
                following.append(local_path(_joined(base, element.get("catalog", ""))))
            elif tag == "group" and (repository := _REPOSITORY.match(element.get("id", ""))):
                self.repositories.append(((path.parent / repository[1]).resolve(), repository[2] == "true"))
        self.rewrites += sorted(rewrites, key=lambda rewrite: -len(rewrite[0]))
        for other in following:
            if other and other.is_file():
                self.read(other)

    def places(self, iri: str) -> list[Path]:
        """The local files that an IRI is mapped to, whether or not they exist."""
        uris = [iri]
        for uri in uris:  # an entry may lead to another address, which has an entry of its own
            uris += [target for target in self.entries.get(uri, ()) if target not in uris]
        rewritten = [
            prefix + uri.removeprefix(start)
            for uri in uris
            for start, prefix in self.rewrites
            if uri.startswith(start)
        ]
        return [path for uri in (*uris[1:], *rewritten) if (path := local_path(uri))]

    def file_of(self, iri: str) -> Path | None:
        return next((path for path in self.places(iri) if path.is_file()), None)

    def files(self) -> dict[str, Path]:
        """The entries that point at local files."""
        return {iri: self.file_of(iri) or paths[0] for iri in self.entries if (paths := self.places(iri))}

    def repository_files(self) -> Iterator[Path]:
        for top, recursive in self.repositories:
            for folder, subfolders, names in os.walk(top):
                subfolders[:] = sorted(name for name in subfolders if recursive and not name.startswith("."))
                yield from (Path(folder, name) for name in sorted(names))


def _joined(base: str, reference: str) -> str:
    """Catalogs that were edited on Windows may have backslashes."""
    return urljoin(base, reference.replace("\\", "/"))


def _base_of(element: Any, path: Path) -> str:
    base = path.resolve().as_uri()
    for outer in (*reversed(list(element.iterancestors())), element):
        base = _joined(base, outer.get(_BASE, ""))
    return base


def catalogs_for(folder: Path) -> Catalog:
    """The catalog in a folder, and then those in the folders above it, up to the top of a git checkout."""
    catalog, folder = Catalog(), folder.resolve()
    if (folder / CATALOG).is_file():
        catalog.read(folder / CATALOG)
    while not (folder / ".git").exists() and folder != folder.parent:
        folder = folder.parent
        with suppress(ReadError):  # it may be absent, or have nothing to do with this ontology
            catalog.read(folder / CATALOG)
    return catalog


def _location(path: Path, folder: Path) -> str:
    path, folder = path.resolve(), folder.resolve()
    if path.anchor != folder.anchor:  # on Windows, no relative path leads to another drive
        return path.as_uri()
    return quote(Path(os.path.relpath(path, folder)).as_posix())


def catalog_line(iri: str, location: str) -> str:
    return f"<uri name={quoteattr(iri)} uri={quoteattr(location)}/>"


def catalog_text(entries: dict[str, Path], folder: Path) -> str:
    """A catalog for `folder`, with relative paths so that it can move together with its targets."""
    lines = ["    " + catalog_line(iri, _location(path, folder)) for iri, path in entries.items()]
    return "\n".join(
        [
            '<?xml version="1.0" encoding="UTF-8" standalone="no"?>',
            '<catalog prefer="public" xmlns="urn:oasis:names:tc:entity:xmlns:xml:catalog">',
            *lines,
            "</catalog>\n",
        ]
    )
