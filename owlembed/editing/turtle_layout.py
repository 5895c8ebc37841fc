"""The parts of a Turtle statement, and the layout in which a file writes them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from owlembed.editing.blocks import Span, commonest, indent_of
from owlembed.editing.rdf import TYPE, Node, Value
from owlembed.editing.spelling import Spelling

_WORD = r"(?:[^\s<>\"'()\[\],;.#\\]|\\.|\.(?=[\w:%\\-]))+"
TOKEN = re.compile(
    rf"""<[^<>\n]*>
       | (?: "{{3}}(?:[^"\\]|\\.|"(?!""))*+"{{3,5}} | '{{3}}(?:[^'\\]|\\.|'(?!''))*+'{{3,5}}
           | "(?:[^"\\]|\\.)*+" | '(?:[^'\\]|\\.)*+' )
         (?: @[\w-]+ | \s*\^\^\s* (?: <[^<>\n]*> | {_WORD} ) )?
       | \#[^\n]*
       | [()\[\],;.]
       | {_WORD}""",
    re.VERBOSE | re.DOTALL,
)


class Group(NamedTuple):
    """A predicate with its objects."""

    verb: Span
    objects: list[Span]

    @property
    def span(self) -> Span:
        return Span(self.verb.start, self.objects[-1].end)


def _outermost(text: str) -> Iterator[Span]:
    """The tokens of a statement, where all that is in brackets is one."""
    depth = start = 0
    for found in TOKEN.finditer(text):
        if found[0][0] == "#":
            continue
        if not depth:
            start = found.start()
        depth += (found[0] in ("(", "[")) - (found[0] in (")", "]"))
        if not depth:
            yield Span(start, found.end())


def parse_statement(text: str) -> tuple[Span, list[Group]]:
    subject, *rest = _outermost(text)
    groups, wants_verb = list[Group](), True
    for span in rest:
        token = text[span.start : span.end]
        if token in (",", ";", "."):
            wants_verb = token == ";"
        elif wants_verb:
            groups.append(Group(span, []))
            wants_verb = False
        else:
            groups[-1].objects.append(span)
    return subject, groups


def column(before: str) -> str:
    """White space as wide as the last line of this text."""
    return re.sub(r"[^\t]", " ", before.rpartition("\n")[2])


@dataclass
class Layout:
    """The defaults are OWLAPI's."""

    spelling: Spelling
    is_aligned: bool = True
    """Whether each predicate stands under the first, and each object too. If not, they are indented."""
    after_subject: str = " "
    step: str = "    "
    semicolon: str = " ;"
    comma: str = " ,"
    breaks_after_comma: bool = True
    ending: str = " ."
    breaks_before_list: bool = False
    """Whether several objects stand between their predicate's line and their semicolon's."""

    @classmethod
    def of(cls, statements: Iterable[str], spelling: Spelling) -> "Layout":
        seen: dict[str, list[str]] = {key: [] for key in "subject step semicolon comma ending list".split()}
        aligned = 0
        for text in statements:
            subject, groups = parse_statement(text)
            if len(groups) < 2 or re.search(r"\s#", text):
                continue
            seen["subject"].append(text[subject.end : groups[0].verb.start])
            if not groups[0].objects[1:]:
                seen["semicolon"].append(text[groups[0].span.end : groups[1].verb.start].rstrip())
            if not groups[-1].objects[1:]:
                seen["ending"].append(text[groups[-1].span.end :])
            seen["step"].append(indent_of(text[: groups[1].verb.start]))
            seen["comma"] += [text[g.objects[0].end : g.objects[1].start] for g in groups if g.objects[1:]]
            seen["list"] += [text[g.verb.end] for g in groups if g.objects[1:]]
            is_under_first = seen["step"][-1] == column(text[: groups[0].verb.start])
            aligned += 1 if is_under_first and "\n" not in seen["subject"][-1] else -1
        semicolon = commonest(seen["semicolon"], " ;")
        comma = commonest((re.sub(r"\n\s*", "\n", gap) for gap in seen["comma"]), "")
        is_aligned = aligned > 0 or (not seen["step"] and spelling.name(TYPE) != "a")
        if not comma:
            comma = " ,\n" if is_aligned else ", "
        return cls(
            spelling,
            is_aligned,
            commonest(seen["subject"], " "),
            commonest(filter(None, seen["step"]), "    "),
            semicolon,
            comma.rstrip(),
            "\n" in comma,
            commonest(seen["ending"], " ."),
            commonest(seen["list"], " ") == "\n",
        )

    def name(self, iri: str) -> str:
        """Of a subject or an object, which the keyword `a` cannot be."""
        return f"<{iri}>" if iri == TYPE else self.spelling.name(iri)

    def value(self, value: Value, before: str) -> str:
        """An object that follows this text on its line."""
        if isinstance(value, str):
            return self.name(value)
        if isinstance(value, tuple):
            return self.spelling.literal(value, escape_lines=True)
        opening, closing = "[]" if isinstance(value, Node) else "()"
        outer = column(before) if self.is_aligned else indent_of(before)
        inner = outer + ("  " if self.is_aligned else self.step)
        if isinstance(value, Node):
            lines = [self.pair(*pair, inner) for pair in value.pairs]
            content = f"{self.semicolon}\n{inner}".join(lines)
            if ";" in self.ending:
                content += self.semicolon
        else:
            content = f"\n{inner}".join(self.value(member, inner) for member in value)
        first = " " if self.is_aligned else f"\n{inner}"
        return f"{opening}{first}{content}\n{outer}{closing}"

    def pair(self, predicate: str, value: Value, before: str) -> str:
        verb = self.spelling.name(predicate) + " "
        return verb + self.value(value, before + verb)

    def statement(self, subject: str, predicate: str, value: Value) -> str:
        opening = self.name(subject) + self.after_subject
        return opening + self.pair(predicate, value, opening) + self.ending
