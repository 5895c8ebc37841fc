"""How well the terms that a later release adds are placed in the earlier one."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from owlembed.logic.terms import EQUIVALENT, SUBCLASS, Term
from owlembed.ontology.ontology import Ontology
from owlembed.placement.answers import Answers
from owlembed.placement.catalogue import Catalogue, Definition, Wording, stated_superclasses, wordings
from owlembed.placement.placer import Placer
from owlembed.text.language import stems

Item = TypeVar("Item")


class AddedTerm(NamedTuple):
    """A new term of a later release, with what that says of it in the earlier release's classes."""

    iri: str
    wording: Wording
    """Its label and text definition alone."""
    parents: list[int]
    """Its asserted parents, if they all existed. Otherwise none."""
    relations: list[int]
    definition: Definition | None
    subclasses: list[int]
    """The classes that are now under it, directly or not."""


def added_terms(catalogue: Catalogue, ontology: Ontology, release: Ontology) -> list[AddedTerm]:
    """The release's own new terms that have a label."""
    parents, below = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
    empty = set(release.reasoner.unsatisfiable())
    for cls, superclass in release.reasoner.pairs():
        if superclass not in catalogue.ids and cls not in empty:
            below[superclass].append(cls)
    definitions: dict[str, Definition] = {}
    for axiom in release.axioms:
        if axiom[0] == SUBCLASS and isinstance(axiom[2], str):
            parents[axiom[1]].append(axiom[2])
        elif axiom[0] == EQUIVALENT and (definition := catalogue.definition(axiom[-1])):
            definitions[axiom[1]] = min(definition, definitions.get(axiom[1], definition))
    iris = sorted(release.own_classes - ontology.entities["C"] - release.names.obsolete)
    relations = defaultdict[Term, set[int]](set)
    for subject, part in stated_superclasses(release):
        if relation := catalogue.relation(part):
            relations[subject].add(catalogue.number(relation))

    def existing(classes: list[str]) -> list[int]:
        return sorted(catalogue.ids[iri] for iri in classes if iri in catalogue.ids)

    return [
        AddedTerm(
            iri,
            Wording(wording.label, wording.definition),
            existing(parents[iri]) if catalogue.ids.keys() >= set(parents[iri]) else [],
            sorted(relations[iri]),
            definitions.get(iri),
            existing(below[iri]),
        )
        for iri, wording in zip(iris, wordings(release.names, iris), strict=True)
        if stems(wording.label)
    ]


def sample(terms: Sequence[Item], most: int | None) -> list[Item]:
    """The same in every run."""
    return [terms[place] for place in sorted(np.random.default_rng(0).permutation(len(terms))[:most])]


def summarise_ranks(ranks: Iterable[float]) -> dict[str, Any]:
    """An answer that is not on the shortlist has an infinite rank."""
    found = np.array(list(ranks), dtype=np.float64)
    measures = {"hits@1": found <= 1, "hits@10": found <= 10, "mrr": 1 / found}
    means = {name: float(values.mean()) if len(found) else None for name, values in measures.items()}
    return {"added": len(found), **means}


def best_rank(scored: Iterable[tuple[Item, float]], right: Collection[Item]) -> float:
    """That of the best right answer: 1 + better + ties / 2."""
    scores = dict(scored)
    best = max((scores[answer] for answer in right if answer in scores), default=None)
    if best is None:
        return np.inf
    return 1 + sum(
        (score > best) + (score == best) / 2 for answer, score in scores.items() if answer not in right
    )


def parent_rank(answers: Answers, request: int, term: AddedTerm) -> float:
    return best_rank(((cls, odds) for cls, _, odds in answers.parents.with_odds(request)), term.parents)


def parent_ranks(placer: Placer, terms: Sequence[AddedTerm], boxes: bool = True) -> list[float]:
    batches = placer.answers([term.wording for term in terms], placer.boxes if boxes and terms else None)
    return [parent_rank(*batch, term) for term, batch in zip(terms, batches, strict=True)]


def by_label(terms: Iterable[AddedTerm]) -> list[AddedTerm]:
    return [term._replace(wording=Wording(term.wording.label)) for term in terms]


def evaluate_new_terms(placer: Placer, release: Ontology) -> dict[str, Any]:
    """For the terms whose asserted parents all existed, the best rank of such a parent."""
    terms = [term for term in added_terms(placer.catalogue, placer.ontology, release) if term.parents]
    return {
        "new_terms": summarise_ranks(parent_ranks(placer, by_label(terms))),
        "defined_new_terms": summarise_ranks(parent_ranks(placer, terms)),
    }


def hold_back_synonyms(catalogue: Catalogue, most: int) -> dict[int, str]:
    """Take one exact synonym away from each of some of the ontology's own classes, and return them."""
    random = np.random.default_rng(0)
    having = [
        cls for cls, wording in enumerate(catalogue.wordings) if wording.synonyms and catalogue.own[cls]
    ]
    held = {}
    for cls in sorted(random.permutation(having)[:most].tolist()):
        wording = catalogue.wordings[cls]
        synonym = wording.synonyms[random.integers(len(wording.synonyms))]
        if stems(synonym):
            held[cls] = synonym
            catalogue.wordings[cls] = wording._replace(
                synonyms=tuple(name for name in wording.synonyms if name != synonym),
                loose_synonyms=tuple(name for name in wording.loose_synonyms if name != synonym),
            )
    return held
