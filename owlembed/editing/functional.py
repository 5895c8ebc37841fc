"""Edits functional syntax. OWLAPI writes the declarations, then each term under a heading, then the rest."""

import re
from collections import Counter
from typing import Any

from owlembed.editing.blocks import Block, Span, cut
from owlembed.editing.listed import ListEditor
from owlembed.editing.order import DECLARATION, Key, in_order, order_key
from owlembed.editing.spelling import Spelling
from owlembed.logic.terms import LITERAL, Compound
from owlembed.owl.document import ASSERTION, LABEL, Notes
from owlembed.owl.functional import expand

_TOKEN = re.compile(
    r"""<[^<>\n]*>
      | "[^"\\]*(?:\\.[^"\\]*)*" (?: @[\w-]+ | \^\^ (?: <[^<>\n]*> | [^\s()]+ ) )?
      | \#[^\n]*
      | [^\s()<>"=]+
      | [()]""",
    re.VERBOSE | re.DOTALL,
)
# The parts of the file in OWLAPI's order: the word in a term's heading, and the part's banner.
_SECTIONS = {
    "AnnotationProperty": ("Annotation Property", "Annotation Properties"),
    "ObjectProperty": ("Object Property", "Object Properties"),
    "DataProperty": ("Data Property", "Data Properties"),
    "Datatype": ("Datatype", "Datatypes"),
    "Class": ("Class", "Classes"),
    "NamedIndividual": ("Individual", "Named Individuals"),
}
_KIND_OF_WORD = {word: kind for kind, (word, _) in _SECTIONS.items()}
_HEADING = re.compile(rf"^# ({'|'.join(_KIND_OF_WORD)}): \S+ \((?s:.*)\)\n", re.MULTILINE)
_RULE = "#" * 28


class FunctionalEditor(ListEditor):
    def split(self, text: str) -> tuple[str, list[Block], str]:
        spans, opened, tokens = list[Span](), list[tuple[str, int]](), Counter[str]()
        word, start, body = "", 0, 0
        for found in _TOKEN.finditer(text):
            token = found[0]
            if token == "(":
                opened.append((word, start))
            elif token == ")":
                head, begin = opened.pop()
                if head == "Prefix":
                    body = found.end()
                elif head != "Ontology" and (not opened or opened[-1][0] == "Ontology"):
                    spans.append(Span(begin, found.end()))
            elif token[0] != "#":
                word, start = token, found.start()
                if opened and opened[-1][0] != "Prefix":
                    tokens[token] += 1
            if opened and opened[-1][0] == "Ontology" and not spans and token[0] in "(<":
                body = found.end()
        prefixes = self.document.prefixes
        self.spelling = Spelling(tokens, lambda token: expand(token, prefixes), prefixes)
        blocks, tail = cut(text, spans, body)
        self.identify([block for block in blocks if not block.text.startswith("Import")])
        for block in blocks:
            if "#" in block.lead and (heading := _HEADING.search(block.lead)):
                block.kind = _KIND_OF_WORD[heading[1]]
        self.has_headings = any(block.kind for block in blocks)
        return text[:body], blocks, tail

    def key(self, statement: Compound) -> Key:
        return statement[0] != ASSERTION, order_key(statement)

    def _written(self, term: Any) -> str:
        if isinstance(term, str):
            return self.spelling.name(term)
        if isinstance(term, int):
            return str(term)
        if term[0] == LITERAL:
            return self.spelling.literal(term)
        return f"{term[0]}({' '.join(map(self._written, term[1:]))})"

    def render(self, statement: Compound, notes: Notes, indent: str) -> str:
        head, *arguments = in_order(statement)
        return self._written((head, *sorted(notes, key=order_key), *arguments))

    def insert_before(self, anchor: Block, block: Block) -> Block:
        anchor.kind, block.kind = block.kind, anchor.kind  # the kind goes with the heading
        return super().insert_before(anchor, block)

    def add_first(self, block: Block) -> None:
        if block.subject is None:
            if self.has_headings:
                block.lead, self.tail = self.tail[: self.tail.index(")")] or "\n", "\n" + self.tail.lstrip()
            self.insert(len(self.blocks), block)
        elif self.has_headings:
            self._add_heading(block, block.subject)
        else:
            self._add_without_heading(block, block.subject)

    def _add_without_heading(self, block: Block, subject: str) -> None:
        """Under its declaration if the file does that, and else after the term before it."""
        stated = [b for b in self.blocks if b.subject and b.statement[0] != DECLARATION]
        declared = [b for b in self.about[subject] if b.statement[0] == DECLARATION]
        if declared and stated and self.blocks.index(stated[0]) < self.blocks.index(declared[-1]):
            self.insert_after(declared[-1], block)
        elif anchor := self.predecessor(stated, subject):
            self.insert_after(anchor, block)
        else:
            self.insert(len(self.blocks), block)

    def _add_heading(self, block: Block, subject: str) -> None:
        kind = self.kind_of(subject)
        word, banner = _SECTIONS[kind]
        name = self.spelling.name(subject)
        label = self.label(subject) if self.ontology.names.label_style.property == LABEL else None
        heading = f"# {word}: {name} ({label or name})\n\n"
        block.lead, block.kind = "\n\n" + heading, kind
        peers = [b for b in self.blocks if b.kind == kind]
        if anchor := self.predecessor(peers, subject):
            self.insert_after(self._last_under(anchor), block)
        elif peers:
            first = peers[0]
            start = _HEADING.search(first.lead).start()  # type: ignore[union-attr]
            block.lead, first.lead = first.lead[:start] + heading, "\n\n" + first.lead[start:]
            self.insert(self.blocks.index(first), block)
        else:
            block.lead = f"\n\n\n{_RULE}\n#   {banner}\n{_RULE}\n\n{heading}"
            headed = [b for b in self.blocks if b.kind]
            order = list(_SECTIONS)
            earlier = [b for b in headed if order.index(b.kind) < order.index(kind)]
            if earlier:
                self.insert_after(self._last_under(earlier[-1]), block)
            else:
                self.insert(self.blocks.index(headed[0]) if headed else len(self.blocks), block)

    def _last_under(self, headed: Block) -> Block:
        """The last statement under a heading."""
        place = self.blocks.index(headed)
        while place + 1 < len(self.blocks):
            other = self.blocks[place + 1]
            if other.kind or (other.subject != headed.subject and "\n\n" in other.lead):
                break
            place += 1
        return self.blocks[place]

    def delete(self, block: Block) -> None:
        if block.kind and self._last_under(block) is not block:
            self.blocks[self.blocks.index(block) + 1].kind = block.kind
        elif block.kind:  # nothing is left under its heading
            block.lead = block.lead[: _HEADING.search(block.lead).start()].removesuffix("\n")  # type: ignore[union-attr]
        super().delete(block)
