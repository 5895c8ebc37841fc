"""Removals, replacements and new terms, from the list through Protégé and the ledger to the exports."""

import csv
from dataclasses import replace
from pathlib import Path

import pyhornedowl
import pytest

import owlembed
from owlembed.changes import Basis, Change, Finding, NewTerm, Reason, Suggestion
from owlembed.logic.terms import SUBCLASS, functional
from owlembed.review.history import gather
from tests.helpers import T, axiom, axioms, ofn, write
from tests.oracle import JARS_4_5
from tests.test_review_folder import SHED, offer, outcome, set_status, sheet

MORE = """ SubClassOf(Annotation(rdfs:comment "old") :Nail :Oak) SubClassOf(:Oak :Part)
    AnnotationAssertion(rdfs:label :Shed "peg")"""
PEG = NewTerm.requested("peg", "A wooden nail.", ["treenail", "dowel"], "request 7")
REASONS = (
    Reason(Basis.DEFINITION, "it says wooden; so", quote="wooden"),
    Reason(Basis.LOGIC, "it is odd", True),
)
CHANGES = [
    Change.replace(axiom("SubClassOf(:Nail :Oak)"), axiom("SubClassOf(:Nail :Metal)")),
    Change.remove(axiom("SubClassOf(:Oak :Part)")),
    Change.add((SUBCLASS, PEG.iri, T + "Part"), [PEG]),
    Change.add((SUBCLASS, PEG.iri, T + "Wood"), [PEG]),
    Change.flag(axiom("EquivalentClasses(:Beam :Joist)")),
]
IDS = [change.id for change in CHANGES]


@pytest.fixture
def curator(java):
    return java("Curator.java", JARS_4_5)


def edit_source(more=""):
    return owlembed.load(write(Path(), "shed.ofn", ofn(SHED + MORE + more)))


def rows_of(changes):
    return [
        Suggestion(
            rank, 0.5, change, "a row", REASONS, tier="likely", alternatives=(CHANGES[3],), agreement=0.25
        )
        if change.new_terms
        else Finding(rank, 0.5, change, "a row", REASONS, fault="doubtful")
        for rank, change in enumerate(changes, 1)
    ]


def listed(changes=CHANGES):
    ontology = edit_source()
    owlembed.write_review(iter(rows_of(changes)), ontology, "review")
    return owlembed.open_review("review", ontology, who="someone")


def a_class(name, label="peg", definition=None):
    text = f' Declaration(Class(:{name})) AnnotationAssertion(rdfs:label :{name} "{label}")'
    return text + (f' AnnotationAssertion(obo:IAO_0000115 :{name} "{definition}")' if definition else "")


def test_findings_come_back_from_the_folder_as_they_went_in():
    pending = listed().pending
    assert pending == rows_of(CHANGES)
    assert pending[2].change.new_terms == (PEG,)
    assert [row["text"] for row in sheet(Path("review"))] == [
        "replace Nail SubClassOf Oak with Nail SubClassOf Metal",
        "remove Oak SubClassOf Part",
        "peg SubClassOf Part",
        "peg SubClassOf Wood",
        "look into Beam EquivalentTo Joist",
    ]
    assert owlembed.load("review/suggestions.owl", ignore_imports=True).axioms == {
        c.axiom for c in CHANGES[2:4]
    }


def test_a_ledger_alone_holds_all_that_is_to_be_made(cli):
    listed().accept(*IDS)
    for path in Path("review").iterdir():
        if path.name != "decisions.tsv":
            path.unlink()
    review = owlembed.open_review("review")
    assert [entry.change for entry in review.unmerged] == CHANGES[:4]
    assert review.unmerged[2].change.new_terms == (PEG,)
    assert {row.verdict for row in review.check()[0]} == {"new"}  # a metal nail is coherent once it is no oak
    decided = gather(review.ontology, ["review"])
    assert decided.accepted == tuple(change.axiom for change in (CHANGES[0], *CHANGES[2:4]))
    assert decided.withheld >= {*CHANGES, Change.add(CHANGES[1].axiom)}


def test_a_refused_removal_says_nothing_against_its_axiom():
    review = listed()
    review.reject(*IDS[:2])
    decided = gather(review.ontology, ["review"])
    assert (decided.rejected, decided.declined, review.check()) == ((), set(CHANGES[:2]), ([], []))


