"""Protégé's catalog-v001.xml, which maps the IRIs of imports to files."""

import os
from pathlib import Path
from urllib.parse import quote, urljoin, urlsplit
from urllib.request import url2pathname
from xml.sax.saxutils import quoteattr

from owlembed.owl.files import read_bytes
from owlembed.owl.xml import parse_xml

CATALOG = "catalog-v001.xml"
_BASE = "{http://www.w3.org/XML/1998/namespace}base"


def local_path(uri: str) -> Path | None:
    parts = urlsplit(uri)
    return Path(url2pathname(parts.path)) if parts.scheme == "file" else None


def read_catalog(path: Path, seen: frozenset[Path] = frozenset()) -> dict[str, Path]:
    """The entries that point at local files. The first entry for an IRI counts."""
    entries: dict[str, Path] = {}
    seen |= {path.resolve()}
    for element in parse_xml(read_bytes(path)[0], path).iter("{*}uri", "{*}nextCatalog"):
        uri = path.resolve().as_uri()
        for outer in (*reversed(list(element.iterancestors())), element):
            uri = urljoin(uri, outer.get(_BASE, ""))
        target = local_path(urljoin(uri, element.get("uri") or element.get("catalog", "")))
        if target and element.get("name"):
            entries.setdefault(element.get("name"), target)
        elif target and target.is_file() and target.resolve() not in seen:
            entries = read_catalog(target, seen) | entries
    return entries


def catalog_line(iri: str, location: str) -> str:
    return f"<uri name={quoteattr(iri)} uri={quoteattr(location)}/>"


def catalog_text(entries: dict[str, Path], folder: Path) -> str:
    """A catalog for `folder`, with relative paths so that it can move together with its targets."""
    lines = [
        "    " + catalog_line(iri, quote(Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()))
        for iri, path in entries.items()
    ]
    return "\n".join(
        [
            '<?xml version="1.0" encoding="UTF-8" standalone="no"?>',
            '<catalog prefer="public" xmlns="urn:oasis:names:tc:entity:xmlns:xml:catalog">',
            *lines,
            "</catalog>\n",
        ]
    )
