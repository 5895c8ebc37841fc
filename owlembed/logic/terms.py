"""OWL 2 expressions and axioms as nested tuples that mirror the functional syntax.

A name is its IRI, and anything else is `(constructor, *arguments)`:

    ("SubClassOf", "http://x/Keel", ("ObjectSomeValuesFrom", "http://x/partOf", "http://x/Hull"))

A literal is `("Literal", text, "" | "@lang" | datatype)`, a cardinality is an int, and an anonymous
individual starts with `_:`. Terms built by `make` are canonical, so equal axioms are equal tuples.
"""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

Compound: TypeAlias = tuple[Any, ...]
Term: TypeAlias = str | Compound

OWL = "http://www.w3.org/2002/07/owl#"
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
XSD = "http://www.w3.org/2001/XMLSchema#"
THING, NOTHING = OWL + "Thing", OWL + "Nothing"
TOP_ROLE, BOTTOM_ROLE = OWL + "topObjectProperty", OWL + "bottomObjectProperty"
HELPER = "urn:owlembed:helper:"

SUBCLASS, EQUIVALENT = "SubClassOf", "EquivalentClasses"
AND, OR, NOT = "ObjectIntersectionOf", "ObjectUnionOf", "ObjectComplementOf"
SOME, VALUE, ONE_OF = "ObjectSomeValuesFrom", "ObjectHasValue", "ObjectOneOf"
INVERSE, CHAIN, LITERAL = "ObjectInverseOf", "ObjectPropertyChain", "Literal"

MAX_NESTING = 100

# The arguments of each constructor: C class, P object property, I individual, D data property,
# R data range, L literal, N number, Q property or chain, _ not looked into. `+` repeats the last.
AXIOM_SHAPES = {
    SUBCLASS: "CC",
    EQUIVALENT: "C+",
    "DisjointClasses": "C+",
    "DisjointUnion": "CC+",
    "SubObjectPropertyOf": "QP",
    "EquivalentObjectProperties": "P+",
    "DisjointObjectProperties": "P+",
    "InverseObjectProperties": "PP",
    "ObjectPropertyDomain": "PC",
    "ObjectPropertyRange": "PC",
    "FunctionalObjectProperty": "P",
    "InverseFunctionalObjectProperty": "P",
    "ReflexiveObjectProperty": "P",
    "IrreflexiveObjectProperty": "P",
    "SymmetricObjectProperty": "P",
    "AsymmetricObjectProperty": "P",
    "TransitiveObjectProperty": "P",
    "SubDataPropertyOf": "DD",
    "EquivalentDataProperties": "D+",
    "DisjointDataProperties": "D+",
    "DataPropertyDomain": "DC",
    "DataPropertyRange": "DR",
    "FunctionalDataProperty": "D",
    "DatatypeDefinition": "RR",
    "HasKey": "C__",
    "SameIndividual": "I+",
    "DifferentIndividuals": "I+",
    "ClassAssertion": "CI",
    "ObjectPropertyAssertion": "PII",
    "NegativeObjectPropertyAssertion": "PII",
    "DataPropertyAssertion": "DIL",
    "NegativeDataPropertyAssertion": "DIL",
    "DLSafeRule": "_+",
}
CLASS_SHAPES = {
    AND: "C+",
    OR: "C+",
    NOT: "C",
    ONE_OF: "I+",
    SOME: "PC",
    VALUE: "PI",
    "ObjectAllValuesFrom": "PC",
    "ObjectHasSelf": "P",
    "DataSomeValuesFrom": "DR",
    "DataAllValuesFrom": "DR",
    "DataHasValue": "DL",
    **{f"Object{bound}Cardinality": "NPC" for bound in ("Min", "Max", "Exact")},
    **{f"Data{bound}Cardinality": "NDR" for bound in ("Min", "Max", "Exact")},
}
RANGE_SHAPES = {
    "DataIntersectionOf": "R+",
    "DataUnionOf": "R+",
    "DataComplementOf": "R",
    "DataOneOf": "L+",
    "DatatypeRestriction": "R_+",
}
SHAPES = {**AXIOM_SHAPES, **CLASS_SHAPES, **RANGE_SHAPES, INVERSE: "P", CHAIN: "P+"}
_CONSTRUCTORS = {
    "C": set(CLASS_SHAPES),
    "R": set(RANGE_SHAPES),
    "P": {INVERSE},
    "Q": {INVERSE, CHAIN},
    "L": {LITERAL},
}
# A repeated argument of these says that it is empty, so it is not merged away.
_BAGS = {"DisjointClasses", "DifferentIndividuals", "InverseObjectProperties"}
_SETS = {head for head, shape in SHAPES.items() if shape[1:] == "+"} - _BAGS - {CHAIN, "DLSafeRule"}
_SETS.add("")  # the lists of HasKey


