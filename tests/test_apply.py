"""`apply`: from a review folder to the ontology's files and back to the ledger."""

import gzip
import os
import random
import re
import resource
import shutil
import signal
import stat
import subprocess
from dataclasses import replace
from itertools import count

import pytest

import owlembed
from owlembed.changes import Change, NewTerm
from owlembed.logic.terms import AND, EQUIVALENT, SOME, SUBCLASS, functional, make
from owlembed.owl.document import OBO
from owlembed.support.errors import OwlembedError, UsageError
from tests.editing import (
    BOAT,
    DINGHY,
    HULL,
    KEEL,
    MAST,
    PART_OF,
    SAILBOAT,
    TYPED,
    VEHICLE,
    accepted,
    changed_lines,
    is_a,
    nav,
    part_of,
)
from tests.helpers import DATA, T, axioms, needs_data, ofn, write
from tests.oracle import JARS_4_5

KETCH = NewTerm.requested(
    "ketch", "A sailboat with two masts.", ["two-master"], "PMID:1 | https://example.org/a,b"
)
RANGES = """\
Prefix: range: <http://purl.obolibrary.org/obo/nav/idrange/>
Prefix: allocatedto: <http://purl.obolibrary.org/obo/IAO_0000597>
Prefix: iddigits: <http://purl.obolibrary.org/obo/IAO_0000596>
Prefix: idprefix: <http://purl.obolibrary.org/obo/IAO_0000599>
Ontology: <http://purl.obolibrary.org/obo/nav/nav-idranges.owl>
Annotations: idprefix: "http://purl.obolibrary.org/obo/NAV_", iddigits: 7
Datatype: range:1 Annotations: allocatedto: "hulls" EquivalentTo: xsd:integer[>= 1, < 100]
Datatype: range:2 Annotations: allocatedto: "Rigging" EquivalentTo: xsd:integer[> 100, <= 104]
"""


def under(term, parent):
    return Change.add(is_a(term.iri, parent), [term])


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("[!.]*") if path.is_file()}


def test_the_command_writes_the_changes_once(cli, tmp_path):
    path = nav(tmp_path)
    path.chmod(0o640)
    review = accepted(path, is_a(DINGHY, BOAT), under(KETCH, SAILBOAT), Change.remove(part_of(KEEL, BOAT)))
    report = cli("apply", review.folder, "--json").json

    assert changed_lines(TYPED["OBO"], path.read_text()) == [
        "- is_a: NAV:0000001 ! vehicle",
        "+ is_a: NAV:0000002 ! boat",
        "- relationship: part_of NAV:0000002 ! boat",
        "+ [Term]",
        "+ id: NAV:0000013",
        "+ name: ketch",
        r'+ def: "A sailboat with two masts." [https://example.org/a\,b, PMID:1]',
        '+ synonym: "two-master" EXACT []',
        "+ is_a: NAV:0000003 ! sailboat",
        "+ ",
    ]
    assert stat.S_IMODE(path.stat().st_mode) == 0o640
    assert (report["files"], report["left"]) == (["nav-edit.owl"], [])
    assert report["created"] == [{"label": "ketch", "iri": OBO + "NAV_0000013"}]
    assert [row["text"] for row in report["added"]] == ["dinghy SubClassOf boat", "ketch SubClassOf sailboat"]
    assert report["added"][1]["axiom"] == functional(is_a(OBO + "NAV_0000013", SAILBOAT))
    assert [row.get("why") for row in report["removed"]] == [None, "redundant given dinghy SubClassOf boat"]
    assert all(row["merged"] for row in cli("review", review.folder, "--json").json["accepted"])

    before = contents(tmp_path)
    assert cli("apply", review.folder).out == "No accepted change is waiting to be made.\n"
    assert contents(tmp_path) == before


