"""Reads OWL functional syntax."""

import re
from collections.abc import Callable
from itertools import islice
from typing import Any

from owlembed.logic.terms import MAX_NESTING, literal, make
from owlembed.owl.document import ANNOTATION, STANDARD_PREFIXES, Document, Notes, annotation

_TOKEN = re.compile(
    r"""\s*(
        <[^<>\n]*>
      | [()=]
      | "[^"\\]*(?:\\.[^"\\]*)*" (?: \s* @[\w-]+ | \s* \^\^ \s* (?: <[^<>\n]*> | [^\s()]+ ) )?
      | \#[^\n]*
      | [^\s()<>"=]+ (?:\s*\()?
      | \S
    )""",
    re.VERBOSE | re.DOTALL,
)
_BUILT_IN_PREFIXES = {**STANDARD_PREFIXES, "xml": "http://www.w3.org/XML/1998/namespace"}
_ESCAPE = re.compile(r"""\\(["\\])""")


def unescape(text: str) -> str:
    return _ESCAPE.sub(r"\1", text) if "\\" in text else text


def expand(name: str, prefixes: dict[str, str]) -> str:
    """The IRI that `<iri>` or `prefix:local` stands for."""
    if name[0] == "<" and name[-1] == ">":
        return name[1:-1]
    prefix, colon, local = name.partition(":")
    if not colon:
        raise ValueError(f"unexpected {name[:40]!r}")
    if prefix == "_":
        return name
    if (namespace := prefixes.get(prefix, _BUILT_IN_PREFIXES.get(prefix))) is None:
        raise ValueError(f"the prefix '{prefix}:' is not declared")
    return namespace + local


def read_literal(token: str, prefixes: dict[str, str]) -> Any:
    text, quote, tag = token[1:].rpartition('"')
    if not quote:
        raise ValueError("a quoted text is never closed")
    tag = tag.lstrip()
    if tag[:1] == "^":
        return literal(unescape(text), datatype=expand(tag[2:].lstrip(), prefixes))
    return literal(unescape(text), tag[1:])


def read_functional(text: str, document: Document, add: Callable[[Any, Notes], None] | None = None) -> None:
    """Read a whole document, or bare axioms with no `Ontology(...)` around them."""
    add = add or document.add
    prefixes = document.prefixes
    iris: dict[str, Any] = {}
    stack: list[list[Any]] = []
    frame: list[Any] = [""]  # the constructor that is open, and its arguments so far
    notes: list[Any] = []  # the annotations of the open statement
    tokens = _TOKEN.findall(text)
    position, statements = 0, 0
    try:
        for position, token in enumerate(tokens):  # noqa: B007 - the error handler uses it
            if token in iris:
                frame.append(iris[token])
            elif token == ")":
                if not stack:
                    raise ValueError("a ')' closes nothing")
                head, *arguments = frame
                frame = stack.pop()
                if head == "Prefix":
                    name, _, namespace = arguments
                    prefixes[name[:-1]] = expand(namespace, {})
                    iris.clear()
                elif head == "Ontology":
                    if len(arguments) > 2 or not all(isinstance(a, str) for a in arguments):
                        raise ValueError("Ontology(...) holds a name or value outside any axiom")
                    if document.iri is None:
                        document.iri, document.version_iri, *_ = (*arguments, None, None)
                    statements += 1
                elif head == ANNOTATION and frame[0] == "Ontology":
                    add(annotation(arguments), ())
                elif head == ANNOTATION:
                    (frame if frame[0] == ANNOTATION else notes).append(annotation(arguments))
                elif frame[0] == "Ontology" or not stack:
                    add(make(head, arguments), tuple(notes))
                    notes.clear()
                    statements += 1
                else:
                    frame.append(make(head, arguments))
            elif token[0] == "#":
                pass
            elif token[0] == '"':
                frame.append(read_literal(token, prefixes))
            elif frame[0] == "Prefix":
                frame.append(token)
            elif token[-1] == "(":
                head = token[:-1].rstrip()
                if ":" in head or head[:1] == "<":  # HasKey(:A (:p) ())
                    frame.append(expand(head, prefixes))
                    head = ""
                stack.append(frame)
                frame = [head]
                if len(stack) > MAX_NESTING + 3:
                    raise ValueError(f"expressions are nested more than {MAX_NESTING} deep")
            elif not stack:
                raise ValueError(f"unexpected {token[:40]!r}")
            else:
                iris[token] = int(token) if token.isdecimal() else expand(token, prefixes)
                frame.append(iris[token])
        if stack:
            raise ValueError(f"the file ends inside {frame[0]}(...); it looks cut short")
        if not statements:
            raise ValueError("the file ends before Ontology(...); it looks cut short")
    except ValueError as problem:
        found = next(islice(_TOKEN.finditer(text), position, None), None)
        raise document.error(problem, text.count("\n", 0, found.start(1) if found else 0) + 1) from None
