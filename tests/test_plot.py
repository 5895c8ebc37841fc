import runpy
import sys
from dataclasses import replace
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from lxml import etree

import owlembed
from owlembed.plotting.boxes import draw
from owlembed.plotting.canvas import canvas
from owlembed.plotting.scene import ABOVE, BELOW, ITSELF, NEAR, Shape, scene
from tests.helpers import ORCHARD, ROOT, T, inline, ofn, write

BODY = r"""SubClassOf(:A :B) SubClassOf(:A ObjectSomeValuesFrom(:r :C)) ClassAssertion(:A :x)
AnnotationAssertion(rdfs:label :A "$\\frac{ <b>&$") AnnotationAssertion(rdfs:label :B "果实")"""
SMALL = inline(BODY)


def small_model(**changes):
    return owlembed.train(SMALL, **{"recipe": "paper", "dim": 2, "steps": 2, "device": "cpu"} | changes)


def texts(path):
    return {element.text for element in etree.parse(path).iterfind(".//{*}text")}


def test_a_flat_model_is_drawn_as_it_is_with_labels_as_text():
    model, before = small_model(), dict(dict.items(matplotlib.rcParams))
    found = owlembed.plot_boxes(SMALL, model, "a.svg")
    assert {r"$\frac{ <b>&$", "果实", "C", "x", "r"} <= texts("a.svg")
    assert (found.axes, found.spread, found.caption) == ([1, 2], 1.0, "")
    for shape, box in (
        (found.shapes[0], model.embedding.box(T + "A")),
        (found.roles[0], model.embedding.role_boxes),
    ):
        assert [shape.centre, shape.offset] == [box.centre[0].tolist(), box.offset[0].tolist()]
    assert (found.shapes[3].kind, found.shapes[3].offset) == ("individual", [0, 0])
    owlembed.plot_boxes(SMALL, model, "b.svg")
    assert Path("a.svg").read_bytes() == Path("b.svg").read_bytes()
    assert dict(dict.items(matplotlib.rcParams)) == before


@pytest.mark.parametrize(
    ("method", "offsets", "translates"), [("elem", 1, True), ("elbe", 2, True), ("boxel", 2, False), ("box2el", 2, False)]
)  # fmt: skip
def test_balls_and_only_roles_that_translate(method, offsets, translates):
    model = small_model(method=method)
    found = scene(SMALL, model)
    assert {(len(shape.centre), len(shape.offset)) for shape in found.shapes} == {(2, offsets)}
    shift = (-model.embedding.role_boxes.centre[0]).tolist()  # x + v = y
    assert [(role.centre, role.offset) for role in found.roles] == [(shift, [0] * offsets)] * translates


def test_shapes_land_where_they_are_and_labels_do_not_collide():
    shapes = [Shape("class", "", f"box {i}", [1, 2], [3, 1]) for i in range(4)]
    with canvas(Path("a.png"), 8, 4) as figure:
        boxes, balls = figure.subplots(1, 2)
        draw(
            [
                (boxes, shapes),
                (balls, [Shape("class", "", "", [5, 6], [2]), Shape("class", "", "", [0, 0], [1e-9])]),
            ]
        )
        extents = [text.get_window_extent() for text in boxes.texts]
    assert [extent.count_overlaps(extents) for extent in extents] == [1] * 4
    assert boxes.patches[0].get_bbox().extents.tolist() == [-2, 1, 4, 3]
    assert (balls.patches[0].center, balls.patches[0].radius, len(balls.lines)) == ((5, 6), 2, 1)