def test_a_dry_run_prints_a_patch_and_writes_nothing(cli, tmp_path):
    path = write(tmp_path, "nav.ttl", TYPED["Turtle"].replace("\n", "\r\n"))
    review = accepted(path, is_a(DINGHY, BOAT), under(KETCH, SAILBOAT))
    before = contents(tmp_path)
    result = cli("apply", review.folder, "--dry-run")
    assert contents(tmp_path) == before
    assert "added    dinghy SubClassOf boat" in result.err
    subprocess.run(["git", "apply", "-p0"], input=result.out.encode(), check=True, capture_output=True)
    patched = path.read_bytes()
    path.write_bytes(before[path])
    owlembed.apply(review.folder)
    assert path.read_bytes() == patched != before[path]


def test_an_open_review_goes_on_with_the_edited_ontology(tmp_path):
    review = accepted(nav(tmp_path), under(KETCH, SAILBOAT))
    (ketch,) = owlembed.apply(review).created
    review.accept("ketch SubClassOf dinghy")
    assert [row.axiom for row in owlembed.apply(review).added] == [is_a(ketch.iri, DINGHY)]
    assert review.unmerged == []


# Redundant parents


@pytest.mark.parametrize("syntax", TYPED)
def test_a_redundant_parent_goes_unless_it_is_annotated(syntax, tmp_path):
    path = nav(tmp_path, syntax)
    applied = owlembed.apply(accepted(path, is_a(DINGHY, SAILBOAT), is_a(SAILBOAT, BOAT)))
    assert [row.axiom for row in applied.removed] == [is_a(DINGHY, VEHICLE)]
    assert [(row.axiom, row.why) for row in applied.kept] == [(is_a(SAILBOAT, VEHICLE), "it has annotations")]
    assert is_a(DINGHY, VEHICLE) not in owlembed.load(path).axioms


@pytest.mark.parametrize("how", ["option", "project file"])
def test_keep_redundant(how, cli, tmp_path, monkeypatch):
    monkeypatch.delenv("OWLEMBED_TOML", raising=False)
    path = nav(tmp_path / "project")
    folder = accepted(path, is_a(DINGHY, BOAT), folder=tmp_path / "elsewhere").folder
    if how == "project file":
        write(path.parent, "owlembed.toml", "keep-redundant = true")
    report = cli("apply", folder, "--json", *(["--keep-redundant"] if how == "option" else [])).json
    assert (report["removed"], [row["text"] for row in report["kept"]]) == ([], ["dinghy SubClassOf vehicle"])
    assert changed_lines(TYPED["OBO"], path.read_text()) == ["+ is_a: NAV:0000002 ! boat"]


def test_a_parent_stays_if_the_way_round_needs_it_or_is_removed(tmp_path):
    body = """SubClassOf(:A :P) SubClassOf(:Q ObjectSomeValuesFrom(:r :A)) SubClassOf(ObjectSomeValuesFrom(:r :P) :P)
        SubClassOf(:B :P) SubClassOf(:R :P)"""
    path = write(tmp_path, "t.ofn", ofn(body))
    changes = [is_a(T + "A", T + "Q"), is_a(T + "B", T + "R"), Change.remove(is_a(T + "R", T + "P"))]
    assert len(owlembed.apply(accepted(path, *changes)).removed) == 1
    assert owlembed.load(path).axioms >= axioms("SubClassOf(:A :P) SubClassOf(:B :P)")


def test_a_definition_leaves_the_stated_genus(tmp_path):
    definition = make(EQUIVALENT, [DINGHY, make(AND, [BOAT, (SOME, PART_OF, SAILBOAT)])])
    assert owlembed.apply(accepted(nav(tmp_path), definition)).removed == []


# What is left


def test_faults_and_obsolete_terms_are_left_for_the_curator(cli, tmp_path):
    text = TYPED["OBO"].replace("name: hull", "name: hull\ndisjoint_from: NAV:0000001")
    path = write(tmp_path, "nav.obo", text)
    folder = accepted(
        path, is_a(BOAT, HULL), is_a(VEHICLE, BOAT), is_a(KEEL, MAST), part_of(HULL, DINGHY)
    ).folder
    path.write_text(text := text.replace("name: mast", "name: mast\nis_obsolete: true"))
    result = cli("apply", folder)
    assert result.code == 1
    assert changed_lines(text, path.read_text()) == ["+ relationship: part_of NAV:0000004 ! dinghy"]
    left = [line for line in result.out.splitlines() if line.startswith("left")]
    assert [
        word in line for word, line in zip(("unsatisfiable", "equivalent", "obsolete"), left, strict=True)
    ] == [True] * 3
    assert len(owlembed.open_review(folder).unmerged) == 3


