"""The paper's recipe: its algebra against sampled points, its losses against worked values."""

import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import owlembed
from owlembed.embedding.boxes import Box, add, distance, erode, intersect, protrusion
from owlembed.embedding.embedding import Embedding
from owlembed.embedding.transbox import MISSING_AXIS, TransBox
from owlembed.logic.terms import AND, SOME, make, names_in
from owlembed.model.nested import NestedBatches, satisfied_share, stated
from tests.helpers import T, inline

CPU = torch.device("cpu")


def paper(**settings):
    return TransBox(owlembed.Settings(recipe="paper", **{"dim": 2} | settings))


def boxes(*rows):
    low, high = torch.tensor(rows, dtype=torch.float32).unbind(-1)
    return Box((low + high) / 2, (high - low) / 2)


interval = st.tuples(st.integers(-4, 4), st.integers(0, 4)).map(lambda pair: (pair[0], sum(pair)))
box = st.tuples(interval, interval).map(boxes)
GRID = torch.cartesian_prod(*[torch.arange(-9.0, 18)] * 2)


def inside(points, region):
    return ((points - region.centre).abs() <= region.offset).all(-1)


@given(box, box)
def test_the_boxes_of_restrictions_are_the_points_so_related(role, filler):
    related = inside(GRID[:, None] - GRID[inside(GRID, filler)], role)
    assert torch.equal(inside(GRID, add(role, filler)), related.any(1))
    assert torch.equal(inside(GRID, erode(role, filler)), related.all(1))


@given(box, box)
def test_the_box_of_a_chain_is_the_pairs_so_related(first, second):
    """x r y and y s 0, for some y."""
    middle = GRID[inside(GRID, second)]
    assert torch.equal(inside(GRID, add(first, second)), inside(GRID[:, None] - middle, first).any(1))


@given(box, box)
def test_the_loss_is_zero_just_where_one_box_holds_the_other(sub, sup):
    assert (paper().nf1(sub, sup) == 0) == bool(inside(GRID[inside(GRID, sub)], sup).all())
    assert (distance(sub, sup) == 0) == bool((inside(GRID, sub) & inside(GRID, sup)).any())


@given(box, box, box, box)
def test_masks_multiply_under_intersection_and_pass_through_restrictions(a, b, role, c):
    def meet(first, second):
        return ((first.centre - second.centre).abs() <= first.offset + second.offset).float()

    method = paper()
    inner = method.some(role, method.both(a, b))
    assert torch.equal(inner.mask, meet(a, b))
    assert torch.equal(method.both(c, inner).mask, meet(a, b) * meet(c, inner))
    assert torch.equal(paper(extended=False).both(a, b).mask, meet(a, b).amin().expand(1, 2))


def test_worked_losses():
    method = paper(regularizer=2)
    a, b = boxes([(0, 2), (0, 2)], [(0, 2), (0, 2)]), boxes([(1, 5), (-1, 3)], [(1, 5), (6, 8)])
    role, far = boxes([(-1, 1), (-1, 1)], [(-3, 3), (0, 0)]), boxes([(4, 5), (0, 1)], [(4, 5), (0, 1)])
    expected = {
        "nf1": (method.nf1(a, b), [1, math.hypot(1, 6)]),
        "margin": (paper(margin=1).nf1(a, b), [0, 5]),
        # In the second row a ⊓ b lacks the second axis, by 4: only the first counts, and the gap pulls.
        "left mask": (method.nf2(a, b, far), [math.hypot(3, 1), 3 + 4]),
        "right mask": (protrusion(far, intersect(a, b, masked=True)), [3, 3 + 0.5]),
        "some": (method.nf3(a, role, b), [0, 6]),
        "all": (method.nf3_all(a, role, b), [math.hypot(4, 2), math.hypot(2, 8)]),
        "nf4": (method.nf4(role, a, b), [2, math.hypot(4, 6)]),
        "disjoint": (method.disjoint(a, b), [math.hypot(1, 3), 1]),
        "chain": (method.chain(role, role, a), [math.hypot(2, 2), 6]),
        "negative": (method.negative(a, role, b), [1, (1 - 4) ** 2]),
        "cost": (
            method.cost(torch.tensor([1.0, 0]), [a], [role]),
            [(2 * 2**0.5 - 1) ** 2, (2 * 2**0.5 - 2) ** 2],
        ),
        "score": (
            method.paired(method.left(far), method.right(method.both(a, b))),
            [-math.hypot(3, 0.5), -3 - MISSING_AXIS],
        ),
    }
    for name, (found, values) in expected.items():
        assert found.tolist() == pytest.approx(values, abs=1e-4), name


def test_the_written_out_gradients_are_the_true_ones():
    generator = torch.Generator().manual_seed(0)
    parts = [
        torch.randn(shape, generator=generator, dtype=torch.float64, requires_grad=True)
        for shape in [(2, 3, 4)] * 2 + [(3, 4)] * 2
    ]
    for loss in (protrusion, distance):
        assert torch.autograd.gradcheck(lambda c, o, d, p, loss=loss: loss(Box(c, o), Box(d, p), 0.1), parts)


