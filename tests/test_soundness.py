"""At zero loss the boxes are a model. Axioms are checked here point by point, with none of the box algebra."""

from itertools import product

import numpy as np
import pytest

import owlembed
from owlembed.vectors import vectors
from tests.helpers import ROOT

FAMILY = owlembed.load(ROOT / "examples" / "family.ofn")
PAPER = {"recipe": "paper", "dim": 2, "regularizer": 0, "negatives": 0, "least_offset": 0.2, "device": "cpu"}
SLACK = 1e-4  # for rounding. Boxes are open, so disjoint ones may touch.


class Interpretation:
    def __init__(self, model):
        found = vectors(FAMILY, model)
        self.boxes = {
            iri: (centre - offset, centre + offset)
            for iri, centre, offset in zip(found.iri, found.centre, found.offset, strict=True)
        }
        # Membership is hardest just inside and just outside the sides of boxes.
        sides = np.concatenate(list(self.boxes.values()))
        marks = np.concatenate(
            [sides - 3 * SLACK, sides + 3 * SLACK, np.linspace(sides.min(0), sides.max(0))]
        )
        self.points = np.array(list(product(*marks.T)))

    def within(self, name, points, slack):
        low, high = self.boxes[name]
        return ((low - slack < points) & (points < high + slack)).all(axis=1)

    def members(self, term, slack):
        match term:
            case "ObjectIntersectionOf", *parts:
                return np.all([self.members(part, slack) for part in parts], axis=0)
            case "ObjectSomeValuesFrom", role, filler:
                # The likeliest successor is the point of the filler nearest to x minus the role's centre.
                successors = (self.points - np.mean(self.boxes[role], axis=0)).clip(*self.boxes[filler])
                return self.within(role, self.points - successors, slack)
        return self.within(term, self.points, slack)

    def includes(self, sub, sup):
        return self.members(sup, SLACK)[self.members(sub, -SLACK)].all()

    def satisfies(self, axiom):
        kind, first, second = axiom
        if kind == "DisjointClasses":
            return not (self.members(first, -SLACK) & self.members(second, -SLACK)).any()
        return self.includes(first, second) and (kind == "SubClassOf" or self.includes(second, first))


@pytest.fixture(scope="module")
def trained():
    model = owlembed.train(FAMILY, steps=1200, rate=0.03, **PAPER)
    assert model.history[-1]["loss"] < 1e-10
    return Interpretation(model)


def test_every_axiom_holds_and_no_class_is_empty(trained):
    assert len(FAMILY.axioms) == 7
    assert [axiom for axiom in FAMILY.axioms if not trained.satisfies(axiom)] == []
    assert all(trained.members(name, -SLACK).any() for name in FAMILY.entities["C"])


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("Father DisjointWith Mother", True),
        ("Father SubClassOf hasChild some Child", True),
        ("Child SubClassOf hasParent some Male", True),
        ("Parent SubClassOf Male", False),
        ("Male EquivalentTo Father and Female", False),
        ("Male DisjointWith Parent", False),
    ],
)
def test_what_follows_holds_and_what_contradicts_does_not(trained, text, holds):
    assert trained.satisfies(FAMILY.parse_axiom(text)) == holds


def test_enhancement_relates_every_child_to_every_father(trained):
    child, father, has_parent = ("http://example.org/family#" + n for n in ("Child", "Father", "hasParent"))
    xs, ys = (np.array(list(product(*np.transpose(trained.boxes[name])))) for name in (child, father))
    assert trained.within(has_parent, (xs[:, None] - ys).reshape(-1, 2), SLACK).all()


def test_untrained_boxes_satisfy_few_axioms():
    untrained = Interpretation(owlembed.train(FAMILY, steps=1, **PAPER))
    assert sum(map(untrained.satisfies, FAMILY.axioms)) <= 2
