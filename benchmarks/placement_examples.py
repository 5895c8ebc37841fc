"""The requests that the placement networks learn from: real new terms, and classes that are held out."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from owlembed.experiments.new_terms import added_terms, hold_back_synonyms, sample
from owlembed.logic.terms import SUBCLASS, names_in
from owlembed.ontology.ontology import Ontology
from owlembed.placement.catalogue import Catalogue, Definition, Wording, wordings
from owlembed.placement.children import child_shortlist
from owlembed.placement.comparison import NEW, Comparison
from owlembed.placement.network import Question
from owlembed.placement.parents import parent_shortlist
from owlembed.placement.practice import practice_classes, serial_number
from owlembed.placement.precedents import Precedents, Vectors
from owlembed.placement.reader import Reading
from owlembed.placement.relations import relation_shortlist
from owlembed.placement.sameness import duplicate_shortlist
from owlembed.placement.shortlist import Shortlist
from owlembed.placement.text_boxes import TextBoxes
from owlembed.ranking.sparse import Mask, row
from owlembed.text.encoder import Encoder
from owlembed.text.language import roots, stems

_MOST_ADDED, _MOST_BY_LABEL, _MOST_HELD_OUT, _MOST_SYNONYMS = 600, 300, 600, 400
_NEWEST, _BATCH = 0.25, 200
_SHORTLISTS = {
    Question.PARENT: parent_shortlist,
    Question.RELATION: relation_shortlist,
    Question.CHILD: child_shortlist,
    Question.DUPLICATE: duplicate_shortlist,
}


class Source(StrEnum):
    ADDED = "added"
    """The new terms of a later release."""
    BY_LABEL = "by label"
    """Some of the same, without their definitions."""
    NEWEST = "newest"
    """The classes with the highest numbers, as if a later release had added them."""
    HELD_OUT = "held out"
    """Any classes, each hidden alone."""
    SYNONYMS = "synonyms"


class Case(NamedTuple):
    """A request, with the right answers to the questions that it teaches."""

    wording: Wording
    itself: int
    answers: dict[Question, Collection[int]]
    definition: Definition | None = None


class Examples(NamedTuple):
    shortlist: Shortlist
    right: Mask


@dataclass
class Lesson:
    """A batch of cases. Definitions are proposed later, from each panel's own parents and relations."""

    source: Source
    cases: Sequence[Case]
    precedents: Precedents
    reading: Reading
    examples: dict[Question, Examples]

    def comparison(self, boxes: TextBoxes | None = None) -> Comparison:
        selves = np.array([case.itself for case in self.cases])
        return Comparison(self.precedents, boxes, self.reading, selves)


@dataclass
class Teacher:
    precedents: Precedents
    encoder: Encoder | None

    def lessons(self, source: Source, cases: list[Case], boxes: TextBoxes | None) -> Iterator[Lesson]:
        for start in range(0, len(cases), _BATCH):
            batch = cases[start : start + _BATCH]
            selves = np.array([case.itself for case in batch])
            reading = self.precedents.read([case.wording for case in batch], selves, self.encoder)
            lesson = Lesson(source, batch, self.precedents, reading, {})
            comparison = lesson.comparison(boxes)
            for question in batch[0].answers:
                if question == Question.RELATION and not self.precedents.catalogue.relations:
                    continue
                shortlist = _SHORTLISTS[question](comparison)
                shortlist.features = {
                    name: np.asarray(v, np.float16) for name, v in shortlist.features.items()
                }
                answers = (list(case.answers[question]) for case in batch)
                right = np.array(list(map(np.isin, shortlist.candidates, answers)))
                lesson.examples[question] = Examples(shortlist, right & shortlist.valid)
            yield lesson


def _precedents(catalogue: Catalogue, encoder: Encoder | None) -> Precedents:
    plain = Precedents(catalogue)
    return plain.with_vectors(Vectors.of(catalogue, encoder)) if encoder else plain


def _added_cases(catalogue: Catalogue, earlier: Ontology, later: Ontology) -> list[Case]:
    terms = sample([term for term in added_terms(catalogue, earlier, later) if term.parents], _MOST_ADDED)
    cases = []
    for term in terms:
        answers = {
            Question.PARENT: term.parents,
            Question.RELATION: term.relations,
            Question.CHILD: term.subclasses,
        }
        cases.append(Case(term.wording, NEW, {**answers, Question.DUPLICATE: ()}, term.definition))
    return cases


def _by_label(case: Case) -> Case:
    return case._replace(wording=Wording(case.wording.label))


