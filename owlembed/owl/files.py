"""Opens one ontology file: unpacks it, tells its syntax from its content, and calls the reader."""

import codecs
import gzip
import hashlib
import io
import json
import re
import zlib
from pathlib import Path
from typing import Any

from owlembed.logic.terms import OWL, RDF
from owlembed.owl.document import Document
from owlembed.owl.functional import read_functional
from owlembed.owl.manchester_document import read_manchester
from owlembed.owl.obo import read_obo
from owlembed.owl.obographs import read_obographs
from owlembed.owl.owlxml import read_owlxml
from owlembed.owl.rdf import read_rdf
from owlembed.owl.xml import root_element
from owlembed.support.errors import ReadError

MAX_BYTES = 8 << 30
# Ontologies pack about 20 to 1. Up to 64 MiB any ratio passes.
MAX_PACKING_RATIO, _ALWAYS_UNPACKED = 200, 64 << 20

_COMMENTS = re.compile(r"(?:\s+|[#!][^\r\n]*)*+")
_OPENINGS = {
    "Manchester": re.compile(r"(Prefix|Ontology|Class|ObjectProperty|Individual):(\s|<|$)"),
    "XML": re.compile(r"<(\?xml|!|[A-Za-z_][\w.:-]*(\s|/?>\s*<\w+[\s>]))"),
    "JSON": re.compile(r'\{\s*["}]|\[\s*\{'),
    "Turtle": re.compile(r"@prefix|@base|(?i:prefix|base)\s+[^\s(]|<[^<>\s]*>\s|_:|\[\s*(\]|a\s|<)"),
    "functional": re.compile(r"[A-Z][A-Za-z]+\s*\("),
    "OBO": re.compile(r"(format-version|ontology|data-version|default-namespace)\s*:|\[(Term|Typedef)\]"),
}
_OBO_GRAPHS = re.compile(rb'"graphs"\s*:\s*\[')
_JSON_LD = re.compile(rb'"@(context|id|graph)"\s*:')
_DECLARED_ENCODING = re.compile(r"""\A(\s*<\?xml[^>]*encoding\s*=\s*["'])([\w.-]+)""")
_UTF_16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_TEXT_READERS = {"functional": read_functional, "Manchester": read_manchester}


class UnknownSyntaxError(ReadError):
    """The file is in none of OWL's syntaxes."""


