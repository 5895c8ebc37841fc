"""Edits the OBO format, with the order of tags, the escapes and the `! label` comments of OWLAPI."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from owlembed.editing.blocks import Block, CannotWriteError, Editor
from owlembed.editing.order import DECLARATION, Key, place_among
from owlembed.logic.terms import AND, EQUIVALENT, LITERAL, OR, SOME, XSD, Compound, Term, make, names_in
from owlembed.owl.document import ASSERTION, COMMENT, DEFINITION, LABEL, OBO, OIO, Document, Notes
from owlembed.owl.obo import OboReader
from owlembed.owl.obo_syntax import Stanzas, plain

STANZA_START = re.compile(r"^(?=[ \t]*\[\w+\])", re.MULTILINE)
XREF, NAMESPACE, EXACT_SYNONYM = OIO + "hasDbXref", OIO + "hasOBONamespace", OIO + "hasExactSynonym"

_KINDS = {"Term": "Class", "Typedef": "ObjectProperty", "Instance": "NamedIndividual"}
_STANZAS = {kind: stanza for stanza, kind in _KINDS.items()}
_TAGS = {
    "Class": """id is_anonymous name namespace alt_id def comment subset synonym xref builtin is_a
        intersection_of union_of equivalent_to disjoint_from relationship property_value is_obsolete
        replaced_by consider created_by creation_date""".split(),
    "ObjectProperty": """id is_anonymous name namespace alt_id def comment subset synonym xref property_value
        domain range builtin holds_over_chain is_anti_symmetric is_cyclic is_reflexive is_symmetric
        is_transitive is_functional is_inverse_functional is_a equivalent_to disjoint_from inverse_of
        transitive_over""".split(),
    "NamedIndividual": "id name namespace def comment synonym xref instance_of relationship".split(),
}
_PAIRS = {
    EQUIVALENT: ("Class", "equivalent_to"),
    "DisjointClasses": ("Class", "disjoint_from"),
    "SubObjectPropertyOf": ("ObjectProperty", "is_a"),
    "InverseObjectProperties": ("ObjectProperty", "inverse_of"),
    "ObjectPropertyDomain": ("ObjectProperty", "domain"),
    "ObjectPropertyRange": ("ObjectProperty", "range"),
}
_OPERANDS = {"intersection_of": AND, "union_of": OR}
_TEXT_TAGS = {"name", "def", "comment", "synonym", "xref", "property_value", "created_by"}
_KEYS = {LABEL: "name", COMMENT: "comment", NAMESPACE: "namespace", XREF: "xref"}
_OBO_TERM = re.compile(re.escape(OBO) + r"([A-Za-z][A-Za-z0-9]*)#?_([^/#]+)")
_ID = re.compile(r"^[ \t]*id\s*:(.*)", re.MULTILINE)
_CLAUSE = re.compile(r"\s*([\w-]+)\s*:\s*(.*?)\s*$")
_AFTER_CLAUSES = re.compile(r"(?:\n[ \t]*(?:!.*)?)*\Z")


class _Clause(NamedTuple):
    tag: str
    value: str
    comment: str = ""


def _escaped(text: str, specials: str) -> str:
    return re.sub(f"[\\\\{re.escape(specials)}]", r"\\\g<0>", text).replace("\n", "\\n")


def _quoted(text: str) -> str:
    return '"' + _escaped(text, '"') + '"'


def _key(line: str, kind: str) -> Key | None:
    """None for a line whose place says nothing: a comment, or a tag that OWLAPI does not know."""
    clause = _CLAUSE.match(line)
    if not clause or clause[1] not in _TAGS[kind]:
        return None
    tag, value = clause.groups()
    words = value.split('"')[1:2] if value.startswith('"') else plain(value).split()
    is_differentia = tag == "intersection_of" and len(words) > 1
    return _TAGS[kind].index(tag), is_differentia, [(word.lower(), word) for word in words]


class OboEditor(Editor):
    def split(self, text: str) -> tuple[str, list[Block], str]:
        header, *stanzas = STANZA_START.split(text)
        relations = [stanza for stanza in stanzas if stanza.lstrip().startswith("[Typedef]")]
        self.context = Document(self.document.path)
        lines = "\n".join([header, *relations]).split("\n")
        self.reader = OboReader(Stanzas(lines, self.context), self.context)
        self.has_comments = bool(re.search(r"\nis_a:.* ! ", text)) or "\nis_a:" not in text
        self.default_namespace = self.reader.stanzas.header("default-namespace")
        self.ids: dict[str, str] = {}
        """The id of each stanza, by its IRI."""
        head = header.rstrip("\n")
        blocks, lead = [], header[len(head) :]
        for stanza in stanzas:
            end = len(stanza.rstrip())
            if stanza[stanza.rfind("\n", 0, end) + 1] in " \t!" or stanza[end : end + 1] != "\n":
                end = _AFTER_CLAUSES.search(stanza).start()  # type: ignore[union-attr]
            block = Block(lead, stanza[:end])
            if name := _ID.search(stanza):
                block.subject = self.reader.iri(plain(name[1]))
                block.kind = _KINDS.get(stanza[stanza.index("[") + 1 : stanza.index("]")], "")
                self.ids.setdefault(block.subject, plain(name[1]))
            blocks.append(block)
            lead = stanza[end:]
        return head, blocks, lead

    def entity_key(self, subject: str) -> Key:
        return (self.id_of(subject),)

    def id_of(self, iri: str) -> str:
        if iri in self.ids:
            return self.ids[iri]
        names = [f"{curie[1]}:{curie[2]}"] if (curie := _OBO_TERM.fullmatch(iri)) else []
        spaces = sorted((self.context.prefixes | {"xsd": XSD}).items(), key=lambda pair: -len(pair[1]))
        names += [f"{prefix}:{iri[len(space) :]}" for prefix, space in spaces if iri.startswith(space)]
        for name in (*names, iri.rpartition("#")[2], iri):
            if self.reader.iri(name) == iri and not re.search(r"[\s!{\\]", name):
                return name
        raise CannotWriteError(f"<{iri}> has no id in the OBO format")

    def _reference(self, tag: str, *iris: str) -> _Clause:
        """The comment has the target's label, and before it that of a relation whose id is a number."""
        ids = [self.id_of(iri) for iri in iris]
        shown = iris if re.fullmatch(r"[^:]+:\d+", ids[0]) else iris[-1:]
        comment = " ".join(filter(None, map(self.label, shown)))
        return _Clause(tag, " ".join(ids), comment if self.has_comments else "")

    def _operand(self, term: Term, named: str, related: str) -> _Clause:
        match term:
            case str():
                return self._reference(named, term)
            case head, str(role), str(filler) if head == SOME and related:
                return self._reference(related, role, filler)
        raise CannotWriteError("the OBO format has no line for so nested an expression")

    def _logic(self, axiom: Any) -> tuple[str, str, list[_Clause], dict[str, str]]:
        """The subject, its kind, the clauses, and their logical qualifiers."""
        match axiom:
            case "SubClassOf", str(subject), parent:
                return subject, "Class", [self._operand(parent, "is_a", "relationship")], {}
            case "SubClassOf", ("ObjectIntersectionOf", str(subject), (head, str(role), str(filler))), parent:
                if head == SOME:
                    context = {"gci_filler": self.id_of(filler), "gci_relation": self.id_of(role)}
                    return subject, "Class", [self._operand(parent, "is_a", "relationship")], context
            case "EquivalentClasses", str(subject), ("ObjectIntersectionOf", *parts):
                tag = "intersection_of"
                return subject, "Class", [self._operand(part, tag, tag) for part in parts], {}
            case "EquivalentClasses", str(subject), ("ObjectUnionOf", *parts):
                return subject, "Class", [self._operand(part, "union_of", "") for part in parts], {}
            case head, str(first), str(second) if head in _PAIRS:
                subject, (kind, tag) = self.subject_for(axiom) or first, _PAIRS[head]
                return subject, kind, [self._reference(tag, second if subject == first else first)], {}
            # OWLAPI cannot read an [Instance], so only those that the file has already are added to.
            case "ClassAssertion", str(cls), str(subject) if self.about[subject]:
                return subject, "NamedIndividual", [self._reference("instance_of", cls)], {}
            case "ObjectPropertyAssertion", str(role), str(subject), str(target) if self.about[subject]:
                return subject, "NamedIndividual", [self._reference("relationship", role, target)], {}
        raise CannotWriteError("the OBO format has no line for an axiom of this shape")

    def _annotation(self, prop: str, value: Compound, xrefs: list[str]) -> _Clause:
        listed = ", ".join(
            prefix + colon + _escaped(rest, ',:]"{')
            for prefix, colon, rest in (xref.partition(":") for xref in sorted(xrefs, key=str.lower))
        )
        if prop == DEFINITION:
            return _Clause("def", f"{_quoted(value[1])} [{listed}]")
        if prop == EXACT_SYNONYM:
            return _Clause("synonym", f"{_quoted(value[1])} EXACT [{listed}]")
        if prop in (LABEL, NAMESPACE):
            return _Clause(_KEYS[prop], _escaped(value[1], '"{}!'))
        return _Clause("property_value", f"{self.id_of(prop)} {_quoted(value[1])} xsd:string")

    def _qualifier(self, note: Compound) -> tuple[str, str]:
        prop, value = note[-2:]
        if len(note) > 3 or value[0] != LITERAL or value[2]:
            raise CannotWriteError("the OBO format can annotate an axiom only with plain text")
        short = prop.removeprefix(OIO) if prop.startswith(OIO) else self.id_of(prop)
        return _KEYS.get(prop, short), value[1]

    def _stanza(self, subject: str, kind: str, *, is_new: bool = False) -> Block:
        if found := [block for block in self.about[subject] if block.kind == kind]:
            return max(found, key=lambda block: len(block.text))
        text = f"[{_STANZAS[kind]}]\nid: {self.id_of(subject)}"
        if not is_new and self.has_comments and (label := self.label(subject)):
            text += f" ! {label}"
        return self.add_entity(subject, kind, text, "\n\n")

    def add(self, statement: Compound, notes: Notes = ()) -> None:
        if statement[0] == DECLARATION:
            if statement[1][0] == "Class":
                self._stanza(statement[1][1], "Class", is_new=True)
            return
        if statement[0] == ASSERTION:
            _, prop, subject, value = statement
            if prop == NAMESPACE and value[1] in self.default_namespace:
                return
            kind, qualifiers = "Class", list[tuple[str, str]]()
            clauses = [self._annotation(prop, value, [note[2][1] for note in notes])]
        else:
            subject, kind, clauses, context = self._logic(statement)
            qualifiers = sorted([*context.items(), *map(self._qualifier, notes)])
        block = self._stanza(subject, kind)
        first = clauses[0].tag
        if first in _OPERANDS and any(f"\n{first}:" in other.text for other in self.about[subject]):
            raise CannotWriteError("the OBO format allows a term one logical definition, and this has one")
        braces = ", ".join(f"{key}={_quoted(text)}" for key, text in qualifiers)
        for clause in clauses:
            line = f"{clause.tag}: {clause.value}"
            if braces:
                line += f" {{{braces}}}"
            if clause.comment:
                line += f" ! {clause.comment}"
            self._add_line(block, line)

    def _add_line(self, block: Block, line: str) -> None:
        """Among the lines with its tag, or else after the tags that come before it."""
        lines, key = block.text.split("\n"), _key(line, block.kind) or ()
        keys = {n: k for n, other in enumerate(lines) if (k := _key(other, block.kind))}
        if alike := [n for n in keys if keys[n][0] == key[0]]:
            place = place_among([keys[n] for n in alike], key)
            number = alike[place - 1] + 1 if place else alike[0]
        else:
            number = max((n for n in keys if keys[n] < key), key=lambda n: (keys[n][0], n)) + 1
        lines.insert(number, line)
        block.text = "\n".join(lines)

    def _stating(self, block: Block, lines: list[str], axiom: Compound) -> Iterator[int]:
        """The numbers of the lines that state the axiom."""
        operands: dict[str, dict[int, Term]] = {tag: {} for tag in _OPERANDS}
        for number, line in enumerate(lines):
            if (clause := _CLAUSE.match(line)) and clause[1] not in _TEXT_TAGS:
                found = self.reader.axiom(_STANZAS[block.kind], block.subject, clause[1], clause[2])
                if found and clause[1] in operands:
                    operands[clause[1]][number] = found
                elif found == axiom:
                    yield number
        for tag, parts in operands.items():
            if make(EQUIVALENT, [block.subject, make(_OPERANDS[tag], [*parts.values()])]) == axiom:
                yield from parts

    def remove(self, axiom: Compound) -> None:
        for block in [b for name in set(names_in(axiom)) for b in self.about[name] if b.kind]:
            lines = block.text.split("\n")
            unwanted = set(self._stating(block, lines, axiom))
            block.text = "\n".join(line for number, line in enumerate(lines) if number not in unwanted)