def _ordered(terms: Iterable[Term]) -> list[Term]:
    names: list[Any] = []
    others: list[Any] = []
    for term in terms:
        (names if isinstance(term, str) else others).append(term)
    names.sort()
    return names + (sorted(others, key=repr) if others[1:] else others)


def make(head: str, arguments: Sequence[Any]) -> Any:
    """The canonical term: unordered arguments sorted, names first, and defaults filled in."""
    if head in _SETS:
        arguments = _ordered(set(arguments))
        if len(arguments) == 1 and head in (AND, OR):
            return arguments[0]
    elif head in _BAGS:
        arguments = _ordered(arguments)
    elif head == "DisjointUnion":
        arguments = [*arguments[:1], *_ordered(arguments[1:])]
    elif len(arguments) == 2 and head.endswith("Cardinality"):
        arguments = [*arguments, THING if head[0] == "O" else RDFS + "Literal"]
    return (head, *arguments)


def literal(text: str, language: str | None = None, datatype: str | None = None) -> Compound:
    if language:
        return (LITERAL, text, "@" + language.lower())
    if datatype == RDF + "PlainLiteral":
        text, _, language = text.rpartition("@") if "@" in text else (text, "", "")
        return literal(text, language)
    return (LITERAL, text, "" if datatype in (None, XSD + "string") else datatype)


def collect_names(term: Compound, names: dict[str, set[str]], depth: int = 0) -> None:
    """Add each name in `term` to `names[its letter in SHAPES]`. Raises ValueError if malformed."""
    head, count = term[0], len(term) - 1
    shape = SHAPES[head]
    if depth > MAX_NESTING:
        raise ValueError(f"expressions are nested more than {MAX_NESTING} deep")
    if shape[-1] == "+":
        shape = shape[:-1].ljust(count, shape[-2])
    if len(shape) != count:
        raise ValueError(f"{head} takes {len(shape)} arguments, not {count}")
    for place, kind in enumerate(shape, 1):
        argument = term[place]
        if type(argument) is str and kind not in "_NL":
            names["P" if kind == "Q" else kind].add(argument)
        elif kind == "_" or (kind == "N" and type(argument) is int):
            continue
        elif type(argument) is not tuple or argument[0] not in _CONSTRUCTORS.get(kind, ()):
            raise ValueError(f"{head} cannot take {functional(argument)[:80]}")
        elif kind != "L":
            collect_names(argument, names, depth + 1)


def names_in(term: Any) -> Iterator[str]:
    """Every IRI in a term, left to right."""
    if isinstance(term, str):
        yield term
    elif isinstance(term, tuple) and term[0] != LITERAL:
        for argument in term[1:]:
            yield from names_in(argument)


def substitute(term: Any, replacements: Mapping[str, Term]) -> Any:
    """The term with these names replaced."""
    if isinstance(term, str):
        return replacements.get(term, term)
    if not isinstance(term, tuple) or term[0] == LITERAL:
        return term
    return make(term[0], [substitute(argument, replacements) for argument in term[1:]])


def functional(term: Any) -> str:
    """Functional syntax with full IRIs."""
    if isinstance(term, str):
        return term if term[:2] == "_:" else f"<{term}>"
    if isinstance(term, int):
        return str(term)
    if term[0] == LITERAL:
        tag = term[2] if term[2][:1] in ("", "@") else f"^^<{term[2]}>"
        return '"' + term[1].replace("\\", "\\\\").replace('"', '\\"') + '"' + tag
    parts = [f"<{part}>" if type(part) is str and part[:2] != "_:" else functional(part) for part in term[1:]]
    return f"{term[0]}({' '.join(parts)})"


def digest(term: Term) -> str:
    """A name for a term that is the same in every run and release."""
    return hashlib.sha256(functional(term).encode()).hexdigest()[:16]
