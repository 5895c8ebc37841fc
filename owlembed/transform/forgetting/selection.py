"""Which classes and properties are to be forgotten."""

import random
from collections.abc import Iterable
from pathlib import Path

from owlembed.logic.terms import BOTTOM_ROLE, HELPER, NOTHING, OWL, THING, TOP_ROLE
from owlembed.ontology.ontology import Ontology
from owlembed.owl.files import decode, read_bytes
from owlembed.owl.names import one_line
from owlembed.support.errors import QueryError, ReadError, UsageError

_BUILT_IN = {THING, NOTHING, TOP_ROLE, BOTTOM_ROLE, OWL + "topDataProperty", OWL + "bottomDataProperty"}


def forgettable(ontology: Ontology) -> set[str]:
    return set().union(*(ontology.entities[kind] for kind in "CPD")) - _BUILT_IN


def read_terms(path: Path) -> list[str]:
    """One term a line. A comment starts with # at the start of a line or after a space, as for ROBOT."""
    lines = (line.strip() for line in decode(read_bytes(path)[0], path).split("\n"))
    terms = [line for line in lines if line[:1] not in ("", "#")]
    if not terms:
        raise ReadError(f"{path}: the file names no terms; put one on each line")
    return [term if term[0] == term[-1] == "'" else term.partition(" #")[0] for term in terms]


def resolve(term: str, ontology: Ontology, kinds: str) -> str:
    """The IRI for a label, CURIE or IRI, with or without its quotes or brackets."""
    term, found, problems = one_line(term), set(), []
    known = [kind for kind in kinds if ontology.names.matches(term.strip("'<>"), kind)]
    for kind in known or kinds:
        try:
            found.add(ontology.names.resolve(term, kind))
        except ValueError as problem:
            problems.append(str(problem))
    if len(found) > 1:
        raise QueryError(f"{term} is ambiguous; use one of {', '.join(f'<{iri}>' for iri in sorted(found))}")
    if not found:
        raise QueryError(min(problems, key=lambda text: "did you mean" not in text))
    return found.pop()


def named(terms: Iterable[str], ontology: Ontology) -> set[str]:
    iris = {resolve(term, ontology, "CP") for term in terms}
    if iris & _BUILT_IN:
        raise UsageError(
            f"owl:{min(iris & _BUILT_IN).removeprefix(OWL)} is part of OWL and cannot be forgotten"
        )
    return iris


def all_but(terms: Iterable[str], ontology: Ontology) -> set[str]:
    return forgettable(ontology) - {resolve(term, ontology, "CPI") for term in terms}


def live_classes(ontology: Ontology) -> list[str]:
    classes = ontology.entities["C"] - _BUILT_IN - ontology.names.obsolete
    return sorted(iri for iri in classes if not iri.startswith(HELPER))


def at_random(count: int, seed: int, ontology: Ontology) -> set[str]:
    classes = live_classes(ontology)
    if not 0 <= count <= len(classes):
        raise UsageError(
            f"cannot draw {count:,} classes: the ontology has {len(classes):,} that are not obsolete"
        )
    return set(random.Random(seed).sample(classes, count))