def test_an_addition_is_left_with_the_removal_that_it_needs(tmp_path):
    header = f"ontology: nav\nowl-axioms: Ontology(DisjointClasses(<{VEHICLE}> <{HULL}>))"
    path = write(tmp_path, "nav.obo", TYPED["OBO"].replace("ontology: nav", header))
    applied = owlembed.apply(
        accepted(path, Change.remove(make("DisjointClasses", [VEHICLE, HULL])), is_a(BOAT, HULL))
    )
    assert (applied.files, applied.left[1].why) == ([], "it would make a class unsatisfiable")


def test_a_conflict_is_left_and_an_unreadable_sheet_stops_all(tmp_path):
    path = nav(tmp_path)
    review = accepted(path, is_a(DINGHY, BOAT))
    write(review.folder, "suggestions-2.csv", f"id,decision\n{review.accepted[0].id},perhaps not\n")
    with pytest.raises(OwlembedError, match="nothing is applied"):
        owlembed.apply(review.folder)
    write(review.folder, "suggestions-2.csv", f"id,decision\n{review.accepted[0].id},reject\n")
    applied = owlembed.apply(review.folder)
    assert (applied.needs_decision, len(applied.left), path.read_text()) == (True, 1, TYPED["OBO"])


@pytest.mark.parametrize("kind", ["gzipped", "read-only"])
def test_some_files_are_never_written(kind, tmp_path):
    data = gzip.compress(TYPED["OBO"].encode()) if kind == "gzipped" else TYPED["OBO"].encode()
    path = write(tmp_path, "nav.obo", data)
    path.chmod(0o444 if kind == "read-only" else 0o644)
    applied = owlembed.apply(accepted(path, is_a(DINGHY, BOAT), under(KETCH, BOAT)))
    assert [kind in row.why for row in applied.left] == [True, True]
    assert (path.read_bytes(), applied.created) == (data, [])


def test_a_file_that_changed_since_it_was_read_is_refused(tmp_path, monkeypatch):
    path = nav(tmp_path)
    review = accepted(path, is_a(DINGHY, BOAT))
    path.write_text(TYPED["OBO"] + "! saved by an editor\n")
    with pytest.raises(OwlembedError, match="changed while"):
        owlembed.apply(review)
    monkeypatch.setattr(os, "fsync", lambda _: path.write_text(TYPED["OBO"] + "! saved at the last moment\n"))
    with pytest.raises(OwlembedError, match="changed while"):
        owlembed.apply(review.folder)
    assert path.read_text() == TYPED["OBO"] + "! saved at the last moment\n"


# Several files


def project(folder):
    """An edit file with a module, a generated component and another ontology's import."""

    def file(name, body):
        return write(folder, name, ofn(body, f"<{OBO}nav/{name}>" if "/" in name else f"<{OBO}nav.owl>"))

    def term(name, label, parent):
        return f'AnnotationAssertion(rdfs:label obo:{name} "{label}")\nSubClassOf(obo:{name} obo:{parent})'

    file(
        "modules/parts.owl",
        term("NAV_0000010", "hull", "THING_1") + "\n" + term("NAV_0000011", "keel", "THING_1"),
    )
    file("components/boats.owl", term("NAV_0000004", "dinghy", "NAV_0000001"))
    file("other/thing.owl", term("THING_2", "artefact", "THING_1"))
    names = ["modules/parts.owl", "components/boats.owl", "other/thing.owl"]
    entries = "".join(f'<uri name="{OBO}nav/{name}" uri="{name}"/>' for name in names)
    write(
        folder,
        "catalog-v001.xml",
        f'<catalog xmlns="urn:oasis:names:tc:entity:xmlns:xml:catalog">{entries}</catalog>',
    )
    imports = "".join(f"Import(<{OBO}nav/{name}>)\n" for name in names)
    imports += "Declaration(ObjectProperty(obo:BFO_0000050))\n"
    return file(
        "nav-edit.owl",
        imports
        + term("NAV_0000001", "vehicle", "THING_1")
        + "\n"
        + term("NAV_0000002", "boat", "NAV_0000001"),
    )


