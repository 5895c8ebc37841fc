"""The three exports, and the checks of the accepted set."""

import csv
import shutil
from pathlib import Path

import pytest

import owlembed
from owlembed.logic.terms import functional
from owlembed.review.manifest import SOURCE
from tests.helpers import T, axioms, ofn, write
from tests.test_review_folder import ROWS, SHED, offer, outcome, shed

needs_java = pytest.mark.skipif(not shutil.which("java"), reason="needs Java")
X = "http://purl.obolibrary.org/obo/X_"
OBO = """SubClassOf(obo:X_1 obo:X_9) SubClassOf(obo:X_2 obo:X_9) SubClassOf(obo:X_3 ObjectSomeValuesFrom(obo:BFO_0000050 obo:X_4))
    ClassAssertion(obo:X_9 :tom) SubClassOf(:Local obo:X_9) AnnotationAssertion(rdfs:label obo:BFO_0000050 "part of")
    AnnotationAssertion(rdfs:label obo:X_1 "one")"""


def test_each_format_holds_what_it_can_and_lists_the_rest(cli, oracle, tmp_path):
    rows = [
        "X:1 SubClassOf X:2",
        "X:1 SubClassOf 'part of' some X:4",
        "X:2 SubClassOf 'part of' some (X:3 and X:4)",
        "X:3 EquivalentTo X:4 and 'part of' some X:1",
        "Local SubClassOf X:2",
        "'part of' some X:2 SubClassOf X:4",
        "tom Type X:1",
    ]
    ids = offer(write(tmp_path, "x.ofn", ofn(OBO)), rows)
    report = outcome(cli, "--accept", *ids, "--who", "0000-0000-0000-0000")
    assert [[row["id"] for row in export["left_out"]] for export in report["exports"]] == [
        [],
        ids[5:],
        [*ids[2:4], *ids[5:]],
    ]
    assert Path("review/accepted.kgcl").read_text().splitlines() == [
        "create edge X:1 rdfs:subClassOf X:2",
        "create edge X:1 BFO:0000050 X:4",
        f"create edge <{T}Local> rdfs:subClassOf X:2",
    ]
    assert list(csv.reader(Path("review/accepted.robot.tsv").read_text().splitlines(), "excel-tab"))[1:] == [
        ["ID", "", "SC %", ">A oboInOwl:source", "EC %", ">A oboInOwl:source"],
        [X + "1", "one", "obo:X_2", "owlembed", "", ""],
        [X + "1", "one", "(obo:BFO_0000050 some obo:X_4)", "owlembed", "", ""],
        [X + "2", "X_2", "(obo:BFO_0000050 some (obo:X_3 and obo:X_4))", "owlembed", "", ""],
        [X + "3", "X_3", "", "", "(obo:X_4 and (obo:BFO_0000050 some obo:X_1))", "owlembed"],
        [T + "Local", "Local", "obo:X_2", "owlembed", "", ""],
    ]
    path = tmp_path / "review" / "accepted.owl"
    closure = {functional(*axioms(row[0])) for row in oracle.ask("closure", path)}
    assert closure == {row["axiom"] for row in report["checked"]}
    assert len(closure) == len(rows)
    noted = {prop: value for _, prop, value in oracle.ask("annotations", path)}
    assert noted.pop("http://purl.org/dc/terms/contributor") == "https://orcid.org/0000-0000-0000-0000"
    assert noted == {SOURCE: "owlembed"}


@pytest.mark.parametrize(
    ("edit", "verdicts", "because"),
    [
        ("", "new new new new", []),
        (
            "SubClassOf(:Joist :Metal)",
            "new incoherent new new",
            [
                "Beam SubClassOf Oak",
                "Joist SubClassOf Metal",
                "Metal DisjointWith Wood",
                "Oak SubClassOf Wood",
            ],
        ),
        (
            "SubClassOf(:Oak :Joist)",
            "new equivalence new new",
            ["Beam SubClassOf Oak", "Oak SubClassOf Joist"],
        ),
        ('AnnotationAssertion(owl:deprecated :Nail "true")', "new new obsolete new", []),
        ("SubClassOf(:Part ObjectSomeValuesFrom(:in :Roof))", "new new new entailed", []),
    ],
)
def test_the_accepted_set_is_checked_against_the_ontology_as_it_is_now(cli, edit, verdicts, because):
    outcome(cli, "--accept", *shed())
    write(Path(), "shed.ofn", ofn(SHED + edit))
    checked = outcome(cli, code=int(bool(set(verdicts.split()) - {"new", "entailed"})))["checked"]
    assert [row["verdict"] for row in checked] == verdicts.split()
    assert sorted(checked[1]["because"]) == because


def test_terms_that_are_gone_are_reported(cli):
    outcome(cli, "--accept", *shed())
    write(Path(), "shed.ofn", ofn(SHED.replace(":in ", ":inside ").replace(":Nail", ":Tack")))
    assert [row["verdict"] for row in outcome(cli, code=1)["checked"]] == ["new", "new", "unknown", "unknown"]


def test_a_rejected_axiom_that_follows_anyway_is_reported(cli):
    shed()
    report = outcome(cli, "--accept", 1, "--reject", "Beam SubClassOf Wood")
    assert report["notes"] == ["Beam SubClassOf Wood was rejected, but follows all the same"]


def test_what_was_merged_is_not_exported_again_even_if_it_is_taken_out(cli):
    ids = shed()
    outcome(cli, "--accept", 1, 2)
    for merged in ("SubClassOf(:Beam :Oak)", ""):
        write(Path(), "shed.ofn", ofn(SHED + merged))
        report = outcome(cli)
        assert owlembed.load("review/accepted.owl").axioms == axioms("SubClassOf(:Joist :Beam)")
    assert "taken out again" in report["notes"][0]
    assert outcome(cli, "--accept", ids[0])["exports"][0]["axioms"] == 2


@needs_java
@pytest.mark.parametrize(
    ("beyond_el", "harm"),
    [
        ("SubClassOf(:Roof owl:Nothing) SubClassOf(:Part ObjectMaxCardinality(1 :in))", {}),
        (
            "SubClassOf(:Shed ObjectAllValuesFrom(ObjectInverseOf(:in) ObjectComplementOf(:Oak)))",
            {"unsatisfiable": [T + "Beam", T + "Joist"]},
        ),
        (
            "SubClassOf(:Oak ObjectMaxCardinality(1 :in)) ClassAssertion(:Joist :j) ClassAssertion(ObjectMinCardinality(2 :in) :j)",
            {"consistent": False},
        ),
        ("SubClassOf(:Oak ObjectUnionOf(:Metal :Beam))", {"equivalent": [[T + "Beam", T + "Oak"]]}),
    ],
    ids=["harmless", "unsatisfiable", "inconsistent", "equivalent"],
)
def test_hermit_sees_what_el_cannot(cli, beyond_el, harm):
    assert outcome(cli, "--accept", *shed(ROWS[:3], beyond_el))["problems"] == []
    harmless = {"consistent": True, "unsatisfiable": [], "equivalent": [], "harmless": not harm}
    assert outcome(cli, "--hermit", code=int(bool(harm)))["hermit"] == harmless | harm


@needs_java
def test_hermit_says_why_it_cannot_check(cli, monkeypatch):
    shed(more="TransitiveObjectProperty(:in) SubClassOf(:Nail ObjectMaxCardinality(1 :in))")
    assert "HermiT cannot check this ontology (Non-simple property" in cli("review", "review", "--hermit").err
    monkeypatch.setenv("PATH", "")
    assert "needs Java" in cli("review", "review", "--hermit").err
