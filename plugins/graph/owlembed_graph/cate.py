"""The CatE projection (Zhapa-Camacho and Hoehndorf 2023): expressions are nodes, and inclusions arrows."""

from collections.abc import Iterator, Sequence

from owlembed.logic.inclusions import inclusions
from owlembed.logic.normal import nominal
from owlembed.logic.terms import AND, NOT, NOTHING, OR, SOME, THING, Compound, Term, make
from owlembed_graph.graph import IS_A, TYPE, Edge, role

ALL = "ObjectAllValuesFrom"
_DUALS = {AND: OR, OR: AND, SOME: ALL, ALL: SOME, THING: NOTHING, NOTHING: THING}
_CLASS_AXIOMS = {"SubClassOf", "EquivalentClasses", "DisjointClasses", "DisjointUnion"}
Arrow = tuple[Term, Term]


def _operands(term: Term) -> Sequence[Term]:
    return term[1:] if term[0] in (AND, OR, NOT) else term[2:] if term[0] in (SOME, ALL) else ()


def _in_alc(term: Term) -> bool:
    return isinstance(term, str) or (bool(parts := _operands(term)) and all(map(_in_alc, parts)))


def negation_normal(term: Term, negated: bool = False) -> Term:
    """The term, or its complement, with ¬ only before names."""
    if term[0] == NOT:
        return negation_normal(term[1], not negated)
    if parts := [negation_normal(part, negated) for part in _operands(term)]:
        head = _DUALS[term[0]] if negated else term[0]
        return make(head, parts if head in (AND, OR) else [term[1], *parts])
    return term if not negated else _DUALS[term] if term in (THING, NOTHING) else (NOT, term)


def _arrows(term: Term, seen: set[Term]) -> Iterator[Arrow]:
    """What holds of an expression and its parts in every ontology."""
    if term in seen:
        return
    seen.add(term)
    parts = _operands(term)
    match term:
        case str():
            both, either = (make(head, [term, (NOT, term)]) for head in (AND, OR))
            yield from ((both, other) for other in (NOTHING, term, (NOT, term)))
            yield from ((other, either) for other in (THING, term, (NOT, term)))
        case "ObjectIntersectionOf", *_:
            yield from ((term, part) for part in parts)
        case "ObjectUnionOf", *_:
            yield from ((part, term) for part in parts)
        case "ObjectComplementOf", inner:
            yield from ((make(AND, [inner, term]), NOTHING), (THING, make(OR, [inner, term])))
        case "ObjectSomeValuesFrom", name, filler:
            yield from ((("rel", term), role(name)), (("cod", term), filler))
            yield from ((("dom", term), term), (term, ("dom", term)))
        case "ObjectAllValuesFrom", name, filler:
            some = (SOME, name, (NOT, filler))
            for same in ((NOT, some), (NOT, ("dom", some))):
                yield from ((term, same), (same, term))
            parts = [(NOT, some)]
    for part in parts:
        yield from _arrows(part, seen)


def project(axioms: Sequence[Compound]) -> Iterator[Edge]:
    arrows: list[Arrow] = []
    members: list[Arrow] = []
    seen: set[Term] = {THING, NOTHING}
    for axiom in axioms:
        if axiom[0] == "ClassAssertion" and _in_alc(axiom[1]):
            members.append((nominal(axiom[2]), axiom[1]))
            arrows += _arrows(axiom[1], seen)
        elif axiom[0] in _CLASS_AXIOMS and all(map(_in_alc, axiom[1:])):
            for sub, sup in inclusions(axiom) or ():
                implication = make(OR, [(NOT, sub), sup])
                arrows += [(sub, sup), (THING, implication), *_arrows(implication, seen)]
    nodes = dict.fromkeys(node for arrow in (*arrows, *members) for node in arrow)
    for node in nodes | dict.fromkeys(map(negation_normal, nodes)):
        arrows += [(node, node), (NOTHING, node), (node, THING)]
    yield from ((head, IS_A, tail) for head, tail in arrows)
    yield from ((individual, TYPE, cls) for individual, cls in members)