def test_each_change_goes_to_the_file_that_owns_its_term(tmp_path):
    path, rudder = project(tmp_path / "src"), NewTerm.requested("rudder")
    foreign = is_a(OBO + "THING_2", OBO + "THING_1")
    changes = [is_a(HULL, OBO + "THING_2"), is_a(DINGHY, BOAT), under(rudder, KEEL), Change.remove(foreign)]
    review = accepted(path, *changes, folder=tmp_path / "review")
    before = contents(path.parent)
    applied = owlembed.apply(review)

    changed = {file.name for file, data in contents(path.parent).items() if data != before[file]}
    assert changed == {"nav-edit.owl", "parts.owl"} == {file.name for file in applied.files}
    homes = [review.ontology.source_of(row.axiom).name for row in applied.added]
    assert homes == ["parts.owl", "nav-edit.owl", "parts.owl"]
    assert [row.axiom for row in applied.removed] == [is_a(HULL, OBO + "THING_1")]
    assert [row.why for row in applied.kept] == ["it is stated in boats.owl"]
    assert "thing.owl, which is generated or belongs to another ontology" in applied.left[0].why


def test_two_files_never_wait_for_each_others_new_terms(tmp_path):
    rudder = NewTerm.requested("rudder")
    links = [Change.add(part_of(BOAT, rudder.iri), [rudder]), Change.add(part_of(HULL, KETCH.iri), [KETCH])]
    review = accepted(project(tmp_path / "src"), under(KETCH, BOAT), under(rudder, KEEL), *links)
    first, second = owlembed.apply(review), owlembed.apply(review)
    assert [(len(run.created), len(run.added), len(run.left)) for run in (first, second)] == [
        (2, 3, 1),
        (0, 1, 0),
    ]


def test_a_link_is_followed_and_stays_a_link(tmp_path):
    target, link = nav(tmp_path / "real"), tmp_path / "link.obo"
    link.symlink_to(target)
    owlembed.apply(accepted(link, is_a(MAST, HULL)))
    assert link.is_symlink()
    assert is_a(MAST, HULL) in owlembed.load(target).axioms


def in_a_child(prepare, folder):
    """Whether `apply` came to its end, in a process of its own."""
    if child := os.fork():
        return os.waitpid(child, 0)[1] == 0
    try:
        prepare()
        owlembed.apply(folder)
        os._exit(0)
    finally:
        os._exit(1)


def killed_at(moment):
    """Before and after each rename, in turn."""
    moments, rename = count(), os.replace

    def fatal_rename(*paths):
        for step in (lambda: rename(*paths), lambda: None):
            if next(moments) == moment:
                os.kill(os.getpid(), signal.SIGKILL)
            step()

    os.replace = fatal_rename


def disk_full_at(moment):
    """Files can grow to this many hundred bytes."""
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100 * moment**2, 100 * moment**2))


def without_new_numbers(files):
    """A second run numbers its terms after those that the first saved, and finds more names declared."""
    return {name: re.sub(rb"Declaration.*\n|NAV_000001[234]", b"", data) for name, data in files.items()}


