"""Edits Turtle, and keeps a file of N-Triples one."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count, islice
from urllib.parse import urljoin

from owlembed.editing.blocks import (
    SAMPLE,
    Block,
    CannotWriteError,
    Span,
    cut,
    indent_of,
    with_item,
    without_item,
)
from owlembed.editing.order import Key, place_among, subjects_of
from owlembed.editing.rdf import KINDS, TYPE, Node, RdfEditor, Value, predicate_key
from owlembed.editing.spelling import Spelling
from owlembed.editing.turtle_layout import TOKEN, Group, Layout, column, parse_statement
from owlembed.logic.terms import RDF, Compound
from owlembed.owl.functional import expand

_DIRECTIVE = re.compile(r"@?(?i:prefix|base)")


def _part(text: str, span: Span) -> str:
    return text[span.start : span.end]


def _statements(text: str) -> Iterator[tuple[Span, list[str]]]:
    """Each directive or statement, with its tokens."""
    words: list[str] = []
    depth = start = 0
    for found in TOKEN.finditer(text):
        token = found[0]
        if token[0] == "#":
            continue
        if not words:
            start = found.start()
        words.append(token)
        depth += (token in ("(", "[")) - (token in (")", "]"))
        ends_sparql_directive = token[0] == "<" and words[0].lower() in ("prefix", "base")
        if (token == "." and not depth) or ends_sparql_directive:
            yield Span(start, found.end()), words
            words = []


class TurtleEditor(RdfEditor):
    def split(self, text: str) -> tuple[str, list[Block], str]:
        spans, tokens, openings = list[Span](), Counter[str](), list[list[str]]()
        self.directives, self.base = list[str](), self.document.path.resolve().as_uri()
        for span, words in _statements(text):
            if _DIRECTIVE.fullmatch(words[0]):  # it is no block, but part of the next one's lead
                self.directives.append(_part(text, span))
                if words[0].lower().endswith("base"):
                    self.base = urljoin(self.base, words[1][1:-1])
            else:
                spans.append(span)
                openings.append(words[:3])
                tokens.update(words)
        if "{" in tokens:
            raise CannotWriteError("it has named graphs")
        blocks, tail = cut(text, spans, 0)
        for block, words in zip(blocks, openings, strict=True):
            if words[0] not in ("[", "("):
                block.subject = self._resolve(words[0])
                if self._resolve(words[1]) == TYPE and words[2] != "[":
                    block.kind = KINDS.get(self._resolve(words[2]), "")
        self.is_triples = not self.directives and not any(tokens[mark] for mark in (";", ",", "[", "(", "a"))
        self.loose_lead = "\n" if self.is_triples else "\n\n"
        self._labels = (label for n in count(1) if (label := f"_:b{n}") not in tokens)
        named = (block.text for block in blocks if block.kind == "Class")
        self.layout = Layout.of(
            islice(named, SAMPLE), Spelling(tokens, self._resolve, self.document.prefixes)
        )
        return "", blocks, tail

    def _resolve(self, token: str) -> str:
        if token == "a":
            return TYPE
        if token.startswith("<") and not re.match(r"<[A-Za-z][\w+.-]*:", token):
            return urljoin(self.base, token[1:-1])
        return expand(token.replace("\\", ""), self.document.prefixes)

    def wrapped(self, texts: Sequence[str]) -> str:
        return "\n".join([*self.directives, *texts])

    def labels_in(self, text: str) -> set[str]:
        return {token for token in TOKEN.findall(text) if token.startswith("_:")} if "_:" in text else set()

    def _lines(self, subject: str, pairs: Sequence[tuple[str, Value]]) -> Iterator[str]:
        """N-Triples has no brackets, so each blank node gets a label."""
        for predicate, value in pairs:
            if isinstance(value, list):
                value = Node([(RDF + "first", value[0]), (RDF + "rest", value[1:] or RDF + "nil")])
            target = next(self._labels) if isinstance(value, Node) else self.layout.value(value, "")
            yield f"{subject} <{predicate}> {target} ."
            if isinstance(value, Node):
                yield from self._lines(target, value.pairs)

    def written(self, node: Node) -> str:
        if self.is_triples:
            return "\n".join(self._lines(next(self._labels), node.pairs))
        return self.layout.value(node, "") + " ."

    def triple_text(self, subject: str, predicate: str, value: Value) -> str:
        if self.is_triples:
            return "\n".join(self._lines(f"<{subject}>", [(predicate, value)]))
        return self.layout.statement(subject, predicate, value)

    def _alone(self, text: str, subject: Span, group: Group, target: Span) -> str:
        return f"{_part(text, subject)} {_part(text, group.verb)} {_part(text, target)} ."

    def add_triple(self, subject: str, predicate: str, value: Value, key: Key) -> Block:
        block = self.main_block(subject)
        if block is None:
            kind = KINDS.get(str(value)) if predicate == TYPE else None
            text = self.triple_text(subject, predicate, value)
            return self.add_entity(subject, kind or self.kind_of(subject), text, self.loose_lead)
        if self.is_triples:
            line = Block("\n", self.triple_text(subject, predicate, value), subject)
            return self.insert_after(self.about[subject][-1], line)
        text, layout = block.text, self.layout
        name, groups = parse_statement(text)
        predicates = [self._resolve(_part(text, group.verb)) for group in groups]
        alike = [group for group, other in zip(groups, predicates, strict=True) if other == predicate]
        if len(alike) == 1:
            keys = [self.key_of(self._alone(text, name, alike[0], target)) for target in alike[0].objects]
            if layout.breaks_before_list and len(keys) == 1:
                block.text = self._as_list(text, alike[0])
            group = parse_statement(block.text)[1][groups.index(alike[0])]
            block.text = self._with_object(block, group, place_among(keys, key), value)
            return block
        if alike:  # this file repeats the predicate for each object
            place = groups.index(alike[-1]) + 1
        else:
            place = max(
                1, place_among([predicate_key(other) for other in predicates], predicate_key(predicate))
            )
        before = indent_of(block.lead) + text[: groups[-1].verb.start]
        if "\n" in before:
            indent = indent_of(before)
        elif layout.is_aligned:
            indent = column(indent_of(block.lead) + text[: groups[0].verb.start])
        else:
            indent = layout.step
        pair = layout.pair(predicate, value, indent)
        block.text = with_item(text, [g.span for g in groups], place, pair, layout.semicolon, "\n" + indent)
        return block

    def _as_list(self, text: str, group: Group) -> str:
        """The text with a predicate's only object on a line of its own, unless more lines would change."""
        (target,) = group.objects
        if "\n" in _part(text, group.span) or not text.startswith(" ;", target.end):
            return text
        gap = "\n" + indent_of(text[: group.verb.start]) + self.layout.step
        return text[: group.verb.end] + gap + _part(text, target) + gap + text[target.end + 1 :]

    def _with_object(self, block: Block, group: Group, place: int, value: Value) -> str:
        text, layout, objects = block.text, self.layout, group.objects
        before = indent_of(block.lead) + text[: objects[-1].start]
        if before.rpartition("\n")[2].isspace():  # each object has a line of its own
            gap = "\n" + indent_of(before)
        elif objects[1:] or not layout.breaks_after_comma:
            gap = " "
        elif layout.is_aligned:
            gap = "\n" + column(before)
        else:
            gap = "\n" + indent_of(before) + layout.step
        if place == 0 and not layout.is_aligned and "\n" not in text[group.verb.end : objects[0].start]:
            place = len(objects)  # only OWLAPI's layout has an order that is worth moving the first for
        item = layout.value(
            value, gap if "\n" in gap else indent_of(block.lead) + text[: group.verb.end] + " "
        )
        return with_item(text, objects, place, item, layout.comma, gap)

    def remove_triple(self, block: Block, axiom: Compound) -> str | None:
        if block.subject not in subjects_of(axiom):
            return None
        text = block.text
        subject, groups = parse_statement(text)
        for number, group in enumerate(groups):
            for place, target in enumerate(group.objects):
                alone = self._alone(text, subject, group, target)
                if text[target.start] in "\"'" and axiom[0] != "DataPropertyAssertion":
                    continue
                if self.meaning(alone).axioms != {axiom}:
                    continue
                if group.objects[1:]:
                    block.text = without_item(text, group.objects, place)
                elif groups[1:]:
                    block.text = without_item(text, [g.span for g in groups], number)
                else:
                    self.delete(block)
                return alone
        return None
