"""What functional syntax and OWL/XML share: a flat list of statements, one block for each."""

from abc import abstractmethod
from collections.abc import Sequence
from itertools import islice

from owlembed.editing.blocks import SAMPLE, Block, Editor, commonest, indent_of
from owlembed.editing.order import DECLARATION, Key, order_key, place_among, subjects_of
from owlembed.logic.terms import Compound
from owlembed.owl.document import ANNOTATION, Notes


def _subject(statement: Compound) -> str | None:
    return None if statement[0] == ANNOTATION else next(iter(subjects_of(statement)), None)


class ListEditor(Editor):
    @abstractmethod
    def render(self, statement: Compound, notes: Notes, indent: str) -> str: ...

    @abstractmethod
    def add_first(self, block: Block) -> None:
        """Place a statement whose subject has no other, apart from declarations."""

    def key(self, statement: Compound) -> Key:
        """The order of one term's statements."""
        return order_key(statement)

    def identify(self, blocks: Sequence[Block]) -> None:
        """Tell the blocks of all that is not a prefix or an import what the reader found in them."""
        for block, (statement, _) in zip(blocks, self.document.statements, strict=True):
            block.statement, block.subject = statement, _subject(statement)

    def siblings(self, block: Block) -> list[Block]:
        """The statements that it is to stand among: those of its subject, by preference of its own sort."""
        others = [b for b in self.about[block.subject] if b.statement[:1] not in ((), (ANNOTATION,))]
        alike = [b for b in others if b.statement[0] == block.statement[0]]
        return alike or [b for b in others if b.statement[0] != DECLARATION]

    def add(self, statement: Compound, notes: Notes = ()) -> None:
        indent = commonest((indent_of(b.lead) for b in self.blocks[-SAMPLE:] if "\n" in b.lead), "")
        text = self.render(statement, notes, indent)
        block = Block("\n" + indent, text, _subject(statement), statement=statement)
        if statement[0] == DECLARATION:
            self._declare(block)
        elif siblings := self.siblings(block):
            self.add_among(siblings, block)
        else:
            self.add_first(block)

    def add_among(self, siblings: Sequence[Block], block: Block) -> None:
        place = place_among([self.key(b.statement) for b in siblings], self.key(block.statement))
        if place:
            self.insert_after(siblings[place - 1], block)
        else:
            self.insert_before(siblings[0], block)

    def _declare(self, block: Block) -> None:
        declarations = [b for b in self.blocks if b.statement[:1] == (DECLARATION,)]
        alike = [b for b in declarations if b.statement[1][0] == block.statement[1][0]]
        if anchor := self.predecessor(alike, str(block.subject)):
            # Some files have a term's axioms right under its declaration.
            for other in islice(self.blocks, self.blocks.index(anchor) + 1, None):
                if other.subject != anchor.subject:
                    break
                anchor = other
            self.insert_after(anchor, block)
        elif declarations:
            self.add_among(alike[:1] or declarations, block)
        else:
            self.insert(len(self.blocks), block)

    def remove(self, axiom: Compound) -> None:
        for block in [b for b in self.about[_subject(axiom)] if b.statement == axiom]:
            self.delete(block)
