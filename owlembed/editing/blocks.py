"""A file as a list of blocks, which joined give its text again. Each syntax has an `Editor` of them."""

import re
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from owlembed.editing.order import Key, order_key, subjects_of
from owlembed.logic.terms import Compound
from owlembed.ontology.ontology import Ontology
from owlembed.owl.document import ENTITY_KINDS, Document, Notes
from owlembed.owl.files import parse_document

SAMPLE = 300
"""How many blocks are looked at to learn a file's layout."""
_LINE_COMMENT = re.compile(r"[ \t]*(#[^\n]*|<!--[^\n]*?-->)(?=\n)")
_SUBJECT = "\0"


class CannotWriteError(Exception):
    """The message completes "This change was left, because ..."."""


class Span(NamedTuple):
    start: int
    end: int


@dataclass(eq=False, slots=True)
class Block:
    """A stanza, frame, statement or top-level element."""

    lead: str
    """The white space and comments before it."""
    text: str
    subject: str | None = None
    kind: str = ""
    """The constructor of the subject, such as `Class`, if the block declares it."""
    trail: str = ""
    """A comment on the rest of its last line."""
    statement: Compound = ()
    """In the syntaxes that have one block for each."""

    @property
    def is_anonymous(self) -> bool:
        return self.subject is None or self.subject.startswith("_:")


def cut(text: str, spans: Iterable[Span], start: int) -> tuple[list[Block], str]:
    """The blocks at these spans, and the text after them. The first one's lead begins at `start`."""
    blocks = []
    for span in spans:
        comment = _LINE_COMMENT.match(text, span.end)
        blocks.append(Block(text[start : span.start], text[span.start : span.end]))
        if comment:
            blocks[-1].trail = comment[0]
        start = comment.end() if comment else span.end
    return blocks, text[start:]


def commonest(values: Iterable[str], default: str) -> str:
    return next((value for value, _ in Counter(values).most_common(1)), default)


def indent_of(lead: str) -> str:
    """The indentation of what follows this text."""
    line = lead.rpartition("\n")[2]
    return line[: len(line) - len(line.lstrip())]


def _lead_pattern(block: Block) -> str:
    """A lead without remarks and banners. A comment that only names the subject stays, with a placeholder."""
    lead, name = block.lead, re.escape(block.subject or _SUBJECT)
    if heading := re.search(rf"(\s*\n[ \t]*(?:#+|<!--) *(?:\w+: )?){name}((?: -->)?\s*)$", lead):
        return heading[1] + _SUBJECT + heading[2]
    if lead.isspace() and "\n" in lead:
        return lead
    return "\n\n" + indent_of(lead)