def test_corrections_of_each_kind():
    review = listed()
    assert review.correct(1, "Wood") == Change.replace(CHANGES[0].old, axiom("SubClassOf(:Nail :Wood)"))
    assert review.correct(2, "in some Shed").removed == CHANGES[1].axiom
    assert review.correct(3, "Nail").new_terms == (PEG,)
    with pytest.raises(owlembed.OwlembedError, match="ambiguous"):  # the shed is called peg too
        review.correct(4, "peg SubClassOf Oak")
    assert len(review.unmerged) == 3


@pytest.mark.parametrize("syntax", ["functional", "rdfxml", "owlxml", "turtle", "manchester"])
def test_every_kind_is_decided_in_protege(cli, curator, syntax):
    listed()
    path = Path("review/suggestions.owl").resolve()
    edits = (
        f"status {IDS[0]} yes",
        f"delete {IDS[1]}",
        f"correct {IDS[2]} {T}Nail",
        f"status {IDS[4]} unwanted",
    )
    curator.ask("edit", path, syntax, path, *edits)
    report = outcome(cli)
    assert report["accepted"] == {IDS[0], Change.add((SUBCLASS, PEG.iri, T + "Nail")).id}
    assert (report["rejected"], report["pending"]) == (set(IDS[1:3]), {IDS[3]})
    assert [row["id"] for row in report["unwanted"]] == [IDS[4]]
    assert "A wooden nail." in Path("review/accepted.owl").read_text()


def test_a_proposal_is_corrected_in_protege_by_editing_its_text():
    listed()
    path = Path("review/suggestions.owl")
    path.write_text(path.read_text().replace("with Nail SubClassOf Metal", "with Nail SubClassOf Wood"))
    (entry,) = owlembed.open_review("review").unmerged
    assert entry.text == "replace Nail SubClassOf Oak with Nail SubClassOf Wood"


def test_a_new_term_that_is_renamed_in_protege_keeps_its_texts():
    listed()
    path = Path("review/suggestions.owl")
    path.write_text(path.read_text().replace(PEG.iri, T + "Peg"))
    set_status(IDS[2], "accepted")
    (entry,) = owlembed.open_review("review").unmerged
    assert (entry.axiom, entry.change.new_terms) == (
        axiom("SubClassOf(:Peg :Part)"),
        (replace(PEG, iri=T + "Peg"),),
    )


def test_weak_rows_are_only_in_the_sheet_and_that_rejects_nothing(cli):
    ontology = edit_source()
    rows = [replace(row, weak=row.rank > 1) for row in rows_of(CHANGES[2:4])]
    path = owlembed.write_review(rows, ontology, "review")
    assert owlembed.load(path, ignore_imports=True).axioms == {rows[0].axiom}
    assert [row["id"] for row in sheet(path.parent)] == IDS[2:4]
    set_status(IDS[2], None)
    report = outcome(cli)
    assert (report["rejected"], report["pending"]) == ({IDS[2]}, {IDS[3]})
    owlembed.write_review(rows, ontology, "review", weak=True)
    assert owlembed.load(path, ignore_imports=True).axioms == {rows[1].axiom}


@pytest.mark.parametrize(
    "made",
    [
        a_class("Peg"),
        a_class("Peg", "wooden peg", "a wooden nail"),
        a_class("Peg", "Peg", PEG.definition) + a_class("Tent"),
    ],
    ids=["label", "definition", "both"],
)
def test_the_ledger_follows_a_term_that_was_made_by_hand(cli, made):
    review = listed()
    review.accept(*IDS[2:4])
    assert [entry.change for entry in review.unmerged] == CHANGES[2:4]  # the shed had that label before
    edit_source(made + " SubClassOf(:Peg :Part)")
    outcome(cli)
    edit_source(a_class("Peg", "renamed") + " SubClassOf(:Peg :Part)")
    review = owlembed.open_review("review")
    assert [(e.axiom, e.change.new_terms) for e in review.unmerged] == [(axiom("SubClassOf(:Peg :Wood)"), ())]
    assert Change.add(axiom("SubClassOf(:Peg :Wood)")) in gather(review.ontology, ["review"]).withheld
    review.reject("renamed SubClassOf Wood")
    assert (review.unmerged, review.state(IDS[3])) == ([], "rejected")


