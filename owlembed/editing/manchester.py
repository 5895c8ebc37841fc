"""Edits Manchester syntax: a frame has sections, and a section a list of items."""

from collections import Counter
from itertools import islice
from typing import Any, NamedTuple

from owlembed.editing.blocks import (
    SAMPLE,
    Block,
    CannotWriteError,
    Editor,
    Span,
    commonest,
    cut,
    indent_of,
    with_item,
    without_item,
)
from owlembed.editing.order import DECLARATION, Key, in_order, order_key, place_among, split_iri
from owlembed.editing.spelling import Spelling, bracketed
from owlembed.logic.terms import AND, LITERAL, Compound, names_in
from owlembed.owl.document import ASSERTION, Notes
from owlembed.owl.functional import expand
from owlembed.owl.manchester import KEYWORDS, TOKEN
from owlembed.owl.manchester_document import FRAME_STARTS, FRAMES
from owlembed.owl.render import manchester

_ANNOTATIONS = "Annotations:"
_SECTIONS = """
    Annotations: EquivalentTo: SubClassOf: SuperClassOf: SubPropertyOf: DisjointWith: DisjointUnionOf: HasKey:
    Types: Facts: SameAs: DifferentFrom: SubPropertyChain: Characteristics: Domain: Range: InverseOf:
""".split()
# The frame and the section of an axiom between a term and one other thing.
_PLACES = {
    "SubClassOf": ("Class", "SubClassOf:"),
    "EquivalentClasses": ("Class", "EquivalentTo:"),
    "DisjointClasses": ("Class", "DisjointWith:"),
    "ClassAssertion": ("NamedIndividual", "Types:"),
    "SameIndividual": ("NamedIndividual", "SameAs:"),
    "DifferentIndividuals": ("NamedIndividual", "DifferentFrom:"),
    "SubObjectPropertyOf": ("ObjectProperty", "SubPropertyOf:"),
    "InverseObjectProperties": ("ObjectProperty", "InverseOf:"),
    "ObjectPropertyDomain": ("ObjectProperty", "Domain:"),
    "ObjectPropertyRange": ("ObjectProperty", "Range:"),
}
# What OWLAPI writes after a frame with sections, and after one without.
_AFTER_FULL, _AFTER_EMPTY = "\n    \n    \n", "\n\n    \n"


class _Token(NamedTuple):
    text: str
    start: int
    end: int


class _Section(NamedTuple):
    word: str
    start: int
    items: list[Span]

    @property
    def span(self) -> Span:
        return Span(self.start, self.items[-1].end)


def _tokens(text: str) -> list[_Token]:
    return [_Token(found[1], *found.span(1)) for found in TOKEN.finditer(text) if found[1][0] != "#"]


def _parse(frame: str) -> tuple[int, list[_Section]]:
    """Where the frame's first line, with its subject, ends; and its sections."""
    tokens = _tokens(frame)
    words = [*(token.text for token in tokens), ""]

    def after_annotations(place: int) -> int:
        """Skips the annotations before an item. Each is a property and a value, after its own."""
        while words[place] == _ANNOTATIONS:
            place = after_annotations(place + 1) + 2
            while words[place] == ",":
                place = after_annotations(place + 1) + 2
        return place

    def after_item(place: int) -> int:
        place, depth = after_annotations(place), 0
        while words[place] and (depth or words[place] not in (",", *_SECTIONS)):
            depth += (words[place] in ("(", "[", "{")) - (words[place] in (")", "]", "}"))
            place += 1
        return place

    place = after_item(1)
    head_end, sections = tokens[place - 1].end, list[_Section]()
    while words[place]:
        if words[place] != ",":
            sections.append(_Section(words[place], tokens[place].start, []))
        first, place = place + 1, after_item(place + 1)
        sections[-1].items.append(Span(tokens[first].start, tokens[place - 1].end))
    return head_end, sections


def _space_before(text: str, position: int) -> str:
    before = text[:position]
    return before[len(before.rstrip()) :]


