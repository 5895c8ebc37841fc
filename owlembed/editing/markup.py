"""Where the elements of a well-formed XML text lie, and how to write new ones. lxml says what they mean."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from xml.sax.saxutils import escape

from owlembed.editing.blocks import SAMPLE, Block, Span, commonest, cut, indent_of

_QUOTED = r""""[^"]*"|'[^']*'"""
_MARKUP = re.compile(
    rf"""<!--.*?--> | <!\[CDATA\[.*?\]\]> | <\?.*?\?>
       | <!DOCTYPE (?: [^\["'>] | {_QUOTED} | \[ (?: <!--.*?--> | [^\]"'] | {_QUOTED} )* \] )* >
       | <(?P<closes>/)?(?P<name>[^\s/>]+) (?: [^"'>]+ | {_QUOTED} )*+ >""",
    re.VERBOSE | re.DOTALL,
)
_ENTITIES = {'"': "&quot;", "'": "&apos;", "\r": "&#13;"}


@dataclass
class Element:
    name: str
    start: int
    content: int
    """Where its start tag ends."""
    end: int = 0
    children: list["Element"] = field(default_factory=list)

    def walk(self) -> Iterator["Element"]:
        """Itself and all within it, in the order of lxml's `iter`."""
        yield self
        for child in self.children:
            yield from child.walk()


def root_of(text: str, levels: int | None = None) -> Element:
    """The outermost element, with so many levels of those within it, or all."""
    top = Element("", 0, 0)
    opened = [top]
    for found in _MARKUP.finditer(text):
        if found["closes"]:
            opened.pop().end = found.end()
        elif found["name"]:
            element = Element(found["name"], found.start(), found.end(), found.end())
            if levels is None or len(opened) <= levels + 1:
                opened[-1].children.append(element)
            if not found[0].endswith("/>"):
                opened.append(element)
    return top.children[0]


def split_xml(text: str) -> tuple[str, list[Block], str, str]:
    """The text up to the root's content, a block for each child, the rest, and the root's end tag."""
    root = root_of(text, levels=1)
    head, end_tag = text[: root.content], f"</{root.name}>"
    blocks, tail = cut(text, (Span(child.start, child.end) for child in root.children), root.content)
    if root.content == root.end:
        head, tail = head.removesuffix("/>") + ">", "\n" + end_tag + tail
    return head, blocks, tail, end_tag


def start_tag(text: str) -> str:
    """Of the element that the text begins with."""
    return _MARKUP.match(text)[0]  # type: ignore[index]


def indent_step(blocks: list[Block]) -> str:
    """How much further a child is indented than its parent."""

    def steps() -> Iterator[str]:
        for block in blocks:
            if inner := re.compile(r"\s*\n([ \t]*)<(?!/)").match(block.text, len(start_tag(block.text))):
                yield inner[1].removeprefix(indent_of(block.lead))

    return commonest(islice(steps(), SAMPLE), "    ")


def xml_text(text: str) -> str:
    return escape(text, _ENTITIES)


def tag(name: str, attributes: str = "", content: str | None = None) -> str:
    """An element on one line. The content is markup already."""
    opening = f"{name} {attributes}".strip()
    return f"<{opening}/>" if content is None else f"<{opening}>{content}</{name}>"


def nested(name: str, attributes: str, children: list[str], indent: str, step: str) -> str:
    """An element at this indentation, with each child on a line of its own."""
    lines = "".join(f"\n{indent}{step}{child}" for child in children)
    return tag(name, attributes, f"{lines}\n{indent}" if children else None)
