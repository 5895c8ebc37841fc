"""Edits OWL/XML. OWLAPI sorts its statements by their constructor first, and by their subject second."""

import re
from collections import Counter
from html import unescape
from typing import Any

from owlembed.editing.blocks import Block, CannotWriteError
from owlembed.editing.listed import ListEditor
from owlembed.editing.markup import indent_step, nested, split_xml, tag, xml_text
from owlembed.editing.order import DECLARATION, in_order, order_key
from owlembed.editing.spelling import Spelling
from owlembed.logic.terms import LITERAL, SHAPES, Compound
from owlembed.owl.document import ANNOTATION, ASSERTION, ENTITY_KINDS, Notes
from owlembed.owl.functional import expand

_NAME_ATTRIBUTE = re.compile(r"""(?<=\s)(?:abbreviatedIRI|IRI)=(?:"[^"&]*"|'[^'&]*')""")
_BASE = re.compile(r"""xml:base\s*=\s*["']([^"']*)""")
_NO_STATEMENT = re.compile(r"<(?:[\w.-]+:)?(?:Prefix|Import)\b")
_ELEMENTS = {letter: kind for kind, letter in ENTITY_KINDS.items()} | {"Q": "ObjectProperty"}


class OwlXmlEditor(ListEditor):
    def split(self, text: str) -> tuple[str, list[Block], str]:
        head, blocks, tail, end_tag = split_xml(text)
        stating = [block for block in blocks if not _NO_STATEMENT.match(block.text)]
        self.identify(stating)
        self.step = indent_step(blocks)
        self.namespace = end_tag[2 : end_tag.find(":") + 1] if ":" in end_tag else ""
        """What the names of the elements begin with, such as `owl:`."""
        base = _BASE.search(head)
        self.base = unescape(base[1]) if base else self.document.iri
        tokens = Counter(token for block in stating for token in _NAME_ATTRIBUTE.findall(block.text))
        self.spelling = Spelling(tokens, self._resolve, {}, lambda iri: f'IRI="{xml_text(iri)}"')
        return head, blocks, tail

    def _resolve(self, attribute: str) -> str:
        key, _, quoted = attribute.partition("=")
        name = quoted[1:-1]
        if key == "abbreviatedIRI":
            return expand(name if ":" in name else ":" + name, self.document.prefixes)
        if ":" in name:
            return name
        if not self.base or name.startswith("."):
            raise ValueError(name)
        return (self.base.partition("#")[0] if name.startswith("#") else self.base) + name

    def _reference(self, iri: str) -> str:
        """The subject or value of an annotation."""
        key, _, quoted = self.spelling.name(iri).partition("=")
        return tag(self.namespace + key[0].upper() + key[1:], "", quoted[1:-1])

    def _element(self, term: Any, letter: str, indent: str, notes: Notes = ()) -> str:
        """`letter` says what a name stands for, as in SHAPES."""
        if isinstance(term, str):
            if letter == "_":
                return self._reference(term)
            return tag(self.namespace + _ELEMENTS[letter], self.spelling.name(term))
        head, *arguments = term
        attributes = ""
        if head == LITERAL:
            if term[2]:
                key = "xml:lang" if term[2].startswith("@") else "datatypeIRI"
                attributes = f'{key}="{xml_text(term[2].removeprefix("@"))}"'
            return tag(self.namespace + head, attributes, xml_text(term[1]))
        if head == DECLARATION:
            letters, arguments = ENTITY_KINDS[term[1][0]], term[1][1:]
        elif head in (ANNOTATION, ASSERTION):
            letters = "A_" if head == ANNOTATION else "A__"
            notes, arguments = [*notes, *arguments[: -len(letters)]], arguments[-len(letters) :]
        elif "_" in SHAPES[head]:
            raise CannotWriteError(f"owlembed does not write {head} in OWL/XML")
        else:
            letters = SHAPES[head].rstrip("+")
            letters = letters.ljust(len(arguments), letters[-1])
            if letters[0] == "N":
                attributes, letters = f'cardinality="{arguments.pop(0)}"', letters[1:]
        inner = indent + self.step
        children = [self._element(note, "_", inner) for note in sorted(notes, key=order_key)]
        children += [self._element(*pair, inner) for pair in zip(arguments, letters, strict=True)]
        return nested(self.namespace + head, attributes, children, indent, self.step)

    def render(self, statement: Compound, notes: Notes, indent: str) -> str:
        return self._element(in_order(statement), "_", indent, notes)

    def siblings(self, block: Block) -> list[Block]:
        return [b for b in self.about[block.subject] if b.statement[:1] == block.statement[:1]]

    def add_first(self, block: Block) -> None:
        stating = [b for b in self.blocks if b.statement and b.statement[0] != ANNOTATION]
        alike = [b for b in stating if b.statement[0] == block.statement[0] and b.subject]
        if alike and block.subject is None:
            self.insert_after(alike[-1], block)
        elif anchor := self.predecessor(alike, block.subject or ""):
            self.insert_after(anchor, block)
        elif stating:
            self.add_among(alike[:1] or stating, block)
        else:
            self.insert(len(self.blocks), block)
