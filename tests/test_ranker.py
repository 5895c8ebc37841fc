"""The tree learner, the inputs that a model records, and the quality of both stages together."""

import importlib
import json
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

import owlembed
from owlembed.changes import Kind
from owlembed.ranking import features, inputs, sources
from owlembed.ranking.inputs import ORIGINAL_INPUTS, RankerInputs
from owlembed.ranking.ranker import MISSING, TRUE, Ranker, fit_ranker
from owlembed.ranking.sparse import logistic
from owlembed.suggestions.whole import scored_triples
from owlembed.support.errors import ModelError
from tests.helpers import inline, write
from tests.released_scores import released_scores

STORED = Path(__file__).with_name("stored")


def test_two_trees_worked_by_hand():
    weights = {
        "features": torch.tensor([[0, 1], [1, 1]]),
        "thresholds": torch.tensor([[0.5, 2.0], [1.0, 3.0]]),
        "values": torch.tensor([[1.0, 2, 3, 4], [10, 20, 30, 40]])[..., None] * torch.tensor([1.0, -1]),
        "base": torch.tensor([100.0, 0]),
    }
    columns = {
        "b": np.float32([0, 2.5, 2, 4]),
        "a": np.float32([0, 0.5, 1, 1]),
        "unread": np.float32([9] * 4),
    }
    logits = Ranker(["a", "b"], [], weights).logits(columns)
    assert logits.tolist() == [[111, -11], [132, -32], [133, -33], [144, -44]]


def test_the_trees_learn_known_probabilities():
    """No single feature tells anything of the first output, and three of the six are noise."""
    rng = np.random.default_rng(0)

    def sample(size):
        columns = dict(zip("abcdef", rng.integers(0, 4, (6, size)).astype(np.float32), strict=True))
        missing = np.where((columns["a"] > 1) != (columns["b"] > 1), 0.4, 0.02)
        return columns, np.column_stack([missing, 0.2 + 0.2 * columns["c"]])

    columns, chances = sample(8000)
    labels = torch.tensor(rng.random(chances.shape) < chances).float()
    stacked = torch.tensor(np.stack(list(columns.values())))
    ranker = fit_ranker(
        list(columns), [], stacked, labels, torch.ones(8000), torch.Generator().manual_seed(0)
    )
    columns, chances = sample(2000)
    errors = np.abs(logistic(ranker.logits(columns)) - chances).mean(axis=0)
    assert errors[MISSING] < 0.05  # the mean alone is off by 0.19
    assert errors[TRUE] < 0.05  # and here by 0.2


def test_the_quality_floor(orchard):
    training, test = owlembed.holdout(orchard, 0.2)
    model = owlembed.train(training, dim=32, device="cpu")
    both, boxes = (
        owlembed.evaluate(training, model, test, ranker=ranker)["tasks"]["all"]["filtered"]["mrr"]
        for ranker in (True, False)
    )
    assert boxes > 0.45  # three seeds gave 0.51 to 0.54
    assert both > 0.7  # and 0.76 to 0.86


SOURCE = """
import numpy as np
from owlembed.ranking.proposals import as_superclasses

def superclasses(subjects):
    rows, concepts = np.indices((len(subjects), subjects.tables.structure.size))
    yield as_superclasses(rows.ravel(), concepts.ravel())
"""
GROUP = """
def features(subjects, triples):
    yield "target's id", triples.targets
"""


@pytest.fixture
def add_modules(monkeypatch, tmp_path):
    """Adds a source and a feature group, as a later version might: one file each."""

    def add():
        for package, name, code in ((sources, "all_classes", SOURCE), (features, "ids", GROUP)):
            file = write(tmp_path, f"{name}/{name}.py", code)
            monkeypatch.setattr(package, "__path__", [*package.__path__, str(file.parent)])
        importlib.invalidate_caches()
        inputs._modules.cache_clear()

    yield add
    inputs._modules.cache_clear()
    for name in (f"{sources.__name__}.all_classes", f"{features.__name__}.ids"):
        sys.modules.pop(name, None)


def scored(ontology, model):
    triples, scores = scored_triples(
        model.scorer(ontology), ontology.eligible, {Kind.SUBCLASS, Kind.RELATION}
    )
    return np.array(triples).tolist(), scores.tolist()


def test_an_old_model_keeps_its_inputs_and_a_new_one_takes_all(orchard, model, model_folder, add_modules):
    before = scored(orchard, model)
    add_modules()
    assert scored(orchard, owlembed.load_model(model_folder, "cpu")) == before
    for folder in ("v1/model", "model-v2/default"):
        assert owlembed.load_model(STORED / folder, "cpu").inputs == ORIGINAL_INPUTS

    small = inline(" ".join(f"SubClassOf(:C{i} :C{i // 3})" for i in range(1, 60)))
    owlembed.train(small, dim=2, passes=1, folder="m", device="cpu")
    new = owlembed.load_model("m", "cpu")
    assert "all_classes" in new.inputs.sources
    assert "target's id" in new.ranker.features
    assert len(scored(small, new)[1]) == 60 * 59 - len(list(small.reasoner.pairs()))


@pytest.mark.parametrize(
    ("field", "noun"), [("sources", "candidate source"), ("feature_groups", "feature group")]
)
def test_an_unknown_input_is_a_clear_error(model, field, noun):
    replace(model, inputs=RankerInputs.current()._replace(**{field: ("oracle",)})).save("m")
    with pytest.raises(ModelError, match=f"uses the {noun} 'oracle'.*upgrade owlembed"):
        owlembed.load_model("m")


def test_an_unknown_feature_is_a_clear_error(orchard, model):
    ranker = replace(model.ranker, features=[*model.ranker.features, "luck"])
    with pytest.raises(ModelError, match="uses the feature 'luck'"):
        owlembed.suggest(orchard, replace(model, ranker=ranker))


def test_a_model_of_version_3_scores_as_it_did():
    ontology, model = (
        owlembed.load(STORED / "v1/orchard.obo.gz"),
        owlembed.load_model(STORED / "model-v3/default", "cpu"),
    )
    expected = json.loads((STORED / "model-v3/scores.json").read_text())
    _, scores = scored(ontology, model)
    assert model.inputs == ORIGINAL_INPUTS
    assert len(scores) == pytest.approx(expected["candidates"], rel=0.002)
    found = released_scores(ontology, model)
    assert {key: found[key] for key in expected["list"]} == pytest.approx(expected["list"], rel=0.1)
