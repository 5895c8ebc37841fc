"""Adds a release's new terms to the one before, half of them with a mistake, and counts what is doubted."""

import random
from dataclasses import replace
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from benchmarks.common import arguments, row
from benchmarks.releases import PAIRS
from owlembed.checking.check import check
from owlembed.checking.edit import Edit
from owlembed.checking.hierarchy import IS_A, Hierarchy, Link
from owlembed.checking.meaning import placing_of
from owlembed.checking.placing import Signs
from owlembed.checking.wording import Wordings
from owlembed.logic.terms import SUBCLASS
from owlembed.ontology.ontology import Ontology
from owlembed.placement.placer import Placer

MISTAKES = ("parent", "far", "filler", "property")
"""A sibling of the parent, any class for the parent, a sibling of a filler, or any other property."""
MOST_TERMS, FEWEST_TERMS = 200, 20
TUNED_ON = {"ENVO", "MAxO", "ECO", "XAO", "SO"}
"""The pairs on which the thresholds were chosen."""


class Planted(NamedTuple):
    ontology: Ontology
    wrong: dict[str, Link]
    """The terms with a mistake, and the link that they should have had."""
    right: list[str]


class Planter:
    def __init__(self, earlier: Ontology, later: Ontology) -> None:
        self.earlier, self.later, self.hierarchy = earlier, later, Hierarchy(earlier)
        self.live = earlier.entities["C"] - earlier.names.obsolete - self.hierarchy.unsatisfiable
        self.roles = sorted(
            {link.role for cls in earlier.own_classes for link in self.hierarchy.links(cls)} - {IS_A}
        )
        self.own = sorted(earlier.own_classes & self.live)
        after, self.links = Hierarchy(later), {}
        for cls in sorted(later.own_classes - earlier.entities["C"] - later.names.obsolete):
            links = [
                link
                for link in after.links(cls)
                if link.target in self.live and link.role in (IS_A, *self.roles)
            ]
            if cls in later.names.labels and any(link.role == IS_A for link in links):
                self.links[cls] = links

    def mistakes(self, cls: str, kind: str) -> list[tuple[Link, Link]]:
        """(right, wrong), where the wrong link does not follow from the term's right ones."""
        hierarchy, links, found = self.hierarchy, self.links[cls], []
        for link in links:
            if (link.role == IS_A) != (kind in ("parent", "far")):
                continue
            if kind == "property":
                rivals = [Link(role, link.target) for role in self.roles]
            elif kind == "far":
                rivals = [Link(IS_A, other) for other in random.Random(cls).sample(self.own, 5)]
            else:
                siblings = {
                    child for parent in hierarchy.parents(link.target) for child in hierarchy.children(parent)
                }
                rivals = [Link(link.role, sibling) for sibling in sorted(siblings & self.live)]
            follows = hierarchy.reasoner.follows
            found += [
                (link, rival)
                for rival in rivals
                if not any(follows((SUBCLASS, true.expression, rival.expression)) for true in links)
            ]
        return found

    def plant(self, kind: str, seed: int = 0) -> Planted:
        dice, terms = random.Random(seed), dict[str, list[tuple[Link, Link]]]()
        for cls in dice.sample(sorted(self.links), len(self.links)):
            if len(terms) < MOST_TERMS and (mistakes := self.mistakes(cls, kind)):
                terms[cls] = mistakes
        swaps = {cls: dice.choice(terms[cls]) for cls in list(terms)[::2]}
        axioms = {(SUBCLASS, cls, link.expression) for cls in terms for link in self.links[cls]}
        axioms -= {(SUBCLASS, cls, right.expression) for cls, (right, _) in swaps.items()}
        axioms |= {(SUBCLASS, cls, wrong.expression) for cls, (_, wrong) in swaps.items()}
        root, notes = self.earlier.documents[0], self.later.documents[0].annotations
        annotations = {
            prop: [
                *root.annotations.get(prop, ()),
                *(pair for pair in notes.get(prop, ()) if pair[0] in terms),
            ]
            for prop in {*root.annotations, *notes}
        }
        entities = root.entities | {"C": root.entities["C"] | terms.keys()}
        edited = Ontology(
            [replace(root, axioms=root.axioms | axioms, annotations=annotations, entities=entities)]
        )
        return Planted(edited, {cls: right for cls, (right, _) in swaps.items()}, list(terms)[1::2])