class Editor(ABC):
    """Adds statements to the text of one file, and removes them. Lines end in a bare line feed."""

    def __init__(self, text: str, document: Document, ontology: Ontology, labels: Mapping[str, str]) -> None:
        """`labels` are those of the new terms."""
        self.document, self.ontology, self._new_labels = document, ontology, labels
        self.head, self.blocks, self.tail = self.split(text)
        self.about: dict[str | None, list[Block]] = defaultdict(list)
        for block in self.blocks:
            self.about[block.subject].append(block)

    @abstractmethod
    def split(self, text: str) -> tuple[str, list[Block], str]:
        """The text before the blocks, the blocks, and the text after them."""

    @abstractmethod
    def add(self, statement: Compound, notes: Notes = ()) -> None:
        """Write an axiom, a declaration or an annotation assertion. Raises CannotWriteError."""

    @abstractmethod
    def remove(self, axiom: Compound) -> None:
        """Delete every copy of a logical axiom that can be found, with its annotations."""

    def text(self) -> str:
        return self.head + "".join(b.lead + b.text + b.trail for b in self.blocks) + self.tail

    def read(self, text: str) -> Document:
        """What a small document in this file's syntax states."""
        data = text.encode(errors="replace")
        part = parse_document(data, Document(self.document.path, self.document.syntax, whole=True))
        if part.finish:
            part.finish(self.ontology.entities)
        return part

    def label(self, iri: str) -> str | None:
        return self._new_labels.get(iri) or next(iter(self.ontology.names.labels.get(iri, ())), None)

    def kind_of(self, subject: str) -> str:
        """The constructor of a term. One that the ontology does not have yet is a class."""
        entities = self.ontology.entities
        return next((kind for kind, letter in ENTITY_KINDS.items() if subject in entities[letter]), "Class")

    def subject_for(self, statement: Compound) -> str | None:
        """Of the terms that it can be filed under, by preference one that the file describes."""
        subjects = subjects_of(statement)
        return next((s for s in subjects if self.about[s]), subjects[0] if subjects else None)

    def insert(self, place: int, block: Block) -> Block:
        self.blocks.insert(place, block)
        siblings = self.about[block.subject]
        siblings.append(block)
        if block.subject:
            siblings.sort(key=self.blocks.index)
        return block

    def insert_after(self, anchor: Block, block: Block) -> Block:
        return self.insert(self.blocks.index(anchor) + 1, block)

    def insert_before(self, anchor: Block, block: Block) -> Block:
        """The new block goes under the anchor's headings."""
        anchor.lead, block.lead = block.lead, anchor.lead
        return self.insert(self.blocks.index(anchor), block)

    def delete(self, block: Block) -> None:
        """Its lines go. Comments stay."""
        place = self.blocks.index(block)
        del self.blocks[place]
        self.about[block.subject].remove(block)
        following = self.blocks[place].lead if self.blocks[place:] else self.tail
        if block.trail or not following.lstrip(" \t").startswith("\n"):
            gap = block.lead + block.trail.lstrip() + following.lstrip(" \t")
        elif block.lead.strip():
            gap = block.lead.rstrip(" \t").removesuffix("\n") + following.lstrip(" \t")
        else:  # of two runs of blank lines, the longer sets the next block apart
            gap = self._wider(block.lead, following)
        if self.blocks[place:]:
            self.blocks[place].lead = gap
        else:
            self.tail = gap

    @staticmethod
    def _wider(lead: str, following: str) -> str:
        if following.isspace() and lead.count("\n") > following.count("\n"):
            return lead.rstrip(" \t") + indent_of(following)
        return following

    def entity_key(self, subject: str) -> Key:
        """The order of the blocks of one kind."""
        return order_key(subject)

    def predecessor(self, blocks: Iterable[Block], subject: str) -> Block | None:
        """The last block of the term that sorts just before this one."""
        key, best, found = self.entity_key(subject), None, None
        for block in blocks:
            other = self.entity_key(block.subject or "")
            if other < key and (best is None or other >= best):
                best, found = other, block
        return found

    def add_entity(self, subject: str, kind: str, text: str, usual_lead: str) -> Block:
        """A block for a term that has none: among those of its kind, and set apart as they are."""
        peers = [block for block in self.blocks if block.kind == kind and block.subject]
        models = peers[1:] or peers or [block for block in self.blocks if block.kind]
        pattern = commonest(map(_lead_pattern, islice(models, SAMPLE)), usual_lead)
        block = Block(pattern.replace(_SUBJECT, subject), text, subject, kind)
        if not peers:
            return self.insert(len(self.blocks), block)
        anchor, first = self.predecessor(peers, subject), peers[0]
        if anchor:  # a file may come back to a term further down
            anchor = next(other for other in self.about[anchor.subject] if other.kind == kind)
        if anchor is None and (first.lead.isspace() or _SUBJECT in _lead_pattern(first)):
            block.lead = pattern.replace(_SUBJECT, str(first.subject))
            first.lead = first.lead.replace(str(first.subject), subject)
            return self.insert_before(first, block)
        return self.insert_after([*self.with_attached(anchor or first)][-1], block)

    def with_attached(self, block: Block) -> Iterator[Block]:
        """A term's block, and those without a name that follow it, such as annotations on its axioms."""
        yield block
        for other in islice(self.blocks, self.blocks.index(block) + 1, None):
            if other.lead.strip() or not (other.is_anonymous or other.subject == block.subject):
                return
            yield other


def with_item(text: str, items: Sequence[Span], place: int, item: str, mark: str, gap: str) -> str:
    """A list in Manchester syntax or Turtle with one more item. `mark` and `gap` part two items."""
    if place == 0:
        return text[: items[0].start] + item + mark + gap + text[items[0].start :]
    end = items[place - 1].end
    remark = re.compile(r"([ \t]*[,;]?)([ \t]+#[^\n]*)").match(text, end)
    if remark and "\n" in gap:  # it stays with the item that it is about
        return text[:end] + mark + remark[2] + gap + item + remark[1] + text[remark.end() :]
    return text[:end] + mark + gap + item + text[end:]


def without_item(text: str, items: Sequence[Span], place: int) -> str:
    """The list without one of its two or more items. Comments stay."""
    item, is_last = items[place], place == len(items) - 1
    gap = Span(items[place - 1].end, item.start) if is_last else Span(item.end, items[place + 1].start)
    between = text[gap.start : gap.end]
    kept = re.sub(r"(#[^\n]*)|[ \t]*[,;]", r"\1", between) if "#" in between else ""
    if is_last:
        return text[: gap.start] + kept + text[item.end :]
    return text[: item.start] + kept.lstrip() + text[gap.end :]
