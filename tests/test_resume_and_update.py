import subprocess
import sys
import time

import pytest
import torch

import owlembed
from owlembed.model import checkpoint
from tests.helpers import ORCHARD, write


class Interrupt(owlembed.Progress):
    def __init__(self, task=None, done=0):
        self.at, self.notes, self.steps = (task, done), [], []

    def note(self, message):
        self.notes.append(message)

    def step(self, task, done=0, total=None):
        self.steps.append((task, done))
        if self.at[0] and self.at[0] in task and done == self.at[1]:
            raise KeyboardInterrupt


@pytest.mark.parametrize(
    ("settings", "stop"),
    [
        ({"passes": 3}, ("boxes (5/5)", 2)),
        ({"passes": 3}, ("all axioms", 1)),
        ({"recipe": "paper", "steps": 300}, ("Training", 200)),
        ({"method": "elem", "steps": 200, "models": 2}, ("2 of 2", 100)),
        ({"method": "owl2vec", "steps": 200}, ("Training", 100)),
    ],
    ids=["boxes", "last-passes", "paper", "ensemble", "graph"],
)
def test_an_interrupted_run_resumes_to_the_same_model(orchard, monkeypatch, tmp_path, settings, stop):
    monkeypatch.setattr(checkpoint, "SECONDS", 0)
    settings |= {"dim": 4, "batch": 64, "device": "cpu", "valid": sorted(orchard.axioms, key=repr)[-30:]}
    owlembed.train(orchard, method="elbe", steps=1, folder="m")
    with pytest.raises(KeyboardInterrupt):
        owlembed.train(orchard, folder="m", progress=Interrupt(*stop), **settings)
    assert owlembed.load_model("m").settings.method == "elbe"
    resumed, whole = (
        owlembed.train(orchard, folder="m", progress=(seen := Interrupt()), **settings),
        owlembed.train(orchard, **settings),
    )
    assert "resuming" in seen.notes[0]
    assert not any(stop[0] in task and done == 0 for task, done in seen.steps)
    assert torch.equal(resumed.embedding.values, whole.embedding.values)
    assert resumed.history == whole.history
    assert len(list((tmp_path / "m").glob("[!.]*"))) == 2


def test_a_killed_run_leaves_the_old_model_and_a_checkpoint(orchard, cli, tmp_path):
    owlembed.train(orchard, method="elbe", steps=1, folder="m")
    code = "from owlembed.model import checkpoint; checkpoint.SECONDS = 0; from owlembed.cli.main import main; main()"
    options = ["train", str(ORCHARD), "--method", "elem", "--dim", "4", "--steps", "1500", "-o", "m"]
    with subprocess.Popen([sys.executable, "-c", code, *options]) as process:
        while process.poll() is None and not any(tmp_path.glob("m/checkpoint-*")):
            time.sleep(0.01)
        process.kill()
    assert owlembed.load_model("m").settings.method == "elbe"
    assert "resuming from" in cli(*options).err
    assert owlembed.load_model("m").settings.method == "elem"


def test_a_checkpoint_of_other_settings_is_not_used(orchard, monkeypatch):
    monkeypatch.setattr(checkpoint, "SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        owlembed.train(orchard, method="elem", steps=200, folder="m", progress=Interrupt("Training", 100))
    owlembed.train(orchard, method="elem", steps=200, seed=1, folder="m", progress=(seen := Interrupt()))
    assert not seen.notes


NEW_TERMS = "\n[Term]\nid: ORCH:9000\nname: sloe\nis_a: {stone}\n\n[Term]\nid: ORCH:9001\nname: sloe jam\nis_a: {jam}\n"


def edited(orchard, tmp_path):
    curie = {
        key: orchard.names.curie(orchard.names.resolve(label, "C"))
        for key, label in (("stone", "stone fruit"), ("jam", "jam"))
    }
    text = ORCHARD.read_text().replace(
        "name: lime harvesting\n", "name: lime harvesting\nis_obsolete: true\n"
    )
    return owlembed.load(write(tmp_path, "edited.obo", text + NEW_TERMS.format(**curie)))


def test_an_update_moves_only_the_edited_terms(orchard, model, tmp_path):
    ontology = edited(orchard, tmp_path)
    updated = owlembed.update(model, ontology, seen := Interrupt())
    assert (seen.steps, updated.ranker) == ([("Updating the model", 0)], model.ranker)
    for name in orchard.forms.concepts:
        assert torch.allclose(updated.embedding.box(name).centre, model.embedding.box(name).centre, atol=1e-5)
    texts = [row.text for row in owlembed.suggest(ontology, updated, top=15, kinds=["subclass"])]
    assert "'sloe jam' SubClassOf 'stone fruit jam'" in texts
    assert not any("lime harvesting" in text for text in texts)


def test_an_update_teaches_the_boxes_a_new_axiom(orchard, model):
    sub, sup = orchard.parse_axiom("tea SubClassOf jam")[1:]
    updated = owlembed.update(model, orchard.with_axioms(orchard.axioms | {("SubClassOf", sub, sup)}))
    before, after = (
        e.paired(e.left(e.box(sub)), e.right(e.box(sup))) for e in (model.embedding, updated.embedding)
    )
    assert after > before + 0.5


def test_many_edits_add_up_to_a_full_training(orchard):
    model, axioms = owlembed.train(orchard, dim=4, passes=1, ranker=False), sorted(orchard.axioms, key=repr)
    drifts = [
        (model := owlembed.update(model, orchard.with_axioms(set(axioms[:-cut])))).drift
        for cut in (20, 40, 60, 80)
    ]
    assert 0 < drifts[0] < drifts[1]
    assert 0 in drifts
