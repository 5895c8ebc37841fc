"""XML parsing with one policy: internal entities only, no network, and libxml2's size guards."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

from lxml import etree

from owlembed.support.errors import ReadError

POLICY: dict[str, Any] = {
    "resolve_entities": "internal",
    "no_network": True,
    "huge_tree": True,
    "remove_comments": True,
    "remove_pis": True,
}


class _Discard:
    def close(self) -> None:
        """A parser target that builds nothing."""


def xml_error(path: Path, problem: etree.XMLSyntaxError) -> ReadError:
    cause = problem.msg.split(", line ")[0].split(", use XML_")[0].split(", see xmlCtxt")[0]
    return ReadError(f"{path}, line {problem.lineno}: the XML is malformed or cut short ({cause})")


def parse_xml(data: bytes, path: Path, target: object = None) -> Any:
    try:
        return etree.fromstring(data, etree.XMLParser(target=target, **POLICY))
    except etree.XMLSyntaxError as problem:
        raise xml_error(path, problem) from None


def root_element(data: bytes, path: Path) -> Any:
    """The first element, without parsing the rest."""
    try:
        return next(etree.iterparse(BytesIO(data), events=("start",), **POLICY))[1]
    except etree.XMLSyntaxError as problem:
        raise xml_error(path, problem) from None


@contextmanager
def plain_xml(data: bytes, path: Path) -> Iterator[bytes]:
    """UTF-8 with no entities, which is all that the RDF parser takes.

    That parser misses truncation, so the XML is checked on another core meanwhile. Its fault goes first.
    """
    head = data[: data.find(b"xmlns")].lower()
    if b"<!doctype" in head or b"\0" in head or (b"encoding" in head and b"utf-8" not in head):
        yield etree.tostring(parse_xml(data, path), encoding="utf-8")
        return
    with ThreadPoolExecutor(1) as pool:
        check = pool.submit(parse_xml, data, path, _Discard())
        try:
            yield data
        finally:
            check.result()
