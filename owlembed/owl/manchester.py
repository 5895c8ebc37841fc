"""The expression grammar of Manchester syntax, shared by queries and by whole documents."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

from owlembed.logic.terms import (
    AND,
    INVERSE,
    LITERAL,
    MAX_NESTING,
    ONE_OF,
    OR,
    SOME,
    XSD,
    literal,
    make,
)
from owlembed.owl.functional import read_literal

TOKEN = re.compile(
    r"""\s*(
        <[^<>\s=][^<>\s]*>
      | "[^"\\]*(?:\\.[^"\\]*)*" (?: @[\w-]+ | \^\^ (?: <[^<>\s]*> | [^\s()\[\]{},]+ ) )?
      | '[^'\\]*(?:\\.[^'\\]*)*'
      | \#[^\n]*
      | [<>]=?
      | [^\s()\[\]{},<>"'] [^\s()\[\]{},<>"]*
      | \S
    )""",
    re.VERBOSE | re.DOTALL,
)
QUANTIFIERS = {"some": "SomeValuesFrom", "only": "AllValuesFrom"}
CARDINALITIES = {"min": "MinCardinality", "max": "MaxCardinality", "exactly": "ExactCardinality"}
CHARACTERISTICS = "Functional InverseFunctional Reflexive Irreflexive Symmetric Asymmetric Transitive".split()
_AFTER_PROPERTY = {*QUANTIFIERS, *CARDINALITIES, "value", "self"}
KEYWORDS = _AFTER_PROPERTY | {
    "and",
    "or",
    "not",
    "that",
    "inverse",
    "subclassof",
    "equivalentto",
    "disjointwith",
    "type",
}
_FACETS = {"<": "maxExclusive", "<=": "maxInclusive", ">": "minExclusive", ">=": "minInclusive"}
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?([eE][+-]?\d+)?([fF])?")


class Grammar(ABC):
    """A recursive-descent parser. Its methods raise ValueError at `self.position`."""

    def __init__(self, text: str, prefixes: dict[str, str]) -> None:
        self.tokens = [token for token in TOKEN.findall(text) if token[0] != "#"]
        self.prefixes = prefixes
        self.position = 0
        self._depth = 0

    @abstractmethod
    def resolve(self, token: str, kind: str) -> str:
        """The IRI of a name. `kind` is C, P (any property), I or R, as in logic.terms.SHAPES."""

    @abstractmethod
    def is_data_property(self, iri: Any) -> bool: ...

    def peek(self, ahead: int = 0) -> str:
        index = self.position + ahead
        return str(self.tokens[index]) if index < len(self.tokens) else ""

    def take(self, *words: str) -> bool:
        found = self.peek().lower() in words
        self.position += found
        return found

    def unexpected(self, wanted: str) -> ValueError:
        return ValueError(f"expected {wanted}, found {repr(self.peek()[:40]) if self.peek() else 'the end'}")

    def expect(self, word: str) -> None:
        if not self.take(word):
            raise self.unexpected(f"'{word}'")

    def at_name(self) -> bool:
        token = self.peek()
        return (
            bool(token)
            and token[0] not in '()[]{},"'
            and token[-1] != ":"
            and token.lower() not in KEYWORDS - {"type"}
        )

    def name(self, kind: str) -> str:
        if not self.at_name():
            raise self.unexpected("a name")
        iri = self.resolve(self.peek(), kind)
        self.position += 1
        return iri

    def separated(self, item: Callable[[], Any], *separators: str) -> list[Any]:
        items = [item()]
        while self.take(*separators):
            items.append(item())
        return items

    def role(self) -> Any:
        if not self.take("inverse"):
            return self.name("P")
        bracketed = self.take("(")
        role = (INVERSE, self.name("P"))
        if bracketed:
            self.expect(")")
        return role

    def value(self) -> Any:
        """A literal or an individual."""
        token = self.peek()
        if number := _NUMBER.fullmatch(token):
            kind = "float" if number[3] else "double" if number[2] else "decimal" if number[1] else "integer"
            value = literal(token.rstrip("fF"), datatype=XSD + kind)
        elif token in ("true", "false"):
            value = literal(token, datatype=XSD + "boolean")
        elif token.startswith('"'):
            value = read_literal(token, self.prefixes)
        else:
            return self.name("I")
        self.position += 1
        return value

    def expression(self, data: bool = False) -> Any:
        """A class expression or, with `data`, a data range."""
        terms: list[Any] = []
        while not terms or self.take("or"):
            factors = [self.primary(data)]
            while self.take("and", "that"):
                factors.append(self.primary(data))
            terms.append(
                factors[0] if len(factors) == 1 else make("DataIntersectionOf" if data else AND, factors)
            )
        return terms[0] if len(terms) == 1 else make("DataUnionOf" if data else OR, terms)

    def primary(self, data: bool) -> Any:
        self._depth += 1
        if self._depth > 2 * MAX_NESTING:  # a level is an operator and its bracket
            raise ValueError(f"expressions are nested more than {MAX_NESTING} deep")
        term: Any
        if self.take("not"):
            term = ("DataComplementOf" if data else "ObjectComplementOf", self.primary(data))
        elif self.take("("):
            term = self.expression(data)
            self.expect(")")
        elif self.take("{"):
            term = make("DataOneOf" if data else ONE_OF, self.separated(self.value, ","))
            self.expect("}")
        elif data:
            term = self._datatype()
        elif self.peek(1) == "onlysome":
            term = self._closed_restriction()
        elif self.peek().lower() == "inverse" or self.peek(1).lower() in _AFTER_PROPERTY:
            term = self._restriction()
        else:
            term = self.name("C")
        self._depth -= 1
        return term

    def _datatype(self) -> Any:
        datatype = self.name("R")
        if not self.take("["):
            return datatype
        facets = self.separated(self._facet, ",")
        self.expect("]")
        return ("DatatypeRestriction", datatype, *(part for facet in facets for part in facet))

    def _facet(self) -> tuple[str, Any]:
        facet = self.peek()
        self.position += 1
        return XSD + _FACETS.get(facet, facet), self.value()

    def _closed_restriction(self) -> Any:
        """`r onlysome [A, B]` is Protégé's short form of some A, some B, and only A or B."""
        role = self.role()
        self.expect("onlysome")
        self.expect("[")
        fillers = self.separated(self.expression, ",")
        self.expect("]")
        closure = ("ObjectAllValuesFrom", role, make(OR, fillers))
        return make(AND, [closure, *((SOME, role, filler) for filler in fillers)])

    def _restriction(self) -> Any:
        role, word = self.role(), self.peek().lower()
        if not self.take(*_AFTER_PROPERTY):
            raise self.unexpected("some, only, value, min, max, exactly or Self")
        if word == "self" or (word == "some" and self.take("self")):
            return ("ObjectHasSelf", role)
        if word == "value":
            value = self.value()
            return ("DataHasValue" if value[0] == LITERAL else "ObjectHasValue", role, value)
        data = self.is_data_property(role) or self.peek().startswith("xsd:")
        family = "Data" if data else "Object"
        if word in QUANTIFIERS:
            return (family + QUANTIFIERS[word], role, self.primary(data))
        count = self.peek()
        if not count.isdecimal():
            raise self.unexpected("a number")
        self.position += 1
        qualified = self.at_name() or self.peek() in ("(", "{", "not", "inverse")
        return make(
            family + CARDINALITIES[word], [int(count), role, *([self.primary(data)] if qualified else [])]
        )
