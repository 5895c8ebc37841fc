"""Logical definitions for the list: proposed by naming patterns and by the placer, then weighed as one."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from owlembed.changes import Basis, Reason
from owlembed.gaps.measures import LEAST_ODDS, Measures, bounded
from owlembed.gaps.second_stage import SecondStage, followed_by
from owlembed.gaps.weights import log_odds
from owlembed.logic.terms import EQUIVALENT, SUBCLASS, Compound, Term
from owlembed.placement.catalogue import Definition
from owlembed.ranking.sparse import Mask, logistic, row, sizes
from owlembed.ranking.tables import OntologyTables
from owlembed.suggestions.candidates import Calibrated, Candidate
from owlembed.suggestions.definitions import Definitions
from owlembed.suggestions.scope import Scope
from owlembed.text.language import Phrase, roots, stems

_BY_PATTERN, _WITH_SEVERAL, _EACH = 400, 150, 2
_LEAST_PLACED, _EXAMPLES = -3.0, 3  # the first as log-odds


class Proposal(NamedTuple):
    cls: int
    """Its number in the placer's catalogue."""
    definition: Definition


class DefinitionStage:
    def __init__(self, stage: SecondStage, tables: OntologyTables) -> None:
        self._stage, self._ontology = stage, tables.ontology
        self._catalogue, self._reading = stage.placer.catalogue, stage.placer.precedents.reading
        self.by_pattern = Definitions(tables)

    def proposal(self, axiom: Compound) -> Proposal | None:
        _, cls, expression = axiom
        definition = self._catalogue.definition(expression)
        return Proposal(self._catalogue.ids[str(cls)], definition) if definition else None

    def axiom(self, proposal: Proposal) -> Compound:
        return (
            EQUIVALENT,
            self._catalogue.iris[proposal.cls],
            self._catalogue.intersection(proposal.definition),
        )

    def _with_several_relations(self, subjects: Mask) -> list[int]:
        """The undefined classes whose wording names the fillers of two or more of their relations."""
        catalogue, counts = self._catalogue, {}
        classes = self._stage.measurer.numbers[subjects & ~self.by_pattern.defined]
        for cls in classes[sizes(catalogue.restrictions, classes) > 1].tolist():
            found = self._reading.found[cls]
            fillers = set(catalogue.relation_fillers[row(catalogue.restrictions, cls)].tolist())
            if len(fillers & {mention.term for mention in (*found.in_label, *found.in_definition)}) > 1:
                counts[cls] = len(fillers & {mention.term for mention in found.in_label})
        return sorted(counts, key=lambda cls: -counts[cls])[:_WITH_SEVERAL]

    def _placers_odds(self, classes: list[int]) -> dict[Proposal, float]:
        """Each class's definitions, the best first, as if it were a new term."""
        return {
            Proposal(cls, definition): value
            for cls, odds in self._stage.measurer.placings.definitions(classes).items()
            for definition, value in odds.items()
        }

    def _wording_measures(self, proposal: Proposal) -> dict[str, float]:
        cls, definition = proposal
        catalogue, parsed, wording = self._catalogue, self._reading.parsed, self._stage.measurer.wording
        term, parts = parsed[cls], [*definition.genera, *definition.fillers]
        role_words = (roots(stems(self._catalogue.role_labels[role])) for role in definition.roles)
        named = set().union(*(parsed[part].name_roots for part in parts), *role_words)
        part_words = set().union(*(roots(parsed[part].label) for part in parts))

        def holds(part: Term) -> bool:
            return self._ontology.reasoner.follows((SUBCLASS, catalogue.iris[cls], part))

        return {
            "definition": 1,
            "label has other words": not roots(term.label) <= named,
            "parts have other words": not part_words <= term.name_roots | roots(term.definition),
            "text says more": 1 - wording.share(roots(term.definition), named | term.name_roots),
            "genus is named": any(m.term in definition.genera for m in self._reading.found[cls].genus),
            "objection": any(wording.objections(cls, part, part in definition.fillers) for part in parts),
            "genus held": all(map(holds, (catalogue.iris[genus] for genus in definition.genera))),
            "relations held": all(map(holds, map(catalogue.restriction, definition.differentiae))),
        }

    def _measure(self, proposals: dict[Proposal, Candidate | None], odds: dict[Proposal, float]) -> Measures:
        measures: Measures = defaultdict(lambda: np.zeros(len(proposals), np.float32))
        for place, (proposal, candidate) in enumerate(proposals.items()):
            for name, value in self._wording_measures(proposal).items():
                measures[name][place] = value
            measures["pattern's record"][place] = candidate.score if candidate else 0
        measures["placer"] = bounded(np.array([odds.get(p, LEAST_ODDS) for p in proposals], np.float32))
        return dict(measures)

    def measured(self, subjects: Mask, scope: Scope) -> tuple[dict[Proposal, Candidate | None], Measures]:
        """The proposals, each with the candidate of the pattern that made it, and their measures."""
        proposals: dict[Proposal, Candidate | None] = {}
        for candidate in islice(self.by_pattern.candidates(subjects, scope), _BY_PATTERN):
            if proposal := self.proposal(candidate.axiom):
                proposals[proposal] = candidate
        classes = sorted({cls for cls, _ in proposals}.union(self._with_several_relations(subjects)))
        odds, offered = self._placers_odds(classes), defaultdict[int, int](int)
        for proposal, value in odds.items():
            offered[proposal.cls] += 1
            if offered[proposal.cls] <= _EACH and value >= _LEAST_PLACED and self.axiom(proposal) in scope:
                proposals.setdefault(proposal, None)
        return proposals, self._measure(proposals, odds)

    def candidates(self, subjects: Mask, scope: Scope) -> Iterator[Candidate]:
        """The best first, and each axiom once. A class may have several."""
        proposals, measures = self.measured(subjects, scope)
        scores = logistic(log_odds(self._stage.weights.definition, measures)).tolist()
        weighed = [
            Calibrated(score, self.axiom(proposal), partial(self._evidence, proposal, source))
            for score, (proposal, source) in zip(scores, proposals.items(), strict=True)
        ]
        rest = islice(self.by_pattern.candidates(subjects, scope), _BY_PATTERN, None)
        return followed_by(sorted(weighed, key=lambda candidate: -candidate.score), rest)

    def _evidence(self, proposal: Proposal, source: Candidate | None) -> list[Reason]:
        cls, definition = proposal
        reasons, stage = source.evidence() if source else [], self._stage
        parts = [*definition.genera, *definition.fillers]
        mentions = [m for m in self._reading.found[cls].in_definition if m.term in parts]
        if {mention.term for mention in mentions} == set(parts):
            reasons.append(
                stage.quoting(
                    cls, Phrase(mentions[0].start, mentions[0].end), "its definition names all the parts"
                )
            )
        if not source:
            reasons.append(
                Reason(Basis.NEIGHBOURS, "the classes that are worded most like it are defined in this way")
            )
        for part in parts:
            for objection in stage.measurer.wording.objections(cls, part, part in definition.fillers):
                reasons.append(stage.quoting(cls, objection.passage, objection.text, against=True))
        if self._wording_measures(proposal)["label has other words"]:
            reasons.append(Reason(Basis.NAME, "its label says more than these parts do", against=True))
        return [*reasons, *self._consequences(proposal)]

    def _consequences(self, proposal: Proposal) -> Iterator[Reason]:
        """What the reasoner would put under the class, and what it would put the class under."""
        ontology, (_, cls, expression) = self._ontology, self.axiom(proposal)
        reasoner, own = ontology.reasoner, ontology.forms.concept_ids[cls]

        def listed(concepts: set[int]) -> str:
            names = sorted(
                ontology.render(ontology.forms.concepts[c])
                for c in concepts
                if ontology.eligible[c] and c != own
            )
            more = len(names) - _EXAMPLES
            return ", ".join(names[:_EXAMPLES]) + (f" and {more:,} more" if more > 0 else "")

        below = listed(set(reasoner.subclasses(expression)) - set(reasoner.subclasses(cls)))
        above = listed(set(reasoner.superclasses(expression)) - set(reasoner.superclasses(cls)))
        yield Reason(Basis.CONSEQUENCE, f"it would classify {below or 'no other class'} under it")
        if above:
            yield Reason(Basis.CONSEQUENCE, f"it would put it under {above}")