@pytest.mark.filterwarnings("ignore:.*fork.*")
@pytest.mark.parametrize("accident", [killed_at, disk_full_at])
def test_after_an_accident_each_file_is_old_or_new_and_the_next_run_finishes(accident, tmp_path):
    start, twin = tmp_path / "start", NewTerm.requested("ketch", "Another.")
    changes = [under(KETCH, BOAT), under(twin, KEEL), Change.add(part_of(BOAT, twin.iri), [twin])]
    accepted(project(start / "src"), *changes, is_a(KEEL, OBO + "THING_2"), folder=start / "review")

    def files(run):
        return {path.relative_to(run): data for path, data in contents(run / "src").items()}

    owlembed.apply(shutil.copytree(start, tmp_path / "whole") / "review")
    old, new, states = files(start), files(tmp_path / "whole"), set()
    for moment in count():
        run = shutil.copytree(start, tmp_path / str(moment))
        finished = in_a_child(lambda: accident(moment), run / "review")  # noqa: B023
        assert all(data in (old[name], new[name]) for name, data in files(run).items())
        states.add(sum(data != old[name] for name, data in files(run).items()))
        owlembed.apply(run / "review")
        assert without_new_numbers(files(run)) == without_new_numbers(new)
        assert not list((run / "src").rglob(".*"))
        assert owlembed.open_review(run / "review").unmerged == []
        if finished:
            break
    assert states >= ({0, 1, 2} if accident is killed_at else {0, 2})


# New terms


def created_iris(path, *terms, parent=BOAT, **options):
    review = accepted(path, *(under(term, parent) for term in terms))
    return [term.iri for term in owlembed.apply(review, **options).created]


def test_a_range_never_gives_an_identifier_that_was_used(tmp_path):
    retired = "[Term]\nid: NAV:0000101\nalt_id: NAV:0000102\nis_obsolete: true\n\n[Typedef]"
    path = write(tmp_path, "nav-edit.obo", TYPED["OBO"].replace("[Typedef]", retired))
    write(tmp_path, "nav-idranges.owl", RANGES)
    review = accepted(path, *(under(NewTerm.requested(label), BOAT) for label in ("yawl", "sloop", "cutter")))
    for name, message in ((None, 'pass --id-range with one of "hulls", "Rigging"'), ("sails", "no range")):
        with pytest.raises(UsageError, match=message):
            owlembed.apply(review, id_range=name)
    applied = owlembed.apply(review, id_range="rigging")
    assert [term.iri for term in applied.created] == [OBO + "NAV_0000103", OBO + "NAV_0000104"]
    assert [row.why for row in applied.left] == ["the range of identifiers is used up"]


def test_an_alternative_id_counts_in_owl_too_and_so_does_a_term_that_was_deleted(tmp_path):
    merged = 'AnnotationAssertion(oio:hasAlternativeId obo:NAV_0000002 "NAV:0000013")\n  Declaration(Class(obo:NAV_0000002))'
    text = TYPED["functional"].replace("Declaration(Class(obo:NAV_0000002))", merged)
    path = write(tmp_path, "nav.ofn", text)
    assert created_iris(path, KETCH) == [OBO + "NAV_0000014"]
    path.write_text(text)
    assert created_iris(path, NewTerm.requested("yawl")) == [OBO + "NAV_0000015"]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("Boat SailBoat RowingBoat", "SteamDrivenUBoat"),
        ("boat sail_boat rowing_boat", "steam_driven_U_boat"),
        ("Boat SteamDrivenUBoat Type42", "SteamDrivenUBoat_2"),
        ("data_0007 data_0009 topic_0031 topic_0002 topic_0003", "data_0032"),
        ("C98 C99 C7", "C100"),
    ],
)
def test_without_ranges_an_identifier_is_in_the_ontologys_style(names, expected, tmp_path):
    path = write(tmp_path, "t.ofn", ofn(" ".join(f"Declaration(Class(:{name}))" for name in names.split())))
    term = NewTerm.requested("steam-driven U boat")
    assert created_iris(path, term, parent=T + names.split()[0]) == [T + expected]


def test_a_new_term_uses_the_ontologys_annotation_properties(tmp_path):
    text = """\
@prefix : <http://example.org/t#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix dc: <http://purl.org/dc/elements/1.1/> .

:Boat a owl:Class ;
  dc:source "A logbook" ;
  skos:altLabel "craft"@en ;
  skos:definition "A small vessel."@en ;
  skos:prefLabel "boat"@en .
"""
    path = write(tmp_path, "t.ttl", text)
    created_iris(path, replace(KETCH, source="An almanac"), parent=T + "Boat")
    assert (
        path.read_text().removeprefix(text)
        == """
:Ketch a owl:Class ;
  rdfs:subClassOf :Boat ;
  dc:source "An almanac" ;
  skos:altLabel "two-master"@en ;
  skos:definition "A sailboat with two masts."@en ;
  skos:prefLabel "ketch"@en .
"""
    )


