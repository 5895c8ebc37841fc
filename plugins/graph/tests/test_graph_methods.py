import math
import os
import subprocess
import sys

import numpy as np
import pytest
import safetensors.torch
import torch
from owlembed_graph.training import edge_loss
from owlembed_graph.triples import ConvE, DistMult, OrderE, TransD, TransE

import owlembed
from owlembed.embedding.registry import load_method
from owlembed.logic.normal import nominal
from owlembed.support.errors import ModelError, QueryError, UsageError
from tests.helpers import T, inline

OWL2VEC = ["owl2vec", "owl2vec-transd", "owl2vec-distmult", "owl2vec-conve"]
NAMES = [*OWL2VEC, "cate", "cate-transd", "cate-distmult", "cate-conve", "cate-ordere"]
CPU = torch.device("cpu")
# Each group has three subclasses, a member, and a link to the next group.
GROUPS = inline(
    " ".join(
        f"SubClassOf(:A{i} :G{i}) SubClassOf(:B{i} :G{i}) SubClassOf(:C{i} :G{i}) ClassAssertion(:A{i} :x{i}) "
        f"SubClassOf(:G{i} ObjectSomeValuesFrom(:{'rs'[i % 2]} :G{(i + 1) % 6}))"
        for i in range(6)
    )
)


def start(name, **changes):
    settings = owlembed.Settings(**{"method": name, "dim": 16, "steps": 20, "batch": 32} | changes)
    return load_method(name).of(settings).run(GROUPS, CPU)


@pytest.mark.parametrize(
    ("model", "heads", "relation", "tails", "expected"),
    [
        (TransE, [[0, 0], [3, 0]], [0, 4], [[0, 4], [3, 0]], [[0, -5], [-3, -4]]),
        (DistMult, [[1, 2], [3, 0]], [2, -1], [[1, 1], [0, 5]], [[0, -10], [6, 0]]),
        (OrderE, [[1, 1], [4, 5]], [9, 9], [[4, 5], [0, 3]], [[-5, -2], [0, 0]]),
        # The heads project to (.5, .5) and, clipped, to (.6, .8); the tails to (0, 0) and (1, 0).
        (TransD, [[0.5, 0, 1, 0], [3, 4, 0, 0]], [1, 0, 0, 1], [[0, 0, 1, 1], [1, 0, 0, 1]], [[-2.5, -0.5], [-3.2, -1]]),
    ],
)  # fmt: skip
def test_worked_scores(model, heads, relation, tails, expected):
    heads, relation, tails, expected = (torch.tensor(x).float() for x in (heads, relation, tails, expected))
    torch.testing.assert_close(model(2).matrix(heads, relation, tails), expected)
    torch.testing.assert_close(model(2)(heads[:, None], relation[None, None], tails[None]), expected)


@pytest.mark.parametrize(
    ("ours", "options"),
    [
        (TransE, {"scoring_fct_norm": 2}),
        (TransD, {}),
        (DistMult, {"regularizer": None}),
        (ConvE, {"output_channels": 10, "embedding_height": 16, "embedding_width": 16}),
    ],
)
def test_scores_are_those_of_pykeens_models(ours, options):
    from pykeen import models
    from pykeen.triples import CoreTriplesFactory

    factory = CoreTriplesFactory.create(torch.tensor([[0, 0, 29], [1, 1, 2]]), 30, 2)
    theirs = getattr(models, ours.__name__)(triples_factory=factory, embedding_dim=256, random_seed=0, **options).eval()  # fmt: skip
    model = ours(256).eval()
    if ours is ConvE:
        model.network.load_state_dict(theirs.interaction.state_dict())
        torch.nn.init.normal_(*theirs.entity_representations[1].parameters())
    entities, relations = (
        torch.column_stack([part() for part in parts])
        for parts in (theirs.entity_representations, theirs.relation_representations)
    )
    relation = torch.nn.functional.pad(relations[1], (0, model.width - relations.shape[1]))
    expected = theirs.score_t(torch.tensor([[head, 1] for head in range(5)]))
    torch.testing.assert_close(model.matrix(entities[:5], relation, entities), expected, atol=1e-4, rtol=1e-4)


def test_worked_loss():
    loss = edge_loss(torch.tensor([[1.1, 0, 2], [0, 1, 2.8], [3.1, 0, 0]]), margin=-0.1)
    assert loss.tolist() == pytest.approx([math.log(1 + math.exp(x)) for x in (0, 2, -3)], abs=1e-6)


