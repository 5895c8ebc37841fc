import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import safetensors.torch
import torch

import owlembed
from owlembed.model.update import current_model
from tests.helpers import ORCHARD, inline, ofn, write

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
    assert json.loads((model_folder / "model.json").read_text())["version"] == 4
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


def tiny(prefix="", seed=0):
    ontology = inline(f"SubClassOf(:{prefix}A :{prefix}B) SubClassOf(:{prefix}C :{prefix}B)")
    return owlembed.train(ontology, dim=2, passes=1, ranker=False, seed=seed, device="cpu")


SAVER = """
import sys, owlembed
model = owlembed.load_model(sys.argv[1], "cpu")
print(flush=True)
input()
for _ in range(60):
    model.save("m")
"""


def test_two_processes_save_one_folder_and_every_read_finds_a_whole_model():
    first, second = tiny(seed=1), tiny(seed=2)
    second.save("other")
    second.save("m")
    with subprocess.Popen(
        [sys.executable, "-c", SAVER, "other"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as other:
        other.stdout.readline()
        other.stdin.write(b"\n")
        other.stdin.flush()
        while other.poll() is None:
            first.save("m")
            assert owlembed.load_model("m", "cpu").settings.seed in (1, 2)
    assert other.returncode == 0
    assert owlembed.load_model("m", "cpu").settings.seed in (1, 2)
    assert len(list(Path("m").glob("weights-*"))) == 1


def test_a_read_that_a_save_overtakes_starts_again(monkeypatch):
    tiny(seed=1).save("m")
    newer, load_file = [tiny(seed=2)], safetensors.torch.load_file

    def overtaken(path):
        if newer:
            newer.pop().save("m")
        return load_file(path)

    monkeypatch.setattr(safetensors.torch, "load_file", overtaken)
    assert owlembed.load_model("m").settings.seed == 2


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_git_sees_the_users_files_and_not_the_model(tmp_path):
    write(tmp_path, "m/notes.txt", "mine")
    tiny().save("m")
    subprocess.run(["git", "init", "-q"], check=True)
    assert subprocess.check_output(["git", "status", "--porcelain", "-uall"], text=True) == "?? m/notes.txt\n"


@pytest.mark.parametrize("shared_terms", [0, 20])
def test_training_spares_the_model_of_another_ontology_with_the_same_name(cli, tmp_path, shared_terms):
    imported = " ".join(f"SubClassOf(obo:UP_{i:07} obo:UP_0000099)" for i in range(shared_terms))
    write(tmp_path, "up.ofn", ofn(imported, "<http://purl.obolibrary.org/obo/up.owl>"))
    for name in ("ONE", "TWO"):
        body = f"Import(<http://purl.obolibrary.org/obo/up.owl>) SubClassOf(obo:{name}_0000001 obo:{name}_0000002)"
        write(tmp_path, f"{name}/edit.ofn", ofn(body, f"<http://purl.obolibrary.org/obo/{name.lower()}.owl>"))
        shutil.copy("up.ofn", name)
    for _ in range(2):
        assert cli("train", "ONE/edit.ofn", "--no-ranker").code == 0
    before = Path("edit.owlembed/model.json").read_bytes()
    result = cli("train", "TWO/edit.ofn", "--no-ranker")
    assert (result.code, "holds the model of another ontology" in result.err) == (1, True)
    with pytest.raises(owlembed.OwlembedError, match="another ontology"):
        tiny().save("edit.owlembed")
    assert Path("edit.owlembed/model.json").read_bytes() == before


def test_a_damaged_model_can_be_trained_again(tmp_path):
    tiny().save("m")
    for file in ("model.json", next(Path("m").glob("weights-*")).name):
        write(tmp_path, f"m/{file}", "")
        tiny().save("m")
        assert owlembed.load_model("m").settings.dim == 2


@pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="needs Linux's list of mapped files")
def test_saving_works_where_a_mapped_file_cannot_be_deleted_or_replaced(monkeypatch):
    """As on Windows."""

    def refusing(function):
        def call(*paths, **options):
            if str(Path(paths[-1]).resolve()) in Path("/proc/self/maps").read_text():
                raise PermissionError(paths[-1])
            return function(*paths, **options)

        return call

    tiny(seed=1).save("m")
    opened = owlembed.load_model("m", "cpu")
    monkeypatch.setattr(os, "unlink", refusing(os.unlink))
    monkeypatch.setattr(os, "replace", refusing(os.replace))
    opened.save("m")
    tiny(seed=2).save("m")
    assert owlembed.load_model("m").settings.seed == 2
    del opened
    tiny(seed=3).save("m")
    assert len(list(Path("m").glob("weights-*"))) == 1


def test_a_model_may_be_made_without_saving_it():
    ontology = inline("SubClassOf(:A :B) SubClassOf(:C :B)")
    assert current_model(ontology, settings={"dim": 3}, save=False).settings.dim == 3
    assert not list(Path().iterdir())


def test_no_output_replaces_an_input(cli, model_folder, tmp_path):
    for seed in (1, 2):
        tiny(seed=seed).save(f"m{seed}")
    write(tmp_path, "test.txt", "jam SubClassOf 'made from' some (leaf and tree)\n")
    write(tmp_path, "s.json", "{}")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    for command in (
        ["combine", "m1", "m2", "-o", "m2"],
        ["evaluate", ORCHARD, "--complex", "--test", "test.txt", "--save-test", "test.txt"],
        ["evaluate", ORCHARD, "--complex", "--settings", "s.json", "--save-test", "s.json"],
        ["evaluate", ORCHARD, "--complex", "--save-test", "m1/model.json"],
        ["tune", ORCHARD, "--valid", "test.txt", "-o", "test.txt"],
        ["tune", ORCHARD, "-o", "m1/model.json"],
        ["export", ORCHARD, "--model", model_folder, "-o", "decisions.tsv"],
    ):
        result = cli(*command)
        assert (result.code, "choose another output" in result.err) == (2, True), command
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before


@pytest.mark.parametrize(
    "options",
    [
        ["--method", "transbox:margin=0.5"],
        ["--set", "margin=0.5"],
        ["--method", "elem:dropout=0.3"],
        ["--method", "elem", "--no-enhance"],
    ],
)
def test_compare_refuses_a_setting_that_has_no_effect(cli, options):
    result = cli("compare", ORCHARD, "--holdout", 0.1, *options)
    assert (result.code, "has no effect" in result.err) == (2, True)


def test_boxes_without_words_get_more_passes_unless_told():
    passes = [
        owlembed.Settings(**given).passes for given in ({}, {"words": False}, {"words": False, "passes": 2})
    ]
    assert passes == [4, 8, 2]