NAMES = inline(" ".join(f"SubClassOf(:{c} ObjectSomeValuesFrom(:{r} :A))" for c in "BCD" for r in "rs")).forms
expression = st.recursive(
    st.sampled_from([T + name for name in "ABCD"]),
    lambda inner: (
        st.tuples(st.just(SOME), st.sampled_from([T + "r", T + "s"]), inner)
        | st.lists(inner, min_size=2, max_size=3).map(lambda parts: make(AND, parts))
    ),
    max_leaves=8,
)


@given(st.lists(st.tuples(expression, expression), min_size=1, max_size=7))
def test_batches_give_the_losses_of_plain_recursion(pairs):
    method = paper(dim=3)
    values = method.initial(len(NAMES.concepts), 2, torch.Generator().manual_seed(1))
    embedding, everything = (
        Embedding(method, NAMES.concepts, NAMES.roles, [], values),
        method.boxes(values, None),
    )
    batches = NestedBatches([((sub, ()), (sup, ())) for sub, sup in pairs], 3, NAMES, CPU)
    found = [
        batches.losses(method, map(everything.take, batches.select(torch.tensor([n]))))
        for n in range(batches.count)
    ]
    losses, penalties = (torch.cat(parts)[: len(pairs)].tolist() for parts in zip(*found, strict=True))
    assert losses == pytest.approx([method.nf1(*map(embedding.box, pair)).item() for pair in pairs], abs=1e-4)
    classes = [[name for name in names_in(("", *pair)) if name in NAMES.concept_ids] for pair in pairs]
    assert penalties == pytest.approx(
        [sum(method.off_sphere(embedding.box(c)).item() for c in names) for names in classes], abs=1e-4
    )


def test_an_empty_filler_under_a_strengthened_role_is_never_satisfied():
    """∃all s.A is empty here. A negative offset must not widen the ∃all r around it."""
    method, every = paper(dim=1), {T + "r", T + "s"}
    offsets = torch.tensor([0, 0, 5, 0.1, 0, 0, 1, 1])[:, None]
    everything = Box(torch.zeros_like(offsets), offsets)
    batches = NestedBatches(
        [((T + "B", ()), ((SOME, T + "r", (SOME, T + "s", T + "A")), every))], 1, NAMES, CPU
    )
    assert batches.losses(method, map(everything.take, batches.select(torch.tensor([0]))))[0] >= 4


def test_nested_axioms_are_trained_without_helpers_and_marks_are_honoured():
    mark = "Annotation(<urn:owlembed:vocabulary#relatedToAll> :r)"
    body = """SubClassOf({} :A ObjectSomeValuesFrom(:r :B)) SubClassOf(:A ObjectSomeValuesFrom(:s :B))
        SubClassOf(ObjectIntersectionOf(:B ObjectSomeValuesFrom(:r :C)) :D)"""
    plain, marked = inline(body.format("")), inline(body.format(mark))

    def counts(ontology, enhance):
        rows, nested = stated(ontology, enhance)
        return [len(rows[form]) for form in ("nf3_all", "nf3", "nf2", "nf4")], len(nested)

    assert counts(plain, True) == ([2, 0, 0, 0], 1)
    assert counts(marked, True) == ([1, 1, 0, 0], 1)
    assert counts(marked, False) == counts(plain, False) == ([0, 2, 0, 0], 1)
    spared = inline(
        body.format("") + 'AnnotationAssertion(<urn:owlembed:vocabulary#exemptFromEnhancement> :s "true")'
    )
    assert counts(spared, True) == ([1, 1, 0, 0], 1)
    assert spared.fingerprint != plain.fingerprint != marked.fingerprint
    first, second = (
        owlembed.train(o, dim=4, ranker=False, device="cpu").embedding.values for o in (plain, marked)
    )
    assert not torch.equal(first, second)


def test_the_satisfied_share_counts_inclusions_between_sets_of_points():
    ontology = inline("""SubClassOf(:A :B) SubClassOf(:B :A) DisjointClasses(:A :C) SubClassOf(:C ObjectSomeValuesFrom(:r :A))
        SubClassOf(ObjectIntersectionOf(:B ObjectSomeValuesFrom(:r :A)) :A)""")
    forms = ontology.forms
    rows = {T + "A": [0, 1], T + "B": [0, 2], T + "C": [5, 1], T + "r": [3, 1]}
    values = torch.tensor(
        [rows.get(name, [0, 0]) for name in (*forms.concepts, *forms.roles)], dtype=torch.float32
    )
    # B ⊑ A fails. So does C ⊑ ∃r.A, which is [1, 5]; and B ⊓ ∃r.A, which is [1, 2], is not in A.
    assert satisfied_share(
        Embedding(paper(dim=1), forms.concepts, forms.roles, [], values), ontology
    ) == pytest.approx(0.4)


def test_the_default_rate_is_the_papers_at_the_papers_steps():
    assert owlembed.Settings(recipe="paper", steps=5000).rate == 0.0005
