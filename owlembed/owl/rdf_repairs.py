"""Mends the slips in RDF that Protégé lets pass and a strict parser refuses."""

import re
from pathlib import Path
from typing import Any

from lxml import etree

from owlembed.logic.terms import RDF
from owlembed.owl.document import STANDARD_PREFIXES
from owlembed.owl.xml import parse_xml

_RDF = f"{{{RDF}}}"
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_ONCE_UNQUALIFIED = {"about", "resource", "ID", "nodeID", "parseType", "datatype", "type"}
_WITHDRAWN = (_RDF + "bagID", _RDF + "aboutEach", _RDF + "aboutEachPrefix")
_TURTLE_TOKEN = re.compile(
    rb"""(?P<string> "{3}.*?"{3} | '{3}.*?'{3} | "(?:[^"\\]|\\.)*" | '(?:[^'\\]|\\.)*' ) (?P<tag> @[\w-]+ )?
       | <[^<>\s]*> | \#[^\r\n]*
       | (?P<stray_dot> \. (?=\s*\]) )""",
    re.DOTALL | re.VERBOSE,
)
_TURTLE_ESCAPE = re.compile(rb"""(\\(?:[tbnrf"'\\]|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}))|\\""")
_STANDARD_PREFIXES = "".join(f"@prefix {name}: <{iri}> . " for name, iri in STANDARD_PREFIXES.items())


def _mended_token(token: re.Match[bytes]) -> bytes:
    if token["stray_dot"]:
        return b""
    if not token["string"]:
        return token[0]
    string = _TURTLE_ESCAPE.sub(lambda escape: escape[1] or b"\\\\", token["string"])
    return string + (token["tag"] or b"").replace(b"_", b"-")


def mended_turtle(data: bytes) -> bytes:
    """Mends `[ :p :o . ]`, a lone backslash, `@en_US`, an undeclared `xsd:` and a forgotten last dot."""
    data = _STANDARD_PREFIXES.encode() + _TURTLE_TOKEN.sub(_mended_token, data)
    last_line = data.rstrip().rpartition(b"\n")[2]
    # A file that was cut short ends within a line, or after a comma or semicolon.
    if data.endswith(b"\n") and not re.search(rb"[.;,}]\s*(#.*)?$|^\s*#", last_line):
        return data + b"."
    return data


def _mend_attributes(element: Any) -> None:
    attributes = element.attrib
    for name in list(attributes):
        if name in _ONCE_UNQUALIFIED:
            attributes[_RDF + name] = attributes.pop(name)
        elif name[0] != "{" or name in _WITHDRAWN:
            del attributes[name]
    if (label := attributes.get(_RDF + "nodeID")) is not None:  # it must be an XML name
        attributes[_RDF + "nodeID"] = "n" + label.encode().hex()


def _mend_node(element: Any) -> None:
    _mend_attributes(element)
    if (name := element.attrib.pop(_RDF + "ID", None)) is not None:  # it must be an XML name, used once
        element.set(_RDF + "about", "#" + name)
    for child in element:
        _mend_property(child)


def _mend_property(element: Any) -> None:
    _mend_attributes(element)
    element.attrib.pop(_RDF + "ID", None)
    kind = element.get(_RDF + "parseType")
    if kind == "Resource":
        for child in element:
            _mend_property(child)
    elif kind in (None, "Collection"):
        if element.get(_RDF + "datatype") is not None:
            element.attrib.pop(_LANGUAGE, None)
        for child in element:
            _mend_node(child)
    elif not len(element) and not (element.text or "").strip():
        del element.attrib[_RDF + "parseType"]
        element.set(_RDF + "datatype", RDF + "XMLLiteral")


def mended_xml(data: bytes, path: Path) -> bytes:
    root = parse_xml(data, path)
    if root.tag == _RDF + "RDF":
        _mend_attributes(root)
        for node in root:
            _mend_node(node)
    else:
        _mend_node(root)
    return bytes(etree.tostring(root, encoding="utf-8"))
