"""Holds a class's links against where its wording would place it if it were new.

A link is in doubt if placement gives it a low chance, and a rival a high one. A sibling of the stated target
counts for most, and the more so the fewer siblings there are, since a slip seldom lands far off.
"""

from collections.abc import Collection, Iterator, Mapping
from math import log
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from owlembed.changes import Basis, Reason
from owlembed.checking.doubts import Doubt
from owlembed.checking.hierarchy import IS_A, Link
from owlembed.checking.wording import Wordings
from owlembed.logic.terms import SUBCLASS
from owlembed.placement.placer import Placer, Scored
from owlembed.text.language import root, roots

_LEAST_ODDS, _NEGLIGIBLE, _FAR_SHARE = -12.0, 2e-4, 0.003
_SIBLING_BONUS, _PROPERTIES = 2.0, 3
_FAIR_CHANCE = 0.1
"""A rival with less is named, but not proposed."""
_UNCHECKABLE = (Basis.NOTE, Basis.EMBEDDING)
_MOST_FOR_BOXES = 10_000
"""In a larger ontology, learning boxes would take longer than all the rest."""


class Signs(NamedTuple):
    """What is weighed in doubting a link."""

    odds: float
    """The link's log-odds by placement."""
    rivals: float
    """The logarithm of its rivals' chances, each weighted by how easily one is taken for the other."""
    own_words: float
    """Of the words that set its target apart from that one's parents, the share that the term uses."""
    rival_words: float
    """The same for the words that set the best rival apart from the target."""
    constant: float = 1.0


# Fitted by `python -m benchmarks.check_edits DATA --fit yes`.
_PARENT_WEIGHTS = Signs(-0.53, 0.54, -1.96, 1.11, 0.25)
_RELATION_WEIGHTS = Signs(-0.81, 0.78, -1.23, 0.53, -1.49)


class Case(NamedTuple):
    """A stated link and its best rival."""

    cls: str
    stated: Link
    rival: Link
    scored: Scored
    """The rival, as placement sees it."""
    signs: Signs

    @property
    def score(self) -> float:
        weights = _PARENT_WEIGHTS if self.stated.role == IS_A else _RELATION_WEIGHTS
        return float(expit(np.dot(weights, self.signs)))


def _share(words: set[str], said: set[str], default: float) -> float:
    return len(words & said) / len(words) if words else default


class Placing:
    def __init__(
        self,
        placer: Placer,
        wordings: Wordings,
        links: Mapping[str, list[Link]],
        unseen: Collection[str] = (),
    ) -> None:
        """`links` are those to judge, for each class. Nothing is learnt from the `unseen` classes."""
        self.wordings, self.hierarchy, self._links = wordings, wordings.hierarchy, links
        include = {cls: [link.expression for link in own] for cls, own in links.items()}
        boxes = bool(unseen) and 2 * len(links) < placer.catalogue.size <= _MOST_FOR_BOXES
        self.candidates: dict[str, dict[Link, Scored]] = {}
        for cls, found in placer.assess(links, include, boxes, unseen):
            pairs = ((Link.of(scored.superclass), scored) for scored in found)
            self.candidates[cls] = {
                link: scored
                for link, scored in pairs
                if link
                and link.target in wordings.parsed
                and (scored.chance > _NEGLIGIBLE or link in links[cls])
            }

    def _rivals(self, cls: str, stated: Link) -> Iterator[tuple[Link, Scored]]:
        """The candidates that differ in the target or in the property, and are neither wider nor narrower."""
        implies, own = self.hierarchy.implies, self.hierarchy.links(cls)
        for link, scored in self.candidates[cls].items():
            other_property = link.target == stated.target and IS_A not in (link.role, stated.role)
            comparable = link not in own and (link.role == stated.role or other_property)
            if comparable and not implies(link, stated) and not implies(stated, link):
                yield link, scored

    def _nearness(self, stated: Link, rival: Link) -> float:
        """The chance that one who meant the rival, and slipped, wrote the stated link."""
        hierarchy = self.hierarchy
        if rival.target == stated.target:
            return 1 / _PROPERTIES
        if not hierarchy.are_siblings(stated.target, rival.target):
            return 0.0
        family = sum(len(hierarchy.children(parent)) for parent in hierarchy.parents(rival.target))
        return 1 / max(family - 1, 1)

    def cases(self, cls: str) -> Iterator[Case]:
        parsed = self.wordings.parsed
        said = self.wordings.said(cls)
        for stated in self._links[cls]:
            if not parsed[stated.target].label:  # as in an import that was left out
                continue
            rivals = [(*pair, self._nearness(stated, pair[0])) for pair in self._rivals(cls, stated)]
            if not rivals or stated not in self.candidates[cls]:  # the target may be under the class
                continue
            rival, scored, _ = max(rivals, key=lambda each: each[1].odds + (_SIBLING_BONUS if each[2] else 0))
            name = roots(parsed[stated.target].label)
            parents = self.hierarchy.parents(stated.target) & parsed.keys()
            signs = Signs(
                max(self.candidates[cls][stated].odds, _LEAST_ODDS),
                log(sum(each.chance * (_FAR_SHARE + nearness) for _, each, nearness in rivals) + 1e-5),
                _share(name.difference(*(roots(parsed[parent].label) for parent in parents)), said, 0.5),
                _share(roots(parsed[rival.target].label) - name, said, 0.0),
            )
            yield Case(cls, stated, rival, scored, signs)

    def doubt(self, case: Case) -> Doubt:
        render, stated = self.hierarchy.ontology.render, case.stated
        said = self.wordings.said(case.cls)
        own, other = self.candidates[case.cls][stated].chance, case.scored.chance
        text = (
            f"as a new term it would get {render(case.rival.expression)} ({_percent(other)}) "
            f"rather than {render(stated.expression)} ({_percent(own)})"
        )
        reasons = [
            Reason(Basis.NEIGHBOURS, text),
            *(r for r in case.scored.reasons() if r.basis not in _UNCHECKABLE),
        ]
        name = self.wordings.parsed[stated.target].label
        if case.rival.target != stated.target and (
            unsaid := [word for word in name if root(word) in roots(name) - said]
        ):
            words = " or ".join(f'"{word}"' for word in unsaid)
            reasons.append(Reason(Basis.NAME, f"its names and definition do not say {words}"))
        # The judge's `incoherent` is no objection: the clash may be with the link that is to go.
        verdict = self.hierarchy.ontology.check((SUBCLASS, case.cls, case.rival.expression))
        proposed = other >= _FAIR_CHANCE and verdict not in ("excluded", "equivalence")
        return Doubt(case.cls, stated, case.rival, case.score, tuple(reasons), proposed)


def _percent(chance: float) -> str:
    return f"{chance:.0%}" if chance >= 0.01 else "under 1%"
