import pytest
import torch

import owlembed
from tests.helpers import ORCHARD

QUICK = {"method": "box2el", "dim": 8, "steps": 20, "device": "cpu"}


@pytest.mark.parametrize(("aggregate", "place"), [("min", 0), ("median", 1), ("max", 3), ("mean", None)])
def test_an_ensemble_combines_its_members_raw_scores(orchard, aggregate, place):
    members = [owlembed.train(orchard, seed=5 + i, **QUICK).embedding for i in range(4)]
    ensemble = owlembed.train(orchard, seed=5, models=4, aggregate=aggregate, folder="m", **QUICK).embedding
    for form in ("nf1", "nf2", "nf3", "nf4"):
        rows = orchard.forms.rows[form][:3]
        scores = torch.stack([member.answer_scores(form, rows) for member in members])
        expected = scores.mean(0) if place is None else scores.sort(0).values[place]
        assert torch.allclose(ensemble.answer_scores(form, rows), expected, atol=1e-3)
        assert torch.allclose(ensemble.answer_scores(form, rows[:1]), expected[:1], atol=1e-3)
    assert torch.equal(owlembed.load_model("m", "cpu").embedding.values, ensemble.values)


def test_models_trained_apart_combine_to_the_same_ensemble(cli):
    options = ["--method", "elbe", "--dim", 8, "--steps", 10]
    for seed in (0, 1):
        cli("train", ORCHARD, *options, "--seed", seed, "-o", seed)
    cli("train", ORCHARD, *options, "--models", 2, "--aggregate", "min", "-o", "together")
    assert cli("combine", 0, 1, "--aggregate", "min", "-o", "apart", "--json").json["models"] == 2
    together, apart = map(owlembed.load_model, ("together", "apart"))
    assert (together.settings, together.embedding.values.tolist()) == (
        apart.settings,
        apart.embedding.values.tolist(),
    )
    cli("train", ORCHARD, *options, "--set", "margin=0", "-o", "other")
    assert "differ in margin" in cli("combine", 0, "other", "-o", "mixed").err


def test_suggest_shows_how_far_the_models_agree(orchard):
    model = owlembed.train(orchard, dim=32, passes=3, models=3, device="cpu")
    rows = owlembed.suggest(orchard, model, top=8)
    assert all(f"{round(row.agreement * 3)} of 3 models" in row.evidence for row in rows)
    assert max(row.agreement for row in rows) == 1
    best = next(row for row in rows if row.kind == "subclass")
    alone = owlembed.suggest(orchard, model, query=best.text)[0]
    assert (alone.score, alone.agreement) == (pytest.approx(best.score, abs=1e-3), best.agreement)
    assert len(owlembed.suggest(orchard, model, new_term="fig jam", top=3)) == 3
    assert len(owlembed.suggest(orchard, model, query="jam and made_from some pome", top=3)) == 3
