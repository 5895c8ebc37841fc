"""What an ontology says of its live classes, as lists and sparse matrices with a row for each class."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from owlembed.embedding.words import concept_words
from owlembed.logic.normal import Ints
from owlembed.logic.terms import AND, EQUIVALENT, SOME, SUBCLASS, Compound, Term, make
from owlembed.ontology.ontology import Ontology
from owlembed.ontology.own_terms import namespace_of
from owlembed.owl.names import Names
from owlembed.ranking.sparse import binary, canonical, flatten, matrix, sizes, without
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
    return [
        Wording(
            names.label(iri),
            names.definitions.get(iri, [""])[0],
            (*names.labels.get(iri, ())[1:], *names.synonyms.get(iri, ())),
            tuple(found.text for found in names.scoped_synonyms.get(iri, ()) if found.scope != "exact"),
            names.curie(iri) or "",
        )
        for iri in iris
    ]


def _conjuncts(expression: Term) -> tuple[Term, ...]:
    return expression[1:] if isinstance(expression, tuple) and expression[0] == AND else (expression,)


def stated_superclasses(ontology: Ontology) -> dict[str, list[Term]]:
    """For each class, the conjuncts of the right sides of its SubClassOf axioms and of its definitions."""
    found = defaultdict[Term, list[Term]](list)
    for axiom in ontology.axioms:
        if axiom[0] == SUBCLASS or (axiom[0] == EQUIVALENT and not isinstance(axiom[-1], str)):
            found[axiom[1]] += _conjuncts(axiom[-1])
    return {iri: parts for iri, parts in found.items() if isinstance(iri, str)}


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
        self.iris = [str(forms.concepts[concept]) for concept in live]
        self.ids = {iri: number for number, iri in enumerate(self.iris)}
        self.size = n = len(self.iris)
        stated = stated_superclasses(ontology)
        self.roles = sorted(ontology.entities["P"] - ontology.names.obsolete)
        self.role_ids = {iri: number for number, iri in enumerate(self.roles)}
        self.role_labels = list(map(ontology.names.label, self.roles))
        self.namespace = own_namespace(ontology)
        self.own = np.array([iri in ontology.own_classes for iri in self.iris], dtype=bool)

        words = concept_words(forms, ontology.names)
        self.wordings = [
            wording if words[concept] else wording._replace(label="")
            for concept, wording in zip(live, wordings(ontology.names, self.iris), strict=True)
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
            {found for part in stated.get(iri, ()) if (found := self.relation(part))} for iri in self.iris
        ]
        self.relations = sorted(set().union(*told))
        self.relation_ids = {relation: number for number, relation in enumerate(self.relations)}
        self.relation_roles, self.relation_fillers = np.array(self.relations, np.int64).reshape(-1, 2).T
        columns = [[self.relation_ids[relation] for relation in own] for own in told]
        self.restrictions = matrix(*flatten(columns), (n, len(self.relations)))
        """N x K: the relations that each class states, also within its logical definition."""
        self.stated_roles = matrix(
            *flatten([[role for role, _ in own] for own in told]), (n, len(self.roles))
        )
        self.inherited = binary(self.ancestors @ self.restrictions)

        self.definitions: dict[int, Definition] = {}
        for axiom in sorted((axiom for axiom in ontology.axioms if axiom[0] == EQUIVALENT), key=repr):
            if axiom[1] in self.ids and (definition := self.definition(axiom[-1])):
                self.definitions.setdefault(self.ids[axiom[1]], definition)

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
