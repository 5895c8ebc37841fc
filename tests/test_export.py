import csv
from pathlib import Path

import numpy as np
import pytest

import owlembed
from owlembed.embedding.plugins import installed_methods
from tests.helpers import ORCHARD, T, inline, ofn, write

BODY = """SubClassOf(:A ObjectSomeValuesFrom(:r ObjectIntersectionOf(:B :C))) SubClassOf(:B :C)
SubObjectPropertyOf(ObjectPropertyChain(:r :r :r) :r) ClassAssertion(:A :x) ClassAssertion(:B _:nameless)
AnnotationAssertion(rdfs:label :A "=1+1\t\\"é\\"")"""
SMALL = inline(BODY)


def rows_of(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, dialect="excel-tab"))


def test_both_formats_hold_the_models_boxes(cli, orchard, model, model_folder):
    report = cli("export", ORCHARD, "--model", model_folder, "--json").json
    terms = {"class": int(orchard.forms.named.sum()), "individual": 0, "role": len(orchard.forms.roles)}
    assert report == {"output": "orchard.vectors.tsv", "method": "transbox", "dim": 200, "models": 1, "terms": terms}  # fmt: skip
    assert "Wrote v.NPZ" in cli("export", ORCHARD, "--model", model_folder, "-o", "v.NPZ").out
    (header, *rows), arrays = rows_of(report["output"]), np.load("v.NPZ", allow_pickle=False)
    assert header[:4] + header[202:204] == ["kind", "iri", "label", "centre_1", "centre_200", "offset_1"]
    assert [row[:3] for row in rows] == np.column_stack([arrays[key] for key in header[:3]]).tolist()
    numbers = np.array([row[3:] for row in rows], np.float32)
    assert np.array_equal(numbers, np.hstack([arrays["centre"], arrays["offset"]]))
    jam, role = (arrays["label"].tolist().index(label) for label in ("plum jam", "made from"))
    box = model.embedding.box(orchard.names.resolve("'plum jam'", "C"))
    assert np.array_equal(numbers[jam], np.hstack(box[:2])[0])
    index = orchard.forms.role_ids[arrays["iri"][role]]
    assert np.array_equal(numbers[role], np.hstack(model.embedding.role_boxes[:2])[index])


@pytest.mark.parametrize("method", installed_methods())
def test_every_method_gives_one_region_for_each_name(method):
    model = owlembed.train(SMALL, method=method, recipe="paper", dim=16, steps=1)
    found = owlembed.export(SMALL, model, "v.tsv")
    assert found.iri.tolist() == [T + name for name in "ABCxr"]
    assert found.kind.tolist() == ["class", "class", "class", "individual", "role"]
    assert (found.centre.shape, found.offset.shape) == (
        (5, 16),
        (5, 1 if method in ("elem", "emelpp") else 16),
    )
    assert np.array_equal(found.parameters[0], model.embedding.values[SMALL.forms.concept_ids[T + "A"]].cpu())
    assert {len(row) for row in rows_of("v.tsv")} == {19 + found.offset.shape[1]}


def test_an_ensemble_has_a_line_for_each_member_and_labels_stay_text():
    model = owlembed.train(SMALL, recipe="paper", dim=3, steps=1, models=2)
    found = owlembed.export(SMALL, model, "v.tsv")
    header, *rows = rows_of("v.tsv")
    assert (header[3], [row[3] for row in rows], found.centre.shape) == ("member", ["1", "2"] * 5, (5, 2, 3))
    second = model.embedding.members()[1].box(T + "A").centre[0]
    assert np.array_equal(np.array(rows[1][4:7], np.float32), second.cpu())
    assert (rows[0][2], found.label[0]) == ('\'=1+1 "é"', '=1+1 "é"')
    assert not found.offset[3].any()  # an individual is a point


def test_refusals_write_nothing(cli, tmp_path, model_folder):
    source = write(tmp_path, "odd.tsv", ofn(BODY))
    for arguments, code, message in (
        ([ORCHARD], 1, "no model folder"),
        ([ORCHARD, "--model", model_folder, "-o", "v.csv"], 2, ".tsv or .npz"),
        ([source, "--model", model_folder], 1, "another ontology"),
        ([source, "--model", model_folder, "-o", source], 2, "is the ontology"),
    ):
        result = cli("export", *arguments)
        assert (result.code, message in result.err) == (code, True), result.err
    assert (list(tmp_path.iterdir()), source.read_text()) == ([source], ofn(BODY))
