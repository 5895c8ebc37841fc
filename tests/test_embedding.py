import math
from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy import sparse

import owlembed
from owlembed.embedding import softmax
from owlembed.embedding.boxes import Box, add, intersect, overlap, penetration, protrusion
from owlembed.embedding.sides import SCALE, left_side, right_side
from owlembed.embedding.softmax import Passes, SoftmaxTask, softmax_losses
from owlembed.embedding.table import Table
from owlembed.embedding.trainer import Trainer
from owlembed.embedding.transbox import RankingTransBox
from owlembed.embedding.words import split_words, tokens
from owlembed.owl.query import parse
from owlembed.ranking import pools, scoring, space
from owlembed.ranking.tables import OntologyTables
from tests.helpers import T, inline


def intervals(*ends):
    low, high = torch.tensor(ends, dtype=torch.float32).T[..., None]
    return Box((low + high) / 2, (high - low) / 2)


def same(first, second):
    return all(map(torch.allclose, first[:2], second[:2]))


def test_worked_values():
    first, second = intervals((0, 2), (2, 3), (0, 1)), intervals((1, 5), (1, 5), (3, 4))
    assert protrusion(first, second).tolist() == [1, 0, 3]
    assert overlap(first, second).tolist() == penetration(first, second).tolist() == [1, 2, 0]
    assert same(intersect(first, second), intervals((1, 2), (2, 3), (2, 2)))
    assert same(add(first, second), intervals((1, 7), (3, 8), (3, 5)))


def test_the_matrix_product_is_the_formula():
    generator, method = torch.Generator().manual_seed(0), RankingTransBox(owlembed.Settings())
    sub, sup = (
        method.boxes(torch.randn(n, 12, generator=generator), torch.zeros(n, 1, dtype=torch.bool))
        for n in (3, 4)
    )
    c, o = sub.centre[:, None], sub.offset[:, None]
    terms = ((c - sup.centre) ** 2 + o**2) / sup.offset**2 + 2 * (sup.offset / o).log() - 1
    assert torch.allclose(method.left(sub) @ method.right(sup).T, -SCALE * terms.sum(-1), atol=1e-4)


def test_an_intersection_for_ranking_keeps_some_width():
    method = RankingTransBox(owlembed.Settings(narrowest=0.5))
    found = method.both(intervals((0, 4), (0, 4), (0, 2)), intervals((1, 9), (3, 9), (4, 9)))
    assert same(found, intervals((1, 4), (2.5, 4.5), (2.5, 3.5)))


def test_the_score_knows_direction():
    method, small, large = RankingTransBox(owlembed.Settings()), intervals((-1, 1)), intervals((-2, 2))
    assert (method.left(small) @ method.right(large).T).item() == pytest.approx(
        -SCALE * (2 * math.log(2) - 0.75)
    )
    assert (method.left(large) @ method.right(small).T).item() == pytest.approx(
        -SCALE * (3 - 2 * math.log(2))
    )


def test_a_nested_expression_gets_its_box_by_composition(orchard, model):
    def box(text):
        return model.embedding.box(parse(text, orchard.names))

    def role(text):
        return model.embedding.role_boxes.take(
            torch.tensor([orchard.forms.role_ids[orchard.names.resolve(text, "P")]])
        )

    both = model.embedding.method.both
    inner = both(box("fruit"), add(role("part_of"), box("tree")))
    assert same(
        box("jam and made_from some (fruit and part_of some tree)"),
        both(box("jam"), add(role("made_from"), inner)),
    )


@pytest.mark.parametrize("exact", [True, False], ids=["cut", "padded"])
def test_an_update_is_rowwise_adagrad_on_the_touched_rows_alone(exact):
    generator = torch.Generator().manual_seed(0)
    values, gradient = torch.randn(6, 4, generator=generator), torch.randn(3, 4, generator=generator)
    table = Table(values.clone(), sparse.csr_array(np.array([[1, 1, 0], [0, 1, 0], [0, 0, 1]], np.float32)))
    table._exact = exact
    half = 2**-0.5
    bags = torch.tensor([[1, 0, 0, half, half, 0], [0, 1, 0, 0, 1, 0], [1, 0, 0, half, half, 0]])
    lookup = table.lookup(torch.tensor([0, 1, 0]))
    assert torch.allclose(table.gather(lookup), bags @ values, atol=1e-6)
    table.update(lookup, gradient, 0.1)
    dense = bags.T @ gradient
    assert torch.allclose(
        table.values, values - 0.1 * dense / (dense.square().mean(1, keepdim=True) + 1e-10).sqrt(), atol=1e-6
    )
    assert torch.equal(table.values[[2, 5]], values[[2, 5]])


