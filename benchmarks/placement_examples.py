"""The requests that the placement networks learn from: real new terms, and classes that are held out."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from owlembed.experiments.new_terms import added_terms, hold_back_synonyms, sample
from owlembed.ontology.ontology import Ontology
from owlembed.placement.catalogue import Catalogue, Definition, Wording, wordings
from owlembed.placement.children import child_shortlist
from owlembed.placement.comparison import NEW, Comparison
from owlembed.placement.network import Question
from owlembed.placement.parents import parent_shortlist
from owlembed.placement.precedents import Precedents
from owlembed.placement.reader import Reading
from owlembed.placement.relations import relation_shortlist
from owlembed.placement.sameness import duplicate_shortlist
from owlembed.placement.shortlist import Shortlist
from owlembed.placement.text_boxes import TextBoxes
from owlembed.ranking.sparse import Mask, row, sizes
from owlembed.text.encoder import Encoder
from owlembed.text.language import roots, stems

_MOST_ADDED, _MOST_HELD_OUT, _MOST_SYNONYMS, _MOST_DESCENDANTS, _BATCH = 600, 800, 400, 10, 200
_SHORTLISTS = {
    Question.PARENT: parent_shortlist,
    Question.RELATION: relation_shortlist,
    Question.CHILD: child_shortlist,
    Question.DUPLICATE: duplicate_shortlist,
}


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

    kind: str
    cases: Sequence[Case]
    precedents: Precedents
    reading: Reading
    examples: dict[Question, Examples]

    def comparison(self, boxes: TextBoxes | None = None) -> Comparison:
        return Comparison(
            self.precedents, boxes, self.reading, np.array([case.itself for case in self.cases])
        )


def _lessons(
    kind: str, cases: list[Case], precedents: Precedents, boxes: TextBoxes | None, encoder: Encoder | None
) -> Iterator[Lesson]:
    for start in range(0, len(cases), _BATCH):
        batch = cases[start : start + _BATCH]
        selves = np.array([case.itself for case in batch])
        lesson = Lesson(
            kind, batch, precedents, precedents.read([c.wording for c in batch], selves, encoder), {}
        )
        comparison = lesson.comparison(boxes)
        for question in batch[0].answers:
            if question == Question.RELATION and not precedents.catalogue.relations:
                continue
            shortlist = _SHORTLISTS[question](comparison)
            shortlist.features = {name: np.asarray(v, np.float16) for name, v in shortlist.features.items()}
            answers = (list(case.answers[question]) for case in batch)
            right = np.array(list(map(np.isin, shortlist.candidates, answers)))
            lesson.examples[question] = Examples(shortlist, right & shortlist.valid)
        yield lesson


def _label_alone(case: Case) -> Case:
    return case._replace(wording=Wording(case.wording.label))


def of_added_terms(earlier: Ontology, later: Ontology, encoder: Encoder | None) -> Iterator[Lesson]:
    precedents = Precedents(Catalogue(earlier), encoder)
    boxes, added = TextBoxes(precedents), added_terms(precedents.catalogue, earlier, later)
    cases = [
        Case(
            term.wording,
            NEW,
            {
                Question.PARENT: term.parents,
                Question.RELATION: term.relations,
                Question.CHILD: term.children,
                Question.DUPLICATE: (),
            },
            term.definition,
        )
        for term in sample([term for term in added if term.parents], _MOST_ADDED)
    ]
    yield from _lessons("added", cases, precedents, boxes, encoder)
    yield from _lessons("added, by label", list(map(_label_alone, cases)), precedents, boxes, encoder)


def of_held_out_classes(
    ontology: Ontology, other_release: Ontology | None, encoder: Encoder | None
) -> Iterator[Lesson]:
    catalogue = Catalogue(ontology)
    synonyms = hold_back_synonyms(catalogue, _MOST_SYNONYMS)
    precedents = Precedents(catalogue, encoder)
    suitable = catalogue.own & (sizes(catalogue.parents) > 0) & (precedents.label_lengths > 0)
    classes = np.random.default_rng(0).permutation(
        np.flatnonzero(suitable & (sizes(catalogue.descendants) <= _MOST_DESCENDANTS))
    )
    classes = classes[: min(_MOST_HELD_OUT, len(classes) // 3)]
    boxes = TextBoxes(precedents, unseen=catalogue.ancestors[:, classes].sum(axis=1) > 0)
    cases = []
    for number, cls in enumerate(classes.tolist()):
        label, definition, exact, *_ = catalogue.wordings[cls]
        # Most requests come with a definition, and some with synonyms.
        wording = Wording(label, definition if number % 5 else "", () if number % 3 else exact)
        relations = [
            catalogue.number(catalogue.relations[stated]) for stated in row(catalogue.restrictions, cls)
        ]
        answers = {
            Question.PARENT: row(catalogue.parents, cls),
            Question.RELATION: relations,
            Question.DUPLICATE: (),
        }
        cases.append(Case(wording, cls, answers, catalogue.definitions.get(cls)))
    split = len(cases) * 3 // 4
    yield from _lessons("held out", cases[:split], precedents, boxes, encoder)
    yield from _lessons("held out, no boxes", cases[split:], precedents, None, encoder)
    yield from _lessons(
        "synonyms", _duplicates(catalogue, synonyms, other_release), precedents, None, encoder
    )


def _duplicates(catalogue: Catalogue, synonyms: dict[int, str], other_release: Ontology | None) -> list[Case]:
    """A held-back synonym is a request for its class. Another release's rewording is its definition."""
    cases = [Case(Wording(synonym), NEW, {Question.DUPLICATE: [cls]}) for cls, synonym in synonyms.items()]
    if other_release is None:
        return cases
    reworded = []
    for cls, other in enumerate(wordings(other_release.names, catalogue.iris)):
        ours = catalogue.wordings[cls]
        label = synonyms.get(cls, other.label)
        these, those = roots(stems(ours.definition)), roots(stems(other.definition))
        if (
            catalogue.own[cls]
            and those
            and label != ours.label
            and len(these & those) < 0.8 * len(these | those)
        ):
            reworded.append(Case(Wording(label, other.definition), NEW, {Question.DUPLICATE: [cls]}))
    return cases + reworded[:_MOST_SYNONYMS]
