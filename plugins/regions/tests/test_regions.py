"""Each loss against values worked out by hand, on two rows at a time."""

import math

import pytest
import torch

from owlembed import Settings
from owlembed.embedding.boxes import Box
from owlembed.embedding.registry import load_method


def method(name, **settings):
    return load_method(name).of(Settings(method=name, **{"margin": 0} | settings))


def close(found, *expected):
    assert found.tolist() == pytest.approx(expected, abs=1e-4)


def balls(*rows):
    """Each row is x, y and a radius."""
    return Box(*torch.tensor(rows, dtype=torch.float32).split([2, 1], dim=1))


def boxes(*rows):
    """Each row is the (low, high) of each axis."""
    low, high = torch.tensor(rows, dtype=torch.float32).unbind(-1)
    return Box((low + high) / 2, (high - low) / 2)


def test_elem():
    m, a, b = method("elem"), balls((0, 0, 1), (0, 0, 1)), balls((3, 4, 2), (0, 1, 3))
    c, r = balls((0, 4, 9), (0, 0, 0)), balls((3, 0, 0), (0, -9, 0))
    close(m.nf1(a, b), 4, 0)
    close(method("elem", margin=0.5).nf1(a, b), 3.5, 0)
    close(m.nf2(a, b, c), 2 + 3 + 1, 0)
    close(m.nf3(a, r, b), 3, 8)
    close(m.nf4(r, a, b), math.hypot(6, 4) - 3, 4)
    close(m.disjoint(a, b), 0, 3)
    close(m.empty(b), 2, 3)
    close(m.empty_some(r, b), 2, 3)
    close(m.cost(torch.tensor([1.0, 2]), [a, b], [r]), 1 + 1 + 4, 2 + 1 + 0)
    close(m.negative(a, balls((3, 2, 0), (0, -9, 0)), b), 1 + 5, 0 + 1)
    assert m.loss("subrole") is None


def test_emelpp():
    m, r, s = method("emelpp"), balls((1, 0, 0), (0, 2, 0)), balls((0, 1, 0), (0, 1, 0))
    close(m.subrole(r, s), math.sqrt(2) + 1, 1)
    close(m.chain(r, s, balls((1, 1, 0), (4, 0, 0))), 0, 5 + 1)
    close(m.cost(torch.zeros(2), [], [r, s]), 0, 1)


def test_elbe():
    m = method("elbe")
    a, b = boxes([(0, 2), (0, 2)], [(0, 2), (0, 2)]), boxes([(1, 5), (-1, 3)], [(5, 6), (6, 8)])
    r = boxes([(1, 1), (0, 0)], [(2, 2), (0, 0)])
    close(m.nf1(a, b), 1, math.hypot(5, 6))
    # The second pair misses by 3 and 4, and its gap [2, 5] x [2, 6] sticks out of a by as much.
    close(m.nf2(a, b, a), 0, 5 + 5)
    close(m.nf3(a, r, b), 0, math.hypot(3, 6))
    close(m.nf4(r, a, b), 0, math.hypot(5, 4))
    close(m.disjoint(a, b), math.hypot(1, 3), 0)
    close(m.negative(a, r, b), 4, (2 - math.hypot(1, 4)) ** 2)
    close(m.empty(a), math.sqrt(2), math.sqrt(2))
    close(m.cost(torch.tensor([2.0, 3]), [a], []), 4, 9)


def test_box2el():
    """With one dimension, the second axis is a class's bump or a role's tail."""
    m = method("box2el", dim=1, distance=5, regularizer=0.5)
    a, b = boxes([(0, 2), (1, 1)], [(0, 2), (-4, -4)]), boxes([(3, 4), (2, 2)], [(1, 3), (0, 0)])
    r, s = boxes([(2, 4), (4, 5)], [(1, 5), (0, 9)]), boxes([(0, 9), (0, 4)], [(1, 5), (2, 3)])
    close(m.nf1(a, b), 3, 1)
    close(m.nf2(a, b, a), 1 + 1, 0)
    close(m.nf3(a, r, b), 0, (1 + 3) / 2)
    close(m.nf4(r, a, b), 2, 6)
    close(m.subrole(r, s), 1 / 2, 6 / 2)
    close(m.chain(s, r, r), 5 / 2, 0)
    close(m.negative(a, r, b), 25 + 25, 25 + 16)
    close(m.empty_some(r, a), 1, 2)
    assert m.decay(a) == 0.5 * (1 + 4) / 2
    assert m.compare(m.left(a), m.right(b)).tolist() == [[-2.5, -1], [-2.5, -1]]
    close(m.paired(m.left(a), m.right(m.some(r, b))), 0, -(2 + 6.5))
    close(m.paired(m.left(m.some(r, a)), m.right(b)), -1.5, -5)


def soft(width):
    return math.log1p(math.exp(width))


def test_boxel():
    """A role's interval is (t, t + k)."""
    m, a, b = method("boxel", dim=1), boxes([(0, 2)], [(0, 2)]), boxes([(-1, 3)], [(1, 5)])
    r, s = boxes([(1, 3)], [(0, 0.5)]), boxes([(3, 4)], [(2, 2.25)])
    close(m.nf1(a, b), 0, 1 - soft(1) / soft(2))
    close(m.nf2(a, b, boxes([(1, 9)], [(4, 9)])), 1 - soft(1) / soft(2), 1 - soft(-2) / soft(1))
    close(m.nf3(a, r, b), 1 - soft(2) / soft(4), 1 - soft(0) / soft(1))
    close(m.nf4(r, a, b), 0, 1 - soft(3) / soft(4))
    close(m.disjoint(a, b), 1 / soft(4), soft(1) / soft(2) / soft(4))
    close(m.subrole(r, s), 2 + 1, 2 + 1)
    close(m.chain(r, s, r), 3 + 0, 2 + 0)
    close(m.cost(torch.zeros(2), [a, b], []), 1 + 3, 1 + 4)
    close(m.negative(a, r, b), soft(2) / soft(4) + 4, soft(0) / soft(1) + 5)
    close(m.paired(m.left(a), m.right(b)), 0, math.log(soft(1) / soft(2)))


def test_boxel_keeps_a_slope_in_high_dimensions():
    m = method("boxel", dim=200)
    rows = m.initial(4, 0, torch.Generator().manual_seed(0)).requires_grad_()
    m.nf1(*m.boxes(rows, None).split([2, 2])).sum().backward()
    assert rows.grad.abs().amax(1).min() > 0
