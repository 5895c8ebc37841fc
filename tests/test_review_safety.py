"""A folder in version control, and one whose rewriting goes wrong."""

import os
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

import owlembed
from owlembed.review import records, swap
from owlembed.review.history import gather, nearby_folders
from tests.helpers import axiom, ofn, write
from tests.test_review_folder import ROWS, SHED, fill_sheet, offer, outcome, shed, sheet

STORED = Path(__file__).with_name("stored") / "review-v2"


def git(*arguments):
    command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org", *arguments]
    return subprocess.run(command, capture_output=True, check=True, text=True).stdout


def contents(folder="review"):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_a_fresh_clone_needs_only_the_ledger_wherever_it_is(cli, monkeypatch):
    folder = "docs/curation/2030/week one"
    ids = offer(write(Path(), "src/ontology/shed.ofn", ofn(SHED)), ROWS, folder)
    outcome(cli, "--accept", 1, "--reject", 2, folder=folder)
    git("init")
    git("add", "src", "docs")
    assert [Path(name).name for name in git("ls-files", "docs").splitlines()] == [
        ".gitattributes",
        ".gitignore",
        "decisions.tsv",
    ]
    git("commit", "-m", "a week")
    git("clone", ".", "clone")
    monkeypatch.chdir("clone")
    report = outcome(cli, folder=folder)
    assert (report["source"], report["accepted"], report["rejected"]) == (
        "src/ontology/shed.ofn",
        {ids[0]},
        {ids[1]},
    )
    ontology = owlembed.load("src/ontology/shed.ofn")
    assert gather(ontology, nearby_folders(ontology)).rejected == (axiom("SubClassOf(:Joist :Beam)"),)
    offer(ontology.path, ROWS, folder)
    assert [row["id"] for row in sheet(Path(folder))] == ids[2:]
    assert git("status", "--short") == ""


def test_a_ledger_of_version_1_is_matched_by_its_terms(cli):
    shutil.copy(STORED / "shed.ofn", "shed.ofn")
    write(Path(), "last week/decisions.tsv", (STORED / "review/decisions.tsv").read_bytes())
    write(Path(), "minutes/decisions.tsv", "item\tdecision\nlunch\tyes\n")
    other = owlembed.load(write(Path(), "other.ofn", ofn("SubClassOf(:A :B)", "<urn:other>")))
    assert nearby_folders(owlembed.load("shed.ofn")) == [Path("last week")]
    assert nearby_folders(other) == []
    assert outcome(cli, folder="last week", code=1)["source"] == "shed.ofn"
    with pytest.raises(owlembed.OwlembedError, match="another ontology"):
        owlembed.write_review([], other, "last week")


def test_the_ledger_keeps_the_options_that_the_ontology_was_read_with():
    source = write(Path(), "shed.ofn", ofn("Import(<urn:gone>)" + SHED))
    ontology = owlembed.load(source, ignore_imports=True, language="de", own=["http://example.org/t#"])
    owlembed.write_review([], ontology, "review")
    owlembed.open_review("review").reject(ROWS[0])
    for _ in ("from the manifest", "from the ledger"):
        assert owlembed.open_review("review").ontology.options == ontology.options
        Path("review/review.json").unlink(missing_ok=True)
    assert owlembed.open_review("review", language="fr").ontology.options.language == "fr"


def test_a_pending_list_is_not_wiped():
    ids = shed()
    before = contents()
    shed([])
    assert contents() == before
    shed(["Roof SubClassOf Wood"])
    (kept,) = Path("review/earlier").glob("*suggestions.tsv")
    assert all(key in kept.read_text() for key in ids)


class Killed(BaseException):
    pass


@pytest.mark.parametrize("first_time", [True, False], ids=["new", "replaced"])
def test_a_kill_at_any_rename_leaves_the_old_list_or_the_new(monkeypatch, first_time):
    later, seen = ["Roof SubClassOf Wood"], set()
    old = [] if first_time else shed()
    write(Path(), "shed.ofn", ofn(SHED))
    if old:
        fill_sheet({old[0]: "yes"})
        shutil.copytree("review", "start")
    for renames in range(100):
        shutil.rmtree("review", ignore_errors=True)
        if old:
            shutil.copytree("start", "review")
        left, move, settle = [renames], swap._move, swap._settle

        def dying_move(*paths, left=left, move=move):
            left[0] -= 1
            if left[0] < 0:
                raise Killed
            move(*paths)

        with monkeypatch.context() as patch:
            patch.setattr(swap, "_move", dying_move)
            patch.setattr(
                swap, "_settle", lambda folder, left=left, settle=settle: left[0] >= 0 and settle(folder)
            )
            try:
                offer("shed.ofn", later)
                break
            except Killed:
                pass
        if old or Path("review/review.json").exists():
            review = owlembed.open_review("review")
            texts = [row["text"] for row in sheet(Path("review"))]
            assert [row.text for row in review.suggestions] == texts in (ROWS, later)
            assert (review.problems, review.rejected, [e.id for e in review.accepted]) == ([], [], old[:1])
            seen.add(len(texts))
        offer("shed.ofn", later)
        assert not list(Path("review").glob(".*ing"))
    assert seen == ({1} if first_time else {1, 4})


@pytest.mark.parametrize("name", ["suggestions.tsv", "suggestions.xlsx"])
def test_a_file_that_excel_holds_leaves_the_folder_as_it_was(monkeypatch, name):
    def replace(path, target, replace=os.replace):
        if Path("review", name) in (Path(path), Path(target)):
            raise PermissionError(13, "in use")
        replace(path, target)

    shed()
    before = contents()
    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", replace)
        with pytest.raises(owlembed.OwlembedError, match=f"{name} cannot be replaced; close it"):
            shed(ROWS[:1])
    assert contents() == before
    assert shed(ROWS[:1]) == [row["id"] for row in sheet(Path("review"))]


def test_a_source_on_another_drive(cli, monkeypatch):
    def relpath(path, start):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    monkeypatch.setattr(records, "os", SimpleNamespace(path=SimpleNamespace(relpath=relpath)))
    ids = shed()
    assert outcome(cli, "--accept", 1)["accepted"] == {ids[0]}


def test_private_files_stay_private(cli):
    shed()
    outcome(cli, "--accept", 1)
    paths = [Path("review", name) for name in ("decisions.tsv", "suggestions.tsv", "accepted.owl")]
    for path in paths:
        path.chmod(0o600)
    outcome(cli, "--accept", 2)
    shed()
    assert {path.stat().st_mode & 0o777 for path in paths} == {0o600}
