"""Edits RDF/XML: a term's element has one child for each triple."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import urljoin

from owlembed.editing.blocks import SAMPLE, Block, CannotWriteError, commonest, indent_of
from owlembed.editing.markup import Element, indent_step, nested, root_of, split_xml, start_tag, tag, xml_text
from owlembed.editing.order import Key, place_among, split_iri, subjects_of
from owlembed.editing.rdf import KINDS, TYPE, TYPES, Node, RdfEditor, Value, predicate_key
from owlembed.editing.spelling import Spelling
from owlembed.logic.terms import RDF, XSD, Compound
from owlembed.owl.xml import parse_xml

_REFERENCE = re.compile(r"""(?<=:)(?:about|resource|datatype)\s*=\s*("[^"]*"|'[^']*')""")
_NODE_ID = re.compile(r""":nodeID\s*=\s*["']([^"']*)""")
_DESCRIPTION = RDF + "Description"


def _iri_of(element: Any) -> str:
    return str(element.tag.replace("{", "").replace("}", ""))


def _emptied(text: str) -> str:
    """An element without its content."""
    return start_tag(text).removesuffix(">").removesuffix("/") + "/>"


class RdfXmlEditor(RdfEditor):
    def split(self, text: str) -> tuple[str, list[Block], str]:
        head, blocks, tail, self.end_tag = split_xml(text)
        # The declaration goes, since the parts that are parsed are UTF-8 whatever the file was.
        self.opening = re.sub(r"^<\?xml.*?\?>", "", head, flags=re.DOTALL)
        root = self._parsed([_emptied(block.text) for block in blocks])
        if _iri_of(root) != RDF + "RDF":
            raise CannotWriteError("the file has no rdf:RDF element around its content")
        self.base = root.base or self.document.path.resolve().as_uri()
        self.prefixes = {
            namespace: prefix for prefix, namespace in sorted(root.nsmap.items(), key=_default_last)
        }
        self.rdf = next(prefix for prefix, namespace in root.nsmap.items() if prefix and namespace == RDF)
        for block, element in zip(blocks, root, strict=True):
            block.subject, block.kind = self._subject(element), KINDS.get(_iri_of(element), "")
        self.step = indent_step(blocks)
        self.indent = commonest((indent_of(b.lead) for b in blocks[-SAMPLE:] if "\n" in b.lead), self.step)
        self.loose_lead = "\n" + self.indent
        self._learn_spelling(text)
        return head, blocks, tail

    def _learn_spelling(self, text: str) -> None:
        """Whether a reference is `#Wine`, `&vin;Wine` or the whole IRI."""
        quoted = Counter(_REFERENCE.findall(text))
        elements = self._parsed([f"<a b={value}/>" for value in quoted])
        iris = {f"={value}": self._absolute(e.get("b")) for value, e in zip(quoted, elements, strict=True)}
        tokens = {f"={value}": count for value, count in quoted.items()}
        self.spelling = Spelling(tokens, iris.__getitem__, {}, lambda iri: f'="{xml_text(iri)}"')
        typed = sum(tokens[token] for token, iri in iris.items() if iri == XSD + "string")
        strings = len(re.findall(r"[^>\s]</", text)) - text.count("xml:lang") if typed else 0
        self.types_strings = 2 * typed > strings

    def _parsed(self, texts: Sequence[str]) -> Any:
        return parse_xml(self.wrapped(texts).encode(errors="replace"), self.document.path)

    def _absolute(self, reference: str, base: str | None = None) -> str:
        base = (base or self.base).partition("#")[0]
        if re.match(r"[A-Za-z][\w+.-]*:", reference):
            return reference
        return base + reference if reference[:1] in ("#", "") else urljoin(base, reference)

    def _subject(self, element: Any) -> str | None:
        if (label := element.get(f"{{{RDF}}}nodeID")) is not None:
            return f"_:{label}"
        if (name := element.get(f"{{{RDF}}}ID")) is not None:
            return self._absolute("#" + name, element.base)
        about = element.get(f"{{{RDF}}}about", element.get("about"))
        return None if about is None else self._absolute(about, element.base)

    def wrapped(self, texts: Sequence[str]) -> str:
        return self.opening + "\n".join(texts) + self.end_tag

    def labels_in(self, text: str) -> set[str]:
        return {"_:" + label for label in _NODE_ID.findall(text)}

    def _name(self, iri: str) -> tuple[str, list[str]]:
        """An element's name, and the namespace declaration that it needs if the file has none."""
        namespace, local = split_iri(iri)
        if not local:
            raise CannotWriteError(f"RDF/XML has no name for the property <{iri}>")
        if namespace not in self.prefixes:
            return local, [f'xmlns="{xml_text(namespace)}"']
        return f"{self.prefixes[namespace]}:{local}" if self.prefixes[namespace] else local, []

    def _attribute(self, key: str, iri: str) -> str:
        return f"{self.rdf}:{key}{self.spelling.name(iri)}"

    def _node(self, value: Value, indent: str, about: str | None = None) -> str:
        if not isinstance(value, Node):
            value, about = Node([]), str(value)
        pairs, kind = value.pairs, _DESCRIPTION
        if pairs and pairs[0][0] == TYPE and isinstance(pairs[0][1], str):
            kind, pairs = pairs[0][1], pairs[1:]
        name, attributes = self._name(kind)
        if about:
            attributes.append(self._attribute("about", about))
        children = [self._property(*pair, indent + self.step) for pair in pairs]
        return nested(name, " ".join(attributes), children, indent, self.step)

    def _property(self, predicate: str, value: Value, indent: str) -> str:
        name, attributes = self._name(predicate)
        if isinstance(value, str):
            return tag(name, " ".join([*attributes, self._attribute("resource", value)]))
        if isinstance(value, tuple):
            if value[2].startswith("@"):
                attributes.append(f'xml:lang="{xml_text(value[2][1:])}"')
            elif value[2] or self.types_strings:
                attributes.append(self._attribute("datatype", value[2] or XSD + "string"))
            return tag(name, " ".join(attributes), xml_text(value[1]))
        if isinstance(value, list):
            attributes.append(f'{self.rdf}:parseType="Collection"')
        members = value if isinstance(value, list) else [value]
        children = [self._node(member, indent + self.step) for member in members]
        return nested(name, " ".join(attributes), children, indent, self.step)

    def written(self, node: Node) -> str:
        return self._node(node, self.indent)

    def triple_text(self, subject: str, predicate: str, value: Value) -> str:
        described = self._property(predicate, value, self.indent + self.step)
        return self._about(subject, described)

    def _about(self, subject: str, child: str) -> str:
        return nested(
            f"{self.rdf}:Description", self._attribute("about", subject), [child], self.indent, self.step
        )

    def _elements(self, block: Block) -> Iterator[tuple[Element, Any]]:
        """Each element of a block: where it lies, and what lxml makes of it."""
        return zip(root_of(block.text).walk(), self._parsed([block.text])[0].iter(), strict=True)

    def add_triple(self, subject: str, predicate: str, value: Value, key: Key) -> Block:
        block, usual_lead = self.main_block(subject), "\n\n" + self.indent
        if block is None and predicate == TYPE and value in TYPES.values():
            text = self._node(Node([(predicate, value)]), self.indent, subject)
            return self.add_entity(subject, KINDS[str(value)], text, usual_lead)
        if block is None:
            text = self.triple_text(subject, predicate, value)
            block = self.add_entity(subject, self.kind_of(subject), text, usual_lead)
            block.kind = ""  # it stands among its kind, but declares nothing
            return block
        text, element, outer = block.text, root_of(block.text), indent_of(block.lead)
        children = element.children
        if not children:
            child = self._property(predicate, value, outer + self.step)
            content = (
                text[element.content : text.rfind("</")].rstrip() if element.content < element.end else ""
            )
            opening = _emptied(text).removesuffix("/>").rstrip()
            block.text = f"{opening}>{content}\n{outer}{self.step}{child}\n{outer}</{element.name}>"
            return block
        predicates = [_iri_of(child) for child in self._parsed([text])[0]]
        alike = [child for child, other in zip(children, predicates, strict=True) if other == predicate]
        if alike:
            keys = [self.key_of(self._about(subject, text[child.start : child.end])) for child in alike]
            children, place = alike, place_among(keys, key)
        else:
            place = place_among([predicate_key(other) for other in predicates], predicate_key(predicate))
        neighbour = children[max(place - 1, 0)]
        before = text[: neighbour.start]
        indent = indent_of(before) if "\n" in before else outer + self.step
        child = self._property(predicate, value, indent)
        if place:
            end = re.compile(r"(?:[ \t]*<!--[^\n]*?-->(?=\n))?").match(text, neighbour.end).end()  # type: ignore[union-attr]
            block.text = f"{text[:end]}\n{indent}{child}{text[end:]}"
        else:
            block.text = f"{before}{child}\n{indent}{text[neighbour.start :]}"
        return block

    def remove_triple(self, block: Block, axiom: Compound) -> str | None:
        """Older editors describe a term inside the element of another, wherever they first mention it."""
        subjects, text = subjects_of(axiom), block.text
        elements = list(self._elements(block))
        for element, parsed in elements:
            if (subject := self._subject(parsed)) not in subjects:
                continue
            if _iri_of(parsed) != _DESCRIPTION and self.meaning(_emptied(text[element.start :])).axioms == {
                axiom
            }:
                block.text = self._untyped(text, element)
                return _emptied(text[element.start :])
            for child in element.children:
                inner = [(e, p) for e, p in elements if child.start < e.start < child.end]
                described = list(self._described(inner))
                alone = text[child.start : child.end]
                for other, name in reversed(described):
                    mention = tag(f"{self.rdf}:Description", self._attribute("about", name))
                    alone = alone[: other.start - child.start] + mention + alone[other.end - child.start :]
                if self.meaning(self._about(str(subject), alone)).axioms != {axiom}:
                    continue
                start = len(text[: child.start].rstrip(" \t").removesuffix("\n"))
                block.text = text[:start] + text[child.end :]
                if element.start == 0 and not block.text[element.content : block.text.rfind("</")].strip():
                    block.text = _emptied(text)
                for other, name in described:
                    if other.children or not any(b.kind for b in self.about[name]):
                        self.insert_after(block, Block(self.loose_lead, text[other.start : other.end], name))
                return alone
        return None

    def _untyped(self, text: str, element: Element) -> str:
        """The element's name is a triple too: it gives the subject a type."""
        name = f"{self.rdf}:Description"
        rest = text[element.start + 1 + len(element.name) : element.end]
        if element.content < element.end:
            rest = f"{rest[: rest.rindex('</')]}</{name}>"
        return f"{text[: element.start]}<{name}{rest}{text[element.end :]}"

    def _described(self, elements: list[tuple[Element, Any]]) -> Iterator[tuple[Element, str]]:
        """The outermost elements that say something of a named term."""
        end = 0
        for element, parsed in elements:
            name = self._subject(parsed)
            says_something = element.children or _iri_of(parsed) != _DESCRIPTION
            if element.start >= end and name and not name.startswith("_:") and says_something:
                end = element.end
                yield element, name


def _default_last(declaration: tuple[str | None, str]) -> bool:
    return declaration[0] is None
