"""OWLAPI, which Protégé loads and saves with, makes a curator's edits."""

import gzip
import re
import shutil
from pathlib import Path

import pytest

import owlembed
from owlembed.changes import axiom_id
from owlembed.logic.terms import SUBCLASS
from owlembed.owl.document import OBO
from tests.helpers import DATA, ORCHARD, T, axiom, needs_data, ofn, write
from tests.oracle import JARS, JARS_4_5
from tests.test_review_folder import (
    ROWS,
    SHED,
    fill_sheet,
    offer,
    outcome,
    set_status,
    shed,
)

SYNTAXES = ["functional", "rdfxml", "owlxml", "turtle", "manchester", "obo"]
OWLAPIS = {"4.5": ("Curator.java", JARS_4_5), "5.1": ("Oracle.java", JARS)}
FILE = Path("review/suggestions.owl")
SHED_ROWS = [*ROWS, "Roof SubClassOf Wood", "Nail SubClassOf in some Beam"]
ORCHARD_ROWS = [
    "'plum jam' SubClassOf 'stone fruit jam'",
    "'pear tart' SubClassOf 'fruit jam'",
    "'quince tart' SubClassOf 'made from' some plum",
    "'sage leaf' SubClassOf 'made from' some sage",
    "'walnut oil' SubClassOf 'nut oil'",
    "'orange juice' EquivalentTo juice and 'made from' some orange",
]
CL_ROWS = [
    "CL:0000540 SubClassOf BFO:0000050 some UBERON:0000955",
    *(
        f"CL:{sub:07} SubClassOf CL:{sup:07}"
        for sub, sup in [(66, 540), (84, 66), (57, 151), (182, 151), (187, 66)]
    ),
]


def edit(oracle, syntax, *edits):
    oracle.ask("edit", FILE.resolve(), syntax, FILE.resolve(), *edits)


def obo_shed(rows, more=""):
    """OWLAPI writes OBO syntax only for terms with OBO's kind of IRI."""
    labels = "".join(
        f' AnnotationAssertion(rdfs:label :{name} "{name}")'
        for name in set(re.findall(r":(\w+)", SHED + more))
    )
    return offer(write(Path(), "shed.ofn", ofn(SHED + more + labels).replace(T, OBO + "SHED_")), rows)


def round_trip(cli, oracle, source, rows, parent, syntax):
    ids, ontology = offer(source, rows), owlembed.load(source)
    correction = (SUBCLASS, ontology.parse_axiom(rows[3])[1], ontology.names.resolve(parent, "C"))
    edit(
        oracle,
        syntax,
        f"status {ids[0]} Accepted",
        f"status {ids[1]} rejected",
        f"delete {ids[2]}",
        f"correct {ids[3]} {correction[2]}",
        f"move {ids[4]}",
    )
    report = outcome(cli)
    assert report["accepted"] == {ids[0], axiom_id(correction), ids[4]}
    assert report["rejected"] == set(ids[1:4])
    assert report["pending"] == {ids[5]}
    assert report["notes"] == []
    exported = owlembed.load("review/accepted.owl").axioms
    assert exported >= {ontology.parse_axiom(rows[0]), correction}
    assert outcome(cli)["recorded"] == []
    return exported


@pytest.mark.parametrize("syntax", SYNTAXES[:-1])
@pytest.mark.parametrize("iri", ["<urn:test>", ""], ids=["named", "no-iri"])
def test_every_edit_in_every_syntax(cli, oracle, tmp_path, iri, syntax):
    source = write(tmp_path, "shed.ofn", ofn(SHED, iri))
    # With no IRI the source is imported as a copy, so what is moved there is still to be merged.
    assert len(round_trip(cli, oracle, source, SHED_ROWS, "Roof", syntax)) == (2 if iri else 3)


@pytest.mark.parametrize("syntax", SYNTAXES)
@pytest.mark.parametrize("owlapi", OWLAPIS)
def test_an_obo_source(cli, java, owlapi, syntax):
    source, oracle = write(Path(), "orch.obo", ORCHARD.read_text()), java(*OWLAPIS[owlapi])
    assert len(round_trip(cli, oracle, source, ORCHARD_ROWS, "'culinary herb leaf'", syntax)) == 2


@needs_data
@pytest.mark.parametrize("syntax", ["rdfxml", "manchester"])
def test_a_real_project_with_imports(cli, oracle, tmp_path, syntax):
    project = shutil.copytree(DATA / "cl" / "project-2015", tmp_path / "cl", copy_function=shutil.copyfile)
    assert len(round_trip(cli, oracle, project / "cl-edit.owl", CL_ROWS, "CL:0000183", syntax)) == 2


def test_an_axiom_moved_into_the_copy_of_a_gzipped_source_is_exported(cli, oracle, tmp_path):
    source = write(tmp_path, "shed.ofn.gz", gzip.compress(ofn(SHED).encode()))
    assert len(round_trip(cli, oracle, source, SHED_ROWS, "Roof", "rdfxml")) == 3
    offer(source, SHED_ROWS)
    assert len(list(tmp_path.glob("review/earlier/*shed.ofn"))) == 1


