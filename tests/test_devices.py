"""Every path on a GPU: a real one where there is one, and a fake one everywhere."""

import math

import pytest
import torch

import owlembed
from owlembed.embedding import devices
from owlembed.embedding.registry import load_method
from owlembed.embedding.softmax import Passes
from owlembed.embedding.trainer import Trainer
from owlembed.embedding.transbox import RankingTransBox
from owlembed.model.nested import satisfied_share
from owlembed.model.steps import start_run
from tests import fake_cuda
from tests.helpers import ORCHARD, every_form

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
PUBLISHED = [
    {"recipe": "paper"},
    {"recipe": "paper", "extended": False, "membership": "similarity"},
    *({"method": name} for name in ("elem", "emelpp", "elbe", "boxel", "box2el")),
]
published = pytest.mark.parametrize("settings", PUBLISHED, ids=lambda s: "-".join(map(str, s.values())))


@pytest.fixture
def fake(monkeypatch):
    monkeypatch.setattr(torch, "Generator", fake_cuda.Generator)
    monkeypatch.setattr(devices, "_WARM_UP", math.inf)  # there is nothing to record a graph on
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda _: (1 << 24, 1 << 30))
    for name in ("memory_reserved", "memory_allocated"):
        monkeypatch.setattr(torch.cuda, name, lambda _: 0)
    with fake_cuda.FakeCuda() as mode:
        yield mode


@pytest.fixture(params=["fake", pytest.param("real", marks=needs_gpu)])
def gpu(request):
    if request.param == "fake":
        request.getfixturevalue("fake")
    return "cuda"


def test_the_fake_gpu_fails_as_a_real_one_does(fake):
    tensor = torch.ones(2, device="cuda") + 1
    with pytest.raises(AssertionError, match="two devices"):
        tensor + torch.ones(2)
    with pytest.raises(AssertionError, match="NumPy"):
        tensor.numpy()
    assert (tensor.device.type, tensor.cpu().numpy().tolist(), fake.waits) == ("cuda", [2, 2], 1)


@published
def test_no_step_of_a_published_recipe_waits_for_the_gpu(fake, settings):
    settings = owlembed.Settings(dim=4, batch=2, **settings)
    run = start_run(load_method(settings.method).of(settings), every_form(), fake_cuda.GPU)
    fake.waits = 0
    assert math.isfinite(run.advance(5))
    assert fake.waits == 1  # for the mean loss


def test_no_step_of_the_ranking_recipe_waits_for_the_gpu(fake):
    forms = every_form().forms
    words = [("red", "oak")[: i % 3] for i in range(len(forms.concepts))]
    one_pass = Passes(
        Trainer(RankingTransBox(owlembed.Settings(dim=4)), forms, fake_cuda.GPU, words), forms.rows
    )
    fake.waits = 0
    assert math.isfinite(one_pass())
    assert (one_pass.steps, fake.waits) == (12, 1)


def test_the_main_job_runs_on_a_gpu_and_its_model_opens_on_the_cpu(gpu, orchard):
    model = owlembed.train(orchard, dim=16, passes=2, device=gpu, folder="m")
    assert model.embedding.device.type == "cuda"
    assert 0 <= satisfied_share(model.embedding, orchard) < 1
    on_cpu = owlembed.load_model("m", "cpu")
    for question in (
        {"kinds": ["subclass", "relation", "definition"]},
        {"query": "jam and made_from some pome"},
        {"query": "tea SubClassOf made_from some (leaf and part_of some ?)"},
        {"query": "tea SubClassOf made_from some (leaf and part_of some tree)"},
        {"new_term": "fig jam"},
    ):
        first, second = (owlembed.suggest(orchard, m, top=3, **question) for m in (model, on_cpu))
        assert [row.score for row in first] == pytest.approx([row.score for row in second], abs=0.02)
    gaps = list(map(orchard.parse_axiom, ORCHARD.with_name("orchard-gaps.txt").read_text().splitlines()[1:]))
    first, second = (owlembed.evaluate(orchard, m, gaps)["tasks"]["all"]["filtered"] for m in (model, on_cpu))
    assert first == pytest.approx(second, rel=0.1)
    grown = orchard.with_axioms(orchard.axioms | set(gaps))
    assert owlembed.update(model, grown).drift > 0


@published
def test_a_published_ensemble_ranks_alike_on_both_devices(gpu, orchard, settings):
    rest, test = owlembed.holdout(orchard, 0.2)
    model = owlembed.train(rest, dim=8, steps=10, models=2, valid=test, device=gpu, folder="m", **settings)
    first, second = (
        owlembed.evaluate(rest, m, test)["tasks"]["all"]["filtered"]["mean_rank"]
        for m in (model, owlembed.load_model("m", "cpu"))
    )
    assert first == pytest.approx(second, rel=0.01)


@needs_gpu
@published
def test_replayed_steps_do_what_the_cpus_steps_do(settings):
    """With no negatives, and whole forms in each batch, no step draws anything that matters."""
    settings = owlembed.Settings(dim=8, negatives=0, regularizer=0, steps=10, **settings)
    on_cpu, on_gpu = (
        start_run(load_method(settings.method).of(settings), every_form(), torch.device(name))
        for name in ("cpu", "cuda")
    )
    on_gpu.table.values.copy_(on_cpu.table.values)
    assert on_gpu.advance(10) == pytest.approx(on_cpu.advance(10), rel=1e-3)
    assert torch.allclose(on_gpu.table.values.cpu(), on_cpu.table.values, atol=2e-3)


@needs_gpu
def test_a_gpu_model_finds_the_gaps(orchard):
    gaps = set(map(orchard.parse_axiom, ORCHARD.with_name("orchard-gaps.txt").read_text().splitlines()[1:]))
    found = owlembed.suggest(orchard, owlembed.train(orchard, device="cuda"), top=15)
    assert len(gaps & {row.axiom for row in found}) >= 8


def test_ranking_is_cut_to_the_memory_that_is_free(fake):
    parts = devices.chunks(1000, 10_000, fake_cuda.GPU)
    assert (parts[0], len(parts)) == (slice(0, 26), 39)


def test_running_out_of_gpu_memory_is_a_clear_error(cli, monkeypatch):
    def full(*_, **__):
        raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB")

    monkeypatch.setattr(torch, "randn", full)
    result = cli("train", ORCHARD)
    assert (result.code, result.err) == (
        1,
        "error: the GPU ran out of memory; lower --dim or --models, or use --device cpu\n",
    )


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine with no GPU")
def test_a_missing_gpu_is_an_error(cli):
    assert "'cuda' is not available" in cli("train", ORCHARD, "--device", "cuda").err


@pytest.mark.parametrize(
    "fault", [RuntimeError("no kernel image is available"), torch.OutOfMemoryError("full")]
)
def test_auto_takes_the_cpu_if_the_gpu_cannot_be_used(monkeypatch, fault):
    def zeros(*_, device):
        assert device == "cuda"
        raise fault

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "zeros", zeros)
    assert devices.choose_device("auto") == torch.device("cpu")
