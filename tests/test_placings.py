"""The placer's opinions of existing classes, which lists keep."""

import shutil

import pytest

import owlembed
from owlembed.placement.placer import Placer
from owlembed.support import cache
from tests.helpers import ORCHARD


@pytest.fixture
def asked(monkeypatch):
    """The labels of the classes that the placer was asked about."""
    labels, answers = set(), Placer.answers

    def noting(placer, wordings, *arguments):
        labels.update(wording.label for wording in wordings)
        return answers(placer, wordings, *arguments)

    monkeypatch.setattr(Placer, "answers", noting)
    return labels


def test_a_list_from_the_cache_is_the_same_and_asks_nothing(model_folder, asked, monkeypatch):
    monkeypatch.setenv(cache.VARIABLE, "cache")
    monkeypatch.setattr(cache, "SMALLEST", 0)
    first = owlembed.Workspace(ORCHARD, model=model_folder).suggest()
    assert "plum jam" in asked
    asked.clear()
    assert owlembed.Workspace(ORCHARD, model=model_folder).suggest() == first
    assert not asked


def test_after_an_edit_a_workspace_asks_about_the_edited_class_and_few_others(model, asked, tmp_path):
    path = shutil.copyfile(ORCHARD, tmp_path / "orchard.obo")
    workspace = owlembed.Workspace(path, model=model)
    workspace.suggest()
    before = len(asked)
    asked.clear()
    path.write_text(path.read_text().replace("name: plum jam\n", 'name: plum jam\ndef: "A sweet jam." []\n'))
    rows = workspace.suggest()
    assert "plum jam" in asked
    assert len(asked) < before / 4
    afresh = owlembed.suggest(owlembed.load(path), workspace.model)
    assert [row.score for row in rows] == pytest.approx([row.score for row in afresh], abs=0.01)


def test_a_kept_definition_goes_when_an_edit_makes_a_part_obsolete(model, tmp_path):
    path = shutil.copyfile(ORCHARD, tmp_path / "orchard.obo")
    workspace = owlembed.Workspace(path, model=model)

    def with_damson():
        return [row for row in workspace.suggest(kinds=["definition"], top=200) if "some damson" in row.text]

    assert with_damson()
    path.write_text(path.read_text().replace("name: damson\n", "name: damson\nis_obsolete: true\n"))
    assert not with_damson()