def test_a_new_term_takes_its_parents_namespace_also_through_another_new_term(tmp_path):
    path = write(tmp_path, "nav.obo", TYPED["OBO"].replace("name: boat", "name: boat\nnamespace: vessels"))
    small = NewTerm.requested("small ketch")
    owlembed.apply(accepted(path, Change.add(is_a(small.iri, KETCH.iri), [small, KETCH]), under(KETCH, BOAT)))
    assert path.read_text().count("namespace: vessels") == 3
    assert "is_a: NAV:0000014 ! ketch" in path.read_text()


def test_a_term_that_was_made_by_hand_is_not_made_again(tmp_path):
    path = nav(tmp_path)
    folder = accepted(path, under(KETCH, SAILBOAT)).folder
    path.write_text(
        text := TYPED["OBO"].replace("[Typedef]", "[Term]\nid: NAV:0000500\nname: ketch\n\n[Typedef]")
    )
    assert owlembed.apply(folder).created == []
    assert changed_lines(text, path.read_text()) == ["+ is_a: NAV:0000003 ! sailboat"]


# Public ontologies


@needs_data
@pytest.mark.parametrize(
    ("source", "most_lines"),
    [
        ("cl/project-2015/cl-edit.owl", 3),
        ("cl/cl-edit-2022-12-16.ofn.gz", 3),
        ("releases/envo-2025.obo.gz", 3),
        ("releases/edam-2026.owl.gz", 8),
        ("industry/oeo/oeo.omn", 20),
        ("industry/gistCore.ttl.gz", 20),
        ("small/pizza/pizza-protege.owl", 8),
    ],
)
def test_three_axioms_are_a_few_lines_in_a_public_ontology(source, most_lines, tmp_path, java):
    old, new = tmp_path / "old" / "src", tmp_path / "new" / "src"
    source = DATA / source
    name = source.name.removesuffix(".gz")
    if (source.parent / "catalog-v001.xml").exists():
        shutil.copytree(source.parent, old, copy_function=shutil.copyfile)
    else:
        write(
            old, name, gzip.decompress(source.read_bytes()) if source.suffix == ".gz" else source.read_bytes()
        )
    shutil.copytree(old, new)
    alone = not (new / "catalog-v001.xml").exists()
    ontology = owlembed.load(new / name, ignore_imports=alone)
    wanted = three_new_axioms(ontology)
    applied = owlembed.apply(accepted(ontology, *wanted, folder=tmp_path / "review"), keep_redundant=True)

    lines = [line for line in applied.diff.splitlines() if line[0] in "+-" and line[:3] not in ("+++", "---")]
    assert 3 <= len(lines) <= most_lines
    rows = java("Saver.java", JARS_4_5).ask("compare", old / name, new / name)
    assert sorted(sign for sign, _ in rows) == ["+"] * 3
    assert axioms(" ".join(text for _, text in rows)) == set(wanted)


def three_new_axioms(ontology):
    """Two parents and a relation, at random among those that the judge allows."""
    rng, live = random.Random(0), sorted(ontology.own_classes - ontology.names.obsolete)
    said = (axiom[2] for axiom in ontology.axioms if axiom[0] == SUBCLASS and axiom[2][0] == SOME)
    relations = sorted(r for r in said if isinstance(r[1], str) and r[2] in ontology.own_classes)
    with ontology.judge.trial() as judge:

        def one_with(right_sides):
            candidates = (is_a(rng.choice(live), rng.choice(right_sides)) for _ in range(5000))
            return next(axiom for axiom in candidates if judge(axiom, keep=True) == "new")

        return [one_with(live), one_with(live), one_with(relations)]
