"""Gives the ranker's leading candidates a score that is the chance that they are right, and says why."""

from collections.abc import Iterable, Iterator
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from owlembed.changes import Basis, Reason
from owlembed.gaps.fillers import usual_sorts
from owlembed.gaps.measures import FEEDBACK, Measurer, Measures
from owlembed.gaps.objections import Fault
from owlembed.gaps.reader import CONTRADICTED, IMPLIED, question, read, sentences
from owlembed.gaps.weights import SO_FAR, Weights, log_odds, weights_for
from owlembed.gaps.wording import SEPARATE
from owlembed.logic.normal import Ints
from owlembed.ontology.ontology import Ontology
from owlembed.owl.names import one_line
from owlembed.placement.placer import Placer
from owlembed.ranking.scoring import Scorer
from owlembed.ranking.sparse import Floats, Mask, at, logistic
from owlembed.ranking.structure import IS_A, Structure
from owlembed.ranking.triples import Triples
from owlembed.suggestions.candidates import Calibrated, Candidate, axiom_of
from owlembed.suggestions.evidence import NONE_DIRECT, concept_evidence
from owlembed.suggestions.pattern_gaps import PatternGaps
from owlembed.suggestions.results import LIKELY, POSSIBLE
from owlembed.support.progress import SILENT, Progress
from owlembed.text.entailment import Entailment
from owlembed.text.language import Phrase, quote, stems

_SURE_READER = 0.3  # as a measure; a chance of 0.86


class Purpose(NamedTuple):
    """What candidates are weighed for."""

    placed: int
    read: int
    """How many of the best get the placer's opinion, and the entailment model's. Both take time."""
    each_class_apart: bool


LIST = Purpose(placed=800, read=400, each_class_apart=False)
SUBCLASS_QUERY = Purpose(placed=200, read=30, each_class_apart=False)
CLASS_QUERY = Purpose(placed=200, read=8, each_class_apart=True)


class Weighed(NamedTuple):
    """Each array has an entry for each triple."""

    triples: Triples
    scores: Floats
    measures: Measures


