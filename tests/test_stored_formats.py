"""What each released format version wrote. These files are never regenerated."""

import csv
import gzip
import json
import shutil
from pathlib import Path

import pytest

import owlembed
from owlembed.review.manifest import SOURCE_NOTE
from tests.released_scores import released_scores
from tests.test_review_folder import fill_sheet, outcome, set_status, sheet

STORED = Path(__file__).with_name("stored")
VERSIONS = sorted(STORED.glob("v*"))


@pytest.mark.parametrize("stored", VERSIONS, ids=lambda path: path.name)
def test_a_stored_model_and_review_folder_still_work(stored, tmp_path):
    ontology = owlembed.load(stored / "orchard.obo.gz")
    found = owlembed.suggest(ontology, owlembed.load_model(stored / "model", "cpu"), top=12)
    with (stored / "review" / "suggestions.tsv").open(encoding="utf-8") as sheet:
        assert {row["id"] for row in csv.DictReader(sheet, dialect="excel-tab")} <= {row.id for row in found}
    folder = shutil.copytree(stored / "review", tmp_path / "review")
    assert owlembed.write_review(found, ontology, folder, weak=True).read_text().count('"pending"') == 12


@pytest.mark.parametrize("folder", ["v1/model", "model-v2/default"])
def test_a_stored_model_intersects_as_it_was_trained_to(folder):
    assert owlembed.load_model(STORED / folder, "cpu").settings.narrowest == 0


@pytest.mark.parametrize("name", ["default", "ensemble", "graph"])
def test_a_model_of_version_2_gives_the_list_that_it_gave(name):
    ontology, folder = owlembed.load(STORED / "v1" / "orchard.obo.gz"), STORED / "model-v2"
    model = owlembed.load_model(folder / name, "cpu")
    found = {row.id: row.score for row in owlembed.suggest(ontology, model, top=30)}
    if name == "default":
        found = released_scores(ontology, model)
    listed = json.loads((folder / "lists.json").read_text())[name]
    assert {key: found[key] for key in listed} == pytest.approx(listed, rel=0.1)
    assert model.forms.fingerprint() == ontology.forms.fingerprint()


def test_decisions_are_read_from_a_folder_of_version_1(cli, tmp_path):
    shutil.copytree(STORED / "v1", tmp_path, dirs_exist_ok=True)
    rows = sheet(tmp_path / "review")
    ids, listed = [row["id"] for row in rows], owlembed.open_review("review").pending
    assert [(str(s.rank), s.id, str(s.score), s.text, s.evidence) for s in listed] == [
        tuple(row[key] for key in ("rank", "id", "score", "text", "evidence")) for row in rows
    ]
    fill_sheet({ids[0]: "yes"})
    set_status(ids[1], None)
    report = outcome(cli)
    assert (report["accepted"], report["rejected"], report["pending"]) == ({ids[0]}, {ids[1]}, set(ids[2:]))
    assert rows[0]["evidence"] in Path("review/decisions.tsv").read_text()


def test_a_folder_of_version_2_with_a_ledger_of_version_1(cli, tmp_path):
    shutil.copytree(STORED / "review-v2", tmp_path, dirs_exist_ok=True)
    review = owlembed.open_review("review")
    assert review.recorded == []
    assert [(e.text, e.who, e.reason) for e in review.accepted] == [
        ("Beam SubClassOf Oak", "curator", '=“so”, "said"')
    ]
    assert [(e.text, e.reason) for e in review.rejected] == [("Joist SubClassOf Beam", "deleted")]
    assert [pair[0].text for pair in review.conflicts] == ["Nail SubClassOf Metal"]
    assert [(row.rank, row.score, row.evidence) for row in review.pending] == [(4, 0.5, "a reason")]
    review.export()
    (notes,) = owlembed.load("review/accepted.owl").documents[0].axiom_annotations.values()
    assert set(notes) == {SOURCE_NOTE, ("http://www.w3.org/2000/01/rdf-schema#seeAlso", "urn:x")}


def test_a_folder_of_version_3_with_a_ledger_of_version_2(tmp_path):
    shutil.copytree(STORED / "review-v3", tmp_path, dirs_exist_ok=True)
    review = owlembed.open_review("review")
    assert (review.recorded, review.problems, review.ontology.options.language) == ([], [], "en")
    assert [(entry.text, entry.who) for entry in review.unmerged] == [
        ("replace Nail SubClassOf Oak with Nail SubClassOf Wood", "one"),
        ("remove Oak SubClassOf Part", "curator"),
        ("peg SubClassOf Part", "curator"),
        ("wedge SubClassOf Part", "curator"),
    ]
    assert review.unmerged[2].axiom[1] == "http://example.org/t#Peg"
    (wedge,) = review.unmerged[3].change.new_terms
    assert (wedge.definition, wedge.synonyms, wedge.source) == ("A tapering part.", ("shim",), "request 8")
    assert [entry.correction for entry in review.rejected] == [review.unmerged[0].id]
    assert [entry.text for entry in review.unwanted_entries] == ["look into Beam EquivalentTo Joist"]
    (row,) = review.pending
    assert (row.weak, row.tier, row.reasons[0].quote, row.reasons[1].against) == (
        True,
        "likely",
        "wooden",
        True,
    )


def test_a_correction_in_a_ledger_of_version_1_is_known_for_one(tmp_path):
    shutil.copytree(STORED / "review-v2", tmp_path, dirs_exist_ok=True)
    ledger = tmp_path / "review" / "decisions.tsv"
    ledger.write_text(ledger.read_text().replace("\tdeleted\t", "\tcorrected to ax24cbf45a4715\t"))
    (tmp_path / "review" / "suggestions.owl").unlink()
    assert [entry.correction for entry in owlembed.open_review("review").rejected] == ["ax24cbf45a4715"]


def test_a_model_of_version_2_fits_however_its_ontologys_names_are_read(tmp_path):
    text = gzip.decompress((STORED / "v1" / "orchard.obo.gz").read_bytes()).decode()
    renamed, changed = tmp_path / "renamed.obo", tmp_path / "changed.obo"
    renamed.write_text(text.replace("name: plum jam", "name: plum conserve"))
    changed.write_text(text.replace("is_a:", "! is_a:", 1))
    owlembed.load_model(STORED / "model-v2" / "default", "cpu").save("again")
    for folder in (STORED / "model-v2" / "default", "again"):
        model = owlembed.load_model(folder, "cpu")
        assert [model.fits(owlembed.load(path)) for path in (renamed, changed)] == [True, False]
