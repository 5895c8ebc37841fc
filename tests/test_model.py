import json
import shutil

import pytest
import torch

import owlembed
from tests.helpers import ORCHARD, ofn, write

SMALL = {"dim": 8, "passes": 2, "device": "cpu"}


def test_a_seed_reproduces_a_run(orchard):
    first, second, other = (owlembed.train(orchard, seed=seed, **SMALL) for seed in (1, 1, 2))
    assert torch.equal(first.embedding.values, second.embedding.values)
    assert all(
        torch.equal(first.ranker.weights[name], tensor) for name, tensor in second.ranker.weights.items()
    )
    assert not torch.equal(first.embedding.values, other.embedding.values)


def test_training_stops_early(orchard):
    assert len(owlembed.train(orchard, dim=8, passes=300, ranker=False).history) < 60


def test_a_saved_model_is_plain_data_and_answers_the_same(orchard, model, model_folder):
    assert sorted(path.suffix for path in model_folder.glob("[!.]*")) == [".json", ".safetensors"]
    assert json.loads((model_folder / "model.json").read_text())["version"] == 3
    assert owlembed.suggest(orchard, owlembed.load_model(model_folder, "cpu")) == owlembed.suggest(
        orchard, model
    )


def test_saving_replaces_the_model_and_nothing_else(orchard, model_folder, tmp_path):
    folder = shutil.copytree(model_folder, tmp_path / "m")
    write(folder, "notes.txt", "mine")
    owlembed.train(orchard, ranker=False, **SMALL).save(folder)
    assert (owlembed.load_model(folder).settings.dim, len(list(folder.glob("[!.]*")))) == (8, 3)
    with pytest.raises(owlembed.OwlembedError, match="not an owlembed model"):
        owlembed.load_model(folder).save(write(tmp_path, "other/model.json", "{}").parent)


@pytest.mark.parametrize("pattern", ["*.json", "*.safetensors"])
@pytest.mark.parametrize(
    "harm",
    [lambda data: data[: len(data) // 2], lambda data: data.replace(b"0", b"1", 5), lambda _: b"[]", None],
    ids=["cut", "changed", "replaced", "deleted"],
)
def test_a_damaged_model_is_a_clear_error(cli, model_folder, tmp_path, pattern, harm):
    (file,) = shutil.copytree(model_folder, tmp_path / "m").glob(pattern)
    file.write_bytes(harm(file.read_bytes())) if harm else file.unlink()
    result = cli("suggest", ORCHARD, "--model", "m", "-o", "review")
    assert (result.code, result.out) == (1, "")
    assert "the model in m is damaged" in result.err.splitlines()[-1]
    assert not (tmp_path / "review").exists()


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    write(tmp_path, "m/model.json", '{"format": "owlembed-model", "version": 99}')
    with pytest.raises(owlembed.OwlembedError, match="upgrade owlembed"):
        owlembed.load_model("m")


def test_suggest_finds_the_model_and_renews_a_stale_one(cli, tmp_path):
    source = write(tmp_path, "data/orchard.obo", ORCHARD.read_text())
    assert cli("train", source, "--dim", "8", "--no-ranker", "--json").json["model"] == "orchard.owlembed"
    source.write_text(source.read_text() + "! a comment changes nothing\n")
    (note,) = cli("suggest", source, "-q", "jam").err.splitlines()
    assert "has no ranker" in note
    source.write_text(source.read_text() + "\n[Term]\nid: ORCH:9000\nname: fig\nis_a: ORCH:0001\n")
    result = cli("suggest", source, "-q", "fig", "--json")
    assert "has changed" in result.err
    assert result.json["suggestions"]
    assert owlembed.load_model("orchard.owlembed").settings.dim == 8
    assert list(source.parent.iterdir()) == [source]


def test_the_model_of_another_ontology_is_left_alone(cli, model_folder, tmp_path):
    before = (model_folder / "model.json").read_bytes()
    result = cli("suggest", write(tmp_path, "o.ofn", ofn("SubClassOf(:A :B)")), "--model", model_folder)
    assert "belongs to another ontology" in result.err
    assert (model_folder / "model.json").read_bytes() == before
