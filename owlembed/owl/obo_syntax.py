"""The stanzas, lines and values of an OBO file."""

import re
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import quote

from owlembed.owl.document import OBO, STANDARD_PREFIXES, Document

_LINE = re.compile(r"([\w-]+)\s*:\s*(.*)")
QUOTED = re.compile(r'"([^"\\]*(?:\\.[^"\\]*)*)"\s*(\w*)')
_UNQUOTED = re.compile(r"(?:[^\\!{]+|\\.|\{(?![^{}]*=))*")
_QUALIFIERS = re.compile(r'\{((?:"(?:[^"\\]|\\.)*"|[^}])*)')
_PLAIN_ID = re.compile(r"([\w.-]+):([A-Za-z0-9.-]+)", re.ASCII)
_QUALIFIER = re.compile(r'([^\s,{}="]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,}]+))')
_ESCAPE = re.compile(r"\\(.)")
_ESCAPED = {"n": "\n", "t": "\t", "W": " "}


def unescape(text: str) -> str:
    return _ESCAPE.sub(lambda m: _ESCAPED.get(m[1], m[1]), text) if "\\" in text else text


def plain(value: str) -> str:
    """A value without its trailing {qualifiers} and ! comment."""
    if "\\" not in value and "{" not in value:
        return value.partition("!")[0].strip()
    return unescape(_UNQUOTED.match(value)[0].strip())  # type: ignore[index]


def qualifiers_of(value: str) -> list[tuple[str, str]]:
    if "{" not in value:
        return []
    if not (block := _QUALIFIERS.match(value, _UNQUOTED.match(value).end())):  # type: ignore[union-attr]
        return []
    return [(key, quoted or bare) for key, quoted, bare in _QUALIFIER.findall(block[1])]


def obo_iri(name: str, prefixes: Mapping[str, str], ontology: str) -> str:
    """The IRI that OWLAPI gives an identifier. One without a prefix is local to the `ontology`."""
    if name.startswith(("http:", "https:", "ftp:", "urn:")):
        return name
    if simple := _PLAIN_ID.fullmatch(name):
        prefix, local = simple.groups()
    else:
        prefix, colon, local = quote(name, safe="%/:?#[]@!$&'()*+,;=").partition(":")
        if not colon:
            return f"{ontology}#{prefix}"
    if namespace := prefixes.get(prefix, STANDARD_PREFIXES.get(prefix)):
        return namespace + local
    if not simple:
        local = quote(name.partition(":")[2], safe="*")
    return f"{OBO}{prefix}#_{local}" if "_" in local else f"{OBO}{prefix}_{local}"


@dataclass
class Stanza:
    kind: str
    line: int
    clauses: list[tuple[str, str, int]] = field(default_factory=list)

    def values(self, wanted: str) -> list[str]:
        return [plain(value) for tag, value, _ in self.clauses if tag == wanted]

    @cached_property
    def id(self) -> str | None:
        """None unless the stanza has exactly one."""
        ids = self.values("id")
        return ids[0] if len(ids) == 1 else None


def read_stanzas(text: str, document: Document, ignored: Set[str] = frozenset()) -> list[Stanza]:
    """The header, and then the stanzas. Lines with the `ignored` tags are left out."""
    stanzas, known_tags = [Stanza("", 1)], set()
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        tag, _, value = line.partition(": ")
        if tag in ignored or not line or line[0] == "!":
            continue
        if tag in known_tags and value:
            stanzas[-1].clauses.append((tag, value.lstrip(), number))
        elif clause := _LINE.match(line):
            known_tags.add(clause[1])
            stanzas[-1].clauses.append((clause[1], clause[2], number))
        elif (header := plain(line)) and header[0] == "[" and header[-1] == "]":
            stanzas.append(Stanza(header[1:-1], number))
        else:
            raise document.error(
                f"expected 'tag: value', found {line[:40]!r}; is the file cut short?", number
            )
    return stanzas


def merged(stanzas: Iterable[Stanza]) -> list[Stanza]:
    """Stanzas of one kind and id are one stanza, whose lines may make up one definition between them."""
    found: dict[object, Stanza] = {}
    for stanza in stanzas:
        key = (stanza.kind, stanza.id) if stanza.id else stanza.line
        if first := found.get(key):
            more = [clause for clause in stanza.clauses if clause[0] != "id"]
            stanza = Stanza(first.kind, first.line, first.clauses + more)
        found[key] = stanza
    return list(found.values())
