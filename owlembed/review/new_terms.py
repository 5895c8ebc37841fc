"""Follows a new term from its provisional IRI to the class that it has become."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from owlembed.changes import Action, Change, NewTerm
from owlembed.logic.terms import substitute
from owlembed.ontology.ontology import Ontology
from owlembed.owl.names import one_line


def _folded(text: str) -> str:
    return one_line(text).casefold().rstrip(".")


class Lookalikes:
    """The live classes that have the label or the text definition of one of these terms."""

    def __init__(self, terms: Collection[NewTerm], ontology: Ontology) -> None:
        self._ontology = ontology
        self._by_label = self._index({term.label for term in terms}, "labels")
        self._by_definition = self._index({term.definition for term in terms} - {""}, "definitions")

    def _index(self, texts: set[str], kind: str) -> dict[str, set[str]]:
        index, wanted = defaultdict[str, set[str]](set), set(map(_folded, texts))
        if wanted:  # or there is no need to load the ontology's texts
            names, classes = self._ontology.names, self._ontology.entities["C"]
            for iri, own_texts in getattr(names, kind).items():
                for text in wanted.intersection(map(_folded, own_texts)):
                    if iri in classes and iri not in names.obsolete:
                        index[text].add(iri)
        return index

    def by_label(self, term: NewTerm) -> set[str]:
        return self._by_label[_folded(term.label)]

    def by_definition(self, term: NewTerm) -> set[str]:
        return self._by_definition[_folded(term.definition)]


def namesakes(terms: Collection[NewTerm], ontology: Ontology) -> dict[str, list[str]]:
    """For each term, the classes that must not be taken for it later, since they were there before."""
    alike = Lookalikes(terms, ontology)
    return {term.iri: sorted(alike.by_label(term) | alike.by_definition(term)) for term in terms}


def find_made(
    terms: Collection[NewTerm], older: Mapping[str, Iterable[str]], taken: Iterable[str], ontology: Ontology
) -> tuple[dict[NewTerm, str], dict[NewTerm, list[str]]]:
    """The class that each term has become; and the terms for which that is in doubt, with the candidates.

    `older` are each term's namesakes, and `taken` the classes that other terms have become. A class with
    both the label and the definition comes first. A term and a class must fit only each other.
    """
    alike, taken = Lookalikes(terms, ontology), set(taken)
    made: dict[NewTerm, str] = {}
    doubtful: dict[NewTerm, list[str]] = {}

    def by_both(term: NewTerm) -> set[str]:
        return alike.by_label(term) & alike.by_definition(term)

    for fitting in (by_both, alike.by_label, alike.by_definition):
        waiting = [term for term in terms if term not in made and term not in doubtful]
        candidates = {term: fitting(term) - taken - set(older.get(term.iri, ())) for term in waiting}
        claims = defaultdict[str, int](int)
        for iris in candidates.values():
            for iri in iris:
                claims[iri] += 1
        for term, iris in candidates.items():
            if len(iris) == 1 and claims[min(iris)] == 1:
                made[term] = min(iris)
            elif iris:
                doubtful[term] = sorted(iris)
        taken |= claims.keys()
    return made, doubtful


def followed(change: Change, real_iris: Mapping[str, str]) -> Change:
    """The change as it reads now that some of its new terms exist."""
    if change.action == Action.CREATE or not any(term.iri in real_iris for term in change.new_terms):
        return change
    still_new = tuple(term for term in change.new_terms if term.iri not in real_iris)
    return replace(change, axiom=substitute(change.axiom, real_iris), new_terms=still_new)