def test_a_term_in_doubt_is_not_guessed(cli):
    listed().accept(IDS[2])
    edit_source(a_class("Peg") + a_class("Tent"))
    assert f"may be <{T}Peg> or <{T}Tent>" in outcome(cli)["notes"][0]
    outcome(cli, "--made", "peg", f"<{T}Tent>")
    assert owlembed.load("review/accepted.owl").axioms == axioms("SubClassOf(:Tent :Part)")


def test_what_was_made_is_recorded_and_not_made_again():
    review = listed()
    review.accept(*IDS[:3])
    body = SHED + " SubClassOf(:Nail :Metal) SubClassOf(:X1 :Part)"
    review.record_made(owlembed.load(write(Path(), "shed.ofn", ofn(body))), {PEG.iri: T + "X1"})
    assert (review.unmerged, review.removed) == ([], [])
    assert not Path("review/accepted.removals.owl").exists()
    edit_source()
    review = owlembed.open_review("review")
    assert (review.unmerged, [entry.id for entry in review.removed]) == ([], IDS[:3])


def test_the_owl_exports_make_the_changes_and_bring_nothing_private(cli, curator):
    before = listed().ontology
    outcome(cli, "--accept", *IDS)
    source = Path("shed.ofn").resolve()
    curator.ask("unmerge", source, Path("review/accepted.removals.owl").resolve())
    curator.ask("merge", source, Path("review/accepted.owl").resolve())
    after = owlembed.load(source)
    assert after.axioms == before.axioms - {c.removed for c in CHANGES} | {c.added for c in CHANGES} - {None}
    assert (after.names.definitions[PEG.iri], sorted(after.names.synonyms[PEG.iri])) == (
        [PEG.definition],
        ["dowel", "treenail"],
    )
    who = owlembed.open_review("review").accepted[0].who
    for private in (f'"{who}"', "wooden; so", "vocabulary", IDS[0]):
        assert private not in source.read_text()


def test_the_template_and_kgcl_carry_new_terms_and_deletions(cli):
    knot = NewTerm.requested("sailor's knot")
    listed([*CHANGES[:4], Change.create(knot)])
    report = outcome(cli, "--accept", 1, 2, 3, 4, 5)
    left_out = {
        Path(export["path"]).name: [row["id"] for row in export["left_out"]] for export in report["exports"]
    }
    assert left_out == {
        "accepted.owl": [],
        "accepted.robot.tsv": [IDS[1]],
        "accepted.kgcl": [Change.create(knot).id],
        "accepted.removals.owl": [],
        "accepted.ontobot.kgcl": [],
    }
    peg, knot_id = ("AUTOID:" + term.iri.rpartition(":")[2] for term in (PEG, knot))
    lines = [
        f"delete edge <{T}Nail> rdfs:subClassOf <{T}Oak>",
        f"create edge <{T}Nail> rdfs:subClassOf <{T}Metal>",
        f"delete edge <{T}Oak> rdfs:subClassOf <{T}Part>",
        f"create node {peg} 'peg'",
        f"add definition 'A wooden nail.' to {peg}",
        f"create exact synonym 'treenail' for {peg}",
        f"create exact synonym 'dowel' for {peg}",
        f"create edge {peg} rdfs:subClassOf <{T}Part>",
        f"create edge {peg} rdfs:subClassOf <{T}Wood>",
    ]
    assert Path("review/accepted.kgcl").read_text().splitlines() == lines
    assert Path("review/accepted.ontobot.kgcl").read_text().splitlines() == [
        *(line.replace("create node", "create class") for line in lines),
        rf"create class {knot_id} 'sailor\'s knot'",
    ]
    _, template, *rows = csv.reader(Path("review/accepted.robot.tsv").read_text().splitlines(), "excel-tab")
    said = {
        (row[0], key, cell)
        for row in rows
        for key, cell in zip(template, row, strict=True)
        if cell and key[:1] in ("A", "S")
    }
    assert said == {
        (T + "Nail", "SC %", "Metal"),
        (PEG.iri, "A rdfs:label", "peg"),
        (PEG.iri, "A obo:IAO_0000115", "A wooden nail."),
        (PEG.iri, "A http://purl.org/dc/terms/source", "request 7"),
        (PEG.iri, "A oboInOwl:hasExactSynonym", "treenail"),
        (PEG.iri, "A oboInOwl:hasExactSynonym", "dowel"),
        (PEG.iri, "SC %", "Part"),
        (PEG.iri, "SC %", "Wood"),
        (knot.iri, "A rdfs:label", "sailor's knot"),
    }


