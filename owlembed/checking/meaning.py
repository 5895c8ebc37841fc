"""The checks that read names and definitions: duplicates, and doubtful and missing axioms."""

from collections.abc import Iterator, Set
from dataclasses import replace

from owlembed.changes import Change
from owlembed.checking.cues import Cues
from owlembed.checking.doubts import Doubt, lacking, merged, problems_of
from owlembed.checking.duplicates import duplicates
from owlembed.checking.edit import Edit
from owlembed.checking.hierarchy import IS_A, Hierarchy, Link
from owlembed.checking.patterns import Patterns
from owlembed.checking.placing import Case, Placing
from owlembed.checking.problems import Fault, Problem
from owlembed.checking.slips import Slips
from owlembed.checking.wording import Wordings
from owlembed.logic.terms import SUBCLASS, Compound
from owlembed.placement.placer import Placer
from owlembed.suggestions.candidates import Candidate
from owlembed.suggestions.vetting import vet
from owlembed.support.progress import Progress
from owlembed.text.language import contains, stems

_PARENT_DOUBT, _RELATION_DOUBT = 0.68, 0.7
"""The least score of a doubt about a link that an edit adds."""
_AUDIT_DOUBT, _AUDIT_DISCOUNT = 0.9, 0.85
"""The same for a link that has stood, and what its score then counts for."""
_LEAST_RIVAL, _STRONG_RIVAL = 0.02, 0.5
_LIKELY = 0.8
"""The least chance of a missing link."""
_MOST_MISSING = 3


def _by_rule(wordings: Wordings, classes: list[str]) -> Iterator[Doubt]:
    """A class that lacks what a superclass of it lacks too is left out: mending that one mends both."""
    cues = Cues(wordings, classes)
    patterns, slips = Patterns(cues), Slips(cues)
    doubts: list[Doubt] = []
    for cls in classes:
        doubts += list(slips.swapped(cls)) or [*slips.opposites(cls), *patterns.doubts(cls)]
    hierarchy, lacks = wordings.hierarchy, {(doubt.cls, doubt.better) for doubt in doubts if doubt.proposed}
    for doubt in doubts:
        above = hierarchy.ancestors(doubt.cls) - hierarchy.equivalents(doubt.cls) - {doubt.cls}
        if doubt.stated or not any((ancestor, doubt.better) in lacks for ancestor in above):
            yield doubt


def _brought(doubt: Doubt, edit: Edit, wordings: Wordings) -> bool:
    """Whether the edit states the link in doubt, takes the better one away, or first names its target."""
    cls, before = doubt.cls, edit.before
    if cls in edit.new_classes or before.holds(cls, doubt.better):
        return True
    if doubt.stated and doubt.stated not in before.links(cls):
        return True
    names, target = before.ontology.names, wordings.parsed[doubt.better.target]
    texts = [stems(text) for text in (names.label(cls), *names.definitions.get(cls, ()))]
    named = any(contains(text, name) for text in texts for name in (target.label, *target.synonyms))
    return cls in edit.reworded and not named


def _new_links(edit: Edit, wordings: Wordings, classes: list[str]) -> dict[str, list[Link]]:
    """For each class that has a name, the links that it did not have in the base."""
    return {
        cls: [
            link
            for link in wordings.links(cls)
            if cls in edit.new_classes or not edit.before.holds(cls, link)
        ]
        for cls in classes
        if wordings.parsed[cls].label
    }


def placing_of(placer: Placer, wordings: Wordings, edit: Edit, classes: list[str]) -> Placing:
    """The edit's terms are hidden from each other, or a mistake that it repeats would pass for a pattern."""
    links, children = _new_links(edit, wordings, classes), edit.after.children
    unseen = [cls for cls in links if links[cls] and children(cls) <= edit.touched]
    return Placing(placer, wordings, links, unseen)