def test_each_question_is_asked_with_its_relation():
    embedding, forms = start("owl2vec").embedding(), GROUPS.forms
    is_a, of_type, _, s = embedding.method.weights["relations"]
    a, g, x = (forms.concept_ids[term] for term in (T + "A0", T + "G3", nominal(T + "x0")))
    vectors = embedding.values[: len(forms.concepts), :-1]
    some = embedding.some(np.array([1]), np.array([g]))
    lefts = torch.cat([embedding.lefts[[a, x]], embedding.left(some)])

    def score(head, relation, tail):
        return pytest.approx(-(vectors[head] + relation - vectors[tail]).norm().item(), abs=1e-5)

    under_class = [score(a, is_a, g), score(x, of_type, g), score(g, s, g)]
    assert embedding.compare(lefts, embedding.rights[[a, g]])[:, 1].tolist() == under_class
    assert embedding.compare(lefts[:2], embedding.right(some))[:, 0].tolist() == [
        score(a, s, g),
        score(x, s, g),
    ]
    assert embedding.compare(lefts[2:], embedding.rights[[a]]).item() == score(a, s, g)  # ∃s.G ⊑ A
    for call in (embedding.compare, embedding.paired):
        with pytest.raises(QueryError, match="cannot score"):
            call(lefts, embedding.right(some))


@pytest.mark.parametrize("name", OWL2VEC)
def test_a_score_does_not_depend_on_the_batch(name):
    run = start(name)
    run.advance(5)
    embedding = run.embedding()
    some = embedding.right(embedding.some(np.array([1, 0, 1]), np.array([4, 5, 6])))
    for lefts, rights in (
        (embedding.lefts, torch.cat([some[:1], embedding.rights[-9:], some[1:]])),
        (torch.cat([some, embedding.lefts[-9:]]), embedding.rights),
    ):
        one_by_one = torch.stack([embedding.paired(left[None], rights) for left in lefts])
        torch.testing.assert_close(embedding.compare(lefts, rights), one_by_one, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("name", NAMES)
def test_it_learns_the_edges_and_survives_saving(name, tmp_path):
    model = owlembed.train(GROUPS, method=name, dim=32, steps=300, batch=64, rate=0.02, folder=tmp_path, device="cpu")  # fmt: skip
    rows = GROUPS.forms.rows["nf1"]
    scores = model.embedding.answer_scores("nf1", rows)
    true = scores[np.arange(len(rows)), rows[:, 1]][:, None]
    assert (scores[:, GROUPS.forms.named] > true).float().mean() < 0.2  # chance is a half
    assert torch.equal(owlembed.load_model(tmp_path, "cpu").embedding.answer_scores("nf1", rows), scores)


@pytest.mark.parametrize("name", ["owl2vec-conve", "cate-transd"])
def test_a_run_resumes_exactly_and_leaves_the_global_generator_alone(name):
    before, whole = torch.get_rng_state(), start(name)
    whole.advance(10)
    saved, early = safetensors.torch.save(whole.state()), whole.embedding()
    kept = early.compare(early.lefts, early.rights)
    whole.advance(10)
    assert torch.equal(torch.get_rng_state(), before)
    assert torch.equal(early.compare(early.lefts, early.rights), kept)
    torch.rand(1)
    resumed, again, other = start(name), start(name), start(name, seed=1)
    resumed.restore(safetensors.torch.load(saved))
    for run, times in ((resumed, 1), (again, 2), (other, 2)):
        for _ in range(times):
            run.advance(10)
        assert all(torch.equal(t, whole.state()[key]) for key, t in run.state().items()) == (run is not other)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("name", NAMES)
def test_a_model_trained_on_a_gpu_scores_alike_on_the_cpu(name, tmp_path):
    model = owlembed.train(GROUPS, method=name, dim=32, steps=200, folder=tmp_path, device="cuda")
    assert model.history[-1]["loss"] < model.history[0]["loss"]
    found = [m.embedding.answer_scores("nf1", GROUPS.forms.rows["nf1"]).cpu() for m in (model, owlembed.load_model(tmp_path, "cpu"))]  # fmt: skip
    torch.testing.assert_close(*found, atol=0.02, rtol=0.02)


def test_refusals():
    for name, changes, message in (
        ("owl2vec-conve", {"dim": 17}, "into an image"),
        ("cate", {"negatives": 0}, "without negatives"),
        ("cate", {"membership": "similarity"}, "geometric"),
    ):
        with pytest.raises(UsageError, match=message):
            start(name, **changes)
    with pytest.raises(ModelError, match="no edge"):
        owlembed.train(inline("SubClassOf(ObjectIntersectionOf(:A :B) :C)"), method="owl2vec")
    with pytest.raises(QueryError, match="only A ⊑ B;"):
        start("cate").embedding().require("nf3")


def test_importing_leaves_nothing_in_the_home_folder(tmp_path):
    code = "import os, owlembed_graph.methods; assert 'PYSTOW_HOME' not in os.environ"
    environment = {key: value for key, value in os.environ.items() if key != "PYSTOW_HOME"}
    subprocess.run([sys.executable, "-c", code], env=environment | {"HOME": str(tmp_path)}, check=True)
    assert {path.name for path in tmp_path.iterdir()} <= {".nv"}  # that one is the CUDA driver's