def test_owlapi_parses_each_template_cell_to_the_term_that_was_meant(cli, curator):
    slash = "https://example.org/terms/v1.2/7-up"
    body = f"""SubClassOf(:A ObjectSomeValuesFrom(:has_bit :Live)) SubClassOf(obo:MY_ONT_1 ObjectSomeValuesFrom(obo:RO_1 <{slash}>))
        AnnotationAssertion(rdfs:label :Live "cell") AnnotationAssertion(rdfs:label :Retired "cell") SubClassOf(:Retired :Taken)
        AnnotationAssertion(rdfs:label obo:MY_ONT_1 "Taken") AnnotationAssertion(rdfs:label :has_bit "has 5' $ end") Declaration(Class(:B))"""
    sides = [
        ":Live",
        f"<{slash}>",
        "ObjectSomeValuesFrom(:has_bit obo:MY_ONT_1)",
        f"ObjectSomeValuesFrom(obo:RO_1 ObjectIntersectionOf(:Live <{slash}>))",
        ":Taken",  # which is also the label of another class
    ]
    meant = [axiom(f"SubClassOf(:B {side})") for side in sides]
    ids = offer(write(Path(), "odd.ofn", ofn(body)), list(map(functional, meant)))
    template = outcome(cli, "--accept", *ids)["exports"][1]
    assert [row["id"] for row in template["left_out"]] == ids[-1:]
    cells = [row[2] for row in csv.reader(Path(template["path"]).read_text().splitlines(), "excel-tab")][2:]
    parsed = curator.ask("cells", Path("odd.ofn").resolve(), *cells)
    assert [axiom(f"SubClassOf(:B {row[0]})") for row in parsed] == meant[:-1]


@pytest.mark.parametrize("iri", ["<urn:test>", ""], ids=["named", "no-iri"])
def test_protege_keeps_the_source_among_the_imports(curator, iri):
    write(Path(), "base.ofn", ofn("SubClassOf(:Shed :House)", "<urn:base>"))
    offer(write(Path(), "shed.ofn", ofn("Import(<urn:base>)" + SHED, iri)), ["Beam SubClassOf Oak"])
    closure = curator.ask("closure", Path("review/suggestions.owl").resolve())
    assert axioms(" ".join(row[0] for row in closure)) == axioms(
        SHED + "SubClassOf(:Beam :Oak) SubClassOf(:Shed :House)"
    )


def test_an_ontology_that_has_no_file_is_reviewed_through_a_copy(curator):
    ontology = owlembed.load(pyhornedowl.open_ontology_from_string(ofn(SHED), "ofn"))
    path = owlembed.write_review(rows_of([Change.add(axiom("SubClassOf(:Beam :Oak)"))]), ontology, "review")
    assert len(curator.ask("closure", path.resolve())) == len(ontology.axioms) + 1
    assert len(owlembed.open_review("review", ontology).pending) == 1


def test_owlapi_4_reads_the_example_under_our_iris(curator, orchard):
    closure = curator.ask("closure", orchard.path)
    assert axioms(" ".join(row[0] for row in closure)) == orchard.axioms


def test_qualifiers_without_our_namespace_decide_too(cli, curator, orchard):
    ids = offer(
        orchard.path, ["'plum jam' SubClassOf 'stone fruit jam'", "'pear tart' SubClassOf 'fruit jam'"]
    )
    path = Path("review/suggestions.owl").resolve()
    curator.ask("edit", path, "obo", path, f"status {ids[0]} accepted")
    lines = [
        line.replace("urn:owlembed:vocabulary#", "") if "is_a" in line else line
        for line in path.read_text().split("\n")
    ]
    path.write_text("\n".join(lines))
    assert ' status="accepted"' in path.read_text().replace("{", " ")
    report = outcome(cli)
    assert (report["accepted"], report["pending"]) == ({ids[0]}, {ids[1]})
    assert owlembed.open_review("review").accepted[0].annotations == []