@pytest.mark.parametrize("rowwise", [True, False])
def test_a_rarely_touched_row_moves_as_far_as_under_dense_adam(rowwise):
    dense, table = (
        torch.zeros(2, 4, requires_grad=True),
        Table(torch.zeros(2, 4), memory=0.999, rowwise=rowwise),
    )
    adam = torch.optim.Adam([dense], lr=0.01)
    for step in range(2000):
        rows = torch.tensor([0, 1] if step % 100 == 50 else [0])
        dense.grad = torch.zeros(2, 4).index_fill_(0, rows, 1.0)
        adam.step()
        table.update(table.lookup(rows), torch.ones(len(rows), 4), 0.01)
        if step == 700:
            table.rescale()
    assert torch.allclose(table.values, dense, rtol=0.03)


def test_words():
    assert split_words("HTTPServerLog2") == ("http", "server", "log", "2")
    assert split_words("mRNA 5'-end") == ("mrna", "5", "end")
    assert tokens(("left", "arm")) == {"left", "arm", "^ left", "left arm", "arm $"}


def test_every_normal_form_is_trained_and_individuals_are_points():
    forms = inline("""
        SubClassOf(:A :B) SubClassOf(ObjectIntersectionOf(:B :C) :D) SubClassOf(:A ObjectSomeValuesFrom(:r :C))
        ObjectPropertyDomain(:r :B) DisjointClasses(:E :F) SubObjectPropertyOf(:p :q) ReflexiveObjectProperty(:w)
        SubObjectPropertyOf(ObjectPropertyChain(:s :t) :u) ObjectPropertyRange(:v :G) ClassAssertion(:A :a)""").forms
    trainer = Trainer(RankingTransBox(owlembed.Settings(dim=8)), forms, torch.device("cpu"))
    trainer.table.values[:, :8] *= 5
    one_pass = Passes(trainer, forms.rows)
    rows = one_pass.rows

    def violations():
        boxes = trainer.method.boxes(trainer.table.values, trainer.points)
        other = [form for form in rows if not form.startswith("nf")]
        return [trainer.method.loss(form)(*map(boxes.take, rows[form].T)).item() for form in other]

    before, losses = violations(), [one_pass() for _ in range(30)]
    assert all(after < start / 2 for start, after in zip(before, violations(), strict=True) if start)
    assert sum(map(bool, before)) >= 4
    assert losses[-1] < losses[0]
    assert not trainer.embedding().box(("ObjectOneOf", T + "a")).offset.any()


def test_the_written_out_softmax_is_cross_entropy():
    generator = torch.Generator().manual_seed(0)
    lefts, rights = sides = [
        torch.randn((rows, 4), generator=generator, dtype=torch.float64, requires_grad=True)
        for rows in (8, 9)
    ]
    places, excluded = torch.tensor([[0], [2], [4]]), torch.tensor([[1.0], [0], [1]], dtype=torch.float64)
    tasks = [
        SoftmaxTask(0, slice(3), slice(3, 9), places, excluded),
        SoftmaxTask(1, slice(1, 3), slice(3, 8), places[1:], excluded[1:]),
    ]
    true, by_left, by_right = (
        (lefts[:3] * rights[:3]).sum(1),
        lefts[:3] @ rights[3:].T,
        rights[1:3] @ lefts[3:].T,
    )
    by_left[0, 0] = by_left[2, 4] = by_right[1, 4] = -math.inf
    expected = [
        -torch.cat([own[:, None], logits], dim=1).log_softmax(1)[:, 0]
        for own, logits in ((true, by_left), (true[1:], by_right))
    ]
    assert torch.allclose(softmax_losses(*sides, 3, tasks, torch.float64), torch.cat(expected))
    assert torch.autograd.gradcheck(lambda *given: softmax_losses(*given, 3, tasks, torch.float64), sides)


