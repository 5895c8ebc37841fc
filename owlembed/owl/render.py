"""Writes expressions and axioms in Manchester syntax, with labels."""

from typing import Any, Protocol

from owlembed.logic.terms import CLASS_SHAPES, LITERAL, RANGE_SHAPES, SHAPES, XSD, functional
from owlembed.owl.manchester import CARDINALITIES, CHARACTERISTICS, QUANTIFIERS

HOLE = "?"
_WORDS = {name: word for word, name in (QUANTIFIERS | CARDINALITIES | {"value": "HasValue"}).items()}
_INFIX = {
    "SubClassOf": "SubClassOf",
    "EquivalentClasses": "EquivalentTo",
    "DisjointClasses": "DisjointWith",
    "SubObjectPropertyOf": "SubPropertyOf",
    "InverseObjectProperties": "InverseOf",
    "ObjectPropertyDomain": "Domain",
    "DataPropertyDomain": "Domain",
    "ObjectPropertyRange": "Range",
    "SameIndividual": "SameAs",
    "DifferentIndividuals": "DifferentFrom",
}
_FACETS = {"maxExclusive": "<", "maxInclusive": "<=", "minExclusive": ">", "minInclusive": ">="}


class Speller(Protocol):
    def show(self, iri: str, kind: str, /) -> str:
        """The name to write for an IRI. `kind` is a letter of logic.terms.SHAPES."""


def manchester(term: Any, names: Speller, kind: str = "C") -> str:
    """Axioms that have no one-line Manchester form are written in functional syntax."""
    if isinstance(term, str):
        return HOLE if term == HOLE else names.show(term, "P" if kind in "QD" else kind)
    if isinstance(term, tuple) and term[0] == LITERAL and term[2].startswith(XSD):
        return functional((LITERAL, term[1], "")) + "^^xsd:" + term[2].removeprefix(XSD)
    if (
        isinstance(term, int)
        or term[0] == LITERAL
        or term[0] not in SHAPES
        or term[0] in ("HasKey", "DLSafeRule")
    ):
        return functional(term)
    head, *arguments = term
    shape = SHAPES[head].rstrip("+")
    kinds = shape.ljust(len(arguments), shape[-1])
    parts = [manchester(argument, names, k) for argument, k in zip(arguments, kinds, strict=True)]
    if head in CLASS_SHAPES or head in RANGE_SHAPES:
        nested = [isinstance(a, tuple) and a[0] not in (LITERAL, "ObjectInverseOf") for a in arguments]
        return _expression(term, [f"({part})" if n else part for part, n in zip(parts, nested, strict=True)])
    match head, *parts:
        case _, left, right if head in _INFIX:
            return f"{left} {_INFIX[head]} {right}"
        case "DisjointClasses" | "EquivalentClasses", *members:
            return f"{head}: {', '.join(members)}"
        case "ObjectInverseOf", role:
            return f"inverse {role}"
        case "ObjectPropertyChain", *roles:
            return " o ".join(roles)
        case "ClassAssertion", cls, individual:
            return f"{individual} Type {cls}"
        case "ObjectPropertyAssertion" | "DataPropertyAssertion", role, source, target:
            return f"{source} Type {role} value {target}"
        case "TransitiveObjectProperty", role:
            return f"{role} o {role} SubPropertyOf {role}"
        case _, role if (word := head.removesuffix("ObjectProperty")) in CHARACTERISTICS:
            return f"{word}: {role}"
    return functional(term)


def _expression(term: Any, parts: list[str]) -> str:
    match term[0].removeprefix("Object").removeprefix("Data"), *parts:
        case "IntersectionOf", *_:
            return " and ".join(parts)
        case "UnionOf", *_:
            return " or ".join(parts)
        case "ComplementOf", inner:
            return f"not {inner}"
        case "OneOf", *_:
            return "{" + ", ".join(parts) + "}"
        case "HasSelf", role:
            return f"{role} Self"
        case "typeRestriction", datatype, *_:
            facets = [facet.removeprefix(XSD) for facet in term[2::2]]
            limits = [f"{_FACETS.get(f, f)} {value}" for f, value in zip(facets, parts[2::2], strict=True)]
            return f"{datatype}[{', '.join(limits)}]"
        case name, role, filler:
            return f"{role} {_WORDS[name]} {filler}"
        case name, count, role, filler:
            return f"{role} {_WORDS[name]} {count} {filler}"
    raise AssertionError(term)
