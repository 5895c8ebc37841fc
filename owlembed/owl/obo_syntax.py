"""The stanzas, lines and values of an OBO file."""

import re
from dataclasses import dataclass, field

from owlembed.owl.document import Document

_LINE = re.compile(r"([\w-]+)\s*:\s*(.*)")
QUOTED = re.compile(r'"([^"\\]*(?:\\.[^"\\]*)*)"\s*(\w*)')
_UNQUOTED = re.compile(r"(?:[^\\!{]+|\\.|\{(?![^{}]*=))*")
_QUALIFIER = re.compile(r'([^\s,{}="]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,}]+))')
_ESCAPE = re.compile(r"\\(.)")
_ESCAPED = {"n": "\n", "t": "\t", "W": " "}


def unescape(text: str) -> str:
    return _ESCAPE.sub(lambda m: _ESCAPED.get(m[1], m[1]), text) if "\\" in text else text


def plain(value: str) -> str:
    """A value without its trailing {qualifiers} and ! comment."""
    return unescape(_UNQUOTED.match(value)[0].strip())  # type: ignore[index]


def qualifiers_of(value: str) -> list[tuple[str, str]]:
    rest = value[_UNQUOTED.match(value).end() :] if "{" in value else ""  # type: ignore[union-attr]
    return [(key, a or b) for key, a, b in _QUALIFIER.findall(rest)] if rest[:1] == "{" else []


@dataclass
class Stanza:
    kind: str
    line: int
    clauses: list[tuple[str, str, int]] = field(default_factory=list)

    def values(self, wanted: str) -> list[str]:
        return [plain(value) for tag, value, _ in self.clauses if tag == wanted]


def read_stanzas(text: str, document: Document) -> list[Stanza]:
    stanzas = [Stanza("", 1)]
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if not line or line[0] == "!":
            continue
        if clause := _LINE.match(line):
            stanzas[-1].clauses.append((clause[1], clause[2], number))
        elif (header := plain(line)) and header[0] == "[" and header[-1] == "]":
            stanzas.append(Stanza(header[1:-1], number))
        else:
            raise document.error(
                f"expected 'tag: value', found {line[:40]!r}; is the file cut short?", number
            )
    return stanzas
