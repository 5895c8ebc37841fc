"""What each released format version wrote. These files are never regenerated."""

import csv
import shutil
from pathlib import Path

import pytest

import owlembed

VERSIONS = sorted(Path(__file__).with_name("stored").iterdir())


@pytest.mark.parametrize("stored", VERSIONS, ids=lambda path: path.name)
def test_a_stored_model_and_review_folder_still_work(stored, tmp_path):
    ontology = owlembed.load(stored / "orchard.obo.gz")
    found = owlembed.suggest(ontology, owlembed.load_model(stored / "model", "cpu"), top=12)
    with (stored / "review" / "suggestions.tsv").open(encoding="utf-8") as sheet:
        assert {row["id"] for row in csv.DictReader(sheet, dialect="excel-tab")} <= {row.id for row in found}
    folder = shutil.copytree(stored / "review", tmp_path / "review")
    assert owlembed.write_review(found, ontology, folder).read_text().count('"pending"') == 12