def rates(planted: Planted, base: Ontology, text: bool) -> tuple[float, float, float]:
    """The shares of the wrong terms and of the right ones that are flagged, and of the wrong ones mended."""
    problems = check(planted.ontology, base, text=text).problems
    flagged = {p.terms[0] for p in problems if p.kind == "doubtful"}
    flagged |= {term for p in problems if p.kind == "unsatisfiable" for term in p.terms}
    proposed = {problem.remedy.added for problem in problems if problem.remedy and problem.kind == "doubtful"}
    return (
        mean(cls in flagged for cls in planted.wrong),
        mean(cls in flagged for cls in planted.right),
        mean((SUBCLASS, cls, link.expression) in proposed for cls, link in planted.wrong.items()),
    )


def fit_weights(data: Path) -> None:
    """The logistic regressions of checking/placing.py, from the pairs in TUNED_ON and without text models."""
    examples: dict[str, list[tuple[Signs, bool]]] = {"parent": [], "relation": []}
    for pair in (pair for pair in PAIRS if pair.name in TUNED_ON):
        planter = Planter(*pair.load(data))
        for kind in MISTAKES:
            planted, about_parents = planter.plant(kind, seed=1), kind in ("parent", "far")
            if len(planted.wrong) + len(planted.right) < FEWEST_TERMS:
                continue
            edit, placer = (
                Edit(planter.hierarchy, Hierarchy(planted.ontology)),
                Placer(planted.ontology, False),
            )
            wordings = Wordings(edit.after, placer.precedents)
            placing = placing_of(placer, wordings, edit, sorted(edit.touched & wordings.parsed.keys()))
            examples["parent" if about_parents else "relation"] += [
                (case.signs, case.stated not in planter.links[cls])
                for cls in placing.candidates
                for case in placing.cases(cls)
                if (case.stated.role == IS_A) == about_parents
            ]
    for name, rows in examples.items():
        signs, wrong = (np.array(column) for column in zip(*rows, strict=True))
        row(name, *minimize(loss, np.zeros(signs.shape[1]), (signs, wrong)).x)


def loss(weights: np.ndarray, signs: np.ndarray, wrong: np.ndarray) -> float:
    return np.logaddexp(0, np.where(wrong, -1, 1) * (signs @ weights)).sum() + weights @ weights / 2


def main() -> None:
    options = arguments(
        __doc__, list(MISTAKES), text="`yes` to use the text models", fit="`yes` to fit weights"
    )
    if options.fit == "yes":
        return fit_weights(options.data)
    results: dict[str, dict[str, tuple[float, ...]]] = {kind: {} for kind in options.only}
    row("mistake", "pair", "terms", "wrong ones flagged", "right ones flagged", "wrong ones mended")
    for pair in PAIRS:
        planter = Planter(*pair.load(options.data))
        for kind in options.only:
            planted = planter.plant(kind)
            if (count := len(planted.wrong) + len(planted.right)) >= FEWEST_TERMS:
                results[kind][pair.name] = found = rates(planted, planter.earlier, options.text == "yes")
                row(kind, pair.name, count, *map(float, found))
    for kind, by_pair in results.items():
        for title, names in (
            ("mean", by_pair.keys()),
            ("mean of those not tuned on", by_pair.keys() - TUNED_ON),
        ):
            columns = zip(*(by_pair[name] for name in names), strict=True)
            row(kind, title, "", *(float(mean(column)) for column in columns))


if __name__ == "__main__":
    main()