def _missing(placing: Placing, doubts: list[Doubt]) -> Iterator[Problem]:
    hierarchy = placing.hierarchy
    proposed = {(doubt.cls, doubt.better) for doubt in doubts}
    misplaced = {(doubt.cls, doubt.stated.role) for doubt in doubts if doubt.stated}
    candidates = []
    for cls, links in placing.candidates.items():
        likely = [
            Candidate(scored.chance, (SUBCLASS, cls, link.expression), scored.reasons)
            for link, scored in links.items()
            if scored.chance >= _LIKELY
            and not hierarchy.holds(cls, link)
            and (cls, link) not in proposed
            and (cls, link.role) not in misplaced
        ]
        candidates += likely[:_MOST_MISSING]
    for score, axiom, reasons in vet(hierarchy.ontology, candidates, len(candidates)) if candidates else ():
        yield lacking(Fault.MISSING, hierarchy, Change.add(axiom), tuple(reasons()), score)


def _is_doubtful(case: Case, edit: Edit) -> bool:
    """A target that is new itself has no children to speak for it, so then the rival must be likely."""
    least_score = _PARENT_DOUBT if case.stated.role == IS_A else _RELATION_DOUBT
    least_chance = _STRONG_RIVAL if case.stated.target in edit.new_classes else _LEAST_RIVAL
    return case.score >= least_score and case.scored.chance >= least_chance


def _reviewed(
    placer: Placer, wordings: Wordings, edit: Edit, classes: list[str], settled: Set[Compound]
) -> Iterator[Problem]:
    placing = placing_of(placer, wordings, edit, classes)
    doubts = [doubt for doubt in _by_rule(wordings, classes) if _brought(doubt, edit, wordings)]
    doubts += [
        placing.doubt(case)
        for cls in placing.candidates
        for case in placing.cases(cls)
        if _is_doubtful(case, edit) and (SUBCLASS, cls, case.stated.expression) not in settled
    ]
    doubts = merged(doubts)
    yield from problems_of(doubts, wordings.hierarchy, Fault.MISSING)
    yield from _missing(placing, doubts)


def _stray_parent(wordings: Wordings, cls: str) -> list[Link]:
    """A class's only parent, if its wording has no word of it though most of that one's other children do."""
    parents = [link for link in wordings.links(cls) if link.role == IS_A]
    if len(parents) != 1 or wordings.share_said(cls, parents[0].target):
        return []
    naming, others = wordings.echo(cls, parents[0].target)
    return parents if 2 * naming >= others else []


def _audited(placer: Placer, wordings: Wordings, classes: list[str]) -> Iterator[Problem]:
    """Placement is often wrong about a link that has stood, so it is asked only where the label disagrees."""
    hierarchy = wordings.hierarchy
    heads = {cls: [h for h in wordings.heads(cls) if not hierarchy.roles_between(cls, h)] for cls in classes}
    links = {cls: parents for cls in classes if heads[cls] and (parents := _stray_parent(wordings, cls))}
    placing, doubts = Placing(placer, wordings, links), list(_by_rule(wordings, classes))
    for cls in placing.candidates:
        for case in placing.cases(cls):
            named = any(hierarchy.is_under(case.rival.target, head) for head in heads[cls])
            if named and case.score >= _AUDIT_DOUBT and case.scored.chance >= _STRONG_RIVAL:
                doubts.append(replace(placing.doubt(case), score=_AUDIT_DISCOUNT * case.score))
    return problems_of(merged(doubts), hierarchy, Fault.DOUBTFUL)


def wording_problems(
    hierarchy: Hierarchy,
    edit: Edit | None,
    subjects: Set[str],
    settled: Set[Compound],
    text: bool,
    progress: Progress,
) -> Iterator[Problem]:
    """About `subjects`. The `settled` axioms are not doubted by placement."""
    ontology = hierarchy.ontology
    # A file that is being edited will have changed before the cache is of use.
    placer = Placer(ontology, text, progress=progress, start_cache=not edit)
    wordings = Wordings(hierarchy, placer.precedents)
    classes = sorted(subjects & wordings.parsed.keys())
    yield from duplicates(placer, wordings, classes, edit, progress)
    progress.step("Comparing names, definitions and axioms")
    if edit:
        yield from _reviewed(placer, wordings, edit, classes, settled)
    else:
        yield from _audited(placer, wordings, classes)
