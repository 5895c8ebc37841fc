"""The OWL2Vec* projection (Chen et al. 2021): names are nodes, and properties label the edges."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, product

from owlembed.logic.normal import nominal
from owlembed.logic.terms import AND, OR, SOME, Compound, Term
from owlembed_graph.graph import HAS_SUBCLASS, IS_A, TYPE, Edge, role

_QUANTIFIERS = {SOME, "ObjectAllValuesFrom", "ObjectMinCardinality", "ObjectMaxCardinality"}


def project(axioms: Sequence[Compound]) -> Iterator[Edge]:
    inclusions: list[tuple[Term, Term]] = []
    domains, ranges, subroles, inverses = (defaultdict[str, list[str]](list) for _ in range(4))
    for axiom in axioms:
        match axiom:
            case "SubClassOf", sub, sup:
                inclusions.append((sub, sup))
            case "EquivalentClasses", *classes:
                for name, other in combinations(classes, 2):  # names come first
                    parts = [other] if isinstance(other, str) else other[1:] if other[0] in (AND, OR) else []
                    inclusions += [(name, part) for part in parts if isinstance(name, str)]
            case "ObjectPropertyDomain", str(name), str(cls):
                domains[name].append(cls)
            case "ObjectPropertyRange", str(name), str(cls):
                ranges[name].append(cls)
            case "SubObjectPropertyOf", str(sub), str(sup):
                subroles[sup].append(sub)
            case "InverseObjectProperties", str(first), str(second):
                inverses[first].append(second)
                inverses[second].append(first)
            case "ClassAssertion", str(cls), individual:
                yield nominal(individual), TYPE, cls
            case "ObjectPropertyAssertion", str(name), source, target:
                yield nominal(source), role(name), nominal(target)
    links = [link for name in domains for link in product(domains[name], [name], ranges[name])]
    for inclusion in inclusions:
        match inclusion:
            case str(sub), str(sup):
                yield from ((sub, IS_A, sup), (sup, HAS_SUBCLASS, sub))
            case (str(cls), (kind, *_, str(name), str(filler))) | (
                (kind, *_, str(name), str(filler)),
                str(cls),
            ) if kind in _QUANTIFIERS:
                links.append((cls, name, filler))
    for head, name, tail in links:
        yield from ((head, role(other), tail) for other in (name, *subroles[name]))
        yield from ((tail, role(other), head) for other in inverses[name])
