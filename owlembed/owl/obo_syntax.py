"""The stanzas, lines and values of an OBO file."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Mapping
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


Clauses = dict[int, str]
"""The values of the lines with one tag, by line number."""


class Stanzas:
    """A file's lines, grouped by the kind of their stanza and their tag, so that each group is read at once.

    The header is a stanza of the kind "". Stanzas of one kind and id count as one.
    """

    def __init__(self, lines: Iterable[str], document: Document) -> None:
        self.clauses: dict[str, dict[str, Clauses]] = defaultdict(dict)
        """kind -> tag -> clauses"""
        self.starts: dict[int, str] = {0: ""}
        """The first line of each stanza, with its kind."""
        by_tag, number = self.clauses[""], 0
        for number, line in enumerate(lines, 1):
            tag, separator, value = line.partition(": ")
            if separator and tag in by_tag:
                by_tag[tag][number] = value.strip()
            elif not (line := line.strip()) or line[0] == "!":
                continue
            elif line[0] == "[" and (heading := plain(line))[-1] == "]" and heading != "[]":
                kind = self.starts[number] = heading[1:-1]
                by_tag = self.clauses[kind]
            elif clause := _LINE.match(line):
                by_tag.setdefault(clause[1], {})[number] = clause[2]
            else:
                raise document.error(
                    f"expected 'tag: value', found {line[:40]!r}; is the file cut short?", number
                )
        self.ids = self._ids(number + 1)
        """For each line number, the id of its stanza; "" unless that has exactly one."""

    def _ids(self, size: int) -> list[str]:
        starts = list(self.starts)
        found: dict[int, str] = {}
        for by_tag in self.clauses.values():
            for line, value in by_tag.get("id", {}).items():
                start = starts[bisect(starts, line) - 1]
                found[start] = "" if start in found else plain(value)
        ids: list[str] = []
        for start, end in zip(starts, [*starts[1:], size], strict=True):
            ids += [found.get(start, "")] * (end - start)
        return ids

    def header(self, tag: str) -> list[str]:
        return [plain(value) for value in self.clauses[""].get(tag, {}).values()]

    def values(self, kind: str, tag: str) -> dict[str, list[str]]:
        """By the id of their stanza."""
        found = defaultdict(list)
        for line, value in self.clauses[kind].get(tag, {}).items():
            found[self.ids[line]].append(plain(value))
        return found