def of_added_terms(earlier: Ontology, later: Ontology, encoder: Encoder | None) -> Iterator[Lesson]:
    precedents = _precedents(Catalogue(earlier), encoder)
    teacher, boxes = Teacher(precedents, encoder), TextBoxes(precedents)
    cases = _added_cases(precedents.catalogue, earlier, later)
    yield from teacher.lessons(Source.ADDED, cases, boxes)
    yield from teacher.lessons(Source.BY_LABEL, list(map(_by_label, sample(cases, _MOST_BY_LABEL))), boxes)


def _without_newest(ontology: Ontology) -> Ontology:
    """The ontology as it may once have been. A class that loses a parent gets that parent's parents."""
    catalogue = Catalogue(ontology)
    order = np.lexsort(
        (np.random.default_rng(0).random(catalogue.size), list(map(serial_number, catalogue.iris)))
    )
    own = order[catalogue.own[order]]
    gone = set(own[-int(_NEWEST * len(own)) :].tolist())
    gone_iris = {catalogue.iris[cls] for cls in gone}
    axioms = {axiom for axiom in ontology.axioms if gone_iris.isdisjoint(names_in(axiom))}
    for cls in set(range(catalogue.size)) - gone:
        parents = row(catalogue.parents, cls).tolist()
        for parent in parents:  # it grows
            if parent in gone:
                parents += set(row(catalogue.parents, parent).tolist()).difference(parents)
            else:
                axioms.add((SUBCLASS, catalogue.iris[cls], catalogue.iris[parent]))
    return ontology.with_axioms(axioms, ontology.entities | {"C": ontology.entities["C"] - gone_iris})


def of_newest_classes(ontology: Ontology, encoder: Encoder | None) -> Iterator[Lesson]:
    earlier = _without_newest(ontology)
    precedents = _precedents(Catalogue(earlier), encoder)
    cases = _added_cases(precedents.catalogue, earlier, ontology)
    cases = [case if number % 5 else _by_label(case) for number, case in enumerate(cases)]
    yield from Teacher(precedents, encoder).lessons(Source.NEWEST, cases, TextBoxes(precedents))


def of_held_out_classes(
    ontology: Ontology, other_release: Ontology | None, encoder: Encoder | None
) -> Iterator[Lesson]:
    catalogue = Catalogue(ontology)
    synonyms = hold_back_synonyms(catalogue, _MOST_SYNONYMS)
    precedents = _precedents(catalogue, encoder)
    classes = np.flatnonzero(practice_classes(precedents))
    chances = 1 + 2.0 * precedents.habits["is defined"][classes].astype(
        float
    )  # logical definitions are scarce
    count = min(_MOST_HELD_OUT, len(classes) // 3)
    classes = np.random.default_rng(0).choice(classes, count, replace=False, p=chances / chances.sum())
    cases = []
    for number, cls in enumerate(classes.tolist()):
        label, definition, exact, *_ = catalogue.wordings[cls]
        # Most requests come with a definition, and some with synonyms.
        wording = Wording(label, definition if number % 5 else "", () if number % 3 else exact)
        relations = [
            catalogue.number(catalogue.relations[stated]) for stated in row(catalogue.restrictions, cls)
        ]
        answers = {Question.PARENT: row(catalogue.parents, cls).tolist(), Question.RELATION: relations}
        cases.append(Case(wording, cls, {**answers}, catalogue.definitions.get(cls)))
    teacher, split = Teacher(precedents, encoder), len(cases) * 2 // 3
    boxes = TextBoxes(precedents, unseen=catalogue.ancestors[:, classes[:split]].sum(axis=1) > 0)
    yield from teacher.lessons(Source.HELD_OUT, cases[:split], boxes)
    # As an audit asks: with no boxes, and for duplicates too.
    audited = [case._replace(answers={**case.answers, Question.DUPLICATE: ()}) for case in cases[split:]]
    yield from teacher.lessons(Source.HELD_OUT, audited, None)
    yield from teacher.lessons(Source.SYNONYMS, _duplicates(catalogue, synonyms, other_release), None)


def _duplicates(catalogue: Catalogue, synonyms: dict[int, str], other_release: Ontology | None) -> list[Case]:
    """A held-back synonym is a request for its class. Another release's rewording is its definition."""
    cases = [Case(Wording(synonym), NEW, {Question.DUPLICATE: [cls]}) for cls, synonym in synonyms.items()]
    if other_release is None:
        return cases
    reworded = []
    for cls, other in enumerate(wordings(other_release.names, catalogue.iris)):
        ours, label = catalogue.wordings[cls], synonyms.get(cls, other.label)
        these, those = roots(stems(ours.definition)), roots(stems(other.definition))
        differs = label != ours.label and len(these & those) < 0.8 * len(these | those)
        if catalogue.own[cls] and those and differs:
            reworded.append(Case(Wording(label, other.definition), NEW, {Question.DUPLICATE: [cls]}))
    return cases + sample(reworded, _MOST_SYNONYMS // 2)
