"""Reads an ontology in Manchester syntax: its header and its frames."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice, pairwise
from typing import Any

from owlembed.logic.terms import CHAIN, LITERAL, OWL, XSD, make
from owlembed.owl.document import ANNOTATION, ASSERTION, ENTITY_KINDS, Document, Entities, Notes
from owlembed.owl.functional import expand
from owlembed.owl.manchester import KEYWORDS, TOKEN, Grammar

FRAMES = {
    "Class:": "C",
    "ObjectProperty:": "P",
    "DataProperty:": "D",
    "AnnotationProperty:": "A",
    "Individual:": "I",
    "Datatype:": "R",
}
# The axiom that each section of a frame gives, and the kind of its items. {} is Object or Data.
_SECTIONS = {
    ("C", "SubClassOf:"): ("SubClassOf", "C"),
    ("C", "EquivalentTo:"): ("EquivalentClasses", "C"),
    ("C", "DisjointWith:"): ("DisjointClasses", "C"),
    ("R", "EquivalentTo:"): ("DatatypeDefinition", "R"),
    ("I", "SameAs:"): ("SameIndividual", "I"),
    ("I", "DifferentFrom:"): ("DifferentIndividuals", "I"),
    ("P", "InverseOf:"): ("InverseObjectProperties", "P"),
    ("P", "Range:"): ("ObjectPropertyRange", "C"),
    ("D", "Range:"): ("DataPropertyRange", "R"),
    ("A", "SubPropertyOf:"): ("SubAnnotationPropertyOf", "P"),
    ("A", "Domain:"): ("AnnotationPropertyDomain", "P"),
    ("A", "Range:"): ("AnnotationPropertyRange", "P"),
    **{(kind, "Domain:"): ("{}PropertyDomain", "C") for kind in "PD"},
    **{(kind, "SubPropertyOf:"): ("Sub{}PropertyOf", "P") for kind in "PD"},
    **{(kind, "EquivalentTo:"): ("Equivalent{}Properties", "P") for kind in "PD"},
    **{(kind, "DisjointWith:"): ("Disjoint{}Properties", "P") for kind in "PD"},
}
_LISTS = {
    "EquivalentClasses:": ("EquivalentClasses", "C"),
    "DisjointClasses:": ("DisjointClasses", "C"),
    "EquivalentProperties:": ("Equivalent{}Properties", "P"),
    "DisjointProperties:": ("Disjoint{}Properties", "P"),
    "SameIndividual:": ("SameIndividual", "I"),
    "DifferentIndividuals:": ("DifferentIndividuals", "I"),
}
_CONSTRUCTORS = {kind: constructor for constructor, kind in ENTITY_KINDS.items()}
FRAME_STARTS = {*FRAMES, *_LISTS, "Rule:", ""}
_HEADINGS = {*FRAME_STARTS, *(word for _, word in _SECTIONS), "Annotations:", "Import:", "Types:", "Facts:"}


class _Reader(Grammar):
    def __init__(self, text: str, document: Document) -> None:
        super().__init__(text, document.prefixes)
        self.text, self.document = text, document
        self.declared = document.entities
        self.framed = {name for frame, name in pairwise(self.tokens) if frame in FRAMES}
        self.keyword_names = {name for name in self.framed if name.lower() in KEYWORDS} - {
            "not",
            "inverse",
            "and",
            "or",
            "that",
        }
        """Names such as `value` that have a frame, and so are keywords only where no name can stand."""
        # With a capital they are names everywhere.
        if names := {name for name in self.keyword_names if not name.islower()} - {"Self"}:
            self.tokens = [":" + token if token in names else token for token in self.tokens]
        self.items: dict[str, Callable[[], Any]] = {
            "C": self.expression,
            "R": partial(self.expression, data=True),
            "P": self.role,
            "I": partial(self.name, "I"),
        }

    def at_name(self) -> bool:
        token = self.peek()
        if token.endswith(":") and token[:-1] in self.prefixes:  # ID-ranges files name properties this way
            return token != ":" and token not in _HEADINGS
        return super().at_name() or token in self.keyword_names

    def resolve(self, token: str, kind: str) -> str:
        if kind == "R" and token in ("integer", "decimal", "float", "string"):
            return XSD + token
        if kind == "C" and token in ("Thing", "Nothing") and token not in self.framed:
            return OWL + token
        return expand(token if ":" in token or token[0] == "<" else ":" + token, self.prefixes)

    def is_data_property(self, iri: Any) -> bool:
        return iri in self.declared["D"] and iri not in self.declared["P"]

    @contextmanager
    def located(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, RecursionError) as problem:
            tokens = (found for found in TOKEN.finditer(self.text) if found[1][0] != "#")
            found = next(islice(tokens, self.position, None), None)
            line = self.text.count("\n", 0, found.start(1) if found else None) + 1
            raise self.document.error(problem, line) from None

    def header(self) -> None:
        document = self.document
        while self.take("prefix:"):
            prefix, namespace = self.peek(), self.peek(1)
            if not (prefix.endswith(":") and namespace.startswith("<")):
                raise self.unexpected("a prefix and its <IRI>")
            self.prefixes[prefix[:-1]] = expand(namespace, {})
            self.position += 2
        if self.take("ontology:"):
            document.iri = self.name("O") if self.at_name() else None
            document.version_iri = self.name("O") if self.at_name() else None
        elif not self.peek():
            raise self.unexpected("'Ontology:'")
        while self.peek() in ("Import:", "Annotations:"):
            for statement in [("Import", self.name("O"))] if self.take("import:") else self.annotations():
                document.add(statement)
        body = self.position
        for place, token in enumerate(self.tokens):  # properties may be used before their frames
            if token in ("DataProperty:", "ObjectProperty:"):
                self.position = place + 1
                if self.at_name():
                    self.declared[FRAMES[token]].add(self.name("P"))
        self.position = body

    def body(self, declared: Entities) -> None:
        self.declared = declared
        with self.located():
            while word := self.peek():
                if word not in FRAME_STARTS:
                    raise self.unexpected("a frame such as 'Class:'")
                self.position += 1
                if word in FRAMES:
                    self.frame(FRAMES[word])
                elif word in _LISTS:
                    head, kind = _LISTS[word]
                    notes, members = self.shared_list(self.items[kind])
                    family = "Data" if any(map(self.is_data_property, members)) else "Object"
                    self.document.add(make(head.format(family), members), notes)
                else:
                    self.rule()

    def rule(self) -> None:
        start = self.position
        while self.peek() not in FRAME_STARTS:
            self.position += 1
        self.document.add(("DLSafeRule", (LITERAL, " ".join(self.tokens[start : self.position]), "")))

    def annotations(self) -> list[Any]:
        found = []
        while self.take("annotations:"):
            pairs = self.annotated_list(lambda: (self.name("A"), self.value()))
            found += [(ANNOTATION, *notes, *pair) for notes, pair in pairs]
        return found

    def annotated_list(self, item: Callable[[], Any]) -> list[tuple[Notes, Any]]:
        return self.separated(lambda: (self.annotations(), item()), ",")

    def shared_list(self, item: Callable[[], Any]) -> tuple[Notes, list[Any]]:
        """The members of one axiom, and its annotations."""
        found = self.annotated_list(item)
        return [note for notes, _ in found for note in notes], [member for _, member in found]

    def frame(self, kind: str) -> None:
        notes: Notes = self.annotations()
        subject = self.items.get(kind, self.role)()
        if isinstance(subject, str):
            self.document.add(("Declaration", (_CONSTRUCTORS[kind], subject)), notes)
        while self.peek() not in FRAME_STARTS:
            for notes, statement in self.section(kind, subject):
                self.document.add(statement, notes)

    def section(self, kind: str, subject: Any) -> list[tuple[Notes, Any]]:
        word, family, each = self.peek(), "Data" if kind == "D" else "Object", self.annotated_list
        if word == "Annotations:":
            return [(a[1:-2], (ASSERTION, a[-2], subject, a[-1])) for a in self.annotations()]
        self.position += 1
        if (kind, word) in _SECTIONS:
            head, item = _SECTIONS[kind, word]
            return each(lambda: make(head.format(family), [subject, self.items[item]()]))
        match kind, word:
            case "C", "SuperClassOf:":
                return each(lambda: ("SubClassOf", self.expression(), subject))
            case "C", "DisjointUnionOf:":
                notes, parts = self.shared_list(self.expression)
                return [(notes, make("DisjointUnion", [subject, *parts]))]
            case "C", "HasKey:":
                notes, keys = self.shared_list(self.role)
                data = set(filter(self.is_data_property, keys))
                return [(notes, ("HasKey", subject, make("", list({*keys} - data)), make("", list(data))))]
            case "P" | "D", "Characteristics:":
                return each(lambda: (f"{self.word()}{family}Property", subject))
            case "P", "SubPropertyChain:":
                return each(
                    lambda: ("SubObjectPropertyOf", (CHAIN, *self.separated(self.role, "o")), subject)
                )
            case "I", "Types:":
                return each(lambda: ("ClassAssertion", self.expression(), subject))
            case "I", "Facts:":
                return each(partial(self.fact, subject))
        self.position -= 1
        raise self.unexpected("a section such as 'SubClassOf:'")

    def word(self) -> str:
        self.position += 1
        return self.peek(-1)

    def fact(self, subject: str) -> Any:
        negative, role, value = "Negative" if self.take("not") else "", self.role(), self.value()
        family = "Object" if isinstance(value, str) else "Data"
        return (f"{negative}{family}PropertyAssertion", role, subject, value)


def read_manchester(text: str, document: Document) -> None:
    reader = _Reader(text, document)
    with reader.located():
        reader.header()
    document.finish = reader.body