@pytest.mark.parametrize("syntax", SYNTAXES)
@pytest.mark.parametrize("owlapi", OWLAPIS)
def test_saving_decides_nothing(cli, java, owlapi, syntax):
    oracle = java(*OWLAPIS[owlapi])
    hard = ["Part and in some Roof SubClassOf Wood", "in some Beam SubClassOf Metal", "tack Type Nail"]
    hard += ["Beam EquivalentTo Part and Oak", "Beam EquivalentTo Wood and in some Roof"]
    ids = obo_shed([*ROWS, *hard, "Nail SubClassOf in some (Oak and Beam)"], " ClassAssertion(:Part :tack)")
    edit(oracle, syntax)
    report = outcome(cli)
    assert (report["pending"], report["recorded"]) == (set(ids), [])
    assert any("may have lost" in note for note in report["notes"]) == (syntax in ("manchester", "obo"))


@pytest.mark.parametrize("syntax", SYNTAXES)
def test_a_file_cut_short_anywhere_decides_nothing(java, syntax):
    oracle = java(*OWLAPIS["4.5"])
    ids = obo_shed([*ROWS, "Wood SubClassOf Shed"])
    edit(oracle, syntax)
    whole, ontology = FILE.read_bytes(), owlembed.load("shed.ofn")
    line_ends = [i + 1 for i, byte in enumerate(whole) if byte == 10]
    for size in {*line_ends, *range(0, len(whole), 53), *range(len(whole) - 60, len(whole))}:
        FILE.write_bytes(whole[:size])
        review = owlembed.open_review("review", ontology)
        assert (len(review.pending), review.recorded) == (len(ids), []), whole[:size][-200:]
        assert review.problems or size > len(whole) / 2


def test_an_earlier_list_saved_over_a_later_one_rejects_nothing(cli):
    first = shed(ROWS[:2])
    set_status(first[0], "accepted")
    still_open = FILE.read_bytes()
    FILE.unlink()
    later = shed(ROWS[1:])
    FILE.write_bytes(still_open)
    report = outcome(cli, code=1)
    assert (report["accepted"], report["pending"]) == ({first[0]}, set(later))
    assert "is not the list that was last written" in report["problems"][0]


def test_a_list_counts_under_any_name(cli, oracle):
    ids = shed()
    oracle.ask(
        "edit",
        FILE.resolve(),
        "turtle",
        FILE.with_name("mine.ttl").resolve(),
        f"status {ids[0]} unwanted",
        f"delete {ids[1]}",
    )
    report = outcome(cli)
    assert ([row["id"] for row in report["unwanted"]], report["rejected"]) == ([ids[0]], {ids[1]})


def test_a_correction_can_be_corrected(cli, oracle):
    ids = shed()
    for parent in ("Wood", "Roof"):
        edit(oracle, "functional", f"correct {ids[0]} {T}{parent}")
        report = outcome(cli)
    assert report["accepted"] == {axiom_id(axiom("SubClassOf(:Beam :Roof)"))}
    assert report["rejected"] == {ids[0], axiom_id(axiom("SubClassOf(:Beam :Wood)"))}
    assert "a reason" not in Path("review/accepted.owl").read_text()


def test_a_correction_can_be_moved(cli, oracle):
    ids = shed()
    edit(oracle, "turtle", f"correct {ids[0]} {T}Wood", f"move {ids[0]}")
    report = outcome(cli)
    assert (report["accepted"], report["rejected"]) == (
        {axiom_id(axiom("SubClassOf(:Beam :Wood)"))},
        {ids[0]},
    )


def test_a_move_that_is_saved_late_overturns_the_deletion(cli):
    ids = shed()
    set_status(ids[0], None)
    assert outcome(cli)["rejected"] == {ids[0]}
    write(Path(), "shed.ofn", ofn(SHED + "SubClassOf(:Beam :Oak)"))
    assert outcome(cli)["accepted"] == {ids[0]}
    write(Path(), "shed.ofn", ofn(SHED))
    assert outcome(cli, code=1)["conflicts"] == {ids[0]}


def test_renaming_a_term_is_no_correction(cli):
    ids = shed()
    for path in (FILE, Path("shed.ofn")):
        path.write_text(path.read_text().replace("Beam", "Girder"))
    report = outcome(cli)
    assert (report["pending"], report["recorded"]) == (set(ids), [])


def test_the_curators_own_axioms_and_annotations_are_not_dropped(cli):
    ids = shed()
    fill_sheet({ids[0]: "y"})
    outcome(cli)
    text = FILE.read_text().removesuffix(")\n") + f"SubClassOf(<{T}Roof> <{T}Wood>))"
    FILE.write_text(
        text.replace("SubClassOf(Annotation(", 'SubClassOf(Annotation(rdfs:seeAlso "a\\"\nb") Annotation(', 1)
    )
    own = axiom("SubClassOf(:Roof :Wood)")
    assert "Roof SubClassOf Wood: this is no suggestion" in outcome(cli)["notes"][0]
    assert outcome(cli, "--accept", axiom_id(own))["accepted"] == {ids[0], axiom_id(own)}
    shed()
    assert outcome(cli)["recorded"] == []
    assert '"a\\"\nb"' in Path("review/accepted.owl").read_text()