def places_in_groups(groups: Ints, scores: Floats) -> Ints:
    """Each entry's place in its group, from 0 for the highest score."""
    order = np.lexsort((-scores, groups))
    places = np.empty(len(groups), np.int64)
    places[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return places


def followed_by(weighed: Iterable[Candidate], rest: Iterable[Candidate]) -> Iterator[Candidate]:
    """What was not worth weighing comes last, as weak guesses."""
    lowest = 1.0
    for candidate in weighed:
        lowest = candidate.score
        yield candidate
    for candidate in rest:
        yield Calibrated(candidate.score * min(lowest, POSSIBLE), candidate.axiom, candidate.evidence)


class SecondStage:
    """For one ontology. It serves any scorer with that ontology's concepts and roles."""

    def __init__(
        self,
        ontology: Ontology,
        reader: Entailment | None = None,
        progress: Progress = SILENT,
        weights: Weights | None = None,
    ) -> None:
        self.ontology, self.reader = ontology, reader
        self.placer = Placer(ontology, text=False, progress=progress)
        self.measurer = Measurer(self.placer)
        self.weights = weights or weights_for(self.placer.catalogue.namespace)
        self.pattern_gaps = cache(PatternGaps)

    def can_weigh(self, triples: Triples) -> Mask:
        """Those between two live classes. Individuals are left to the ranker."""
        numbers = self.measurer.numbers
        return (numbers[triples.subjects] >= 0) & (numbers[triples.targets] >= 0)

    def names_genus(self, triples: Triples) -> Mask:
        """Whether each target is what its subject's definition opens with. It can weigh them all."""
        numbers, genera = self.measurer.numbers, self.placer.precedents.reading.named["genus"]
        return (triples.roles == IS_A) & (at(genera, numbers[triples.subjects], numbers[triples.targets]) > 0)

    def questions(self, triples: Triples) -> list[tuple[str, str]]:
        """What the entailment model is asked."""
        wordings, numbers = self.placer.catalogue.wordings, self.measurer.numbers
        names, roles = self.ontology.names, self.ontology.forms.roles
        return [
            question(
                wordings[numbers[subject]],
                None if role == IS_A else names.label(roles[role]),
                wordings[numbers[target]],
            )
            for subject, role, target in zip(*triples, strict=True)
        ]

    def weigh(
        self, scorer: Scorer, triples: Triples, purpose: Purpose, progress: Progress = SILENT
    ) -> Weighed:
        """`triples` are in the order of their keys."""
        if not len(triples.roles):
            return Weighed(triples, np.zeros(0, np.float32), {})
        measures = self.measurer.measure(scorer, self.pattern_gaps(scorer.tables), triples)
        shifts = measures.get(FEEDBACK, 0)
        if purpose.each_class_apart:
            groups, weights, once_read = triples.subjects, self.weights.answer, self.weights.read_answer
        else:
            groups, weights, once_read = (
                np.zeros_like(triples.subjects),
                self.weights.gap,
                self.weights.read_gap,
            )

        def best(count: int) -> Ints:
            so_far = log_odds(weights, measures) + shifts
            return np.flatnonzero(places_in_groups(groups, so_far) < count)

        measures |= self.measurer.place(triples, best(purpose.placed))
        odds = log_odds(weights, measures)
        if self.reader:
            chosen = best(purpose.read)
            for name, values in read(self.reader, self.questions(triples.take(chosen)), progress).items():
                measures[name] = np.zeros(len(odds), np.float32)
                measures[name][chosen] = values
            odds[chosen] = log_odds(once_read, measures | {SO_FAR: odds})[chosen]
        scores = logistic(odds + shifts)
        # A row that the wording speaks against always needs a second look.
        doubted = sum(measures.get(fault, 0) for fault in Fault) > 0
        scores = np.where(doubted, scores * LIKELY, scores).astype(np.float32)
        return Weighed(triples, scorer.specific_first(triples, scores), measures)

    def candidates(self, scorer: Scorer, weighed: Weighed) -> Iterator[Candidate]:
        """The best first."""
        for place in np.argsort(-weighed.scores, kind="stable"):
            score, triple = float(weighed.scores[place]), (int(ids[place]) for ids in weighed.triples)
            axiom = axiom_of(self.ontology.forms, *triple)
            yield Calibrated(score, axiom, partial(self._evidence, scorer, weighed, place))

    def _evidence(self, scorer: Scorer, weighed: Weighed, place: int) -> list[Reason]:
        subject, role, target = (int(ids[place]) for ids in weighed.triples)
        measures = {name: values[place] for name, values in weighed.measures.items()}
        own, other = self.measurer.numbers[[subject, target]].tolist()
        reasons = concept_evidence(scorer.tables, subject, role, target)
        opposing = [
            self.quoting(own, objection.passage, objection.text, against=True)
            for objection in self.measurer.wording.objections(own, other, role != IS_A)
        ]
        if opposing:
            reasons = [reason for reason in reasons if reason.basis != Basis.NAME]
        else:
            reasons = [*self._mention(own, other, role), *reasons]
        if role == IS_A and (branches := self.measurer.wording.separate_branches(own, other)):
            first, second = (self.ontology.names.show(self.placer.catalogue.iris[cls]) for cls in branches)
            opposing.append(
                Reason(Basis.LOGIC, f"so far no class is under both {first} and {second}", against=True)
            )
        if role != IS_A and measures.get(SEPARATE):
            opposing.append(self._odd_filler(scorer.tables.structure, role))
        if measures.get(IMPLIED, 0) >= _SURE_READER:
            reasons.append(Reason(Basis.DEFINITION, "the entailment model finds it implied by the wording"))
        if measures.get(CONTRADICTED, 0) >= _SURE_READER:
            text = "the entailment model finds the wording at odds with it"
            opposing.append(Reason(Basis.DEFINITION, text, against=True))
        if any(not r.against and r.basis not in (Basis.EMBEDDING, Basis.CONSEQUENCE) for r in reasons):
            reasons = [reason for reason in reasons if reason != NONE_DIRECT]
        return [*reasons, *opposing]

    def _odd_filler(self, structure: Structure, role: int) -> Reason:
        sorts = usual_sorts(structure, role)
        named = sorts[self.ontology.eligible[sorts]]
        sort = "another sort of thing"
        if len(named):
            narrowest = named[structure.descendants[named].argmin()]
            sort = f"some {self.ontology.render(self.ontology.forms.concepts[narrowest])}"
        return Reason(Basis.NEIGHBOURS, f"elsewhere this relation leads to {sort}", against=True)

    def _mention(self, cls: int, target: int, role: int) -> Iterator[Reason]:
        if role == IS_A and (genus := self.measurer.wording.genus(cls, target)):
            yield self.quoting(cls, Phrase(genus.start, genus.end), "its definition gives this genus")
        elif mention := self.measurer.wording.mention(cls, target):
            yield self.quoting(cls, Phrase(mention.start, mention.end), "its definition names it")

    def quoting(self, cls: int, passage: Phrase | None, text: str, against: bool = False) -> Reason:
        """With the sentence of the class's definition that holds the passage, if there is one."""
        if passage is None:
            return Reason(Basis.NAME, text, against)
        definition, words = self.placer.catalogue.wordings[cls].definition, 0
        for sentence in sentences(definition):
            words += len(stems(sentence))
            if words > passage.start:
                break
        return Reason(
            Basis.DEFINITION, f'{text}: "{one_line(sentence)}"', against, quote(definition, *passage)
        )