def test_a_neighbourhood_says_that_it_is_a_projection(cli, model, model_folder):
    report = cli("plot", ORCHARD, "--model", model_folder, "--term", "fruit jam", "--neighbours", 5, "-o", "n.svg", "--json").json  # fmt: skip
    shapes, columns = report["shapes"], np.array(report["axes"]) - 1
    assert [(s["label"], s["place"]) for s in shapes[:2]] == [("fruit jam", ITSELF), ("jam", ABOVE)]
    assert [s["place"] for s in shapes[2:4]] == [BELOW] * 2
    assert (len({s["iri"] for s in shapes}), {s["place"] for s in shapes[4:]} <= {BELOW, NEAR}) == (6, True)
    centres = np.concatenate([model.embedding.box(s["iri"]).centre for s in shapes])
    assert [s["centre"] for s in shapes] == centres[:, columns].tolist()
    assert report["spread"] == pytest.approx(
        centres[:, columns].var(0).sum() / centres.var(0).sum(), rel=1e-4
    )
    assert any(text.startswith("Shadows on 2 of 200 axes") for text in texts("n.svg"))


def test_an_individual_in_an_ensemble_on_chosen_axes():
    model = small_model(dim=4, models=2)
    found = scene(SMALL, model, "x", 1, (4, 1))
    assert [(shape.iri, shape.place) for shape in found.shapes] == [(T + "x", ITSELF), (T + "A", ABOVE)]
    assert found.shapes[1].centre == model.embedding.members()[0].box(T + "A").centre[0, [3, 0]].tolist()
    assert found.caption.startswith("The first of 2 models.")


def test_curves(cli, model, model_folder):
    report = cli("plot", ORCHARD, "--model", model_folder, "--curves", "--json").json
    assert report == {"output": "orchard.curves.png", "history": model.history}
    assert Path(report["output"]).read_bytes().startswith(b"\x89PNG")
    steep = replace(model, history=[{"step": 100, "loss": 1.0}, {"step": 200, "loss": 1e-6}])
    owlembed.plot_curves(steep, "c.svg")
    assert {"step", "loss", "0.001"} <= texts("c.svg")
    assert not any("$" in text or "MRR" in text for text in texts("c.svg"))
    with pytest.raises(owlembed.OwlembedError, match="no record"):
        owlembed.plot_curves(replace(model, history=[]), "c.svg")


@pytest.mark.parametrize(
    ("options", "code", "message"),
    [
        ("", 2, "choose one with --term"),
        ("--term jamm", 1, "did you mean"),
        ("--term owl:Thing", 1, "has no box"),
        ("--term jam -o a.gif", 2, ".png or .svg"),
        ("--term jam --axes 3 201", 2, "from 1 to 200"),
        ("--term jam --axes 3 3", 2, "different"),
        ("--term jam --neighbours 30", 2, "from 0 to 29"),
        ("--neighbours 3", 2, "goes with --term"),
        ("--term jam --curves", 2, "is for boxes"),
    ],
)
def test_refusals_write_nothing(cli, tmp_path, model_folder, options, code, message):
    result = cli("plot", ORCHARD, "--model", model_folder, *options.split())
    assert (result.code, message in result.err, list(tmp_path.iterdir())) == (code, True, []), result.err


def test_the_ontology_is_kept_and_missing_parts_are_named(cli, tmp_path, monkeypatch):
    source = write(tmp_path, "odd.svg", ofn(BODY))
    small_model().save("odd.owlembed")
    for more in ([], ["--curves"]):
        assert "is the ontology" in cli("plot", source, "-o", source, *more).err
    assert source.read_text() == ofn(BODY)
    assert "an .svg file keeps them" in cli("plot", source).err
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert "pip install matplotlib" in cli("plot", source).err


def test_the_family_script_draws_both_methods(monkeypatch):
    train = owlembed.train
    monkeypatch.setattr(owlembed, "train", lambda ontology, **given: train(ontology, **given | {"steps": 5}))
    monkeypatch.setattr(sys, "argv", ["family.py", "family.svg"])
    runpy.run_path(ROOT / "examples" / "family.py")
    assert {"TransBox: roles", "ELBE: classes", "Father", "hasChild"} <= texts("family.svg")
