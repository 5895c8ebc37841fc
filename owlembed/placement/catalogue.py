"""What an ontology says of its live classes, as lists and sparse matrices with a row for each class."""

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from owlembed.embedding.words import is_opaque
from owlembed.logic.normal import Ints
from owlembed.logic.terms import AND, EQUIVALENT, SOME, SUBCLASS, Compound, Term, make
from owlembed.ontology.ontology import Ontology
from owlembed.ontology.own_terms import namespace_of
from owlembed.owl.names import Names
from owlembed.ranking.sparse import binary, canonical, matrix, sizes, without
from owlembed.ranking.structure import Structure


class Wording(NamedTuple):
    """All that is written about a term."""

    label: str
    definition: str = ""
    synonyms: tuple[str, ...] = ()
    loose_synonyms: tuple[str, ...] = ()
    """Those that are broad, narrow or related."""
    identifier: str = ""
    """Its CURIE, by which some definitions cite it."""


class Relation(NamedTuple):
    """∃role.filler"""

    role: int
    filler: int


class Definition(NamedTuple):
    """An intersection of classes and relations, both sorted."""

    genera: tuple[int, ...]
    differentiae: tuple[Relation, ...]

    @property
    def roles(self) -> tuple[int, ...]:
        return tuple([role for role, _ in self.differentiae])

    @property
    def fillers(self) -> tuple[int, ...]:
        return tuple([filler for _, filler in self.differentiae])


def wordings(names: Names, iris: list[str]) -> list[Wording]:
    labels, definitions, exact, scoped = (
        names.labels,
        names.definitions,
        names.synonyms,
        names.scoped_synonyms,
    )
    return [
        Wording(
            names.label(iri),
            definitions[iri][0] if iri in definitions else "",
            (*labels.get(iri, ())[1:], *exact.get(iri, ())),
            tuple([text for text, scope in scoped[iri] if scope != "exact"]) if iri in scoped else (),
            names.curie(iri) or "",
        )
        for iri in iris
    ]


def _conjuncts(expression: Term) -> tuple[Term, ...]:
    return expression[1:] if isinstance(expression, tuple) and expression[0] == AND else (expression,)


def stated_superclasses(ontology: Ontology) -> Iterator[tuple[Term, Term]]:
    """Each conjunct of the right side of a SubClassOf axiom or a definition, after the left side."""
    for axiom in ontology.axioms:
        if axiom[0] == SUBCLASS or (axiom[0] == EQUIVALENT and not isinstance(axiom[-1], str)):
            for part in _conjuncts(axiom[-1]):
                yield axiom[1], part


def own_namespace(ontology: Ontology) -> str:
    """What the IRIs of most of the ontology's own classes start with. It is the same in every release."""
    starts = Counter(map(namespace_of, sorted(ontology.own_classes)))
    return starts.most_common(1)[0][0] if starts else ""


def _checksums(texts: Iterable[str]) -> Ints:
    return np.array([zlib.crc32(text.encode(errors="replace")) for text in texts], np.int64)


