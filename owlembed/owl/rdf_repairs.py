"""Mends the slips in RDF that Protégé lets pass and a strict parser refuses."""

import re
from pathlib import Path
from typing import Any

from lxml import etree

from owlembed.logic.terms import RDF
from owlembed.owl.xml import parse_xml

_RDF = f"{{{RDF}}}"
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_ONCE_UNQUALIFIED = {"about", "resource", "ID", "nodeID", "parseType", "datatype", "type"}
_WITHDRAWN = (_RDF + "bagID", _RDF + "aboutEach", _RDF + "aboutEachPrefix")
# The first group is whatever may hold a dot that is not a stray one: strings, IRIs and comments.
_STRAY_DOT = re.compile(
    rb"""("{3}.*?"{3}|'{3}.*?'{3}|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|<[^<>\s]*>|#[^\r\n]*)|\.(?=\s*\])""",
    re.DOTALL,
)


def mended_turtle(data: bytes) -> bytes:
    """Without the dot in `[ :p :o . ]`."""
    return _STRAY_DOT.sub(rb"\1", data)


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
