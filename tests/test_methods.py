"""The contract that every registered method keeps, and the registry's errors."""

import re
import sys
from itertools import product

import numpy as np
import pytest
import torch

import owlembed
from owlembed.embedding.plugins import installed_methods
from owlembed.embedding.registry import load_method
from owlembed.logic.normal import CLASS_FORMS
from owlembed.model.steps import start_run
from owlembed.support.errors import QueryError
from tests.helpers import ORCHARD, ROOT, assert_sound, every_form, inline, ofn, write

QUICK = {"dim": 16, "steps": 30, "batch": 64, "recipe": "paper", "device": "cpu"}
QUERIES = {
    "nf1": "'plum jam' SubClassOf ?",
    "nf2": "jam and preserve SubClassOf ?",
    "nf3": "? SubClassOf made_from some plum",
    "nf4": "made_from some plum SubClassOf ?",
    "nested": "jam and made_from some (fruit and part_of some tree) SubClassOf ?",
}


def check_contract(name, orchard):
    ontology, test = owlembed.holdout(orchard, 0.1)
    model, again = (owlembed.train(ontology, method=name, folder="m", **QUICK) for _ in range(2))
    method, embedding = model.embedding.method, model.embedding
    assert torch.equal(embedding.values, again.embedding.values)
    assert not torch.equal(
        embedding.values, owlembed.train(ontology, method=name, seed=1, **QUICK).embedding.values
    )
    report = owlembed.evaluate(ontology, model, test)
    assert report == owlembed.evaluate(ontology, owlembed.load_model("m", "cpu"), test)
    assert {"all", "nf1"} <= report["tasks"].keys() <= {"all", *method.forms}
    for form in set(method.forms) & set(CLASS_FORMS):
        rows = ontology.forms.rows[form][:3]
        scores = embedding.answer_scores(form, rows)
        assert scores.shape == (3, len(ontology.forms.concepts))
        assert scores.isfinite().all()
        assert torch.allclose(scores[1:2], embedding.answer_scores(form, rows[1:2]), rtol=1e-3, atol=1e-2)
    lefts, rights = embedding.lefts[2:6], embedding.rights[7:11]
    assert torch.allclose(
        embedding.paired(lefts, rights), embedding.compare(lefts, rights).diagonal(), rtol=1e-3, atol=1e-3
    )

    model = owlembed.train(orchard, method=name, **QUICK)
    assert_sound(orchard, owlembed.suggest(orchard, model, top=3))
    for shape, query in QUERIES.items():
        if method.composes if shape == "nested" else shape in method.forms:
            assert owlembed.suggest(orchard, model, query=query, top=50).rows
        else:
            with pytest.raises(QueryError, match=f"{name} cannot score"):
                owlembed.suggest(orchard, model, query=query)

    method = load_method(name).of(owlembed.Settings(method=name, dim=16, recipe="paper", steps=200))
    run = start_run(method, every_form(), torch.device("cpu"))
    first, *_, last = (run.advance(20) for _ in range(10))
    assert last < first


@pytest.mark.parametrize("name", installed_methods())
def test_the_contract(name, orchard):
    check_contract(name, orchard)


def test_both_plugins_are_under_test():
    assert {"transbox", "box2el", "owl2vec", "cate"} <= set(installed_methods())


@pytest.fixture
def install(tmp_path, monkeypatch):
    def install(name, target, code):
        write(tmp_path, f"site/{target.partition(':')[0]}.py", code)
        write(
            tmp_path,
            f"site/{name}-1.dist-info/METADATA",
            f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n",
        )
        write(
            tmp_path, f"site/{name}-1.dist-info/entry_points.txt", f"[owlembed.methods]\n{name} = {target}\n"
        )
        monkeypatch.syspath_prepend(tmp_path / "site")
        monkeypatch.delitem(sys.modules, target.partition(":")[0], raising=False)

    return install


def test_the_method_in_the_docs_keeps_the_contract(install, orchard):
    page = (ROOT / "docs" / "plugins.md").read_text()
    name, target = re.search(r'^(\w+) = "(\w+:\w+)"$', page, re.MULTILINE).groups()
    install(name, target, re.search(r"```python\n(.*?)```", page, re.DOTALL)[1])
    check_contract(name, orchard)


def test_a_broken_plugin_breaks_only_itself(install, cli):
    install("rusty", "rusty:Method", "import a_library_that_is_gone")
    result = cli("train", ORCHARD, "--method", "rusty")
    assert (result.code, result.err.count("\n")) == (1, 1)
    assert "'rusty' is installed but broken (ModuleNotFoundError" in result.err
    assert cli("train", ORCHARD, "--method", "elem", "--steps", 1, "--json").json["method"] == "elem"


def test_a_method_that_is_not_installed_says_how_to_get_it(cli, monkeypatch):
    from importlib import metadata

    ours = metadata.entry_points(group="owlembed.methods", name="transbox")
    monkeypatch.setattr(metadata, "entry_points", lambda **wanted: ours.select(**wanted))
    result = cli("train", ORCHARD, "--method", "box2el")
    assert result.code == 2
    assert "choose from transbox\n`pip install ./plugins/regions`" in result.err
    assert "plugins/graph" not in result.err
    assert "plugins/graph" in cli("train", ORCHARD, "--method", "nope").err


@pytest.mark.parametrize("name", ["elem", "elbe", "box2el", "transbox"])
def test_the_similarity_loss_ranks_individuals_by_its_logit(name, tmp_path):
    facts = [f"ClassAssertion(:{kind} :{kind.lower()}{i})" for kind, i in product(["Cat", "Dog"], range(4))]
    ontology = owlembed.load(
        write(tmp_path, "pets.ofn", ofn("SubClassOf(:Cat :Pet) SubClassOf(:Dog :Pet)" + " ".join(facts)))
    )
    model = owlembed.train(
        ontology, method=name, membership="similarity", **QUICK | {"steps": 300, "rate": 0.05}
    )
    embedding, rows = model.embedding, ontology.forms.rows["nf1"][2:]
    centre, offset, _ = embedding.method.region(embedding.concept_boxes)
    scores = embedding.answer_scores("nf1", rows)
    assert torch.allclose(scores, centre[rows[:, 0]] @ centre.T + offset.mean(1), atol=1e-4)
    assert np.array_equal(scores[:, ontology.forms.named].argmax(1) + 2, rows[:, 1])
    sub, sup = (embedding.concept(column) for column in ontology.forms.rows["nf1"][:2, ::-1].T.copy())
    assert torch.allclose(
        embedding.paired(embedding.left(sub), embedding.right(sup)), -embedding.method.nf1(sub, sup)
    )
    assert [row.kind for row in owlembed.suggest(ontology, model, query="cat0 Type ?")] == ["type"]


def test_a_graph_model_goes_stale_on_axioms_outside_el():
    plain, more = (
        inline("SubClassOf(:A :B) SubClassOf(:B ObjectSomeValuesFrom(:r :C))" + extra)
        for extra in ("", "SubClassOf(:A ObjectAllValuesFrom(:r :B))")
    )
    assert [owlembed.train(plain, method=name, **QUICK).fits(more) for name in ("elbe", "owl2vec")] == [
        True,
        False,
    ]