class Catalogue:
    """N classes, R roles, and the K relations that any class states."""

    def __init__(self, ontology: Ontology) -> None:
        forms, live = ontology.forms, np.flatnonzero(ontology.eligible)
        self.iris = [str(forms.concepts[concept]) for concept in live.tolist()]
        self.ids = {iri: number for number, iri in enumerate(self.iris)}
        self.size = n = len(self.iris)
        self.roles = sorted(ontology.entities["P"] - ontology.names.obsolete)
        self.role_ids = {iri: number for number, iri in enumerate(self.roles)}
        self.role_labels = list(map(ontology.names.label, self.roles))
        self.namespace = own_namespace(ontology)
        self.own = np.array([iri in ontology.own_classes for iri in self.iris], dtype=bool)

        self.wordings: list[Wording] = [
            wording._replace(label="")
            if is_opaque(iri, ontology.names) or not any(map(str.isalnum, wording.label))
            else wording
            for iri, wording in zip(self.iris, wordings(ontology.names, self.iris), strict=True)
        ]
        """A class that has only an identifier has no label here."""

        structure = Structure.of(ontology)
        self.ancestors = canonical(structure.ancestors[live][:, live])
        """N x N, with each class among its own."""
        parents = canonical(structure.parents[live][:, live])
        above = without(self.ancestors, canonical(self.ancestors.T))
        self.parents = without(parents, binary(parents @ above))
        """N x N: the most specific ones."""
        self.children, self.descendants = canonical(self.parents.T), canonical(self.ancestors.T)
        self.depths = sizes(self.ancestors)

        told = [
            (self.ids[cls], *relation)
            for cls, part in stated_superclasses(ontology)
            if not isinstance(part, str) and cls in self.ids and (relation := self.relation(part))
        ]
        classes, roles, fillers = np.array(told, np.int64).reshape(-1, 3).T
        numbers, columns = np.unique(roles * n + fillers, return_inverse=True)
        self.relations = list(map(self.numbered, numbers.tolist()))
        self.relation_ids = {relation: number for number, relation in enumerate(self.relations)}
        self.relation_roles, self.relation_fillers = np.divmod(numbers, max(n, 1))
        self.restrictions = matrix(classes, columns, (n, len(numbers)))
        """N x K: the relations that each class states, also within its logical definition."""
        self.stated_roles = matrix(classes, roles, (n, len(self.roles)))
        self.inherited = binary(self.ancestors @ self.restrictions)

        self.definitions: dict[int, Definition] = {}
        for axiom in ontology.axioms:
            if axiom[0] == EQUIVALENT and axiom[1] in self.ids and (found := self.definition(axiom[-1])):
                cls = self.ids[axiom[1]]
                self.definitions[cls] = min(found, self.definitions.get(cls, found))
        self.definitions = dict(sorted(self.definitions.items()))

    @cached_property
    def marks(self) -> Ints:
        """For each class, a number that changes with its IRI, its wording, its parents or its relations."""
        iris = _checksums(self.iris)
        texts = ("\n".join((each.label, each.definition, *each.synonyms)) for each in self.wordings)
        relations = _checksums(self.roles)[self.relation_roles] ^ iris[self.relation_fillers]
        links = self.parents @ iris + self.restrictions @ relations
        return (iris << 31) + _checksums(texts) + links.astype(np.int64)

    def drift(self, marks: Ints) -> float:
        """The share of classes that were added, changed or removed since an earlier version had these."""
        same = np.isin(self.marks, marks).sum()
        return 1 - same / max(self.size, len(marks))

    def relation(self, expression: Term) -> Relation | None:
        match expression:
            case "ObjectSomeValuesFrom", role, filler if role in self.role_ids and filler in self.ids:
                return Relation(self.role_ids[role], self.ids[filler])
        return None

    def definition(self, expression: Term) -> Definition | None:
        """None unless it is an intersection of a live class with other such classes or relations to them."""
        parts = _conjuncts(expression)
        genera = [self.ids[part] for part in parts if part in self.ids]
        differentiae = [relation for part in parts if (relation := self.relation(part))]
        if genera and len(genera) + len(differentiae) == len(parts) > 1:
            return Definition(tuple(sorted(genera)), tuple(sorted(differentiae)))
        return None

    def number(self, relation: Relation) -> int:
        """Its column among all R x N relations that there could be."""
        return relation.role * self.size + relation.filler

    def numbered(self, number: int) -> Relation:
        return Relation(*divmod(number, self.size))

    def restriction(self, relation: Relation) -> Compound:
        return (SOME, self.roles[relation.role], self.iris[relation.filler])

    def intersection(self, definition: Definition) -> Compound:
        genera = [self.iris[genus] for genus in definition.genera]
        return make(AND, [*genera, *map(self.restriction, definition.differentiae)])