def read_bytes(path: Path) -> tuple[bytes, bool]:
    """The file's content, unpacked, and whether it was gzipped."""
    try:
        size = path.stat().st_size
        if size > MAX_BYTES:
            raise ReadError(f"{path}: larger than the limit of {MAX_BYTES >> 30} GiB")
        data = path.read_bytes()
        if not data.startswith(b"\x1f\x8b"):
            return data, False
        limit = min(MAX_BYTES, max(_ALWAYS_UNPACKED, MAX_PACKING_RATIO * size))
        with gzip.open(path) as packed:
            data = packed.read(limit + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as problem:
        raise ReadError(f"{path}: the gzip data is damaged or cut short ({problem})") from None
    except OSError as problem:
        raise ReadError(f"cannot read {path}: {problem.strerror}") from None
    if len(data) > limit:
        raise ReadError(
            f"{path}: unpacks to more than {limit >> 20:,} MiB; unpack it yourself if that is right"
        )
    return data, True


def _text_stream(data: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(data), "utf-8-sig")


def decode(data: bytes, path: Path) -> str:
    try:
        return _text_stream(data).read()
    except UnicodeDecodeError as problem:
        line = data.count(b"\n", 0, problem.start) + 1
        raise ReadError(f"{path}, line {line}: not UTF-8 text; save the file as UTF-8") from None


def syntax_of(data: bytes, path: Path) -> str:
    head = data[: 1 << 20].decode("utf-8-sig", errors="replace")
    head = head[_COMMENTS.match(head).end() :]  # type: ignore[union-attr]
    if not head:
        raise ReadError(f"{path}: the file is empty")
    syntax = next((name for name, opening in _OPENINGS.items() if opening.match(head)), None)
    if data.startswith(_UTF_16_MARKS):
        if b"<" not in data[2:4]:
            raise ReadError(f"{path}: the file is UTF-16; save it as UTF-8")
        syntax = "XML"
    if syntax == "XML":
        root = root_element(data, path)
        if root.tag == f"{{{OWL}}}Ontology" and root.get(f"{{{RDF}}}about") is None:
            return "OWL/XML"
        syntax = "RDF/XML" if RDF in root.nsmap.values() else None
    elif syntax == "JSON" and _OBO_GRAPHS.search(data):
        syntax = "OBO Graphs JSON"
    elif syntax == "JSON":
        syntax = "JSON-LD" if _JSON_LD.search(data) else None
    elif syntax is None and re.search(r"^\[(Term|Typedef)\]\s*$", head, re.MULTILINE):
        syntax = "OBO"
    if syntax is None:
        raise UnknownSyntaxError(
            f"{path}: not an ontology in RDF/XML, OWL/XML, functional, Manchester, Turtle, "
            f"N-Triples, JSON-LD, OBO or OBO Graphs JSON syntax (it begins {head[:30]!r})"
        )
    return syntax


def _without_stray_bytes(data: bytes, path: Path) -> tuple[bytes, list[str]]:
    """As in Protégé, a byte that the encoding lacks becomes U+FFFD. Also returns the warning, if any."""
    if data.startswith(_UTF_16_MARKS):
        return data, []
    declared = _DECLARED_ENCODING.match(data[:200].decode("latin-1"))
    encoding = declared[2].upper() if declared else "UTF-8"
    try:
        stream = io.TextIOWrapper(io.BytesIO(data), encoding, newline="")
        while stream.read(1 << 16):  # in pieces, since the whole may take four times the file's size
            pass
    except UnicodeDecodeError:
        text = data.decode(encoding, errors="replace")
    except (LookupError, UnicodeError):  # the XML parser has its own list of encodings, and its own message
        return data, []
    else:
        return data, []
    lines = [str(number) for number, line in enumerate(text.split("\n"), 1) if "\ufffd" in line]
    where = f"line {lines[0]}" if len(lines) == 1 else f"line {lines[0]} and {len(lines) - 1:,} more"
    warning = f"{path}, {where}: a byte that is not {encoding} is read as \ufffd, as in Protégé"
    return _DECLARED_ENCODING.sub(r"\1UTF-8", text).encode(), [warning]


def read_document(path: Path, *, whole: bool = False) -> Document:
    """Read one file without its imports. `document.finish`, if set, is still to be called."""
    data, gzipped = read_bytes(path)
    document = document_of(data, path, whole=whole)
    document.gzipped = gzipped
    return document


def document_of(data: bytes, path: Path, *, whole: bool = False) -> Document:
    """`read_document`, for the unpacked content of a file."""
    checksum = hashlib.sha256(data).hexdigest()
    data, warnings = _without_stray_bytes(data, path)
    document = Document(path, syntax_of(data, path), whole=whole, checksum=checksum, warnings=warnings)
    return parse_document(data, document)


def _parse_json(data: bytes, document: Document) -> Any:
    try:
        return json.loads(data)
    except json.JSONDecodeError as problem:
        raise document.error(f"the JSON is malformed or cut short ({problem.msg})", problem.lineno) from None
    except RecursionError:
        raise document.error("the JSON is nested too deeply") from None


def parse_document(data: bytes, document: Document) -> Document:
    """Fill a document whose syntax is known."""
    if document.syntax in _TEXT_READERS:
        _TEXT_READERS[document.syntax](decode(data, document.path), document)
    elif document.syntax == "OBO":
        read_obo(_text_stream(data), document)
    elif document.syntax == "OWL/XML":
        read_owlxml(data, document)
    elif document.syntax == "OBO Graphs JSON":
        read_obographs(_parse_json(data, document), document)
    else:
        if document.syntax == "JSON-LD":
            _parse_json(
                data, document
            )  # the RDF parser recurses without a limit, so the depth is checked here
        read_rdf(data.removeprefix(codecs.BOM_UTF8), document)
    return document