class ManchesterEditor(Editor):
    def split(self, text: str) -> tuple[str, list[Block], str]:
        tokens = _tokens(text)
        starts = [place for place, token in enumerate(tokens) if token.text in FRAME_STARTS]
        bounds = list(zip(starts, [*starts[1:], len(tokens)], strict=False))
        header = tokens[: starts[0]] if starts else tokens
        body = header[-1].end if header else 0
        blocks, tail = cut(text, (Span(tokens[a].start, tokens[b - 1].end) for a, b in bounds), body)
        for block, (first, last) in zip(blocks, bounds, strict=True):
            word, name, *rest = (token.text for token in tokens[first : min(last, first + 3)])
            if word in FRAMES and name != _ANNOTATIONS and (not rest or rest[0] in _SECTIONS):
                block.subject = self._resolve(name)
                block.kind = "NamedIndividual" if word == "Individual:" else word[:-1]
        used = Counter(token.text for token in tokens[len(header) :])
        names = {t: n for t, n in used.items() if t[0] not in "()[]{}," and t not in FRAME_STARTS}
        names = {t: n for t, n in names.items() if t.lower() not in KEYWORDS and t not in _SECTIONS}
        prefixes = self.document.prefixes
        self.spelling = Spelling(names, self._resolve, prefixes)
        lines = [*(f"Prefix: {prefix}: <{iri}>" for prefix, iri in prefixes.items()), "Ontology:"]
        # A name such as Value is taken for a keyword unless it has a frame.
        heads = (block.text.split()[:2] for block in blocks if block.subject)
        lines += [" ".join(head) for head in heads if head[-1].lower() in KEYWORDS]
        self.opening = "\n".join(lines) + "\n"
        """What makes a document of one frame."""
        self._learn_layout(blocks)
        return text[:body], blocks, tail

    def _resolve(self, token: str) -> str:
        return expand(token if ":" in token or token[0] == "<" else ":" + token, self.document.prefixes)

    def _learn_layout(self, blocks: list[Block]) -> None:
        """The white space before a frame's first section, a later section, and a section's first item."""
        first, later, inner = list[str](), list[str](), list[str]()
        for block in islice((b for b in blocks if b.kind == "Class" and "\n" in b.text), SAMPLE):
            for number, section in enumerate(_parse(block.text)[1]):
                (later if number else first).append(_space_before(block.text, section.start))
                if not block.text.startswith(_ANNOTATIONS, section.items[0].start):
                    inner.append(_space_before(block.text, section.items[0].start))
        self.before_first = commonest(first, "\n\n    ")
        self.before_later = commonest(
            later, "\n    \n    " if "\n\n" in self.before_first else self.before_first
        )
        self.before_item = commonest(inner, " \n        ")

    def show(self, iri: str, kind: str = "C") -> str:
        name = self.spelling.name(iri)
        return bracketed(iri) if name.lower() in KEYWORDS | {"true", "false"} else name

    def _expression(self, term: Any, indent: str) -> str:
        if isinstance(term, tuple) and term[0] == LITERAL:
            return self.spelling.literal(term)
        if isinstance(term, tuple) and term[0] == AND and "\n" in self.before_item:
            parts = [manchester(part, self) for part in in_order(term)[1:]]
            named = sum(isinstance(part, str) for part in term[1:])
            return f"\n{indent} and ".join([*parts[:named], *(f"({part})" for part in parts[named:])])
        return manchester(in_order(term), self)

    def _noted(self, item: str, notes: Notes, indent: str) -> str:
        if not notes:
            return item
        listed = [
            self._noted(f"{self.show(note[-2])} {self._expression(note[-1], indent)}", note[1:-2], indent)
            for note in sorted(notes, key=order_key)
        ]
        if "\n" not in self.before_item:
            return f"{_ANNOTATIONS} {', '.join(listed)} {item}"
        aligned = f", \n{indent}    {' ' * len(_ANNOTATIONS)} "
        return f"\n{indent}    {_ANNOTATIONS} {aligned.join(listed)}\n{indent}{item}"

    def _frame(self, subject: str, kind: str) -> Block:
        if found := [block for block in self.about[subject] if block.kind == kind]:
            return max(found, key=lambda block: len(block.text))
        block = self.add_entity(subject, kind, f"{kind.removeprefix('Named')}: {self.show(subject)}", "\n\n")
        place = self.blocks.index(block)
        for neighbour in self.blocks[max(place - 1, 0) : place + 1]:
            self._space_after(neighbour)
        return block

    def _space_after(self, block: Block) -> None:
        place, usual = self.blocks.index(block) + 1, (_AFTER_FULL, _AFTER_EMPTY)
        space = _AFTER_FULL if "\n" in block.text else _AFTER_EMPTY
        if place < len(self.blocks) and self.blocks[place].lead in usual:
            self.blocks[place].lead = space
        elif place == len(self.blocks) and self.tail in usual:
            self.tail = space

    def add(self, statement: Compound, notes: Notes = ()) -> None:
        head, subject = statement[0], self.subject_for(statement)
        if subject is None:
            raise CannotWriteError("Manchester syntax has no frame for an axiom that is not about one term")
        if head == DECLARATION:
            self._frame(subject, statement[1][0])
            return
        if head in (ASSERTION, "ObjectPropertyAssertion", "DataPropertyAssertion"):
            kind, word = ("Class", _ANNOTATIONS) if head == ASSERTION else ("NamedIndividual", "Facts:")
            parts = [statement[1], statement[3]]
        elif head in _PLACES:
            kind, word = _PLACES[head]
            parts = [statement[2] if statement[1] == subject else statement[1]]
        else:
            raise CannotWriteError(f"owlembed does not write {head} in Manchester syntax")
        block = self._frame(subject, kind)
        head_end, sections = _parse(block.text)
        section = next((s for s in sections if s.word == word), None)
        if section and "\n" not in self.before_item and len(section.items) == 1:
            section = None  # where an item shares its keyword's line, a line of its own is the smaller change
        gap = _space_before(block.text, section.items[-1].start) if section else self.before_item
        indent = indent_of(gap)
        if section and block.text.startswith(_ANNOTATIONS, section.items[-1].start):
            indent = indent_of(self.before_item)
        item = self._noted(" ".join(self._expression(part, indent) for part in parts), notes, indent)
        if section:
            place = place_among(self._keys(block, head_end, section), order_key(statement))
            items = [self._with_blank_line(block.text, span) for span in section.items]
            block.text = with_item(block.text, items, place, item, ",", "\n" + indent if "\n" in gap else " ")
        else:
            self._add_section(block, head_end, sections, word, item)

    @staticmethod
    def _with_blank_line(text: str, item: Span) -> Span:
        """OWLAPI begins an annotated item with a line of spaces."""
        if text.startswith(_ANNOTATIONS, item.start):
            space = _space_before(text, item.start)
            if space.count("\n") == 2:
                return Span(item.start - len(space) + space.rfind("\n"), item.end)
        return item

    def _add_section(
        self, block: Block, head_end: int, sections: list[_Section], word: str, item: str
    ) -> None:
        text, section = block.text, word + self.before_item + item
        place = place_among([(_SECTIONS.index(s.word),) for s in sections], (_SECTIONS.index(word),))
        place = max((n for n, other in enumerate(sections, 1) if other.word == word), default=place)
        if sections:
            block.text = with_item(text, [s.span for s in sections], place, section, "", self.before_later)
        else:
            block.text = text[:head_end] + block.trail + self.before_first + section
            block.trail = ""
            self._space_after(block)

    def _stated(self, block: Block, head_end: int, section: _Section, item: Span) -> set[Compound]:
        """The logical axiom or the annotation assertion of one item."""
        frame = f"{block.text[:head_end]} {section.word} {block.text[item.start : item.end]}"
        part = self.read(self.opening + frame)
        noted = {(ASSERTION, prop, *pair) for prop, pairs in part.annotations.items() for pair in pairs}
        return part.axioms | noted

    def _keys(self, block: Block, head_end: int, section: _Section) -> list[Key]:
        return [max(map(order_key, self._stated(block, head_end, section, item))) for item in section.items]

    def remove(self, axiom: Compound) -> None:
        names = set(names_in(axiom))
        endings = [split_iri(name)[1][-4:] for name in names]
        general = [block for block in self.about[None] if any(ending in block.text for ending in endings)]
        for block in [*(block for name in names for block in self.about[name]), *general]:
            if block.text.split(None, 1)[0] in FRAMES:
                while self._remove_item(block, axiom):
                    self._space_after(block)
            elif self.read(self.opening + block.text).axioms == {axiom}:
                self.delete(block)

    def _remove_item(self, block: Block, axiom: Compound) -> bool:
        text = block.text
        head_end, sections = _parse(text)
        for number, section in enumerate(sections):
            is_one_axiom = section.word in ("DisjointUnionOf:", "HasKey:")
            items = [Span(section.items[0].start, section.span.end)] if is_one_axiom else section.items
            for place, item in enumerate(items if section.word != _ANNOTATIONS else ()):
                if axiom not in self._stated(block, head_end, section, item):
                    continue
                if len(items) > 1:
                    block.text = without_item(text, [self._with_blank_line(text, i) for i in items], place)
                else:
                    spans = [Span(0, head_end), *(s.span for s in sections)]
                    block.text = without_item(text, spans, number + 1)
                return True
        return False