@pytest.mark.parametrize("side", [left_side, right_side])
def test_the_written_out_gradients_of_the_sides(side):
    centre, offset = torch.rand((2, 3, 2, 5), generator=torch.Generator().manual_seed(0), dtype=torch.float64)
    offset[0, 0] = 0  # a point
    assert torch.autograd.gradcheck(side, (centre.requires_grad_(), offset.requires_grad_()))


def test_pooled_search_gives_exact_scores_and_most_of_the_best(orchard, model, monkeypatch):
    tables = OntologyTables.of(orchard, words=True)
    found, ids = tables.search(model.embedding), np.flatnonzero(orchard.eligible)
    known, lefts = tables.structure.ancestors, model.embedding.left_sides(ids)
    exact = found.classes.best(lefts, known[ids], 3)
    scores = model.embedding.compare(lefts, model.embedding.rights).numpy()
    allowed = np.where(orchard.eligible & (known[ids].toarray() == 0), scores, -np.inf)
    assert np.allclose(exact.scores, np.sort(allowed)[:, :-4:-1], atol=1e-2)
    for name, value in {
        "MOST_EXACT": 0,
        "_SMALLEST_POOL": 16,
        "_REGION": 100,
        "_GROUP": 8,
        "_SAMPLING": 2,
    }.items():
        monkeypatch.setattr(pools, name, value)
    pooled = found.pooled(found.classes, ids, known, 3)
    joined = replace(model.scorer_over(tables), sweeping=True).concepts(ids).best_classes
    for best in (pooled, joined):
        assert np.allclose(best.scores, np.take_along_axis(allowed, best.columns, 1), atol=1e-2)
    for scores, columns in zip(*joined, strict=True):
        assert len(set(columns[np.isfinite(scores)])) == np.isfinite(scores).sum()
    of_pools, with_neighbours = (
        (best.columns[:, 0] == exact.columns[:, 0]).mean() for best in (pooled, joined)
    )
    assert 0.5 < of_pools < with_neighbours
    assert with_neighbours > 0.9


@pytest.mark.parametrize("answers", ["classes", "restrictions"])
def test_a_search_in_bfloat16_gives_exact_scores_and_nearly_all_of_the_best(
    orchard, model, monkeypatch, answers
):
    tables, ids = OntologyTables.of(orchard, words=True), np.flatnonzero(orchard.eligible)
    exact = getattr(model.scorer_over(tables).concepts(ids), f"best_{answers}")
    monkeypatch.setattr(space, "quick_type", lambda _: torch.bfloat16)
    monkeypatch.setattr(space, "_WORTH_ROUNDING", 0)
    rough = getattr(model.scorer_over(tables).concepts(ids), f"best_{answers}")
    same = rough.columns == exact.columns
    assert same.mean() > 0.95
    assert np.allclose(rough.scores[same], exact.scores[same], atol=1e-2)


def test_training_in_bfloat16_learns_as_much(orchard, monkeypatch):
    losses = []
    for rounding in (torch.float32, torch.bfloat16):
        monkeypatch.setattr(softmax, "quick_type", lambda _, rounding=rounding: rounding)
        losses.append(owlembed.train(orchard, ranker=False, device="cpu").history[-1]["loss"])
    assert losses[1] == pytest.approx(losses[0], rel=0.1)


def test_threads_change_no_result(orchard, model, monkeypatch):
    alone = owlembed.suggest(orchard, model, top=10)
    monkeypatch.setattr(scoring, "_BATCH", 40)
    monkeypatch.setattr(torch, "get_num_threads", lambda: 3)
    monkeypatch.setattr(torch, "set_num_threads", lambda _: None)
    shared = owlembed.suggest(orchard, model, top=10)
    assert [(row.id, row.score) for row in shared] == [
        (row.id, pytest.approx(row.score, abs=0.01)) for row in alone
    ]
